//! The derivatives of nalgebra's types, operators and methods.
//!
//! The adjoint of a matrix is its entries in column-major order, of which a missing tail is zero.
//! A `Rule` works on those as slices, and `Applied` makes a pullback of it. Both learn a static size
//! from a type, so that their loops unroll and nothing is allocated.

#![allow(clippy::type_complexity)] // A twin's result spells out its seed and each of its sinks.

/// Declares the twins of methods that take `&self`, some indices, and after a `;` one more operand.
/// Each entry reads `twin = method[generics](arguments) -> Output where [..] => Rule = rule;`.
macro_rules! twins {
    ($Rules:ident<$($T:ident: $Bound:path),*> for $This:ty, |$this:ident, $value:ident, $call:ident| {$(
        $twin:ident = $method:ident $([$($generics:tt)*])?
        ($($index:ident: $Index:ty),* $(; $other:ident: $Other:ty)?) -> $Output:ty
        $(where [$($bounds:tt)*])? => $Rule:ty = $rule:expr;
    )*}) => {
        extension! {
            $Rules<$($T: $Bound),*> for $This {$(
                fn $twin['m, 't, $($($generics)*)?](&'m self, $($index: $Index,)* $($other: $Other,)? $call: Call<'t>)
                    -> ($Output, Of<F, $Rule, $Output, $This $(, $Other)?>)
                    where [$Output: Operand<F>, $($($bounds)*)?]
                {
                    let ($this, _) = (self, $call);
                    let $value: $Output = $this.$method($($index,)* $($other)?);
                    let back = applied::<F, $Rule, $Output, $This, _>($rule, &$value, $this, &{ $($other)? });
                    ($value, back)
                }
            )*}
        }
    };
}

/// As `extension!` for real `F`, with bounds that all of the twins share.
macro_rules! bounded {
    ($Rules:ident[$($own:tt)*][$($names:tt)*] for $Type:ty where [$($shared:tt)*] {$(
        fn $twin:ident [$($generics:tt)*] ($($parameters:tt)*) -> $Output:ty $(where [$($bounds:tt)*])? $body:block
    )*}) => {
        pub trait $Rules<F: Real + RealField, $($own)*> where $($shared)* {$(
            fn $twin<$($generics)*>($($parameters)*) -> $Output $(where $($bounds)*)?;
        )*}

        impl<F: Real + RealField, $($own)*> $Rules<F, $($names)*> for $Type where $($shared)* {$(
            #[inline]
            #[track_caller]
            fn $twin<$($generics)*>($($parameters)*) -> $Output $(where $($bounds)*)? $body
        )*}
    };
}

mod applied;
mod bilinear;
mod closures;
mod components;
mod constructors;
mod conversions;
mod data;
mod defined;
mod dense;
mod determinants;
mod elementwise;
mod factors;
mod formulas;
mod interpolation;
mod jets;
mod linear;
mod lines;
mod norms;
mod operators;
mod perturbation;
mod places;
mod powers;
mod pseudo_inverse;
mod qr;
mod reductions;
mod refinement;
mod regional;
mod solving;
mod spectra;
mod spectral;
#[allow(unsafe_code)]
mod strided;
mod updates;
mod view_reads;
mod views;
mod wrappers;
mod writes;

pub use lines::Line;
pub use writes::MatrixBuffer;

/// The twins of the methods. Generated code imports them all.
pub mod methods {
    pub use super::bilinear::Products as _;
    pub use super::closures::{Mappings as _, TotalledEntries as _};
    pub use super::conversions::{Copies as _, Measures as _, Slices as _};
    pub use super::determinants::Determinant as _;
    pub use super::elementwise::Elementwise as _;
    pub use super::factors::{
        CholeskyRules as _, FullPivLuRules as _, LuRules as _, SquareFactors as _,
    };
    pub use super::interpolation::Interpolation as _;
    pub use super::linear::{
        PointMaps as _, Prefixes as _, Rearrangements as _, SpatialMaps as _, SquareMaps as _,
        UnitMaps as _, VectorMaps as _,
    };
    pub use super::lines::{Lines as _, MeasuredLines as _};
    pub use super::norms::{Norms as _, TryNormalise as _};
    pub use super::powers::Powers as _;
    pub use super::qr::{Orthogonalised as _, QrRules as _, QrSolutions as _};
    pub use super::reductions::{Extremes as _, Reductions as _};
    pub use super::solving::Inversions as _;
    pub use super::spectral::{
        EigenRules as _, Eigenvalues as _, SingularValues as _, SvdRules as _,
    };
    pub use super::updates::{
        EntryUpdates as _, InverseInPlace as _, Updates as _, VectorUpdates as _,
    };
    pub use super::view_reads::ViewReads as _;
    pub use super::views::{MutableViews as _, Views as _};
    pub use super::writes::Overwrites as _;
}

/// The twins of the constructors, which are imported only where no stand-in is.
pub mod constructor_rules {
    pub use super::components::{
        New1 as _, New2 as _, New3 as _, New4 as _, New5 as _, New6 as _, New8 as _, New9 as _,
        New10 as _, New12 as _, New15 as _, New16 as _,
    };
    pub use super::constructors::{
        DynamicColumns as _, DynamicRows as _, DynamicSize as _, PointConstructor as _,
        SquareConstructor as _, StaticSize as _,
    };
    pub use super::lines::Joins as _;
}

/// Their forms for a call behind a gate, where they are not inherent.
pub mod by_value {
    pub use super::constructors::{
        DynamicColumnsByValue as _, DynamicRowsByValue as _, DynamicSizeByValue as _,
        StaticSizeByValue as _,
    };
}
