//! The `impl` or the trait that a method is in.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, Path, Type};

#[derive(Clone)]
pub struct Owner {
    pub generics: Generics,
    /// The type parameters that were marked `skip`.
    pub constants: Vec<Ident>,
    pub kind: OwnerKind,
    /// `None` in a trait.
    pub self_type: Option<Type>,
    /// The associated types that the `impl` defines.
    pub associated: Vec<(Ident, Type)>,
}

#[derive(Clone)]
pub enum OwnerKind {
    Inherent,
    /// The trait, with its own parameters as arguments.
    Trait(Path),
    /// Of an annotated trait, which fixes the signatures of the twins.
    Implementation,
    /// Of a trait of the standard library, whose twins go to one of the runtime's.
    Standard,
}

impl Owner {
    pub fn fixes_signatures(&self) -> bool {
        matches!(self.kind, OwnerKind::Trait(_) | OwnerKind::Implementation)
    }

    /// `ty` as it is written outside the `impl`. `Self` stays where that is not known.
    pub fn spelled_out(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        Speller(self).visit_type_mut(&mut ty);
        ty
    }

    /// `code` with each `Self::Name` of this `impl` replaced, so that it can move to another.
    pub fn detached(&self, code: TokenStream) -> TokenStream {
        let mut tokens: Vec<TokenTree> = Vec::new();
        for token in code {
            match (&token, &tokens[..]) {
                (TokenTree::Group(group), _) => {
                    tokens.push(regrouped(group, self.detached(group.stream())))
                }
                (
                    TokenTree::Ident(name),
                    [.., TokenTree::Ident(owner), TokenTree::Punct(_), TokenTree::Punct(colon)],
                ) if owner == "Self"
                    && colon.as_char() == ':'
                    && let Some(ty) = self.definition(name) =>
                {
                    tokens.truncate(tokens.len() - 3);
                    tokens.extend(match ty {
                        Type::Path(path) => with_turbofish(path),
                        ty => quote!(#ty),
                    });
                }
                _ => tokens.push(token),
            }
        }
        tokens.into_iter().collect()
    }

    pub fn definition(&self, name: &Ident) -> Option<&Type> {
        self.associated.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }
}

pub fn regrouped(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new.into()
}

/// In this form a path is both a type and the start of an expression.
pub(super) fn with_turbofish(ty: &syn::TypePath) -> TokenStream {
    let mut ty = ty.clone();
    for segment in &mut ty.path.segments {
        if let syn::PathArguments::AngleBracketed(list) = &mut segment.arguments {
            list.colon2_token.get_or_insert_default();
        }
    }
    ty.into_token_stream()
}

struct Speller<'a>(&'a Owner);

impl VisitMut for Speller<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let names: Vec<&Ident> = match &*ty {
            Type::Path(path) if path.qself.is_none() => {
                path.path.segments.iter().map(|segment| &segment.ident).collect()
            }
            _ => Vec::new(),
        };
        match names[..] {
            [owner]
                if owner == "Self"
                    && let Some(own) = &self.0.self_type =>
            {
                *ty = own.clone()
            }
            [owner, name]
                if owner == "Self"
                    && let Some(definition) = self.0.definition(name) =>
            {
                // Without the definitions, one that names itself cannot go on for ever.
                *ty = Owner { associated: Vec::new(), ..self.0.clone() }.spelled_out(definition);
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
