//! Signatures that every entry point has to be able to repeat.

use pullback::prelude::*;

#[differentiable(order = 2)]
fn rate(rate: f64, time: f64) -> f64 {
    rate * rate * time
}

#[test]
fn a_parameter_has_its_functions_name() {
    assert_eq!(rate::grad(2.0, 3.0), (12.0, 4.0));
    assert_eq!(rate::hvp(2.0, 3.0, (1.0, 0.0)), (6.0, 4.0));
    assert!(rate::check(2.0, 3.0).passed());
}

#[cfg(target_arch = "x86_64")]
mod target_features {
    use pullback::prelude::*;
    use std::arch::x86_64::{_mm_cvtsd_f64, _mm_set1_pd};

    #[differentiable(order = 2)]
    #[target_feature(enable = "sse2")]
    fn cube(x: f64) -> f64 {
        x * x * x * _mm_cvtsd_f64(_mm_set1_pd(1.0))
    }

    #[derive(Clone, Differentiable)]
    struct Boxes(Vec<f64>);

    #[differentiable(order = 2)]
    impl Boxes {
        #[target_feature(enable = "sse2")]
        fn volume(&self) -> f64 {
            self.0.iter().map(|side| cube(*side)).sum()
        }
    }

    #[test]
    fn entry_points_have_the_features_of_their_function() {
        // SAFETY: every x86-64 has SSE2.
        unsafe {
            assert_eq!(cube::hvp(2.0, 1.0), 12.0);
            assert_eq!(Boxes(vec![1.0, 2.0]).volume_grad().0, [3.0, 12.0]);
            assert!(Boxes(vec![1.0, 2.0]).volume_check().passed());
        }
    }
}

/// Writes a function with a thousand terms after `first`.
macro_rules! long_sum {
    ($name:ident($x:ident): $first:tt $($term:tt)*) => { long_sum!(@ $name $x $first [. . .] $($term)*); };
    (@ $name:ident $x:ident $first:tt [] $($terms:tt)*) => {
        #[differentiable]
        fn $name($x: f64) -> f64 {
            $first $($terms)*
        }
    };
    (@ $name:ident $x:ident $first:tt [. $($left:tt)*] $($t:tt)*) => {
        long_sum!(@ $name $x $first [$($left)*] $($t)* $($t)* $($t)* $($t)* $($t)* $($t)* $($t)* $($t)* $($t)* $($t)*);
    };
}

long_sum!(differences(x): (x * x) - x);

#[test]
fn a_sum_has_a_thousand_terms() {
    assert_eq!(differences::value_and_grad(0.1), (differences(0.1), 0.2 - 1000.0));
}
