//! Patterns, and the types that are written beside them.

use super::items::Items;
use super::layouts::Stored;
use super::value::{Aggregate, Outer, Source, Value};
use super::{Evaluator, Outcome};
use crate::hir::{Pat, PatSlice, PatTuple, PatTupleStruct};
use crate::lanes::program::{Binary, Id, Kind, Op, Reading};
use crate::lanes::shape::Shape;
use crate::syntax::scope::Key;
use crate::types::{Float, Sequence};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Member, Type};

impl Evaluator<'_> {
    pub(super) fn bind(&mut self, pattern: &Pat, value: Value) -> Outcome<()> {
        match pattern {
            Pat::Wild(_) => {}
            Pat::Ident(name)
                if let (Some(binding), None, None) = (name.binding, &name.by_ref, &name.subpat) =>
            {
                if let Value::Generated(..) = value {
                    return self.stop("the length of this array is not written beside it");
                }
                let value = if name.mutability.is_some() {
                    self.own(&value, self.program.current)?
                } else {
                    value
                };
                self.frame.variables.insert(binding, value);
            }
            Pat::Type(typed) => {
                let value = self.ascribed(value, &typed.ty)?;
                self.bind(&typed.pat, value)?;
            }
            Pat::Reference(inner) => {
                // What is out of sight is read as a number or as a reference to one.
                let place = if value.is_unseen() { value } else { self.pointee(&value)? };
                let value = self.load(&place)?;
                self.bind(&inner.pat, value)?;
            }
            Pat::Tuple(PatTuple { elems, .. })
            | Pat::Slice(PatSlice { elems, .. })
            | Pat::TupleStruct(PatTupleStruct { elems, .. })
                if !elems.iter().any(Pat::is_rest) =>
            {
                let whole = self.destructured(&value)?;
                for (pattern, part) in elems.iter().zip(&*self.parts(&whole, elems.len())?) {
                    self.bind_part(pattern, part, &value)?;
                }
            }
            Pat::Struct(fields) => {
                let whole = self.destructured(&value)?;
                for field in &fields.fields {
                    let part = self.field(&whole, &field.member)?;
                    self.bind_part(&field.pat, &part, &value)?;
                }
            }
            _ => return self.stop("lanes do not support this pattern"),
        }
        Ok(())
    }

    /// Whether the number `value` matches.
    pub(super) fn test(&mut self, pattern: &Pat, value: &Value) -> Outcome<Id> {
        let always = self.program.define(Op::Bool(true), Kind::Bool);
        match pattern {
            Pat::Wild(_) => Ok(always),
            Pat::Or(cases) => cases.iter().try_fold(self.program.negate(always), |any, case| {
                let fits = self.test(case, value)?;
                Ok(self.program.binary(Binary::Or, any, fits))
            }),
            Pat::Constant(constant) if let syn::Pat::Lit(it) = &**constant => {
                match self.literal(&it.lit)? {
                    Value::Bool(wanted) => self
                        .bool(value)
                        .map(|id| if wanted == always { id } else { self.program.negate(id) }),
                    literal => self
                        .arithmetic(Binary::Equal, value, &literal)
                        .and_then(|it| self.bool(&it)),
                }
            }
            Pat::Constant(constant)
                if let (syn::Pat::Path(variant), Value::Outer(outer)) = (&**constant, value) =>
            {
                self.is_variant(outer, variant)
            }
            // A name could be a constant's.
            _ => self.stop("lanes support only literals, paths and `_` in a `match`"),
        }
    }

    /// The test is made outside the kernel, where the enum has its name.
    fn is_variant(&mut self, outer: &Outer, variant: &syn::ExprPath) -> Outcome<Id> {
        let (Source::Named { place, key, is_written: false, .. }, Some(first)) =
            (&outer.source, variant.path.segments.first())
        else {
            return self
                .stop("a `match` on an enum has to be on a variable from outside, or its field");
        };
        let is_named = first.ident != "Self"
            && variant.qself.is_none()
            && self
                .frame
                .scope
                .agrees_with(&self.around.scope, &Key::Type(first.ident.to_string()));
        if !is_named {
            return self.stop("lanes cannot name this item");
        }
        let source = Source::Named {
            key: format!("{key} is {}", variant.to_token_stream()),
            place: quote!((if let #variant = #place { true } else { false })),
            is_varied: false,
            is_item: false,
            is_written: false,
        };
        Ok(self.read(&Outer { source, shape: Shape::Bool }, Reading::Exact, Kind::Bool))
    }

    /// The parts of what may be a reference could be references too.
    fn destructured(&mut self, value: &Value) -> Outcome {
        let whole = self.peeled(value)?;
        if whole.is_unseen() {
            self.stop("the attribute cannot see the type of this")
        } else {
            Ok(whole)
        }
    }

    fn bind_part(&mut self, pattern: &Pat, part: &Value, whole: &Value) -> Outcome<()> {
        // Editions differ on these, under a reference.
        let resets = matches!(pattern, Pat::Reference(_))
            || matches!(pattern, Pat::Ident(it) if it.mutability.is_some());
        let part = match whole.is_reference() {
            true if resets => return self.stop("lanes do not support this pattern"),
            true => part.clone().borrowed(),
            false if matches!(whole, Value::Parts(..)) => part.clone(),
            false => self.load(part)?,
        };
        self.bind(pattern, part)
    }

    pub(super) fn ascribed(&mut self, value: Value, ty: &Type) -> Outcome {
        if let Type::Infer(_) = ty {
            return Ok(value);
        }
        let shape = Shape::of(ty, &self.frame.scope);
        self.shaped(value, &shape)
    }

    /// `value`, which a written type has to give its form at once if it comes from `from_fn` or `collect`.
    pub(super) fn completed(&mut self, value: Value, shape: Option<&Shape>) -> Outcome {
        match (&value, shape) {
            (Value::Generated(..) | Value::Collected(_), Some(shape)) => self.shaped(value, shape),
            _ => Ok(value),
        }
    }

    /// `value`, with what its written type adds. A type that is out of sight could mean anything.
    pub(super) fn shaped(&mut self, value: Value, shape: &Shape) -> Outcome {
        Ok(match (shape, value) {
            (Shape::Float(float), total @ Value::Total { .. }) if *float == self.program.float => {
                total
            }
            (Shape::Float(float), value) if *float == self.program.float => {
                let id = self.float(&value)?;
                Value::Float(self.typed(id))
            }
            (&Shape::Int(ty), value) => {
                let (id, own) = self.int(&value)?;
                self.expect_type(id, own, ty)?;
                self.program.fit(id, ty, [own != ty; 2]);
                Value::Int(id, ty)
            }
            (Shape::Bool, value) => Value::Bool(self.bool(&value)?),
            (Shape::Ref(shape), value) => {
                let place = self.peeled(&value)?;
                match **shape {
                    Shape::Sequence(Sequence::Slice, ..) => self.as_slice(&place)?.borrowed(),
                    Shape::Sequence(Sequence::Array, ..) if let Value::Outer(_) = place => {
                        self.shaped(place, shape)?.borrowed()
                    }
                    Shape::Unseen if !matches!(place, Value::Closure(_) | Value::Item(..)) => {
                        return self.stop("the attribute cannot see a type that is written here");
                    }
                    // Anything else has come through a `Deref`.
                    Shape::Struct(ref it)
                        if place.as_struct().is_none_or(|own| own.name != it.name) =>
                    {
                        return self.unsupported();
                    }
                    Shape::Ref(_) => value,
                    _ => place.borrowed(),
                }
            }
            (
                &Shape::Sequence(Sequence::Array, ref item, Some(length)),
                Value::Generated(function, steps),
            ) if steps == self.steps => {
                let count = self.program.int(length as i64);
                let items = Items::counting(self.program.int(0), count).mapped(&function);
                let items = Rc::new(items).completed(item);
                let layout = self.layout_of_shape(item);
                let array = self.collected_as(&items, Sequence::Array, layout)?;
                self.shaped(array, shape)?
            }
            (Shape::Sequence(Sequence::Vec, ..), Value::Collected(vector)) => {
                self.shaped((*vector).clone(), shape)?
            }
            (Shape::Sequence(_, item, _), Value::Buffer(stored)) => {
                match (stored.item.get(), self.layout_of_shape(item)) {
                    (Some(layout), _) => {
                        let item = Rc::new(layout.shaped(item).into());
                        Value::Buffer(Rc::new(Stored { item, ..(*stored).clone() }))
                    }
                    (None, layout) => {
                        layout.into_iter().for_each(|layout| _ = stored.item.set(layout));
                        Value::Buffer(stored)
                    }
                }
            }
            (
                Shape::Sequence(_, _, length),
                Value::Outer(Outer { source, shape: Shape::Sequence(kind, item, known) }),
            ) => Value::Outer(Outer {
                source,
                shape: Shape::Sequence(kind, item, known.or(*length)),
            }),
            (Shape::Sequence(_, item, _), Value::Parts(Aggregate::Array, parts))
                if !matches!(**item, Shape::Unseen) =>
            {
                Value::Parts(
                    Aggregate::Array,
                    self.each_part(&parts, |this, it| this.shaped(it.clone(), item))?,
                )
            }
            (Shape::Tuple(shapes), Value::Parts(Aggregate::Tuple, parts)) => {
                let part = |(at, part): (usize, &Value)| match shape.field(&Member::from(at)) {
                    Some(shape) => self.shaped(part.clone(), &shape),
                    None => self.unsupported(),
                };
                let parts: Outcome<Vec<_>> =
                    parts.iter().enumerate().take(shapes.len()).map(part).collect();
                Value::tuple(parts?)
            }
            (Shape::Sequence(..), value) if value.is_sequence() => value,
            (Shape::Struct(_), value) if value.as_struct().is_some() => value,
            (Shape::Tuple(_) | Shape::Float(_), value @ Value::Outer(_)) if !value.is_unseen() => {
                value
            }
            (Shape::Unseen, value @ (Value::Closure(_) | Value::Item(..))) => value,
            (
                Shape::Unseen,
                Value::Outer(Outer {
                    source: source @ Source::Named { .. },
                    shape: Shape::Unseen | Shape::Passed,
                }),
            ) => Value::Outer(Outer { source, shape: Shape::Passed }),
            (Shape::Float(_), _) => return self.stop("it computes in both `f32` and `f64`"),
            _ => return self.stop("the attribute cannot see a type that is written here"),
        })
    }

    /// An input is left whole, since its own index checks it.
    fn as_slice(&mut self, place: &Value) -> Outcome {
        match self.sequence(place)? {
            whole @ Value::Outer(_) => Ok(whole),
            whole => self.between(&whole, None, None),
        }
    }

    /// Only in `f32` could literals alone have another precision than the kernel's.
    pub(super) fn typed(&mut self, id: Id) -> Id {
        match self.program.float {
            Float::F32 => self.program.define(Op::Typed(id), Kind::Float),
            Float::F64 => id,
        }
    }
}
