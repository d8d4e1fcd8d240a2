//! Indexing, fields, and the methods that borrow a part of a slice.

use super::bindings::Binding;
use super::{Lowering, Value};
use crate::analysis::{Node, VariableId};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::shapes::{self, anchor};
use crate::types::Ty;
use crate::vocabulary::methods::View;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use std::ops::Range;
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall, ExprRange, Member, Path, RangeLimits, Type};

pub(super) const STORED_BORROW: &str = "a `&mut` to varied data that is stored in another value; \
    keep it in a variable of its own, or pass an index instead";

pub(super) fn step(key: Key, span: Span) -> Step {
    Step {
        key,
        narrows: false,
        start: None,
        member: None,
        may_be_strided: false,
        hook: None,
        view: None,
        capture: None,
        span,
    }
}

/// A step that only its hook knows how to take.
pub(super) fn keyless(span: Span) -> Step {
    step(Key::fixed(code!(span, rt => #rt::Opaque)), span)
}

pub(super) fn field(member: &Member) -> Step {
    field_of(None, member)
}

/// A field of the struct or the variant that a pattern or a literal names by `path`.
pub(super) fn field_of(path: Option<&Path>, member: &Member) -> Step {
    let (at, variant, span) = (names::member_key(member), variant_key(path), member.span());
    let key = Key::fixed(code!(span, rt => #rt::Field::<#at, #variant>));
    Step { member: Some(member.clone()), ..step(key, span) }
}

pub(super) fn variant_key(path: Option<&Path>) -> TokenStream {
    path.and_then(shapes::last_name).map_or(quote!(0), names::name_key)
}

/// Elements `start..end`.
pub(super) fn between(start: &Key, end: &Key, span: Span) -> Step {
    Step {
        key: Key::over(&[start, end], code!(span, rt => #rt::Span(#start, #end))),
        narrows: true,
        start: Some(Box::new(start.clone())),
        ..keyless(span)
    }
}

fn trim(front: &Key, back: usize, span: Span) -> Step {
    Step {
        key: Key::over(&[front], code!(span, rt => #rt::Trim(#front, #back))),
        narrows: true,
        ..keyless(span)
    }
}

pub(super) fn number(value: usize) -> Key {
    Key::number(value)
}

impl Source {
    /// Only a place has parts by a step: callers make any other varied source a place first.
    pub(super) fn step(&self, step: Step) -> Source {
        let Source::Place(place) = self else { return Source::Constant };
        let mut place = place.clone();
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
                let inside = step(Key::fixed(code!(span, rt => #rt::Inside)), span);
                Source::Place(place)
                    .step(Step { hook: Some(Hook { lends: false, ..*hook }), ..inside })
            }
            source => source.step(step(Key::fixed(code!(span, rt => #rt::Payload)), span)),
        }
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
            let code = self.before(pin.to(expr, span), value.code);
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
    pub(super) fn temporary(
        &mut self,
        code: TokenStream,
        from: Stored,
        ty: Ty,
        span: Span,
    ) -> Value {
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
        let source = sequence.source.step(between(&number(0), &length, span));
        (Value { code: code!(span, rt => #code[#rt::Measure(&mut #slot)]), source }, length)
    }

    /// As [`Self::whole`], for a receiver. Where it can, it measures in a statement of its own, so
    /// that the arguments may still read the receiver, as in `v.split_at_mut(v.len() / 2)`.
    pub(super) fn whole_receiver(
        &mut self,
        expr: &Expr,
        receiver: Value,
        span: Span,
    ) -> (TokenStream, Value, Key) {
        let may_act = self.facts.may_deref_in(expr) && !self.facts.is_written(expr);
        if may_act || shapes::plain_root(expr).is_none() {
            let (whole, length) = self.whole(receiver, span);
            return (TokenStream::new(), whole, length);
        }
        let (Value { code, source }, length) =
            self.whole(Value { code: quote!((#expr)), ..receiver }, span);
        (quote!(let _ = &#code;), Value { code: receiver.code, source }, length)
    }

    /// As [`Self::whole`], by a statement.
    pub(super) fn measure(
        &mut self,
        sequence: TokenStream,
        source: &mut Source,
        span: Span,
    ) -> TokenStream {
        if source.is_constant() {
            return TokenStream::new();
        }
        let (Value { code, source: whole }, _) =
            self.whole(Value { code: quote!((#sequence)), source: source.clone() }, span);
        *source = whole;
        quote!(let _ = &#code;)
    }

    /// The brackets stay the user's, so that a panic names their line.
    pub(super) fn index(&mut self, index: &ExprIndex) -> Value {
        let (base, span) = (self.place(&index.expr), index.bracket_token.span.join());
        if base.source.is_constant() {
            let (base, at) = (base.code, self.expr(&index.index).code);
            return Value::constant(quote_spanned!(span=> #base[#at]));
        }
        if let Some(source) = self.within_window(&base.source, &index.index, span) {
            let (base, at) = (base.code, &index.index);
            return Value { code: quote_spanned!(span=> #base[#at]), source };
        }
        if self.facts.is_hooked(index) {
            return self.hooked(base, index, span);
        }
        let (at, Value { code: base, source }) = self.select(base, &index.index, span);
        Value { code: quote_spanned!(span=> #base[#at]), source }
    }

    /// `window[1]`, where the window slides with the turn, as an element of the whole sequence.
    fn within_window(&self, window: &Source, index: &Expr, span: Span) -> Option<Source> {
        let (mut whole, Expr::Lit(offset)) = (window.clone().into_place()?, index) else {
            return None;
        };
        let start = whole.steps.pop()?.start?;
        let element = step(start.plus(&Key::literal(&offset.lit)), span);
        self.tables
            .follows_turn(&start, self.frame())
            .then(|| Source::Place(whole).step(Step { may_be_strided: true, ..element }))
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
            Some(last) => last.narrows,
            None => parameters.any(|(parameter, id)| {
                is_it(id) && matches!(parameter.data_type(), Type::Slice(_))
            }),
        }
    }

    /// Returns the code of `index`, and the code of `base` with the source of the selected part.
    fn select(&mut self, base: Value, index: &Expr, span: Span) -> (TokenStream, Value) {
        let Expr::Range(ExprRange { start, limits, end, .. }) = shapes::unparenthesised(index)
        else {
            let (code, key) = self.key(index);
            return (code, Value { source: base.source.step(step(key, span)), code: base.code });
        };
        let base = if end.is_none() && !self.is_exact(&base.source) {
            self.whole(base, span).0
        } else {
            base
        };
        let (from, first) =
            start.as_ref().map_or((TokenStream::new(), number(0)), |start| self.key(start));
        let (to, step) = match (end.as_ref().map(|end| self.key(end)), limits) {
            (None, _) => (TokenStream::new(), trim(&first, 0, span)),
            (Some((to, end)), RangeLimits::HalfOpen(_)) => (to, between(&first, &end, span)),
            (Some((to, last)), RangeLimits::Closed(_)) => {
                (to, between(&first, &Key::over(&[&last], quote!(#last + 1)), span))
            }
        };
        (quote!(#from #limits #to), Value { source: base.source.step(step), code: base.code })
    }

    pub(super) fn view(&mut self, view: View, call: &ExprMethodCall) -> Value {
        let span = call.method.span();
        let receiver = self.place(&call.receiver);
        let (measure, receiver) = match view {
            View::Whole | View::Payload => (TokenStream::new(), receiver),
            _ if receiver.source.is_constant() => (TokenStream::new(), receiver),
            _ => {
                let (measure, whole, _) = self.whole_receiver(&call.receiver, receiver, span);
                (measure, whole)
            }
        };
        let all = &receiver.source;
        let maybe = |source: Source| Source::Maybe(Box::new(source), None);
        let first = all.step(step(number(0), span));
        let last = all.step(step(Key::fixed(code!(span, rt => #rt::FromEnd(0))), span));
        let mut argument = TokenStream::new();
        let source = match view {
            View::Whole => all.clone(),
            View::Payload => maybe(all.payload(span)),
            View::First => maybe(first),
            View::Last => maybe(last),
            View::SplitFirst => {
                maybe(Source::Tuple(vec![first, all.step(trim(&number(1), 0, span))]))
            }
            View::SplitLast => {
                maybe(Source::Tuple(vec![last, all.step(trim(&number(0), 1, span))]))
            }
            View::SplitAt => {
                let middle;
                (argument, middle) = self.key(&call.args[0]);
                Source::Tuple(vec![
                    all.step(between(&number(0), &middle, span)),
                    all.step(trim(&middle, 0, span)),
                ])
            }
            View::Get => {
                let base = Value { code: receiver.code.clone(), source: all.clone() };
                let (at, Value { code, source }) = self.select(base, &call.args[0], span);
                let ExprMethodCall { method, turbofish, .. } = call;
                let code = self.before_call(measure, quote!(#code.#method #turbofish(#at)));
                return self.with_presence(Value { code, source: maybe(source) }, span);
            }
        };
        let (receiver, ExprMethodCall { method, turbofish, .. }) = (&receiver.code, call);
        let code = self.before_call(measure, quote!(#receiver.#method #turbofish(#argument)));
        // The adjoint of a matrix is no slice until it has been given its length.
        if view == View::Whole && !source.is_constant() && !self.facts.is_sequence(&call.receiver) {
            let Value { code, source } = self.whole(Value { code, source }, span).0;
            let mutability = (call.method == "as_mut_slice").then(|| quote!(mut));
            return Value { code: code!(span => (&#mutability #code)), source };
        }
        self.with_presence(Value { code, source }, span)
    }

    fn with_presence(&mut self, mut value: Value, span: Span) -> Value {
        if let Source::Maybe(_, key @ None) = &mut value.source {
            let test = |it: &Ident| code!(span, rt => #rt::probe(&#it).holds_value(&#it));
            *key = self.for_forward_sweeps(&mut value.code, span, test);
        }
        value
    }

    /// Saves something of a value, if the function has a forward mode.
    pub(super) fn for_forward_sweeps(
        &mut self,
        code: &mut TokenStream,
        span: Span,
        saved: impl FnOnce(&Ident) -> TokenStream,
    ) -> Option<Key> {
        let (slot, name) = (
            (self.function.modes > Modes::Reverse).then(|| self.slot())?,
            names::local("value", span),
        );
        let save = self.hole(Hole::Save { slot, value: saved(&name) });
        *code = code!(span => (match (#code) { #name => { #save #name } }));
        Some(Key::of(slot))
    }
}
