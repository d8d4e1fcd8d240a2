//! Derivative rules. Every formula of the product is in this folder.
//!
//! A rule is the *twin* of a function, a method or an operator. It does the operation once, and
//! returns the value with a [`Pullback`]. The twin of the method `m` is `differentiable_m`.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

#[macro_use]
mod declaration;

/// Declares a trait of twins together with its one impl. Generic parameters of a method go in
/// square brackets, and its bounds in `where [..]`. Those of the impl alone go in brackets before `for`.
macro_rules! extension {
    ($name:ident<$($T:ident $(: $Bound:path)?),*> $([$($more:tt)*])? for $target:ty {$(
        fn $twin:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty
        $(where [$($bounds:tt)*])? $body:block
    )*}) => {
        pub trait $name<$($T $(: $Bound)?),*> {$(
            fn $twin $(<$($generics)*>)? ($($parameters)*) -> $output $(where $($bounds)*)?;
        )*}

        impl<$($T $(: $Bound)?,)* $($($more)*)?> $name<$($T),*> for $target {$(
            #[inline]
            #[track_caller]
            fn $twin $(<$($generics)*>)? ($($parameters)*) -> $output $(where $($bounds)*)? $body
        )*}
    };
}

/// Declares a struct to hold the twin of each of a library's functions.
macro_rules! stand_ins {
    ($($name:ident[$($lifetime:lifetime)?]($($Argument:ty),+) -> $Output:ty;)*) => {
        /// Lets generated code confirm that a name means the function that a stand-in stands for.
        /// An annotated function of that name has these defaults, which check nothing.
        pub trait Namesake {$(
            #[inline(always)]
            fn $name<$($lifetime,)? G>(_standard: fn($($Argument),+) -> $Output, written: G) -> (G,) {
                (written,)
            }
        )*}

        impl<S> Namesake for S {}

        $(
            #[allow(non_camel_case_types)]
            pub struct $name {}

            impl $name {
                #[inline(always)]
                pub fn $name<F, G: $crate::proofs::items::IsKnown<F>>(_standard: F, written: G) -> (G,) {
                    (written,)
                }
            }
        )*
    };
}

pub mod call;
pub mod calls;
pub mod clones;
pub mod closures;
pub mod collecting;
mod complex;
pub mod complex_operators;
pub mod conversions;
pub mod custom;
pub(crate) mod flat;
pub mod floats;
pub mod flow;
mod formulas;
pub mod functions;
pub mod gate;
#[cfg(feature = "half")]
mod halves;
#[cfg(any(feature = "glam", feature = "libm", feature = "nalgebra"))]
pub mod identity;
pub mod indexing;
mod integers;
pub mod iterators;
mod lists;
mod map_index;
pub mod mapping;
mod maps;
pub mod operators;
pub mod options;
pub mod pacing;
mod pairs;
pub mod partials;
pub mod position;
mod queues;
mod shared;
mod slices;
pub mod slopes;
pub mod totals;
mod vectors;
pub mod waiting;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod wrappers;
pub(crate) mod zeros;

use call::{Call, Writes};

/// The twins of the standard library's methods. Generated code imports them all.
pub mod methods {
    pub use super::clones::CloneFromRule as _;
    pub use super::closures::{ClosureProbe as _, Erasing as _};
    pub use super::complex::ComplexRules as _;
    pub use super::conversions::{
        BoxRules as _, CloneRule as _, ConversionRules as _, CopyRules as _, IntoBoxRule as _,
        IntoVecRule as _, SliceToOwnedRule as _, ToOwnedRule as _,
    };
    pub use super::floats::FloatRules as _;
    pub use super::gate::{DataGate as _, InertGate as _, OpaqueGate as _};
    #[cfg(feature = "half")]
    pub use super::halves::{BrainHalfRules as _, HalfRules as _};
    pub use super::indexing::{QueueElements as _, SliceElements as _, WholeSlice as _};
    pub use super::integers::{IntegerRules as _, PowerRule as _, SignedRules as _};
    pub use super::iterators::{
        Collected as _, DerivedStepRule as _, ItemRules as _, MaterialiseRule as _,
        OccupiedRule as _, Slots as _, Step as _, StepRule as _, TotalledItems as _,
        Traversal as _,
    };
    pub use super::lists::all::*;
    pub use super::map_index::NoLookup as _;
    pub use super::mapping::{
        ArrayMapping as _, ItemMapping as _, MappedArray as _, OptionMapping as _,
        ResultMapping as _,
    };
    #[cfg(feature = "std")]
    pub use super::maps::HashMapRules as _;
    pub use super::maps::{BTreeMapRules as _, MapForms as _, OrderedLookups as _};
    pub use super::options::{
        BoolRules as _, OptionRules as _, PayloadRules as _, ResultRules as _,
    };
    pub use super::pairs::{Pairs as _, QueuePairs as _, SlicePairs as _};
    pub use super::queues::QueueRules as _;
    pub use super::shared::{ArcRules as _, RcRules as _};
    pub use super::slices::{FlattenRule as _, SliceRules as _};
    pub use crate::adjoint::probe::{Otherwise as _, PointeeProbe as _};
    pub use crate::adjoint::steady::{Impure as _, NoSlice as _};
    pub use crate::adjoint::{loans::NothingToOpen as _, views::Viewless as _};
    #[cfg(feature = "ndarray")]
    pub use crate::arrays::methods::*;
    #[cfg(feature = "glam")]
    pub use crate::glam::methods::*;
    pub use crate::guards::{Exact as _, Extents as _, Inexact as _};
    pub use crate::proofs::items::StandIn as _;
    #[cfg(feature = "rand_distr")]
    pub use crate::sampling::methods::all::*;
    #[cfg(feature = "nalgebra")]
    pub use crate::{geometry::methods::*, matrices::methods::*};
}

/// Runs a statement after an expression, and leaves the expression's temporaries as they were.
#[inline(always)]
pub fn after<T>(value: T, (): ()) -> T {
    value
}

/// The twins of the functions that make a matrix or a complex number.
pub mod constructors {
    pub use super::complex::ComplexConstructors as _;
    #[cfg(feature = "nalgebra")]
    pub use crate::{geometry::constructors::*, matrices::constructor_rules::*};

    #[cfg(feature = "glam")]
    pub use crate::glam::{FromSlice as _, constructors::*};
    #[cfg(feature = "rand_distr")]
    pub use crate::sampling::constructors::all::*;
    #[cfg(feature = "smallvec")]
    pub use crate::small_lists::constructors::SmallVecConstructors as _;

    pub mod by_value {
        #[cfg(feature = "glam")]
        pub use crate::glam::by_value::*;
        #[cfg(feature = "nalgebra")]
        pub use crate::{geometry::by_value::*, matrices::by_value::*};
    }
}

/// Marks a tuple of the macro's own.
#[allow(non_upper_case_globals)]
pub const __pb_room: () = ();

/// As [`after`], for a statement that runs first.
#[inline(always)]
pub fn before<T>((): (), value: T) -> T {
    value
}
