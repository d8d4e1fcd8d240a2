//! The twin: the function again, which also returns its pullback.

use super::callees::twin_name;
use super::signature::{Signature, closure_parameter, data_of};
use super::sweeps::Sweeps;
use super::{bounds, custom, mistakes, places};
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::roles::{Callable, Role};
use crate::syntax::shapes::constructor_name;
use crate::syntax::{Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, LifetimeParam, Type, parse_quote};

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
        let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
        let (rt, tape) = (names::runtime(span), names::tape());
        let [call, value, back] = ["call", "value", "back"].map(|name| names::local(name, span));
        let Sinks { extents, names: sinks, types: sink_types, opened, closed } =
            Sinks::new(signature, body);
        let Sweeps { items, declarations, forward, backward } = match &function.rule {
            Some(rule) => custom::sweeps(signature, body, rule),
            None => Sweeps::of(body),
        };
        let seed_type = if body.lens.is_some() { quote!(()) } else { signature.output.tangent() };
        let seed = body.result;
        let guards = mistakes::guard_each(
            function,
            sinks.iter().map(|sink| quote!(#sink)).chain([quote!(#seed)]),
        );
        let closure = quote!(
            move |mut #seed: #seed_type, (#(#sinks,)*): (#(#sink_types,)*)| { #guards #opened #backward #closed }
        );
        let calls = quote!(::core::ops::Fn(#seed_type, (#(#sink_types,)*)));
        let (mut pullback_type, mut pullback) = if is_erased(signature, body) {
            (quote!(&#lifetime dyn #calls), quote!(#tape.keep(#closure)))
        } else {
            let generics = function.generics_in_scope();
            let captured = types::generic_names(&generics).into_iter().chain(context);
            (
                quote!(impl #calls + ::core::marker::Copy + use<#lifetime, #(#captured),*>),
                quote!(#rt::after(#[inline(always)] #closure, ())),
            )
        };
        let lens = lens(signature, body).map(|(lens, lens_type)| {
            pullback = quote!(#rt::Lent(#pullback as #pullback_type, #lens));
            pullback_type = quote!(#rt::Lent<#pullback_type, #lens_type>);
            lens
        });
        let output = signature.twin_output.clone();
        let annotation = (!types::has_impl_trait(&output)).then(|| quote!(: #output));
        let mut generics = signature.twin_generics.clone();
        generics.params.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime)));
        Twin {
            parameters: signature.declarations(&signature.twin_inputs),
            predicates: signature.predicates(&generics),
            statements: code!(span =>
                use #rt::methods::*;
                #items
                let #tape = #call.tape;
                #extents
                #declarations
                let #value #annotation = #forward;

            ),
            generics,
            result: code!(span => { let #back = #pullback; (#value, #back) }),
            lens,
            output,
            pullback_type,
        }
    }
}

/// The lens of a function that returns a `&mut`, and its type.
fn lens(signature: &Signature, body: &Body) -> Option<(TokenStream, TokenStream)> {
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

/// An opaque type cannot contain itself, and it would keep a type parameter's borrows alive.
fn is_erased(signature: &Signature, body: &Body) -> bool {
    let function = signature.function;
    let generics = function.generics_in_scope();
    body.may_recurse
        || function.rule.is_some()
        || function.parameters.iter().any(|it| it.role.callable().is_some())
        || !matches!(function.result, Role::Data)
        || function.owner.as_ref().is_some_and(|it| matches!(it.kind, OwnerKind::Standard))
            && function.ident == "from"
        || function.owner.as_ref().is_some_and(Owner::fixes_signatures)
        || generics.type_params().any(|generic| !bounds::is_a_float(&generic.ident, &generics))
}

/// How the pullback receives the adjoints of the arguments.
#[derive(Default)]
struct Sinks {
    /// Statements of the forward sweep.
    extents: TokenStream,
    names: Vec<Ident>,
    types: Vec<TokenStream>,
    /// Statements for the start and the end of the reverse sweep.
    opened: TokenStream,
    closed: TokenStream,
}

impl Sinks {
    fn new(signature: &Signature, body: &Body) -> Self {
        let span = signature.function.ident.span();
        let (mut all, rt) = (Sinks::default(), names::runtime(span));
        for (position, parameter) in signature.function.parameters.iter().enumerate() {
            let [sink, extent, scratch] =
                ["sink", "extent", "scratch"].map(|name| names::numbered(name, position, span));
            let slot = signature.slot(position);
            if let Some(adjoint) = body.sinks[position] {
                let data = data_of(parameter);
                let zero = quote!(let mut #scratch = <#slot as #rt::Slot>::zero(););
                all.extents.extend(match parameter.role {
                    Role::Data => quote!(let #extent = #rt::probe(#data).extent(#data);),
                    _ => quote!(let #extent = ();),
                });
                all.opened.extend(match (&parameter.role, parameter.passing) {
                    // How many items there were is known only once they have been used.
                    (Role::Items(_), _) => {
                        all.closed.extend(quote!(#rt::Gathered::deliver(#scratch, #sink);));
                        quote!(#zero let mut #adjoint = #rt::Some(&mut #scratch);)
                    }
                    (Role::Callable(_), _) | (_, Passing::Mutable) => quote! {
                        #zero let mut #adjoint = #rt::Some(#sink.open_or(#extent, &mut #scratch));
                    },
(_, Passing::Value) => {
    all.closed.extend(quote!(#sink.flush(#scratch);));
    quote!(#zero let mut #sink = #sink; let mut #adjoint = #sink.stage(#extent, &mut #scratch);)
}
_ => quote!(let mut #adjoint = #sink.open(#extent);),
                });
            }
            all.types.push(quote!(#rt::Sink<'_, #slot>));
            all.names.push(sink);
        }
        all
    }
}

/// The twin of a free function. It is given that function, which settles the generic arguments.
pub fn of_function(signature: &Signature, body: &Body) -> TokenStream {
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
    } = Twin::new(signature, body, Some(&context));
    let rt = names::runtime(span);
    generics.params.push(parse_quote!(#context: ::core::convert::Into<#rt::Call<#lifetime>>));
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
    code!(span =>
        #[doc(hidden)]
        #[inline]
        pub fn twin #generics(self, _: fn(#(#inputs),*) -> #written, #(#parameters,)* #call: #context)
            -> (#output, #pullback_type) where #predicates
        {
            let #call: #rt::Call = ::core::convert::Into::into(#call);
#block } )
}

/// The twin of a method, without its visibility.
pub fn of_method(signature: &Signature, body: &Body, is_declared_only: bool) -> TokenStream {
    let function = signature.function;
    let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
    let call = names::local("call", span);
    let Twin {
        generics, parameters, predicates, statements, output, result, pullback_type, ..
    } = Twin::new(signature, body, None);
    let mode = match function.receiver().map(|receiver| receiver.passing) {
        Some(Passing::Mutable) => quote!(Writes),
        Some(Passing::Value) => quote!(Takes),
        _ => quote!(Reads),
    };
    let block = match is_declared_only {
        true => code!(span => ::core::unreachable!("every implementation has a twin of its own")),
        false => mistakes::guarded(function, quote!(#statements #result)),
    };
    let name = match function.owner {
        Some(_) => twin_name(&function.ident),
        None => twin_name(&constructor_name(span)),
    };
    code!(span, rt =>
        fn #name #generics(#(#parameters,)* #call: #rt::Call<#lifetime, #rt::#mode>)
            -> (#output, #pullback_type) where #predicates
        { #block }
    )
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
