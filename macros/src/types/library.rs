//! The signatures of the standard library's items.

use super::Inference;
use super::goals::Goal;
use super::terms::{Head, Term};
use super::ty::{Sequence, Ty};
use super::written::{library_name, number};
use crate::syntax::scope::Name;
use crate::vocabulary::methods::FLOAT_METHODS;
use syn::{Expr, ExprPath, Ident};

pub struct MethodCall {
    pub receiver: Term,
    pub name: String,
    /// The first argument of its turbofish.
    pub generic: Option<Term>,
    pub arguments: Vec<Term>,
    pub result: Term,
}

/// A type in a signature.
#[derive(Clone, Copy)]
enum Shape {
    /// It is not stated.
    Any,
    /// The receiver, without its references.
    This,
    /// The receiver's element, item or payload.
    Item,
    /// A type parameter of the method. The first is that of the turbofish.
    Generic,
    Usize,
    Bool,
    Shared(&'static Shape),
    Mutable(&'static Shape),
    Slice(&'static Shape),
    Vector(&'static Shape),
    Optional(&'static Shape),
    Items(&'static Shape),
    Pair(&'static Shape, &'static Shape),
    /// A closure, whose last type is its result.
    Closure(&'static [Shape]),
    /// An argument that is iterated over, and has these items.
    Iterable(&'static Shape),
    /// What the receiver's item points at.
    Pointee,
}

use Shape::*;

/// Names, the types of their arguments, and that of their result.
type Signature = (&'static str, &'static [Shape], Shape);

const FLOATS: &[Signature] = &[
    ("powi", &[Any], This),
    ("sin_cos", &[], Pair(&This, &This)),
    (FLOAT_METHODS, &[], This),
    (FLOAT_METHODS, &[This], This),
    (FLOAT_METHODS, &[This, This], This),
];

const INTEGERS: &[Signature] = &[
    (
        "min max saturating_add saturating_sub saturating_mul wrapping_add wrapping_sub wrapping_mul \
            div_ceil div_euclid rem_euclid",
        &[This],
        This,
    ),
    ("pow", &[Any], This),
    ("clamp", &[This, This], This),
];

const ROW: Shape = Shared(&Slice(&Item));
const MUTABLE_ROW: Shape = Mutable(&Slice(&Item));

const SEQUENCES: &[Signature] = &[
    ("len", &[], Usize),
    ("is_empty", &[], Bool),
    ("iter", &[], Items(&Shared(&Item))),
    ("iter_mut", &[], Items(&Mutable(&Item))),
    ("windows chunks chunks_exact rchunks", &[Usize], Items(&ROW)),
    ("chunks_mut chunks_exact_mut", &[Usize], Items(&MUTABLE_ROW)),
    ("split_at", &[Usize], Pair(&ROW, &ROW)),
    ("split_at_mut", &[Usize], Pair(&MUTABLE_ROW, &MUTABLE_ROW)),
    ("split_first split_last", &[], Optional(&Pair(&Shared(&Item), &ROW))),
    ("first last", &[], Optional(&Shared(&Item))),
    ("to_vec", &[], Vector(&Item)),
    ("fill", &[Item], Any),
];

const VECTORS: &[Signature] = &[
    ("push", &[Item], Any),
    ("insert resize", &[Usize, Item], Any),
    ("pop", &[], Optional(&Item)),
    ("remove swap_remove", &[Usize], Item),
    ("as_slice", &[], ROW),
];

const TEST: Shape = Closure(&[Shared(&Item), Bool]);

/// Each takes its receiver by value, so that no other trait's method is found before it.
const ITERATORS: &[Signature] = &[
    ("rev fuse into_iter", &[], Items(&Item)),
    ("skip take step_by", &[Usize], Items(&Item)),
    ("filter skip_while take_while", &[TEST], Items(&Item)),
    ("copied cloned", &[], Items(&Pointee)),
    ("enumerate", &[], Items(&Pair(&Usize, &Item))),
    ("zip", &[Iterable(&Generic)], Items(&Pair(&Item, &Generic))),
    ("chain", &[Iterable(&Item)], Items(&Item)),
    ("map", &[Closure(&[Item, Generic])], Items(&Generic)),
    ("for_each", &[Closure(&[Item, Any])], Any),
    ("fold", &[Generic, Closure(&[Generic, Item, Generic])], Generic),
    ("sum product collect", &[], Generic),
    ("count", &[], Usize),
];

const OPTIONS: &[Signature] = &[
    ("unwrap", &[], Item),
    ("expect", &[Any], Item),
    ("unwrap_or", &[Item], Item),
    ("copied cloned", &[], Optional(&Pointee)),
];

fn find(table: &'static [Signature], name: &str, count: usize) -> Option<&'static Signature> {
    let has_name = |names: &str| names.split_whitespace().any(|known| known == name);
    table.iter().find(|(names, arguments, _)| arguments.len() == count && has_name(names))
}

/// Whether the library has this method, and takes a `receiver` for it just as it is.
pub fn is_found_first(receiver: &Ty, method: &Ident, arguments: usize) -> bool {
    let name = method.to_string();
    match receiver {
        Ty::Iterator(_) => find(ITERATORS, &name, arguments).is_some(),
        Ty::Ref { mutable, target } if matches!(**target, Ty::Sequence(Sequence::Slice, _)) => {
            *mutable == name.ends_with("_mut") && find(SEQUENCES, &name, arguments).is_some()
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

impl Inference<'_> {
    /// The result of a method. The outer `None` says that it has to wait.
    pub(super) fn method(&mut self, call: &MethodCall) -> Option<Option<Term>> {
        let MethodCall { receiver, ref name, generic, ref arguments, .. } = *call;
        let ((head, parts), (this, references)) =
            (self.behind(receiver)?, self.types.terms.peeled(receiver));
        let tables: &[_] = match (&head, references.len()) {
            (Head::Float | Head::Sequence(Sequence::Vec | Sequence::Array), ..=1)
                if name == "clone" =>
            {
                return Some(Some(this));
            }
            (Head::Sequence(_), _) if name == "into_iter" => {
                let item = self.derived(|item| Goal::Item { items: receiver, item });
                return Some(Some(self.types.terms.known(Head::Iterator, [item])));
            }
            (Head::Struct(owner), _) => {
                let callee =
                    self.of_item(Some(owner), name).filter(|&it| self.lends_first(it, &references));
                let arguments =
                    [self.fresh()].into_iter().chain(arguments.iter().copied()).collect();
                return Some(callee.map(|callee| {
                    self.derived(|result| Goal::Call { callee, arguments, result })
                }));
            }
            (Head::Float, _) => &[FLOATS],
            (Head::Int, 0) => &[INTEGERS],
            (Head::Sequence(Sequence::Vec), _) => &[VECTORS, SEQUENCES],
            (Head::Sequence(_), _) => &[SEQUENCES],
            (Head::Range | Head::Iterator, 0) => &[ITERATORS],
            (Head::Option, 0) => &[OPTIONS],
            _ => &[],
        };
        let Some(signature) = tables.iter().find_map(|table| find(table, name, arguments.len()))
        else {
            return Some(None);
        };
        let generic = generic.unwrap_or_else(|| self.fresh());
        Some(Some(self.instantiate(
            signature,
            arguments,
            &Instance { this, item: parts[0], generic },
        )))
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
        signature: &Signature,
        arguments: &[Term],
        instance: &Instance,
    ) -> Term {
        for (&shape, &argument) in signature.1.iter().zip(arguments) {
            let wanted = self.shaped(shape, instance);
            match shape {
                Iterable(_) => self.require(Goal::Item { items: argument, item: wanted }),
                Closure(_) => self.unify(argument, wanted),
                _ => self.coerce(argument, wanted),
            }
        }
        self.shaped(signature.2, instance)
    }

    fn shaped(&mut self, shape: Shape, instance: &Instance) -> Term {
        let (head, parts): (_, &[Shape]) = match shape {
            Any => return self.fresh(),
            This => return instance.this,
            Item => return instance.item,
            Generic => return instance.generic,
            Usize => return self.types.terms.number(Head::Int, Some("usize")),
            Iterable(item) => return self.shaped(*item, instance),
            Pointee => {
                return self.derived(|result| Goal::Deref { operand: instance.item, result });
            }
            Bool => (Head::Bool, &[]),
            Shared(part) => (Head::Ref { mutable: false }, &[*part]),
            Mutable(part) => (Head::Ref { mutable: true }, &[*part]),
            Slice(part) => (Head::Sequence(Sequence::Slice), &[*part]),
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
        let names = Vec::from_iter(path.path.segments.iter().map(|it| it.ident.to_string()));
        let names =
            Vec::from_iter(names.iter().map(String::as_str).filter(|_| path.qself.is_none()));
        let names =
            names.strip_prefix(&["std"]).or(names.strip_prefix(&["core"])).unwrap_or(&names);
        match *names {
            [name] => self.of_item(None, name),
            [float, "consts", _]
            | [
                float,
                "MIN" | "MAX" | "EPSILON" | "INFINITY" | "NEG_INFINITY" | "NAN" | "MIN_POSITIVE",
            ] => number(float).map(|(head, width)| self.types.terms.number(head, Some(width))),
            [owner, name] if let Some((Head::Float, width)) = number(owner) => {
                let this = self.types.terms.number(Head::Float, Some(width));
                let arity = if name == "from" { 0 } else { arity(name)? };
                let (_, arguments, result) = find(FLOATS, name, arity).unwrap_or(&("", &[], This));
                let first = if name == "from" { Any } else { This };
                let instance = Instance { this, item: this, generic: this };
                let shapes = [&first].into_iter().chain(*arguments).chain([result]);
                let types = Vec::from_iter(shapes.map(|&shape| self.shaped(shape, &instance)));
                Some(self.types.terms.known(Head::Function(arity + 1), types))
            }
            [_, name] => {
                let owner = self.of_path(&path.path.segments.first()?.ident.clone().into());
                let (Head::Struct(owner), _) = self.types.terms.shape(owner)? else { return None };
                self.of_item(Some(&owner), name)
            }
            _ => None,
        }
    }

    /// The result of a function whose type no table can hold.
    pub(super) fn library_call(&mut self, callee: &Expr, arguments: &[Term]) -> Option<Term> {
        let Expr::Path(ExprPath { path, qself: None, .. }) = callee else { return None };
        let mut owner = path.clone();
        let name = owner.segments.pop()?.into_value();
        let is_hidden = |space: fn(String) -> Name, name: &str| {
            self.scope.find(&space(name.into())).is_some()
                || self.names.get(name).is_some_and(|it| !it.is_empty())
        };
        let is_vector =
            library_name(&owner).is_some_and(|it| it == "Vec" && !is_hidden(Name::Type, &it));
        let free =
            library_name(path).filter(|it| name.arguments.is_none() && !is_hidden(Name::Value, it));
        match (name.ident.to_string().as_str(), arguments) {
            ("new", []) | ("with_capacity", [_]) if is_vector => {
                let (typed, element) = (self.of_path(&owner), self.fresh());
                let vector = self.types.terms.known(Head::Sequence(Sequence::Vec), [element]);
                self.unify(typed, vector);
                Some(vector)
            }
            ("Some", &[payload]) if free.is_some() => {
                let part = self.fresh();
                self.coerce(payload, part);
                Some(self.types.terms.known(Head::Option, [part]))
            }
            ("stop_gradient", &[value]) if free.is_some() => {
                let result = self.fresh();
                self.coerce(value, result);
                Some(result)
            }
            _ => None,
        }
    }
}

/// How many arguments a method of floats has beside its receiver.
fn arity(method: &str) -> Option<usize> {
    let binary =
        "powf powi midpoint log atan2 abs_sub copysign hypot rem_euclid div_euclid max min";
    let has = |names: &str| names.split_whitespace().any(|known| known == method);
    has(FLOAT_METHODS).then(|| usize::from(has(binary)) + 2 * usize::from(has("mul_add clamp")))
}
