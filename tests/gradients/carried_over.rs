//! What surrounds a function, and what is written on it, holds for its derivative.

use edition2021::surroundings::{cubic, energy, lax, quartic};
use pullback::prelude::*;

#[test]
fn the_library_may_be_renamed_and_the_prelude_shadowed() {
    assert_eq!(energy::value_and_grad(1.0, 2.0), (50.0, (20.0, 40.0)));
    assert_eq!(energy::hvp(1.0, 2.0, (1.0, 0.0)), (4.0, 8.0));
    energy::check(1.0, 2.0).assert_passed();
    assert_eq!(quartic::jvp(2.0, 1.0), (Some(24.0), Some(40.0)));
    assert_eq!(cubic::value_and_grad(2.0), (26.0, 29.0));
    assert_eq!(lax::grad(3.0), 6.0);
}

#[test]
fn conditions_and_visibility_carry_over() {
    // Were a private function's entry points public, the two globs would make them ambiguous.
    #[differentiable]
    mod private {
        pub fn shown(x: f64) -> f64 {
            power(x)
        }
        fn power(x: f64) -> f64 {
            x * x
        }
    }

    #[differentiable]
    mod public {
        #[cfg(false)]
        pub fn power(x: Missing) -> f64 {
            x
        }
        #[cfg(not(false))]
        pub(super) fn power(x: f64) -> f64 {
            x * x * x
        }
    }

    use {private::*, public::*};
    assert_eq!((shown::grad(2.0), power::grad(2.0)), (4.0, 12.0));
}
