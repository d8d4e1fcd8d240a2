//! Iterators, each as a count and a way to its item of any number.

use super::value::Value;
use super::{Evaluator, Outcome};
use crate::hir::{ExprMethodCall, ExprRange};
use crate::lanes::program::{Binary, Id};
use crate::lanes::shape::{Integer, Shape};
use crate::library::Name;
use crate::types::Sequence;
use std::rc::Rc;

pub(super) struct Items {
    /// Before any filter.
    pub count: Id,
    pub is_filtered: bool,
    /// The library may then run a closure for an item that is dropped, so none may be.
    is_mapped: bool,
    /// They are the parts of a short array, which only a constant can index at no cost.
    pub are_parts: bool,
    source: Source,
}

enum Source {
    Counting(Id, Integer),
    Repeating(Value),
    Elements {
        sequence: Value,
        are_borrowed: bool,
    },
    /// The last is cut off at the `end`, if there is one.
    Chunks {
        sequence: Value,
        size: Id,
        step: Id,
        end: Option<Id>,
    },
    Spaced {
        items: Rc<Items>,
        first: Id,
        step: Id,
    },
    Zipped(Rc<Items>, Rc<Items>),
    Numbered(Rc<Items>),
    Copied(Rc<Items>),
    Mapped(Rc<Items>, Value),
    Filtered(Rc<Items>, Value),
    /// They have this written type.
    Completed(Rc<Items>, Shape),
}

impl Items {
    fn new(count: Id, source: Source) -> Self {
        Items { count, is_filtered: false, is_mapped: false, are_parts: false, source }
    }

    pub fn repeating(value: Value, count: Id) -> Self {
        Items::new(count, Source::Repeating(value))
    }

    pub fn counting(start: Id, count: Id) -> Rc<Self> {
        Rc::new(Items::new(count, Source::Counting(start, Integer::SIZE)))
    }

    fn adapted(&self, source: Source) -> Self {
        Items { source, ..*self }
    }

    pub fn completed(self: Rc<Self>, shape: &Shape) -> Self {
        self.adapted(Source::Completed(self.clone(), shape.clone()))
    }

    pub fn mapped(self: Rc<Self>, function: &Value) -> Self {
        Items { is_mapped: true, ..self.adapted(Source::Mapped(self.clone(), function.clone())) }
    }
}

type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Evaluator<'a>, Value) -> Outcome<()>;

impl<'a> Evaluator<'a> {
    /// What `into_iter` makes of `value`.
    pub(super) fn items(&mut self, value: Value) -> Outcome<Rc<Items>> {
        if let Value::Items(items) = value {
            return Ok(items);
        }
        let sequence = self.sequence(&value)?;
        // Only its floats tell an array that is out of sight from a reference to one, and they do not care.
        self.elements(&sequence, value.is_reference() || value.is_unseen()).map(Rc::new)
    }

    pub(super) fn range(&mut self, range: &ExprRange) -> Outcome {
        let [Some(Value::Int(start, first)), Some(Value::Int(end, second))] = self.bounds(range)?
        else {
            return self.unsupported();
        };
        let count = self.program.binary(Binary::Sub, end, start);
        let is_length = self.program.constant(start) == Some(0) && second == Integer::SIZE;
        let count = if is_length { count } else { self.at_least_zero(count) };
        Ok(Value::Items(Rc::new(Items::new(count, Source::Counting(start, first.or(second))))))
    }

    fn at_least_zero(&mut self, count: Id) -> Id {
        let zero = self.program.int(0);
        self.program.binary(Binary::Max, count, zero)
    }

    fn rounded_up(&mut self, count: Id, step: Id) -> Id {
        let one = self.program.int(1);
        let most = self.program.binary(Binary::Sub, step, one);
        let padded = self.program.binary(Binary::Add, count, most);
        self.program.binary(Binary::Div, padded, step)
    }

    pub(super) fn elements(&mut self, sequence: &Value, are_borrowed: bool) -> Outcome<Items> {
        let whole = if let Value::Slice { whole, .. } = sequence { whole } else { sequence };
        let items = Items::new(
            self.length(sequence)?,
            Source::Elements { sequence: sequence.clone(), are_borrowed },
        );
        Ok(Items { are_parts: matches!(whole, Value::Parts(..)), ..items })
    }

    pub(super) fn chunks(&mut self, sequence: &Value, size: Id, method: Name) -> Outcome<Items> {
        let (length, one, sequence) =
            (self.length(sequence)?, self.program.int(1), sequence.clone());
        self.program.check(Binary::AtMost, one, size);
        let (count, step, end) = match method {
            Name::windows => {
                let beyond = self.program.binary(Binary::Add, length, one);
                let count = self.program.binary(Binary::Sub, beyond, size);
                (self.at_least_zero(count), one, None)
            }
            Name::chunks | Name::chunks_mut => (self.rounded_up(length, size), size, Some(length)),
            _ => (self.program.binary(Binary::Div, length, size), size, None),
        };
        Ok(Items::new(count, Source::Chunks { sequence, size, step, end }))
    }

    /// Gives `consumer` the item of this number, unless a filter drops it.
    pub(super) fn item(
        &mut self,
        items: &Items,
        at: Id,
        consumer: Consumer<'_, 'a>,
    ) -> Outcome<()> {
        let item = match &items.source {
            &Source::Counting(start, ty) => {
                Value::Int(self.program.binary(Binary::Add, start, at), ty)
            }
            Source::Repeating(value) => self.load(value)?,
            Source::Elements { sequence, are_borrowed } => {
                let place = self.element(sequence, at)?;
                if *are_borrowed { place.borrowed() } else { self.load(&place)? }
            }
            &Source::Chunks { ref sequence, size, step, end } => {
                let start = self.program.binary(Binary::Mul, at, step);
                let left = end.map(|end| self.program.binary(Binary::Sub, end, start));
                let size = left.map_or(size, |left| self.program.binary(Binary::Min, size, left));
                self.slice(sequence, start, size).borrowed()
            }
            &Source::Spaced { ref items, first, step } => {
                let offset = self.program.binary(Binary::Mul, at, step);
                let at = self.program.binary(Binary::Add, first, offset);
                return self.item(items, at, consumer);
            }
            Source::Zipped(left, right) => {
                let mut pair = |this: &mut Self, left: Value| {
                    this.item(right, at, &mut |this, right| {
                        consumer(this, Value::tuple([left.clone(), right]))
                    })
                };
                return self.item(left, at, &mut pair);
            }
            Source::Numbered(items) => {
                return self.item(items, at, &mut |this, item| {
                    consumer(this, Value::tuple([Self::index_value(at), item]))
                });
            }
            Source::Copied(items) => {
                return self.item(items, at, &mut |this, item| {
                    let place = this.pointee(&item)?;
                    let item = this.load(&place)?;
                    consumer(this, item)
                });
            }
            Source::Mapped(items, function) => {
                return self.item(items, at, &mut |this, item| {
                    let item = this.call(function, vec![item])?;
                    consumer(this, item)
                });
            }
            Source::Completed(items, shape) => {
                return self.item(items, at, &mut |this, item| {
                    let item = this.completed(item, Some(shape))?;
                    consumer(this, item)
                });
            }
            Source::Filtered(items, test) => {
                return self.item(items, at, &mut |this, item| {
                    let is_kept = this.call(test, vec![item.clone().borrowed()])?;
                    let is_kept = this.bool(&is_kept)?;
                    this.only_if(is_kept, |this| consumer(this, item))
                });
            }
        };
        consumer(self, item)
    }

    pub(super) fn for_each(&mut self, items: &Items, consumer: Consumer<'_, 'a>) -> Outcome<()> {
        self.repeat(items.count, items.are_parts, &mut |this, at| this.item(items, at, consumer))
    }

    pub(super) fn iterator_method(
        &mut self,
        items: Rc<Items>,
        call: &ExprMethodCall,
        arguments: &[Value],
    ) -> Outcome {
        let (inner, [zero, one]) = (items.clone(), [0, 1].map(|it| self.program.int(it)));
        let spaced = |count, first, step| Items {
            count,
            ..items.adapted(Source::Spaced { items: items.clone(), first, step })
        };
        let adapted = match (call.name, arguments) {
            (Name::into_iter, []) => return Ok(Value::Items(items)),
            (Name::map, [function]) => inner.mapped(function),
            (Name::copied | Name::cloned, []) => items.adapted(Source::Copied(inner)),
            (Name::filter, [test]) => {
                Items { is_filtered: true, ..items.adapted(Source::Filtered(inner, test.clone())) }
            }
            (Name::rev, []) => spaced(
                items.count,
                self.program.binary(Binary::Sub, items.count, one),
                self.program.int(-1),
            ),
            (Name::sum | Name::product | Name::fold | Name::for_each | Name::collect, _) => {
                return self.consume(&items, call, arguments);
            }
            _ if items.is_filtered => {
                return self.stop(format!("lanes do not support `{}` after `filter`", call.method));
            }
            (Name::enumerate, []) => items.adapted(Source::Numbered(inner)),
            (Name::zip, [other]) => {
                let other = self.items(other.clone())?;
                if other.is_filtered {
                    return self.stop("lanes do not support `zip` after `filter`");
                }
                let (count, are_parts) = (
                    self.program.binary(Binary::Min, items.count, other.count),
                    items.are_parts || other.are_parts,
                );
                for side in [&items, &other].into_iter().filter(|it| it.is_mapped) {
                    self.program.check(Binary::Equal, side.count, count);
                }
                let is_mapped = items.is_mapped || other.is_mapped;
                Items { are_parts, is_mapped, ..Items::new(count, Source::Zipped(inner, other)) }
            }
            (Name::skip | Name::take | Name::step_by, _) if items.is_mapped => {
                return self.stop(format!(
                    "lanes do not support `{}` after `map`; put it first",
                    call.method
                ));
            }
            (Name::skip | Name::take | Name::step_by, [number]) => {
                let (number, _) = self.int(number)?;
                match call.name {
                    Name::skip => {
                        let count = self.program.binary(Binary::Sub, items.count, number);
                        spaced(self.at_least_zero(count), number, one)
                    }
                    Name::take => {
                        spaced(self.program.binary(Binary::Min, items.count, number), zero, one)
                    }
                    _ => {
                        self.program.check(Binary::AtMost, one, number);
                        spaced(self.rounded_up(items.count, number), zero, number)
                    }
                }
            }
            _ => {
                return self.stop(format!("lanes do not support `{}` on an iterator", call.method));
            }
        };
        Ok(Value::Items(Rc::new(adapted)))
    }

    fn consume(&mut self, items: &Items, call: &ExprMethodCall, arguments: &[Value]) -> Outcome {
        let (start, op) = match (call.name, arguments) {
            (Name::for_each, [function]) => {
                self.for_each(items, &mut |this, item| this.call(function, vec![item]).map(drop))?;
                return Ok(Value::unit());
            }
            (Name::collect, []) => {
                let vector = Value::Collected(Rc::new(self.collected(items, Sequence::Vec)?));
                return self.with_turbofish(vector, call);
            }
            (Name::sum, []) => (Value::Float(self.program.literal("-0.0")), Binary::Add),
            (Name::product, []) => (Value::Float(self.program.literal("1.0")), Binary::Mul),
            (Name::fold, [start, _]) => (start.clone(), Binary::Add),
            _ => return self.unsupported(),
        };
        let total = self.own(&start, self.program.current)?;
        self.for_each(items, &mut |this, item| {
            let so_far = this.load(&total)?;
            let next = match arguments {
                [_, step] => this.call(step, vec![so_far, item])?,
                _ => {
                    let (so_far, item) = (this.float(&so_far)?, this.float(&item)?);
                    Value::Float(this.program.binary(op, so_far, item))
                }
            };
            this.store(&total, &next)
        })?;
        let total = self.load(&total)?;
        self.with_turbofish(total, call)
    }

    fn with_turbofish(&mut self, value: Value, call: &ExprMethodCall) -> Outcome {
        match call.turbofish.as_ref().and_then(|it| it.args.first()) {
            Some(syn::GenericArgument::Type(ty)) => self.ascribed(value, ty),
            _ => Ok(value),
        }
    }
}
