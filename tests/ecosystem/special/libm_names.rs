//! The spellings of a call of libm, and functions that only have the name of one.

use pullback::prelude::*;

#[test]
fn each_spelling_of_a_call_differentiates() {
    use libm::{erf, sinf as sin};

    #[differentiable(order = 2)]
    fn applied(function: impl Fn(f64) -> f64, x: f64) -> f64 {
        function(x) * x
    }

    #[differentiable(order = 2)]
    fn total(x: &[f64]) -> f64 {
        use libm::*;
        let mapped: f64 = x.iter().copied().map(libm::lgamma).sum();
        let largest = x.iter().copied().fold(0.0, libm::fmax);
        let pair = [x[0], x[1]].map(tanh);
        mapped * largest + ::libm::exp(x[0]) * pair[1] + applied(libm::erfc, x[2])
    }

    #[differentiable(order = 2)]
    fn imported(x: f64, y: f32) -> f64 {
        erf(x) * f64::from(sin(y))
    }

    total::check(&[0.4, 1.3, 2.2]).assert_passed();
    imported::check(0.4, 1.3).assert_passed();
}

mod annotated {
    use pullback::prelude::*;

    #[differentiable(order = 2)]
    pub fn erf(x: f64) -> f64 {
        3.0 * x * x
    }

    #[differentiable(order = 2)]
    pub fn exp<T: pullback::Real>(x: &[T]) -> T {
        x[0] * x[1]
    }

    #[differentiable(order = 2)]
    pub fn pow(x: f64) -> f64 {
        libm::pow(x, 3.0)
    }
}

#[test]
fn an_annotated_namesake_has_its_own_derivative() {
    use annotated::*;

    #[differentiable(order = 2)]
    fn total(x: &[f64]) -> f64 {
        erf(x[0]) + exp(x) + exp::<f64>(x) + pow(x[1]) + x.iter().copied().map(erf).sum::<f64>()
    }

    assert_eq!(total::value_and_grad(&[1.0, 2.0]), (30.0, vec![16.0, 26.0]));
    assert_eq!(total::jvp(&[1.0, 2.0], &[1.0, 1.0]), (30.0, 42.0));
    assert_eq!(total::hvp(&[1.0, 2.0], &[1.0, 0.0]), [12.0, 2.0]);
}

#[derive(Differentiable, Clone)]
struct Batch {
    weight: f64,
    counts: Vec<usize>,
}

#[test]
fn a_plain_namesake_takes_integers_from_varied_data() {
    fn round(counts: &[usize]) -> f64 {
        counts.len() as f64
    }

    fn floor<T: Into<f64>>(count: T) -> f64 {
        count.into() + 1.0
    }

    fn pow(count: usize, exponent: u32) -> f64 {
        count.pow(exponent) as f64
    }

    #[differentiable(order = 2)]
    fn total(batch: &Batch) -> f64 {
        let count = batch.counts[0];
        batch.weight.powi(2) * (round(&batch.counts) + floor(count as u32) + pow(count, 2))
    }

    let batch = Batch { weight: 2.0, counts: vec![3, 5] };
    let gradient = total::grad(&batch);
    assert_eq!(gradient.weight, 60.0);
    assert_eq!(total::jvp(&batch, &gradient), (60.0, 3600.0));
    assert_eq!(total::hvp(&batch, &gradient).weight, 1800.0);
}
