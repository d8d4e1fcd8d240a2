//! How a rule reads and rewrites the tangents in its sinks. They have the lazy shapes of adjoints.

use super::adjoint::{from_list, into_list, open_unless_zero};
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::Tangent;
use crate::data::slot::Slot;
pub use crate::dense::element::{times, times_conjugate};
use crate::linear::adjoint::sink::Sink;
use ndarray::{Array, ArrayRef, Dimension};

/// The same elements in row-major order, with any rank.
pub fn relisted<G: Tangent, D: Dimension, E: Dimension>(lazy: Array<G, D>) -> Array<G, E> {
    from_list(into_list(lazy))
}

/// The tangent of an argument of `shape`, broadcast. `None` if it is a lazy zero.
pub fn repeated<G: Tangent, D: Rank, E: Rank>(
    sink: ArraySink<'_, G, D>,
    shape: &D,
    to: &E,
) -> Option<Array<G, E>> {
    let tangent = open_unless_zero(sink, shape)?;
    Some(pool::copy(&tangent.broadcast(to.clone()).expect("the array was broadcast so")))
}

/// Replaces the tangent of an array that was written. `None` is zero.
pub fn put<G: Tangent, D: Rank>(sink: ArraySink<'_, G, D>, tangent: Option<Array<G, D>>) {
    let tangent = tangent.unwrap_or_else(Array::lazy_zero);
    match sink {
        Sink::None => pool::recycle(tangent),
        Sink::Lazy(own) | Sink::Spent(own) => own.put(tangent),
        Sink::Exact(own) => own.put(tangent),
    }
}

/// A seed goes back by the conjugates of the slopes. So does a tangent go forwards, if it is
/// conjugated before and after.
pub fn conjugate<A: Scalar, D: Dimension>(array: &mut ArrayRef<A, D>) {
    if !A::IS_REAL {
        array.mapv_inplace(A::conjugate);
    }
}
