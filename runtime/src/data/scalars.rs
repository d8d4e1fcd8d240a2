//! Floats.

use super::zeros::Scale;
use super::{Differentiable, Shape, Tangent};
use crate::tape::{Bitwise, Scoped, Tape};
use core::ops::{AddAssign, MulAssign};
use core::panic::{RefUnwindSafe, UnwindSafe};
use num_traits::{Float, FloatConst, ToPrimitive};

/// The last argument of the twin of `F::from(n)`, for an `n` of type `N`.
pub trait CastsNumbers<N, F> {
    type Back;
    fn back(self) -> Self::Back;
}

/// `f32` or `f64`, and with the feature `half`, `f16` or `bf16`. The derivative of code that is
/// generic over `Float` has this bound.
pub trait Real:
    Float
    + FloatConst
    + Default
    + Tangent<Saved = Self>
    + Number
    + Scale
    + RefUnwindSafe
    + UnwindSafe
    + AddAssign
    + MulAssign
    + for<'a> AddAssign<&'a Self>
    + for<'a> MulAssign<&'a Self>
    + Bitwise
{
    /// `T::from(n)` on a generic float is `NumCast`'s, and a bound's method is found first.
    #[doc(hidden)]
    #[inline]
    fn differentiable_from<N: ToPrimitive, C: CastsNumbers<N, Self>>(
        number: N,
        call: C,
    ) -> (Option<Self>, C::Back) {
        (Self::from(number), call.back())
    }
    #[doc(hidden)]
    fn from_widened(value: f64) -> Self;
    #[doc(hidden)]
    fn widened(self) -> f64;
    // Methods of the primitives that `Float` lacks.
    #[doc(hidden)]
    fn div_euclid(self, divisor: Self) -> Self;
    #[doc(hidden)]
    fn rem_euclid(self, divisor: Self) -> Self;
    #[doc(hidden)]
    fn midpoint(self, other: Self) -> Self;
    #[doc(hidden)]
    fn round_ties_even(self) -> Self;
    #[doc(hidden)]
    fn next_up(self) -> Self;
    #[doc(hidden)]
    fn next_down(self) -> Self;
}

/// `half` keeps the total of a `sum` or a `product` in `f32`. A twin would round it at each step,
/// and so compute another value.
#[inline(always)]
pub fn expect_stepwise_total<N: Differentiable>() {
    const {
        assert!(
            !(N::HAS_FIXED_SHAPE && size_of::<N>() == 2),
            "cannot differentiate an iterator's `sum` or `product` in half precision; convert the \
             items with `to_f32`, and the total with `from_f32`"
        );
    }
}

macro_rules! inherent {
    ($float:ty: $($name:ident($($other:ident)?)),*) => {$(
        #[inline]
        fn $name(self $(, $other: Self)?) -> Self {
            <$float>::$name(self $(, $other)?)
        }
    )*};
}

macro_rules! reals {
    ($($float:ty),*) => {$(
        impl Real for $float {
            #[inline(always)]
            fn from_widened(value: f64) -> Self {
                value as $float
            }
            #[inline]
            fn widened(self) -> f64 {
                self.into()
            }
            inherent!($float: midpoint(other), next_up(), next_down());
            // `core` lacks these three.
            #[inline]
            fn div_euclid(self, divisor: Self) -> Self {
                num_traits::Euclid::div_euclid(&self, &divisor)
            }
            #[inline]
            fn rem_euclid(self, divisor: Self) -> Self {
                num_traits::Euclid::rem_euclid(&self, &divisor)
            }
            #[inline]
            fn round_ties_even(self) -> Self {
                use num_traits::Float;
                let is_tie = Float::fract(self).abs() == 0.5;
                if is_tie { 2.0 * Float::round(0.5 * self) } else { Float::round(self) }
            }
        }
    )*};
}
reals!(f32, f64);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Differentiable for $float {
            type Tangent = Self;
            type Slot = Self;
            type Saved = Self;
            const HAS_STANDARD_CLONE: bool = true;
            const HAS_FIXED_SHAPE: bool = true;
            #[inline(always)]
            fn saved_operand(&self) -> Self {
                *self
            }
            #[inline]
            fn slot_extent(&self) {}
            #[inline]
            fn filled_tangent(&self, entry: f64) -> Self {
                Self::from_widened(entry)
            }
            #[inline]
            fn fits_tangent(&self, _: &Self) -> bool {
                true
            }
            fn shape_of_floats(&self) -> Shape {
                Shape::Scalar
            }
            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                visitor(self.widened(), Self::EPSILON.widened());
            }
            #[inline]
            fn freeze_numbers<'p>(items: &'p [Self], tape: &mut Scoped<'p>) {
                tape.freeze(items);
            }
            // After an ordinary call, the sum of the loop before it would be kept in memory.
            #[inline(always)]
            fn snapshot_items<'t>(items: &[Self], tape: &'t Tape) -> Option<&'t [Self]> {
                Some(tape.snapshot(items))
            }
        }

        impl Tangent for $float {
            /// Negative, since the optimiser may drop `-0.0 + x` but not `0.0 + x`.
            #[inline(always)]
            fn lazy_zero() -> Self {
                Self::from_widened(-0.0)
            }
            #[inline(always)]
            fn add_adjoint(&mut self, term: Self) {
                *self += term;
            }
        }
    )*};
}
floats!(f32, f64);
#[cfg(feature = "half")]
floats!(half::f16, half::bf16);

/// A primitive operand, or a reference to one.
pub trait Number: Differentiable {}

macro_rules! numbers {
    ($($number:ty),*) => { $(impl Number for $number {})* };
}

numbers!(f32, f64, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool);

impl<N: Number> Number for &N {}
