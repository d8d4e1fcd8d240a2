//! The language in which the table states types.

use super::{Fact, Name};

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Float,
    Integer,
    /// Also an array or a `Vec`.
    Slice,
    Vec,
    /// A slice of arrays, whose item is an element of those.
    Arrays,
    /// Each takes its receiver by value, so that no other trait's method is found before it.
    Iterator,
    Option,
}

/// A type in a signature.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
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
    Array(&'static Shape),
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

impl Name {
    /// The types of the arguments and of the result of this method of a `receiver`.
    pub fn signature(self, receiver: Receiver) -> Option<(&'static [Shape], Shape)> {
        self.find(|fact| match fact {
            Fact::On(owner, arguments, result) if owner == receiver => Some((arguments, result)),
            _ => None,
        })
    }

    pub fn is_float_method(self) -> bool {
        self.signature(Receiver::Float).is_some()
    }
}
