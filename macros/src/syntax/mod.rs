//! Reads the item and its options, and knows what the standard library's names mean.

mod alternatives;
pub mod array_macros;
pub mod arrays;
mod checkpoints;
pub mod conditions;
mod desugar;
pub mod effects;
mod function;
pub mod macros;
pub mod methods;
pub mod operators;
pub mod options;
pub mod owner;
pub mod roles;
pub mod ruled;
pub mod shapes;
pub mod types;

pub use function::{Function, Parameter, Passing, Source, rename_self};

use crate::errors::Errors;
use proc_macro2::{TokenStream, TokenTree};
use syn::Item;

/// The deepest nesting of brackets, and of expressions, that the recursive passes take.
const MAX_DEPTH: usize = 256;

fn too_deep() -> String {
    format!("code nested more than {MAX_DEPTH} levels deep; name a part of it with `let`")
}

pub fn parse_item(item: &TokenStream, errors: &mut Errors) -> Option<Item> {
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
    // rustc reports a syntax error itself, from the item as it is passed on.
    syn::parse2(item.clone()).ok()
}
