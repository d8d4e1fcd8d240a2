//! Numbers that are computed from a square matrix.

use super::packed::Packed;
use super::rule::{Rule, Sizes, Sums, Tangents};
use crate::data::Real;
use crate::data::zeros::{add_scaled, dot};
use crate::tape::Tape;

pub trait Invariant<F, M>: 'static {
    fn gradient(&self) -> M;
    /// The derivative of the gradient along `tangent`.
    fn hvp(&self, tangent: M) -> M;
}

/// The rule of one: its gradient, and what gives the second derivative.
pub struct Scalar<'t, M, I>(&'t (M, I));

impl<M, I> Clone for Scalar<'_, M, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M, I> Copy for Scalar<'_, M, I> {}

impl<'t, M: 'static, I> Scalar<'t, M, I> {
    #[inline]
    pub fn new<F>(invariant: I, tape: &'t Tape) -> Self
    where
        I: Invariant<F, M>,
    {
        Scalar(tape.own((invariant.gradient(), invariant)))
    }
}

impl<F: Real, M: Packed<F>, I: Invariant<F, M>> Rule<F> for Scalar<'_, M, I> {
    #[inline]
    fn pull(&self, _: Sizes, seed: &[F], [sum, _]: Sums<F>) {
        add_scaled(sum.unwrap_or_default(), seed[0], self.0.0.list());
    }

    #[inline]
    fn push(&self, _: Sizes, [tangent, _]: Tangents<F>, result: &mut [F]) {
        result[0] += dot(tangent.unwrap_or_default(), self.0.0.list());
    }

    fn curves(&self) -> bool {
        true
    }

    fn hvp(&self, _: Sizes, seed: &[F], [tangent, _]: Tangents<F>, [sum, _]: [&mut [F]; 2]) {
        let Some(tangent) = tangent else { return };
        add_scaled(sum, seed[0], self.0.1.hvp(self.0.0.with_entries(tangent)).list());
    }
}

/// The logarithm of the determinant's magnitude. It holds the transpose of the inverse.
pub struct Logarithm<M>(pub M);

impl<F: Real, M: Packed<F>> Invariant<F, M> for Logarithm<M> {
    fn gradient(&self) -> M {
        self.0.with_entries(self.0.list())
    }

    fn hvp(&self, tangent: M) -> M {
        let inner = tangent.product_like(tangent.matrix().transposed(), self.0.matrix());
        tangent.zeros_like().minus(&tangent.product_like(self.0.matrix(), inner.matrix()))
    }
}
