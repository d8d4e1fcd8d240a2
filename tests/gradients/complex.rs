//! Complex numbers: every method and every form of operator.

use crate::support::match_differences;
use approx::assert_relative_eq;
use num_complex::{Complex, Complex32, Complex64};
use pullback::prelude::*;
use pullback::{Real, flatten, step};

#[differentiable]
fn pair(x: &[f64]) -> (Complex64, Complex64) {
    (Complex::new(x[0], x[1]), Complex { re: x[2], im: x[3] })
}

#[differentiable]
fn parts(all: &[Complex64]) -> Vec<f64> {
    let mut parts = Vec::new();
    for &Complex { re, im } in all {
        parts.push(re);
        parts.push(im);
    }
    parts
}

#[differentiable]
fn real_results(x: &[f64]) -> Vec<f64> {
    let z = pair(x).0;
    let (r, angle) = z.to_polar();
    vec![z.norm(), z.norm_sqr(), z.l1_norm(), z.arg(), r, angle, Complex64::norm(z)]
}

#[differentiable]
fn constructors(x: &[f64]) -> Vec<f64> {
    let (mut z, w) = pair(x);
    z.im = w.re;
    z.re *= x[4];
    let polar = Complex::from_polar(z.re, z.im);
    parts(&[polar, Complex::cis(x[5]), Complex64::from(x[0]), x[1].into(), Complex::conj(&w)])
}

#[differentiable]
fn powers(x: &[f64]) -> Vec<f64> {
    let (z, w) = pair(x);
    let whole = [z.powi(3), z.powi(-2), z.powi(0), z.powu(4), z.inv(), z.finv(), z.fdiv(w)];
    let others = [z.sqrt(), z.cbrt(), z.powf(x[4]), z.powc(w), z.scale(x[4]), z.unscale(x[5])];
    [parts(&whole), parts(&others)].concat()
}

#[differentiable]
fn exponentials(x: &[f64]) -> Vec<f64> {
    let (z, base) = (pair(x).0, x[4] + 3.0);
    parts(&[Complex64::exp(z), z.exp2(), z.expf(base), z.ln(), z.log(base), z.log2(), z.log10()])
}

#[differentiable]
fn circular_and_hyperbolic(x: &[f64]) -> Vec<f64> {
    let z = &pair(x).0;
    let circular = [z.sin(), z.cos(), z.tan(), z.asin(), z.acos(), z.atan()];
    let hyperbolic = [z.sinh(), z.cosh(), z.tanh(), z.asinh(), z.acosh(), z.atanh()];
    [parts(&circular), parts(&hyperbolic)].concat()
}

#[differentiable]
fn along_branch_cuts(x: &[f64]) -> Vec<f64> {
    let (z, w) = (Complex::new(3.0 * x[0], 0.0), Complex::new(3.0 * x[1], -0.0));
    let (u, v) = (Complex::new(0.0, z.re), Complex::new(-0.0, w.re));
    parts(&[z.asin(), w.asin(), z.acos(), z.acosh(), w.acosh(), u.asinh(), v.asinh(), w.sqrt()])
}

#[differentiable]
fn operators(x: &[f64]) -> Vec<f64> {
    let ((z, w), t) = (pair(x), x[4]);
    let both = [z + w, z - &w, &z * w, &z / &w, w % z, -z, -&w, z * z];
    let mixed = [z + t, &z - t, z * &t, &z / &t, z % t, t + z, &t - z, t * &z, &t / &z, 2.0 / z];
    [parts(&both), parts(&mixed)].concat()
}

#[differentiable]
fn assignments(x: &[f64]) -> Vec<f64> {
    let (z, w) = pair(x);
    let mut all = [z; 10];
    all[0] += w;
    all[1] -= &w;
    all[2] *= w;
    all[3] /= &w;
    all[4] %= w;
    all[5] += x[4];
    all[6] -= &x[4];
    all[7] *= x[4];
    all[8] /= &x[4];
    all[9] %= x[4];
    parts(&all)
}

#[differentiable]
fn totals(x: &[f64]) -> Vec<f64> {
    let all: Vec<Complex64> = x.chunks(2).map(|p| Complex::new(p[0], p[1])).collect();
    let mut dot = Complex::new(0.0, 0.0);
    for i in 0..all.len() {
        dot += all[i] * x[i];
    }
    parts(&[all.iter().sum(), all.iter().product(), all.iter().map(|z| z * z).sum(), dot])
}

match_differences!(
    real_results,
    constructors,
    powers,
    exponentials,
    circular_and_hyperbolic,
    along_branch_cuts,
    operators,
    assignments,
    totals,
);

#[differentiable]
fn power<T: Real>(z: Complex<T>, gain: T) -> T {
    (z * gain + Complex::new(gain, gain)).norm_sqr()
}

#[test]
fn any_precision_checks_flattens_and_steps() {
    let mut z = Complex32::new(1.0, 2.0);
    let (dz, gain) = power::grad(z, 1.0);
    assert_eq!((dz, gain), (Complex::new(4.0, 6.0), 26.0));
    assert!(power::check(Complex64::new(1.0, 2.0), 0.5).passed());
    step(&mut z, -0.5, &dz);
    let mut floats = [0.0; 2];
    flatten(&z, &mut floats);
    assert_eq!(floats, [-1.0, -1.0]);
}

#[differentiable]
fn at_the_origin(z: Complex64) -> f64 {
    let unused = [z.sqrt(), z.ln(), z.inv(), z];
    z.norm() + z.arg() + z.powf(2.5).re + unused[3].im
}

#[test]
fn kinks_and_unused_poles_give_zero() {
    assert_eq!(at_the_origin::grad(Complex::ZERO), Complex::I);
}

#[differentiable]
fn far_out(a: Complex64, b: Complex64, c: Complex64) -> f64 {
    a.tanh().re + b.ln().re + c.asinh().re
}

#[test]
fn tails_are_accurate() {
    let (a, b, c) = far_out::grad(40.0.into(), 1e-200.into(), 1e200.into());
    assert_relative_eq!(a.re / (4.0 * (-80.0_f64).exp()), 1.0, max_relative = 1e-14);
    assert_relative_eq!(b.re, 1e200, max_relative = 1e-14);
    assert_relative_eq!(c.re * 1e200, 1.0, max_relative = 1e-14);
}

type Phasor = Complex<f64>;

#[derive(Differentiable)]
struct Parts {
    real: f64,
    imaginary: f64,
}

#[differentiable]
fn through_an_alias(parts: &Parts) -> f64 {
    let z = Phasor::new(parts.real, parts.imaginary);
    (z * z).im
}

#[test]
fn a_constructor_is_found_by_its_type() {
    let gradient = through_an_alias::grad(&Parts { real: 3.0, imaginary: 5.0 });
    assert_eq!((gradient.real, gradient.imaginary), (10.0, 6.0));
}
