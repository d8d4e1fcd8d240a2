//! The twin: the function again, which also returns its pullback.

use super::pullbacks::{pullback, seed_type};
use super::signature::Signature;
use super::sinks::Sinks;
use super::sweeps::Sweeps;
use super::{checkpoints, custom, mistakes, places, recursion, views};
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::roles::Role;
use crate::syntax::{Function, Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, LifetimeParam, Type};

/// The pieces of a twin, to be put together as the place that it goes to demands.
pub struct Twin {
    pub generics: Generics,
    pub parameters: Vec<TokenStream>,
    pub predicates: TokenStream,
    /// They expect the local `call`, and declare `value`.
    pub statements: TokenStream,
    /// That value with its pullback.
    pub result: TokenStream,
    /// If it returns a `&mut`, a part of the pullback.
    pub lens: Option<TokenStream>,
    pub output: Type,
    pub pullback_type: TokenStream,
}

impl Twin {
    /// `context` is a type parameter for the last argument, if that has one.
    pub fn new(signature: &Signature, body: &Body, context: Option<&Ident>) -> Self {
        let function = signature.function;
        let span = function.ident.span();
        let (rt, tape) = (names::runtime(span), names::tape());
        let [call, value, back] = ["call", "value", "back"].map(|name| names::local(name, span));
        let sinks = Sinks::new(signature, body);
        let sweeps = match &function.rule {
            Some(rule) => custom::sweeps(signature, body, rule),
            None => Sweeps::of(function, body).with_room(function, body),
        };
        let (mut pullback, mut pullback_type) = pullback(signature, body, context, &sinks, &sweeps);
        let (Sweeps { items, declarations, primal, .. }, extents) = (sweeps, sinks.extents);
        let lens = lens(signature, body).map(|(lens, lens_type)| {
            pullback = quote!(#rt::Lent(#pullback as #pullback_type, #lens));
            pullback_type = quote!(#rt::Lent<#pullback_type, #lens_type>);
            lens
        });
        if !function.is_checkpoint {
            (pullback, pullback_type) =
                views::beside((pullback, pullback_type), signature, body, context, false);
        }
        let annotation = annotation(signature);
        let statements = code!(span =>
            use #rt::methods::*;
            #items
            let #tape = #call.tape;
            #extents
            #declarations
            let #value #annotation = #primal;
        );
        // Inside the check of the stack, the twin's signature does not coerce it.
        let erased = recursion::checks_stack(signature, body).then(|| quote!(: #pullback_type));
        let result = code!(span => { let #back #erased = #pullback; (#value, #back) });
        let twin = Twin::around(signature, statements, result, lens, pullback_type);
        if !function.is_checkpoint {
            return twin;
        }
        let twin = checkpoints::recomputing(signature, twin);
        let (result, given) = (twin.result, (quote!(#back), twin.pullback_type));
        let (pullback, pullback_type) = views::beside(given, signature, body, context, false);
        let result = code!(span => match (#result) { (#value, #back) => (#value, #pullback) });
        Twin { result, pullback_type, ..twin }
    }

    /// The forward twin. Its statements also expect the local `sinks`.
    pub fn forward(signature: &Signature, body: &Body) -> Self {
        let function = signature.function;
        let (span, tape, rt) =
            (function.ident.span(), names::tape(), names::runtime(function.ident.span()));
        let [call, value, sinks, second_order] =
            ["call", "value", "sinks", "second_order"].map(|name| names::local(name, span));
        let Sinks { extents, names, read, .. } = Sinks::new(signature, body);
        let Sweeps { items, declarations, primal, push, .. } = match &function.rule {
            Some(rule) => custom::sweeps(signature, body, rule),
            None => Sweeps::fused(function, body).with_room(function, body),
        };
        let (tangent, tangent_type) = (body.result, seed_type(signature, body));
        let (mut pushed, mut pushed_type) =
            (quote!(#rt::Pushed(#tangent)), quote!(#rt::Pushed<#tangent_type>));
        if let Some((lens, lens_type)) = lens(signature, body) {
            (pushed, pushed_type) =
                (quote!(#rt::Lent(#pushed, #lens)), quote!(#rt::Lent<#pushed_type, #lens_type>));
        }
        (pushed, pushed_type) = views::beside((pushed, pushed_type), signature, body, None, true);
        let guards = mistakes::guard_each(function, names.iter().map(|sink| quote!(#sink)));
        let annotation = annotation(signature);
        let statements = code!(span =>
            use #rt::methods::*;
            #items
            let (#tape, #second_order, (#(#names,)*)) = (#call.tape, #rt::None::<&#rt::Curvature>, #sinks);
            #extents #guards #read
            let mut #tangent = <#tangent_type as #rt::Slot>::zero();
            #declarations
            let #value #annotation = #primal;
            #push
        );
        Twin::around(
            signature,
            statements,
            code!(span => { let #sinks = #pushed; (#value, #sinks) }),
            None,
            pushed_type,
        )
    }

    fn around(
        signature: &Signature,
        statements: TokenStream,
        result: TokenStream,
        lens: Option<TokenStream>,
        pullback_type: TokenStream,
    ) -> Self {
        let mut generics = signature.twin_generics.clone();
        generics
            .params
            .insert(0, GenericParam::Lifetime(LifetimeParam::new(names::tape_lifetime())));
        Twin {
            parameters: signature.declarations(&signature.twin_inputs),
            predicates: signature.predicates(&generics),
            generics,
            statements,
            result,
            lens,
            output: signature.twin_output.clone(),
            pullback_type,
        }
    }
}

fn annotation(signature: &Signature) -> Option<TokenStream> {
    let output = &signature.twin_output;
    (!types::has_impl_trait(output)).then(|| quote!(: #output))
}

/// Out of line, the twin of a small helper would pass its tangents or its record through memory.
pub fn inlining(function: &Function, body: &Body) -> TokenStream {
    if let Some(written @ syn::Meta::List(_)) = &function.inlining {
        return function.with_features(quote!(#[#written]));
    }
    function.with_features(if function.is_definition {
        let forced = forced();
        quote!(#[cfg_attr(debug_assertions, inline)] #forced)
    } else if is_small(body) {
        quote!(#[inline(always)])
    } else {
        quote!(#[inline])
    })
}

/// Unoptimised, each caller would only get a copy of all that lies below it.
pub fn forced() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

pub fn is_small(body: &Body) -> bool {
    const MOST_OPERATIONS: usize = 32;
    let operations: usize = body.tables.segments.iter().map(|segment| segment.ops.len()).sum();
    // A long loop is vectorised better in a function of its own, whose slices cannot overlap.
    let mut loops = body.tables.frames.iter().flat_map(|frame| &frame.repeats);
    recursion::is_leaf(body)
        && loops.all(|it| it.fixed_count.is_some())
        && operations <= MOST_OPERATIONS
}

/// Whether each twin that the function has is a forward one.
pub fn kinds(function: &Function) -> impl Iterator<Item = bool> {
    [false].into_iter().chain((function.modes > Modes::Reverse).then_some(true))
}

/// The lens of a function that returns a `&mut`, and its type.
pub(super) fn lens(signature: &Signature, body: &Body) -> Option<(TokenStream, TokenStream)> {
    let function = signature.function;
    let (place, Role::Lent { optional, .. }, at) =
        (body.lens.as_ref()?, &function.result, function.lender()?)
    else {
        return None;
    };
    let (span, tape, lifetime) = (function.output.span(), names::tape(), names::tape_lifetime());
    let [sink, extent] = ["sink", "extent"].map(|name| names::numbered(name, at, span));
    let ([value, length], rt) =
        (["value", "length"].map(|name| names::local(name, span)), names::runtime(span));
    let (root, part, adjoint) =
        (signature.slot(at), &signature.output.slot, body.sinks[at].into_iter());
    let pass = if function.parameters[at].passing == Passing::Mutable {
        quote!(written_sink)
    } else {
        quote!(sink)
    };
    let found = places::visit_once(
        &body.tables,
        place,
        span,
        &|place| code!(span => #rt::#pass::<_, #part>(#place).open(#length)),
    );
    let mut found = quote!({ #(let #adjoint = #sink.open(#extent);)* #found });
    if body.may_recurse {
        found = code!(span => #rt::with_stack(move || #found));
    }
    let lent = if *optional { quote!(#value.as_deref()) } else { quote!(#rt::Some(&*#value)) };
    let lens_type = quote!(#rt::Lens<#lifetime, #root, #part, #optional>);
    let lens = code!(span => {
        let #length = #lent.map_or(0, |#value| #rt::Extent::length(#rt::probe(#value).extent(#value)));
        <#lens_type>::new(#tape, move |#sink| #found)
    });
    Some((lens, lens_type))
}
