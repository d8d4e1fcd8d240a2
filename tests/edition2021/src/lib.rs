//! Annotated functions for the tests to call, in a crate of another edition that renames the library.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod surroundings;

use ad::prelude::*;

pub use shapes::cube as cubed;

mod shapes {
    /// Reachable only through a renaming re-export.
    #[ad::differentiable]
    pub fn cube(x: f64) -> f64 {
        x * x * x
    }
}

/// The sum of the products of matching elements.
#[differentiable]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (a, b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}

/// Multiplies each element by `factor`, in place.
#[differentiable]
pub fn scale(values: &mut [f64], factor: f64) {
    for value in values {
        *value *= factor;
    }
}

/// The square of the last element, or zero.
#[differentiable]
pub fn last_squared<const N: usize>(values: [f64; N]) -> f64 {
    // This name is a keyword from edition 2024 on.
    if let Some(gen) = values.last() {
        gen * gen
    } else {
        0.0
    }
}

/// Calls the entry points from this edition, whose rules for `impl Trait` and temporaries differ.
pub fn scaled_gradient_of_dot(a: &[f64], b: &[f64], seed: f64) -> (Vec<f64>, Vec<f64>) {
    let (_, back) = dot::pullback(a, b);
    back(seed)
}

/// Has a default method, for impls in other crates to inherit.
#[differentiable]
pub trait Spring {
    /// Force per unit of stretch.
    fn stiffness(&self) -> f64;

    /// The work stored at `stretch`.
    fn energy(&self, stretch: f64) -> f64 {
        0.5 * self.stiffness() * stretch * stretch
    }
}

/// A spring of the given stiffness.
#[derive(Clone, Copy, Differentiable)]
pub struct Coil(pub f64);

#[differentiable]
impl Coil {
    /// A coil of wire that is `gauge` thick.
    pub fn new(gauge: f64) -> Self {
        Coil(gauge.powi(4))
    }

    /// Hooke's law.
    pub fn force(&self, stretch: f64) -> f64 {
        -self.0 * stretch
    }
}

#[differentiable]
impl Spring for Coil {
    fn stiffness(&self) -> f64 {
        self.0
    }
}

/// Two coils in series.
#[differentiable]
impl std::ops::Add for Coil {
    type Output = Coil;
    fn add(self, other: Coil) -> Coil {
        Coil(self.0 * other.0 / (self.0 + other.0))
    }
}

/// rustc lints what the attribute adds to a function that a local macro has written.
#[deny(missing_copy_implementations, missing_debug_implementations)]
pub mod written_by_macro {
    macro_rules! square {
        ($name:ident) => {
            /// The square of `x`.
            #[ad::differentiable]
            pub fn $name(x: f64) -> f64 {
                x * x
            }
        };
    }
    square!(square);
}
