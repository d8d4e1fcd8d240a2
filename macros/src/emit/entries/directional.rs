//! The twin of `jvp`.

use super::products::nested;
use super::{Entries, Input};
use crate::emit::callees::twin_name;
use crate::emit::headers::{self, Header};
use crate::emit::signature::data_of;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Entries<'_> {
    pub(super) fn twin_of_jvp(&self) -> TokenStream {
        let (function, span, rt) = (self.signature.function, self.span, &self.rt);
        let [call, tape, value, back, seconds, sweep, blank, zero] =
            self.locals(["call", "tape", "value", "back", "seconds", "sweep", "blank", "zero"]);
        let [direction, linear, tangent, way, seed, last] =
            self.locals(["direction", "linear", "tangent", "way", "seed", "last"]);
        let (gradient, parts, lifetime) = (self.gradient(), self.parts(), names::tape_lifetime());
        let sinks: Vec<Ident> =
            (0..function.parameters.len()).map(|at| names::numbered("sink", at, span)).collect();
        let extent = |position: usize| names::numbered("extent", position, span);
        let (mut extents, mut carries, mut copies) =
            (TokenStream::new(), TokenStream::new(), Vec::new());
        for Input { parameter, position, gradient, .. } in &self.inputs {
            let (data, sink, extent) = (data_of(parameter), &sinks[*position], extent(*position));
            extents.extend(quote!(let #extent = #rt::probe(#data).extent(#data);));
            carries.extend(quote!(#rt::carry(#sink.open(#extent), #gradient);));
            copies.push(quote!(#sink.copied()));
        }
        // A single tangent has the slot of its argument. A tuple has one only if each of its parts is
        // differentiable, and the twin has to compile even if not.
        let (last_slot, add_to_last, copy_of_last) = match &self.inputs[..] {
            [Input { data, position, .. }] => {
                let extent = extent(*position);
                let add = quote!(#rt::carry(#last.open(#extent), #gradient));
                (data.slot.clone(), add, quote!(#last.copied()))
            }
            inputs => (
                inputs.iter().fold(self.gradient_type(), |slot, input| input.data.provides(slot)),
                quote!(#rt::Grouped::add(#last, #gradient)),
                quote!(#rt::Grouped::copied(#last)),
            ),
        };
        let slots = (0..function.parameters.len()).map(|at| self.signature.slot(at));
        let sink_types = quote!((#(#rt::Sink<'_, #slots>,)* #rt::Sink<'_, #last_slot>,));
        let (output, own) = (&function.output, self.signature.output.tangent());
        let (way_type, copies) = (quote!(#rt::Way<'_, (#own, #own)>), nested(copies.iter()));
        let ((parameter, given), zeros, declare_sweep) =
            (self.given_tangents("tangent"), self.zeros(), self.linear());
        let run = self.call_twin(false, quote!(#rt::Call::new(&#tape, !0)));
        let body = code!(span =>
            use #rt::Otherwise as _;
            let #tape = #call.tape;
            #given
            let #direction = #parts;
            #extents #zeros
            let #seconds = #tape.start_seconds();
            let (#value, #back) = #run;
            #declare_sweep
            let (#linear, #tangent) = #rt::Directional::new(#seconds.finish(), (#blank, #zero), #direction, #sweep);
            let #linear = #tape.own(#linear);
            ((#value, #tangent), #rt::Swept(#tape.keep(move |#way: #way_type, (#(#sinks,)* #last,): #sink_types| match #way {
                #rt::Way::Pull(#seed, _) => {
                    let (#parts, #direction) = #linear.pull(#seed, #sweep);
                    #carries
                    let #parts = #direction;
                    #add_to_last;
                    #rt::None
                }
                #rt::Way::Push(_) => {
                    let #gradient = #copy_of_last;
                    #rt::Some(#linear.push((#copies, #parts), #sweep))
                }
            })))
        );
        let erased = quote!(&#lifetime dyn ::core::ops::Fn(#way_type, #sink_types) -> #rt::Option<(#own, #own)>);
        let header = Header {
            extra: Some(parameter),
            output: quote!((#output, #own)),
            pullback: quote!(#rt::Swept<#erased, 1>),
        };
        let name = function.owner.is_some().then(|| twin_name(&self.name("jvp")));
        headers::of_entry(self.signature, name, header, body)
    }
}
