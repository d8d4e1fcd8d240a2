//! Strided matrices that cost less to slice than ndarray's views.

use core::cell::Cell;
use core::marker::PhantomData;
use core::ops::Range;
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2};

/// Every position within the shape holds a `T` that is borrowed for `'a`. An output holds `Cell`s.
pub struct Matrix<'a, T> {
    start: *const T,
    shape: [usize; 2],
    strides: [isize; 2],
    borrow: PhantomData<&'a T>,
}

impl<T> Copy for Matrix<'_, T> {}

impl<T> Clone for Matrix<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, F> Matrix<'a, Cell<F>> {
    #[inline(always)]
    pub fn writing(mut view: ArrayViewMut2<'a, F>) -> Self {
        let (shape, strides) = (view.dim().into(), strides(&view));
        // SAFETY: the view lends its elements exclusively, and `Cell<F>` is laid out as `F` is.
        unsafe { Self::from_parts(view.as_mut_ptr().cast(), shape, strides) }
    }

    /// As [`Matrix::address`], for writing.
    #[inline(always)]
    pub fn target(self, row: usize, column: usize) -> *mut F {
        self.address(row, column).cast_mut().cast()
    }
}

impl<'a, T> Matrix<'a, T> {
    #[inline(always)]
    pub fn reading(view: ArrayView2<'a, T>) -> Self {
        let strides = strides(&view);
        // SAFETY: the view lends its elements.
        unsafe { Self::from_parts(view.as_ptr(), view.dim().into(), strides) }
    }

    /// # Safety
    /// Every position within the shape must hold a `T` that may be borrowed for `'a`.
    #[inline(always)]
    pub unsafe fn from_parts(start: *const T, shape: [usize; 2], strides: [isize; 2]) -> Self {
        Self { start, shape, strides, borrow: PhantomData }
    }

    /// # Safety
    /// `U` must be `T`, perhaps under another name.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Matrix<'a, U> {
        let Self { start, shape, strides, .. } = self;
        Matrix { start: start.cast(), shape, strides, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn rows(self) -> usize {
        self.shape[0]
    }

    #[inline(always)]
    pub fn columns(self) -> usize {
        self.shape[1]
    }

    #[inline(always)]
    pub fn row_stride(self) -> isize {
        self.strides[0]
    }

    #[inline(always)]
    pub fn has_contiguous_rows(self) -> bool {
        self.strides[1] == 1
    }

    #[inline(always)]
    pub fn has_contiguous_columns(self) -> bool {
        self.strides[0] == 1
    }

    /// This matrix if it has these strides, which the optimiser may then take as constants.
    #[inline(always)]
    pub fn with_strides(self, strides: [isize; 2]) -> Option<Self> {
        (self.strides[0] == strides[0] && self.strides[1] == strides[1])
            .then_some(Self { strides, ..self })
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let (shape, strides) = ([self.shape[1], self.shape[0]], [self.strides[1], self.strides[0]]);
        Self { shape, strides, ..self }
    }

    #[inline(always)]
    pub fn slice_rows(self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows());
        let shape = [rows.end - rows.start, self.columns()];
        Self { start: self.address(rows.start, 0), shape, ..self }
    }

    #[inline(always)]
    pub fn slice_columns(self, columns: Range<usize>) -> Self {
        self.transposed().slice_rows(columns).transposed()
    }

    /// Where an element is, if it is within the shape.
    #[inline(always)]
    pub fn address(self, row: usize, column: usize) -> *const T {
        let offset = row as isize * self.strides[0] + column as isize * self.strides[1];
        self.start.wrapping_offset(offset)
    }

    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> &'a T {
        assert!(row < self.rows() && column < self.columns());
        // SAFETY: the position is within the shape.
        unsafe { &*self.address(row, column) }
    }
}

/// An axis of one element counts as contiguous, whatever its stride.
#[inline(always)]
fn strides<T>(array: &ArrayRef2<T>) -> [isize; 2] {
    let stride = |axis: usize| if array.shape()[axis] == 1 { 1 } else { array.strides()[axis] };
    [stride(0), stride(1)]
}

/// Splits `0..length` into ranges of `size`, and a shorter last one.
#[inline(always)]
pub fn spans(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    // `step_by` would divide, which shows on tiny matrices.
    let mut end = 0;
    core::iter::from_fn(move || {
        let start = end;
        end = length.min(start + size);
        (start < length).then_some(start..end)
    })
}
