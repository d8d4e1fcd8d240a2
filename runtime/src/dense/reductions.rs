//! The functions from a list to a number that are not linear.

use super::buffer::Buffer;
use super::element::{Element, times, times_conjugate};
use crate::data::Real;
use crate::data::zeros::over;
use crate::scalar::floats::n;

pub trait Reduction<A: Element>: Copy + 'static {
    /// Overwrites `slopes`.
    fn slopes(self, row: &[A], slopes: &mut [A]);

    /// Turns a tangent of the row into that of its slopes.
    fn change_slopes(self, row: &[A], tangent: &mut [A]);

    /// What the row's adjoint gains.
    fn pulled(self, seed: A, row: &[A]) -> Buffer<A> {
        let mut terms = Buffer::scratch(row.len());
        self.slopes(row, &mut terms);
        terms.iter_mut().for_each(|term| *term = times_conjugate(seed, *term));
        terms
    }

    fn pushed(self, row: &[A], tangent: &[A]) -> A {
        let mut slopes = Buffer::scratch(row.len());
        self.slopes(row, &mut slopes);
        A::dot(tangent, &slopes)
    }

    /// The tangent of `pulled`. It is empty if it is plain that it is zero.
    fn curved(self, seed: A, row: &[A], tangent: &[A]) -> Buffer<A> {
        if seed.is_zero() || tangent.iter().all(A::is_zero) {
            return Buffer::empty();
        }
        let mut terms = Buffer::copy_of(tangent);
        self.change_slopes(row, &mut terms);
        terms.iter_mut().for_each(|term| *term = times_conjugate(seed, *term));
        terms
    }
}

/// It divides by nothing, so it is right where a factor is zero.
#[derive(Clone, Copy)]
pub struct Product;

impl<A: Element> Reduction<A> for Product {
    fn slopes(self, row: &[A], slopes: &mut [A]) {
        let (mut before, mut after) = (A::one(), A::one());
        for (slope, &x) in slopes.iter_mut().zip(row) {
            (*slope, before) = (before, times(before, x));
        }
        for (slope, &x) in slopes.iter_mut().zip(row).rev() {
            (*slope, after) = (times(*slope, after), times(after, x));
        }
    }

    fn change_slopes(self, row: &[A], tangent: &mut [A]) {
        let product = |[a, da]: [A; 2], [b, db]: [A; 2]| [times(a, b), times(da, b) + times(db, a)];
        let (mut before, mut after) = (Buffer::with_capacity(row.len()), [A::one(), A::zero()]);
        row.iter().zip(&*tangent).fold(after, |so_far, (&x, &dx)| {
            before.push(so_far);
            product(so_far, [x, dx])
        });
        for (at, dx) in tangent.iter_mut().enumerate().rev() {
            (*dx, after) = (product(before[at], after)[1], product(after, [row[at], *dx]));
        }
    }
}

/// The variance with so many degrees of freedom fewer than it has entries, or its root.
#[derive(Clone, Copy)]
pub struct Moment<F, const IS_ROOT: bool = false>(pub F);

/// In `f64`, so that a long row keeps its digits, and in lanes.
#[inline(always)]
fn sum_over<F: Real>(row: &[F], term: impl Fn(F) -> f64) -> f64 {
    let ((groups, rest), mut lanes) = (row.as_chunks::<8>(), [0.0; 8]);
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(sum, &x)| *sum += term(x));
    }
    rest.iter().map(|&x| term(x)).chain(lanes).sum()
}

/// Takes the mean from each entry. That leaves exactly zero if all are equal.
fn centre<F: Real>(row: &mut [F]) {
    let (first, count) = (row.first().map_or(0.0, |x| x.widened()), row.len() as f64);
    // The second pass takes out the rounding of the first, which a large mean would magnify.
    let rough = first + sum_over(row, |x| x.widened() - first) / count;
    let rest = sum_over(row, |x| x.widened() - rough) / count;
    row.iter_mut().for_each(|x| *x = n(x.widened() - rough - rest));
}

/// With no overflow or underflow on the way.
fn norm<F: Real>(row: &[F]) -> F {
    let square = sum_over(row, |x| x.widened().powi(2));
    n(match square.is_normal() {
        true => square.sqrt(),
        false => row.iter().fold(0.0, |norm, x| x.widened().hypot(norm)),
    })
}

impl<F: Real, const IS_ROOT: bool> Moment<F, IS_ROOT> {
    fn make_slopes(self, row: &mut [F]) {
        centre(row);
        let freedom = F::of_count(row.len()) - self.0;
        // Equal values have no offsets, and so a slope of 0, as a norm has at the origin.
        let divisor = if IS_ROOT { norm(row) * freedom.sqrt() } else { freedom / n(2.0) };
        row.iter_mut().for_each(|offset| *offset = over(*offset, divisor));
    }
}

impl<F: Real, const IS_ROOT: bool> Reduction<F> for Moment<F, IS_ROOT> {
    fn slopes(self, row: &[F], slopes: &mut [F]) {
        slopes.copy_from_slice(row);
        self.make_slopes(slopes);
    }

    fn change_slopes(self, row: &[F], tangent: &mut [F]) {
        // The slopes of the variance are linear in the row.
        if !IS_ROOT {
            return self.make_slopes(tangent);
        }
        // Those of its root are the offsets over their norm, which moves only across them.
        let mut units = Buffer::copy_of(row);
        centre(&mut units);
        let norm = norm(&units);
        if norm.is_zero() {
            return tangent.fill(F::zero());
        }
        units.iter_mut().for_each(|offset| *offset = *offset / norm);
        centre(tangent);
        let (along, root) = (F::dot(&units, tangent), (F::of_count(row.len()) - self.0).sqrt());
        for (dx, &unit) in tangent.iter_mut().zip(&*units) {
            *dx = over(over(*dx - times(unit, along), norm), root);
        }
    }
}
