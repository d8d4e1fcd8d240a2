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
        self.store_item(call, key, Some(at), &call.args[1])
    }

    /// The loop around a `push` to one of the macro's own vectors, if that runs in every turn.
    pub(super) fn collecting_loop(&self, call: &ExprMethodCall) -> Option<FrameId> {
        let list = &self.facts.variables[self.facts.variable(&call.receiver)?];
        let is_outside = self.loops.last().is_some_and(|(_, nodes)| list.node < nodes.start);
        self.thorough_loop()
            .filter(|_| call.name == Name::push && names::is_own(&list.ident) && is_outside)
    }

    /// The vector is given its room at once, as `collect` does.
    pub(super) fn collect_item(&mut self, call: &ExprMethodCall, frame: FrameId) -> Value {
        let (list, expected) = (&call.receiver, names::local("expected", Span::call_site()));
        let Some(segment) = self.repeats(frame).map(|repeats| repeats.segment) else {
            return Value::constant(quote!(#call));
        };
        let slot = self.slot_in(segment, SlotKind::Saved);
        let save = Stmt::Save(slot, quote!(#list.len()));
        let starting = statements![save, code!(call.method.span() => #list.reserve(#expected.0);)];
        self.repeats(frame).into_iter().for_each(|it| it.starting.extend(starting.clone()));
        self.store_item(
            call,
            Key::of(slot).of_kind(KeyKind::Usize).plus(&Key::turn(frame)),
            None,
            &call.args[0],
        )
    }

    fn store_item(
        &mut self,
        call: &ExprMethodCall,
        at: Key,
        position: Option<Code>,
        item: &Expr,
    ) -> Value {
        let (Value { code: all, source }, method) = (self.place(&call.receiver), &call.method);
        let Value { code: value, source: from } = self.owned(item);
        if let Source::Place(to) = source.step(Part::Element(at).at(method.span())) {
            self.push(Op::Store { to, from: Stored::Copy(from), span: method.span() });
        }
        Value::constant(all.method(call, position.into_iter().chain([value]).collect()))
    }
}
