//! The derivative of a solution, from its equation and not from its solver.
//!
//! Find the solution by any Rust, wrap it in [`stop_gradient`](crate::stop_gradient), and pass it
//! here with the equation. The solver is not recorded, so memory does not grow with its iterations.
//!
//! The unknown is any differentiable value that is `Clone` and owns its floats. The parameters are
//! whatever the closure captures. Only the derivative calls that closure, a few times.
//!
//! # Panics
//! The derivative panics if the solution is off by more than about a millionth of its length (for
//! `f32`, a quarter of a percent), or if the Jacobian by the unknown is singular there. A solution
//! that the result does not depend on never panics.

mod gmres;
mod jacobian;
mod twins;
mod vectors;

/// Returns `solution`, with the derivative that it has as a root of `residual`. The residual has as
/// many floats as the unknown.
///
/// ```
/// use pullback::{implicit, prelude::*};
///
/// fn newton(square: f64) -> f64 {
///     (0..50).fold(1.0, |x, _| 0.5 * (x + square / x))
/// }
///
/// #[differentiable]
/// fn side(area: f64) -> f64 {
///     implicit::root(stop_gradient(newton(area)), |x| x * x - area)
/// }
///
/// assert_eq!(side::value_and_grad(4.0), (2.0, 0.25));
/// ```
#[inline]
pub fn root<X, R>(solution: X, residual: impl Fn(X) -> R) -> X {
    let _ = residual;
    solution
}

/// Returns `solution`, with the derivative that it has as a fixed point of `map`.
///
/// ```
/// use pullback::{implicit, prelude::*};
///
/// #[differentiable]
/// fn annuity(payment: f64, discount: f64) -> f64 {
///     let mut value = 0.0;
///     for _ in 0..100 {
///         value = payment + discount * value;
///     }
///     implicit::fixed_point(stop_gradient(value), |value| payment + discount * value)
/// }
///
/// assert_eq!(annuity::grad(3.0, 0.5), (2.0, 12.0));
/// ```
#[inline]
pub fn fixed_point<X>(solution: X, map: impl Fn(X) -> X) -> X {
    let _ = map;
    solution
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub struct root {}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub struct fixed_point {}

crate::linear::proofs::alias!(root fixed_point);
