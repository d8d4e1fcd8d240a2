//! The kinks of the methods of floats.

use crate::data::Real;
use crate::linear::sweep::Kink;

/// The kink, if any, that a method of the table has at these arguments.
macro_rules! kink_of {
    (abs($x:ident)) => {
        $x.is_zero().then(|| Kink::length([[(0, $x.signum().widened())]]))
    };
    (hypot($x:ident, $y:ident)) => {
        ($x.is_zero() && $y.is_zero()).then(|| Kink::norm([0, 1]))
    };
    (max($a:ident, $b:ident)) => {
        ($a == $b).then(|| Kink::tie([0, 1], 1.0))
    };
    (min($a:ident, $b:ident)) => {
        ($a == $b).then(|| Kink::tie([0, 1], -1.0))
    };
    (abs_sub($a:ident, $b:ident)) => {
        ($a == $b).then(|| Kink::largest([[(0, 1.0), (1, -1.0)], [(0, 0.0); 2]]))
    };
    (copysign($x:ident, $sign:ident)) => {
        ($x.is_zero() || $sign.is_zero()).then(|| $crate::scalar::kinks::of_copysign($x, $sign))
    };
    (clamp($x:ident, $low:ident, $high:ident)) => {
        $crate::scalar::kinks::of_clamp($x, $low, $high)
    };
    (sqrt($x:ident)) => {
        $x.is_zero().then(|| Kink::root(0, 1.0))
    };
    (powf($x:ident, $p:ident)) => {
        ($x.is_zero() && $p.widened() == 0.5).then(|| Kink::root(0, 1.0))
    };
    (acos($x:ident)) => {
        $crate::scalar::kinks::of_acos($x)
    };
    (asin($x:ident)) => {
        $crate::scalar::kinks::of_acos($x).map(|kink| kink.times(-1.0))
    };
    (acosh($x:ident)) => {
        ($x.widened() == 1.0).then(|| Kink::root(0, 2.0))
    };
    ($smooth:ident $arguments:tt) => {
        None
    };
}
pub(crate) use kink_of;

/// One of them is zero.
#[cold]
pub(crate) fn of_copysign<F: Real>(x: F, sign: F) -> Kink {
    let side = sign.signum().widened();
    let corner = || Kink::corner(0, [-side, side]);
    if sign.is_zero() { Kink::jump(1, side).and(x.is_zero().then(corner)) } else { corner() }
}

#[inline]
pub(crate) fn of_clamp<F: Real>(x: F, low: F, high: F) -> Option<Kink> {
    // Between equal bounds, `x` has no piece of its own.
    if low == high {
        return (x == low).then(|| Kink::tie([1], 1.0));
    } else if x == low {
        return Some(Kink::tie([0, 1], 1.0));
    }
    (x == high).then(|| Kink::tie([0, 2], -1.0))
}

/// At either end it goes as `√(2 (1 - |x|))`.
#[inline]
pub(crate) fn of_acos<F: Real>(x: F) -> Option<Kink> {
    let x = x.widened();
    (x.abs() == 1.0).then(|| Kink::root(0, -2.0 * x).times(x))
}
