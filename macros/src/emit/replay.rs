//! Writes a sweep over the record: each segment that ran, backwards or forwards.

use super::adjoints::Adjoints;
use super::context::Context;
use super::floats::Floats;
use super::passes::{assumptions, forwards, passes};
use super::records::{Turns, binding, record_pattern};
use super::tangents::Tangents;
use super::{cascades, doubles, lending};
use crate::ad::{self, Pass};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::Usage;
use crate::opt::dense::Dense;
use crate::opt::products::SumOfProducts;
use crate::opt::reversal::{Reversal, Statement};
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
    let spares =
        if way == Way::Push { Vec::new() } else { lending::spares(context, way == Way::Curved) };
    code!(Span::call_site(), rt => #(let mut #spares = #rt::fresh();)* #sweep #(#rt::discard(#spares);)*)
}

impl Replay<'_> {
    fn frame(&self, frame: FrameId) -> TokenStream {
        let Replay { context, tables, usage, dense, .. } = *self;
        let may_be_skipped = &|segment| usage.is_flagged(tables, segment);
        let mut order = ad::passes(tables, frame, may_be_skipped);
        let mut code = context.zeros(frame, self.way != Way::Push);
        if self.way == Way::Push {
            // A reverse sweep leaves them zero.
            code.extend([self.forwards(&order), context.ends(frame)]);
            return code;
        }
        ad::transpose(&mut order);
        let (locals, is_plain) =
            (&context.locals, &|op: &Op| self.is_first_order(op) && context.trace.is_none());
        let reversal = Reversal { tables, locals, frame, dense, may_be_skipped, is_plain };
        code.extend(self.backwards(&reversal.of(&order)));
        code
    }

    /// The runtime has the terms of second order.
    fn is_first_order(&self, op: &Op) -> bool {
        self.way == Way::Pull
            || self.context.function.modes < Modes::Second
            || !matches!(op, Op::Call(call) if !call.is_linear_in_floats())
    }

    fn forwards(&self, pass: &Pass) -> TokenStream {
        let Replay { context, tables, dense, .. } = *self;
        match pass {
            &Pass::Op(segment, at) => match &tables[segment].ops[at] {
                Op::Loop(frame) => self.repeat(*frame).unwrap_or_default(),
                op => Some(op)
                    .filter(|op| self.is_first_order(op))
                    .and_then(|op| Floats { context, dense }.push(op, None))
                    .unwrap_or_else(|| Tangents { context, tables, dense }.op(segment, at)),
            },
            Pass::Run(segments, inside) => {
                let reloads = segments.iter().map(|&segment| self.reloads(segment));
                let code = reloads.chain(inside.iter().map(|pass| self.forwards(pass))).collect();
                self.if_it_ran(segments[0], code)
            }
        }
    }

    fn backwards(&self, statements: &[Statement]) -> TokenStream {
        let Replay { context, tables, way, dense, .. } = *self;
        // Where a definition gives NaN, the runtime sweeps again as for second order.
        let is_tested = way != Way::Pull || !context.function.is_definition;
        let write = |statement: &Statement| match statement {
            Statement::Reload(segment) => self.reloads(*segment),
            Statement::If(segment, inside) => self.if_it_ran(*segment, self.backwards(inside)),
            &Statement::Op(segment, at) => match &tables[segment].ops[at] {
                Op::Loop(frame) => self.repeat(*frame).unwrap_or_default(),
                _ => Adjoints { context, tables, is_curved: way == Way::Curved, dense }
                    .op(segment, at),
            },
            arithmetic => Floats { context, dense }.pull(arithmetic, is_tested).unwrap_or_default(),
        };
        statements.iter().map(write).collect()
    }

    fn if_it_ran(&self, segment: SegmentId, code: TokenStream) -> TokenStream {
        if !self.usage.is_flagged(self.tables, segment) {
            return code;
        }
        let slots = self.usage.recorded(self.tables, segment);
        let slots = slots.into_iter().map(|it| binding(self.tables, it));
        let deref = (self.tables[segment].frame != FUNCTION).then(|| quote!(*));
        code!(Span::call_site(), rt => if let #rt::Some((#(#slots,)*)) = #deref #segment { #code })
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

    fn repeat(&self, frame: FrameId) -> Option<TokenStream> {
        let Replay { context, tables, usage, way, .. } = *self;
        let (repeats, here) =
            (tables[frame].repeats.as_ref().filter(|_| usage.reverses(frame))?, Span::call_site());
        let (slot, count) = (repeats.record, names::local("count", here));
        let (mut cursors, windows) = (usage.used(&repeats.holds), usage.used(&repeats.windows));
        cursors.extend(usage.inner_stacks(frame).iter().map(|&(_, slot)| slot));
        let (is_blank, stack) = (usage.is_blank(frame), usage.shared_stack(repeats));
        let length = match (&repeats.fixed_count, windows.first()) {
            (Some(fixed), _) => quote!(#fixed),
            _ if !is_blank && stack.is_none() => quote!(#slot.len()),
            (_, Some(window)) => quote!(#window.len()),
            _ => quote!(#slot),
        };
        let cut = match stack {
            Some(all) if way == Way::Push => {
                code!(here, rt => let #slot = #rt::earliest(&mut #all, #count);)
            }
            Some(all) => code!(here, rt => let #slot = #rt::latest(&mut #all, #count);),
            None if !is_blank && repeats.fixed_count.is_some() => {
                quote!(let #slot = &#slot[..#count];)
            }
            None => TokenStream::new(),
        };
        let records = (!is_blank).then(|| (slot, record_pattern(tables, usage, frame)));
        let turns = Turns { frame, records, windows };
        let dense = Dense::of(tables, usage, frame).filter(|_| context.trace.is_none());
        let mut run = self.turns(&turns, dense.as_ref());
        let is_second = way != Way::Pull && context.function.modes == Modes::Second;
        if let Some(products) = dense
            .as_ref()
            .filter(|_| is_second)
            .and_then(|dense| SumOfProducts::of(tables, dense, frame))
        {
            let whole = match way {
                Way::Push => {
                    let (before, second_order) =
                        (products.before_push(), names::local("second_order", here));
                    code!(here, rt => #before let #second_order = #rt::None; #run)
                }
                _ => {
                    let first_order =
                        Replay { way: Way::Pull, ..*self }.turns(&turns, dense.as_ref());
                    products.before_pull().into_iter().chain(first_order).collect()
                }
            };
            let condition = products.condition();
            run = quote!(if #condition { #whole } else { #run });
        }
        if way != Way::Push {
            run = doubles::around(tables, &context.doubles, frame, way == Way::Curved, run);
        }
        // Cutting the windows to the loop's length spares a bounds check in each turn.
        let windows = &turns.windows;
        Some(quote!({
            let #count = #length;
            #cut
            #(let #windows = &#windows[..#count];)*
            #(let mut #cursors = #cursors;)*
            #run
        }))
    }

    /// It expects the local `count`.
    fn turns(&self, turns: &Turns, dense: Option<&Dense>) -> TokenStream {
        let (frame, here) = (turns.frame, Span::call_site());
        let (turn, count, sweep) = (frame.turn(), names::local("count", here), self.frame(frame));
        // Without optimisation, an iterator would cost more than most turns do.
        let each = if self.way == Way::Push {
            let record = turns.record();
            quote!(let mut #turn = 0; while #turn < #count { #record #sweep #turn += 1; })
        } else {
            let (cascades, settle) = cascades::of(self.tables, frame);
            let record = match &turns.records {
                Some((slot, pattern)) if self.usage.array_length(self.tables, frame).is_none() => {
                    Some(code!(here, rt => let #pattern = *#rt::record_at(#slot, #turn);))
                }
                _ => turns.record(),
            };
            quote!(#cascades let mut #turn = #count; while #turn > 0 { #turn -= 1; #record #sweep #settle })
        };
        let Some(dense) = dense
            .filter(|it| self.way == Way::Pull || self.way == Way::Push && it.passes.len() == 1)
        else {
            return each;
        };
        let sweep = Replay { dense: Some(dense), ..*self }.frame(frame);
        let mut fast = match self.way {
            Way::Push => forwards(self.tables, dense, turns, sweep),
            _ => passes(self.tables, dense, turns, sweep),
        };
        let assumed = assumptions(self.tables, dense);
        if !assumed.is_empty() {
            let record =
                turns.records.as_ref().map(|(slot, pattern)| quote!(let #pattern = #slot[0];));
            fast = quote!(#record if #(#assumed)&&* { #fast } else { #each });
        }
        // Without optimisation the passes are slower, and they take longer to compile.
        code!(Span::call_site() => #[cfg(debug_assertions)] { #each } #[cfg(not(debug_assertions))] { if #count > 0 { #fast } })
    }
}
