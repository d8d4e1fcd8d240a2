//! Operators and their assigning forms.
//!
//! Generated code also passes the operator as it was written, so literals infer as they did. The rule
//! has two halves, so that the macro chooses where the operands come from. The first returns what
//! may be kept of each operand. The pullback takes, with its seed, those that the varied operands
//! need, whether they were saved, hoisted out of a loop or reloaded.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::floats::quotient;
use super::partials::add_unless_zero;
use super::{Call, Pullback};
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::take;
use crate::data::{Differentiable, Real, Whole};
use core::marker::PhantomData;

/// The operators as types.
pub mod op {
    macro_rules! operators {
        ($($Op:ident),*) => {$(
            #[derive(Clone, Copy)]
            pub struct $Op;
        )*};
    }
    operators!(Add, Sub, Mul, Div, Rem, Neg, Not, BitAnd, BitOr, BitXor, Shl, Shr);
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
pub(super) fn given<F>(operand: Option<F>) -> F {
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

/// The seed of an operator's pullback, and what was kept of its operands. The flag marks the
/// product in a loop's `s += a * b`, where testing each adjoint for zero would halve the speed.
pub type Seed<G, L, R> = (G, Option<L>, Option<R>, bool);

/// What is saved of a primitive operand of `Op`.
pub trait Primitive<Op>: Copy {
    type Adjoint: crate::Tangent;
    fn keep(self, right: Self) -> Self;
    fn pull(
        seed: Seed<Self::Adjoint, Self, Self>,
        left: Option<&mut Self::Adjoint>,
        right: Option<&mut Self::Adjoint>,
    );
}

impl<Op: Formula, F: Real> Primitive<Op> for F {
    type Adjoint = F;
    #[inline(always)]
    fn keep(self, right: F) -> F {
        Op::keep(self, right)
    }
    #[inline(always)]
    fn pull((seed, kept, b, is_term): Seed<F, F, F>, left: Option<&mut F>, right: Option<&mut F>) {
        if is_term {
            left.into_iter().for_each(|left| left.add_adjoint(seed * given(b)));
            return right.into_iter().for_each(|right| right.add_adjoint(seed * given(kept)));
        }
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
    fn pull(_: Seed<(), Whole, Whole>, _: Option<&mut ()>, _: Option<&mut ()>) {}
}

pullback! {
    Operate<Op, S>() where [S: Primitive<Op>]
    |seed: Seed<S::Adjoint, S, S>, left: S::Adjoint, right: S::Adjoint| {
        S::pull(seed, left.open(()), right.open(()));
    }
}

pullback! {
    Negate<Op, S>() where [S: Primitive<Op>]
    |(seed, _, _, _): Seed<S::Adjoint, S, Whole>, operand: S::Adjoint, _: ()| {
        S::pull((seed, None, None, false), operand.open(()), None);
    }
}

pullback! {
    Update<Op, S>() where [S: Primitive<Op>]
    |((), kept, b, _): Seed<(), S, S>, left: S::Adjoint, right: S::Adjoint| {
        let mut left = left.open(());
        S::pull((take(left.as_deref_mut()), kept, b, false), left, right.open(()));
    }
}

/// A primitive operand, or a reference to one.
pub trait Number: Differentiable {}

macro_rules! numbers {
    ($($number:ty),*) => { $(impl Number for $number {})* };
}

numbers!(f32, f64, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool);

impl<N: Number> Number for &N {}

/// What a unary operator has for a right operand.
pub type Unary = PhantomData<op::Neg>;

/// A loop is reversed in another order only if nothing in it is the user's own.
pub trait MayBeBuiltIn {
    const BUILT_IN: bool;
}

#[inline(always)]
pub fn is_built_in<P: MayBeBuiltIn>(_: P) -> bool {
    P::BUILT_IN
}

impl<Op, S> MayBeBuiltIn for Update<Op, S> {
    const BUILT_IN: bool = true;
}

/// The twin of `self op right`, which also returns what may be kept of each operand.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this operator on `{Self}`",
    label = "it has no derivative",
    note = "put `#[differentiable]` on the operator's `impl`, and derive `Differentiable` for its types",
    note = "in generic code, bound the type by `Float` or by the operator with its `Output`, \
        or put `#[differentiable]` on the trait that has those bounds"
)]
pub trait Operator<Op, R: Differentiable, O: Differentiable>: Differentiable + Sized {
    fn differentiable_operator<'t>(
        self,
        right: R,
        plain: fn(Self, R) -> O,
        call: Call<'t>,
    ) -> (
        O,
        impl for<'a> Pullback<
            Seed<O::Tangent, Self::Saved, R::Saved>,
            (Sink<'a, Self::Slot>, Sink<'a, R::Slot>),
        >,
        Self::Saved,
        R::Saved,
    );
}

/// As [`Operator`], for `self op= right`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this assigning operator on `{Self}`",
    label = "it has no derivative",
    note = "put `#[differentiable]` on the operator's `impl`, and derive `Differentiable` for its types"
)]
pub trait Assignment<Op, R: Differentiable>: Differentiable {
    fn differentiable_operator<'t>(
        &mut self,
        right: R,
        plain: fn(&mut Self, R),
        call: Call<'t>,
    ) -> (
        (),
        impl MayBeBuiltIn
        + for<'a> Pullback<
            Seed<(), Self::Saved, R::Saved>,
            (Sink<'a, Self::Tangent>, Sink<'a, R::Slot>),
        >,
        Self::Saved,
        R::Saved,
    );
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, B, O> Operator<Op, B, O> for A
where
    A: Number<Saved = S, Slot = S::Adjoint>,
    B: Number<Saved = S, Slot = S::Adjoint>,
    O: Differentiable<Tangent = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        self,
        right: B,
        plain: fn(A, B) -> O,
        _: Call<'t>,
    ) -> (O, Operate<Op, S>, S, S) {
        let (a, b) = (self.saved_operand(), right.saved_operand());
        (plain(self, right), Operate::new(), a.keep(b), b)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, O> Operator<Op, Unary, O> for A
where
    A: Number<Saved = S, Slot = S::Adjoint>,
    O: Differentiable<Tangent = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        self,
        right: Unary,
        plain: fn(A, Unary) -> O,
        _: Call<'t>,
    ) -> (O, Negate<Op, S>, S, Whole) {
        let saved = self.saved_operand();
        (plain(self, right), Negate::new(), saved, Whole)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, B> Assignment<Op, B> for A
where
    A: Number<Saved = S, Tangent = S::Adjoint>,
    B: Number<Saved = S, Slot = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        &mut self,
        right: B,
        plain: fn(&mut A, B),
        _: Call<'t>,
    ) -> ((), Update<Op, S>, S, S) {
        let (a, b) = (self.saved_operand(), right.saved_operand());
        (plain(self, right), Update::new(), a.keep(b), b)
    }
}

/// The pullback of a user's operator, which has saved for itself what it needs.
#[derive(Clone, Copy)]
pub struct Overloaded<P, L, R, const UNARY: bool>(pub P, pub PhantomData<(L, R)>);

impl<G, L: Copy, R: Copy, Sinks, P: Pullback<G, Sinks>> Pullback<Seed<G, L, R>, Sinks>
    for Overloaded<P, L, R, false>
{
    #[inline(always)]
    fn pull(self, (seed, ..): Seed<G, L, R>, sinks: Sinks) {
        self.0.pull(seed, sinks);
    }
}

impl<'a, G, L: Copy, R: Copy, A, P: Pullback<G, (A,)>> Pullback<Seed<G, L, R>, (A, Sink<'a, ()>)>
    for Overloaded<P, L, R, true>
{
    #[inline(always)]
    fn pull(self, (seed, ..): Seed<G, L, R>, (operand, _): (A, Sink<'a, ()>)) {
        self.0.pull(seed, (operand,));
    }
}

impl<P, L, R> MayBeBuiltIn for Overloaded<P, L, R, false> {
    const BUILT_IN: bool = false;
}
