//! A free function's derivatives go to a struct of the same name.

use super::passes::differentiate;
use crate::emit::{Signature, entries, headers, mistakes, nested_owner, twin};
use crate::errors::Errors;
use crate::ir::Body;
use crate::library::paths::may_be_constructor;
use crate::library::{Fact, Name};
use crate::names::{self, code};
use crate::proofs::definitions;
use crate::syntax::options::Options;
use crate::syntax::{Function, Source};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ItemFn;
use syn::ext::IdentExt;

pub fn expand(options: Options, item: &mut ItemFn, errors: &mut Errors) -> TokenStream {
    let source = Source::of(item);
    let (may_wait, mut found) = (options.may_wait, Errors::default());
    let function = Function::new(options, source, &mut found);
    let derivative = function.and_then(|function| differentiate(function, &mut found));
    if may_wait && !found.is_empty() {
        let waiting = super::waiting::of_function(item, &found);
        return quote!(#item #waiting);
    }
    errors.append(found);
    let derivative = derivative.map(|(mut function, body)| {
        function.prove_in(&mut item.block);
        companion(&function, &body)
    });
    quote!(#item #derivative)
}

pub fn companion(function: &Function, body: &Body) -> TokenStream {
    let Function { visibility, attributes, ident, companion, .. } = function;
    let signature = Signature::new(function, body);
    let twins =
        twin::kinds(function).map(|is_forward| headers::of_function(&signature, body, is_forward));
    let entries = entries::entry_points(&signature, body, &TokenStream::new());
    let doc = format!("The derivatives of the function [`{0}`](fn@{0}).", ident.unraw());
    let (aliases, quiet) = (&signature.aliases, names::quiet());
    let by_letter = may_be_constructor(&ident.clone().into())
        .then(|| headers::of_method(&signature, body, false, false))
        .into_iter();
    let (copy, inlining) = (mistakes::copy(&signature), function.with_features(quote!(#[inline])));
    let is_small = body.kernel.as_ref().is_some_and(|it| it.is_small);
    let of_nested = if is_small {
        quote!(#[cfg_attr(not(debug_assertions), inline(always))])
    } else {
        inlining.clone()
    };
    let nested = entries::nested_twins(&signature, body).into_iter().map(|(entry, twin)| {
        let (owner, name) =
            (nested_owner(&Ident::new(entry, ident.span())), names::local(entry, ident.span()));
        code!(ident.span() =>
            pub struct #name;
            impl #name { #of_nested pub #twin }
            impl #companion { #[doc(hidden)] pub fn #owner() -> #name { #name } }
        )
    });
    // A caller cannot tell `module::grad` from an entry point.
    let namesake = Name::of(ident).is(Fact::Nests).then(|| {
        let owner = nested_owner(ident);
        code!(ident.span() => #(#attributes)* #[doc(hidden)] #quiet #visibility fn #owner() -> #companion { #companion {} })
    });
    let alias = definitions::alias(function);
    code!(ident.span() =>
        #(#attributes)*
        #[doc = #doc]
        #[allow(non_camel_case_types, dead_code, unreachable_pub)]
        #[allow(missing_copy_implementations, missing_debug_implementations)]
        #visibility struct #companion {}

        #(#attributes)*
        #quiet
        const _: () = {
            #aliases
            impl #companion { #copy #(#twins)* #(#[doc(hidden)] #inlining pub #by_letter)* #entries }
            #(#nested)*
        };
        #alias #namesake
    )
}
