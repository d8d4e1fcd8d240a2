//! Puts a twin together as a function, a method, or the twin of an entry point.

use super::callees::{free_twin_name, twin_named};
use super::signature::{Signature, closure_parameter};
use super::twin::{Twin, inlining};
use super::{direct, mistakes, recursion};
use crate::ir::Body;
use crate::library::arrays;
use crate::library::paths::constructor_name;
use crate::names::{self, code};
use crate::syntax::roles::{Callable, Role};
use crate::syntax::{Function, Passing, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    CapturedParam, GenericParam, Generics, Lifetime, LifetimeParam, Type, TypeParamBound,
    parse_quote,
};

/// The twin of a free function. It is given that function, which settles the generic arguments.
pub fn of_function(signature: &Signature, body: &Body, is_forward: bool) -> TokenStream {
    let direct = direct::signature(signature, body).filter(|_| !is_forward);
    let (function, signature) = (signature.function, direct.as_ref().unwrap_or(signature));
    let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
    let call = names::local("call", span);
    // The context's type is a parameter, so that it adds no lifetime to those that elision counts.
    let [context, hidden] =
        ["__PbCall", "__PbResult"].map(|name| Ident::new(name, names::at(span)));
    // It is dear to check, but a caller that spells out generic arguments counts on it.
    // A returned iterator would capture it, and the tape with it.
    let has_context = (signature.may_borrow() || !signature.twin_generics.params.is_empty())
        && !matches!(function.result, Role::Items(_));
    let Twin {
        mut generics,
        parameters,
        predicates,
        statements,
        output,
        result,
        pullback_type,
        ..
    } = if is_forward {
        Twin::forward(signature, body)
    } else {
        Twin::new(signature, body, has_context.then_some(&context))
    };
    let (rt, name) = (names::runtime(span), free_twin_name(is_forward, span));
    let call_type = quote!(#rt::Call<#lifetime>);
    // A bound cannot name a generic slot, and a returned closure must not capture the sinks.
    let hides_sinks = types::generic_names(&generics).is_empty() && !types::has_impl_trait(&output);
    let reveal = |pattern: TokenStream, ty: TokenStream, generics: &mut Generics| {
        generics.params.push(parse_quote!(#context: #rt::Same<As = #ty>));
        code!(span => let #pattern = #rt::Same::same(#call);)
    };
    let (last, revealed) = if direct.is_some() {
        // The closure's pullback has taken the place of the context among the generic arguments.
        let revealed = code!(span => let #call = #rt::Same::same(#call););
        (quote!(#call: impl #rt::Same<As = #call_type>), Some(revealed))
    } else if !has_context {
        let (pattern, given) = last_parameter(signature, call_type, is_forward, &mut generics);
        (quote!(#pattern: #given), None)
    } else if is_forward && !hides_sinks {
        let (pattern, given) = last_parameter(signature, quote!(#context), true, &mut generics);
        (quote!(#pattern: #given), Some(reveal(quote!(#call), call_type, &mut generics)))
    } else {
        let (pattern, given) = last_parameter(signature, call_type, is_forward, &mut generics);
        (quote!(#call: #context), Some(reveal(pattern, given, &mut generics)))
    };
    let block = block(signature, body, quote!(#statements #result));
    let mut inputs = Vec::from_iter(function.parameters.iter().map(|it| it.ty.clone()));
    inputs.iter_mut().for_each(|ty| AsPointers(signature).visit_type_mut(ty));
    let mut written = function.output.clone();
    if function.has_hidden_output() {
        generics.params.push(parse_quote!(#hidden));
        written = parse_quote!(#hidden);
        // In edition 2024 it captures every lifetime, so no one type could stand for it under all.
        for ty in &mut inputs {
            arrays::show_lifetimes(ty);
            types::name_lifetimes(ty, &mut generics);
        }
    }
    let (output, inline) = (with_captures(output, function, &generics), inlining(function, body));
    // A function with target features is no safe pointer. The twin never calls it.
    let unchecked = (!function.target_features.is_empty()).then(|| quote!(unsafe));
    code!(span =>
        #[doc(hidden)]
        #inline
        pub fn #name #generics(self, _: #unchecked fn(#(#inputs),*) -> #written, #(#parameters,)* #last)
            -> (#output, #pullback_type) where #predicates
        { #revealed #block }
    )
}

fn block(signature: &Signature, body: &Body, statements: TokenStream) -> TokenStream {
    mistakes::guarded(signature.function, recursion::guarded(signature, body, statements))
}

/// The pattern and the type of a twin's last parameter. A forward twin has its sinks there too.
fn last_parameter(
    signature: &Signature,
    call_type: TokenStream,
    is_forward: bool,
    generics: &mut Generics,
) -> (TokenStream, TokenStream) {
    let span = signature.function.ident.span();
    let ([call, sinks], rt) =
        (["call", "sinks"].map(|name| names::local(name, span)), names::runtime(span));
    if !is_forward {
        return (quote!(#call), call_type);
    }
    let lifetime = sinks_lifetime();
    generics.params.insert(1, parse_quote!(#lifetime));
    let slots = (0..signature.parameters.len()).map(|at| signature.slot(at));
    (quote!((#call, #sinks)), quote!((#call_type, (#(#rt::Sink<#lifetime, #slots>,)*))))
}

fn sinks_lifetime() -> Lifetime {
    Lifetime::new("'__pb_sinks", Span::call_site())
}

/// Says what the opaque result of a twin captures. A closure would otherwise keep the caller's tangents
/// borrowed, and an iterator the tape. The user's own `use<..>` lacks the twin's parameters.
fn with_captures(mut output: Type, function: &Function, own: &Generics) -> Type {
    let Some(opaque) = opaque_part(&mut output) else { return output };
    let (sinks, tape) = (sinks_lifetime(), names::tape_lifetime());
    let is_iterator = matches!(function.result, Role::Items(_));
    let (written, bounds): (Vec<_>, Vec<_>) = opaque
        .bounds
        .iter()
        .cloned()
        .partition(|it| matches!(it, TypeParamBound::PreciseCapture(_)));
    let all = || function.owner.iter().map(|owner| &owner.generics).chain([own]);
    let mut lifetimes: Vec<Lifetime> = match written.first() {
        Some(TypeParamBound::PreciseCapture(written)) => {
            let lifetimes = written.params.iter().filter_map(|it| match it {
                CapturedParam::Lifetime(it) => Some(it.clone()),
                _ => None,
            });
            lifetimes.chain([tape.clone()]).collect()
        }
        _ if is_iterator || own.lifetimes().any(|it| it.lifetime == sinks) => {
            all().flat_map(Generics::lifetimes).map(|it| it.lifetime.clone()).collect()
        }
        _ => return output,
    };
    lifetimes.retain(|it| *it != sinks && !(is_iterator && *it == tape));
    let this =
        function.owner.iter().filter(|owner| owner.self_type.is_none()).map(|_| quote!(Self));
    let names = all().flat_map(types::generic_names);
    opaque.bounds = parse_quote!(#(#bounds +)* use<#(#lifetimes,)* #(#this,)* #(#names),*>);
    output
}

/// The `impl Trait` that a twin's result is, or is a wrapper of.
fn opaque_part(output: &mut Type) -> Option<&mut syn::TypeImplTrait> {
    match output {
        Type::ImplTrait(opaque) => Some(opaque),
        Type::Path(wrapper) => match &mut wrapper.path.segments.last_mut()?.arguments {
            syn::PathArguments::AngleBracketed(list) => match list.args.first_mut()? {
                syn::GenericArgument::Type(Type::ImplTrait(opaque)) => Some(opaque),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

/// The twin of a method, without its visibility.
pub fn of_method(
    signature: &Signature,
    body: &Body,
    is_declared_only: bool,
    is_forward: bool,
) -> TokenStream {
    let function = signature.function;
    let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
    let Twin {
        mut generics,
        parameters,
        predicates,
        statements,
        output,
        result,
        pullback_type,
        ..
    } = if is_forward { Twin::forward(signature, body) } else { Twin::new(signature, body, None) };
    let mode = mode_of(function);
    let block = match is_declared_only {
        true => {
            let never =
                code!(span => ::core::unreachable!("every implementation has a twin of its own"));
            match function.result {
                // An `impl Trait` needs some type.
                Role::Items(_) => {
                    code!(span, rt => (#rt::constant_steps(::core::iter::empty()), #never))
                }
                _ => never,
            }
        }
        false => block(signature, body, quote!(#statements #result)),
    };
    let name = match function.owner {
        Some(_) => twin_named(&function.ident, is_forward),
        None => twin_named(&constructor_name(span), is_forward),
    };
    let call_type = code!(span, rt => #rt::Call<#lifetime, #rt::#mode>);
    let (pattern, given) = last_parameter(signature, call_type, is_forward, &mut generics);
    let output = with_captures(output, function, &generics);
    code!(span =>
        fn #name #generics(#(#parameters,)* #pattern: #given)
            -> (#output, #pullback_type) where #predicates
        { #block }
    )
}

/// The parameter that an entry point has after the function's.
pub struct Extra {
    pub name: Ident,
    pub ty: TokenStream,
}

impl ToTokens for Extra {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Extra { name, ty } = self;
        tokens.extend(quote!(#name: #ty));
    }
}

pub struct Header {
    pub extra: Option<Extra>,
    pub output: TokenStream,
    pub pullback: TokenStream,
}

/// The twin of an entry point, without its visibility. Only that of a method has its own `name`.
pub fn of_entry(
    signature: &Signature,
    name: Option<Ident>,
    header: Header,
    body: TokenStream,
) -> TokenStream {
    let (function, Header { extra, output, pullback }) = (signature.function, header);
    let (span, lifetime, mut generics) =
        (function.ident.span(), names::tape_lifetime(), function.generics.clone());
    generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime.clone())));
    let types: Vec<&Type> = function.parameters.iter().map(|parameter| &parameter.ty).collect();
    let (parameters, predicates) =
        (signature.declarations(types.iter().copied()), signature.predicates(&generics));
    let (call, mode) = (names::local("call", span), mode_of(function));
    let (extra_type, extra) = (extra.iter().map(|extra| &extra.ty), extra.iter());
    let lead =
        name.is_none().then(|| code!(span => self, _: fn(#(#types,)* #(#extra_type)*) -> #output,));
    let name = name.unwrap_or_else(|| free_twin_name(false, span));
    code!(span, rt =>
        fn #name #generics(#lead #(#parameters,)* #(#extra,)* #call: #rt::Call<#lifetime, #rt::#mode>) -> (#output, #pullback)
        where #predicates
        { #body }
    )
}

fn mode_of(function: &Function) -> TokenStream {
    match function.receiver().map(|receiver| receiver.passing) {
        Some(Passing::Mutable) => quote!(Writes),
        Some(Passing::Value) => quote!(Takes),
        _ => quote!(Reads),
    }
}

/// The function itself is given no closure, so any type with the right signature will do.
struct AsPointers<'a>(&'a Signature<'a>);

impl VisitMut for AsPointers<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match closure_parameter(self.0.function, ty) {
            Some(Callable { inputs, output, .. }) => {
                *ty = parse_quote!(fn(#(#inputs),*) -> #output)
            }
            None if let Type::Path(name) = &*ty
                && let Some(source) =
                    name.path.get_ident().and_then(|it| self.0.source_named(it)) =>
            {
                *ty = parse_quote!(#source::Plain)
            }
            None => visit_mut::visit_type_mut(self, ty),
        }
    }
}
