//! The types of what a program reads.

use crate::library::paths::is_cfg;
use crate::library::{Fact, Name, bare};
use crate::syntax::roles::type_arguments;
use crate::syntax::scope::{Declaration, Key, Scope};
use crate::syntax::tokens::has_name;
use crate::types::{Float, Sequence, library_name};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Attribute, Ident, Member, Type};

/// Aliases may multiply, or name themselves.
const DEEPEST: usize = 8;
const MOST_PARTS: usize = 200;

#[derive(Clone)]
pub enum Shape {
    Float(Float),
    Int(Integer),
    Bool,
    Ref(Rc<Shape>),
    Sequence(Sequence, Rc<Shape>, Option<usize>),
    Tuple(Rc<[Shape]>),
    Struct(Struct),
    /// Any other type, or one that is out of sight.
    Unseen,
    /// A value of such a type that may have been coerced. It can only be matched, as an enum is.
    Passed,
}

#[derive(Clone)]
pub struct Struct {
    pub name: Ident,
    /// Where it is declared.
    pub scope: Scope,
}

/// What is known of the type of an integer.
#[derive(Clone, Copy, PartialEq)]
pub enum Integer {
    Open,
    /// It has been negated.
    Signed,
    Named(Name),
}

impl Integer {
    pub const SIZE: Self = Integer::Named(Name::usize);

    /// The type has at least these values, but for a `usize` that is narrower than 64 bits.
    pub fn range(self) -> (i64, i64) {
        match self {
            Integer::Named(Name::usize | Name::u64 | Name::u128) => (0, i64::MAX),
            Integer::Named(Name::i64 | Name::i128) => (i64::MIN, i64::MAX),
            Integer::Named(Name::u32) => (0, u32::MAX.into()),
            Integer::Named(Name::u16) => (0, u16::MAX.into()),
            Integer::Named(Name::u8) => (0, u8::MAX.into()),
            Integer::Named(Name::i16) => (i16::MIN.into(), i16::MAX.into()),
            Integer::Named(Name::i8) => (i8::MIN.into(), i8::MAX.into()),
            Integer::Named(_) | Integer::Signed => (i32::MIN.into(), i32::MAX.into()),
            Integer::Open => (0, i32::MAX.into()),
        }
    }

    /// That of two values which have one type.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Integer::Named(_), _) | (_, Integer::Open) => self,
            _ => other,
        }
    }
}

impl Shape {
    pub fn of(ty: &Type, scope: &Scope) -> Shape {
        Shape::written(ty, scope, DEEPEST).unwrap_or(Shape::Unseen)
    }

    fn written(ty: &Type, scope: &Scope, depth: usize) -> Option<Shape> {
        let depth = depth.checked_sub(1)?;
        let within = |ty: &Type, depth| Shape::written(ty, scope, depth).unwrap_or(Shape::Unseen);
        // A kernel spells the types of elements, and has no way to spell a `&mut`.
        let element = |ty: &Type| {
            if has_name(ty.to_token_stream(), &["mut"]) {
                Rc::new(Shape::Unseen)
            } else {
                Rc::new(within(ty, depth))
            }
        };
        Some(match bare(ty) {
            Type::Reference(it) => Shape::Ref(Rc::new(within(&it.elem, depth))),
            Type::Slice(it) => Shape::Sequence(Sequence::Slice, element(&it.elem), None),
            Type::Array(it) => {
                let length = constant(&it.len, scope).and_then(|it| it.try_into().ok());
                Shape::Sequence(Sequence::Array, element(&it.elem), length)
            }
            Type::Tuple(it) => {
                Shape::Tuple(it.elems.iter().map(|it| within(it, depth / 2)).collect())
            }
            Type::Path(it) if it.qself.is_none() => {
                let name = library_name(&it.path)?;
                let declared = scope.find(&Key::Type(name.to_string()));
                let arguments = Vec::from_iter(type_arguments(&it.path));
                match (
                    declared.filter(|_| it.path.segments.len() == 1),
                    Name::of(name),
                    &arguments[..],
                ) {
                    (Some((Declaration::Alias(ty), scope)), ..) => {
                        Shape::written(ty, scope, depth)?
                    }
                    (Some((Declaration::Struct(fields, _), scope)), _, [])
                        if !fields.is_empty() =>
                    {
                        Shape::Struct(Struct { name: name.clone(), scope: scope.clone() })
                    }
                    (None, Name::f32, []) => Shape::Float(Float::F32),
                    (None, Name::f64, []) => Shape::Float(Float::F64),
                    (None, Name::bool, []) => Shape::Bool,
                    (None, name, []) if name.is(Fact::Integer) && name != Name::char => {
                        Shape::Int(Integer::Named(name))
                    }
                    (None, Name::Vec, [item]) => {
                        Shape::Sequence(Sequence::Vec, element(item), None)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Whether each struct that it spells has its name in `scope`.
    pub fn is_named_in(&self, scope: &Scope) -> bool {
        match self {
            Shape::Ref(part) | Shape::Sequence(_, part, _) => part.is_named_in(scope),
            Shape::Tuple(parts) => parts.iter().all(|it| it.is_named_in(scope)),
            Shape::Struct(it) => scope.agrees_with(&it.scope, &Key::Type(it.name.to_string())),
            _ => true,
        }
    }

    /// Those of a tuple or a struct, or the one of a sequence or a reference.
    pub fn parts(&self) -> Option<Vec<Shape>> {
        match self {
            Shape::Ref(part) | Shape::Sequence(_, part, _) => Some(vec![(**part).clone()]),
            Shape::Tuple(parts) => Some(parts.to_vec()),
            Shape::Struct(it) => Some(it.fields()?.into_iter().map(|it| it.1).collect()),
            _ => None,
        }
    }

    /// Itself and all the types within it, unless it may contain itself.
    fn all_parts(&self) -> Vec<Shape> {
        let (mut all, mut next) = (vec![self.clone()], 0);
        while let Some(shape) = all.get(next) {
            if all.len() > MOST_PARTS {
                return vec![Shape::Unseen];
            }
            let is_opaque = matches!(shape, Shape::Struct(it) if it.declared().is_none());
            all.extend(if is_opaque {
                vec![Shape::Unseen]
            } else {
                shape.parts().unwrap_or_default()
            });
            next += 1;
        }
        all
    }

    pub fn precision(&self) -> Option<Float> {
        self.all_parts()
            .iter()
            .find_map(|it| if let Shape::Float(it) = it { Some(*it) } else { None })
    }

    pub fn has_no_floats(&self) -> bool {
        !self.all_parts().iter().any(|it| matches!(it, Shape::Float(_) | Shape::Unseen))
    }

    /// Whether it holds nothing else, and each has a derivative.
    pub fn is_made_of(&self, float: Float) -> bool {
        self.all_parts().iter().all(|part| match part {
            Shape::Float(it) => *it == float,
            Shape::Struct(it) => it.skipped().is_some_and(|it| !it.contains(&true)),
            _ => matches!(part, Shape::Sequence(..) | Shape::Tuple(_)),
        })
    }

    pub fn is_copy(&self) -> bool {
        use Shape::*;
        let is_array = |it: &Shape| matches!(it, Sequence(crate::types::Sequence::Array, ..));
        self.all_parts()
            .iter()
            .all(|it| matches!(it, Float(_) | Int(_) | Bool | Tuple(_)) || is_array(it))
    }

    pub fn field(&self, member: &Member) -> Option<Shape> {
        match (self, member) {
            (Shape::Tuple(parts), Member::Unnamed(at)) => parts.get(at.index as usize).cloned(),
            (Shape::Struct(it), _) => {
                it.fields()?.into_iter().find(|(name, _)| name == member).map(|(_, shape)| shape)
            }
            (Shape::Unseen, _) => Some(Shape::Unseen),
            _ => None,
        }
    }
}

impl Struct {
    pub fn declared(&self) -> Option<&syn::Fields> {
        let (fields, attributes) = self.declaration()?;
        let is_packed = |it: &Attribute| has_word(it, "repr", "packed");
        // No reference to a field of a packed one compiles.
        let is_plain = !attributes.iter().any(is_packed);
        (is_plain && !fields.iter().flat_map(|field| &field.attrs).any(is_cfg)).then_some(fields)
    }

    fn declaration(&self) -> Option<(&syn::Fields, &[Attribute])> {
        match self.scope.find(&Key::Type(self.name.to_string()))? {
            (Declaration::Struct(fields, attributes), _) => Some((fields, attributes)),
            _ => None,
        }
    }

    /// Whether each field is left out of its tangent. `None` unless that is derived from the fields.
    pub fn skipped(&self) -> Option<Vec<bool>> {
        let (fields, attributes) = (self.declared()?, self.declaration()?.1);
        let has = |name, word| attributes.iter().any(|it| has_word(it, name, word));
        let is_skipped = |field: &syn::Field| {
            field.attrs.iter().any(|it| has_word(it, "differentiable", "skip"))
        };
        (has("derive", "Differentiable") && !has("differentiable", "as"))
            .then(|| fields.iter().map(is_skipped).collect())
    }

    pub fn fields(&self) -> Option<Vec<(Member, Shape)>> {
        let (fields, scope) = (self.declared()?, self.scope.of_owner(&self.name.to_string()));
        Some(fields.members().zip(fields.iter().map(|it| Shape::of(&it.ty, &scope))).collect())
    }
}

fn has_word(attribute: &Attribute, name: &str, word: &str) -> bool {
    attribute.path().is_ident(name) && has_name(attribute.meta.to_token_stream(), &[word])
}

/// The value of a literal, or of a constant in sight that is one.
pub fn constant(expr: &syn::Expr, scope: &Scope) -> Option<i64> {
    let literal = |expr: &syn::Expr| match expr {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(it), .. }) => it.base10_parse().ok(),
        _ => None,
    };
    let syn::Expr::Path(path) = expr else { return literal(expr) };
    match scope.find(&Key::Value(path.path.get_ident()?.to_string()))? {
        (Declaration::Value(_, Some(value)), _) => literal(value),
        _ => None,
    }
}
