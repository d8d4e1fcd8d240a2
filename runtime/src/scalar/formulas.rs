//! The first and second derivatives of the operators on floats.

use super::floats::quotient;
use super::operators::op;
use crate::data::Real;
use crate::data::zeros::{Scale, ZeroTest, times};

/// The derivative of an operator on floats.
pub trait Formula: Copy {
    /// What the pullback wants in place of the left operand.
    #[inline(always)]
    fn keep<F: Real>(left: F, _right: F) -> F {
        left
    }

    /// A seed or a tangent times the slope by the left operand, and by the right one. The macro keeps
    /// all that a varied one needs.
    fn by_left<F: Real>(seed: F, right: Option<F>, test: ZeroTest) -> F;
    fn by_right<F: Real>(seed: F, kept: Option<F>, right: Option<F>, test: ZeroTest) -> F;

    /// Whether it is not linear in the varied operands, going by what was kept for them.
    #[inline(always)]
    fn curves(_kept: bool, _right: bool) -> bool {
        false
    }

    /// Then, the derivative of each slope along the operands' tangents.
    #[inline(always)]
    fn slope_tangents<F: Real>(_tangents: [F; 2], _kept: F, _right: F) -> [F; 2] {
        [F::lazy_zero(); 2]
    }
}

macro_rules! formula {
    ($Op:ident: |$g:ident, $kept:pat_param, $b:pat_param, $test:pat_param| $left:expr, $right:expr $(; $($item:item)+)?) => {
        #[allow(unused_variables)]
        impl Formula for op::$Op {
            $($($item)+)?
            #[inline(always)]
            fn by_left<F: Real>($g: F, $b: Option<F>, $test: ZeroTest) -> F {
                $left
            }
            #[inline(always)]
            fn by_right<F: Real>($g: F, $kept: Option<F>, $b: Option<F>, $test: ZeroTest) -> F {
                $right
            }
        }
    };
}

/// Zero for an operand that is constant, of whose slope nothing was kept.
#[inline(always)]
fn scaled<F: Real>(seed: F, slope: Option<F>, test: ZeroTest) -> F {
    if let Some(slope) = slope { Scale::times_with(seed, slope, test) } else { F::lazy_zero() }
}

formula!(Add: |g, _, _, _| g, g);
formula!(Sub: |g, _, _, _| g, -g);
formula!(Neg: |g, _, _, _| -g, F::lazy_zero());
formula!(Mul: |g, a, b, test| scaled(g, b, test), scaled(g, a, test);
    #[inline(always)]
    fn curves(a: bool, b: bool) -> bool { a && b }
    #[inline(always)]
    fn slope_tangents<F: Real>([da, db]: [F; 2], _: F, _: F) -> [F; 2] { [db, da] }
);
// The square of the divisor would overflow or vanish long before the slope does.
formula!(Div: |g, ratio, b, test|
    if let Some(b) = b { Scale::over_with(g, b, test) } else { F::lazy_zero() },
    if let (Some(ratio), Some(b)) = (ratio, b) { Scale::times_with(g, -(ratio / b), test) } else { F::lazy_zero() };
    #[inline(always)]
    fn keep<F: Real>(a: F, b: F) -> F { a / b }
    #[inline(always)]
    fn curves(ratio: bool, _: bool) -> bool { ratio }
    #[inline(always)]
    fn slope_tangents<F: Real>([da, db]: [F; 2], ratio: F, b: F) -> [F; 2] {
        let over_square = |x: F| times(times(x, b.recip()), b.recip());
        [-over_square(db), over_square(times(db, ratio + ratio) - da)]
    }
);
formula!(Rem: |g, count, _, test| g, scaled(-g, count, test);
    #[inline(always)]
    fn keep<F: Real>(a: F, b: F) -> F { quotient(a, b, a % b) }
);
