//! A twin for the constructor of a tuple struct whose name could as well be a function's.

use crate::errors::Errors;
use crate::items;
use crate::library::paths::{constructor_name, may_be_constructor};
use crate::names::{self, code};
use crate::syntax::options::take_skip;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataStruct, DeriveInput, Fields, parse_quote};

pub fn twin(input: &DeriveInput) -> Option<TokenStream> {
    let Data::Struct(DataStruct { fields: Fields::Unnamed(fields), .. }) = &input.data else {
        return None;
    };
    let (name, span) = (&input.ident, input.ident.span());
    may_be_constructor(&name.clone().into()).then_some(())?;
    let names: Vec<_> =
        (0..fields.unnamed.len()).map(|at| names::numbered("field", at, span)).collect();
    let parameters = fields.unnamed.iter().zip(&names).map(|(field, name)| {
        let (ty, is_skipped) =
            (&field.ty, take_skip(&mut field.attrs.clone(), &mut Errors::default()));
        let skip = is_skipped.then(|| quote!(#[differentiable(skip)]));
        quote!(#skip #name: #ty)
    });
    let ((generics, arguments, predicates), construct) =
        (input.generics.split_for_impl(), constructor_name(span));
    let block = code!(span => impl #generics #name #arguments #predicates {
        pub fn #construct(#(#parameters),*) -> Self { Self(#(#names),*) }
    });
    Some(items::twins_alone(parse_quote!(#block)))
}
