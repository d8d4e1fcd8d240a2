//! The value with one derivative, for a type that is its own tangent.

use super::{Job, Kernel, Nothing, Room, expect_finite, with_vectors};
use crate::data::Real;
use crate::drivers::lanes::{Obstacle, require};
use crate::linear::sweep::Floats;
use core::marker::PhantomData;

/// The value of a static size that has these floats.
#[inline(always)]
pub fn fixed<V: Floats>(floats: &[f64]) -> V {
    let (mut value, mut floats) = (V::blank(), floats.iter().copied());
    value.set(&mut || floats.next().unwrap_or(0.0));
    value
}

/// The list of such values.
#[inline]
pub fn listed<V: Floats>(floats: &[f64]) -> Vec<V> {
    floats.chunks(V::blank().count().max(1)).map(fixed).collect()
}

/// Those of the result of a nested entry point.
#[inline(always)]
pub fn floats_of<F: Real, const N: usize>(result: impl Floats) -> [F; N] {
    <[f64; N]>::of(&result).map(F::from_widened)
}

/// A direction, and what makes the value or its tangent.
pub struct Jvp<'a, X, V, const SMALL: bool>(pub &'a X, pub fn(&[f64]) -> V);

impl<X: Floats, V, const SMALL: bool> Job for Jvp<'_, X, V, SMALL> {
    type Output = (V, V);

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(V, V), Obstacle> {
        let direction = K::Columns::of(self.0);
        let (mut value, mut tangent) = (K::Rows::of_zeros(0), K::Rows::of_zeros(0));
        let [_, columns] = with_vectors::<SMALL, _>(
            #[inline(always)]
            || {
                kernel.run(
                    (-0.0, Nothing, Nothing),
                    |column| direction.float(column),
                    #[inline(always)]
                    |row, float, slope| {
                        value.append_at(row, float);
                        tangent.append_at(row, slope + 0.0);
                    },
                    |_| (Nothing, Nothing),
                    |_, _, _| (),
                )
            },
        )?;
        require(columns == self.0.count(), Obstacle::Type)?;
        expect_finite(tangent.as_ref())?;
        Ok((self.1(value.as_ref()), self.1(tangent.as_ref())))
    }
}

/// For types of a static size.
pub struct ValueAndGrad<X, V>(pub PhantomData<(X, V)>);

impl<X: Floats, V: Floats> Job for ValueAndGrad<X, V> {
    type Output = (V, X);

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Result<(V, X), Obstacle> {
        let (mut value, mut gradient) = (K::Rows::of_zeros(0), K::Columns::of_zeros(0));
        kernel.run(
            (Nothing, -0.0, Nothing),
            |_| Nothing,
            |row, float, _| value.put(row, float),
            |_| (1.0, Nothing),
            |column, adjoint, _| gradient.put(column, adjoint + 0.0),
        )?;
        expect_finite(gradient.as_ref())?;
        Ok((fixed(value.as_ref()), fixed(gradient.as_ref())))
    }
}
