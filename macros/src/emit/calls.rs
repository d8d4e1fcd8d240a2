//! Writes the call of a twin, behind a gate if its arguments may turn out to hold no derivative.

use super::callees::{Twin, free_twin_name, twin_named, twin_of};
use super::fused::Handed;
use crate::hir::ExprPath;
use crate::ir::{self, CallOp, Gate, Of};
use crate::library::paths::{self, last_name, owner_name};
use crate::names::{self, code};
use crate::syntax::options::Modes;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// If it is `handed` tangents, the forward twin is called.
/// `then` runs once the pullback's slot is set.
pub fn call(
    call: &CallOp,
    twin: &ir::Twin,
    arguments: &[TokenStream],
    curving: Option<TokenStream>,
    handed: Option<&Handed>,
    then: TokenStream,
) -> TokenStream {
    let (
        &CallOp { ref wanted, pullback, span, .. },
        &ir::Twin { result, lens, ref gate, is_discarded, is_guarded, ref spoilers, .. },
    ) = (call, twin);
    let (rt, tape) = (names::runtime(span), names::local("tape", span));
    let (first, rest) = (arguments.first(), arguments.get(1..).unwrap_or_default());
    let mut checks = TokenStream::new();
    let is_forward = handed.is_some();
    let context = |context: TokenStream| match handed {
        Some(Handed { sinks, .. }) => {
            let viewed = call.sole_view().and(call.lender).into_iter();
            code!(span => (#context #(.viewing(#viewed))*, #sinks))
        }
        None => quote!(#context #curving),
    };
    let as_written = |plain: TokenStream| match handed {
        Some(Handed { waiting, .. }) => code!(span => #rt::after(#plain, { #waiting })),
        None => plain,
    };
    // After an error in the proofs, rustc would guess at the type of what is made of an untyped value.
    let guarded = |value: TokenStream| {
        let compiles = names::compiles(span);
        if is_guarded { code!(span => #compiles.pass(#value)) } else { value }
    };
    let shut = || guarded(code!(span => #rt::Shut));
    let twin = match &twin.of {
        Of::Function(path) => {
            let Twin { owner, generics, function, .. } = twin_of(path, arguments.len(), span);
            let (twin, context) = (
                free_twin_name(is_forward, span),
                context(code!(span => <#rt::Call>::new(#tape, #wanted))),
            );
            code!(span => #owner.#twin #generics(#function, #(#arguments,)* #context))
        }
        Of::FloatMethod(float, name) => {
            let (twin, context) =
                (twin_named(name, false), code!(span => <#rt::Call>::new(#tape, #wanted)));
            code!(span => <#float as #rt::FloatRules>::#twin(#(#arguments,)* #context #curving))
        }
        Of::Closure => {
            let room = code!(span => { #pullback = #rt::Back::default(); &mut #pullback });
            code!(span => (#first((#(#rest,)*), #rt::recorder(#tape, #room)), #pullback))
        }
        Of::Method { name, generics, mode, only_reads } => {
            let located = names::numbered("type", mode.0, span);
            checks.extend(only_reads.then(|| code!(span => #rt::leaves_receiver(#located);)));
            for &(inner, span) in spoilers {
                let inner = match inner {
                    Some(inner) => names::numbered("type", inner.0, span).into_token_stream(),
                    None => code!(span, rt => #rt::kind::<#rt::Writes>()),
                };
                checks.extend(code!(span, rt => #rt::keeps_receiver(#mode, #inner);));
            }
            let (twin, context) = (
                twin_named(name, is_forward),
                context(code!(span => #rt::Call::of(#mode, #tape, #wanted))),
            );
            let on = |receiver: &dyn ToTokens| code!(span => #receiver.#twin #generics(#(#rest,)* #context));
            match gate {
                None => on(&first),
                Some(gate) => {
                    let stand_in =
                        stand_in(&twin, Some(quote!(self: Self,)), rest.len(), is_forward, span);
                    let plain = as_written(code!(span => #first.#name(#(#rest),*)));
                    gated(
                        gate,
                        shut(),
                        stand_in,
                        plain,
                        by_mode(gate, &mode, &first, &on, span),
                        span,
                    )
                }
            }
        }
        Of::Associated(path) => {
            let (twin, context) = (
                associated_twin(path, is_forward),
                context(code!(span => #rt::Call::new(#tape, #wanted))),
            );
            let given = quote!(#(#arguments,)* #context);
            let may_be_ruled = paths::may_be_ruled_constructor(&path.path)
                && !owner_name(&path.path).is_standard_type();
            match gate.as_ref().zip(last_name(&twin.path)) {
                None if may_be_ruled => {
                    code!(span => ({ use #rt::constructors::*; (#twin,) }.0)(#given))
                }
                None => code!(span => #twin(#given)),
                Some((gate, name)) => {
                    let plain = code!(span => #path(#(#arguments),*));
                    let mut stand_ins = stand_in(name, None, arguments.len(), is_forward, span);
                    let mut called = code!(span => #twin(#given));
                    if may_be_ruled {
                        called = ruled_or(called, name, &plain, &given, span);
                        let of_method = Some(quote!(self: Self,));
                        stand_ins.extend(stand_in(name, of_method, arguments.len(), false, span));
                    }
                    gated(gate, shut(), stand_ins, as_written(plain), called, span)
                }
            }
        }
        Of::Plain(path, name) => {
            let whole = match (path, name) {
                (Some(path), _) => quote!(#path(#(#arguments),*)),
                (None, Some(name)) => quote!(#first.#name(#(#rest),*)),
                (None, None) => quote!((#first)(#(#rest),*)),
            };
            code!(span => (#whole, #rt::functions::Plain))
        }
    };
    let [value, back] = ["value", "back"].map(|name| names::local(name, span));
    let pin = match lens {
        Some(_) => result.to(quote!(()), span),
        // The twin's signature pins it.
        None if call.float.is_some() => TokenStream::new(),
        None => result.to(&value, span),
    };
    let record = match lens {
        Some(lens) => {
            code!(span => (#pullback, #lens) = #rt::Lends::split(#back);)
        }
        None if let Some((view, at)) = call.view.zip(call.lender) => {
            let bypassed = call.sole_view().map(|_| code!(span => .bypassed()));
            let viewer = guarded(code!(span => #rt::Viewer::<_, #at>(#back)));
            code!(span => (#pullback, #view) = #viewer #bypassed.with_view();)
        }
        None if is_discarded => {
            code!(span => #pullback = #rt::probe(&#back).without_lens(#back);)
        }
        None => code!(span => #pullback = #back;),
    };
    code!(span => (match (#twin) { (#value, #back) => { #record #pin #checks #then #value } }))
}

pub fn associated_twin(path: &ExprPath, is_forward: bool) -> ExprPath {
    let mut path = path.clone();
    path.path
        .segments
        .last_mut()
        .into_iter()
        .for_each(|last| last.ident = twin_named(&last.ident, is_forward));
    path
}

/// Supplies the twin's name where the gate is shut. A real twin is found first.
fn stand_in(
    twin: &Ident,
    receiver: Option<TokenStream>,
    arguments: usize,
    is_forward: bool,
    span: Span,
) -> TokenStream {
    let name = if receiver.is_some() { "MissingDerivative" } else { "MissingFunctionDerivative" };
    let (rt, name) = (names::runtime(span), Ident::new(name, names::at(span)));
    let sinks = (0..arguments + usize::from(receiver.is_some()))
        .map(|_| quote!(#rt::Sink<'_, #rt::NoDerivative>));
    let context = if is_forward { quote!((#rt::Call, (#(#sinks,)*))) } else { quote!(#rt::Call) };
    let arguments = (0..arguments).map(|_| quote!(impl ::core::marker::Sized));
    let implementation = match receiver {
        Some(_) => code!(span => impl #name for #rt::NoTwin {}),
        None => code!(span => impl<__PbAny> #name for __PbAny {}),
    };
    code!(span =>
        trait #name: ::core::marker::Sized {
            fn #twin(#receiver #(_: #arguments,)* _: #context) -> #rt::Missing<Self> {
                #rt::any_value()
            }
        }
        #implementation
    )
}

/// Beside a trait that has the twin `name`, its stand-in would be ambiguous. So such a type has that
/// twin as a method, of a value that stands for the type which the `plain` call gives.
fn ruled_or(
    called: TokenStream,
    name: &Ident,
    plain: &TokenStream,
    given: &TokenStream,
    span: Span,
) -> TokenStream {
    let made = names::local("made", span);
    code!(span, rt => {
        use #rt::{NoRule as _, constructors::by_value::*};
        let #made = if false { loop {} #rt::made(&#plain).ruled() } else { ::core::default::Default::default() };
        if #made.is_ruled() { #made.constructed(#made.owner().#name(#given)) } else { #made.otherwise(#called) }
    })
}

fn gated(
    gate: &Gate,
    shut: TokenStream,
    stand_in: TokenStream,
    plain: TokenStream,
    twin: TokenStream,
    span: Span,
) -> TokenStream {
    let (name, operands) = (names::local("gate", span), &gate.operands);
    code!(span, rt => {
        #stand_in
        let #name = if false {
            loop {}
            #shut #(.and(#rt::gate(&#operands).state_of_gate()))*
        } else {
            ::core::default::Default::default()
        };
        if #name.is_shut() { #name.plain(#plain) } else { #name.twin(#twin) }
    })
}

/// The receiver has to pass through the gate, so it is taken in each way that the method might
/// want. All are type-checked, and the borrow checker sees only the one that is the method's.
fn by_mode(
    gate: &Gate,
    mode: &dyn ToTokens,
    receiver: &dyn ToTokens,
    on: &dyn Fn(&dyn ToTokens) -> TokenStream,
    span: Span,
) -> TokenStream {
    let (rt, name) = (names::runtime(span), names::local("gate", span));
    let place =
        if gate.is_reference { code!(span => *#receiver) } else { receiver.to_token_stream() };
    let shared = on(&code!(span => (*#name.shared(&#place))));
    let mut branches = TokenStream::new();
    if gate.writable {
        let mutable = on(&code!(span => (*#name.mutable(&mut #place))));
        branches.extend(
            code!(span => if #rt::writes(#mode) { #rt::only_if_writes(#mode); #mutable } else),
        );
    }
    if !gate.movable {
        return code!(span => #branches { #rt::only_unless_writes(#mode); #shared });
    }
    let owned = on(&code!(span => #name.owned(#place)));
    code!(span =>
        #branches if #rt::takes(#mode) { #rt::only_if_takes(#mode); #owned }
        else { #rt::only_if_reads(#mode); #shared }
    )
}

/// A twin closure that stands for the function at `path`.
pub fn forwarding_closure(
    path: &ExprPath,
    is_associated: bool,
    modes: Modes,
    span: Span,
) -> TokenStream {
    let [given, recorder] = ["given", "recorder"].map(|name| names::local(name, span));
    let (twin, lead) = match is_associated {
        true => {
            let twin = associated_twin(path, false);
            (code!(span, rt => { use #rt::constructors::*; #twin }), quote!(()))
        }
        false => {
            let Twin { owner, item, function, .. } = twin_of(&path.path, 1, span);
            (item, quote!((#owner, #function)))
        }
    };
    let order = modes.order();
    code!(span, rt => |#given, #recorder| #rt::Forward::<_, _, _, _, _, #order>::forward(#given, #twin, #lead, #recorder))
}
