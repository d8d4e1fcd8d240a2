//! The logarithm of a sum of two exponentials, and each one's share of that sum.

use super::double_double::DoubleDouble;

/// The smaller exponential over the larger. Equal infinities are a tie like any other.
#[inline]
fn ratio(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    if a == b { 1.0 } else { DoubleDouble::sum(small, -large).exp() }
}

#[inline]
pub fn log_add_exp(a: f64, b: f64) -> f64 {
    a.max(b) + libm::log1p(ratio(a, b))
}

#[inline]
pub fn shares(a: f64, b: f64) -> [f64; 2] {
    let ratio = ratio(a, b);
    let (small, large) = (ratio / (1.0 + ratio), 1.0 / (1.0 + ratio));
    if a < b { [small, large] } else { [large, small] }
}
