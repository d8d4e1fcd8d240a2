//! `Differentiable` and `Perturb`, field by field, for the user's type and for its tangent.

use super::cloning::{self, Cloning};
use super::fields::Class;
use super::model::{Field, Model, Style, Variant};
use super::spelling::is_discrete;
use crate::names::{code, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Member;
use syn::ext::IdentExt;

/// The type that the impls are for.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Value,
    Wrapper,
    Tangent,
}

struct Walk<'a> {
    model: &'a Model,
    subject: Subject,
    variants: Vec<&'a Variant>,
}

pub fn impls(model: &Model, cloning: Cloning) -> TokenStream {
    let rt = runtime(Span::call_site());
    let subject = if model.is_wrapper { Subject::Wrapper } else { Subject::Value };
    let mut walk = Walk { model, subject, variants: model.variants.iter().collect() };
    let bounded = |name: &TokenStream, bound: &TokenStream| {
        let (mut generics, own) = (model.generics(bound), model.scope.own_type());
        if let Some(field) = model.fields().next().filter(|_| model.is_wrapper) {
            let ty = &field.ty;
            let converts = quote!(::core::convert::From<#ty> + ::core::convert::Into<#ty>);
            let predicate = syn::parse_quote!(#own: ::core::clone::Clone + #converts);
            generics.make_where_clause().predicates.push(predicate);
        }
        let (parameters, _, bounds) = generics.split_for_impl();
        quote!(impl #parameters #name for #own #bounds)
    };
    let lazy = syn::Ident::new("__PbLazy", Span::call_site());
    let refusal = cloning::refusal(model, cloning == Cloning::Written, &lazy);
    let cloned = (cloning == Cloning::Derived && !model.is_wrapper).then(|| walk.visit_cloned());
    let refusal =
        code!(Span::call_site() => #[inline] fn refuse_written_clone<#lazy>() { #refusal } #cloned);
    let of_value = walk.impls(|name| bounded(&name, &name), Some(refusal));
    let (converts, value) = (quote!(#rt::Convert<Self>), local("value", Span::call_site()));
    let converts = bounded(&converts, &quote!(#rt::Differentiable));
    let identity = code!(Span::call_site() =>
        #[automatically_derived]
        #converts {
            type Back<'__pb> = #rt::CopyOf<Self>;
            #[inline]
            fn differentiable_convert<'__pb>(#value: Self, _: #rt::Call<'__pb>) -> (Self, Self::Back<'__pb>) {
                #rt::unconverted(#value)
            }
        }
    );

    let zero = Variant::zero();
    walk.subject = Subject::Tangent;
    walk.variants.extend(model.is_enum.then_some(&zero));
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let of_tangent = walk.impls(|name| quote!(impl<#parameters> #name for #tangent), None);
    code!(Span::call_site() => use #rt::Unperturbable as _; #of_value #identity #of_tangent)
}

impl Walk<'_> {
    fn impls(
        &self,
        header: impl Fn(TokenStream) -> TokenStream,
        refusal: Option<TokenStream>,
    ) -> TokenStream {
        let site = Span::call_site();
        let (rt, float) = (runtime(site), quote!(::core::primitive::f64));
        let (name, tangent) = (&self.model.scope.tangent, self.model.scope.tangent_type());
        let [entry, other, visitor, scale] =
            ["entry", "other", "visitor", "scale"].map(|name| local(name, site));

        let filled = self.each(false, |variant| {
            variant.literal(name, |field| {
                let value = self.read(field);
                quote!(#rt::Differentiable::filled_tangent(#value, #entry))
            })
        });
        let fits = self.beside(false, &quote!(false), |variant| {
            let values = variant.live().map(|field| self.read(field));
            let tangents = variant.live().map(|field| field.place("tangent"));
            quote!(true #(&& #rt::fits(#values, &#tangents))*)
        });
        let shape = self.each(false, |variant| self.shape(variant));
        let visit = self.each(false, |variant| {
            let values = variant.live().map(|field| self.read(field));
            quote!(#(#rt::Differentiable::visit_floats(#values, #visitor);)*)
        });
        // The representation of a wrapper is a copy, which does not last.
        let freeze = (self.subject != Subject::Wrapper).then(|| {
            self.each(false, |variant| {
                let values = variant.live().map(|field| self.read(field));
                quote!(#(#rt::Differentiable::freeze_arrays(#values, #other);)*)
            })
        });
        let perturb = self.each(true, |variant| {
            let write = |field| self.write(field, quote!(perturb_member), quote!(#visitor));
            variant.live().map(write).collect()
        });
        let step = self.beside(true, &quote!(()), |variant| {
            let write = |field: &Field| {
                let along = field.place("tangent");
                self.write(field, quote!(step_member), quote!(#scale, &#along))
            };
            variant.live().map(write).collect()
        });

        let [filled, fits, shape, visit, freeze, perturb, step] =
            [filled, fits, shape, visit, freeze.unwrap_or_default(), perturb, step]
                .map(|body| self.model.walk(body));

        let headers = (header(quote!(#rt::Differentiable)), header(quote!(#rt::Perturb)));
        let (differentiable, perturbable) = headers;
        code!(site =>
            #[automatically_derived]
            #differentiable {
                type Tangent = #tangent;
                type Slot = #tangent;
                type Saved = ();
                #refusal
                #[inline]
                fn saved_operand(&self) {}
                #[inline]
                fn slot_extent(&self) {}
                #[inline]
                fn filled_tangent(&self, #entry: #float) -> #tangent { #filled }
                #[inline]
                fn fits_tangent(&self, #other: &#tangent) -> ::core::primitive::bool { #fits }
                #[inline]
                fn shape_of_floats(&self) -> #rt::Shape { #shape }
                #[inline]
                fn freeze_arrays<'__pb>(&'__pb self, #other: &mut #rt::Scoped<'__pb>) { #freeze }
                fn visit_floats(&self, #visitor: &mut impl ::core::ops::FnMut(#float, #float)) {
                    #visit
                }
            }

            #[automatically_derived]
            #perturbable {
                fn perturb_floats(
                    &mut self,
                    #visitor: &mut impl ::core::ops::FnMut(#float) -> #float,
                ) {
                    #perturb
                }
                #[inline]
                fn step_floats(&mut self, #scale: #float, #other: &#tangent) { #step }
            }
        )
    }

    /// A derived `Clone` leaves it to the fields.
    fn visit_cloned(&self) -> TokenStream {
        let (site, float) = (Span::call_site(), quote!(::core::primitive::f64));
        let visitor = local("visitor", site);
        let visit = self.model.walk(self.each(false, |variant| {
            let values = variant.live().map(|field| self.read(field));
            code!(site, rt => #(#rt::Differentiable::visit_cloned(#values, #visitor);)*)
        }));
        code!(site =>
            #[inline]
            fn visit_cloned(&self, #visitor: &mut impl ::core::ops::FnMut(#float, #float)) { #visit }
        )
    }

    /// Runs the `body` of the variant that `self` is, with its fields borrowed.
    fn each(&self, mutable: bool, body: impl Fn(&Variant) -> TokenStream) -> TokenStream {
        let site = Span::call_site();
        let bodies = self.variants.iter().map(|variant| body(variant));
        if let Some(field) = self.model.fields().next().filter(|_| self.subject == Subject::Wrapper)
        {
            let (ty, value, copy) = (&field.ty, field.local("value"), local("copy", site));
            let mutability = mutable.then(|| quote!(mut));
            let store =
                mutable.then(|| code!(site => ; *self = ::core::convert::From::from(#copy)));
            return code!(site =>
                let #mutability #copy: #ty =
                    ::core::convert::Into::into(::core::clone::Clone::clone(&*self));
                let #value = &#mutability #copy;
                #(#bodies)* #store
            );
        }
        if self.variants.is_empty() {
            return code!(site => match *self {});
        }
        let patterns = self.variants.iter().map(|variant| variant.pattern(quote!(Self), "value"));
        code!(site => match self { #(#patterns => { #bodies })* })
    }

    /// As `each`, with the fields of a tangent too. `otherwise` is for one of another variant.
    fn beside(
        &self,
        mutable: bool,
        otherwise: &TokenStream,
        body: impl Fn(&Variant) -> TokenStream,
    ) -> TokenStream {
        let site = Span::call_site();
        let otherwise = self.model.is_enum.then(|| code!(site => _ => #otherwise));
        self.each(mutable, |variant| {
            let pattern = variant.pattern(&self.model.scope.tangent, "tangent");
            let (other, body) = (local("other", site), body(variant));
            code!(site => match #other { #pattern => { #body } #otherwise })
        })
    }

    /// A reference to the field, as something differentiable.
    fn read(&self, field: &Field) -> TokenStream {
        let (value, answer) = (field.local("value"), field.answer());
        match self.subject {
            Subject::Tangent => value.into_token_stream(),
            _ => code!(field.span(), rt => #rt::Member::<#answer>::seen(#value)),
        }
    }

    fn write(&self, field: &Field, method: TokenStream, arguments: TokenStream) -> TokenStream {
        // It has nothing to change, so it may be borrowed.
        if is_discrete(&field.ty) {
            return TokenStream::new();
        }
        let value = field.local("value");
        code!(field.span(), rt => #rt::probe(&*#value).#method(#value, #arguments);)
    }

    fn shape(&self, variant: &Variant) -> TokenStream {
        let rt = runtime(Span::call_site());
        let name = variant.name.as_ref().unwrap_or(&self.model.scope.name).unraw().to_string();
        let fields = variant.stored().map(|field| {
            // It keeps the numbers of the fields after it.
            let value = if field.class == Class::Skipped { quote!(&()) } else { self.read(field) };
            let shape = quote!(#rt::Differentiable::shape_of_floats(#value));
            let Member::Named(name) = &field.member else { return shape };
            let name = name.unraw().to_string();
            quote!((#name, #shape))
        });
        let kind = if variant.style == Style::Named { quote!(Record) } else { quote!(Variant) };
        quote!(#rt::Shape::#kind(#name, ::core::convert::From::from([#(#fields),*])))
    }
}
