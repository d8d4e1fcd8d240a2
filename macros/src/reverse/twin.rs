//! The twin: the function again, which also returns its pullback.

use super::backward;
use super::forward::Forward;
use super::signature::{Signature, data_of};
use super::usage::Usage;
use crate::ir::{Body, FUNCTION, Witness, WitnessId};
use crate::names::{self, code};
use crate::syntax::Passing;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{GenericParam, Lifetime, parse_quote};

pub fn twin(signature: &Signature, body: &Body) -> TokenStream {
    let function = signature.function;
    let (span, output) = (function.ident.span(), &function.output);
    let rt = names::runtime(span);
    let usage = Usage::of(&body.tables);
    let forward = Forward { tables: &body.tables, usage: &usage };

    let (mut extents, mut opened, mut sinks, mut sink_types) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (position, parameter) in function.parameters.iter().enumerate() {
        let [sink, extent, scratch] =
            ["sink", "extent", "scratch"].map(|name| names::numbered(name, position, span));
        let slot = signature.parameters[position].as_ref().map(|data| data.slot.clone());
        if let (Some(adjoint), Some(slot)) = (body.sinks[position], &slot) {
            let data = data_of(parameter);
            extents.push(quote!(let #extent = #rt::probe(#data).extent(#data);));
            opened.push(match parameter.passing {
                Passing::Mutable => quote! {
                    let mut #scratch = <#slot as #rt::Slot>::zero();
                    let mut #adjoint = #rt::Some(#sink.open_or(#extent, &mut #scratch));
                },
                _ => quote!(let mut #adjoint = #sink.open(#extent);),
            });
        }
        let slot = slot.unwrap_or_else(|| quote!(#rt::ConstantParameter));
        sink_types.push(quote!(#rt::Sink<'_, #slot>));
        sinks.push(sink);
    }

    let (seed, seed_type, sweep) =
        (body.result, signature.output.tangent(), backward::sweep(body, &usage));
    let closure = quote!(
        move |mut #seed: #seed_type, (#(#sinks,)*): (#(#sink_types,)*)| { #(#opened)* #sweep }
    );
    let calls = quote!(::core::ops::Fn(#seed_type, (#(#sink_types,)*)));

    // The context's type is a parameter, so that it adds no lifetime to those that elision counts.
    let (lifetime, context_type) =
        (Lifetime::new("'__pb_tape", span), Ident::new("__PbCall", names::at(span)));
    let (tape, context) = (names::tape(), names::local("call", span));
    let mut generics = signature.generics.clone();
    generics.params.insert(0, GenericParam::Lifetime(syn::LifetimeParam::new(lifetime.clone())));
    generics.params.push(parse_quote!(#context_type: ::core::convert::Into<#rt::Call<#lifetime>>));

    // An opaque type cannot contain itself, and it would keep a type parameter's borrows alive.
    let (pullback_type, pullback) =
        if body.may_recurse || signature.generics.type_params().next().is_some() {
            (quote!(&#lifetime dyn #calls), quote!(#tape.keep(#closure)))
        } else {
            let constants = signature.generic_arguments();
            let captures = quote!(use<#lifetime, #(#constants,)* #context_type>);
            (
                quote!(impl #calls + ::core::marker::Copy + #captures),
                quote!(#rt::after(#[inline(always)] #closure, ())),
            )
        };

    let witnesses =
        (0..).map(WitnessId).zip(&body.tables.witnesses).map(|(id, witness)| match witness {
            Witness::OfAdjoint => quote!(let #id = #rt::kind();),
            Witness::OfValue => quote!(let #id = #rt::watch();),
        });
    let (items, declarations, code) =
        (forward.fill(&body.items), forward.declarations(FUNCTION), forward.fill(&body.code));
    let (parameters, predicates) = (signature.declarations(), signature.predicates());
    let (parameter_types, value) =
        (function.parameters.iter().map(|parameter| &parameter.ty), names::local("value", span));
    code!(span =>
        #[doc(hidden)]
        #[inline]
        pub fn twin #generics(
            _: fn(#(#parameter_types),*) -> #output, #(#parameters,)* #context: #context_type
        )
            -> (#output, #pullback_type)
        where #predicates
        {
            #items
            let #tape = ::core::convert::Into::into(#context).tape;
            #(#extents)*
            #(#witnesses)*
            #declarations
            let #value: #output = #code;
            (#value, #pullback)
        }
    )
}
