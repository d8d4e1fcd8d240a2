//! The types of calls, from the signatures in the table and from the items in sight.

use super::Inference;
use super::goals::Goal;
use super::terms::{Head, Term};
use super::ty::{Sequence, Ty};
use super::written::{library_name, number};
use crate::hir::{Expr, ExprMethodCall, ExprPath};
use crate::library::Shape::{self, *};
use crate::library::{Fact, Name, Receiver, paths, spelling};
use crate::syntax::scope::Key;
use syn::{Ident, Path};

pub struct MethodCall {
    pub receiver: Term,
    pub name: Name,
    pub ident: Ident,
    /// The first argument of its turbofish.
    pub generic: Option<Term>,
    pub arguments: Vec<Term>,
    pub result: Term,
}

fn find(receiver: Receiver, name: Name, count: usize) -> Option<(&'static [Shape], Shape)> {
    name.signature(receiver).filter(|(arguments, _)| arguments.len() == count)
}

/// Whether the library has this method, and takes a `receiver` for it just as it is.
pub fn is_found_first(receiver: &Ty, call: &ExprMethodCall) -> bool {
    let (name, arguments) = (call.name, call.args.len());
    match receiver {
        Ty::Iterator(_) => find(Receiver::Iterator, name, arguments).is_some(),
        Ty::Ref { mutable, target } if matches!(**target, Ty::Sequence(Sequence::Slice, _)) => {
            *mutable == spelling::lends(&call.method)
                && find(Receiver::Slice, name, arguments).is_some()
        }
        _ => false,
    }
}

/// What the shapes of one call stand for.
struct Instance {
    this: Term,
    item: Term,
    generic: Term,
}

impl Inference {
    /// The result of a method. The outer `None` says that it has to wait.
    pub(super) fn method(&mut self, call: &MethodCall) -> Option<Option<Term>> {
        let MethodCall { receiver, name, ref ident, generic, ref arguments, .. } = *call;
        let ((head, parts), (this, references)) =
            (self.behind(receiver)?, self.types.terms.peeled(receiver));
        let mut item = parts.first().copied();
        let tables: &[_] = match (&head, references.len()) {
            (Head::Float | Head::Sequence(Sequence::Vec | Sequence::Array), ..=1)
                if name == Name::clone =>
            {
                return Some(Some(this));
            }
            (Head::Sequence(_), _) if name == Name::into_iter => {
                let item = self.derived(|item| Goal::Item { items: receiver, item });
                return Some(Some(self.types.terms.known(Head::Iterator, [item])));
            }
            (Head::Struct(owner), _) => {
                let callee = self
                    .of_item(Some(owner), ident)
                    .filter(|&it| self.lends_first(it, &references));
                let arguments =
                    [self.fresh()].into_iter().chain(arguments.iter().copied()).collect();
                return Some(callee.map(|callee| {
                    self.derived(|result| Goal::Call { callee, arguments, result })
                }));
            }
            (Head::Float, _) => &[Receiver::Float],
            (Head::Int, 0) => &[Receiver::Integer],
            (Head::Sequence(_), _) if name.signature(Receiver::Arrays).is_some() => {
                match self.types.terms.shape(parts[0])? {
                    (Head::Sequence(Sequence::Array), inner) => item = Some(inner[0]),
                    _ => return Some(None),
                }
                &[Receiver::Arrays]
            }
            (Head::Sequence(Sequence::Vec), _) => &[Receiver::Vec, Receiver::Slice],
            (Head::Sequence(_), _) => &[Receiver::Slice],
            (Head::Range | Head::Iterator, 0) => &[Receiver::Iterator],
            (Head::Option, 0) => &[Receiver::Option],
            _ => &[],
        };
        let Some(signature) = tables.iter().find_map(|&table| find(table, name, arguments.len()))
        else {
            return Some(None);
        };
        let generic = generic.unwrap_or_else(|| self.fresh());
        Some(
            item.map(|item| {
                self.instantiate(signature, arguments, &Instance { this, item, generic })
            }),
        )
    }

    /// Whether an inherent `method` is found at the first step of a lookup, ahead of any trait's.
    fn lends_first(&self, method: Term, references: &[bool]) -> bool {
        let takes = |(_, types): (Head, Vec<Term>)| self.types.terms.peeled(types[0]).1;
        let taken =
            self.types.terms.shape(method).filter(|(head, _)| matches!(head, Head::Function(1..)));
        taken.map(takes).is_some_and(|taken| references.is_empty() || !taken.is_empty())
    }

    fn instantiate(
        &mut self,
        signature: (&[Shape], Shape),
        arguments: &[Term],
        instance: &Instance,
    ) -> Term {
        for (&shape, &argument) in signature.0.iter().zip(arguments) {
            let wanted = self.shaped(shape, instance);
            match shape {
                Iterable(_) => self.require(Goal::Item { items: argument, item: wanted }),
                Closure(_) => self.unify(argument, wanted),
                _ => self.coerce(argument, wanted),
            }
        }
        self.shaped(signature.1, instance)
    }

    fn shaped(&mut self, shape: Shape, instance: &Instance) -> Term {
        let (head, parts): (_, &[Shape]) = match shape {
            Any => return self.fresh(),
            This => return instance.this,
            Item => return instance.item,
            Generic => return instance.generic,
            Usize => return self.types.terms.number(Head::Int, Some(Name::usize)),
            Iterable(item) => return self.shaped(*item, instance),
            Pointee => {
                return self.derived(|result| Goal::Deref { operand: instance.item, result });
            }
            Bool => (Head::Bool, &[]),
            Shared(part) => (Head::Ref { mutable: false }, &[*part]),
            Mutable(part) => (Head::Ref { mutable: true }, &[*part]),
            Slice(part) => (Head::Sequence(Sequence::Slice), &[*part]),
            Array(part) => (Head::Sequence(Sequence::Array), &[*part]),
            Vector(part) => (Head::Sequence(Sequence::Vec), &[*part]),
            Optional(part) => (Head::Option, &[*part]),
            Items(part) => (Head::Iterator, &[*part]),
            Pair(first, second) => (Head::Tuple(2), &[*first, *second]),
            Closure(types) => (Head::Function(types.len() - 1), types),
        };
        let parts = Vec::from_iter(parts.iter().map(|&part| self.shaped(part, instance)));
        self.types.terms.known(head, parts)
    }

    /// An item that is no local variable.
    pub(super) fn path(&mut self, path: &ExprPath) -> Option<Term> {
        let idents = Vec::from_iter(
            path.path.segments.iter().map(|it| &it.ident).filter(|_| path.qself.is_none()),
        );
        let names = Vec::from_iter(idents.iter().map(|it| Name::of(it)));
        let is_standard = names.len() > 2 && names[0].is(Fact::StandardCrate);
        match names[usize::from(is_standard)..] {
            [_] => self.of_item(None, idents[0]),
            [float, Name::consts, _] => self.number(float),
            [float, constant] if constant.is(Fact::FloatConstant) => self.number(float),
            [owner, name] if owner.is_float() => {
                let this = self.number(owner)?;
                let (first, (arguments, result)) = match name {
                    Name::from => (Any, (&[][..], This)),
                    _ => (This, name.signature(Receiver::Float)?),
                };
                let instance = Instance { this, item: this, generic: this };
                let shapes = [first].into_iter().chain(arguments.iter().copied()).chain([result]);
                let types = Vec::from_iter(shapes.map(|shape| self.shaped(shape, &instance)));
                Some(self.types.terms.known(Head::Function(arguments.len() + 1), types))
            }
            [_, _] if !is_standard => {
                let owner = self.of_path(&idents[0].clone().into());
                let (Head::Struct(owner), _) = self.types.terms.shape(owner)? else { return None };
                self.of_item(Some(&owner), idents[1])
            }
            _ => None,
        }
    }

    pub(super) fn number(&mut self, name: Name) -> Option<Term> {
        number(name).map(|(head, width)| self.types.terms.number(head, Some(width)))
    }

    /// The result of a function of the runtime that a parallel chain has become.
    fn parallel_call(&mut self, name: Name, arguments: &[Term]) -> Option<Term> {
        let result = self.fresh();
        let list = self.types.terms.known(Head::Sequence(Sequence::Vec), [result]);
        match (name, arguments) {
            (Name::step_towards, &[first, last, _]) => {
                self.unify(first, last);
                Some(first)
            }
            (Name::joined, &[blocks]) => {
                let lists = self.types.terms.known(Head::Sequence(Sequence::Vec), [list]);
                self.unify(blocks, lists);
                Some(list)
            }
            (_, [_, parts @ .., block])
                if name == Name::parallel_sum || name.is_parallel_loop() =>
            {
                let types = [&[self.fresh(), self.fresh()], parts, &[result]].concat();
                let function = self.types.terms.known(Head::Function(parts.len() + 2), types);
                self.unify(*block, function);
                Some(if name == Name::parallel_sum { result } else { list })
            }
            _ => None,
        }
    }

    /// The result of a function whose type no table can hold.
    pub(super) fn library_call(&mut self, callee: &Expr, arguments: &[Term]) -> Option<Term> {
        let ExprPath { path, name, .. } = callee.item().filter(|it| it.qself.is_none())?;
        let mut owner = path.clone();
        let last = owner.segments.pop()?.into_value();
        let is_known = |path: &Path, space: fn(String) -> Key| {
            library_name(path).is_some_and(|it| self.scope.find(&space(it.to_string())).is_none())
        };
        let is_vector = paths::name(&owner) == Name::Vec && is_known(&owner, Key::Type);
        let is_free = last.arguments.is_none() && is_known(path, Key::Value);
        match (name, arguments) {
            _ if paths::goes_through(path, Name::__private)
                && let Some(result) = self.parallel_call(*name, arguments) =>
            {
                Some(result)
            }
            (Name::new, []) | (Name::with_capacity, [_]) if is_vector => {
                let (typed, element) = (self.of_path(&owner), self.fresh());
                let vector = self.types.terms.known(Head::Sequence(Sequence::Vec), [element]);
                self.unify(typed, vector);
                Some(vector)
            }
            (Name::Some, &[payload]) if is_free => {
                let part = self.fresh();
                self.coerce(payload, part);
                Some(self.types.terms.known(Head::Option, [part]))
            }
            (Name::stop_gradient, &[value]) if is_free => {
                let result = self.fresh();
                self.coerce(value, result);
                Some(result)
            }
            _ => None,
        }
    }
}
