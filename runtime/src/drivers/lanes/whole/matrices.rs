//! Jacobians and Hessians, with a direction in each lane.

use super::{InLanes, Job, Kernel, Nothing, expect_finite, in_lanes, unit};
use crate::drivers::jacobians::Entries;
use crate::drivers::lanes::dispatch::is_on_trial;
use crate::drivers::lanes::{Obstacle, Vectors, require};
use crate::kernels::lanes::Lanes;

/// Fewer are quicker one at a time.
const FEWEST_DIRECTIONS: usize = 3;

/// Fills the entries by rows, and gives the number of those. The arguments have so many floats.
pub struct Jacobian<'a, E: ?Sized>(pub &'a [usize], pub &'a mut E);

impl<E: Entries + ?Sized> Job for Jacobian<'_, E> {
    type Output = usize;

    #[inline]
    fn run<K: Kernel>(self, kernel: K) -> Result<usize, Obstacle> {
        let zeros = (Nothing, Nothing, Nothing);
        let [rows, columns] =
            kernel.run(zeros, |_| Nothing, |_, _, _| (), |_| (Nothing, Nothing), |_, _, _| ())?;
        let fewest = if is_on_trial() { 1 } else { FEWEST_DIRECTIONS };
        require(rows.min(columns) >= fewest, Obstacle::FewDirections)?;
        let entries = self.1.of_shape(rows, columns).filter(|_| columns == self.0.iter().sum());
        let matrix = Matrix { kernel, entries: entries.ok_or(Obstacle::Type)?, columns };
        // A reverse sweep takes about twice as long.
        if columns.div_ceil(8) <= 2 * rows.div_ceil(8) {
            in_lanes(Columns(matrix))?;
        } else {
            in_lanes(Rows(matrix))?;
        }
        Ok(rows)
    }
}

/// Gives the entries for arguments with so many floats.
pub struct Hessian<'a>(pub &'a [usize]);

impl Job for Hessian<'_> {
    type Output = Vec<f64>;

    #[inline]
    fn run<K: Kernel>(self, kernel: K) -> Result<Vec<f64>, Obstacle> {
        let columns: usize = self.0.iter().sum();
        let mut entries = vec![0.0; columns.checked_mul(columns).ok_or(Obstacle::Size)?];
        in_lanes(Curvatures(Matrix { kernel, entries: &mut entries, columns }))?;
        Ok(entries)
    }
}

struct Matrix<'a, K> {
    kernel: K,
    entries: &'a mut [f64],
    columns: usize,
}

struct Columns<'a, K>(Matrix<'a, K>);
struct Rows<'a, K>(Matrix<'a, K>);
struct Curvatures<'a, K>(Matrix<'a, K>);

/// Writes as many lanes as fit, down a column of the `rows`.
#[inline(always)]
fn write_down(rows: &mut [f64], columns: usize, column: usize, lanes: &[f64]) {
    for (lane, float) in lanes.iter().enumerate() {
        rows.get_mut(lane * columns + column).into_iter().for_each(|it| *it = float + 0.0);
    }
}

impl<K: Kernel> InLanes for Columns<'_, K> {
    #[inline(always)]
    fn run<S: Vectors<f64>, const R: usize>(self, zero: Lanes<f64, S, R>) -> Result<(), Obstacle> {
        let (Matrix { kernel, entries, columns }, lanes) = (self.0, Lanes::<f64, S, R>::COUNT);
        for first in (0..columns).step_by(lanes) {
            // The last block overlaps the one before, so that a row's part has a constant length.
            let first = first.min(columns.saturating_sub(lanes));
            kernel.run(
                (zero, Nothing, Nothing),
                #[inline(always)]
                |column| unit(zero, first, column),
                #[inline(always)]
                |row, _, tangent| {
                    let (row, tangent) =
                        (&mut entries[row * columns..][first..columns], tangent + zero.like(0.0));
                    match row.get_mut(..lanes) {
                        Some(part) => part.copy_from_slice(tangent.floats()),
                        None => write_down(row, 1, 0, tangent.floats()),
                    }
                },
                |_| (Nothing, Nothing),
                |_, _, _| (),
            )?;
        }
        expect_finite(entries)
    }
}

impl<K: Kernel> InLanes for Rows<'_, K> {
    #[inline(always)]
    fn run<S: Vectors<f64>, const R: usize>(self, zero: Lanes<f64, S, R>) -> Result<(), Obstacle> {
        let (Matrix { kernel, entries, columns }, lanes) = (self.0, Lanes::<f64, S, R>::COUNT);
        for (block, rows) in entries.chunks_mut(lanes * columns).enumerate() {
            kernel.run(
                (Nothing, zero, Nothing),
                |_| Nothing,
                |_, _, _| (),
                #[inline(always)]
                |row| (unit(zero, block * lanes, row), Nothing),
                #[inline(always)]
                |column, adjoint, _| write_down(rows, columns, column, adjoint.floats()),
            )?;
            expect_finite(rows)?;
        }
        Ok(())
    }
}

impl<K: Kernel> InLanes for Curvatures<'_, K> {
    #[inline(always)]
    fn run<S: Vectors<f64>, const R: usize>(self, zero: Lanes<f64, S, R>) -> Result<(), Obstacle> {
        let (Matrix { kernel, entries, columns }, lanes) = (self.0, Lanes::<f64, S, R>::COUNT);
        require(columns > 0, Obstacle::FewDirections)?;
        for (block, rows) in entries.chunks_mut(lanes * columns).enumerate() {
            let [_, found] = kernel.run(
                (zero, -0.0, zero),
                #[inline(always)]
                |column| unit(zero, block * lanes, column),
                |_, _, _| (),
                #[inline(always)]
                |_| (1.0, zero),
                #[inline(always)]
                |column, _, product| write_down(rows, columns, column, product.floats()),
            )?;
            require(found == columns, Obstacle::Type)?;
            expect_finite(rows)?;
        }
        Ok(())
    }
}
