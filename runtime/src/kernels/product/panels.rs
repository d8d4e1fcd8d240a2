//! A matrix as panels: strips of a few columns, with contiguous rows. They are either read where
//! they are, or packed, so that the rows of each follow each other in memory.

use crate::data::Real;
use crate::kernels::matrix::{Matrix, spans};
use crate::kernels::simd::{MAX_LANES, Simd};
use crate::tape::prefetch;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// Room for panels comes in cache lines, so that no vector straddles two.
#[repr(align(64))]
#[derive(Clone, Copy)]
pub struct Line(#[expect(dead_code, reason = "read as floats")] MaybeUninit<[u8; 64]>);

impl Line {
    pub const UNWRITTEN: Self = Self(MaybeUninit::uninit());
}

/// Rows are copied this many at a time, while as many more are prefetched.
const STRIP: usize = 8;

#[derive(Clone, Copy)]
pub struct Panels<'a, F> {
    start: *const F,
    rows: usize,
    /// Of all the panels together. Packed ones are padded with zeros to whole vectors.
    columns: usize,
    width: usize,
    row_stride: isize,
    panel_stride: usize,
    borrow: PhantomData<&'a F>,
}

impl<'a, F: Real> Panels<'a, F> {
    #[inline(always)]
    pub fn in_place(source: Matrix<'a, F>, width: usize) -> Self {
        assert!(source.has_contiguous_rows());
        let (start, rows, columns) = (source.address(0, 0), source.rows(), source.columns());
        let row_stride = source.row_stride();
        Self { start, rows, columns, width, row_stride, panel_stride: width, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn pack<S: Simd<F>>(
        simd: S,
        source: &Matrix<F>,
        width: usize,
        room: &'a mut [Line],
    ) -> Self {
        let (rows, pitch) = (source.rows(), width.next_multiple_of(S::LANES));
        let (whole, rest) = (source.columns() / width, source.columns() % width);
        let panel_stride = rows * pitch;
        let count = whole + usize::from(rest > 0);
        assert!(count * panel_stride * size_of::<F>() <= size_of_val(room));
        let start = room.as_mut_ptr().cast();
        Packer { start, width, pitch, panel_stride }.fill(simd, source);
        let columns = whole * width + rest.next_multiple_of(S::LANES).min(width);
        let row_stride = pitch as isize;
        Self { start, rows, columns, width, row_stride, panel_stride, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn get(&self, panel: usize) -> Matrix<'a, F> {
        assert!(panel * self.width < self.columns);
        let shape = [self.rows, self.width.min(self.columns - panel * self.width)];
        let start = self.start.wrapping_add(panel * self.panel_stride);
        // SAFETY: these are columns of the source, or else `pack` wrote them.
        unsafe { Matrix::from_parts(start, shape, [self.row_stride, 1]) }
    }
}

/// Room, as `pack` asserted, for `pitch` floats in each row of each panel of its source.
#[derive(Clone, Copy)]
struct Packer<F> {
    start: *mut F,
    width: usize,
    pitch: usize,
    panel_stride: usize,
}

impl<F: Real> Packer<F> {
    fn fill<S: Simd<F>>(&self, simd: S, source: &Matrix<F>) {
        if source.has_contiguous_rows() {
            simd.run(
                #[inline(always)]
                move || self.copy(simd, *source),
            );
        } else if source.has_contiguous_columns() {
            simd.run(
                #[inline(always)]
                move || self.transpose(simd, *source),
            );
        } else {
            self.gather::<S>(*source);
        }
    }

    #[inline(always)]
    fn address(self, panel: usize, row: usize, column: usize) -> *mut F {
        self.start.wrapping_add(panel * self.panel_stride + row * self.pitch + column)
    }

    #[inline(always)]
    fn copy<S: Simd<F>>(self, simd: S, source: Matrix<F>) {
        for rows in spans(source.rows(), STRIP) {
            for (panel, columns) in spans(source.columns(), self.width).enumerate() {
                // A block's rows end before the processor has learnt to follow them.
                (0..STRIP).for_each(|row| prefetch(source.address(rows.end + row, columns.start)));
                for lanes in spans(columns.len(), S::LANES) {
                    let part = source.slice_rows(rows.clone()).slice_columns(columns.clone());
                    let vectors = load_rows(simd, part.slice_columns(lanes.clone()), STRIP);
                    let to = self.address(panel, rows.start, lanes.start);
                    // SAFETY: the panel has these rows, each with room for the whole vector.
                    unsafe { self.store_rows(simd, to, &vectors[..STRIP], rows.len()) };
                }
            }
        }
    }

    #[inline(always)]
    fn transpose<S: Simd<F>>(self, simd: S, source: Matrix<F>) {
        for (panel, columns) in spans(source.columns(), self.width).enumerate() {
            for lanes in spans(columns.len(), S::LANES) {
                let part = source.slice_columns(columns.clone()).slice_columns(lanes.clone());
                for rows in spans(source.rows(), S::LANES) {
                    let square = part.slice_rows(rows.clone()).transposed();
                    let vectors = transposed(simd, load_rows(simd, square, S::LANES));
                    let to = self.address(panel, rows.start, lanes.start);
                    // SAFETY: the panel has these rows, each with room for the whole vector.
                    unsafe { self.store_rows(simd, to, &vectors[..S::LANES], rows.len()) };
                }
            }
        }
    }

    fn gather<S: Simd<F>>(self, source: Matrix<F>) {
        for (panel, columns) in spans(source.columns(), self.width).enumerate() {
            let source = source.slice_columns(columns);
            for row in 0..source.rows() {
                for i in 0..source.columns().next_multiple_of(S::LANES) {
                    let value = if i < source.columns() { *source.at(row, i) } else { F::zero() };
                    // SAFETY: the panel's row has room for its padding.
                    unsafe { self.address(panel, row, i).write(value) };
                }
            }
        }
    }

    /// # Safety
    /// There must be room for a vector in each of `count` rows from `to` on.
    #[inline(always)]
    unsafe fn store_rows<S: Simd<F>>(
        self,
        simd: S,
        to: *mut F,
        vectors: &[S::Vector],
        count: usize,
    ) {
        for (row, &vector) in vectors.iter().enumerate() {
            if row < count {
                // SAFETY: the caller vouches for this row.
                unsafe { simd.store(to.add(row * self.pitch), vector) };
            }
        }
    }
}

/// A vector from each of the first `limit` rows, and zeros where the matrix ends. With a constant
/// limit, they stay in registers.
#[inline(always)]
fn load_rows<F: Real, S: Simd<F>>(
    simd: S,
    matrix: Matrix<F>,
    limit: usize,
) -> [S::Vector; MAX_LANES] {
    assert!(matrix.has_contiguous_rows() && matrix.columns() <= S::LANES);
    let mut vectors = [simd.splat(F::zero()); MAX_LANES];
    for (row, vector) in vectors[..limit].iter_mut().enumerate() {
        if row < matrix.rows() {
            // SAFETY: the matrix has this row, which is contiguous and fits in a vector.
            *vector = unsafe { simd.load_some(matrix.address(row, 0), matrix.columns()) };
        }
    }
    vectors
}

/// Each perfect shuffle moves one bit of an element's row into its column, and one back.
#[inline(always)]
fn transposed<F: Real, S: Simd<F>>(
    simd: S,
    mut square: [S::Vector; MAX_LANES],
) -> [S::Vector; MAX_LANES] {
    let half = S::LANES / 2;
    for _ in 0..S::LANES.ilog2() {
        let before = square;
        for i in 0..half {
            [square[2 * i], square[2 * i + 1]] = simd.interleave(before[i], before[half + i]);
        }
    }
    square
}
