//! The drivers take up to twelve parameters as one tuple, and more as nested ones.

use crate::panic_message;
use pullback::prelude::*;

#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
#[differentiable(order = 2)]
fn weighted(
    a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64, i: f64, j: f64, k: f64, l: f64,
    m: &[f64],
) -> f64 {
    a + 2.0 * b + c + d + e + f + g + h + i + j + k + 3.0 * l + m[0] * m[1]
}

#[test]
fn more_inputs_than_a_tuple_takes() {
    let (o, m) = (1.0, &[4.0, 5.0]);
    let (a, b, .., l, by_m) = weighted::grad(o, o, o, o, o, o, o, o, o, o, o, o, m);
    assert_eq!((a, b, l, by_m), (1.0, 2.0, 3.0, vec![5.0, 4.0]));
    let (.., l, by_m) = weighted::jacobian(o, o, o, o, o, o, o, o, o, o, o, o, m);
    assert_eq!((l, by_m), (ndarray::array![[3.0]], ndarray::array![[5.0, 4.0]]));
    assert_eq!(weighted::hessian(o, o, o, o, o, o, o, o, o, o, o, o, m)[[12, 13]], 1.0);
    weighted::check(o, o, o, o, o, o, o, o, o, o, o, o, m).assert_passed();
}

#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
#[differentiable(order = 2)]
fn scattered(
    a: u8, x: f64, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, y: &mut [f64], j: u8,
    k: u8, z: &[f64],
) -> f64 {
    y[0] *= x;
    f64::from(a + b + c + d + e + f + g + h + i + j + k) * y[0] * z[0]
}

#[test]
fn inputs_among_many_constants() {
    let (_, back) = scattered::pullback(1, 2.0, 0, 0, 0, 0, 0, 0, 0, 0, &mut [3.0], 0, 0, &[5.0]);
    assert_eq!(back(2.0), (30.0, vec![20.0], vec![12.0]));
    scattered::check(1, 2.0, 0, 0, 0, 0, 0, 0, 0, 0, &mut [3.0], 0, 0, &[5.0]).assert_passed();

    let add_into = |by_z: &mut [f64]| {
        let sinks = (None, None, Some(by_z));
        scattered::grad_into(1, 2.0, 0, 0, 0, 0, 0, 0, 0, 0, &mut [3.0], 0, 0, &[5.0], sinks)
    };
    let mut by_z = [1.0];
    assert_eq!((add_into(&mut by_z), by_z), (30.0, [7.0]));
    assert_eq!(
        panic_message(|| add_into(&mut [0.0; 2])),
        "the sink for `z` of `scattered` has shape [float; 2], but needs shape [float; 1]"
    );
}
