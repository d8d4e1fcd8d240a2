//! Work along some axes, as work on contiguous rows.

use super::flat::{Buffer, Flat, size};
use crate::adapters::arrays::{Tensor, pool};
use crate::data::Real;
use ndarray::ArrayViewD;

/// A reordering of axes.
pub struct Permutation {
    pub shape: Vec<usize>,
    pub order: Vec<usize>,
}

impl Permutation {
    pub fn apply<F: Real>(&self, list: &[F]) -> Buffer<F> {
        let view = ArrayViewD::from_shape(&self.shape[..], list).expect("the list has this shape");
        pool::list(&view.permuted_axes(&self.order[..])).into()
    }

    pub fn inverse(&self) -> Self {
        let mut order = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(to, &from)| order[from] = to);
        Permutation { shape: self.order.iter().map(|&from| self.shape[from]).collect(), order }
    }
}

/// A lane is the elements whose indices differ only on the marked axes.
pub struct Lanes {
    pub length: usize,
    pub count: usize,
    /// Puts the marked axes last. `None` if they are.
    moves: Option<Permutation>,
}

impl Lanes {
    pub fn new(shape: &[usize], marks: &[bool]) -> Self {
        let axes = |marked: bool| (0..shape.len()).filter(move |&axis| marks[axis] == marked);
        let order = axes(false).chain(axes(true));
        let stays = order.clone().filter(|&axis| shape[axis] != 1).is_sorted() || size(shape) == 0;
        Lanes {
            length: axes(true).map(|axis| shape[axis]).product(),
            count: axes(false).map(|axis| shape[axis]).product(),
            moves: (!stays).then(|| Permutation { shape: shape.to_vec(), order: order.collect() }),
        }
    }

    /// With each lane as a row. `None` if that is how they lie.
    pub fn moved<F: Real>(&self, list: &[F]) -> Option<Buffer<F>> {
        self.moves.as_ref().map(|moves| moves.apply(list))
    }

    pub fn rows_of<T: Tensor<Elem: Real>>(&self, x: Flat<T>) -> Flat<T> {
        match self.moved(&x) {
            Some(rows) => x.with(rows),
            None => x,
        }
    }

    /// Lets `change` see each lane as a row.
    pub fn in_rows<F: Real>(&self, list: Buffer<F>, change: impl FnOnce(&mut [F])) -> Buffer<F> {
        let mut rows = self.to_rows(list);
        change(&mut rows);
        self.restore(rows)
    }

    pub fn to_rows<F: Real>(&self, list: Buffer<F>) -> Buffer<F> {
        self.moved(&list).unwrap_or(list)
    }

    pub fn restore<F: Real>(&self, rows: Buffer<F>) -> Buffer<F> {
        self.moves.as_ref().map(|moves| moves.inverse().apply(&rows)).unwrap_or(rows)
    }
}

/// A fold in any order. Its steps do not wait for one another, so it vectorises.
#[inline(always)]
pub fn fold<F: Real>(row: &[F], start: F, step: impl Fn(F, F) -> F, join: impl Fn(F, F) -> F) -> F {
    let (groups, rest) = row.as_chunks::<8>();
    let mut parts = [start; 8];
    for group in groups {
        parts.iter_mut().zip(group).for_each(|(part, &x)| *part = step(*part, x));
    }
    let [a, b, c, d, e, f, g, h] = parts;
    let joined = join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)));
    rest.iter().fold(joined, |so_far, &x| step(so_far, x))
}

/// The sum of `term` over a row.
#[inline(always)]
pub fn sum_of<F: Real>(row: &[F], term: impl Fn(F) -> F) -> F {
    // In blocks, so that a long row of `f32` keeps its digits.
    let block = |block| fold(block, F::zero(), |sum, x| sum + term(x), |a, b| a + b).widened();
    F::from_widened(row.chunks(1024).map(block).fold(0.0, |sum, block| sum + block))
}
