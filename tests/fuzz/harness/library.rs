//! The types and functions that programs call, on each of the floats and on dual numbers.

mod common {
    pub use crate::effects::{guard, note, noted_bool};
    pub use crate::leaks::*;
    pub use ndarray::{Array1, Array2, Axis, ShapeBuilder, Zip, s};
    pub use std::cell::{Cell, RefCell};
    pub use std::collections::{BTreeMap, HashMap};
    pub use std::{rc::Rc, sync::Mutex};

    pub const STRIDE: usize = 2;
}

fn constants(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(|index| (index as f64 + 0.5).sin())
}

/// Some are missing.
fn readings(count: usize) -> impl Iterator<Item = f64> {
    constants(count).map(|value| match value {
        0.95.. => f64::NAN,
        ..-0.95 => f64::INFINITY,
        _ => value,
    })
}

macro_rules! on_floats {
    ($module:ident $F:ident types { $($data:item)* } $($code:tt)*) => {
        #[pullback::differentiable(order = 2)]
        pub mod $module {
            pub use super::common::*;
            use pullback::stop_gradient;

            /// It stays wide in a program on `f32`.
            pub type Double = f64;

            const HALF: $F = 0.5;
            pub const SCALE: $F = 0.625;
            pub const WEIGHTS: [$F; 3] = [HALF, -1.5, SCALE];

            #[differentiable(skip)]
            pub fn note_value(value: $F) {
                note(f64::from(value).to_bits() as usize);
            }

            #[differentiable(skip)]
            pub fn noted_float(event: usize) -> $F {
                crate::effects::noted_float(event) as $F
            }

            #[differentiable(skip)]
            pub fn constants(count: usize) -> Vec<$F> {
                super::constants(count).map(|value| value as $F).collect()
            }

            #[differentiable(skip)]
            pub fn readings(count: usize) -> Vec<$F> {
                super::readings(count).map(|value| value as $F).collect()
            }

            $(#[derive(pullback::Differentiable)] $data)*
            $($code)*
        }
    };
}

macro_rules! on_duals {
    ($module:ident $F:ident types { $($data:item)* } $($code:tt)*) => {
        pub mod $module {
            pub use super::common::*;
            pub use crate::dual::{Dual as $F, Dual as Double, constant};
            pub use crate::{effects::noted_float, update};

            /// In place of a type parameter that is a `Float`.
            pub type T = $F;

            const HALF: $F = crate::dual::exact(0.5);
            pub const SCALE: $F = crate::dual::exact(0.625);
            pub const WEIGHTS: [$F; 3] = [HALF, crate::dual::exact(-1.5), SCALE];

            pub fn note_value(value: $F) {
                super::double::note_value(value.value);
            }

            pub fn constants(count: usize) -> Vec<$F> {
                super::constants(count).map(constant).collect()
            }

            pub fn readings(count: usize) -> Vec<$F> {
                super::readings(count).map(constant).collect()
            }

            pub fn stop_gradient(value: $F) -> $F {
                constant(value.value)
            }

            $($data)*
            $($code)*
        }
    };
}

macro_rules! library {
    ($define:ident, $module:ident, $F:ident) => {
        $define! {
            $module $F

            types {
                #[derive(Clone, Copy)]
                pub struct Point { pub u: $F, pub w: $F }

                #[derive(Clone)]
                pub struct Body { pub at: Point, pub trail: Vec<$F>, pub steps: usize }

                #[derive(Clone, Copy)]
                pub enum Shape { Empty, Round($F), Oblong { wide: $F, high: $F } }
            }

            impl std::ops::Add for Point {
                type Output = Point;
                fn add(self, other: Point) -> Point {
                    Point { u: self.u + other.u, w: self.w + other.w }
                }
            }

            impl std::ops::Mul<$F> for Point {
                type Output = Point;
                fn mul(self, factor: $F) -> Point {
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
                pub fn dot(&self, other: &Point) -> $F {
                    self.u * other.u + self.w * other.w
                }

                pub fn digest(self) -> $F {
                    self.u + self.w.sin()
                }

                pub fn turn(&mut self, angle: $F) {
                    (self.u, self.w) = (self.w * angle.cos(), self.u + angle.sin());
                }

                pub fn larger_mut(&mut self) -> &mut $F {
                    if self.u > self.w { &mut self.u } else { &mut self.w }
                }
            }

            impl Body {
                pub fn step(&mut self, by: $F) -> $F {
                    self.trail.push(self.at.u * by);
                    self.at.turn(by);
                    self.steps += 1;
                    self.at.w
                }
            }

            /// Depends on each element, and on their order.
            pub fn digest(values: &[$F]) -> $F {
                let mut total = HALF;
                for (value, weight) in values.iter().zip(constants(values.len())) {
                    total += (*value + weight).sin();
                }
                total
            }

            /// Reads one element, which leaves the adjoint shorter than the slice.
            pub fn sample(values: &[$F]) -> $F {
                if values.is_empty() { HALF } else { values[values.len() / 3] }
            }

            pub fn horner(values: &[$F], at: $F) -> $F {
                match values {
                    [] => at,
                    [first, rest @ ..] => *first + at.sin() * horner(rest, at),
                }
            }

            pub fn axpy(into: &mut [$F], factor: $F, from: &[$F]) {
                for index in 0..into.len().min(from.len()) {
                    into[index] += factor * from[index];
                }
            }

            pub fn bump(place: &mut $F, by: $F) -> $F {
                let before = *place;
                *place = before.sin() + by;
                before * by
            }

            pub fn larger<'a>(left: &'a $F, right: &'a $F) -> &'a $F {
                if *left > *right { left } else { right }
            }

            pub fn later(values: &[$F]) -> &[$F] {
                if values.len() < 2 {
                    return values;
                }
                &values[1..]
            }

            pub fn paired(left: &[$F], right: &[$F]) -> $F {
                left.iter().zip(right).fold(HALF, |total, (a, b)| total + (*a * *b).sin())
            }

            pub fn root(value: $F) -> Option<$F> {
                if value > -HALF { Some((value + HALF + HALF).sqrt()) } else { None }
            }

            pub fn twice(function: impl Fn($F) -> $F, start: $F) -> $F {
                function(function(start).sin())
            }

            pub fn visit(values: &[$F], mut visitor: impl FnMut($F)) {
                for value in values.iter().take(3) {
                    visitor(*value);
                }
            }

            pub fn scaler(factor: $F) -> impl Fn($F) -> $F {
                move |value| value * factor
            }

            pub fn blend(items: impl Iterator<Item = $F>) -> $F {
                items.fold(HALF, |blend, item| blend * HALF + item)
            }

            pub fn finite_or(value: $F, other: $F) -> $F {
                if value.is_finite() { value } else { other }
            }

            pub fn in_index_order(array: Array2<$F>) -> $F {
                blend(array.iter().copied())
            }

            /// Shows the layout.
            pub fn in_memory_order(array: Array2<$F>) -> $F {
                array.fold(HALF, |blend, &item| blend * HALF + item)
            }

            pub fn soften(value: $F) -> $F {
                value * value.cos()
            }

            /// Zero, with the derivative of a value that may be rounded in more than one way.
            pub fn slope_of(value: $F) -> $F {
                value - stop_gradient(value)
            }
        }
    };
}

library!(on_floats, single, f32);
library!(on_floats, double, f64);
library!(on_duals, oracle, f64);
