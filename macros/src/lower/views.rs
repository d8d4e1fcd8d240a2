//! The methods that borrow a part of a slice.

use super::{Lowering, Value};
use crate::hir::{Expr, ExprMethodCall};
use crate::ir::*;
use crate::library::{End, Name, View};
use crate::names::{self, code};
use proc_macro2::{Ident, Span};
use quote::quote;

impl Lowering<'_> {
    pub(super) fn view(&mut self, view: View, call: &ExprMethodCall) -> Value {
        let span = call.method.span();
        let receiver = self.place(&call.receiver);
        let (measure, receiver, length) =
            match matches!(view, View::Whole | View::Payload) || receiver.source.is_constant() {
                true => (Vec::new(), receiver, Key::number(0)),
                false => self.whole_receiver(&call.receiver, receiver, span),
            };
        let all = &receiver.source;
        let first = all.step(Part::Element(Key::number(0)).at(span));
        let last = all.step(Part::FromEnd(0).at(span));
        let mut arguments = Vec::new();
        let source = match view {
            View::Whole => all.clone(),
            View::Payload => maybe(all.payload(span)),
            View::First => maybe(first),
            View::Last => maybe(last),
            View::SplitFirst => {
                maybe(Source::Tuple(vec![first, all.step(Part::Trim(Key::number(1), 0).at(span))]))
            }
            View::SplitLast => {
                maybe(Source::Tuple(vec![last, all.step(Part::Trim(Key::number(0), 1).at(span))]))
            }
            View::SplitAt => {
                let (argument, middle) = self.key(&call.args[0]);
                arguments.push(argument);
                Source::Tuple(vec![
                    all.step(Part::Range(Key::number(0), middle.clone()).at(span)),
                    all.step(Part::Trim(middle, 0).at(span)),
                ])
            }
            View::Flattened => all.step(Part::Flattened.at(span)),
            View::Disjoint => {
                let (slot, name) = (self.slot(), names::local("indices", span));
                let save = Stmt::Save(slot, code!(span, rt => #rt::Picks::of(&#name)));
                arguments.push(self.expr(&call.args[0]).code.named(&name, vec![save]));
                let are_ranges = matches!(&call.args[0], Expr::Array(it) if matches!(it.elems.first(), Some(Expr::Range(_))));
                maybe(all.step(Part::Picked { picks: Key::of(slot), are_ranges }.at(span)))
            }
            View::Chunk(_) | View::SplitChunk(_) | View::Chunks(_) => {
                let (mut code, slot) =
                    (receiver.code.method(call, Vec::new()).call_preceded(measure), self.slot());
                let source = chunked(view, all, &length, self.count(&mut code, slot, span), span);
                return self.with_presence(Value { code, source }, span);
            }
            View::Get => {
                let base = Value { code: receiver.code.clone(), source: all.clone() };
                let (at, Value { code, source }) =
                    self.select(&call.receiver, base, &call.args[0], span);
                let code = code.method(call, vec![at]).call_preceded(measure);
                return self.with_presence(Value { code, source: maybe(source) }, span);
            }
        };
        let code = receiver.code.method(call, arguments).call_preceded(measure);
        // The adjoint of a matrix is no slice until it has been given its length.
        if view == View::Whole && !source.is_constant() && !self.facts.is_sequence(&call.receiver) {
            let Value { code, source } = self.whole(Value { code, source }, span).0;
            let mutability = (call.name == Name::as_mut_slice).then(|| quote!(mut));
            return Value {
                code: code.prefixed(code!(span => &#mutability)).parenthesised(),
                source,
            };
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

    /// Saves the length of the arrays that `code` gives, which rustc may infer only later. Returns
    /// its `Count`, and that as a number.
    pub(super) fn count(&mut self, code: &mut Code, slot: SlotId, span: Span) -> (Key, Key) {
        let name = names::local("value", span);
        let save = Stmt::Save(slot, code!(span, rt => #rt::Count::within(&#name)));
        *code = std::mem::take(code).named(&name, vec![save]);
        (Key::of(slot), Key::of(slot).method("get", &[]).of_kind(KeyKind::Usize))
    }
}

fn maybe(source: Source) -> Source {
    Source::Maybe(Box::new(source), None)
}

/// What a `view` gives of `all`, by the `count` of its arrays.
fn chunked(
    view: View,
    all: &Source,
    length: &Key,
    (count, size): (Key, Key),
    span: Span,
) -> Source {
    let step = |source: &Source, part: Part| source.step(part.at(span));
    let (taken, grouped) = match view {
        View::Chunks(_) => {
            (length.minus(&length.of_usize("wrapping_rem", &size)), Part::Arrays(count))
        }
        _ => (size, Part::Array(count)),
    };
    let is_last = matches!(
        view,
        View::Chunk(End::Back) | View::SplitChunk(End::Back) | View::Chunks(End::Back)
    );
    let cut = if is_last { length.minus(&taken) } else { taken };
    let mut sides =
        vec![step(all, Part::Range(Key::number(0), cut.clone())), step(all, Part::Trim(cut, 0))];
    let side = usize::from(is_last);
    sides[side] = step(&sides[side], grouped);
    match view {
        View::Chunk(_) => maybe(sides.swap_remove(side)),
        View::SplitChunk(_) => maybe(Source::Tuple(sides)),
        _ => Source::Tuple(sides),
    }
}
