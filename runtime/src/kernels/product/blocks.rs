//! The loops around tiles, which keep their operands in cache.

use super::panels::{Line, Panels};
use super::tile::HEIGHT;
use super::{Product, tile};
use crate::data::Real;
use crate::kernels::matrix::{Matrix, Order, spans};
use crate::kernels::simd::Simd;
use core::cell::Cell;

/// The terms in a packed block. A tile's rows of `a` stay in the first-level cache.
const DEPTH: usize = 256;
/// A packed block of `b` stays in the second-level cache, while every row of `a` passes over it.
const BLOCK_LINES: usize = 256 * 1024 / size_of::<Line>();
/// The rows of `a` that are copied at once, if their elements are far apart.
const BAND: usize = 8 * HEIGHT;
/// Room for a band. A tile's column takes at most a line.
const BAND_LINES: usize = BAND / HEIGHT * DEPTH;

/// The terms in a block on the stack. The widest tile has four lines in a row.
const STACK_DEPTH: usize = 64;
const STACK_LINES: usize = 4 * STACK_DEPTH;
/// The rows of a large `b` that are read side by side, few enough to be prefetched.
const STREAMS: usize = 16;
/// A matrix with this many elements is about the size of the first-level cache.
const CACHED: usize = 4096;
/// The side of a block of the output that is computed on the stack.
const SIDE: usize = 48;

thread_local! {
    /// Kept between products, since fresh pages cost more than packing does.
    static ROOM: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
}

pub fn release() {
    drop(ROOM.try_with(Cell::take));
}

/// Whether `b` is read often enough, and the operands are large enough, for a copy to be quicker.
#[inline(always)]
pub fn repay_packing(rows: usize, depth: usize, columns: usize) -> bool {
    rows > 2 * HEIGHT && (rows * depth).max(depth * columns).max(rows * columns) > CACHED
}

pub fn multiply_packed<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    // A thread that is ending may have no room left to lend.
    let mut room = ROOM.try_with(Cell::take).unwrap_or_default();
    room.resize(BLOCK_LINES + BAND_LINES, Line::UNWRITTEN);
    let (block_room, band_room) = room.split_at_mut(BLOCK_LINES);

    let width = tile::width::<F, S>();
    let depth = even_size(product.a.columns(), DEPTH);
    let most_panels = size_of_val(block_room) / (depth * width * size_of::<F>());
    let breadth = even_size(product.out.columns().div_ceil(width), most_panels) * width;
    for columns in spans(product.out.columns(), breadth) {
        for terms in spans(product.a.columns(), depth) {
            let block = product.columns(columns.clone()).terms(terms);
            let panels = Panels::pack(simd, &block.b, width, block_room);
            for rows in spans(block.out.rows(), BAND) {
                multiply_band(simd, block.rows(rows), &panels, band_room);
            }
        }
    }
    let _ = ROOM.try_with(|kept| kept.set(room));
}

/// The size that splits `length` into the fewest parts of at most `limit`, with no short last one.
fn even_size(length: usize, limit: usize) -> usize {
    length.div_ceil(length.div_ceil(limit))
}

fn multiply_band<F: Real, S: Simd<F>>(
    simd: S,
    band: Product<F>,
    panels: &Panels<F>,
    room: &mut [Line],
) {
    if band.a.has_contiguous_rows() || band.out.columns() <= tile::width::<F, S>() {
        return tile::multiply(simd, &band, panels);
    }
    // Elements that are a power of two apart would evict each other before the next panel.
    let copies = Panels::pack(simd, &band.a.transposed(), HEIGHT, room);
    for (index, rows) in spans(band.out.rows(), HEIGHT).enumerate() {
        let a = copies.get(index).transposed().slice_rows(0..rows.len());
        tile::multiply(simd, &Product { a, ..band.rows(rows) }, panels);
    }
}

/// Allocates nothing, and copies `b` only if a tile cannot read it where it is.
#[inline(always)]
pub fn multiply_in_place<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    let b = product.b;
    if !b.has_contiguous_rows() {
        multiply_on_stack(simd, product);
    } else if b.rows() * b.columns() > CACHED {
        multiply_streamed(simd, product);
    } else {
        tile::multiply(simd, product, &Panels::in_place(b, tile::width::<F, S>()));
    }
}

fn multiply_streamed<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    // Short rows are close enough together to be one stream.
    let depth = STREAMS.max(CACHED / product.b.columns());
    for terms in spans(product.b.rows(), depth) {
        let block = product.terms(terms);
        let done = if block.out.rows() == 1 { tile::multiply_row(simd, &block) } else { 0 };
        let rest = block.columns(done..block.out.columns());
        tile::multiply(simd, &rest, &Panels::in_place(rest.b, tile::width::<F, S>()));
    }
}

#[inline(never)]
fn multiply_on_stack<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    let mut room = [Line::UNWRITTEN; STACK_LINES];
    let breadth = size_of_val(&room) / (STACK_DEPTH * size_of::<F>());
    for columns in spans(product.out.columns(), breadth) {
        for terms in spans(product.b.rows(), STACK_DEPTH) {
            let block = product.columns(columns.clone()).terms(terms);
            let panels = Panels::pack(simd, &block.b, tile::width::<F, S>(), &mut room);
            tile::multiply(simd, &block, &panels);
        }
    }
}

/// For an output that is contiguous along neither axis.
#[inline(never)]
pub fn multiply_scattered<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    let mut room = [[F::zero(); SIDE]; SIDE];
    let sums = Matrix::writing(room.as_flattened_mut(), [SIDE; 2], Order::RowMajor);
    for columns in spans(product.out.columns(), SIDE) {
        for rows in spans(product.out.rows(), SIDE) {
            let out = sums.slice_rows(0..rows.len()).slice_columns(0..columns.len());
            let block = product.rows(rows).columns(columns.clone());
            Product { out, accumulate: false, ..block }.compute(simd);
            block.write_each(|row, column| out.at(row, column).get());
        }
    }
}
