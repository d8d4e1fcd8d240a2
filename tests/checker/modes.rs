//! Forward mode against reverse mode, and second order against differences of the gradient.

use crate::support::{assert_fails, numbers};
use ndarray::prelude::*;
use pullback::check::{self, Options};
use pullback::prelude::*;

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f64,
    rest: Vec<f64>,
}

#[differentiable(forward)]
impl Spring {
    fn forces(&self, lengths: &mut [f64], scale: f64, power: i32) -> (f64, f64) {
        lengths[0] *= scale;
        let stretch = |at: usize| self.stiffness * (lengths[at] - self.rest[at]).powi(power);
        (stretch(0), stretch(1))
    }
}

#[test]
fn forward_mode_doubles_the_entries() {
    let spring = Spring { stiffness: 2.0, rest: vec![0.5, 0.25] };
    let report = spring.forces_check(&mut [1.0, 2.0], 1.5, 3);
    assert!(report.to_string().starts_with("passed, 24 entries"), "{report}");
    assert_eq!(report.theoretical()[2], array![[6.0], [0.0]]);
    spring
        .forces_check_with(&mut [1.0, 2.0], 1.5, 3, Options::new().directional(1))
        .assert_passed();
}

#[differentiable(forward)]
fn scaled(x: ArrayView1<f64>, by: &Array1<f64>) -> f64 {
    x[0] * by[1]
}

#[test]
fn forward_mode_on_arrays() {
    scaled::check(array![1.0, 2.0].view(), &array![3.0, 4.0]).assert_passed();
}

#[differentiable(forward, rule = |x: f64| {
    (x.sin(), move |seed: f64| seed * x.cos(), move |tangent: f64| -tangent * x.cos())
})]
fn wrong_forwards(x: f64) -> f64 {
    x.sin()
}

#[test]
fn a_forward_rule_that_disagrees() {
    let report = wrong_forwards::check(0.0);
    assert_fails(&report, &["forward -1.00000000e0, reverse 1.00000000e0", "the modes disagree"]);
    assert_eq!(report.max_error(), 2.0);
}

#[differentiable(order = 2)]
fn fourth_power(x: f32) -> f32 {
    x * x * x * x
}

/// From TensorFlow's tests of its checker.
#[test]
fn a_second_derivative() {
    assert_eq!(fourth_power::hvp(2.0, 1.0), 48.0);
    let report = fourth_power::check(2.0);
    assert!(report.to_string().starts_with("passed, 3 entries"), "{report}");
    assert!(report.max_error() < 48.0 * 1e-4, "{report}");
}

#[differentiable(order = 2)]
fn rosenbrock(x: &[f32], steepness: f32) -> f32 {
    let mut total = 0.0;
    for i in 1..x.len() {
        total += steepness * (x[i] - x[i - 1] * x[i - 1]).powi(2) + (1.0 - x[i - 1]).powi(2);
    }
    total
}

#[test]
fn no_false_alarm_in_second_order() {
    let mut next = numbers(3);
    // Ever closer to the minimum, where the terms of the gradient cancel.
    for spread in [1.0, 1e-2, 1e-5, 0.0] {
        let x: [f32; 5] = std::array::from_fn(|_| 1.0 + spread * next() as f32);
        for options in [Options::new(), Options::new().directional(2)] {
            rosenbrock::check_with(&x, 100.0, options).assert_passed();
        }
    }
}

/// Its gradient is right at zero, and its second derivative is not.
#[differentiable(order = 2)]
fn half_frozen(x: &[f64]) -> f64 {
    x[0] * x[0] + x[1] * stop_gradient(x[1])
}

#[test]
fn a_wrong_second_derivative() {
    let report = half_frozen::check(&[3.0, 0.0]);
    assert_fails(&report, &["second order", "gradient by x[1]  x[1]", "a term is missing"]);
}

type Second = fn([f64; 2], f64) -> f64;

/// What the rule below makes of its seed and its tangent.
#[derive(Clone, Copy)]
struct Uses {
    pull: fn(f64) -> f64,
    push: fn(f64) -> f64,
    second: Second,
}

const RIGHT: Uses = Uses { pull: |g| g, push: |d| d, second: |g, d| (g[0] + 2.0 * g[1]) * d };

#[differentiable(order = 2, wrt(x), rule = |x: f64, uses: Uses| {
    let y = x.exp();
    (
        [y, 2.0 * y],
        move |g: [f64; 2]| (uses.pull)(g[0] + 2.0 * g[1]) * y,
        move |d: f64| [(uses.push)(d) * y, 2.0 * (uses.push)(d) * y],
        move |g: [f64; 2], d: f64| (uses.second)(g, d) * y,
    )
})]
fn exponentials(x: f64, _uses: Uses) -> [f64; 2] {
    [x.exp(), 2.0 * x.exp()]
}

#[test]
fn a_rule_must_be_linear_in_its_seed_and_its_tangent() {
    let misuses: [fn(f64) -> f64; 3] = [|_| 1.0, f64::abs, |it| it * it];
    let seconds: [Second; 3] = [|_, d| 3.0 * d, |g, _| g[0] + 2.0 * g[1], |g, d| 3.0 * g[0] * d];
    for options in [Options::new(), Options::new().directional(3)] {
        let check = |uses| exponentials::check_with(0.3, uses, options);
        check(RIGHT).assert_passed();
        for misuse in misuses {
            assert_fails(&check(Uses { pull: misuse, ..RIGHT }), &["not proportional to its seed"]);
            assert_fails(&check(Uses { push: misuse, ..RIGHT }), &["tangent is not proportional"]);
            let report =
                check::vjp_with(|x| x.exp(), |x, g| misuse(g) * x.exp(), &0.3_f64, options);
            assert_fails(&report, &["not proportional to its seed"]);
        }
        for second in seconds {
            assert_fails(&check(Uses { second, ..RIGHT }), &["second order"]);
        }
    }
}

#[test]
fn a_rule_must_hold_for_dense_seeds_of_either_sign() {
    let overwriting = |x: &Vec<f64>, seed: Vec<f64>| {
        let mut gradient = vec![0.0; x.len()];
        for (at, seed) in seed.into_iter().enumerate().filter(|(_, seed)| *seed != 0.0) {
            (gradient[at], gradient[at + 1]) = (-seed, seed);
        }
        gradient
    };
    let differences = |x: &Vec<f64>| Vec::from_iter(x.windows(2).map(|pair| pair[1] - pair[0]));
    assert_fails(&check::vjp(differences, overwriting, &vec![1.0, 2.0, 4.0]), &["a sum of seeds"]);

    let negative = |seed: f64| seed.min(0.0);
    let check = |uses| exponentials::check(0.3, uses);
    assert_fails(&check(Uses { pull: negative, ..RIGHT }), &["a sum of seeds"]);
    assert_fails(&check(Uses { push: negative, ..RIGHT }), &["a sum of directions"]);
}
