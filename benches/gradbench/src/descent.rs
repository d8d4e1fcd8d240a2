//! The gradient descent that particle and saddle prescribe.

use pullback::prelude::*;
use std::array;

const TOLERANCE: f64 = 1e-5;

pub const AXES: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[derive(Clone, Copy)]
pub enum Mode {
    Forward,
    Reverse,
}

/// The outer and the inner mode, from the name of the function.
pub fn modes(function: &str) -> Option<[Mode; 2]> {
    Some(match function {
        "ff" => [Mode::Forward, Mode::Forward],
        "fr" => [Mode::Forward, Mode::Reverse],
        "rf" => [Mode::Reverse, Mode::Forward],
        "rr" => [Mode::Reverse, Mode::Reverse],
        _ => return None,
    })
}

fn norm<const N: usize>(v: [f64; N]) -> f64 {
    v.iter().map(|e| e * e).sum::<f64>().sqrt()
}

/// The rate doubles after ten steps in a row that go down, and halves after one that does not.
#[differentiable(forward)]
pub fn argmin<const N: usize>(
    cost: impl Fn([f64; N]) -> f64,
    gradient: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    let (mut x, mut lowest, mut slope) = (start, cost(start), gradient(start));
    let (mut rate, mut streak) = (1e-5, 0);
    while norm(slope) > TOLERANCE && rate * norm(slope) > TOLERANCE {
        let next: [f64; N] = array::from_fn(|i| x[i] - rate * slope[i]);
        let value = cost(next);
        if value < lowest {
            (x, lowest, slope) = (next, value, gradient(next));
            streak += 1;
            if streak == 10 {
                (rate, streak) = (rate * 2.0, 0);
            }
        } else {
            (rate, streak) = (rate / 2.0, 0);
        }
    }
    x
}

#[differentiable(forward)]
pub fn argmax<const N: usize>(
    gain: impl Fn([f64; N]) -> f64,
    gradient: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    argmin(|x| -gain(x), |x| gradient(x).map(|slope| -slope), start)
}
