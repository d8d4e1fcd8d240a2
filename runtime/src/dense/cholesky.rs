//! The factor `L` for which `L Lᵀ` is a symmetric matrix.

use super::packed::Packed;
use super::rule::{Rule, Sizes, Sums, Tangents};
use super::triangular::{Half, Triangle};
use crate::data::Real;
use crate::data::zeros::add_scaled;
use crate::scalar::floats::n;

/// Overwrites the lower triangle of a matrix in row-major order. From the first row on that shows
/// that the matrix is not positive definite, it has NaN.
pub fn factor<F: Real>(a: &mut [F], side: usize) {
    for (i, j) in (0..side).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let known = a[i * side..][..j].iter().zip(&a[j * side..]);
        let rest = known.fold(a[i * side + j], |rest, (&left, &right)| rest - left * right);
        a[i * side + j] = match i == j {
            true if rest > F::zero() => rest.sqrt(),
            true => F::nan(),
            false => rest / a[j * side + j],
        };
    }
}

/// Its rule. A tangent must be symmetric, and only the symmetric part of an adjoint has a meaning.
pub struct Lower<'t, M>(pub &'t M);

impl<M> Clone for Lower<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Lower<'_, M> {}

/// The lower triangle, with half of the diagonal.
fn halved<F: Real, M: Packed<F>>(matrix: M) -> M {
    matrix.map_pairs(|[below, _], is_diagonal| {
        [if is_diagonal { below * n(0.5) } else { below }, F::zero()]
    })
}

/// `L⁻¹ x L⁻ᵀ`, or `L⁻ᵀ x L⁻¹`.
fn between<F: Real, M: Packed<F>>(l: &M, is_transposed: bool, x: M) -> M {
    let divided = |mut x: M| {
        Triangle::of(l.matrix(), Half::Lower, is_transposed).divide(x.list_mut(), M::ORDER);
        x.transposed()
    };
    divided(divided(x))
}

/// `L⁻¹ dL`
fn relative_tangent<F: Real, M: Packed<F>>(l: &M, tangent: &[F]) -> M {
    halved(between(l, false, l.with_entries(tangent)))
}

/// `Lᵀ` times the seed's lower triangle.
fn relative_seed<F: Real, M: Packed<F>>(l: &M, seed: &[F]) -> M {
    let seed = l.with_entries(seed).map_pairs(|[below, _], _| [below, F::zero()]);
    l.product_like(l.matrix().transposed(), seed.matrix())
}

impl<F: Real, M: Packed<F>> Rule<F> for Lower<'_, M> {
    fn pull(&self, _: Sizes, seed: &[F], [sum, _]: Sums<F>) {
        let term = between(self.0, true, halved(relative_seed(self.0, seed)));
        add_scaled(sum.unwrap_or_default(), F::one(), term.list());
    }

    fn push(&self, _: Sizes, [tangent, _]: Tangents<F>, result: &mut [F]) {
        let Some(change) = tangent.map(|it| relative_tangent(self.0, it)) else { return };
        add_scaled(result, F::one(), self.0.product_like(self.0.matrix(), change.matrix()).list());
    }

    fn curves(&self) -> bool {
        true
    }

    fn hvp(&self, _: Sizes, seed: &[F], [tangent, _]: Tangents<F>, [sum, _]: [&mut [F]; 2]) {
        let (l, seed) = (self.0, relative_seed(self.0, seed));
        let Some(change) = tangent.map(|it| relative_tangent(l, it)) else { return };
        let moved = halved(l.product_like(change.matrix().transposed(), seed.matrix()));
        let inner = halved(seed);
        let term = moved
            .minus(&l.product_like(change.matrix().transposed(), inner.matrix()))
            .minus(&l.product_like(inner.matrix(), change.matrix()));
        add_scaled(sum, F::one(), between(l, true, term).list());
    }
}
