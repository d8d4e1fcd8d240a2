//! The entry points of reverse mode.

use super::{Entries, Entry, Input, grouped};
use crate::syntax::options::Modes;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Index;

impl Entries<'_> {
    pub(super) fn gradients(&self) -> [Entry; 3] {
        let ([value, seed], Entries { arguments, gradient_type, rt, .. }) =
            (self.locals(["value", "seed"]), self);
        let (result, seed_type) =
            (&self.signature.function.output, self.signature.output.tangent());
        let (both, parts, gradient) =
            (quote!((#result, #gradient_type)), self.parts(), self.gradient());
        let run = |seed: TokenStream| {
            let run = self.run(arguments, quote!(#rt::for_gradient(#seed)));
            quote!(let (#value, #parts) = #run; (#value, #gradient))
        };
        let (sibling, mut of_ones) = (self.sibling("value_and_grad"), run(quote!(#rt::None)));
        // A nested twin has to give the same bits.
        if self.is_small() && self.signature.function.modes == Modes::Second {
            of_ones = self.by_kernel_or(
                self.gradient_job(),
                quote!((#value, #parts)),
                &quote!((#value, #gradient)),
                of_ones,
            );
        }
        [
            Entry {
                name: "grad",
                doc: "The gradient of the sum of the outputs of `{}`.",
                output: gradient_type.clone(),
                body: quote!(#sibling(#arguments).1),
                ..Entry::default()
            },
            Entry {
                name: "value_and_grad",
                doc: "The value of `{}`, and the gradient of the sum of its outputs.",
                output: both.clone(),
                body: of_ones,
                ..Entry::default()
            },
            Entry {
                name: "vjp",
                doc: "The value of `{}`, and its gradient for a seed that is shaped like that value.",
                extra: Some(quote!(#seed: #seed_type)),
                output: both,
                body: run(quote!(#rt::Some(#seed))),
                ..Entry::default()
            },
        ]
    }

    /// The kernel's job for a small function.
    pub(super) fn gradient_job(&self) -> TokenStream {
        let (result, gradient) = (&self.signature.function.output, self.parts_type());
        quote!(ValueAndGrad::<#gradient, #result>(::core::marker::PhantomData))
    }

    pub(super) fn grad_into(&self) -> Entry {
        let ([sinks], rt) = (self.locals(["sinks"]), &self.rt);
        let slots = self.inputs.iter().map(|input| &input.data.slot);
        let sink_types = grouped(slots.map(|slot| quote!(#rt::Option<&mut #slot>)));
        let buffers = self.tuple(|input| self.part(&sinks, input));
        let run = self.run(&self.arguments, quote!(#rt::for_grad_into(#buffers)));
        Entry {
            name: "grad_into",
            doc: "The value of `{}`. Its gradient is added into each sink that is `Some`.",
            extra: Some(quote!(#sinks: #sink_types)),
            output: self.signature.function.output.to_token_stream(),
            body: quote!(#run.0),
            ..Entry::default()
        }
    }

    /// What a `grouped` local has for this input.
    pub(super) fn part(&self, local: &Ident, input: &Input) -> TokenStream {
        let index = Index::from(self.inputs.partition_point(|it| it.position < input.position));
        if self.inputs.len() == 1 { quote!(#local) } else { quote!(#local.#index) }
    }

    pub(super) fn pullback(&self) -> Entry {
        let [tape, request] = self.locals(["tape", "request"]);
        let Entries { signature, gradient_type, rt, .. } = self;
        let (result, seed_type) = (&signature.function.output, signature.output.tangent());
        let (parts, gradient, generics) = (self.parts(), self.gradient(), self.captured_generics());
        let drive = self.drive(&self.arguments, quote!(#tape), quote!(#request));
        Entry {
            name: "pullback",
            doc: "The value of `{}`, and a closure that maps any seed shaped like it to a gradient.",
            output: quote!(
                (#result, impl ::core::ops::Fn(#seed_type) -> #gradient_type + use<#(#generics),*>)
            ),
            body: quote!(#rt::with_pullback(move |#tape, #request| #drive, |#parts| #gradient)),
            ..Entry::default()
        }
    }
}
