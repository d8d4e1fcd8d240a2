//! Writes the reverse of each operation.

use super::context::Context;
use super::doubles;
use super::lending::Lending;
use super::passes::visit_through;
use super::places;
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Dense;
use crate::opt::zero_tests;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

pub struct Adjoints<'a> {
    pub context: &'a Context<'a>,
    pub tables: &'a Tables,
    /// The sweep is of second order, and has the local `curvature`.
    pub is_curved: bool,
    /// The loop being reversed, if its body reaches the places outside it through ports.
    pub dense: Option<&'a Dense>,
}

impl Adjoints<'_> {
    pub fn op(&self, segment: SegmentId, at: usize) -> TokenStream {
        match &self.tables[segment].ops[at] {
            Op::Store { to, from, span } => {
                let last = to.whole().filter(|_| self.context.locals.ends_life(segment, at));
                let taken = last.map_or_else(
                    || self.take(to, *span),
                    |last| names::numbered("d", last.0, *span).into_token_stream(),
                );
                self.store(taken, from, *span)
            }
            Op::Call(call) => self.call(call),
            Op::Loop(_) => TokenStream::new(),
            Op::Keeps { to, fields, span } => {
                let kind = |place| {
                    self.visit(place, *span, &|place| code!(*span, rt => #rt::kind_at(#place)))
                };
                let (to, fields) = (kind(to), fields.iter().map(kind));
                code!(*span, rt => if false { #(#rt::keeps(#to, #fields);)* })
            }
            Op::Rethrow { from, span } => {
                let thrown = self.take(&self.context.result.into(), *span);
                let rethrow = self.visit(
                    from,
                    *span,
                    &|from| code!(*span, rt => #rt::rethrow(#from, #thrown)),
                );
                quote!(#rethrow;)
            }
        }
    }

    fn visit(&self, place: &Place, span: Span, finish: places::Use) -> TokenStream {
        visit_through(self.dense, self.tables, place, span, finish)
    }

    fn take(&self, place: &Place, span: Span) -> TokenStream {
        self.visit(place, span, &|place| code!(span, rt => #rt::take(#place)))
    }

    /// The whole adjoint is taken first, since the source may overlap it, as in `v = [v[1], v[0]]`.
    fn store(&self, taken: TokenStream, from: &Stored, span: Span) -> TokenStream {
        let moved = names::local("moved", span);
        let rest = match from {
            Stored::Copy(source) => self.carry(source, span),
            Stored::Checked(place) => {
                let carry =
                    self.visit(place, span, &|place| code!(span, rt => #rt::carry(#place, #moved)));
                quote!(#carry;)
            }
            Stored::Parts(parts) => {
                let parts = parts.iter().map(|(step, part)| (step.clone(), part));
                let spread = self.spread(parts, span);
                code!(span, rt => #spread #rt::discard(#moved);)
            }
            Stored::Repeat(Source::Constant, _) => code!(span, rt => #rt::discard(#moved);),
            Stored::Repeat(source, _) => {
                let carry = self.carry(source, span);
                code!(span, rt => let mut #moved = #rt::repeated(#moved); #carry)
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
            Source::Constant => code!(span, rt => #rt::discard(#moved);),
            Source::Place(place) => {
                let carry = self.visit(
                    place,
                    span,
                    &|place| code!(span, rt => #rt::unstore(#place, #moved)),
                );
                quote!(#carry;)
            }
            Source::Tuple(parts) => self.spread(
                parts
                    .iter()
                    .enumerate()
                    .map(|(at, part)| (Part::Field(at.into(), None).at(span), part)),
                span,
            ),
            Source::Maybe(payload, _) => {
                let carry = self.carry(payload, span);
                code!(span, rt => if let #rt::Some(mut #moved) = #rt::contents(#moved) { #carry })
            }
        }
    }

    fn spread<'s>(
        &self,
        parts: impl Iterator<Item = (Step, &'s Source)>,
        span: Span,
    ) -> TokenStream {
        let moved = names::local("moved", span);
        let part = |(key, source): (Step, &Source)| {
            let carry = self.carry(source, span);
            let guard = match key.part {
                // If it was lent there is none, and looking for it would make one.
                Part::Captured { at, is_lent: true, .. } => {
                    code!(span, rt => if #rt::Captures::has(&#moved, #at))
                }
                _ => TokenStream::new(),
            };
            code!(span, rt =>
                #guard { let mut #moved = #rt::take(#rt::part(#rt::Some(&mut #moved), #key)); #carry }
            )
        };
        // A constant part is taken too, if a later one may be the rest of a struct.
        let mut parts: Vec<_> = parts.collect();
        while parts.pop_if(|(_, source)| matches!(source, Source::Constant)).is_some() {}
        parts.into_iter().map(part).collect()
    }

    fn call(&self, call: &CallOp) -> TokenStream {
        let span = call.span;
        let mut seed = match call.result {
            None => quote!(()),
            Some(result) if self.context.usage.lasts(result) => {
                code!(span, rt => #rt::seed(&mut #result))
            }
            Some(result) => names::numbered("d", result.0, span).into_token_stream(),
        };
        let test = || zero_tests::backwards(self.context.tables, call, self.dense);
        if let Some(operands) = call.operands() {
            let given = |key: &Option<Key>| match key {
                Some(key) => code!(span, rt => #rt::Some(#key)),
                None => code!(span, rt => #rt::None),
            };
            let operands = operands.iter().map(given);
            let test = test();
            seed = quote!((#seed, #(#operands,)* #test));
        }

        let Lending { before, sinks, extra_runs, lend, after } =
            Lending::of(self.context, call, self.dense, self.is_curved);
        let pullback = self.context.pullback(call);
        let (pull, last) = match self.is_curved {
            true => (
                code!(span => pull_curved),
                Some(names::local("curvature", span).into_token_stream()),
            ),
            false if call.kind == CallKind::Scalar && call.operator().is_none() => {
                (code!(span => pull_tested), Some(test().into_token_stream()))
            }
            false => (code!(span => pull), None),
        };
        let (last, trace) = (last.into_iter(), self.trace(call));
        let (rt, result) = (names::runtime(span), call.result);
        let extra_runs = extra_runs.into_iter().map(|(condition, sinks)| code!(span =>
            if #condition { #rt::Pullback::pull(#pullback, #rt::Slot::copy(&#result), (#(#sinks,)*)); }
        ));
        let run = code!(span => #(#extra_runs)* #lend #rt::Pullback::#pull(#pullback, #seed, (#(#sinks,)*) #(, #last)*););
        let run = call.loans.iter().fold(run, |run, Loan { closure, at, place }| {
            let place = self.visit(place, span, &|place| place);
            code!(span => #rt::lending(#rt::loan_key(&#closure, #at), #place, #[inline(always)] || { #run });)
        });
        let exchanges = doubles::exchanges(self.tables, call, false);
        quote!(#exchanges #before #run #after #exchanges #trace)
    }

    /// Panics, at the call, if it has left an adjoint that is not finite.
    fn trace(&self, call: &CallOp) -> TokenStream {
        let Some(written) = self.context.trace else { return TokenStream::new() };
        // A location in the macro's own tokens would be that of the attribute.
        let (span, name) = (written.located_at(call.span), call.label());
        let check = |place: &Place| {
            let copy = self.visit(place, span, &|place| code!(span, rt => #rt::copy(#place)));
            let library = names::library(span);
            quote_spanned!(span=> #library::__private::Traced::expect_finite(&#copy, #name);)
        };
        call.arguments.iter().flat_map(|argument| &argument.place).map(check).collect()
    }
}
