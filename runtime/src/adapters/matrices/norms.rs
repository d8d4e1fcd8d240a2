//! Lengths and directions.

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::{Entries, Kept, Operand, count};
use crate::data::Real;
use crate::data::zeros::{add_scaled, dot, over, times};
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::linear::sweep::Kink;
use crate::linear::twins::call::Call;
use crate::linear::twins::wrappers::Optional;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, Matrix, OMatrix, RealField};

/// Implements `Rule` for one operand `x`, given as the first of the rule's fields.
macro_rules! rules {
    ($(
        $(#[$doc:meta])*
        $Name:ident($x:ident $(, $norm:ident: $Norm:ty)?) $(unless $is_flat:expr)?;
        |$seed:ident, $sum:ident| $pull:expr,
        |$dx:ident, $result:ident| $push:expr,
        $hvp:expr $(, kinks $kinks:expr)?;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $Name<F, K>(K, core::marker::PhantomData<F> $(, $Norm)?);

        impl<F, K> $Name<F, K> {
            #[inline(always)]
            pub(super) fn new($x: K $(, $norm: $Norm)?) -> Self {
                $Name($x, core::marker::PhantomData $(, $norm)?)
            }
        }

        #[allow(unused_variables)]
        impl<F: Real, K: Entries<F>> Rule<F> for $Name<F, K> {
            const HAS_KINKS: bool = !stringify!($($kinks)?).is_empty();

            fn kinks(&self, [_, size, _]: Sizes) -> Vec<Kink> {
                let &$Name(ref kept, _ $(, $norm)?) = self;
                let $x = &kept.as_ref()[..count(size)];
                [].into_iter()$(.chain($kinks))?.collect()
            }

            #[inline(always)]
            fn pull(&self, [_, size, _]: Sizes, $seed: &[F], [sum, _]: Sums<F>) {
                let &$Name(ref kept, _ $(, $norm)?) = self;
                let (Some($sum), $x, false) = (sum, &kept.as_ref()[..count(size)], false $(|| $is_flat)?) else { return };
                $pull
            }

            #[inline(always)]
            fn push(&self, [_, size, _]: Sizes, [tangent, _]: Tangents<F>, $result: &mut [F]) {
                let &$Name(ref kept, _ $(, $norm)?) = self;
                let (Some($dx), $x, false) = (tangent, &kept.as_ref()[..count(size)], false $(|| $is_flat)?) else { return };
                $push
            }

            #[inline(always)]
            fn curves(&self) -> bool {
                true
            }

            #[inline(always)]
            fn hvp(&self, [_, size, _]: Sizes, $seed: &[F], [tangent, _]: Tangents<F>, [$sum, _]: [&mut [F]; 2]) {
                let &$Name(ref kept, _ $(, $norm)?) = self;
                let (Some($dx), $x, false) = (tangent, &kept.as_ref()[..count(size)], false $(|| $is_flat)?) else { return };
                $hvp
            }
        }
    )*};
}

/// Adds `factor` times the part of `v` that is normal to `x`, which has the length `norm`.
#[inline(always)]
fn add_normal<F: Real>(sum: &mut [F], factor: F, v: &[F], x: &[F], norm: F) {
    let along = over(over(dot(x, v), norm), norm);
    for at in 0..x.len() {
        sum[at] += times(factor, v[at] - times(along, x[at]));
    }
}

/// Adds each entry of `v` with the sign of that of `x`, and nothing where that is zero.
#[inline(always)]
fn add_signed<F: Real>(sum: &mut [F], v: &[F], x: &[F]) {
    let entries = sum.iter_mut().zip(v).zip(x).filter(|(_, x)| !x.is_zero());
    entries.for_each(|((sum, &v), x)| *sum += v * x.signum());
}

rules! {
    NormSquared(x);
    |seed, sum| add_scaled(sum, seed[0] + seed[0], x),
    |dx, result| result[0] += dot(x, dx) * F::from_widened(2.0),
    add_scaled(sum, seed[0] + seed[0], dx);

    /// Its derivative is 0 at the origin, as that of `hypot` is.
    Norm(x, norm: F) unless norm.is_zero();
    |seed, sum| add_scaled(sum, seed[0] / norm, x),
    |dx, result| result[0] += over(dot(x, dx), norm),
    add_normal(sum, seed[0] / norm, dx, x, norm),
    kinks (norm.is_zero() && !x.is_empty()).then(|| Kink::norm(0..x.len()));

    Absolute(x);
    |seed, sum| add_signed(sum, seed, x),
    |dx, result| add_signed(result, dx, x),
    {},
    kinks (0..x.len()).filter(|&at| x[at].is_zero()).map(|at| Kink::norm([at]).of(at));

    /// It keeps its value, and the operand's length.
    Direction(unit, norm: F);
    |seed, sum| add_normal(sum, norm.recip(), seed, unit, F::one()),
    |dx, result| add_normal(result, norm.recip(), dx, unit, F::one()),
    {
        // The seed and the tangent each take one division, since the length's square may be out of range.
        let inverse = norm.recip();
        let (of_seed, of_tangent) = (times(dot(unit, seed), inverse), times(dot(unit, dx), inverse));
        let normal = |v: &[F], along: F, at: usize| times(v[at], inverse) - times(along, unit[at]);
        let parts = |at| (normal(seed, of_seed, at), normal(dx, of_tangent, at));
        let both = (0..unit.len()).map(parts).fold(F::zero(), |sum, (g, t)| sum + times(g, t));
        for (at, (g, t)) in (0..unit.len()).map(parts).enumerate() {
            sum[at] += -(times(of_seed, t) + times(of_tangent, g) + times(both, unit[at]));
        }
    };
}

pub type This<'t, F, R, C, S> = Kept<'t, F, Matrix<F, R, C, S>>;
type Normalised<'t, F, R, C> = Direction<F, Kept<'t, F, OMatrix<F, R, C>>>;

twins! {
    Norms<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {
        differentiable_norm_squared = norm_squared() -> F where [F: RealField]
            => NormSquared<F, This<'t, F, R, C, S>> = NormSquared::new(m.kept(call.tape));
        differentiable_magnitude_squared = magnitude_squared() -> F where [F: RealField]
            => NormSquared<F, This<'t, F, R, C, S>> = NormSquared::new(m.kept(call.tape));
        differentiable_norm = norm() -> F where [F: RealField]
            => Norm<F, This<'t, F, R, C, S>> = Norm::new(m.kept(call.tape), value);
        differentiable_magnitude = magnitude() -> F where [F: RealField]
            => Norm<F, This<'t, F, R, C, S>> = Norm::new(m.kept(call.tape), value);
        differentiable_abs = abs() -> OMatrix<F, R, C> where [F: RealField, DefaultAllocator: Allocator<R, C>]
            => Absolute<F, This<'t, F, R, C, S>> = Absolute::new(m.kept(call.tape));
        differentiable_normalize = normalize() -> OMatrix<F, R, C>
            where [F: RealField, DefaultAllocator: Allocator<R, C>]
            => Normalised<'t, F, R, C> = Direction::new(value.kept(call.tape), m.norm());
    }
}

extension! {
    TryNormalise<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        // The least norm only decides between `Some` and `None`.
        fn differentiable_try_normalize['t](&self, least: F, call: Call<'t>) -> (
            Option<OMatrix<F, R, C>>,
            Optional<Of<F, Normalised<'t, F, R, C>, OMatrix<F, R, C>, Matrix<F, R, C, S>, F>>,
        ) where [F: RealField, DefaultAllocator: Allocator<R, C>, OMatrix<F, R, C>: Operand<F>] {
            let value = self.try_normalize(least);
            let back = |unit: &OMatrix<F, R, C>| {
                applied(Direction::new(unit.kept(call.tape), self.norm()), unit, self, &least)
            };
            let back = Optional(value.as_ref().map(back));
            (value, back)
        }
    }
}
