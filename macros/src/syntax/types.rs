//! What can be read off a written type. Nothing here decides a derivative: rustc does that.

use crate::library::arrays::Alias;
use crate::library::{Fact, Name, paths};
use crate::names;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Generics, Ident, Lifetime, PathArguments, Type, parse_quote};

pub use crate::library::{bare, data_type};

/// The name of a type that is one name.
pub fn name(ty: &Type) -> Name {
    if let Type::Path(ty) = bare(ty) { paths::sole_name(&ty.path) } else { Name::Other }
}

/// The last name of a type's path.
pub fn last_name(ty: &Type) -> Name {
    if let Type::Path(ty) = bare(ty) { paths::name(&ty.path) } else { Name::Other }
}

/// A map, or a reference to one.
pub fn is_map_type(ty: &Type) -> bool {
    last_name(data_type(ty)).is(Fact::Map)
}

pub fn is_integer(ty: &Type) -> bool {
    name(ty).is(Fact::Integer)
}

/// Made of integers, `bool`, `char` and strings alone, and so a constant by default.
pub fn is_discrete(ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(ty) => is_discrete(&ty.elem),
        Type::Slice(ty) => is_discrete(&ty.elem),
        Type::Array(ty) => is_discrete(&ty.elem),
        Type::Tuple(ty) => ty.elems.iter().all(is_discrete),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| match &last.arguments {
            _ if Alias::of(ty).is_some() => {
                super::roles::type_arguments(&path.path).next().is_some_and(is_discrete)
            }
            PathArguments::AngleBracketed(list) => {
                let discrete = |item: &GenericArgument| match item {
                    GenericArgument::Type(ty) => is_discrete(ty),
                    _ => false,
                };
                last_name(ty).is(Fact::Container) && list.args.iter().all(discrete)
            }
            _ => is_integer(ty) || matches!(last_name(ty), Name::str | Name::String),
        }),
        _ => false,
    }
}

/// As [`is_discrete`], by a name that a type of the user's may have too.
pub fn seems_discrete(ty: &Type) -> bool {
    is_discrete(ty) && !heads(ty).into_iter().all(|it| Name::of(it).is_primitive())
}

/// A primitive number, or arrays or a slice of those.
pub fn is_numbers(ty: &Type) -> bool {
    match bare(ty) {
        Type::Slice(ty) => is_numbers(&ty.elem),
        Type::Array(ty) => is_numbers(&ty.elem),
        ty => name(ty).is_float() || is_integer(ty),
    }
}

/// The type and const parameters, as arguments.
pub fn generic_names(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|generic| match generic {
        syn::GenericParam::Type(generic) => Some(&generic.ident),
        syn::GenericParam::Const(generic) => Some(&generic.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

#[derive(Default)]
struct Contents<'a> {
    /// The first segment of each path.
    heads: Vec<&'a Ident>,
    impl_trait: bool,
    trait_object: bool,
    lifetimes: bool,
    placeholder: bool,
}

impl<'a> Visit<'a> for Contents<'a> {
    fn visit_path(&mut self, path: &'a syn::Path) {
        self.heads.extend(path.segments.first().map(|segment| &segment.ident));
        visit::visit_path(self, path);
    }

    fn visit_type(&mut self, ty: &'a Type) {
        self.impl_trait |= matches!(ty, Type::ImplTrait(_));
        self.trait_object |= matches!(ty, Type::TraitObject(_));
        self.placeholder |= matches!(ty, Type::Infer(_));
        self.lifetimes |= matches!(ty, Type::Reference(_));
        if let Type::Path(syn::TypePath { qself: Some(owner), .. }) = ty {
            return self.visit_type(&owner.ty);
        }
        visit::visit_type(self, ty);
    }

    fn visit_lifetime(&mut self, _: &'a Lifetime) {
        self.lifetimes = true;
    }
}

fn contents(ty: &Type) -> Contents<'_> {
    let mut contents = Contents::default();
    contents.visit_type(ty);
    contents
}

pub fn has_impl_trait(ty: &Type) -> bool {
    contents(ty).impl_trait
}

pub fn has_placeholder(ty: &Type) -> bool {
    contents(ty).placeholder
}

pub fn has_trait_object(ty: &Type) -> bool {
    contents(ty).trait_object
}

pub fn has_lifetimes(ty: &Type) -> bool {
    contents(ty).lifetimes
}

/// The first name of each path in `ty`.
pub fn heads(ty: &Type) -> Vec<&Ident> {
    contents(ty).heads
}

pub fn is_abstract(ty: &Type, generics: &Generics) -> bool {
    let is_generic =
        |name: &&Ident| *name == "Self" || generics.type_params().any(|it| it.ident == **name);
    contents(ty).trait_object || heads(ty).iter().any(is_generic)
}

/// Whether `ty` depends on a type or const parameter, and so cannot appear in a constant.
pub fn is_generic(ty: &Type, generics: &Generics) -> bool {
    heads(ty).iter().any(|name| *name == "Self" || generic_names(generics).contains(name))
}

/// Turns each `impl Trait` in `ty` into a type parameter, which a `use<..>` bound can list.
pub fn name_impl_traits(ty: &mut Type, generics: &mut Generics) {
    struct Namer<'a>(&'a mut Generics);

    impl VisitMut for Namer<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(anonymous) = ty {
                let name = Ident::new(
                    &format!("__Impl{}", self.0.params.len()),
                    names::at(anonymous.span()),
                );
                let bounds = &anonymous.bounds;
                self.0.params.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
            }
        }
    }
    Namer(generics).visit_type_mut(ty);
}

/// Names the lifetime that `output` leaves out, so that more parameters can be added beside it.
pub fn name_elided_lifetime<'a>(
    inputs: impl Iterator<Item = &'a mut Type>,
    output: &mut Type,
    generics: &mut Generics,
) {
    struct Namer {
        name: Lifetime,
        elided: bool,
        written: Option<Lifetime>,
    }

    impl VisitMut for Namer {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", reference.and_token.span));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                (*lifetime, self.elided) = (self.name.clone(), true);
            } else {
                self.written = Some(lifetime.clone());
            }
        }

        // Function types elide by themselves.
        fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }

    let namer = |name: &Lifetime| Namer { name: name.clone(), elided: false, written: None };
    let fresh = Lifetime::new("'input", names::at(output.span()));
    let (mut in_output, mut in_inputs) = (namer(&fresh), namer(&fresh));
    in_output.visit_type_mut(&mut output.clone());
    if !in_output.elided {
        return;
    }
    inputs.for_each(|input| in_inputs.visit_type_mut(input));
    if in_inputs.elided {
        generics.params.insert(0, parse_quote!(#fresh));
    }
    if let Some(name) = in_inputs.elided.then_some(fresh).or(in_inputs.written) {
        namer(&name).visit_type_mut(output);
    }
}

/// `ty` with `name` for every lifetime.
pub fn with_lifetimes(ty: &Type, name: &str) -> Type {
    struct Eraser<'a>(&'a str);
    impl VisitMut for Eraser<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = Lifetime::new(self.0, lifetime.span());
        }
        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
    }
    let mut ty = ty.clone();
    Eraser(name).visit_type_mut(&mut ty);
    ty
}

/// Names the lifetimes that a trait's `impl` leaves out, so that its types can be written again.
pub fn name_lifetimes_in_header(block: &mut syn::ItemImpl) {
    if let Some((_, path, _)) = &mut block.trait_ {
        let mut namer = Namer(|span| declare(&mut block.generics, span));
        namer.visit_path_mut(path);
        namer.visit_type_mut(&mut block.self_ty);
    }
}

pub fn name_lifetimes(ty: &mut Type, generics: &mut Generics) {
    Namer(|span| declare(generics, span)).visit_type_mut(ty);
}

pub fn named_lifetime(ty: &Type) -> Option<&Lifetime> {
    struct Finder<'t>(Option<&'t Lifetime>);
    impl<'t> Visit<'t> for Finder<'t> {
        fn visit_lifetime(&mut self, lifetime: &'t Lifetime) {
            self.0 = self.0.or(Some(lifetime).filter(|it| it.ident != "_"));
        }
    }
    let mut finder = Finder(None);
    finder.visit_type(ty);
    finder.0
}

/// Gives one name to the lifetimes that `ty` leaves out, and tells whether there were any.
pub fn name_elided(ty: &mut Type, name: &Lifetime) -> bool {
    let mut found = false;
    Namer(|_| {
        found = true;
        name.clone()
    })
    .visit_type_mut(ty);
    found
}

fn declare(generics: &mut Generics, span: Span) -> Lifetime {
    let lifetime =
        Lifetime::new(&format!("'__pb_elided{}", generics.params.len()), names::at(span));
    generics.params.insert(0, parse_quote!(#lifetime));
    lifetime
}

struct Namer<F>(F);
impl<F: FnMut(Span) -> Lifetime> VisitMut for Namer<F> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", reference.and_token.span));
        visit_mut::visit_type_reference_mut(self, reference);
    }
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0(lifetime.span());
        }
    }
    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}
