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
use model::Model;
use proc_macro2::TokenStream;
use quote::quote;

pub fn expand(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = syn::parse2(item).map_err(|error| errors.add(error)).ok();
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
