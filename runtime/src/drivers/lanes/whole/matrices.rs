//! Jacobians and Hessians, with a direction in each lane.

use super::{InLanes, Job, Kernel, Nothing, Room, expect_finite, in_lanes, unit};
use crate::drivers::jacobians::Entries;
use crate::drivers::lanes::dispatch::is_on_trial;
use crate::drivers::lanes::{Obstacle, Vectors, require};
use crate::kernels::lanes::Lanes;
use core::cell::Cell;

/// Unless it has a static size, a matrix with fewer rows or columns is quicker one at a time.
const FEWEST_DIRECTIONS: usize = 3;

thread_local! {
    static JACOBIANS: Cell<usize> = const { Cell::new(0) };
}

/// For tests: how many a kernel has finished on this thread.
pub fn jacobians_in_lanes() -> usize {
    JACOBIANS.get()
}

/// The number of floats in each argument, the entries to fill by rows, and what makes the value. It also
/// gives the number of rows.
pub struct Jacobian<'a, E: ?Sized, V>(pub &'a [usize], pub &'a mut E, pub fn(&[f64]) -> V);

impl<E: Entries + ?Sized, V> Job for Jacobian<'_, E, V> {
    type Output = (V, usize);

    #[inline]
    fn run<K: Kernel>(self, kernel: K) -> Result<(V, usize), Obstacle> {
        let [rows, columns] = match const { [K::Rows::LENGTH, K::Columns::LENGTH] } {
            [Some(rows), Some(columns)] => [rows, columns],
            _ => worthwhile_sizes(kernel)?,
        };
        let entries = self.1.of_shape(rows, columns).filter(|_| columns == self.0.iter().sum());
        let matrix = Matrix { kernel, entries: entries.ok_or(Obstacle::Type)?, columns };
        let mut value = K::Rows::of_zeros(rows);
        require(columns > 0 && rows > 0, Obstacle::FewDirections)?;
        // A sweep whose size is static has a copy only for the one way.
        if const { may_take::<K>(true) } && is_by_columns(rows, columns) {
            in_lanes(Columns(matrix, &mut value))?;
        } else if const { may_take::<K>(false) } {
            in_lanes(Rows(matrix, &mut value))?;
        }
        JACOBIANS.set(JACOBIANS.get().wrapping_add(1));
        Ok((self.2(value.as_ref()), rows))
    }
}

#[inline]
fn worthwhile_sizes(kernel: impl Kernel) -> Result<[usize; 2], Obstacle> {
    let zeros = (Nothing, Nothing, Nothing);
    let [rows, columns] =
        kernel.run(zeros, |_| Nothing, |_, _, _| (), |_| (Nothing, Nothing), |_, _, _| ())?;
    require(rows.min(columns) >= FEWEST_DIRECTIONS || is_on_trial(), Obstacle::FewDirections)?;
    Ok([rows, columns])
}

/// A reverse sweep takes nearly twice as long.
const fn is_by_columns(rows: usize, columns: usize) -> bool {
    columns.div_ceil(8) < 2 * rows.div_ceil(8)
}

const fn may_take<K: Kernel>(columns: bool) -> bool {
    match [K::Rows::LENGTH, K::Columns::LENGTH] {
        [Some(rows), Some(count)] => is_by_columns(rows, count) == columns,
        [_, Some(..=8)] => columns,
        _ => true,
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

/// These two also write the value.
struct Columns<'a, K: Kernel>(Matrix<'a, K>, &'a mut K::Rows);
struct Rows<'a, K: Kernel>(Matrix<'a, K>, &'a mut K::Rows);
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
                |row, value, tangent| {
                    self.1.put(row, value);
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
                |row, value, _| self.1.put(row, value),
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
