//! Solutions of linear systems, of which an inverse is the one for the identity.

use super::contraction::Sum;
use super::forms::{Form, Product};
use super::packed::Packed;
use super::rule::{Rule, Sizes, Sums, Tangents};
use super::triangular::Solver;
use crate::data::Real;
use crate::data::zeros::add_scaled;
use crate::kernels::matrix::{Cells, Matrix};
use crate::tape::Tape;

/// For `X` with `A X = B`. The left operand is `A`, and the right one, if any, `B`.
pub struct Solution<'t, K, X> {
    solver: &'t K,
    /// `-X`, which spares each formula a sign.
    negated: &'t X,
    curves: bool,
}

impl<K, X> Clone for Solution<'_, K, X> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, X> Copy for Solution<'_, K, X> {}

impl<'t, K: 'static, X> Solution<'t, K, X> {
    /// It `curves` if `A` is varied.
    #[inline]
    pub fn new<F: Real>(solver: K, mut solution: X, curves: bool, tape: &'t Tape) -> Self
    where
        X: Packed<F>,
    {
        solution.list_mut().iter_mut().for_each(|entry| *entry = -*entry);
        let (solver, negated) = tape.own((solver, solution));
        Solution { solver, negated, curves }
    }

    /// The solution for what `fill` adds to zeros.
    fn divided<F: Real>(&self, is_transposed: bool, fill: impl FnOnce(&mut X)) -> X
    where
        K: Solver<F>,
        X: Packed<F>,
    {
        let mut result = self.negated.zeros_like();
        fill(&mut result);
        self.solver.divide(is_transposed, result.list_mut());
        result
    }

    fn tangent<F: Real>(&self, [da, db]: Tangents<F>) -> X
    where
        K: Solver<F>,
        X: Packed<F>,
    {
        self.divided(false, |sum| {
            add_scaled(sum.list_mut(), F::one(), db.unwrap_or_default());
            let (factors, da) = ([None, Some(self.negated.matrix())], square(self.negated, da));
            <Product>::push(factors, [da, None], sum.cells(), X::IS_STATIC);
        })
    }
}

/// The tangent of `A`.
#[inline(always)]
fn square<'a, F: Real, X: Packed<F>>(x: &X, entries: Option<&'a [F]>) -> Option<Matrix<'a, F>> {
    entries.map(|entries| Matrix::of(entries, [x.size()[0]; 2], X::ORDER))
}

/// Adds what the seed `y` gives to `A` in the product `A x`, and to `B`.
fn spread<F: Real, X: Packed<F>>(y: &X, x: &X, [left, right]: Sums<F>) {
    let left = left.map(|sum| Sum::adding(Cells::writing(sum, [x.size()[0]; 2], X::ORDER)));
    <Product>::pull(y.matrix(), [None, Some(x.matrix())], [left, None], X::IS_STATIC);
    add_scaled(right.unwrap_or_default(), F::one(), y.list());
}

impl<F: Real, K: Solver<F>, X: Packed<F>> Rule<F> for Solution<'_, K, X> {
    fn pull(&self, _: Sizes, seed: &[F], sums: Sums<F>) {
        spread(&self.divided(true, |y| y.list_mut().copy_from_slice(seed)), self.negated, sums);
    }

    fn push(&self, _: Sizes, tangents: Tangents<F>, result: &mut [F]) {
        add_scaled(result, F::one(), self.tangent(tangents).list());
    }

    fn curves(&self) -> bool {
        self.curves
    }

    fn hvp(&self, _: Sizes, seed: &[F], tangents: Tangents<F>, [left, right]: [&mut [F]; 2]) {
        let minus_y = self.divided(true, |y| add_scaled(y.list_mut(), -F::one(), seed));
        spread(&minus_y, &self.tangent(tangents), [Some(left), None]);
        if let da @ Some(_) = square(self.negated, tangents[0]) {
            let dy = self.divided(true, |dy| {
                let sums = [None, Some(Sum::adding(dy.cells()))];
                <Product>::pull(minus_y.matrix(), [da, None], sums, X::IS_STATIC);
            });
            spread(&dy, self.negated, [Some(left), Some(right)]);
        }
    }
}

/// A matrix by its inverse. It divides only matrices of its own size.
pub struct Inverse<M>(pub M);

impl<F: Real, M: Packed<F>> Solver<F> for Inverse<M> {
    fn divide(&self, is_transposed: bool, x: &mut [F]) {
        let inverse = if is_transposed { self.0.matrix().transposed() } else { self.0.matrix() };
        let product = self.0.product_like(inverse, Matrix::of(x, self.0.size(), M::ORDER));
        x.copy_from_slice(product.list());
    }
}
