//! Loops in lanes, against the plain function's bits, its differences and the ordinary sweep.

mod directions;
mod maps;
mod obstacles;
mod sums;

use pullback::__private::lanes::{Obstacle, on_trial};

/// Passing over so many instruction sets leaves none with kernels, on x86-64.
const ALL_SETS: usize = 9;

fn noise(count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| random.f64() - 0.5).collect()
}

fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let scale = expected.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
    assert_eq!(found.len(), expected.len());
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * scale, "entry {at} is {a}, and not {b}");
    }
}

/// The result of `work` with each instruction set, whose last kernel has to end in `outcome`.
fn each_set<R>(outcome: Result<(), Obstacle>, work: impl Fn() -> R) -> [R; 2] {
    [0, 1].map(|skipped| {
        let (result, found) = on_trial(skipped, &work);
        assert!(found == Some(outcome) || found == Some(Err(Obstacle::Instructions)), "{found:?}");
        result
    })
}

fn compare(
    function: fn(&[f64]) -> f64,
    value_and_grad: fn(&[f64]) -> (f64, Vec<f64>),
    x: &[f64],
    outcome: Result<(), Obstacle>,
) {
    let ((_, ordinary), _) = on_trial(ALL_SETS, || value_and_grad(x));
    let direction = noise(x.len() + 1);
    let along =
        |step: f64| function(&Vec::from_iter(x.iter().zip(&direction).map(|(x, d)| x + step * d)));
    for (value, gradient) in each_set(outcome, || value_and_grad(x)) {
        assert_eq!(value.to_bits(), function(x).to_bits());
        assert_close(&gradient, &ordinary, 1e-12);
        let slope = gradient.iter().zip(&direction).map(|(g, d)| g * d).sum();
        assert_close(&[slope], &[(along(1e-6) - along(-1e-6)) / 2e-6], 1e-5);
    }
}

/// Compares the function at this path on so many floats.
macro_rules! compared {
    ($($name:ident)::+, $count:expr $(, $obstacle:ident)?) => {{
        let outcome = Ok(())$(.and(Err(pullback::__private::lanes::Obstacle::$obstacle)))?;
        super::compare($($name)::+, |x| $($name)::+::value_and_grad(x), &super::noise($count), outcome);
    }};
}
use compared;
