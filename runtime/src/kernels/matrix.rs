//! Strided matrices. Each library's types describe their layout as one of these.

use core::cell::Cell;
use core::marker::PhantomData;
use core::ops::Range;

/// Rows and columns.
pub type Size = [usize; 2];

#[inline(always)]
pub fn count([rows, columns]: Size) -> usize {
    rows * columns
}

/// How the entries of a matrix lie in a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

/// A matrix that is written to.
pub type Cells<'a, F> = Matrix<'a, Cell<F>>;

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

impl<'a, F> Cells<'a, F> {
    /// As [`Matrix::of`].
    #[inline(always)]
    pub fn writing(list: &'a mut [F], size: Size, order: Order) -> Self {
        Matrix::of(Cell::from_mut(list).as_slice_of_cells(), size, order)
    }

    /// As [`Matrix::address`], for writing.
    #[inline(always)]
    pub fn target(self, row: usize, column: usize) -> *mut F {
        self.address(row, column).cast_mut().cast()
    }
}

impl<'a, T> Matrix<'a, T> {
    /// The one that `list` starts with.
    #[inline(always)]
    pub fn of(list: &'a [T], size @ [rows, columns]: Size, order: Order) -> Self {
        assert!(rows.checked_mul(columns).is_some_and(|count| count <= list.len()));
        let strides = if order == Order::RowMajor { [columns, 1] } else { [1, rows] };
        // SAFETY: the positions are the first of the list.
        unsafe { Self::from_parts(list.as_ptr(), size, strides.map(usize::cast_signed)) }
    }

    /// # Safety
    /// Every position within the shape must hold a `T` that may be borrowed for `'a`.
    #[inline(always)]
    pub unsafe fn from_parts(start: *const T, shape: [usize; 2], strides: [isize; 2]) -> Self {
        // An axis of one element counts as contiguous, whatever its stride.
        let down = if shape[0] == 1 { 1 } else { strides[0] };
        let across = if shape[1] == 1 { 1 } else { strides[1] };
        Self { start, shape, strides: [down, across], borrow: PhantomData }
    }

    /// # Safety
    /// `U` must be `T`, perhaps under another name.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Matrix<'a, U> {
        let Self { start, shape, strides, .. } = self;
        Matrix { start: start.cast(), shape, strides, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn size(self) -> Size {
        self.shape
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

    /// The elements in that order, if they lie so with no gaps.
    #[inline(always)]
    pub fn list(self, order: Order) -> Option<&'a [T]> {
        let this = if order == Order::RowMajor { self } else { self.transposed() };
        let ([rows, columns], [down, across]) = (this.shape, this.strides);
        if rows == 0 || columns == 0 {
            return Some(&[]);
        }
        let is_packed = (columns == 1 || across == 1) && (rows == 1 || down == columns as isize);
        // SAFETY: each of those addresses is a position within the shape.
        is_packed.then(|| unsafe { core::slice::from_raw_parts(self.start, rows * columns) })
    }

    /// Shows each position, in an order that suits the layout.
    #[inline(always)]
    pub fn for_positions(self, mut visit: impl FnMut(usize, usize)) {
        if self.strides[0].unsigned_abs() < self.strides[1].unsigned_abs() {
            for column in 0..self.columns() {
                (0..self.rows()).for_each(|row| visit(row, column));
            }
        } else {
            for row in 0..self.rows() {
                (0..self.columns()).for_each(|column| visit(row, column));
            }
        }
    }

    /// The elements in row-major order.
    pub fn iter(self) -> impl Iterator<Item = &'a T> {
        (0..self.rows()).flat_map(move |i| (0..self.columns()).map(move |j| self.at(i, j)))
    }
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

#[cfg(feature = "ndarray")]
impl<'a, T> From<ndarray::ArrayView2<'a, T>> for Matrix<'a, T> {
    #[inline(always)]
    fn from(view: ndarray::ArrayView2<'a, T>) -> Self {
        let strides = [view.strides()[0], view.strides()[1]];
        // SAFETY: the view lends its elements.
        unsafe { Self::from_parts(view.as_ptr(), view.dim().into(), strides) }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, F> From<ndarray::ArrayViewMut2<'a, F>> for Cells<'a, F> {
    #[inline(always)]
    fn from(mut view: ndarray::ArrayViewMut2<'a, F>) -> Self {
        let (size, strides) = (view.dim().into(), [view.strides()[0], view.strides()[1]]);
        // SAFETY: the view lends its elements exclusively, and `Cell<F>` is laid out as `F` is.
        unsafe { Self::from_parts(view.as_mut_ptr().cast(), size, strides) }
    }
}
