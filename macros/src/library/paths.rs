//! What a path names, as far as its spelling tells. A wrong guess does not compile.

use super::spelling::is_capitalised;
use super::{Fact, Name};
use crate::names;
use proc_macro2::Span;
use syn::{Attribute, Ident, Path};

pub fn unraw(name: &Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
}

pub fn last_name(path: &Path) -> Option<&Ident> {
    path.segments.last().map(|segment| &segment.ident)
}

/// The `Type` of `Type::name`.
pub fn owner(path: &Path) -> Option<&Ident> {
    path.segments.iter().rev().nth(1).map(|segment| &segment.ident)
}

pub fn name(path: &Path) -> Name {
    last_name(path).map_or(Name::Other, Name::of)
}

pub fn owner_name(path: &Path) -> Name {
    owner(path).map_or(Name::Other, Name::of)
}

/// That of a path which is one name.
pub fn sole_name(path: &Path) -> Name {
    path.get_ident().map_or(Name::Other, Name::of)
}

pub fn names(path: &Path) -> impl DoubleEndedIterator<Item = Name> {
    path.segments.iter().map(|segment| Name::of(&segment.ident))
}

pub fn goes_through(path: &Path, module: Name) -> bool {
    names(path).any(|name| name == module)
}

pub fn is_cfg(attribute: &Attribute) -> bool {
    sole_name(attribute.path()) == Name::cfg
}

/// Named as a tuple struct or a variant is. `N(d1)` and `B_n(t)` are functions from a textbook.
pub fn is_constructor(path: &Path) -> bool {
    last_name(path).is_some_and(|name| {
        let text = name.to_string();
        is_capitalised(name) && (path.segments.len() > 1 || text.len() > 1 && !text.contains('_'))
    })
}

/// A capital letter may name a tuple struct or a function. Either has a twin of [`constructor_name`].
pub fn may_be_constructor(path: &Path) -> bool {
    last_name(path).is_some_and(is_capitalised) && !is_constructor(path)
}

pub fn constructor_name(span: Span) -> Ident {
    Name::call.ident(span)
}

pub fn is_associated(path: &Path) -> bool {
    let name = owner_name(path);
    owner(path).is_some_and(is_capitalised)
        || name.is_primitive()
        || matches!(name, Name::f16 | Name::bf16)
}

/// Whether it starts in the standard library or in ours.
pub fn is_in_library(path: &Path) -> bool {
    let first = path.segments.first().filter(|_| path.segments.len() > 1);
    first.is_some_and(|it| {
        Name::of(&it.ident).is(Fact::StandardCrate) || names::is_library(&it.ident)
    })
}

/// A function of the standard library or of the runtime, by its crate or its type.
pub fn is_standard(path: &Path) -> bool {
    let owner = owner_name(path);
    is_in_library(path) && !name(path).is(Fact::TakesTwins) && !name(path).is(Fact::OfLanes)
        || owner.is_standard_type()
        || matches!(owner, Name::iter | Name::array | Name::mem)
}

/// `f::grad` and the like, where `f` is a struct and no module.
pub fn may_be_entry_point(path: &Path) -> bool {
    path.segments.len() > 1 && name(path).is(Fact::EntryPoint)
}

/// Named as a constructor that has a rule, which only the type can confirm.
pub fn may_be_ruled_constructor(path: &Path) -> bool {
    owner(path).is_some() && name(path).is(Fact::RuledConstructor)
}

/// `path` as `use` takes it. Its own span would let it be mistaken for a local variable.
pub fn imported(path: &Path) -> Path {
    let mut path = path.clone();
    if let Some(last) = path.segments.last_mut() {
        last.arguments = syn::PathArguments::None;
        last.ident.set_span(names::at(last.ident.span()));
    }
    path
}
