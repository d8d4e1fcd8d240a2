//! Places the operations on tangents in the function's own code, for a twin that records nothing.
//!
//! The stores of a segment wait for its next call, or for its end.

use super::callees::has_forward_twin;
use super::context::Context;
use super::floats::Floats;
use super::tangents::{Sinks, Tangents};
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;

pub struct Fused<'a> {
    tangents: Tangents<'a>,
    /// Where each call is, by its pullback.
    calls: HashMap<SlotId, (SegmentId, usize, &'a CallOp)>,
    /// The condition on which the caller gets a view in place of the result's tangent.
    gives_view: Option<TokenStream>,
}

/// What goes around a call of a forward twin.
pub struct Handed {
    /// Statements for when the arguments have been evaluated.
    pub waiting: TokenStream,
    /// The tangents of the arguments, which is a block that starts with those.
    pub sinks: TokenStream,
}

impl<'a> Fused<'a> {
    pub fn new(context: &'a Context<'a>, gives_view: Option<TokenStream>) -> Self {
        let (tables, mut calls) = (context.tables, HashMap::new());
        for (segment, Segment { ops, .. }) in (0..).map(SegmentId).zip(&tables.segments) {
            for (at, op) in ops.iter().enumerate() {
                if let Op::Call(call) = op {
                    calls.insert(call.pullback, (segment, at, &**call));
                }
            }
        }
        Fused { tangents: Tangents { context, tables, dense: None }, calls, gives_view }
    }

    pub fn declarations(&self, frame: FrameId) -> TokenStream {
        let Tangents { context, tables, .. } = self.tangents;
        let mut code = context.zeros(frame, false);
        for segment in tables.segments_of(frame) {
            for (at, op) in tables[segment].ops.iter().enumerate() {
                let Some(call @ CallOp { float: None, .. }) = op.call() else { continue };
                let spares = self.tangents.sinks(call, segment, at).spares;
                code.extend(code!(call.span, rt => #(let mut #spares = #rt::fresh();)*));
            }
            if self.has_last_stores(segment) {
                code.extend(quote!(let mut #segment = false;));
            }
        }
        code
    }

    pub fn end(&self, frame: FrameId) -> TokenStream {
        self.tangents.context.ends(frame)
    }

    fn has_last_stores(&self, segment: SegmentId) -> bool {
        let mut since_last_call = self.tangents.tables[segment]
            .ops
            .iter()
            .rev()
            .take_while(|op| !matches!(op, Op::Call(_)));
        since_last_call.any(|op| !op.places().is_empty())
    }

    /// The stores since the last call before `end`.
    fn stores(&self, segment: SegmentId, end: usize) -> TokenStream {
        let ops = &self.tangents.tables[segment].ops[..end];
        let start = ops.iter().rposition(|op| matches!(op, Op::Call(_))).map_or(0, |last| last + 1);
        let store = |at: usize| {
            let code =
                self.floats().push(&ops[at], None).unwrap_or_else(|| self.tangents.op(segment, at));
            match (&ops[at], &self.gives_view) {
                (Op::Store { to, .. }, Some(gives_view))
                    if to.whole() == Some(self.tangents.context.result) =>
                {
                    quote!(if !(#gives_view) { #code })
                }
                _ => code,
            }
        };
        (start..end).map(store).collect()
    }

    fn floats(&self) -> Floats<'a> {
        Floats { context: self.tangents.context, dense: None }
    }

    /// A segment may be sealed more than once, as by the guards of a `match`.
    pub fn seal(&self, segment: SegmentId) -> Option<TokenStream> {
        let stores = self
            .has_last_stores(segment)
            .then(|| self.stores(segment, self.tangents.tables[segment].ops.len()))?;
        Some(quote!(if !#segment { #segment = true; #stores }))
    }

    /// The segment of a call, if it is the first there. What pointers point at is settled by then.
    pub fn opened_by(&self, pullback: SlotId) -> Option<SegmentId> {
        let &(segment, at, _) = self.calls.get(&pullback)?;
        let earlier = &self.tangents.tables[segment].ops[..at];
        (!earlier.iter().any(|op| matches!(op, Op::Call(_)))).then_some(segment)
    }

    /// Returns what a forward twin is handed, if the callee has one, and the statements for when
    /// the slot has been set. `first` comes before any store.
    pub fn call(&self, pullback: SlotId, first: TokenStream) -> (Option<Handed>, TokenStream) {
        let Some(&(segment, at, call)) =
            self.calls.get(&pullback).filter(|it| has_forward_twin(it.2))
        else {
            return (None, self.pushed_at_once(pullback, first));
        };
        let (Sinks { before, tuple, after, .. }, stores) =
            (self.tangents.sinks(call, segment, at), self.stores(segment, at));
        let (waiting, outcome, result) =
            (quote!(#first #stores), call.pullback, call.result.into_iter());
        let then = code!(call.span, rt => #(#result = #rt::Outcome::tangent(#outcome, #rt::seed(&mut #result));)* #after);
        (Some(Handed { sinks: quote!({ #waiting #before #tuple }), waiting }), then)
    }

    /// Pushes through the pullback that a rule of the runtime has just returned.
    pub fn pushed_at_once(&self, pullback: SlotId, first: TokenStream) -> TokenStream {
        let Some(&(segment, at, call)) = self.calls.get(&pullback) else { return first };
        let (op, stores) = (&self.tangents.tables[segment].ops[at], self.stores(segment, at));
        let kept = [0, 1].map(|side| {
            let key = call.operands()?[side].as_ref()?;
            Some(Key::new(Term::Local(kept_name(side)), &[]).of_kind(key.kind))
        });
        if let Some(push) = self.floats().push(op, Some(&kept)) {
            return quote!(#first #stores #push);
        }
        let Sinks { before, tuple, after, .. } = self.tangents.sinks(call, segment, at);
        let kept = kept.into_iter().map(|key| Some(key?.into_token_stream())).collect();
        let push = self.tangents.push(
            call,
            quote!(#pullback),
            kept,
            tuple,
            code!(call.span, rt => #rt::None),
        );
        let note = self.note_use(pullback);
        let push = match call.sole_view() {
            Some(view) => quote!(if !#view.is_found() { #before #push #after }),
            None => quote!(#before #push #after),
        };
        quote!(#first #stores #note #push)
    }

    /// Statements for before a loop and for the start of each turn: they count the turns, and
    /// give each an empty tape.
    pub fn turns(&self, frame: FrameId) -> [TokenStream; 2] {
        let (turn, tape) = (frame.turn(), names::tape());
        let (inner, used) = (names::numbered("inner", frame.0, Span::call_site()), used(frame));
        let (mut before, mut each) = (
            quote!(let mut #frame = 0_usize;),
            quote!(let #turn = #frame; #frame = #frame.wrapping_add(1);),
        );
        let tables = self.tangents.tables;
        let sites = tables.pointers.iter().flat_map(|it| it.sites.iter().flatten());
        let mut hooks = sites.flat_map(|site| &site.steps).filter_map(|step| step.hook);
        let segments = tables.segments_of(frame);
        let mut ops = segments.iter().flat_map(|&segment| &tables[segment].ops);
        let has_calls = ops.any(|op| matches!(op, Op::Call(call) if self.hides_its_use(call)));
        // Calls of closures that are only compared have no operation.
        let function = self.tangents.context.function;
        let has_closures =
            function.parameters.iter().any(|it| it.role.callable().is_some() || it.is_stepped)
                || !tables.closures.is_empty();
        let always = has_calls || has_closures;
        before.extend(quote!(let mut #used = #always;));
        // A pointer may outlive the turn, and its lens with it. So may a closure that is returned,
        // whose type names the tape's lifetime.
        let runs_out = tables[frame].repeats.as_ref().is_some_and(|it| it.runs_out);
        if hooks.all(|hook| hook.frame == FUNCTION)
            && (runs_out || function.result.callable().is_none())
        {
            let rt = names::runtime(Span::call_site());
            before.extend(quote!(let mut #inner = #rt::InnerTape::new(#tape);));
            each.extend(quote!(let #tape = #inner.turn(#used);));
        }
        [before, each]
    }

    /// Whether a call may use the tape although what it returns has no size.
    fn hides_its_use(&self, call: &CallOp) -> bool {
        call.kind == CallKind::Other && has_forward_twin(call)
    }

    /// What a loop leaves on the outer tape is for the loop outside it to free.
    pub fn end_loop(&self, frame: FrameId) -> Option<TokenStream> {
        let (outer, _) = self.tangents.tables[frame].repeats.as_ref()?.outer?;
        let [inner, outer] = [frame, outer].map(used);
        Some(quote!(#outer |= #inner;))
    }

    /// Notes that the turn may have used the tape. The test would keep a loop from being vectorised,
    /// so it is left out while every operator and index is a built-in one, and has no size.
    pub fn note_use(&self, slot: SlotId) -> Option<TokenStream> {
        let frame = self.tangents.tables[slot].frame;
        let used = used(frame);
        self.tangents.tables[frame]
            .repeats
            .is_some()
            .then(|| quote!(#used |= ::core::mem::size_of_val(&#slot) > 0;))
    }
}

fn used(frame: FrameId) -> Ident {
    names::numbered("used", frame.0, Span::call_site())
}
