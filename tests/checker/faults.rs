//! Mistakes that the checker must catch, and what it says of them.

use crate::support::{assert_fails, panic_message};
use ndarray::prelude::*;
use num_complex::Complex64;
use pullback::check::{self, Options};
use pullback::prelude::*;
use std::collections::BTreeMap;

#[test]
fn a_wrong_sign() {
    let report = check::gradient(|x| x.cos(), |x| x.sin(), &0.3_f64);
    assert_fails(&report, &["2.9552021e-1", "-2.9552021e-1", "the sign is wrong"]);
}

#[test]
fn a_wrong_sign_at_any_scale() {
    for power in -15..=15 {
        let x = 1.7 * 10f32.powi(power);
        assert_fails(&check::gradient(|x| x.ln(), |x| -1.0 / x, &x), &["the sign is wrong"]);
        assert_fails(&check::gradient(|x| x * x, |x| -2.0 * x, &x), &["the sign is wrong"]);
        assert_fails(&check::gradient(|x| 1.0 + x, |_| 0.0, &x.min(1.0)), &["a term is missing"]);
        let x = f64::from(x).powi(8);
        assert_fails(&check::gradient(|x| x.ln(), |x| -1.0 / x, &x), &["the sign is wrong"]);
    }
}

#[test]
fn a_missing_broadcast_sum() {
    let rows = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    let (add, bias) = (|bias: &Array1<f64>| &rows + bias, array![0.5, -0.5]);
    check::vjp(add, |_, seed| seed.sum_axis(Axis(0)), &bias).assert_passed();

    let unsummed = check::vjp(add, |_, seed| seed, &bias);
    assert_fails(&unsummed, &["the gradient by `x` has shape [3, 2], but needs shape [2]"]);
    assert!(unsummed.theoretical()[0].iter().all(|entry| entry.is_nan()));

    let first_row = check::vjp(add, |_, seed| seed.row(0).to_owned(), &bias);
    assert_fails(&first_row, &["value[[2, 1]]  x[1]", "a term is missing"]);
}

#[test]
fn a_transposed_jacobian() {
    // Its rows and columns have equal sums, so the gradient of the sum is the same either way.
    let square = array![[1.0, 2.0, 3.0], [3.0, 1.0, 2.0], [2.0, 3.0, 1.0]];
    let (apply, x) = (|x: &Array1<f64>| square.dot(x), array![0.1, 0.2, 0.3]);
    check::jacobian(apply, |_| square.view(), &x).assert_passed();
    assert_fails(&check::jacobian(apply, |_| square.t(), &x), &["value[0]  x[1]"]);
    assert_fails(&check::vjp(apply, |_, seed| square.dot(&seed), &x), &["value[0]  x[1]"]);

    let wide = square.slice(s![..2, ..]);
    let report = check::jacobian(|x| wide.dot(x), |_| wide.t(), &x);
    assert_fails(&report, &["the Jacobian has shape [3, 2], but needs shape [2, 3]"]);
}

#[test]
fn a_tenth_of_a_percent_in_one_entry() {
    macro_rules! catch {
        ($float:ty) => {
            let x = Vec::from_iter((1..=8).map(|k| k as $float / 8.0));
            let sines = |x: &[$float]| x.iter().map(|x| x.sin()).sum::<$float>();
            let gradient = |x: &[$float]| {
                let mut gradient = Vec::from_iter(x.iter().map(|x| x.cos()));
                gradient[5] *= 1.001;
                gradient
            };
            let report = check::gradient(sines, gradient, &x[..]);
            assert_fails(&report, &["x[5]", "off by a factor of 1.00"]);
            assert_eq!(report.to_string().matches("x[").count(), 1, "{report}");
        };
    }
    catch!(f64);
    catch!(f32);
}

#[derive(Clone, Differentiable)]
struct Layer {
    w: Array2<f64>,
}

#[derive(Clone, Differentiable)]
struct Labelled(
    #[differentiable(skip)]
    #[expect(dead_code)]
    &'static str,
    f64,
);

#[derive(Clone, Differentiable)]
struct Model {
    depth: usize,
    layers: Vec<Layer>,
    poles: Array1<Complex64>,
    rates: BTreeMap<String, Option<Labelled>>,
}

#[differentiable]
fn frozen_weight(model: &Model) -> f64 {
    model.layers[0].w[[0, 1]] + stop_gradient(model.layers[1].w[[3, 4]])
}

#[test]
fn entries_have_their_names() {
    let model = Model {
        depth: 2,
        layers: vec![Layer { w: Array2::ones((2, 2)) }, Layer { w: Array2::ones((4, 6)) }],
        poles: array![Complex64::ONE, Complex64::I],
        rates: [("decay".into(), Some(Labelled("per hour", 0.5)))].into(),
    };
    assert_fails(&frozen_weight::check(&model), &["model.layers[1].w[[3, 4]]"]);

    let function = |x: &Model| x.poles[1].im + x.rates["decay"].as_ref().unwrap().1;
    let zeros = |x: &Model| {
        let mut zeros = x.clone();
        pullback::unflatten(&mut zeros, &vec![0.0; pullback::count_floats(x)]);
        zeros
    };
    let report = check::gradient(function, zeros, &model);
    assert_fails(&report, &["x.poles[1].im", r#"x.rates["decay"].1"#]);
}

#[test]
fn a_long_table_is_cut() {
    let report = check::gradient(|x| x.iter().sum::<f64>(), |_| [2.0; 20], &[1.0; 20]);
    assert_fails(&report, &["and 12 more"]);
}

#[test]
fn a_kink_is_told_from_a_mistake() {
    for corner in [0.0_f64, 0.7, -300.0] {
        let function = |x: &f64| (x - corner).abs() + x * x;
        let report = check::gradient(function, |x| (x - corner).signum() + 2.0 * x, &corner);
        assert_fails(&report, &["a kink"]);
    }
    let report = check::gradient(|x| x.max(0.0), |_| 0.0, &0.0_f32);
    assert_fails(&report, &["a kink, with slopes 0.000e0 and 1.000e0"]);
    assert_fails(&check::gradient(|x| x.max(0.0), |_| 1.0, &-1e-7_f64), &["it should be zero"]);
    assert_fails(&check::gradient(|x| x.floor(), |_| 0.0, &1.0_f64), &["a jump"]);
    assert_fails(&check::gradient(|x| x.sqrt(), |_| 0.0, &0.0_f64), &["is not finite"]);
}

#[test]
fn a_bad_step_is_told_from_a_mistake() {
    let with = |step, gradient: fn(&f64) -> f64| {
        check::gradient_with(|x| x.exp(), gradient, &0.3_f64, Options::new().step(step))
    };
    with(1e-4, |x| x.exp()).assert_passed();
    assert_fails(&with(1e-14, |x| x.exp()), &["rounding noise"]);
    assert_fails(&with(0.5, |x| x.exp()), &["the step is too long"]);
    assert_fails(&with(1e-4, |x| 2.0 * x.exp()), &["off by a factor of 2.0"]);
}

#[test]
fn noise_hides_no_mistake() {
    let in_single = |x: &f64| f64::from((*x as f32).sin());
    assert!(!check::gradient(in_single, |x| 1.01 * x.cos(), &0.3).passed());
    assert!(!check::gradient(in_single, |_| 0.0, &0.3).passed());
    assert!(!check::gradient(|x| x + in_single(x), |_| 1.0, &0.3).passed());
    assert!(!check::gradient(|x| 1.0 - x.cos(), |_| 0.0, &0.01_f32).passed());
    assert!(!check::gradient(|x| (-(x / 1e-9).powi(2)).exp(), |_| 0.0, &1e-9_f64).passed());
}

#[test]
fn tolerances_can_be_set() {
    let with = |options| check::gradient_with(|x| 10.0 * x, |_| 10.1, &1.0_f64, options).passed();
    assert!(!with(Options::new()));
    assert!(with(Options::new().relative_tolerance(0.011)));
    assert!(!with(Options::new().relative_tolerance(0.009)));
    assert!(with(Options::new().absolute_tolerance(0.11)));
    assert!(!with(Options::new().absolute_tolerance(0.09)));
    assert!(panic_message(|| Options::new().step(0.0)).contains("positive"));
    assert!(panic_message(|| Options::new().relative_tolerance(f64::NAN)).contains("zero or more"));
}

#[differentiable(rule = |x: [f64; 2]| ([x[1], x[0]], |seed: [f64; 2]| seed))]
fn misplaced(x: [f64; 2]) -> [f64; 2] {
    x
}

#[test]
fn a_rule_with_the_wrong_value() {
    assert_fails(&misplaced::check([1.0, 2.0]), &["a rule gives the value 2.0"]);
}
