//! The tangent type, and how it serves as an adjoint.

use super::model::{Field, Model, Style, Variant};
use super::spelling::is_discrete;
use crate::names::{code, local, runtime};
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub fn definition(model: &Model) -> TokenStream {
    let (visibility, name) = (&model.visibility, &model.scope.tangent);
    let parameters = model.tangent_generics();
    let bodies = model.variants.iter().map(body);
    let (serde, skip) = model.scope.serde.then(serde_attributes).unzip();
    let item = if model.is_enum {
        let (names, zero) = (model.variants.iter().map(|it| &it.name), Variant::zero().name);
        code!(Span::call_site() => enum #name<#parameters> {
            #(#[doc = "The tangent of the variant of this name."] #names #bodies,)*
            #[doc(hidden)]
            #skip
            #zero,
        })
    } else {
        let end = model.variants.iter().filter(|it| it.style != Style::Named).map(|_| quote!(;));
        code!(Span::call_site() => struct #name<#parameters> #(#bodies)* #(#end)*)
    };
    let summary = format!("A gradient with respect to a `{}`, or a seed.", model.scope.name);
    let constants = &model.scope.constants;
    let copies = (!model.may_nest()).then(|| quote!(::core::clone::Clone, ::core::cmp::PartialEq));
    code!(Span::call_site() =>
        #(#constants)*
        #[doc = #summary]
        #[derive(::core::fmt::Debug, #copies)]
        #[allow(clippy::derive_partial_eq_without_eq, clippy::manual_non_exhaustive)]
        #serde
        #visibility #item
    )
}

/// Those of the type, and of the hidden variant, which is no part of the format.
fn serde_attributes() -> (TokenStream, TokenStream) {
    let serde = code!(Span::call_site(), rt => #rt::serde);
    let path = serde.to_string();
    (
        quote!(#[derive(#serde::Serialize, #serde::Deserialize)] #[serde(crate = #path)]),
        quote!(#[serde(skip)]),
    )
}

fn body(variant: &Variant) -> TokenStream {
    let fields = variant.stored().map(|field| {
        let Field { visibility, member, tangent, .. } = field;
        let name = (variant.style == Style::Named).then(|| quote!(#member:));
        let ty = if field.boxed {
            code!(field.span(), rt => #rt::Box<#tangent>)
        } else {
            tangent.clone()
        };
        code!(field.span() => #[doc = "The tangent of this field."] #visibility #name #ty)
    });
    match variant.style {
        Style::Named => code!(Span::call_site() => { #(#fields),* }),
        Style::Tuple => code!(Span::call_site() => (#(#fields),*)),
        Style::Unit => TokenStream::new(),
    }
}

pub fn impls(model: &Model) -> TokenStream {
    let site = Span::call_site();
    let (rt, term, sum) = (runtime(site), local("term", site), local("sum", site));
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let lazy = Variant::zero();
    let zero = model.variants.first().filter(|_| !model.is_enum).unwrap_or(&lazy).zeros();

    let arms = model.variants.iter().map(|variant| {
        let [sums, terms] = ["sum", "term"].map(|role| variant.pattern(quote!(Self), role));
        let additions = variant.live().map(|field| {
            let (sum, term) = (field.place("sum"), field.local("term"));
            let unbox = field.boxed.then(|| quote!(*));
            code!(field.span() => #rt::Tangent::add_adjoint(&mut #sum, #unbox #term);)
        });
        code!(site => (#sums, #terms) => { #(#additions)* })
    });
    let others = model.is_enum.then(|| {
        let lazy = lazy.path(quote!(Self));
        code!(site =>
            (#sum @ #lazy, #term) => *#sum = #term,
            (#sum, #term) => #rt::add_other_variant(#sum, #term),
        )
    });

    let added = model.walk(code!(site => match (self, #term) { #(#arms)* #others }));

    let arms = model.variants.iter().chain(model.is_enum.then_some(&lazy)).map(|variant| {
        let fields = variant.live().map(|field| {
            let (term, unbox) = (field.local("term"), field.boxed.then(|| quote!(*)));
            code!(field.span() => #rt::Tangent::discard_adjoint(#unbox #term);)
        });
        let terms = variant.pattern(quote!(Self), "term");
        code!(site => #terms => { #(#fields)* })
    });
    let discarded = model.walk(code!(site => match self { #(#arms)* }));

    let measures = (!model.is_enum).then(|| measures(model));
    let (inert, copies) = (inert(model), model.may_nest().then(|| copies(model)));
    code!(site =>
        #[automatically_derived]
        impl<#parameters> #rt::Tangent for #tangent {
            #[inline]
            fn lazy_zero() -> Self { #zero }
            #[inline]
            fn add_adjoint(&mut self, #term: Self) { #added }
            #[inline]
            fn discard_adjoint(self) { #discarded }
            #measures
        }
        #inert #copies
    )
}

/// What a long sum of a struct's adjoints asks of it. A boxed field may nest without end.
fn measures(model: &Model) -> TokenStream {
    let site = Span::call_site();
    let (rt, depth, floats) = (runtime(site), local("depth", site), local("floats", site));
    let types = model.fields().map(|field| &field.tangent);
    let sizes = model.fields().map(|Field { member, boxed, .. }| match boxed {
        true => quote!(false),
        false => code!(site => #rt::Tangent::has_at_most(&self.#member, #floats)),
    });
    code!(site =>
        #[inline]
        fn coarsest_epsilon(#depth: ::core::primitive::u8) -> ::core::primitive::f64 {
            let #rt::Some(#depth) = #depth.checked_sub(1) else { return 0.0 };
            0.0_f64 #(.max(<#types as #rt::Tangent>::coarsest_epsilon(#depth)))*
        }
        #[inline]
        fn has_at_most(&self, #floats: ::core::primitive::usize) -> ::core::primitive::bool {
            true #(&& #sizes)*
        }
    )
}

/// `Clone` and `PartialEq` as they would be derived, but that they check the stack.
fn copies(model: &Model) -> TokenStream {
    let (site, lazy) = (Span::call_site(), Variant::zero());
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let variants = || model.variants.iter().chain(model.is_enum.then_some(&lazy));
    let clones = variants().map(|variant| {
        let copy = variant.literal(quote!(Self), |field| {
            let place = field.place("own");
            code!(field.span() => ::core::clone::Clone::clone(&#place))
        });
        let own = variant.pattern(quote!(Self), "own");
        code!(site => #own => #copy,)
    });
    let comparisons = variants().map(|variant| {
        let [own, other] = ["own", "other"].map(|role| variant.pattern(quote!(Self), role));
        let [left, right] =
            ["own", "other"].map(|role| variant.live().map(move |it| it.local(role)));
        code!(site => (#own, #other) => true #(&& #left == #right)*,)
    });
    let (other, unequal) = (local("other", site), model.is_enum.then(|| code!(site => _ => false)));
    let cloned = model.walk(code!(site => match self { #(#clones)* }));
    let compared = model.walk(code!(site => match (self, #other) { #(#comparisons)* #unequal }));
    code!(site =>
        #[automatically_derived]
        impl<#parameters> ::core::clone::Clone for #tangent {
            #[inline]
            fn clone(&self) -> Self { #cloned }
        }
        #[automatically_derived]
        impl<#parameters> ::core::cmp::PartialEq for #tangent {
            #[inline]
            fn eq(&self, #other: &Self) -> ::core::primitive::bool { #compared }
        }
    )
}

/// It goes by spelling, since bounds on the fields of types that hold each other would be a cycle.
fn inert(model: &Model) -> Option<TokenStream> {
    let (parameters, tangent) = (model.tangent_generics(), model.scope.tangent_type());
    let fields = model.fields().map(|field| &field.tangent);
    model.fields().all(|field| is_discrete(&field.ty)).then(|| {
        code!(Span::call_site(), rt =>
            impl<#parameters> #rt::Inert for #tangent where #(#fields: #rt::Inert),* {}
        )
    })
}
