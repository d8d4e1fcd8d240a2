//! The types of what a turn reads.

use crate::library::paths::is_cfg;
use crate::library::{Fact, Name, bare};
use crate::syntax::roles::type_arguments;
use crate::syntax::scope::{Declaration, Key, Scope};
use crate::syntax::tokens::has_name;
use crate::types::{Float, Sequence, library_name};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Ident, Member, Type};

/// Aliases may multiply, or name themselves.
const DEEPEST: usize = 8;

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
                    (Some((Declaration::Struct(fields), scope)), _, []) if !fields.is_empty() => {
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
        let (Declaration::Struct(fields), _) =
            self.scope.find(&Key::Type(self.name.to_string()))?
        else {
            return None;
        };
        (!fields.iter().flat_map(|field| &field.attrs).any(is_cfg)).then_some(fields)
    }

    pub fn fields(&self) -> Option<Vec<(Member, Shape)>> {
        let (fields, scope) = (self.declared()?, self.scope.of_owner(&self.name.to_string()));
        Some(fields.members().zip(fields.iter().map(|it| Shape::of(&it.ty, &scope))).collect())
    }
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
