//! The constructors and methods of `Complex`.
//!
//! Each entry reads `twin = method(arguments) -> result: Type => [one slope per argument]`. A slope
//! is the complex derivative, and an adjoint goes back multiplied by its conjugate. A real result
//! counts as the real part of a function with that slope.

use super::Call;
use super::conversions::Standard;
use super::floats::{n, over_norm, over_square_norm};
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::{Cast, carry};
use crate::data::{Real, Tangent};
use num_complex::Complex;
use num_traits::{One, Zero};

/// An operand or an adjoint, as a point of the complex plane.
pub trait Planar<F>: Tangent + Copy {
    fn in_plane(self) -> Complex<F>;
    /// Adds as much of `term` as this type has room for.
    fn add_projected(&mut self, term: Complex<F>);
}

macro_rules! planar {
    ($($type:ty: |$this:pat_param| $point:expr, |$term:pat_param| $projected:expr;)*) => {$(
        impl<F: Real> Planar<F> for $type {
            #[inline(always)]
            fn in_plane(self) -> Complex<F> {
                let $this = self;
                $point
            }
            #[inline(always)]
            fn add_projected(&mut self, $term: Complex<F>) {
                self.add_adjoint($projected);
            }
        }
    )*};
}

planar! {
    Complex<F>: |z| z, |term| term;
    F: |x| x.into(), |term| term.re;
    (): |()| Complex::zero(), |_| ();
}

/// Adds `seed` times the conjugate of `slope`. A part of the seed that is zero adds nothing.
#[inline(always)]
pub(super) fn add_along<F: Real>(
    sink: Option<&mut impl Planar<F>>,
    seed: Complex<F>,
    slope: Complex<F>,
) {
    let times = |seed: F, slope: F| if seed.is_zero() { seed } else { seed * slope };
    if let Some(sink) = sink {
        sink.add_projected(Complex::new(
            times(seed.re, slope.re) + times(seed.im, slope.im),
            times(seed.im, slope.re) - times(seed.re, slope.im),
        ));
    }
}

pullback! {
    Slope<F, G, A>(slopes: [Complex<F>; 1]) where [F: Real, G: Planar<F>, A: Planar<F>]
    |seed: G, a: A| {
        add_along(a.open(()), seed.in_plane(), slopes[0]);
    }
}

pullback! {
    Slopes<F, G, A, B>(slopes: [Complex<F>; 2])
    where [F: Real, G: Planar<F>, A: Planar<F>, B: Planar<F>]
    |seed: G, a: A, b: B| {
        add_along(a.open(()), seed.in_plane(), slopes[0]);
        add_along(b.open(()), seed.in_plane(), slopes[1]);
    }
}

/// A method that takes `&self` is written with a `&` before its receiver. An argument whose adjoint
/// has another type gives that after `as`.
macro_rules! table {
    ($(
        $twin:ident = $method:ident $arguments:tt -> $result:tt: $Output:ty => [$($slope:expr),+];
    )*) => {$(
        table!(@receiver $twin $method $arguments $result $Output, [$($slope),+]);
    )*};
    (@receiver $twin:ident $method:ident (& $($arguments:tt)*) $($rest:tt)*) => {
        table!(@one [&] $twin $method ($($arguments)*) $($rest)*);
    };
    (@receiver $($rest:tt)*) => {
        table!(@one [] $($rest)*);
    };
    (@pullback $Output:ty) => { Slope<F, $Output, Complex<F>> };
    (@pullback $Output:ty, $Other:ty) => { Slopes<F, $Output, Complex<F>, $Other> };
    (@pullback $Output:ty, $Other:ty, $Adjoint:ty) => { table!(@pullback $Output, $Adjoint) };
    (
        @one [$($borrow:tt)?] $twin:ident $method:ident
        ($z:ident $(, $other:ident: $Other:ty $(as $Adjoint:ty)?)?)
        $result:tt $Output:ty, [$($slope:expr),+]
    ) => {
        #[inline]
        fn $twin($($borrow)? self, $($other: $Other,)? call: Call)
            -> ($Output, table!(@pullback $Output $(, $Other $(, $Adjoint)?)?))
        {
            let $z = self.in_plane();
            let result @ $result = $z.$method($($other)?);
            let mut wanted = (0..).map(|argument| call.wants(argument));
            let slopes = [$(if wanted.next() == Some(true) { $slope } else { Complex::zero() }),+];
            (result, <table!(@pullback $Output $(, $Other $(, $Adjoint)?)?)>::new(slopes))
        }
    };
}

#[allow(clippy::redundant_pattern)] // An entry that ignores its result binds `result @ _`.
pub trait ComplexRules<F: Real>: Planar<F> {
    table! {
        differentiable_norm = norm(z) -> r: F => [direction(z, r).conj()];
        differentiable_norm_sqr = norm_sqr(&z) -> _: F => [(z + z).conj()];
        differentiable_arg = arg(z) -> _: F => [slope_of_arg(z)];
        differentiable_scale = scale(&z, t: F) -> _: Complex<F> => [t.into(), z];
        differentiable_unscale = unscale(&z, t: F) -> y: Complex<F> => [t.recip().into(), -y / t];

        differentiable_inv = inv(&z) -> _: Complex<F> => [-square(inverse(z))];
        differentiable_finv = finv(z) -> _: Complex<F> => [-square(inverse(z))];
        differentiable_fdiv = fdiv(z, w: Complex<F>) -> y: Complex<F> =>
            [inverse(w), -y * inverse(w)];
        differentiable_sqrt = sqrt(z) -> y: Complex<F> => [inverse(y + y)];
        differentiable_cbrt = cbrt(z) -> y: Complex<F> => [inverse(square(y) * n::<F>(3.0))];
        differentiable_powu = powu(&z, p: u32 as ()) -> _: Complex<F> =>
            [z.powu(p.saturating_sub(1)) * n::<F>(p.into()), Complex::zero()];
        differentiable_powi = powi(&z, p: i32 as ()) -> y: Complex<F> =>
            [whole_power_by_base(z, p, y), Complex::zero()];
        differentiable_powf = powf(z, p: F) -> y: Complex<F> =>
            [power_by_base(z, p.into(), y), power_by_exponent(z, p.into(), y)];
        differentiable_powc = powc(z, p: Complex<F>) -> y: Complex<F> =>
            [power_by_base(z, p, y), power_by_exponent(z, p, y)];

        differentiable_exp = exp(z) -> y: Complex<F> => [y];
        differentiable_exp2 = exp2(z) -> y: Complex<F> => [y * F::LN_2()];
        differentiable_expf = expf(z, base: F) -> y: Complex<F> => [y * base.ln(), y / base * z];
        differentiable_ln = ln(z) -> _: Complex<F> => [inverse(z)];
        differentiable_log2 = log2(z) -> _: Complex<F> => [inverse(z) * F::LOG2_E()];
        differentiable_log10 = log10(z) -> _: Complex<F> => [inverse(z) * F::LOG10_E()];
        differentiable_log = log(z, base: F) -> y: Complex<F> =>
            [inverse(z) / base.ln(), -y / base.ln() / base];

        differentiable_sin = sin(z) -> _: Complex<F> => [z.cos()];
        differentiable_cos = cos(z) -> _: Complex<F> => [-z.sin()];
        differentiable_tan = tan(z) -> _: Complex<F> => [square(inverse(z.cos()))];
        differentiable_asin = asin(z) -> _: Complex<F> => [slope_of_asin(z)];
        differentiable_acos = acos(z) -> _: Complex<F> => [-slope_of_asin(z)];
        differentiable_atan = atan(z) -> _: Complex<F> => [slope_of_atanh(times_i(z))];

        differentiable_sinh = sinh(z) -> _: Complex<F> => [z.cosh()];
        differentiable_cosh = cosh(z) -> _: Complex<F> => [z.sinh()];
        differentiable_tanh = tanh(z) -> _: Complex<F> => [square(inverse(z.cosh()))];
        differentiable_asinh = asinh(z) -> _: Complex<F> => [slope_of_asin(times_i(z))];
        differentiable_acosh = acosh(z) -> _: Complex<F> => [slope_of_acosh(z)];
        differentiable_atanh = atanh(z) -> _: Complex<F> => [slope_of_atanh(z)];
    }

    // `Complex::l1_norm` needs `Signed`, which `Real` does not imply.
    #[inline]
    fn differentiable_l1_norm(&self, _: Call) -> (F, Slope<F, F, Complex<F>>) {
        let Complex { re, im } = self.in_plane();
        let sign = |x: F| if x.is_zero() { x } else { x.signum() };
        (re.abs() + im.abs(), Slope::new([Complex::new(sign(re), -sign(im))]))
    }

    #[inline]
    fn differentiable_conj(&self, _: Call) -> (Complex<F>, Conjugate<F>) {
        (self.in_plane().conj(), Conjugate::new())
    }

    #[inline]
    fn differentiable_to_polar(self, _: Call) -> ((F, F), Polar<F>) {
        let z = self.in_plane();
        let (r, angle) = z.to_polar();
        ((r, angle), Polar::new(direction(z, r).conj(), slope_of_arg(z)))
    }

    #[inline]
    fn differentiable_new(re: F, im: F, _: Call) -> (Complex<F>, Cartesian<F>) {
        (Complex::new(re, im), Cartesian::new())
    }

    #[inline]
    fn differentiable_cis(angle: F, _: Call) -> (Complex<F>, Slope<F, Complex<F>, F>) {
        let z = Complex::cis(angle);
        (z, Slope::new([times_i(z)]))
    }

    #[inline]
    fn differentiable_from_polar(
        r: F,
        angle: F,
        _: Call,
    ) -> (Complex<F>, Slopes<F, Complex<F>, F, F>) {
        let z = Complex::from_polar(r, angle);
        (z, Slopes::new([Complex::cis(angle), times_i(z)]))
    }
}

impl<F: Real> ComplexRules<F> for Complex<F> {}

pullback! {
    Conjugate<F>() where [F: Real] |seed: Complex<F>, z: Complex<F>| {
        carry(z.open(()), seed.conj());
    }
}

pullback! {
    Cartesian<F>() where [F: Real] |seed: Complex<F>, re: F, im: F| {
        carry(re.open(()), seed.re);
        carry(im.open(()), seed.im);
    }
}

pullback! {
    Polar<F>(of_norm: Complex<F>, of_arg: Complex<F>) where [F: Real]
    |(d_norm, d_arg): (F, F), z: Complex<F>| {
        let mut z = z.open(());
        add_along(z.as_deref_mut(), d_norm.into(), of_norm);
        add_along(z, d_arg.into(), of_arg);
    }
}

impl<F> Standard for Complex<F> {}

impl<F: Real> Cast<Complex<F>> for F {
    #[inline]
    fn cast(&mut self, adjoint: Complex<F>) {
        self.add_adjoint(adjoint.re);
    }
}

impl<F: Real> Cast<Complex<F>> for Complex<F> {
    #[inline]
    fn cast(&mut self, adjoint: Complex<F>) {
        self.add_adjoint(adjoint);
    }
}

/// `1 / z`, also where the square of its norm would overflow or vanish.
#[inline]
pub(super) fn inverse<F: Real>(z: Complex<F>) -> Complex<F> {
    if z.is_zero() {
        return F::infinity().into();
    }
    Complex::new(over_square_norm(z.re, z.im), -over_square_norm(z.im, z.re))
}

#[inline]
fn square<F: Real>(z: Complex<F>) -> Complex<F> {
    Complex::new((z.re - z.im) * (z.re + z.im), z.re * (z.im + z.im))
}

#[inline]
fn times_i<F: Real>(z: Complex<F>) -> Complex<F> {
    Complex::new(-z.im, z.re)
}

/// `z / norm`, and 0 at the origin.
#[inline]
fn direction<F: Real>(z: Complex<F>, norm: F) -> Complex<F> {
    Complex::new(over_norm(z.re, z.im, norm), over_norm(z.im, z.re, norm))
}

#[inline]
fn slope_of_arg<F: Real>(z: Complex<F>) -> Complex<F> {
    if z.is_zero() { z } else { -times_i(inverse(z)) }
}

// On a branch cut, the signs of zeros in the next two pick the side that the value was taken from.
#[inline]
fn slope_of_asin<F: Real>(z: Complex<F>) -> Complex<F> {
    let one = Complex::<F>::one();
    inverse((one - z).sqrt() * (one + z).sqrt())
}

#[inline]
fn slope_of_acosh<F: Real>(z: Complex<F>) -> Complex<F> {
    let (one, two) = (Complex::<F>::one(), Complex::from(n::<F>(2.0)));
    inverse(((z + one) / two).sqrt() * ((z - one) / two).sqrt() * two.re)
}

#[inline]
fn slope_of_atanh<F: Real>(z: Complex<F>) -> Complex<F> {
    inverse(-z + F::one()) * inverse(z + F::one())
}

#[inline]
fn whole_power_by_base<F: Real>(z: Complex<F>, exponent: i32, power: Complex<F>) -> Complex<F> {
    let lower = match exponent {
        0 => Complex::zero(),
        1.. => z.powi(exponent - 1),
        _ => power * inverse(z),
    };
    lower * n::<F>(exponent.into())
}

#[inline]
fn power_by_base<F: Real>(z: Complex<F>, exponent: Complex<F>, power: Complex<F>) -> Complex<F> {
    let is_normal = |z: Complex<F>| (z.re.abs() + z.im.abs()).is_normal();
    let lower = power * inverse(z);
    if exponent.is_zero() {
        exponent
    } else if is_normal(power) && is_normal(lower) {
        exponent * lower
    } else {
        exponent * z.powc(exponent - F::one())
    }
}

#[inline]
fn power_by_exponent<F: Real>(
    z: Complex<F>,
    exponent: Complex<F>,
    power: Complex<F>,
) -> Complex<F> {
    if z.is_zero() && exponent.re >= F::zero() { z } else { power * z.ln() }
}
