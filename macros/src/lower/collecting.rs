//! The lists that inlined code fills. Each item is a store to the next element, which records
//! nothing and lets the loop be reversed over slices.

use super::{Lowering, Value};
use crate::hir::{Expr, ExprMethodCall};
use crate::ir::*;
use crate::library::Name;
use crate::names::{self, code};
use proc_macro2::Span;
use quote::quote;

impl Lowering<'_> {
    /// `results.put_result(at, value)`.
    pub(super) fn put_result(&mut self, call: &ExprMethodCall) -> Value {
        let (at, key) = self.key(&call.args[0]);
        let [all, value] = self.store_item(call, key, &call.args[1]);
        Value::constant(all.method(call, vec![at, value]))
    }

    /// The loop around a `push` to one of the macro's own vectors, if each turn has that one alone.
    pub(super) fn collecting_loop(&self, expr: &Expr, call: &ExprMethodCall) -> Option<FrameId> {
        let list = &self.facts.variables[self.facts.variable(&call.receiver)?];
        let (turn, own) = (&self.loops.last()?.1, self.facts.nodes(expr));
        let is_alone = list.node < turn.start
            && !list.is_written(&(turn.start..own.start))
            && !list.is_written(&(own.end..turn.end));
        self.thorough_loop()
            .filter(|_| call.name == Name::push && names::is_own(&list.ident) && is_alone)
    }

    /// The vector is given its room at once, as `collect` does.
    pub(super) fn collect_item(&mut self, call: &ExprMethodCall, frame: FrameId) -> Value {
        let (list, expected) = (&call.receiver, names::local("expected", Span::call_site()));
        let Some(segment) = self.repeats(frame).map(|repeats| repeats.segment) else {
            return Value::constant(quote!(#call));
        };
        let (slot, span) = (self.slot_in(segment, SlotKind::Saved), call.method.span());
        let save = Stmt::Save(slot, quote!(#list.len()));
        let starting =
            statements![save, code!(span, rt => #rt::expect_items(&mut #list, #expected);)];
        self.repeats(frame).into_iter().for_each(|it| it.starting.extend(starting.clone()));
        let at = Key::of(slot).of_kind(KeyKind::Usize).plus(&Key::turn(frame));
        let [all, value] = self.store_item(call, at, &call.args[0]);
        let arguments = vec![all.prefixed(quote!(&mut)), quote!(#expected).into(), value];
        Value::constant(Code::runtime(quote!(add_item), arguments, span))
    }

    /// Returns the code of the list and of the item.
    fn store_item(&mut self, call: &ExprMethodCall, at: Key, item: &Expr) -> [Code; 2] {
        let (Value { code: all, source }, method) = (self.place(&call.receiver), &call.method);
        let Value { code: value, source: from } = self.owned(item);
        if let Source::Place(to) = source.step(Part::Element(at).at(method.span())) {
            self.push(Op::Store { to, from: Stored::Copy(from), span: method.span() });
        }
        [all, value]
    }
}
