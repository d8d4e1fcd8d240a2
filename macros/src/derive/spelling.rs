//! What the spelling of a type suggests.

use syn::visit::{self, Visit};
use syn::{GenericArgument, Ident, Path, PathArguments, Type};

const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char";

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

pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

fn segments(ty: &Type) -> impl DoubleEndedIterator<Item = &syn::PathSegment> {
    let path = if let Type::Path(path) = bare(ty) { Some(&path.path) } else { None };
    path.into_iter().flat_map(|path| &path.segments)
}

pub fn ends_in(ty: &Type, names: &str) -> bool {
    segments(ty).next_back().is_some_and(|last| names.split(' ').any(|name| last.ident == name))
}

pub fn is_named(ty: &Type, names: &str) -> bool {
    segments(ty).count() == 1 && ends_in(ty, names)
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
    is_named(ty, "f32 f64")
}

pub fn is_primitive(ty: &Type) -> bool {
    is_float(ty) || is_named(ty, INTEGERS)
}

/// Whether it is made of integers, `bool`, `char` and strings alone.
pub fn is_discrete(ty: &Type) -> bool {
    is_made_of(ty, |leaf| is_named(leaf, INTEGERS))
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
        _ if is_named(ty, "Vec Option Box Rc Arc") => type_arguments(ty).next().is_some_and(within),
        _ => is_leaf(ty) || is_named(ty, "str String"),
    }
}

/// Its tangent is on the heap, or is nothing.
pub fn is_sequence(ty: &Type) -> bool {
    matches!(bare(ty), Type::Slice(_)) || ends_in(ty, "Vec VecDeque str String")
}
