//! Indexing, fields, and what makes a value a place.

use super::bindings::Binding;
use super::{Lowering, Value};
use crate::activity::{Node, VariableId};
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, ExprIndex, ExprRange};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::types::Ty;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::ops::Range;
use syn::{RangeLimits, Type};

pub(super) const STORED_BORROW: &str = "a `&mut` to varied data that is stored in another value; \
    keep it in a variable of its own, or pass an index instead";

impl Source {
    /// Only a place has parts by a step: callers make any other varied source a place first.
    pub(super) fn step(&self, step: Step) -> Source {
        let Source::Place(place) = self else { return Source::Constant };
        let (mut place, mut step) = (place.clone(), step);
        match (place.steps.last().map(|last| &last.part), &step.part) {
            // The slice has the same parts as its array.
            (Some(Part::Array(_)), Part::Element(_) | Part::Range(..) | Part::Trim(..)) => {
                place.steps.pop();
            }
            (Some(Part::Picked { picks, are_ranges }), Part::Element(at)) => {
                let end = |name| picks.method(name, &[at]).of_kind(KeyKind::Usize);
                step.part = match *are_ranges && step.hook.is_none() {
                    true => Part::Range(end("start"), end("end")),
                    false => Part::Element(picks.method("pick", &[at])),
                };
                place.steps.pop();
            }
            _ => {}
        }
        place.steps.push(step);
        Source::Place(place)
    }

    pub(super) fn payload(&self, span: Span) -> Source {
        match self {
            Source::Maybe(payload, _) => (**payload).clone(),
            Source::Place(place)
                if let Some(Step { hook: Some(hook), .. }) = place.steps.last()
                    && hook.lends =>
            {
                let mut place = place.clone();
                place.steps.pop();
                let inside = Part::Inside.at(span);
                Source::Place(place)
                    .step(Step { hook: Some(Hook { lends: false, ..*hook }), ..inside })
            }
            source => source.step(Part::Payload.at(span)),
        }
    }

    /// The `Result` itself, if this is its `as_ref`.
    pub(super) fn wrapper(&self) -> Source {
        if let Source::Maybe(payload, _) = self
            && let Some(mut place) = (**payload).clone().into_place()
            && place.steps.pop_if(|step| step.part == Part::Payload).is_some()
        {
            return Source::Place(place);
        }
        self.clone()
    }

    pub(super) fn is_constant(&self) -> bool {
        match self {
            Source::Constant => true,
            Source::Place(_) => false,
            Source::Tuple(parts) => parts.iter().all(Source::is_constant),
            Source::Maybe(payload, _) => payload.is_constant(),
        }
    }

    pub(super) fn into_place(self) -> Option<Place> {
        if let Source::Place(place) = self { Some(place) } else { None }
    }
}

fn looked_at(place: Code) -> Vec<Stmt> {
    vec![Stmt::Let { pattern: quote!(_), value: place.prefixed(quote!(&)), otherwise: None }]
}

impl Lowering<'_> {
    /// Lowers an expression that is borrowed or projected. Its source is a place, or constant.
    pub(super) fn place(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        self.placed(expr, value)
    }

    pub(super) fn placed(&mut self, expr: &Expr, value: Value) -> Value {
        let stays = match &value.source {
            // A copy of a variable, such as `{ a }`, must not stand for the variable.
            Source::Place(place) => {
                let unnamed = place.steps.is_empty()
                    && matches!(place.root, Root::Adjoint(root) if self.tables[root].temporary);
                unnamed || shapes::is_place(expr) || self.facts.form(expr).is_reference()
            }
            source if source.is_constant() => return Value::constant(value.code),
            _ => false,
        };
        if stays {
            return value;
        }
        if self.facts.form(expr).is_mutable() {
            self.errors.refuse(expr, STORED_BORROW);
            return Value::constant(value.code);
        }
        // A borrowed variable has to stay a place in the forward sweep too.
        let span = anchor(expr);
        if shapes::is_place(expr) && self.facts.form(expr).is_view() {
            let (adjoint, pin) = self.pinned_adjoint(true, self.facts.types.of(expr));
            self.push(Op::Store { to: adjoint.into(), from: Stored::Copy(value.source), span });
            let code = value.code.preceded(statements![pin.to(expr, span)]);
            return Value { code, source: Source::Place(adjoint.into()) };
        }
        self.copied(expr, value)
    }

    /// Lowers an expression whose value is kept somewhere.
    pub(super) fn owned(&mut self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        if self.facts.form(expr).is_mutable() && !value.source.is_constant() {
            self.errors.refuse(expr, STORED_BORROW);
            return Value::constant(value.code);
        }
        value
    }

    /// Gives a value an adjoint of its own.
    pub(super) fn temporary(&mut self, code: Code, from: Stored, ty: Ty, span: Span) -> Value {
        let (adjoint, pin) = self.pinned_adjoint(true, ty);
        self.push(Op::Store { to: adjoint.into(), from, span });
        Value { code: self.tied(code, pin, span), source: Source::Place(adjoint.into()) }
    }

    /// The `value` of `expr`, with a copy of its adjoint.
    pub(super) fn copied(&mut self, expr: &Expr, value: Value) -> Value {
        self.temporary(
            value.code,
            Stored::Copy(value.source),
            self.facts.types.of(expr),
            anchor(expr),
        )
    }

    /// A value is used some time after it is read. If its place is written in between, it is
    /// copied.
    pub(super) fn snapshot(
        &mut self,
        expr: &Expr,
        value: Value,
        until_used: &Range<Node>,
    ) -> Value {
        let exposed = !value.source.is_constant() && !self.facts.form(expr).is_mutable();
        if exposed && self.facts.is_replaced(expr, until_used) {
            return self.copied(expr, value);
        }
        value
    }

    /// Lowers the operands of one operation, from left to right.
    pub(super) fn operands(
        &mut self,
        operands: &[&Expr],
        mut lower: impl FnMut(&mut Self, &Expr) -> Value,
    ) -> Vec<Value> {
        let Some(last) = operands.last() else { return Vec::new() };
        let end = self.facts.nodes(last).end;
        let mut values = Vec::new();
        for operand in operands {
            let value = lower(self, operand);
            values.push(self.snapshot(operand, value, &(self.facts.nodes(operand).end..end)));
        }
        values
    }

    /// The same elements as a slice, whose adjoint then has their length. That is also returned.
    pub(super) fn whole(&mut self, sequence: Value, span: Span) -> (Value, Key) {
        let slot = self.slot_in(self.current, SlotKind::Length);
        let (code, length) = (sequence.code, Key::of(slot).of_kind(KeyKind::Usize));
        let source = sequence.source.step(Part::Range(Key::number(0), length.clone()).at(span));
        (
            Value {
                code: code
                    .indexed(code!(span, rt => #rt::Measure(&mut #slot)).into(), names::at(span)),
                source,
            },
            length,
        )
    }

    /// As [`Self::whole`], for a receiver. Where it can, it measures in a statement of its own, so
    /// that the arguments may still read the receiver, as in `v.split_at_mut(v.len() / 2)`.
    pub(super) fn whole_receiver(
        &mut self,
        expr: &Expr,
        receiver: Value,
        span: Span,
    ) -> (Vec<Stmt>, Value, Key) {
        let may_act = self.facts.may_deref_in(expr) && !self.facts.is_written(expr);
        if may_act || shapes::plain_root(expr).is_none() {
            let (whole, length) = self.whole(receiver, span);
            return (Vec::new(), whole, length);
        }
        let (Value { code, source }, length) = self
            .whole(Value { code: Code::from(expr).parenthesised(), source: receiver.source }, span);
        (looked_at(code), Value { code: receiver.code, source }, length)
    }

    /// As [`Self::whole`], by a statement.
    pub(super) fn measure(&mut self, sequence: Code, source: &mut Source, span: Span) -> Vec<Stmt> {
        if source.is_constant() {
            return Vec::new();
        }
        let (Value { code, source: whole }, _) =
            self.whole(Value { code: sequence.parenthesised(), source: source.clone() }, span);
        *source = whole;
        looked_at(code)
    }

    /// The brackets stay the user's, so that a panic names their line.
    pub(super) fn index(&mut self, index: &ExprIndex) -> Value {
        let (base, span) = (self.place(&index.expr), index.bracket_token.span.join());
        if base.source.is_constant() {
            let (base, at) = (base.code, self.expr(&index.index).code);
            return Value::constant(base.indexed(at, span));
        }
        // Rust reads a slice's reference after the index, and a `Vec`'s before it.
        let root =
            self.facts.variable(shapes::root(&index.expr)).map(|id| &self.facts.variables[id]);
        if root.is_some_and(|it| it.is_rebound_in(&self.facts.nodes(&index.index))) {
            let message = "an index that assigns to the reference before it; do that in a statement of its own";
            self.errors.refuse(&index.index, message);
        }
        if let Expr::Lit(_) = &*index.index
            && let Some(source) = self.within_window(&base.source, Key::literal(&index.index), span)
        {
            let (base, at) = (base.code, Code::from(&*index.index));
            return Value { code: base.indexed(at, span), source };
        }
        if self.facts.is_hooked(index) {
            return self.hooked(base, index, span);
        }
        let (at, Value { code: base, source }) = self.select(&index.expr, base, &index.index, span);
        Value { code: base.indexed(at, span), source }
    }

    /// `window[1]`, where the window slides with the turn, as an element of the whole sequence.
    pub(super) fn within_window(&self, window: &Source, at: Key, span: Span) -> Option<Source> {
        let mut whole = window.clone().into_place()?;
        whole.steps.pop_if(|step| matches!(step.part, Part::Array(_)));
        let Part::Range(start, _) = whole.steps.pop()?.part else { return None };
        let element = Part::Element(start.plus(&at)).at(span);
        let may_be_strided = !self.tables.is_numeric(&whole);
        self.tables
            .follows_turn(&start, self.frame())
            .then(|| Source::Place(whole).step(Step { may_be_strided, ..element }))
    }

    /// Whether an adjoint is a slice of its value's own length, and so need not be measured.
    fn is_exact(&self, source: &Source) -> bool {
        let Source::Place(place) = source else { return false };
        let is_it = |&id: &VariableId| {
            matches!((self.bindings.get(&id), &place.root),
            (Some(Binding::Fixed(Source::Place(Place { root: Root::Adjoint(own), .. }))), Root::Adjoint(root))
                if own == root && matches!(self.tables[*root].origin, AdjointOrigin::Sink))
        };
        let mut parameters = self.function.parameters.iter().zip(&self.facts.parameters);
        match place.steps.last() {
            Some(last) => last.part.narrows(),
            None => parameters.any(|(parameter, id)| {
                is_it(id) && matches!(parameter.data_type(), Type::Slice(_))
            }),
        }
    }

    /// Returns the code of `index`, and the code of `base`, which is that of `whole`, with the source
    /// of the selected part.
    pub(super) fn select(
        &mut self,
        whole: &Expr,
        base: Value,
        index: &Expr,
        span: Span,
    ) -> (Code, Value) {
        let key = |this: &mut Self, index: &Expr| {
            let (code, key) = this.key(index);
            (code, this.key_into(whole, key))
        };
        let Expr::Range(ExprRange { start, limits, end, .. }) = index else {
            let (code, key) = key(self, index);
            return (
                code,
                Value { source: base.source.step(Part::Element(key).at(span)), code: base.code },
            );
        };
        let base = if end.is_none() && !self.is_exact(&base.source) {
            self.whole(base, span).0
        } else {
            base
        };
        let (from, first) =
            start.as_ref().map_or((Code::default(), Key::number(0)), |start| key(self, start));
        let (to, step) = match (end.as_ref().map(|end| key(self, end)), limits) {
            (None, _) => (Code::default(), Part::Trim(first, 0)),
            (Some((to, end)), RangeLimits::HalfOpen(_)) => (to, Part::Range(first, end)),
            (Some((to, last)), RangeLimits::Closed(_)) => {
                (to, Part::Range(first, last.plus(&Key::number(1))))
            }
        };
        (from.infix(limits, to), Value { source: base.source.step(step.at(span)), code: base.code })
    }

    /// Saves something of a value, if the function has a forward mode.
    pub(super) fn for_forward_sweeps(
        &mut self,
        code: &mut Code,
        span: Span,
        saved: impl FnOnce(&Ident) -> TokenStream,
    ) -> Option<Key> {
        let (slot, name) = (
            (self.function.modes > Modes::Reverse).then(|| self.slot())?,
            names::local("value", span),
        );
        let save = Stmt::Save(slot, saved(&name));
        *code = std::mem::take(code).named(&name, vec![save]);
        Some(Key::of(slot))
    }
}
