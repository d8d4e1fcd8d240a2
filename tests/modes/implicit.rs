//! Roots and fixed points, whose derivatives come from their equations.

use crate::memory::bytes;
use crate::panic_message;
use approx::assert_relative_eq;
use ndarray::{Array1, Array2, array};
use pullback::implicit::{fixed_point, root};
use pullback::prelude::*;

#[differentiable(forward)]
fn square_root(square: f64, iterations: usize) -> f64 {
    let mut x = 1.0;
    for _ in 0..iterations {
        x = 0.5 * (x + square / x);
    }
    pullback::implicit::root(stop_gradient(x), |x| x * x - square)
}

#[test]
fn a_root_has_the_derivative_of_its_closed_form() {
    for square in [1e-12, 2.0, 1e30] {
        let slope = 0.5 / f64::sqrt(square);
        assert_relative_eq!(square_root::grad(square, 100), slope, max_relative = 1e-15);
        assert_relative_eq!(
            square_root::jvp(square, 100, 3.0).1,
            3.0 * slope,
            max_relative = 1e-15
        );
    }
}

#[test]
fn memory_does_not_grow_with_the_iterations() {
    square_root::grad(2.0, 10);
    assert_eq!(bytes(|| square_root::grad(2.0, 10)), bytes(|| square_root::grad(2.0, 100_000)));
}

#[test]
fn a_solver_that_stopped_early_panics() {
    let message = panic_message(|| square_root::grad(2.0, 2));
    assert!(message.contains("root: the solver has not converged"), "{message}");
    let message = panic_message(|| square_root::grad(f64::NAN, 2));
    assert!(message.contains("not finite"), "{message}");
}

#[differentiable(wrt(constant))]
fn parabola(claimed: f64, constant: f64) -> f64 {
    root(claimed, |x| x * x - 2.0 * x + constant)
}

#[test]
fn a_double_root_panics_however_near_the_solver_came() {
    let messages =
        [0.0, 1e-12, 1e-9, -1e-8, 1e-7].map(|by| panic_message(|| parabola::grad(1.0 + by, 1.0)));
    for message in messages.into_iter().chain([panic_message(|| square_root::grad(0.0, 100))]) {
        assert!(message.contains("singular"), "{message}");
    }
    assert_eq!(parabola::grad(0.0, 0.0), 0.5);
}

#[differentiable(forward, wrt(matrix, right))]
fn solved(claimed: Array1<f64>, matrix: &Array2<f64>, right: &Array1<f64>) -> Array1<f64> {
    root(claimed, |x| matrix.dot(&x) - right)
}

#[test]
fn a_linear_system_gives_its_inverse() {
    let matrix = array![[0.0, 1.0, 2.0], [1.0, 0.0, 3.0], [4.0, -3.0, 8.0]];
    let inverse = array![[-4.5, 7.0, -1.5], [-2.0, 4.0, -1.0], [1.5, -2.0, 0.5]];
    let (x, right) = (array![1.0, 2.0, 3.0], array![8.0, 10.0, 22.0]);
    assert_relative_eq!(solved::jacobian(x.clone(), &matrix, &right).1, inverse, epsilon = 1e-13);
    let (_, (by_matrix, _)) = solved::vjp(x.clone(), &matrix, &right, array![0.0, 1.0, 0.0]);
    let outer = Array2::from_shape_fn((3, 3), |(i, j)| -inverse[[1, i]] * x[j]);
    assert_relative_eq!(by_matrix, outer, epsilon = 1e-13);
    let (_, tangent) =
        solved::jvp(x, &matrix, &right, (&Array2::zeros((3, 3)), &array![0.0, 1.0, 0.0]));
    assert_relative_eq!(tangent, inverse.column(1), epsilon = 1e-13);
}

#[test]
fn a_system_with_no_single_solution_panics() {
    // Rounding leaves the last pivot of this one short of zero.
    let matrix = array![[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]];
    let x = array![1.0, 2.0, 3.0];
    let message = panic_message(|| solved::grad(x.clone(), &matrix, &matrix.dot(&x)));
    assert!(message.contains("singular"), "{message}");
    let message = panic_message(|| solved::grad(x, &array![[1.0, 1.0, 1.0]], &array![6.0]));
    assert!(message.contains("it has 3 floats, but its closure gives 1"), "{message}");
}

/// On a ring, each value is its own reward and a part of the next value.
#[differentiable(forward)]
fn backup(values: &[f64], rewards: &[f64], discount: f64) -> Vec<f64> {
    (0..values.len()).map(|at| rewards[at] + discount * values[(at + 1) % values.len()]).collect()
}

#[differentiable(forward, wrt(rewards, discount))]
fn first_value(claimed: Vec<f64>, rewards: &[f64], discount: f64) -> f64 {
    fixed_point(claimed, |values| backup(&values, rewards, discount))[0]
}

#[test]
fn a_fixed_point_of_any_size_gives_the_geometric_series() {
    // By the matrix, by GMRES, and by the matrix once GMRES has stalled.
    for (count, discount) in [(5, 0.5), (5000, 0.25), (120, 0.9999)] {
        let (rewards, values) = (vec![1.0; count], vec![1.0 / (1.0 - discount); count]);
        let (by_rewards, by_discount) = first_value::grad(values.clone(), &rewards, discount);
        let round = 1.0 - f64::powi(discount, count as i32);
        let series: Vec<f64> = (0..count as i32).map(|at| discount.powi(at) / round).collect();
        assert_relative_eq!(by_rewards[..], series[..], epsilon = 1e-12, max_relative = 1e-10);
        assert_relative_eq!(by_discount, values[0] * values[0], max_relative = 1e-10);
        let (_, tangent) = first_value::jvp(values, &rewards, discount, (&rewards, 0.0));
        assert_relative_eq!(tangent, 1.0 / (1.0 - discount), max_relative = 1e-10);
    }
}

#[test]
fn a_large_problem_is_checked_too() {
    let (rewards, mut values) = (vec![0.75; 5000], vec![1.0; 5000]);
    values[17] = 1.1;
    let message = panic_message(|| first_value::grad(values, &rewards, 0.25));
    assert!(message.contains("fixed point: the solver has not converged"), "{message}");
    let message = panic_message(|| first_value::grad(vec![1.0; 120], &[0.0; 120], 1.0));
    assert!(message.contains("singular"), "{message}");
}

#[derive(Clone, Differentiable)]
struct Polar {
    radius: f32,
    angle: f32,
}

#[differentiable]
fn angle_of(x: f32, y: f32) -> f32 {
    let found = stop_gradient(Polar { radius: x.hypot(y), angle: y.atan2(x) });
    root(found, |it| (it.radius * it.angle.cos() - x, it.radius * it.angle.sin() - y)).angle
}

#[test]
fn the_unknown_may_be_a_struct_of_single_precision() {
    let (by_x, by_y) = angle_of::grad(3.0, 4.0);
    assert_relative_eq!([by_x, by_y][..], [-4.0 / 25.0, 3.0 / 25.0][..], max_relative = 1e-6);
}

#[differentiable]
fn marked(a: f64) -> f64 {
    let marker = pullback::Marker::new();
    root(stop_gradient(a), |x| marker.mark(x - a))
}

#[test]
fn a_marker_in_the_equation_panics() {
    assert!(panic_message(|| marked::grad(1.0)).contains("mark the value outside"));
}

/// Newton's method gets nowhere on a negative square, and to a double root on zero.
#[differentiable(forward)]
fn roots_and_sum(square: f64, other: f64, uses_root: bool) -> [f64; 3] {
    let found = square_root(square, 100);
    [if uses_root { found } else { other }, square + other, other]
}

#[test]
fn a_root_that_nothing_uses_does_not_panic() {
    for square in [-1.0, 0.0, f64::INFINITY] {
        assert_eq!(roots_and_sum::grad(square, 2.0, false), (1.0, 3.0));
        assert_eq!(roots_and_sum::jvp(square, 2.0, false, (1.0, 1.0)).1, [1.0, 2.0, 1.0]);
        assert_eq!(roots_and_sum::jacobian(square, 2.0, false).0, array![[0.0], [1.0], [0.0]]);
        assert_eq!(roots_and_sum::vjp(square, 2.0, true, [0.0, 1.0, 1.0]).1, (1.0, 2.0));
        assert_eq!(roots_and_sum::jvp(square, 2.0, true, (0.0, 1.0)).1, [0.0, 1.0, 1.0]);
    }
}

#[test]
fn a_root_that_is_used_panics_in_every_mode() {
    for message in [
        panic_message(|| roots_and_sum::grad(0.0, 2.0, true)),
        panic_message(|| roots_and_sum::jvp(0.0, 2.0, true, (1.0, 0.0))),
        panic_message(|| roots_and_sum::jacobian(0.0, 2.0, true)),
    ] {
        assert!(message.contains("singular") && message.contains(file!()), "{message}");
    }
}
