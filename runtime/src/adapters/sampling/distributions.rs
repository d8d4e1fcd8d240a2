//! Each distribution as data, whose tangent is that of the arguments of its `new`.

use super::pullbacks::{OfPair, noted};
use super::words::{Repeating, Watched};
use crate::data::wide::wide;
use crate::data::zeros::times;
use crate::data::{Differentiable, Perturb, Real, Shape, not_a_number};
use crate::linear::twins::call::Call;
use crate::scalar::floats::n;
use crate::scalar::partials::Partials;
use rand::RngCore;
use rand_distr::uniform::SampleUniform;
use rand_distr::{Distribution, Exp, Exp1, LogNormal, Normal, StandardNormal, Uniform};

/// A distribution whose samples have a derivative.
pub trait Reparameterised: Differentiable {
    type Sample: Real;
    /// A pullback from the sample to the distribution.
    type Back;
    /// Draws what `sample` draws, and leaves the generator as that does.
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (Self::Sample, Self::Back);
}

impl<D: Reparameterised> Reparameterised for &D {
    type Sample = D::Sample;
    type Back = D::Back;

    #[inline]
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (D::Sample, D::Back) {
        D::draw(self, rng, call)
    }
}

/// The arguments of a distribution's `new`. `Exp` and `Uniform` give them away only to within
/// rounding, in samples for known noise.
trait Parameters: Differentiable + Sized {
    fn parameters(&self) -> Self::Tangent;
    fn with(parameters: Self::Tangent) -> Option<Self>;
}

macro_rules! distributions {
    ($($Name:ident: $Tangent:ty, where [$($bounds:tt)*];)*) => {$(
        impl<F: Real> Differentiable for $Name<F> where $($bounds)* {
            type Tangent = $Tangent;
            not_a_number!();
            const HAS_STANDARD_CLONE: bool = true;
            const HAS_FIXED_SHAPE: bool = true;
            fn filled_tangent(&self, entry: f64) -> $Tangent {
                <$Tangent>::default().filled_tangent(entry)
            }
            fn fits_tangent(&self, _: &$Tangent) -> bool {
                true
            }
            fn shape_of_floats(&self) -> Shape {
                <$Tangent>::default().shape_of_floats()
            }
            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                self.parameters().visit_floats(visitor);
            }
        }

        impl<F: Real> Perturb for $Name<F> where $($bounds)* {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                change_parameters(self, |all| all.perturb_floats(change));
            }
            fn step_floats(&mut self, scale: f64, along: &$Tangent) {
                change_parameters(self, |all| all.step_floats(scale, along));
            }
        }
    )*};
}

distributions! {
    Normal: (F, F), where [StandardNormal: Distribution<F>];
    LogNormal: (F, F), where [StandardNormal: Distribution<F>];
    Exp: F, where [Exp1: Distribution<F>];
    Uniform: (F, F), where [F: SampleUniform];
}

/// A distribution whose parameters stay the same is left with its own bits.
fn change_parameters<D: Parameters>(distribution: &mut D, change: impl FnOnce(&mut D::Tangent)) {
    let mut parameters = distribution.parameters();
    change(&mut parameters);
    if parameters != distribution.parameters() {
        *distribution = D::with(parameters.clone()).unwrap_or_else(|| {
            panic!("a `{}` cannot have the parameters {parameters:?}", core::any::type_name::<D>())
        });
    }
}

impl<F: Real> Parameters for Normal<F>
where
    StandardNormal: Distribution<F>,
{
    fn parameters(&self) -> (F, F) {
        (self.mean(), self.std_dev())
    }

    fn with((mean, std_dev): (F, F)) -> Option<Self> {
        Self::new(mean, std_dev).ok()
    }
}

impl<F: Real> Reparameterised for Normal<F>
where
    StandardNormal: Distribution<F>,
{
    type Sample = F;
    type Back = OfPair<F>;

    #[inline]
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (F, OfPair<F>) {
        let z = StandardNormal.sample(rng);
        (self.from_zscore(z), OfPair::new(call, [n(1.0), z], &[]))
    }
}

/// An `f32` is parsed as one, since it could be rounded twice by way of an `f64`.
fn parsed<F: Real>(word: &str) -> Option<F> {
    let is_single = size_of::<F>() == size_of::<f32>();
    if is_single { word.parse::<f32>().map(f64::from) } else { word.parse() }.ok().map(n)
}

impl<F: Real> Parameters for LogNormal<F>
where
    StandardNormal: Distribution<F>,
{
    fn parameters(&self) -> (F, F) {
        // Its `Debug` has each digit of both, where a sample loses some or overflows.
        let text = format!("{self:?}");
        let mut numbers = text.split([' ', ',']).filter_map(parsed);
        numbers.next().zip(numbers.next()).expect("a `LogNormal` prints its two parameters")
    }

    fn with((mu, sigma): (F, F)) -> Option<Self> {
        Self::new(mu, sigma).ok()
    }
}

impl<F: Real> Reparameterised for LogNormal<F>
where
    StandardNormal: Distribution<F>,
{
    type Sample = F;
    type Back = OfPair<F>;

    #[inline]
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (F, OfPair<F>) {
        let z = StandardNormal.sample(rng);
        let y = self.from_zscore(z);
        let by_sigma = times(y, z);
        (y, OfPair::new(call, [y, by_sigma], &[wide(y), wide(by_sigma), wide(by_sigma) * z]))
    }
}

/// `1 / λ`
#[inline]
fn mean_of<F: Real>(distribution: &Exp<F>) -> F
where
    Exp1: Distribution<F>,
{
    // The middle of a middle layer of the ziggurat, which is never rejected.
    let mut noise = Repeating(1 << 63 | 0x80);
    distribution.sample(&mut noise) / Exp1.sample(&mut noise)
}

impl<F: Real> Parameters for Exp<F>
where
    Exp1: Distribution<F>,
{
    fn parameters(&self) -> F {
        mean_of(self).recip()
    }

    fn with(lambda: F) -> Option<Self> {
        Self::new(lambda).ok()
    }
}

impl<F: Real> Reparameterised for Exp<F>
where
    Exp1: Distribution<F>,
{
    type Sample = F;
    type Back = Partials<F, 1>;

    #[inline]
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (F, Partials<F, 1>) {
        let (y, mean) = (self.sample(rng), mean_of(self));
        let slope = -times(y, mean);
        (y, noted(call, [slope], &[wide(slope) * mean * -2.0]))
    }
}

impl<F: Real + SampleUniform> Parameters for Uniform<F> {
    fn parameters(&self) -> (F, F) {
        (self.sample(&mut Repeating(0)), self.sample(&mut Repeating(!0)))
    }

    // The second is the highest sample.
    fn with((low, high): (F, F)) -> Option<Self> {
        Self::new_inclusive(low, high).ok()
    }
}

impl<F: Real + SampleUniform> Reparameterised for Uniform<F> {
    type Sample = F;
    type Back = OfPair<F>;

    #[inline]
    fn draw<R: RngCore + ?Sized>(&self, rng: &mut R, call: Call) -> (F, OfPair<F>) {
        // The sample itself loses the noise's digits where the interval is far from zero.
        let mut watched = Watched { generator: rng, last: Repeating(0) };
        let y = self.sample(&mut watched);
        let unit = Self::new(F::zero(), F::one()).expect("zero is below one");
        let share = unit.sample(&mut watched.last);
        (y, OfPair::new(call, [F::one() - share, share], &[]))
    }
}
