//! How the items of a map get the slopes that a kernel has found.

use super::rules::{add_if_float, tangent_if_float};
use super::sums::Column;
use crate::data::slot::{NoDerivative, Slot};
use crate::data::zeros::times;
use crate::data::{Differentiable, Real};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::sweep::{Pullback, SecondOrder, supports};
use crate::linear::twins::call::Call;
use alloc::vec::Vec;
use core::marker::PhantomData;

/// `items`, each of whose derivatives gains its slope times that of the float of `row` that it read.
#[inline(always)]
pub fn with_column<F, X>(items: Vec<F>, _row: &[X], _: Column) -> Vec<F> {
    items
}

/// The same where all have read `input`.
#[inline(always)]
pub fn with_scalar_column<F, X: ?Sized>(items: Vec<F>, _input: &X, _: Column) -> Vec<F> {
    items
}

#[allow(non_camel_case_types)]
pub struct with_column {}
#[allow(non_camel_case_types)]
pub struct with_scalar_column {}

impl Column<'_> {
    #[inline]
    fn kept<'t>(self, call: Call<'t>) -> Column<'t> {
        Column {
            slopes: call.tape.copy(if call.wants(1) { self.slopes } else { &[] }),
            position: self.position,
        }
    }

    /// The sum of the slopes' products with `seeds`.
    fn dot<F: Real>(self, seeds: &[F]) -> f64 {
        let (mut sums, count) = ([0.0; 8], seeds.len().min(self.slopes.len()));
        let ((seeds, other_seeds), (slopes, other_slopes)) =
            (seeds[..count].as_chunks::<8>(), self.slopes[..count].as_chunks::<8>());
        for (seeds, slopes) in seeds.iter().zip(slopes) {
            (0..8).for_each(|at| sums[at] += product(seeds[at], slopes[at]));
        }
        other_seeds
            .iter()
            .zip(other_slopes)
            .map(|(&seed, &slope)| product(seed, slope))
            .chain(sums)
            .sum()
    }

    /// The index that each turn has read. A turn that did not read may have one out of range.
    fn indices(self) -> impl Iterator<Item = usize> {
        let [first, step] = self.position;
        (0..).map(move |turn: i64| (first + turn * step) as usize)
    }
}

/// With the zero rule, for a slope that is finite.
#[inline(always)]
fn product<F: Real>(seed: F, slope: f64) -> f64 {
    if slope == 0.0 { 0.0 } else { seed.widened() * slope }
}

impl with_column {
    #[inline]
    pub fn twin<'t, 'x, 's, F: Real, X: Real>(
        self,
        _: fn(Vec<F>, &'x [X], Column<'s>) -> Vec<F>,
        items: Vec<F>,
        row: &'x [X],
        column: Column<'s>,
        call: Call<'t>,
    ) -> (Vec<F>, OfRow<'t, F, X>) {
        (items, OfRow(column.kept(call), row.len(), PhantomData))
    }
}

impl with_scalar_column {
    #[inline]
    pub fn twin<'t, 'x, 's, F: Real, X: Differentiable + ?Sized>(
        self,
        _: fn(Vec<F>, &'x X, Column<'s>) -> Vec<F>,
        items: Vec<F>,
        _: &'x X,
        column: Column<'s>,
        call: Call<'t>,
    ) -> (Vec<F>, OfScalar<'t, F, X::Slot>) {
        (items, OfScalar(column.kept(call), PhantomData))
    }
}

/// With the length of the row.
#[derive(Clone, Copy)]
pub struct OfRow<'t, F, X>(Column<'t>, usize, PhantomData<(F, X)>);

pub struct OfScalar<'t, F, A: ?Sized>(Column<'t>, PhantomData<fn(F, &A)>);

impl<F, A: ?Sized> Clone for OfScalar<'_, F, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, A: ?Sized> Copy for OfScalar<'_, F, A> {}

supports!(['t, F, X] OfRow<'t, F, X>);
supports!(['t, F, A: ?Sized] OfScalar<'t, F, A>);

type Sinks<'a, F, A> = (Sink<'a, Vec<F>>, Sink<'a, A>, Sink<'a, NoDerivative>);

/// The tangent of `items`, with each slope times one of `tangents` added.
fn pushed<F: Real>(
    items: Sink<Vec<F>>,
    column: Column,
    tangents: impl Iterator<Item = f64>,
) -> Vec<F> {
    let mut sums = if items.is_spent() { take(items.open(())) } else { items.copied() };
    let terms =
        tangents.zip(column.slopes).map(|(tangent, &slope)| F::from_widened(times(tangent, slope)));
    <[F]>::fit(&mut sums, column.slopes.len())
        .iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += term);
    sums
}

impl<'a, F: Real, X: Real> Pullback<Vec<F>, Sinks<'a, F, [X]>> for OfRow<'_, F, X> {
    fn pull(self, seeds: Vec<F>, (items, row, _): Sinks<'a, F, [X]>) {
        let OfRow(column @ Column { slopes, position: [first, step] }, length, _) = self;
        let terms =
            seeds.iter().zip(slopes).map(|(&seed, &slope)| X::from_widened(product(seed, slope)));
        match row.open(length) {
            None => {}
            Some(row) if step == 1 && (first as usize) < row.len() => {
                row[first as usize..].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            Some(row) if step == 0 => {
                row.get_mut(first as usize)
                    .into_iter()
                    .for_each(|sum| *sum += X::from_widened(column.dot(&seeds)));
            }
            Some(row) => {
                column.indices().zip(terms).for_each(|(at, term)| {
                    row.get_mut(at).into_iter().for_each(|sum| *sum += term)
                });
            }
        }
        carry(items.open(()), seeds);
    }

    fn push(self, _: Vec<F>, (items, row, _): Sinks<'a, F, [X]>, _: SecondOrder) -> Vec<F> {
        let row = row.open(self.1).map_or(&[][..], |row| row);
        pushed(items, self.0, self.0.indices().map(|at| row.get(at).map_or(0.0, |it| it.widened())))
    }
}

impl<'a, F: Real, A: Slot + ?Sized> Pullback<Vec<F>, Sinks<'a, F, A>> for OfScalar<'_, F, A> {
    fn pull(self, seeds: Vec<F>, (items, input, _): Sinks<'a, F, A>) {
        add_if_float(input, self.0.dot(&seeds));
        carry(items.open(()), seeds);
    }

    fn push(self, _: Vec<F>, (items, input, _): Sinks<'a, F, A>, _: SecondOrder) -> Vec<F> {
        pushed(items, self.0, core::iter::repeat(tangent_if_float(&input)))
    }
}
