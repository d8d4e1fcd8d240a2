//! `equivalents!`: ties each of a library's methods to the definition that has its derivative.
//!
//! It takes traits whose methods have the library's signatures and a definition's path for a body, and
//! an empty `impl` for each type that has those methods. In a trait that is marked `#[constant]`, the
//! receiver has no derivative.

use crate::emit::twin_named;
use crate::library::{Fact, Name, Wrapper};
use crate::names;
use crate::syntax::owner::regrouped;
use crate::syntax::roles::{returned, type_arguments};
use crate::syntax::{fragments, types};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, FnArg, Item, ItemImpl, ItemTrait, ReturnType, TraitItem, TraitItemFn, Type};

pub fn equivalents(code: TokenStream) -> syn::Result<TokenStream> {
    let file: syn::File = syn::parse2(fragments::spelled_out(code))?;
    let (mut expanded, mut last) = (TokenStream::new(), None);
    for item in &file.items {
        expanded.extend(match (item, last) {
            (Item::Trait(rules), _) => declaration(last.insert(rules))?,
            (Item::Impl(block), Some(rules)) => implementation(block, rules),
            _ => return Err(Error::new_spanned(item, "expected a trait, and then its `impl`s")),
        });
    }
    Ok(expanded)
}

fn methods(rules: &ItemTrait) -> impl Iterator<Item = &TraitItemFn> {
    rules.items.iter().filter_map(|it| if let TraitItem::Fn(it) = it { Some(it) } else { None })
}

/// The name under which a trait has the library's own method.
fn real(method: &TraitItemFn) -> Ident {
    format_ident!("real_{}", method.sig.ident)
}

/// The name and the type of each parameter.
fn parameters(method: &TraitItemFn) -> (Vec<TokenStream>, Vec<&Type>) {
    let parameters = method.sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(it) => (it.self_token.to_token_stream(), &*it.ty),
        FnArg::Typed(it) => (it.pat.to_token_stream(), &*it.ty),
    });
    parameters.unzip()
}

fn implementation(block: &ItemImpl, rules: &ItemTrait) -> TokenStream {
    let ItemImpl { generics, trait_, self_ty, .. } = block;
    let path = trait_.as_ref().map(|(_, path, _)| path);
    let forwarded = methods(rules).map(|method| {
        let (syn::Signature { ident, inputs, output, .. }, real) = (&method.sig, real(method));
        let (names, _) = parameters(method);
        quote!(#[inline(always)] #[track_caller] fn #real(#inputs) #output { Self::#ident(#(#names),*) })
    });
    // The signatures are spelled with the trait's parameters.
    let given = rules.generics.type_params().zip(path.into_iter().flat_map(type_arguments));
    let aliases = given
        .map(|(name, ty)| (&name.ident, ty))
        .filter(|(name, ty)| **name != ty.to_token_stream().to_string())
        .map(|(name, ty)| quote!(type #name = #ty;));
    let (module, predicates) = (&rules.ident, &generics.where_clause);
    let arguments = path.and_then(|path| path.segments.last()).map(|last| &last.arguments);
    quote!(const _: () = { #(#aliases)* impl #generics #module::Library #arguments for #self_ty #predicates { #(#forwarded)* } };)
}

/// A module of the trait's name. Its traits are apart, since generated code imports each elsewhere.
fn declaration(rules: &ItemTrait) -> syn::Result<TokenStream> {
    let (ItemTrait { attrs, ident, generics, .. }, rt) = (rules, names::runtime(Span::call_site()));
    let (marks, attrs): (Vec<_>, Vec<_>) =
        attrs.iter().partition(|it| it.path().is_ident("constant"));
    let is_constant = !marks.is_empty();
    let owner = if is_constant { quote!(Choice) } else { quote!(Embedded) };
    let (parameters, names) = (generics.params.iter(), types::generic_names(generics));
    let (parameters, names) = (quote!(#(#parameters,)*), quote!(#(#names,)*));
    let [mut reals, mut twins, mut constructors, mut by_value] = [(); 4].map(|()| quote!());
    for method in methods(rules) {
        let (syn::Signature { ident: name, inputs, output, .. }, real) =
            (&method.sig, real(method));
        let twin = Twin::of(method, is_constant);
        reals.extend(quote!(fn #real(#inputs) #output;));
        if let Some(receiver) = method.sig.receiver() {
            let receiver = receiver.reference.is_some().then(|| quote!(&));
            let (companion, mode) = (names::bounded_receiver(name), &twin.mode);
            twins.extend(quote!(
                fn #companion(#receiver self) -> #rt::Present<#mode, #rt::Library> { #rt::any_value() }
            ));
            twins.extend(twin.reverse());
            twins.extend((!Name::of(name).is(Fact::Ruled)).then(|| twin.forward()));
        } else if Name::of(name).is(Fact::RuledConstructor) {
            constructors.extend(twin.reverse());
            by_value.extend(twin.by_value(&names));
        } else {
            return Err(Error::new_spanned(name, "the table of names must say `RuledConstructor`"));
        }
    }
    Ok(quote! {
        #(#attrs)*
        #[allow(non_snake_case, clippy::type_complexity, clippy::wrong_self_convention)]
        pub mod #ident {
            use super::*;

            pub trait Library<#parameters>: #rt::equivalents::#owner + Sized { #reals }
            pub trait Methods<#parameters>: Library<#names> { #twins }
            pub trait Constructors<#parameters>: Library<#names> { #constructors }
            pub trait ByValue<Owner: Library<#names>, #parameters>: Sized { #by_value }

            impl<Owner: Library<#names>, #parameters> Methods<#names> for Owner {}
            impl<Owner: Library<#names>, #parameters> Constructors<#names> for Owner {}
            impl<Owner: Library<#names>, #parameters> ByValue<Owner, #names> for #rt::Made<Owner> {}
        }
    })
}

struct Twin<'m> {
    method: &'m TraitItemFn,
    mode: TokenStream,
    /// The types of the seed and of the pullback.
    seed: TokenStream,
    pullback: TokenStream,
    /// That the definition fits, which the trait cannot tell of `Self`.
    bound: TokenStream,
    slots: Vec<TokenStream>,
    /// It expects the local `call`.
    body: TokenStream,
}

impl<'m> Twin<'m> {
    fn of(method: &'m TraitItemFn, is_constant: bool) -> Self {
        let (rt, real) = (names::runtime(Span::call_site()), real(method));
        let own = quote!(#rt::equivalents);
        let tangent = |ty: &Type| {
            let ty = types::with_lifetimes(types::data_type(ty), "'static");
            quote!(<#ty as #rt::Differentiable>::Tangent)
        };
        let ((names, types), output) = (parameters(method), returned(&method.sig.output));
        let mode = match method.sig.receiver() {
            Some(it) if it.reference.is_none() => quote!(Takes),
            Some(it) if it.mutability.is_some() => quote!(Writes),
            _ => quote!(Reads),
        };
        let is_update = method.sig.receiver().is_some_and(|it| it.mutability.is_some());
        // A tolerance only chooses a branch, so the definition does without it.
        let is_ignored = names.last().is_some_and(|name| name.to_string().starts_with('_'));
        let count = names.len() - usize::from(is_ignored);
        // An argument that is named `which` has no derivative, but the definition needs it.
        let choice =
            names.iter().position(|name| name.to_string() == "which").or(is_constant.then_some(0));
        let mut slots = Vec::from_iter(types.iter().map(|ty| tangent(ty)));
        let mut arguments = slots[..count].to_vec();
        let borrowed = |name: &TokenStream, ty: &Type| match ty {
            Type::Reference(_) => quote!(&*#name),
            _ => quote!(&#name),
        };
        let mut embedded =
            Vec::from_iter(names.iter().zip(&types).take(count).map(|(name, ty)| {
                let borrowed = borrowed(name, ty);
                quote!(#own::Embedded::embedded(#borrowed))
            }));
        if let Some(at) = choice {
            let (borrowed, ty) = (borrowed(&names[at], types[at]), types::data_type(types[at]));
            (slots[at], arguments[at]) = (quote!(()), quote!(<#ty as #own::Choice>::Floats));
            embedded[at] = quote!(#own::Choice::floats(#borrowed));
        }
        let payload = Wrapper::of_type(&output).and_then(|(_, payload)| payload);
        let (receiver, given) = (&slots[0], tangent(payload.unwrap_or(&output)));
        let (result, update) = match (is_update, &method.sig.output) {
            (false, _) => (given, None),
            (true, ReturnType::Default) => (receiver.clone(), Some(("InPlace", None))),
            (true, _) => (quote!((#receiver, #given)), Some(("InPlaceGiving", None))),
        };
        let path = method.default.iter().flat_map(|it| &it.stmts);
        let definition = quote!(#own::Equivalent<#(#path)*, #result, (#(#arguments,)*)>);
        let (mut pullback, mut back) = (definition.clone(), quote!(back));
        let chosen = choice.map(|at| {
            let floats = &arguments[at];
            quote!(#floats, #at)
        });
        let wrappers = [
            is_ignored.then_some(("Ignoring", slots.last())),
            chosen.as_ref().map(|it| ("Choosing", Some(it))),
            update,
            payload.map(|_| ("Optional", None)),
        ];
        for (wrapper, unseen) in wrappers.into_iter().flatten() {
            let unseen = unseen.into_iter();
            let wrapper = format_ident!("{wrapper}");
            pullback = quote!(#own::#wrapper<#pullback #(, #unseen)*>);
            back = match wrapper == "Optional" {
                true => quote!(#own::Optional(value.is_some().then_some(#back))),
                false => quote!(#own::#wrapper::new(#back)),
            };
        }
        let body = quote! {
            let arguments = (#(#embedded,)*);
            let value = Self::#real(#(#names),*);
            let back = <#definition as #own::Recorded>::record(arguments, call);
            let back = #back;
            (value, back)
        };
        let bound = quote!(#definition: #own::Recorded<Arguments = (#(#arguments,)*)>);
        Twin {
            method,
            mode: quote!(#rt::#mode),
            seed: tangent(&output),
            pullback,
            bound,
            slots,
            body,
        }
    }

    fn reverse(&self) -> TokenStream {
        let Twin { method, mode, pullback, body, .. } = self;
        let (name, inputs) = (twin_named(&method.sig.ident, false), method.sig.inputs.iter());
        let (output, bounds) = (returned(&method.sig.output), &self.bound);
        let rt = names::runtime(Span::call_site());
        quote! {
            #[inline(always)]
            #[track_caller]
            fn #name(#(#inputs,)* call: #rt::Call<'_, #mode>) -> (#output, #pullback) where #bounds { #body }
        }
    }

    fn forward(&self) -> TokenStream {
        let Twin { method, mode, seed, pullback, slots, .. } = self;
        let [reverse, name] = [false, true].map(|it| twin_named(&method.sig.ident, it));
        let (inputs, output) = (method.sig.inputs.iter(), returned(&method.sig.output));
        let (rt, bounds) = (names::runtime(Span::call_site()), &self.bound);
        let (sinks, (names, _)) = (quote!((#(#rt::Sink<'s, #slots>,)*)), parameters(method));
        quote! {
            #[inline(always)]
            #[track_caller]
            fn #name<'s>(#(#inputs,)* (call, sinks): (#rt::Call<'_, #mode>, #sinks)) -> (#output, #rt::Pushed<#seed>)
            where #pullback: #rt::Pullback<#seed, #sinks>, #bounds
            {
                let (value, back) = Self::#reverse(#(#names,)* call);
                (value, #rt::Pushed(#rt::Pullback::push(back, #rt::Tangent::lazy_zero(), sinks, None)))
            }
        }
    }

    /// A constructor's twin as a method of the runtime's `Made`, for a call behind a gate.
    fn by_value(&self, arguments: &TokenStream) -> TokenStream {
        let Twin { method, pullback, .. } = self;
        let (name, inputs) = (twin_named(&method.sig.ident, false), method.sig.inputs.iter());
        let (output, bounds, (names, _)) =
            (returned(&method.sig.output), &self.bound, parameters(method));
        let rt = names::runtime(Span::call_site());
        let rest = of_owner(
            quote!((#output, #pullback) where #bounds { <Self as Constructors<#arguments>>::#name(#(#names,)* call) }),
        );
        let inputs = of_owner(quote!(#(#inputs,)*));
        quote!(#[inline(always)] #[track_caller] fn #name(self, #inputs call: #rt::Call<'_>) -> #rest)
    }
}

/// `code` with `Owner` in place of `Self`.
fn of_owner(code: TokenStream) -> TokenStream {
    let replaced = code.into_iter().map(|token| match token {
        TokenTree::Group(group) => regrouped(&group, of_owner(group.stream())),
        TokenTree::Ident(name) if name == "Self" => Ident::new("Owner", Span::call_site()).into(),
        token => token,
    });
    replaced.collect()
}
