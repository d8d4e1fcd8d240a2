//! The traits behind `approx`'s macros, for a tangent.

use super::model::Model;
use crate::names::{code, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub fn impls(model: &Model) -> TokenStream {
    let site = Span::call_site();
    let rt = runtime(site);
    let [other, epsilon, most] = ["other", "epsilon", "most"].map(|name| local(name, site));
    let [float, count, answer] =
        [quote!(f64), quote!(u32), quote!(bool)].map(|name| quote!(::core::primitive::#name));
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    code!(site =>
        impl<#parameters> #rt::approx::AbsDiffEq for #tangent {
            type Epsilon = #float;
            #[inline]
            fn default_epsilon() -> #float { <#float>::EPSILON }
            #[inline]
            fn abs_diff_eq(&self, #other: &Self, #epsilon: #float) -> #answer {
                #rt::abs_diff_eq(self, #other, #epsilon)
            }
        }
        impl<#parameters> #rt::approx::RelativeEq for #tangent {
            #[inline]
            fn default_max_relative() -> #float { <#float>::EPSILON }
            #[inline]
            fn relative_eq(&self, #other: &Self, #epsilon: #float, #most: #float) -> #answer {
                #rt::relative_eq(self, #other, #epsilon, #most)
            }
        }
        impl<#parameters> #rt::approx::UlpsEq for #tangent {
            #[inline]
            fn default_max_ulps() -> #count { 4 }
            #[inline]
            fn ulps_eq(&self, #other: &Self, #epsilon: #float, #most: #count) -> #answer {
                #rt::ulps_eq(self, #other, #epsilon, #most)
            }
        }
    )
}
