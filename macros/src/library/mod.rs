//! The items of the standard library, ndarray, nalgebra and rayon that the macro knows.
//!
//! A name is only a hint of the item. `docs/architecture.md` says how rustc proves each kind.

pub mod arrays;
mod facts;
pub mod foreign;
mod methods;
pub mod operators;
pub mod paths;
mod signatures;
pub mod spelling;
mod table;

pub use facts::{Fact, MacroKind, Wrapper};
pub use methods::{End, Iterate, Method, View};
pub use signatures::{Receiver, Shape};
pub use table::Name;

use proc_macro2::{Ident, Span};
use std::collections::HashMap;
use std::sync::LazyLock;
use syn::Type;

/// Without parentheses, or the invisible ones that `macro_rules!` leaves.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        ty => ty,
    }
}

/// The type that holds the data: `ty` itself, or the one that it points at.
pub fn data_type(ty: &Type) -> &Type {
    match bare(ty) {
        Type::Reference(reference) => bare(&reference.elem),
        ty => ty,
    }
}

impl Fact {
    /// The first name that has it.
    pub fn owner(self) -> Option<Name> {
        Name::ALL.iter().copied().find(|name| name.is(self))
    }
}

impl Name {
    pub fn of(ident: &Ident) -> Name {
        Name::spelled(&ident.to_string())
    }

    pub fn spelled(text: &str) -> Name {
        static ALL: LazyLock<HashMap<&str, Name>> =
            LazyLock::new(|| Name::ALL.iter().map(|&name| (name.text(), name)).collect());
        ALL.get(text).copied().unwrap_or(Name::Other)
    }

    pub fn ident(self, span: Span) -> Ident {
        Ident::new(self.text(), span)
    }

    pub fn is(self, fact: Fact) -> bool {
        self.facts().contains(&fact)
    }

    /// What the first of its facts that `pick` takes says.
    pub fn find<T>(self, pick: impl FnMut(Fact) -> Option<T>) -> Option<T> {
        self.facts().iter().copied().find_map(pick)
    }

    /// The method of this standard trait that gets a twin.
    pub fn twinned_method(self) -> Option<Name> {
        self.find(|fact| if let Fact::Twins(method) = fact { Some(method) } else { None })
    }

    /// The method of ndarray's that this one runs on several threads.
    pub fn sequential(self) -> Option<Name> {
        self.find(|fact| if let Fact::ParallelForm(name) = fact { Some(name) } else { None })
    }

    pub fn is_parallel_loop(self) -> bool {
        self.facts().iter().any(|fact| matches!(fact, Fact::ParallelLoop(_)))
    }

    /// The wrapper that this method or variant gives.
    pub fn gives(self) -> Option<Wrapper> {
        self.find(|fact| if let Fact::Gives(wrapper) = fact { Some(wrapper) } else { None })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Name::f32 | Name::f64)
    }

    pub fn is_primitive(self) -> bool {
        self.is(Fact::Integer) || self.is_float() || self == Name::str
    }

    pub fn is_standard_type(self) -> bool {
        self.is_primitive() || self.is(Fact::Container) || self.is(Fact::StandardType)
    }
}

#[cfg(test)]
#[test]
fn every_twin_of_the_runtime_is_in_the_table() {
    let mut missing = Vec::new();
    for folder in [
        "scalar",
        "linear/twins",
        "adapters/standard",
        "adapters/arrays",
        "adapters/matrices",
        "data",
    ] {
        let folder = format!("{}/../runtime/src/{folder}", env!("CARGO_MANIFEST_DIR"));
        for file in std::fs::read_dir(folder).unwrap() {
            let code = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
            let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
            let names = words.filter_map(|word| word.strip_prefix("differentiable_"));
            let is_listed = |name: &&str| {
                Name::spelled(name).is(Fact::Ruled) || ["operator", "m"].contains(name)
            };
            missing.extend(names.filter(|name| !is_listed(name)).map(String::from));
        }
    }
    assert_eq!(missing, [""; 0]);
}
