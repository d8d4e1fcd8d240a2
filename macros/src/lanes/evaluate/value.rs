//! What an expression stands for while a turn is evaluated.

use super::Frame;
use super::items::Items;
use super::layouts::Stored;
use crate::hir::{ExprClosure, ExprPath};
use crate::lanes::program::{Binary, Buffer, Id, RegionId, Variable};
use crate::lanes::shape::{Integer, Shape, Struct};
use crate::syntax::scope::Scope;
use proc_macro2::TokenStream;
use std::rc::Rc;

/// A value, or a place: a value with memory among its parts.
#[derive(Clone)]
pub(super) enum Value {
    Float(Id),
    Int(Id, Integer),
    Bool(Id),
    Parts(Aggregate, Rc<[Value]>),
    Ref(Rc<Value>),
    /// It lies outside the loop, which does not change it.
    Outer(Outer),
    /// Arithmetic on numbers whose types are out of sight. Its use will suggest one.
    Undecided(Binary, Rc<[Value; 2]>),
    /// A sum with more terms, as it was in a region when the sums had been added to so often.
    Total {
        sum: usize,
        earlier: (usize, RegionId),
        terms: Vec<Id>,
    },
    Items(Rc<Items>),
    /// The vector that `collect` gives, until a written type shows that it is one.
    Collected(Rc<Value>),
    /// The array that `from_fn` makes with this function, until a written type gives its length.
    /// That has to come before the next step.
    Generated(Rc<Value>, usize),
    Closure(Rc<(ExprClosure, Frame)>),
    /// A function, or a constant of which nothing is known.
    Item(Rc<ExprPath>, Scope),

    /// A mutable number, and a number of its type.
    Variable(Variable, Rc<Value>),
    Buffer(Rc<Stored>),
    Element(Buffer, Id),
    /// The one of these places that has this number.
    Choice(Rc<[Value]>, Id),
    /// So many elements of a sequence, from a start.
    Slice {
        whole: Rc<Value>,
        start: Id,
        length: Id,
    },
    Sum(usize),
    Count(usize),
}

#[derive(Clone)]
pub(super) enum Aggregate {
    Tuple,
    Array,
    Struct(Struct),
}

#[derive(Clone)]
pub(super) struct Outer {
    pub source: Source,
    pub shape: Shape,
}

#[derive(Clone)]
pub(super) enum Source {
    /// Only what is read becomes an input, so that no other field is borrowed.
    Named {
        place: TokenStream,
        key: String,
        is_varied: bool,
        is_item: bool,
        is_written: bool,
    },
    Place(Id),
}

impl Source {
    pub fn constant(place: TokenStream, is_item: bool) -> Self {
        Source::Named {
            key: place.to_string(),
            place,
            is_varied: false,
            is_item,
            is_written: false,
        }
    }
}

impl Value {
    pub fn unit() -> Value {
        Value::tuple([])
    }

    pub fn tuple(parts: impl Into<Rc<[Value]>>) -> Value {
        Value::Parts(Aggregate::Tuple, parts.into())
    }

    pub fn borrowed(self) -> Value {
        Value::Ref(Rc::new(self))
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Value::Ref(_) | Value::Outer(Outer { shape: Shape::Ref(_), .. }))
    }

    /// Whether its type is out of sight.
    pub fn is_unseen(&self) -> bool {
        matches!(
            self,
            Value::Undecided(..)
                | Value::Item(..)
                | Value::Outer(Outer { shape: Shape::Unseen, .. })
        )
    }

    pub fn is_sequence(&self) -> bool {
        match self {
            Value::Choice(places, _) => places.iter().all(Value::is_sequence),
            Value::Outer(outer) => matches!(outer.shape, Shape::Sequence(..)),
            _ => matches!(
                self,
                Value::Parts(Aggregate::Array, _) | Value::Buffer(..) | Value::Slice { .. }
            ),
        }
    }

    pub fn as_struct(&self) -> Option<&Struct> {
        match self {
            Value::Parts(Aggregate::Struct(it), _)
            | Value::Outer(Outer { shape: Shape::Struct(it), .. }) => Some(it),
            Value::Choice(places, _) => places.first()?.as_struct(),
            _ => None,
        }
    }

    pub fn has_buffer(&self, is_it: &dyn Fn(&Stored) -> bool) -> bool {
        match self {
            Value::Parts(_, parts) | Value::Choice(parts, _) => {
                parts.iter().any(|it| it.has_buffer(is_it))
            }
            Value::Collected(vector) => vector.has_buffer(is_it),
            Value::Buffer(stored) => is_it(stored),
            _ => false,
        }
    }

    /// Whether it has memory of its own.
    pub fn is_mutable(&self) -> bool {
        match self {
            Value::Parts(_, parts) => parts.iter().any(Value::is_mutable),
            _ => matches!(
                self,
                Value::Variable(..)
                    | Value::Buffer(..)
                    | Value::Element(..)
                    | Value::Sum(_)
                    | Value::Count(_)
            ),
        }
    }
}
