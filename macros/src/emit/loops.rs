//! Writes a loop that records its turns.

use super::primal::Primal;
use super::records::record_of;
use crate::ir::*;
use crate::names::{self, code, tape};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

impl Primal<'_> {
    /// Whether a window or the choice of a pointer may want the number of the turn.
    fn names_turn(&self, frame: FrameId) -> bool {
        let mut windows = self.tables[frame].repeats.iter().flat_map(|it| &it.inner_windows);
        !self.tables.pointers.is_empty() || windows.any(|&slot| self.usage.uses(slot))
    }

    /// Whether the run of a loop that records nothing has to number its turns.
    fn counts(&self, frame: FrameId) -> bool {
        let Some(Repeats { record, afterwards, .. }) = &self.tables[frame].repeats else {
            return false;
        };
        self.usage.uses(*record)
            || self.names_turn(frame)
            || afterwards
                .iter()
                .any(|it| matches!(it, Stmt::Save(slot, _) if self.usage.uses(*slot)))
    }

    pub(super) fn end_turn(&self, frame: FrameId) -> TokenStream {
        match self.fused {
            Some(fused) => fused.end(frame),
            None if self.usage.is_blank(frame) => {
                if self.counts(frame) {
                    quote!(#frame += 1;)
                } else {
                    TokenStream::new()
                }
            }
            None => {
                let record = record_of(self.tables, self.usage, frame);
                quote!(#frame.end_turn(#record);)
            }
        }
    }

    pub(super) fn end_loop(&self, frame: FrameId) -> TokenStream {
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let record = self.usage.uses(repeats.record).then_some(repeats.record).into_iter();
        let holds = self.usage.used(&repeats.holds);
        let (holders, seal) = (holds.iter().copied().map(holder), self.seal(repeats.segment));
        let is_blank = self.usage.is_blank(frame);
        let turns = if is_blank { quote!(#frame) } else { quote!(#frame.count()) };
        let (count, afterwards) = (frame.count(), self.statements(&repeats.afterwards));
        let afterwards = (!afterwards.is_empty()).then(|| quote!(let #count = #turns; #afterwards));
        let (inner, stacks): (Vec<_>, Vec<_>) =
            self.usage.inner_stacks(frame).iter().copied().unzip();
        let records = match is_blank || self.usage.shared_stack(repeats).is_some() {
            true => turns,
            false => quote!(#frame.finish()),
        };
        let freeing = self.fused.and_then(|fused| fused.end_loop(frame));
        quote!(
            #freeing
            #afterwards
            #(#record = #records;)*
            #(#stacks = #inner.finish();)*
            #(#holds = #holders.finish();)*
            #seal
        )
    }

    /// Statements for before a loop and for the start of each turn. The first may name `expected`.
    fn turns(&self, frame: FrameId, repeats: &Repeats) -> [TokenStream; 2] {
        let (here, tape, turn) = (Span::call_site(), tape(), frame.turn());
        let expected = names::local("expected", here);
        let numbered =
            |number: TokenStream| self.names_turn(frame).then(|| quote!(let #turn = #number;));
        let start = match self.fused {
            Some(fused) => return fused.turns(frame),
            None if self.usage.is_blank(frame) => {
                let start = self.counts(frame).then(|| quote!(let mut #frame = 0_usize;));
                return [start, numbered(quote!(#frame))].map(Option::unwrap_or_default);
            }
            None if self.usage.shared_stack(repeats).is_some() => {
                quote!(#frame.start_run(#expected);)
            }
            None if let Some(FewTurns { count, .. }) =
                self.usage.array_length(self.tables, frame) =>
            {
                code!(here, rt => let mut #frame = #rt::FewTurns::<_, #count>::NEW;)
            }
            None => code!(here, rt => let mut #frame = #rt::Turns::of(#tape, #expected);),
        };
        let number = numbered(quote!(#frame.count()));
        [start, quote!(#frame.start_turn(); #number)]
    }

    pub(super) fn repeat(&self, repeat: &Loop) -> TokenStream {
        let (frame, here, tape) = (repeat.frame, Span::call_site(), tape());
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let (items, expected) = (names::local("items", here), names::local("expected", here));
        let (entry, starting) =
            (self.statements(&repeat.entry), self.statements(&repeats.starting));
        let (holds, [start, each]) = (self.usage.used(&repeats.holds), self.turns(frame, repeats));
        let records = self.fused.is_none() && !self.usage.is_blank(frame);
        let expects = records || !starting.is_empty() || !holds.is_empty();
        let hint = expects.then(|| match repeats.runs_out {
            true => quote!(let #expected = ::core::iter::Iterator::size_hint(&#items);),
            false => code!(here, rt => let #expected = (0_usize, #rt::None::<usize>);),
        });
        let mut before = quote!(#entry #hint #starting #start);
        for (inner, _) in self.usage.inner_stacks(frame) {
            before.extend(code!(here, rt => let mut #inner = #rt::Turns::new(#tape, 0);));
        }
        for holder in holds.into_iter().map(holder) {
            before.extend(code!(here, rt => let mut #holder = #rt::Hold::new(#tape, #expected.0);));
        }
        // A `break` that a macro hides would skip the record. Inside a labelled block it cannot
        // compile.
        let fence = repeats.has_macros.then(|| label("turn", frame.0));
        let body = self.block(fence.as_ref(), &[], Some(&repeat.body));
        let (declarations, end_turn) = (self.declarations(frame), self.end_turn(frame));
        let (name, end) = (frame.label(), self.end_loop(frame));
        let turn = quote!({ #each #declarations #body; #end_turn });
        let code = match &repeat.header {
            Header::Loop => code!(here, rt => #before #rt::after(#name: loop #turn, { #end })),
            Header::While(condition) => {
                let condition = self.code(condition);
                quote!(#before #name: while #condition #turn #end)
            }
            Header::For(pattern, source) if entry.is_empty() && !(expects && repeats.runs_out) => {
                let source = self.code(source);
                quote!(#before #name: for #pattern in (#source) #turn #end)
            }
            Header::For(pattern, source) => {
                let source = self.code(source);
                code!(here => match ::core::iter::IntoIterator::into_iter(#source) {
                    #items => { #before #name: for #pattern in #items #turn #end }
                })
            }
        };
        let hoisted = self.statements(&repeats.hoisted);
        quote!({ #hoisted #code })
    }
}

/// The `Hold` that fills a slot when its loop ends.
pub(super) fn holder(slot: SlotId) -> Ident {
    names::numbered("hold", slot.0, Span::call_site())
}
