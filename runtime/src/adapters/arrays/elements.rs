//! Single elements: by an index, by `get`, and at either end.

use super::backs::{First, Of, linear};
use super::views::{Loan, Still};
use super::{ArraySink, Rank};
use crate::adapters::standard::indexing::{DifferentiableIndex, Flat};
use crate::data::part::{Part, part};
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::lens::{Lens, Lent};
use crate::linear::adjoint::probe::Probe;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::twins::call::{Call, Writes};
use core::ops::{Index, IndexMut};
use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension, IntoDimension, IxDyn, NdIndex};

/// The shape of an array, from which the sweeps compute the number of an element.
#[derive(Clone, Copy)]
pub struct Grid<const RANK: usize>([usize; RANK]);

impl<const RANK: usize> Grid<RANK> {
    #[inline(always)]
    pub fn length(self, axis: usize) -> usize {
        self.0[axis]
    }

    /// The number that indexing finds is dropped.
    #[inline(always)]
    pub fn lens<'a>(self, _hook: &mut (), spare: &'a mut Flat) -> &'a mut Flat {
        spare
    }
}

macro_rules! grids {
    ($([$($generics:tt)*] $Array:ty;)*) => {$(
        impl<$($generics)*, D: Dimension> Probe<$Array> {
            #[inline(always)]
            pub fn grid<const RANK: usize>(self, array: &$Array) -> Grid<RANK> {
                // With another rank, indexing panics.
                Grid(array.shape().try_into().unwrap_or([0; RANK]))
            }
        }
    )*};
}

grids! {
    [S: Data] ArrayBase<S, D>;
    [S: Data] &ArrayBase<S, D>;
    [S: Data] &mut ArrayBase<S, D>;
    [A] &ArrayRef<A, D>;
    [A] &mut ArrayRef<A, D>;
}

pub trait Coordinates {
    /// `()` for a single number, which the reverse sweep has anyway.
    type Hook;

    /// Any number, if it is out of bounds.
    fn position(&self, shape: &[usize]) -> usize;
    fn hook(position: usize) -> Self::Hook;
}

impl Coordinates for usize {
    type Hook = ();

    #[inline(always)]
    fn position(&self, _: &[usize]) -> usize {
        *self
    }

    #[inline(always)]
    fn hook(_: usize) {}
}

macro_rules! coordinates {
    ($([$($generics:tt)*] $Index:ty $(where [$($bounds:tt)*])?, |$this:ident| $index:expr;)*) => {$(
        impl<$($generics)*> Coordinates for $Index $(where $($bounds)*)? {
            type Hook = Flat;

            #[inline(always)]
            fn position(&self, shape: &[usize]) -> usize {
                let $this = self;
                let index = $index;
                let step = |before: usize, (length, at): (&usize, &usize)| {
                    before.wrapping_mul(*length).wrapping_add(*at)
                };
                shape.iter().zip(index.slice()).fold(0, step)
            }

            #[inline(always)]
            fn hook(position: usize) -> Flat {
                Flat(position)
            }
        }
    )*};
}

/// Gives a list of numbers the method that a dimension has.
trait Listed: AsRef<[usize]> {
    #[inline(always)]
    fn slice(&self) -> &[usize] {
        self.as_ref()
    }
}

impl Listed for [usize] {}

coordinates! {
    [const N: usize] [usize; N], |index| &index[..];
    [] &[usize], |index| *index;
    [I] Dim<I> where [Dim<I>: Dimension], |index| index;
    [] &IxDyn, |index| *index;
    [] (), |index| index.into_dimension();
    [] (usize, usize), |index| index.into_dimension();
    [] (usize, usize, usize), |index| index.into_dimension();
    [] (usize, usize, usize, usize), |index| index.into_dimension();
    [] (usize, usize, usize, usize, usize), |index| index.into_dimension();
    [] (usize, usize, usize, usize, usize, usize), |index| index.into_dimension();
}

macro_rules! indexed {
    ($([$($shared:tt)*] [$($mutable:tt)*] $Array:ty;)*) => {$(
        impl<A, $($shared)* D: Dimension, I, L> Index<DifferentiableIndex<'_, '_, I, L>> for $Array
        where
            I: NdIndex<D> + Coordinates<Hook = L>,
        {
            type Output = A;

            #[inline(always)]
            #[track_caller]
            fn index(&self, at: DifferentiableIndex<I, L>) -> &A {
                *at.lens = I::hook(at.index.position(self.shape()));
                <Self as Index<I>>::index(self, at.index)
            }
        }

        impl<A, $($mutable)* D: Dimension, I, L> IndexMut<DifferentiableIndex<'_, '_, I, L>> for $Array
        where
            I: NdIndex<D> + Coordinates<Hook = L>,
        {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, at: DifferentiableIndex<I, L>) -> &mut A {
                *at.lens = I::hook(at.index.position(self.shape()));
                <Self as IndexMut<I>>::index_mut(self, at.index)
            }
        }
    )*};
}

indexed! {
    [] [] ArrayRef<A, D>;
    [S: Data<Elem = A>,] [S: DataMut<Elem = A>,] ArrayBase<S, D>;
}

#[inline]
fn element<G: Tangent, D: Rank>(all: ArraySink<'_, G, D>, at: usize) -> Option<&mut G> {
    match all {
        Sink::Lazy(all) | Sink::Spent(all) => Some(all.part(at)),
        all => part(all.open(()), at),
    }
}

type Read<'t, A, D> = First<'t, Option<<A as Differentiable>::Tangent>, Of<A, D>>;
type Written<'t, A, D> = Loan<'t, Of<A, D>, <A as Differentiable>::Tangent, true>;

fn read<'t, A: Differentiable, D: Rank>(at: usize, call: Call<'t>) -> Read<'t, A, D> {
    First::new(
        call.tape,
        linear!(
            |seed: Option<_>, all| {
                let seed = seed?;
                carry(element(all, at), seed);
            },
            element(all, at).cloned()
        ),
    )
}

fn written<'t, A: Differentiable, D: Rank>(at: usize, call: Call<'t, Writes>) -> Written<'t, A, D> {
    Lent(Still::of(()), Lens::new(call.tape, move |all| element(all, at)))
}

extension! {
    Elements<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_len['t](&self, _: Call<'t>) -> (usize, First<'t, (), Of<A, D>>) {
            (self.len(), First::nothing())
        }

        fn differentiable_shape['t](&self, _: Call<'t>) -> (&[usize], First<'t, Vec<()>, Of<A, D>>) {
            (self.shape(), First::nothing())
        }

        fn differentiable_get['t](&self, index: impl NdIndex<D> + Coordinates, call: Call<'t>)
            -> (Option<&A>, Read<'t, A, D>)
        {
            let back = read::<A, D>(index.position(self.shape()), call);
            let element = self.get(index);
            (element, back.only_if(element.is_some()))
        }

        fn differentiable_get_mut['t](&mut self, index: impl NdIndex<D> + Coordinates, call: Call<'t, Writes>)
            -> (Option<&mut A>, Written<'t, A, D>)
        {
            let back = written::<A, D>(index.position(self.shape()), call);
            (self.get_mut(index), back)
        }

        fn differentiable_first['t](&self, call: Call<'t>) -> (Option<&A>, Read<'t, A, D>) {
            (self.first(), read::<A, D>(0, call).only_if(!self.is_empty()))
        }

        fn differentiable_last['t](&self, call: Call<'t>) -> (Option<&A>, Read<'t, A, D>) {
            (self.last(), read::<A, D>(self.len().wrapping_sub(1), call).only_if(!self.is_empty()))
        }

        fn differentiable_first_mut['t](&mut self, call: Call<'t, Writes>) -> (Option<&mut A>, Written<'t, A, D>) {
            (self.first_mut(), written::<A, D>(0, call))
        }

        fn differentiable_last_mut['t](&mut self, call: Call<'t, Writes>) -> (Option<&mut A>, Written<'t, A, D>) {
            let back = written::<A, D>(self.len().wrapping_sub(1), call);
            (self.last_mut(), back)
        }

        fn differentiable_swap['t, I: NdIndex<D> + Coordinates](&mut self, a: I, b: I, call: Call<'t, Writes>)
            -> ((), First<'t, (), Of<A, D>>)
        {
            let (first, second) = (a.position(self.shape()), b.position(self.shape()));
            self.swap(a, b);
            // It is its own transpose.
            let back = First::new(call.tape, move |_, all: ArraySink<'_, _, D>| {
                let all = all.open(first.max(second) + 1)?;
                let mut moved = take(Some(all.part(first)));
                core::mem::swap(&mut moved, all.part(second));
                if first != second {
                    *all.part(first) = moved;
                }
                None
            });
            ((), back)
        }
    }
}
