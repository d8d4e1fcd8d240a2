//! What the incomplete gamma and beta functions share: ways to sum the tail of a distribution, with
//! its derivatives by the shape parameters.

use super::double_double::DoubleDouble;
use super::jet::Jet;
use crate::data::wide::{Wide, wide};

/// From this shape on, a tail is integrated. A series would take about the shape's root in terms.
pub const LARGE_SHAPE: f64 = 100.0;

/// Far more than any series or fraction takes where it is used.
const MOST_TERMS: u16 = 1000;

/// The chances below and above a point. The smaller is never found by subtracting from one.
pub struct Tails<const N: usize> {
    pub lower: Jet<N>,
    pub upper: Jet<N>,
}

impl<const N: usize> Tails<N> {
    pub fn of_lower(lower: Jet<N>) -> Self {
        Tails { lower, upper: -lower + 1.0 }
    }

    pub fn of_upper(upper: Jet<N>) -> Self {
        Tails { lower: -upper + 1.0, upper }
    }

    /// The logarithm is `power + rest`, and `rest` has the derivatives of both.
    pub fn of_log_lower(power: DoubleDouble, rest: Jet<N>) -> Self {
        let log = power + rest.value;
        let lower = rest.exp_with_value(log.exp());
        Tails { lower, upper: Jet { value: -libm::expm1(log.high), ..-lower } }
    }
}

/// A density with its derivatives, by the point and by each shape.
pub struct Density<const N: usize> {
    pub value: f64,
    pub slope: Wide,
    pub by_shapes: [Wide; N],
}

impl<const N: usize> Density<N> {
    pub fn all(value: f64) -> Self {
        Density { value, slope: wide(value), by_shapes: [wide(value); N] }
    }

    /// The limit at 0 of one that goes as `xᵃ⁻¹`, where `a` is the first shape. It is `exponential` if
    /// that is 1, and has the slope `rise` if that is 2.
    pub fn at_zero(a: f64, exponential: Self, rise: f64) -> Self {
        let infinity = f64::INFINITY;
        if a < 1.0 {
            let by_shapes =
                core::array::from_fn(|at| wide(if at == 0 { -infinity } else { infinity }));
            Density { value: infinity, slope: wide(-infinity), by_shapes }
        } else if a == 1.0 {
            exponential
        } else if a <= 2.0 {
            Density { slope: wide(if a < 2.0 { infinity } else { rise }), ..Self::all(0.0) }
        } else {
            Self::all(0.0)
        }
    }
}

/// `term(1) + term(2) + ..`
pub fn series<const N: usize>(mut term: impl FnMut(f64) -> Jet<N>) -> Jet<N> {
    let (mut sum, mut lost) = (Jet::from(0.0), Jet::from(0.0));
    for k in 1..MOST_TERMS {
        let term = term(k.into());
        let next = sum + term;
        (sum, lost) = (next, lost + (term - (next - sum)));
        if term.is_negligible_in(sum) {
            return sum + lost;
        }
    }
    Jet::NAN
}

/// `start + a₁ / (b₁ + a₂ / (b₂ + ..))`, where `level(k)` is `[aₖ, bₖ]`, by Steed's method. A
/// fraction that ends at a whole shape goes on in its derivatives.
pub fn continued_fraction<const N: usize>(
    start: Jet<N>,
    level: impl Fn(f64) -> [Jet<N>; 2],
) -> Jet<N> {
    let (mut ratio, mut step) = (Jet::from(0.0), Jet::from(0.0));
    start
        + series(|k| {
            let [above, below] = level(k);
            let carried = above * ratio;
            ratio = Jet::from(1.0) / (below + carried);
            step = if k == 1.0 { above * ratio } else { -carried * ratio * step };
            step
        })
}

/// The integral of `kernel * exp(exponent(v))` from 0 to the side on which it falls. The exponent is
/// concave, is 0 at 0, and has this `slope` and minus this `curvature` there.
///
/// It is the trapezoidal rule after the double exponential substitution `exp(t - exp(-t))`.
pub fn integral<const N: usize>(
    kernel: Jet<N>,
    slope: f64,
    curvature: f64,
    exponent: impl Fn(f64) -> Jet<N>,
) -> Jet<N> {
    const STEP: f64 = 3.0 / 32.0;
    let width = (slope.abs() + libm::sqrt(curvature)).recip();
    let direction = if slope > 0.0 { -1.0 } else { 1.0 };
    let terms = (-40..=43).map(|k| {
        let t = f64::from(k) * STEP;
        let decay = libm::exp(-t);
        let distance = libm::exp(-decay) / decay;
        exponent(direction * width * distance).exp() * (distance * (1.0 + decay))
    });
    // The second derivatives of the sum go as the square of the width, and its cube may underflow.
    kernel * width * (terms.fold(Jet::from(0.0), |sum, term| sum + term) * STEP)
}

/// `eˣ - 1 - x`
pub fn exp_remainder(x: f64) -> f64 {
    if x.abs() > 0.5 {
        return libm::expm1(x) - x;
    }
    0.5 * x * x * (3..17).rev().fold(1.0, |sum, k| 1.0 + sum * (x / f64::from(k)))
}
