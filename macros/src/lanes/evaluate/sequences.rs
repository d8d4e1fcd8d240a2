//! The elements and the methods of slices, arrays and vectors.

use super::value::{Outer, Source, Value};
use super::{Evaluator, Outcome};
use crate::hir::{ExprMethodCall, ExprRange};
use crate::lanes::program::{Binary, Id, Kind, Lookup, Op};
use crate::lanes::shape::Shape;
use crate::library::Name;
use crate::names::code;
use crate::types::Sequence;
use std::rc::Rc;

impl Evaluator<'_> {
    /// The sequence that `value` is or points at.
    pub(super) fn sequence(&mut self, value: &Value) -> Outcome {
        match self.peeled(value)? {
            Value::Item(path, scope) => {
                let (place, float) = (self.item_place(&path, &scope)?, self.program.float);
                let place = code!(self.span, rt =>
                    (*#rt::lanes::Table(&#place, ::core::marker::PhantomData::<#float>).table_of_floats()?)
                );
                let source = Source::constant(place, true);
                let shape = Shape::Sequence(Sequence::Slice, Rc::new(Shape::Float(float)), None);
                Ok(Value::Outer(Outer { source, shape }))
            }
            it if it.is_sequence() => Ok(it),
            _ => self.stop("the attribute cannot see that this is a slice, an array or a `Vec`"),
        }
    }

    pub(super) fn length(&mut self, sequence: &Value) -> Outcome<Id> {
        Ok(match sequence {
            Value::Parts(_, parts) => self.program.int(parts.len() as i64),
            Value::Outer(Outer { shape: Shape::Sequence(_, _, Some(length)), .. }) => {
                self.program.int(*length as i64)
            }
            Value::Outer(outer) => {
                let place = self.place_of(outer);
                let length = self.program.define(Op::Length(place), Kind::Int);
                self.program.agreed(length)
            }
            Value::Buffer(stored) => {
                let length = self.load(&stored.length)?;
                self.int(&length)?.0
            }
            Value::Slice { length, .. } => *length,
            Value::Choice(places, _) if let Some(first) = places.first() => {
                let is_array = matches!(self.shape_like(first), Shape::Sequence(..));
                return if is_array { self.length(first) } else { self.unsupported() };
            }
            _ => return self.unsupported(),
        })
    }

    /// Only an input checks `at` against its length.
    pub(super) fn element(&mut self, sequence: &Value, at: Id) -> Outcome {
        Ok(match sequence {
            Value::Parts(_, parts) => {
                match self.program.constant(at).and_then(|at| parts.get(at as usize)) {
                    Some(part) => part.clone(),
                    None => Value::Choice(parts.clone(), at),
                }
            }
            Value::Outer(outer @ Outer { shape: Shape::Sequence(kind, shape, _), .. }) => {
                let mut place = self.place_of(outer);
                if *kind == Sequence::Vec {
                    place = self.program.define(Op::Elements(place), Kind::Place);
                }
                let source =
                    Source::Place(self.program.define(Op::Element(place, at), Kind::Place));
                Value::Outer(Outer { source, shape: (**shape).clone() })
            }
            Value::Buffer(stored) => self.stored_item(stored, at),
            Value::Slice { whole, start, .. } => {
                let at = self.program.binary(Binary::Add, *start, at);
                self.element(whole, at)?
            }
            Value::Choice(places, chosen) => {
                Value::Choice(self.each_part(places, |this, it| this.element(it, at))?, *chosen)
            }
            _ => return self.unsupported(),
        })
    }

    pub(super) fn index(&mut self, sequence: &Value, at: Id) -> Outcome {
        if !matches!(sequence, Value::Outer(_)) {
            let length = self.length(sequence)?;
            self.program.check(Binary::Less, at, length);
        }
        self.element(sequence, at)
    }

    pub(super) fn slice(&mut self, sequence: &Value, start: Id, length: Id) -> Value {
        match sequence {
            Value::Slice { whole, start: outer, .. } => Value::Slice {
                whole: whole.clone(),
                start: self.program.binary(Binary::Add, *outer, start),
                length,
            },
            whole => Value::Slice { whole: Rc::new(whole.clone()), start, length },
        }
    }

    /// The start of a range and the end after it, where it has them.
    pub(super) fn bounds(&mut self, range: &ExprRange) -> Outcome<[Option<Value>; 2]> {
        let mut bounds = [None, None];
        for (bound, expr) in bounds.iter_mut().zip([&range.start, &range.end]) {
            let Some(expr) = expr else { continue };
            let value = self.value(expr)?;
            let (id, ty) = self.int(&value)?;
            *bound = Some(Value::Int(id, ty));
        }
        if let (syn::RangeLimits::Closed(_), Some(Value::Int(end, _))) =
            (range.limits, &mut bounds[1])
        {
            let one = self.program.int(1);
            *end = self.program.binary(Binary::Add, *end, one);
        }
        Ok(bounds)
    }

    pub(super) fn between(
        &mut self,
        sequence: &Value,
        start: Option<Id>,
        end: Option<Id>,
    ) -> Outcome {
        let (zero, length) = (self.program.int(0), self.length(sequence)?);
        let (start, end) = (start.unwrap_or(zero), end.unwrap_or(length));
        for (low, high) in [(start, end), (end, length)] {
            if low != high && low != zero {
                self.program.check(Binary::AtMost, low, high);
            }
        }
        let length = self.program.binary(Binary::Sub, end, start);
        Ok(self.slice(sequence, start, length))
    }

    pub(super) fn sequence_method(
        &mut self,
        receiver: &Value,
        call: &ExprMethodCall,
        arguments: &[Value],
    ) -> Outcome {
        let sequence = self.sequence(receiver)?;
        let result = match (call.name, arguments) {
            (Name::len, []) => {
                let length = self.length(&sequence)?;
                Self::index_value(self.program.agreed(length))
            }
            (Name::is_empty, []) => {
                let (length, zero) = (self.length(&sequence)?, self.program.int(0));
                Value::Bool(self.program.binary(Binary::Equal, length, zero))
            }
            (Name::iter | Name::iter_mut, []) => {
                Value::Items(Rc::new(self.elements(&sequence, true)?))
            }
            (
                Name::chunks
                | Name::chunks_exact
                | Name::chunks_mut
                | Name::chunks_exact_mut
                | Name::windows,
                [size],
            ) => {
                let (size, _) = self.int(size)?;
                Value::Items(Rc::new(self.chunks(&sequence, size, call.name)?))
            }
            (Name::split_at | Name::split_at_mut, [middle]) => {
                let middle = Some(self.int(middle)?.0);
                let halves = [
                    self.between(&sequence, None, middle)?,
                    self.between(&sequence, middle, None)?,
                ];
                Value::tuple(halves.map(Value::borrowed))
            }
            (Name::as_slice | Name::as_mut_slice, []) => {
                return Ok(self.between(&sequence, None, None)?.borrowed());
            }
            (Name::to_vec, []) => self.copy_of(&sequence, Sequence::Vec)?,
            (Name::fill, [value]) => {
                let length = self.length(&sequence)?;
                self.repeat(length, matches!(sequence, Value::Parts(..)), &mut |this, at| {
                    let place = this.element(&sequence, at)?;
                    this.store(&place, value)
                })?;
                Value::unit()
            }
            (Name::copy_from_slice, [from]) => {
                return self.copy_into(&sequence, from).map(|()| Value::unit());
            }
            (Name::push, [item]) => return self.push(&sequence, item).map(|()| Value::unit()),
            (Name::extend | Name::extend_from_slice, [items]) if !self.program.is_turn => {
                let items = self.items(items.clone())?;
                return self.extend(&sequence, &items).map(|()| Value::unit());
            }
            (Name::map, [function]) if !receiver.is_reference() => {
                let items = Rc::new(self.elements(&sequence, false)?);
                return self.collected(&items.mapped(function), Sequence::Array);
            }
            _ => return self.stop(format!("lanes do not support `{}` on a sequence", call.method)),
        };
        self.note_lookup(&sequence, call.name, arguments);
        Ok(result)
    }

    /// A method of a slice is found after any trait's for the array or the vector.
    fn note_lookup(&mut self, sequence: &Value, method: Name, arguments: &[Value]) {
        let floats = Rc::new(Shape::Float(self.program.float));
        let receiver = match sequence {
            Value::Outer(outer) => outer.shape.clone(),
            Value::Buffer(stored) => Shape::Sequence(stored.kind, floats, None),
            Value::Parts(_, parts) => Shape::Sequence(Sequence::Array, floats, Some(parts.len())),
            _ => return,
        };
        let is_found_first = match receiver {
            Shape::Sequence(Sequence::Vec, ..) => matches!(method, Name::len | Name::is_empty),
            _ => matches!(receiver, Shape::Sequence(Sequence::Slice, ..)),
        };
        let kind = if method == Name::fill { Kind::Float } else { Kind::Int };
        let arguments = vec![kind; arguments.len()];
        self.program.lookups.extend((!is_found_first).then_some(Lookup {
            receiver,
            method,
            arguments,
        }));
    }
}
