//! Restarted GMRES, which solves a linear system from products with its matrix alone.

use super::vectors::{add_scaled, dot, length};
use alloc::vec;
use alloc::vec::Vec;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// The vectors that one cycle keeps.
const BASIS: usize = 50;
/// A cycle that leaves more of the residual than this is the last.
const STALLED: f64 = 0.9;

/// `epsilon` is that of the floats that `times` computes in. `None` if it stalls too far off.
pub fn solve(times: impl Fn(&[f64]) -> Vec<f64>, right: &[f64], epsilon: f64) -> Option<Vec<f64>> {
    let scale = length(right);
    if scale == 0.0 || !scale.is_finite() {
        return Some(vec![scale * 0.0; right.len()]);
    }
    // Of length 1, so that it is in the range of any type of float.
    let right: Vec<f64> = right.iter().map(|entry| entry / scale).collect();
    let (mut x, mut residual, mut left) = (vec![0.0; right.len()], right.clone(), 1.0);
    let goal = epsilon.powf(0.85);
    loop {
        add_scaled(&mut x, 1.0, &cycle(&times, residual, goal));
        residual = right.clone();
        add_scaled(&mut residual, -1.0, &times(&x));
        let before = core::mem::replace(&mut left, length(&residual));
        if !(goal..STALLED * before).contains(&left) {
            return (left <= epsilon.sqrt()).then(|| x.iter().map(|x| x * scale).collect());
        }
    }
}

/// The correction that leaves the least of `residual`, among those that a few products reach.
fn cycle(times: &impl Fn(&[f64]) -> Vec<f64>, residual: Vec<f64>, goal: f64) -> Vec<f64> {
    let (count, mut size, mut next) = (residual.len(), length(&residual), residual);
    // Rotations keep the small problem triangular, and the last of `right` is what is left.
    let (mut basis, mut columns, mut rotations) = (Vec::new(), Vec::new(), Vec::new());
    let mut right = vec![size];
    while basis.len() < BASIS && right[basis.len()].abs() > goal {
        let at = basis.len();
        basis.push(next.iter().map(|entry| entry / size).collect::<Vec<f64>>());
        next = times(&basis[at]);
        let remove = |earlier: &Vec<f64>| {
            let part = dot(&next, earlier);
            add_scaled(&mut next, -part, earlier);
            part
        };
        let mut column: Vec<f64> = basis.iter().map(remove).collect();
        size = length(&next);
        for (row, &(cos, sin)) in rotations.iter().enumerate() {
            let (a, b): (f64, f64) = (column[row], column[row + 1]);
            (column[row], column[row + 1]) = (cos * a + sin * b, cos * b - sin * a);
        }
        let diagonal = column[at].hypot(size);
        let (cos, sin) = (column[at] / diagonal, size / diagonal);
        column[at] = diagonal;
        rotations.push((cos, sin));
        columns.push(column);
        right.push(-sin * right[at]);
        right[at] *= cos;
    }
    let mut correction = vec![0.0; count];
    for (at, column) in columns.iter().enumerate().rev() {
        let weight = right[at] / column[at];
        add_scaled(&mut right[..at], -weight, column);
        add_scaled(&mut correction, weight, &basis[at]);
    }
    correction
}
