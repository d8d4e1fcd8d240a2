//! Batched products, and what comes of factoring a square matrix.

use super::broadcast::{Broadcast, common_shape};
use super::flat::{Buffer, Flat, dim, elements, matrix, matrix_mut, part, size};
use super::primitive::n;
use crate::arrays::Tensor;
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
            let mut y = Buffer::scratch(size(&plan.shape));
            for (at, &(left, right)) in plan.pairs.iter().enumerate() {
                let out = matrix_mut(&mut y, at, plan.result);
                multiply(matrix(&a, left, plan.left), matrix(&b, right, plan.right), out, false);
            }
            let y = y.shaped(dim(&plan.shape));
        }
        save(call) {
            let (plan, a, b) = (call.tape.own(plan), a.keep_for(1, call), b.keep_for(0, call));
        }
        pullback(seed => da, db) {
            let seeds = || (0..).map(|at| matrix(&seed, at, plan.result));
            da.add(|da| plan.pairs.iter().zip(seeds()).for_each(|(&(left, right), seed)| {
                let sum = matrix_mut(da, left, plan.left);
                multiply(seed, matrix(b, right, plan.right).t(), sum, true);
            }));
            db.add(|db| plan.pairs.iter().zip(seeds()).for_each(|(&(left, right), seed)| {
                let sum = matrix_mut(db, right, plan.right);
                multiply(matrix(a, left, plan.left).t(), seed, sum, true);
            }));
        }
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
            factors.solve(&mut x);
            let x = x.shaped(shape);
        }
        save(call) {
            let (factors, shape) = (call.tape.own(factors), [order, x.len() / order.max(1)]);
            let x = if call.wants(0) { call.tape.snapshot(elements(&x)) } else { &[] };
        }
        pullback(mut seed => da, db) {
            if !is_zero(&seed) {
                factors.solve_transposed(&mut seed);
                da.add(|da| {
                    let negated = Buffer::collect(seed.iter().map(|&d| -d));
                    let da = matrix_mut(da, 0, [order; 2]);
                    multiply(matrix(&negated, 0, shape), matrix(x, 0, shape).t(), da, true);
                });
                db.give(|| seed);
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
            let factors = Factors::of(a.into_buffer(), order);
            let pivots = factors.both.iter().step_by(order + 1);
            let y = n(pivots.map(|pivot| pivot.abs().widened().ln()).sum());
        }
        save(call) { let factors = call.tape.own(factors); }
        pullback(seed => da) {
            da.give(|| {
                let mut da = Buffer::zeros(order * order);
                da.iter_mut().step_by(order + 1).for_each(|diagonal| *diagonal = seed);
                factors.solve_transposed(&mut da);
                da
            })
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

/// Takes `by` times row `from` of a matrix from its row `to`, in these columns.
#[inline]
fn eliminate<F: Real>(x: &mut [F], width: usize, [to, from]: [usize; 2], first: usize, by: F) {
    let columns = |row: usize| row * width + first..(row + 1) * width;
    let [to, from] = x.get_disjoint_mut([columns(to), columns(from)]).expect("the rows differ");
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *to - by * *from);
}

fn swap_rows<F>(x: &mut [F], width: usize, a: usize, b: usize) {
    (0..width).for_each(|column| x.swap(a * width + column, b * width + column));
}

#[derive(Clone, Copy, PartialEq)]
enum Triangle {
    Lower,
    Upper,
}

/// Solves in place by one triangle of `t`, whose diagonal is either its own or ones.
fn substitute<F: Real>(t: ArrayView2<F>, triangle: Triangle, has_diagonal: bool, x: &mut [F]) {
    let (order, width) = (t.nrows(), x.len() / t.nrows().max(1));
    let row = |turn: usize| if triangle == Triangle::Lower { turn } else { order - 1 - turn };
    for (turn, to) in (0..order).map(row).enumerate() {
        (0..turn).map(row).for_each(|from| eliminate(x, width, [to, from], 0, t[[to, from]]));
        if has_diagonal {
            x[to * width..][..width].iter_mut().for_each(|x| *x = *x / t[[to, to]]);
        }
    }
}

/// `P A = L U`
struct Factors<F: 'static> {
    /// `U`, and below it `L` without its diagonal of ones.
    both: Buffer<F>,
    /// The row that each in turn was swapped with.
    swaps: Vec<usize>,
}

impl<F: Real> Factors<F> {
    fn of(mut a: Buffer<F>, order: usize) -> Self {
        let mut swaps = Vec::with_capacity(order);
        for k in 0..order {
            let size = |row: usize| a[row * order + k].abs();
            swaps.push(
                (k..order).fold(k, |best, row| if size(row) > size(best) { row } else { best }),
            );
            swap_rows(&mut a, order, k, swaps[k]);
            let pivot = a[k * order + k];
            for row in (k + 1..order).filter(|_| !pivot.is_zero()) {
                let by = a[row * order + k] / pivot;
                a[row * order + k] = by;
                eliminate(&mut a, order, [row, k], k + 1, by);
            }
        }
        Factors { both: a, swaps }
    }

    fn solve(&self, x: &mut [F]) {
        let (order, width) = (self.swaps.len(), x.len() / self.swaps.len().max(1));
        let both = matrix(&self.both, 0, [order; 2]);
        self.swaps.iter().enumerate().for_each(|(k, &with)| swap_rows(x, width, k, with));
        substitute(both, Triangle::Lower, false, x);
        substitute(both, Triangle::Upper, true, x);
    }

    fn solve_transposed(&self, x: &mut [F]) {
        let (order, width) = (self.swaps.len(), x.len() / self.swaps.len().max(1));
        let both = matrix(&self.both, 0, [order; 2]);
        substitute(both.t(), Triangle::Lower, true, x);
        substitute(both.t(), Triangle::Upper, false, x);
        self.swaps.iter().enumerate().rev().for_each(|(k, &with)| swap_rows(x, width, k, with));
    }
}

/// Passes each entry below the diagonal with its mirror image.
fn each_pair<F>(a: &mut [F], order: usize, visit: impl Fn(&mut F, &mut F)) {
    for (i, j) in (0..order).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let [below, above] =
            a.get_disjoint_mut([i * order + j, j * order + i]).expect("they differ");
        visit(below, above);
    }
}

fn lower_factor<F: Real>(mut a: Buffer<F>, order: usize) -> Buffer<F> {
    each_pair(&mut a, order, |below, above| (*below, *above) = (below.midpoint(*above), F::zero()));
    for (i, j) in (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let known = part(&a, i, order)[..j].iter().zip(part(&a, j, order));
        let rest = known.fold(a[i * order + j], |rest, (&left, &right)| rest - left * right);
        a[i * order + j] = match i == j {
            true if rest > F::zero() => rest.sqrt(),
            true => F::nan(),
            false => rest / a[j * order + j],
        };
    }
    a
}

/// `L⁻ᵀ S L⁻¹ / 2`, where `S` is symmetric and has the lower triangle of `Lᵀ seed`.
fn pull_lower_factor<F: Real>(l: ArrayView2<F>, mut seed: Buffer<F>) -> Buffer<F> {
    let order = l.nrows();
    each_pair(&mut seed, order, |_, above| *above = F::zero());
    let mut da = Buffer::scratch(seed.len());
    multiply(l.t(), matrix(&seed, 0, [order; 2]), matrix_mut(&mut da, 0, [order; 2]), false);
    each_pair(&mut da, order, |below, above| *above = *below);
    substitute(l.t(), Triangle::Upper, true, &mut da);
    each_pair(&mut da, order, core::mem::swap);
    substitute(l.t(), Triangle::Upper, true, &mut da);
    each_pair(&mut da, order, |below, above| *above = *below);
    da.iter_mut().for_each(|d| *d *= n::<F>(0.5));
    da
}
