//! Runs the passes on one item.

use crate::errors::Errors;
use crate::syntax::{self, Function};
use crate::{analysis, lower, reverse};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The user's item always comes out, so that a refusal does not take its callers down with it.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (original, derivative) = match syntax::parse_item(&item, &mut errors) {
        Some(mut original) => {
            let function = Function::new(options, &mut original, &mut errors);
            let derivative = function.map(|function| differentiate(&function, &mut errors));
            (original.into_token_stream(), derivative)
        }
        None => (item, None),
    };
    let errors = errors.into_tokens();
    quote!(#errors #original #derivative)
}

fn differentiate(function: &Function, errors: &mut Errors) -> TokenStream {
    let mut facts = analysis::analyse(function, errors);
    let body = lower::lower(function, &mut facts, errors);
    reverse::emit(function, &body)
}
