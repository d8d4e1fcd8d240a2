//! The pullbacks of conversions between numbers.

use super::call::Call;
use crate::data::slot::{Extent, Slot};
use crate::data::{CastsNumbers, Data, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::cast_forwards;
use crate::linear::adjoint::transfer::{Cast, cast};

pullback! {
    Converted<A: ?Sized, G, E>(extent: E) where [E: Extent, A: Slot + Cast<G>]
    |seed: G, source: A| {
        cast(source.open(extent), seed);
    } forwards {
        cast_forwards(source.open(extent), seed)
    }
}

pullback! {
    /// For `num_traits`' conversions.
    NumberCast<A, G>() where [G: Tangent, A: Tangent + Cast<G>] |seed: Option<G>, source: A| {
        if let Some(seed) = seed {
            cast(source.open(()), seed);
        }
    } forwards {
        Some(cast_forwards(source.open(()), G::lazy_zero()))
    }
}

impl<N: Data<Tangent: Cast<F>>, F: Tangent> CastsNumbers<N, F> for Call<'_> {
    type Back = NumberCast<N::Tangent, F>;

    #[inline(always)]
    fn back(self) -> Self::Back {
        NumberCast::new()
    }
}
