//! Automatic differentiation for ordinary Rust, on the stable compiler.
//!
//! Put [`#[differentiable]`](differentiable) on a function, and call its gradient:
//!
//! ```
//! use pullback::prelude::*;
//!
//! #[differentiable]
//! fn loss(w: &[f64], b: f64) -> f64 {
//!     let mut total = 0.0;
//!     for v in w {
//!         total += (v - b).powi(2);
//!     }
//!     total
//! }
//!
//! let (dw, db) = loss::grad(&[1.0, 4.0], 2.0);
//! assert_eq!((dw, db), (vec![-2.0, 4.0], -2.0));
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![deny(unsafe_code)]
#![warn(clippy::undocumented_unsafe_blocks)]

extern crate alloc;
// For the code that our macros write in this crate.
extern crate self as pullback;

// Each uses only those above it. The order also lets them see the macros of those.
#[macro_use]
mod tape;

mod data;

#[macro_use]
mod linear;

mod kernels;

mod scalar;

mod dense;

mod adapters;

mod drivers;

pub mod check;

mod features;

#[cfg(feature = "nalgebra")]
pub use adapters::geometry;
#[cfg(feature = "ndarray")]
pub use adapters::tensor;
pub use check::Report;
#[cfg(feature = "argmin")]
pub use drivers::argmin;
pub use drivers::checkpoint::{Schedule, checkpoint_loop};
pub use drivers::implicit;
#[cfg(feature = "std")]
pub use drivers::marker;
pub use scalar::special;
linear::proofs::alias!(checkpoint_loop);
pub use data::{Data, Differentiable, ErrorTangent, MapKey, Perturb, Real, Tangent, TangentOf};
pub use drivers::flat::{count_floats, flatten, step, unflatten};
#[cfg(feature = "std")]
pub use drivers::marker::Marker;
pub use pullback_macros::Differentiable;
#[cfg(any(doc, not(feature = "trace-nan")))]
pub use pullback_macros::differentiable;
#[cfg(all(not(doc), feature = "trace-nan"))]
pub use pullback_macros::traced as differentiable;

/// The names that most programs need.
pub mod prelude {
    pub use crate::{Differentiable, differentiable, stop_gradient};
}

/// Returns `value` as a constant: no derivative passes through the call.
///
/// ```
/// use pullback::prelude::*;
///
/// #[differentiable]
/// fn scaled(x: f64) -> f64 {
///     x * stop_gradient(x)
/// }
///
/// assert_eq!(scaled::grad(3.0), 3.0);
/// ```
#[inline(always)]
pub fn stop_gradient<T>(value: T) -> T {
    value
}

/// Frees the memory that this thread keeps for its next gradient. It is also freed when the thread
/// ends.
pub fn release_memory() {
    tape::release();
    linear::sweep::release();
    tape::pool::release();
    #[cfg(any(feature = "nalgebra", feature = "ndarray"))]
    kernels::release();
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
