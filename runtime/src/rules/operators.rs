//! Operators and their assigning forms.
//!
//! Generated code applies the operator as it was written, so literals infer as they did. The rule
//! has two halves, so that the macro chooses where the operands come from. The first returns what
//! may be kept of each operand. The pullback takes, with its seed, those that the varied operands
//! need, whether they were saved, hoisted out of a loop or reloaded.

use super::floats::quotient;
use super::partials::add_unless_zero;
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::take;
use crate::data::{Differentiable, Real, Whole};

/// The operators as types. A unary one takes its operand on both sides.
pub mod op {
    macro_rules! operators {
        ($($Op:ident),*) => {$(
            #[derive(Clone, Copy)]
            pub struct $Op;
        )*};
    }
    operators!(Add, Sub, Mul, Term, Div, Rem, Neg, Bits);
}

/// The derivative of an operator on floats.
pub trait Formula: Copy {
    /// What the pullback wants in place of the left operand.
    #[inline(always)]
    fn keep<F: Real>(left: F, _right: F) -> F {
        left
    }
    fn to_left<F: Real>(sink: &mut F, seed: F, right: Option<F>);
    fn to_right<F: Real>(sink: &mut F, seed: F, kept: Option<F>, right: Option<F>);
}

#[inline(always)]
fn given<F>(operand: Option<F>) -> F {
    operand.expect("the macro keeps each operand that a varied operand needs")
}

macro_rules! formula {
    ($Op:ident: |$d:ident, $g:ident, $kept:pat_param, $b:pat_param| $left:expr, $right:expr $(; $keep:item)?) => {
        #[allow(unused_variables)]
        impl Formula for op::$Op {
            $(#[inline(always)] $keep)?
            #[inline(always)]
            fn to_left<F: Real>($d: &mut F, $g: F, $b: Option<F>) {
                $left
            }
            #[inline(always)]
            fn to_right<F: Real>($d: &mut F, $g: F, $kept: Option<F>, $b: Option<F>) {
                $right
            }
        }
    };
}

formula!(Add: |d, g, _, _| d.add_adjoint(g), d.add_adjoint(g));
formula!(Sub: |d, g, _, _| d.add_adjoint(g), d.add_adjoint(-g));
formula!(Neg: |d, g, _, _| d.add_adjoint(-g), ());
formula!(Mul: |d, g, a, b|
    add_unless_zero(Some(d), g, g * given(b)),
    add_unless_zero(Some(d), g, g * given(a))
);
// The product in a loop's `s += a * b`, where testing each adjoint for zero would halve the speed.
formula!(Term: |d, g, a, b| d.add_adjoint(g * given(b)), d.add_adjoint(g * given(a)));
// The square of the divisor would overflow or vanish long before the slope does.
formula!(Div: |d, g, ratio, b|
    add_unless_zero(Some(d), g, g / given(b)),
    add_unless_zero(Some(d), g, -g * (given(ratio) / given(b)));
    fn keep<F: Real>(a: F, b: F) -> F { a / b }
);
formula!(Rem: |d, g, times, _|
    d.add_adjoint(g),
    add_unless_zero(Some(d), g, -g * given(times));
    fn keep<F: Real>(a: F, b: F) -> F { quotient(a, b, a % b) }
);

/// The seed of an operator's pullback, and what was kept of its operands.
type Seed<G, S> = (G, Option<S>, Option<S>);

/// What is saved of a primitive operand of `Op`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this operator",
    label = "its operands are not numbers",
    note = "operators have derivatives on `f32` and `f64`, and on references to them"
)]
pub trait Primitive<Op>: Copy {
    type Adjoint: crate::Tangent;
    fn keep(self, right: Self) -> Self;
    fn pull(
        seed: Seed<Self::Adjoint, Self>,
        left: Option<&mut Self::Adjoint>,
        right: Option<&mut Self::Adjoint>,
    );
}

#[diagnostic::do_not_recommend]
impl<Op: Formula, F: Real> Primitive<Op> for F {
    type Adjoint = F;
    #[inline(always)]
    fn keep(self, right: F) -> F {
        Op::keep(self, right)
    }
    #[inline(always)]
    fn pull((seed, kept, b): Seed<F, F>, left: Option<&mut F>, right: Option<&mut F>) {
        if let Some(left) = left {
            Op::to_left(left, seed, b);
        }
        if let Some(right) = right {
            Op::to_right(right, seed, kept, b);
        }
    }
}

impl<Op> Primitive<Op> for Whole {
    type Adjoint = ();
    #[inline(always)]
    fn keep(self, _: Whole) -> Whole {
        self
    }
    #[inline(always)]
    fn pull(_: Seed<(), Whole>, _: Option<&mut ()>, _: Option<&mut ()>) {}
}

pullback! {
    Operate<Op, S>() where [S: Primitive<Op>]
    |seed: Seed<S::Adjoint, S>, left: S::Adjoint, right: S::Adjoint| {
        S::pull(seed, left.open(()), right.open(()));
    }
}

pullback! {
    Update<Op, S>() where [S: Primitive<Op>]
    |((), kept, b): Seed<(), S>, left: S::Adjoint, right: S::Adjoint| {
        let mut left = left.open(());
        S::pull((take(left.as_deref_mut()), kept, b), left, right.open(()));
    }
}

macro_rules! first_half {
    ($($(#[$doc:meta])* $name:ident -> $Pullback:ident),*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<Op, A, B, S>(_: Op, left: &A, right: &B) -> ($Pullback<Op, S>, S, S)
        where
            A: Differentiable<Saved = S>,
            B: Differentiable<Saved = S>,
            S: Primitive<Op>,
        {
            ($Pullback::new(), left.saved_operand().keep(right.saved_operand()), right.saved_operand())
        }
    )*};
}

first_half!(
    /// For `left op right`.
    operate -> Operate,
    /// For `left op= right`.
    update -> Update
);
