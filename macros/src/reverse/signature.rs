//! The types in the signatures of the twin and the entry points.

use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::{Function, Parameter, Passing, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Generics, Type, parse_quote};

pub struct Signature<'f> {
    pub function: &'f Function,
    /// The function's own, with the bounds that its derivative needs.
    pub generics: Generics,
    /// For each parameter, its data if it has an adjoint.
    pub parameters: Vec<Option<Data>>,
    pub output: Data,
}

/// A type whose values have adjoints.
pub struct Data {
    /// With no lifetime but `'static`, so that it can stand anywhere.
    pub ty: TokenStream,
    /// The type of its adjoint's slot.
    pub slot: TokenStream,
    /// `None` if it is generic, and so must be differentiable for the function to be called at all.
    probed: Option<TokenStream>,
    aliases: TokenStream,
    pub span: Span,
}

impl Data {
    /// `replaceable` data may be overwritten as a whole, so its slot has to be a whole tangent.
    fn new(name: &str, ty: &Type, replaceable: bool, generics: &Generics) -> Self {
        let span = ty.span();
        let elided = types::without_lifetimes(ty, generics);
        let fixed = code!(span, rt => #rt::Static<fn(&()) -> *const #elided>);
        let whole = |slot: TokenStream| {
            if replaceable { code!(span, rt => #rt::Owned<#slot>) } else { slot }
        };
        if types::is_generic(ty, generics) {
            let ty = if types::has_lifetimes(ty) { fixed } else { ty.to_token_stream() };
            let slot = whole(code!(span, rt => <#ty as #rt::Differentiable>::Slot));
            return Data { ty, slot, probed: None, aliases: TokenStream::new(), span };
        }
        let [alias, slot] =
            ["Type", "Slot"].map(|kind| Ident::new(&format!("__Pb{kind}{name}"), names::at(span)));
        let probed = code!(span, rt => #rt::Probe::<#alias>);
        let selected =
            whole(code!(span, rt => <#alias as #rt::Select<{ #probed::DIFFERENTIABLE }>>::Slot));
        let aliases = quote!(type #alias = #fixed; type #slot = #selected;);
        Data { ty: quote!(#alias), slot: quote!(#slot), probed: Some(probed), aliases, span }
    }

    pub fn tangent(&self) -> TokenStream {
        let slot = &self.slot;
        code!(self.span, rt => #rt::Owned<#slot>)
    }

    /// A bound that may be false. The item still compiles, and a call to it gets the trait's
    /// message.
    pub fn requirement(&self, answer: &str, requirement: &str) -> Option<TokenStream> {
        let [answer, requirement] =
            [answer, requirement].map(|name| Ident::new(name, names::at(self.span)));
        let (ty, probed) = (&self.ty, self.probed.as_ref()?);
        Some(code!(self.span, rt =>
            for<'__pb> #rt::Answer<{ #probed::#answer }>: #rt::#requirement<#ty>,
        ))
    }
}

impl<'f> Signature<'f> {
    pub fn new(function: &'f Function, body: &Body) -> Self {
        let mut generics = function.generics.clone();
        let data = |(position, parameter): (usize, &Parameter)| {
            let ty = parameter.data_type();
            let replaceable =
                parameter.passing == Passing::Mutable && !matches!(ty, Type::Slice(_));
            body.sinks[position]
                .map(|_| Data::new(&position.to_string(), ty, replaceable, &generics))
        };
        let parameters: Vec<Option<Data>> =
            function.parameters.iter().enumerate().map(data).collect();
        let output = Data::new("Out", &function.output, false, &generics);

        let differentiable =
            function.parameters.iter().filter(|parameter| parameter.differentiable);
        let types: Vec<&Type> =
            differentiable.map(|parameter| &parameter.ty).chain([&function.output]).collect();
        for generic in generics.type_params_mut() {
            if types.iter().any(|ty| types::mentions(ty, &generic.ident)) {
                let rt = names::runtime(generic.ident.span());
                generic.bounds.push(parse_quote!(#rt::Differentiable));
            }
        }
        Signature { function, generics, parameters, output }
    }

    pub fn aliases(&self) -> TokenStream {
        self.parameters
            .iter()
            .flatten()
            .chain([&self.output])
            .map(|data| data.aliases.clone())
            .collect()
    }

    /// The type and const parameters, as arguments.
    pub fn generic_arguments(&self) -> Vec<&Ident> {
        let names = self.generics.params.iter().filter_map(|generic| match generic {
            syn::GenericParam::Type(generic) => Some(&generic.ident),
            syn::GenericParam::Const(generic) => Some(&generic.ident),
            syn::GenericParam::Lifetime(_) => None,
        });
        names.collect()
    }

    /// `name: Type` for each parameter.
    pub fn declarations(&self) -> Vec<TokenStream> {
        self.function
            .parameters
            .iter()
            .map(|Parameter { ident, ty, .. }| quote!(#ident: #ty))
            .collect()
    }

    /// The `where` clause's predicates, each with its comma.
    pub fn predicates(&self) -> TokenStream {
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        quote!(#(#predicates,)*)
    }
}

/// A shared borrow of a parameter's data.
pub fn data_of(parameter: &Parameter) -> TokenStream {
    let ident = &parameter.ident;
    if parameter.passing == Passing::Value { quote!(&#ident) } else { quote!(&*#ident) }
}
