//! `hvp` and `hessian`.

use ndarray::array;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[test]
fn the_hessian_of_a_slice() {
    assert_eq!(rosenbrock::hessian(&[1.0, 1.0]), array![[802.0, -400.0], [-400.0, 200.0]]);
    assert_eq!(rosenbrock::hvp(&[1.0, 1.0], &[1.0, 2.0]), [2.0, 0.0]);
    assert_eq!(rosenbrock::hessian(&[]).shape(), [0, 0]);
}

#[derive(Clone, Differentiable)]
struct Particle {
    mass: f64,
    velocity: [f64; 2],
}

#[differentiable(order = 2)]
impl Particle {
    fn energy(&self, height: f64) -> f64 {
        self.mass * (0.5 * (self.velocity[0].powi(2) + self.velocity[1].powi(2)) + 10.0 * height)
    }
}

#[test]
fn the_hessian_is_by_the_floats_of_all_parameters() {
    let particle = Particle { mass: 2.0, velocity: [3.0, 4.0] };
    let expected = array![
        [0.0, 3.0, 4.0, 10.0],
        [3.0, 2.0, 0.0, 0.0],
        [4.0, 0.0, 2.0, 0.0],
        [10.0, 0.0, 0.0, 0.0]
    ];
    assert_eq!(particle.energy_hessian(1.0), expected);
    let along = ParticleTangent { mass: 1.0, velocity: [0.0, 1.0] };
    assert_eq!(
        particle.energy_hvp(1.0, (&along, 1.0)),
        (ParticleTangent { mass: 14.0, velocity: [3.0, 6.0] }, 10.0)
    );
}

#[differentiable(order = 2)]
fn noisy(x: f32, y: f32, draws: &mut u8) -> (f32, f32) {
    *draws += 1;
    (f32::from(*draws) * x * x * y, y * y)
}

#[test]
fn the_function_runs_once_and_its_outputs_are_summed() {
    let mut draws = 0;
    assert_eq!(noisy::hessian(2.0, 3.0, &mut draws), array![[6.0, 4.0], [4.0, 2.0]]);
    assert_eq!(draws, 1);
}

#[differentiable(order = 2)]
fn first_large(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    let is_large = |count: &u8| f(f64::from(*count)) > 2.0;
    let count = (0..9).find(is_large).unwrap();
    if f(x) > 0.0 { f(x * f64::from(count)) } else { x }
}

#[differentiable(order = 2)]
fn searched(x: f64) -> f64 {
    first_large(|t| (t * x).exp(), x).ln() * x.sin()
}

#[test]
fn calls_whose_results_are_only_compared_leave_no_trace() {
    // It is x² sin x here.
    let (x, (sin, cos)) = (1.5, 1.5_f64.sin_cos());
    approx::assert_relative_eq!(
        searched::hvp(x, 1.0),
        (2.0 - x * x) * sin + 4.0 * x * cos,
        max_relative = 1e-13
    );
}

#[differentiable(order = 2)]
fn guarded(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt().max(1e-3) + a * b
}

#[differentiable(order = 2)]
fn product(x: &[f64]) -> f64 {
    x.iter().product()
}

#[test]
fn zeros_poison_nothing() {
    assert_eq!(guarded::hessian(0.0, 0.0), array![[0.0, 1.0], [1.0, 0.0]]);
    assert_eq!(
        product::hessian(&[0.0, 0.0, 3.0]),
        array![[0.0, 3.0, 0.0], [3.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    );
}
