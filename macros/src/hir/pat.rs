//! Patterns.

use super::Binding;
use super::visit::{self, Visit};
use crate::library::Name;
use syn::token::{Brace, Bracket, Paren};
use syn::{Attribute, Ident, Member, Path, Token, Type};

#[derive(Clone)]
pub enum Pat {
    /// It may also be a constant, which can be taken for a variable since it is an expression too.
    Ident(PatIdent),
    Or(Vec<Pat>),
    Reference(PatReference),
    Slice(PatSlice),
    Struct(PatStruct),
    Tuple(PatTuple),
    TupleStruct(PatTupleStruct),
    Type(PatType),
    Rest(Token![..]),
    Wild(Token![_]),
    Macro(syn::Macro),
    /// A literal, a range or a path.
    Constant(Box<syn::Pat>),
}

#[derive(Clone)]
pub struct PatIdent {
    pub by_ref: Option<Token![ref]>,
    pub mutability: Option<Token![mut]>,
    pub ident: Ident,
    pub subpat: Option<Box<Pat>>,
    pub binding: Option<Binding>,
}

#[derive(Clone)]
pub struct PatReference {
    pub and_token: Token![&],
    pub mutability: Option<Token![mut]>,
    pub pat: Box<Pat>,
}

#[derive(Clone)]
pub struct PatSlice {
    pub bracket_token: Bracket,
    pub elems: Vec<Pat>,
}

#[derive(Clone)]
pub struct PatStruct {
    pub path: Path,
    pub brace_token: Brace,
    pub fields: Vec<FieldPat>,
    pub rest: Option<Token![..]>,
}

#[derive(Clone)]
pub struct FieldPat {
    pub attrs: Vec<Attribute>,
    pub member: Member,
    pub is_shorthand: bool,
    pub pat: Box<Pat>,
}

#[derive(Clone)]
pub struct PatTuple {
    pub paren_token: Paren,
    pub elems: Vec<Pat>,
}

#[derive(Clone)]
pub struct PatTupleStruct {
    pub path: Path,
    pub name: Name,
    pub paren_token: Paren,
    pub elems: Vec<Pat>,
}

#[derive(Clone)]
pub struct PatType {
    pub pat: Box<Pat>,
    pub colon_token: Token![:],
    pub ty: Box<Type>,
}

impl From<Ident> for Pat {
    fn from(ident: Ident) -> Self {
        Pat::Ident(PatIdent { by_ref: None, mutability: None, ident, subpat: None, binding: None })
    }
}

impl Pat {
    /// Gives it this type, unless it has one.
    pub fn ascribe(&mut self, ty: &Type) {
        if !matches!(self, Pat::Type(_)) {
            let (pat, ty) = (Box::new(self.clone()), Box::new(ty.clone()));
            *self = Pat::Type(PatType { pat, colon_token: Default::default(), ty });
        }
    }

    /// Itself, without its type.
    pub fn untyped(&self) -> &Pat {
        if let Pat::Type(typed) = self { &typed.pat } else { self }
    }

    pub fn bindings(&self) -> Vec<&PatIdent> {
        struct Finder<'a>(Vec<&'a PatIdent>);

        impl<'a> Visit<'a> for Finder<'a> {
            fn visit_pat(&mut self, pattern: &'a Pat) {
                self.0.extend(if let Pat::Ident(binding) = pattern { Some(binding) } else { None });
                visit::visit_pat(self, pattern);
            }
        }
        let mut finder = Finder(Vec::new());
        finder.visit_pat(self);
        finder.0
    }

    pub fn is_rest(&self) -> bool {
        match self {
            Pat::Ident(binding) => binding.subpat.as_deref().is_some_and(Pat::is_rest),
            _ => matches!(self, Pat::Rest(_)),
        }
    }
}

/// Where an item of a tuple or slice pattern lies, given that `..` may stand for some.
#[derive(Clone, Copy)]
pub enum Seat {
    Front(usize),
    Rest { before: usize, behind: usize },
    Back { behind: usize },
}

pub fn seats(items: &[Pat]) -> Vec<(&Pat, Seat)> {
    let rest = items.iter().position(Pat::is_rest).unwrap_or(items.len());
    let seat = |at: usize| match at.cmp(&rest) {
        std::cmp::Ordering::Less => Seat::Front(at),
        std::cmp::Ordering::Equal => Seat::Rest { before: at, behind: items.len() - 1 - at },
        std::cmp::Ordering::Greater => Seat::Back { behind: items.len() - 1 - at },
    };
    items.iter().enumerate().map(|(at, item)| (item, seat(at))).collect()
}

impl Seat {
    /// The item's index among `count`.
    pub fn among(self, count: usize) -> Option<usize> {
        match self {
            Seat::Front(at) => Some(at),
            Seat::Rest { .. } => None,
            Seat::Back { behind } => count.checked_sub(behind + 1),
        }
    }
}
