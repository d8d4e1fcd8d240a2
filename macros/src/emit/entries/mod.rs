//! `grad` and the other functions that users call.

mod check;
mod directional;
mod gradients;
mod products;

use super::pullbacks::may_loop;
use super::signature::{Data, Signature, closure_parameter, data_of};
use crate::ir::{AdjointId, Body};
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::owner::OwnerKind;
use crate::syntax::roles::Role;
use crate::syntax::shapes::NESTED_ENTRIES;
use crate::syntax::types;
use crate::syntax::{Parameter, Passing};
use crate::vocabulary::arrays::Alias;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;

/// A differentiable parameter.
struct Input<'a> {
    parameter: &'a Parameter,
    data: &'a Data,
    position: usize,
    /// Its part of the gradient, or the caller's buffer for that.
    gradient: Ident,
}

struct Entries<'a> {
    signature: &'a Signature<'a>,
    inputs: Vec<Input<'a>>,
    may_loop: bool,
    /// What each entry point declares. Only they need the `requirements`.
    parameters: TokenStream,
    predicates: TokenStream,
    requirements: TokenStream,
    span: Span,
    rt: TokenStream,
}

/// Each is an associated function.
pub fn entry_points(signature: &Signature, body: &Body, attributes: &TokenStream) -> TokenStream {
    let Some(entries) = Entries::new(signature, body) else { return TokenStream::new() };
    let always = (entries.gradients().into_iter())
        .chain([entries.grad_into(), entries.reverse(), entries.pullback()])
        .chain(entries.checks())
        .chain(entries.products());
    let (matrices, rt) = (entries.matrices(), &entries.rt);
    quote!(#(#attributes #always)* #rt::if_ndarray! { { #(#attributes #matrices)* } {} })
}

/// The twins of the entry points that a differentiable function may call, by their names.
pub fn nested_twins(signature: &Signature, body: &Body) -> Vec<(&'static str, TokenStream)> {
    let function = signature.function;
    // What it wrote to a `&mut` would have no derivative.
    let is_plain = |(parameter, sink): (&Parameter, &Option<AdjointId>)| {
        matches!(parameter.role, Role::Data) && parameter.passing != Passing::Mutable
            || sink.is_none()
    };
    let has_them = function.modes == Modes::Second
        && function.parameters.iter().zip(&body.sinks).all(is_plain);
    let Some(entries) = Entries::new(signature, body).filter(|_| has_them) else {
        return Vec::new();
    };
    let twin =
        |entry| if entry == "jvp" { entries.twin_of_jvp() } else { entries.nested_twin(entry) };
    NESTED_ENTRIES.iter().map(|&entry| (entry, twin(entry))).collect()
}

/// One item bare, and any other number as a tuple.
pub fn grouped(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    match items.collect::<Vec<_>>().as_slice() {
        [item] => item.clone(),
        items => quote!((#(#items),*)),
    }
}

impl<'a> Entries<'a> {
    fn new(signature: &'a Signature<'a>, body: &Body) -> Option<Self> {
        matches!(signature.function.result, Role::Data).then_some(())?;
        let span = signature.function.ident.span();
        let parameters =
            signature.function.parameters.iter().zip(&signature.parameters).enumerate();
        let inputs = parameters.filter_map(|(position, (parameter, data))| {
            let data = data.as_ref().filter(|_| parameter.differentiable)?;
            Some(Input {
                parameter,
                data,
                position,
                gradient: names::numbered("gradient", position, span),
            })
        });
        let (inputs, function, rt) =
            (Vec::from_iter(inputs), signature.function, names::runtime(span));
        let needs_twin_closure = body.needs_twin_closure
            && function.parameters.iter().any(|it| it.role.callable().is_some());
        let closures = needs_twin_closure
            .then(|| quote!(for<'__pb> #rt::Answer<false>: #rt::PlainClosure<()>,));
        let requirements = inputs.iter().map(|input| input.data.requirement("Input"));
        let requirements = requirements.chain([signature.output.requirement("Output"), closures]);
        let parameters = signature.declarations(function.parameters.iter().map(|it| &it.ty));
        Some(Entries {
            signature,
            may_loop: may_loop(signature.function, body),
            parameters: quote!(#(#parameters,)*),
            predicates: signature.predicates(&function.generics),
            requirements: requirements.flatten().collect(),
            inputs,
            span,
            rt,
        })
    }

    fn locals<const N: usize>(&self, names: [&str; N]) -> [Ident; N] {
        names.map(|name| names::local(name, self.span))
    }

    /// `extra` is a last parameter, and `bounds` are more predicates.
    fn function(
        &self,
        name: &str,
        doc: &str,
        extra: TokenStream,
        output: TokenStream,
        bounds: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let function = self.signature.function;
        let (name, doc) = (self.name(name), doc.replace("{}", &function.ident.to_string()));
        let (Entries { parameters, predicates, requirements, .. }, generics) =
            (self, &function.generics);
        let visibility = if function.owner.is_some() {
            function.visibility.to_token_stream()
        } else {
            quote!(pub)
        };
        let inlining = function.with_features(quote!(#[inline]));
        code!(self.span =>
            #[doc = #doc]
            #inlining
            #[track_caller]
            #visibility fn #name #generics(#parameters #extra) -> #output
            where #predicates #requirements #bounds
            { #body }
        )
    }

    fn name(&self, entry: &str) -> Ident {
        match self.signature.function {
            function if function.owner.is_some() => {
                format_ident!("{}_{entry}", function.ident, span = self.span)
            }
            _ => Ident::new(entry, self.span),
        }
    }

    /// What the path of a function beside this one starts with.
    fn owner(&self) -> TokenStream {
        match self.signature.function.owner.as_ref().map(|owner| &owner.kind) {
            Some(OwnerKind::Trait(path)) => quote!(<Self as #path>),
            // `check` passes borrows of its own copies, which do not last as long as the `impl`'s lifetimes.
            _ if let Some(this) =
                self.signature.function.owner.as_ref().and_then(|it| it.self_type.as_ref()) =>
            {
                let this = types::with_lifetimes(this, "'_");
                quote!(<#this>)
            }
            _ => self.signature.function.companion.to_token_stream(),
        }
    }

    fn sibling(&self, entry: &str) -> TokenStream {
        let (owner, name, generics) =
            (self.owner(), self.name(entry), self.signature.generic_arguments());
        quote!(#owner::#name::<#(#generics),*>)
    }

    /// The generic arguments of the caller. A twin has closures of other types, which it infers.
    fn generics(&self, for_twin: bool) -> Vec<TokenStream> {
        let argument =
            |name: &Ident| match closure_parameter(self.signature.function, &parse_quote!(#name)) {
                Some(_) if for_twin => quote!(_),
                _ => quote!(#name),
            };
        self.signature.generic_arguments().into_iter().map(argument).collect()
    }

    /// The least that an opaque result can capture.
    fn captured_generics(&self) -> Vec<TokenStream> {
        let function = self.signature.function;
        let in_trait = function.owner.iter().filter(|owner| owner.self_type.is_none());
        let lifetimes = in_trait.clone().flat_map(|owner| owner.generics.lifetimes());
        let (lifetimes, generics) =
            (lifetimes.map(|it| it.lifetime.to_token_stream()), function.generics_in_scope());
        let names = types::generic_names(&generics).into_iter().map(ToTokens::to_token_stream);
        lifetimes.chain(in_trait.map(|_| quote!(Self))).chain(names).collect()
    }

    fn gradient_type(&self) -> TokenStream {
        grouped(self.inputs.iter().map(|input| input.data.tangent()))
    }

    fn gradient(&self) -> TokenStream {
        grouped(self.inputs.iter().map(|Input { gradient, .. }| quote!(#gradient)))
    }

    fn arguments(&self) -> Vec<&Ident> {
        self.signature.function.parameters.iter().map(|parameter| &parameter.ident).collect()
    }

    /// The user's function, with the generic arguments of the caller.
    fn original(&self, for_twin: bool) -> TokenStream {
        let function = self.signature.function;
        let (mut name, generics) =
            (function.ident.clone(), &self.generics(for_twin)[..function.written_generics]);
        // Hygiene keeps a parameter of the same name from hiding it.
        name.set_span(names::at(name.span()));
        let owner = function.owner.iter().map(|_| self.owner());
        quote!(#(#owner::)* #name::<#(#generics),*>)
    }

    fn new_tape(&self) -> TokenStream {
        let ([tape, probe, memory], rt) = (self.locals(["tape", "probe", "memory"]), &self.rt);
        let parameters = self.signature.function.parameters.iter();
        let shared = parameters
            .filter(|parameter| parameter.passing == Passing::Shared)
            .map(data_of)
            .collect::<Vec<_>>();
        let parameters = self.signature.function.parameters.iter();
        let views =
            parameters.filter(|it| Alias::of(&it.ty) == Some(Alias::View)).map(|it| &it.ident);
        let owners = self.signature.function.parameters.iter();
        let owners = owners
            .filter(|it| it.passing == Passing::Shared && !types::is_numbers(it.data_type()))
            .map(data_of);
        quote! {
            let mut #tape = #rt::Scoped::empty();
            #(#rt::probe(#shared).freeze(#shared, &mut #tape);)*
            #(#rt::freeze_view(&#views, |#probe, #memory| #probe.freeze(#memory, &mut #tape));)*
            #(#rt::probe(#owners).freeze_arrays(#owners, &mut #tape);)*
        }
    }

    /// Declares `value` and `back`, by running the twin on the local `tape`.
    fn forward(&self, wanted: TokenStream) -> TokenStream {
        let ([value, back, tape], rt) = (self.locals(["value", "back", "tape"]), &self.rt);
        let call = self.call_twin(false, quote!(#rt::Call::new(&#tape, #wanted)));
        quote!(let (#value, #back) = #call;)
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
        quote!(#borrow |(#(#names,)*), _| #ident(#(#names),*))
    }

    /// Declares each part of the gradient, as zeros in the shape that its argument came in.
    fn zeros(&self) -> TokenStream {
        let zeros = |Input { parameter, gradient, .. }: &Input| {
            let (data, rt) = (data_of(parameter), &self.rt);
            quote!(let mut #gradient = #rt::probe(#data).filled(#data, 0.0);)
        };
        self.inputs.iter().map(zeros).collect()
    }

    /// Runs `back` on `seed`. Each part of the gradient is the local `Option<&mut _>` of that name.
    fn backward(&self, seed: TokenStream) -> TokenStream {
        let ([back], rt) = (self.locals(["back"]), &self.rt);
        let mut sinks = vec![quote!(#rt::Sink::None); self.signature.parameters.len()];
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for Input { parameter, data, position, gradient } in &self.inputs {
            let (slot, scratch) = (&data.slot, names::numbered("scratch", *position, self.span));
            sinks[*position] = quote!(#rt::exact(#gradient));
            if parameter.passing == Passing::Mutable {
                before.extend(quote!(let mut #scratch = <#slot as #rt::Slot>::zero();));
                after.extend(quote!(#rt::carry(#gradient, #scratch);));
                sinks[*position] = quote!(#rt::Sink::Lazy(&mut #scratch));
            }
        }
        let pull = if self.may_loop { quote!(pull_widely) } else { quote!(Pullback::pull) };
        quote!(#before #rt::#pull(#back, #seed, (#(#sinks,)*)); #after)
    }

    /// For each of the owned parts that [`Self::zeros`] declared, an `Option<&mut _>` of its slot.
    fn lent_zeros(&self) -> impl Iterator<Item = TokenStream> {
        let rt = &self.rt;
        self.inputs.iter().map(move |Input { data: Data { slot, .. }, gradient, .. }| {
            quote!(#rt::lent::<#slot>(&mut #gradient))
        })
    }
}
