//! Rayon's chains, and the parallel methods of ndarray.

/// One test for each of the named functions, in every mode and on several pools.
macro_rules! match_differences {
    ($($program:ident),+ $(,)?) => {
        mod matches_differences {$(
            #[test]
            fn $program() {
                use super::$program as f;
                $crate::parallel::assert_modes(f, f::value_and_grad, f::jvp, f::hvp);
            }
        )+}
    };
}

mod arrays;
mod chains;
mod sums;
mod threads;

use approx::assert_relative_eq;

fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}

/// Lets the other threads start, which would find a short loop finished.
fn linger() {
    std::thread::sleep(std::time::Duration::from_micros(20));
}

type WithGradient = fn(&[f64]) -> (f64, Vec<f64>);
type Along<T> = fn(&[f64], &[f64]) -> T;

/// Compares with central differences: of the function, and then of its gradient.
fn assert_modes(
    f: fn(&[f64]) -> f64,
    grad: WithGradient,
    jvp: Along<(f64, f64)>,
    hvp: Along<Vec<f64>>,
) {
    const STEP: f64 = 1e-6;
    let point = Vec::from_iter((0..12).map(|at| (1.0 + 1.7 * f64::from(at)).sin()));
    let along = Vec::from_iter((0..12).map(|at| (0.9 * f64::from(at)).cos()));
    let moved = |direction: &dyn Fn(usize) -> f64| {
        [STEP, -STEP].map(|step| Vec::from_iter((0..12).map(|at| point[at] + step * direction(at))))
    };
    let slope = |at| moved(&|other| f64::from(other == at)).map(|x| f(&x));
    let slopes = Vec::from_iter((0..12).map(slope).map(|[up, down]| (up - down) / (2.0 * STEP)));
    assert!(slopes.iter().any(|slope| slope.abs() > 1e-3), "it tests nothing");
    let [up, down] = moved(&|at| along[at]).map(|x| grad(&x).1);
    for threads in [1, 2, 5] {
        let ((value, gradient), (same, tangent), product) =
            on_threads(threads, || (grad(&point), jvp(&point, &along), hvp(&point, &along)));
        assert_relative_eq!(
            [value, same][..],
            [f(&point); 2],
            epsilon = 1e-12,
            max_relative = 1e-12
        );
        assert_relative_eq!(gradient[..], slopes[..], epsilon = 1e-6, max_relative = 1e-6);
        let dot: f64 = gradient.iter().zip(&along).map(|(a, b)| a * b).sum();
        assert_relative_eq!(tangent, dot, epsilon = 1e-11, max_relative = 1e-11);
        for (at, found) in product.into_iter().enumerate() {
            let expected = (up[at] - down[at]) / (2.0 * STEP);
            assert_relative_eq!(found, expected, epsilon = 1e-5, max_relative = 1e-5);
        }
    }
}
