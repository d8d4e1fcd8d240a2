//! The derivatives of ndarray's types, operators and methods.
//!
//! The adjoint of an array is its elements in row-major order, of which a missing tail is zero.
//! Only a rule that knows the shape gives it that, so an index or an iterator has none to record.
//! A tangent in a forward sweep is the same.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

pub(crate) mod adjoint;
mod arithmetic;
mod backs;
mod closures;
mod constructors;
mod data;
mod each_axis;
mod elements;
mod floats;
mod fold_while;
pub mod functions;
mod gathers;
mod grids;
#[allow(unsafe_code)]
mod headers;
#[allow(unsafe_code)]
pub(crate) mod kept;
mod kinks;
mod lanes;
mod linalg;
mod lists;
mod operand;
mod operators;
mod parts;
pub(crate) mod pool;
mod products;
mod reductions;
mod reshapes;
mod selections;
mod sides;
pub(crate) mod tangents;
mod views;
mod walk;
mod writes;
mod zips;

pub use data::Storage;
pub use kept::freeze_view;
pub use lists::List;
pub use operand::{Rank, Scalar, Tensor};
pub use walk::Walk;

use crate::linear::adjoint::sink::Sink;
use ndarray::ArrayRef;

/// Takes the adjoint of an array, a view or an `ArrayRef`.
pub type ArraySink<'a, G, D> = Sink<'a, ArrayRef<G, D>>;

/// The twins of the methods. Generated code imports them all.
pub mod methods {
    pub use super::closures::ClosureRules as _;
    pub use super::constructors::{
        Constructors as _, MatrixConstructors as _, MutableConstructor as _,
        SharedConstructor as _, VectorConstructors as _,
    };
    pub use super::each_axis::EachAxis as _;
    pub use super::elements::Elements as _;
    pub use super::floats::ElementwiseRules as _;
    pub use super::fold_while::FoldWhileRules as _;
    pub use super::gathers::Gathers as _;
    pub use super::lists::{
        Listing as _, ListingRules as _, OutlinedParts as _, ReorderedParts as _, ResultRules as _,
        Results as _, SliceListing as _, SliceListingRules as _, TotalledElements as _,
    };
    pub use super::parts::{MutableProducers as _, Producers as _};
    pub use super::products::DotRule as _;
    pub use super::reductions::{Moments as _, Reductions as _};
    pub use super::reshapes::{
        MovedReshapes as _, RawVecRules as _, Reshapes as _, ScalarRule as _, ToSliceRules as _,
        ToVecRule as _,
    };
    pub use super::views::{
        Lines as _, MovedSelections as _, MovedViews as _, MutableSplits as _, Selections as _,
        SharedSplits as _, Squeeze as _, Views as _,
    };
    pub use super::writes::{
        DynamicRearrangements as _, Growth as _, MatrixGrowth as _, Overwrites as _,
        Rearrangements as _, ScaledAdd as _,
    };
}
