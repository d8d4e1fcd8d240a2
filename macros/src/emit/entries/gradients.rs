//! The entry points of reverse mode.

use super::{Entries, Input, grouped};
use crate::emit::signature::{Data, Signature, data_of};
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

impl Entries<'_> {
    pub(super) fn ones(&self) -> TokenStream {
        let ([value], rt) = (self.locals(["value"]), &self.rt);
        quote!(#rt::probe(&#value).filled(&#value, 1.0))
    }

    fn reverse_name(&self) -> Ident {
        let function = &self.signature.function.ident;
        format_ident!("__pb_reverse_{}", function, span = names::at(self.span))
    }

    /// A private function that runs the twin and pulls once, so that rustc checks that only once.
    /// It takes an `Option` of the seed, and one of each part of the gradient.
    pub(super) fn reverse(&self) -> TokenStream {
        let ([value, seed], name) = (self.locals(["value", "seed"]), self.reverse_name());
        let Entries {
            signature: Signature { function, output, .. },
            parameters,
            predicates,
            rt,
            ..
        } = self;
        let (generics, result, seed_type) =
            (&function.generics, &function.output, output.tangent());
        let parts = self.inputs.iter().map(|Input { data: Data { slot, .. }, gradient, .. }| {
            quote!(#gradient: #rt::Option<&mut #slot>)
        });
        let inputs = self.inputs.iter().filter(|input| input.position < u64::BITS as usize);
        let wanted = inputs
            .map(|Input { gradient, position, .. }| quote!(#rt::unwanted(&#gradient, #position)));
        let role = format!("the seed of `{}`", function.ident);
        let (new_tape, forward, backward) = (
            self.new_tape(),
            self.forward(quote!(!(0 #(| #wanted)*))),
            self.backward(quote!(#rt::probe(&#value).seed_or_ones(&#value, #seed, #role))),
        );
        let inlining = function.with_features(quote!(#[inline(always)]));
        code!(self.span =>
            #[doc(hidden)]
            #inlining
            #[track_caller]
            fn #name #generics(#parameters #seed: #rt::Option<#seed_type>, #(#parts),*) -> #result
            where #predicates
            {
                use #rt::Otherwise as _;
                #new_tape #forward #backward #value
            }
        )
    }

    fn call_reverse(
        &self,
        seed: TokenStream,
        parts: impl Iterator<Item = impl ToTokens>,
    ) -> TokenStream {
        let (owner, name) = (self.owner(), self.reverse_name());
        let (generics, arguments) = (self.signature.generic_arguments(), self.arguments());
        quote!(#owner::#name::<#(#generics),*>(#(#arguments,)* #seed, #(#parts),*))
    }

    pub(super) fn gradients(&self) -> [TokenStream; 3] {
        let ([seed], rt) = (self.locals(["seed"]), &self.rt);
        let Signature { function, output, .. } = self.signature;
        let (result, seed_type, gradient_type) =
            (&function.output, output.tangent(), self.gradient_type());
        let (zeros, gradient) = (self.zeros(), self.gradient());
        let run = |seed: TokenStream| {
            let value = self.call_reverse(seed, self.lent_zeros());
            quote!(use #rt::Otherwise as _; #zeros (#value, #gradient))
        };
        let (both, none) = (quote!((#result, #gradient_type)), TokenStream::new);
        let (sibling, arguments) = (self.sibling("value_and_grad"), self.arguments());
        let only_gradient = quote!(#sibling(#(#arguments),*).1);
        [
            self.function(
                "grad",
                "The gradient of the sum of the outputs of `{}`.",
                none(),
                gradient_type,
                none(),
                only_gradient,
            ),
            self.function(
                "value_and_grad",
                "The value of `{}`, and the gradient of the sum of its outputs.",
                none(),
                both.clone(),
                none(),
                run(quote!(#rt::None)),
            ),
            self.function(
                "vjp",
                "The value of `{}`, and its gradient for a seed that is shaped like that value.",
                quote!(#seed: #seed_type),
                both,
                none(),
                run(quote!(#rt::Some(#seed))),
            ),
        ]
    }

    pub(super) fn grad_into(&self) -> TokenStream {
        let ([sinks], rt) = (self.locals(["sinks"]), &self.rt);
        let function = self.signature.function;
        let sink_types = grouped(
            self.inputs
                .iter()
                .map(|Input { data: Data { slot, .. }, .. }| quote!(#rt::Option<&mut #slot>)),
        );
        let checks = self.inputs.iter().map(|Input { parameter, gradient, .. }| {
            let (data, role) = (
                data_of(parameter),
                format!("the sink for `{}` of `{}`", parameter.label, function.ident),
            );
            quote!(#rt::probe(#data).expect_sink(#data, #gradient.as_deref(), #role);)
        });
        let parts = self.inputs.iter().map(|input| &input.gradient);
        let (gradient, value) = (self.gradient(), self.call_reverse(quote!(#rt::None), parts));
        let body = quote!(use #rt::Otherwise as _; let #gradient = #sinks; #(#checks)* #value);
        let doc = "The value of `{}`. Its gradient is added into each sink that is `Some`.";
        self.function(
            "grad_into",
            doc,
            quote!(#sinks: #sink_types),
            function.output.to_token_stream(),
            TokenStream::new(),
            body,
        )
    }

    pub(super) fn pullback(&self) -> TokenStream {
        let ([value, tape, seed, shape, lease], rt) =
            (self.locals(["value", "tape", "seed", "shape", "lease"]), &self.rt);
        let Signature { function, output, .. } = self.signature;
        let (result, seed_type, gradient_type) =
            (&function.output, output.tangent(), self.gradient_type());
        let role = format!("the seed of `{}`", function.ident);
        let (parts, lent) =
            (Vec::from_iter(self.inputs.iter().map(|it| &it.gradient)), self.lent_zeros());
        let (zeros, forward, gradient) = (self.zeros(), self.forward(quote!(!0)), self.gradient());
        let (backward, generics) = (self.backward(quote!(#seed)), self.captured_generics());
        let body = quote! {
            use #rt::Otherwise as _;
            #zeros
            #(let #parts = #rt::Discarding(#parts);)*
            #rt::recorded(move |#tape, #lease| {
                #forward
                let #shape = #rt::Discarding(#rt::probe(&#value).filled(&#value, 0.0));
                (#value, #lease.reverse(move |#seed: #seed_type| {
                    #rt::probe(#shape.get()).expect_seed(#shape.get(), &#seed, #role);
                    #(let mut #parts = ::core::clone::Clone::clone(#parts.get());)*
                    { #(let #parts = #lent;)* #backward }
                    #gradient
                }))
            })
        };
        let output = quote!(
            (#result, impl ::core::ops::Fn(#seed_type) -> #gradient_type + use<#(#generics),*>)
        );
        let doc =
            "The value of `{}`, and a closure that maps any seed shaped like it to a gradient.";
        self.function("pullback", doc, TokenStream::new(), output, TokenStream::new(), body)
    }
}
