//! The oracle's number: a value, its derivatives along two directions, and the mixed second one.

use std::cell::Cell;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::panic::resume_unwind;

/// Unwinds from a run that meets a kink, grows too large or takes too long.
pub struct Unfit;

thread_local! {
    pub static OPERATIONS_LEFT: Cell<u32> = const { Cell::new(0) };
    /// Values are those of `f32`. Derivatives keep all their digits.
    pub static IS_SINGLE: Cell<bool> = const { Cell::new(false) };
}

/// A function of floats, in the program's precision.
macro_rules! rounded {
    ($($x:ident),* => $value:expr) => {
        if IS_SINGLE.get() {
            $(let $x = $x as f32;)*
            f64::from($value)
        } else {
            $value
        }
    };
}

fn require(fit: bool) {
    if !fit {
        resume_unwind(Box::new(Unfit));
    }
}

/// A sum, with that of its terms' magnitudes, which bounds its rounding error in any order.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub sum: f64,
    pub magnitude: f64,
}

impl Terms {
    pub fn one(term: f64) -> Terms {
        Terms { sum: term, magnitude: term.abs() }
    }

    fn add(&mut self, factor: f64, terms: Terms) {
        self.sum += factor * terms.sum;
        self.magnitude += factor.abs() * terms.magnitude;
    }

    fn times(self, other: Terms) -> Terms {
        Terms { sum: self.sum * other.sum, magnitude: self.magnitude * other.magnitude }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Dual {
    pub value: f64,
    pub first: [Terms; 2],
    pub second: Terms,
}

pub fn constant(value: f64) -> Dual {
    exact(rounded!(value => value))
}

pub const fn exact(value: f64) -> Dual {
    let zero = Terms { sum: 0.0, magnitude: 0.0 };
    Dual { value, first: [zero; 2], second: zero }
}

/// The chain rule for a function of `a` and `b`, from its first and second partial derivatives.
fn chain(a: Dual, b: Dual, value: f64, [da, db]: [f64; 2], [daa, dab, dbb]: [f64; 3]) -> Dual {
    let mut result = exact(value);
    for (slope, operand) in [(da, a), (db, b)] {
        result.first[0].add(slope, operand.first[0]);
        result.first[1].add(slope, operand.first[1]);
        result.second.add(slope, operand.second);
    }
    for (curvature, left, right) in [(daa, a, a), (dab, a, b), (dab, b, a), (dbb, b, b)] {
        result.second.add(curvature, left.first[0].times(right.first[1]));
    }
    let left = OPERATIONS_LEFT.get();
    let largest = if IS_SINGLE.get() { 1e9 } else { 1e30 };
    // What is not finite does no harm unless the result depends on it.
    let exceeds = |number: f64, bound| number.is_finite() && number.abs() > bound;
    require(
        left > 0
            && !exceeds(value, largest)
            && !exceeds(result.second.magnitude, largest * largest),
    );
    OPERATIONS_LEFT.set(left - 1);
    result
}

macro_rules! methods {
    ($($name:ident($x:ident) => $slope:expr, $curvature:expr;)*) => {$(
        pub fn $name(self) -> Dual {
            let $x = self.value;
            self.apply(rounded!($x => $x.$name()), $slope, $curvature)
        }
    )*};
}

impl Dual {
    pub const NEG_INFINITY: Dual = exact(f64::NEG_INFINITY);

    fn apply(self, value: f64, slope: f64, curvature: f64) -> Dual {
        chain(self, constant(0.0), value, [slope, 0.0], [curvature, 0.0, 0.0])
    }

    fn is_constant(self) -> bool {
        self.first[0].magnitude == 0.0 && self.second.magnitude == 0.0
    }

    methods! {
        sin(x) => x.cos(), -x.sin();
        cos(x) => -x.sin(), -x.cos();
        exp(x) => x.exp(), x.exp();
        ln(x) => 1.0 / x, -1.0 / (x * x);
        ln_1p(x) => 1.0 / (1.0 + x), -(1.0 + x).powi(-2);
        cbrt(x) => x.cbrt() / (3.0 * x), -2.0 * x.cbrt() / (9.0 * x * x);
        sqrt(x) => 0.5 / x.sqrt(), -0.25 / (x * x.sqrt());
        recip(x) => -1.0 / (x * x), 2.0 / (x * x * x);
        tanh(x) => x.cosh().powi(-2), -2.0 * x.tanh() * x.cosh().powi(-2);
        atan(x) => 1.0 / (1.0 + x * x), -2.0 * x / (1.0 + x * x).powi(2);
        floor(x) => 0.0, 0.0;
    }

    pub fn powi(self, power: i32) -> Dual {
        let (x, p) = (self.value, f64::from(power));
        let value = rounded!(x => x.powi(power));
        self.apply(value, p * x.powi(power - 1), p * (p - 1.0) * x.powi(power - 2))
    }

    pub fn abs(self) -> Dual {
        require(self.value != 0.0 || self.is_constant());
        self.apply(self.value.abs(), self.value.signum(), 0.0)
    }

    pub fn mul_add(self, factor: Dual, term: Dual) -> Dual {
        let (a, b, c) = (self.value, factor.value, term.value);
        Dual { value: rounded!(a, b, c => a.mul_add(b, c)), ..self * factor + term }
    }

    pub fn hypot(self, other: Dual) -> Dual {
        let (a, b) = (self.value, other.value);
        Dual { value: rounded!(a, b => a.hypot(b)), ..(self * self + other * other).sqrt() }
    }

    pub fn atan2(self, other: Dual) -> Dual {
        let (a, b) = (self.value, other.value);
        Dual { value: rounded!(a, b => a.atan2(b)), ..(self / other).atan() }
    }

    pub fn clamp(self, least: Dual, most: Dual) -> Dual {
        require(least < most && self != least && self != most);
        if self < least {
            least
        } else if self > most {
            most
        } else {
            self
        }
    }

    pub fn max(self, other: Dual) -> Dual {
        self.choose(other, self > other || other.is_nan())
    }

    pub fn min(self, other: Dual) -> Dual {
        self.choose(other, self < other || other.is_nan())
    }

    fn choose(self, other: Dual, takes_self: bool) -> Dual {
        if self != other {
            return if takes_self { self } else { other };
        }
        // Either of two zeros may be returned.
        require(self.value.to_bits() == other.value.to_bits());
        chain(self, other, self.value, [0.5, 0.5], [0.0; 3])
    }

    pub fn is_nan(self) -> bool {
        self.value.is_nan()
    }

    pub fn is_finite(self) -> bool {
        self.value.is_finite()
    }

    pub fn total_cmp(&self, other: &Dual) -> Ordering {
        self.value.total_cmp(&other.value)
    }
}

impl ndarray::ScalarOperand for Dual {}

impl num_traits::Zero for Dual {
    fn zero() -> Dual {
        exact(0.0)
    }

    fn is_zero(&self) -> bool {
        self.value == 0.0
    }
}

impl num_traits::One for Dual {
    fn one() -> Dual {
        exact(1.0)
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Dual) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Dual) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl Neg for Dual {
    type Output = Dual;
    fn neg(self) -> Dual {
        self.apply(-self.value, -1.0, 0.0)
    }
}

macro_rules! operator {
    ($Trait:ident $name:ident, $Assign:ident $assign:ident, |$a:ident, $b:ident| $first:expr, $second:expr) => {
        impl $Trait for Dual {
            type Output = Dual;
            fn $name(self, other: Dual) -> Dual {
                let ($a, $b) = (self.value, other.value);
                chain(self, other, rounded!($a, $b => $a.$name($b)), $first, $second)
            }
        }
        operator!($Trait $name: Dual, &Dual);
        operator!($Trait $name: &Dual, Dual);
        operator!($Trait $name: &Dual, &Dual);
        impl $Assign for Dual {
            fn $assign(&mut self, other: Dual) {
                *self = (*self).$name(other);
            }
        }
    };
    ($Trait:ident $name:ident: $Left:ty, $Right:ty) => {
        impl $Trait<$Right> for $Left {
            type Output = Dual;
            fn $name(self, other: $Right) -> Dual {
                self.to_owned().$name(other.to_owned())
            }
        }
    };
}

operator!(Add add, AddAssign add_assign, |a, b| [1.0, 1.0], [0.0; 3]);
operator!(Sub sub, SubAssign sub_assign, |a, b| [1.0, -1.0], [0.0; 3]);
operator!(Mul mul, MulAssign mul_assign, |a, b| [b, a], [0.0, 1.0, 0.0]);
operator!(Div div, DivAssign div_assign, |a, b| [1.0 / b, -a / (b * b)], [0.0, -1.0 / (b * b), 2.0 * a / (b * b * b)]);

impl<T: std::borrow::Borrow<Dual>> Sum<T> for Dual {
    fn sum<I: Iterator<Item = T>>(items: I) -> Dual {
        // The standard library's empty sum is a negative zero.
        items.fold(constant(-0.0), |sum, item| sum + item.borrow())
    }
}

impl Product for Dual {
    fn product<I: Iterator<Item = Dual>>(items: I) -> Dual {
        items.fold(constant(1.0), Mul::mul)
    }
}
