//! Rules that are *equivalent definitions*, for a library's types of a few floats.
//!
//! The library's own function gives the value. A function in `definitions` that means the same gives
//! the derivative, which our macro has written. It works on arrays of `f64`, so one serves each crate
//! and each precision.

mod choices;
#[macro_use]
mod operators;
#[macro_use]
mod packed;
mod pullback;

pub use crate::linear::twins::wrappers::{InPlace, InPlaceGiving, Optional};
pub use choices::{Choice, Choosing};
pub use operators::{Defined, Operand};
pub use packed::{Embedded, Packed, Unchecked};
pub use pullback::{Arguments, Definition, Equivalent, Ignoring, Keeping, Nothing, Recorded};

/// Gathers the traits that `equivalents!` has made in these modules, for generated code to import.
/// The items in brackets go with those of the methods.
macro_rules! gather {
    ([$($more:item)*] $($module:ident: $($Rules:ident)+;)*) => {
        gather!(@one [$($more)*] methods Methods $($($module $Rules)+)*);
        gather!(@one [] constructors Constructors $($($module $Rules)+)*);
        gather!(@one [] by_value ByValue $($($module $Rules)+)*);
    };
    (@one [$($more:item)*] $name:ident $Trait:ident $($module:ident $Rules:ident)*) => {
        pub(crate) mod $name {
            $($more)*
            $(pub use super::$module::$Rules::$Trait as _;)*
        }
    };
}
