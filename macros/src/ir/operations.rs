//! The operations of a segment, and what they read.

use super::{CallOp, FrameId, Key, Place, Step};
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
    Call(Box<CallOp>),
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
    pub fn call(&self) -> Option<&CallOp> {
        if let Op::Call(call) = self { Some(call) } else { None }
    }

    /// The places that it may change.
    pub fn written(&self) -> Vec<&Place> {
        match self {
            Op::Store { to, .. } => vec![to],
            Op::Call(call) => {
                call.arguments.iter().filter(|it| it.written).flat_map(|it| &it.place).collect()
            }
            Op::Loop(_) | Op::Keeps { .. } | Op::Rethrow { .. } => Vec::new(),
        }
    }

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
