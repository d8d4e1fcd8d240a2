//! The entry points of reverse mode.

use super::{Entries, Input, grouped};
use crate::emit::signature::{Data, Signature, data_of};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Entries<'_> {
    pub(super) fn ones(&self) -> TokenStream {
        let ([value], rt) = (self.locals(["value"]), &self.rt);
        quote!(#rt::probe(&#value).filled(&#value, 1.0))
    }

    pub(super) fn gradients(&self) -> [TokenStream; 3] {
        let ([value], rt, new_tape) = (self.locals(["value"]), &self.rt, self.new_tape());
        let Signature { function, output, .. } = self.signature;
        let (result, seed_type, gradient_type) =
            (&function.output, output.tangent(), self.gradient_type());
        let (zeros, forward, gradient) = (self.zeros(), self.forward(quote!(!0)), self.gradient());
        let run = |check: TokenStream, seed: TokenStream| {
            let backward = self.backward_into_zeros(seed);
            quote!(#new_tape #zeros #forward #check #backward (#value, #gradient))
        };
        let [seed] = self.locals(["seed"]);
        let role = format!("the seed of `{}`", function.ident);
        let check = quote!(#rt::probe(&#value).expect_seed(&#value, &#seed, #role););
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
                run(none(), self.ones()),
            ),
            self.function(
                "vjp",
                "The value of `{}`, and its gradient for a seed that is shaped like that value.",
                quote!(#seed: #seed_type),
                both,
                none(),
                run(check, quote!(#seed)),
            ),
        ]
    }

    pub(super) fn grad_into(&self) -> TokenStream {
        let ([value, sinks], rt, new_tape) =
            (self.locals(["value", "sinks"]), &self.rt, self.new_tape());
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
        let inputs = self.inputs.iter().filter(|input| input.position < u64::BITS as usize);
        let unwanted = inputs.map(|Input { gradient, position, .. }| {
            quote!(::core::primitive::u64::from(#gradient.is_none()) << #position)
        });
        let (gradient, forward, backward) = (
            self.gradient(),
            self.forward(quote!(!(0 #(| #unwanted)*))),
            self.backward(self.ones()),
        );
        let body = quote! {
            let #gradient = #sinks;
            #(#checks)*
            #new_tape
            #forward #backward #value
        };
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
        let ([value, tape, seed, shape, recorded], rt) =
            (self.locals(["value", "tape", "seed", "shape", "recorded"]), &self.rt);
        let Signature { function, output, .. } = self.signature;
        let (result, seed_type, gradient_type) =
            (&function.output, output.tangent(), self.gradient_type());
        let role = format!("the seed of `{}`", function.ident);
        let parts = self.inputs.iter().map(|input| &input.gradient);
        let (zeros, forward, gradient) = (self.zeros(), self.forward(quote!(!0)), self.gradient());
        let (backward, generics) =
            (self.backward_into_zeros(quote!(#seed)), self.captured_generics());
        let body = quote! {
            #zeros
            let (#value, #recorded) = #rt::Recorded::new(move |#tape| {
                #forward
                let #shape = #rt::probe(&#value).filled(&#value, 0.0);
                (#value, #rt::reverse(move |#seed: #seed_type| {
                    #rt::probe(&#shape).expect_seed(&#shape, &#seed, #role);
                    #(let mut #parts = ::core::clone::Clone::clone(&#parts);)*
                    #backward
                    #gradient
                }))
            });
            (#value, move |#seed| #recorded.pull(#seed))
        };
        let output = quote!(
            (#result, impl ::core::ops::Fn(#seed_type) -> #gradient_type + use<#(#generics),*>)
        );
        let doc =
            "The value of `{}`, and a closure that maps any seed shaped like it to a gradient.";
        self.function("pullback", doc, TokenStream::new(), output, TokenStream::new(), body)
    }
}
