//! Reads the item and its options.

pub mod attributes;
mod checkpoints;
pub mod conditions;
pub mod depth;
pub mod fragments;
mod function;
pub mod homonyms;
pub mod iterators;
pub mod options;
pub mod owner;
pub mod roles;
pub mod scope;
pub mod tokens;
pub mod types;

pub use function::{Function, Parameter, Passing, Source, rename_self};

use crate::errors::Errors;
use proc_macro2::TokenStream;
use syn::Item;

pub fn parse_item(item: &TokenStream, errors: &mut Errors) -> Option<Item> {
    depth::is_shallow(item, errors).then_some(())?;
    // rustc reports a syntax error itself, from the item as it is passed on.
    syn::parse2(fragments::spelled_out(item.clone())).ok()
}
