//! Iterators that cross a function's boundary, and make each item when it is asked for.
//!
//! Each is a [`Steps`]: its `next` has a twin, which rewrites the iterator's adjoint.

/// The floats of an iterator are not at hand, and no entry point takes or returns one.
macro_rules! has_tangent {
    ([$($generics:tt)*] $iterator:ty => $tangent:ty) => {
        impl<$($generics)*> $crate::data::Differentiable for $iterator {
            type Tangent = $tangent;
            $crate::data::not_a_number!();
            fn filled_tangent(&self, _: f64) -> Self::Tangent {
                $crate::data::Tangent::lazy_zero()
            }
            fn fits_tangent(&self, _: &Self::Slot) -> bool {
                true
            }
            fn shape_of_floats(&self) -> $crate::data::Shape {
                $crate::data::Shape::Tuple(alloc::vec::Vec::new())
            }
            fn visit_floats(&self, _: &mut impl FnMut(f64, f64)) {}
        }
    };
}

pub mod consumers;
pub mod generators;
pub mod numbered;
pub mod receivers;
pub mod sources;

use crate::data::Data;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Supports};
use crate::linear::twins::call::{Call, Writes};
use crate::tape::Tape;

pub trait Steps: Iterator + Data {
    /// The adjoint of what `next` returns.
    type Seed: Slot<Owned = Self::Seed>;
    type Back<'t>: for<'a> Pullback<Self::Seed, (Sink<'a, Self::Tangent>,)>
        + Supports<1>
        + Supports<2>
        + 't;

    /// Its items may as well be made all at once, and from the front.
    const IS_LISTED: bool = false;
    /// It changes varied data of a caller's, who reads the changes off its adjoint after the call.
    const IS_LENT: bool = false;

    /// How many items it has left, if it stands for an iterator that the standard `zip` counts. One
    /// that `folds` counts more of them.
    #[inline]
    fn indexed_length(&self, _folds: bool) -> Option<usize> {
        None
    }

    fn recorded_next<'t>(&mut self, tape: &'t Tape) -> (Option<Self::Item>, Self::Back<'t>);
}

pub trait BackSteps: Steps + DoubleEndedIterator {
    fn recorded_next_back<'t>(&mut self, tape: &'t Tape) -> (Option<Self::Item>, Self::Back<'t>);
}

pub trait StepRules: Steps {
    #[inline(always)]
    fn differentiable_next<'t>(
        &mut self,
        call: Call<'t, Writes>,
    ) -> (Option<Self::Item>, Self::Back<'t>) {
        self.recorded_next(call.tape)
    }

    #[inline(always)]
    fn differentiable_next_back<'t>(
        &mut self,
        call: Call<'t, Writes>,
    ) -> (Option<Self::Item>, Self::Back<'t>)
    where
        Self: BackSteps,
    {
        self.recorded_next_back(call.tape)
    }
}

impl<S: Steps> StepRules for S {}

/// For a parameter that its function moves, so that its adjoint does not follow it to the end.
#[inline(always)]
pub fn may_be_moved<S: Steps>(_: &S) {
    const {
        assert!(
            !S::IS_LENT,
            "cannot differentiate a function that keeps or passes on an iterator which changes its \
             caller's variables; lend it on with `by_ref()`, or `collect` it in the caller"
        );
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this iterator from the back, through the adaptors that follow it",
    label = "its `next_back` may give other items than its `next`",
    note = "call `rev` on the iterator itself, or `collect` it first"
)]
pub trait Listed {
    const IS_LISTED: bool;
}

#[diagnostic::do_not_recommend]
impl<S: Steps> Listed for S {
    const IS_LISTED: bool = <S as Steps>::IS_LISTED;
}

/// Builds only for an iterator whose items can be collected and then reversed.
#[inline(always)]
pub fn same_from_either_end<I: Listed>(_: &I) {
    const {
        assert!(
            I::IS_LISTED,
            "cannot differentiate a lazy iterator from the back, through the adaptors that follow \
             it; call `rev` on the iterator itself, or `collect` it first"
        );
    }
}
