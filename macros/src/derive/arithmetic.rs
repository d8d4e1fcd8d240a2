//! The operators of a tangent.

use super::model::Model;
use crate::names::{code, library, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub fn impls(model: &Model) -> TokenStream {
    let site = Span::call_site();
    let (rt, other) = (runtime(site), local("other", site));
    let library = library(site);
    let (ops, float) = (quote!(::core::ops), quote!(::core::primitive::f64));
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let sums = [
        (quote!(Add), quote!(add), quote!(AddAssign), quote!(add_assign), quote!(1.0)),
        (quote!(Sub), quote!(sub), quote!(SubAssign), quote!(sub_assign), quote!(-1.0)),
    ];
    let sums = sums.map(|(binary, combine, assign, update_name, sign)| {
        let update = code!(site =>
            #[inline]
            #[track_caller]
            fn #update_name(&mut self, #other: #tangent) {
                #library::step(self, #sign, &#other);
                #rt::Tangent::discard_adjoint(#other);
            }
        );
        // On request only: a second impl stops rustc from inferring the operand of the user's own.
        let of_value = model.add_assign.then(|| {
            let (generics, own) = (model.generics(&quote!(#rt::Perturb)), model.scope.own_type());
            let (parameters, _, bounds) = generics.split_for_impl();
            code!(site => impl #parameters #ops::#assign<#tangent> for #own #bounds { #update })
        });
        code!(site =>
            #of_value
            impl<#parameters> #ops::#assign for #tangent { #update }
            impl<#parameters> #ops::#binary for #tangent {
                type Output = Self;
                #[inline]
                #[track_caller]
                fn #combine(mut self, #other: Self) -> Self {
                    #ops::#assign::#update_name(&mut self, #other);
                    self
                }
            }
        )
    });
    code!(site =>
        #(#sums)*
        impl<#parameters> #ops::MulAssign<#float> for #tangent {
            #[inline]
            fn mul_assign(&mut self, #other: #float) { #rt::scale(self, #other); }
        }
        impl<#parameters> #ops::Mul<#float> for #tangent {
            type Output = Self;
            #[inline]
            fn mul(mut self, #other: #float) -> Self { self *= #other; self }
        }
        impl<#parameters> #ops::Mul<#tangent> for #float {
            type Output = #tangent;
            #[inline]
            fn mul(self, #other: #tangent) -> #tangent { #other * self }
        }
        impl<#parameters> #ops::Neg for #tangent {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self { self * -1.0 }
        }
    )
}
