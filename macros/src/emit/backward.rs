//! Writes the reverse sweep: each segment that ran, from the last to the first.

use super::dense::Dense;
use super::passes::{assumptions, passes, port_name};
use super::places;
use super::usage::{Usage, binding, is_borrowed, record_pattern};
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};
use quote::quote;

struct Backward<'a> {
    tables: &'a Tables,
    usage: &'a Usage,
    result: AdjointId,
    /// For each frame, the statements that declare its adjoints.
    declarations: &'a [TokenStream],
    /// The loop being reversed, if its body reaches the places outside it through ports.
    dense: Option<&'a Dense>,
}

pub fn sweep(body: &Body, usage: &Usage) -> TokenStream {
    let tables = &body.tables;
    let mut declarations = vec![TokenStream::new(); tables.frames.len()];
    for (id, adjoint) in (0..).map(AdjointId).zip(&tables.adjoints) {
        let frame = if usage.lasts(id) { FUNCTION } else { adjoint.frame };
        declarations[frame.0].extend(match adjoint.origin {
            AdjointOrigin::Zero(Some(witness)) => {
                code!(Span::call_site(), rt => let mut #id = #rt::zero(#witness);)
            }
            AdjointOrigin::Zero(None) => {
                code!(Span::call_site(), rt => let mut #id = #rt::fresh();)
            }
            AdjointOrigin::Seed | AdjointOrigin::Sink => continue,
        });
    }
    Backward { tables, usage, result: body.result, declarations: &declarations, dense: None }
        .frame(FUNCTION)
}

impl Backward<'_> {
    fn frame(&self, frame: FrameId) -> TokenStream {
        let (declarations, sweep) =
            (&self.declarations[frame.0], self.segment(self.tables[frame].first));
        quote!(#declarations #sweep)
    }

    fn segment(&self, first: SegmentId) -> TokenStream {
        // A run of segments that need no test is walked in a loop, so that its length costs no
        // stack.
        let mut run = vec![first];
        while let Some(&last) = self.tables[run[run.len() - 1]].children.last()
            && !self.usage.is_flagged(self.tables, last)
        {
            run.push(last);
        }
        let mut code: TokenStream = run.iter().map(|&segment| self.reloads(segment)).collect();
        for (position, &segment) in run.iter().enumerate().rev() {
            let Segment { children, ops, .. } = &self.tables[segment];
            let done = usize::from(position + 1 < run.len());
            code.extend(children.iter().rev().skip(done).map(|&child| self.segment(child)));
            code.extend(ops.iter().rev().map(|op| self.op(op)));
        }
        if !self.usage.is_flagged(self.tables, first) {
            return code;
        }
        let slots =
            self.usage.recorded(self.tables, first).into_iter().map(|it| binding(self.tables, it));
        let deref = (self.tables[first].frame != FUNCTION).then(|| quote!(*));
        code!(Span::call_site(), rt => if let #rt::Some((#(#slots,)*)) = #deref #first { #code })
    }

    fn reloads(&self, segment: SegmentId) -> TokenStream {
        let reload = |&slot: &SlotId| match &self.tables[slot].kind {
            SlotKind::Reloaded { hold, at } if self.usage.uses(slot) => {
                code!(Span::call_site(), rt => let #slot = #rt::Held::reload(&mut #hold, #at);)
            }
            _ => TokenStream::new(),
        };
        self.tables[segment].slots.iter().map(reload).collect()
    }

    fn op(&self, op: &Op) -> TokenStream {
        match op {
            Op::Store { to, from, span } => self.store(to, from, *span),
            Op::Call(call) => self.call(call),
            Op::Loop(frame) => self.repeat(*frame).unwrap_or_default(),
            Op::Keeps { to, fields, span } => {
                let kind = |place| {
                    self.visit(place, *span, &|place| code!(*span, rt => #rt::kind_at(#place)))
                };
                let (to, fields) = (kind(to), fields.iter().map(kind));
                code!(*span, rt => if false { #(#rt::keeps(#to, #fields);)* })
            }
            Op::Rethrow { from, span } => {
                let thrown = self.take(&self.result.into(), *span);
                let rethrow = self.visit(
                    from,
                    *span,
                    &|from| code!(*span, rt => #rt::rethrow(#from, #thrown)),
                );
                quote!(#rethrow;)
            }
        }
    }

    fn repeat(&self, frame: FrameId) -> Option<TokenStream> {
        let repeats = self.tables[frame].repeats.as_ref().filter(|_| self.usage.reverses(frame))?;
        let (turns, turn, record) =
            (repeats.record, frame.turn(), record_pattern(self.tables, self.usage, frame));
        let (mut cursors, windows) =
            (self.usage.used(&repeats.holds), self.usage.used(&repeats.windows));
        cursors.extend(self.usage.lodgers(frame).iter().map(|&(_, slot)| slot));
        let count = repeats.fixed_count.clone();
        let records = match self.usage.lodging(repeats) {
            Some(all) => {
                let count = count
                    .or(windows.first().map(|window| quote!(#window.len())))
                    .unwrap_or(quote!(#turns));
                code!(Span::call_site(), rt => #rt::latest(&mut #all, #count))
            }
            None => quote!(&#turns[..#count]),
        };
        let sweep = self.frame(frame);
        let mut run = code!(Span::call_site(), rt => for (#turn, &#record) in #rt::backwards(#turns) { #sweep });
        if let Some(dense) = Dense::of(self.tables, self.usage, frame) {
            let sweep = Backward { dense: Some(&dense), ..*self }.frame(frame);
            let fast = passes(self.tables, &dense, frame, &windows, &record, sweep);
            let assumed = assumptions(self.tables, &dense);
            run = if assumed.is_empty() {
                fast
            } else {
                code!(Span::call_site(), rt => if let #rt::Some(&#record) = #turns.first() {
                    if #(#assumed)&&* { #fast } else { #run }
                })
            };
        }
        // Cutting the windows to the loop's length spares a bounds check in each turn.
        Some(quote!({
            let #turns = #records;
            #(let #windows = &#windows[..#turns.len()];)*
            #(let mut #cursors = #cursors;)*
            #run
        }))
    }

    fn port(&self, place: &Place) -> Option<usize> {
        self.dense?.port(place)
    }

    fn visit(&self, place: &Place, span: Span, finish: places::Use) -> TokenStream {
        match self.port(place).map(|port| port_name(port, span)) {
            Some(port) => finish(code!(span, rt => #rt::reborrow(&mut #port))),
            None => places::visit(self.tables, place, span, finish),
        }
    }

    fn take(&self, place: &Place, span: Span) -> TokenStream {
        self.visit(place, span, &|place| code!(span, rt => #rt::take(#place)))
    }

    /// The whole adjoint is taken first, since the source may overlap it, as in `v = [v[1], v[0]]`.
    fn store(&self, to: &Place, from: &Stored, span: Span) -> TokenStream {
        let (taken, moved) = (self.take(to, span), names::local("moved", span));
        let rest = match from {
            Stored::Copy(Source::Constant) => code!(span, rt => #rt::discard(#moved);),
            Stored::Copy(source) => self.carry(source, span),
            Stored::Checked(place) => {
                let carry =
                    self.visit(place, span, &|place| code!(span, rt => #rt::carry(#place, #moved)));
                quote!(#carry;)
            }
            Stored::Parts(parts) => {
                self.spread(parts.iter().map(|(step, part)| (step.key.code.clone(), part)), span)
            }
            Stored::Repeat(source) => {
                let carry = self.carry(source, span);
                code!(span, rt => let mut #moved = #rt::total(#moved); #carry)
            }
            Stored::Cast(place) => {
                let cast =
                    self.visit(place, span, &|place| code!(span, rt => #rt::cast(#place, #moved)));
                quote!(#cast;)
            }
        };
        quote!({ let mut #moved = #taken; #rest })
    }

    /// Adds the local `moved` to the adjoint of `source`.
    fn carry(&self, source: &Source, span: Span) -> TokenStream {
        let moved = names::local("moved", span);
        match source {
            Source::Constant => TokenStream::new(),
            Source::Place(place) => {
                let carry = self.visit(
                    place,
                    span,
                    &|place| code!(span, rt => #rt::unstore(#place, #moved)),
                );
                quote!(#carry;)
            }
            Source::Tuple(parts) => self.spread(
                parts.iter().enumerate().map(|(at, part)| {
                    let at = syn::Index::from(at);
                    (code!(span, rt => #rt::Field::<#at>), part)
                }),
                span,
            ),
            Source::Maybe(payload) => {
                let carry = self.carry(payload, span);
                code!(span, rt => if let #rt::Some(mut #moved) = #rt::contents(#moved) { #carry })
            }
        }
    }

    fn spread<'s>(
        &self,
        parts: impl Iterator<Item = (TokenStream, &'s Source)>,
        span: Span,
    ) -> TokenStream {
        let moved = names::local("moved", span);
        let part = |(key, source): (TokenStream, &Source)| {
            let carry = self.carry(source, span);
            code!(span, rt =>
                { let mut #moved = #rt::take(#rt::part(#rt::Some(&mut #moved), #key)); #carry }
            )
        };
        // A constant part is taken too, if a later one may be the rest of a struct.
        let mut parts: Vec<_> = parts.collect();
        while parts.pop_if(|(_, source)| matches!(source, Source::Constant)).is_some() {}
        parts.into_iter().map(part).collect()
    }

    fn call(&self, call: &CallOp) -> TokenStream {
        let CallOp { pullback, span, .. } = *call;
        let mut seed =
            call.result.map_or(quote!(()), |result| code!(span, rt => #rt::seed(&mut #result)));
        if let Some(operands) = &call.operands {
            let given = |key: &Option<Key>| match key {
                Some(key) => code!(span, rt => #rt::Some(#key)),
                None => code!(span, rt => #rt::None),
            };
            let operands = operands.iter().map(given);
            let test = match (call.kind, self.dense) {
                (CallKind::Term, _) => code!(span, rt => #rt::ZeroTest::Omitted),
                (_, Some(_)) => code!(span, rt => #rt::ZeroTest::Mask),
                (_, None) => code!(span, rt => #rt::ZeroTest::Branch),
            };
            seed = quote!((#seed, #(#operands,)* #test));
        }

        // One adjoint cannot be lent twice. Later arguments in it get a stand-in, which is added
        // back. Written arguments go first; they cannot overlap the others, so theirs can be moved
        // out.
        let mut order: Vec<usize> = (0..call.arguments.len()).collect();
        order.sort_by_key(|&at| !call.arguments[at].written);
        let mut sinks = vec![code!(span, rt => #rt::Sink::None); order.len()];
        let (mut lent, mut before, mut after) =
            (Vec::new(), TokenStream::new(), TokenStream::new());
        for at in order {
            let Argument { place: Some(ref place), written, is_checked, mode, span } =
                call.arguments[at]
            else {
                continue;
            };
            let sink = |place| match written {
                _ if is_checked => code!(span, rt => #rt::sink(#place)),
                _ if mode.is_some() => code!(span, rt => #rt::receiver_sink(#mode, #place)),
                true => code!(span, rt => #rt::written_sink(#place)),
                false => code!(span, rt => #rt::sink(#place)),
            };
            let roots = self.tables.roots(place);
            if !roots.iter().any(|root| lent.contains(root)) {
                lent.extend(roots);
                sinks[at] = self.visit(place, span, &sink);
                continue;
            }
            let spare = names::numbered("spare", at, span);
            let start = match written {
                true => self.take(place, span),
                false => self.visit(place, span, &|place| code!(span, rt => #rt::blank(#place))),
            };
            let restore =
                self.visit(place, span, &|place| code!(span, rt => #rt::carry(#place, #spare)));
            before.extend(quote!(let mut #spare = #start;));
            after.extend(quote!(#restore;));
            sinks[at] = sink(code!(span, rt => #rt::Some(&mut #spare)));
        }
        let deref = is_borrowed(self.tables, pullback).then(|| code!(span => *));
        let pullback = names::numbered("s", pullback.0, span);
        code!(span, rt => #before #rt::Pullback::pull(#deref #pullback, #seed, (#(#sinks,)*)); #after)
    }
}
