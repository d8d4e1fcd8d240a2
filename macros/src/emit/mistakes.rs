//! Keeps an ordinary type error from being reported again, in other words, by the twin.
//!
//! A copy of the function as written defines an opaque type, whose size is a constant. If the copy
//! does not compile, the constant is an error, and so is the type of each parameter that passes
//! through it: rustc then says nothing of the twin. The copy's own errors are the function's, word
//! for word, and rustc prints those once. A constant cannot name generics, so those go without.

use crate::names::{self, code};
use crate::syntax::owner::OwnerKind;
use crate::syntax::{Function, rename_self, types};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

fn copy_name(function: &Function) -> Option<Ident> {
    // A constant could not call a copy with target features.
    let has_room = function.target_features.is_empty()
        && !function.is_definition
        && function.owner.as_ref().is_none_or(|owner| matches!(owner.kind, OwnerKind::Inherent));
    let is_concrete = types::generic_names(&function.generics_in_scope()).is_empty()
        && !types::has_impl_trait(&function.output);
    let has_closure = function.parameters.iter().any(|it| it.role.callable().is_some());
    (has_room && is_concrete && !has_closure && !function.replaces_body && !function.is_checkpoint)
        .then(|| {
            format_ident!(
                "__pb_as_written_{}",
                function.ident,
                span = names::at(function.ident.span())
            )
        })
}

/// An associated function, to go beside the twin.
pub fn copy(function: &Function) -> Option<TokenStream> {
    let (name, (signature, body)) = (copy_name(function)?, &function.written);
    let (generics, inputs, output) =
        (&signature.generics, &signature.inputs, crate::syntax::roles::returned(&signature.output));
    let predicates = &generics.where_clause;
    Some(code!(name.span() =>
        fn #name #generics(#inputs) -> impl ::core::marker::Sized + use<> #predicates {
            loop {}
            // Unreachable, so that borrows are checked by the function and the twin alone.
            move || -> #output { loop {} #body };
        }
    ))
}

/// Statements that do the same for the seed and the sinks, inside what [`guarded`] is given.
pub fn guard_each(function: &Function, locals: impl Iterator<Item = TokenStream>) -> TokenStream {
    let (span, locals) = (function.ident.span(), Vec::from_iter(locals));
    let compiles = names::local("compiles", span);
    let guard = || code!(span, rt => let (#(mut #locals,)*) = #rt::Passes::pass(&#compiles, (#(#locals,)*)););
    copy_name(function).map(|_| guard()).unwrap_or_default()
}

/// The twin's `statements`, with parameters that have no type if the copy has an error.
pub fn guarded(function: &Function, statements: TokenStream) -> TokenStream {
    let Some(name) = copy_name(function) else { return statements };
    let span = name.span();
    let owner = function.owner.as_ref().and_then(|owner| owner.self_type.as_ref());
    let owner =
        owner.map_or(quote!(Self), |ty| types::with_lifetimes(ty, "'static").into_token_stream());
    let (rt, compiles) = (names::runtime(span), names::local("compiles", span));
    let arguments = function.parameters.iter().map(|_| quote!(#rt::any_value()));
    let size = code!(span => #rt::Compiles::<{ #rt::size_of_result(&|| <#owner>::#name(#(#arguments),*)) }>);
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
        let #compiles = #size;
        let (#(#bound,)*) = #rt::Passes::pass(&#compiles, (#(#given,)*));
        #statements
    )
}
