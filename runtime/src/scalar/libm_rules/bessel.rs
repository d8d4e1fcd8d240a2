//! The derivatives of Bessel functions, from those of the neighbouring orders.

use crate::data::Real;
use crate::data::wide::wide;
use crate::linear::twins::call::Call;
use crate::scalar::floats::n;
use crate::scalar::partials::{Partials, note};

/// `bessel` is `jn` or `yn`, and `value` is what it gives for this order.
pub fn partials<F: Real>(
    bessel: fn(i32, f64) -> f64,
    order: i32,
    x: F,
    value: F,
    call: Call,
) -> Partials<F, 1> {
    let outwards = if order < 0 { -1 } else { 1 };
    let at = |steps: i32| bessel(order.saturating_add(steps * outwards), x.widened());
    // Near the pole of `yn`, the order that is further from zero outweighs the other.
    let sum = |outer: f64, rest: f64| if outer.is_infinite() { outer } else { outer + rest };
    let slope = 0.5 * f64::from(outwards) * sum(-at(1), at(-1));
    if call.curves() {
        let (plain, order) = (0.25 * sum(at(2), at(-2) - 2.0 * value.widened()), f64::from(order));
        // There it overflows before the slope does, but Bessel's equation does not cancel.
        let second = match plain.is_infinite() && slope.is_finite() {
            true => (wide(value) * order * order / x - slope) / x - value,
            false => wide(plain),
        };
        note(call, &[second], 1, None);
    }
    Partials([n(slope)])
}
