//! `grad` and the other functions that users call. Each hands a driver of the runtime to the
//! functions of [`drive`].

mod check;
mod drive;
mod gradients;
mod kernel;
mod nested;
mod products;

use super::pullbacks::may_loop;
use super::signature::{Data, LONGEST_TUPLE, Signature, closure_parameter, data_of};
use crate::ir::{AdjointId, Body, Kernel};
use crate::library::{Fact, Name};
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::roles::Role;
use crate::syntax::{Function, Parameter, Passing, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::convert::identity;
use syn::parse_quote;

/// A differentiable parameter.
struct Input<'a> {
    parameter: &'a Parameter,
    data: &'a Data,
    position: usize,
    /// The local for its part of a gradient, of a direction or of the sinks.
    gradient: Ident,
}

struct Entries<'a> {
    signature: &'a Signature<'a>,
    inputs: Vec<Input<'a>>,
    may_loop: bool,
    kernel: Option<&'a Kernel>,
    /// What each entry point declares. Only they need the `requirements`.
    parameters: TokenStream,
    predicates: TokenStream,
    requirements: TokenStream,
    /// The parameters' names, each with its comma.
    arguments: TokenStream,
    gradient_type: TokenStream,
    /// What the path of a function beside this one starts with.
    owner: TokenStream,
    /// What a body needs in order to use probes.
    imports: TokenStream,
    span: Span,
    rt: TokenStream,
}

#[derive(Default)]
struct Entry {
    name: &'static str,
    /// With `{}` for the function's name.
    doc: &'static str,
    /// A last parameter.
    extra: Option<TokenStream>,
    output: TokenStream,
    /// More predicates.
    bounds: Option<TokenStream>,
    body: TokenStream,
}

/// Each is an associated function.
pub fn entry_points(signature: &Signature, body: &Body, attributes: &TokenStream) -> TokenStream {
    let Some(entries) = Entries::new(signature, body) else { return TokenStream::new() };
    let always = (entries.gradients().into_iter())
        .chain([entries.grad_into(), entries.pullback()])
        .chain(entries.checks())
        .chain(entries.products());
    let always = always.map(|it| entries.function(it)).chain(entries.hidden_functions());
    let (matrices, rt) = (entries.matrices().map(|it| entries.function(it)), &entries.rt);
    let kernel = entries.kernel_function();
    quote!(#(#attributes #always)* #kernel #rt::if_ndarray! { { #(#attributes #matrices)* } {} })
}

/// The twins of the entry points that a differentiable function may call, by their names.
pub fn nested_twins(signature: &Signature, body: &Body) -> Vec<(&'static str, TokenStream)> {
    let function = signature.function;
    // What it wrote to a `&mut` would have no derivative.
    let is_plain = |(parameter, sink): (&Parameter, &Option<AdjointId>)| {
        matches!(parameter.role, Role::Data) && parameter.passing != Passing::Mutable
            || sink.is_none()
    };
    // A longer tuple is no tangent.
    let has_them = function.modes == Modes::Second
        && function.parameters.iter().filter(|it| it.differentiable).count() <= LONGEST_TUPLE
        && function.parameters.iter().zip(&body.sinks).all(is_plain);
    let Some(entries) = has_them.then(|| Entries::new(signature, body)).flatten() else {
        return Vec::new();
    };
    let nested = Name::ALL.iter().filter(|name| name.is(Fact::Nests));
    nested.map(|&name| (name.text(), entries.nested_twin(name))).collect()
}

/// One item bare, and any other number as a tuple.
pub fn grouped(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    match items.collect::<Vec<_>>().as_slice() {
        [item] => item.clone(),
        items => quote!((#(#items),*)),
    }
}

/// The items in a tuple, or in nested ones if the runtime's drivers take none so long. Each tuple
/// passes through `group`.
fn nested(items: &[TokenStream], group: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let parts = items.chunks(items.len().div_ceil(LONGEST_TUPLE).max(1)).map(|part| match part {
        [item] => item.clone(),
        _ => nested(part, group),
    });
    group(quote!((#(#parts,)*)))
}

fn owner(function: &Function) -> TokenStream {
    match &function.owner {
        Some(Owner { kind: OwnerKind::Trait(path), .. }) => quote!(<Self as #path>),
        // `check` passes borrows of its own copies, which do not last as long as the `impl`'s lifetimes.
        Some(Owner { self_type: Some(this), .. }) => {
            let this = types::with_lifetimes(this, "'_");
            quote!(<#this>)
        }
        _ => function.companion.to_token_stream(),
    }
}

impl<'a> Entries<'a> {
    fn new(signature: &'a Signature<'a>, body: &'a Body) -> Option<Self> {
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
        let arguments = function.parameters.iter().map(|parameter| &parameter.ident);
        let has_probes = signature.output.is_probed()
            || !function.parameters.iter().all(|it| types::is_numbers(it.data_type()));
        Some(Entries {
            signature,
            may_loop: may_loop(signature.function, body),
            kernel: body.kernel.as_ref(),
            parameters: quote!(#(#parameters,)*),
            predicates: signature.predicates(&function.generics),
            requirements: requirements.flatten().collect(),
            arguments: quote!(#(#arguments,)*),
            gradient_type: grouped(inputs.iter().map(|input| input.data.tangent())),
            owner: owner(function),
            imports: if has_probes { quote!(use #rt::Otherwise as _;) } else { TokenStream::new() },
            inputs,
            span,
            rt,
        })
    }

    fn locals<const N: usize>(&self, names: [&str; N]) -> [Ident; N] {
        names.map(|name| names::local(name, self.span))
    }

    fn function(&self, Entry { name, doc, extra, output, bounds, body }: Entry) -> TokenStream {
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

    fn sibling(&self, entry: &str) -> TokenStream {
        let (owner, name, generics) =
            (&self.owner, self.name(entry), self.signature.generic_arguments());
        quote!(#owner::#name::<#(#generics),*>)
    }

    /// The generic arguments of the caller. A twin has closures of other types, which it infers.
    fn generics(&self, for_twin: bool) -> Vec<TokenStream> {
        let argument =
            |name: &Ident| match closure_parameter(self.signature.function, &parse_quote!(#name)) {
                Some(_) if for_twin => quote!(_),
                _ if for_twin && self.signature.source_named(name).is_some() => quote!(_),
                _ => quote!(#name),
            };
        let written = self.signature.generic_arguments();
        let added = types::generic_names(&self.signature.twin_generics).len() - written.len();
        let added = vec![quote!(_); if for_twin { added } else { 0 }];
        written.into_iter().map(argument).chain(added).collect()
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

    /// The locals of the inputs, as users have a gradient.
    fn gradient(&self) -> TokenStream {
        grouped(self.inputs.iter().map(|Input { gradient, .. }| quote!(#gradient)))
    }

    /// The same, as a driver has it. It is both a pattern and an expression.
    fn parts(&self) -> TokenStream {
        self.parts_from(|Input { gradient, .. }| quote!(#gradient))
    }

    fn parts_from(&self, part: impl Fn(&Input) -> TokenStream) -> TokenStream {
        let rt = &self.rt;
        nested(&self.each_parameter(part, |_| quote!(())), &|tuple| quote!(#rt::Gradients(#tuple)))
    }

    /// An item for each parameter: of its input if it is differentiable, and else of its position.
    fn each_parameter(
        &self,
        of_input: impl Fn(&Input) -> TokenStream,
        of_other: impl Fn(usize) -> TokenStream,
    ) -> Vec<TokenStream> {
        let mut inputs = self.inputs.iter().peekable();
        let item =
            |at| inputs.next_if(|it| it.position == at).map_or_else(|| of_other(at), &of_input);
        (0..self.signature.parameters.len()).map(item).collect()
    }

    /// A tuple for the runtime's `Parameters`, with `()` for each that is not differentiable.
    fn tuple(&self, of_input: impl Fn(&Input) -> TokenStream) -> TokenStream {
        nested(&self.each_parameter(of_input, |_| quote!(())), &identity)
    }

    fn primal(&self, input: &Input) -> TokenStream {
        input.data.primal(data_of(input.parameter))
    }

    /// The user's function, with the generic arguments of the caller.
    fn original(&self, for_twin: bool) -> TokenStream {
        let function = self.signature.function;
        let (mut name, generics) =
            (function.ident.clone(), &self.generics(for_twin)[..function.written_generics]);
        // Hygiene keeps a parameter of the same name from hiding it.
        name.set_span(names::at(name.span()));
        let owner = function.owner.iter().map(|_| &self.owner);
        quote!(#(#owner::)* #name::<#(#generics),*>)
    }
}
