//! Idioms of published numeric crates.

use crate::support::match_differences;
use approx::{assert_relative_eq, relative_eq, ulps_ne};
use num_traits::{Float, FromPrimitive};
use pullback::prelude::*;

#[differentiable(order = 2)]
fn cubed_in_f64<T>(x: T) -> T
where
    T: Float + Into<f64> + FromPrimitive,
{
    T::from_f64(x.into().powi(3)).unwrap()
}

#[differentiable]
fn through_f32<T: Float + FromPrimitive>(x: T) -> Option<T> {
    T::from_f32(x.to_f32()?.powi(2))
}

#[test]
fn a_generic_float_is_made_from_a_primitive() {
    assert_eq!(cubed_in_f64::grad(2.0_f32), 12.0);
    assert_eq!(cubed_in_f64::hvp(2.0_f64, 0.5), 6.0);
    assert_eq!(through_f32::grad(3.0_f64), 6.0);
}

#[differentiable(order = 2)]
fn area(width: impl Into<f64>, height: impl Into<f64>) -> f64 {
    let width = width.into();
    width * width * height.into()
}

#[differentiable]
fn total_area<T: Into<f64> + Copy>(sides: &[T], height: f64) -> f64 {
    sides.iter().map(|&side| area(side, height) + area(height, 2)).sum()
}

#[test]
fn a_parameter_that_converts_has_the_gradient_of_its_own_type() {
    assert_eq!(area::grad(3.0_f32, 2.0_f64), (12.0_f32, 9.0_f64));
    assert_eq!(area::grad(3.0, 2_u8), (12.0, ()));
    assert_eq!(area::hvp(3.0, 2.0, (1.0, 0.0)), (4.0, 6.0));
    assert_eq!(total_area::grad(&[1.0_f32, 3.0], 2.0), (vec![4.0, 12.0], 26.0));
}

#[differentiable]
fn has_settled(estimate: &mut f64, next: f64) -> bool {
    let has = relative_eq!(*estimate, next, max_relative = 1e-15);
    *estimate = next;
    has
}

#[differentiable]
fn square_root(x: f64) -> f64 {
    let mut root = x;
    loop {
        let next = 0.5 * (root + x / root);
        if has_settled(&mut root, next) {
            break;
        }
    }
    assert_relative_eq!(root * root, x, max_relative = 1e-12);
    if ulps_ne!(root, 0.0) { root } else { 0.0 }
}

#[test]
fn the_macros_of_approx_only_read() {
    assert_relative_eq!(square_root::grad(16.0), 0.125);
}

#[derive(Clone, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiable(order = 2)]
impl From<(f64, f64)> for Point {
    fn from((radius, angle): (f64, f64)) -> Point {
        Point { x: radius * angle.cos(), y: radius * angle.sin() }
    }
}

#[differentiable(order = 2)]
impl Point {
    fn dot(&self, other: impl Into<Point>) -> f64 {
        let other = other.into();
        self.x * other.x + self.y * other.y
    }

    fn twice_dot<P: Into<Point>>(&self, other: P) -> f64 {
        2.0 * self.dot(other)
    }
}

#[differentiable(order = 2)]
fn converted_by_the_callee(x: &[f64]) -> f64 {
    let p = Point { x: x[0], y: x[1] };
    p.dot((x[2], x[3])) * p.twice_dot(Point { x: x[4], y: x[5] })
}

#[differentiable(order = 2)]
fn cloned_into_a_struct(x: &[f64]) -> f64 {
    let mut best = Point { x: x[0], y: x[1] };
    let before = best.x * best.y;
    let other = Point { x: x[2] * x[0], y: x[3] };
    if other.y > best.y {
        best.clone_from(&other);
    }
    before + best.x * best.y * other.x
}

macro_rules! unit_assert {
    ($($all:tt)*) => { assert!($($all)*); };
}

/// As a crate's assertions are when their feature is off.
macro_rules! costly_assert_eq {
    ($($all:tt)*) => {};
}

#[differentiable(order = 2)]
fn with_assertions_of_its_own(x: &[f64]) -> f64 {
    let mut v = vec![x[0].cos(), x[0].sin(), x[1] * x[2]];
    unit_assert!((v[0].hypot(v[1]) - 1.0).abs() < 1e-9, "not a unit vector: {v:?}");
    v.push(x[3]);
    unit_assert!(v.pop().is_some());
    costly_assert_eq!(v.pop(), None);
    v[0] * v[v.len() - 1]
}

#[differentiable(order = 2)]
fn scaled(x: f64, _by: &(dyn std::any::Any + Sync)) -> f64 {
    2.0 * x
}

#[differentiable(order = 2)]
fn past_an_object_of_two_traits(x: &[f64]) -> f64 {
    scaled(x[0] * x[1], &"two")
}

mod own_float {
    use pullback::prelude::*;
    use std::ops::{Add, Mul};

    #[differentiable(order = 2)]
    pub trait Scalar: Copy + Add<Output = Self> + Mul<Output = Self> {
        fn exp(self) -> Self;
        fn hypot(self, other: Self) -> Self;
        /// Not what floats mean by this name.
        fn sin(self) -> Self {
            self * self
        }
    }

    macro_rules! scalars {
        ($($float:ty),*) => {$(
            #[differentiable(order = 2)]
            impl Scalar for $float {
                fn exp(self) -> Self {
                    self.exp()
                }
                fn hypot(mut self, other: Self) -> Self {
                    self = self.sin();
                    self.hypot(other)
                }
            }
        )*};
    }
    scalars!(f32, f64);

    #[differentiable(order = 2)]
    pub fn generic<T: Scalar>(a: T, b: T) -> T {
        a.exp() * b.sin() + a.hypot(b)
    }
}

#[differentiable(order = 2)]
fn through_a_float_trait(x: &[f64]) -> f64 {
    own_float::generic(x[0], x[1]) * x[2].sin()
}

#[test]
fn a_float_trait_may_forward_to_the_methods_of_its_names() {
    assert_eq!(own_float::generic::grad(0.0_f32, 3.0), (9.0, 7.0));
}

match_differences!(
    in_each_mode: converted_by_the_callee, cloned_into_a_struct, through_a_float_trait,
    with_assertions_of_its_own, past_an_object_of_two_traits,
);
