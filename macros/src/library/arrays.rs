//! What the names of ndarray's types, methods and functions mean.
//!
//! They choose between ways to differentiate. A wrong guess finds no twin, and does not compile.

use super::paths::{name, owner_name};
use super::{Fact, Name, bare, data_type};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Path, PathArguments, Type, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Alias {
    Owned,
    Cow,
    View,
    ViewMut,
    Ref,
    /// `ArrayBase`, whose first argument is its storage and not its element.
    Base,
}

impl Alias {
    fn named(name: Name) -> Option<Self> {
        name.find(|fact| if let Fact::ArrayType(alias) = fact { Some(alias) } else { None })
    }

    /// With no arguments, the name is a user's.
    pub fn of(ty: &Type) -> Option<Self> {
        let Type::Path(ty) = bare(ty) else { return None };
        ty.path.segments.last().filter(|last| !last.arguments.is_none())?;
        Alias::named(name(&ty.path))
    }

    pub fn behind(ty: &Type) -> Option<Self> {
        Alias::of(data_type(ty))
    }

    /// That of `Array2::name`.
    pub fn owning(path: &Path) -> Option<Self> {
        Alias::named(owner_name(path))
    }
}

/// Whether a `&mut` to `ty` may be to a part of something, and so has no whole adjoint.
pub fn may_be_part(ty: &Type) -> bool {
    matches!(bare(ty), Type::Slice(_))
        || matches!(Alias::of(ty), Some(Alias::ViewMut | Alias::Ref | Alias::Base))
}

/// Writes the `'_` that `ArrayView2<f64>` leaves out.
pub fn show_lifetimes(ty: &mut Type) {
    struct Shower;
    impl VisitMut for Shower {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            let borrows = matches!(Alias::of(ty), Some(Alias::View | Alias::ViewMut | Alias::Cow));
            if let Type::Path(path) = ty
                && let Some(last) = path.path.segments.last_mut().filter(|_| borrows)
                && let PathArguments::AngleBracketed(list) = &mut last.arguments
                && !matches!(list.args.first(), Some(GenericArgument::Lifetime(_)))
            {
                list.args.insert(0, parse_quote!('_));
            }
            visit_mut::visit_type_mut(self, ty);
        }
    }
    Shower.visit_type_mut(ty);
}

/// What a value evidently is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Array,
    /// Rows, lanes, windows or chunks.
    Parts,
}

/// What a method does with its array.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Measures,
    Reads,
    Writes,
    Views,
    Lends,
    /// Takes it, and gives a view if it was one.
    Moves,
    /// As `Moves`, but only a mutable view is worth following.
    Reshapes,
}

impl Name {
    pub fn on_array(self) -> Option<(Use, Option<Sort>)> {
        self.find(
            |fact| if let Fact::OnArray(uses, gives) = fact { Some((uses, gives)) } else { None },
        )
    }

    /// The module of this free function of ndarray's, which may be its root.
    pub fn array_module(self, arguments: usize) -> Option<Option<Name>> {
        self.find(|fact| match fact {
            Fact::ArrayFunction(count, module) if count == arguments => Some(module),
            _ => None,
        })
    }
}

/// Its twin is in a trait of the runtime, whatever alias names the array's type.
pub fn is_constructor(path: &Path) -> bool {
    name(path).is(Fact::MakesArray)
        || Alias::owning(path).is_some() && name(path).is(Fact::ArrayConstructor)
}
