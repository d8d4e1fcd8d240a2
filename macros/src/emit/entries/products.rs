//! The entry points that sweep forwards, or more than once.

use super::{Entries, Input, grouped};
use crate::emit::callees::{free_twin_name, twin_name, twin_named};
use crate::emit::headers::{self, Extra};
use crate::emit::signature::data_of;
use crate::names::{self, code};
use crate::syntax::Passing;
use crate::syntax::options::Modes;
use crate::vocabulary::arrays::Alias;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// The hidden entry point that `hvp` calls with a seed of ones, and `check` with another.
pub(super) const SEEDED_HVP: &str = "pb_seeded_hvp";

pub(super) fn nested(items: impl DoubleEndedIterator<Item = impl ToTokens>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| code!(Span::call_site(), rt => #rt::Link(#item, #rest)))
}

impl Entries<'_> {
    pub(super) fn products(&self) -> Vec<TokenStream> {
        let modes = self.signature.function.modes;
        let entries = [
            (modes >= Modes::Forward).then(|| self.jvp()),
            (modes == Modes::Second).then(|| self.hvp()),
            (modes == Modes::Second).then(|| self.seeded_hvp()),
        ];
        entries.into_iter().flatten().collect()
    }

    /// Those that give an array.
    pub(super) fn matrices(&self) -> Vec<TokenStream> {
        let hessian = (self.signature.function.modes == Modes::Second).then(|| self.hessian());
        [self.jacobian()].into_iter().chain(hessian).collect()
    }

    pub(super) fn parts(&self) -> TokenStream {
        nested(self.inputs.iter().map(|input| &input.gradient))
    }

    /// The local of each part of the gradient is a lazy tangent, or a `&mut` to one.
    fn lazy_sinks(&self, borrow: TokenStream) -> TokenStream {
        let rt = &self.rt;
        let mut sinks = vec![quote!(#rt::Sink::None); self.signature.parameters.len()];
        for Input { position, gradient, .. } in &self.inputs {
            sinks[*position] = quote!(#rt::Sink::Lazy(#borrow #gradient));
        }
        quote!((#(#sinks,)*))
    }

    /// Once `value` and `back` are there, declares `blank`, `zero` and `sweep`.
    pub(super) fn linear(&self) -> TokenStream {
        let [value, back, blank, zero, sweep, way] =
            self.locals(["value", "back", "blank", "zero", "sweep", "way"]);
        let (rt, parts, sinks) = (&self.rt, self.parts(), self.lazy_sinks(TokenStream::new()));
        quote! {
            let (#blank, #zero) = (#rt::probe(&#value).filled(&#value, 0.0), #parts);
            let #sweep = #rt::linear(&#blank, &#zero, move |#way, #parts| #rt::sweep(#back, #way, #sinks));
        }
    }

    fn jacobian(&self) -> TokenStream {
        let ([blank, zero, sweep, widths, tape], rt) =
            (self.locals(["blank", "zero", "sweep", "widths", "tape"]), &self.rt);
        let (new_tape, zeros, forward, linear) =
            (self.new_tape(), self.zeros(), self.forward(quote!(!0)), self.linear());
        let parts: Vec<&Ident> = self.inputs.iter().map(|input| &input.gradient).collect();
        let (may_push, gradient) =
            (self.signature.function.modes > Modes::Reverse, self.gradient());
        let body = quote! {
            use #rt::Otherwise as _;
            #new_tape #zeros
            let #widths = [#(#rt::Floats::count(&#parts)),*];
            #forward #linear
            let [#(#parts),*] = #rt::jacobian((#blank, #zero), #widths, #may_push, #sweep);
            #(#tape.expect_no_refusal(&#parts);)*
            #gradient
        };
        let output = grouped(parts.iter().map(|_| quote!(#rt::Matrix)));
        let doc = "The Jacobian of `{}` by each parameter, with a row for each float of its value.";
        self.function("jacobian", doc, TokenStream::new(), output, TokenStream::new(), body)
    }

    /// A last parameter that has a tangent for each input, and the statements that check those and
    /// copy them to the locals of the gradient.
    pub(super) fn given_tangents(&self, role: &str) -> (Extra, TokenStream) {
        let ([given], rt, function) =
            (self.locals(["tangents"]), &self.rt, self.signature.function);
        let (mut types, mut copies) = (Vec::new(), TokenStream::new());
        for Input { parameter, data, gradient, .. } in &self.inputs {
            let (slot, argument) = (&data.slot, data_of(parameter));
            let (ty, borrowed) = match (parameter.passing, Alias::of(&parameter.ty)) {
                (_, Some(Alias::View | Alias::ViewMut)) => {
                    (quote!(<#slot as #rt::Viewable>::View<'_>), quote!(&*#gradient))
                }
                (Passing::Value, _) => {
                    (data.tangent(), quote!(<#slot as #rt::Slot>::view(&#gradient)))
                }
                _ => (quote!(&#slot), quote!(#gradient)),
            };
            let role = format!("the {role} for `{}` of `{}`", parameter.label, function.ident);
            copies.extend(quote! {
                let #gradient: &#slot = #borrowed;
                #rt::probe(#argument).expect_sink(#argument, #rt::Some(#gradient), #role);
                let mut #gradient = #rt::Slot::copy(#gradient);
            });
            types.push(ty);
        }
        let (types, gradient) = (grouped(types.into_iter()), self.gradient());
        let copies = quote!(let #gradient = #given; #copies);
        (Extra { name: given, ty: types }, copies)
    }

    fn jvp(&self) -> TokenStream {
        let ([value, back, tape], rt) = (self.locals(["value", "back", "tape"]), &self.rt);
        let (function, (parameter, copies)) =
            (self.signature.function, self.given_tangents("tangent"));
        let (sinks, parts) = (self.lazy_sinks(quote!(&mut)), self.parts());
        let call = self.call_twin(true, quote!((#rt::Call::new(&#tape, !0), #sinks)));
        let (new_tape, output, tangent) =
            (self.new_tape(), &function.output, self.signature.output.tangent());
        let body = quote! {
            use #rt::Otherwise as _;
            #copies #new_tape
            let (#value, #rt::Pushed(#back)) = #call;
            #rt::Floats::discard_floats(#parts);
            let #back = #rt::Floats::plus(#rt::probe(&#value).filled(&#value, 0.0), #back);
            #tape.expect_no_refusal(&#back);
            (#value, #back)
        };
        let doc = "The value of `{}`, and its derivative along the tangents of its parameters.";
        self.function(
            "jvp",
            doc,
            quote!(#parameter),
            quote!((#output, #tangent)),
            TokenStream::new(),
            body,
        )
    }

    /// Runs the twin on the local `tape`, and declares `value`, `sweep`, `hessian` and the parts of
    /// the gradient.
    fn second_order(&self, seed: TokenStream) -> TokenStream {
        let [value, back, tape, seconds, hessian, blank, zero, sweep] =
            self.locals(["value", "back", "tape", "seconds", "hessian", "blank", "zero", "sweep"]);
        let (rt, zeros, linear, parts) = (&self.rt, self.zeros(), self.linear(), self.parts());
        let call = self.call_twin(false, quote!(#rt::Call::new(&#tape, !0)));
        quote! {
            #zeros
            let #seconds = #tape.start_seconds();
            let (#value, #back) = #call;
            #linear
            #rt::Floats::discard_floats(#blank);
            let (#hessian, #parts) = #rt::Hessian::new(#seconds.finish(), #seed, #zero, #sweep);
        }
    }

    fn hvp(&self) -> TokenStream {
        let (parameter, _) = self.given_tangents("direction");
        let (seeded, arguments, direction) =
            (self.sibling(SEEDED_HVP), self.arguments(), &parameter.name);
        let doc = "The Hessian of the sum of the outputs of `{}`, times a direction.";
        let body = quote!(#seeded(#(#arguments,)* #direction, &mut |_| 1.0));
        self.function(
            "hvp",
            doc,
            quote!(#parameter),
            self.gradient_type(),
            TokenStream::new(),
            body,
        )
    }

    fn seeded_hvp(&self) -> TokenStream {
        let ([direction, hessian, sweep, tangent, value, seed], rt) =
            (self.locals(["direction", "hessian", "sweep", "tangent", "value", "seed"]), &self.rt);
        let ((parameter, copies), parts, gradient) =
            (self.given_tangents("direction"), self.parts(), self.gradient());
        let second_order =
            self.second_order(quote!(#rt::probe(&#value).tangent_from(&#value, #seed)));
        let new_tape = self.new_tape();
        let body = quote! {
            use #rt::{Otherwise as _, Unlisted as _};
            #copies
            let #direction = #parts;
            #new_tape #second_order
            #rt::Floats::discard_floats(#parts);
            let (#tangent, #parts) = #hessian.along(#direction, #rt::Floats::blank(), #sweep);
            #rt::Floats::discard_floats(#tangent);
            #gradient
        };
        let (extra, output) = (quote!(#parameter, #seed: #rt::Source<'_>), self.gradient_type());
        let function = self.function(SEEDED_HVP, "", extra, output, TokenStream::new(), body);
        quote!(#[doc(hidden)] #function)
    }

    fn hessian(&self) -> TokenStream {
        let ([hessian, sweep], rt) = (self.locals(["hessian", "sweep"]), &self.rt);
        let (new_tape, second_order) = (self.new_tape(), self.second_order(self.ones()));
        let doc =
            "The Hessian of the sum of the outputs of `{}`, by all the floats of its parameters.";
        let body = quote!(use #rt::Otherwise as _; #new_tape #second_order #hessian.matrix(#sweep));
        self.function(
            "hessian",
            doc,
            TokenStream::new(),
            quote!(#rt::Matrix),
            TokenStream::new(),
            body,
        )
    }

    /// Calls a twin with the entry point's arguments, and then `last`.
    pub(super) fn call_twin(&self, is_forward: bool, last: TokenStream) -> TokenStream {
        let (function, generics, owner) =
            (self.signature.function, self.generics(true), self.owner());
        let arguments = function.parameters.iter().map(|parameter| self.twin_argument(parameter));
        if function.owner.is_some() {
            let twin = twin_named(&function.ident, is_forward);
            return quote!(#owner::#twin::<#(#generics),*>(#(#arguments,)* #last));
        }
        let (twin, original) = (free_twin_name(is_forward, self.span), self.original(true));
        quote!(#owner::#twin::<#(#generics,)* _>(#owner {}, #original, #(#arguments,)* #last))
    }

    /// The twin of `grad` or `value_and_grad`. The Hessian is symmetric, so its product serves both
    /// ways.
    pub(super) fn nested_twin(&self, entry: &str) -> TokenStream {
        let (function, span, rt) = (self.signature.function, self.span, &self.rt);
        let [call, tape, value, hessian, sweep, way, tangent] =
            self.locals(["call", "tape", "value", "hessian", "sweep", "way", "tangent"]);
        let (gradient, parts, lifetime) = (self.gradient(), self.parts(), names::tape_lifetime());
        let (gradient_type, zero) = (self.gradient_type(), quote!(#rt::Floats::blank()));
        let (result, output, seed_type, seed, seed_of_value, pushed) = match entry {
            "grad" => (
                gradient.clone(),
                gradient_type.clone(),
                gradient_type,
                gradient.clone(),
                zero.clone(),
                gradient,
            ),
            _ => {
                let (output, own) = (&function.output, self.signature.output.tangent());
                let both = quote!((#tangent, #gradient));
                (
                    quote!((#value, #gradient)),
                    quote!((#output, #gradient_type)),
                    quote!((#own, #gradient_type)),
                    both.clone(),
                    quote!(#tangent),
                    both,
                )
            }
        };
        let slots = (0..function.parameters.len()).map(|at| self.signature.slot(at));
        let sinks: Vec<Ident> =
            (0..function.parameters.len()).map(|at| names::numbered("sink", at, span)).collect();
        let sink_types = quote!((#(#rt::Sink<'_, #slots>,)*));
        let (mut extents, mut carries, mut copies) =
            (TokenStream::new(), TokenStream::new(), Vec::new());
        for Input { parameter, position, gradient, .. } in &self.inputs {
            let (data, sink, extent) =
                (data_of(parameter), &sinks[*position], names::numbered("extent", *position, span));
            extents.extend(quote!(let #extent = #rt::probe(#data).extent(#data);));
            carries.extend(quote!(#rt::carry(#sink.open(#extent), #gradient);));
            copies.push(quote!(#sink.copied()));
        }
        let (copies, second_order) = (nested(copies.iter()), self.second_order(self.ones()));
        let erased = quote!(&#lifetime dyn ::core::ops::Fn(#rt::Way<'_, #seed_type>, #sink_types) -> #rt::Option<#seed_type>);
        let body = code!(span =>
            use #rt::Otherwise as _;
            let #tape = #call.tape;
            #extents #second_order
            let #hessian = #hessian.park(#tape);
            (#result, #rt::Swept(#tape.keep(move |#way: #rt::Way<'_, #seed_type>, (#(#sinks,)*): #sink_types| match #way {
                #rt::Way::Pull(#seed, _) => {
                    let (_, #parts) = #hessian.along(#parts, #seed_of_value, #sweep);
                    #carries
                    #rt::None
                }
                #rt::Way::Push(_) => {
                    let (#tangent, #parts) = #hessian.along(#copies, #zero, #sweep);
                    #rt::Some(#pushed)
                }
            })))
        );
        let header =
            headers::Header { extra: None, output, pullback: quote!(#rt::Swept<#erased, 1>) };
        let name = function.owner.is_some().then(|| twin_name(&self.name(entry)));
        headers::of_entry(self.signature, name, header, body)
    }
}
