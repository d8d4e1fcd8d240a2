//! The entry points that compare derivatives with finite differences.
//!
//! Every user compiles them, so they only tell the runtime's `Checker` how to call the function.

use super::products::SEEDED_HVP;
use super::{Entries, Input, grouped};
use crate::emit::signature::data_of;
use crate::names;
use crate::syntax::options::Modes;
use crate::syntax::{Parameter, Passing, types};
use crate::vocabulary::arrays::Alias;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Type;

impl Entries<'_> {
    pub(super) fn checks(&self) -> [TokenStream; 2] {
        let ([options], bounds) = (self.locals(["options"]), self.perturbable());
        let library = names::library(Span::call_site());
        let (report, options_type) = (quote!(#library::Report), quote!(#library::check::Options));
        let (sibling, arguments) = (self.sibling("check_with"), self.arguments());
        [
            self.function(
                "check",
                "Compares the derivatives of `{}` with central differences.",
                TokenStream::new(),
                report.clone(),
                bounds.clone(),
                quote!(#sibling(#(#arguments,)* #options_type::new())),
            ),
            self.function(
                "check_with",
                "Compares the derivatives of `{}` with central differences, as the options say.",
                quote!(#options: #options_type),
                report,
                bounds,
                self.check_body(),
            ),
        ]
    }

    fn check_body(&self) -> TokenStream {
        let [options, checker, value, back, seed, source, listing] =
            self.locals(["options", "checker", "value", "back", "seed", "source", "listing"]);
        let rt = &self.rt;
        let list = |data: TokenStream| quote!(#rt::probe(#data).list(#data, #listing););
        let labels = self.inputs.iter().map(|input| &input.parameter.label);
        let point = self.inputs.iter().map(|input| list(data_of(input.parameter)));
        let parts = self.inputs.iter().map(|Input { gradient, .. }| list(quote!(&#gradient)));
        let (list_value, list_gradient) = (list(quote!(&#value)), quote!(#(#parts)*));
        let (same, varied) = (self.copies(false), self.copies(true));
        let (original, pullback, gradient) =
            (self.original(false), self.sibling("pullback"), self.gradient());
        let (modes, tangents) = (self.signature.function.modes, self.tangents());
        let [jvp, hvp] = ["jvp", SEEDED_HVP].map(|entry| self.sibling(entry));
        let forward = (modes >= Modes::Forward).then(|| {
            let list_tangent = list(quote!(&#back));
            quote! {
                #checker.forward(&mut |#source, #listing| match #jvp(#same #tangents) {
                    (#value, #back) => { #list_value #list_tangent }
                });
            }
        });
        let second = (modes == Modes::Second).then(|| {
            quote! {
                #checker.second(
                    &mut |#seed, mut #source, #listing| match #pullback(#varied) {
                        (#value, #back) => {
                            let #gradient = #back(#rt::probe(&#value).tangent_from(&#value, #seed));
                            #list_gradient
                        }
                    },
                    &mut |#seed, #source, #listing| { let #gradient = #hvp(#same #tangents, #seed); #list_gradient },
                );
            }
        });
        quote! {
            use #rt::{Otherwise as _, Unlisted as _};
            let mut #checker = #rt::Checker::new(#options, &[#(#labels),*], &|#listing| { #(#point)* });
            match #pullback(#same) {
                (#value, #back) => #checker.reverse(
                    &mut |mut #source, #listing| match #original(#varied) { #value => { #list_value } },
                    #rt::Some(&|#listing| { #list_value }),
                    &mut |#source, #listing| {
                        let #gradient = #back(#rt::probe(&#value).tangent_from(&#value, #source));
                        #list_gradient
                    },
                ),
            }
            #forward #second
            #checker.report()
        }
    }

    /// A tangent for each input, from the local `source`, passed as `jvp` takes it.
    fn tangents(&self) -> TokenStream {
        let ([source], rt) = (self.locals(["source"]), &self.rt);
        grouped(self.inputs.iter().map(|Input { parameter, data, .. }| {
            let (argument, slot) = (data_of(parameter), &data.slot);
            let tangent = quote!(#rt::probe(#argument).tangent_from(#argument, #source));
            match (parameter.passing, Alias::of(&parameter.ty)) {
                (_, Some(Alias::View | Alias::ViewMut)) => quote!(#tangent.view()),
                (Passing::Value, _) => tangent,
                _ => quote!(<#slot as #rt::Slot>::view(&#tangent)),
            }
        }))
    }

    /// Every call gets its own copy of whatever the function consumes or writes. If `varied`, the
    /// floats of the differentiable arguments come from the local `source`.
    fn copies(&self, varied: bool) -> TokenStream {
        let parameters = self.signature.function.parameters.iter();
        let copies = parameters.map(|it| self.copy(it, varied && it.differentiable));
        quote!(#(#copies,)*)
    }

    fn copy(&self, parameter: &Parameter, is_varied: bool) -> TokenStream {
        let ([source], rt, ident) = (self.locals(["source"]), &self.rt, &parameter.ident);
        let copy = |data: TokenStream| match is_varied {
            true => quote!(#rt::probe(#data).perturbed(#data, &mut #source)),
            false => quote!(#rt::probe(#data).copied(#data)),
        };
        // A view is varied through an owned copy.
        let view =
            Alias::behind(&parameter.ty).filter(|it| matches!(it, Alias::View | Alias::ViewMut));
        if let Some(view) = view.filter(|_| is_varied || parameter.passing == Passing::Mutable) {
            let copy = copy(quote!(::core::ops::Deref::deref(&#ident.view())));
            let method = if view == Alias::View { quote!(view) } else { quote!(view_mut) };
            let borrow = match types::bare(&parameter.ty) {
                Type::Reference(syn::TypeReference { mutability, .. }) => quote!(&#mutability),
                _ => TokenStream::new(),
            };
            return quote!(#borrow #copy.#method());
        }
        let copy = copy(data_of(parameter));
        match parameter.passing {
            Passing::Value => quote!(*#copy),
            Passing::Shared if is_varied => quote!(&*#copy),
            Passing::Shared => quote!(#ident),
            Passing::Mutable => quote!(&mut *#copy),
        }
    }

    /// The bounds under which each input can be varied.
    fn perturbable(&self) -> TokenStream {
        let rt = &self.rt;
        let bound = |Input { parameter, data, .. }: &Input| {
            let alias = Alias::behind(&parameter.ty);
            if matches!(alias, Some(Alias::View | Alias::ViewMut | Alias::Ref)) {
                return None;
            }
            if let Some(bound) = data.perturbable() {
                return Some(bound);
            }
            let ty = match parameter.data_type() {
                Type::Slice(slice) => &slice.elem,
                ty => ty,
            };
            (!types::has_lifetimes(ty) && !types::is_numbers(ty))
                .then(|| quote!(for<'__pb> #ty: ::core::clone::Clone + #rt::Perturb,))
        };
        self.inputs.iter().filter_map(bound).collect()
    }
}
