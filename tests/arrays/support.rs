//! Finite differences, and arrays in every layout.

pub use crate::panics::panic_message;
use approx::relative_eq;
use ndarray::{Array, ArrayD, Axis, Dimension, Ix1, IxDyn, Slice};

/// Fixed weights, so that a sum does not hide a wrong order.
pub fn weights<D: Dimension>(shape: D) -> Array<f64, D> {
    let mut count = 0.0_f64;
    Array::from_shape_simple_fn(shape, || {
        count += 1.0;
        (1.7 * count).sin()
    })
}

pub fn assert_slope(found: f64, along: impl Fn(f64) -> f64, context: impl Fn() -> String) {
    const STEP: f64 = 1e-6;
    let expected = (along(STEP) - along(-STEP)) / (2.0 * STEP);
    let agrees = relative_eq!(found, expected, epsilon = 1e-6, max_relative = 1e-5);
    assert!(agrees, "{found}, not {expected}, for {}", context());
}

pub fn assert_derivatives(
    f: fn(&[f64]) -> f64,
    value_and_grad: fn(&[f64]) -> (f64, Vec<f64>),
    jvp: fn(&[f64], &[f64]) -> (f64, f64),
    hvp: fn(&[f64], &[f64]) -> Vec<f64>,
) {
    for scale in [0.81, 1.37] {
        let point = Vec::from_iter((0..24).map(|at| (scale * f64::from(at * at + 1)).sin()));
        let (value, gradient) = value_and_grad(&point);
        approx::assert_relative_eq!(value, f(&point), max_relative = 1e-12);
        assert!(gradient.iter().any(|slope| *slope != 0.0), "a constant tests nothing");
        for (at, found) in gradient.into_iter().enumerate() {
            let along = |step| {
                let mut moved = point.clone();
                moved[at] += step;
                f(&moved)
            };
            assert_slope(found, along, || format!("input {at}"));
            let unit = Vec::from_iter((0..24).map(|other| f64::from(other == at)));
            let pushed = jvp(&point, &unit).1;
            approx::assert_relative_eq!(pushed, found, epsilon = 1e-11, max_relative = 1e-9);
        }
        let direction = weights(Ix1(24)).to_vec();
        for (at, found) in hvp(&point, &direction).into_iter().enumerate() {
            let along = |step: f64| {
                let moved = point.iter().zip(&direction).map(|(x, dx)| x + step * dx);
                value_and_grad(&Vec::from_iter(moved)).1[at]
            };
            assert_slope(found, along, || format!("the slope by input {at}"));
        }
    }
}

/// One test for each of the named functions of 24 numbers, in every mode.
macro_rules! match_differences {
    ($($program:ident),+ $(,)?) => {
        mod matches_differences {$(
            #[test]
            fn $program() {
                use super::$program as f;
                $crate::support::assert_derivatives(f, f::value_and_grad, f::jvp, f::hvp);
            }
        )+}
    };
}
pub(crate) use match_differences;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    /// Its axes lie in any order and direction, and may have gaps. Elements are in 0.2 to 0.8.
    pub fn array(&mut self, shape: &[usize]) -> ArrayD<f64> {
        let mut order = Vec::from_iter(0..shape.len());
        (1..shape.len()).for_each(|at| order.swap(at, self.below(at + 1)));
        let steps = Vec::from_iter(shape.iter().map(|_| [1, 1, 1, -1, 2_isize][self.below(5)]));
        let mut stored = shape.to_vec();
        for axis in 0..shape.len() {
            stored[order[axis]] = shape[axis] * steps[axis].unsigned_abs();
        }
        let element = || 0.2 + 0.6 * self.below(1 << 30) as f64 / f64::from(1 << 30);
        let mut array = Array::from_shape_simple_fn(IxDyn(&stored), element).permuted_axes(order);
        for (axis, step) in steps.into_iter().enumerate() {
            array.slice_axis_inplace(Axis(axis), Slice::new(0, None, step));
        }
        array
    }
}
