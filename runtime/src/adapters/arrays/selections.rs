//! What each kind of view takes from an adjoint. They are types, so that a sweep can inline them.

use super::Rank;
use super::adjoint::give;
use super::headers::{Erased, Select};
use crate::data::Tangent;
use crate::data::part::{Field, Part};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::Carry;
use core::ops::{Deref, DerefMut};
use ndarray::{Array, Axis, Dimension, Ix1, IxDyn, RemoveAxis, Slice, SliceArg};

/// Each entry reads `Name[generics](fields) for [bounds] D => Header, |whole| header;`.
macro_rules! selections {
    ($(
        $(#[$doc:meta])*
        $Name:ident[$($T:tt),*]($($field:ident: $Field:ty),*) for [$($bounds:tt)*] $D:ty => $Header:ty,
        |$whole:pat_param| $header:expr;
    )*) => {$(
        $(#[$doc])*
        pub struct $Name<$($T),*>($(pub(super) $Field),*);

        impl<$($T),*> Clone for $Name<$($T),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($T),*> Copy for $Name<$($T),*> {}

        impl<$($bounds)* G: 'static> Select<G, $D, $Header> for $Name<$($T),*> {
            #[inline(always)]
            fn select(self, $whole: Erased<G, $D>) -> $Header {
                let $Name($($field),*) = self;
                $header
            }
        }
    )*};
}

selections! {
    All[]() for [D,] D => Erased<G, D>, |whole| whole;
    Section[](axis: Axis, index: usize) for [D: RemoveAxis,] D => Erased<G, D::Smaller>,
        |whole| whole.index_axis_move(axis, index);
    Along[](axis: Axis, range: Slice) for [D: Dimension,] D => Erased<G, D>,
        |whole| whole.slice_axis_move(axis, range);
    Cut['t, I](info: &'t I) for ['t, D: Dimension, I: SliceArg<D>,] D => Erased<G, I::OutDim>,
        |whole| whole.slice_move(info);
    /// One slice for each axis.
    Cuts['t](slices: &'t [Slice]) for ['t, D: Dimension,] D => Erased<G, D>,
        |mut whole| { whole.slice_each_axis_inplace(|it| slices[it.axis.index()]); whole };
    Diagonal[]() for [D: Dimension,] D => Erased<G, Ix1>, |whole| whole.into_diag();
    Permuted['t, D](axes: &'t D) for ['t, D: Dimension,] D => Erased<G, D>,
        |whole| whole.permuted_axes(axes.clone());
    Inserted[](axis: Axis) for [D: Dimension,] D => Erased<G, D::Larger>, |whole| whole.insert_axis(axis);
    Dynamic[]() for [D: Dimension,] D => Erased<G, IxDyn>, |whole| whole.into_dyn();
    Squeezed[]() for [] IxDyn => Erased<G, IxDyn>, |whole| whole.squeeze();
    Halved[](axis: Axis, at: usize) for [D: Dimension,] D => Itself<Halves<G, D>>,
        |whole| Itself(Pieces(whole.split_at(axis, at)));
}

/// A header that is the place, and does not only point at it.
pub struct Itself<T>(pub T);

impl<T> Deref for Itself<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Itself<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A tuple of views of one adjoint.
pub struct Pieces<T>(pub(super) T);

impl<const AT: u64, T: Part<Field<AT>, Part: DerefMut + 'static>> Part<Field<AT>> for Pieces<T> {
    type Part = <T::Part as Deref>::Target;

    #[inline]
    fn part(&mut self, at: Field<AT>) -> &mut Self::Part {
        self.0.part(at)
    }
}

pub type Halves<G, D> = Pieces<(Erased<G, D>, Erased<G, D>)>;

impl<G: Tangent, D: Rank> Carry<(Array<G, D>, Array<G, D>)> for Halves<G, D> {
    fn carry(&mut self, (first, second): (Array<G, D>, Array<G, D>)) {
        give(Sink::Exact(&mut self.0.0), first);
        give(Sink::Exact(&mut self.0.1), second);
    }

    fn fetch(&mut self, _: (Array<G, D>, Array<G, D>)) -> (Array<G, D>, Array<G, D>) {
        (super::pool::copy(&self.0.0), super::pool::copy(&self.0.1))
    }
}
