//! Jacobians and second order by a kernel for a whole function.
//!
//! A kernel runs the function with a tangent `T` beside each float, and then reverses that. The
//! adjoint of a tangent is an `A`, and that of a float, which is of second order, is their product.
//!
//! | `T` | `A` | gives |
//! | --- | --- | --- |
//! | a float | nothing | a tangent |
//! | nothing | a float | a gradient |
//! | lanes | nothing | columns of the Jacobian |
//! | nothing | lanes | its rows |
//! | a float | a float | a product with the Hessian |
//! | lanes | a float | rows of the Hessian |
//! | a float | lanes | a product with the Hessian of each output |

mod first_order;
mod linear;
mod matrices;
mod memory;
mod products;

pub use super::sums::Pooled;
pub use first_order::{Jvp, ValueAndGrad, fixed, floats_of, listed};
pub use linear::{Linear, Nothing, Times};
pub use matrices::{Hessian, Jacobian, jacobians_in_lanes};
pub use memory::{Cells, Memory, Room, ShortStack, window};
pub use products::{Along, Hvp, PulledJvp, PushedJvp};

use super::{Obstacle, Vectors, dispatch, require};
use crate::kernels::lanes::Lanes;

/// A function with its arguments. It changes nothing, so it may run any number of times.
pub trait Kernel: Copy {
    /// Room for the floats of the arguments, and for those of the value.
    type Columns: Room;
    type Rows: Room;

    /// Each closure is given the number of a float. It returns how many the value and the arguments
    /// have.
    fn run<T: Times<A>, A: Linear>(
        self,
        zeros: (T, A, T::Product),
        direction: impl Fn(usize) -> T,
        output: impl FnMut(usize, f64, T),
        seed: impl Fn(usize) -> (A, T::Product),
        gradient: impl FnMut(usize, A, T::Product),
    ) -> Result<[usize; 2], Obstacle>;
}

/// What an entry point wants of a kernel.
pub trait Job {
    type Output;

    fn run<K: Kernel>(self, kernel: K) -> Result<Self::Output, Obstacle>;
}

/// Work on vectors of eight floats or more.
trait InLanes {
    fn run<S: Vectors<f64>, const R: usize>(self, zero: Lanes<f64, S, R>) -> Result<(), Obstacle>;
}

#[inline(always)]
fn in_lanes(work: impl InLanes) -> Result<(), Obstacle> {
    #[inline(always)]
    fn with<S: Vectors<f64>>(simd: S, work: impl InLanes) -> Result<(), Obstacle> {
        if const { S::LANES >= 8 } {
            work.run(Lanes::<_, S, 1>::splat(simd, -0.0))
        } else if const { S::LANES >= 4 } {
            work.run(Lanes::<_, S, 2>::splat(simd, -0.0))
        } else {
            work.run(Lanes::<_, S, 4>::splat(simd, -0.0))
        }
    }
    dispatch!(|simd| with(simd, work))
}

/// Does `work` where the optimiser may vectorise its loops, unless it is `SMALL` and has none to speak of.
#[inline(always)]
fn with_vectors<const SMALL: bool, R>(
    work: impl FnOnce() -> Result<R, Obstacle>,
) -> Result<R, Obstacle> {
    #[cfg(target_arch = "x86_64")]
    if const { !SMALL } {
        use crate::kernels::simd::{Avx2, Instructions};
        return Avx2::detect().ok_or(Obstacle::Instructions)?.run(work);
    }
    work()
}

/// The lanes from `first` on of the unit vector `at`.
#[inline(always)]
fn unit<S: Vectors<f64>, const R: usize>(
    zero: Lanes<f64, S, R>,
    first: usize,
    at: usize,
) -> Lanes<f64, S, R> {
    zero.like(1.0).select(1 << at.wrapping_sub(first).min(63), zero)
}

/// A kernel tests no product for the zero rule, and a kink gives it NaN.
#[inline(always)]
fn expect_finite(floats: &[f64]) -> Result<(), Obstacle> {
    require(floats.iter().fold(true, |all, it| all & it.is_finite()), Obstacle::NotFinite)
}
