//! What the spelling of a type suggests.

pub use crate::library::bare;
use crate::library::{Fact, Name};
use crate::syntax::types;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Ident, Path, PathArguments, Type};

/// Whether some path in `ty` starts with `name`.
pub fn mentions(ty: &Type, name: &Ident) -> bool {
    struct Search<'a>(&'a Ident, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_path(&mut self, path: &Path) {
            self.1 |= path.segments.first().is_some_and(|first| first.ident == *self.0);
            visit::visit_path(self, path);
        }
    }
    let mut search = Search(name, false);
    search.visit_type(ty);
    search.1
}

fn segments(ty: &Type) -> impl DoubleEndedIterator<Item = &syn::PathSegment> {
    let path = if let Type::Path(path) = bare(ty) { Some(&path.path) } else { None };
    path.into_iter().flat_map(|path| &path.segments)
}

/// Whether it is this one name, with any arguments.
pub fn is_named(ty: &Type, name: &str) -> bool {
    segments(ty).map(|segment| &segment.ident).eq([name])
}

fn name(ty: &Type) -> Name {
    if segments(ty).count() == 1 { types::last_name(ty) } else { Name::Other }
}

pub fn type_arguments(ty: &Type) -> impl Iterator<Item = &Type> {
    let lists = segments(ty).filter_map(|segment| match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    lists.flatten().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

pub fn is_float(ty: &Type) -> bool {
    name(ty).is_float()
}

pub fn is_primitive(ty: &Type) -> bool {
    is_float(ty) || name(ty).is(Fact::Integer)
}

/// Whether it is made of integers, `bool`, `char` and strings alone.
pub fn is_discrete(ty: &Type) -> bool {
    is_made_of(ty, |leaf| name(leaf).is(Fact::Integer))
}

/// As [`is_discrete`], with floats too.
pub fn is_numeric(ty: &Type) -> bool {
    is_made_of(ty, is_primitive)
}

fn is_made_of(ty: &Type, is_leaf: fn(&Type) -> bool) -> bool {
    let within = |part: &Type| is_made_of(part, is_leaf);
    match bare(ty) {
        Type::Reference(shared) => within(&shared.elem),
        Type::Slice(slice) => within(&slice.elem),
        Type::Array(array) => within(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(within),
        // With no arguments, the name is a user's.
        _ if name(ty).is(Fact::Pointer) || matches!(name(ty), Name::Vec | Name::Option) => {
            type_arguments(ty).next().is_some_and(within)
        }
        _ => is_leaf(ty) || matches!(name(ty), Name::str | Name::String),
    }
}

/// Its tangent is on the heap, or is nothing.
pub fn is_sequence(ty: &Type) -> bool {
    matches!(bare(ty), Type::Slice(_))
        || matches!(types::last_name(ty), Name::Vec | Name::VecDeque | Name::str | Name::String)
}
