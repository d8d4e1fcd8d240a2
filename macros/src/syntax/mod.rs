//! Reads the item and its options, and knows what the standard library's names mean.

mod desugar;
pub mod effects;
mod function;
pub mod macros;
pub mod methods;
mod options;
pub mod shapes;
pub mod types;

pub use function::{Function, Parameter, Passing};

use crate::errors::Errors;
use proc_macro2::{TokenStream, TokenTree};
use syn::ItemFn;

/// The deepest nesting of brackets, and of expressions, that the recursive passes take.
const MAX_DEPTH: usize = 256;

fn too_deep() -> String {
    format!("code nested more than {MAX_DEPTH} levels deep; name a part of it with `let`")
}

pub fn parse_item(item: &TokenStream, errors: &mut Errors) -> Option<ItemFn> {
    let mut open = vec![item.clone().into_iter()];
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_DEPTH => {
                errors.refuse_at(group.span_open(), &too_deep());
                return None;
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    match syn::parse2(item.clone()) {
        Ok(syn::Item::Fn(function)) => return Some(function),
        Ok(_) => errors.refuse_at(
            proc_macro2::Span::call_site(),
            "this item; put `#[differentiable]` on a free function",
        ),
        // rustc reports the syntax error itself, from the item as it is passed on.
        Err(_) => {}
    }
    None
}
