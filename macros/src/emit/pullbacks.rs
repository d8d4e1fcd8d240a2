//! What a function's twin returns beside its value, and the type of that.

use super::signature::Signature;
use super::sinks::Sinks;
use super::sweeps::{Sweeps, either_way};
use super::{bounds, mistakes, recursion};
use crate::ir::Body;
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::roles::Role;
use crate::syntax::{Function, Parameter, Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A function that returns a `&mut` has a lens in place of a seed.
pub fn seed_type(signature: &Signature, body: &Body) -> TokenStream {
    if body.lens.is_some() { quote!(()) } else { signature.output.tangent() }
}

/// `context` is a type parameter for the twin's last argument, if that has one.
pub fn pullback(
    signature: &Signature,
    body: &Body,
    context: Option<&Ident>,
    sinks: &Sinks,
    sweeps: &Sweeps,
) -> (TokenStream, TokenStream) {
    let (function, seed, seed_type) = (signature.function, body.result, seed_type(signature, body));
    let (span, lifetime, tape) = (function.ident.span(), names::tape_lifetime(), names::tape());
    let (
        Sinks { names, types, opened, closed, read, .. },
        Sweeps { record, pull, push, curved, .. },
    ) = (sinks, sweeps);
    let (rt, order) = (names::runtime(span), function.modes.order());
    let guard = |with_seed: bool| {
        let locals = names.iter().map(|sink| quote!(#sink)).chain(with_seed.then(|| quote!(#seed)));
        mistakes::guard_each(function, locals)
    };
    let [pull, curved] = [pull, curved].map(|sweep| {
        let guards = guard(true);
        quote!(#guards #opened #sweep #closed)
    });
    let pull = match skips_zero_seed(function, body) {
        true => quote!(if #seed != 0.0 { #pull }),
        false => pull,
    };
    let guards = guard(false);
    let push = quote!(let mut #seed = <#seed_type as #rt::Slot>::zero(); #guards #read #push #seed);
    let (given, sinks) = (quote!((#(#names,)*): (#(#types,)*)), quote!((#(#types,)*)));
    let [way, second_order, curvature] =
        ["way", "second_order", "curvature"].map(|name| names::local(name, span));
    let (captured, forced) = (captured(function, context), super::twin::forced());
    let reverse = quote!(move |mut #seed: #seed_type, #given| { #pull });
    let calls = quote!(::core::ops::Fn(#seed_type, #sinks));
    // What is called through a `dyn` cannot be inlined into its caller's copy for wider vectors.
    let kept = |sweep: TokenStream, first: TokenStream| {
        let [inner, second] = ["inner", "second"].map(|name| names::local(name, span));
        let is_wide = may_loop(function, body) && !calls_itself(function, body);
        let (sweep, mut run) = match is_wide {
            true => (quote!(#forced #sweep), quote!(#rt::multiversioned(&#inner, #way, #second))),
            false if recursion::may_call_back(body) => (sweep, quote!(#inner(#way, #second))),
            false => return quote!(#tape.keep(#sweep)),
        };
        if recursion::may_call_back(body) {
            run = quote!(#rt::with_stack(|| #run));
        }
        quote!(#tape.keep(match (#sweep,) { (#inner,) => move |#way: #first, #second: #sinks| #run }))
    };
    match (function.modes, is_erased(signature, body)) {
        (Modes::Reverse, true) if is_thin(function) => {
            let (sweep, ty) = (
                kept(reverse, seed_type.clone()),
                quote!(#rt::Thin<#lifetime, dyn #calls + #lifetime>),
            );
            (quote!(<#ty>::new(#sweep, #tape)), ty)
        }
        (Modes::Reverse, true) => (kept(reverse, seed_type.clone()), quote!(&#lifetime dyn #calls)),
        (Modes::Reverse, false) => (
            quote!(#rt::after(#forced #reverse, ())),
            quote!(impl #calls + ::core::marker::Copy + #captured),
        ),
        (modes, true) => {
            let sweep = either_way(modes, seed, [pull, push, curved], span);
            let calls = quote!(&#lifetime dyn ::core::ops::Fn(#rt::Way<'_, #seed_type>, #sinks) -> #rt::Option<#seed_type>);
            let first = quote!(#rt::Way<'_, #seed_type>);
            let sweep = kept(quote!(move |#way: #first, #given| #sweep), first);
            (
                code!(span => #rt::Swept::<#calls, #order>(#sweep)),
                quote!(#rt::Swept<#calls, #order>),
            )
        }
        (modes, false) => {
            let (first_order, curved) = match modes {
                Modes::Second => (None, curved),
                _ => (
                    Some(quote!(let #second_order: #rt::SecondOrder<'_> = #rt::None;)),
                    TokenStream::new(),
                ),
            };
            let sweeps = [
                reverse,
                quote!(move |#given, #second_order: #rt::SecondOrder<'_>| { #first_order #push }),
                quote!(move |mut #seed: #seed_type, #given, #curvature: &#rt::Curvature| { #curved }),
            ];
            let (orders, sinks) = (1..=order, (0..names.len()).map(|at| signature.slot(at)));
            let records = [record; 3];
            (
                code!(span => #rt::Sweeps::<_, _, _, _, #order>(
                    #record, #(#rt::given(&#records, #[inline(always)] move |#records| #rt::after(#forced #sweeps, ()))),*
                )),
                quote!(impl for<'__pb> #rt::Pullback<#seed_type, (#(#rt::Sink<'__pb, #sinks>,)*)> #(+ #rt::Supports<#orders>)* + #captured),
            )
        }
    }
}

/// Whether it is free to have the runtime's `Thin` for a pullback.
fn is_thin(function: &Function) -> bool {
    let is_own = |it: &Owner| matches!(it.kind, OwnerKind::Inherent);
    function.owner.as_ref().is_none_or(is_own) && !function.is_checkpoint
}

/// By the zero rule such a sweep adds nothing, and after a `max` it is common. The test is worth its
/// branch if there is a loop, and shows nowhere if that only does arithmetic.
fn skips_zero_seed(function: &Function, body: &Body) -> bool {
    let only_adds =
        |it: &Parameter| it.passing != Passing::Mutable && matches!(it.role, Role::Data);
    body.tables[body.result].ty.float().is_some()
        && body.tables.frames.len() > 1
        && body.tables.calls().all(|call| call.float.is_some())
        && function.parameters.iter().all(only_adds)
        && function.rule.is_none()
}

/// The bound of an opaque type that borrows only the tape.
pub fn captured(function: &Function, context: Option<&Ident>) -> TokenStream {
    let (generics, lifetime) = (function.generics_in_scope(), names::tape_lifetime());
    let names = types::generic_names(&generics).into_iter().chain(context);
    quote!(use<#lifetime, #(#names),*>)
}

/// Whether it has a loop, or a slice that a callee could loop over.
pub fn may_loop(function: &Function, body: &Body) -> bool {
    body.tables.frames.len() > 1
        || function.parameters.iter().any(|it| matches!(it.data_type(), syn::Type::Slice(_)))
}

/// Each call then tends to do too little to repay the choice of a copy.
fn calls_itself(function: &Function, body: &Body) -> bool {
    body.tables
        .calls()
        .filter_map(|call| call.twin())
        .any(|twin| twin.of.name() == Some(&function.ident))
}

/// An opaque type cannot contain itself, and it would keep a type parameter's borrows alive.
pub fn is_erased(signature: &Signature, body: &Body) -> bool {
    let function = signature.function;
    let generics = function.generics_in_scope();
    body.may_recurse
        || function.rule.is_some()
        || function.is_checkpoint
        || function.parameters.iter().any(|it| it.role.callable().is_some() || it.is_stepped)
        || !matches!(function.result, Role::Data)
        || function.owner.as_ref().is_some_and(|it| matches!(it.kind, OwnerKind::Standard))
            && Name::of(&function.ident) == Name::from
        || function.owner.as_ref().is_some_and(Owner::fixes_signatures)
        || generics.type_params().any(|generic| !bounds::is_a_float(&generic.ident, &generics))
}
