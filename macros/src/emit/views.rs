//! The view of a function that returns a shared reference into one of its arguments.

use super::places;
use super::pullbacks::{captured, is_erased};
use super::signature::Signature;
use crate::ir::{Body, CallOp, Place, Root};
use crate::names::{self, code};
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::roles::Role;
use crate::syntax::{Function, Passing};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;

/// The place of the result, and the number of the argument that this lies in.
fn returned<'b>(function: &Function, body: &'b Body) -> Option<(&'b Place, usize)> {
    let place =
        body.returned.as_ref().filter(|_| function.rule.is_none() && !function.is_checkpoint)?;
    let is_float = body.tables[body.result].ty.peeled().float().is_some();
    let is_standard =
        function.owner.as_ref().is_some_and(|it| matches!(it.kind, OwnerKind::Standard));
    let is_shared = Passing::of(&function.output) == Passing::Shared;
    (is_shared && matches!(function.result, Role::Data) && !is_float && !is_standard)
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
    // A forward sweep may skip the call, which second order allows only of a linear one.
    let is_on_the_way = |call: &CallOp| place.hooks().any(|hook| Some(hook.slot) == call.view);
    body.tables.calls().all(is_on_the_way).then_some(())?;
    let is_in_trait = function.owner.as_ref().is_some_and(Owner::fixes_signatures);
    (!is_in_trait || at == 0 && has_view_by_trait(function, body)).then_some((place, at))
}

/// A trait and its `impl` may spell one result in different ways. So each method that takes `&self`
/// has room for a view.
fn has_view_by_trait(function: &Function, body: &Body) -> bool {
    function.owner.as_ref().is_some_and(Owner::fixes_signatures)
        && function.receiver().is_some_and(|it| it.passing == Passing::Shared)
        && body.sinks[0].is_some()
        && matches!(function.result, Role::Data)
}

/// The condition on which a twin gives a view. A forward twin does so only if it is asked to, and
/// then leaves out the tangent of its result.
pub fn is_given(function: &Function, body: &Body, is_forward: bool) -> Option<TokenStream> {
    let ((place, at), span) = (returned(function, body)?, function.output.span());
    let call = names::local("call", span);
    let mut condition = if is_forward { quote!(#call.is_viewing(#at)) } else { quote!(true) };
    condition.extend(place.steps.iter().filter_map(|step| {
        let (slot, holds) = (step.hook?.slot, places::holds(step.view.as_ref()?, span));
        Some(code!(span => && #slot.is_found() && #holds))
    }));
    Some(condition)
}

/// Puts any view beside a twin's `pullback`, and its type beside that one's. The code expects the
/// local `value`. `context` is a type parameter for the twin's last argument, if that has one.
pub fn beside(
    (pullback, pullback_type): (TokenStream, TokenStream),
    signature: &Signature,
    body: &Body,
    context: Option<&Ident>,
    is_forward: bool,
) -> (TokenStream, TokenStream) {
    let (function, span) = (signature.function, signature.function.output.span());
    let found = returned(function, body).zip(is_given(function, body, is_forward));
    if found.is_none() && !has_view_by_trait(function, body) {
        return (pullback, pullback_type);
    }
    let at = found.as_ref().map_or(0, |&((_, at), _)| at);
    let (rt, tape, lifetime) = (names::runtime(span), names::tape(), names::tape_lifetime());
    let (root, part) = (signature.slot(at), &signature.output.slot);
    let value = names::local("value", span);
    let measure = code!(span => #rt::Extent::length(#rt::probe(&#value).extent(&#value)));
    let mut view_type = quote!(#rt::ErasedView<#lifetime, #root, #part>);
    let view = match found {
        None => code!(span => <#view_type>::none(#measure)),
        Some(((place, _), is_given)) => {
            let [sink, extent] = ["sink", "extent"].map(|name| names::numbered(name, at, span));
            let (length, lender) = (names::local("length", span), body.sinks[at]);
            let open = |place| code!(span => #rt::sink::<_, #part>(#place).open(#length));
            let found = places::visit_once(&body.tables, place, span, &open);
            let view = code!(span => {
                let #length = #measure;
                #rt::view::<#root, #part, _>(#length, #[inline(always)] move |#sink| {
                    let #lender = #sink.open(#extent);
                    #found
                })
            });
            if is_forward || is_erased(signature, body) {
                code!(span => <#view_type>::of(#view.only_if(#is_given), #tape))
            } else {
                let (captured, any) = (captured(function, context), quote!('__pb));
                let focus =
                    quote!(::core::ops::Fn(#rt::Sink<#any, #root>) -> #rt::Option<&#any mut #part>);
                let (wrapper, view) = match place.views().next() {
                    None => (quote!(Sure), view),
                    Some(_) => (quote!(Option), code!(span => #view.only_if(#is_given))),
                };
                let focus = quote!(impl ::core::marker::Copy + #captured + for<#any> #focus);
                view_type = quote!(#rt::View<#root, #part, #rt::#wrapper<#focus>>);
                view
            }
        }
    };
    let pullback = match is_erased(signature, body) && !is_forward {
        true => quote!(#pullback as #pullback_type),
        false => pullback,
    };
    (
        quote!(#rt::Viewing::<_, _, #at>(#pullback, #view)),
        quote!(#rt::Viewing<#pullback_type, #view_type, #at>),
    )
}
