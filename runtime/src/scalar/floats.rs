//! The methods of `f32` and `f64`.
//!
//! Each entry reads `twin = method(arguments) -> result => [one partial per argument]`. A partial
//! is computed with the result, where they can share work, and only if its argument is varied.
//! Formulas avoid squares that overflow and differences that cancel.
//!
//! Unless the method is linear in pieces, `|partials| [second partials]` follows: the upper triangle
//! of the Hessian, by rows. There the partials are [`Wide`], so a product that starts with one cannot
//! leave the range of floats.

use super::kinks::kink_of;
use super::partials::{Partials, Slopes, note, tabulated};
use crate::data::Real;
use crate::data::wide::{Wide, wide};
use crate::data::zeros::times;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Kink, Node, delegate, supports};
use crate::linear::twins::call::Call;
use crate::linear::twins::casts::NumberCast;
use crate::linear::twins::flat::Flat;
use crate::tape::aside::rarely;
use num_traits::FromPrimitive;

macro_rules! table {
    ($(
        $twin:ident = $method:ident($x:ident $(, $other:ident)*) -> $result:pat => [$($partial:expr),+]
        $(, |$($d:pat_param),+| [$($second:expr),+])?;
    )*) => {$(
        #[inline]
        fn $twin(self, $($other: Self,)* call: Call)
            -> (Self, Partials<Self, { [stringify!($x) $(, stringify!($other))*].len() }>)
        {
            let $x = self;
            let result @ $result = $x.$method($($other),*);
            (result, tabulated!(Self, call, kink = kink_of!($method($x $(, $other)*)), [$($partial),+] $(, |$($d),+| [$($second),+])?))
        }
    )*};
}

macro_rules! flat {
    ($($twin:ident = $method:ident($($other:ident)?);)*) => {$(
        #[inline]
        fn $twin(self, $($other: Self,)? _: Call) -> (Self, Flat<Self>) {
            (self.$method($($other)?), Flat::NEW)
        }
    )*};
}

/// Gives the entries to the macro `$expand`.
macro_rules! entries {
    ($expand:ident) => { $expand! {
        differentiable_recip = recip(x) -> y => [-y * y], |d| [d * y * -2.0];
        partials_of_sqrt = sqrt(x) -> y => [Root(y).slope(0)], |d| [-(d + d) * d * d];
        differentiable_cbrt = cbrt(x) -> y => [(y * y * n(3.0)).recip()], |d| [-(d + d) * d / y];
        differentiable_powf = powf(x, p) -> y =>
            [power_by_base(x, p, y), power_by_exponent(x, p, y)], |d, e| [
                power_by_base_twice(x, p, d),
                power_by_both(x, p, y),
                if x.is_zero() && p >= n(0.0) { wide(0.0) } else { e * x.ln() }
            ];
        differentiable_mul_add = mul_add(x, a, b) -> _ => [a, x, n(1.0)], |_, _, _| [0.0, 1.0];
        differentiable_midpoint = midpoint(x, other) -> _ => [n(0.5), n(0.5)];

        differentiable_exp = exp(x) -> y => [y], |d| [d];
        differentiable_exp2 = exp2(x) -> y => [y * Self::LN_2()], |d| [d * Self::LN_2()];
        differentiable_exp_m1 = exp_m1(x) -> y => [if y > n(-0.5) { y + n(1.0) } else { x.exp() }], |d| [d];
        differentiable_ln = ln(x) -> _ => [x.recip()], |d| [-d * d];
        differentiable_ln_1p = ln_1p(x) -> _ => [(x + n(1.0)).recip()], |d| [-d * d];
        differentiable_log2 = log2(x) -> _ => [Self::LOG2_E() / x], |d| [-d / x];
        differentiable_log10 = log10(x) -> _ => [Self::LOG10_E() / x], |d| [-d / x];
        differentiable_log = log(x, base) -> y => [base.ln().recip() / x, -y / base.ln() / base],
            |d, e| [-d / x, -d / base.ln() / base, -e * (wide(base.ln()) + 2.0) / base.ln() / base];

        differentiable_sin = sin(x) -> y => [x.cos()], |_| [-y];
        differentiable_cos = cos(x) -> y => [-x.sin()], |_| [-y];
        differentiable_tan = tan(x) -> y => [y * y + n(1.0)], |d| [(d + d) * y];
        differentiable_asin = asin(x) -> _ => [one_minus_square(x).sqrt().recip()], |d| [d * d * d * x];
        differentiable_acos = acos(x) -> _ => [-one_minus_square(x).sqrt().recip()], |d| [d * d * d * x];
        differentiable_atan = atan(x) -> _ => [over_square_norm(n(1.0), x)], |d| [-d * (d + d) * x];
        differentiable_atan2 = atan2(y, x) -> _ =>
            [over_square_norm(x, y), -over_square_norm(y, x)],
            |d, e| [(d + d) * e, (e - d) * (e + d), -(d + d) * e];
        differentiable_to_degrees = to_degrees(x) -> _ => [n::<Self>(1.0).to_degrees()];
        differentiable_to_radians = to_radians(x) -> _ => [n::<Self>(1.0).to_radians()];

        differentiable_sinh = sinh(x) -> y => [x.cosh()], |_| [y];
        differentiable_cosh = cosh(x) -> y => [x.sinh()], |_| [y];
        differentiable_tanh = tanh(x) -> y => [square_sech(x, y)], |d| [-(d + d) * y];
        differentiable_asinh = asinh(x) -> _ => [x.hypot(n(1.0)).recip()], |d| [-d * d * d * x];
        differentiable_acosh = acosh(x) -> _ => [(x - n(1.0)).sqrt().recip() / (x + n(1.0)).sqrt()],
            |d| [-d * d * d * x];
        differentiable_atanh = atanh(x) -> _ => [one_minus_square(x).recip()], |d| [d * (d + d) * x];

        differentiable_fract = fract(x) -> _ => [n(1.0)];
        differentiable_next_up = next_up(x) -> _ => [n(1.0)];
        differentiable_next_down = next_down(x) -> _ => [n(1.0)];

        differentiable_abs = abs(x) -> _ => [if x.is_zero() { n(0.0) } else { x.signum() }];
        differentiable_abs_sub = abs_sub(a, b) -> _ => [one_if(a > b), -one_if::<Self>(a > b)];
        differentiable_copysign = copysign(x, sign) -> y => [x.signum() * y.signum(), n(0.0)];
        differentiable_hypot = hypot(x, y) -> norm =>
            [over_norm(x, y, norm), over_norm(y, x, norm)],
            |d, e| [e * e / norm, -d * e / norm, d * d / norm];
        differentiable_rem_euclid = rem_euclid(x, d) -> rest => [n(1.0), -quotient(x, d, rest)];
        partials_of_max = max(a, b) -> y => [share(a, b, y), n::<Self>(1.0) - share(a, b, y)];
        partials_of_min = min(a, b) -> y => [share(a, b, y), n::<Self>(1.0) - share(a, b, y)];
        differentiable_clamp = clamp(x, low, high) -> _ =>
            [one_if(!(x < low || x > high)), one_if(x < low), one_if(x > high)];
    } };
}

#[cfg(feature = "std")]
pub mod at_result;
#[cfg(feature = "std")]
mod narrow;

#[allow(clippy::redundant_pattern)] // An entry that ignores its result binds `result @ _`.
pub trait FloatRules: Real {
    entries!(table);

    flat! {
        differentiable_floor = floor();
        differentiable_ceil = ceil();
        differentiable_round = round();
        differentiable_round_ties_even = round_ties_even();
        differentiable_trunc = trunc();
        differentiable_div_euclid = div_euclid(divisor);
    }

    #[inline]
    fn differentiable_signum(self, _: Call) -> (Self, Sign<Self>) {
        (self.signum(), Sign::new(self))
    }

    // These two are often a long chain, in which each link would wait for a product of `Partials`.
    #[inline]
    fn differentiable_max(self, other: Self, _: Call) -> (Self, Chosen<Self, Max>) {
        (self.max(other), Chosen::new(share(self, other, self.max(other))))
    }

    #[inline]
    fn differentiable_min(self, other: Self, _: Call) -> (Self, Chosen<Self, Min>) {
        (self.min(other), Chosen::new(share(self, other, self.min(other))))
    }

    // Its slope is a division, which here would wait for the unit that is taking the root.
    #[inline]
    fn differentiable_sqrt(self, call: Call) -> (Self, Root<Self>) {
        let (root, _) = self.partials_of_sqrt(call);
        (root, Root(root))
    }

    // The exponent is an integer, so this does not fit the table.
    #[inline]
    fn differentiable_powi(self, exponent: i32, call: Call) -> (Self, Power<Self>) {
        let result = self.powi(exponent);
        let slope = whole_power_by_base(self, exponent, result);
        // Inline, where the exponent may be a constant.
        if call.curves() {
            let (plain, lower) =
                (whole_power_by_base_twice(self, exponent), exponent.saturating_sub(1));
            note(call, &[in_range(plain, self, wide(slope), lower.into())], 1, None);
        }
        (result, Power(Partials([slope])))
    }

    #[inline]
    fn differentiable_to_f64(&self, _: Call) -> (Option<f64>, NumberCast<Self, f64>) {
        (self.to_f64(), NumberCast::new())
    }

    #[inline]
    fn differentiable_to_f32(&self, _: Call) -> (Option<f32>, NumberCast<Self, f32>) {
        (self.to_f32(), NumberCast::new())
    }

    // Two results, each the other's partial.
    #[inline]
    fn differentiable_sin_cos(self, _: Call) -> ((Self, Self), SinCos<Self>) {
        let (sin, cos) = self.sin_cos();
        ((sin, cos), SinCos::new(sin, cos))
    }
}

impl<F: Real> FloatRules for F {}

#[cfg(feature = "libm")]
macro_rules! at_result {
    ($(
        $twin:ident = $method:ident($($x:ident),+) -> $result:pat => [$($partial:expr),+]
        $(, |$($d:pat_param),+| [$($second:expr),+])?;
    )*) => {$(
        #[inline]
        fn $method($($x: Self,)+ result: Self, call: Call)
            -> Partials<Self, { [$(stringify!($x)),+].len() }>
        {
            let $result = result;
            tabulated!(Self, call, kink = kink_of!($method($($x),+)), [$($partial),+] $(, |$($d),+| [$($second),+])?)
        }
    )*};
}

/// The partials of each method, for a result that another library has computed.
#[cfg(feature = "libm")]
#[allow(dead_code, unused_variables)] // libm lacks some of the methods.
pub(crate) trait FloatPartials: Real {
    entries!(at_result);
}

#[cfg(feature = "libm")]
impl<F: Real> FloatPartials for F {}

/// It is a bound of generic code and never imported, since `f16` has methods of these names too.
pub trait FromPrimitiveRules: Real + FromPrimitive {
    #[inline]
    fn differentiable_from_f64(value: f64, _: Call) -> (Option<Self>, NumberCast<f64, Self>) {
        (Self::from_f64(value), NumberCast::new())
    }

    #[inline]
    fn differentiable_from_f32(value: f32, _: Call) -> (Option<Self>, NumberCast<f32, Self>) {
        (Self::from_f32(value), NumberCast::new())
    }
}

impl<F: Real + FromPrimitive> FromPrimitiveRules for F {}

/// That of `sqrt`, which keeps the result.
#[derive(Clone, Copy)]
pub struct Root<F>(F);

supports!([F] Root<F>);
delegate!(['a, F: Real] Root<F>: F, (Sink<'a, F>,) => Partials<F, 1>: F, (Sink<'a, F>,);
    |this, seed, sinks| Partials([this.slope(0)]), seed, sinks; |tangent| tangent);

impl<F: Real> Slopes<F> for Root<F> {
    #[inline(always)]
    fn slope(&self, _: usize) -> F {
        n::<F>(0.5) / self.0.abs()
    }
}

/// That of `powi`, whose exponent has no derivative.
#[derive(Clone, Copy)]
pub struct Power<F>(pub(crate) Partials<F, 1>);

supports!([F] Power<F>);

impl<F: Copy> Slopes<F> for Power<F> {
    #[inline(always)]
    fn slope(&self, at: usize) -> F {
        self.0.slope(at)
    }
}

#[cfg(feature = "ndarray")]
impl<F> Power<F> {
    #[inline(always)]
    pub(crate) fn partials(self) -> Partials<F, 1> {
        self.0
    }
}

delegate!(['a, F: Real] Power<F>: F, (Sink<'a, F>, Sink<'a, ()>) => Partials<F, 1>: F, (Sink<'a, F>,);
    |this, seed, (base, _)| this.0, seed, (base,); |tangent| tangent);

/// Which end a [`Chosen`] takes. As a type it needs no room in the record.
pub trait Extreme {
    const SIGN: f64;
}

pub struct Max;
pub struct Min;

impl Extreme for Max {
    const SIGN: f64 = 1.0;
}

impl Extreme for Min {
    const SIGN: f64 = -1.0;
}

pullback! {
    Chosen<F, E>(share: F) where [F: Real, E: Extreme] |seed: F, a: F, b: F| {
        let [first, second] = shared(share, [seed; 2]);
        carry(a.open(()), first);
        carry(b.open(()), second);
    } forwards(second_order) {
        let tangents = [a.copied(), b.copied()];
        let [first, second] = shared(share, tangents);
        match second_order.filter(|_| share == n(0.5)).and_then(|it| it.pieces()) {
            Some(pieces) => rarely(move || pieces.pushed(|| Some(Kink::tie([0, 1], E::SIGN)), &tangents, first + second)),
            None => first + second,
        }
    } kinked(curvature) {
        let (mut seed, mut terms) = (seed, [F::lazy_zero(); 2]);
        if share == n(0.5) {
            curvature.meet_kink(|| true);
            if let Some(pieces) = curvature.pieces() {
                (seed, terms) = rarely(move || pieces.pulled(seed, terms));
            }
        }
        let [first, second] = shared(share, [seed; 2]);
        carry(a.open(()), first + terms[0]);
        carry(b.open(()), second + terms[1]);
    } pattern(graph) {
        let only_if = |is_chosen, label: F| if is_chosen { Node::of(label) } else { Node::CONSTANT };
        graph.sum(only_if(share > n(0.0), a.copied()), only_if(share < n(1.0), b.copied())).label()
    } fingerprint(path) {
        path.note(&[(share + share).widened() as usize]);
    }
}

pullback! {
    /// That of `signum`. A jump only matters beside a kink, so it starts no following of pieces.
    Sign<F>(at: F) where [F: Real] |seed: F, x: F| {} forwards(second_order) {
        if let Some(pieces) = second_order.and_then(|it| it.pieces()) && at.is_zero() {
            let (jump, tangents) = (move || Some(Kink::jump(0, at.signum().widened())), [x.copied()]);
            rarely(move || pieces.pushed(jump, &tangents, seed));
        }
        seed
    } kinked(curvature) {
        if let Some(pieces) = curvature.pieces() && at.is_zero() {
            let (_, [probe]) = rarely(move || pieces.pulled(seed, [F::lazy_zero()]));
            carry(x.open(()), probe);
        }
    } pattern(graph) {
        seed
    } fingerprint(path) {}
}

/// The share of `a` in the `max` or `min` of it and `b`: 0, 1/2 or 1.
#[inline(always)]
fn share<F: Real>(a: F, b: F, result: F) -> F {
    let half_if = |condition| n::<F>(if condition { 0.5 } else { 0.0 });
    half_if(result == a) + half_if(result != b)
}

/// An operand that was not chosen gets nothing, even of an infinite seed.
#[inline(always)]
fn shared<F: Real>(share: F, [a, b]: [F; 2]) -> [F; 2] {
    if share == n(0.5) {
        core::hint::cold_path();
        return [a * share, b * share];
    }
    let only_if = |condition, term| if condition { term } else { n(0.0) };
    [only_if(share > n(0.5), a), only_if(share < n(0.5), b)]
}

pullback! {
    SinCos<F>(sin: F, cos: F) where [F: Real] |(d_sin, d_cos): (F, F), angle: F| {
        carry(angle.open(()), times(d_sin, cos) - times(d_cos, sin));
    } forwards(second_order) {
        let tangent = angle.copied();
        if let Some(curvature) = second_order {
            curvature.make_terms(|[d_sin, d_cos]| [-times(tangent, times(d_sin, sin) + times(d_cos, cos))]);
        }
        (times(tangent, cos), -times(tangent, sin))
    } curved(curvature) {
        let [term] = curvature.exchange([d_sin, d_cos]);
        carry(angle.open(()), times(d_sin, cos) - times(d_cos, sin) + term);
    }
}

/// A number in the precision at hand.
#[inline(always)]
pub(crate) fn n<F: Real>(value: f64) -> F {
    F::from_widened(value)
}

#[inline]
fn one_if<F: Real>(condition: bool) -> F {
    n(if condition { 1.0 } else { 0.0 })
}

/// The whole number of times that `divisor` was taken from `x` to leave `rest`.
#[inline]
pub(super) fn quotient<F: Real>(x: F, divisor: F, rest: F) -> F {
    ((x - rest) / divisor).round()
}

#[inline]
fn one_minus_square<F: Real>(x: F) -> F {
    (n::<F>(1.0) - x) * (x + n(1.0))
}

/// `1 - tanh²` cancels in the tails, where the exponential form is exact.
#[inline]
fn square_sech<F: Real>(x: F, tanh: F) -> F {
    if tanh.abs() < n(0.8) {
        return one_minus_square(tanh);
    }
    let decay = (-x.abs()).exp();
    (decay * n(2.0) / (decay * decay + n(1.0))).powi(2)
}

/// `x / hypot(x, y)`, and 0 at the origin.
#[inline]
pub(super) fn over_norm<F: Real>(x: F, y: F, norm: F) -> F {
    if norm.is_normal() {
        return x / norm;
    }
    let scale = x.abs().max(y.abs());
    if scale.is_zero() { scale } else { x / scale / (x / scale).hypot(y / scale) }
}

/// `x / (x² + y²)`, and 0 at the origin.
#[inline]
pub(super) fn over_square_norm<F: Real>(x: F, y: F) -> F {
    let square = x * x + y * y;
    if square.is_normal() {
        return x / square;
    }
    let scale = x.abs().max(y.abs());
    if scale.is_zero() || scale.is_infinite() {
        return n(0.0);
    }
    let (x, y) = (x / scale, y / scale);
    x / (x * x + y * y) / scale
}

#[inline]
fn whole_power_by_base<F: Real>(x: F, exponent: i32, power: F) -> F {
    let lower = match exponent {
        0 => n(0.0),
        1.. => x.powi(exponent - 1),
        // `powi` would invert a power that has overflowed.
        _ if power.is_normal() => power / x,
        _ => x.powf(n(f64::from(exponent) - 1.0)),
    };
    lower * n(exponent.into())
}

#[inline]
fn whole_power_by_base_twice<F: Real>(x: F, exponent: i32) -> F {
    let lower = exponent.saturating_sub(1);
    times(n(exponent.into()), whole_power_by_base(x, lower, x.powi(lower)))
}

#[inline]
fn power_by_base<F: Real>(x: F, exponent: F, power: F) -> F {
    // Dividing spares a second `powf`, and the rounding of `exponent - 1` that it would magnify.
    let lower = power / x;
    if exponent.is_zero() {
        n(0.0)
    } else if power.is_normal() && lower.is_normal() {
        exponent * lower
    } else {
        exponent * x.powf(exponent - n(1.0))
    }
}

/// The second derivative of a power of `x`: `plain`, or if that is out of range, from the `slope`,
/// whose exponent is `lower`.
#[inline]
fn in_range<F: Real>(plain: F, x: F, slope: Wide, lower: f64) -> Wide {
    if plain.is_normal() || !slope.mantissa.is_normal() || x.is_zero() {
        return wide(plain);
    }
    rarely(move || slope * lower / x)
}

#[inline]
fn power_by_base_twice<F: Real>(x: F, exponent: F, slope: impl Into<Wide>) -> Wide {
    let (lower, slope) = (exponent - n(1.0), slope.into());
    in_range(times(exponent, power_by_base(x, lower, x.powf(lower))), x, slope, lower.widened())
}

#[inline]
fn power_by_both<F: Real>(x: F, exponent: F, power: F) -> Wide {
    if power.is_normal() && !x.is_zero() {
        return wide(power) / x * (wide(exponent) * x.ln() + 1.0);
    }
    let (lower, power) = (exponent - n(1.0), x.powf(exponent - n(1.0)));
    wide(exponent) * power_by_exponent(x, lower, power) + power
}

#[inline]
fn power_by_exponent<F: Real>(x: F, exponent: F, power: F) -> F {
    if x.is_zero() && exponent >= n(0.0) { n(0.0) } else { power * x.ln() }
}
