//! The types that a twin has for the iterators that it takes and returns.

use crate::library::{Fact, Name, paths};
use crate::names::{self, code};
use crate::syntax::iterators::{dynamic_bounds, iterator_type};
use crate::syntax::{Parameter, roles, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, Type, TypeParamBound, WherePredicate, parse_quote};

/// `<I as ItemSource<..>>`, for items whose slice has the slot `list`.
pub fn source(name: &Ident, list: &TokenStream) -> TokenStream {
    code!(name.span(), rt => <#name as #rt::ItemSource<#list>>)
}

/// The type of the stepped parameter at `position`. One for a `dyn` is added to `generics`.
pub fn type_parameter(parameter: &Parameter, position: usize, generics: &mut Generics) -> Ident {
    if let Some(name) = iterator_type(&parameter.ty) {
        return name.clone();
    }
    let name = format_ident!("__PbItems{position}", span = names::at(parameter.ident.span()));
    let bounds = Vec::from_iter(dynamic_bounds(&parameter.ty).into_iter().flatten());
    let implied = (!parameter.is_lent_iterator()).then(|| implied_lifetime(&bounds)).flatten();
    let is_kept = |bound: &&TypeParamBound| match bound {
        TypeParamBound::Trait(it) => paths::name(&it.path).is(Fact::IteratorBound),
        TypeParamBound::Lifetime(it) => it.ident != "_" && !parameter.is_lent_iterator(),
        _ => false,
    };
    let bounds = bounds.iter().copied().filter(is_kept).chain(&implied);
    generics.params.push(parse_quote!(#name: #(#bounds)+*));
    name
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
    let bounds = Vec::from_iter(roles::returned_bounds(written).into_iter().flatten());
    let implied = (!types::has_impl_trait(written)).then(|| implied_lifetime(&bounds)).flatten();
    let bounds = of_steps(bounds.iter().copied().chain(&implied));
    parse_quote!(#rt::Passed<impl #rt::Steps<
        Item = #item, Seed = <#list as #rt::Items>::Seed, Tangent = #rt::Captures,
    > #(+ #bounds)*>)
}

/// That of a boxed `dyn` with these bounds.
fn implied_lifetime(bounds: &[&TypeParamBound]) -> Option<TypeParamBound> {
    let is_written = bounds.iter().any(|it| matches!(it, TypeParamBound::Lifetime(_)));
    (!is_written).then(|| parse_quote!('static))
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
