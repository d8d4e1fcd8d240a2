//! The twins of the methods of distributions and generators.
//!
//! Users give these names to their own methods, which would lose their forward twins if the macro
//! took the names for ours. So each has a forward twin here too.

use super::distributions::Reparameterised;
use super::pullbacks::{AfterGenerator, BeforeGenerator, OfPair, OfPairAndScore, noted};
use crate::data::Real;
use crate::data::slot::NoDerivative;
use crate::data::wide::wide;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed};
use crate::linear::twins::call::{Call, Writes};
use crate::scalar::floats::n;
use rand::RngCore;
use rand_distr::{Distribution, Normal, StandardNormal};

#[inline(always)]
fn pushed<F: Real, Sinks>(
    (value, back): (F, impl Pullback<F, Sinks>),
    sinks: Sinks,
) -> (F, Pushed<F>) {
    (value, Pushed(back.push(F::lazy_zero(), sinks, None)))
}

pub trait DistributionRules: Reparameterised {
    #[inline]
    fn differentiable_sample<R: RngCore + ?Sized>(
        &self,
        rng: &mut R,
        call: Call,
    ) -> (Self::Sample, BeforeGenerator<Self::Back>) {
        let (sample, back) = self.draw(rng, call);
        (sample, BeforeGenerator(back))
    }

    #[inline]
    fn forward_differentiable_sample<'a, R: RngCore + ?Sized>(
        &self,
        rng: &mut R,
        (call, (parameters, _)): (Call, (Sink<'a, Self::Slot>, Sink<'a, NoDerivative>)),
    ) -> (Self::Sample, Pushed<Self::Sample>)
    where
        Self::Back: Pullback<Self::Sample, (Sink<'a, Self::Slot>,)>,
    {
        pushed(self.draw(rng, call), (parameters,))
    }
}

impl<D: Reparameterised> DistributionRules for D {}

/// Its twins have the generic parameters of `Rng::sample`.
pub trait GeneratorRules: RngCore {
    #[inline]
    fn differentiable_sample<T: Real, D: Reparameterised<Sample = T>>(
        &mut self,
        distribution: D,
        call: Call<Writes>,
    ) -> (T, AfterGenerator<D::Back>) {
        let (sample, back) = distribution.draw(self, call.reading());
        (sample, AfterGenerator(back))
    }

    #[inline]
    #[allow(clippy::type_complexity)]
    fn forward_differentiable_sample<'a, T: Real, D: Reparameterised<Sample = T>>(
        &mut self,
        distribution: D,
        (call, (_, parameters)): (Call<Writes>, (Sink<'a, NoDerivative>, Sink<'a, D::Slot>)),
    ) -> (T, Pushed<T>)
    where
        D::Back: Pullback<T, (Sink<'a, D::Slot>,)>,
    {
        pushed(distribution.draw(self, call.reading()), (parameters,))
    }
}

impl<R: RngCore + ?Sized> GeneratorRules for R {}

pub trait NormalRules<F: Real> {
    fn differentiable_mean(&self, call: Call) -> (F, OfPair<F>);
    fn differentiable_std_dev(&self, call: Call) -> (F, OfPair<F>);
    fn differentiable_from_zscore(&self, z: F, call: Call) -> (F, OfPairAndScore<F>);

    #[inline]
    #[allow(clippy::type_complexity)]
    fn forward_differentiable_from_zscore<'a>(
        &self,
        z: F,
        (call, sinks): (Call, (Sink<'a, (F, F)>, Sink<'a, F>)),
    ) -> (F, Pushed<F>) {
        pushed(self.differentiable_from_zscore(z, call), sinks)
    }

    #[inline]
    fn forward_differentiable_std_dev(
        &self,
        (call, sinks): (Call, (Sink<(F, F)>,)),
    ) -> (F, Pushed<F>) {
        pushed(self.differentiable_std_dev(call), sinks)
    }
}

impl<F: Real> NormalRules<F> for Normal<F>
where
    StandardNormal: Distribution<F>,
{
    #[inline]
    fn differentiable_mean(&self, call: Call) -> (F, OfPair<F>) {
        (self.mean(), OfPair::new(call, [n(1.0), n(0.0)], &[]))
    }

    #[inline]
    fn differentiable_std_dev(&self, call: Call) -> (F, OfPair<F>) {
        (self.std_dev(), OfPair::new(call, [n(0.0), n(1.0)], &[]))
    }

    #[inline]
    fn differentiable_from_zscore(&self, z: F, call: Call) -> (F, OfPairAndScore<F>) {
        let second = [0.0, 0.0, 0.0, 0.0, 1.0].map(wide);
        (self.from_zscore(z), OfPairAndScore(noted(call, [n(1.0), z, self.std_dev()], &second)))
    }
}

/// Without their names, which would hide the user's.
pub mod all {
    pub use super::{DistributionRules as _, GeneratorRules as _, NormalRules as _};
}
