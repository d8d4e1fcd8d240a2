//! Keeps an error from being reported again, in other words, by the twin.
//!
//! The [proofs](crate::proofs) hold a copy of the body as written. If they do not compile, a local of
//! the twin has the type of an error, and so has each value that passes through it: rustc then says
//! nothing of their uses. An ordinary type error in the copy is the function's, word for word, and
//! rustc prints it once.

use super::Signature;
use crate::names::{self, code};
use crate::syntax::{Function, rename_self, types};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Item, Stmt};

fn copy_name(function: &Function) -> Option<Ident> {
    let span = names::at(function.ident.span());
    function
        .is_copied()
        .then(|| format_ident!("derivative_proofs_of_{}", function.ident, span = span))
}

/// An associated function with the proofs, to go beside the twin.
pub fn copy(signature: &Signature) -> Option<TokenStream> {
    let function = signature.function;
    let (name, written, proofs) = (copy_name(function)?, &function.written.0, &function.proofs);
    let (generics, inputs) = (&written.generics, written.inputs.iter());
    let predicates = match function.shares_bounds() {
        true => signature.predicates(generics),
        false => generics.where_clause.as_ref().map(|it| &it.predicates).to_token_stream(),
    };
    let is_item = |it: &&Stmt| matches!(it, Stmt::Item(item) if !matches!(item, Item::Macro(_)));
    let items = function.written.1.stmts.iter().filter(is_item);
    // The last lifetime makes rustc answer for the opaque type in the twin's own context.
    Some(code!(name.span(), rt =>
        fn #name #generics(#(#inputs,)* _: &()) -> impl ::core::marker::Sized where #predicates {
            #(#items)*
            #proofs
            #rt::any_value::<#rt::Unsent>()
        }
    ))
}

/// Statements that do the same for the seed and the sinks, inside what [`guarded`] is given.
pub fn guard_each(function: &Function, locals: impl Iterator<Item = TokenStream>) -> TokenStream {
    let (span, locals) = (function.ident.span(), Vec::from_iter(locals));
    let compiles = names::compiles(span);
    let guard = || code!(span => let (#(mut #locals,)*) = #compiles.pass((#(#locals,)*)););
    function.is_copied().then(guard).unwrap_or_default()
}

/// The twin's `statements`, with parameters that have no type if the copy has an error.
pub fn guarded(function: &Function, statements: TokenStream) -> TokenStream {
    let Some(name) = copy_name(function) else { return statements };
    let (span, signature) = (name.span(), &function.written.0);
    let (rt, compiles) = (names::runtime(span), names::compiles(span));
    let generics = types::generic_names(&signature.generics);
    let arguments =
        signature.inputs.iter().zip(&function.parameters).map(|(input, given)| {
            match matches!(input, FnArg::Typed(it) if types::has_impl_trait(&it.ty)) {
                true => given.ident.to_token_stream(),
                false => quote!(#rt::any_value()),
            }
        });
    let outcome = code!(span => #rt::outcome(Self::#name::<#(#generics),*>(#(#arguments,)* &())));
    let (this, mut bindings, mut statements) = (names::local("self", span), Vec::new(), statements);
    for ident in function.parameters.iter().map(|parameter| &parameter.ident) {
        let mut bound = ident;
        if ident == "self" {
            // A format string that captures it cannot be renamed, and a nested method must not be.
            let text = function.written.1.to_token_stream().to_string();
            if text.contains("{self") || text.contains("fn ") {
                continue;
            }
            (bound, statements) = (&this, rename_self(statements, &this));
        }
        bindings.push((bound, ident));
    }
    let (bound, given): (Vec<_>, Vec<_>) = bindings.into_iter().unzip();
    code!(span =>
        let #compiles = if false {
            use #rt::Faultless as _;
            loop {}
            #outcome.compiles().0
        } else {
            #rt::Compiles
        };
        let (#(#bound,)*) = #compiles.pass((#(#given,)*));
        #statements
    )
}
