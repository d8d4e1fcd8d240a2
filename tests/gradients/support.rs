//! Finite differences that share no code with `check`, and a way to read a panic.

pub use crate::panics::panic_message;
use approx::relative_eq;

/// Their signs and orders differ, so that between them they take each side of a branch.
pub const POINTS: [[f64; 6]; 3] = [
    [0.7, -1.3, 2.1, 0.4, -0.6, 1.6],
    [-0.9, 0.35, -1.7, 1.2, 2.3, -0.2],
    [1.4, 1.9, 0.55, -2.2, 0.15, 0.85],
];

/// A result, as a list of floats.
pub trait Output {
    fn entries(&mut self) -> &mut [f64];
}

impl Output for f64 {
    fn entries(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

impl Output for Vec<f64> {
    fn entries(&mut self) -> &mut [f64] {
        self
    }
}

pub fn slope(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    const STEP: f64 = 1e-6;
    (f(x + STEP) - f(x - STEP)) / (2.0 * STEP)
}

/// Compares the whole Jacobian, since a sum of the outputs would hide a wrong permutation.
pub fn assert_jacobian<O: Output + PartialEq + std::fmt::Debug>(
    f: impl Fn(&[f64]) -> O,
    vjp: impl Fn(&[f64], O) -> (O, Vec<f64>),
) {
    let mut varies = false;
    for point in POINTS {
        for row in 0..f(&point).entries().len() {
            let mut seed = f(&point);
            seed.entries().fill(0.0);
            seed.entries()[row] = 1.0;
            let (value, gradient) = vjp(&point, seed);
            assert_eq!(value, f(&point));
            assert_eq!(gradient.len(), point.len());
            for (column, found) in gradient.into_iter().enumerate() {
                let along = |input| {
                    let mut moved = point;
                    moved[column] = input;
                    f(&moved).entries()[row]
                };
                let expected = slope(along, point[column]);
                assert!(
                    relative_eq!(found, expected, epsilon = 1e-7, max_relative = 1e-6),
                    "output {row} by input {column} at {point:?}: {found}, not {expected}"
                );
                varies |= expected != 0.0;
            }
        }
    }
    assert!(varies, "the program is constant, so it tests nothing");
}

/// One test for each of the named functions of a slice.
macro_rules! match_differences {
    (in_each_mode: $($program:ident),+ $(,)?) => {
        mod matches_differences {$(
            #[test]
            fn $program() {
                use super::$program as f;
                $crate::support::assert_jacobian(f, f::vjp);
                $crate::support::assert_other_modes(f::vjp, f::jvp, f::grad, f::hvp);
            }
        )+}
    };
    ($($program:ident),+ $(,)?) => {
        mod matches_differences {$(
            #[test]
            fn $program() {
                $crate::support::assert_jacobian(super::$program, super::$program::vjp);
            }
        )+}
    };
}
pub(crate) use match_differences;

/// Compares `jvp` with `vjp`, and `hvp` with differences of the gradient.
pub fn assert_other_modes<O: Output + PartialEq + std::fmt::Debug>(
    vjp: impl Fn(&[f64], O) -> (O, Vec<f64>),
    jvp: impl Fn(&[f64], &[f64]) -> (O, O),
    grad: impl Fn(&[f64]) -> Vec<f64>,
    hvp: impl Fn(&[f64], &[f64]) -> Vec<f64>,
) {
    let along = [0.3, -0.8, 1.1, 0.6, -0.45, 0.9];
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for point in POINTS {
        let (value, mut tangent) = jvp(&point, &along);
        for (row, &found) in tangent.entries().iter().enumerate() {
            let (mut seed, _) = jvp(&point, &along);
            seed.entries().fill(0.0);
            seed.entries()[row] = 1.0;
            let (same, gradient) = vjp(&point, seed);
            assert_eq!(value, same);
            approx::assert_relative_eq!(
                found,
                dot(&gradient, &along),
                epsilon = 1e-10,
                max_relative = 1e-10
            );
        }
        for (column, found) in hvp(&point, &along).into_iter().enumerate() {
            let moved =
                |step: f64| Vec::from_iter(point.iter().zip(along).map(|(x, d)| x + step * d));
            let expected = slope(|step| grad(&moved(step))[column], 0.0);
            assert!(
                relative_eq!(found, expected, epsilon = 1e-6, max_relative = 1e-5),
                "the product's entry {column} at {point:?}: {found}, not {expected}"
            );
        }
    }
}
