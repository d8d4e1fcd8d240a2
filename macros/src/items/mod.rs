//! Decides where the derivatives of each kind of item go.

mod functions;
mod impls;
mod modules;
mod traits;

pub use impls::twins_alone;

#[cfg(test)]
pub use functions::companion;

use crate::errors::Errors;
use crate::names::code;
use crate::syntax::options::Options;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Item;

/// The item without our attributes, and then its derivatives. `None` if it is of no kind that has
/// any.
pub fn expand(options: Options, item: &mut Item, errors: &mut Errors) -> Option<TokenStream> {
    if !matches!(item, Item::Fn(_)) {
        options.refuse_those_of_functions(errors);
    }
    Some(match item {
        Item::Fn(function) => functions::expand(options, function, errors),
        Item::Impl(block) => impls::expand(&options, block, errors),
        Item::Trait(declaration) => {
            traits::expand(&options, declaration, errors);
            declaration.to_token_stream()
        }
        Item::Mod(module) if module.content.is_some() => {
            modules::expand(&options, module, errors);
            module.to_token_stream()
        }
        _ => return None,
    })
}

/// Generated code is not the user's to tidy.
fn quiet() -> TokenStream {
    code!(Span::call_site() => #[allow(
        unused, nonstandard_style, deprecated, private_bounds, private_interfaces, unreachable_pub,
        unreachable_code, unused_qualifications, irrefutable_let_patterns, arithmetic_overflow,
        unconditional_panic, refining_impl_trait, mismatched_lifetime_syntaxes,
        unfulfilled_lint_expectations,
        clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
    )])
}
