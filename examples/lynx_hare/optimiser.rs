//! BFGS with a backtracking line search.

use std::array::from_fn;

const MAX_ITERATIONS: usize = 200;
/// Much below this, a step lowers the value by less than its rounding error.
const GRADIENT_TOLERANCE: f64 = 1e-5;
/// No coordinate moves further at once, so that the first steps stay in the start's valley.
const MAX_STEP: f64 = 0.25;
const MAX_HALVINGS: i32 = 40;
/// The share of the decrease promised by the slope that a step must deliver.
const ARMIJO: f64 = 1e-4;

type Matrix<const N: usize> = [[f64; N]; N];

#[derive(Clone, Copy)]
pub struct Point<const N: usize> {
    pub x: [f64; N],
    pub value: f64,
    pub gradient: [f64; N],
}

impl<const N: usize> Point<N> {
    pub fn gradient_norm(&self) -> f64 {
        dot(&self.gradient, &self.gradient).sqrt()
    }
}

/// Finds a local minimum, and shows `progress` each iteration's number and point.
pub fn minimise<const N: usize>(
    value_and_grad: impl Fn(&[f64; N]) -> (f64, [f64; N]),
    start: [f64; N],
    mut progress: impl FnMut(usize, &Point<N>),
) -> Result<Point<N>, &'static str> {
    let evaluate = |x| {
        let (value, gradient) = value_and_grad(&x);
        Point { x, value, gradient }
    };
    let mut inverse_hessian: Matrix<N> = from_fn(|i| from_fn(|j| f64::from(i == j)));
    let mut point = evaluate(start);
    for iteration in 0..MAX_ITERATIONS {
        progress(iteration, &point);
        if point.gradient_norm() < GRADIENT_TOLERANCE {
            return Ok(point);
        }
        let direction = inverse_hessian.map(|row| -dot(&row, &point.gradient));
        let next = line_search(evaluate, &point, &direction).ok_or("no step lowers the value")?;
        update(&mut inverse_hessian, &point, &next);
        point = next;
    }
    Err("the fit did not converge")
}

/// Halves the step until the value falls enough, which a NaN never does.
fn line_search<const N: usize>(
    evaluate: impl Fn([f64; N]) -> Point<N>,
    from: &Point<N>,
    direction: &[f64; N],
) -> Option<Point<N>> {
    let slope = dot(&from.gradient, direction);
    let first = direction.iter().map(|d| MAX_STEP / d.abs()).fold(1.0, f64::min);
    (0..MAX_HALVINGS).find_map(|halvings| {
        let step = first * 0.5f64.powi(halvings);
        let trial = evaluate(from_fn(|i| from.x[i] + step * direction[i]));
        (trial.value <= from.value + ARMIJO * step * slope).then_some(trial)
    })
}

fn update<const N: usize>(inverse_hessian: &mut Matrix<N>, from: &Point<N>, to: &Point<N>) {
    let s: [f64; N] = from_fn(|i| to.x[i] - from.x[i]);
    let y: [f64; N] = from_fn(|i| to.gradient[i] - from.gradient[i]);
    let curvature = dot(&s, &y);
    // Only positive curvature keeps the matrix positive definite, and so the direction downhill.
    if curvature > 0.0 {
        let hy = inverse_hessian.map(|row| dot(&row, &y));
        let scale = 1.0 + dot(&y, &hy) / curvature;
        for (i, row) in inverse_hessian.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                *entry += (scale * s[i] * s[j] - hy[i] * s[j] - s[i] * hy[j]) / curvature;
            }
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
