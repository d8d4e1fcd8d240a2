//! Runs the passes on one item.

use crate::analysis::Facts;
use crate::errors::Errors;
use crate::ir::Body;
use crate::syntax::conditions::Versions;
use crate::syntax::options::Options;
use crate::syntax::{self, Function};
use crate::{analysis, inline, items, lower};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The user's item always comes out, so that a refusal does not take its callers down with it.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let parsed = syntax::parse_item(&item, &mut errors);
    if let Some(versions) = parsed.as_ref().and_then(Versions::of) {
        return versions.into_tokens(&options);
    }
    let options = Options::parse(options, &mut errors);
    let expanded = parsed.and_then(|mut parsed| {
        let expanded = items::expand(options, &mut parsed, &mut errors);
        if expanded.is_none() {
            let message = "this item; put `#[differentiable]` on a function, an `impl`, a trait or \
                an inline module, and `#[derive(Differentiable)]` on a type";
            errors.refuse_at(proc_macro2::Span::call_site(), message);
        }
        expanded
    });
    let (errors, item) = (errors.into_tokens(), expanded.unwrap_or(item));
    quote!(#errors #item)
}

/// Each round inlines one level of closures and chains, or one of the `let`s that are in use together.
const MOST_ROUNDS: usize = 64;
/// In bytes of code. A closure that calls another several times multiplies it.
const LARGEST_BODY: usize = 1 << 18;

/// Deeper code would overflow rustc's stack.
const MOST_BRANCHES_IN_A_ROW: usize = 384;

pub fn differentiate(mut function: Function, errors: &mut Errors) -> Option<(Function, Body)> {
    let mut facts = analyse_inlined(&mut function, errors)?;
    let body = lower::lower(&function, &mut facts, errors);
    if body.tables.conditional_depth() > MOST_BRANCHES_IN_A_ROW {
        let message = format!(
            "a function with more than {MOST_BRANCHES_IN_A_ROW} branches that depend on one \
                another; split it"
        );
        errors.refuse(&function.ident, &message);
        return None;
    }
    Some((function, body))
}

/// Inlines until nothing changes, and returns the facts about what is left.
fn analyse_inlined(function: &mut Function, errors: &mut Errors) -> Option<Facts> {
    let mut names_used = 0;
    for _ in 0..=MOST_ROUNDS {
        let mut found = Errors::default();
        let facts = analysis::analyse(function, &mut found);
        if !inline::inline(function, &facts, &mut names_used)
            && !inline::mark_twin_closures(function, &facts)
        {
            errors.append(found);
            return Some(facts);
        }
        if function.body.to_token_stream().to_string().len() > LARGEST_BODY {
            break;
        }
        function.refresh(errors)?;
    }
    let message = "a function with this many nested closures; make some of them \
        `#[differentiable]` functions";
    errors.refuse(&function.ident, message);
    None
}
