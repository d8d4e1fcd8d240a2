//! Proves that no inherent method without a twin hides a trait's method that has one.
//!
//! A call would mean the former and be given the twin of the latter. Both are found at one place in
//! a lookup, so only the `impl` of the trait, which can name the type, is able to tell.

use crate::names::{self, code, quiet};
use crate::syntax::roles::bounds_of;
use crate::syntax::shapes::{ends_with, imported, last_name};
use crate::syntax::{Function, types};
use crate::vocabulary::methods::is_among;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    ConstParam, GenericParam, Generics, ImplItem, ItemImpl, ItemTrait, LifetimeParam, Path, Type,
    TypeParam, Visibility, parse_quote,
};

/// Bounds that leave a parameter free to be a float, and give it no associated type.
pub const PLAIN_BOUNDS: &str = "Sized Copy Clone Debug Default PartialEq PartialOrd Send Sync Float \
    Differentiable";

/// A method as the checks take it. One with type parameters or bounds cannot always be named.
fn listed(method: &Function) -> TokenStream {
    let (name, companion) = (&method.ident, names::receiver(&method.ident));
    let mut bounds = method.generics.where_clause.iter().flat_map(|it| &it.predicates);
    let is_plain = types::generic_names(&method.generics).is_empty()
        && bounds.all(|it| it.to_token_stream().to_string().ends_with(": Sized"));
    let (plain, attributes) = (is_plain.then(|| quote!(plain)), &method.attributes);
    let conditions = attributes.iter().filter(|it| crate::syntax::shapes::is_cfg(it));
    quote!([#name #companion [#plain] #(#conditions)*])
}

/// A macro of the trait's own name, which passes its provided methods to each `impl`'s check.
pub fn provided(item: &ItemTrait, methods: &[Function]) -> Option<TokenStream> {
    let (name, visibility, span) = (&item.ident, &item.vis, item.ident.span());
    let methods = Vec::from_iter(methods.iter().map(listed));
    methods.first()?;
    let list = names::unique("methods", name);
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let (conditions, quiet) = (crate::syntax::attributes::shared(&item.attrs), quiet());
    Some(code!(span =>
        #(#conditions)* #[doc(hidden)] #quiet #[allow(non_local_definitions)] #export
        macro_rules! #list { ($check:ident) => { #($check! { #methods })* }; }
        #(#conditions)* #[doc(hidden)] #quiet #visibility use #list as #name;
    ))
}

/// For an `impl` of an annotated trait, which has twins of these `methods`, and `bounded` generics
/// once those have what they need.
pub fn of_annotated(
    block: &ItemImpl,
    bounded: &Generics,
    of_trait: &Path,
    methods: &[&Function],
) -> TokenStream {
    let span = last_name(of_trait).map_or_else(Span::call_site, Ident::span);
    // A rule is the way to give a derivative to a method of a foreign type.
    let own = methods.iter().filter(|it| it.rule.is_none()).map(|it| listed(it));
    let overridden = block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(method) => Some(&method.sig.ident),
        _ => None,
    });
    let (path, this) = (imported(of_trait), &block.self_ty);
    let [each, unless_overridden, nothing, list] =
        ["check", "unless_overridden", "nothing", "provided"].map(|it| names::local(it, span));
    let Some(check) = check(&each, this, &block.generics, Some((of_trait, bounded)), span) else {
        return TokenStream::new();
    };
    let (quiet, in_sight) = (quiet(), super::in_sight(&path));
    code!(span => #quiet const _: () = {
        #check
        #(#each! { #own })*
        macro_rules! #unless_overridden {
            #(([#overridden $($rest:tt)*]) => {};)*
            ($method:tt) => { #each! { $method } };
        }
        macro_rules! #nothing { ($check:ident) => {}; }
        use #nothing as #list;
        {
            #in_sight
            {
                use #path as #list;
                // In the import's block, rustc would wait for this call to define the trait's name.
                { #list! { #unless_overridden } }
            }
        }
    };)
}

/// For the method `name` that `this` gets from an `impl` of a standard trait.
pub fn of_standard(this: &Type, generics: &Generics, name: &Ident) -> Option<TokenStream> {
    let (each, companion) = (names::local("check", name.span()), names::receiver(name));
    let (check, quiet) = (check(&each, this, generics, None, name.span())?, quiet());
    Some(code!(name.span() => #quiet const _: () = { #check #each! { [#name #companion []] } };))
}

/// Defines the macro `name`, which checks one method of `this`.
fn check(
    name: &Ident,
    this: &Type,
    generics: &Generics,
    of_trait: Option<(&Path, &Generics)>,
    span: Span,
) -> Option<TokenStream> {
    let is_users = |name: &Ident| {
        !types::is_standard(name) && !generics.type_params().any(|it| it.ident == *name)
    };
    matches!(types::bare(this), Type::Path(ty) if last_name(&ty.path).is_some_and(is_users))
        .then_some(())?;
    let check = match instances(this, generics) {
        Some(instances) => instances.iter().map(|ty| without_traits(ty, span)).collect(),
        None => of_trait.map(|(path, bounded)| by_identity(this, bounded, path, span))?,
    };
    Some(code!(span => macro_rules! #name {
        ([$method:ident $companion:ident [$($plain:ident)?] $($conditions:tt)*]) => {
            $($conditions)* const _: () = { #check };
        };
    }))
}

/// `this` with floats for its parameters, if its bounds allow them.
fn instances(this: &Type, generics: &Generics) -> Option<Vec<Type>> {
    struct Instantiator<'a>(&'a Generics, Type);
    impl VisitMut for Instantiator<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match &*ty {
                Type::Path(it) if self.0.type_params().any(|p| it.path.is_ident(&p.ident)) => {
                    *ty = self.1.clone();
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let this = types::with_lifetimes(this, "'static");
    if types::generic_names(generics).is_empty() {
        return Some(vec![this]);
    }
    let is_plain = |bound: &Path| {
        bound
            .segments
            .last()
            .is_some_and(|it| it.arguments.is_none() && is_among(&it.ident, PLAIN_BOUNDS))
    };
    let is_free =
        |name: &Ident| bounds_of(&parse_quote!(#name), generics).into_iter().all(is_plain);
    let is_of_parameter = |predicate: &syn::WherePredicate| {
        !matches!(predicate, syn::WherePredicate::Type(it) if !generics.type_params().any(|p| {
            matches!(&it.bounded_ty, Type::Path(ty) if ty.path.is_ident(&p.ident))
        }))
    };
    (generics.const_params().next().is_none()
        && generics.type_params().all(|it| is_free(&it.ident))
        && generics.where_clause.iter().flat_map(|it| &it.predicates).all(is_of_parameter))
    .then_some(())?;
    let instance = |float: Type| {
        let mut ty = this.clone();
        Instantiator(generics, float).visit_type_mut(&mut ty);
        ty
    };
    // A crate's own `Float` may leave out `f32`.
    let has_float = |name: &Ident| {
        bounds_of(&parse_quote!(#name), generics).into_iter().any(|it| ends_with(it, "Float"))
    };
    let single = (!generics.type_params().any(|it| has_float(&it.ident)))
        .then(|| instance(parse_quote!(::core::primitive::f32)));
    Some([instance(parse_quote!(::core::primitive::f64))].into_iter().chain(single).collect())
}

/// In a module that sees no other trait, a name is the type's own or else the fallback's. A function
/// has no size, and so the companion's tells whether the type's own method is annotated.
fn without_traits(this: &Type, span: Span) -> TokenStream {
    code!(span, rt => const _: () = {
        #[no_implicit_prelude]
        mod __pb_inherent {
            pub(super) struct Owner;
            pub(super) trait Names { type Type: ?::core::marker::Sized; }
            trait Fallback {
                const $method: #rt::Lacking = #rt::Lacking;
                const $companion: ::core::primitive::u8 = 0;
            }
            impl<T: ?::core::marker::Sized> Fallback for T {}
            type This = <Owner as Names>::Type;
            const IS_ANNOTATED: ::core::primitive::bool =
                ::core::mem::size_of_val(&This::$companion) == 0;
            fn check() {
                #rt::of_trait(#rt::Lacking, <<This as #rt::Unless<IS_ANNOTATED>>::Type>::$method);
            }
        }
        impl __pb_inherent::Names for __pb_inherent::Owner { type Type = #this; }
    };)
}

/// The type's method has to be the trait's wherever its companion is.
fn by_identity(this: &Type, generics: &Generics, of_trait: &Path, span: Span) -> TokenStream {
    let (parameters, _, predicates) = generics.split_for_impl();
    // The trait's arguments may be all that constrains a parameter.
    let arguments = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Type(TypeParam { ident, .. }) => quote!(*const #ident),
        GenericParam::Lifetime(LifetimeParam { lifetime, .. }) => quote!(&#lifetime ()),
        GenericParam::Const(ConstParam { ident, ty, .. })
            if ty.to_token_stream().to_string() == "usize" =>
        {
            quote!([(); #ident])
        }
        GenericParam::Const(_) => quote!(()),
    });
    code!(span, rt =>
        trait __PbChecked<Arguments> { fn check(); }
        $(
            impl #parameters __PbChecked<(#(#arguments,)*)> for #this #predicates {
                fn check() {
                    use #rt::OtherCompanions as _;
                    let $plain = #rt::companions_of(<Self as #of_trait>::$companion, <Self>::$companion);
                    $plain.aliased_function(<Self as #of_trait>::$method).confirm_method(<Self>::$method);
                }
            }
        )?
    )
}
