//! Samples of a function along a line.
//!
//! Steps are powers of two, which add to an input all but exactly. They form a ladder, and a *rung*
//! is the exponent of one. No sample changes the sign of an input, which may be a tolerance or a
//! length. A step that would is taken to one side only.

use super::directions::{Direction, Room};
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
    /// The step that was asked for.
    pub nominal: f64,
    /// That of central differences with as much noise.
    pub step: f64,
    /// Accurate to the fourth order.
    pub slope: f64,
    /// The change of slope at a kink. It falls with the cube of the step on a smooth curve.
    pub slope_change: f64,
    /// The second derivative.
    pub curvature: f64,
    /// The largest change in the output.
    pub range: f64,
}

pub struct Ladder<'a> {
    /// The change in each output after a step.
    change: &'a mut dyn FnMut(f64) -> Vec<f64>,
    samples: BTreeMap<u64, Vec<f64>>,
    room: Room,
    pub options: Options,
    pub epsilon: f64,
    pub bottom: i32,
    /// Rungs on the scale of an input, if it is so small that the usual ones reach past zero.
    pub short: Option<(i32, i32)>,
    pub usual: i32,
    pub top: i32,
}

impl<'a> Ladder<'a> {
    /// `least` stands in for the size of the inputs if that is zero.
    pub fn new(
        change: &'a mut dyn FnMut(f64) -> Vec<f64>,
        options: Options,
        epsilon: f64,
        &Direction { size, room, .. }: &Direction,
        least: f64,
    ) -> Self {
        let rung = |step: f64| step.max(f64::MIN_POSITIVE).log2().floor() as i32;
        let longest = room.longest_step();
        let usual = rung((epsilon.cbrt() * size.max(1.0)).min(longest));
        let is_small = size > 0.0 && size < 1.0 && rung(size / 4.0) < usual + WINDOW + 2;
        Ladder {
            change,
            samples: BTreeMap::new(),
            room,
            options,
            epsilon,
            bottom: rung(epsilon.max(1e-12) * if size > 0.0 { size } else { least }),
            short: is_small.then(|| (rung(epsilon.cbrt() * size), rung(size / 4.0))),
            usual,
            top: rung((size.max(1.0) / 4.0).min(longest)).max(usual),
        }
    }

    pub fn relative(&self) -> f64 {
        self.options.relative.unwrap_or(self.epsilon.sqrt().max(1e-6))
    }

    /// The change in one output after a step.
    pub fn sample(&mut self, row: usize, step: f64) -> f64 {
        let Ladder { change, samples, .. } = self;
        samples.entry(step.to_bits()).or_insert_with(|| change(step))[row]
    }

    /// The sides on which twice this step keeps all signs.
    pub fn sides(&self, step: f64) -> impl Iterator<Item = f64> + use<> {
        let sides = [(-1.0, self.room.behind), (1.0, self.room.ahead)];
        sides.into_iter().filter(move |&(_, room)| 2.0 * step < room).map(|(side, _)| side)
    }

    pub fn stencil(&mut self, row: usize, nominal: f64) -> Stencil {
        let step = nominal.min(self.room.longest_step());
        match self.sides(step).count() {
            2 => self.central(row, step),
            _ => self.one_sided(row, step),
        }
    }

    fn central(&mut self, row: usize, step: f64) -> Stencil {
        let changes = [-2.0, -1.0, 1.0, 2.0].map(|steps| self.sample(row, steps * step));
        let [far_left, left, right, far_right] = changes;
        Stencil {
            nominal: step,
            step,
            slope: (8.0 * (right - left) - (far_right - far_left)) / (12.0 * step),
            slope_change: (4.0 * (right + left) - (far_right + far_left)) / (2.0 * step),
            curvature: (right + left) / step / step,
            range: largest(changes),
        }
    }

    /// It reaches as far as the central one does.
    fn one_sided(&mut self, row: usize, step: f64) -> Stencil {
        let gap = if self.room.ahead > self.room.behind { step / 2.0 } else { -step / 2.0 };
        let changes @ [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|gaps| self.sample(row, gaps * gap));
        Stencil {
            nominal: step,
            step: step / 8.0,
            slope: (48.0 * a - 36.0 * b + 16.0 * c - 3.0 * d) / (12.0 * gap),
            slope_change: (4.0 * (a + c) - 6.0 * b - d) / (step / 4.0),
            curvature: (b - 2.0 * a) / gap / gap,
            range: largest(changes),
        }
    }
}

impl Room {
    fn longest_step(self) -> f64 {
        self.ahead.max(self.behind) / 4.0
    }
}

fn largest(changes: [f64; 4]) -> f64 {
    changes.map(f64::abs).into_iter().max_by(f64::total_cmp).unwrap_or(0.0)
}

pub fn length(rung: i32) -> f64 {
    f64::from(rung).exp2()
}
