//! rustc optimises a library's generic functions before it knows their types. That has crashed on
//! generated code which a debug build takes.

use num_traits::Float;
use pullback::prelude::*;

#[derive(Clone, Differentiable)]
pub struct Polynomial<T> {
    pub coefficients: Vec<T>,
}

#[differentiable(order = 2)]
impl<T> Polynomial<T> {
    pub fn new(coefficients: Vec<T>) -> Self {
        Polynomial { coefficients }
    }

    pub fn into_option(self) -> Option<Vec<T>> {
        Some(self.coefficients)
    }
}

#[differentiable(order = 2)]
impl<T: Float> Polynomial<T> {
    pub fn at(&self, x: T) -> T {
        self.coefficients.iter().fold(T::zero(), |so_far, &next| so_far * x + next)
    }
}

#[derive(Clone, Differentiable)]
pub enum Either<A, B> {
    Left(A),
    Right(B),
}

#[differentiable(order = 2)]
pub fn paired<A, B, const N: usize>(left: [A; N], right: B) -> (Either<[A; N], B>, Box<B>)
where
    B: Clone,
{
    (Either::Left(left), Box::new(right))
}

#[test]
fn a_constructor_passes_its_seed_on() {
    let (_, back) = Polynomial::new_pullback(vec![1.0, 2.0]);
    assert_eq!(back(PolynomialTangent { coefficients: vec![3.0, 4.0] }), [3.0, 4.0]);
    assert!(Polynomial::new_check(vec![1.0, 2.0]).passed());
    assert_eq!(Polynomial::new(vec![3.0, 2.0, 1.0]).at_grad(2.0).1, 14.0);
    assert_eq!(paired::grad([1.0, 2.0], 3.0_f32), ([1.0, 1.0], 1.0));
}

#[differentiable]
pub fn folded_powers(x: &[f64]) -> f64 {
    x.iter()
        .map(|v| v.powf(2.0) + v.powf(0.5) * v.powi(7) + 2.0_f64.powf(*v) + v.ln().max(0.1).exp())
        .sum()
}

#[test]
fn lanes_keep_the_bits_that_the_optimiser_gives_the_function() {
    let x = Vec::from_iter((1..2000).map(|i| f64::from(i) / 999.0));
    for part in x.chunks_exact(65) {
        assert_eq!(folded_powers::value_and_grad(part).0, folded_powers(part));
    }
    assert!(folded_powers::check(&x[..40]).passed());
}

#[cfg(test)]
#[path = "../gradients/derived_generics.rs"]
mod derived_generics;
#[cfg(test)]
#[path = "../support/panics.rs"]
mod panics;
#[cfg(test)]
#[allow(clippy::needless_range_loop)]
#[path = "../gradients/signatures.rs"]
mod signatures;
#[cfg(test)]
#[allow(dead_code, unused_macros)]
#[path = "../gradients/support.rs"]
mod support;
#[cfg(test)]
#[path = "../gradients/traits.rs"]
mod traits;
