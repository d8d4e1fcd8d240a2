//! `sum` and `product`. A chain that ends in one becomes a loop that updates a [`Running`].

use super::vectors::full;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Number, Real, Shape, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::fetch;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Pullback, delegate, supports};
use crate::linear::twins::call::Call;
use crate::linear::twins::functions::Identity;
use crate::scalar::operators::{Assignment, MayBeBuiltIn, Primitive, Seed, Update, op, pushed};
use alloc::vec::Vec;
use core::iter::{Product, Sum, empty};
use core::marker::PhantomData;
use core::ops::{AddAssign, MulAssign};
use num_complex::Complex;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a sum or a product of type `{Self}`",
    label = "its items are of type `{Item}`",
    note = "if the `impl Sum` or `impl Product` is yours, put `#[differentiable]` on it"
)]
pub trait Total<Op, Item: Differentiable>: Differentiable + Sized {
    type Partial: Partial<Op, Self, Item>;
}

/// What has been gathered so far towards an `S`.
pub trait Partial<Op, S: Differentiable, Item: Differentiable> {
    type Tangent: Tangent;
    type Saved: Copy + Default + 'static;
    type Step: MayBeBuiltIn
        + for<'a> Pullback<
            Seed<(), Self::Saved, Item::Saved>,
            (Sink<'a, Self::Tangent>, Sink<'a, Item::Slot>),
        >;
    type End<'t>: for<'a> Pullback<S::Tangent, (Sink<'a, Self::Tangent>,)>;
    fn start() -> Self;
    fn saved(&self) -> Self::Saved;
    fn step(&mut self, item: Item) -> Self::Step;
    fn plain_end(self) -> S;
    fn end(self, call: Call<'_>) -> (S, Self::End<'_>);
}

/// The twin of a user's `sum` or `product`.
pub trait Reduce<Op, Item: Differentiable>: Differentiable + Sized {
    type Back<'t>: for<'a> Pullback<Self::Tangent, (Sink<'a, [Item::Tangent]>,)>;
    fn differentiable_reduce<'t, I: Iterator<Item = Item>>(
        items: I,
        call: Call<'t>,
    ) -> (Self, Self::Back<'t>);
}

/// Gives the pullback of that twin the adjoint of [`Terms`].
#[derive(Clone, Copy)]
pub struct Hand<Back>(Back);

supports!([Back] Hand<Back>, as Back);
delegate!(['a, G, A: Tangent, Back] Hand<Back>: G, (Sink<'a, Vec<A>>,) => Back: G, (Sink<'a, [A]>,);
    |this, seed, (all,)| this.0, seed, (all.open(()).map_or(Sink::None, Sink::Lazy),); |tangent| tangent);

/// The items for a user's `sum` or `product`, which may do anything with them.
pub struct Terms<Item>(Vec<Item>);

pullback! {
    Gather<A, S: ?Sized, Saved>(at: usize) where [A: Tangent, S: Slot + crate::linear::adjoint::transfer::Carry<A>]
    |_: Seed<(), (), Saved>, all: Vec<A>, item: S| {
        if let Some(last) = all.open(()).filter(|all| all.len() > at).and_then(Vec::pop) {
            carry(item.open(()), last);
        }
    } forwards {
        if let Some(all) = full(all, at) {
            all.push(fetch(item.open(()), A::lazy_zero()));
        }
        pushed(())
    }
}

impl<A, S: ?Sized, Saved> MayBeBuiltIn for Gather<A, S, Saved> {
    const BUILT_IN: bool = false;
}

pub struct Running<Op, S: Total<Op, Item>, Item: Differentiable>(S::Partial, PhantomData<Op>);

macro_rules! totals {
    ($($Op:ident: $Total:ident $total:ident, $Assign:ident $assign:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<N: Number + Partial<op::$Op, N, Item>, Item: Differentiable> Total<op::$Op, Item> for N {
            type Partial = N;
        }

        impl<N, Item, S: Primitive<op::$Op> + Default + 'static> Partial<op::$Op, N, Item> for N
        where
            N: Number<Saved = S, Tangent = S::Adjoint> + $Total<Item> + $Assign<Item>,
            Item: Number<Saved = S, Slot = S::Adjoint>,
        {
            type Tangent = S::Adjoint;
            type Saved = S;
            type Step = Update<op::$Op, S>;
            type End<'t> = Identity<S::Adjoint>;
            #[inline(always)]
            fn start() -> N {
                crate::data::expect_stepwise_total::<N>();
                empty::<Item>().$total()
            }
            #[inline(always)]
            fn saved(&self) -> S {
                self.saved_operand()
            }
            #[inline(always)]
            fn step(&mut self, item: Item) -> Self::Step {
                self.$assign(item);
                Update::new()
            }
            #[inline(always)]
            fn plain_end(self) -> N {
                self
            }
            #[inline(always)]
            fn end(self, _: Call<'_>) -> (N, Self::End<'_>) {
                (self, Identity::new())
            }
        }

        impl<S: Reduce<op::$Op, Item> + $Total<Item>, Item> Partial<op::$Op, S, Item> for Terms<Item>
        where
            Item: Differentiable<Slot: crate::linear::adjoint::transfer::Carry<TangentOf<Item>>>,
        {
            type Tangent = Vec<Item::Tangent>;
            type Saved = ();
            type Step = Gather<Item::Tangent, Item::Slot, Item::Saved>;
            type End<'t> = Hand<S::Back<'t>>;
            fn start() -> Self {
                Terms(Vec::new())
            }
            fn saved(&self) {}
            fn step(&mut self, item: Item) -> Self::Step {
                self.0.push(item);
                Gather::new(self.0.len() - 1)
            }
            fn plain_end(self) -> S {
                self.0.into_iter().$total()
            }
            fn end(self, call: Call<'_>) -> (S, Self::End<'_>) {
                let (value, back) = S::differentiable_reduce(self.0.into_iter(), call);
                (value, Hand(back))
            }
        }

        impl<S: Total<op::$Op, Item>, Item: Differentiable> $Assign<Item> for Running<op::$Op, S, Item> {
            #[inline(always)]
            fn $assign(&mut self, item: Item) {
                self.0.step(item);
            }
        }
    )*};
}

totals! {
    Add: Sum sum, AddAssign add_assign;
    Mul: Product product, MulAssign mul_assign;
}

type Gathered<Op, S, Item> = <S as Total<Op, Item>>::Partial;

impl<Op, S: Total<Op, Item>, Item: Differentiable> Default for Running<Op, S, Item> {
    #[inline(always)]
    fn default() -> Self {
        Running(Partial::start(), PhantomData)
    }
}

/// It never reaches an entry point, so it shows no floats.
impl<Op, S: Total<Op, Item>, Item: Differentiable> Differentiable for Running<Op, S, Item> {
    type Tangent = <Gathered<Op, S, Item> as Partial<Op, S, Item>>::Tangent;
    type Slot = Self::Tangent;
    type Saved = <Gathered<Op, S, Item> as Partial<Op, S, Item>>::Saved;
    #[inline(always)]
    fn saved_operand(&self) -> Self::Saved {
        self.0.saved()
    }
    fn slot_extent(&self) {}
    fn filled_tangent(&self, _: f64) -> Self::Tangent {
        Tangent::lazy_zero()
    }
    fn fits_tangent(&self, _: &Self::Tangent) -> bool {
        true
    }
    fn shape_of_floats(&self) -> Shape {
        Shape::Tuple(Vec::new())
    }
    fn visit_floats(&self, _: &mut impl FnMut(f64, f64)) {}
}

#[allow(refining_impl_trait)] // An opaque type would keep the items borrowed.
impl<Op, S: Total<Op, Item>, Item: Differentiable> Assignment<Op, Item> for Running<Op, S, Item> {
    #[inline(always)]
    fn differentiable_operator<'t>(
        &mut self,
        item: Item,
        _: fn(&mut Self, Item),
        _: Call<'t>,
    ) -> ((), <S::Partial as Partial<Op, S, Item>>::Step, Self::Saved, Item::Saved) {
        let (left, right) = (self.0.saved(), item.saved_operand());
        ((), self.0.step(item), left, right)
    }
}

#[inline(always)]
pub fn finish<Op, S: Total<Op, Item>, Item: Differentiable>(running: Running<Op, S, Item>) -> S {
    running.0.plain_end()
}

#[allow(non_camel_case_types)]
pub struct finish {}

impl finish {
    #[inline(always)]
    pub fn twin<Op, S: Total<Op, Item>, Item: Differentiable>(
        self,
        _: fn(Running<Op, S, Item>) -> S,
        running: Running<Op, S, Item>,
        call: Call<'_>,
    ) -> (S, <S::Partial as Partial<Op, S, Item>>::End<'_>) {
        running.0.end(call)
    }
}

macro_rules! of_complex_numbers {
    ($($Op:ident: $start:literal $symbol:tt;)*) => {$(of_complex_numbers!(@one $Op $start $symbol Complex<F>, &'z Complex<F>);)*};
    (@one $Op:ident $start:literal $symbol:tt $($Item:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'z, F: Real> Total<op::$Op, $Item> for Complex<F> {
            type Partial = Self;
        }

        impl<'z, F: Real> Partial<op::$Op, Self, $Item> for Complex<F> {
            type Tangent = Self;
            type Saved = Self;
            type Step = crate::scalar::complex_operators::Update<op::$Op, F, Self>;
            type End<'t> = Identity<Self>;
            #[inline(always)]
            fn start() -> Self {
                Complex::new(F::from_widened($start), F::from_widened(0.0))
            }
            #[inline(always)]
            fn saved(&self) -> Self {
                *self
            }
            #[inline(always)]
            fn step(&mut self, item: $Item) -> Self::Step {
                *self = *self $symbol item;
                Self::Step::new()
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

of_complex_numbers! {
    Add: 0.0 +;
    Mul: 1.0 *;
}
