//! Each kind of item in each mode, under strict lints, with the names of the prelude taken.

#![deny(warnings, clippy::pedantic, clippy::nursery)]
#![deny(unused, rust_2018_idioms, unused_qualifications, unused_results, unused_lifetimes)]
#![deny(trivial_casts, trivial_numeric_casts, unreachable_pub, single_use_lifetimes)]

use ad::{differentiable, Differentiable};

macro_rules! take_names {
    ($($ty:ident)*; $($value:ident)*; $($name:ident)*; $($module:ident)*) => {
        $(#[allow(dead_code)] struct $ty {})*
        $(#[allow(dead_code)] struct $value;)*
        $(#[allow(dead_code)] trait $name {})*
        $(mod $module {})*
    };
}
take_names! {
    Vec Option Box Result String Tangent Call Tape;
    Some None Ok Err;
    Clone Copy Default Fn FnMut FnOnce From Into Iterator IntoIterator Sized Send;
    core std alloc pullback diagnostic
}

/// A mass on a spring.
#[derive(Clone, Copy, Differentiable)]
#[differentiable(add_assign)]
pub struct Body<T> {
    /// Its position and its velocity.
    pub state: [T; 2],
}

/// What acts on it.
#[derive(Differentiable)]
pub enum Force {
    /// Nothing does.
    Free,
    /// A constant force.
    Steady(f64),
}

#[differentiable(order = 2)]
impl Body<f64> {
    /// Takes a step of unit length.
    pub fn advance(&mut self, force: &Force) {
        if let Force::Steady(force) = force {
            self.state[1] += force;
        }
        *self.position_mut() += self.state[1];
    }

    const fn position_mut(&mut self) -> &mut f64 {
        &mut self.state[0]
    }
}

#[differentiable(order = 2)]
impl ::core::ops::Neg for Body<f64> {
    type Output = Self;
    fn neg(self) -> Self {
        let [position, velocity] = self.state;
        Self { state: [-position, -velocity] }
    }
}

/// What has an energy.
#[differentiable(order = 2)]
pub trait Energetic {
    /// In its own units.
    fn energy(&self) -> f64;

    /// In any others.
    fn scaled(&self, unit: f64) -> f64 {
        self.energy() * unit
    }
}

#[differentiable(order = 2)]
impl Energetic for Body<f64> {
    fn energy(&self) -> f64 {
        sums::of(&self.state, |x| x * x)
    }
}

#[differentiable(order = 2)]
mod sums {
    pub(super) fn of(values: &[f64], term: impl ::core::ops::Fn(f64) -> f64) -> f64 {
        let mut sum = 0.0;
        for value in values {
            sum += term(*value);
        }
        sum
    }
}

/// `2 (x + 2 force)²`
#[differentiable(order = 2, trace_nan)]
#[must_use]
pub fn energy(x: f64, force: f64) -> f64 {
    let mut body = Body { state: [0.0, x] };
    #[cfg(false)]
    body.advance(&Force::Steady(force));
    for _ in 0..2 {
        body.state[0] = 0.0;
        body.advance(&Force::Steady(force));
    }
    (-body).scaled(1.0)
}

/// `x⁴ + 2 x²`, by way of chains and options.
#[differentiable(order = 2)]
#[must_use]
pub fn quartic(x: f64) -> ::core::option::Option<f64> {
    let mut powers = vec![x, x * x];
    powers.push(*powers.first()?);
    let squares = powers.iter().chain(&powers).take(3).filter(|x| **x != 0.0).map(|x| x * x);
    ::core::option::Option::Some(squares.sum::<f64>())
}

#[differentiable(checkpoint)]
fn grow(state: &mut f64, rate: f64) {
    *state *= rate;
}

#[differentiable]
fn step(state: &mut f64, rate: &[f64; 2], _: usize) {
    grow(state, rate[0]);
}

#[differentiable(rule = |x| (doubled(x), |seed| 2.0 * seed))]
fn doubled(x: f64) -> f64 {
    2.0 * x
}

/// `2 x³ + 4 x + |x|`, by way of what the library has for large problems.
#[differentiable]
#[must_use]
pub fn cubic(x: f64) -> f64 {
    let mut state = doubled(x);
    ad::checkpoint_loop(step, &mut state, &[x, 0.0], 2);
    let root = ad::implicit::root(ad::stop_gradient(x.abs()), |y| y.mul_add(y, -x * x));
    state + energy::grad(x, 0.0).0 + root
}

/// What a function allows, its derivative does.
#[differentiable]
#[expect(trivial_numeric_casts, clippy::unnecessary_cast)]
#[inline(never)]
#[must_use]
pub fn lax(x: f64) -> f64 {
    #[expect(unused_variables)]
    let unused = x * x;
    (x as f64).powi(2)
}
