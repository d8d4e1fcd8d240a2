//! The methods that only read a mutable view. Each runs the rule of a shared view on its region.

use super::bilinear::Products;
use super::conversions::{Copies, Measured};
use super::data::{Buffer, Owned, Storage};
use super::linear::Rearrangements;
use super::norms::Norms;
use super::reductions::Extremes;
use super::regional::{regional, shared};
use super::strided::Strided;
use crate::data::{Real, Tangent};
use crate::linear::sweep::{Back1, Back2, Pullback, Way, record1, record2};
use crate::linear::twins::call::Call;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{DimEq, ShapeConstraint};
use nalgebra::{DefaultAllocator, Dim, Matrix, MatrixViewMut, OMatrix, RealField};

/// With `back` behind a closure, no signature here has to name another rule's pullback.
#[inline]
fn swept<G: Tangent, Sinks>(back: impl Pullback<G, Sinks>, way: Way<G>, sinks: Sinks) -> Option<G> {
    match way {
        Way::Pull(seed, second_order) => back.pull_with(seed, sinks, second_order),
        Way::Push(second_order) => return Some(back.push(G::lazy_zero(), sinks, second_order)),
    }
    None
}

macro_rules! reads {
    ($($Output:ty: $($twin:ident)+;)*) => {
        bounded! {
            ViewReads[R: Dim, C: Dim, RStride: Dim, CStride: Dim][R, C, RStride, CStride]
            for MatrixViewMut<'_, F, R, C, RStride, CStride>
            where [DefaultAllocator: Allocator<R, C, Buffer<F>: Buffer<F, R, C>>] {
                $($(fn $twin['t](&self, call: Call<'t>) -> ($Output, Back1<'t, $Output, Strided<F>>) {
                    let (value, back) = shared(self).$twin(call);
                    let back = regional::<F, _, OMatrix<F, R, C>, _, _, _>(back, self);
                    (value, record1(call.tape, move |way, sinks| swept(back, way, sinks)))
                })+)*

                fn differentiable_dot['t, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&self, other: &Matrix<F, R2, C2, S2>, call: Call<'t>)
                    -> (F, Back2<'t, F, Strided<F>, Owned<F, R2, C2, S2>>)
                    where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>]
                {
                    let (value, back) = shared(self).differentiable_dot(other, call);
                    let back = regional::<F, _, OMatrix<F, R, C>, _, _, _>(back, self);
                    (value, record2(call.tape, move |way, sinks| swept(back, way, sinks)))
                }

                fn differentiable_len[](&self, _: Call) -> (usize, Measured<(), Strided<F>>) {
                    (self.len(), Measured::new())
                }
            }
        }
    };
}

reads! {
    F: differentiable_norm differentiable_norm_squared differentiable_magnitude
        differentiable_magnitude_squared differentiable_sum differentiable_mean
        differentiable_variance differentiable_max differentiable_min differentiable_amax
        differentiable_amin;
    OMatrix<F, R, C>: differentiable_clone_owned differentiable_normalize;
}
