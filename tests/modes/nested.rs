//! A gradient or a tangent inside a differentiable function.

use pullback::prelude::*;

#[differentiable(order = 2)]
fn fourth(x: f64) -> f64 {
    x.powi(4)
}

#[differentiable(forward)]
fn slope_of_fourth(x: f64) -> f64 {
    fourth::grad(x)
}

#[test]
fn the_second_derivative_of_a_fourth_power() {
    assert_eq!(slope_of_fourth::value_and_grad(2.0), (32.0, 48.0));
    assert_eq!(slope_of_fourth::jvp(2.0, 0.5), (32.0, 24.0));
}

#[differentiable(order = 2)]
fn sum(x: f64, y: f64) -> f64 {
    x + y
}

#[differentiable(forward)]
fn confusing(x: f64) -> f64 {
    x * sum::grad(x, 1.0).1
}

#[test]
fn the_two_levels_do_not_mix() {
    assert_eq!((confusing::grad(1.0), confusing::jvp(1.0, 1.0).1), (1.0, 1.0));
}

#[derive(Differentiable)]
struct Well {
    depth: f64,
}

#[differentiable(order = 2)]
impl Well {
    fn potential(&self, x: &[f64]) -> f64 {
        0.5 * self.depth * x.iter().map(|v| v * v).sum::<f64>()
    }
}

#[differentiable(forward)]
fn descended(depth: f64, start: &[f64], steps: usize) -> f64 {
    let (well, mut x, mut energy) = (Well { depth }, start.to_vec(), 0.0);
    for _ in 0..steps {
        let (potential, (_, force)) = well.potential_value_and_grad(&x);
        x.iter_mut().zip(force).for_each(|(x, force)| *x -= 0.25 * force);
        energy = potential;
    }
    energy + x[0]
}

#[test]
fn an_inner_optimisation() {
    // With q = 1 - depth / 4, it is depth q⁴ |start|² / 2 + q³ start[0].
    let expected = (2.5 * (0.0625 - 0.25) - 0.1875, vec![0.25, 0.25]);
    assert_eq!(descended::grad(2.0, &[1.0, 2.0], 3), expected);
    assert_eq!(descended::jvp(2.0, &[1.0, 2.0], 3, (1.0, &[0.0, 4.0])).1, expected.0 + 1.0);
}

mod field {
    use pullback::prelude::*;

    #[differentiable(forward)]
    pub fn grad(values: &[f64]) -> f64 {
        values[1] - 3.0 * values[0]
    }

    #[differentiable(order = 2)]
    pub fn cubes<T: num_traits::Float>(values: &[T]) -> T {
        values.iter().fold(T::zero(), |sum, &v| sum + v * v * v)
    }
}

#[differentiable(forward)]
fn by_paths(x: &[f64]) -> f64 {
    field::grad(&field::cubes::grad(x))
}

#[test]
fn a_function_may_itself_be_called_grad() {
    assert_eq!(by_paths::grad(&[1.0, 2.0]), [-18.0, 12.0]);
    assert_eq!(by_paths::jvp(&[1.0, 2.0], &[1.0, 1.0]).1, -6.0);
}

#[differentiable(forward)]
fn fourth_and_slope(x: f64, dx: f64) -> f64 {
    let (value, slope) = fourth::jvp(x, dx);
    value + slope
}

#[test]
fn a_tangent_depends_on_the_point_and_on_the_direction() {
    // x⁴ + 4 x³ dx
    assert_eq!(fourth_and_slope::value_and_grad(2.0, 3.0), (112.0, (176.0, 32.0)));
    assert_eq!(fourth_and_slope::jvp(2.0, 3.0, (1.0, 0.5)), (112.0, 192.0));
}

#[differentiable(forward)]
fn confusing_forwards(x: f64) -> f64 {
    x * sum::jvp(x, 1.0, (0.0, 1.0)).1
}

#[test]
fn two_tangents_do_not_mix() {
    assert_eq!((confusing_forwards::grad(1.0), confusing_forwards::jvp(1.0, 1.0).1), (1.0, 1.0));
}

#[differentiable(order = 2)]
fn powers(x: &[f64], first: i32) -> Vec<f64> {
    vec![x[0].powi(first), x[0] * x[1].sin()]
}

#[differentiable(forward)]
fn tangent_of_powers(x: &[f64], dx: &[f64]) -> Vec<f64> {
    powers::jvp(x, 3, dx).1
}

#[test]
fn a_tangent_of_several_outputs() {
    // [3 x₀² dx₀, sin x₁ dx₀ + x₀ cos x₁ dx₁]
    let (x, dx) = ([2.0, 0.0], [5.0, 7.0]);
    let expected = (vec![60.0, 14.0], (vec![60.0 + 70.0, 50.0], vec![12.0, 20.0]));
    assert_eq!(tangent_of_powers::vjp(&x, &dx, vec![1.0, 10.0]), expected);
    let (_, pushed) = tangent_of_powers::jvp(&x, &dx, (&[1.0, 2.0], &[3.0, 4.0]));
    assert_eq!(pushed, [60.0 + 36.0, 7.0 + 10.0 + 8.0]);
}

#[differentiable(forward)]
fn work(depth: f64, x: &[f64], dx: &[f64]) -> f64 {
    Well { depth }.potential_jvp(x, (&WellTangent { depth: 0.0 }, dx)).1 + field::cubes::jvp(x, x).1
}

#[test]
fn tangents_of_a_method_and_of_a_generic_function() {
    // depth x·dx + 3 Σ x³
    let (x, dx) = ([1.0, 2.0], [3.0, 4.0]);
    assert_eq!(work::grad(2.0, &x, &dx), (11.0, vec![15.0, 44.0], vec![2.0, 4.0]));
    assert_eq!(work::jvp(2.0, &x, &dx, (1.0, &[1.0, 0.0], &[0.0, 1.0])).1, 30.0);
}

struct Label(&'static str);

#[differentiable(forward)]
fn depths<T: num_traits::Float>(a: &Well, b: Well, scale: T, _: T) -> (f64, T) {
    (a.depth * b.depth, scale * scale)
}

#[differentiable(forward)]
fn labelled(x: f64, first: &Label, second: &Label) -> f64 {
    x * (first.0.len() + second.0.len()) as f64
}

#[test]
fn parameters_may_share_a_tangent_or_have_none() {
    let (a, b) = (WellTangent { depth: 1.0 }, WellTangent { depth: 10.0 });
    let pushed =
        depths::jvp(&Well { depth: 2.0 }, Well { depth: 3.0 }, 4.0, 0.0, (&a, b, 1.0, 0.0));
    assert_eq!(pushed, ((6.0, 16.0), (23.0, 8.0)));
    assert_eq!(labelled(2.0, &Label("a"), &Label("bc")), 6.0);
}

#[differentiable(order = 2)]
fn weighted<T: num_traits::Float>(
    a: &ndarray::Array1<f64>,
    b: &ndarray::Array1<f64>,
    by: T,
    times: T,
) -> (f64, T) {
    (a.dot(b), by * times)
}

#[differentiable(forward)]
fn along_itself(a: &ndarray::Array1<f64>, by: f64) -> f64 {
    let (_, (first, second)) = weighted::jvp(a, a, by, by, (a, a, by, 0.0));
    first + second
}

#[test]
fn tangents_of_several_parameters_of_one_type() {
    // 2 a·a + by²
    let a = ndarray::array![1.0, 2.0];
    assert_eq!(along_itself::grad(&a, 3.0), (ndarray::array![4.0, 8.0], 6.0));
    assert_eq!(along_itself::jvp(&a, 3.0, (&a, 1.0)).1, 26.0);
}
