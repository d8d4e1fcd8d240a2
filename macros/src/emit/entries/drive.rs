//! The two hidden functions that take one of the runtime's drivers through a call of the twin.
//!
//! rustc checks them once for all entry points.

use super::{Entries, Input, nested};
use crate::emit::callees::{free_twin_name, twin_named};
use crate::emit::closures::inferred_recorder;
use crate::emit::signature::{Data, LONGEST_TUPLE, data_of};
use crate::library::arrays::Alias;
use crate::names::{self, code};
use crate::syntax::{Parameter, Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::convert::identity;
use syn::Type;

impl Entries<'_> {
    /// Serves `request` on a new tape, which copies nothing that the arguments lend. As [`Self::drive`]
    /// does, it gives the value and the driver's output.
    pub(super) fn run(&self, arguments: &TokenStream, request: TokenStream) -> TokenStream {
        let run = self.hidden_path("run");
        quote!(#run(#arguments #request))
    }

    /// Serves `request` on the `&Tape` that is given.
    pub(super) fn drive(
        &self,
        arguments: &TokenStream,
        tape: TokenStream,
        request: TokenStream,
    ) -> TokenStream {
        let drive = self.hidden_path("drive");
        quote!(#drive(#arguments #tape, #request))
    }

    pub(super) fn hidden_name(&self, name: &str) -> Ident {
        format_ident!("__pb_{name}_{}", self.signature.function.ident, span = names::at(self.span))
    }

    pub(super) fn hidden_path(&self, name: &str) -> TokenStream {
        let (owner, name, generics) =
            (&self.owner, self.hidden_name(name), self.signature.generic_arguments());
        match generics.is_empty() {
            true => quote!(#owner::#name),
            false => quote!(#owner::#name::<#(#generics,)* _>),
        }
    }

    pub(super) fn hidden_functions(&self) -> [TokenStream; 2] {
        let Entries { signature, parameters, predicates, arguments, imports, rt, .. } = self;
        let (function, lifetime) = (signature.function, names::tape_lifetime());
        let [tape, request, started, call, value, back, output] =
            self.locals(["tape", "request", "started", "call", "value", "back", "output"]);
        let driver = Ident::new("__PbDriver", names::at(self.span));
        let (all, seed_type) = (self.parameters_type(), signature.output.tangent());
        let (generics, result) = (function.generics.params.iter(), &function.output);
        let generics = quote!(#(#generics,)* #driver);
        let last = quote!(#request: #rt::Request<#driver, #all, #seed_type>);
        let gradient = self.parts_type();
        let result = quote!((#result, #driver::Output<#gradient, #seed_type>));
        let inlining = function.with_features(quote!(#[inline(always)]));
        let attributes = quote!(#[doc(hidden)] #inlining #[track_caller]);

        let (name, new_tape) = (self.hidden_name("run"), self.new_tape());
        let drive = self.drive(arguments, quote!(&*#tape), quote!(#request));
        let run = code!(self.span =>
            #attributes
            fn #name<#generics>(#parameters #last) -> #result
            where #predicates #driver: for<#lifetime> #rt::Driver<#lifetime>
            { #imports #new_tape #drive }
        );

        let primals = self.tuple(|input| self.primal(input));
        let labels = self.inputs.iter().map(|input| format!(";{}", input.parameter.label));
        let labels = format!("{}{}", function.ident, String::from_iter(labels));
        let (name, twin) = (self.hidden_name("drive"), self.call_twin(false, quote!(#call)));
        let (primal, pullback) = (signature.output.primal(quote!(&#value)), self.adapted(&back));
        // Elision does not count a lifetime inside `impl Trait`, and the result may rely on it.
        let (tape_type, borrowed) = match signature.may_borrow() {
            true => (
                quote!(impl ::core::convert::Into<&#lifetime #rt::Tape>),
                quote!(::core::convert::Into::into(#tape)),
            ),
            false => (quote!(&#lifetime #rt::Tape), quote!(#tape)),
        };
        let drive = code!(self.span =>
            #attributes
            fn #name<#lifetime, #generics>(#parameters #tape: #tape_type, #last) -> #result
            where #predicates #driver: #rt::Driver<#lifetime>
            {
                #imports
                let (#started, #call) = #request.start(#borrowed, #primals, #labels);
                let (#value, #back) = #twin;
                let #output = #started.finish(#primal, #pullback);
                (#value, #output)
            }
        );
        [run, drive]
    }

    /// That of [`Self::parts`].
    pub(super) fn parts_type(&self) -> TokenStream {
        let (rt, tangents) =
            (&self.rt, self.each_parameter(|input| input.data.tangent(), |_| quote!(())));
        nested(&tangents, &|tuple| quote!(#rt::Gradients<#tuple>))
    }

    /// The twin's pullback `back`, as a driver takes it.
    fn adapted(&self, back: &Ident) -> TokenStream {
        let (rt, mut pullback) = (&self.rt, quote!(#back));
        if self.signature.parameters.len() > LONGEST_TUPLE {
            let ([way], all) = (self.locals(["way"]), self.parameters_type());
            let sink = |at| names::numbered("sink", at, self.span).into_token_stream();
            let sinks = Vec::from_iter((0..self.signature.parameters.len()).map(sink));
            let given = nested(&sinks, &identity);
            pullback = quote!(#rt::regrouped::<#all, _, _>(
                #[inline(always)] move |#way, #given| #rt::sweep(#back, #way, (#(#sinks,)*))
            ));
        }
        if self.may_loop { quote!(#rt::Multiversioned(#pullback)) } else { pullback }
    }

    /// The type that has the runtime's trait `Parameters`.
    fn parameters_type(&self) -> TokenStream {
        let rt = &self.rt;
        let of_input =
            |Input { parameter, data: Data { slot, .. }, .. }: &Input| match parameter.passing {
                Passing::Mutable => quote!(#rt::Parameter<#slot, #rt::Writes>),
                _ => quote!(#rt::Parameter<#slot>),
            };
        let of_other = |position| {
            let slot = self.signature.written_slot(position);
            quote!(#rt::Undifferentiated<#slot>)
        };
        nested(&self.each_parameter(of_input, of_other), &identity)
    }

    /// Declares `tape`, and tells it of the memory that cannot change.
    pub(super) fn new_tape(&self) -> TokenStream {
        let ([tape, probe, memory], rt) = (self.locals(["tape", "probe", "memory"]), &self.rt);
        let (mut sequences, mut views, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for parameter @ Parameter { ident, ty, passing, .. } in &self.signature.function.parameters
        {
            match parameter.data_type() {
                _ if Alias::of(ty) == Some(Alias::View) => views.push(ident),
                _ if *passing != Passing::Shared => {}
                ty if !types::is_numbers(ty) => {
                    let data = data_of(parameter);
                    sequences.push(quote!(#rt::probe(#data).freeze(#data, &mut #tape)));
                    owners.push(data);
                }
                Type::Path(_) => {}
                _ => sequences.push(quote!(#tape.freeze(#ident))),
            }
        }
        quote! {
            let mut #tape = #rt::Scoped::empty();
            #(#sequences;)*
            #(#rt::freeze_view(&#views, |#probe, #memory| #probe.freeze(#memory, &mut #tape));)*
            #(#rt::probe(#owners).freeze_arrays(#owners, &mut #tape);)*
        }
    }

    /// Calls a twin with the entry point's arguments, and then `last`.
    pub(super) fn call_twin(&self, is_forward: bool, last: TokenStream) -> TokenStream {
        let (function, generics, owner) =
            (self.signature.function, self.generics(true), &self.owner);
        let arguments = function.parameters.iter().map(|parameter| self.twin_argument(parameter));
        if function.owner.is_some() {
            let twin = twin_named(&function.ident, is_forward);
            return quote!(#owner::#twin::<#(#generics),*>(#(#arguments,)* #last));
        }
        let (twin, original) = (free_twin_name(is_forward, self.span), self.original(true));
        let generics = (!generics.is_empty()).then(|| quote!(::<#(#generics,)* _>));
        quote!(#owner::#twin #generics(#owner {}, #original, #(#arguments,)* #last))
    }

    /// A caller's closure has no derivative, which will do as long as it is given nothing varied.
    fn twin_argument(&self, parameter: &Parameter) -> TokenStream {
        let ident = &parameter.ident;
        let Some(callable) = parameter.role.callable() else { return quote!(#ident) };
        let names: Vec<Ident> =
            (0..callable.inputs.len()).map(|at| names::numbered("given", at, self.span)).collect();
        let borrow = match parameter.passing {
            Passing::Value => quote!(move),
            Passing::Shared => quote!(&),
            Passing::Mutable => quote!(&mut),
        };
        let recorder = inferred_recorder(names.len(), None, self.span);
        quote!(#borrow |(#(#names,)*), _: #recorder| #ident(#(#names),*))
    }
}
