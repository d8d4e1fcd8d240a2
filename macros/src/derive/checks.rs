//! Has rustc report, once, each field that has no derivative.

use super::fields::Class;
use super::model::{Field, Model};
use super::spelling::mentions;
use crate::library::{Fact, Name};
use crate::names::{code, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use syn::{Generics, TypeParamBound, WherePredicate, parse_quote};

pub fn checks(model: &Model) -> TokenStream {
    let rt = runtime(Span::call_site());
    let answers = model.fields().filter(|field| field.class == Class::Concrete).map(|field| {
        let (name, probe) = (field.answer(), model.scope.probe(&field.ty));
        code!(field.span() => const #name: ::core::primitive::bool = #probe;)
    });

    // A generic field is tried with floats. With other bounds, it is left to the type's users.
    let written = &model.scope.generics;
    let names = written.type_params().map(|parameter| &parameter.ident);
    let (plain, bounded): (Vec<_>, Vec<_>) = names.partition(|name| is_plain(name, written));
    let mut generics = written.clone();
    for name in plain {
        generics.make_where_clause().predicates.push(parse_quote!(#name: #rt::Real));
    }
    let decidable = |field: &&Field| !bounded.iter().any(|name| mentions(&field.ty, name));
    let fields = model.fields().filter(|field| field.class != Class::Primitive).filter(decidable);
    let requirements = fields.map(|field| {
        let ty = &field.ty;
        code!(field.span(), rt => #rt::differentiable_field::<#ty>();)
    });

    // An impl, since the user's bounds may mention `Self`.
    let (own, (parameters, _, bounds)) = (model.scope.own_type(), generics.split_for_impl());
    code!(Span::call_site() =>
        #(#answers)*
        impl #parameters #rt::Enumerated for #own #bounds {}
        impl #parameters #rt::CheckedFields for #own #bounds {
            fn check_fields() { #(#requirements)* }
        }
    )
}

fn is_plain(name: &Ident, generics: &Generics) -> bool {
    let inline = generics.type_params().filter(|it| it.ident == *name).flat_map(|it| &it.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let separate = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) if mentions(&it.bounded_ty, name) => Some(&it.bounds),
        _ => None,
    });
    inline.chain(separate.flatten()).all(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|last| {
            last.arguments.is_none() && Name::of(&last.ident).is(Fact::PlainBound)
        }),
        _ => true,
    })
}
