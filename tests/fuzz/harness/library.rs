//! The types and functions that programs call, once on floats and once on dual numbers.

macro_rules! on_floats_and_duals {
    (types { $($data:item)* } $($code:tt)*) => {
        #[pullback::differentiable(order = 2)]
        pub mod product {
            pub use crate::effects::*;
            pub use ndarray::{Array1, Array2};

            const HALF: f64 = 0.5;

            #[differentiable(skip)]
            pub fn note_value(value: f64) {
                note(value.to_bits() as usize);
            }

            #[differentiable(skip)]
            pub fn constants(count: usize) -> Vec<f64> {
                (0..count).map(|index| (index as f64 + 0.5).sin()).collect()
            }

            $(#[derive(pullback::Differentiable)] $data)*
            $($code)*
        }

        pub mod oracle {
            pub use crate::dual::{Dual as f64, constant};
            pub use crate::{effects::*, update};
            pub use ndarray::{Array1, Array2};

            const HALF: f64 = constant(0.5);

            pub fn note_value(value: f64) {
                super::product::note_value(value.value);
            }

            pub fn constants(count: usize) -> Vec<f64> {
                super::product::constants(count).into_iter().map(constant).collect()
            }

            pub fn stop_gradient(value: f64) -> f64 {
                constant(value.value)
            }

            $($data)*
            $($code)*
        }
    };
}

on_floats_and_duals! {
    types {
        #[derive(Clone, Copy)]
        pub struct Point { pub u: f64, pub w: f64 }

        #[derive(Clone)]
        pub struct Body { pub at: Point, pub trail: Vec<f64>, pub steps: usize }

        #[derive(Clone, Copy)]
        pub enum Shape { Empty, Round(f64), Oblong { wide: f64, high: f64 } }
    }

    impl std::ops::Add for Point {
        type Output = Point;
        fn add(self, other: Point) -> Point {
            Point { u: self.u + other.u, w: self.w + other.w }
        }
    }

    impl std::ops::Mul<f64> for Point {
        type Output = Point;
        fn mul(self, factor: f64) -> Point {
            Point { u: self.u * factor, w: self.w * factor }
        }
    }

    /// Not a sum, so that a loop which takes it for one is wrong.
    impl std::ops::AddAssign for Point {
        fn add_assign(&mut self, other: Point) {
            *self = Point { u: self.w * HALF + other.u, w: self.u.sin() + other.w };
        }
    }

    impl Point {
        pub fn dot(&self, other: &Point) -> f64 {
            self.u * other.u + self.w * other.w
        }

        pub fn digest(self) -> f64 {
            self.u + self.w.sin()
        }

        pub fn turn(&mut self, angle: f64) {
            (self.u, self.w) = (self.w * angle.cos(), self.u + angle.sin());
        }

        pub fn larger_mut(&mut self) -> &mut f64 {
            if self.u > self.w { &mut self.u } else { &mut self.w }
        }
    }

    impl Body {
        pub fn step(&mut self, by: f64) -> f64 {
            self.trail.push(self.at.u * by);
            self.at.turn(by);
            self.steps += 1;
            self.at.w
        }
    }

    /// Depends on each element, and on their order.
    pub fn digest(values: &[f64]) -> f64 {
        let mut total = HALF;
        for (value, weight) in values.iter().zip(constants(values.len())) {
            total += (*value + weight).sin();
        }
        total
    }

    /// Reads one element, which leaves the adjoint shorter than the slice.
    pub fn sample(values: &[f64]) -> f64 {
        if values.is_empty() { HALF } else { values[values.len() / 3] }
    }

    pub fn horner(values: &[f64], at: f64) -> f64 {
        match values {
            [] => at,
            [first, rest @ ..] => *first + at.sin() * horner(rest, at),
        }
    }

    pub fn axpy(into: &mut [f64], factor: f64, from: &[f64]) {
        for index in 0..into.len().min(from.len()) {
            into[index] += factor * from[index];
        }
    }

    pub fn bump(place: &mut f64, by: f64) -> f64 {
        let before = *place;
        *place = before.sin() + by;
        before * by
    }

    pub fn larger<'a>(left: &'a f64, right: &'a f64) -> &'a f64 {
        if *left > *right { left } else { right }
    }

    pub fn root(value: f64) -> Option<f64> {
        if value > -HALF { Some((value + HALF + HALF).sqrt()) } else { None }
    }

    pub fn twice(function: impl Fn(f64) -> f64, start: f64) -> f64 {
        function(function(start).sin())
    }

    pub fn visit(values: &[f64], mut visitor: impl FnMut(f64)) {
        for value in values.iter().take(3) {
            visitor(*value);
        }
    }

    pub fn scaler(factor: f64) -> impl Fn(f64) -> f64 {
        move |value| value * factor
    }

    pub fn blend(items: impl Iterator<Item = f64>) -> f64 {
        items.fold(HALF, |blend, item| blend * HALF + item)
    }
}
