//! The types that a twin has for the iterators that it takes and returns.

use crate::library::{Fact, Name, paths};
use crate::names::{self, code};
use crate::syntax::{roles, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Type, TypeParamBound, WherePredicate, parse_quote};

/// `<I as ItemSource<..>>`, for items whose slice has the slot `list`.
pub fn source(name: &Ident, list: &TokenStream) -> TokenStream {
    code!(name.span(), rt => <#name as #rt::ItemSource<#list>>)
}

/// Makes the type parameter `name` a source of steps, which have its other bounds.
pub fn bound_as_source(generics: &mut Generics, name: &Ident, item: &Type, list: &TokenStream) {
    let mut written = Vec::new();
    for generic in generics.type_params_mut().filter(|it| it.ident == *name) {
        written.extend(std::mem::take(&mut generic.bounds));
    }
    let predicates = &mut generics.make_where_clause().predicates;
    for mut predicate in std::mem::take(predicates) {
        if let WherePredicate::Type(it) = &mut predicate
            && types::heads(&it.bounded_ty).first() == Some(&name)
            && let Type::Path(subject) = &it.bounded_ty
        {
            if subject.path.is_ident(name) {
                written.extend(std::mem::take(&mut it.bounds));
                continue;
            }
            if paths::name(&subject.path) == Name::IntoIter {
                it.bounds = of_steps(&it.bounds).collect();
            }
        }
        predicates.push(predicate);
    }
    let (rt, source, bounds) =
        (names::runtime(name.span()), source(name, list), of_steps(&written));
    let lifetimes = written.iter().filter(|it| matches!(it, TypeParamBound::Lifetime(_)));
    predicates.push(parse_quote!(#name: #rt::ItemSource<#list, Item = #item> #(+ #lifetimes)*));
    predicates.push(parse_quote!(#source::IntoIter: #(#bounds +)*));
}

/// What a twin returns for the iterator `written`.
pub fn returned(written: &Type, item: &Type, list: &TokenStream) -> Type {
    let rt = names::runtime(Span::call_site());
    let bounds = of_steps(roles::returned_bounds(written).into_iter().flatten());
    let mut bounds = Vec::from_iter(bounds);
    if !types::has_impl_trait(written)
        && !bounds.iter().any(|it| matches!(it, TypeParamBound::Lifetime(_)))
    {
        bounds.push(parse_quote!('static));
    }
    parse_quote!(#rt::Passed<impl #rt::Steps<
        Item = #item, Seed = <#list as #rt::Items>::Seed, Tangent = #rt::Captures,
    > #(+ #bounds)*>)
}

/// Those of an iterator's bounds that do not follow from being steps.
fn of_steps<'a>(
    written: impl IntoIterator<Item = &'a TypeParamBound>,
) -> impl Iterator<Item = TypeParamBound> {
    let rt = names::runtime(Span::call_site());
    let rewrite = move |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(it) => match paths::name(&it.path) {
            Name::DoubleEndedIterator => Some(quote!(#rt::BackSteps)),
            Name::ExactSizeIterator => Some(quote!(::core::iter::ExactSizeIterator)),
            Name::Clone => Some(it.to_token_stream()),
            name if name.is(Fact::IteratorBound) || name == Name::Sized => None,
            Name::FusedIterator => None,
            _ => Some(it.to_token_stream()),
        },
        TypeParamBound::Lifetime(it) => Some(it.to_token_stream()),
        _ => None,
    };
    written.into_iter().filter_map(rewrite).map(|bound| parse_quote!(#bound))
}
