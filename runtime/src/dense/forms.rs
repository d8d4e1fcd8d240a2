//! Products. Each is a sum of terms `value[o] += weight * left[i] * right[j]`, and each of its
//! derivatives is that sum with one of the three as its target.
//!
//! Complex factors, and their tangents, are given as their conjugates.

use super::contraction::{Sum, contract};
use super::element::Element;
use crate::data::cascade::total;
use crate::kernels::matrix::{Cells, Matrix, Size, count};
use core::hint::cold_path;

pub const VALUE: usize = 0;
pub const LEFT: usize = 1;
pub const RIGHT: usize = 2;

/// The left factor and the right one, or their tangents. `None` gives no term.
pub type Factors<'a, A> = [Option<Matrix<'a, A>>; 2];

pub trait Form: Copy {
    /// Gives `TARGET` its terms, from the other two in their order.
    fn contract<const TARGET: usize, A: Element>(
        given: [Matrix<A>; 2],
        sum: Sum<A>,
        is_static: bool,
    );

    /// Shows where each term is in the value and in the two operands, in column-major order.
    fn terms(sizes: [Size; 3], visit: impl FnMut([usize; 3]));

    /// The size in which it takes a matrix that has no gaps.
    #[inline(always)]
    fn size(size: Size) -> Size {
        size
    }

    /// With the tangents for factors, this gives the terms of second order.
    #[inline(always)]
    fn pull<A: Element>(
        seed: Matrix<A>,
        [a, b]: Factors<A>,
        [left, right]: [Option<Sum<A>>; 2],
        is_static: bool,
    ) {
        if let (Some(b), Some(left)) = (b, left) {
            Self::contract::<LEFT, A>([seed, b], left, is_static);
        }
        if let (Some(a), Some(right)) = (a, right) {
            Self::contract::<RIGHT, A>([seed, a], right, is_static);
        }
    }

    /// Adds the tangent of the value.
    #[inline(always)]
    fn push<A: Element>(
        [a, b]: Factors<A>,
        [da, db]: Factors<A>,
        result: Cells<A>,
        is_static: bool,
    ) {
        if let (Some(da), Some(b)) = (da, b) {
            Self::contract::<VALUE, A>([da, b], Sum::adding(result), is_static);
        }
        if let (Some(a), Some(db)) = (a, db) {
            Self::contract::<VALUE, A>([a, db], Sum::adding(result), is_static);
        }
    }
}

/// The product of matrices, of which the left may be transposed first.
#[derive(Clone, Copy)]
pub struct Product<const TRANSPOSES: bool = false>;

impl<const TRANSPOSES: bool> Form for Product<TRANSPOSES> {
    #[inline(always)]
    fn contract<const TARGET: usize, A: Element>(
        [x, y]: [Matrix<A>; 2],
        sum: Sum<A>,
        is_static: bool,
    ) {
        let (a, b) = match TARGET {
            VALUE => (if TRANSPOSES { x.transposed() } else { x }, y),
            LEFT if TRANSPOSES => (y, x.transposed()),
            LEFT => (x, y.transposed()),
            _ => (if TRANSPOSES { y } else { y.transposed() }, x),
        };
        contract(a, b, sum, is_static);
    }

    fn terms([[rows, columns], _, [inner, _]]: [Size; 3], mut visit: impl FnMut([usize; 3])) {
        for (i, j) in (0..columns).flat_map(|j| (0..rows).map(move |i| (i, j))) {
            for k in 0..inner {
                let left = if TRANSPOSES { k + i * inner } else { i + k * rows };
                visit([i + j * rows, left, k + j * inner]);
            }
        }
    }
}

/// Of all the entries of each operand, as a column.
#[derive(Clone, Copy)]
pub struct Dot;

impl Form for Dot {
    #[inline(always)]
    fn contract<const TARGET: usize, A: Element>(
        given: [Matrix<A>; 2],
        sum: Sum<A>,
        is_static: bool,
    ) {
        Product::<true>::contract::<TARGET, A>(given, sum, is_static);
    }

    fn terms(sizes: [Size; 3], visit: impl FnMut([usize; 3])) {
        Product::<true>::terms(sizes.map(Self::size), visit);
    }

    #[inline(always)]
    fn size(size: Size) -> Size {
        [count(size), 1]
    }
}

/// Products of vectors. Each term gives its positions in the value and in the two operands, and
/// its sign.
macro_rules! signed {
    ($($Name:ident for $k:ident in $range:expr => $([$at:expr, $is_positive:expr]),+;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $Name;

        impl Form for $Name {
            #[inline(always)]
            fn contract<const TARGET: usize, A: Element>([x, y]: [Matrix<A>; 2], sum: Sum<A>, _: bool) {
                #[inline(always)]
                fn terms<const TARGET: usize, A: Element>([x, y]: [Matrix<A>; 2], is_plain: bool) -> [A; 3] {
                    let [first, second] = [[LEFT, RIGHT], [VALUE, RIGHT], [VALUE, LEFT]][TARGET];
                    let mut all = [A::lazy_zero(); 3];
                    for $k in $range {$(
                        let (a, b) = (*x.at($at[first], 0), *y.at($at[second], 0));
                        let term = if is_plain { a * b } else { a.times(b) };
                        all[$at[TARGET]] = all[$at[TARGET]] + if $is_positive { term } else { -term };
                    )+}
                    all
                }
                let mut all = terms::<TARGET, A>([x, y], true);
                if !(all[0] + all[1] + all[2]).is_finite_scalar() {
                    cold_path();
                    all = terms::<TARGET, A>([x, y], false);
                }
                for at in 0..sum.cells.rows() {
                    sum.take(sum.cells.at(at, 0), all[at]);
                }
            }

            fn terms(_: [Size; 3], mut visit: impl FnMut([usize; 3])) {
                for $k in $range {
                    $(visit($at);)+
                }
            }

            #[inline(always)]
            fn size(size: Size) -> Size {
                Dot::size(size)
            }
        }
    )*};
}

signed! {
    Perp for k in 0..2 => [[0, k, 1 - k], k == 0];
    Cross for k in 0..3 => [[k, (k + 1) % 3, (k + 2) % 3], true], [[k, (k + 2) % 3, (k + 1) % 3], false];
}

/// Each entry of the left factor scales a block of the value.
#[derive(Clone, Copy)]
pub struct Kronecker;

impl Form for Kronecker {
    fn contract<const TARGET: usize, A: Element>([x, y]: [Matrix<A>; 2], sum: Sum<A>, _: bool) {
        let cells = sum.cleared();
        let add = |i: usize, j: usize, term: A| cells.at(i, j).update(|sum| sum + term);
        let [height, width] = if TARGET == RIGHT { cells.size() } else { y.size() };
        let seed = |[i, j]: Size, [k, l]: Size| *x.at(i * height + k, j * width + l);
        let all =
            || (0..y.rows()).flat_map(|i| (0..y.columns()).map(move |j| ([i, j], *y.at(i, j))));
        match TARGET {
            VALUE => x.for_positions(|i, j| {
                y.for_positions(|k, l| {
                    add(i * height + k, j * width + l, x.at(i, j).times(*y.at(k, l)))
                });
            }),
            LEFT => cells.for_positions(|i, j| {
                add(i, j, total(all().map(|(at, y)| seed([i, j], at).times(y))))
            }),
            _ => cells.for_positions(|k, l| {
                add(k, l, total(all().map(|(at, y)| seed(at, [k, l]).times(y))))
            }),
        }
    }

    fn terms([value, left, right]: [Size; 3], mut visit: impl FnMut([usize; 3])) {
        for (a, b) in (0..count(left)).flat_map(|a| (0..count(right)).map(move |b| (a, b))) {
            let row = a % left[0] * right[0] + b % right[0];
            visit([row + (a / left[0] * right[1] + b / right[0]) * value[0], a, b]);
        }
    }
}
