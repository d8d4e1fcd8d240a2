//! `#[derive(Differentiable)]`: a tangent type, and the impls that tie it to the user's type.

mod approximate;
mod arithmetic;
mod checks;
mod constructor;
mod fields;
mod model;
mod options;
mod parts;
mod spelling;
mod tangent;
mod value;

use crate::errors::Errors;
use crate::names;
use crate::syntax::{depth, fragments};
use model::Model;
use proc_macro2::TokenStream;
use quote::quote;

pub fn expand(item: TokenStream) -> TokenStream {
    names::find_library();
    let mut errors = Errors::default();
    if !depth::is_shallow(&item, &mut errors) {
        return errors.into_tokens();
    }
    let input = syn::parse2(fragments::spelled_out(item)).map_err(|error| errors.add(error)).ok();
    let constructor = input.as_ref().and_then(constructor::twin);
    let derived = input.and_then(|input| Model::new(&input, &mut errors)).map(|model| {
        let definition = tangent::definition(&model);
        let impls = [
            checks::checks(&model),
            value::impls(&model),
            tangent::impls(&model),
            parts::impls(&model),
            arithmetic::impls(&model),
            approximate::impls(&model),
        ];
        quote!(#definition const _: () = { #(#impls)* }; #constructor)
    });
    let errors = errors.into_tokens();
    quote!(#errors #derived)
}
