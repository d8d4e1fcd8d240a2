//! Forms that compile without the attribute, and so keep their meaning with it.

use num_traits::Float;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn guarded(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for at in 0..x.len() {
        total += match x.get(at) {
            Some(a) if let Some(b) = x.get(at + 2) => a * b,
            Some(&a)
                if a > 3.5
                    && let Some(cube) = (a < 9.0).then_some(a * a * a)
                    && cube > 0.0 =>
            {
                cube
            }
            Some(a)
                if let [first, ..] = x
                    && *first > 0.0 =>
            {
                a * a * first
            }
            _ => 0.0,
        };
    }
    total
}

#[test]
fn a_guard_may_have_lets() {
    // x₀x₂ + x₁² x₀ + x₂³
    let x = [2.0, 3.0, 4.0];
    assert_eq!(guarded::value_and_grad(&x), (90.0, vec![13.0, 12.0, 50.0]));
    assert_eq!(guarded::jvp(&x, &[1.0; 3]).1, 75.0);
    assert_eq!(guarded::hvp(&x, &[0.0, 1.0, 1.0]), [7.0, 4.0, 24.0]);
    // The last `let` of the second guard fails.
    assert_eq!(guarded::grad(&[2.0, 3.0, 10.0]), [119.0, 12.0, 42.0]);
}

#[differentiable(forward)]
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
fn seventeen(
    a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64, i: f64,
    j: f64, k: f64, l: f64, m: f64, n: f64, o: f64, p: f64, q: f64,
) -> f64 {
    a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p * q
}

#[differentiable(forward)]
fn scaler(v: &[f64]) -> impl Fn(f64) -> f64 + use<> {
    let factor = v[0];
    move |x| factor * x
}

#[differentiable(forward)]
fn panels<T: Float>(span: T) -> T {
    (0..span.ceil().to_usize().unwrap()).fold(T::zero(), |total, _| total + span)
}

fn readings() -> Vec<Option<f64>> {
    vec![Some(5.0), None]
}

#[differentiable(forward)]
fn assorted(u: f64, v: f64) -> [f64; 4] {
    let scaled = scaler(&[u * u]);
    let (known, own) = (readings(), [Some(u), None]);
    let imputed = known.iter().map(|it| it.or_else(|| Some(v * v)).unwrap()).sum::<f64>()
        + own.iter().map(|it| it.or_else(|| Some(v * u)).unwrap()).sum::<f64>();
    [
        seventeen(u, u, u, u, u, u, u, u, u, u, u, u, u, u, 1.0, u, v),
        scaled(v),
        panels(u * v),
        imputed,
    ]
}

#[test]
fn long_calls_precise_captures_casts_and_borrowed_options() {
    let (by_u, by_v) = assorted::jacobian(2.0, 1.25);
    assert_eq!(Vec::from_iter(by_u), [15.25, 5.0, 3.75, 2.25]);
    assert_eq!(Vec::from_iter(by_v), [2.0, 4.0, 6.0, 4.5]);
    assert_eq!(assorted::jvp(2.0, 1.25, (1.0, 0.0)).1, [15.25, 5.0, 3.75, 2.25]);
}

#[differentiable]
#[allow(clippy::needless_range_loop)]
fn overrun(x: &[f64], count: usize) -> f64 {
    let mut product = 1.0;
    for at in 0..count {
        product *= x[at];
    }
    product
}

#[test]
fn a_count_that_no_memory_holds_panics_as_the_function_does() {
    let message = crate::panic_message(|| _ = overrun::grad(&[1.0], 1 << 46));
    assert_eq!(message, "index out of bounds: the len is 1 but the index is 1");
}
