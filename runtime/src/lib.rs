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

// First, for the sake of their macros.
#[cfg(not(feature = "std"))]
#[macro_use]
mod no_threads;
#[macro_use]
mod rules;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
#[macro_use]
mod equivalents;

mod adjoint;
#[cfg(feature = "argmin")]
pub mod argmin;
#[cfg(feature = "ndarray")]
mod arrays;
mod aside;
pub mod check;
mod checkpoint;
mod data;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
mod definitions;
mod dense;
mod drivers;
mod features;
mod flat;
#[cfg(feature = "nalgebra")]
pub mod geometry;
#[cfg(feature = "glam")]
mod glam;
mod guards;
pub mod implicit;
mod kernels;
#[cfg(feature = "libm")]
mod libm_rules;
#[cfg(feature = "std")]
pub mod marker;
#[cfg(feature = "nalgebra")]
mod matrices;
#[cfg(feature = "rayon")]
mod parallel;
mod pool;
mod proofs;
mod recursion;
#[cfg(feature = "rand_distr")]
mod sampling;
mod sharing;
#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
mod small_lists;
pub mod special;
mod sweep;
mod tape;
#[cfg(feature = "ndarray")]
pub mod tensor;

pub use check::Report;
pub use checkpoint::{Schedule, checkpoint_loop};
proofs::alias!(checkpoint_loop);
pub use data::{Data, Differentiable, ErrorTangent, MapKey, Perturb, Real, Tangent, TangentOf};
pub use flat::{count_floats, flatten, step, unflatten};
#[cfg(feature = "std")]
pub use marker::Marker;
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
    sweep::release();
    pool::release();
    #[cfg(any(feature = "nalgebra", feature = "ndarray"))]
    kernels::release();
}

/// What generated code calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::adjoint::{
        chunks::*, lanes::*, lens::*, loans::*, part::*, probe::*, ranges::*, read_only::*,
        slot::*, stand_ins::*, steady::*, tangents::*, transfer::*, views::*,
    };
    pub use crate::check::private::*;
    pub use crate::checkpoint::{Step, audit::*, copies::*, fingerprint::*, sweep_step};
    pub use crate::data::{
        Captures, Data, Differentiable, Perturb, Real, Shape, Tangent, Whole, approximate::*,
        derived::*, fits,
    };
    pub use crate::drivers::*;
    #[cfg(any(feature = "glam", feature = "nalgebra"))]
    pub mod equivalents {
        pub use crate::equivalents::*;
    }
    pub use crate::features::*;
    pub use crate::guards::*;
    #[cfg(feature = "glam")]
    pub mod glam_rules {
        pub use crate::{glam::functions as table, rules::identity};
        pub use ::glam as library;
    }
    #[cfg(feature = "libm")]
    pub mod libm_rules {
        pub use crate::{libm_rules::table, rules::identity};
        pub use libm as library;
    }
    #[cfg(feature = "nalgebra")]
    pub mod nalgebra_rules {
        pub use crate::geometry::functions::library;
        pub use crate::rules::identity;
        pub mod table {
            pub use crate::geometry::functions::{center, distance, distance_squared};
        }
    }
    #[cfg(feature = "rayon")]
    pub use crate::parallel::*;
    pub use crate::proofs::{
        any_value,
        cloning::*,
        inherent::*,
        items::*,
        known,
        lookup::*,
        macros::*,
        missing::lacks,
        missing::{Enumerated, unless_mistyped},
        mistakes::{Compiles, Faultless, Unsent, outcome},
        receivers,
    };
    pub use crate::recursion::*;
    pub use crate::rules::{
        __pb_room, after, before,
        call::*,
        closures::*,
        collecting::*,
        constructors,
        conversions::{Convert, CopyOf, IntoRule, collected, unconverted},
        custom::*,
        floats::{FloatRules, FromPrimitiveRules},
        flow::*,
        functions,
        gate::*,
        indexing::DifferentiableIndex,
        iterators::{stays_in_place, vacant},
        methods,
        operators::*,
        pacing::{
            items_taken, items_untrimmed_by_take, items_untrimmed_by_zip, items_zipped, paced,
            same_from_either_end, to_outline,
        },
        partials::Slopes,
        position::*,
        totals::*,
        waiting::Waiting,
    };
    #[cfg(feature = "rand_distr")]
    pub use crate::sampling::proofs as sampling;
    pub use crate::sharing::*;
    pub use crate::stop_gradient;
    pub use crate::sweep::*;
    pub use crate::tape::{
        FewTurns, Held, Hold, InnerTape, Scoped, Tape, Turns, earliest, latest, record_at,
        window::run_of,
    };
    pub use alloc::boxed::Box;
    pub use approx;
    pub use core::option::Option::{self, None, Some};
    pub use num_traits::Float;
    pub extern crate alloc;
    #[cfg(feature = "serde")]
    pub use serde;
    #[cfg(feature = "ndarray")]
    pub use {
        crate::arrays::{List, Storage, Walk, freeze_view, functions as array_functions},
        ndarray,
    };
    #[cfg(feature = "nalgebra")]
    pub use {
        crate::matrices::{Line, MatrixBuffer},
        nalgebra,
    };
}
