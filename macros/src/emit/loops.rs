//! Writes a loop that records its turns.

use super::primal::Primal;
use super::records::record_of;
use crate::ir::*;
use crate::names::{self, code, tape};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

impl Primal<'_> {
    pub(super) fn end_turn(&self, frame: FrameId) -> TokenStream {
        let record = record_of(self.tables, self.usage, frame);
        self.fused.map_or(quote!(#frame.end_turn(#record);), |fused| fused.end(frame))
    }

    pub(super) fn end_loop(&self, frame: FrameId) -> TokenStream {
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let record = self.usage.uses(repeats.record).then_some(repeats.record).into_iter();
        let holds = self.usage.used(&repeats.holds);
        let (holders, seal) = (holds.iter().copied().map(holder), self.seal(repeats.segment));
        let (count, afterwards) = (frame.count(), self.statements(&repeats.afterwards));
        let afterwards =
            (!afterwards.is_empty()).then(|| quote!(let #count = #frame.count(); #afterwards));
        let (lodgers, lodgings): (Vec<_>, Vec<_>) =
            self.usage.lodgers(frame).iter().copied().unzip();
        let records = if self.usage.lodging(repeats).is_some() {
            quote!(#frame.count())
        } else {
            quote!(#frame.finish())
        };
        let freeing = self.fused.and_then(|fused| fused.end_loop(frame));
        quote!(
            #freeing
            #afterwards
            #(#record = #records;)*
            #(#lodgings = #lodgers.finish();)*
            #(#holds = #holders.finish();)*
            #seal
        )
    }

    pub(super) fn repeat(&self, repeat: &Loop) -> TokenStream {
        let (frame, here) = (repeat.frame, Span::call_site());
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let (items, expected) = (names::local("items", here), names::local("expected", here));
        let unknown = code!(here, rt => (0_usize, #rt::None::<usize>));
        let (keyword, count) = match &repeat.header {
            Header::Loop => (quote!(loop), unknown),
            Header::While(condition) => {
                let condition = self.code(condition);
                (quote!(while #condition), unknown)
            }
            Header::For(pattern, _) if !repeats.runs_out => {
                (quote!(for #pattern in #items), unknown)
            }
            Header::For(pattern, _) => {
                (quote!(for #pattern in #items), quote!(::core::iter::Iterator::size_hint(&#items)))
            }
        };
        let (tape, turn, name) = (tape(), frame.turn(), frame.label());
        let holders = self.usage.used(&repeats.holds).into_iter().map(holder);
        let (entry, declarations) = (self.statements(&repeat.entry), self.declarations(frame));
        let (end_turn, end_loop) = (self.end_turn(frame), self.end_loop(frame));
        // A `break` that a macro hides would skip the record. Inside a labelled block it cannot
        // compile.
        let body = self.block(Some(&label("turn", frame.0)), &[], Some(&repeat.body));
        let (rt, starting) = (names::runtime(here), self.statements(&repeats.starting));
        let lodgers = self.usage.lodgers(frame).iter().map(|(lodger, _)| lodger);
        let each = quote!(let #turn = #frame.start_turn(););
        let [start, each] = match (self.fused, self.usage.lodging(repeats)) {
            (Some(fused), _) => fused.turns(frame),
            (None, Some(_)) => [quote!(#frame.start_run(#expected);), each],
            (None, None) => [quote!(let mut #frame = #rt::Turns::of(#tape, #expected);), each],
        };
        let mut code = code!(here =>
            #entry
            let #expected = #count;
            #starting
            #start
            #(let mut #lodgers = #rt::Turns::new(#tape, 0);)*
            #(let mut #holders = #rt::Hold::new(#tape, #expected.0);)*
            #rt::after(
                #name: #keyword {
                    #each #declarations #body; #end_turn
                },
                { #end_loop },
            )
        );
        if let Header::For(_, source) = &repeat.header {
            let source = self.code(source);
            code = code!(here =>
                match ::core::iter::IntoIterator::into_iter(#source) { #items => { #code } }
            );
        }
        let hoisted = self.statements(&repeats.hoisted);
        quote!({ #hoisted #code })
    }
}

/// The `Hold` that fills a slot when its loop ends.
pub(super) fn holder(slot: SlotId) -> Ident {
    names::numbered("hold", slot.0, Span::call_site())
}
