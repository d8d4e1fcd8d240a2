//! One row times contiguous columns. Vectors run along the sums here, and not across them.

use super::Product;
use super::panels::{Line, Panels};
use crate::data::Real;
use crate::kernels::matrix::spans;
use crate::kernels::simd::Simd;

/// The independent sums that a loop keeps, to hide the latency of an addition.
const SUMS: usize = 4;
/// Room on the stack for part of a row that is not contiguous.
const LINES: usize = 64;

pub fn multiply<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    let Product { a, b, .. } = *product;
    if a.has_contiguous_rows() && b.has_contiguous_columns() {
        contiguous(simd, product);
    } else if b.columns() == 1 {
        strided(product);
    } else {
        let mut room = [Line::UNWRITTEN; LINES];
        let length = size_of_val(&room) / size_of::<F>();
        for terms in spans(a.columns(), length) {
            let part = product.terms(terms);
            let copy = Panels::pack(simd, &part.a, length, &mut room).get(0);
            contiguous(simd, &Product { a: copy.slice_columns(0..part.a.columns()), ..part });
        }
    }
}

fn contiguous<F: Real, S: Simd<F>>(simd: S, product: &Product<F>) {
    simd.run(
        #[inline(always)]
        move || {
            let columns = product.out.columns();
            for group in 0..columns / SUMS {
                dots::<F, S, SUMS, 2>(simd, product, group * SUMS);
            }
            for column in columns - columns % SUMS..columns {
                dots::<F, S, 1, SUMS>(simd, product, column);
            }
        },
    )
}

/// Computes `COLUMNS` entries from `first` on, each in `WAYS` partial sums.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "plain loops unroll, and are quicker unoptimised")]
fn dots<F: Real, S: Simd<F>, const COLUMNS: usize, const WAYS: usize>(
    simd: S,
    product: &Product<F>,
    first: usize,
) {
    let product = product.columns(first..first + COLUMNS);
    let Product { a, b, .. } = product;
    let depth = a.columns();
    assert!(a.rows() == 1 && b.rows() == depth);
    assert!(a.has_contiguous_rows() && b.has_contiguous_columns());

    let mut sums = [[simd.splat(F::zero()); WAYS]; COLUMNS];
    let mut term = 0;
    while term + WAYS * S::LANES <= depth {
        for way in 0..WAYS {
            for column in 0..COLUMNS {
                // SAFETY: as asserted, both are contiguous, and a whole vector is left of each.
                let (x, y) =
                    unsafe { (simd.load(a.address(0, term)), simd.load(b.address(term, column))) };
                sums[column][way] = simd.mul_add(x, y, sums[column][way]);
            }
            term += S::LANES;
        }
    }
    while term < depth {
        let count = S::LANES.min(depth - term);
        for column in 0..COLUMNS {
            let (x, y) = (a.address(0, term), b.address(term, column));
            // SAFETY: as asserted, both are contiguous, and `count` floats are left of each.
            let (x, y) = unsafe { (simd.load_first(x, count), simd.load_first(y, count)) };
            sums[column][0] = simd.mul_add(x, y, sums[column][0]);
        }
        term += count;
    }
    for column in 0..COLUMNS {
        let mut total = sums[column][0];
        for way in 1..WAYS {
            total = simd.add(total, sums[column][way]);
        }
        product.write(0, column, simd.sum(total));
    }
}

/// A single dot product, whose elements are read once and so are not worth copying.
fn strided<F: Real>(product: &Product<F>) {
    let Product { a, b, .. } = *product;
    let term = |i| *a.at(0, i) * *b.at(i, 0);
    let depth = a.columns();
    let mut sums = [F::zero(); SUMS];
    for group in 0..depth / SUMS {
        for (way, sum) in sums.iter_mut().enumerate() {
            *sum += term(group * SUMS + way);
        }
    }
    let rest = (depth - depth % SUMS..depth).map(term);
    product.write(0, 0, sums.into_iter().chain(rest).fold(F::zero(), |total, x| total + x));
}
