//! What `Zip::fold_while` and its closure give. The macro writes the fold itself as a loop.

use super::backs::{First, linear};
use crate::data::part::{Field, Part, named};
use crate::data::{Differentiable, Inert, Shape, Tangent, TangentOf, clones, not_a_number};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::twins::call::{Call, Takes};
use core::ops::ControlFlow::{self, Break, Continue};
use ndarray::FoldWhile;

/// `Break` stands for `Done`.
type Either<T> = ControlFlow<TangentOf<T>, TangentOf<T>>;

fn as_flow<T>(fold: &FoldWhile<T>) -> ControlFlow<&T, &T> {
    match fold {
        FoldWhile::Continue(value) => Continue(value),
        FoldWhile::Done(value) => Break(value),
    }
}

impl<T: Differentiable> Differentiable for FoldWhile<T> {
    type Tangent = Either<T>;
    not_a_number!();
    clones!(T);

    #[inline]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        as_flow(self).filled_tangent(entry)
    }

    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        as_flow(self).fits_tangent(tangent)
    }

    fn shape_of_floats(&self) -> Shape {
        as_flow(self).shape_of_floats()
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        as_flow(self).visit_floats(visitor);
    }
}

impl<T: Inert> Inert for FoldWhile<T> {}

impl<A: Tangent> Part<Field<0, { named("Done") }>> for ControlFlow<A, A> {
    type Part = A;

    #[inline]
    fn part(&mut self, _: Field<0, { named("Done") }>) -> &mut A {
        self.part(Field::<0, { named("Break") }>)
    }
}

fn inner<A: Tangent>(sink: Sink<'_, ControlFlow<A, A>>, is_done: bool) -> Option<&mut A> {
    let either = sink.open(())?;
    Some(match is_done {
        true => either.part(Field::<0, { named("Done") }>),
        false => either.part(Field::<0, { named("Continue") }>),
    })
}

extension! {
    FoldWhileRules<T: Differentiable> for FoldWhile<T> {
        fn differentiable_into_inner['t](self, call: Call<'t, Takes>) -> (T, First<'t, T::Tangent, Either<T>>) {
            let is_done = self.is_done();
            let back = First::new(call.tape, linear!(
                |seed: T::Tangent, sink| carry(inner::<T::Tangent>(sink, is_done), seed),
                inner(sink, is_done).cloned()?
            ));
            (self.into_inner(), back)
        }

        fn differentiable_is_done['t](&self, _: Call<'t>) -> (bool, First<'t, (), Either<T>>) {
            (self.is_done(), First::nothing())
        }
    }
}
