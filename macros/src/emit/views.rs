//! The view of a function that returns a shared reference into one of its arguments.

use super::places;
use super::pullbacks::{captured, is_erased};
use super::signature::Signature;
use crate::ir::{Body, Root};
use crate::names::{self, code};
use crate::syntax::Passing;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;

/// The view, its type, and the number of that argument. The code expects the local `value`.
pub fn of(
    signature: &Signature,
    body: &Body,
    context: Option<&Ident>,
) -> Option<(TokenStream, TokenStream, usize)> {
    let (function, place) = (signature.function, body.returned.as_ref()?);
    let is_float = body.tables[body.result].ty.peeled().float().is_some();
    (Passing::of(&function.output) == Passing::Shared && !is_float && !is_erased(signature, body))
        .then_some(())?;
    let mut roots = body.tables.roots(place);
    roots.retain(|root| place.views().all(|view| view.own != *root));
    let lender = *roots.first().filter(|first| roots.iter().all(|root| root == *first))?;
    let at = body.sinks.iter().position(|sink| *sink == Some(lender))?;
    (function.parameters[at].passing == Passing::Shared).then_some(())?;
    // A choice among constants has no adjoint to find.
    if let Root::Pointer(pointer, _) = place.root {
        body.tables[pointer].sites.iter().all(Option::is_some).then_some(())?;
    }

    let span = function.output.span();
    let [sink, extent] = ["sink", "extent"].map(|name| names::numbered(name, at, span));
    let ([value, length], rt) =
        (["value", "length"].map(|name| names::local(name, span)), names::runtime(span));
    let (root, tangent) = (signature.slot(at), &signature.output.slot);
    let found = places::visit_once(
        &body.tables,
        place,
        span,
        &|place| code!(span => #rt::sink::<_, #tangent>(#place).open(#length)),
    );
    let inner = place.steps.iter().filter_map(|step| {
        let (slot, holds) = (step.hook?.slot, places::holds(step.view.as_ref()?, span));
        Some(code!(span => && #slot.is_found() && #holds))
    });
    let view = code!(span => {
        let #length = #rt::Extent::length(#rt::probe(&*#value).extent(&*#value));
        #rt::view::<#root, #tangent, _>(true #(#inner)*, #length, #[inline(always)] move |#sink| {
            let #lender = #sink.open(#extent);
            #found
        })
    });
    let (captured, any) = (captured(function, context), quote!('__pb));
    let focus = quote!(impl ::core::marker::Copy + #captured + for<#any> ::core::ops::Fn(#rt::Sink<#any, #root>) -> #rt::Option<&#any mut #tangent>);
    Some((view, quote!(#rt::View<#root, #tangent, #focus>), at))
}
