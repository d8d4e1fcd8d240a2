//! The operations of a segment, and what they read.

use super::{AdjointId, FrameId, Key, Place, SlotId, Step, WitnessId};
use crate::types::Float;
use crate::vocabulary::operators::Arithmetic;
use proc_macro2::Span;

/// Where a value's derivative comes from.
#[derive(Clone, Default)]
pub enum Source {
    #[default]
    Constant,
    Place(Place),
    Tuple(Vec<Source>),
    /// An `Option`. The source inside is valid only if it is `Some`, which a forward sweep learns
    /// from the key, if there is any doubt.
    Maybe(Box<Source>, Option<Key>),
}

impl Source {
    fn places_mut(&mut self) -> Vec<&mut Place> {
        match self {
            Source::Constant => Vec::new(),
            Source::Place(place) => vec![place],
            Source::Tuple(parts) => parts.iter_mut().flat_map(Source::places_mut).collect(),
            Source::Maybe(payload, _) => payload.places_mut(),
        }
    }

    pub fn places(&self) -> Vec<&Place> {
        match self {
            Source::Constant => Vec::new(),
            Source::Place(place) => vec![place],
            Source::Tuple(parts) => parts.iter().flat_map(Source::places).collect(),
            Source::Maybe(payload, _) => payload.places(),
        }
    }
}

pub enum Op {
    Store {
        to: Place,
        from: Stored,
        span: Span,
    },
    Call(CallOp),
    Loop(FrameId),
    /// Nothing but a check that `to` has a derivative, if one of these has.
    Keeps {
        to: Place,
        fields: Vec<Place>,
        span: Span,
    },
    /// `?` returned the error of this.
    Rethrow {
        from: Place,
        span: Span,
    },
}

pub enum Stored {
    Copy(Source),
    /// A copy that an `Op::Keeps` has checked.
    Checked(Place),
    Parts(Vec<(Step, Source)>),
    /// A forward sweep learns from the key how many copies a vector has.
    Repeat(Source, Option<Key>),
    Cast(Place),
}

impl Op {
    /// As [`Self::places`].
    pub fn places_mut(&mut self) -> Vec<&mut Place> {
        match self {
            Op::Store { to, from, .. } => {
                let from = match from {
                    Stored::Copy(source) | Stored::Repeat(source, _) => source.places_mut(),
                    Stored::Parts(parts) => {
                        parts.iter_mut().flat_map(|(_, part)| part.places_mut()).collect()
                    }
                    Stored::Cast(place) | Stored::Checked(place) => vec![place],
                };
                [to].into_iter().chain(from).collect()
            }
            Op::Call(call) => call.arguments.iter_mut().flat_map(|it| &mut it.place).collect(),
            Op::Rethrow { from, .. } => vec![from],
            Op::Loop(_) | Op::Keeps { .. } => Vec::new(),
        }
    }

    /// Those that it reads or writes, but for its result.
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Op::Store { to, from, .. } => [to].into_iter().chain(from.places()).collect(),
            Op::Call(call) => call.arguments.iter().flat_map(|it| &it.place).collect(),
            Op::Rethrow { from, .. } => vec![from],
            // A check's places are those of other operations.
            Op::Loop(_) | Op::Keeps { .. } => Vec::new(),
        }
    }
}

impl Stored {
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Stored::Copy(source) | Stored::Repeat(source, _) => source.places(),
            Stored::Parts(parts) => parts.iter().flat_map(|(_, part)| part.places()).collect(),
            Stored::Cast(place) | Stored::Checked(place) => vec![place],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    /// An operator or a method of floats.
    Scalar,
    /// `+=` or `-=`, which leaves the adjoint of its target as it is.
    Sum,
    Other,
}

/// An operation on floats of a known width, whose derivative needs no pullback.
#[derive(Clone, Copy)]
pub struct FloatOp {
    pub float: Float,
    pub rule: FloatRule,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FloatRule {
    Operator(Arithmetic),
    /// Its slot has a partial derivative for each argument.
    Method,
}

impl CallOp {
    /// The operator, if this is one on known floats. Then its slot is never set.
    pub fn float_operator(&self) -> Option<(Arithmetic, Float)> {
        let FloatOp { rule: FloatRule::Operator(rule), float } = self.float? else { return None };
        Some((rule, float))
    }

    /// Whether it is an operation on known floats that has no second derivative.
    pub fn is_linear_in_floats(&self) -> bool {
        match (self.float_operator(), &self.operands) {
            (Some((Arithmetic::Mul, _)), Some([left, right])) => left.is_none() || right.is_none(),
            (Some(_), Some([left, _])) => left.is_none(),
            _ => false,
        }
    }
}

pub struct CallOp {
    pub kind: CallKind,
    pub float: Option<FloatOp>,
    pub pullback: SlotId,
    pub result: Option<AdjointId>,
    /// For an operator, the operands that its pullback needs.
    pub operands: Option<[Option<Key>; 2]>,
    pub arguments: Vec<Argument>,
    /// It may be of an annotated function, which can do far less than its arguments are long.
    pub is_users: bool,
    /// The argument that its result may be a shared reference into.
    pub lender: Option<usize>,
    pub loans: Vec<Loan>,
    pub span: Span,
}

/// The `place` that a closure among the arguments has captured as its variable number `at`.
pub struct Loan {
    pub closure: AdjointId,
    pub at: usize,
    pub place: Place,
}

pub struct Argument {
    pub place: Option<Place>,
    pub written: bool,
    /// What is written to it has been checked by an `Op::Keeps`.
    pub is_checked: bool,
    /// For a receiver, which only the twin knows whether it writes.
    pub mode: Option<WitnessId>,
    pub span: Span,
}
