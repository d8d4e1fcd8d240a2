//! The twin: the function again, which also returns its pullback.

use super::callees::{free_twin_name, twin_named};
use super::pullbacks::{pullback, seed_type};
use super::signature::{Signature, closure_parameter};
use super::sinks::Sinks;
use super::sweeps::Sweeps;
use super::{custom, mistakes, places};
use crate::ir::{Body, CallKind, CallOp, Op};
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::roles::{Callable, Role};
use crate::syntax::shapes::constructor_name;
use crate::syntax::{Function, Passing, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, Lifetime, LifetimeParam, Type, parse_quote};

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
            None => Sweeps::of(function, body),
        };
        let (mut pullback, mut pullback_type) = pullback(signature, body, context, &sinks, &sweeps);
        let (Sweeps { items, declarations, primal, .. }, extents) = (sweeps, sinks.extents);
        let lens = lens(signature, body).map(|(lens, lens_type)| {
            pullback = quote!(#rt::Lent(#pullback as #pullback_type, #lens));
            pullback_type = quote!(#rt::Lent<#pullback_type, #lens_type>);
            lens
        });
        let annotation = annotation(signature);
        let statements = code!(span =>
            use #rt::methods::*;
            #items
            let #tape = #call.tape;
            #extents
            #declarations
            let #value #annotation = #primal;
        );
        let result = code!(span => { let #back = #pullback; (#value, #back) });
        Twin::around(signature, statements, result, lens, pullback_type)
    }

    /// The forward twin. Its statements also expect the local `sinks`.
    fn forward(signature: &Signature, body: &Body) -> Self {
        let function = signature.function;
        let (span, tape, rt) =
            (function.ident.span(), names::tape(), names::runtime(function.ident.span()));
        let [call, value, sinks, bend] =
            ["call", "value", "sinks", "bend"].map(|name| names::local(name, span));
        let Sinks { extents, names, read, .. } = Sinks::new(signature, body);
        let Sweeps { items, declarations, primal, push, .. } = match &function.rule {
            Some(rule) => custom::sweeps(signature, body, rule),
            None => Sweeps::fused(function, body),
        };
        let (tangent, tangent_type) = (body.result, seed_type(signature, body));
        let (mut pushed, mut pushed_type) =
            (quote!(#rt::Pushed(#tangent)), quote!(#rt::Pushed<#tangent_type>));
        if let Some((lens, lens_type)) = lens(signature, body) {
            (pushed, pushed_type) =
                (quote!(#rt::Lent(#pushed, #lens)), quote!(#rt::Lent<#pushed_type, #lens_type>));
        }
        let guards = mistakes::guard_each(function, names.iter().map(|sink| quote!(#sink)));
        let annotation = annotation(signature);
        let statements = code!(span =>
            use #rt::methods::*;
            #items
            let (#tape, #bend, (#(#names,)*)) = (#call.tape, #rt::None::<&#rt::Curvature>, #sinks);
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

/// Out of line, the forward twin of a small helper would get its tangents through memory.
pub fn inlining(body: &Body, is_forward: bool) -> TokenStream {
    const MOST_OPERATIONS: usize = 32;
    let ops = || body.tables.segments.iter().flat_map(|segment| &segment.ops);
    let is_leaf = !ops().any(|op| matches!(op, Op::Call(CallOp { kind: CallKind::Other, .. })));
    // A long loop is vectorised better in a function of its own, whose slices cannot overlap.
    let mut loops = body.tables.frames.iter().flat_map(|frame| &frame.repeats);
    if is_forward
        && is_leaf
        && loops.all(|it| it.fixed_count.is_some())
        && ops().count() <= MOST_OPERATIONS
    {
        quote!(#[inline(always)])
    } else {
        quote!(#[inline])
    }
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
    let lent = if *optional { quote!(#value.as_deref()) } else { quote!(#rt::Some(&*#value)) };
    let lens_type = quote!(#rt::Lens<#lifetime, #root, #part, #optional>);
    let lens = code!(span => {
        let #length = #lent.map_or(0, |#value| #rt::Extent::length(#rt::probe(#value).extent(#value)));
        <#lens_type>::new(#tape, move |#sink| { #(let #adjoint = #sink.open(#extent);)* #found })
    });
    Some((lens, lens_type))
}

/// The twin of a free function. It is given that function, which settles the generic arguments.
pub fn of_function(signature: &Signature, body: &Body, is_forward: bool) -> TokenStream {
    let function = signature.function;
    let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
    let call = names::local("call", span);
    // The context's type is a parameter, so that it adds no lifetime to those that elision counts.
    let [context, hidden] =
        ["__PbCall", "__PbResult"].map(|name| Ident::new(name, names::at(span)));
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
        Twin::new(signature, body, Some(&context))
    };
    let (rt, name) = (names::runtime(span), free_twin_name(is_forward, span));
    let call_type = quote!(#rt::Call<#lifetime>);
    // A bound cannot name a generic slot, and a returned closure must not capture the sinks.
    let hides_sinks = types::generic_names(&generics).is_empty() && !types::has_impl_trait(&output);
    let (hidden_pattern, hidden_type, last) = match is_forward && !hides_sinks {
        true => {
            let (pattern, given) = last_parameter(signature, quote!(#context), true, &mut generics);
            (quote!(#call), call_type, quote!(#pattern: #given))
        }
        false => {
            let (pattern, given) = last_parameter(signature, call_type, is_forward, &mut generics);
            (pattern, given, quote!(#call: #context))
        }
    };
    generics.params.push(parse_quote!(#context: #rt::Same<As = #hidden_type>));
    let block = mistakes::guarded(function, quote!(#statements #result));
    let mut written = function.output.clone();
    if types::has_impl_trait(&written) {
        generics.params.push(parse_quote!(#hidden));
        written = parse_quote!(#hidden);
    }
    let inputs = function.parameters.iter().map(|parameter| {
        let mut ty = parameter.ty.clone();
        AsPointers(signature).visit_type_mut(&mut ty);
        ty
    });
    let (output, inline) = (without_sinks(output, function, &generics), inlining(body, is_forward));
    code!(span =>
        #[doc(hidden)]
        #inline
        pub fn #name #generics(self, _: fn(#(#inputs),*) -> #written, #(#parameters,)* #last)
            -> (#output, #pullback_type) where #predicates
        {
            let #hidden_pattern = #rt::Same::same(#call);
            #block
        }
    )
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

/// The closure that a forward twin returns would otherwise keep the caller's tangents borrowed.
fn without_sinks(mut output: Type, function: &Function, own: &Generics) -> Type {
    let sinks = sinks_lifetime();
    if let Type::ImplTrait(closure) = &mut output
        && own.lifetimes().any(|it| it.lifetime == sinks)
    {
        let all = || function.owner.iter().map(|owner| &owner.generics).chain([own]);
        let lifetimes =
            all().flat_map(Generics::lifetimes).map(|it| &it.lifetime).filter(|it| **it != sinks);
        let this =
            function.owner.iter().filter(|owner| owner.self_type.is_none()).map(|_| quote!(Self));
        let names = all().flat_map(types::generic_names);
        closure.bounds.push(parse_quote!(use<#(#lifetimes,)* #(#this,)* #(#names),*>));
    }
    output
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
        true => code!(span => ::core::unreachable!("every implementation has a twin of its own")),
        false => mistakes::guarded(function, quote!(#statements #result)),
    };
    let name = match function.owner {
        Some(_) => twin_named(&function.ident, is_forward),
        None => twin_named(&constructor_name(span), is_forward),
    };
    let call_type = code!(span, rt => #rt::Call<#lifetime, #rt::#mode>);
    let (pattern, given) = last_parameter(signature, call_type, is_forward, &mut generics);
    let output = without_sinks(output, function, &generics);
    code!(span =>
        fn #name #generics(#(#parameters,)* #pattern: #given)
            -> (#output, #pullback_type) where #predicates
        { #block }
    )
}

pub struct Header {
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
    let (function, Header { output, pullback }) = (signature.function, header);
    let (span, lifetime, mut generics) =
        (function.ident.span(), names::tape_lifetime(), function.generics.clone());
    generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime.clone())));
    let types: Vec<&Type> = function.parameters.iter().map(|parameter| &parameter.ty).collect();
    let (parameters, predicates) =
        (signature.declarations(types.iter().copied()), signature.predicates(&generics));
    let (call, mode) = (names::local("call", span), mode_of(function));
    let lead = name.is_none().then(|| code!(span => self, _: fn(#(#types),*) -> #output,));
    let name = name.unwrap_or_else(|| free_twin_name(false, span));
    code!(span, rt =>
        fn #name #generics(#lead #(#parameters,)* #call: #rt::Call<#lifetime, #rt::#mode>) -> (#output, #pullback)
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
            None => visit_mut::visit_type_mut(self, ty),
        }
    }
}
