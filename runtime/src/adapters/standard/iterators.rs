//! What the loops that were iterator chains need, and the methods of a collected chain.

use crate::data::cascade::total;
use crate::data::zeros::times;
use crate::data::{Differentiable, Real, Tangent};
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::adjoint::window::gathered;
use crate::linear::twins::call::{Call, Takes};
use crate::linear::twins::functions::Identity;
use alloc::vec::IntoIter;
use alloc::vec::Vec;
use core::iter::{Product, Sum};

extension! {
    Collected<T> for Vec<T> {
        fn into_collected(self) -> IntoIter<T> {
            self.into_iter()
        }
    }
}

extension! {
    CollectedRule<T: Differentiable> for Vec<T> {
        fn differentiable_into_collected(self, _: Call)
            -> (IntoIter<T>, Identity<Vec<T::Tangent>>)
        {
            (self.into_iter(), Identity::new())
        }
    }
}

extension! {
    ItemRules<T: Differentiable> for IntoIter<T> {
        fn differentiable_sum[S: Real + Sum<T>](self, _: Call<Takes>) -> (S, Total<S>) {
            let count = self.len();
            (self.sum(), Total::new(count))
        }

        fn differentiable_product['t, S: Real + Product<T>](self, call: Call<'t, Takes>)
            -> (S, Factors<S, &'t [S]>)
        where [T: Differentiable<Saved = S>] {
            let factors = gathered(self.as_slice().iter().map(T::saved_operand), call.tape);
            (self.product(), Factors::new(factors))
        }
    }
}

pullback! {
    Total<S>(count: usize) where [S: Real] |seed: S, terms: [S]| {
        terms.open(count).into_iter().flatten().for_each(|term| term.add_adjoint(seed));
    } forwards {
        total(terms.open(count).into_iter().flatten().map(|term| *term))
    }
}

pullback! {
    Factors<S, Values>(values: Values) where [S: Real, Values: AsRef<[S]> + Copy]
    |seed: S, factors: [S]| {
        let values = values.as_ref();
        let Some(factors) = factors.open(values.len()).filter(|_| !seed.is_zero()) else { return };
        let running =
            |product: &mut S, &value: &S| Some(core::mem::replace(product, times(*product, value)));
        let before: Vec<S> = values.iter().scan(S::one(), running).collect();
        let behind = values.iter().rev().scan(seed, running);
        for ((factor, before), behind) in factors.iter_mut().zip(before).rev().zip(behind) {
            factor.add_adjoint(times(before, behind));
        }
    } forwards(second_order) {
        let (values, tangents) = (values.as_ref(), factors.copied());
        let tangent = |at: usize| tangents.get(at).copied().unwrap_or_default();
        let factors = || values.iter().enumerate().map(|(at, &value)| [value, tangent(at)]);
        if let Some(curvature) = second_order {
            curvature.make_whole_terms(|&seed: &S| hvp_of_product(seed, factors()));
        }
        factors().fold([S::one(), seed], multiplied)[1]
    } curved(curvature) {
        let mut factors = factors;
        Factors::new(values).pull(seed, (factors.reborrow(),));
        let terms: Option<Vec<S>> = curvature.exchange_whole(&seed);
        carry(factors.open(values.as_ref().len()), terms.unwrap_or_default());
    }
}

/// The product rule, on pairs of a value and its tangent.
#[inline]
pub(crate) fn multiplied<S: Real>([a, da]: [S; 2], [b, db]: [S; 2]) -> [S; 2] {
    [times(a, b), times(da, b) + times(db, a)]
}

/// For each factor, the tangent of `seed` times all the others.
pub(crate) fn hvp_of_product<S: Real>(
    seed: S,
    factors: impl DoubleEndedIterator<Item = [S; 2]> + Clone,
) -> Vec<S> {
    let running = |product: &mut [S; 2], factor| {
        Some(core::mem::replace(product, multiplied(*product, factor)))
    };
    let one = [S::one(), S::lazy_zero()];
    let behind: Vec<[S; 2]> = factors.clone().rev().scan(one, running).collect();
    let others = factors.scan(one, running).zip(behind.into_iter().rev());
    others.map(|(before, behind)| times(seed, multiplied(before, behind)[1])).collect()
}

/// The items of a constant whose `map` is summed, which may also be an array.
pub trait TotalledItems: Iterator + Sized {
    #[inline(always)]
    fn items_of_total(self) -> Self {
        self
    }
}

impl<I: Iterator> TotalledItems for I {}

/// What `array::from_fn` fills.
#[inline]
pub fn vacant<T, const N: usize>() -> [Option<T>; N] {
    [const { None }; N]
}

pub trait Slots<T, const N: usize> {
    fn into_occupied(self) -> [T; N];
}

impl<T, const N: usize> Slots<T, N> for [Option<T>; N] {
    #[inline]
    fn into_occupied(self) -> [T; N] {
        self.map(|slot| slot.expect("the loop has filled every slot"))
    }
}

pub trait OccupiedRule<T: Differentiable, const N: usize>: Slots<T, N> + Sized {
    #[inline]
    fn differentiable_into_occupied(self, _: Call) -> ([T; N], Occupied<[T::Tangent; N]>) {
        (self.into_occupied(), Occupied::new())
    }
}

impl<T: Differentiable, const N: usize> OccupiedRule<T, N> for [Option<T>; N] {}

/// The adjoint of an array, and that of the slots which it was made in.
pub trait Array {
    type Slots: Tangent;
    fn in_slots(self) -> Self::Slots;
    fn from_slots(slots: Self::Slots) -> Self;
}

impl<A: Tangent, const N: usize> Array for [A; N] {
    type Slots = [Option<A>; N];
    #[inline]
    fn in_slots(self) -> Self::Slots {
        self.map(Some)
    }
    #[inline]
    fn from_slots(slots: Self::Slots) -> Self {
        slots.map(|slot| slot.unwrap_or_else(A::lazy_zero))
    }
}

pullback! {
    Occupied<A>() where [A: Array] |seed: A, slots: A::Slots| {
        carry(slots.open(()), seed.in_slots());
    } forwards {
        A::from_slots(slots.copied())
    }
}

/// What may be done to an iterator through a `&mut`.
pub struct Advances;

impl<T> Probe<IntoIter<T>> {
    #[inline(always)]
    pub fn traversal(self) -> Advances {
        Advances
    }
}

pub trait Traversal: Sized {
    #[inline(always)]
    fn traversal(self) {}
}

impl<T: ?Sized> Traversal for Probe<T> {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate through a `&mut` to this iterator",
    label = "it would go on from where this borrow leaves it",
    note = "pass it by value, or collect it and use indices; for a loop, write `.into_iter()` in its `let`"
)]
pub trait InPlace {}

#[diagnostic::do_not_recommend]
impl InPlace for () {}

#[inline(always)]
pub fn stays_in_place(_: impl InPlace) {}
