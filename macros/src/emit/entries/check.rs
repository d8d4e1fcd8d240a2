//! The entry points that compare derivatives with finite differences.

use super::{Entries, Input};
use crate::emit::signature::data_of;
use crate::syntax::arrays::Alias;
use crate::syntax::{Parameter, Passing, types};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

impl Entries<'_> {
    pub(super) fn check(&self) -> TokenStream {
        let ([value, checker, change, output], rt) =
            (self.locals(["value", "checker", "change", "output"]), &self.rt);
        let function = self.signature.function;
        // Every evaluation gets its own copy of whatever the function consumes or writes.
        let arguments = |perturbed: bool| -> Vec<TokenStream> {
            let argument = |parameter: &Parameter| {
                let (data, ident) = (data_of(parameter), &parameter.ident);
                // A view is varied through an owned copy.
                let view = Alias::behind(&parameter.ty)
                    .filter(|it| matches!(it, Alias::View | Alias::ViewMut));
                let is_varied = perturbed && parameter.differentiable;
                if let Some(view) =
                    view.filter(|_| is_varied || parameter.passing == Passing::Mutable)
                {
                    let data = quote!(::core::ops::Deref::deref(&#ident.view()));
                    let copy = match is_varied {
                        true => quote!(#rt::probe(#data).perturbed(#data, &mut #change)),
                        false => quote!(#rt::probe(#data).copied(#data)),
                    };
                    let method = if view == Alias::View { quote!(view) } else { quote!(view_mut) };
                    let borrow = match types::bare(&parameter.ty) {
                        Type::Reference(syn::TypeReference { mutability, .. }) => {
                            quote!(&#mutability)
                        }
                        _ => TokenStream::new(),
                    };
                    return quote!(#borrow #copy.#method());
                }
                let copy = match parameter.passing {
                    _ if perturbed && parameter.differentiable => {
                        quote!(#rt::probe(#data).perturbed(#data, &mut #change))
                    }
                    Passing::Shared => return quote!(#ident),
                    _ => quote!(#rt::probe(#data).copied(#data)),
                };
                match parameter.passing {
                    Passing::Value => quote!(*#copy),
                    Passing::Shared => quote!(&*#copy),
                    Passing::Mutable => quote!(&mut *#copy),
                }
            };
            function.parameters.iter().map(argument).collect()
        };
        let visits = self.inputs.iter().map(|Input { parameter, gradient, .. }| {
            let label = &parameter.label;
            quote!(#rt::probe(&#gradient).visit(&#gradient, &mut #checker.gradient(#label));)
        });
        let (sibling, gradient, original) =
            (self.sibling("value_and_grad"), self.gradient(), self.original(false));
        let (same, perturbed) = (arguments(false), arguments(true));
        let body = quote! {
            let mut #checker = <#rt::Checker as ::core::default::Default>::default();
            match #sibling(#(#same),*) {
                (#value, #gradient) => {
                    #rt::probe(&#value).visit(&#value, &mut #checker.output()); #(#visits)*
                }
            }
            #checker.run(|mut #change, mut #output| match #original(#(#perturbed),*) {
                #value => #rt::probe(&#value).visit(&#value, &mut #output),
            })
        };
        let bounds = self.inputs.iter().map(|Input { parameter, data, .. }| {
            if matches!(
                Alias::behind(&parameter.ty),
                Some(Alias::View | Alias::ViewMut | Alias::Ref)
            ) {
                return None;
            }
            if !data.is_generic() {
                return data.requirement("PERTURBABLE", "Perturbable");
            }
            let ty = match parameter.data_type() {
                Type::Slice(slice) => &slice.elem,
                ty => ty,
            };
            (!types::has_lifetimes(ty))
                .then(|| quote!(for<'__pb> #ty: ::core::clone::Clone + #rt::Perturb,))
        });
        let doc = "Compares the gradient of `{}` with central differences.";
        self.function(
            "check",
            doc,
            TokenStream::new(),
            quote!(::pullback::Report),
            quote!(#(#bounds)*),
            body,
        )
    }
}
