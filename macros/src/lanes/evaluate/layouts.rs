//! How the items of a buffer lie among its floats.

use super::value::{Aggregate, Outer, Value};
use super::{Evaluator, Outcome};
use crate::lanes::program::{Binary, Buffer, Id, PRELUDE, RegionId};
use crate::lanes::shape::Shape;
use crate::types::Sequence;
use std::cell::OnceCell;
use std::rc::Rc;

/// Its floats are side by side, in the order of `flatten`.
#[derive(Clone)]
pub(super) enum Layout {
    Float,
    Parts(Aggregate, Rc<[Layout]>),
    /// All rows of a buffer have this one length.
    Sequence(Sequence, Id, Rc<Layout>),
    /// See [`Value::Collected`].
    Collected(Rc<Layout>),
}

/// A sequence in a buffer.
#[derive(Clone)]
pub(super) struct Stored {
    pub buffer: Buffer,
    pub kind: Sequence,
    pub start: Id,
    /// A place, or a value if it cannot change.
    pub length: Value,
    /// The first item or a written type sets it.
    pub item: Rc<OnceCell<Layout>>,
    /// Where the buffer is made.
    pub home: RegionId,
}

impl Stored {
    pub fn item(&self) -> &Layout {
        self.item.get_or_init(|| Layout::Float)
    }
}

impl Layout {
    /// The same, with what a written type confirms.
    pub fn shaped(&self, shape: &Shape) -> Layout {
        match (self, shape) {
            (Layout::Collected(vector), Shape::Sequence(Sequence::Vec, ..)) => vector.shaped(shape),
            (Layout::Sequence(kind, length, item), Shape::Sequence(_, shape, _)) => {
                Layout::Sequence(*kind, *length, Rc::new(item.shaped(shape)))
            }
            _ => self.clone(),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn width(&mut self, layout: &Layout) -> Id {
        match layout {
            Layout::Float => self.program.int(1),
            Layout::Parts(_, parts) => parts.iter().fold(self.program.int(0), |sum, part| {
                let width = self.width(part);
                self.program.binary(Binary::Add, sum, width)
            }),
            Layout::Sequence(_, length, item) => {
                let width = self.width(item);
                self.program.binary(Binary::Mul, *length, width)
            }
            Layout::Collected(vector) => self.width(vector),
        }
    }

    /// The floats that so many of its items take up.
    pub(super) fn floats_of(&mut self, stored: &Stored, count: Id) -> Id {
        let width = self.width(stored.item());
        self.program.binary(Binary::Mul, count, width)
    }

    pub(super) fn stored_item(&mut self, stored: &Stored, at: Id) -> Value {
        let offset = self.floats_of(stored, at);
        let start = self.program.binary(Binary::Add, stored.start, offset);
        self.laid_out(stored, start, stored.item())
    }

    fn laid_out(&mut self, within: &Stored, mut start: Id, layout: &Layout) -> Value {
        match layout {
            Layout::Float => Value::Element(within.buffer, start),
            Layout::Parts(kind, parts) => {
                let place = |part: &Layout| {
                    let (place, width) = (self.laid_out(within, start, part), self.width(part));
                    start = self.program.binary(Binary::Add, start, width);
                    place
                };
                Value::Parts(kind.clone(), parts.iter().map(place).collect())
            }
            &Layout::Sequence(kind, length, ref item) => {
                let (length, item) = (Self::index_value(length), Rc::new((**item).clone().into()));
                Value::Buffer(Rc::new(Stored { kind, start, length, item, ..*within }))
            }
            Layout::Collected(vector) => {
                Value::Collected(Rc::new(self.laid_out(within, start, vector)))
            }
        }
    }

    /// That of a type which is made of a constant number of floats.
    pub(super) fn layout_of_shape(&mut self, shape: &Shape) -> Option<Layout> {
        shape.is_made_of(self.program.float).then_some(())?;
        let (kind, parts) = match shape {
            Shape::Float(_) => return Some(Layout::Float),
            &Shape::Sequence(Sequence::Array, ref item, length) => {
                let (length, item) =
                    (self.program.int(length? as i64), self.layout_of_shape(item)?);
                return Some(Layout::Sequence(Sequence::Array, length, Rc::new(item)));
            }
            Shape::Tuple(_) => (Aggregate::Tuple, shape.parts()?),
            Shape::Struct(it) => (Aggregate::Struct(it.clone()), shape.parts()?),
            _ => return None,
        };
        let parts = parts.iter().map(|it| self.layout_of_shape(it)).collect::<Option<_>>()?;
        Some(Layout::Parts(kind, parts))
    }

    /// `None` unless it is made of floats, in rows whose lengths are known at the start.
    pub(super) fn layout_of(&mut self, value: &Value) -> Option<Layout> {
        Some(match value {
            Value::Float(_) | Value::Element(..) => Layout::Float,
            _ if value.is_unseen() => Layout::Float,
            Value::Collected(vector) => Layout::Collected(Rc::new(self.layout_of(vector)?)),
            Value::Parts(Aggregate::Array, parts) => {
                let (length, item) =
                    (self.program.int(parts.len() as i64), self.layout_of(parts.first()?)?);
                Layout::Sequence(Sequence::Array, length, Rc::new(item))
            }
            Value::Parts(kind, parts) => Layout::Parts(
                kind.clone(),
                parts.iter().map(|it| self.layout_of(it)).collect::<Option<_>>()?,
            ),
            Value::Buffer(stored) => self.row(stored.kind, value, stored.item().clone())?,
            Value::Outer(Outer { shape, .. }) => match (self.layout_of_shape(shape), shape) {
                (Some(layout), _) => layout,
                (None, &Shape::Sequence(kind, ..)) => {
                    let item = self.layout_of_items(value)?;
                    self.row(kind, value, item)?
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn row(&mut self, kind: Sequence, sequence: &Value, item: Layout) -> Option<Layout> {
        let length = self.length(sequence).ok().filter(|&it| self.program[it].region == PRELUDE)?;
        Some(Layout::Sequence(kind, length, Rc::new(item)))
    }

    /// That of the items of an input. Rows are taken to be as long as the first, which a copy checks.
    pub(super) fn layout_of_items(&mut self, sequence: &Value) -> Option<Layout> {
        let Value::Outer(Outer { shape: Shape::Sequence(_, item, _), .. }) = sequence else {
            return None;
        };
        item.is_made_of(self.program.float).then_some(())?;
        self.layout_of_shape(item).or_else(|| {
            let zero = self.program.int(0);
            let first = self.element(sequence, zero).ok()?;
            self.layout_of(&first)
        })
    }

    /// Settles the layout of the buffer's items, if this is the first.
    pub(super) fn expect_item(&mut self, stored: &Stored, item: &Value) -> Outcome<()> {
        if stored.item.get().is_none() {
            let Some(layout) = self.layout_of(item) else {
                return self.stop("a list has to hold floats, or arrays, tuples, structs or equal rows of them, of a type that is written");
            };
            stored.item.get_or_init(|| layout);
        }
        Ok(())
    }

    /// The type of `place`, as far as it gives the lengths of arrays.
    pub(super) fn shape_like(&mut self, place: &Value) -> Shape {
        let is_array = match place {
            Value::Element(..) => return Shape::Float(self.program.float),
            Value::Buffer(stored) => stored.kind == Sequence::Array,
            _ => matches!(place, Value::Parts(Aggregate::Array, _)),
        };
        let length = is_array.then(|| self.length(place).ok()).flatten();
        let Some(length @ 1..) = length.and_then(|it| self.program.constant(it)) else {
            return Shape::Unseen;
        };
        let zero = self.program.int(0);
        let item = self.element(place, zero).map_or(Shape::Unseen, |it| self.shape_like(&it));
        Shape::Sequence(Sequence::Array, Rc::new(item), Some(length as usize))
    }
}
