//! Pullbacks of functions of complex numbers, from their slopes.
//!
//! A slope is the complex derivative, and an adjoint goes back multiplied by its conjugate. A real
//! result counts as the real part of a function with that slope.

use crate::data::wide::{Wide, WideComplex, is_moderate};
use crate::data::zeros::times;
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Kink, SecondOrder, SecondPartials, note_second_partials};
use crate::linear::twins::call::Call;
use crate::tape::aside::rarely;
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
pub(super) fn note(
    call: Call,
    second_partials: &[WideComplex],
    arguments: usize,
    kink: Option<Kink>,
) {
    let mut parts = [[Wide::default(); 2]; 3];
    parts.iter_mut().zip(second_partials).for_each(|(parts, z)| *parts = [z.re, z.im]);
    let count = 2 * (arguments + 1);
    note_second_partials(call.tape, &parts.as_flattened()[..count], count, kink);
}

#[inline(always)]
pub(super) fn widened<F: Real>(z: Complex<F>) -> Complex<f64> {
    Complex::new(z.re.widened(), z.im.widened())
}

/// The term for a slope that has this tangent.
#[inline(always)]
pub(super) fn term<F: Real>(seed: Complex<F>, tangent: Complex<f64>) -> Complex<F> {
    let Complex { re, im } = along(widened(seed), tangent.conj());
    Complex::new(F::from_widened(re), F::from_widened(im))
}

#[inline(always)]
pub(super) fn are_moderate(all: &[Complex<f64>]) -> bool {
    all.iter().fold(true, |so_far, z| so_far & is_moderate(z.re.abs() + z.im.abs()))
}

#[inline(always)]
pub(super) fn make_terms<F: Real>(
    curvature: &Curvature,
    terms: impl FnOnce(Complex<F>) -> [Complex<F>; 2],
) {
    curvature.make_terms(|[re, im]| {
        let [a, b] = terms(Complex::new(re, im));
        [a.re, a.im, b.re, b.im]
    });
}

/// The term of the argument `at`, whose slope moves by `u` and `v` times two of the second partials.
#[inline]
fn noted_term<F: Real>(
    noted: SecondPartials,
    at: usize,
    seed: Complex<F>,
    [u, v]: [Complex<F>; 2],
) -> Complex<F> {
    if let Some(&[a, b, c, d]) = noted.plain().map(|all| &all[2 * at..][..4]) {
        let all @ [u, v, by_u, by_v] =
            [widened(u), widened(v), Complex::new(a, b), Complex::new(c, d)];
        if are_moderate(&all) {
            return term(seed, u * by_u + v * by_v);
        }
    }
    rarely(move || {
        let second = |at: usize| WideComplex { re: noted.wide(2 * at), im: noted.wide(2 * at + 1) };
        ((second(at) * u + second(at + 1) * v).conj() * seed).narrowed()
    })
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
        let (mut a, mut seed) = (a.open(()), seed.in_plane());
        add_terms(curvature, seed, a.as_deref_mut(), None::<&mut ()>);
        if let Some(pieces) = curvature.pieces() {
            let terms;
            (seed.re, terms) = rarely(move || pieces.pulled(seed.re, [F::lazy_zero(); 2]));
            a.iter_mut().for_each(|a| a.add_projected(Complex::new(terms[0], terms[1])));
        }
        add_along(a, seed, slopes[0]);
    }
}

/// Only a real result has a kink, whose inputs are the two parts of the argument.
#[inline]
fn pushed<F: Real, G: Planar<F>>(
    slope: Complex<F>,
    tangent: Complex<F>,
    second_order: SecondOrder,
) -> G {
    let mut result = along(tangent, slope);
    if let Some(curvature) = second_order {
        let noted = curvature.second_partials(4);
        make_terms(curvature, |seed| {
            [noted_term(noted, 0, seed, [tangent, tangent.conj()]), Complex::zero()]
        });
        if let Some(pieces) = curvature.pieces() {
            result.re = rarely(move || {
                pieces.pushed(|| noted.kinks(), &[tangent.re, tangent.im], result.re)
            });
        }
    }
    G::projected(result)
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
            let noted = curvature.second_partials(6);
            make_terms(curvature, |seed| [0, 1].map(|at| noted_term(noted, at, seed, [da, db])));
        }
        G::projected(along(da, slopes[0]) + along(db, slopes[1]))
    } curved(curvature) {
        let (mut a, mut b) = (a.open(()), b.open(()));
        add_along(a.as_deref_mut(), seed.in_plane(), slopes[0]);
        add_along(b.as_deref_mut(), seed.in_plane(), slopes[1]);
        add_terms(curvature, seed.in_plane(), a, b);
    }
}
