//! The twins of operators on arrays, and of their assigning forms.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::adjoint::{give, shaped};
use super::arithmetic::{Arithmetic, Record, needs};
use super::backs::{First, linear};
use super::kept::Kept;
use super::sides::{Side, SideSlot};
use super::tangents::put;
use super::walk::has_default_strides;
use super::{Rank, Scalar, Storage, pool};
use crate::data::{Differentiable, Whole};
use crate::linear::sweep::{Back2, Way, record2};
use crate::linear::twins::call::Call;
use crate::scalar::operators::{Assignment, Operator, Overloaded, Unary, ViewAssignment, op};
use crate::tape::Tape;
use core::marker::PhantomData;
use ndarray::{Array, ArrayBase, ArrayRef, DataMut, DataOwned, Dimension};

/// ndarray's own panic names neither shape.
#[track_caller]
fn expect_broadcast(left: &[usize], right: &[usize]) {
    let fits = left.iter().rev().zip(right.iter().rev()).all(|(&a, &b)| a == b || a == 1 || b == 1);
    assert!(fits, "the shapes {left:?} and {right:?} do not broadcast");
}

type Operated<'t, A, D, L, R> =
    Back2<'t, Array<A, D>, <L as Differentiable>::Slot, <R as Differentiable>::Slot>;

#[track_caller]
fn operate<
    't,
    Op: Arithmetic,
    A: Scalar,
    L: Side<A>,
    R: Side<A>,
    S: DataOwned<Elem = A>,
    D: Rank,
>(
    left: L,
    right: R,
    plain: fn(L, R) -> ArrayBase<S, D>,
    call: Call<'t>,
) -> (ArrayBase<S, D>, Operated<'t, A, D, L, R>) {
    let ([keeps_left, keeps_right], tape) = (needs::<Op>(call), call.tape);
    let is_moved = keeps_left && L::is_owned() || keeps_right && R::is_owned();
    let (mut record, fresh) = left.with_array(|a| {
        right.with_array(|b| {
            let is_plain = is_moved
                && a.shape() == b.shape()
                && has_default_strides(a)
                && has_default_strides(b);
            let both = a.as_slice().zip(b.as_slice()).filter(|_| is_plain);
            let fresh = both.map(|(left, right)| {
                let mut values = pool::with_capacity(left.len());
                values.extend(left.iter().zip(right).map(|(&a, &b)| Op::apply(a, b)));
                values
            });
            (Record::new((a.raw_dim(), b.raw_dim()), call), fresh)
        })
    });
    let (first, second) = record.shapes;
    expect_broadcast(first.slice(), second.slice());
    // The operator would reuse the memory of an operand that has to be kept.
    let value = if let Some(values) = fresh {
        record.left = keeps_left.then(|| left.into_kept(tape));
        record.right = keeps_right.then(|| right.into_kept(tape));
        let shape = super::views::axes_of(&D::zeros(first.ndim()), |axis| first[axis]);
        ArrayBase::from_shape_vec(shape, values).expect("there is one element for each index")
    } else {
        record.left = keeps_left.then(|| left.with_array(|it| Kept::of(it, tape)));
        record.right = keeps_right.then(|| right.with_array(|it| Kept::of(it, tape)));
        plain(left, right)
    };
    let back = operated::<Op, A, D, L::Slot, R::Slot>(record, value.raw_dim(), tape);
    (value, back)
}

fn operated<
    't,
    Op: Arithmetic,
    A: Scalar,
    D: Rank,
    L: SideSlot<A> + ?Sized,
    R: SideSlot<A> + ?Sized,
>(
    record: Record<'t, A, L::Dim, R::Dim>,
    shape: D,
    tape: &'t Tape,
) -> Back2<'t, Array<A, D>, L, R> {
    let shape = tape.own(shape);
    record2(tape, move |way, (left, right)| {
        L::as_array(left, |mut left| {
            R::as_array(right, |mut right| match way {
                Way::Pull(seed, second_order) => {
                    if let Some(terms) =
                        record.heeded::<Op>(second_order).and_then(|it| it.exchange_whole(&seed))
                    {
                        record.add_terms::<D>(terms, left.reborrow(), right.reborrow());
                    }
                    record.pull::<Op, D>(shaped(seed, shape)?, left, right);
                    None
                }
                Way::Push(second_order) => record.push::<Op, D>(shape, left, right, second_order),
            })
        })
    })
}

macro_rules! operator {
    ([$($generics:tt)*] $Left:ty, $Right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'r, Op: Arithmetic, A: Scalar, $($generics)*, O, E: Rank> Operator<Op, $Right, ArrayBase<O, E>> for $Left
        where
            O: Storage<Elem = A> + DataOwned,
        {
            #[inline]
            #[track_caller]
            fn differentiable_operator<'t>(
                self,
                right: $Right,
                plain: fn(Self, $Right) -> ArrayBase<O, E>,
                call: Call<'t>,
            ) -> (
                ArrayBase<O, E>,
                Overloaded<Operated<'t, A, E, Self, $Right>, Self::Saved, <$Right as Differentiable>::Saved, false>,
                Self::Saved,
                <$Right as Differentiable>::Saved,
            ) {
                let saved = (self.saved_operand(), right.saved_operand());
                let (value, back) = operate::<Op, A, _, _, O, E>(self, right, plain, call);
                (value, Overloaded(back, PhantomData), saved.0, saved.1)
            }
        }
    };
}

type Negated<'t, A, D, Slot> = Overloaded<First<'t, Array<A, D>, Slot>, (), Whole, true>;

macro_rules! operators {
    ($([$($generics:tt)*] $Array:ty;)*) => {$(
        operator!([$($generics)*, R: Side<A>] $Array, R);
        operator!([$($generics)*] A, $Array);

        #[diagnostic::do_not_recommend]
        impl<'r, A: Scalar, $($generics)*, O: Storage<Elem = A>> Operator<op::Neg, Unary, ArrayBase<O, D>> for $Array {
            #[inline]
            fn differentiable_operator<'t>(
                self,
                right: Unary,
                plain: fn(Self, Unary) -> ArrayBase<O, D>,
                call: Call<'t>,
            ) -> (ArrayBase<O, D>, Negated<'t, A, D, Self::Slot>, (), Whole) {
                (plain(self, right), Overloaded(negated::<A, D, Self::Slot>(call.tape), PhantomData), (), Whole)
            }
        }
    )*};
}

operators! {
    [S: Storage<Elem = A>, D: Rank] ArrayBase<S, D>;
    [S: Storage<Elem = A>, D: Rank] &'r ArrayBase<S, D>;
    [D: Rank] &'r ArrayRef<A, D>;
}

fn negated<A: Scalar, D: Rank, S: SideSlot<A, Dim = D> + ?Sized>(
    tape: &Tape,
) -> First<'_, Array<A, D>, S> {
    First::new(
        tape,
        linear!(
            |seed: Array<A, D>, sink| S::as_array(sink, |sink| give(sink, -seed)),
            S::as_array(sink, |sink| -sink.copied())
        ),
    )
}

fn updated<'t, Op: Arithmetic, A: Scalar, L: SideSlot<A> + ?Sized, R: SideSlot<A> + ?Sized>(
    record: Record<'t, A, L::Dim, R::Dim>,
    tape: &'t Tape,
) -> Back2<'t, (), L, R> {
    record2(tape, move |way, (left, right)| {
        L::as_array(left, |mut left| {
            R::as_array(right, |mut right| match way {
                Way::Pull((), second_order) => {
                    let terms = record
                        .heeded::<Op>(second_order)
                        .and_then(|it| it.exchange_whole(&left.copied()));
                    record.pull_in_place::<Op>(left.reborrow(), right.reborrow());
                    if let Some(terms) = terms {
                        record.add_terms::<L::Dim>(terms, left, right);
                    }
                }
                Way::Push(second_order) => {
                    let tangent = record.push::<Op, L::Dim>(
                        &record.shapes.0,
                        left.reborrow(),
                        right,
                        second_order,
                    );
                    put(left, tangent);
                }
            });
        });
        None
    })
}

macro_rules! assignments {
    ($($Rules:ident [$($generics:tt)*] $Array:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Op: Arithmetic, A: Scalar, $($generics)* D: Rank, R: Side<A>> $Rules<Op, R> for $Array {
            #[inline]
            #[track_caller]
            fn differentiable_operator<'t>(&mut self, right: R, plain: fn(&mut Self, R), call: Call<'t>)
                -> ((), Overloaded<Back2<'t, (), <Self as Differentiable>::Slot, R::Slot>, (), R::Saved, false>, (), R::Saved)
            {
                let mut record = Record::new((self.raw_dim(), right.with_array(|it| it.raw_dim())), call);
                let [keeps_left, keeps_right] = needs::<Op>(call);
                record.left = keeps_left.then(|| Kept::of(self.view(), call.tape));
                record.right = keeps_right.then(|| right.with_array(|it| Kept::of(it, call.tape)));
                let saved = right.saved_operand();
                plain(self, right);
                let back = updated::<Op, A, <Self as Differentiable>::Slot, R::Slot>(record, call.tape);
                ((), Overloaded(back, PhantomData), (), saved)
            }
        }
    )*};
}

assignments! {
    Assignment [S: Storage<Elem = A> + DataMut,] ArrayBase<S, D>;
    ViewAssignment [S: Storage<Elem = A> + DataMut,] ArrayBase<S, D>;
    Assignment [] ArrayRef<A, D>;
}
