//! What ndarray lacks. Each function works with or without `#[differentiable]`.
//!
//! ```
//! use ndarray::{Array2, array};
//! use pullback::{prelude::*, tensor};
//!
//! #[differentiable]
//! fn loss(x: &Array2<f64>, labels: &[usize]) -> f64 {
//!     tensor::cross_entropy(tensor::relu(x), labels)
//! }
//!
//! assert_eq!(loss::grad(&array![[2.0, 2.0]], &[0]), array![[-0.5, 0.5]]);
//! ```
//!
//! - An array argument is a [`Tensor`] of `f32` or `f64`, in any layout, and may be empty. A result
//!   is an owned array in standard layout.
//! - Each float argument has a derivative, in reverse mode, in forward mode and of second order.
//!   Axes, indices, masks and options have none.
//! - An axis that is out of range or repeated, an index out of range and shapes that do not fit
//!   are panics, at the caller's line.

#[macro_use]
mod primitive;

// What the families share.
mod arguments;
mod broadcast;
mod flat;
mod gaussian;
mod index_map;
mod kinks;
mod lanes;
mod notes;
mod statistics;
mod window;

mod activations;
mod convolution;
mod indexing;
mod layout;
mod linalg;
mod normalisation;
mod pairs;
mod pooling;
mod probabilities;
mod reductions;
mod resizing;
mod response;

pub use super::arrays::Tensor;
pub use activations::*;
pub use arguments::{Axes, AxisIndex, Indices};
pub use convolution::*;
pub use indexing::*;
pub use layout::*;
pub use linalg::*;
pub use normalisation::*;
pub use pairs::*;
pub use pooling::*;
pub use probabilities::*;
pub use reductions::*;
pub use resizing::*;
pub use response::*;
pub use window::{PerAxis, Window};
