//! From the written type of a field to the type of its tangent.
//!
//! A tangent is `'static` and has none of the user's bounds. So its type has no lifetimes, and
//! takes as parameters the tangents of the field types that are generic.

use super::spelling::{
    bare, is_float, is_named, is_primitive, is_sequence, mentions, type_arguments,
};
use crate::library::Fact;
use crate::names::{at, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Lifetime, Type, parse_quote};

/// What the macro can tell of a field from its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Skipped,
    Primitive,
    /// Has no type or const parameter, so rustc can be asked whether it is differentiable.
    Concrete,
    Generic,
}

/// The user's type, as its fields may mention it.
pub struct Scope {
    pub name: Ident,
    pub generics: Generics,
    pub tangent: Ident,
    /// The types whose tangents are the parameters of the tangent type.
    pub arguments: Vec<Type>,
    /// The tangent derives serde's traits.
    pub serde: bool,
    /// The declarations of the constants that the tangent's fields name.
    pub constants: Vec<TokenStream>,
}

impl Scope {
    pub fn own_type(&self) -> Type {
        let (name, (_, arguments, _)) = (&self.name, self.generics.split_for_impl());
        parse_quote!(#name #arguments)
    }

    pub fn parameters(&self) -> Vec<Ident> {
        (0..self.arguments.len()).map(parameter).collect()
    }

    pub fn tangent_type(&self) -> Type {
        let (name, parameters) = (&self.tangent, self.parameters());
        parse_quote!(#name<#(#parameters),*>)
    }

    pub fn without_self(&self, written: &Type) -> Type {
        rewritten(written, |ty| is_named(ty, "Self").then(|| self.own_type()))
    }

    pub fn classify(&self, ty: &Type) -> Class {
        if self.is_generic(ty) {
            Class::Generic
        } else if is_primitive(ty) {
            Class::Primitive
        } else {
            Class::Concrete
        }
    }

    fn is_generic(&self, ty: &Type) -> bool {
        let types = self.generics.type_params().map(|parameter| &parameter.ident);
        let constants = self.generics.const_params().map(|parameter| &parameter.ident);
        types.chain(constants).any(|name| mentions(ty, name))
    }

    pub fn is_recursive(&self, ty: &Type) -> bool {
        mentions(ty, &self.name)
    }

    /// Adds to `arguments` what a generic field needs.
    pub fn collect_arguments(&mut self, ty: &Type) {
        self.stand_in(ty);
    }

    /// A type with the same tangent as `ty`, in terms of the tangent's parameters.
    fn stand_in(&mut self, ty: &Type) -> Type {
        let ty = rewritten(ty, |ty| match ty {
            _ if !self.is_generic(ty) => Some(ty.clone()),
            _ if is_named(ty, &self.name.to_string()) => Some(self.tangent_type()),
            // Two bounds that differ only in a lifetime would be ambiguous.
            Type::Reference(shared) if shared.mutability.is_none() => {
                Some(self.stand_in(&shared.elem))
            }
            _ if self.is_recursive(ty) => None,
            _ => {
                let parameter = self.parameter_for(ty);
                Some(parse_quote!(#parameter))
            }
        });
        self.outliving(&ty)
    }

    fn parameter_for(&mut self, ty: &Type) -> Ident {
        let text = |ty: &Type| ty.to_token_stream().to_string();
        let known = self.arguments.iter().position(|known| text(known) == text(ty));
        parameter(known.unwrap_or_else(|| {
            self.arguments.push(ty.clone());
            self.arguments.len() - 1
        }))
    }

    /// `ty` with `'static` for each lifetime parameter.
    pub fn outliving(&self, ty: &Type) -> Type {
        struct Outlive<'a>(&'a Generics);
        impl VisitMut for Outlive<'_> {
            fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
                if self.0.lifetimes().any(|declared| declared.lifetime == *lifetime) {
                    *lifetime = Lifetime::new("'static", lifetime.span());
                }
            }
        }
        let mut ty = ty.clone();
        Outlive(&self.generics).visit_type_mut(&mut ty);
        ty
    }

    /// A constant that says whether a concrete type is differentiable.
    pub fn probe(&self, ty: &Type) -> TokenStream {
        let ty = self.outliving(ty);
        code!(ty.span(), rt => { use #rt::Otherwise as _; #rt::Probe::<#ty>::DIFFERENTIABLE })
    }

    /// The same, for the type of a field. There serde's derive cannot parse a block, and those of
    /// a generic type allow no macro.
    fn probe_in_field(&mut self, ty: &Type) -> TokenStream {
        let answer = self.probe(ty);
        if !self.serde {
            return answer;
        }
        let name = format!("__PB_{}_FIELD{}", self.tangent.unraw(), self.constants.len());
        let name = Ident::new(&name, at(ty.span()));
        self.constants.push(code!(ty.span() => const #name: ::core::primitive::bool = #answer;));
        name.into_token_stream()
    }

    /// Call it only once `arguments` is complete.
    pub fn tangent_of(&mut self, ty: &Type, class: Class) -> TokenStream {
        match class {
            Class::Primitive if is_float(ty) => ty.to_token_stream(),
            Class::Primitive | Class::Skipped => code!(ty.span() => ()),
            Class::Concrete => {
                let (answer, ty) = (self.probe_in_field(ty), self.outliving(ty));
                code!(ty.span(), rt => #rt::MemberTangent<#ty, #answer>)
            }
            Class::Generic if self.is_recursive(ty) => {
                let stand_in = self.stand_in(ty);
                code!(ty.span(), rt => <#stand_in as #rt::Differentiable>::Tangent)
            }
            Class::Generic => self.stand_in(ty).into_token_stream(),
        }
    }

    /// Whether the tangent may hold itself through this field. Pointers have the tangent of their
    /// target, so the indirection must be put back.
    pub fn needs_box(&self, ty: &Type) -> bool {
        let in_place = |target: &Type| !is_primitive(target) && !is_sequence(target);
        match bare(ty) {
            _ if is_sequence(ty) => false,
            Type::Reference(shared) => in_place(&shared.elem) && self.is_recursive(ty),
            Type::Array(array) => self.needs_box(&array.elem),
            Type::Tuple(tuple) => tuple.elems.iter().any(|field| self.needs_box(field)),
            _ if crate::syntax::types::last_name(ty).is(Fact::Pointer) => {
                type_arguments(ty).any(in_place)
            }
            _ => type_arguments(ty).any(|argument| self.needs_box(argument)),
        }
    }
}

fn parameter(number: usize) -> Ident {
    Ident::new(&format!("__Tangent{number}"), at(Span::call_site()))
}

/// Replaces each outermost subterm for which `replace` has an answer.
fn rewritten(ty: &Type, replace: impl FnMut(&Type) -> Option<Type>) -> Type {
    struct Rewrite<F>(F);
    impl<F: FnMut(&Type) -> Option<Type>> VisitMut for Rewrite<F> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match self.0(ty) {
                Some(replacement) => *ty = replacement,
                None => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Rewrite(replace).visit_type_mut(&mut ty);
    ty
}
