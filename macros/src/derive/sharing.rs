//! Marks a type with a skipped field that could be a cell, a lock or a channel.

use super::fields::Class;
use super::model::{Field, Model};
use super::spelling::is_numeric;
use crate::names::code;
use proc_macro2::{Span, TokenStream};

/// The runtime's `Complete` asks for this auto trait, and an impl that never holds takes it away.
pub fn mark(model: &Model) -> TokenStream {
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let may_share = |field: &Field| field.class == Class::Skipped && !is_numeric(&field.ty);
    let mut fields = model.variants.iter().flat_map(|variant| &variant.fields);
    if !model.is_wrapper && !fields.any(may_share) {
        return TokenStream::new();
    }
    code!(Span::call_site() =>
        impl<#parameters> ::core::panic::RefUnwindSafe for #tangent
        where for<'__pb> &'__pb ::core::cell::Cell<()>: ::core::panic::UnwindSafe {}
    )
}
