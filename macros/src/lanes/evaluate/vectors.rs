//! Makes, copies and lengthens arrays and vectors.

use super::items::Items;
use super::layouts::{Layout, Stored};
use super::value::{Aggregate, Outer, Value};
use super::{Evaluator, Outcome};
use crate::hir::Binding;
use crate::lanes::program::{Binary, Buffer, Control, Id, PRELUDE, RegionId, Statement};
use crate::lanes::shape::Shape;
use crate::types::Sequence;
use std::rc::Rc;

/// A longer array is a buffer, if it is made of floats.
pub(super) const SHORT_FLOATS: i64 = 4;
/// A longer one of anything else is not supported.
const SHORT: i64 = 16;

impl Evaluator<'_> {
    fn buffer(&mut self, kind: Sequence, length: Value, is_scratch: bool) -> Rc<Stored> {
        let (buffer, start) = (Buffer(self.program.buffers.len()), self.program.int(0));
        self.program.buffers.push(is_scratch);
        let (item, home) = (Rc::default(), self.program.current);
        Rc::new(Stored { buffer, kind, start, length, item, home })
    }

    /// Makes room for `count` items, where the buffer is made.
    fn reserve(&mut self, stored: &Stored, count: Id) {
        let inner =
            (self.program.current != stored.home).then(|| self.program.leave_for(stored.home));
        let floats = self.floats_of(stored, count);
        self.program.run(Statement::Reserve(stored.buffer, floats));
        inner.into_iter().for_each(|inner| _ = self.program.leave_for(inner));
    }

    /// Only its length is taken from outside.
    pub(super) fn scratch(&mut self, outer: Outer) -> Outcome {
        let (whole, Shape::Sequence(kind, item, _)) = (Value::Outer(outer.clone()), outer.shape)
        else {
            return self.unsupported();
        };
        match *item {
            Shape::Float(float) if float == self.program.float => {}
            // Reading one has the kernel check its type.
            Shape::Unseen => {
                let zero = self.program.int(0);
                let first = self.element(&whole, zero)?;
                self.float(&first)?;
            }
            _ => return self.stop("a buffer has to hold floats of the sum's own type"),
        }
        let length = self.length(&whole)?;
        let stored = self.buffer(kind, Self::index_value(length), true);
        self.reserve(&stored, length);
        Ok(Value::Buffer(stored))
    }

    pub(super) fn empty_vector(&mut self) -> Outcome {
        let zero = self.program.int(0);
        let length = self.own(&Self::index_value(zero), self.program.current)?;
        Ok(Value::Buffer(self.buffer(Sequence::Vec, length, false)))
    }

    /// Gives a new vector a length that can change. Only one that `grows` has it, since a fixed length
    /// lets tests leave their loops.
    pub(super) fn let_grow(&mut self, vector: Binding, grows: impl Fn() -> bool) -> Outcome<()> {
        if let Some(Value::Buffer(stored)) = self.frame.variables.get(&vector).cloned()
            && !stored.length.is_mutable()
            && grows()
        {
            let length = self.own(&stored.length, self.program.current)?;
            let stored = Rc::new(Stored { length, ..(*stored).clone() });
            self.frame.variables.insert(vector, Value::Buffer(stored));
        }
        Ok(())
    }

    pub(super) fn push(&mut self, vector: &Value, item: &Value) -> Outcome<()> {
        let stored = match vector {
            Value::Buffer(stored) => stored,
            Value::Outer(vector) => return self.push_outside(vector, item),
            _ => return self.unsupported(),
        };
        let mut item = item.clone();
        if let (Value::Generated(..), Some(_)) = (&item, stored.item.get()) {
            let zero = self.program.int(0);
            let first = self.stored_item(stored, zero);
            let shape = self.shape_like(&first);
            item = self.shaped(item, &shape)?;
        }
        self.expect_item(stored, &item)?;
        let (at, one) = (self.length(vector)?, self.program.int(1));
        let length = self.program.binary(Binary::Add, at, one);
        let floats = self.floats_of(stored, length);
        self.program.run(Statement::Reserve(stored.buffer, floats));
        self.store(&stored.length, &Self::index_value(length))?;
        let place = self.stored_item(stored, at);
        self.store(&place, &item)
    }

    pub(super) fn extend(&mut self, vector: &Value, items: &Items) -> Outcome<()> {
        self.for_each(items, &mut |this, item| {
            let place = this.peeled(&item)?;
            let item = if item.is_reference() { this.load(&place)? } else { place };
            this.push(vector, &item)
        })
    }

    /// An array or a vector of `items`.
    pub(super) fn collected(&mut self, items: &Items, kind: Sequence) -> Outcome {
        self.collected_as(items, kind, None)
    }

    /// The same, with their `layout` if that is known.
    pub(super) fn collected_as(
        &mut self,
        items: &Items,
        kind: Sequence,
        layout: Option<Layout>,
    ) -> Outcome {
        if items.is_filtered {
            let vector = self.empty_vector()?;
            self.for_each(items, &mut |this, item| this.push(&vector, &item))?;
            return Ok(vector);
        }
        // Many rows are a loop, since rustc's time grows with the square of a kernel's length.
        let width = layout.as_ref().map(|it| self.width(it));
        let width = width.and_then(|it| self.program.constant(it)).unwrap_or(1);
        let most = (SHORT / width.max(1)).max(SHORT_FLOATS);
        let count = self.program.constant(items.count).filter(|_| kind == Sequence::Array);
        let mut parts = Vec::new();
        for at in 0..count.filter(|&it| it <= most).unwrap_or(0) {
            let at = self.program.int(at);
            self.item(items, at, &mut |_, item| {
                parts.push(item);
                Ok(())
            })?;
        }
        if count == Some(parts.len() as i64) {
            return self.listed(parts, kind);
        }
        let length = self.program.agreed(items.count);
        let (stored, mut is_first) = (self.buffer(kind, Self::index_value(length), false), true);
        layout.into_iter().for_each(|layout| _ = stored.item.set(layout));
        self.repeat(items.count, items.are_parts, &mut |this, at| {
            this.item(items, at, &mut |this, item| {
                this.expect_item(&stored, &item)?;
                if std::mem::take(&mut is_first) {
                    this.reserve(&stored, length);
                }
                let place = this.stored_item(&stored, at);
                this.store(&place, &item)
            })
        })?;
        Ok(Value::Buffer(stored))
    }

    /// An array or a vector of these values.
    pub(super) fn listed(&mut self, parts: Vec<Value>, kind: Sequence) -> Outcome {
        let is_short = |this: &mut Self| {
            // Those whose type is out of sight may be integers.
            let is_seen = |it: &Value| !it.is_unseen();
            parts.len() as i64 <= SHORT_FLOATS
                || parts.iter().find(|it| is_seen(it)).and_then(|it| this.layout_of(it)).is_none()
        };
        if kind == Sequence::Array && is_short(self) {
            return Ok(Value::Parts(Aggregate::Array, parts.into()));
        }
        let length = self.program.int(parts.len() as i64);
        let stored = self.buffer(kind, Self::index_value(length), false);
        parts.first().map_or(Ok(()), |first| self.expect_item(&stored, first))?;
        self.reserve(&stored, length);
        for (at, part) in parts.iter().enumerate() {
            let at = self.program.int(at as i64);
            let place = self.stored_item(&stored, at);
            self.store(&place, part)?;
        }
        Ok(Value::Buffer(stored))
    }

    pub(super) fn copy_of(&mut self, sequence: &Value, kind: Sequence) -> Outcome {
        let (items, layout) = match sequence {
            Value::Buffer(stored) => (self.elements(sequence, false)?, stored.item.get().cloned()),
            _ => (self.elements(sequence, false)?, self.layout_of_items(sequence)),
        };
        self.collected_as(&items, kind, layout)
    }

    /// A copy that outlasts the branch which makes it, in the `region` around that.
    pub(super) fn copy_for(&mut self, stored: &Rc<Stored>, region: RegionId) -> Outcome {
        let from = Value::Buffer(stored.clone());
        let length = self.length(&from)?;
        if self.program[length].region != PRELUDE {
            return self.stop("a branch chooses a list whose length is not known at the start");
        }
        let copy = self.buffer(stored.kind, Self::index_value(length), false);
        let copy = Stored { home: region, item: stored.item.clone(), ..(*copy).clone() };
        self.reserve(&copy, length);
        let copy = Value::Buffer(Rc::new(copy));
        self.copy_into(&copy, &from).map(|()| copy)
    }

    pub(super) fn copy_into(&mut self, to: &Value, from: &Value) -> Outcome<()> {
        let from = if let Value::Collected(vector) = from { vector } else { from };
        let from = self.sequence(from)?;
        let (length, other) = (self.length(to)?, self.length(&from)?);
        self.program.check(Binary::Equal, length, other);
        self.repeat(length, matches!(from, Value::Parts(..)), &mut |this, at| {
            let (to, from) = (this.element(to, at)?, this.element(&from, at)?);
            // A row goes straight to its place.
            let value = if from.is_sequence() { from } else { this.load(&from)? };
            this.store(&to, &value)
        })
    }

    /// The value of `place`, which Rust moves or copies.
    ///
    /// A kernel copies a vector that is moved. That costs no more than making it did, unless a loop
    /// moves one from outside.
    pub(super) fn taken(&mut self, place: &Value) -> Outcome {
        let repeats = |region: RegionId| {
            matches!(self.program.regions[region.0].control, Control::Repeats(_))
        };
        let is_from_outside = |stored: &Stored| {
            let around = self.program.around(self.program.current);
            stored.kind == Sequence::Vec && around.take_while(|&it| it != stored.home).any(repeats)
        };
        if place.has_buffer(&is_from_outside) {
            return self.stop("a loop moves a vector from outside it");
        }
        self.load(place)
    }
}
