//! The matrix product of derivatives, which keeps the zero rule.
//!
//! It is the plain product unless something is not finite. Whichever is smaller is searched for
//! that: the factors beforehand, or the result afterwards.

use super::{Scalar, pool};
use crate::kernels::vectorised;
use ndarray::{Array2, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, Zip};

/// A longer sum is split in halves, so that it keeps its digits.
const MOST_TERMS: usize = 1 << 14;

/// `out = a b`, whatever `out` held, or else `out += a b`.
pub fn contract<A: Scalar>(
    a: ArrayView2<A>,
    b: ArrayView2<A>,
    mut out: ArrayViewMut2<A>,
    adds: bool,
) {
    if a.ncols() > MOST_TERMS {
        let (half, mut rest) = (a.ncols() / 2, pool::scratch(out.raw_dim()));
        let (a, b) = (a.split_at(Axis(1), half), b.split_at(Axis(0), half));
        contract(a.0, b.0, out.view_mut(), adds);
        contract(a.1, b.1, rest.view_mut(), false);
        out.zip_mut_with(&rest, |sum, &term| sum.add_adjoint(term));
        return pool::recycle(rest);
    }
    if a.len() + b.len() <= out.len() * (1 + usize::from(adds)) {
        return match is_finite(&a) && is_finite(&b) {
            true => A::multiply(a, b, out, adds),
            false => by_parts(a, b, out, adds),
        };
    }
    let earlier = adds.then(|| pool::copy(&out));
    A::multiply(a, b, out.view_mut(), adds);
    if !is_finite(&out) {
        earlier.iter().for_each(|earlier| out.assign(earlier));
        by_parts(a, b, out, adds);
    }
    earlier.into_iter().for_each(pool::recycle);
}

fn is_finite<A: Scalar>(matrix: &ArrayRef2<A>) -> bool {
    let both = |all: bool, entry: &A| all & entry.is_finite_scalar();
    match matrix.as_slice_memory_order() {
        Some(entries) => vectorised(
            #[inline(always)]
            || entries.iter().fold(true, both),
        ),
        None => matrix.fold(true, both),
    }
}

/// The finite entries go through the plain product, and each other one is a pass over a line.
#[cold]
fn by_parts<A: Scalar>(a: ArrayView2<A>, b: ArrayView2<A>, mut out: ArrayViewMut2<A>, adds: bool) {
    let finite = |x: &ArrayRef2<A>| x.mapv(|x| if x.is_finite_scalar() { x } else { A::zero() });
    let (finite_a, mut product) = (finite(&a), Array2::zeros(out.raw_dim()));
    A::multiply(finite_a.view(), finite(&b).view(), product.view_mut(), false);
    add_others(a, b, product.view_mut());
    add_others(b.t(), finite_a.t(), product.view_mut().reversed_axes());
    out.zip_mut_with(&product, |sum, &term| *sum = if adds { *sum + term } else { term });
}

/// Adds the terms of the entries of `a` that are not finite.
fn add_others<A: Scalar>(a: ArrayView2<A>, b: ArrayView2<A>, mut out: ArrayViewMut2<A>) {
    for ((row, term), &factor) in a.indexed_iter().filter(|(_, it)| !it.is_finite_scalar()) {
        Zip::from(out.row_mut(row))
            .and(b.row(term))
            .for_each(|sum, &x| sum.add_adjoint(factor.times(x)));
    }
}
