//! Operations on known floats, as plain arithmetic.
//!
//! Each is linearised to one slope for each argument. A forward sweep sums the slopes times the
//! tangents, and a reverse sweep is the transpose of that.

use super::context::Context;
use super::dense::Dense;
use super::passes::visit_through;
use super::places;
use super::zero_tests::{self, ZeroTest};
use crate::ir::*;
use crate::names::{self, code};
use crate::types::Float;
use crate::vocabulary::operators::Arithmetic;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// What an operation has kept of each operand.
pub type Kept = [Option<Key>; 2];

/// The derivative of a result by one argument.
enum Slope {
    One,
    MinusOne,
    Factor(Key),
    Negated(Key),
    Reciprocal(Key),
}

/// One for each varied argument.
fn linearise(call: &CallOp, rule: FloatRule, [left, right]: &Kept) -> Option<Vec<Slope>> {
    let slope = |side: usize| {
        Some(match (rule, side) {
            (FloatRule::Method, _) => {
                let partials = call.pullback;
                Slope::Factor(
                    Key::of(partials)
                        .mapped(code!(call.span, rt => #rt::Slopes::slope(&#partials, #side))),
                )
            }
            (FloatRule::Operator(Arithmetic::Mul), 0) => Slope::Factor(right.clone()?),
            (FloatRule::Operator(Arithmetic::Mul), _) => Slope::Factor(left.clone()?),
            (FloatRule::Operator(Arithmetic::Div), 0) => Slope::Reciprocal(right.clone()?),
            // `left` is the quotient. The square of the divisor would leave the range of floats.
            (FloatRule::Operator(Arithmetic::Div), _) => {
                let (quotient, divisor) = left.as_ref().zip(right.as_ref())?;
                Slope::Negated(quotient.mapped(quote!(#quotient / #divisor)))
            }
            (FloatRule::Operator(Arithmetic::Sub), 1)
            | (FloatRule::Operator(Arithmetic::Neg), _) => Slope::MinusOne,
            _ => Slope::One,
        })
    };
    varied(call).map(|(side, _)| slope(side)).collect()
}

fn varied(call: &CallOp) -> impl Iterator<Item = (usize, &Place)> {
    call.arguments.iter().enumerate().filter_map(|(side, it)| Some((side, it.place.as_ref()?)))
}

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
    /// `None` if it is no operation on known floats. If it `binds`, the adjoints of
    /// [`Context::operands`] have not been declared.
    pub fn pull(self, op: &Op, binds: bool) -> Option<TokenStream> {
        match op {
            Op::Store { to, from: Stored::Copy(from), span } => {
                let (float, seed) =
                    (self.context.tables.stored_float(op)?, names::local("seed", *span));
                let (read, is_first) =
                    (self.read(to, float, *span), self.context.is_first_store(op));
                let clear = (!is_first).then(|| self.write(to, quote!(-0.0), *span));
                Some(match from {
                    Source::Place(from) if is_first => self.add(from, read, binds, *span),
                    Source::Place(from) => {
                        let add = self.add(from, quote!(#seed), binds, *span);
                        quote!(let #seed = #read; #clear #add)
                    }
                    _ => quote!(#clear),
                })
            }
            Op::Call(call) => self.pull_call(call, binds),
            _ => None,
        }
    }

    fn pull_call(self, call: &CallOp, binds: bool) -> Option<TokenStream> {
        let (FloatOp { float, rule }, span) = (call.float?, call.span);
        let slopes = linearise(call, rule, call.operands.as_ref().unwrap_or(&[None, None]))?;
        let test = zero_tests::backwards(self.context, call, self.dense);
        let (mut seed, mut code) =
            (names::local("seed", span).into_token_stream(), TokenStream::new());
        match call.result {
            Some(result) if self.context.usage.lasts(result) => {
                code = quote!(let #seed = #result; #result = -0.0;);
            }
            Some(result) => seed = result.into_token_stream(),
            None => {
                let target = self.read(call.arguments[0].place.as_ref()?, float, span);
                code = quote!(let #seed = #target;);
            }
        }
        for ((side, place), slope) in varied(call).zip(slopes) {
            let term = slope.times(&seed, test, span);
            code.extend(match slope {
                _ if !call.arguments[side].written => self.add(place, term, binds, span),
                Slope::One => continue,
                _ => self.write(place, term, span),
            });
        }
        Some(code)
    }

    /// As [`Self::pull`]. An operator that has just run has `kept` its operands in locals.
    pub fn push(self, op: &Op, kept: Option<&Kept>) -> Option<TokenStream> {
        let call = match op {
            Op::Store { to, from: Stored::Copy(from), span } => {
                let float = self.context.tables.stored_float(op)?;
                let tangent = match from {
                    Source::Place(from) => self.read(from, float, *span),
                    _ => quote!(-0.0),
                };
                return Some(self.write(to, tangent, *span));
            }
            Op::Call(call) => call,
            _ => return None,
        };
        let (FloatOp { float, rule }, span) = (call.float?, call.span);
        let slopes =
            linearise(call, rule, kept.or(call.operands.as_ref()).unwrap_or(&[None, None]))?;
        let test = zero_tests::forwards(self.context, call, self.dense.is_some());
        let term = |((_, place), slope): ((usize, &Place), Slope)| {
            slope.times(&self.read(place, float, span), test, span)
        };
        let terms = Vec::from_iter(varied(call).zip(slopes).map(term));
        let sum = if terms.is_empty() { quote!(-0.0) } else { quote!(#(#terms)+*) };
        Some(match call.result {
            Some(result) => quote!(#result = #sum;),
            None => self.write(call.arguments[0].place.as_ref()?, sum, span),
        })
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
            Some(local) if binds && self.context.operands.contains(&local) => {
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
