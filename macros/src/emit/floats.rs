//! Writes the linear operations on known floats, and their transposes, as plain arithmetic.

use super::context::Context;
use super::passes::visit_through;
use super::places;
use crate::ad::{Kept, Linear, Slope, Transposed, linearise};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Dense;
use crate::opt::zero_tests::{self, ZeroTest};
use crate::types::Float;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

impl Slope {
    fn times(&self, value: &dyn ToTokens, test: ZeroTest, span: Span) -> TokenStream {
        match self {
            Slope::One => value.to_token_stream(),
            Slope::MinusOne => code!(span => -#value),
            Slope::Factor(key) if key.is_ordinary() => code!(span => #value * #key),
            Slope::Reciprocal(key) if key.is_ordinary() => code!(span => #value / #key),
            Slope::Factor(key) => code!(span, rt => #rt::Scale::times(#value, #key, #test)),
            // The type of a key may not be inferred yet, which a `-` would need.
            Slope::Negated(key) => code!(span, rt => #rt::Scale::times(-#value, #key, #test)),
            Slope::Reciprocal(key) => code!(span, rt => #rt::Scale::over(#value, #key, #test)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Floats<'a> {
    pub context: &'a Context<'a>,
    /// The loop being swept, if its body reaches the places outside it through ports.
    pub dense: Option<&'a Dense>,
}

impl Floats<'_> {
    /// `None` if it is no operation on known floats. If it `binds`, the adjoints of operands have not
    /// been declared.
    pub fn pull(self, segment: SegmentId, at: usize, binds: bool) -> Option<TokenStream> {
        let Context { tables, usage, locals, .. } = self.context;
        let op = &tables[segment].ops[at];
        let Transposed { from, remains, terms, float, span } =
            linearise(tables, op, None)?.transposed();
        let test = op
            .call()
            .map_or(ZeroTest::Branch, |call| zero_tests::backwards(tables, call, self.dense));
        let is_last_read = match op.call() {
            Some(call) => call.result.is_some_and(|result| !usage.lasts(result)),
            None => locals.is_first_store(segment, at),
        };
        let (mut seed, mut code) = (self.read(&from, float, span), TokenStream::new());
        if !is_last_read && (remains.is_some() || !terms.is_empty()) {
            let name = names::local("seed", span).into_token_stream();
            let read = std::mem::replace(&mut seed, name);
            code = quote!(let #seed = #read;);
        }
        code.extend(match remains {
            None if !is_last_read => Some(self.write(&from, quote!(-0.0), span)),
            None | Some(Slope::One) => None,
            Some(slope) => Some(self.write(&from, slope.times(&seed, test, span), span)),
        });
        code.extend(
            terms
                .into_iter()
                .map(|(slope, place)| self.add(place, slope.times(&seed, test, span), binds, span)),
        );
        Some(code)
    }

    /// As [`Self::pull`]. An operator that has just run has `kept` its operands in locals.
    pub fn push(self, op: &Op, kept: Option<&Kept>) -> Option<TokenStream> {
        let tables = self.context.tables;
        let Linear { to, terms, float, span, .. } = linearise(tables, op, kept)?;
        let test = op.call().map_or(ZeroTest::Branch, |call| {
            zero_tests::forwards(tables, call, self.dense.is_some())
        });
        let term = |(slope, place): &(Slope, &Place)| {
            slope.times(&self.read(place, float, span), test, span)
        };
        let sum = terms.iter().map(term).reduce(|sum, term| quote!(#sum + #term));
        Some(self.write(&to, sum.unwrap_or_else(|| quote!(-0.0)), span))
    }

    /// The variable that `place` is, if that is a plain float.
    fn local(self, place: &Place) -> Option<AdjointId> {
        let is_port = self.dense.is_some_and(|dense| dense.port(place).is_some());
        self.context.tables.float_variable(place).filter(|_| !is_port)
    }

    fn visit(self, place: &Place, span: Span, finish: places::Use) -> TokenStream {
        visit_through(self.dense, self.context.tables, place, span, finish)
    }

    /// `place` as Rust spells it, followed by `rest`, if the types of its steps are known. An absent
    /// adjoint gives `otherwise`.
    fn direct(
        self,
        place: &Place,
        span: Span,
        rest: TokenStream,
        otherwise: Option<TokenStream>,
    ) -> Option<TokenStream> {
        let (Root::Adjoint(root), tables) = (&place.root, self.context.tables) else { return None };
        (tables.is_numeric(place) && self.dense.is_none_or(|it| it.port(place).is_none()))
            .then_some(())?;
        let (name, Adjoint { origin, ty, .. }) =
            (names::numbered("d", root.0, span), &tables[*root]);
        let is_sink = matches!(origin, AdjointOrigin::Sink);
        let found = places::spelled(
            if is_sink { quote!((**#name)) } else { quote!(#name) },
            ty,
            is_sink,
            &place.steps,
        )?;
        let otherwise = otherwise.into_iter();
        Some(match is_sink {
            true => {
                code!(span, rt => if let #rt::Some(#name) = &mut #name { #found #rest } #(else { #otherwise })*)
            }
            false => quote!(#found #rest),
        })
    }

    fn read(self, place: &Place, float: Float, span: Span) -> TokenStream {
        let Some(local) = self.local(place) else {
            if let Some(read) = self.direct(place, span, quote!(), Some(quote!(-0.0))) {
                return quote!((#read));
            }
            let read = self.visit(place, span, &|it| match self.context.tables.is_numeric(place) {
                true => code!(span, rt => #rt::float_at::<#float>(#it)),
                false => code!(span, rt => #rt::fetch::<_, #float>(#it, -0.0)),
            });
            return quote!((#read));
        };
        local.into_token_stream()
    }

    fn write(self, place: &Place, value: TokenStream, span: Span) -> TokenStream {
        let Some(local) = self.local(place) else {
            let name = names::local("stored", span);
            let put = self.direct(place, span, quote!(= #name), None).unwrap_or_else(|| {
                self.visit(place, span, &|place| code!(span, rt => #rt::put(#place, #name)))
            });
            return quote!(let #name = #value; #put;);
        };
        quote!(#local = #value;)
    }

    fn add(self, place: &Place, term: TokenStream, binds: bool, span: Span) -> TokenStream {
        match self.local(place) {
            Some(local) if binds && self.context.locals.is_operand(local) => {
                quote!(let #local = #term;)
            }
            Some(local) => quote!(#local += #term;),
            None => {
                let add = self.direct(place, span, quote!(+= #term), None).unwrap_or_else(|| {
                    self.visit(place, span, &|place| code!(span, rt => #rt::carry(#place, #term)))
                });
                quote!(#add;)
            }
        }
    }
}
