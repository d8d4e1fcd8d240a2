//! Writes a sweep over the record: each segment that ran, backwards or forwards.

use super::adjoints::Adjoints;
use super::context::Context;
use super::floats::Floats;
use super::passes::{assumptions, forwards, passes};
use super::records::{binding, record_pattern};
use super::tangents::Tangents;
use super::{cascades, lending};
use crate::ad::{self, Pass};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::Usage;
use crate::opt::dense::Dense;
use crate::opt::products::SumOfProducts;
use crate::syntax::options::Modes;
use proc_macro2::{Span, TokenStream};
use quote::quote;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Pull,
    /// Backwards, in second order.
    Curved,
    Push,
}

#[derive(Clone, Copy)]
struct Replay<'a> {
    context: &'a Context<'a>,
    tables: &'a Tables,
    usage: &'a Usage,
    way: Way,
    /// The loop being swept, if its body reaches the places outside it through ports.
    dense: Option<&'a Dense>,
}

pub fn sweep(context: &Context, way: Way) -> TokenStream {
    let sweep = Replay { context, tables: context.tables, usage: &context.usage, way, dense: None }
        .frame(FUNCTION);
    let spares = if way == Way::Push { Vec::new() } else { lending::spares(context.tables) };
    code!(Span::call_site(), rt => #(let mut #spares = #rt::fresh();)* #sweep #(#rt::discard(#spares);)*)
}

impl Replay<'_> {
    fn frame(&self, frame: FrameId) -> TokenStream {
        let mut order =
            ad::passes(self.tables, frame, &|segment| self.usage.is_flagged(self.tables, segment));
        if self.way != Way::Push {
            ad::transpose(&mut order);
        }
        let (zeros, sweep) = (self.context.zeros(frame, self.binds()), self.pass(&order));
        // A reverse sweep has left them zero.
        let ends = (self.way == Way::Push).then(|| &self.context.ends[frame.0]);
        quote!(#zeros #sweep #ends)
    }

    /// Whether all operations on floats are plain arithmetic, and so can declare what they pass on.
    fn binds(&self) -> bool {
        self.way == Way::Pull && self.context.trace.is_none()
    }

    fn pass(&self, pass: &Pass) -> TokenStream {
        let (segments, inside) = match pass {
            &Pass::Op(segment, at) => return self.op(segment, at),
            Pass::Run(segments, inside) => (segments, inside),
        };
        let (reloads, first) = (segments.iter().map(|&segment| self.reloads(segment)), segments[0]);
        let code: TokenStream = reloads.chain(inside.iter().map(|pass| self.pass(pass))).collect();
        if !self.usage.is_flagged(self.tables, first) {
            return code;
        }
        let slots =
            self.usage.recorded(self.tables, first).into_iter().map(|it| binding(self.tables, it));
        let deref = (self.tables[first].frame != FUNCTION).then(|| quote!(*));
        code!(Span::call_site(), rt => if let #rt::Some((#(#slots,)*)) = #deref #first { #code })
    }

    fn reloads(&self, segment: SegmentId) -> TokenStream {
        let name = if self.way == Way::Push { quote!(reload_forwards) } else { quote!(reload) };
        let reload = |&slot: &SlotId| match &self.tables[slot].kind {
            SlotKind::Reloaded { hold, at } if self.usage.uses(slot) => {
                code!(Span::call_site(), rt => let #slot = #rt::Held::#name(&mut #hold, #at);)
            }
            _ => TokenStream::new(),
        };
        self.tables[segment].slots.iter().map(reload).collect()
    }

    fn op(&self, segment: SegmentId, at: usize) -> TokenStream {
        let Replay { context, tables, way, dense, .. } = *self;
        let (op, floats) = (&tables[segment].ops[at], Floats { context, dense });
        // The runtime has the terms of second order.
        let is_first_order = way == Way::Pull
            || context.function.modes < Modes::Second
            || !matches!(op, Op::Call(call) if !call.is_linear_in_floats());
        let plain = match way {
            Way::Push if is_first_order => floats.push(op, None),
            _ if is_first_order && context.trace.is_none() => {
                floats.pull(segment, at, self.binds())
            }
            _ => None,
        };
        match op {
            _ if let Some(plain) = plain => plain,
            Op::Loop(frame) => self.repeat(*frame).unwrap_or_default(),
            _ if way == Way::Push => Tangents { context, tables, dense }.op(segment, at),
            op => Adjoints { context, tables, is_curved: way == Way::Curved, dense }.op(op),
        }
    }

    fn repeat(&self, frame: FrameId) -> Option<TokenStream> {
        let repeats = self.tables[frame].repeats.as_ref().filter(|_| self.usage.reverses(frame))?;
        let (turns, record) = (repeats.record, record_pattern(self.tables, self.usage, frame));
        let (mut cursors, windows) =
            (self.usage.used(&repeats.holds), self.usage.used(&repeats.windows));
        cursors.extend(self.usage.lodgers(frame).iter().map(|&(_, slot)| slot));
        let count = repeats.fixed_count.as_ref().map(|count| quote!(#count));
        let records = match self.usage.lodging(repeats) {
            Some(all) => {
                let count = count
                    .or(windows.first().map(|window| quote!(#window.len())))
                    .unwrap_or(quote!(#turns));
                match self.way {
                    Way::Push => code!(Span::call_site(), rt => #rt::earliest(&mut #all, #count)),
                    _ => code!(Span::call_site(), rt => #rt::latest(&mut #all, #count)),
                }
            }
            None if !self.usage.uses(turns) => {
                code!(Span::call_site(), rt => #rt::blank_turns(#count))
            }
            None => quote!(&#turns[..#count]),
        };
        let dense =
            Dense::of(self.tables, self.usage, frame).filter(|_| self.context.trace.is_none());
        let mut run = self.turns(frame, dense.as_ref(), &windows, &record);
        let is_second = self.way != Way::Pull && self.context.function.modes == Modes::Second;
        if let Some(products) = dense
            .as_ref()
            .filter(|_| is_second)
            .and_then(|dense| SumOfProducts::of(self.tables, dense, frame))
        {
            let [count, second_order] =
                ["count", "second_order"].map(|name| names::local(name, Span::call_site()));
            let whole = match self.way {
                Way::Push => {
                    let before = products.before_push();
                    code!(Span::call_site(), rt => #before let #second_order = #rt::None; #run)
                }
                _ => {
                    let first_order = Replay { way: Way::Pull, ..*self }.turns(
                        frame,
                        dense.as_ref(),
                        &windows,
                        &record,
                    );
                    products.before_pull().into_iter().chain(first_order).collect()
                }
            };
            let condition = products.condition();
            run = quote!(let #count = #turns.len(); if #condition { #whole } else { #run });
        }
        // Cutting the windows to the loop's length spares a bounds check in each turn.
        Some(quote!({
            let #turns = #records;
            #(let #windows = &#windows[..#turns.len()];)*
            #(let mut #cursors = #cursors;)*
            #run
        }))
    }

    fn turns(
        &self,
        frame: FrameId,
        dense: Option<&Dense>,
        windows: &[SlotId],
        record: &TokenStream,
    ) -> TokenStream {
        let (turns, turn) =
            (self.tables[frame].repeats.as_ref().map(|repeats| repeats.record), frame.turn());
        let sweep = self.frame(frame);
        let (cascades, settle) = if self.way == Way::Push {
            Default::default()
        } else {
            cascades::of(self.tables, frame)
        };
        // Without optimisation, an iterator would cost more than most turns do.
        let each = match self.way {
            Way::Push => code!(Span::call_site() =>
                let mut #turn = 0;
                while #turn < #turns.len() { let #record = #turns[#turn]; #sweep #turn += 1; }
            ),
            _ => code!(Span::call_site(), rt =>
                #cascades
                let mut #turn = #turns.len();
                while #turn > 0 { #turn -= 1; let #record = *#rt::record_at(#turns, #turn); #sweep #settle }
            ),
        };
        let Some(dense) = dense
            .filter(|it| self.way == Way::Pull || self.way == Way::Push && it.passes.len() == 1)
        else {
            return each;
        };
        let sweep = Replay { dense: Some(dense), ..*self }.frame(frame);
        let fast = match self.way {
            Way::Push => forwards(self.tables, dense, frame, record, sweep),
            _ => passes(self.tables, dense, frame, windows, record, sweep),
        };
        let assumed = assumptions(self.tables, dense);
        let fast = match assumed.is_empty() {
            true => fast,
            false => code!(Span::call_site(), rt => if let #rt::Some(&#record) = #turns.first() {
                if #(#assumed)&&* { #fast } else { #each }
            }),
        };
        // Without optimisation the passes are slower, and they take longer to compile.
        code!(Span::call_site() => #[cfg(debug_assertions)] { #each } #[cfg(not(debug_assertions))] { #fast })
    }
}
