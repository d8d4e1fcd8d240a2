//! Which parameters a twin takes as *steps*: iterators that record each item as they make it.

use super::roles::{self, Role};
use super::{Parameter, Passing, types};
use crate::library::{Name, paths};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Generics, Ident, Pat, Stmt, Type, WherePredicate};

/// The twin gives such a parameter's type other bounds, so nothing else may rely on the written ones.
pub fn mark_stepped(
    parameters: &mut [Parameter],
    generics: &Generics,
    output: &Type,
    body: &mut Block,
) {
    for parameter in parameters.iter_mut().filter(|it| it.varied) {
        let item = dynamic_bounds(&parameter.ty).and_then(roles::item_of);
        item.into_iter().for_each(|item| step(parameter, Role::Items(item), body));
    }
    for generic in generics.type_params() {
        let name = &generic.ident;
        let is_its = |it: &Parameter| it.varied && iterator_type(&it.ty) == Some(name);
        let mut others = parameters.iter().filter(|it| !is_its(it)).map(|it| &it.ty);
        let ty: Type = syn::parse_quote!(#name);
        let role = Role::of_parameter(&ty, generics);
        if !matches!(role, Role::Items(_))
            || !has_plain_bounds(&ty, generics)
            || others.any(|ty| Mentions::find(name, |it| it.visit_type(ty)))
            || Mentions::find(name, |it| it.visit_type(output))
            || Mentions::find(name, |it| it.visit_generics(generics))
        {
            continue;
        }
        for parameter in parameters.iter_mut().filter(|it| is_its(it)) {
            step(parameter, role.clone(), body);
        }
    }
}

fn step(parameter: &mut Parameter, role: Role, body: &mut Block) {
    (parameter.role, parameter.passing) = (role, Passing::Value);
    (parameter.is_stepped, parameter.differentiable) = (true, false);
    unbind(parameter, body);
}

/// The bounds in a `&mut dyn ..` or a `Box<dyn ..>`.
pub fn dynamic_bounds(ty: &Type) -> Option<&roles::Bounds> {
    match (Passing::of(ty), types::data_type(ty)) {
        (Passing::Mutable, Type::TraitObject(object)) => Some(&object.bounds),
        (Passing::Value, boxed @ Type::Path(_)) => roles::returned_bounds(boxed),
        _ => None,
    }
}

/// The `I` of a parameter's type `I` or `&mut I`.
pub fn iterator_type(ty: &Type) -> Option<&Ident> {
    match types::bare(ty) {
        Type::Reference(lent) if lent.mutability.is_some() => match types::bare(&lent.elem) {
            Type::Path(ty) => ty.path.get_ident(),
            _ => None,
        },
        Type::Path(ty) => ty.path.get_ident(),
        _ => None,
    }
}

/// Whether the runtime's steps can have all its bounds, and these name its item.
fn has_plain_bounds(ty: &Type, generics: &Generics) -> bool {
    let bounds = roles::bounds_of(ty, generics);
    let is_collection = bounds.iter().any(|it| paths::name(it) == Name::IntoIterator);
    let is_plain = |bound: &&syn::Path| match paths::name(bound) {
        Name::IntoIterator => roles::associated(bound, Name::IntoIter).is_none(),
        Name::Iterator | Name::DoubleEndedIterator | Name::ExactSizeIterator | Name::Clone => {
            !is_collection
        }
        name => name == Name::Sized,
    };
    bounds.iter().all(is_plain)
        && bounds.iter().any(|it| roles::associated(it, Name::Item).is_some())
}

/// Its adjoint stays with it when it changes, so a `mut` one needs no other name.
fn unbind(parameter: &mut Parameter, body: &mut Block) {
    let renames = |statement: &Stmt| {
        let Stmt::Local(local) = statement else { return None };
        let (Pat::Ident(name), Expr::Path(value)) = (&local.pat, &*local.init.as_ref()?.expr)
        else {
            return None;
        };
        let is_it = crate::names::is_own(&parameter.ident) && value.path.is_ident(&parameter.ident);
        (is_it && name.by_ref.is_none()).then(|| name.ident.clone())
    };
    let found = body.stmts.iter().enumerate().find_map(|(at, it)| Some((at, renames(it)?)));
    if let Some((at, name)) = found {
        body.stmts.remove(at);
        parameter.ident = name;
    }
}

/// Finds a type parameter itself, other than as the subject of a bound.
struct Mentions<'a>(&'a Ident, bool);

impl<'a> Mentions<'a> {
    fn find(name: &'a Ident, walk: impl FnOnce(&mut Self)) -> bool {
        let mut mentions = Mentions(name, false);
        walk(&mut mentions);
        mentions.1
    }
}

impl Visit<'_> for Mentions<'_> {
    fn visit_type_path(&mut self, ty: &syn::TypePath) {
        self.1 |= ty.path.is_ident(self.0);
        visit::visit_type_path(self, ty);
    }

    fn visit_where_predicate(&mut self, predicate: &WherePredicate) {
        match predicate {
            WherePredicate::Type(it) if matches!(&it.bounded_ty, Type::Path(ty) if ty.path.is_ident(self.0)) =>
            {
                it.bounds.iter().for_each(|bound| self.visit_type_param_bound(bound));
            }
            _ => visit::visit_where_predicate(self, predicate),
        }
    }
}
