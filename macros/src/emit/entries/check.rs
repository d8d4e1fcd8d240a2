//! The entry points that compare derivatives with finite differences.
//!
//! Every user compiles them, so they only tell the runtime's `Checker` how to call the function.

use super::{Entries, Entry, Input, grouped};
use crate::emit::signature::data_of;
use crate::library::arrays::Alias;
use crate::names;
use crate::syntax::options::Modes;
use crate::syntax::{Parameter, Passing, types};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Type;

impl Entries<'_> {
    pub(super) fn checks(&self) -> [Entry; 2] {
        let ([options], bounds) = (self.locals(["options"]), Some(self.perturbable()));
        let library = names::library(Span::call_site());
        let (report, options_type) = (quote!(#library::Report), quote!(#library::check::Options));
        let (sibling, arguments) = (self.sibling("check_with"), &self.arguments);
        [
            Entry {
                name: "check",
                doc: "Compares the derivatives of `{}` with central differences.",
                extra: None,
                output: report.clone(),
                bounds: bounds.clone(),
                body: quote!(#sibling(#arguments #options_type::new())),
            },
            Entry {
                name: "check_with",
                doc: "Compares the derivatives of `{}` with central differences, as the options say.",
                extra: Some(quote!(#options: #options_type)),
                output: report,
                bounds,
                body: self.check_body(),
            },
        ]
    }

    fn check_body(&self) -> TokenStream {
        let [options, checker, value, back, seed, source, listing] =
            self.locals(["options", "checker", "value", "back", "seed", "source", "listing"]);
        let Entries { signature, imports, rt, .. } = self;
        let list = |primal: TokenStream| quote!(#listing.push_primal(#primal));
        let list_value = list(signature.output.primal(quote!(&#value)));
        let (same, varied, original) =
            (self.copies(false), self.copies(true), self.original(false));
        let function = quote! {
            &mut |mut #source, #listing| match #original(#varied) { #value => #list_value }
        };
        let request = quote!(#rt::for_check(#options, #function));
        let reverse = self.drive(&same, quote!(&*#rt::Scoped::empty()), request);
        let forward = (signature.function.modes >= Modes::Forward).then(|| {
            let (jvp, tangents) = (self.sibling("jvp"), self.tangents());
            let list_tangent = list(quote!(&#back));
            quote! {
                #checker.forward(&mut |#source, #listing| match #jvp(#same #tangents) {
                    (#value, #back) => { #list_value; #list_tangent }
                });
            }
        });
        let second = (signature.function.modes == Modes::Second).then(|| {
            let (pullback, direction) =
                (self.sibling("pullback"), self.parts_from(|it| self.tangent(it)));
            let product = self.run(&same, quote!(#rt::for_hvp(#direction, #rt::Some(#seed))));
            let (primal, gradient, parts) =
                (signature.output.primal(quote!(&#value)), self.gradient(), self.parts());
            let listed = self.inputs.iter().map(|Input { gradient, .. }| list(quote!(&#gradient)));
            let list_gradient = quote!(#(#listed;)*);
            quote! {
                #checker.second(
                    &mut |#seed, mut #source, #listing| match #pullback(#varied) {
                        (#value, #back) => {
                            let #gradient = #back(#rt::tangent_from(#primal, #seed));
                            #list_gradient
                        }
                    },
                    &mut |#seed, #source, #listing| { let (_, #parts) = #product; #list_gradient },
                );
            }
        });
        quote!(#imports let mut #checker = #reverse.1; #forward #second #checker.report())
    }

    /// One whose floats come from the local `source`.
    fn tangent(&self, input: &Input) -> TokenStream {
        let ([source], rt, primal) = (self.locals(["source"]), &self.rt, self.primal(input));
        quote!(#rt::tangent_from(#primal, #source))
    }

    /// A tangent for each input, passed as `jvp` takes it.
    fn tangents(&self) -> TokenStream {
        let rt = &self.rt;
        grouped(self.inputs.iter().map(|input @ Input { parameter, data, .. }| {
            let (tangent, slot) = (self.tangent(input), &data.slot);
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
        if types::is_numbers(parameter.data_type()) {
            match (parameter.passing, is_varied) {
                (Passing::Value, true) => return quote!(#rt::into_perturbed(#ident, &mut #source)),
                (Passing::Shared, true) => return quote!(&#rt::perturbed(#ident, &mut #source)),
                (Passing::Value | Passing::Shared, false) => return quote!(#ident),
                (Passing::Mutable, _) => {}
            }
        }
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
