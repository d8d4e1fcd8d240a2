//! Samples of a function along a line.
//!
//! Steps are powers of two, which add to an input all but exactly. They form a ladder, and a *rung*
//! is the exponent of one.

use super::options::Options;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// The rungs on which noise is measured.
pub const WINDOW: i32 = 4;

/// What five samples, a step apart, say.
#[derive(Clone, Copy)]
pub struct Stencil {
    pub step: f64,
    /// Accurate to the fourth order.
    pub slope: f64,
    /// The change of slope at a kink. It falls with the cube of the step on a smooth curve.
    pub bend: f64,
    /// The largest change in the output.
    pub range: f64,
}

pub struct Ladder<'a> {
    /// The change in each output after a step.
    change: &'a mut dyn FnMut(f64) -> Vec<f64>,
    samples: BTreeMap<u64, Vec<f64>>,
    pub options: Options,
    pub epsilon: f64,
    pub bottom: i32,
    /// Rungs that keep the sign of an input, if it is so small that the usual ones would not.
    pub short: Option<(i32, i32)>,
    pub usual: i32,
    pub top: i32,
}

impl<'a> Ladder<'a> {
    /// `size` is that of the input, and `least` stands in for it if it is zero.
    pub fn new(
        change: &'a mut dyn FnMut(f64) -> Vec<f64>,
        options: Options,
        epsilon: f64,
        [size, least]: [f64; 2],
    ) -> Self {
        let rung = |step: f64| step.max(f64::MIN_POSITIVE).log2().floor() as i32;
        let usual = rung(epsilon.cbrt() * size.max(1.0));
        let is_small = size > 0.0 && size < 1.0 && rung(size / 4.0) < usual + WINDOW + 2;
        Ladder {
            change,
            samples: BTreeMap::new(),
            options,
            epsilon,
            bottom: rung(epsilon.max(1e-12) * if size > 0.0 { size } else { least }),
            short: is_small.then(|| (rung(epsilon.cbrt() * size), rung(size / 4.0))),
            usual,
            top: rung(size.max(1.0) / 4.0).max(usual),
        }
    }

    pub fn relative(&self) -> f64 {
        self.options.relative.unwrap_or(self.epsilon.sqrt().max(1e-6))
    }

    pub fn stencil(&mut self, row: usize, step: f64) -> Stencil {
        let Ladder { change, samples, .. } = self;
        let changes = [-2.0, -1.0, 1.0, 2.0].map(|steps| {
            let step = steps * step;
            samples.entry(step.to_bits()).or_insert_with(|| change(step))[row]
        });
        let [far_left, left, right, far_right] = changes;
        Stencil {
            step,
            slope: (8.0 * (right - left) - (far_right - far_left)) / (12.0 * step),
            bend: (4.0 * (right + left) - (far_right + far_left)) / (2.0 * step),
            range: changes.map(f64::abs).into_iter().max_by(f64::total_cmp).unwrap_or(0.0),
        }
    }
}

pub fn length(rung: i32) -> f64 {
    f64::from(rung).exp2()
}
