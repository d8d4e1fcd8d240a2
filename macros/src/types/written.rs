//! The types that are written out: in the function, and in the items that it can see.

use super::Inference;
use super::hints::{self, Clue};
use super::terms::{DEEPEST, Head, Term};
use super::ty::Sequence;
use crate::library::paths::{self, is_cfg, last_name};
use crate::library::{Fact, Name};
use crate::syntax::Parameter;
use crate::syntax::roles::{Role, returned, type_arguments};
use crate::syntax::scope::{Declaration, Key, Scope};
use crate::syntax::types::bare;
use syn::{FnArg, Ident, Member, Path, Type};

/// The head and the width of the number that has this name, or this suffix.
pub fn number(name: Name) -> Option<(Head, Name)> {
    let is_integer = name.is(Fact::Integer) && !matches!(name, Name::bool | Name::char);
    name.is_float().then_some((Head::Float, name)).or(is_integer.then_some((Head::Int, name)))
}

impl Inference {
    pub(super) fn written(&mut self, ty: &Type) -> Term {
        self.written_in(&self.scope.clone(), ty, 2 * DEEPEST)
    }

    fn written_in(&mut self, scope: &Scope, ty: &Type, depth: usize) -> Term {
        let Some(depth) = depth.checked_sub(1) else { return self.fresh() };
        let (head, part) = match bare(ty) {
            Type::Reference(it) => (Head::Ref { mutable: it.mutability.is_some() }, &*it.elem),
            Type::Slice(it) => (Head::Sequence(Sequence::Slice), &*it.elem),
            Type::Array(it) => (Head::Sequence(Sequence::Array), &*it.elem),
            Type::Tuple(it) => {
                // Halved, since aliases of tuples can multiply.
                let parts = it.elems.iter().map(|part| self.written_in(scope, part, depth / 2));
                let parts = Vec::from_iter(parts);
                return self.types.terms.tuple(parts);
            }
            Type::Path(it) if it.qself.is_none() => {
                let term = self.named(scope, &it.path, depth);
                self.clues.extend(hints::of_type(ty, &it.path).map(|head| Clue::Is(term, head)));
                return term;
            }
            _ => return self.fresh(),
        };
        let part = self.written_in(scope, part, depth);
        self.types.terms.known(head, [part])
    }

    fn named(&mut self, scope: &Scope, path: &Path, depth: usize) -> Term {
        let Some(name) = library_name(path) else { return self.fresh() };
        let declared =
            scope.find(&Key::Type(name.to_string())).filter(|_| path.segments.len() == 1);
        let arguments = Vec::from_iter(type_arguments(path));
        let head = match (declared, Name::of(name), &arguments[..]) {
            (Some((Declaration::Alias(ty), scope)), ..) => {
                return self.written_in(scope, ty, depth);
            }
            (None, name, []) if let Some((head, width)) = number(name) => {
                return self.types.terms.number(head, Some(width));
            }
            (None, Name::bool, []) => Head::Bool,
            (None, Name::Vec, [_]) => Head::Sequence(Sequence::Vec),
            (None, Name::Option, [_]) => Head::Option,
            (Some((Declaration::Struct(..), _)), _, []) => Head::Struct(name.to_string().into()),
            _ => return self.fresh(),
        };
        let arguments =
            Vec::from_iter(arguments.iter().map(|ty| self.written_in(scope, ty, depth)));
        self.types.terms.known(head, arguments)
    }

    pub(super) fn of_path(&mut self, path: &Path) -> Term {
        self.named(&self.scope.clone(), path, 2 * DEEPEST)
    }

    pub(super) fn of_parameter(&mut self, parameter: &Parameter) -> Term {
        if let Role::Items(_) = parameter.role {
            let items = self.fresh();
            self.clues.push(match parameter.is_stepped {
                true => Clue::Used(items, super::Usage::Stepped),
                false => Clue::Is(items, Head::Iterator),
            });
            return items;
        }
        let Some(callable) = parameter.role.callable() else { return self.written(&parameter.ty) };
        let types = callable.inputs.iter().chain([&callable.output]);
        let types = Vec::from_iter(types.map(|ty| self.written(ty)));
        self.types.terms.known(Head::Function(callable.inputs.len()), types)
    }

    pub(super) fn of_field(&mut self, owner: &str, member: &Member) -> Option<Term> {
        let around = self.scope.clone();
        let (Declaration::Struct(fields, _), scope) = around.find(&Key::Type(owner.into()))? else {
            return None;
        };
        // A field that `cfg` removes moves those after it, or has a namesake.
        (!fields.iter().flat_map(|field| &field.attrs).any(is_cfg)).then_some(())?;
        let (_, field) = fields.members().zip(fields).find(|(name, _)| name == member)?;
        Some(self.written_in(&scope.of_owner(owner), &field.ty, 2 * DEEPEST))
    }

    /// A constant, a static or a function in sight, which may be an item of the struct `owner`.
    pub(super) fn of_item(&mut self, owner: Option<&str>, name: &Ident) -> Option<Term> {
        let around = self.scope.clone();
        let name = owner.map_or(name.to_string(), |owner| format!("{owner}::{name}"));
        let (declaration, scope) = around.find(&Key::Value(name))?;
        let scope = owner.map_or(scope.clone(), |owner| scope.of_owner(owner));
        Some(match declaration {
            Declaration::Value(ty, _) => self.written_in(&scope, ty, 2 * DEEPEST),
            Declaration::Function(definition) => {
                let signature = &definition.signature;
                let (scope, output) =
                    (scope.hiding(&signature.generics), returned(&signature.output));
                let inputs = signature.inputs.iter().map(|input| match input {
                    FnArg::Receiver(it) => &*it.ty,
                    FnArg::Typed(it) => &*it.ty,
                });
                let types =
                    inputs.chain([&output]).map(|ty| self.written_in(&scope, ty, 2 * DEEPEST));
                let types = Vec::from_iter(types);
                self.types.terms.known(Head::Function(signature.inputs.len()), types)
            }
            _ => self.fresh(),
        })
    }
}

/// The last name of a path that is that name alone, or starts in the standard library or in ours.
pub fn library_name(path: &Path) -> Option<&Ident> {
    last_name(path).filter(|_| path.segments.len() == 1 || paths::is_in_library(path))
}
