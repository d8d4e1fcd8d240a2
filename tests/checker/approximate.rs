//! Tangents in `approx`'s macros.

use approx::{
    assert_abs_diff_eq, assert_abs_diff_ne, assert_relative_eq, assert_relative_ne, assert_ulps_eq,
    assert_ulps_ne,
};
use ndarray::array;
use num_complex::Complex64;
use pullback::prelude::*;

#[derive(Differentiable)]
struct Mixed<T> {
    single: f32,
    rest: Vec<T>,
    count: usize,
}

#[derive(Differentiable)]
enum Figure {
    Circle(f64),
    Square { side: f64 },
}

#[differentiable]
fn area(figure: &Figure) -> f64 {
    match figure {
        Figure::Circle(radius) => std::f64::consts::PI * radius * radius,
        Figure::Square { side } => side * side,
    }
}

fn mixed(single: f32, rest: &[f64]) -> pullback::TangentOf<Mixed<f64>> {
    MixedTangent { single, rest: rest.to_vec(), count: () }
}

#[test]
fn a_gradient_compares_with_its_closed_form() {
    let (gradient, expected) = (area::grad(&Figure::Circle(0.5)), std::f64::consts::PI);
    assert_relative_eq!(gradient, FigureTangent::Circle(expected));
    assert_abs_diff_eq!(gradient, FigureTangent::Circle(3.1), epsilon = 0.05);
    assert_abs_diff_ne!(gradient, FigureTangent::Circle(3.1), epsilon = 0.04);
    assert_relative_eq!(gradient, FigureTangent::Circle(3.1), max_relative = 0.014);
    assert_relative_ne!(gradient, FigureTangent::Circle(3.1), max_relative = 0.013);
}

#[test]
fn shapes_must_agree() {
    assert_relative_ne!(area::grad(&Figure::Square { side: 1.0 }), FigureTangent::Circle(2.0));
    assert_abs_diff_ne!(mixed(1.0, &[2.0]), mixed(1.0, &[2.0, 0.0]), epsilon = 9.0);
}

#[test]
fn each_float_has_its_own_precision() {
    let base = mixed(8.0, &[8.0]);
    assert_relative_eq!(base, mixed(8f32.next_up(), &[8f64.next_up()]));
    assert_relative_ne!(base, mixed(8.0, &[8f32.next_up().into()]));
    assert_ulps_eq!(base, mixed(8f32.next_down(), &[8f64.next_down()]), max_ulps = 1);
    assert_ulps_ne!(base, mixed(8f32.next_up().next_up(), &[8.0]), max_ulps = 1);
    assert_ulps_ne!(base, mixed(-8.0, &[8.0]));
    assert_ulps_ne!(mixed(f32::NAN, &[]), mixed(f32::NAN, &[]));
}

#[test]
fn arrays_and_complex_numbers_compare_too() {
    assert_relative_eq!(array![0.1 + 0.2], array![0.3]);
    assert_relative_eq!(Complex64::new(0.1 + 0.2, 1.0), Complex64::new(0.3, 1.0));
}
