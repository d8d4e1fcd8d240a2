//! The lines along which a function is sampled.

use crate::drivers::listing::Listing;
use alloc::vec::Vec;
use core::ops::Range;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// A line through the point, which moves one input or a run of them.
pub struct Direction {
    pub inputs: Range<usize>,
    weights: Vec<f64>,
    /// The typical size of those inputs, which may be zero.
    pub size: f64,
    pub room: Room,
}

/// How far the point can move along a line before an input changes its sign.
#[derive(Clone, Copy)]
pub struct Room {
    pub behind: f64,
    pub ahead: f64,
}

impl Direction {
    pub fn new(point: &Listing, inputs: Range<usize>, seed: u64) -> Self {
        let floats = &point.floats[inputs.clone()];
        let size: f64 = floats.iter().map(|&float| finite_size(float) / inputs.len() as f64).sum();
        let are_tiny = size < 8.0 * point.epsilon(inputs.clone()).cbrt();
        // An input moves by a part of itself. One that is too small for that moves away from zero.
        let weight = |(at, &float): (usize, &f64)| match finite_size(float) / size {
            _ if inputs.len() == 1 => 1.0,
            _ if finite_size(float) == 0.0 => random(seed, at),
            part if are_tiny || part < 0.125 => random(seed, at).copysign(float) * part.max(1.0),
            part => random(seed, at) * part,
        };
        let weights = Vec::from_iter(inputs.clone().zip(floats).map(weight));
        let room = |side: f64| {
            let steps = floats.iter().zip(&weights).map(|(float, weight)| -side * float / weight);
            steps.filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min)
        };
        Direction { room: Room { behind: room(-1.0), ahead: room(1.0) }, weights, inputs, size }
    }

    pub fn moved(&self, point: &[f64], step: f64) -> Vec<f64> {
        let mut moved = point.to_vec();
        let moving = moved[self.inputs.clone()].iter_mut().zip(&self.weights);
        moving.for_each(|(input, weight)| *input += step * weight);
        moved
    }

    pub fn slope(&self, gradient: &[f64]) -> f64 {
        dot(&gradient[self.inputs.clone()], &self.weights)
    }
}

pub fn finite_size(float: f64) -> f64 {
    if float.is_finite() { float.abs() } else { 0.0 }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A weight between a half and one, of either sign, so that no entry is left out. It has eight
/// bits, which every precision holds exactly. The hash is SplitMix64's.
pub fn random(seed: u64, at: usize) -> f64 {
    let mix = |bits: u64| {
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    };
    let bits = mix(mix(seed).wrapping_add((at as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)));
    let size = f64::from(bits as u8 | 0x80) / 256.0;
    if bits >> 63 == 0 { size } else { -size }
}
