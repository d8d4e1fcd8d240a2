//! Code generated for impls, traits, modules and rules raises no warning, even under strict lints.

#![deny(warnings, clippy::pedantic, clippy::nursery)]
#![deny(unused, rust_2018_idioms, unused_qualifications, trivial_casts, trivial_numeric_casts)]
#![forbid(unsafe_code)]

use crate::support::match_differences;
use pullback::prelude::*;
use std::ops::{AddAssign, Index, Neg};

#[derive(Clone, Copy, Differentiable)]
struct Tank {
    levels: [f64; 2],
}

#[differentiable]
impl Tank {
    const fn new(low: f64, high: f64) -> Self {
        Self { levels: [low, high] }
    }
    const fn low_mut(&mut self) -> &mut f64 {
        &mut self.levels[0]
    }
    fn apply(&mut self, mut f: impl FnMut(f64) -> f64) {
        for level in &mut self.levels {
            *level = f(*level);
        }
    }
}

#[differentiable]
impl Neg for Tank {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self[0], -self[1])
    }
}

#[differentiable]
impl AddAssign<f64> for Tank {
    fn add_assign(&mut self, amount: f64) {
        *self.low_mut() += amount;
    }
}

#[differentiable]
impl Index<usize> for Tank {
    type Output = f64;
    fn index(&self, i: usize) -> &f64 {
        &self.levels[i]
    }
}

#[differentiable]
trait Vessel {
    fn volume(&self) -> f64;
    fn mass(&self, density: f64) -> f64 {
        self.volume() * density
    }
}

#[differentiable]
impl Vessel for Tank {
    fn volume(&self) -> f64 {
        self[0] * self[1]
    }
}

#[differentiable]
mod weights {
    pub fn weight(vessel: &impl super::Vessel, density: f64) -> f64 {
        doubled(vessel.mass(density))
    }

    #[differentiable(rule = |x| (doubled(x), |seed| 2.0 * seed))]
    fn doubled(x: f64) -> f64 {
        2.0 * x
    }
}

#[differentiable]
fn many_items(x: &[f64]) -> f64 {
    let mut tank = -Tank::new(x[0], x[1]);
    tank += x[2];
    tank.apply(|level| level.sin() * x[3]);
    weights::weight(&tank, x[4])
}

match_differences!(many_items);
