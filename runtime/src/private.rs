//! What generated code calls. It may change in any release.

pub use crate::check::driver::for_check;
pub use crate::data::{
    Captures, Data, Differentiable, Inert, Number, Perturb, Real, Shape, Source, Tangent, Whole,
    approximate::*, cascade::total, derived::*, fits, into_perturbed, part::*, perturbed,
    recursion::*, slot::*,
};
pub use crate::drivers::checkpoint::{Step, audit::*, copies::*, fingerprint::*, sweep_step};
pub use crate::drivers::listing::tangent_from;
pub use crate::drivers::*;
pub use crate::linear::adjoint::{
    chunks::*,
    hold::{Held, Hold},
    lanes::*,
    lens::*,
    loans::*,
    members::*,
    probe::*,
    ranges::*,
    read_only::*,
    sink::*,
    stand_ins::*,
    steady::*,
    tangents::*,
    transfer::*,
    views::*,
    window::run_of,
};
#[cfg(any(feature = "glam", feature = "nalgebra"))]
pub mod equivalents {
    pub use crate::adapters::equivalents::*;
}
pub use crate::features::*;
pub use crate::linear::guards::*;
#[cfg(feature = "glam")]
pub mod glam_rules {
    pub use crate::adapters::glam::functions as table;
    pub use crate::linear::twins::identity;
    pub use ::glam as library;
}
#[cfg(feature = "libm")]
pub mod libm_rules {
    pub use crate::linear::twins::identity;
    pub use crate::scalar::libm_rules::table;
    pub use libm as library;
}
#[cfg(feature = "nalgebra")]
pub mod nalgebra_rules {
    pub use crate::adapters::geometry::functions::library;
    pub use crate::linear::twins::identity;
    pub mod table {
        pub use crate::adapters::geometry::functions::{center, distance, distance_squared};
    }
}
pub use crate::adapters::receivers;
#[cfg(feature = "rand_distr")]
pub use crate::adapters::sampling::proofs as sampling;
pub use crate::adapters::standard::{
    collecting::*,
    conversions::{Convert, CopyOf, IntoRule, collected, unconverted},
    flow::*,
    indexing::DifferentiableIndex,
    iterators::{stays_in_place, vacant},
    pacing::{
        items_taken, items_untrimmed_by_take, items_untrimmed_by_zip, items_zipped, paced,
        to_outline,
    },
    steps::generators::{COUNTED, INDEXED, LISTED, TRUSTED, TWO_ENDED, generator, no_inner},
    steps::numbered::constant_steps,
    steps::receivers::receiver,
    steps::sources::{ItemSource, Items, Passed},
    steps::{BackSteps, Steps, may_be_moved, same_from_either_end},
    totals::*,
};
pub use crate::drivers::custom::*;
#[cfg(feature = "rayon")]
pub use crate::drivers::parallel::*;
pub use crate::linear::proofs::{
    any_value,
    cloning::*,
    inherent::*,
    items::*,
    known,
    lookup::*,
    macros::*,
    missing::{Enumerated, lacks, unless_mistyped},
    mistakes::{Compiles, Faultless, Unsent, outcome},
};
pub use crate::linear::sharing::*;
pub use crate::linear::sweep::*;
pub use crate::linear::twins::{
    call::*,
    closures::*,
    functions,
    gate::*,
    order::{__pb_room, after, before},
    position::*,
    waiting::Waiting,
};
pub use crate::scalar::{
    floats::{FloatRules, FromPrimitiveRules},
    operators::*,
    partials::Slopes,
};
pub use crate::stop_gradient;
pub use crate::tape::{FewTurns, InnerTape, Scoped, Tape, Turns, earliest, latest, record_at};
pub use alloc::boxed::Box;
pub use approx;
pub use core::option::Option::{self, None, Some};
pub use num_traits::Float;
pub extern crate alloc;
#[cfg(feature = "serde")]
pub use serde;
#[cfg(feature = "ndarray")]
pub use {
    crate::adapters::arrays::{List, Storage, Walk, freeze_view, functions as array_functions},
    ndarray,
};
#[cfg(feature = "nalgebra")]
pub use {
    crate::adapters::matrices::{Line, MatrixBuffer},
    nalgebra,
};

/// The twins of the standard library's methods. Generated code imports them all.
pub mod methods {
    #[cfg(feature = "ndarray")]
    pub use crate::adapters::arrays::methods::*;
    #[cfg(feature = "nalgebra")]
    pub use crate::adapters::geometry::methods::*;
    #[cfg(feature = "glam")]
    pub use crate::adapters::glam::methods::*;
    #[cfg(feature = "nalgebra")]
    pub use crate::adapters::matrices::methods::*;
    #[cfg(feature = "rand_distr")]
    pub use crate::adapters::sampling::methods::all::*;
    pub use crate::adapters::standard::clones::CloneFromRule as _;
    pub use crate::adapters::standard::conversions::{
        BoxRules as _, CloneRule as _, ConversionRules as _, CopyRules as _, IntoBoxRule as _,
        IntoVecRule as _, SliceToOwnedRule as _, ToOwnedRule as _,
    };
    pub use crate::adapters::standard::indexing::{
        QueueElements as _, SliceElements as _, WholeSlice as _,
    };
    pub use crate::adapters::standard::iterators::{
        Collected as _, CollectedRule as _, ItemRules as _, OccupiedRule as _, Slots as _,
        TotalledItems as _, Traversal as _,
    };
    pub use crate::adapters::standard::lists::all::*;
    pub use crate::adapters::standard::map_index::NoLookup as _;
    pub use crate::adapters::standard::mapping::{
        ArrayMapping as _, ItemMapping as _, MappedArray as _, OptionMapping as _,
        ResultMapping as _,
    };
    #[cfg(feature = "std")]
    pub use crate::adapters::standard::maps::HashMapRules as _;
    pub use crate::adapters::standard::maps::{
        BTreeMapRules as _, MapForms as _, OrderedLookups as _,
    };
    pub use crate::adapters::standard::options::{
        BoolRules as _, OptionRules as _, PayloadRules as _, ResultRules as _,
    };
    pub use crate::adapters::standard::pairs::{Pairs as _, QueuePairs as _, SlicePairs as _};
    pub use crate::adapters::standard::queues::QueueRules as _;
    pub use crate::adapters::standard::shared::{ArcRules as _, RcRules as _};
    pub use crate::adapters::standard::slices::{FlattenRule as _, SliceRules as _};
    pub use crate::adapters::standard::steps::receivers::{
        DerivedStepRule as _, ListStepRule as _, MaterialiseRule as _, OwnStepRules as _,
        PlainStepRules as _, Step as _, Unpassed as _,
    };
    pub use crate::adapters::standard::steps::{StepRules as _, consumers::PlainSteps as _};
    pub use crate::linear::adjoint::loans::NothingToOpen as _;
    pub use crate::linear::adjoint::probe::{Otherwise as _, PointeeProbe as _};
    pub use crate::linear::adjoint::steady::{Impure as _, NoSlice as _};
    pub use crate::linear::adjoint::views::Viewless as _;
    pub use crate::linear::guards::{Exact as _, Extents as _, Inexact as _};
    pub use crate::linear::proofs::items::StandIn as _;
    pub use crate::linear::twins::closures::{ClosureProbe as _, Erasing as _};
    pub use crate::linear::twins::gate::{DataGate as _, InertGate as _, OpaqueGate as _};
    pub use crate::scalar::complex::ComplexRules as _;
    pub use crate::scalar::floats::FloatRules as _;
    #[cfg(feature = "half")]
    pub use crate::scalar::halves::{BrainHalfRules as _, HalfRules as _};
    pub use crate::scalar::integers::{IntegerRules as _, PowerRule as _, SignedRules as _};
}

/// The twins of the functions that make a matrix or a complex number.
pub mod constructors {
    #[cfg(feature = "nalgebra")]
    pub use crate::adapters::geometry::constructors::*;
    #[cfg(feature = "nalgebra")]
    pub use crate::adapters::matrices::constructor_rules::*;
    pub use crate::scalar::complex::ComplexConstructors as _;

    #[cfg(feature = "glam")]
    pub use crate::adapters::glam::FromSlice as _;
    #[cfg(feature = "glam")]
    pub use crate::adapters::glam::constructors::*;
    #[cfg(feature = "rand_distr")]
    pub use crate::adapters::sampling::constructors::all::*;
    #[cfg(feature = "smallvec")]
    pub use crate::adapters::small_lists::constructors::SmallVecConstructors as _;

    pub mod by_value {
        #[cfg(feature = "nalgebra")]
        pub use crate::adapters::geometry::by_value::*;
        #[cfg(feature = "glam")]
        pub use crate::adapters::glam::by_value::*;
        #[cfg(feature = "nalgebra")]
        pub use crate::adapters::matrices::by_value::*;
    }
}
