//! Batched products, and what comes of factoring a square matrix.

use super::broadcast::{Broadcast, common_shape};
use super::flat::{Buffer, Flat, dim, elements, matrix, matrix_mut, size};
use super::notes::Adjoint;
use super::primitive::n;
use crate::adapters::arrays::{Rank, Tensor};
use crate::data::Real;
use crate::data::cascade::add_pairwise;
use crate::dense::cholesky::{Lower, factor};
use crate::dense::contraction::Sum;
use crate::dense::forms::{Factors, Form, Product};
use crate::dense::invariants::{Logarithm, Scalar};
use crate::dense::lu::Lu;
use crate::dense::packed::{Packed, Rows};
use crate::dense::rule::{Rule, Sizes, Tangents};
use crate::dense::solution::Solution;
use crate::dense::triangular::Solver;
use crate::kernels::multiply;
use ndarray::{Array, DimMax};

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
            let y = plan.value(&a, &b).shaped(dim(&plan.shape));
        }
        save(call) {
            let (plan, a, b) = (call.tape.own(plan), a.keep_for(1, call), b.keep_for(0, call));
        }
        pullback(seed => da, db) { plan.pull(&seed, [a, b], da, db) }
        push(ta, tb) { plan.push([a, b], [ta, tb]) }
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

    fn value<F: Real>(&self, a: &[F], b: &[F]) -> Buffer<F> {
        let mut y = Buffer::scratch(size(&self.shape));
        for (at, &(left, right)) in self.pairs.iter().enumerate() {
            let out = matrix_mut(&mut y, at, self.result);
            multiply(matrix(a, left, self.left), matrix(b, right, self.right), out, false);
        }
        y
    }

    /// Those of one matrix of the result. An empty list has none.
    fn factors<'a, F>(&self, [a, b]: [&'a [F]; 2], at: usize) -> Factors<'a, F> {
        let (left, right) = self.pairs[at];
        [(a, left, self.left), (b, right, self.right)]
            .map(|(list, at, size)| (!list.is_empty()).then(|| matrix(list, at, size)))
    }

    fn push<F: Real>(&self, factors: [&[F]; 2], tangents: [&[F]; 2]) -> Buffer<F> {
        let mut ty = Buffer::zeros(size(&self.shape));
        for at in 0..self.pairs.len() {
            let result = matrix_mut(&mut ty, at, self.result);
            <Product>::push(self.factors(factors, at), self.factors(tangents, at), result, false);
        }
        ty
    }

    fn pull<F: Real>(
        &self,
        seed: &[F],
        [a, b]: [&[F]; 2],
        da: Adjoint<F, impl Rank>,
        db: Adjoint<F, impl Rank>,
    ) {
        let add = |side: usize, shape: [usize; 2], sum: &mut [F]| {
            add_pairwise(sum, self.pairs.len(), size(&shape), |at, sum| {
                let (mut sums, pair) = ([None, None], <[usize; 2]>::from(self.pairs[at]));
                sums[side] = Some(Sum::adding(matrix_mut(sum, pair[side], shape)));
                <Product>::pull(
                    matrix(seed, at, self.result),
                    self.factors([a, b], at),
                    sums,
                    false,
                );
            })
        };
        da.by(b).add(|da| add(0, self.left, da));
        db.by(a).add(|db| add(1, self.right, db));
    }
}

/// The rules below hold their own.
const SIZES: Sizes = [[0; 2]; 3];

fn tangents<F: Real>(lists: [&[F]; 2]) -> Tangents<'_, F> {
    lists.map(|list| (!is_zero(list)).then_some(list))
}

/// What `add` adds to two lists of these lengths.
fn terms<F: Real>(lengths: [usize; 2], add: impl FnOnce([&mut [F]; 2])) -> [Buffer<F>; 2] {
    let [mut left, mut right] = lengths.map(Buffer::zeros);
    add([&mut left, &mut right]);
    [left, right]
}

/// As [`terms`], for one list.
fn term<F: Real>(length: usize, add: impl FnOnce(&mut [F])) -> Buffer<F> {
    let [term, _] = terms([length, 0], |[sum, _]| add(sum));
    term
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
            let (shape, factors) = (b.dim(), Lu::of(a.into_buffer(), order));
            let mut x = b.into_buffer();
            factors.solve_plainly(&mut x);
            let x = x.shaped(shape);
        }
        save(call) {
            let solution = Rows(Buffer::copy_of(elements(&x)), [order, x.len() / order.max(1)]);
            let (rule, lengths) = (Solution::new(factors, solution, true, call.tape), [order * order, x.len()]);
        }
        pullback(seed => da, db) {
            if !is_zero(&seed) {
                let by_b = term(lengths[1], |db| match da.is_wanted() {
                    true => da.add(|da| rule.pull(SIZES, &seed, [Some(da), Some(db)])),
                    false => rule.pull(SIZES, &seed, [None, Some(db)]),
                });
                db.give(|| by_b);
            }
        }
        push(ta, tb) {
            match tangents([ta, tb]) {
                [None, None] => Buffer::empty(),
                given => term(lengths[1], |tx| rule.push(SIZES, given, tx)),
            }
        }
        curve(seed, [ta, tb] => da, db) {
            if !is_zero(&seed) && [ta, tb].iter().any(|it| !is_zero(it)) {
                let [by_a, by_b] = terms(lengths, |sums| rule.hvp(SIZES, &seed, tangents([ta, tb]), sums));
                da.give(|| by_a);
                db.give(|| by_b);
            }
        }
    }
}

primitive! {
    /// The logarithm of the absolute value of the determinant, which is −∞ for a singular matrix.
    #[doc(alias = "slogdet")]
    pub fn logdet<F: Real, D>(a: impl Tensor<Elem = F, Dim = D>) -> F {
        value(y) {
            let a = Flat::of(a);
            let order = order_of(a.shape());
            let factors = Lu::of(a.into_buffer(), order);
            let y = n(factors.pivots().map(|pivot| pivot.abs().widened().ln()).sum());
        }
        save(call) {
            let (count, mut inverse) = (order * order, Buffer::zeros(order * order));
            inverse.iter_mut().step_by(order + 1).for_each(|diagonal| *diagonal = F::one());
            factors.divide(true, &mut inverse);
            let rule = Scalar::new(Logarithm(Rows(inverse, [order; 2])), call.tape);
        }
        pullback(seed => da) { da.add(|da| rule.pull(SIZES, &[seed], [Some(da), None])) }
        push(ta) { term(1, |ty| rule.push(SIZES, [Some(ta), None], ty))[0] }
        curve(seed, [ta] => da) {
            da.give(|| term(count, |da| rule.hvp(SIZES, &[seed], tangents([ta, &[]]), [da, &mut []])));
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
            let lower = |[mean, _]: [F; 2], _| [mean, F::zero()];
            let Rows(mut l, _) = Rows(symmetric(a.into_buffer(), order), [order; 2]).map_pairs(lower);
            factor(&mut l, order);
            let l = l.shaped(shape);
        }
        save(call) {
            let rule = Lower(call.tape.own(Rows(Buffer::copy_of(elements(&l)), [order; 2])));
            let count = order * order;
        }
        pullback(seed => da) {
            if !is_zero(&seed) {
                da.give(|| symmetric(term(count, |da| rule.pull(SIZES, &seed, [Some(da), None])), order));
            }
        }
        push(ta) {
            let ta = symmetric(Buffer::copy_of(ta), order);
            term(count, |tl| rule.push(SIZES, tangents([&ta, &[]]), tl))
        }
        curve(seed, [ta] => da) {
            if !is_zero(&seed) && !is_zero(ta) {
                let ta = symmetric(Buffer::copy_of(ta), order);
                let by_a = term(count, |da| rule.hvp(SIZES, &seed, [Some(&ta), None], [da, &mut []]));
                da.give(|| symmetric(by_a, order));
            }
        }
    }
}

/// The mean of a square and its transpose. That map is its own transpose.
fn symmetric<F: Real>(a: Buffer<F>, order: usize) -> Buffer<F> {
    Rows(a, [order; 2]).map_pairs(|[below, above], _| [below.midpoint(above); 2]).0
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
