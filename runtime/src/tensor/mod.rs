//! What ndarray lacks. Each function works with or without `#[differentiable]`.

pub use crate::arrays::Tensor;
