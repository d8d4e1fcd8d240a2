//! Proves that no inherent method without a twin hides a trait's method that has one.
//!
//! A call would mean the former and be given the twin of the latter. Both are found at one place in
//! a lookup, so only the `impl` of the trait, which can name the type, is able to tell. Where it
//! cannot, `verdicts` refuses the call.

use crate::library::paths::{self, imported, last_name};
use crate::library::{Fact, Name};
use crate::names::{self, code, quiet};
use crate::syntax::roles::bounds_of;
use crate::syntax::{Function, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    ConstParam, Expr, FnArg, GenericParam, Generics, ImplItem, ItemImpl, ItemTrait, LifetimeParam,
    Pat, Path, Stmt, Type, TypeParam, Visibility, parse_quote,
};

/// A method with type parameters or bounds cannot always be named.
pub fn is_plain(method: &Function) -> bool {
    let mut bounds = method.generics.where_clause.iter().flat_map(|it| &it.predicates);
    types::generic_names(&method.generics).is_empty()
        && bounds.all(|it| it.to_token_stream().to_string().ends_with(": Sized"))
}

/// A method as the checks take it.
fn listed(method: &Function) -> TokenStream {
    let (name, companion) = (&method.ident, names::receiver(&method.ident));
    let (plain, attributes) = (is_plain(method).then(|| quote!(plain)), &method.attributes);
    let conditions = attributes.iter().filter(|it| paths::is_cfg(it));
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
/// once those have what they need. Also returns the type that tells callers how far the check goes.
pub fn of_annotated(
    block: &mut ItemImpl,
    bounded: &Generics,
    of_trait: &Path,
    methods: &[&Function],
) -> (TokenStream, TokenStream) {
    let span = last_name(of_trait).map_or_else(Span::call_site, Ident::span);
    let this = (*block.self_ty).clone();
    let Some(owner) = users_type(&this, &block.generics) else {
        return (TokenStream::new(), code!(span, rt => #rt::Unchecked));
    };
    let own = Vec::from_iter(methods.iter().filter(|it| !it.replaces_body));
    let (check, extent) = match instances(owner, &block.generics) {
        Some(instances) => (without_traits(&instances, span), quote!(Checked)),
        None if is_reference(&this) => {
            return (TokenStream::new(), code!(span, rt => #rt::Unchecked));
        }
        None => {
            let mut others = own.iter().filter(|it| !is_plain(it));
            let is_whole = others.all(|it| check_in_body(block, of_trait, it).is_some());
            let (method, companion) = (code!(span => $method), code!(span => $companion));
            let check = by_identity(&this, bounded, of_trait, &method, &companion, span);
            let check = beside(&this, bounded, code!(span => let $plain = { #check };), span);
            (code!(span => $(#check)?), if is_whole { quote!(Nameable) } else { quote!(Unchecked) })
        }
    };
    let own = own.iter().map(|it| listed(it));
    let overridden = block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(method) => Some(&method.sig.ident),
        _ => None,
    });
    let path = imported(of_trait);
    let [each, unless_overridden, nothing, list] =
        ["check", "unless_overridden", "nothing", "provided"].map(|it| names::local(it, span));
    let check = checker(&each, check, span);
    let (quiet, in_sight) = (quiet(), super::in_sight(&path));
    let check = code!(span => #quiet const _: () = {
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
    };);
    (check, code!(span, rt => #rt::#extent))
}

/// For the method `name` that `this` gets from a standard trait.
pub fn of_standard(
    this: &Type,
    generics: &Generics,
    of_trait: &Path,
    name: &Ident,
) -> Option<TokenStream> {
    let (span, owner) = (name.span(), users_type(this, generics)?);
    let (each, companion, quiet) = (names::local("check", span), names::receiver(name), quiet());
    let check = match instances(owner, generics) {
        Some(instances) => without_traits(&instances, span),
        None => {
            let any = any_instance(this, generics);
            let check =
                code!(span, rt => #rt::of_trait(<Self as #of_trait>::#name, <#any>::#name););
            beside(this, generics, check, span)
        }
    };
    let check = checker(&each, check, span);
    Some(code!(span => #quiet const _: () = { #check #each! { [#name #companion []] } };))
}

/// Defines the macro `name`, which runs `check` on one method.
fn checker(name: &Ident, check: TokenStream, span: Span) -> TokenStream {
    code!(span => macro_rules! #name {
        ([$method:ident $companion:ident [$($plain:ident)?] $($conditions:tt)*]) => {
            $($conditions)* const _: () = { #check };
        };
    })
}

/// The type whose methods could hide those of `this`, if it has a name. One that takes `&self` is
/// found where that of a reference takes `self`.
fn users_type<'t>(this: &'t Type, generics: &Generics) -> Option<&'t Type> {
    let is_users = |name: &Ident| {
        !Name::of(name).is_primitive()
            && !Name::of(name).is(Fact::Forwarded)
            && !generics.type_params().any(|it| it.ident == *name)
    };
    Some(pointee(this))
        .filter(|it| matches!(it, Type::Path(ty) if last_name(&ty.path).is_some_and(is_users)))
}

fn is_reference(ty: &Type) -> bool {
    matches!(types::bare(ty), Type::Reference(_))
}

/// `ty` without the references around it.
pub fn pointee(ty: &Type) -> &Type {
    match types::bare(ty) {
        Type::Reference(borrow) => pointee(&borrow.elem),
        ty => ty,
    }
}

/// `ty` with `argument` for each parameter.
fn instance(ty: &Type, generics: &Generics, argument: Type) -> Type {
    struct Instantiator<'a>(Vec<&'a Ident>, Type);
    impl VisitMut for Instantiator<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match &*ty {
                Type::Path(it) if self.0.iter().any(|name| it.path.is_ident(*name)) => {
                    *ty = self.1.clone();
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Instantiator(types::generic_names(generics), argument).visit_type_mut(&mut ty);
    ty
}

/// A path through this finds an inherent method that only some instances have.
fn any_instance(this: &Type, generics: &Generics) -> Type {
    instance(this, generics, parse_quote!(_))
}

/// `this` with floats for its parameters, if its bounds allow them.
pub fn instances(this: &Type, generics: &Generics) -> Option<Vec<Type>> {
    let this = types::with_lifetimes(this, "'static");
    if types::generic_names(generics).is_empty() {
        return Some(vec![this]);
    }
    let is_plain = |bound: &Path| {
        bound
            .segments
            .last()
            .is_some_and(|it| it.arguments.is_none() && Name::of(&it.ident).is(Fact::PlainBound))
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
    let instance = |float| instance(&this, generics, float);
    // A crate's own `Float` may leave out `f32`.
    let has_float = |name: &Ident| {
        bounds_of(&parse_quote!(#name), generics)
            .into_iter()
            .any(|it| paths::name(it) == Name::Float)
    };
    let single = (!generics.type_params().any(|it| has_float(&it.ident)))
        .then(|| instance(parse_quote!(::core::primitive::f32)));
    Some([instance(parse_quote!(::core::primitive::f64))].into_iter().chain(single).collect())
}

/// In a module that sees no other trait, a name is the type's own or else the fallback's. A function
/// has no size, and so the companion's tells whether the type's own method is annotated.
fn without_traits(instances: &[Type], span: Span) -> TokenStream {
    code!(span, rt => #(const _: () = {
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
        impl __pb_inherent::Names for __pb_inherent::Owner { type Type = #instances; }
    };)*)
}

/// The type's method has to be the trait's wherever its companion is, and so has that of each
/// instance.
fn by_identity(
    this: &Type,
    generics: &Generics,
    of_trait: &Path,
    method: &TokenStream,
    companion: &TokenStream,
    span: Span,
) -> TokenStream {
    let owners =
        [quote!(Self as #of_trait), quote!(Self), any_instance(this, generics).to_token_stream()];
    let [traits, own, any] = functions(span);
    let [of_traits, of_own, of_any] =
        ["of_traits", "of_own", "of_any"].map(|it| names::local(it, span));
    code!(span, rt =>
        use #rt::OtherCompanions as _;
        let (#traits, #own, #any) = (#(<#owners>::#method),*);
        let (#of_traits, #of_own, #of_any) = (#(<#owners>::#companion),*);
        #rt::companions_of(#of_traits, #of_own).aliased_function(#traits).confirm_method(#own);
        #rt::companions_of(#of_own, #of_any).aliased_function(#own).confirm_method(#any);
    )
}

/// The variables in which [`by_identity`] leaves the methods that it has found.
fn functions(span: Span) -> [Ident; 3] {
    ["traits", "own", "any"].map(|it| names::local(it, span))
}

/// Only its own body has the types to name a generic method with. A call infers each `impl Trait`.
fn check_in_body(block: &mut ItemImpl, of_trait: &Path, method: &Function) -> Option<()> {
    let (name, written, span) = (&method.ident, &method.written.0, method.ident.span());
    let argument = |input: &FnArg| match input {
        FnArg::Typed(input) if types::has_impl_trait(&input.ty) => match &*input.pat {
            Pat::Ident(binding) => Some(binding.ident.to_token_stream()),
            _ => None,
        },
        _ => Some(code!(span, rt => #rt::any_value())),
    };
    let arguments: Vec<TokenStream> = written.inputs.iter().map(argument).collect::<Option<_>>()?;
    let (arguments, generics) = (quote!(#(#arguments),*), types::generic_names(&written.generics));
    let (path, companion) =
        (quote!(#name::<#(#generics),*>), names::receiver(name).into_token_stream());
    let check = by_identity(&block.self_ty, &block.generics, of_trait, &path, &companion, span);
    let (functions, quiet) = (functions(span), quiet());
    let check = code!(span => #quiet if false { loop {} #check #(#functions(#arguments);)* });
    for member in &mut block.items {
        if let ImplItem::Fn(it) = member
            && it.sig.ident == *name
        {
            it.block.stmts.insert(0, Stmt::Expr(Expr::Verbatim(check.clone()), None));
        }
    }
    Some(())
}

/// Gives `statements` the `generics` of an `impl` for `this`.
fn beside(this: &Type, generics: &Generics, statements: TokenStream, span: Span) -> TokenStream {
    let (parameters, _, predicates) = generics.split_for_impl();
    // The trait's arguments may be all that constrains a parameter.
    let arguments = arguments(generics);
    code!(span =>
        trait __PbChecked<Arguments> { fn check(); }
        impl #parameters __PbChecked<#arguments> for #this #predicates { fn check() { #statements } }
    )
}

/// A type that depends on each of the parameters.
pub fn arguments(generics: &Generics) -> TokenStream {
    let arguments = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Type(TypeParam { ident, .. }) => quote!(*const #ident),
        GenericParam::Lifetime(LifetimeParam { lifetime, .. }) => quote!(&#lifetime ()),
        GenericParam::Const(ConstParam { ident, ty, .. }) if types::name(ty) == Name::usize => {
            quote!([(); #ident])
        }
        GenericParam::Const(_) => quote!(()),
    });
    quote!((#(#arguments,)*))
}

/// A list of any length, as the runtime's `Fits` takes it.
pub fn pairs(parts: impl DoubleEndedIterator<Item = TokenStream>, span: Span) -> TokenStream {
    parts.rfold(code!(span, rt => #rt::Free), |rest, part| code!(span => (#part, #rest)))
}
