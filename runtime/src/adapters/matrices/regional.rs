//! Lets the rule of an owned matrix serve a mutable view too.

use super::dense::{Dense, open};
use super::writes::{Region, Writable};
use crate::data::slot::Slot;
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};
use crate::linear::twins::wrappers::wrapper;
use core::marker::PhantomData;
use nalgebra::{Dim, Matrix, MatrixView, RawStorage};

/// `P` works on an `M`, which is a copy of the receiver's region of an adjoint `A`.
pub struct Regional<F, P, M, A: Dense<F> + ?Sized>(P, Region, A::Dims, PhantomData<fn(F, M)>);

impl<F, P: Copy, M, A: Dense<F> + ?Sized> Clone for Regional<F, P, M, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, P: Copy, M, A: Dense<F> + ?Sized> Copy for Regional<F, P, M, A> {}

pub type RegionalOf<F, P, R, C, S> =
    Regional<F, P, nalgebra::OMatrix<F, R, C>, <S as Writable<F, R, C>>::Adjoint>;

#[inline]
pub fn regional<F: Real, P, M, R: Dim, C: Dim, S: Writable<F, R, C>>(
    back: P,
    m: &Matrix<F, R, C, S>,
) -> Regional<F, P, M, S::Adjoint> {
    Regional(back, Region::block(m.strides(), [0, 0], m.shape().into()), m.data.dims(), PhantomData)
}

/// The same entries in the same layout, as the rules take them.
#[inline]
pub fn shared<F, R: Dim, C: Dim, S: RawStorage<F, R, C>>(
    m: &Matrix<F, R, C, S>,
) -> MatrixView<'_, F, R, C, S::RStride, S::CStride> {
    m.generic_view((0, 0), m.shape_generic())
}

/// Gives `sweep` a copy of the region, and writes that back.
#[inline]
fn on_copy<F: Real, M: Dense<F> + Tangent, G>(
    all: Option<&mut [F]>,
    region: Region,
    sweep: impl FnOnce(Sink<M>) -> G,
) -> G {
    let Some(all) = all else { return sweep(Sink::None) };
    let mut copy = M::lazy_zero();
    let entries = copy.entries(region.count());
    region.visit(|number, at| entries[number] = all[at]);
    let result = sweep(Sink::Exact(&mut copy));
    let entries = copy.entries(region.count());
    region.visit(|number, at| all[at] = entries[number]);
    copy.discard_adjoint();
    result
}

supports!([F, P, M, A: Dense<F> + ?Sized] Regional<F, P, M, A>);

macro_rules! pullbacks {
    ($(($($other:ident $B:ident)*))*) => {$(
        wrapper! {
            @impl Regional<F, P, M, A>['a, F: Real, G, P, M: Dense<F> + Tangent, A: Dense<F> + ?Sized, $($B: Slot),*]
            where [P: for<'b> Pullback<G, (Sink<'b, M>, $(Sink<'b, $B>,)*)>]
            |Regional(back, region, dims, _), seed: G, (all, $(mut $other,)*): (Sink<'a, A>, $(Sink<'a, $B>,)*), second_order| {
                on_copy(open(all, dims), region, |mut copy| back.pull_with(seed, (copy.reborrow(), $($other.reborrow(),)*), second_order));
            } forwards {
                on_copy(open(all, dims), region, |mut copy| back.push(seed, (copy.reborrow(), $($other.reborrow(),)*), second_order))
            }
        }
    )*};
}
pullbacks!(() (b B) (b B c C d D) (b B c C d D e E));
