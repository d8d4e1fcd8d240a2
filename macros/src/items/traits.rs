//! A trait gets a twin for each method, so that generic code can call those too.

use super::passes::differentiate;
use crate::emit::{Signature, bounds, entries, headers, twin};
use crate::errors::Errors;
use crate::names::{self, code, quiet};
use crate::proofs::{definitions, inherent};
use crate::syntax::options::{Modes, Options, take_skipped_generics};
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::{Function, Source, roles};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{ItemTrait, TraitItem, Visibility, WherePredicate, parse_quote};

/// A required type, so that an `impl` without the attribute, which could override a method and
/// inherit its twin, does not compile. It says how far the `impl` was checked for namesakes.
pub fn proof_of_attribute(modes: Modes, span: Span) -> Ident {
    let name = match modes {
        Modes::Reverse => "both_trait_and_impl_need_the_differentiable_attribute",
        Modes::Forward => "both_trait_and_impl_need_differentiable_with_forward",
        Modes::Second => "both_trait_and_impl_need_differentiable_with_order_2",
    };
    Ident::new(name, names::at(span))
}

/// A provided method that a trait has in place of a twin. An `impl` that skips the method overrides
/// this, and so cannot skip what the trait does not.
pub fn proof_of_skip(method: &Ident) -> TokenStream {
    let name = format_ident!("differentiable_skip_{}", method, span = method.span());
    quote!(fn #name())
}

pub fn expand(inherited: &Options, item: &mut ItemTrait, errors: &mut Errors) -> TokenStream {
    let constants = take_skipped_generics(&mut item.generics, errors);
    let (name, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let kind = OwnerKind::Trait(parse_quote!(#name #arguments));
    let owner = Owner {
        generics: item.generics.clone(),
        constants,
        kind,
        self_type: None,
        associated: Vec::new(),
    };
    let (quiet, mut added, mut needed) = (quiet(), TokenStream::new(), Vec::new());
    let (mut provided, extent) = (Vec::new(), proof_of_attribute(inherited.modes, name.span()));
    let sized = quote!(where Self: ::core::marker::Sized);
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let options = Options::take(&mut method.attrs, errors).within(inherited);
        if options.skip {
            let proof = proof_of_skip(&method.sig.ident);
            added.extend(quote!(#[doc(hidden)] #quiet #proof #sized {}));
        }
        let is_declared_only = method.default.is_none() && !options.replaces_body();
        if let (Some(equivalent), None) = (&options.equivalent, &method.default) {
            errors.refuse(
                equivalent,
                "a declaration by an equivalent; put the option on each `impl`",
            );
        }
        let source = Source {
            attributes: &method.attrs,
            visibility: &Visibility::Inherited,
            signature: &mut method.sig,
            body: method.default.as_ref(),
            owner: Some(&owner),
        };
        let function = Function::new(options, source, errors);
        let Some((mut function, body)) = function.and_then(|it| differentiate(it, errors)) else {
            continue;
        };
        if let Some(block) = &mut method.default {
            function.prove_in(block);
        }
        let (signature, attributes) = (Signature::new(&function, &body), &function.attributes);
        let twins = twin::kinds(&function).map(|is_forward| {
            let twin = headers::of_method(&signature, &body, is_declared_only, is_forward);
            (twin::inlining(&function, &body), twin)
        });
        let nested = entries::nested_twins(&signature, &body).into_iter();
        let nested = nested.map(|(_, twin)| (quote!(#[inline]), twin));
        let companions =
            definitions::receivers_in_trait(&function, is_declared_only, &extent).into_iter();
        for member in twins
            .chain(nested)
            .map(|(inline, twin)| quote!(#[doc(hidden)] #inline #twin))
            .chain(companions.map(|companion| quote!(#[doc(hidden)] #companion)))
        {
            added.extend(quote!(#(#attributes)* #quiet #member));
        }
        added.extend(entries::entry_points(&signature, &body, &quote!(#(#attributes)* #quiet)));
        needed.extend(signature.owner_bounds);
        provided.extend((!is_declared_only && !function.replaces_body).then_some(function));
    }
    if inherited.skip {
        return item.to_token_stream();
    }
    for member in &mut item.items {
        let TraitItem::Type(associated) = member else { continue };
        let name = &associated.ident;
        let mut more =
            bounds::mirrored(&parse_quote!(Self::#name), &roles::traits(&associated.bounds));
        if let Some(bound) = needed.iter().find(|bound| bound.associated.as_ref() == Some(name))
            && let WherePredicate::Type(predicate) = &bound.predicate
        {
            more.extend(predicate.bounds.iter().cloned());
        }
        associated.bounds.extend(more);
    }
    let mut more = bounds::mirrored(&parse_quote!(Self), &roles::traits(&item.supertraits));
    if !more.is_empty() {
        let rt = names::runtime(item.ident.span());
        more.push(parse_quote!(#rt::Data));
    }
    item.supertraits.extend(more);
    let proof = code!(extent.span() => type #extent where Self: ::core::marker::Sized;);
    added.extend(quote!(#[doc(hidden)] #quiet #proof));
    item.items.push(TraitItem::Verbatim(added.into_token_stream()));
    let list = inherent::provided(item, &provided);
    quote!(#item #list)
}
