//! Reads the item and its options.

mod alternatives;
pub mod attributes;
mod chains;
mod checkpoints;
pub mod conditions;
pub mod depth;
mod desugar;
pub mod effects;
pub mod fragments;
mod function;
pub mod homonyms;
pub mod macros;
pub mod options;
pub mod owner;
pub mod roles;
pub mod scope;
pub mod shapes;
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
