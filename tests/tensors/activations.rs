use crate::differences::{A, assert_accurate, assert_close};
use crate::random::{Random, cases};
use ndarray::{Array1, array};
use pullback::{differentiable, tensor};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

const SCALE: f64 = 1.050_700_987_355_480_5;
const ALPHA: f64 = 1.673_263_242_354_377_2;

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn density(x: f64) -> f64 {
    (-x * x / 2.0).exp() * FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0
}

/// It makes up for the rounding of `x / √2`, which the tail would magnify.
fn normal(x: f64) -> f64 {
    const REST_OF_ROOT: f64 = -4.833_646_656_726_457e-17;
    let z = x * FRAC_1_SQRT_2;
    let lost = x.mul_add(FRAC_1_SQRT_2, -z) + x * REST_OF_ROOT;
    libm::erfc(-z) / 2.0 + lost * density(x) / FRAC_1_SQRT_2
}

/// Numbers of every size up to `limit`. They and their squares are exact in an `f64`.
fn points(limit: f64) -> Array1<f64> {
    let mut random = Random(1);
    let point = |at: usize| random.number() / 2.0 * [limit, 8.0, 2.0, 1e-4][at % 4].min(limit);
    Array1::from_shape_fn(700, point).mapv(|x| f64::from(x as f32))
}

macro_rules! activations {
    ($($name:ident, up to $double:literal and $single:literal: $value:expr, $slope:expr;)*) => {$(
        #[test]
        fn $name() {
            cases(20, |random| {
                let x = random.any_array(0..=3) * 4.0;
                check_derivatives!(random, [x: A] => A { tensor::$name(x) });
            });

            #[differentiable]
            fn program<F: pullback::Real>(x: &Array1<F>) -> Array1<F> {
                tensor::$name(x)
            }
            let (value, slope): (fn(f64) -> f64, fn(f64) -> f64) = ($value, $slope);
            let check = |x: &Array1<f64>, (y, dx): (Array1<f64>, Array1<f64>), epsilon| {
                for (at, &x) in x.iter().enumerate() {
                    assert_accurate(y[at], value(x), epsilon);
                    // Two of the slopes pass through 0 here, where no relative error is small.
                    let floor = if (-2.0..-0.4).contains(&x) { 0.5 } else { 0.0 };
                    assert_accurate(dx[at] + floor, slope(x) + floor, epsilon);
                }
            };
            check(&points($double), program::value_and_grad(&points($double)), f64::EPSILON);
            let (y, dx) = program::value_and_grad(&points($single).mapv(|x| x as f32));
            check(&points($single), (y.mapv(f64::from), dx.mapv(f64::from)), f32::EPSILON.into());

            let x = array![f64::NEG_INFINITY, f64::MIN, f64::MAX, f64::INFINITY];
            let (y, dx) = program::value_and_grad(&x);
            assert!(y[0] == y[1] && y[2] <= y[3] && dx[0] == dx[1] && dx[2] == dx[3], "{y} {dx}");
            let (y, dx) = program::vjp(&array![f64::NAN], array![0.0]);
            assert!(y[0].is_nan() && dx[0] == 0.0);
        }
    )*};
}

activations! {
    relu, up to 1e30 and 1e30: |x| x.max(0.0), |x| f64::from(x > 0.0);
    relu6, up to 1e30 and 1e30: |x| x.clamp(0.0, 6.0), |x| f64::from(x > 0.0 && x < 6.0);
    step, up to 1e30 and 1e30: |x| f64::from(x > 0.0), |_| 0.0;
    elu, up to 700.0 and 80.0: |x| if x > 0.0 { x } else { x.exp_m1() }, |x| x.min(0.0).exp();
    selu, up to 700.0 and 80.0: |x| SCALE * if x > 0.0 { x } else { ALPHA * x.exp_m1() },
        |x| SCALE * if x > 0.0 { 1.0 } else { ALPHA * x.exp() };
    sigmoid, up to 700.0 and 80.0: logistic, |x| logistic(x) * logistic(-x);
    softplus, up to 700.0 and 80.0: |x| x.exp().ln_1p(), logistic;
    silu, up to 700.0 and 80.0: |x| x * logistic(x), |x| logistic(x) * (1.0 + x * logistic(-x));
    gelu, up to 37.0 and 12.0: |x| x * normal(x), |x| normal(x) + x * density(x);
    erf, up to 26.0 and 9.0: libm::erf, |x| FRAC_2_SQRT_PI * (-x * x).exp();
}

#[test]
fn leaky_relu() {
    cases(20, |random| {
        let (x, slope) = (random.any_array(0..=3), random.number());
        assert_close(&tensor::leaky_relu(&x, slope), &x.mapv(|x| x.max(0.0) + slope * x.min(0.0)));
        check_derivatives!(random, [x: A, slope: f64] => A { tensor::leaky_relu(x, *slope) });
    });
}

#[test]
fn kinks() {
    #[differentiable]
    fn ramps(x: &Array1<f32>) -> [Array1<f32>; 3] {
        [tensor::relu(x), tensor::relu6(x), tensor::leaky_relu(x, 0.25)]
    }
    assert_eq!(ramps::grad(&array![0.0, 6.0]), array![0.25, 2.0]);
}

#[test]
fn an_owned_argument_gives_its_memory_to_the_result() {
    let x = Array1::from_elem(100, 1.0_f32);
    let address = x.as_ptr();
    let y = tensor::softmax(tensor::gelu(tensor::relu(x)), 0);
    assert_eq!(y.as_ptr(), address);
}

#[test]
fn a_pullback_runs_many_times() {
    #[differentiable]
    fn chain(x: &Array1<f64>) -> Array1<f64> {
        tensor::softmax(tensor::silu(tensor::relu(x)), 0)
    }
    let (x, seed) = (points(2.0), points(1.0));
    let (_, back) = chain::pullback(&x);
    for _ in 0..3 {
        assert_eq!(back(seed.clone()), chain::vjp(&x, seed.clone()).1);
    }
}
