//! The derivatives of ndarray's types, operators and methods.
//!
//! The adjoint of an array is its elements in row-major order, of which a missing tail is zero.
//! Only a rule that knows the shape gives it that, so an index or an iterator has none to record.

pub(crate) mod adjoint;
mod data;
#[allow(unsafe_code)]
pub(crate) mod kept;
mod operand;
pub(crate) mod pool;

pub use data::Storage;
pub use kept::freeze_view;
pub use operand::{Rank, Scalar, Tensor};

use crate::adjoint::slot::Sink;
use ndarray::ArrayRef;

/// Takes the adjoint of an array, a view or an `ArrayRef`.
pub type ArraySink<'a, G, D> = Sink<'a, ArrayRef<G, D>>;
