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
pub(crate) mod driver;
mod ladder;
mod options;
mod report;
mod table;

pub use closures::{gradient, gradient_with, jacobian, jacobian_with, vjp, vjp_with};
pub use options::Options;
pub use report::Report;
