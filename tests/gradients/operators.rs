//! Arithmetic operators and casts.

use pullback::prelude::*;

/// Every spelling of one operator, and its partials at 7 and 2.
macro_rules! operator {
    ($name:ident, $op:tt, $assign:tt, $partials:expr) => {
        mod $name {
            operator!(@in f64, $op, $assign, $partials);
            operator!(@in f32, $op, $assign, $partials);
        }
    };
    (@in $float:ident, $op:tt, $assign:tt, $partials:expr) => {
        #[test]
        fn $float() {
            #[pullback::differentiable]
            fn spellings(a: $float, b: $float) -> [$float; 6] {
                let (mut by_value, mut by_reference) = (a, [a]);
                by_value $assign b;
                by_reference[0] $assign &b;
                [a $op b, &a $op b, a $op &b, &a $op &b, by_value, by_reference[0]]
            }
            let (value, back) = spellings::pullback(7.0, 2.0);
            assert_eq!(value, [7.0 $op 2.0; 6]);
            for spelling in 0..6 {
                let mut seed = [0.0; 6];
                seed[spelling] = 1.0;
                assert_eq!(back(seed), $partials, "spelling {spelling}");
            }
        }
    };
}

operator!(add, +, +=, (1.0, 1.0));
operator!(subtract, -, -=, (1.0, -1.0));
operator!(multiply, *, *=, (2.0, 7.0));
operator!(divide, /, /=, (0.5, -1.75));
operator!(remainder, %, %=, (1.0, -3.0));

#[test]
fn negation() {
    #[differentiable]
    fn f(a: f64, b: &f64) -> f64 {
        -a + 2.0 * -b
    }
    assert_eq!(f::grad(1.0, &1.0), (-1.0, -2.0));
}

#[test]
fn a_variable_on_both_sides_of_an_assignment() {
    #[differentiable]
    fn f(mut x: f64) -> f64 {
        x *= x;
        x += x;
        x -= 1.0 / x;
        x
    }
    assert_eq!(f::grad(1.0), 5.0);
}

#[test]
fn literals_take_the_precision_of_their_operands() {
    #[differentiable]
    fn f(x: f32) -> f32 {
        let half = 0.5;
        3.0 * x + half * &x - 8.0 / x
    }
    assert_eq!(f::grad(2.0), 5.5_f32);
}

#[test]
fn casts_between_floats_pass_the_derivative() {
    #[differentiable]
    fn f(a: f32, b: f64) -> f64 {
        let widened: f64 = a.into();
        a as f64 * b + f64::from(b as f32 * a) + widened
    }
    assert_eq!(f::grad(2.0, 3.0), (7.0_f32, 4.0_f64));
}

#[test]
fn integers_are_constant_factors() {
    #[differentiable]
    fn f(x: f64, n: u8) -> f64 {
        x * n as f64 + x * f64::from(n)
    }
    assert_eq!(f::grad(1.0, 3), 6.0);
}

#[test]
fn a_mutable_static_is_a_constant_operand() {
    static mut GAIN: f64 = 2.0;
    #[differentiable]
    fn f(x: f64) -> f64 {
        unsafe { x * GAIN }
    }
    let (value, back) = f::pullback(3.0);
    // SAFETY: only this test can name the static.
    unsafe { GAIN = 5.0 };
    assert_eq!((value, back(1.0), f::grad(3.0)), (6.0, 2.0, 5.0));
}
