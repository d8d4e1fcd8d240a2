//! The twins of `grad`, `value_and_grad` and `jvp`.

use super::{Entries, Input};
use crate::emit::callees::twin_name;
use crate::emit::headers::{self, Extra, Header};
use crate::emit::signature::data_of;
use crate::library::Name;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// What differs between those twins. All of it may use the local `tape`.
struct Nested {
    /// The parameter after the function's, and its slot. Its sink is the local `last`.
    extra: Option<(Extra, TokenStream)>,
    statements: TokenStream,
    result: TokenStream,
    output: TokenStream,
    seed_type: TokenStream,
    /// From the local `seed`, declares the parts of the gradient.
    pull: TokenStream,
    /// From those parts, gives the tangent of the result.
    push: TokenStream,
}

impl Entries<'_> {
    pub(super) fn nested_twin(&self, which: Name) -> TokenStream {
        let Nested { extra, statements, result, output, seed_type, pull, push } = match which {
            Name::jvp => self.of_jvp(),
            _ => self.of_gradient(which != Name::grad),
        };
        let Entries { signature, span, imports, rt, .. } = self;
        let [call, tape, way, seed, last] = self.locals(["call", "tape", "way", "seed", "last"]);
        let positions = 0..signature.parameters.len();
        let mut sinks: Vec<Ident> =
            positions.clone().map(|at| names::numbered("sink", at, *span)).collect();
        let mut slots = Vec::from_iter(positions.map(|at| signature.written_slot(at)));
        let (extra, last_slot) = extra.unzip();
        sinks.extend(last_slot.is_some().then_some(last));
        slots.extend(last_slot);
        let [mut extents, mut carries, mut copies] = [(); 3].map(|()| TokenStream::new());
        for input @ Input { parameter, position, gradient, .. } in &self.inputs {
            let (data, sink, extent) = (data_of(parameter), &sinks[*position], self.extent(input));
            extents.extend(quote!(let #extent = #rt::probe(#data).extent(#data);));
            carries.extend(quote!(#rt::carry(#sink.open(#extent), #gradient);));
            copies.extend(quote!(let #gradient = #sink.copied();));
        }
        let (way_type, sink_types) =
            (quote!(#rt::Way<'_, #seed_type>), quote!((#(#rt::Sink<'_, #slots>,)*)));
        let body = code!(*span =>
            #imports
            let #tape = #call.tape;
            #extents #statements
            (#result, #rt::Swept(#tape.keep(move |#way: #way_type, (#(#sinks,)*): #sink_types| match #way {
                #rt::Way::Pull(#seed, _) => { #pull #carries #rt::None }
                #rt::Way::Push(_) => { #copies #rt::Some({ #push }) }
            })))
        );
        let lifetime = names::tape_lifetime();
        let erased = quote!(&#lifetime dyn ::core::ops::Fn(#way_type, #sink_types) -> #rt::Option<#seed_type>);
        let header = Header { extra, output, pullback: quote!(#rt::Swept<#erased, 1>) };
        let name = signature.function.owner.is_some().then(|| twin_name(&self.name(which.text())));
        headers::of_entry(signature, name, header, body)
    }

    fn extent(&self, input: &Input) -> Ident {
        names::numbered("extent", input.position, self.span)
    }

    fn of_gradient(&self, has_value: bool) -> Nested {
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
        Nested {
            extra: None,
            statements: quote!(let (#value, (#parts, #along)) = #drive;),
            result: paired(quote!(#value), &gradient),
            output: paired(quote!(#result), gradient_type),
            seed_type: paired(signature.output.tangent(), gradient_type),
            pull: quote!(let #tangents = #seed; let (_, #parts) = #along(#parts, #seed_of_value);),
            push: quote!(let (#tangent, #parts) = #along(#parts, #zero); #tangents),
        }
    }

    fn of_jvp(&self) -> Nested {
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
        let drive = self.drive(&self.arguments, quote!(#tape), quote!(#rt::for_nested_jvp(#parts)));
        let (result, own) = (&signature.function.output, signature.output.tangent());
        Nested {
            extra: Some((parameter, last_slot)),
            statements: quote!(#given let (#value, (#tangent, #linear, #sweep)) = #drive;),
            result: quote!((#value, #tangent)),
            output: quote!((#result, #own)),
            seed_type: quote!((#own, #own)),
            pull: quote! {
                let (#arguments, #parts) = #linear.pull(#seed, #sweep);
                #add_to_last;
                let #parts = #arguments;
            },
            push: quote! {
                let #arguments = #parts;
                let #gradient = #copy_of_last;
                #linear.push((#arguments, #parts), #sweep)
            },
        }
    }
}
