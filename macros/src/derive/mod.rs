//! `#[derive(Differentiable)]`: a tangent type, and the impls that tie it to the user's type.

mod approximate;
mod arithmetic;
mod checks;
mod cloning;
mod constructor;
mod fields;
mod model;
mod options;
mod parts;
mod sharing;
mod spelling;
mod tangent;
mod value;

use crate::errors::Errors;
use crate::names::{self, code};
use crate::syntax::{depth, fragments};
use cloning::Cloning;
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
    let serde =
        input.as_ref().and_then(|it| options::of_type(&it.attrs, &mut Errors::default()).serde);
    let serde = serde.map(|span| {
        let refusal = syn::Error::new(span, "this needs the feature `serde` of `pullback`");
        let refusal = refusal.into_compile_error();
        code!(span, rt => #rt::if_serde! { {} { #refusal } })
    });
    let seen = input.as_ref().map_or(Cloning::Unseen, cloning::of);
    let cloning = input.as_ref().filter(|_| seen == Cloning::Written).map(cloning::mark);
    let derived = input.and_then(|input| Model::new(&input, &mut errors)).map(|model| {
        let definition = tangent::definition(&model);
        let impls = [
            checks::checks(&model),
            value::impls(&model, seen),
            tangent::impls(&model),
            sharing::mark(&model),
            parts::impls(&model),
            arithmetic::impls(&model),
            approximate::impls(&model),
        ];
        quote!(#definition const _: () = { #(#impls)* #cloning }; #constructor)
    });
    let errors = errors.into_tokens();
    quote!(#errors #serde #derived)
}
