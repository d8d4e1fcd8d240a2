//! The matrices in which a rule keeps its intermediate results.

use super::buffer::Buffer;
use super::contraction::{Sum, contract};
use crate::data::Real;
use crate::data::zeros::add_scaled;
use crate::kernels::matrix::{Cells, Matrix, Order, Size};

/// A matrix that owns its entries. A rule that holds one takes all its lists in the same order.
pub trait Packed<F: Real>: Sized + 'static {
    const ORDER: Order;
    /// Its size is part of its type, and it allocates nothing.
    const IS_STATIC: bool;

    fn size(&self) -> Size;
    fn list(&self) -> &[F];
    fn list_mut(&mut self) -> &mut [F];
    /// Of the same size.
    fn zeros_like(&self) -> Self;

    /// Of the same size.
    #[inline]
    fn with_entries(&self, entries: &[F]) -> Self {
        let mut copy = self.zeros_like();
        copy.list_mut().copy_from_slice(entries);
        copy
    }

    #[inline(always)]
    fn matrix(&self) -> Matrix<'_, F> {
        Matrix::of(self.list(), self.size(), Self::ORDER)
    }

    #[inline(always)]
    fn cells(&mut self) -> Cells<'_, F> {
        let size = self.size();
        Cells::writing(self.list_mut(), size, Self::ORDER)
    }

    /// `a b`, which has the same size.
    #[inline]
    fn product_like(&self, a: Matrix<F>, b: Matrix<F>) -> Self {
        let mut product = self.zeros_like();
        contract(a, b, Sum { cells: product.cells(), adds: false }, Self::IS_STATIC);
        product
    }

    #[inline]
    fn minus(mut self, other: &Self) -> Self {
        add_scaled(self.list_mut(), -F::one(), other.list());
        self
    }

    /// Of a square, changes each entry on or below the diagonal together with its mirror image.
    #[inline]
    fn map_pairs(mut self, change: impl Fn([F; 2], bool) -> [F; 2]) -> Self {
        let cells = self.cells();
        for i in 0..cells.rows() {
            for j in 0..=i {
                let [below, above] = change([cells.at(i, j).get(), cells.at(j, i).get()], i == j);
                cells.at(j, i).set(above);
                cells.at(i, j).set(below);
            }
        }
        self
    }

    /// Of a square.
    #[inline]
    fn transposed(self) -> Self {
        self.map_pairs(|[below, above], _| [above, below])
    }
}

/// One of any size, from the pool.
pub struct Rows<F: 'static>(pub Buffer<F>, pub Size);

impl<F: Real> Packed<F> for Rows<F> {
    const ORDER: Order = Order::RowMajor;
    const IS_STATIC: bool = false;

    fn size(&self) -> Size {
        self.1
    }

    fn list(&self) -> &[F] {
        &self.0
    }

    fn list_mut(&mut self) -> &mut [F] {
        &mut self.0
    }

    fn zeros_like(&self) -> Self {
        Rows(Buffer::zeros(self.0.len()), self.1)
    }
}
