//! Decides where the derivatives of each kind of item go.

mod functions;
mod impls;
mod modules;
pub mod passes;
mod traits;
mod waiting;

pub use impls::twins_alone;

#[cfg(test)]
pub use functions::companion;

use crate::errors::Errors;
use crate::syntax::options::Options;
use crate::syntax::scope::Scope;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Item;

/// The item without our attributes, and then its derivatives. `None` if it is of no kind that has
/// any.
pub fn expand(mut options: Options, item: &mut Item, errors: &mut Errors) -> Option<TokenStream> {
    if !matches!(item, Item::Fn(_)) {
        options.refuse_those_of_functions(errors);
    }
    options.scope = match &*item {
        Item::Fn(_) => options.scope.inside([&*item]),
        Item::Impl(block) => options.scope.inside_impl(block),
        // A module does not see the names around it.
        Item::Mod(module) => Scope::default().inside(module.content.iter().flat_map(|it| &it.1)),
        _ => options.scope,
    };
    Some(match item {
        Item::Fn(function) => functions::expand(options, function, errors),
        Item::Impl(block) => impls::expand(&options, block, errors),
        Item::Trait(declaration) => traits::expand(&options, declaration, errors),
        Item::Mod(module) if module.content.is_some() => {
            modules::expand(&options, module, errors);
            module.to_token_stream()
        }
        _ => return None,
    })
}
