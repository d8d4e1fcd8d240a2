//! The first and second derivatives of the operators on floats.

use super::floats::quotient;
use super::operators::op;
use super::zeros::{over, times};
use crate::data::Real;

/// The derivative of an operator on floats.
pub trait Formula: Copy {
    /// It multiplies the seed, by something that may be infinite.
    const SCALES: bool = false;

    /// What the pullback wants in place of the left operand.
    #[inline(always)]
    fn keep<F: Real>(left: F, _right: F) -> F {
        left
    }

    /// What each operand's adjoint gains. The macro keeps all that a varied one needs.
    fn terms<F: Real>(seed: F, kept: Option<F>, right: Option<F>) -> [Option<F>; 2];

    /// The same by the zero rule.
    #[inline(always)]
    fn masked_terms<F: Real>(seed: F, kept: Option<F>, right: Option<F>) -> [Option<F>; 2] {
        Self::terms(seed, kept, right)
    }

    /// Whether it is not linear in the varied operands, going by what was kept for them.
    #[inline(always)]
    fn curves(_kept: bool, _right: bool) -> bool {
        false
    }

    /// Then, the derivative of each slope along the operands' tangents.
    #[inline(always)]
    fn bends<F: Real>(_tangents: [F; 2], _kept: F, _right: F) -> [F; 2] {
        [F::lazy_zero(); 2]
    }
}

macro_rules! formula {
    ($Op:ident: |$g:ident, $kept:pat_param, $b:pat_param| $left:expr, $right:expr $(; $($item:item)+)?) => {
        impl Formula for op::$Op {
            $($($item)+)?
            #[inline(always)]
            fn terms<F: Real>($g: F, $kept: Option<F>, $b: Option<F>) -> [Option<F>; 2] {
                [$left, $right]
            }
        }
    };
}

formula!(Add: |g, _, _| Some(g), Some(g));
formula!(Sub: |g, _, _| Some(g), Some(-g));
formula!(Neg: |g, _, _| Some(-g), None);
formula!(Mul: |g, a, b| b.map(|b| g * b), a.map(|a| g * a);
    const SCALES: bool = true;
    #[inline(always)]
    fn masked_terms<F: Real>(g: F, a: Option<F>, b: Option<F>) -> [Option<F>; 2] {
        [b.map(|b| times(g, b)), a.map(|a| times(g, a))]
    }
    #[inline(always)]
    fn curves(a: bool, b: bool) -> bool { a && b }
    #[inline(always)]
    fn bends<F: Real>([da, db]: [F; 2], _: F, _: F) -> [F; 2] { [db, da] }
);
// The square of the divisor would overflow or vanish long before the slope does.
formula!(Div: |g, ratio, b| b.map(|b| g / b), ratio.zip(b).map(|(ratio, b)| -g * (ratio / b));
    const SCALES: bool = true;
    #[inline(always)]
    fn keep<F: Real>(a: F, b: F) -> F { a / b }
    #[inline(always)]
    fn masked_terms<F: Real>(g: F, ratio: Option<F>, b: Option<F>) -> [Option<F>; 2] {
        [b.map(|b| over(g, b)), ratio.zip(b).map(|(ratio, b)| times(-g, ratio / b))]
    }
    #[inline(always)]
    fn curves(ratio: bool, _: bool) -> bool { ratio }
    #[inline(always)]
    fn bends<F: Real>([da, db]: [F; 2], ratio: F, b: F) -> [F; 2] {
        let over_square = |x: F| times(times(x, b.recip()), b.recip());
        [-over_square(db), over_square(times(db, ratio + ratio) - da)]
    }
);
formula!(Rem: |g, count, _| Some(g), count.map(|count| -g * count);
    const SCALES: bool = true;
    #[inline(always)]
    fn keep<F: Real>(a: F, b: F) -> F { quotient(a, b, a % b) }
    #[inline(always)]
    fn masked_terms<F: Real>(g: F, count: Option<F>, _: Option<F>) -> [Option<F>; 2] {
        [Some(g), count.map(|count| times(-g, count))]
    }
);
