//! Products with the Hessian: `hvp`, and the sweeps through a nested `grad` or `jvp`.
//!
//! The nested ones are for types of a static size, whose lazy zeros have all their floats.

use super::{InLanes, Job, Kernel, Linear, Room, expect_finite, in_lanes, unit, with_vectors};
use crate::drivers::lanes::{Obstacle, Vectors, require};
use crate::kernels::lanes::Lanes;
use crate::linear::sweep::Floats;

const ZEROS: (f64, f64, f64) = (-0.0, -0.0, -0.0);

/// Replaces this direction by the product, if it succeeds.
pub struct Hvp<'a, X, const SMALL: bool>(pub &'a mut X);

impl<X: Floats, const SMALL: bool> Job for Hvp<'_, X, SMALL> {
    type Output = ();

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(), Obstacle> {
        let direction = K::Columns::of(&*self.0);
        let mut product = K::Columns::of_zeros(direction.as_ref().len());
        let [_, columns] = with_vectors::<SMALL, _>(
            #[inline(always)]
            || {
                kernel.run(
                    ZEROS,
                    |column| direction.float(column),
                    |_, _, _| (),
                    |_| (1.0, -0.0),
                    |column, _, curvature| product.put(column, curvature),
                )
            },
        )?;
        require(columns == self.0.count(), Obstacle::Type)?;
        expect_finite(product.as_ref())?;
        product.copy_to(self.0);
        Ok(())
    }
}

type Swept<K> = (<K as Kernel>::Rows, <K as Kernel>::Columns, <K as Kernel>::Columns);

/// The tangent of the value along `direction`. Then, for the seeds of that tangent and of the value,
/// the adjoints of the direction and of the arguments.
#[inline(always)]
fn swept<K: Kernel>(
    kernel: K,
    direction: &impl Floats,
    seed: impl Fn(usize) -> (f64, f64),
) -> Result<Swept<K>, Obstacle> {
    let (direction, mut tangent) = (K::Columns::of(direction), K::Rows::of_zeros(0));
    let (mut by_direction, mut by_arguments) = (K::Columns::of_zeros(0), K::Columns::of_zeros(0));
    kernel.run(
        ZEROS,
        |column| direction.float(column),
        |row, _, float| tangent.put(row, float),
        seed,
        |column, adjoint, curvature| {
            by_direction.put(column, adjoint);
            by_arguments.put(column, curvature);
        },
    )?;
    Ok((tangent, by_direction, by_arguments))
}

#[inline(always)]
fn finished<X: Floats>(floats: &impl Room) -> Result<X, Obstacle> {
    expect_finite(floats.as_ref())?;
    let mut tangent = X::blank();
    floats.copy_to(&mut tangent);
    Ok(tangent)
}

/// Either sweep through `value_and_grad`, from a direction and the seed of the value.
pub struct Along<X, G>(pub X, pub G);

impl<X: Floats, G: Floats> Job for Along<X, G> {
    type Output = (G, X);

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(G, X), Obstacle> {
        let seed = K::Rows::of(&self.1);
        let (tangent, _, product) = swept(kernel, &self.0, |row| (1.0, seed.float(row)))?;
        Ok((finished(&tangent)?, finished(&product)?))
    }
}

/// From the direction of a `jvp` and the seeds of its two results, the adjoints of its arguments and of
/// that direction.
pub struct PulledJvp<X, G>(pub X, pub (G, G));

impl<X: Floats, G: Floats> Job for PulledJvp<X, G> {
    type Output = (X, X);

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(X, X), Obstacle> {
        let (of_value, of_tangent) = (K::Rows::of(&self.1.0), K::Rows::of(&self.1.1));
        let (_, by_direction, by_arguments) =
            swept(kernel, &self.0, |row| (of_tangent.float(row), of_value.float(row)))?;
        Ok((finished(&by_arguments)?, finished(&by_direction)?))
    }
}

/// The transpose of [`PulledJvp`]. One reverse sweep has a lane for each float of the value.
pub struct PushedJvp<X, G>(pub X, pub (X, X), pub core::marker::PhantomData<G>);

impl<X: Floats, G: Floats> Job for PushedJvp<X, G> {
    type Output = (G, G);

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(G, G), Obstacle> {
        let given = [&self.0, &self.1.0, &self.1.1].map(K::Columns::of);
        let mut found = [K::Rows::of_zeros(0), K::Rows::of_zeros(0)];
        if const { size_of::<K::Rows>() == size_of::<f64>() } {
            let [value, tangent] = pushed(kernel, &given, -0.0, |_| 1.0)?;
            found[0].put(0, value);
            found[1].put(0, tangent);
        } else {
            in_lanes(Outputs { kernel, given: &given, found: &mut found })?;
        }
        Ok((finished(&found[0])?, finished(&found[1])?))
    }
}

/// The tangents of the two results of a `jvp`, weighted by `seed`.
#[inline(always)]
fn pushed<K: Kernel, A: Linear>(
    kernel: K,
    [direction, of_arguments, of_direction]: &[K::Columns; 3],
    zero: A,
    seed: impl Fn(usize) -> A,
) -> Result<[A; 2], Obstacle> {
    let [mut value, mut tangent] = [zero; 2];
    kernel.run(
        (-0.0, zero, zero),
        |column| direction.float(column),
        |_, _, _| (),
        #[inline(always)]
        |row| (seed(row), zero),
        #[inline(always)]
        |column, slope: A, curvature: A| {
            value = slope.scaled_plus(of_arguments.float(column), value);
            tangent = slope.scaled_plus(of_direction.float(column), tangent);
            tangent = curvature.scaled_plus(of_arguments.float(column), tangent);
        },
    )?;
    Ok([value, tangent])
}

struct Outputs<'a, K: Kernel> {
    kernel: K,
    given: &'a [K::Columns; 3],
    found: &'a mut [K::Rows; 2],
}

impl<K: Kernel> InLanes for Outputs<'_, K> {
    #[inline(always)]
    fn run<S: Vectors<f64>, const R: usize>(self, zero: Lanes<f64, S, R>) -> Result<(), Obstacle> {
        for first in (0..self.found[0].as_ref().len()).step_by(Lanes::<f64, S, R>::COUNT) {
            let both = pushed(
                self.kernel,
                self.given,
                zero,
                #[inline(always)]
                |row| unit(zero, first, row),
            )?;
            for (found, lanes) in self.found.iter_mut().zip(&both) {
                lanes.floats().iter().zip(first..).for_each(|(&float, row)| found.put(row, float));
            }
        }
        Ok(())
    }
}
