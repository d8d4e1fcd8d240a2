//! Writes a twin closure: the closure again, which also records its pullback.

use super::recursion::may_call_back;
use super::sweeps::{Sweeps, either_way};
use super::twin::is_small;
use crate::ir::{AdjointOrigin, Capture, Closure};
use crate::names::{self, code};
use crate::syntax::Function;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

pub fn twin_closure(function: &Function, closure: &Closure) -> TokenStream {
    let Closure { moves, inputs, output, captured, body, is_argument, is_block, state, span } =
        closure;
    let (span, rt, tape) = (*span, names::runtime(*span), names::tape());
    let Sweeps { declarations, primal, pull, push, curved, .. } = Sweeps::of(function, body);
    let numbered = |name: &str, count: usize| -> Vec<Ident> {
        (0..count).map(|at| names::numbered(name, at, span)).collect()
    };
    let [sinks, extents, scratches] =
        ["sink", "extent", "scratch"].map(|name| numbered(name, inputs.len()));
    let [value, own, scratch, way, recorder] =
        ["value", "own", "scratch", "way", "recorder"].map(|name| names::local(name, span));
    let (arguments, types): (Vec<_>, Vec<_>) = inputs.iter().cloned().unzip();
    // The outer witnesses get other names, before the inner ones hide them.
    let names = numbered("captured", captured.len());
    let (mut kinds, mut locals, mut parts, mut lent) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, (Capture { kind, adjoint, reference }, name)) in
        captured.iter().zip(&names).enumerate()
    {
        if !matches!(body.tables[*adjoint].origin, AdjointOrigin::Sink) {
            kinds.push(quote!(#kind));
            locals.push(adjoint);
            parts.push(quote!(#rt::part(#rt::Some(&mut *#own), #rt::Captured(#at, #name))));
            continue;
        }
        kinds.push(match reference {
            Some(variable) => code!(span => #rt::probe(&*#variable).opener(&*#variable)),
            None => code!(span => #rt::opener(#kind)),
        });
        lent.push((at, name, adjoint));
    }
    let any = sinks.iter().map(|_| quote!(#rt::Sink<'_, _>));
    let sink_types = quote!((#rt::Sink<'_, #rt::Captures>, #(#any,)*));
    let (keyword, seed, adjoints) =
        (moves.then(|| quote!(move)), body.result, body.sinks.iter().flatten());
    let push = code!(span => let mut #seed = #rt::fresh(); #push #seed);
    let sweep = either_way(function.modes, seed, [pull, push, curved], span);
    let guarded = |statements: TokenStream| match may_call_back(body) {
        true => code!(span => #rt::with_stack(|| { #statements })),
        false => statements,
    };
    let sweep = lent.into_iter().fold(sweep, |sweep, (at, opener, adjoint)| {
        code!(span => #rt::borrowing(#own, #at, #opener, #[inline(always)] |#own, mut #adjoint| #sweep))
    });
    let sweep = guarded(code!(span =>
        let mut #scratch = #rt::None;
        let #own = #own.open_or((), &mut #scratch);
        #(let mut #locals = #rt::take(#parts);)*
        #(
            let mut #scratches = #rt::None;
            let mut #adjoints = #rt::Some(#sinks.open_or(#extents, &mut #scratches));
        )*
        let #value = #sweep;
        #(#rt::carry(#parts, #locals);)*
        #value
    ));
    let given = code!(span => #way, (#own, #(#sinks,)*));
    let sweep = match is_block {
        true => {
            code!(span => #rt::multiversioned_on(#given, #[inline(always)] |#given| { #sweep }))
        }
        false => sweep,
    };
    let inline = is_small(body).then(super::twin::forced);
    let run = guarded(code!(span =>
        let #tape = #recorder.0;
        #(let #arguments = #arguments;)*
        #(let #names = #kinds;)*
        #(let #extents = #rt::probe(&#arguments).extent(&#arguments);)*
        #declarations
        let #value: #output = #primal;
        #recorder.leave_pullback(
            #inline move |#way: #rt::Way<'_, _>, (#own, #(#sinks,)*): #sink_types| { #sweep },
        );
        #value
    ));
    let recorder_type = inferred_recorder(inputs.len(), is_argument.then(|| quote!(_)), span);
    let parameters = code!(span => (#(#arguments,)*): (#(#types,)*), #recorder: #recorder_type);
    let Some(state) = state else { return code!(span => #keyword |#parameters| { #run }) };
    // The witnesses go with the state, so that the closure borrows only what the user's do.
    let kinds = captured.iter().map(|Capture { kind, .. }| quote!(#kind));
    let state = Vec::from_iter(state.iter().map(|name| quote!(#name)).chain(kinds));
    code!(span => (#(#state,)*), #keyword |(#(mut #state,)*), #parameters| {
        let #value = { #run };
        ((#(#state,)*), #value)
    })
}

/// The last parameter of a twin closure with these `arguments`: the types of its seed and of its
/// `count` slots, and then that of its pullback, unless that is a `dyn`.
pub fn recorder_type(count: usize, arguments: TokenStream, span: Span) -> TokenStream {
    let alias = format_ident!("Recorder{count}", span = names::at(span));
    code!(span, rt => #rt::#alias<#arguments>)
}

pub fn inferred_recorder(count: usize, pullback: Option<TokenStream>, span: Span) -> TokenStream {
    let slots = vec![quote!(_); count];
    recorder_type(count, quote!('_, '_, _, #(#slots,)* #pullback), span)
}
