//! A module with the attribute may hold functions that have no derivative.

#![deny(warnings)]

use pullback::prelude::*;

#[derive(Differentiable)]
struct Sample {
    value: f64,
    count: usize,
}

#[differentiable(order = 2)]
mod model {
    use super::Sample;

    pub fn rounded(x: f64, mask: usize) -> f64 {
        f64::from_bits(x.to_bits() & !(mask as u64))
    }

    pub struct Reader<T>(pub T);

    impl<T: std::fmt::Display> Reader<T> {
        pub fn scaled<U: Into<f64>>(&self, factor: U, digits: usize, x: f64) -> f64 {
            format!("{x:.digits$}{}", self.0).parse::<f64>().unwrap() * factor.into()
        }
    }

    pub unsafe fn first(x: &[f64]) -> f64 {
        unsafe { *x.as_ptr() }
    }

    pub fn cost(sample: &Sample) -> f64 {
        let scale = rounded(2.0, sample.count) * Reader(5).scaled(2.0_f32, sample.count, 1.0);
        scale * sample.value.powi(2)
    }
}

#[test]
fn a_refusal_waits_for_a_derivative() {
    let sample = Sample { value: 3.0, count: 1 };
    assert_eq!(model::cost::grad(&sample).value, 4.2 * 6.0);
    assert_eq!(model::cost::jvp(&sample, &SampleTangent { value: 1.0, count: () }).1, 4.2 * 6.0);
    assert_eq!(unsafe { model::first(&[7.0]) }, 7.0);
}
