//! Runs the passes on one item.

use crate::analysis::Facts;
use crate::errors::Errors;
use crate::ir::Body;
use crate::syntax::conditions::Versions;
use crate::syntax::homonyms::Homonyms;
use crate::syntax::options::Options;
use crate::syntax::{self, Function, fragments};
use crate::{analysis, inline, items, limits, lower, names, proofs};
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

pub fn differentiate(mut function: Function, errors: &mut Errors) -> Option<(Function, Body)> {
    if limits::is_too_long(&function.body) {
        errors.refuse(&function.ident, &limits::too_long());
        return None;
    }
    let mut facts = analyse_inlined(&mut function, errors)?;
    let body = lower::lower(&function, &mut facts, errors);
    if let Some(message) = limits::excess(&body) {
        errors.refuse(&function.ident, &message);
        return None;
    }
    function.proofs = proofs::of(&function, &facts);
    Some((function, body))
}

/// Inlines until nothing changes, and returns the facts about what is left.
fn analyse_inlined(function: &mut Function, errors: &mut Errors) -> Option<Facts> {
    let mut names_used = 0;
    for _ in 0..=limits::MOST_ROUNDS {
        let mut found = Errors::default();
        let facts = analysis::analyse(function, &mut found);
        if !inline::inline(function, &facts, &mut names_used, errors)
            && !inline::mark_twin_closures(function, &facts)
        {
            errors.append(found);
            return Some(facts);
        }
        if limits::is_too_long(&function.body) {
            break;
        }
        function.refresh(errors)?;
    }
    errors.refuse(&function.ident, limits::TOO_MUCH_INLINED);
    None
}
