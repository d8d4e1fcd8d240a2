//! Writes the linear operations on known floats, and their transposes, as plain arithmetic.

use super::context::Context;
use super::passes::visit_through;
use super::places;
use crate::ad::{Kept, Linear, Slope, linearise};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Dense;
use crate::opt::reversal::{Product, Seed, Statement};
use crate::opt::zero_tests::{self, ZeroTest};
use crate::types::{Float, Sequence, Ty};
use proc_macro2::{Ident, Punct, Spacing, Span, TokenStream};
use quote::{ToTokens, quote};

impl Slope {
    fn times(&self, value: &dyn ToTokens, test: Option<ZeroTest>, span: Span) -> TokenStream {
        let is_plain = |key: &Key| key.is_ordinary() || test.is_none();
        let (name, key) = match self {
            Slope::One => return value.to_token_stream(),
            Slope::MinusOne => return code!(span => -#value),
            Slope::Factor(key) if is_plain(key) => return code!(span => #value * #key),
            Slope::Reciprocal(key) if is_plain(key) => return code!(span => #value / #key),
            Slope::Negated(key) => {
                // The type of a key may not be inferred yet, which a `-` would need.
                return Slope::Factor(key.clone()).times(&code!(span => -#value), test, span);
            }
            Slope::Factor(key) => ("times", key),
            Slope::Reciprocal(key) => ("over", key),
        };
        let (name, test) = match test {
            None | Some(ZeroTest::Branch) => (name.into(), None),
            Some(test) => (format!("{name}_with"), Some(quote!(, #test))),
        };
        let name = Ident::new(&name, names::at(span));
        code!(span, rt => #rt::Scale::#name(#value, #key #test))
    }
}

impl ToTokens for Seed {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match *self {
            Seed::Adjoint(adjoint) => adjoint.to_tokens(tokens),
            Seed::Numbered(at) => names::numbered("seed", at, Span::call_site()).to_tokens(tokens),
        }
    }
}

fn sum(terms: &[Product], is_tested: bool) -> TokenStream {
    let mut sum = if terms.is_empty() { quote!(-0.0) } else { TokenStream::new() };
    for (at, &Product { seed, is_negated, ref slope, span }) in terms.iter().enumerate() {
        if is_negated || at > 0 {
            Punct::new(if is_negated { '-' } else { '+' }, Spacing::Alone).to_tokens(&mut sum);
        }
        match slope {
            Some((slope, test)) => sum.extend(slope.times(&seed, is_tested.then_some(*test), span)),
            None => seed.to_tokens(&mut sum),
        }
    }
    sum
}

#[derive(Clone, Copy)]
pub struct Floats<'a> {
    pub context: &'a Context<'a>,
    /// The loop being swept, if its body reaches the places outside it through ports.
    pub dense: Option<&'a Dense>,
}

impl Floats<'_> {
    /// `None` if it is not arithmetic. Unless it `is_tested`, the caller keeps the zero rule.
    pub fn pull(self, statement: &Statement, is_tested: bool) -> Option<TokenStream> {
        let sum = |terms| sum(terms, is_tested);
        Some(match statement {
            Statement::Read(seed, place, float, span) => {
                let read = self.read(place, *float, *span);
                quote!(let #seed = #read;)
            }
            Statement::Let(seed, float, terms) => {
                let (ty, sum) = (terms.is_empty().then(|| quote!(: #float)), sum(terms));
                quote!(let #seed #ty = #sum;)
            }
            Statement::Declare(adjoint, float, terms) => {
                let sum = sum(terms);
                quote!(let mut #adjoint: #float = #sum;)
            }
            Statement::Add(place, terms, span) => self.add(place, sum(terms), *span),
            Statement::Set(place, terms, span) => self.write(place, sum(terms), *span),
            Statement::Reload(_) | Statement::Op(..) | Statement::If(..) => return None,
        })
    }

    /// `None` if it is no operation on known floats. An operator that has just run has `kept` its
    /// operands in locals.
    pub fn push(self, op: &Op, kept: Option<&Kept>) -> Option<TokenStream> {
        let tables = self.context.tables;
        let Linear { to, terms, float, span, .. } = linearise(tables, op, kept)?;
        let test = op.call().map_or(ZeroTest::Branch, |call| {
            zero_tests::forwards(tables, call, self.dense.is_some())
        });
        let term = |(slope, place): &(Slope, &Place)| {
            slope.times(&self.read(place, float, span), Some(test), span)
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
            match is_sink {
                // An index finds its own way through references.
                true if place
                    .steps
                    .first()
                    .is_some_and(|it| matches!(it.part, Part::Element(_)))
                    && matches!(
                        ty.peeled(),
                        Ty::Sequence(Sequence::Slice | Sequence::Array, _)
                    ) =>
                {
                    quote!(#name)
                }
                true => quote!((**#name)),
                false => quote!(#name),
            },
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

    fn add(self, place: &Place, term: TokenStream, span: Span) -> TokenStream {
        match self.local(place) {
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
