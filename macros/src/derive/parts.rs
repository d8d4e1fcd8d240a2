//! The steps from an adjoint to those of its fields.

use super::fields::Class;
use super::model::{Field, Model, Style, Variant};
use crate::names::{code, member_key, name_key, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub fn impls(model: &Model) -> TokenStream {
    if model.is_wrapper {
        return refusal(model);
    }
    let mut impls = TokenStream::new();
    for variant in &model.variants {
        for (behind, field) in variant.fields.iter().rev().enumerate() {
            let at = member_key(&field.member);
            impls.extend(part(model, variant, field, &quote!(Field), &at));
            if variant.style == Style::Tuple {
                impls.extend(part(model, variant, field, &quote!(FieldFromEnd), &quote!(#behind)));
            }
        }
    }
    impls
}

/// The fields of a wrapper are not those of its representation. This impl words the error.
fn refusal(model: &Model) -> TokenStream {
    let (parameters, whole) = (model.tangent_generics(), model.scope.tangent_type());
    let number = quote!(::core::primitive::u64);
    code!(Span::call_site(), rt =>
        impl<#parameters const __AT: #number, const __NAME: #number>
            #rt::Part<#rt::Field<__AT, __NAME>> for #whole
        where
            #rt::Field<__AT, __NAME>: #rt::WrappedField,
        {
            type Part = #rt::Opaque;
            fn part(&mut self, _: #rt::Field<__AT, __NAME>) -> &mut #rt::Opaque {
                ::core::unreachable!()
            }
        }
    )
}

fn part(
    model: &Model,
    variant: &Variant,
    field: &Field,
    kind: &TokenStream,
    at: &TokenStream,
) -> TokenStream {
    let (span, rt) = (field.span(), runtime(field.span()));
    let (parameters, whole) = (model.tangent_generics(), model.scope.tangent_type());
    let (any_name, name) = match &variant.name {
        Some(name) => (None, name_key(name)),
        None => (Some(quote!(const __NAME: ::core::primitive::u64)), quote!(__NAME)),
    };
    let key = code!(span => #rt::#kind<#at, #name>);
    let (tangent, answer, place) = (&field.tangent, field.answer(), field.place("part"));
    let pattern = variant.pattern(quote!(Self), "part");
    let reach = code!(span => #rt::Reach::<#answer>::reach(&mut #place));
    let body = if field.class == Class::Skipped {
        code!(span => #rt::Reach::<false>::reach(#rt::nothing()))
    } else if model.is_enum {
        let (path, zeros) = (variant.path(quote!(Self)), variant.zeros());
        code!(span =>
            if !::core::matches!(self, #path { .. }) {
                *self = #zeros;
            }
            match self { #pattern => #reach, _ => ::core::unreachable!() }
        )
    } else {
        code!(span => let #pattern = self; #reach)
    };
    // The part's type is a parameter, since it may be private.
    code!(span =>
        #[automatically_derived]
        impl<#parameters __Part, #any_name> #rt::Part<#key> for #whole
        where
            #tangent: #rt::Reach<#answer, Part = __Part>,
        {
            type Part = __Part;
            #[inline(always)]
            fn part(&mut self, _: #key) -> &mut __Part { #body }
        }
    )
}
