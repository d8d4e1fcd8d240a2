//! The first and second derivatives of the operators on floats.

use super::floats::quotient;
use super::operators::op;
use crate::data::Real;
use crate::data::wide::{is_moderate, is_normal, wide};
use crate::data::zeros::{Scale, ZeroTest};
use crate::tape::aside::rarely;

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

    /// Then, the seed times the derivative of each slope along the operands' tangents.
    #[inline(always)]
    fn curved<F: Real>(_seed: F, _tangents: [F; 2], _kept: F, _right: F, _: ZeroTest) -> [F; 2] {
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
    fn curved<F: Real>(seed: F, [da, db]: [F; 2], _: F, _: F, test: ZeroTest) -> [F; 2] {
        [Scale::times_with(seed, db, test), Scale::times_with(seed, da, test)]
    }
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
    fn curved<F: Real>(seed: F, [da, db]: [F; 2], ratio: F, b: F, test: ZeroTest) -> [F; 2] {
        let (da, db, ratio, inverse) = (da.widened(), db.widened(), ratio.widened(), b.widened().recip());
        let by_left = -db * inverse * inverse;
        let by_right = -by_left * (ratio + ratio) - da * inverse * inverse;
        if is_normal(by_left) && is_normal(by_right) || [da, db, ratio, inverse].into_iter().all(is_moderate) {
            return [by_left, by_right].map(|it| F::from_widened(Scale::times_with(seed.widened(), it, test)));
        }
        rarely(move || [-wide(db), wide(db) * ratio * 2.0 - da].map(|it| (it / b / b * seed).narrowed()))
    }
);
formula!(Rem: |g, count, _, test| g, scaled(-g, count, test);
    #[inline(always)]
    fn keep<F: Real>(a: F, b: F) -> F { quotient(a, b, a % b) }
);
