//! `x^y` as `e^(y ln x)`, with both steps in extra precision.

use super::exponential::{self, Reduced};
use super::pair::{Attempt, Pair};
use super::vector::Vector;
use super::{libm, logarithm};

/// The error of `ln x` grows with `y ln x`. Up to this, it stays under 0.4 ulp of a normal result.
const LIMIT: [f64; 2] = [86.0, 128.0];

#[inline(always)]
pub fn powf<V: Vector, const RELAXED: bool>(x: V, y: V) -> Attempt<V> {
    let Pair { high, low } = logarithm::precise(x.abs());
    let Pair { high, low } = Pair::sum(high, low);
    let product = y * high;
    let lost = y.times_plus(low, y.residual(high, -product));
    let size = (product + lost).abs();
    let reduced = Reduced::new(product).plus(lost);
    let (value, sure) = if RELAXED {
        (reduced.precise().rounded(), V::ALL)
    } else {
        let fixed = x.either(libm::EXP) + x.all(exponential::PRECISE_ERROR);
        let growth = x.either(libm::POWF_GROWTH) + x.all(logarithm::PRECISE_ERROR);
        let ulp = x.all(V::EPSILON);
        reduced.precise().checked(size.times_plus(growth * ulp, fixed * ulp))
    };
    let (value, sure) = (reduced.scaled_normally(value), sure & size.less(x.either(LIMIT)));
    if x.ordinary() == V::ALL {
        return (value, sure);
    }
    // A negative base needs an integer exponent, whose last bit decides the sign.
    let shifted = y.abs() + x.all(V::INTEGRAL);
    let integral = (shifted - x.all(V::INTEGRAL)).equal(y.abs()) & y.abs().less(x.all(V::INTEGRAL));
    let sign = shifted.shift_left(V::SIGN_BIT).and(x);
    (value.xor(sign), sure & (x.ordinary() | (-x).ordinary() & integral))
}
