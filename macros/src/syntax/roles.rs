//! What a signature says that a parameter or a result is: data, a closure, an iterator or a borrow.

use super::types::{self, bare};
use crate::library::arrays::Alias;
use crate::library::paths::{self, last_name};
use crate::library::{Fact, Name, spelling};
use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, Generics, Path, PathArguments, ReturnType, Type, TypeParamBound,
    WherePredicate, parse_quote,
};

pub type Bounds = Punctuated<TypeParamBound, syn::Token![+]>;

#[derive(Clone)]
pub enum Role {
    Data,
    /// An iterator of this type.
    Items(Type),
    Callable(Callable),
    /// A result that is a `&mut` to this type, or an `Option` of one.
    Lent {
        pointee: Type,
        optional: bool,
    },
}

#[derive(Clone)]
pub struct Callable {
    pub inputs: Vec<Type>,
    pub output: Type,
    /// It is not `Fn`, so a call may change what it has captured.
    pub changes: bool,
}

impl Role {
    pub fn of_parameter(ty: &Type, generics: &Generics) -> Role {
        let owned = !matches!(bare(ty), Type::Reference(_));
        let target = if let Type::Reference(ty) = bare(ty) { &ty.elem } else { ty };
        if let Type::BareFn(pointer) = bare(ty)
            && pointer.unsafety.is_none()
            && pointer.abi.is_none()
        {
            let inputs = pointer.inputs.iter().map(|input| input.ty.clone()).collect();
            return Role::Callable(Callable {
                inputs,
                output: returned(&pointer.output),
                changes: false,
            });
        }
        let bounds = bounds_of(target, generics);
        if let Some(callable) = bounds.iter().find_map(|bound| Callable::of(bound)) {
            return Role::Callable(callable);
        }
        let iterates = |bound: &&&Path| paths::name(bound).is(Fact::IteratorBound);
        let mut iterators = bounds.iter().filter(iterates).peekable();
        if !owned || iterators.peek().is_none() {
            return Role::Data;
        }
        let item = iterators.find_map(|bound| associated(bound, Name::Item).cloned());
        match item.unwrap_or_else(|| parse_quote!(<#ty as ::core::iter::IntoIterator>::Item)) {
            item if types::is_discrete(&item) => Role::Data,
            item => Role::Items(item),
        }
    }

    pub fn of_result(ty: &Type) -> Role {
        let lent = |ty: &Type, optional: bool| match bare(ty) {
            Type::Reference(ty) if ty.mutability.is_some() => {
                Some(Role::Lent { pointee: bare(&ty.elem).clone(), optional })
            }
            ty if Alias::of(ty) == Some(Alias::ViewMut) => {
                Some(Role::Lent { pointee: ty.clone(), optional })
            }
            _ => None,
        };
        match bare(ty) {
            Type::ImplTrait(_) => Some(Role::of_parameter(ty, &Generics::default())),
            ty if let Some(item) = boxed_item(ty) => Some(Role::Items(item)),
            Type::Path(path) if paths::name(&path.path) == Name::Option => {
                type_arguments(&path.path).next().and_then(|inner| lent(inner, true))
            }
            ty => lent(ty, false),
        }
        .unwrap_or(Role::Data)
    }

    pub fn callable(&self) -> Option<&Callable> {
        if let Role::Callable(callable) = self { Some(callable) } else { None }
    }
}

impl Callable {
    pub fn of(bound: &Path) -> Option<Self> {
        let last = bound.segments.last()?;
        let PathArguments::Parenthesized(arguments) = &last.arguments else { return None };
        Some(Callable {
            inputs: arguments.inputs.iter().cloned().collect(),
            output: returned(&arguments.output),
            changes: Name::of(&last.ident) != Name::Fn,
        })
    }
}

/// The bounds of an `impl Trait`, or of the `dyn Trait` in a `Box`.
pub fn returned_bounds(ty: &Type) -> Option<&Bounds> {
    match bare(ty) {
        Type::ImplTrait(ty) => Some(&ty.bounds),
        Type::Path(ty) if paths::name(&ty.path) == Name::Box => {
            let Type::TraitObject(ty) = bare(type_arguments(&ty.path).next()?) else { return None };
            Some(&ty.bounds)
        }
        _ => None,
    }
}

/// The item of a `Box<dyn Iterator>`, unless it has no floats.
pub fn boxed_item(ty: &Type) -> Option<Type> {
    item_of(returned_bounds(ty).filter(|_| matches!(bare(ty), Type::Path(_)))?)
}

/// The same of an iterator with these bounds.
pub fn item_of(bounds: &Bounds) -> Option<Type> {
    let iterator = traits(bounds).into_iter().find(|it| paths::name(it).is(Fact::IteratorBound))?;
    associated(iterator, Name::Item).filter(|item| !types::is_discrete(item)).cloned()
}

/// Its bound names a source of random numbers, a sink for text, or the shape of an array.
pub fn is_constant_by_bound(ty: &Type, generics: &Generics) -> bool {
    let mut names = bounds_of(types::data_type(ty), generics).into_iter().filter_map(last_name);
    names.any(|it| {
        spelling::is_generator(it)
            || Name::of(it) == Name::Write
            || Name::of(it).is(Fact::ShapeBound)
    })
}

/// The copies of such a closure would share one adjoint for their states.
pub fn copies_state(ty: &Type, generics: &Generics) -> bool {
    let bounds = bounds_of(types::data_type(ty), generics);
    bounds.iter().filter_map(|bound| Callable::of(bound)).any(|callable| callable.changes)
        && bounds.into_iter().map(paths::name).any(|name| matches!(name, Name::Copy | Name::Clone))
}

pub fn returned(output: &ReturnType) -> Type {
    match output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, output) => (**output).clone(),
    }
}

pub fn traits<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Vec<&'a Path> {
    let path = |bound: &'a TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    };
    bounds.into_iter().filter_map(path).collect()
}

/// The traits that `ty` is declared to have, in its own spelling or in `generics`.
pub fn bounds_of<'a>(ty: &'a Type, generics: &'a Generics) -> Vec<&'a Path> {
    let name = match bare(ty) {
        Type::ImplTrait(ty) => return traits(&ty.bounds),
        Type::TraitObject(ty) => return traits(&ty.bounds),
        Type::Path(ty) if let Some(name) = ty.path.get_ident() => name,
        _ => return Vec::new(),
    };
    let inline = generics.type_params().filter(|p| p.ident == *name).flat_map(|p| &p.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let listed = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) => match &predicate.bounded_ty {
            Type::Path(bounded) if bounded.path.is_ident(name) => Some(&predicate.bounds),
            _ => None,
        },
        _ => None,
    });
    traits(inline.chain(listed.flatten()))
}

fn arguments(path: &Path) -> impl Iterator<Item = &GenericArgument> {
    let list = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter().flatten()
}

pub fn type_arguments(path: &Path) -> impl Iterator<Item = &Type> {
    arguments(path).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// The `T` of `Trait<name = T>`.
pub fn associated(path: &Path, name: Name) -> Option<&Type> {
    arguments(path).find_map(|argument| match argument {
        GenericArgument::AssocType(binding) if Name::of(&binding.ident) == name => {
            Some(&binding.ty)
        }
        _ => None,
    })
}
