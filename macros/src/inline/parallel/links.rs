//! The adaptors of a parallel chain.

use super::{Plan, Refusal, Way, refusal, unfit};
use crate::hir::shapes::{anchor, closure_within};
use crate::hir::{Expr, ExprMethodCall};
use crate::library::{Fact, Name};
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub(super) struct Chain {
    /// Those of one block.
    pub items: TokenStream,
    /// Of the whole chain's items, before any filter. Rayon has no `zip` or `enumerate` after one.
    pub count: TokenStream,
}

impl Chain {
    fn then(self, link: TokenStream, span: Span) -> Self {
        let Chain { items, count } = self;
        Chain { items: code!(span => #items.#link), count }
    }

    pub fn zip(self, other: Chain, span: Span) -> Self {
        let (Chain { items, count }, Chain { items: others, count: other_count }) = (self, other);
        let count = code!(span => ::core::cmp::min(#count, #other_count));
        Chain { items: code!(span => #items.zip(#others)), count }
    }
}

impl Plan<'_> {
    /// Later links have `skipped` so many of its items.
    pub(super) fn chain(&mut self, chain: &Expr, skipped: &TokenStream) -> Result<Chain, Refusal> {
        match chain {
            _ if !self.facts.types.seems_parallel(chain) => self.converted(chain, skipped),
            Expr::MethodCall(call) if call.name.is(Fact::ParallelSource) => {
                self.source(chain, call, skipped)
            }
            Expr::MethodCall(call)
                if self.facts.contains_active(chain) || self.is_cut_evenly(call) =>
            {
                self.link(call, skipped)
            }
            _ if !self.facts.contains_active(chain) => Ok(self.stocked(chain, skipped)),
            // Its `let` becomes an ordinary chain too.
            Expr::Path(_) if self.way == Way::Whole => {
                Ok(Chain { items: quote!(#chain), count: quote!() })
            }
            _ => refusal(
                anchor(chain),
                "a parallel chain that is chosen or made elsewhere; write it where it ends",
            ),
        }
    }

    /// Whether a constant link needs nothing but the items of its block.
    fn is_cut_evenly(&self, call: &ExprMethodCall) -> bool {
        call.name.is(Fact::ItemByItem)
            || matches!(
                call.name,
                Name::enumerate | Name::zip | Name::take | Name::with_min_len | Name::with_max_len
            )
            || matches!(call.name, Name::skip) && !has_function(&call.receiver)
            || matches!(call.name, Name::fold | Name::fold_with | Name::map_init | Name::map_with)
    }

    fn link(&mut self, call: &ExprMethodCall, skipped: &TokenStream) -> Result<Chain, Refusal> {
        let ExprMethodCall { receiver, method, args, name, .. } = call;
        let (span, is_whole) = (method.span(), self.way == Way::Whole);
        // Rayon runs the closures for the items that it skips.
        if let (Name::skip, [count], false) = (name, &args[..], is_whole || has_function(receiver))
        {
            let own = self.fresh("skipped", span);
            let Chain { items, count: all } =
                self.chain(receiver, &code!(span => #skipped + #own))?;
            self.before.extend(code!(span => let #own: usize = ::core::cmp::min(#count, #all);));
            return Ok(Chain { items, count: code!(span => (#all - #own)) });
        }
        let inner = self.chain(receiver, skipped)?;
        let link = match (name, &args[..]) {
            (Name::zip | Name::zip_eq, [other]) if *name == Name::zip || !is_whole => {
                let other = self.chain(other, skipped)?;
                if *name == Name::zip_eq {
                    let (left, right) = (&inner.count, &other.count);
                    self.before.extend(code!(span, rt => #rt::expect_as_many(#left, #right);));
                }
                return Ok(inner.zip(other, span));
            }
            (Name::with_min_len | Name::with_max_len, [length]) => {
                self.number("length", quote!(#length), span);
                return Ok(inner);
            }
            (Name::enumerate | Name::rev | Name::skip | Name::step_by | Name::take, _)
                if is_whole =>
            {
                let name = name.ident(span);
                quote!(#name(#(#args),*))
            }
            (Name::chain, [other]) if is_whole => {
                let others = self.chain(other, skipped)?.items;
                code!(span => chain(#others))
            }
            (Name::enumerate, []) => {
                let ([start, end], Chain { items, count }) = (self.bounds(skipped, span), inner);
                return Ok(Chain { items: code!(span => (#start..#end).zip(#items)), count });
            }
            (Name::take, [most]) => {
                let (most, count) = (self.number("most", quote!(#most), span), &inner.count);
                return Ok(Chain {
                    count: code!(span => ::core::cmp::min(#count, #most)),
                    ..inner
                });
            }
            (Name::map_init | Name::map_with, [state, function]) => {
                let function = self.with_state(state, *name == Name::map_with, function)?;
                self.is_mapped = true;
                code!(span => map(#function))
            }
            (Name::fold | Name::fold_with, [first, function]) => {
                let first = self.start_of(first, *name == Name::fold_with)?;
                let (function, folded) = (self.repeatable(function)?, self.fresh("folded", span));
                let Chain { items, count } = inner;
                self.within.extend(code!(span => let #folded = #items.fold(#first, #function);));
                self.is_mapped = true;
                return Ok(Chain { items: code!(span => [#folded].into_iter()), count });
            }
            _ if name.is(Fact::ItemByItem) => {
                let functions = args.iter().map(|it| self.repeatable(it));
                let functions: Vec<_> = functions.collect::<Result<_, _>>()?;
                self.is_mapped |= !matches!(name, Name::filter | Name::inspect) && !args.is_empty();
                let name = Name::spelled(name.text().trim_end_matches("_iter")).ident(span);
                quote!(#name(#(#functions),*))
            }
            (Name::flat_map, [function]) => {
                let function = self.flattened(function)?;
                self.is_mapped = true;
                code!(span => flat_map(#function))
            }
            _ if !is_whole => return unfit(),
            _ => {
                return refusal(
                    span,
                    format!("`{method}` in a parallel chain; write that part with `iter`"),
                );
            }
        };
        Ok(inner.then(link, span))
    }
}

/// Whether a link of `chain` may run the user's code.
fn has_function(chain: &Expr) -> bool {
    let Expr::MethodCall(call) = chain else { return false };
    let calls = match call.name {
        Name::zip | Name::zip_eq => call.args.iter().any(has_function),
        name => {
            name.is(Fact::ItemByItem) && name != Name::copied
                || call.args.iter().any(|it| closure_within(it).is_some())
        }
    };
    calls || !call.name.is(Fact::ParallelSource) && has_function(&call.receiver)
}
