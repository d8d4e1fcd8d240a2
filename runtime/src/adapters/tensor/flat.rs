//! Arrays as slices in row-major order, so that one kernel serves all ranks and layouts.

use crate::adapters::arrays::{Tensor, adjoint, pool};
use crate::data::{Real, Tangent};
pub use crate::dense::buffer::Buffer;
use crate::kernels::matrix::{Cells, Matrix, Order, Size};
use crate::linear::twins::call::Call;
use core::mem;
use core::ops::Deref;
use ndarray::{Array, Dimension};

/// Up to this many bytes, a copy on the tape is cheaper than the allocation that a move takes.
const LARGEST_COPIED: usize = 2048;

impl<A: Copy> Buffer<A> {
    #[inline]
    pub fn shaped<D: Dimension>(mut self, shape: D) -> Array<A, D> {
        pool::shaped(shape, mem::take(&mut self))
    }

    #[inline]
    pub fn keep(self, call: Call<'_>) -> &[A] {
        match size_of_val(&self[..]) {
            ..=LARGEST_COPIED => keep_copy(&self, call),
            _ => call.tape.own(self),
        }
    }
}

/// An argument's elements, which are copied only if they are not in row-major order.
pub struct Flat<T: Tensor<Elem: 'static>> {
    shape: T::Dim,
    elements: Result<Buffer<T::Elem>, T>,
}

impl<T: Tensor<Elem: Tangent + Copy>> Flat<T> {
    #[inline]
    pub fn of(x: T) -> Self {
        let shape = x.as_array().raw_dim();
        let elements = match x.try_owned() {
            Ok(owned) => Ok(Buffer::from(adjoint::into_list(owned))),
            Err(x) if x.as_array().is_standard_layout() => Err(x),
            Err(x) => Ok(Buffer::from(pool::list(x.as_array()))),
        };
        Flat { shape, elements }
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.shape.slice()
    }

    #[inline]
    pub fn dim(&self) -> T::Dim {
        self.shape.clone()
    }

    /// The same argument, with its elements rearranged.
    pub fn with(self, elements: Buffer<T::Elem>) -> Self {
        Flat { shape: self.shape, elements: Ok(elements) }
    }

    #[inline]
    pub fn into_buffer(self) -> Buffer<T::Elem> {
        self.elements.unwrap_or_else(|x| Buffer::from(pool::list(x.as_array())))
    }
}

impl<T: Tensor<Elem: Real>> Flat<T> {
    #[inline]
    pub fn keep(self, call: Call<'_>) -> &[T::Elem] {
        match self.elements {
            Ok(buffer) => buffer.keep(call),
            Err(_) => call.tape.snapshot(&self),
        }
    }

    /// Empty unless the argument at `position`, whose gradient needs it, is wanted.
    pub fn keep_for(self, position: usize, call: Call<'_>) -> &[T::Elem] {
        if call.wants(position) { self.keep(call) } else { &[] }
    }
}

impl<T: Tensor<Elem: 'static>> Deref for Flat<T> {
    type Target = [T::Elem];

    #[inline]
    fn deref(&self) -> &[T::Elem] {
        match &self.elements {
            Ok(buffer) => buffer,
            Err(x) => x.as_array().as_slice().expect("its layout is standard"),
        }
    }
}

#[inline]
pub fn keep_copy<'t, A: Copy>(items: &[A], call: Call<'t>) -> &'t [A] {
    call.tape.reserve(items.len()).write_copy_of_slice(items)
}

/// The elements of a result that nothing has rearranged.
#[inline]
pub fn elements<A, D: Dimension>(result: &Array<A, D>) -> &[A] {
    result.as_slice().expect("results have the standard layout")
}

/// For a shape whose rank is known to be that of `D`.
pub fn dim<D: Dimension>(shape: &[usize]) -> D {
    let mut dim = D::zeros(shape.len());
    dim.slice_mut().copy_from_slice(shape);
    dim
}

pub fn size(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// As `chunks_exact`, but an empty list may have rows of no length.
#[inline]
pub fn rows<A>(list: &[A], length: usize) -> core::slice::ChunksExact<'_, A> {
    list.chunks_exact(length.max(1))
}

#[inline]
pub fn rows_mut<A>(list: &mut [A], length: usize) -> core::slice::ChunksExactMut<'_, A> {
    list.chunks_exact_mut(length.max(1))
}

/// Part `at` of a list of parts that each have this length.
#[inline]
pub fn part<A>(list: &[A], at: usize, length: usize) -> &[A] {
    &list[at * length..][..length]
}

#[inline]
pub fn part_mut<A>(list: &mut [A], at: usize, length: usize) -> &mut [A] {
    &mut list[at * length..][..length]
}

/// As [`part`], in a list of matrices.
#[inline]
pub fn matrix<A>(list: &[A], at: usize, shape: Size) -> Matrix<'_, A> {
    Matrix::of(part(list, at, size(&shape)), shape, Order::RowMajor)
}

#[inline]
pub fn matrix_mut<A>(list: &mut [A], at: usize, shape: Size) -> Cells<'_, A> {
    Cells::writing(part_mut(list, at, size(&shape)), shape, Order::RowMajor)
}
