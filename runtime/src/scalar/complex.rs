//! The constructors and methods of `Complex`.
//!
//! Each entry reads `twin = method(arguments) -> result: Type => [one slope per argument]`, and then
//! `|slopes| [their derivatives]`, as `slopes::note` lists them. There the slopes are
//! [`WideComplex`], so a product that starts with one cannot leave the range of floats.

use super::floats::{n, over_norm, over_square_norm};
use super::partials::if_it_curves;
use super::slopes::{Planar, Slope, Slopes, along, note};
use crate::data::wide::{WideComplex, wide_complex};
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Cast, carry};
use crate::linear::sweep::Kink;
use crate::linear::twins::call::Call;
use crate::linear::twins::gate::Made;
use num_complex::Complex;
use num_traits::{One, Zero};

/// A method that takes `&self` is written with a `&` before its receiver. An argument whose adjoint
/// has another type gives that after `as`.
macro_rules! table {
    ($(
        $twin:ident = $method:ident $arguments:tt -> $result:tt: $Output:ty => [$($slope:expr),+],
        |$($d:pat_param),+| [$($second:expr),+];
    )*) => {$(
        table!(@receiver $twin $method $arguments $result $Output, [$($slope),+] [$($d),+] [$($second),+]);
    )*};
    (@receiver $twin:ident $method:ident (& $($arguments:tt)*) $($rest:tt)*) => {
        table!(@one [&] $twin $method ($($arguments)*) $($rest)*);
    };
    (@receiver $($rest:tt)*) => {
        table!(@one [] $($rest)*);
    };
    (@kink norm $z:ident) => { $z.is_zero().then(|| Kink::norm([0, 1])) };
    (@kink $smooth:ident $z:ident) => { None };
    (@pullback $Output:ty) => { Slope<F, $Output, Complex<F>> };
    (@pullback $Output:ty, $Other:ty) => { Slopes<F, $Output, Complex<F>, $Other> };
    (@pullback $Output:ty, $Other:ty, $Adjoint:ty) => { table!(@pullback $Output, $Adjoint) };
    (
        @one [$($borrow:tt)?] $twin:ident $method:ident
        ($z:ident $(, $other:ident: $Other:ty $(as $Adjoint:ty)?)?)
        $result:tt $Output:ty, [$($slope:expr),+] [$($d:pat_param),+] [$($second:expr),+]
    ) => {
        #[inline]
        fn $twin($($borrow)? self, $($other: $Other,)? call: Call)
            -> ($Output, table!(@pullback $Output $(, $Other $(, $Adjoint)?)?))
        {
            let $z = self.in_plane();
            let result @ $result = $z.$method($($other)?);
            let mut wanted = (0..).map(|argument| call.wants(argument) || call.curves());
            let slopes: [Complex<F>; _] = [$(if wanted.next() == Some(true) { $slope } else { Complex::zero() }),+];
            if_it_curves(call, move || {
                let [$($d),+] = slopes.map(wide_complex);
                note(call, &[$(wide_complex($second)),+], slopes.len(), table!(@kink $method $z));
            });
            (result, <table!(@pullback $Output $(, $Other $(, $Adjoint)?)?)>::new(slopes))
        }
    };
}

#[allow(clippy::redundant_pattern)] // An entry that ignores its result binds `result @ _`.
pub trait ComplexRules<F: Real>: Planar<F> {
    table! {
        differentiable_norm = norm(z) -> r: F => [direction(z, r).conj()],
            |d| [d * d / r * -0.5, wide_complex(f64::from(!r.is_zero())) / r * 0.5];
        differentiable_norm_sqr = norm_sqr(&z) -> _: F => [(z + z).conj()],
            |_| [0.0, 2.0];
        differentiable_arg = arg(z) -> _: F => [slope_of_arg(z)], |d| [-d * inverse(z)];
        differentiable_scale = scale(&z, t: F) -> _: Complex<F> => [t.into(), z],
            |_, _| [0.0, 1.0];
        differentiable_unscale = unscale(&z, t: F) -> y: Complex<F> => [t.recip().into(), -y / t],
            |d, e| [0.0, -d / t, -(e + e) / t];

        differentiable_inv = inv(&z) -> _: Complex<F> => [-square(inverse(z))],
            |d| [-(d + d) * inverse(z)];
        differentiable_finv = finv(z) -> _: Complex<F> => [-square(inverse(z))],
            |d| [-(d + d) * inverse(z)];
        differentiable_fdiv = fdiv(z, w: Complex<F>) -> y: Complex<F> =>
            [inverse(w), -y * inverse(w)], |d, e| [0.0, -d * d, -(e + e) * d];
        differentiable_sqrt = sqrt(z) -> y: Complex<F> => [inverse(y + y)],
            |d| [-(d + d) * d * d];
        differentiable_cbrt = cbrt(z) -> y: Complex<F> => [inverse(square(y) * n::<F>(3.0))],
            |d| [-(d + d) * d * inverse(y)];
        differentiable_powu = powu(&z, p: u32 as ()) -> _: Complex<F> =>
            [z.powu(p.saturating_sub(1)) * n::<F>(p.into()), Complex::zero()],
            |_, _| [z.powu(p.saturating_sub(2)) * n::<F>(f64::from(p) * (f64::from(p) - 1.0))];
        differentiable_powi = powi(&z, p: i32 as ()) -> y: Complex<F> =>
            [whole_power_by_base(z, p, y), Complex::zero()],
            |d, _| [whole_power_by_base_twice(z, p, d)];
        differentiable_powf = powf(z, p: F) -> y: Complex<F> =>
            [power_by_base(z, p.into(), y), power_by_exponent(z, p.into(), y)],
            |d, e| [power_by_base_twice(z, p.into(), d), power_by_both(z, p.into(), y), power_by_exponent_twice(z, p.into(), e)];
        differentiable_powc = powc(z, p: Complex<F>) -> y: Complex<F> =>
            [power_by_base(z, p, y), power_by_exponent(z, p, y)],
            |d, e| [power_by_base_twice(z, p, d), power_by_both(z, p, y), power_by_exponent_twice(z, p, e)];

        differentiable_exp = exp(z) -> y: Complex<F> => [y], |d| [d];
        differentiable_exp2 = exp2(z) -> y: Complex<F> => [y * F::LN_2()], |d| [d * F::LN_2()];
        differentiable_expf = expf(z, base: F) -> y: Complex<F> => [y * base.ln(), y / base * z],
            |d, e| [d * base.ln(), (d * z + y) / base, e * (z - F::one()) / base];
        differentiable_ln = ln(z) -> _: Complex<F> => [inverse(z)], |d| [-d * d];
        differentiable_log2 = log2(z) -> _: Complex<F> => [inverse(z) * F::LOG2_E()],
            |d| [-d * inverse(z)];
        differentiable_log10 = log10(z) -> _: Complex<F> => [inverse(z) * F::LOG10_E()],
            |d| [-d * inverse(z)];
        differentiable_log = log(z, base: F) -> y: Complex<F> =>
            [inverse(z) / base.ln(), -y / base.ln() / base],
            |d, e| [-d * inverse(z), -d / base.ln() / base, -e * (base.ln() + n::<F>(2.0)) / base.ln() / base];

        differentiable_sin = sin(z) -> y: Complex<F> => [z.cos()], |_| [-y];
        differentiable_cos = cos(z) -> y: Complex<F> => [-z.sin()], |_| [-y];
        differentiable_tan = tan(z) -> y: Complex<F> => [square(inverse(z.cos()))],
            |d| [(d + d) * y];
        differentiable_asin = asin(z) -> _: Complex<F> => [slope_of_asin(z)],
            |d| [d * d * d * z];
        differentiable_acos = acos(z) -> _: Complex<F> => [-slope_of_asin(z)],
            |d| [d * d * d * z];
        differentiable_atan = atan(z) -> _: Complex<F> => [slope_of_atanh(times_i(z))],
            |d| [-(d + d) * d * z];

        differentiable_sinh = sinh(z) -> y: Complex<F> => [z.cosh()], |_| [y];
        differentiable_cosh = cosh(z) -> y: Complex<F> => [z.sinh()], |_| [y];
        differentiable_tanh = tanh(z) -> y: Complex<F> => [square(inverse(z.cosh()))],
            |d| [-(d + d) * y];
        differentiable_asinh = asinh(z) -> _: Complex<F> => [slope_of_asin(times_i(z))],
            |d| [-d * d * d * z];
        differentiable_acosh = acosh(z) -> _: Complex<F> => [slope_of_acosh(z)],
            |d| [-d * d * d * z];
        differentiable_atanh = atanh(z) -> _: Complex<F> => [slope_of_atanh(z)],
            |d| [(d + d) * d * z];
    }

    // `Complex::l1_norm` needs `Signed`, which `Real` does not imply.
    #[inline]
    fn differentiable_l1_norm(&self, call: Call) -> (F, Slope<F, F, Complex<F>>) {
        let Complex { re, im } = self.in_plane();
        if_it_curves(call, move || note(call, &[], 1, kink_of_l1_norm(re, im)));
        let sign = |x: F| if x.is_zero() { x } else { x.signum() };
        (re.abs() + im.abs(), Slope::new([Complex::new(sign(re), -sign(im))]))
    }

    #[inline]
    fn differentiable_conj(&self, _: Call) -> (Complex<F>, Conjugate<F>) {
        (self.in_plane().conj(), Conjugate::new())
    }

    #[inline]
    fn differentiable_to_polar(self, call: Call) -> ((F, F), Polar<F>) {
        let ((r, of_norm), (angle, of_arg)) =
            (self.differentiable_norm(call), self.differentiable_arg(call));
        ((r, angle), Polar::new(of_norm, of_arg))
    }
}

impl<F: Real> ComplexRules<F> for Complex<F> {}

pub trait ComplexConstructors<F: Real> {
    #[inline]
    fn differentiable_new(re: F, im: F, _: Call) -> (Complex<F>, Cartesian<F>) {
        (Complex::new(re, im), Cartesian::new())
    }

    #[inline]
    fn differentiable_cis(angle: F, call: Call) -> (Complex<F>, Slope<F, Complex<F>, F>) {
        let z = Complex::cis(angle);
        if_it_curves(call, move || note(call, &[wide_complex(-z)], 1, None));
        (z, Slope::new([times_i(z)]))
    }

    #[inline]
    fn differentiable_from_polar(
        r: F,
        angle: F,
        call: Call,
    ) -> (Complex<F>, Slopes<F, Complex<F>, F, F>) {
        let (z, unit) = (Complex::from_polar(r, angle), Complex::cis(angle));
        if_it_curves(call, move || {
            note(call, &[Complex::zero(), times_i(unit), -z].map(wide_complex), 2, None)
        });
        (z, Slopes::new([unit, times_i(z)]))
    }
}

impl<F: Real> ComplexConstructors<F> for Complex<F> {}

/// The same, for a call behind a gate.
impl<F: Real> Made<Complex<F>> {
    pub fn ruled(self) -> Self {
        self
    }

    #[inline]
    pub fn differentiable_new(self, re: F, im: F, call: Call) -> (Complex<F>, Cartesian<F>) {
        Complex::differentiable_new(re, im, call)
    }

    #[inline]
    pub fn differentiable_cis(self, angle: F, call: Call) -> (Complex<F>, Slope<F, Complex<F>, F>) {
        Complex::differentiable_cis(angle, call)
    }

    #[inline]
    pub fn differentiable_from_polar(
        self,
        r: F,
        angle: F,
        call: Call,
    ) -> (Complex<F>, Slopes<F, Complex<F>, F, F>) {
        Complex::differentiable_from_polar(r, angle, call)
    }
}

pullback! {
    Conjugate<F>() where [F: Real] |seed: Complex<F>, z: Complex<F>| {
        carry(z.open(()), seed.conj());
    } forwards {
        z.copied().conj()
    }
}

pullback! {
    Cartesian<F>() where [F: Real] |seed: Complex<F>, re: F, im: F| {
        carry(re.open(()), seed.re);
        carry(im.open(()), seed.im);
    } forwards {
        Complex::new(re.copied(), im.copied())
    }
}

pullback! {
    Polar<F>(of_norm: Slope<F, F, Complex<F>>, of_arg: Slope<F, F, Complex<F>>) where [F: Real]
    |(d_norm, d_arg): (F, F), z: Complex<F>| {
        let mut z = z;
        of_arg.pull(d_arg, (z.reborrow(),));
        of_norm.pull(d_norm, (z,));
    } forwards(second_order) {
        let mut z = z;
        (of_norm.push(d_norm, (z.reborrow(),), second_order), of_arg.push(d_arg, (z,), second_order))
    } curved(curvature) {
        let mut z = z;
        of_arg.pull_curved(d_arg, (z.reborrow(),), curvature);
        of_norm.pull_curved(d_norm, (z,), curvature);
    }
}

impl<F: Real> Cast<Complex<F>> for F {
    #[inline]
    fn cast(&mut self, adjoint: Complex<F>) {
        self.add_adjoint(adjoint.re);
    }
    #[inline]
    fn cast_forwards(&mut self, _: Complex<F>) -> Complex<F> {
        self.in_plane()
    }
}

impl<F: Real> Cast<Complex<F>> for Complex<F> {
    #[inline]
    fn cast(&mut self, adjoint: Complex<F>) {
        self.add_adjoint(adjoint);
    }
    #[inline]
    fn cast_forwards(&mut self, _: Complex<F>) -> Complex<F> {
        *self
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

/// The largest of the sums that each choice of signs gives.
fn kink_of_l1_norm<F: Real>(re: F, im: F) -> Option<Kink> {
    let signs = |x: F| [1.0, -1.0].into_iter().filter(move |&sign| sign * x.widened() >= 0.0);
    let sums = signs(re).flat_map(|a| signs(im).map(move |b| [(0, a), (1, b)]));
    (sums.clone().count() > 1).then(|| Kink::largest(sums))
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
fn is_normal<F: Real>(z: Complex<F>) -> bool {
    (z.re.abs() + z.im.abs()).is_normal()
}

/// The second derivative of a power of `z`: `plain`, or if that is out of range, from the `slope`,
/// whose exponent is `lower`.
#[inline]
fn in_range<F: Real>(
    plain: Complex<F>,
    z: Complex<F>,
    slope: WideComplex,
    lower: Complex<F>,
) -> WideComplex {
    if is_normal(plain) || z.is_zero() || !is_normal(slope.narrowed::<F>()) {
        return wide_complex(plain);
    }
    slope * lower * inverse(z)
}

#[inline]
fn whole_power_by_base_twice<F: Real>(
    z: Complex<F>,
    exponent: i32,
    slope: WideComplex,
) -> WideComplex {
    let (lower, complex) = (exponent.saturating_sub(1), |it: i32| n::<F>(it.into()).into());
    let plain = along(complex(exponent), whole_power_by_base(z, lower, z.powi(lower)));
    in_range(plain, z, slope, complex(lower))
}

#[inline]
fn power_by_base_twice<F: Real>(
    z: Complex<F>,
    exponent: Complex<F>,
    slope: WideComplex,
) -> WideComplex {
    let lower = exponent - F::one();
    in_range(along(exponent, power_by_base(z, lower, z.powc(lower))), z, slope, lower)
}

#[inline]
fn power_by_both<F: Real>(z: Complex<F>, exponent: Complex<F>, power: Complex<F>) -> WideComplex {
    if is_normal(power) && !z.is_zero() {
        return wide_complex(power) * inverse(z) * (exponent * z.ln() + F::one());
    }
    let (lower, power) = (exponent - F::one(), z.powc(exponent - F::one()));
    wide_complex(exponent) * power_by_exponent(z, lower, power) + power
}

#[inline]
fn power_by_exponent_twice<F: Real>(
    z: Complex<F>,
    exponent: Complex<F>,
    slope: WideComplex,
) -> WideComplex {
    if z.is_zero() && exponent.re >= F::zero() { WideComplex::default() } else { slope * z.ln() }
}

#[inline]
fn power_by_exponent<F: Real>(
    z: Complex<F>,
    exponent: Complex<F>,
    power: Complex<F>,
) -> Complex<F> {
    if z.is_zero() && exponent.re >= F::zero() { z } else { power * z.ln() }
}
