//! Pullbacks of functions of complex numbers, from their slopes.
//!
//! A slope is the complex derivative, and an adjoint goes back multiplied by its conjugate. A real
//! result counts as the real part of a function with that slope.

use crate::data::zeros::times;
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, SecondOrder};
use crate::linear::twins::call::Call;
use core::array;
use num_complex::Complex;
use num_traits::Zero;

/// An operand or an adjoint, as a point of the complex plane.
pub trait Planar<F>: Tangent + Copy {
    fn in_plane(self) -> Complex<F>;
    /// As much of `point` as this type has room for.
    fn projected(point: Complex<F>) -> Self;

    #[inline(always)]
    fn add_projected(&mut self, term: Complex<F>) {
        self.add_adjoint(Self::projected(term));
    }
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
            fn projected($term: Complex<F>) -> Self {
                $projected
            }
        }
    )*};
}

planar! {
    Complex<F>: |z| z, |term| term;
    F: |x| x.into(), |term| term.re;
    (): |()| Complex::zero(), |_| ();
}

/// Their product, with the zero rule for each part.
#[inline(always)]
pub(crate) fn along<F: Real>(factor: Complex<F>, slope: Complex<F>) -> Complex<F> {
    let plain = factor * slope;
    if !(plain.re.is_nan() | plain.im.is_nan()) {
        return plain;
    }
    core::hint::cold_path();
    Complex::new(
        times(factor.re, slope.re) - times(factor.im, slope.im),
        times(factor.im, slope.re) + times(factor.re, slope.im),
    )
}

#[inline(always)]
pub(super) fn add_along<F: Real>(
    sink: Option<&mut impl Planar<F>>,
    seed: Complex<F>,
    slope: Complex<F>,
) {
    if let Some(sink) = sink {
        sink.add_projected(along(seed, slope.conj()));
    }
}

/// For one argument: the derivatives of its slope by it and by its conjugate. For two: those of the
/// first slope by each, and of the second by the second.
#[inline]
pub(super) fn note_second_partials<F: Real>(
    call: Call,
    second_partials: &[Complex<F>],
    arguments: usize,
) {
    let second = |at: usize| second_partials.get(at).copied().unwrap_or_default();
    let parts = (0..=arguments).map(second).flat_map(|z| [z.re.widened(), z.im.widened()]);
    call.tape.note_second_partials(parts);
}

fn second_partials<F: Real, const N: usize>(curvature: &Curvature) -> [Complex<F>; N] {
    let parts = curvature.second_partials(2 * N);
    array::from_fn(|at| {
        Complex::new(F::from_widened(parts[2 * at]), F::from_widened(parts[2 * at + 1]))
    })
}

#[inline]
pub(super) fn make_slope_terms<F: Real>(curvature: &Curvature, slope_tangents: [Complex<F>; 2]) {
    curvature.make_terms(|[re, im]| {
        let [a, b] = slope_tangents.map(|tangent| along(Complex::new(re, im), tangent.conj()));
        [a.re, a.im, b.re, b.im]
    });
}

#[inline]
pub(super) fn add_terms<F: Real>(
    curvature: &Curvature,
    seed: Complex<F>,
    a: Option<&mut impl Planar<F>>,
    b: Option<&mut impl Planar<F>>,
) {
    let [a_re, a_im, b_re, b_im] = curvature.exchange([seed.re, seed.im]);
    a.into_iter().for_each(|a| a.add_projected(Complex::new(a_re, a_im)));
    b.into_iter().for_each(|b| b.add_projected(Complex::new(b_re, b_im)));
}

pullback! {
    Slope<F, G, A>(slopes: [Complex<F>; 1]) where [F: Real, G: Planar<F>, A: Planar<F>]
    |seed: G, a: A| {
        add_along(a.open(()), seed.in_plane(), slopes[0]);
    } forwards(second_order) {
        pushed(slopes[0], a.copied().in_plane(), second_order)
    } curved(curvature) {
        let mut a = a.open(());
        add_along(a.as_deref_mut(), seed.in_plane(), slopes[0]);
        add_terms(curvature, seed.in_plane(), a, None::<&mut ()>);
    }
}

#[inline]
fn pushed<F: Real, G: Planar<F>>(
    slope: Complex<F>,
    tangent: Complex<F>,
    second_order: SecondOrder,
) -> G {
    if let Some(curvature) = second_order {
        let [by_it, by_conjugate] = second_partials(curvature);
        make_slope_terms(
            curvature,
            [along(tangent, by_it) + along(tangent.conj(), by_conjugate), Complex::zero()],
        );
    }
    G::projected(along(tangent, slope))
}

pullback! {
    Slopes<F, G, A, B>(slopes: [Complex<F>; 2])
    where [F: Real, G: Planar<F>, A: Planar<F>, B: Planar<F>]
    |seed: G, a: A, b: B| {
        add_along(a.open(()), seed.in_plane(), slopes[0]);
        add_along(b.open(()), seed.in_plane(), slopes[1]);
    } forwards(second_order) {
        let (da, db) = (a.copied().in_plane(), b.copied().in_plane());
        if let Some(curvature) = second_order {
            let [aa, ab, bb] = second_partials(curvature);
            make_slope_terms(curvature, [along(da, aa) + along(db, ab), along(da, ab) + along(db, bb)]);
        }
        G::projected(along(da, slopes[0]) + along(db, slopes[1]))
    } curved(curvature) {
        let (mut a, mut b) = (a.open(()), b.open(()));
        add_along(a.as_deref_mut(), seed.in_plane(), slopes[0]);
        add_along(b.as_deref_mut(), seed.in_plane(), slopes[1]);
        add_terms(curvature, seed.in_plane(), a, b);
    }
}
