//! Which parameters are differentiated, and which functions can be.

use pullback::prelude::*;

#[test]
fn discrete_parameters_have_no_entry() {
    #[differentiable]
    fn f(n: i32, x: f64, on: bool, name: &str, at: &[usize]) -> f64 {
        if on { x.powi(n) * (name.len() + at[0]) as f64 } else { x }
    }
    assert_eq!(f::grad(3, 2.0, true, "a", &[1]), 24.0);
}

#[test]
fn wrt_names_the_parameters() {
    #[differentiable(wrt(a, c))]
    fn f(a: f64, b: f64, c: f64) -> f64 {
        a * b * c
    }
    assert_eq!(f::grad(2.0, 3.0, 5.0), (15.0, 6.0));
}

#[test]
fn a_skipped_parameter_may_have_any_type() {
    struct Settings {
        rate: f64,
    }
    #[differentiable]
    fn f(#[differentiable(skip)] settings: &Settings, x: f64) -> f64 {
        settings.rate * x
    }
    assert_eq!(f::grad(&Settings { rate: 4.0 }, 1.0), 4.0);
}

#[test]
fn skip_leaves_the_function_and_its_name_alone() {
    #[differentiable(skip)]
    fn f(x: &[f64]) -> f64 {
        x.iter().sum()
    }
    mod f {
        pub const ONE: f64 = 1.0;
    }
    assert_eq!(f(&[f::ONE, 2.0]), 3.0);
}

#[test]
fn name_avoids_a_module_of_the_same_name() {
    mod area {
        pub const SIDES: f64 = 6.0;
    }
    #[differentiable(name = Area)]
    fn area(edge: f64) -> f64 {
        area::SIDES * edge * edge
    }
    assert_eq!((area(2.0), Area::grad(2.0)), (24.0, 24.0));
}

#[test]
fn stop_gradient_makes_a_constant() {
    #[differentiable]
    fn f(x: f64) -> f64 {
        x * stop_gradient(x * x)
    }
    assert_eq!(f::value_and_grad(3.0), (27.0, 9.0));
}

#[test]
fn a_mutable_parameter_is_differentiated_as_it_was_passed_in() {
    #[differentiable]
    fn f(x: &mut [f64]) -> f64 {
        x[0] *= x[1];
        x[1] = 7.0;
        x[0] * x[1]
    }
    let mut x = [2.0, 3.0];
    assert_eq!(f::value_and_grad(&mut x), (42.0, vec![21.0, 14.0]));
    assert_eq!(x, [6.0, 7.0]);
    let mut sink = [100.0, 200.0];
    f::grad_into(&mut [2.0, 3.0], Some(&mut sink));
    assert_eq!(sink, [121.0, 214.0]);
}

#[test]
fn parameters_may_be_patterns_or_mut() {
    #[differentiable]
    fn f((a, b): (f64, f64), mut c: f64, _: f64) -> f64 {
        c *= a;
        c * b
    }
    assert_eq!(f::grad((2.0, 3.0), 5.0, 1.0), ((15.0, 10.0), 6.0, 0.0));
}

#[test]
fn a_function_may_be_nested_in_an_annotated_one() {
    #[differentiable]
    fn outer(x: f64) -> f64 {
        #[differentiable]
        fn inner(x: f64) -> f64 {
            x * x
        }
        inner(inner(x))
    }
    assert_eq!(outer::grad(2.0), 32.0);
}

#[test]
fn const_generics_are_inferred_or_given() {
    #[differentiable]
    fn powers<const N: usize, const P: i32>(mut x: [f64; N]) -> [f64; N] {
        for i in 0..N {
            x[i] = x[i].powi(P);
        }
        x
    }
    #[differentiable]
    fn first_square<const N: usize>(x: [f64; N]) -> f64 {
        powers::<N, 2>(x)[0]
    }
    assert_eq!(powers::grad::<2, 3>([1.0, 2.0]), [3.0, 12.0]);
    assert_eq!(first_square::grad([4.0, 1.0, 1.0]), [8.0, 0.0, 0.0]);
}

#[test]
fn a_parameter_may_be_a_slice_of_slices() {
    #[differentiable]
    fn f(rows: &[&[f64]]) -> f64 {
        rows[0][1] * rows[1][0]
    }
    #[differentiable]
    fn overlapping(x: &[f64]) -> f64 {
        f(&[x, &x[2..]])
    }
    assert_eq!(f::grad(&[&[1.0, 2.0], &[3.0]]), [vec![0.0, 3.0], vec![2.0]]);
    assert_eq!(overlapping::grad(&[2.0, 3.0, 5.0]), [0.0, 5.0, 3.0]);
}

#[test]
fn a_parameter_may_be_a_trait_object() {
    #[differentiable]
    fn f(x: f64, _label: &dyn std::fmt::Debug) -> f64 {
        x * x
    }
    #[differentiable]
    fn caller(x: f64) -> f64 {
        x * f(x, &"square")
    }
    assert_eq!(caller::grad(2.0), 12.0);
}
