//! Products. Each is a sum of terms `value[o] += weight * left[i] * right[j]`, and each of its
//! derivatives is that sum with one of the three as its target.

use super::dense::count;
use super::linear::for_cells;
use super::lists::{Factor, add_product};
use super::rule::Sizes;
use crate::data::Real;
use crate::rules::zeros::{add_scaled, dot, times};

pub const VALUE: usize = 0;
pub const LEFT: usize = 1;
pub const RIGHT: usize = 2;

pub trait Form: Copy {
    /// Adds to the entries of `TARGET`, given those of the other two in their order. It may allocate
    /// only if some size `is_dynamic`.
    fn contract<const TARGET: usize, F: Real>(
        sizes: Sizes,
        is_dynamic: bool,
        given: [&[F]; 2],
        sum: &mut [F],
    );

    /// Shows the positions of each term in the value and in the two operands.
    fn terms(sizes: Sizes, visit: impl FnMut([usize; 3]));
}

/// Each term gives its positions in the value and in the two operands, and its weight.
macro_rules! forms {
    ($($Name:ident for $k:ident in $range:expr => $([$at:expr, $weight:expr]),+;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $Name;

        impl Form for $Name {
            #[inline(always)]
            fn contract<const TARGET: usize, F: Real>(_: Sizes, _: bool, [x, y]: [&[F]; 2], sum: &mut [F]) {
                let [first, second] = [[LEFT, RIGHT], [VALUE, RIGHT], [VALUE, LEFT]][TARGET];
                for $k in $range {$(
                    sum[$at[TARGET]] += F::from_widened($weight) * times(x[$at[first]], y[$at[second]]);
                )+}
            }

            fn terms(_: Sizes, mut visit: impl FnMut([usize; 3])) {
                for $k in $range {
                    $(visit($at);)+
                }
            }
        }
    )*};
}

forms! {
    Perp for k in 0..2 => [[0, k, 1 - k], [1.0, -1.0][k]];
    Cross for k in 0..3 => [[k, (k + 1) % 3, (k + 2) % 3], 1.0], [[k, (k + 2) % 3, (k + 1) % 3], -1.0];
}

#[derive(Clone, Copy)]
pub struct Dot;

impl Form for Dot {
    #[inline(always)]
    fn contract<const TARGET: usize, F: Real>(_: Sizes, _: bool, [x, y]: [&[F]; 2], sum: &mut [F]) {
        match TARGET {
            VALUE => sum[0] += dot(x, y),
            _ => add_scaled(sum, x[0], y),
        }
    }

    fn terms(sizes: Sizes, visit: impl FnMut([usize; 3])) {
        (0..count(sizes[LEFT])).map(|k| [0, k, k]).for_each(visit);
    }
}

#[derive(Clone, Copy)]
pub struct Kronecker;

impl Form for Kronecker {
    #[inline]
    fn contract<const TARGET: usize, F: Real>(
        sizes: Sizes,
        _: bool,
        [x, y]: [&[F]; 2],
        sum: &mut [F],
    ) {
        let [first, second] = [[LEFT, RIGHT], [VALUE, RIGHT], [VALUE, LEFT]][TARGET];
        Self::terms(sizes, |at| sum[at[TARGET]] += times(x[at[first]], y[at[second]]));
    }

    #[inline]
    fn terms([value, left, right]: Sizes, mut visit: impl FnMut([usize; 3])) {
        for_cells(left, |i, j| {
            let corner = i * right[0] + j * right[1] * value[0];
            for_cells(right, |k, l| {
                visit([corner + k + l * value[0], i + j * left[0], k + l * right[0]])
            });
        });
    }
}

/// The product of matrices, of which the left may be transposed first.
#[derive(Clone, Copy)]
pub struct Product<const TRANSPOSES: bool = false>;

impl<const TRANSPOSES: bool> Form for Product<TRANSPOSES> {
    #[inline(always)]
    fn contract<const TARGET: usize, F: Real>(
        sizes: Sizes,
        is_dynamic: bool,
        [x, y]: [&[F]; 2],
        sum: &mut [F],
    ) {
        let [value, left, right] = sizes;
        let (first, second, size) = match TARGET {
            VALUE => (Factor(x, left, TRANSPOSES), Factor(y, right, false), value),
            LEFT if TRANSPOSES => (Factor(y, right, false), Factor(x, value, true), left),
            LEFT => (Factor(x, value, false), Factor(y, right, true), left),
            _ => (Factor(y, left, !TRANSPOSES), Factor(x, value, false), right),
        };
        add_product(sum, size, [first, second], is_dynamic);
    }

    fn terms([[rows, columns], _, [inner, _]]: Sizes, mut visit: impl FnMut([usize; 3])) {
        for (i, j) in (0..columns).flat_map(|j| (0..rows).map(move |i| (i, j))) {
            for k in 0..inner {
                let left = if TRANSPOSES { k + i * inner } else { i + k * rows };
                visit([i + j * rows, left, k + j * inner]);
            }
        }
    }
}
