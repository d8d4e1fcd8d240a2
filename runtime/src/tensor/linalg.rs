//! Batched products, and what comes of factoring a square matrix.

use super::broadcast::{Broadcast, common_shape};
use super::factors::{Factors, lower_factor, pull_lower_factor, push_lower_factor, transpose};
use super::flat::{Buffer, Flat, dim, elements, matrix, matrix_mut, size};
use super::notes::Adjoint;
use super::primitive::{Multiply, along, n, product_rule, times};
use crate::adjoint::cascade::add_pairwise;
use crate::arrays::{Rank, Tensor, contraction::contract};
use crate::data::Real;
use crate::kernels::multiply;
use ndarray::{Array, ArrayView2, DimMax};

primitive! {
    /// The matrix product over the last two axes: `[.., m, k]` by `[.., k, n]` is `[.., m, n]`. The
    /// axes before those broadcast.
    pub fn matmul<F: Real, D, E, O>(
        a: impl Tensor<Elem = F, Dim = D>,
        b: impl Tensor<Elem = F, Dim = E>,
    ) -> Array<F, O> where [D: DimMax<E, Output = O>] {
        value(y) {
            let (a, b) = (Flat::of(a), Flat::of(b));
            let plan = Products::new(a.shape(), b.shape());
            let y = plan.apply(&a, &b, multiply).shaped(dim(&plan.shape));
        }
        save(call) {
            let (plan, a, b) = (call.tape.own(plan), a.keep_for(1, call), b.keep_for(0, call));
        }
        pullback(seed => da, db) { plan.pull(&seed, [a, b], da, db) }
        push(ta, tb) { product_rule([a, b], [ta, tb], |a, b| plan.apply(a, b, contract)) }
        curve(seed, [ta, tb] => da, db) { plan.pull(&seed, [ta, tb], da, db) }
    }
}

struct Products {
    shape: Vec<usize>,
    /// Which matrix of each operand goes into each of the result.
    pairs: Vec<(usize, usize)>,
    left: [usize; 2],
    right: [usize; 2],
    result: [usize; 2],
}

impl Products {
    #[track_caller]
    fn new(a: &[usize], b: &[usize]) -> Self {
        match Self::fitting(a, b) {
            Some(plan) => plan,
            None => panic!("shapes {a:?} and {b:?} do not fit a matrix product"),
        }
    }

    fn fitting(a: &[usize], b: &[usize]) -> Option<Self> {
        let ((a, &[rows, inner]), (b, &right)) = (a.split_last_chunk()?, b.split_last_chunk()?);
        let batch = common_shape(a, b).filter(|_| inner == right[0])?;
        let shape = [&batch[..], &[rows, right[1]]].concat();
        let picks = |own| Broadcast::new(own, &batch).spread(&Vec::from_iter(0..size(own)));
        // One tall product is faster than many with the same right side.
        let (rows, pairs) = match size(b) {
            1 => (size(a) * rows, vec![(0, 0)]),
            _ => (rows, picks(a).iter().copied().zip(picks(b).iter().copied()).collect()),
        };
        Some(Products { shape, pairs, left: [rows, inner], right, result: [rows, right[1]] })
    }

    fn apply<F: Real>(&self, a: &[F], b: &[F], multiply: Multiply<F>) -> Buffer<F> {
        let mut y = Buffer::scratch(size(&self.shape));
        for (at, &(left, right)) in self.pairs.iter().enumerate() {
            let out = matrix_mut(&mut y, at, self.result);
            multiply(matrix(a, left, self.left), matrix(b, right, self.right), out, false);
        }
        y
    }

    fn pull<F: Real>(
        &self,
        seed: &[F],
        [a, b]: [&[F]; 2],
        da: Adjoint<F, impl Rank>,
        db: Adjoint<F, impl Rank>,
    ) {
        let (count, seed) = (self.pairs.len(), |at| matrix(seed, at, self.result));
        da.by(b).add(|da| {
            add_pairwise(da, count, size(&self.left), |at, da| {
                let (left, right) = self.pairs[at];
                let sum = matrix_mut(da, left, self.left);
                contract(seed(at), matrix(b, right, self.right).t(), sum, true);
            })
        });
        db.by(a).add(|db| {
            add_pairwise(db, count, size(&self.right), |at, db| {
                let (left, right) = self.pairs[at];
                let sum = matrix_mut(db, right, self.right);
                contract(matrix(a, left, self.left).t(), seed(at), sum, true);
            })
        });
    }
}

primitive! {
    /// The `x` for which `a.dot(&x)` is `b`, a vector or a matrix, by elimination with partial
    /// pivoting. A pivot of zero gives infinities or NaN.
    pub fn solve<F: Real, D, E>(
        a: impl Tensor<Elem = F, Dim = D>,
        b: impl Tensor<Elem = F, Dim = E>,
    ) -> Array<F, E> {
        value(x) {
            let (a, b) = (Flat::of(a), Flat::of(b));
            let order = order_of(a.shape());
            assert!(
                b.shape().len() <= 2 && b.shape().starts_with(&[order]),
                "a right side of shape {:?} does not fit a matrix of shape {:?}",
                b.shape(),
                a.shape()
            );
            let (shape, factors) = (b.dim(), Factors::of(a.into_buffer(), order));
            let mut x = b.into_buffer();
            factors.solve_plainly(&mut x);
            let x = x.shaped(shape);
        }
        save(call) {
            let (factors, shape) = (call.tape.own(factors), [order, x.len() / order.max(1)]);
            let x = if call.wants(0) { call.tape.snapshot(elements(&x)) } else { &[] };
        }
        pullback(mut seed => da, db) {
            if !is_zero(&seed) {
                factors.solve_transposed(&mut seed);
                da.add(|da| subtract(da, matrix(&seed, 0, shape), matrix(x, 0, shape).t()));
                db.give(|| seed);
            }
        }
        push(ta, tb) { push_solution(factors, x, shape, [ta, tb]) }
        curve(mut seed, [ta, tb] => da, db) {
            if !is_zero(&seed) && [ta, tb].iter().any(|it| !is_zero(it)) {
                factors.solve_transposed(&mut seed);
                let (weights, mut change) = (matrix(&seed, 0, shape), Buffer::zeros(seed.len()));
                if !ta.is_empty() {
                    subtract(&mut change, matrix(ta, 0, [order; 2]).t(), weights);
                    factors.solve_transposed(&mut change);
                }
                da.add(|da| {
                    let tx = push_solution(factors, x, shape, [ta, tb]);
                    subtract(da, weights, matrix(&tx, 0, shape).t());
                    subtract(da, matrix(&change, 0, shape), matrix(x, 0, shape).t());
                });
                db.give(|| change);
            }
        }
    }
}

/// `A⁻¹ (tb - ta x)`
fn push_solution<F: Real>(
    factors: &Factors<F>,
    x: &[F],
    shape: [usize; 2],
    [ta, tb]: [&[F]; 2],
) -> Buffer<F> {
    let mut tx = Buffer::padded(tb, size(&shape));
    if !is_zero(ta) {
        subtract(&mut tx, matrix(ta, 0, [shape[0]; 2]), matrix(x, 0, shape));
    }
    if !is_zero(&tx) {
        factors.solve(&mut tx);
    }
    tx
}

/// Takes the product of `a` and `b` from `sum`.
fn subtract<F: Real>(sum: &mut [F], a: ArrayView2<F>, b: ArrayView2<F>) {
    let negated = Buffer::collect(a.iter().map(|&it| -it));
    let sum = matrix_mut(sum, 0, [a.nrows(), b.ncols()]);
    contract(matrix(&negated, 0, a.dim().into()), b, sum, true);
}

primitive! {
    /// The logarithm of the absolute value of the determinant, which is −∞ for a singular matrix.
    #[doc(alias = "slogdet")]
    pub fn logdet<F: Real, D>(a: impl Tensor<Elem = F, Dim = D>) -> F {
        value(y) {
            let a = Flat::of(a);
            let order = order_of(a.shape());
            let factors = Factors::of(a.into_buffer(), order);
            let pivots = factors.both.iter().step_by(order + 1);
            let y = n(pivots.map(|pivot| pivot.abs().widened().ln()).sum());
        }
        save(call) { let factors = call.tape.own(factors); }
        pullback(seed => da) { da.give(|| factors.inverse_transposed(seed)) }
        push(ta) { along(ta, &factors.inverse_transposed(F::one())) }
        curve(seed, [ta] => da) {
            if !is_zero(ta) {
                let mut term = Buffer::collect(ta.iter().map(|&t| times(t, -seed)));
                factors.solve(&mut term);
                transpose(&mut term, order);
                factors.solve_transposed(&mut term);
                da.give(|| term);
            }
        }
    }
}

primitive! {
    /// The lower triangular `l` for which `l.dot(&l.t())` is the mean of `a` and its transpose, so
    /// the gradient is symmetric. If that mean is not positive definite, the result holds NaN.
    pub fn cholesky<F: Real, D>(a: impl Tensor<Elem = F, Dim = D>) -> Array<F, D> {
        value(l) {
            let a = Flat::of(a);
            let (shape, order) = (a.dim(), order_of(a.shape()));
            let l = lower_factor(a.into_buffer(), order).shaped(shape);
        }
        save(call) { let l = call.tape.snapshot(elements(&l)); }
        pullback(seed => da) {
            if !is_zero(&seed) {
                da.give(|| pull_lower_factor(matrix(l, 0, [order; 2]), seed));
            }
        }
        push(ta) {
            let l = matrix(l, 0, [order; 2]);
            if is_zero(ta) { Buffer::empty() } else { push_lower_factor(l, ta) }
        }
        curve(seed, [ta] => da) {
            // The gradient `G` is the symmetric matrix for which `2 G L` has the seed's lower half.
            if !is_zero(&seed) && !is_zero(ta) {
                let (l, shape) = (matrix(l, 0, [order; 2]), [order; 2]);
                let (gradient, tl) = (pull_lower_factor(l, seed), push_lower_factor(l, ta));
                let mut rest = Buffer::zeros(tl.len());
                subtract(&mut rest, matrix(&gradient, 0, shape), matrix(&tl, 0, shape));
                rest.iter_mut().for_each(|it| *it *= n::<F>(2.0));
                da.give(|| pull_lower_factor(l, rest));
            }
        }
    }
}

#[track_caller]
fn order_of(shape: &[usize]) -> usize {
    match *shape {
        [rows, columns] if rows == columns => rows,
        _ => panic!("shape {shape:?} is not that of a square matrix"),
    }
}

fn is_zero<F: Real>(seed: &[F]) -> bool {
    seed.iter().all(F::is_zero)
}
