//! Operators with a complex operand.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::complex::inverse;
use super::operators;
use super::operators::{Assignment, MayBeBuiltIn, Operator, Seed, Unary, op, pushed};
use super::slopes::{Planar, add_terms, along, are_moderate, make_terms, term, widened};
use crate::data::wide::wide_complex;
use crate::data::{Differentiable, Number, Real, Whole};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::put;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::sweep::SecondOrder;
use crate::linear::twins::call::Call;
use crate::tape::aside::rarely;
use num_complex::Complex;
use num_traits::Zero;

/// A real or a complex number, or a reference to one.
pub trait Operand<F>:
    Differentiable<Saved: Planar<F>, Slot = <Self as Differentiable>::Saved>
{
}

impl<F: Real, N: Number<Saved = F, Slot = F>> Operand<F> for N {}
impl<F: Real> Operand<F> for Complex<F> {}
impl<F: Real> Operand<F> for &Complex<F> {}

type Kept<F> = Option<Complex<F>>;

/// The derivative of an operator. `kept` stands for the left operand, as it does for floats.
pub trait Formula: operators::Formula {
    #[inline(always)]
    fn keep<F: Real>(left: Complex<F>, _right: Complex<F>, _value: Complex<F>) -> Complex<F> {
        left
    }

    /// The slope by each operand, if it is varied.
    fn slopes<F: Real>(kept: Kept<F>, b: Kept<F>) -> [Slope<F>; 2];

    /// Where it curves, what the seed gives through the tangents of those.
    #[inline(always)]
    fn curved<F: Real>(
        _seed: Complex<F>,
        _: [Complex<F>; 2],
        _kept: Complex<F>,
        _b: Complex<F>,
    ) -> [Complex<F>; 2] {
        [Complex::zero(); 2]
    }
}

#[derive(Clone, Copy)]
pub enum Slope<F> {
    One,
    MinusOne,
    Other(Kept<F>),
}

impl<F: Real> Slope<F> {
    #[inline(always)]
    fn times(self, factor: Complex<F>, slope: impl FnOnce(Complex<F>) -> Complex<F>) -> Complex<F> {
        match self {
            Slope::One => factor,
            Slope::MinusOne => -factor,
            Slope::Other(other) => {
                other.map_or(Complex::zero(), |other| along(factor, slope(other)))
            }
        }
    }
}

macro_rules! formula {
    ($Op:ident: |$kept:pat_param, $b:pat_param| $left:expr, $right:expr $(; $item:item)?) => {
        impl Formula for op::$Op {
            $(#[inline(always)] $item)?
            #[inline(always)]
            fn slopes<F: Real>($kept: Kept<F>, $b: Kept<F>) -> [Slope<F>; 2] {
                [$left, $right]
            }
        }
    };
}

formula!(Add: |_, _| Slope::One, Slope::One);
formula!(Sub: |_, _| Slope::One, Slope::MinusOne);
formula!(Mul: |a, b| Slope::Other(b), Slope::Other(a);
    fn curved<F: Real>(seed: Complex<F>, [da, db]: [Complex<F>; 2], _: Complex<F>, _: Complex<F>) -> [Complex<F>; 2] {
        [along(seed, db.conj()), along(seed, da.conj())]
    }
);
formula!(Div: |a, b|
    Slope::Other(b.map(inverse)),
    Slope::Other(a.zip(b.map(inverse)).map(|(a, inverse)| -a * inverse * inverse));
    fn curved<F: Real>(seed: Complex<F>, [da, db]: [Complex<F>; 2], a: Complex<F>, b: Complex<F>) -> [Complex<F>; 2] {
        let all @ [da, db, a, inverse] = [widened(da), widened(db), widened(a), inverse(widened(b))];
        if !are_moderate(&all) {
            return rarely(move || {
                let rates = [wide_complex(-db), wide_complex(db) * a * inverse * 2.0 + -da];
                rates.map(|it| ((it * inverse * inverse).conj() * seed).narrowed())
            });
        }
        let square = inverse * inverse;
        [term(seed, -db * square), term(seed, (db * (a + a) * inverse - da) * square)]
    }
);
formula!(Rem: |times, _| Slope::One, Slope::Other(times.map(|times| -times));
    fn keep<F: Real>(a: Complex<F>, b: Complex<F>, rest: Complex<F>) -> Complex<F> {
        let Complex { re, im } = (a - rest) * inverse(b);
        Complex::new(re.round(), im.round())
    }
);

#[inline(always)]
pub(crate) fn pull<Op: Formula, F: Real>(
    seed: Complex<F>,
    [kept, b]: [Kept<F>; 2],
    mut left: Option<&mut impl Planar<F>>,
    mut right: Option<&mut impl Planar<F>>,
    second_order: SecondOrder,
) {
    let [first, second] = Op::slopes(kept, b).map(|slope| slope.times(seed, |it| it.conj()));
    left.iter_mut().for_each(|left| left.add_projected(first));
    right.iter_mut().for_each(|right| right.add_projected(second));
    if let Some(curvature) = second_order.filter(|_| Op::curves(kept.is_some(), b.is_some())) {
        add_terms(curvature, seed, left, right);
    }
}

#[inline(always)]
pub(crate) fn push<Op: Formula, F: Real>(
    tangents: [Complex<F>; 2],
    [kept, b]: [Kept<F>; 2],
    second_order: SecondOrder,
) -> Complex<F> {
    if let Some(curvature) = second_order.filter(|_| Op::curves(kept.is_some(), b.is_some())) {
        let (kept, b) = (kept.unwrap_or_default(), b.unwrap_or_default());
        make_terms(curvature, |seed| <Op as Formula>::curved(seed, tangents, kept, b));
    }
    let [first, second] = Op::slopes(kept, b);
    first.times(tangents[0], |it| it) + second.times(tangents[1], |it| it)
}

/// An operator that keeps its left operand as it is, and so allows a real one.
pub trait KeepsLeft: Formula {}

impl KeepsLeft for op::Add {}
impl KeepsLeft for op::Sub {}
impl KeepsLeft for op::Mul {}
impl KeepsLeft for op::Div {}

pullback! {
    Operate<Op, F, L, R>() where [Op: Formula, F: Real, L: Planar<F>, R: Planar<F>]
    |(seed, kept, b, _): Seed<Complex<F>, L, R>, left: L, right: R| {
        pull::<Op, F>(seed, in_plane(kept, b), left.open(()), right.open(()), None);
    } forwards(second_order) {
        pushed(push::<Op, F>([left.copied().in_plane(), right.copied().in_plane()], in_plane(kept, b), second_order))
    } curved(curvature) {
        pull::<Op, F>(seed, in_plane(kept, b), left.open(()), right.open(()), Some(curvature));
    }
}

pullback! {
    Update<Op, F, R>() where [Op: Formula, F: Real, R: Planar<F>]
    |((), kept, b, _): Seed<(), Complex<F>, R>, left: Complex<F>, right: R| {
        let mut left = left.open(());
        pull::<Op, F>(take(left.as_deref_mut()), in_plane(kept, b), left, right.open(()), None);
    } forwards(second_order) {
        let tangent = push::<Op, F>([left.copied(), right.copied().in_plane()], in_plane(kept, b), second_order);
        put(left.open(()), tangent);
        pushed(())
    } curved(curvature) {
        let mut left = left.open(());
        pull::<Op, F>(take(left.as_deref_mut()), in_plane(kept, b), left, right.open(()), Some(curvature));
    }
}

#[inline(always)]
fn in_plane<F>(kept: Option<impl Planar<F>>, b: Option<impl Planar<F>>) -> [Kept<F>; 2] {
    [kept.map(Planar::in_plane), b.map(Planar::in_plane)]
}

impl<Op, F, R> MayBeBuiltIn for Update<Op, F, R> {
    const BUILT_IN: bool = true;
}

pullback! {
    Negate<F>() where [F: Real]
    |(seed, _, _, _): Seed<Complex<F>, Complex<F>, Whole>, operand: Complex<F>, _: ()| {
        carry(operand.open(()), -seed);
    } forwards {
        pushed(-operand.copied())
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
                (value, Operate::new(), <Op as Formula>::keep(a, b.in_plane(), value), b)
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
        (plain(self, right), Update::new(), <Op as Formula>::keep(a, b.in_plane(), *self), b)
    }
}
