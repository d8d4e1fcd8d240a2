//! The innermost loops: tiles of the output, summed in registers.

#![expect(clippy::needless_range_loop, reason = "plain loops unroll, and are quicker unoptimised")]

use super::Product;
use super::panels::Panels;
use crate::data::Real;
use crate::kernels::matrix::Matrix;
use crate::kernels::simd::Simd;
use crate::tape::prefetch;

/// The most rows in a tile.
pub const HEIGHT: usize = 6;
/// The vectors in a tile of a lone row, enough to hide the latency of an addition.
const ROW_VECTORS: usize = 8;
const UNROLLED: usize = 4;

/// The most columns in a tile. Its sums take three quarters of the registers, which leaves enough
/// for a row of `b` and an element of `a`.
#[inline(always)]
pub fn width<F: Real, S: Simd<F>>() -> usize {
    S::REGISTERS / 8 * S::LANES
}

/// Computes a product whose output has contiguous rows. It reads `b` from `panels`, of [`width`].
#[inline(always)]
pub fn multiply<F: Real, S: Simd<F>>(simd: S, product: &Product<F>, panels: &Panels<F>) {
    let mut row = 0;
    loop {
        row += match product.out.rows() - row {
            0 => return,
            1 => strip::<F, S, 1>(simd, product, panels, row),
            2 | 3 => strip::<F, S, 2>(simd, product, panels, row),
            // Two rows alone have too few sums to hide the latency of an addition.
            4 | 5 | 8 => strip::<F, S, 4>(simd, product, panels, row),
            _ => strip::<F, S, HEIGHT>(simd, product, panels, row),
        };
    }
}

/// Computes as much of a lone row as fills wide tiles, and returns the number of columns done.
#[inline(always)]
pub fn multiply_row<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) -> usize {
    let width = ROW_VECTORS * S::LANES;
    let count = product.out.columns() / width;
    simd.run(
        #[inline(always)]
        move || {
            for index in 0..count {
                let part = product.rows(0..1).columns(index * width..(index + 1) * width);
                tile::<F, S, 1, ROW_VECTORS>(simd, part);
            }
        },
    );
    count * width
}

/// Computes `ROWS` rows from `first` on, and returns that number.
#[inline(always)]
fn strip<F: Real, S: Simd<F>, const ROWS: usize>(
    simd: S,
    product: &Product<F>,
    panels: &Panels<F>,
    first: usize,
) -> usize {
    simd.run(
        #[inline(always)]
        move || {
            let (strip, width) = (product.rows(first..first + ROWS), width::<F, S>());
            let (whole, rest) = (strip.out.columns() / width, strip.out.columns() % width);
            for index in 0..whole {
                let out = strip.out.slice_columns(index * width..(index + 1) * width);
                let b = panels.get(index).slice_columns(0..width);
                narrowest_tile::<F, S, ROWS>(simd, Product { b, out, ..strip });
            }
            if rest > 0 {
                let out = strip.out.slice_columns(whole * width..whole * width + rest);
                narrowest_tile::<F, S, ROWS>(simd, Product { b: panels.get(whole), out, ..strip });
            }
        },
    );
    ROWS
}

// Unoptimised code would give each copy of each tile its own part of one huge frame.
#[cfg_attr(not(debug_assertions), inline(always))]
fn narrowest_tile<F: Real, S: Simd<F>, const ROWS: usize>(simd: S, product: Product<F>) {
    match product.out.columns().div_ceil(S::LANES) {
        1 => tile::<F, S, ROWS, 1>(simd, product),
        2 => tile::<F, S, ROWS, 2>(simd, product),
        3 if const { S::REGISTERS >= 32 } => tile::<F, S, ROWS, 3>(simd, product),
        4 if const { S::REGISTERS >= 32 } => tile::<F, S, ROWS, 4>(simd, product),
        _ => unreachable!("a panel is no wider than a tile"),
    }
}

#[inline(always)]
fn tile<F: Real, S: Simd<F>, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    Product { a, b, out, accumulate }: Product<F>,
) {
    assert!(out.rows() == ROWS);
    let out_lanes = lanes::<_, VECTORS>(out, S::LANES);
    // A large output is not in cache, and has the time of the sums to get there.
    if const { ROWS == HEIGHT } {
        for row in 0..ROWS {
            for v in 0..VECTORS {
                prefetch(out.address(row, v * S::LANES + out_lanes[v] - 1));
            }
        }
    }
    let mut sums = sums::<F, S, ROWS, VECTORS>(simd, a, b);
    // Every load comes before the first store, which it might otherwise wait for.
    if accumulate {
        for row in 0..ROWS {
            for v in 0..VECTORS {
                let from = out.target(row, 0).wrapping_add(v * S::LANES);
                // SAFETY: as asserted, `out` has this row, and `lanes` found these floats in it.
                let held = unsafe { simd.load_some(from, out_lanes[v]) };
                sums[row][v] = simd.add(sums[row][v], held);
            }
        }
    }
    for row in 0..ROWS {
        for v in 0..VECTORS {
            let to = out.target(row, 0).wrapping_add(v * S::LANES);
            // SAFETY: as for the load, and they are in cells.
            unsafe { simd.store_some(to, out_lanes[v], sums[row][v]) };
        }
    }
}

#[inline(always)]
fn sums<F: Real, S: Simd<F>, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    mut a: Matrix<F>,
    mut b: Matrix<F>,
) -> [[S::Vector; VECTORS]; ROWS] {
    let mut sums = [[simd.splat(F::zero()); VECTORS]; ROWS];
    // Large products spend their time in full tiles on packed panels. With their strides as
    // constants, an unrolled loop has almost no addresses to compute.
    if const { ROWS == HEIGHT && VECTORS == S::REGISTERS / 8 }
        && let Some(packed) = b.with_strides([width::<F, S>() as isize, 1])
    {
        let done = if let Some(a) = a.with_strides([a.row_stride(), 1]) {
            add_groups::<F, S, ROWS, VECTORS, UNROLLED>(simd, &mut sums, a, packed)
        } else if let Some(a) = a.with_strides([1, HEIGHT.next_multiple_of(S::LANES) as isize]) {
            add_groups::<F, S, ROWS, VECTORS, UNROLLED>(simd, &mut sums, a, packed)
        } else {
            0
        };
        (a, b) = (a.slice_columns(done..a.columns()), b.slice_rows(done..b.rows()));
    }
    add_groups::<F, S, ROWS, VECTORS, 1>(simd, &mut sums, a, b);
    sums
}

/// Adds the terms of `a b` that make up whole groups, and returns their number.
#[inline(always)]
fn add_groups<F: Real, S: Simd<F>, const ROWS: usize, const VECTORS: usize, const GROUP: usize>(
    simd: S,
    sums: &mut [[S::Vector; VECTORS]; ROWS],
    a: Matrix<F>,
    b: Matrix<F>,
) -> usize {
    assert!(a.rows() == ROWS && a.columns() == b.rows());
    let lanes = lanes::<_, VECTORS>(b, S::LANES);
    let groups = a.columns() / GROUP;
    for group in 0..groups {
        for i in 0..GROUP {
            let term = group * GROUP + i;
            let mut right = [simd.splat(F::zero()); VECTORS];
            for v in 0..VECTORS {
                // SAFETY: as asserted, `b` has this row, and `lanes` found these floats in it.
                right[v] =
                    unsafe { simd.load_some(b.address(term, 0).add(v * S::LANES), lanes[v]) };
            }
            for row in 0..ROWS {
                // SAFETY: as asserted, the position is within `a`.
                let left = simd.splat(unsafe { *a.address(row, term) });
                for v in 0..VECTORS {
                    sums[row][v] = simd.mul_add(left, right[v], sums[row][v]);
                }
            }
        }
    }
    groups * GROUP
}

/// How many floats each of the first vectors in a row holds. All but the last are whole.
#[inline(always)]
fn lanes<T, const VECTORS: usize>(matrix: Matrix<T>, whole: usize) -> [usize; VECTORS] {
    assert!(matrix.has_contiguous_rows() && matrix.columns() > (VECTORS - 1) * whole);
    let mut lanes = [whole; VECTORS];
    lanes[VECTORS - 1] = whole.min(matrix.columns() - (VECTORS - 1) * whole);
    lanes
}
