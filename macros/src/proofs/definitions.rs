//! What an annotated item declares, so that its callers can prove that they mean it.

use super::inherent;
use crate::library::paths::unraw;
use crate::names::{self, code, quiet};
use crate::syntax::owner::{Owner, OwnerKind, regrouped};
use crate::syntax::roles::returned;
use crate::syntax::tokens::has_name;
use crate::syntax::{Function, types};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    FnArg, Generics, Signature, Type, TypeReference, VisRestricted, Visibility, WherePredicate,
};

/// The hidden alias of a free function and its struct.
///
/// `use f` is ambiguous if `f` hides a glob's, and `use self::f` finds no function in a block. In a
/// module that has all of this one's names and a struct `f` besides, the latter cannot fail. That
/// struct marks the function's own.
pub fn alias(function: &Function) -> Option<TokenStream> {
    let Function { visibility, attributes, ident, companion, .. } = function;
    (companion == ident).then_some(())?;
    let (alias, module, quiet) = (names::alias(ident), names::unique("aliases", ident), quiet());
    let from_inside = match visibility {
        Visibility::Inherited => quote!(pub(super)),
        Visibility::Restricted(VisRestricted { path, .. }) => {
            let first = path.segments.first().map(|it| it.ident.to_string());
            let rest = path.segments.iter().skip(usize::from(first.as_deref() == Some("self")));
            match first.as_deref() {
                Some("self" | "super") => quote!(pub(in super #(::#rest)*)),
                _ => quote!(#visibility),
            }
        }
        public => quote!(#public),
    };
    let name = Ident::new_raw(&unraw(ident), names::at(ident.span()));
    Some(code!(ident.span(), rt =>
        #(#attributes)* #quiet #[allow(hidden_glob_reexports, missing_docs)]
        #[allow(missing_copy_implementations, missing_debug_implementations)]
        mod #module {
            pub use super::*;
            #[doc(hidden)]
            pub struct #name {}
            #from_inside use self::#name as #alias;
        }
        #(#attributes)* #[doc(hidden)] #quiet #visibility use #module::#alias;
        #(#attributes)* #quiet impl #rt::Companion for #ident {}
        #(#attributes)* #quiet impl #rt::MarkedBy<#module::#name> for #ident {}
    ))
}

/// The companions of an inherent method, which say how that takes its receiver. Without visibility.
pub fn receivers(function: &Function) -> [TokenStream; 2] {
    [names::receiver, names::bounded_receiver].map(|name| companion(&function.written.0, name))
}

/// The one that shows a caller that a method has twins, whose refusal is their own.
pub fn receiver_of_waiting(method: &Signature) -> TokenStream {
    companion(method, names::bounded_receiver)
}

fn companion(method: &Signature, name: fn(&Ident) -> Ident) -> TokenStream {
    let (name, Receiver { parameter, mode, .. }) = (name(&method.ident), Receiver::of(method));
    code!(method.ident.span(), rt => fn #name(#parameter) -> #rt::Present<#mode, #rt::User> { #rt::any_value() })
}

/// Those of a trait's method, and its verdict, for which each `impl` defines the type `extent`.
pub fn receivers_in_trait(
    function: &Function,
    is_required: bool,
    extent: &Ident,
) -> Vec<TokenStream> {
    let Some(Owner { generics, kind: OwnerKind::Trait(of_trait), .. }) = &function.owner else {
        return Vec::new();
    };
    let Receiver { parameter, mode, is_borrowed } = Receiver::of(&function.written.0);
    let (method, span) = (&function.ident, function.ident.span());
    let (rt, arguments) = (names::runtime(span), inherent::arguments(generics));
    let origin = code!(span => #rt::OfTrait<#arguments>);
    let companion = |name: Ident, parameter: Option<&TokenStream>| {
        let is_of_objects = is_borrowed && parameter.is_some();
        let sized = (!is_of_objects).then(|| quote!(where Self: ::core::marker::Sized));
        code!(span => fn #name(#parameter) -> #rt::Present<#mode, #origin> #sized { #rt::any_value() })
    };
    // If the trait has parameters, only a call may settle them, so the usual lookup must not find one.
    let is_settled = types::generic_names(generics).is_empty();
    let mut all =
        vec![companion(names::receiver(method), parameter.as_ref().filter(|_| is_settled))];
    let Some(parameter) = &parameter else { return all };
    all.push(companion(names::bounded_receiver(method), Some(parameter)));

    let (signature, bounds) = settling_signature(function, generics);
    let (name, is_nameable) = (names::verdict(method), is_required || inherent::is_plain(function));
    let extent = match function.replaces_body {
        true => code!(span => #rt::Checked),
        false => code!(span => <Self as #of_trait>::#extent),
    };
    all.push(code!(span =>
        fn #name(#parameter, _: (#rt::Witness<#origin>, #signature))
            -> #rt::Verdict<Self, #extent, #mode, #is_nameable>
        where Self: ::core::marker::Sized, #(#bounds),*
        {
            #rt::any_value()
        }
    ));
    all
}

/// The types of a method's result and arguments that settle the `generics` of its trait, with the
/// bounds that they may need.
fn settling_signature<'f>(
    function: &'f Function,
    generics: &Generics,
) -> (TokenStream, Vec<&'f WherePredicate>) {
    let (written, span) = (&function.written.0, function.ident.span());
    let lifetimes = written.generics.lifetimes().map(|it| &it.lifetime.ident);
    let own = types::generic_names(&written.generics).into_iter().chain(lifetimes);
    let own = Vec::from_iter(own.map(Ident::to_string));
    let has_own = |tokens| has_name(tokens, &Vec::from_iter(own.iter().map(String::as_str)));
    let settled = types::generic_names(generics);
    let settles = |ty: &Type, name: &Ident| {
        types::heads(ty).contains(&name)
            && !types::has_impl_trait(ty)
            && !has_own(ty.to_token_stream())
    };
    let inputs = Vec::from_iter(written.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(&*input.ty),
        FnArg::Receiver(_) => None,
    }));
    let part = |ty: &Type, names: &[&Ident]| match names.iter().any(|name| settles(ty, name)) {
        true => {
            let ty = types::with_lifetimes(ty, "'_");
            code!(span, rt => #rt::Witness<#ty>)
        }
        false => code!(span, rt => #rt::Free),
    };
    // The result may have been coerced, so it counts only where no argument does.
    let mut left = settled.clone();
    left.retain(|name| !inputs.iter().any(|ty| settles(ty, name)));
    let result = part(&returned(&written.output), &left);
    let parts = [result].into_iter().chain(inputs.iter().map(|ty| part(ty, &settled)));
    let bounds = written.generics.where_clause.iter().flat_map(|it| &it.predicates);
    let bounds = bounds.filter(|it| !settled.is_empty() && !has_own(it.to_token_stream()));
    (inherent::pairs(parts, span), bounds.collect())
}

struct Receiver {
    /// That of a `&mut self` method is `&self`, since `&mut` is where its absence is found.
    parameter: Option<TokenStream>,
    mode: TokenStream,
    is_borrowed: bool,
}

impl Receiver {
    fn of(method: &Signature) -> Self {
        let written = method.receiver().map(|it| types::with_lifetimes(&it.ty, "'_"));
        let (ty, mode, is_borrowed) = match written.as_ref().map(types::bare) {
            Some(Type::Reference(TypeReference { mutability, elem, .. })) => {
                let mode = if mutability.is_some() { quote!(Writes) } else { quote!(Reads) };
                (Some(quote!(&#elem)), mode, true)
            }
            ty => (ty.map(|ty| quote!(#ty)), quote!(Takes), false),
        };
        let span = method.ident.span();
        let parameter = ty.map(|ty| code!(span => self: #ty));
        Receiver { parameter, mode: code!(span, rt => #rt::#mode), is_borrowed }
    }
}

/// `code` with the hidden name in place of each `#alias name`, `#namesake name` and `#receiver name`.
pub fn hidden_names(code: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in code {
        let token = match (token, &tokens[..]) {
            (TokenTree::Group(group), _) => regrouped(&group, hidden_names(group.stream())),
            (TokenTree::Ident(name), [.., TokenTree::Punct(mark), TokenTree::Ident(kind)])
                if mark.as_char() == '#' =>
            {
                let hidden = match kind.to_string().as_str() {
                    "alias" => names::alias,
                    "namesake" => names::namesake,
                    _ => names::bounded_receiver,
                };
                tokens.truncate(tokens.len() - 2);
                hidden(&name).into()
            }
            (token, _) => token,
        };
        tokens.push(token);
    }
    tokens.into_iter().collect()
}
