//! The second derivative of each function of floats and of complex numbers, against differences of
//! its gradient.

use num_complex::Complex64;
use pullback::prelude::*;

fn assert_modes(
    grad: fn(&[f64]) -> Vec<f64>,
    jvp: fn(&[f64], &[f64]) -> (f64, f64),
    hvp: fn(&[f64], &[f64]) -> Vec<f64>,
) {
    const STEP: f64 = 1e-6;
    for point in [[0.3, 0.7, 1.6, 0.45], [0.8, 0.25, 2.3, -0.6]] {
        for column in 0..4 {
            let unit: [f64; 4] = std::array::from_fn(|at| f64::from(at == column));
            approx::assert_relative_eq!(
                jvp(&point, &unit).1,
                grad(&point)[column],
                epsilon = 1e-12,
                max_relative = 1e-12
            );
            let [above, below] =
                [STEP, -STEP].map(|step| grad(&[0, 1, 2, 3].map(|at| point[at] + step * unit[at])));
            for (row, found) in hvp(&point, &unit).into_iter().enumerate() {
                let expected = (above[row] - below[row]) / (2.0 * STEP);
                approx::assert_relative_eq!(found, expected, epsilon = 1e-6, max_relative = 1e-6);
            }
        }
    }
}

/// Each result is squared, so that a wrong slope shows as well.
macro_rules! tests {
    ($($name:ident: |$x:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(order = 2)]
            fn program($x: &[f64]) -> f64 {
                let value: f64 = $body;
                value * value
            }
            assert_modes(program::grad, program::jvp, program::hvp);
        }
    )*};
}

#[differentiable(order = 2)]
fn complex(x: &[f64]) -> (Complex64, Complex64) {
    (Complex64::new(x[0], x[1]), Complex64::new(x[2], x[3]))
}

#[differentiable(order = 2)]
fn parts(z: Complex64) -> f64 {
    z.re + 0.7 * z.im
}

tests! {
    roots: |x| x[0].recip() + x[1].sqrt() + x[3].cbrt() + x[2].powf(x[3]) + x[0].powi(3) + x[3].powi(-2) + x[1].powi(1) + x[1].powi(0);
    operators: |x| x[0] * x[1] / x[2] + 2.0 / x[3] - x[2] % x[1] + x[0].mul_add(x[1], x[2]) + x[1].hypot(x[3]);
    assignments: |x| { let mut y = x[0]; y *= x[1]; y /= x[2]; y *= y; y -= x[3]; -y };
    exponentials: |x| x[0].exp() + x[1].exp2() + x[3].exp_m1() + x[2].ln() + x[3].ln_1p() + x[0].log2() + x[1].log10() + x[1].log(x[2]);
    trigonometry: |x| x[0].sin() + x[1].cos() + x[2].tan() / 99.0 + x[0].asin() + x[3].acos() + x[2].atan() + x[3].atan2(x[1]) + x[2].sin_cos().0 * x[3].sin_cos().1;
    hyperbolics: |x| x[0].sinh() + x[1].cosh() + x[2].tanh() + x[3].asinh() + x[2].acosh() + x[0].atanh();
    pieces: |x| x[3].abs() + x[0].max(x[1]) + x[2].clamp(-x[0], x[1]) + x[2].fract() + x[0].midpoint(x[3]) + x[2].floor();
    complex_operators: |x| { let (mut z, w) = complex(x); z *= w; z /= w + 1.0; parts(z * w + z / w - x[0] / w + w * x[1] + z / x[2] - z.conj() + -w) };
    complex_measures: |x| { let (z, w) = complex(x); let (r, angle) = w.to_polar(); z.norm() + w.norm_sqr() + z.arg() + w.l1_norm() + r * angle };
    complex_polar: |x| parts(Complex64::from_polar(x[0], x[1]) + Complex64::cis(x[2]));
    complex_inverses: |x| { let (z, w) = complex(x); parts(z.scale(x[2]) + z.unscale(x[3]) + z.inv() + w.finv() + z.fdiv(w)) };
    complex_powers: |x| { let (z, w) = complex(x); parts(z.sqrt() + w.cbrt() + z.powu(3) + w.powi(-2) + z.powf(x[3]) + z.powc(w)) };
    complex_exponentials: |x| { let (z, w) = complex(x); parts(z.exp() + w.exp2() + z.expf(x[2]) + z.ln() + w.log2() + z.log10() + z.log(x[2])) };
    complex_trigonometry: |x| { let (z, w) = complex(x); parts(z.sin() + w.cos() + z.tan() + z.asin() + w.acos() + w.atan()) };
    complex_hyperbolics: |x| { let (z, w) = complex(x); parts(z.sinh() + w.cosh() + z.tanh() + z.asinh() + w.acosh() + w.atanh()) };
}
