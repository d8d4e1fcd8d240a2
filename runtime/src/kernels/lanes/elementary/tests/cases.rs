//! Each function with its references, and the arguments to try it on.

use super::reference::{self, Long, long};
use crate::data::Real;
use crate::kernels::lanes::Lanes;
use crate::kernels::simd::Arithmetic;
use crate::kernels::testing::Random;
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, SQRT_2};

macro_rules! functions {
    ($($Name:ident: $name:ident($x:ident $(, $y:ident)?) = $reference:expr;)*) => {
        /// All take two arguments, and only `Powf` reads the second.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Function { $($Name),* }

        pub const FUNCTIONS: [Function; 8] = [$(Function::$Name),*];

        impl Function {
            pub fn scalar<F: Real>(self, [x, y]: [F; 2]) -> F {
                match self {
                    $(Self::$Name => { $(let $y = y;)? x.$name($($y)?) })*
                }
            }

            fn lanes<F: Real, S: Arithmetic<F>, const R: usize, const RELAXED: bool>(
                self,
                [x, y]: [Lanes<F, S, R>; 2],
            ) -> Lanes<F, S, R> {
                match self {
                    $(Self::$Name => { $(let $y = y;)? x.$name::<RELAXED>($($y)?) })*
                }
            }

            fn long(self, [x, y]: [f64; 2]) -> Long {
                match self {
                    $(Self::$Name => { let $x = long(x); $(let $y = long(y);)? $reference })*
                }
            }
        }
    };
}

functions! {
    Exp: exp(x) = reference::exp(x);
    ExpM1: exp_m1(x) = reference::exp_m1(x);
    Tanh: tanh(x) = reference::tanh(x);
    Ln: ln(x) = reference::ln(x);
    Ln1p: ln_1p(x) = reference::ln_1p(x);
    Sin: sin(x) = reference::sin(x, 0);
    Cos: cos(x) = reference::sin(x, 1);
    Powf: powf(x, y) = {
        reference::exp(y * reference::ln(long(x.0.abs()))) * long(x.0.signum().powf(y.0))
    };
}

impl Function {
    pub fn on_lanes<F: Real, S: Arithmetic<F>, const R: usize, const RELAXED: bool>(
        self,
        simd: S,
        arguments: &[[F; 2]],
    ) -> Vec<F> {
        let (zeros, mut values) = (Lanes::<F, S, R>::splat(simd, F::zero()), Vec::new());
        for block in arguments.chunks(R * S::LANES) {
            let operand = |n: usize| zeros.by_lane(|lane, _| block[lane.min(block.len() - 1)][n]);
            let found = self.lanes::<F, S, R, RELAXED>([operand(0), operand(1)]);
            values.extend((0..block.len()).map(|lane| found.lane(lane)));
        }
        values
    }

    /// The true value. The standard library's serves for `f32`, and at the ends of the range.
    pub fn expected<F: Real>(self, arguments: [F; 2]) -> Long {
        let arguments = arguments.map(F::widened);
        let plain = self.scalar(arguments);
        let is_huge_angle = matches!(self, Self::Sin | Self::Cos) && arguments[0].abs() > 1e10;
        let is_moderate = arguments[0].is_finite() && (1e-280..1e280).contains(&plain.abs());
        if size_of::<F>() == 4 || is_huge_angle || !is_moderate || plain.abs() == 1.0 {
            return long(plain);
        }
        self.long(arguments)
    }
}

/// Infinite unless NaNs, infinities and signs agree.
pub fn ulps<F: Real>(found: F, expected: Long) -> f64 {
    let rounded = F::from_widened(expected.0);
    if !found.is_finite() || !rounded.is_finite() {
        return if same(found, rounded) { 0.0 } else { f64::INFINITY };
    }
    if found.is_sign_negative() != rounded.is_sign_negative() {
        return f64::INFINITY;
    }
    let binade = f64::from_bits(expected.0.to_bits() & f64::INFINITY.to_bits());
    let ulp = binade.max(F::min_positive_value().widened()) * F::epsilon().widened();
    (found.widened() - expected.0 - expected.1).abs() / ulp
}

pub fn same<F: Real>(a: F, b: F) -> bool {
    a.widened().to_bits() == b.widened().to_bits() || a.is_nan() && b.is_nan()
}

/// Both signs and the neighbours of each value at which something changes.
pub fn edges<F: Real>(function: Function) -> Vec<[F; 2]> {
    let (least, integral) = (F::zero().next_up(), F::epsilon().recip());
    let limits = [least, F::min_positive_value(), F::epsilon(), integral, F::max_value()];
    let basic = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN].map(F::from_widened);
    let basic = basic.into_iter().chain(limits);
    let around = |x: F| [x, x.next_up(), x.next_down()].into_iter().flat_map(|x| [x, -x]);
    if function == Function::Powf {
        let values = Vec::from_iter(basic.flat_map(around));
        return values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y])).collect();
    }
    let ranges = [20.0, 40.0, 80.0, 87.3, 89.0, 104.0, 708.3, 710.0, 746.0, 65_536.0, 1e9];
    let reductions = [SQRT_2, FRAC_1_SQRT_2, 63.0 / 64.0, LN_2 / 16.0, FRAC_PI_4];
    // These multiples are unusually close to a float.
    let turns = [1.0, 2.0, 29.0, 161.0, 204_551.0].map(|turns| turns * FRAC_PI_2);
    (basic.chain(limits.map(F::ln)).chain([least.ln() - F::LN_2()]))
        .chain(ranges.into_iter().chain(reductions).chain(turns).map(F::from_widened))
        .flat_map(around)
        .map(|x| [x, x])
        .collect()
}

/// Uniform on several scales, around 1, over exponents and over bit patterns, in runs of 64.
pub fn samples<F: Real>(function: Function, random: &mut Random, count: usize) -> Vec<[F; 2]> {
    let sample = |at: usize| {
        let (uniform, kind) = (random.signed(), at / 64 % 12);
        let x = match kind {
            0 if size_of::<F>() == 4 => f32::from_bits(random.bits() as u32).into(),
            0 => f64::from_bits(random.bits()),
            1 => uniform * 2_f64.powi(random.below(100) as i32 - 68),
            2 => 1.0 + uniform * 2_f64.powi(-(random.below(24) as i32)),
            3 => 1.0 + uniform / 10.0,
            4 => (uniform * 30_000.0).round() * FRAC_PI_2,
            _ => uniform * [0.1, 0.5, 1.0, 3.0, 20.0, 110.0, 750.0][kind - 5],
        };
        let is_signed =
            kind == 0 || kind == 8 || !matches!(function, Function::Ln | Function::Powf);
        let x = if is_signed { x } else { x.abs() };
        let y = random.signed() * [1.0, 10.0, 135.0][random.below(3)] / x.abs().ln();
        [x, if kind == 8 { y.round() } else { y }].map(F::from_widened)
    };
    (0..count).map(sample).collect()
}
