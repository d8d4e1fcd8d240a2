//! The *outline* of a chain shows at run time what the standard library does with its items.

use super::Inliner;
use super::pacing::{Link, is_numbered};
use crate::hir::shapes::{anchor, closure_within, tails, uncopied};
use crate::hir::{Expr, ExprMethodCall, ExprReference};
use crate::library::{Iterate, Method, Name, spelling};
use crate::names::{self, code};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Inliner<'_> {
    /// Whether it is a stepped parameter or the result of a call, other than behind a `&mut`.
    pub(super) fn is_from_elsewhere(&self, start: &Expr) -> bool {
        self.is_stepped_variable(start) && self.lent_iterator(start).is_none()
            || self.is_opaque(start)
    }

    /// The code of an `Option` with the length of such a `start`, if a `zip` counts it.
    pub(super) fn indexed_length(&self, start: &Expr, folds: bool) -> TokenStream {
        let items = uncopied(start);
        code!(anchor(start), rt => #rt::to_outline(#rt::stop_gradient(&#items)).indexed_length(#folds))
    }

    /// A constant chain with the adaptors and the length of `chain`, which calls nothing.
    pub(super) fn outline(&self, chain: &Expr) -> Option<TokenStream> {
        self.outline_if(chain, false)
    }

    /// If `is_indexed`, it serves only where the chain's start has an [`Self::indexed_length`].
    pub(super) fn outline_if(&self, chain: &Expr, is_indexed: bool) -> Option<TokenStream> {
        let span = anchor(chain);
        let (rt, blank) = (names::runtime(span), code!(span => map(|_| ())));
        if let Some(link @ Link { inner, argument, .. }) = self.last_link(chain) {
            let (name, first) = (link.name.ident(span), self.outline_if(inner, is_indexed)?);
            return Some(match link.name {
                Name::into_iter => first,
                Name::by_ref => return None,
                Name::map | Name::copied | Name::cloned => quote!(#first.#blank),
                Name::zip | Name::chain => {
                    let second = self.outline(argument?)?;
                    quote!(#first.#blank.#name(#second.#blank))
                }
                // Only a flattened array is counted, and no chain or `Vec`.
                Name::flat_map => {
                    let is_chain =
                        |end: &&Expr| self.is_chain(end) || matches!(end, Expr::Macro(_));
                    let ends = tails(&closure_within(argument?)?.body);
                    if let Some(Expr::Array(array)) = ends.first() {
                        let length = array.elems.len();
                        code!(span => #first.flat_map(|_| [(); #length]))
                    } else {
                        ends.iter().any(is_chain).then_some(())?;
                        code!(span => #first.flat_map(|_| 0..0))
                    }
                }
                Name::flatten if self.last_link(inner).is_some() => return None,
                _ => quote!(#first.#name(#argument)),
            });
        }
        Some(match chain {
            Expr::Range(range) => quote!((#range)),
            steps if is_indexed && self.is_from_elsewhere(steps) => {
                let length = self.indexed_length(steps, true);
                code!(span => (0..#length.unwrap_or(0)))
            }
            side if is_numbered(side, "side") => quote!((&mut #side)),
            Expr::Call(call) if let Some(name) = self.source_name(call) => {
                let (iter, last) = (code!(span => ::core::iter), call.args.last());
                match name {
                    Name::empty => quote!(#iter::empty::<()>()),
                    Name::once => quote!(#iter::once(())),
                    Name::repeat_n => quote!(#iter::repeat_n((), #last)),
                    _ => quote!(#iter::repeat(())),
                }
            }
            Expr::MethodCall(call @ ExprMethodCall { receiver, method, args, .. })
                if matches!(self.facts.method(call), Method::Iterate(it) if it != Iterate::Into)
                    || matches!(call.name, Name::keys | Name::values) =>
            {
                let shared = spelling::shared(method);
                let shared = format_ident!("{shared}", span = span);
                code!(span => #rt::stop_gradient(&#receiver).#shared(#(#args),*).into_iter())
            }
            Expr::Reference(ExprReference { expr: all, .. }) => {
                code!(span => #rt::stop_gradient(&#all).into_iter())
            }
            all if self.facts.form(all).is_reference() && self.facts.types.sort(all).is_none() => {
                code!(span => #rt::stop_gradient(&*#all).into_iter())
            }
            all => code!(span => #rt::to_outline(#rt::stop_gradient(&#all)).outline()),
        })
    }
}
