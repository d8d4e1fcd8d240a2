//! How a total gets the value and the slopes that a kernel has found.
//!
//! These rules have no curvature, so no kernel runs for a derivative of second order.

use crate::data::slot::{NoDerivative, Slot};
use crate::data::zeros::{is_ordinary, times};
use crate::data::{Differentiable, Real};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Pullback, SecondOrder, supports};
use crate::linear::twins::call::Call;
use core::any::Any;
use core::marker::PhantomData;
use core::ops::Range;

/// `value`, with the derivative of `total`.
#[inline(always)]
pub fn with_value<F>(_total: F, value: F) -> F {
    value
}

/// `total`, whose derivative gains `slope` times that of `input`.
#[inline(always)]
pub fn with_slope<F, X: ?Sized>(total: F, _input: &X, _slope: f64) -> F {
    total
}

/// The same for each float of `row`.
#[inline(always)]
pub fn with_slopes<F, X>(total: F, _row: &[X], _slopes: &[f64]) -> F {
    total
}

#[allow(non_camel_case_types)]
pub struct with_value {}
#[allow(non_camel_case_types)]
pub struct with_slope {}
#[allow(non_camel_case_types)]
pub struct with_slopes {}

impl with_value {
    #[inline(always)]
    pub fn twin<F: Real>(self, _: fn(F, F) -> F, _: F, value: F, _: Call) -> (F, Revalued<F>) {
        (value, Revalued::new())
    }
}

impl with_slope {
    #[inline(always)]
    pub fn twin<'x, F: Real, X: Differentiable + ?Sized>(
        self,
        _: fn(F, &'x X, f64) -> F,
        total: F,
        _: &'x X,
        slope: f64,
        _: Call,
    ) -> (F, Weighed<F, X::Slot>) {
        (total, Weighed::new(slope))
    }
}

impl with_slopes {
    #[inline]
    pub fn twin<'t, 'x, 's, F: Real, X: Real>(
        self,
        _: fn(F, &'x [X], &'s [f64]) -> F,
        total: F,
        _: &'x [X],
        slopes: &'s [f64],
        call: Call<'t>,
    ) -> (F, WeighedRow<'t, F, X>) {
        let span = if call.wants(1) { support(slopes) } else { 0..0 };
        let (start, length, slopes) = (span.start, slopes.len(), call.tape.copy(&slopes[span]));
        (total, WeighedRow { slopes, start, length, floats: PhantomData })
    }
}

/// A range outside which the slopes are zero. A maximum has few others.
fn support(slopes: &[f64]) -> Range<usize> {
    const STEP: usize = 32;
    let is_zero = |part: &&[f64; STEP]| part.iter().fold(0, |bits, it| bits | it.to_bits()) == 0;
    let start = STEP * slopes.as_chunks().0.iter().take_while(is_zero).count();
    start
        ..slopes.len()
            - STEP * slopes[start..].as_rchunks().1.iter().rev().take_while(is_zero).count()
}

pullback! {
    Revalued<F>() where [F: Real] |seed: F, total: F, _: F| {
        carry(total.open(()), seed);
    } forwards {
        total.copied()
    }
}

pullback! {
    Weighed<F, A: ?Sized>(slope: f64) where [F: Real, A: Slot] |seed: F, total: F, input: A, _: f64| {
        carry(total.open(()), seed);
        add_if_float(input, times(seed.widened(), slope));
    } forwards {
        total.copied() + F::from_widened(times(tangent_if_float(&input), slope))
    }
}

/// The macro may not know an input's type, but a kernel has run only if that is a number.
#[inline(always)]
pub(super) fn add_if_float<A: Slot + ?Sized>(input: Sink<A>, float: f64) {
    let Some(input) = input.open(()) else { return };
    let mut term = A::zero();
    let any: &mut dyn Any = &mut term;
    any.downcast_mut().into_iter().for_each(|term: &mut f64| *term = float);
    any.downcast_mut().into_iter().for_each(|term: &mut f32| *term = float as f32);
    input.absorb(term);
}

#[inline(always)]
pub(super) fn tangent_if_float<A: Slot + ?Sized>(input: &Sink<A>) -> f64 {
    let any: &dyn Any = &input.copied();
    any.downcast_ref().copied().or(any.downcast_ref().map(|&it: &f32| it.into())).unwrap_or(0.0)
}

#[derive(Clone, Copy)]
pub struct WeighedRow<'t, F, X> {
    /// Those of the floats from `start` on.
    slopes: &'t [f64],
    start: usize,
    length: usize,
    floats: PhantomData<(F, X)>,
}

supports!(['t, F, X] WeighedRow<'t, F, X>);

type Sinks<'a, F, X> = (Sink<'a, F>, Sink<'a, [X]>, Sink<'a, NoDerivative>);

impl<'a, F: Real, X: Real> Pullback<F, Sinks<'a, F, X>> for WeighedRow<'_, F, X> {
    #[inline]
    fn pull(self, seed: F, (total, row, _): Sinks<'a, F, X>) {
        carry(total.open(()), seed);
        let Some(row) = row.open(self.length) else { return };
        let (seed, terms) = (seed.widened(), row[self.start..].iter_mut().zip(self.slopes));
        if is_ordinary(seed) {
            terms.for_each(|(sum, slope)| *sum += X::from_widened(seed * slope));
        } else {
            terms.for_each(|(sum, &slope)| *sum += X::from_widened(times(seed, slope)));
        }
    }

    #[inline]
    fn push(self, _: F, (total, row, _): Sinks<'a, F, X>, _: SecondOrder) -> F {
        let row = row.open(self.length).map_or(&[][..], |row| &row[self.start..]);
        let terms =
            row.iter().zip(self.slopes).map(|(tangent, &slope)| times(tangent.widened(), slope));
        total.copied() + F::from_widened(terms.sum())
    }
}
