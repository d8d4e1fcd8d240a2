//! Expands one item.

use crate::errors::Errors;
use crate::syntax::conditions::Versions;
use crate::syntax::homonyms::Homonyms;
use crate::syntax::options::Options;
use crate::syntax::{self, fragments};
use crate::{items, names};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Item;

/// The user's item always comes out, so that a refusal does not take its callers down with it.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    names::find_library();
    let (options, mut errors) = (fragments::spelled_out(options), Errors::default());
    let parsed = syntax::parse_item(&item, &mut errors);
    if let Some(versions) = parsed.as_ref().and_then(Versions::of) {
        return versions.into_tokens(&options);
    }
    if let Some(parsed) = &parsed
        && let Some(homonyms) = Homonyms::of(parsed)
    {
        let marked = syn::parse2(homonyms.mark(parsed.to_token_stream())).ok();
        return homonyms.restore(expand_item(homonyms.mark(options), marked, item, errors));
    }
    expand_item(options, parsed, item, errors)
}

fn expand_item(
    options: TokenStream,
    parsed: Option<Item>,
    written: TokenStream,
    mut errors: Errors,
) -> TokenStream {
    let options = Options::parse(options, &mut errors);
    let expanded = parsed.and_then(|mut parsed| {
        let expanded = items::expand(options, &mut parsed, &mut errors);
        if expanded.is_none() {
            let message = "this item; put `#[differentiable]` on a function, an `impl`, a trait or \
                an inline module, and `#[derive(Differentiable)]` on a type";
            errors.refuse_at(Span::call_site(), message);
        }
        expanded
    });
    let (errors, item) = (errors.into_tokens(), expanded.unwrap_or(written));
    quote!(#errors #item)
}
