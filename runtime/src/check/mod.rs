//! Compares derivatives with finite differences.
//!
//! A `#[differentiable]` function has `f::check(args)`. The functions here check a derivative that
//! is written by hand, and need nothing else of the crate:
//!
//! ```
//! fn norm(x: &[f64]) -> f64 {
//!     x[0].hypot(x[1])
//! }
//!
//! let gradient = |x: &[f64]| [x[0] / norm(x), x[1] / norm(x)];
//! pullback::check::gradient(norm, gradient, &[3.0, 4.0]).assert_passed();
//! ```

mod checker;
mod closures;
mod comparison;
mod differences;
mod directions;
mod driver;
mod ladder;
mod listing;
mod options;
mod report;
mod table;

pub use closures::{gradient, gradient_with, jacobian, jacobian_with, vjp, vjp_with};
pub(crate) use listing::Listing;
pub use options::Options;
pub use report::Report;

/// What generated code calls.
pub(crate) mod private {
    pub use super::driver::for_check;
    pub use super::listing::{Source, into_perturbed, perturbed, tangent_from};
}
