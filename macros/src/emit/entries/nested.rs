//! The twins of `grad`, `value_and_grad` and `jvp`.

use super::{Entries, Input};
use crate::emit::callees::twin_name;
use crate::emit::headers::{self, Extra, Header};
use crate::emit::signature::data_of;
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::Passing;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// What differs between those twins. All of it may use the local `tape`.
struct Nested {
    /// The parameter after the function's, and its slot. Its sink is the local `last`.
    extra: Option<(Extra, TokenStream)>,
    /// Checks and copies that parameter.
    given: TokenStream,
    /// What declares the locals of the result: the statement of a record, or a pattern for the `job`.
    run: TokenStream,
    job: TokenStream,
    result: TokenStream,
    output: TokenStream,
    seed_type: TokenStream,
    /// From the local `seed`, declares the parts of the gradient.
    pull: TokenStream,
    /// From those parts, gives the tangent of the result.
    push: TokenStream,
}

/// How a twin has second order.
#[derive(Clone, Copy, PartialEq)]
enum Means {
    Record,
    /// It keeps only the arguments, and runs the function's kernel on them in each sweep.
    Kernel,
}

impl Entries<'_> {
    pub(super) fn nested_twin(&self, which: Name) -> TokenStream {
        let nested = |means| match which {
            Name::jvp => self.of_jvp(means),
            _ => self.of_gradient(which != Name::grad, means),
        };
        let (recorded, Entries { signature, span, imports, rt, .. }) =
            (nested(Means::Record), self);
        let [call, tape] = self.locals(["call", "tape"]);
        let (way_type, sink_types) = self.sweep_types(&recorded);
        let extents = self.inputs.iter().map(|input| {
            let (data, extent) = (data_of(input.parameter), self.extent(input));
            quote!(let #extent = #rt::probe(#data).extent(#data);)
        });
        let (given, run, rest) =
            (&recorded.given, &recorded.run, self.twin_body(&recorded, Means::Record));
        let mut body = quote!(#run #rest);
        if self.is_small() {
            let quick = nested(Means::Kernel);
            body = self.by_kernel_or(
                quick.job.clone(),
                quick.run.clone(),
                &self.twin_body(&quick, Means::Kernel),
                body,
            );
        }
        let body = code!(*span => #imports let #tape = #call.tape; #(#extents)* #given #body);

        let (lifetime, Nested { extra, output, seed_type, .. }) =
            (names::tape_lifetime(), recorded);
        let erased = quote!(&#lifetime dyn ::core::ops::Fn(#way_type, #sink_types) -> #rt::Option<#seed_type>);
        let (extra, pullback) = (extra.map(|it| it.0), quote!(#rt::Swept<#erased, 1>));
        let name = signature.function.owner.is_some().then(|| twin_name(&self.name(which.text())));
        headers::of_entry(signature, name, Header { extra, output, pullback }, body)
    }

    fn sweep_types(&self, Nested { extra, seed_type, .. }: &Nested) -> (TokenStream, TokenStream) {
        let (rt, slots) = (
            &self.rt,
            (0..self.signature.parameters.len()).map(|at| self.signature.written_slot(at)),
        );
        let slots = slots.chain(extra.iter().map(|it| it.1.clone()));
        (quote!(#rt::Way<'_, #seed_type>), quote!((#(#rt::Sink<'_, #slots>,)*)))
    }

    fn twin_body(&self, nested: &Nested, means: Means) -> TokenStream {
        let (Nested { extra, result, pull, push, .. }, rt) = (nested, &self.rt);
        let [tape, way, seed, last] = self.locals(["tape", "way", "seed", "last"]);
        let parameters = &self.signature.function.parameters;
        let sinks = (0..parameters.len()).map(|at| names::numbered("sink", at, self.span));
        let sinks = Vec::from_iter(sinks.chain(extra.is_some().then_some(last)));
        let [mut carries, mut copies] = [(); 2].map(|()| TokenStream::new());
        for input @ Input { position, gradient, .. } in &self.inputs {
            let (sink, extent) = (&sinks[*position], self.extent(input));
            carries.extend(quote!(#rt::carry(#sink.open(#extent), #gradient);));
            copies.extend(quote!(let #gradient = #sink.copied();));
        }
        let borrowed =
            parameters.iter().filter(|it| means == Means::Kernel && it.passing == Passing::Shared);
        let borrowed = Vec::from_iter(borrowed.map(|it| &it.ident));
        let inlining = (means == Means::Kernel).then(|| quote!(#[inline(always)]));
        let (way_type, sink_types) = self.sweep_types(nested);
        code!(self.span =>
            #(let #borrowed = *#borrowed;)*
            (#result, #rt::Swept::<&dyn ::core::ops::Fn(#way_type, #sink_types) -> _, 1>(#tape.keep(#inlining move |#way: #way_type, (#(#sinks,)*): #sink_types| {
                #(let #borrowed = &#borrowed;)*
                match #way {
                    #rt::Way::Pull(#seed, _) => { #pull #carries #rt::None }
                    #rt::Way::Push(_) => { #copies #rt::Some({ #push }) }
                }
            })))
        )
    }

    /// What `sweep` gives once `record` has run. A kernel's `job` gives the same, unless it gives up.
    fn swept(
        &self,
        means: Means,
        job: TokenStream,
        record: &TokenStream,
        sweep: TokenStream,
    ) -> TokenStream {
        let ([tape, found], rt) = (self.locals(["tape", "found"]), &self.rt);
        let quick = match means {
            Means::Record => return sweep,
            Means::Kernel => self.by_kernel(job),
        };
        quote!(match #quick {
            #rt::Some(#found) => #found,
            #rt::None => #rt::lanes::rarely(move || {
                let #tape = #rt::Scoped::empty();
                let #tape = &*#tape;
                #record #sweep
            }),
        })
    }

    fn extent(&self, input: &Input) -> Ident {
        names::numbered("extent", input.position, self.span)
    }

    fn of_gradient(&self, has_value: bool, means: Means) -> Nested {
        let [tape, value, along, seed, tangent] =
            self.locals(["tape", "value", "along", "seed", "tangent"]);
        let (Entries { signature, gradient_type, rt, .. }, gradient, parts) =
            (self, self.gradient(), self.parts());
        let paired = |first: TokenStream, second: &TokenStream| match has_value {
            true => quote!((#first, #second)),
            false => second.clone(),
        };
        let drive = self.drive(&self.arguments, quote!(#tape), quote!(#rt::for_nested_gradient()));
        let (result, tangents) = (&signature.function.output, paired(quote!(#tangent), &gradient));
        let zero = quote!(#rt::Floats::blank());
        let seed_of_value = if has_value { quote!(#tangent) } else { zero.clone() };
        let record = quote!(let (_, (_, #along)) = #drive;);
        let product = |seed| {
            self.swept(means, quote!(Along(#parts, #seed)), &record, quote!(#along(#parts, #seed)))
        };
        let (pulled, pushed) = (product(seed_of_value), product(zero));
        Nested {
            extra: None,
            given: TokenStream::new(),
            run: match means {
                Means::Record => quote!(let (#value, (#parts, #along)) = #drive;),
                Means::Kernel => quote!((#value, #parts)),
            },
            job: self.gradient_job(),
            result: paired(quote!(#value), &gradient),
            output: paired(quote!(#result), gradient_type),
            seed_type: paired(signature.output.tangent(), gradient_type),
            pull: quote!(let #tangents = #seed; let (_, #parts) = #pulled;),
            push: quote!(let (#tangent, #parts) = #pushed; #tangents),
        }
    }

    fn of_jvp(&self, means: Means) -> Nested {
        let [tape, value, tangent, linear, sweep, seed, last, arguments] = self.locals([
            "tape",
            "value",
            "tangent",
            "linear",
            "sweep",
            "seed",
            "last",
            "arguments",
        ]);
        let (Entries { signature, rt, .. }, gradient, parts) =
            (self, self.gradient(), self.parts());
        // A single tangent has the slot of its argument. A tuple has one only if each of its parts is
        // differentiable, and the twin has to compile even if not.
        let (last_slot, add_to_last, copy_of_last) = match &self.inputs[..] {
            [input] => {
                let extent = self.extent(input);
                let add = quote!(#rt::carry(#last.open(#extent), #gradient));
                (input.data.slot.clone(), add, quote!(#last.copied()))
            }
            inputs => (
                inputs.iter().fold(self.gradient_type.clone(), |slot, it| it.data.provides(slot)),
                quote!(#rt::Grouped::add(#last, #gradient)),
                quote!(#rt::Grouped::copied(#last)),
            ),
        };
        let (parameter, given) = self.given_tangents("tangent");
        let [direction] = self.locals(["direction"]);
        let drive =
            self.drive(&self.arguments, quote!(#tape), quote!(#rt::for_nested_jvp(#direction)));
        let (result, own) = (&signature.function.output, signature.output.tangent());
        let run = match means {
            Means::Record => quote!(let (#value, (#tangent, #linear, #sweep)) = #drive;),
            Means::Kernel => quote!((#value, #tangent)),
        };
        let record = quote!(let (_, (_, #linear, #sweep)) = #drive;);
        let pulled = self.swept(
            means,
            quote!(PulledJvp(#direction, #seed)),
            &record,
            quote!(#linear.pull(#seed, #sweep)),
        );
        let job = quote!(PushedJvp(#direction, (#arguments, #parts), ::core::marker::PhantomData));
        let pushed =
            self.swept(means, job, &record, quote!(#linear.push((#arguments, #parts), #sweep)));
        Nested {
            given: quote!(#given let #direction = #parts;),
            run,
            job: self.jvp_job().unwrap_or_default(),
            extra: Some((parameter, last_slot)),
            result: quote!((#value, #tangent)),
            output: quote!((#result, #own)),
            seed_type: quote!((#own, #own)),
            pull: quote! {
                let (#arguments, #parts) = #pulled;
                #add_to_last;
                let #parts = #arguments;
            },
            push: quote! {
                let #arguments = #parts;
                let #gradient = #copy_of_last;
                #pushed
            },
        }
    }
}
