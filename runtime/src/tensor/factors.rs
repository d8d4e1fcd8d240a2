//! The LU and Cholesky factors of a square matrix.

use super::flat::{Buffer, matrix, matrix_mut, part};
use super::primitive::n;
use crate::arrays::contraction::contract;
use crate::data::Real;
use crate::rules::zeros::{add_scaled, over};
use ndarray::ArrayView2;

/// Takes `by` times row `from` of a matrix from its row `to`, in these columns. Values are
/// computed `PLAINLY`, and derivatives by the zero rule.
#[inline]
fn eliminate<F: Real, const PLAINLY: bool>(
    x: &mut [F],
    width: usize,
    [to, from]: [usize; 2],
    first: usize,
    by: F,
) {
    let columns = |row: usize| row * width + first..(row + 1) * width;
    let [to, from] = x.get_disjoint_mut([columns(to), columns(from)]).expect("the rows differ");
    match PLAINLY {
        true => to.iter_mut().zip(from).for_each(|(to, from)| *to = *to - by * *from),
        false => add_scaled(to, -by, from),
    }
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
fn substitute<F: Real, const PLAINLY: bool>(
    t: ArrayView2<F>,
    triangle: Triangle,
    has_diagonal: bool,
    x: &mut [F],
) {
    let (order, width) = (t.nrows(), x.len() / t.nrows().max(1));
    let row = |turn: usize| if triangle == Triangle::Lower { turn } else { order - 1 - turn };
    for (turn, to) in (0..order).map(row).enumerate() {
        (0..turn)
            .map(row)
            .for_each(|from| eliminate::<F, PLAINLY>(x, width, [to, from], 0, t[[to, from]]));
        if has_diagonal {
            let divided = |x: F| if PLAINLY { x / t[[to, to]] } else { over(x, t[[to, to]]) };
            x[to * width..][..width].iter_mut().for_each(|x| *x = divided(*x));
        }
    }
}

/// `P A = L U`
pub struct Factors<F: 'static> {
    /// `U`, and below it `L` without its diagonal of ones.
    pub both: Buffer<F>,
    /// The row that each in turn was swapped with.
    swaps: Vec<usize>,
}

impl<F: Real> Factors<F> {
    pub fn of(mut a: Buffer<F>, order: usize) -> Self {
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
                eliminate::<F, true>(&mut a, order, [row, k], k + 1, by);
            }
        }
        Factors { both: a, swaps }
    }

    pub fn solve_plainly(&self, x: &mut [F]) {
        self.solve_as::<true>(x);
    }

    pub fn solve(&self, x: &mut [F]) {
        self.solve_as::<false>(x);
    }

    fn solve_as<const PLAINLY: bool>(&self, x: &mut [F]) {
        let (order, width) = (self.swaps.len(), x.len() / self.swaps.len().max(1));
        let both = matrix(&self.both, 0, [order; 2]);
        self.swaps.iter().enumerate().for_each(|(k, &with)| swap_rows(x, width, k, with));
        substitute::<F, PLAINLY>(both, Triangle::Lower, false, x);
        substitute::<F, PLAINLY>(both, Triangle::Upper, true, x);
    }

    pub fn solve_transposed(&self, x: &mut [F]) {
        let (order, width) = (self.swaps.len(), x.len() / self.swaps.len().max(1));
        let both = matrix(&self.both, 0, [order; 2]);
        substitute::<F, false>(both.t(), Triangle::Lower, true, x);
        substitute::<F, false>(both.t(), Triangle::Upper, false, x);
        self.swaps.iter().enumerate().rev().for_each(|(k, &with)| swap_rows(x, width, k, with));
    }

    /// `scale A⁻ᵀ`
    pub fn inverse_transposed(&self, scale: F) -> Buffer<F> {
        let order = self.swaps.len();
        let mut x = Buffer::zeros(order * order);
        x.iter_mut().step_by(order + 1).for_each(|diagonal| *diagonal = scale);
        self.solve_transposed(&mut x);
        x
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

pub fn transpose<F>(a: &mut [F], order: usize) {
    each_pair(a, order, core::mem::swap);
}

pub fn lower_factor<F: Real>(mut a: Buffer<F>, order: usize) -> Buffer<F> {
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
pub fn pull_lower_factor<F: Real>(l: ArrayView2<F>, mut seed: Buffer<F>) -> Buffer<F> {
    let order = l.nrows();
    each_pair(&mut seed, order, |_, above| *above = F::zero());
    let mut da = Buffer::scratch(seed.len());
    contract(l.t(), matrix(&seed, 0, [order; 2]), matrix_mut(&mut da, 0, [order; 2]), false);
    each_pair(&mut da, order, |below, above| *above = *below);
    substitute::<F, false>(l.t(), Triangle::Upper, true, &mut da);
    transpose(&mut da, order);
    substitute::<F, false>(l.t(), Triangle::Upper, true, &mut da);
    each_pair(&mut da, order, |below, above| *above = *below);
    da.iter_mut().for_each(|d| *d *= n::<F>(0.5));
    da
}

/// `L` times the lower triangle of `L⁻¹ S L⁻ᵀ` with half its diagonal, where `S` is the mean of the
/// tangent and its transpose.
pub fn push_lower_factor<F: Real>(l: ArrayView2<F>, tangent: &[F]) -> Buffer<F> {
    let (order, mut inner) = (l.nrows(), Buffer::copy_of(tangent));
    substitute::<F, false>(l, Triangle::Lower, true, &mut inner);
    transpose(&mut inner, order);
    substitute::<F, false>(l, Triangle::Lower, true, &mut inner);
    each_pair(&mut inner, order, |low, high| (*low, *high) = (low.midpoint(*high), F::zero()));
    inner.iter_mut().step_by(order + 1).for_each(|diagonal| *diagonal *= n::<F>(0.5));
    let mut tl = Buffer::scratch(inner.len());
    contract(l, matrix(&inner, 0, [order; 2]), matrix_mut(&mut tl, 0, [order; 2]), false);
    tl
}
