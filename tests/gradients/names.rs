//! Names that mean something else than usual, and still have a derivative.

use crate::panics::panic_message;
use pullback::prelude::*;

mod dry {
    #[pullback::differentiable]
    pub fn friction(load: f64) -> f64 {
        2.0 * load
    }

    #[pullback::differentiable]
    pub fn wear(load: f64) -> f64 {
        3.0 * load
    }
}

mod wet {
    #[pullback::differentiable]
    pub fn friction(load: f64) -> f64 {
        load * load
    }
}

mod by_name {
    use super::dry::*;
    use super::wet::friction;

    #[pullback::differentiable]
    pub fn both(load: f64) -> f64 {
        friction(load) + wear(load)
    }
}

mod by_definition {
    #[allow(unused_imports)]
    use {super::dry::*, ndarray::*};

    #[pullback::differentiable]
    pub(super) fn wear(load: f64) -> f64 {
        -load
    }

    #[pullback::differentiable]
    pub fn stack(load: f64) -> f64 {
        4.0 * load
    }

    #[derive(pullback::Differentiable)]
    struct Slice(f64);

    #[pullback::differentiable]
    trait Shape {
        fn width(&self) -> f64;

        fn area(&self) -> f64 {
            self.width() * self.width()
        }
    }

    #[pullback::differentiable]
    impl Shape for Slice {
        fn width(&self) -> f64 {
            self.0
        }
    }

    #[pullback::differentiable]
    pub fn built(width: f64) -> f64 {
        Slice(width).area()
    }
}

#[test]
fn an_annotated_function_may_hide_another() {
    assert_eq!(by_definition::stack::grad(5.0), 4.0);
    assert_eq!(by_name::both::grad(5.0), 13.0);
    assert_eq!((by_definition::wear::grad(5.0), by_definition::built::grad(5.0)), (-1.0, 10.0));
}

#[test]
fn a_plain_function_that_comes_by_name_with_a_hidden_struct_is_caught() {
    mod facade {
        pub use super::dry::*;

        pub fn friction(load: f64) -> f64 {
            load.sqrt()
        }
    }
    use facade::friction;

    #[differentiable]
    fn total(load: f64) -> f64 {
        friction(load)
    }
    assert!(panic_message(|| total::grad(4.0)).contains("facade::friction`, which hides"));
}

#[test]
fn a_function_with_the_name_of_the_type_that_it_returns_is_caught() {
    mod angles {
        mod inner {
            #[derive(pullback::Differentiable)]
            pub struct Angle<T>(pub T);
        }
        pub use inner::*;

        #[allow(non_snake_case)]
        pub fn Angle(degrees: f64) -> Angle<f64> {
            inner::Angle(degrees.to_radians())
        }
    }

    #[differentiable]
    fn radians(degrees: f64) -> f64 {
        angles::Angle(degrees).0
    }
    assert!(panic_message(|| radians::grad(4.0)).contains("named like a constructor"));
}

#[test]
fn a_function_may_be_named_like_a_macro_or_a_library_function() {
    #[differentiable]
    fn bench(x: f64) -> f64 {
        x * x
    }
    #[differentiable]
    fn column(x: f64) -> f64 {
        x + 1.0
    }
    #[differentiable]
    fn kron(a: f64, b: f64) -> f64 {
        a * b
    }
    #[differentiable]
    fn total(x: f64) -> f64 {
        kron(column(x), x)
    }
    assert_eq!((bench::grad(3.0), total::grad(3.0)), (6.0, 7.0));
}

#[test]
fn a_macro_may_declare_what_hides_a_constant_or_a_variable() {
    const RATE: f64 = 2.0;
    macro_rules! local {
        (const $name:ident) => {
            const $name: f64 = 7.0;
        };
        ($name:ident) => {
            let $name = 5.0;
        };
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        let gain = 3.0;
        let early = x * gain + x * RATE;
        local!(gain);
        let inner = {
            local!(const RATE);
            x * RATE
        };
        early + x * gain + inner
    }
    assert_eq!(total::grad(1.0), 17.0);
}

#[test]
fn a_constant_may_change_in_a_method_or_a_macro_that_is_named_like_a_reader() {
    struct Schedule(Vec<f64>);
    #[allow(clippy::len_without_is_empty, clippy::wrong_self_convention)]
    impl Schedule {
        fn len(&mut self) -> usize {
            self.0[0] += 1.0;
            0
        }
    }
    macro_rules! debug {
        ($value:expr) => {
            $value *= 2.0
        };
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        let (mut schedule, mut gain, mut total) = (Schedule(vec![1.0]), 10.0, 0.0);
        for _ in 0..3 {
            total += x * schedule.0[0] + x * gain;
            let _none = schedule.len();
            debug!(gain);
        }
        total
    }
    assert_eq!(total::grad(1.0), 6.0 + 70.0);
}

#[test]
fn a_type_may_be_named_like_a_matrix() {
    struct Vector2(usize, usize);
    impl Vector2 {
        fn new(i: usize, j: usize) -> Self {
            Vector2(i, j)
        }

        fn from_rows(rows: &[usize]) -> Self {
            Vector2(rows[0], rows[1])
        }
    }

    #[derive(Differentiable)]
    struct Site {
        weight: f64,
        at: [usize; 2],
        row: usize,
    }

    #[differentiable]
    fn cost(site: &Site) -> f64 {
        let (a, b) = (Vector2::new(site.row, site.row), Vector2::from_rows(&site.at));
        site.weight * (a.0 + b.1) as f64
    }
    assert_eq!(cost::grad(&Site { weight: 1.0, at: [2, 3], row: 4 }).weight, 7.0);
}
