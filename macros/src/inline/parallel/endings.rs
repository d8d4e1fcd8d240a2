//! What ends a parallel chain: in each block, and then over the blocks.

use super::{Plan, Refusal, Way, refusal, unfit};
use crate::hir::{Expr, ExprMethodCall};
use crate::library::{Fact, Name};
use crate::names::{self, code};
use crate::syntax::types;
use crate::types::{Sequence, Ty};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::GenericArgument;

pub(super) struct Ending {
    /// The value of one block.
    pub each: TokenStream,
    /// Statements, and the value of the chain.
    pub whole: TokenStream,
}

impl Plan<'_> {
    /// The variable `blocks` will have their values, or the one value if there is no list of those.
    pub(super) fn ending(
        &mut self,
        expr: &Expr,
        call: &ExprMethodCall,
        items: TokenStream,
        blocks: &Ident,
    ) -> Result<Ending, Refusal> {
        let ExprMethodCall { method, turbofish, args, name, .. } = call;
        let (span, way, hint) = (method.span(), self.way, self.facts.types.hint(expr));
        let written = match turbofish.as_ref().and_then(|it| it.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(ty),
            _ => self.facts.types.expected(expr),
        };
        let kind = written.map_or(Name::Other, types::last_name);
        let ty = written.map(ToTokens::to_token_stream).or(hint.float().map(|it| quote!(#it)));
        let is_float_sum = *name == Name::sum && (kind.is_float() || hint.float().is_some());
        if way == Way::Captured && !is_float_sum {
            return unfit();
        }
        let ending = |each, whole| Ending {
            each,
            whole: if way == Way::Cut { whole } else { quote!(#blocks) },
        };
        let (rt, plain) = (names::runtime(span), name.ident(names::at(span)));
        let vector = code!(span => #rt::alloc::vec::Vec<_>);
        let last = match (name, &args[..]) {
            (Name::sum | Name::product, []) if let Some(ty) = &ty => {
                let total = code!(span => #plain::<#ty>());
                return Ok(ending(
                    code!(span => #items.#total),
                    code!(span => #blocks.into_iter().#total),
                ));
            }
            (
                Name::for_each | Name::for_each_init | Name::for_each_with,
                [first @ .., function],
            ) => {
                let function = match first {
                    [first] => self.with_state(first, *name == Name::for_each_with, function)?,
                    _ => self.repeatable(function)?,
                };
                return Ok(ending(code!(span => #items.for_each(#function)), quote!()));
            }
            (Name::reduce, [identity, function]) => {
                let (first, function) =
                    (self.start_of(identity, false)?, self.repeatable(function)?);
                let fold = code!(span => fold(#first, #function));
                return Ok(ending(
                    code!(span => #items.#fold),
                    code!(span => #blocks.into_iter().#fold),
                ));
            }
            (Name::collect_into_vec, [_]) => None,
            (Name::collect, [])
                if kind == Name::Vec || matches!(hint, Ty::Sequence(Sequence::Vec, _)) =>
            {
                None
            }
            _ => Some(sequential(call)?),
        };
        let all = self.fresh("all", span);
        let each = code!(span => #items.collect::<#vector>());
        let whole = match (last, &args[..]) {
            // Its type may come from where it goes.
            (Some(last), _) if way == Way::Whole => {
                return Ok(Ending { each: quote!(()), whole: code!(span => #items.#last) });
            }
            (Some(last), _) => code!(span => #all.into_iter().#last),
            (None, [target]) => code!(span => *(#target) = #all;),
            (None, _) => {
                let ty = written.into_iter();
                code!(span => let #all #(: #ty)* = #all; #all)
            }
        };
        match way {
            Way::Whole => Ok(Ending { each, whole: code!(span => let #all = #blocks; #whole) }),
            // A search may have to stop early, and other items may be borrows that no list can hold.
            _ if name.is(Fact::Stops) || !self.is_mapped => unfit(),
            _ => Ok(Ending { each, whole: code!(span => let #all = #rt::joined(#blocks); #whole) }),
        }
    }
}

/// The consumer of an ordinary chain that means the same.
fn sequential(call: &ExprMethodCall) -> Result<TokenStream, Refusal> {
    let ExprMethodCall { method, turbofish, args, name, .. } = call;
    let plain = match name {
        Name::reduce_with => Name::reduce,
        Name::find_any | Name::find_first => Name::find,
        Name::find_map_any | Name::find_map_first => Name::find_map,
        Name::position_any | Name::position_first => Name::position,
        name if name.is(Fact::Consumer) || matches!(name, Name::max | Name::min) => *name,
        _ => {
            return refusal(
                method.span(),
                format!(
                    "`{method}` in a parallel chain; `collect` the items, and go on with `iter`"
                ),
            );
        }
    };
    let plain = plain.ident(names::at(method.span()));
    // Rayon's `unzip` and `partition` have other type parameters.
    let turbofish = turbofish.as_ref().filter(|it| it.args.len() == 1);
    Ok(quote!(#plain #turbofish(#(#args),*)))
}
