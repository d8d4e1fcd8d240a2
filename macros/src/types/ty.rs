//! A type, as far as it is known.

use crate::library::Name;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    /// Literals alone leave its width open.
    Float(Option<Float>),
    Usize,
    /// Any other integer, or one whose width is open.
    Int,
    Bool,
    Ref {
        mutable: bool,
        target: Box<Ty>,
    },
    Sequence(Sequence, Box<Ty>),
    Tuple(Vec<Ty>),
    Option(Box<Ty>),
    /// An iterator or a range of the standard library, by its item.
    Iterator(Box<Ty>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Float {
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequence {
    Slice,
    Array,
    Vec,
}

impl Ty {
    /// What lies behind all its references.
    pub fn peeled(&self) -> &Ty {
        if let Ty::Ref { target, .. } = self { target.peeled() } else { self }
    }

    pub fn float(&self) -> Option<Float> {
        if let Ty::Float(float) = self { *float } else { None }
    }

    /// A float, or a shared reference to one: what the operators take.
    pub fn operand(&self) -> Option<Float> {
        if let Ty::Ref { mutable: false, target } = self { target.float() } else { self.float() }
    }

    /// That of a sequence, or of one that it points at.
    pub fn element(&self) -> Option<&Ty> {
        if let Ty::Sequence(_, element) = self.peeled() { Some(element) } else { None }
    }

    /// Made of numbers alone, so that each float in it has a place in its adjoint.
    pub fn is_numeric(&self) -> bool {
        self.has_only(&|_| true)
    }

    /// Integers and `bool`s, or lists of those.
    pub fn is_discrete(&self) -> bool {
        match self {
            Ty::Sequence(_, element) => element.is_discrete(),
            _ => matches!(self, Ty::Usize | Ty::Int | Ty::Bool),
        }
    }

    /// Whether a float lies anywhere in it.
    pub fn has_floats(&self) -> bool {
        match self.peeled() {
            Ty::Sequence(_, part) | Ty::Option(part) => part.has_floats(),
            Ty::Tuple(parts) => parts.iter().any(Ty::has_floats),
            ty => matches!(ty, Ty::Float(_)),
        }
    }

    pub fn is_all_f64(&self) -> bool {
        self.has_only(&|float| float == Some(Float::F64))
    }

    fn has_only(&self, floats: &dyn Fn(Option<Float>) -> bool) -> bool {
        match self.peeled() {
            Ty::Float(float) => floats(*float),
            Ty::Usize | Ty::Int | Ty::Bool => true,
            Ty::Sequence(_, part) | Ty::Option(part) => part.has_only(floats),
            Ty::Tuple(parts) => parts.iter().all(|part| part.has_only(floats)),
            _ => false,
        }
    }
}

impl Float {
    pub fn name(self) -> Name {
        if self == Float::F32 { Name::f32 } else { Name::f64 }
    }
}

/// The bare name, so that it means what it does in the user's signature.
impl ToTokens for Float {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name().ident(Span::call_site()).to_tokens(tokens);
    }
}
