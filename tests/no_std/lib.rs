//! Build it alone, as `-p without-std`: the other packages would turn `std` on.

#![no_std]

extern crate alloc;

use alloc::collections::{BTreeMap, VecDeque};
use alloc::{vec, vec::Vec};
#[allow(unused_imports)]
// Beside the standard library, floats have these methods of their own.
use num_traits::Float;
use pullback::prelude::*;

#[cfg(feature = "bare")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[derive(Clone, Differentiable)]
pub struct Wave {
    pub amplitudes: Vec<f64>,
    pub phase: f64,
}

#[differentiable(order = 2)]
fn squares(x: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().map(|v| v * v)
}

/// `sin(phase) Σ a²`, by way of each kind of container.
#[differentiable(order = 2)]
pub fn power(wave: &Wave) -> f64 {
    let queue: VecDeque<f64> = squares(&wave.amplitudes).collect();
    let terms: Vec<f64> = queue.iter().map(|v| v * wave.phase.sin()).collect();
    let mut totals = BTreeMap::new();
    totals.insert(0, vec![terms.iter().sum::<f64>(); 2]);
    totals[&0][1]
}

#[test]
fn each_mode_needs_only_alloc() {
    let wave = Wave { amplitudes: vec![1.0, 2.0], phase: 0.0 };
    let along = WaveTangent { amplitudes: vec![0.0, 0.0], phase: 1.0 };
    assert_eq!(power::grad(&wave), WaveTangent { amplitudes: vec![0.0, 0.0], phase: 5.0 });
    assert_eq!(power::jvp(&wave, &along), (0.0, 5.0));
    assert_eq!(power::hvp(&wave, &along), WaveTangent { amplitudes: vec![2.0, 4.0], phase: 0.0 });
    power::check(&Wave { phase: 0.5, ..wave }).assert_passed();
}
