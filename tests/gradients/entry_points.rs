//! What each entry point returns.

use pullback::prelude::*;

#[differentiable]
fn energy(x: &[f64], k: f64) -> f64 {
    let mut sum = 0.0;
    for v in x {
        sum += k * v * v;
    }
    sum
}

#[differentiable]
fn sum_and_product(a: f64, b: f64) -> (f64, f64) {
    (a + b, a * b)
}

#[differentiable]
fn squares(x: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for v in x {
        out.push(v * v);
    }
    out
}

#[test]
fn grad_has_one_entry_per_parameter() {
    assert_eq!(energy::grad(&[1.0, 2.0], 3.0), (vec![6.0, 12.0], 5.0));
}

#[test]
fn value_and_grad_returns_both() {
    assert_eq!(energy::value_and_grad(&[1.0, 2.0], 3.0), (15.0, (vec![6.0, 12.0], 5.0)));
}

#[test]
fn several_outputs_are_seeded_with_ones() {
    assert_eq!(sum_and_product::grad(2.0, 5.0), (6.0, 3.0));
    assert_eq!(squares::grad(&[1.0, 3.0]), [2.0, 6.0]);
}

#[test]
fn vjp_weighs_each_output() {
    assert_eq!(sum_and_product::vjp(2.0, 5.0, (100.0, 2.0)), ((7.0, 10.0), (110.0, 104.0)));
    assert_eq!(squares::vjp(&[1.0, 3.0], vec![5.0, -1.0]), (vec![1.0, 9.0], vec![10.0, -6.0]));
}

#[test]
fn pullback_answers_any_number_of_seeds() {
    let (value, back) = squares::pullback(&[1.0, 3.0]);
    assert_eq!(value, [1.0, 9.0]);
    for seed in (0..100).map(f64::from) {
        assert_eq!(back(vec![seed, 1.0]), [2.0 * seed, 6.0]);
    }
}

#[test]
fn live_pullbacks_do_not_disturb_each_other() {
    let (_, first) = squares::pullback(&[1.0]);
    let (_, second) = squares::pullback(&[2.0]);
    assert_eq!(squares::grad(&[3.0]), [6.0]);
    assert_eq!(first(vec![1.0]), [2.0]);
    drop(first);
    assert_eq!(squares::grad(&[4.0]), [8.0]);
    assert_eq!(second(vec![1.0]), [4.0]);
}

#[test]
fn grad_into_adds_to_its_sinks() {
    let (mut dx, mut dk) = ([100.0, 200.0], 1000.0);
    assert_eq!(energy::grad_into(&[1.0, 2.0], 3.0, (Some(&mut dx), Some(&mut dk))), 15.0);
    assert_eq!((dx, dk), ([106.0, 212.0], 1005.0));
}

#[test]
fn grad_into_fills_only_the_sinks_given() {
    let (mut dx, mut dk) = (vec![0.0; 2], 0.0);
    energy::grad_into(&[1.0, 2.0], 3.0, (Some(&mut dx), None));
    energy::grad_into(&[1.0, 2.0], 3.0, (None, Some(&mut dk)));
    assert_eq!((dx, dk), (vec![6.0, 12.0], 5.0));
    assert_eq!(energy::grad_into(&[1.0, 2.0], 3.0, (None, None)), 15.0);
}

#[test]
fn a_single_sink_is_bare() {
    let mut dx = [1.0];
    assert_eq!(squares::grad_into(&[3.0], Some(&mut dx)), [9.0]);
    assert_eq!(dx, [7.0]);
}

#[test]
fn an_empty_input_has_an_empty_gradient() {
    assert_eq!(energy::grad(&[], 3.0), (vec![], 0.0));
}

/// The macro spells the tangent of a float with the user's own tokens.
#[allow(non_camel_case_types)]
mod renamed_floats {
    use pullback::differentiable;

    type f64 = f32;

    #[differentiable]
    fn scaled(x: &[f64], k: f64) -> (f64, [f64; 1]) {
        (x[0] * k, [k])
    }

    #[test]
    fn have_the_tangents_of_what_they_name() {
        assert_eq!(scaled::grad(&[2.0], 3.0), (vec![3.0_f32], 3.0_f32));
    }
}
