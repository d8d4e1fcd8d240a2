//! Operators with a complex operand, and sums and products of complex numbers.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::Call;
use super::complex::{Planar, add_along, inverse};
use super::functions::Identity;
use super::operators::{Assignment, MayBeBuiltIn, Number, Operator, Seed, Unary, op};
use super::totals::{Partial, Total};
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::{carry, take};
use crate::data::{Differentiable, Real, Whole};
use num_complex::Complex;
use num_traits::{One, Zero};

/// A real or a complex number, or a reference to one.
pub trait Operand<F>:
    Differentiable<Saved: Planar<F>, Slot = <Self as Differentiable>::Saved>
{
}

impl<F: Real, N: Number<Saved = F, Slot = F>> Operand<F> for N {}
impl<F: Real> Operand<F> for Complex<F> {}
impl<F: Real> Operand<F> for &Complex<F> {}

/// The derivative of an operator. `kept` stands for the left operand, as it does for floats.
pub trait Formula {
    #[inline(always)]
    fn keep<F: Real>(left: Complex<F>, _right: Complex<F>, _value: Complex<F>) -> Complex<F> {
        left
    }
    fn pull<F: Real>(
        seed: Complex<F>,
        kept: Option<Complex<F>>,
        b: Option<Complex<F>>,
        left: Option<&mut impl Planar<F>>,
        right: Option<&mut impl Planar<F>>,
    );
}

macro_rules! formula {
    ($Op:ident: |$d:ident, $g:ident, $kept:pat_param, $b:pat_param| $left:expr, $right:expr $(; $keep:item)?) => {
        impl Formula for op::$Op {
            $(#[inline(always)] $keep)?
            #[inline(always)]
            fn pull<F: Real>(
                $g: Complex<F>,
                $kept: Option<Complex<F>>,
                $b: Option<Complex<F>>,
                left: Option<&mut impl Planar<F>>,
                right: Option<&mut impl Planar<F>>,
            ) {
                left.into_iter().for_each(|$d| $left);
                right.into_iter().for_each(|$d| $right);
            }
        }
    };
}

formula!(Add: |d, g, _, _| d.add_projected(g), d.add_projected(g));
formula!(Sub: |d, g, _, _| d.add_projected(g), d.add_projected(-g));
formula!(Mul: |d, g, a, b| add_along(Some(d), g, given(b)), add_along(Some(d), g, given(a)));
formula!(Div: |d, g, a, b|
    add_along(Some(d), g, inverse(given(b))),
    { let inverse = inverse(given(b)); add_along(Some(d), g, -given(a) * inverse * inverse) }
);
formula!(Rem: |d, g, times, _| d.add_projected(g), add_along(Some(d), g, -given(times));
    fn keep<F: Real>(a: Complex<F>, b: Complex<F>, rest: Complex<F>) -> Complex<F> {
        let Complex { re, im } = (a - rest) * inverse(b);
        Complex::new(re.round(), im.round())
    }
);

/// An operator that keeps its left operand as it is, and so allows a real one.
pub trait KeepsLeft: Formula {}

impl KeepsLeft for op::Add {}
impl KeepsLeft for op::Sub {}
impl KeepsLeft for op::Mul {}
impl KeepsLeft for op::Div {}

pullback! {
    Operate<Op, F, L, R>() where [Op: Formula, F: Real, L: Planar<F>, R: Planar<F>]
    |(seed, kept, b, _): Seed<Complex<F>, L, R>, left: L, right: R| {
        Op::pull(seed, kept.map(L::in_plane), b.map(R::in_plane), left.open(()), right.open(()));
    }
}

pullback! {
    Update<Op, F, R>() where [Op: Formula, F: Real, R: Planar<F>]
    |((), kept, b, _): Seed<(), Complex<F>, R>, left: Complex<F>, right: R| {
        let mut left = left.open(());
        Op::pull(take(left.as_deref_mut()), kept, b.map(R::in_plane), left, right.open(()));
    }
}

impl<Op, F, R> MayBeBuiltIn for Update<Op, F, R> {
    const BUILT_IN: bool = true;
}

pullback! {
    Negate<F>() where [F: Real]
    |(seed, _, _, _): Seed<Complex<F>, Complex<F>, Whole>, operand: Complex<F>, _: ()| {
        carry(operand.open(()), -seed);
    }
}

macro_rules! operators {
    ($($Z:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'z, Op: Formula, F: Real, B: Operand<F>> Operator<Op, B, Complex<F>> for $Z {
            #[inline(always)]
            fn differentiable_operator<'t>(self, right: B, plain: fn(Self, B) -> Complex<F>, _: Call<'t>)
                -> (Complex<F>, Operate<Op, F, Complex<F>, B::Saved>, Complex<F>, B::Saved)
            {
                let (a, b) = (self.saved_operand(), right.saved_operand());
                let value = plain(self, right);
                (value, Operate::new(), Op::keep(a, b.in_plane(), value), b)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'z, Op: KeepsLeft, F: Real, A> Operator<Op, $Z, Complex<F>> for A
        where
            A: Number<Saved = F, Slot = F>,
        {
            #[inline(always)]
            fn differentiable_operator<'t>(self, right: $Z, plain: fn(A, $Z) -> Complex<F>, _: Call<'t>)
                -> (Complex<F>, Operate<Op, F, F, Complex<F>>, F, Complex<F>)
            {
                let (a, b) = (self.saved_operand(), right.saved_operand());
                (plain(self, right), Operate::new(), a, b)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'z, F: Real> Operator<op::Neg, Unary, Complex<F>> for $Z {
            #[inline(always)]
            fn differentiable_operator<'t>(self, right: Unary, plain: fn(Self, Unary) -> Complex<F>, _: Call<'t>)
                -> (Complex<F>, Negate<F>, Complex<F>, Whole)
            {
                let saved = self.saved_operand();
                (plain(self, right), Negate::new(), saved, Whole)
            }
        }
    )*};
}
operators!(Complex<F>, &'z Complex<F>);

#[diagnostic::do_not_recommend]
impl<Op: Formula, F: Real, B: Operand<F>> Assignment<Op, B> for Complex<F> {
    #[inline(always)]
    fn differentiable_operator<'t>(
        &mut self,
        right: B,
        plain: fn(&mut Self, B),
        _: Call<'t>,
    ) -> ((), Update<Op, F, B::Saved>, Self, B::Saved) {
        let (a, b) = (*self, right.saved_operand());
        (plain(self, right), Update::new(), Op::keep(a, b.in_plane(), *self), b)
    }
}

macro_rules! totals {
    ($($Op:ident: $start:ident $symbol:tt;)*) => {$(totals!(@one $Op $start $symbol Complex<F>, &'z Complex<F>);)*};
    (@one $Op:ident $start:ident $symbol:tt $($Item:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'z, F: Real> Total<op::$Op, $Item> for Complex<F> {
            type Partial = Self;
        }

        impl<'z, F: Real> Partial<op::$Op, Self, $Item> for Complex<F> {
            type Tangent = Self;
            type Saved = Self;
            type Step = Update<op::$Op, F, Self>;
            type End<'t> = Identity<Self>;
            #[inline(always)]
            fn start() -> Self {
                Self::$start()
            }
            #[inline(always)]
            fn saved(&self) -> Self {
                *self
            }
            #[inline(always)]
            fn step(&mut self, item: $Item) -> Self::Step {
                *self = *self $symbol item;
                Update::new()
            }
            #[inline(always)]
            fn plain_end(self) -> Self {
                self
            }
            #[inline(always)]
            fn end(self, _: Call<'_>) -> (Self, Self::End<'_>) {
                (self, Identity::new())
            }
        }
    )*};
}

totals! {
    Add: zero +;
    Mul: one *;
}

#[inline(always)]
fn given<F>(operand: Option<F>) -> F {
    operand.expect("the macro keeps each operand that a varied operand needs")
}
