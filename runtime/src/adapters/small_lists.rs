//! `SmallVec` and `ArrayVec`, which have the tangent and the rules of a `Vec`.

use super::standard::conversions::Collection;
use crate::data::sequences::like_a_slice;
use crate::data::{Differentiable, Perturb, Sequence, Shape, TangentOf, clones, not_a_number};
use crate::linear::adjoint::steady::{PureDeref, PureIndex};
use crate::linear::proofs::cloning::{HoldsCopies, WrittenClone};
use crate::linear::proofs::inherent::Closed;
use crate::linear::twins::gate::AnyFloat;
use crate::tape::Scoped;
use alloc::vec::Vec;

macro_rules! like_a_vector {
    ($List:ty) => {
        impl<T: Differentiable, const N: usize> Differentiable for $List {
            type Tangent = Vec<TangentOf<T>>;
            not_a_number!();
            like_a_slice!();
            fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                self[..].filled_tangent(entry)
            }
        }

        impl<T: Differentiable, const N: usize> Sequence for $List {
            type Item = T;
            #[inline]
            fn items(&self) -> &[T] {
                self
            }
        }

        impl<T: Perturb, const N: usize> Perturb for $List {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                self[..].perturb_floats(change);
            }
            #[inline]
            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                self[..].step_floats(scale, along);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> Collection<T> for $List {
            #[inline]
            #[track_caller]
            fn from_items(items: Vec<T>) -> Self {
                items.into_iter().collect()
            }
        }

        impl<T: AnyFloat, const N: usize> AnyFloat for $List {}
        impl<T, const N: usize> PureIndex for $List {}
        impl<T, const N: usize> PureDeref for $List {}
        impl<T: WrittenClone, const N: usize> WrittenClone for $List {}
        impl<T: Copy, const N: usize> HoldsCopies for $List {}
        #[diagnostic::do_not_recommend]
        impl<M, T, const N: usize> Closed<M> for $List {}
    };
}

#[cfg(feature = "smallvec")]
like_a_vector!(smallvec::SmallVec<[T; N]>);
#[cfg(feature = "arrayvec")]
like_a_vector!(arrayvec::ArrayVec<T, N>);

#[cfg(feature = "smallvec")]
pub mod constructors {
    use crate::adapters::standard::conversions::Conversion;
    use crate::data::Differentiable;
    use crate::linear::twins::call::Call;
    use crate::linear::twins::casts::Converted;
    use crate::linear::twins::gate::Made;
    use alloc::vec::Vec;
    use smallvec::SmallVec;

    macro_rules! constructors {
        ($($twin:ident = $function:ident($Source:ty) $(where T: $Bound:ident)?;)*) => {
            pub trait SmallVecConstructors<T: Differentiable, const N: usize> {$(
                #[inline]
                #[allow(clippy::extra_unused_lifetimes)] // Only some sources are borrowed.
                fn $twin<'s>(items: $Source, _: Call) -> (SmallVec<[T; N]>, Conversion<$Source, Vec<T>>)
                $(where T: $Bound)?
                {
                    let back = Converted::new(Differentiable::slot_extent(&items));
                    (SmallVec::$function(items), back)
                }
            )*}

            /// The same, for a call behind a gate.
            impl<T: Differentiable, const N: usize> Made<SmallVec<[T; N]>> {
                pub fn ruled(self) -> Self {
                    self
                }
                $(
                    #[inline]
                    #[allow(clippy::extra_unused_lifetimes)]
                    pub fn $twin<'s>(self, items: $Source, call: Call) -> (SmallVec<[T; N]>, Conversion<$Source, Vec<T>>)
                    $(where T: $Bound)?
                    {
                        SmallVec::$twin(items, call)
                    }
                )*
            }
        };
    }

    constructors! {
        differentiable_from_buf = from_buf([T; N]);
        differentiable_from_slice = from_slice(&'s [T]) where T: Copy;
        differentiable_from_vec = from_vec(Vec<T>);
    }

    impl<T: Differentiable, const N: usize> SmallVecConstructors<T, N> for SmallVec<[T; N]> {}
}
