//! A function that the macro refuses, in a module that is annotated as a whole. It runs as a plain one,
//! and the refusal waits for a derivative that has to pass through it.

use crate::emit::{free_twin_name, twin_named};
use crate::errors::Errors;
use crate::library::paths::{is_cfg, unraw};
use crate::names::{self, code};
use crate::proofs::definitions;
use crate::syntax::roles::returned;
use crate::syntax::{Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, ImplItemFn, ItemFn, ItemImpl, Signature, parse_quote};

/// Each with whether it takes one more argument than the function.
const ENTRY_POINTS: [(&str, bool); 12] = [
    ("grad", false),
    ("value_and_grad", false),
    ("pullback", false),
    ("jacobian", false),
    ("hessian", false),
    ("check", false),
    ("check_with", true),
    ("grad_into", true),
    ("jacobian_into", true),
    ("vjp", true),
    ("jvp", true),
    ("hvp", true),
];

/// What stands in place of the struct of a free function.
pub fn of_function(item: &ItemFn, errors: &Errors) -> TokenStream {
    let (name, visibility, span) = (&item.sig.ident, &item.vis, item.sig.ident.span());
    let (rt, conditions, quiet) = (names::runtime(span), conditions(&item.attrs), names::quiet());
    let (arguments, types) = (numbered("argument", &item.sig), numbered("Argument", &item.sig));
    let twins = [false, true].map(|is_forward| {
        let (twin, call) = (free_twin_name(is_forward, span), last_parameter(&item.sig, quote!('_), quote!(Reads), is_forward));
        code!(span =>
            pub fn #twin<#(#types,)* __PbResult>(self, function: fn(#(#types),*) -> __PbResult, #(#arguments: #types,)* _: #call)
                -> (__PbResult, #rt::Waiting<__PbReason>) { (function(#(#arguments),*), #rt::Waiting::NEW) }
        )
    });
    let (reason, entries) = (reason(name, errors), entry_points(&item.sig, ""));
    code!(span =>
        #conditions #[doc(hidden)] #quiet #[allow(missing_copy_implementations, missing_debug_implementations)]
        #visibility struct #name {}
        #conditions #quiet
        const _: () = { #reason impl #name { #(#twins)* #entries } };
    )
}

/// What stands in place of the twins of an inherent method.
pub fn of_method(block: &ItemImpl, method: &ImplItemFn, errors: &Errors) -> TokenStream {
    let (name, visibility, span) = (&method.sig.ident, &method.vis, method.sig.ident.span());
    let (rt, lifetime) = (names::runtime(span), names::tape_lifetime());
    let Signature { generics, inputs, output, asyncness, unsafety, .. } = &method.sig;
    let (mut arguments, output) = (numbered("argument", &method.sig), returned(output));
    let mut mode = quote!(Reads);
    let declare = |(input, argument): (&FnArg, &mut Ident)| match input {
        FnArg::Receiver(receiver) => {
            *argument = Ident::new("self", receiver.self_token.span);
            mode = match Passing::of(&receiver.ty) {
                Passing::Value => quote!(Takes),
                Passing::Shared => quote!(Reads),
                Passing::Mutable => quote!(Writes),
            };
            receiver.to_token_stream()
        }
        FnArg::Typed(syn::PatType { ty, .. }) => quote!(#argument: #ty),
    };
    let parameters = Vec::from_iter(inputs.iter().zip(&mut arguments).map(declare));
    let is_callable = asyncness.is_none() && unsafety.is_none() && !types::has_impl_trait(&output);
    let twins = [false, true].into_iter().filter(|_| is_callable).map(|is_forward| {
        let call = last_parameter(&method.sig, quote!(#lifetime), mode.clone(), is_forward);
        let (twin, mut own) = (twin_named(name, is_forward), generics.clone());
        let (given, predicates) = (types::generic_names(generics), &generics.where_clause);
        own.params.insert(0, parse_quote!(#lifetime));
        // As a parameter, it adds no lifetime to those that elision counts.
        own.params.push(parse_quote!(__PbCall: #rt::Same<As = #call>));
        code!(span =>
            #visibility fn #twin #own(#(#parameters,)* _: __PbCall) -> (#output, #rt::Waiting<__PbReason>) #predicates {
                (Self::#name::<#(#given),*>(#(#arguments),*), #rt::Waiting::NEW)
            }
        )
    });
    let (reason, entries) =
        (reason(name, errors), entry_points(&method.sig, &format!("{}_", unraw(name))));
    let companion = is_callable
        .then(|| definitions::receiver_of_waiting(&method.sig))
        .map(|it| quote!(#visibility #it));
    let ((generics, _, predicates), this) = (block.generics.split_for_impl(), &block.self_ty);
    let (conditions, quiet) = (conditions(block.attrs.iter().chain(&method.attrs)), names::quiet());
    code!(span =>
        #conditions #quiet
        const _: () = { #reason #[doc(hidden)] impl #generics #this #predicates { #(#twins)* #companion #entries } };
    )
}

fn conditions<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    attributes.into_iter().filter(|it| is_cfg(it)).map(ToTokens::to_token_stream).collect()
}

fn numbered(name: &str, signature: &Signature) -> Vec<Ident> {
    (0..signature.inputs.len())
        .map(|at| names::numbered(name, at, signature.ident.span()))
        .collect()
}

fn last_parameter(
    signature: &Signature,
    lifetime: TokenStream,
    mode: TokenStream,
    is_forward: bool,
) -> TokenStream {
    let rt = names::runtime(signature.ident.span());
    let call = quote!(#rt::Call<#lifetime, #rt::#mode>);
    let sinks =
        signature.inputs.iter().map(|_| quote!(#rt::Sink<#lifetime, #rt::Refused<__PbReason>>));
    if is_forward { quote!((#call, (#(#sinks,)*))) } else { call }
}

/// A type whose slots take no floats, with the first of `errors` for a message.
fn reason(function: &Ident, errors: &Errors) -> TokenStream {
    let (span, name) = (function.span(), unraw(function));
    let (cause, line) = errors.first();
    let message = format!("cannot differentiate `{name}`, which a derivative has to pass through");
    let cause = format!("{line}{cause}").replace('{', "{{").replace('}', "}}");
    let hint = format!("`#[differentiable]` on `{name}` itself shows each cause where it is");
    code!(span, rt =>
        #[diagnostic::on_unimplemented(message = #message, label = "it has no derivative", note = #cause, note = #hint)]
        pub trait HasDerivative {}
        #[diagnostic::do_not_recommend]
        impl<A: #rt::Inert + ?::core::marker::Sized> HasDerivative for A {}
        pub struct __PbReason;
        impl<A: HasDerivative + ?::core::marker::Sized> #rt::Allows<A> for __PbReason {}
    )
}

fn entry_points(signature: &Signature, prefix: &str) -> TokenStream {
    let (span, has_receiver) = (signature.ident.span(), signature.receiver().is_some());
    let entry = |(name, has_extra): (&str, bool)| {
        let (name, receiver) =
            (Ident::new(&format!("{prefix}{name}"), span), has_receiver.then(|| quote!(&self,)));
        let count = signature.inputs.len() + usize::from(has_extra) - usize::from(has_receiver);
        let arguments = vec![code!(span => _: impl ::core::marker::Sized); count];
        code!(span => pub fn #name<__PbResult>(#receiver #(#arguments),*) -> __PbResult where for<'__pb> f64: HasDerivative { loop {} })
    };
    ENTRY_POINTS.into_iter().map(entry).collect()
}
