//! Estimates the slopes of a function along a line, with their errors.
//!
//! A longer step has less rounding noise, so an estimate climbs the ladder for as long as noise
//! explains how the samples depart from a smooth curve. The slope that is claimed decides how hard
//! to look, but is never held against each rung in the hope that one agrees.

use super::directions::finite_size;
use super::ladder::{Ladder, Stencil, WINDOW, length};
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// The bound on an estimate's error, in units of noise over step.
const MARGIN: f64 = 4.0;

/// One output of the function.
#[derive(Clone, Copy)]
pub struct Output {
    pub value: f64,
    /// Of what it is computed from, which its rounding noise is proportional to.
    pub size: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub slope: f64,
    pub tolerance: f64,
    pub finding: Finding,
}

impl Estimate {
    pub fn admits(&self, claimed: f64) -> bool {
        let error = (claimed - self.slope).abs();
        error.is_finite() && error <= self.tolerance
    }
}

/// What the samples say of an entry that fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Smooth,
    /// By how much the slope changes.
    Kink(f64),
    Jump,
    Noise,
    LongStep,
}

/// Where a climb ended.
#[derive(Clone, Copy)]
struct Reached {
    stencil: Stencil,
    /// Of the output.
    noise: f64,
    is_smooth: bool,
}

impl Reached {
    fn error(&self) -> f64 {
        MARGIN * self.noise / self.stencil.step
    }
}

impl Ladder<'_> {
    /// The slope of the output in this `row`, to compare with the one that is `claimed`.
    pub fn estimate(&mut self, row: usize, output: Output, claimed: f64) -> Estimate {
        let mut line = Line { ladder: self, row, output, claimed };
        let Some(step) = line.ladder.options.step else {
            return line.quick().unwrap_or_else(|| match line.thorough().0 {
                estimate if estimate.admits(claimed) => estimate,
                estimate => line.at_exact_fit().unwrap_or(estimate),
            });
        };
        let mut estimate = line.at_step(step);
        if !estimate.admits(claimed) {
            let (best, noise) = line.thorough();
            estimate.finding = match best.finding {
                Finding::Kink(_) | Finding::Jump => best.finding,
                _ if (claimed - estimate.slope).abs() <= MARGIN * noise / step => Finding::Noise,
                _ if best.admits(claimed) => Finding::LongStep,
                _ => Finding::Smooth,
            };
        }
        estimate
    }
}

/// A ladder, for one output.
struct Line<'l, 'a> {
    ladder: &'l mut Ladder<'a>,
    row: usize,
    output: Output,
    claimed: f64,
}

impl Line<'_, '_> {
    fn at_step(&mut self, step: f64) -> Estimate {
        let mut stencil = self.stencil(step);
        let noise = self.least_noise(stencil);
        // Or a step that is too short would let anything pass.
        stencil.step =
            stencil.step.max(length(self.ladder.short.map_or(self.ladder.usual, |it| it.0)));
        self.judged(Reached { stencil, noise, is_smooth: true })
    }

    /// An estimate that bears out the claim, from the steps that suit most functions.
    fn quick(&mut self) -> Option<Estimate> {
        if let Some((start, top)) = self.ladder.short {
            // No change at all says only that the step was lost in rounding.
            if self.stencil(length(start)).range != 0.0 {
                let reached = self.settle(start, top, true);
                let estimate = Some(self.judged(reached)).filter(|it| it.admits(self.claimed))?;
                if reached.is_smooth && self.is_sharp(reached.stencil, reached.noise) {
                    return Some(estimate);
                }
            }
        }
        let Ladder { usual, top, .. } = *self.ladder;
        // Most of a sparse Jacobian, which no climb would make sharp.
        let is_zero = self.claimed == 0.0 && self.stencil(length(usual)).range == 0.0;
        let reached = self.settle(usual, if is_zero { usual } else { top }, true);
        Some(self.judged(reached)).filter(|it| reached.is_smooth && it.admits(self.claimed))
    }

    /// An estimate from the whole ladder, and the noise of the output.
    fn thorough(&mut self) -> (Estimate, f64) {
        let reached = self.settle(self.ladder.bottom, self.ladder.top, false);
        // A kink that no step gets clear of would widen the tolerance to both of its slopes.
        let is_close =
            |it: &Stencil| !reached.is_smooth || it.slope_change.abs() < 8.0 * reached.error();
        let (used, finding) = match self.kink().filter(is_close) {
            Some(stencil) => {
                let noise = self.least_noise(stencil);
                (Reached { stencil, noise, is_smooth: false }, Finding::Kink(stencil.slope_change))
            }
            None if !reached.is_smooth => (reached, Finding::Jump),
            None if (self.claimed - reached.stencil.slope).abs() <= 4.0 * reached.error() => {
                (reached, Finding::Noise)
            }
            None => (reached, Finding::Smooth),
        };
        let mut estimate = Estimate { finding, ..self.judged(used) };
        // As for `x * x.abs()` at zero, where it is on its way to nothing.
        if self.stencil(used.stencil.nominal / 2.0).slope.abs() < 0.75 * estimate.slope.abs() {
            estimate.tolerance += estimate.slope.abs();
        }
        (estimate, reached.noise)
    }

    /// An estimate that bears out the claim, where a sum of squares is all but zero. The noise of
    /// each square grows with the step, so that of the slope is the same on every rung.
    fn at_exact_fit(&mut self) -> Option<Estimate> {
        let Ladder { bottom, usual, .. } = *self.ladder;
        let Stencil { curvature, nominal, .. } = self.stencil(length(usual));
        (self.output.value.abs() < curvature.abs() * nominal * nominal).then_some(())?;
        let is_parabola =
            |rung: &i32| (self.stencil(length(*rung)).curvature / curvature - 1.0).abs() < 0.125;
        // The shortest steps that see the parabola have the least error of any other kind.
        let lowest = (bottom..usual).rev().take_while(is_parabola).last()?;
        let highest = Some(lowest + WINDOW * 3 / 2).filter(|&rung| rung <= usual)?;
        let stencil = self.stencil(length(highest));
        let gaps = (lowest..highest).map(|rung| self.stencil(length(rung)).slope - stencil.slope);
        let scatter = gaps.map(f64::abs).fold(0.0, f64::max);
        let noise = self.least_noise(stencil).max(scatter * stencil.step);
        Some(self.judged(Reached { stencil, noise, is_smooth: true }))
            .filter(|it| it.admits(self.claimed))
    }

    /// The stencil of the usual step, if much shorter ones see the same change of slope.
    fn kink(&mut self) -> Option<Stencil> {
        let usual = self.ladder.usual;
        let stencil = self.stencil(length(usual));
        let persists = |rung| {
            (self.stencil(length(rung)).slope_change - stencil.slope_change).abs()
                < stencil.slope_change.abs() / 8.0
        };
        (usual - 6..usual).all(persists).then_some(stencil)
    }

    /// Climbs, and where that ends, asks whether the function is noisier than its size suggests.
    /// Noise stays level as the step grows, while the effect of a kink or a curve grows with it.
    fn settle(&mut self, start: i32, top: i32, until_sharp: bool) -> Reached {
        let mut end = self.climb(start, top, 0.0, until_sharp);
        let mut reached = self.reached(end.max(start), 0.0, end >= start);
        while !(until_sharp && reached.is_smooth && self.is_sharp(reached.stencil, reached.noise)) {
            // A few rungs may be quiet by chance, so a thorough search tries more of them too.
            let widths = [WINDOW, 2 * WINDOW].into_iter().take(if until_sharp { 1 } else { 2 });
            let plateau = widths.filter(|width| end + width * 3 / 2 <= top).find_map(|width| {
                let wobbles = (end + 1..=end + width).map(|rung| self.wobble(rung, start));
                let (noise, level) = (3.0 * wobbles.fold(0.0, f64::max), end + width * 3 / 2);
                (self.climb(end + 1, level, noise, false) == level).then_some((noise, level))
            });
            let Some((noise, level)) = plateau else { break };
            end = self.climb(level, top, noise, until_sharp).max(level);
            let further = self.reached(end, noise, true);
            if !self.is_rounding(further, reached) || self.is_narrow_piece(further, reached) {
                break;
            }
            reached = further;
        }
        reached
    }

    /// A jump is level too, and so are many kinks together. Both are large beside the output.
    fn is_rounding(&self, noisy: Reached, quiet: Reached) -> bool {
        let size = finite_size(self.output.value).max(noisy.stencil.range);
        let is_borne_out = quiet.is_smooth
            && quiet.stencil.range != 0.0
            && quiet.error() < noisy.error()
            && self.judged(quiet).admits(self.claimed);
        // Far past a small input, a logarithm is level too, and has no slope that stands out.
        let is_past_scale = noisy.stencil.step < noisy.stencil.nominal
            && noisy.stencil.slope.abs() < 8.0 * noisy.error()
            && quiet.stencil.slope.abs() > 8.0 * quiet.error();
        // That of `f64` leaves room for a part that is computed in `f32`.
        let epsilon =
            if is_borne_out || is_past_scale { f64::EPSILON } else { self.ladder.epsilon };
        noisy.noise <= (epsilon.cbrt() * size).max(self.floor())
    }

    /// Kinks that lie close on both sides, as near ties do, are level too. But rounding would give
    /// short steps the slope that they have here everywhere, and past the kinks they have the long one.
    fn is_narrow_piece(&mut self, noisy: Reached, quiet: Reached) -> bool {
        let (long, short) = (noisy.stencil, quiet.stencil);
        let gap = (short.step / 4.0).max(length(self.ladder.bottom));
        quiet.is_smooth
            && self.judged(quiet).admits(self.claimed)
            && !self.judged(quiet).admits(long.slope)
            && !self.judged(noisy).admits(self.claimed)
            && self.ladder.sides(long.nominal).all(|side| {
                let [near, far] = [0.0, gap]
                    .map(|more| self.ladder.sample(self.row, side * (long.nominal + more)));
                let slope = side * (far - near) / gap;
                (slope - long.slope).abs() < (short.slope - long.slope).abs() / 8.0
            })
    }

    fn reached(&mut self, rung: i32, noise: f64, is_smooth: bool) -> Reached {
        let stencil = self.stencil(length(rung));
        Reached { stencil, noise: noise.max(self.least_noise(stencil)), is_smooth }
    }

    /// The last rung up to which noise explains the wobble, or the one below `start`.
    fn climb(&mut self, start: i32, top: i32, noise: f64, until_sharp: bool) -> i32 {
        let mut last_error = f64::INFINITY;
        for rung in start..=top {
            let stencil = self.stencil(length(rung));
            let allowed = noise.max(self.least_noise(stencil));
            let is_smooth = self.wobble(rung, start) <= allowed;
            // Far up a parabola, the samples grow faster than the step, and their noise with them.
            if !is_smooth || allowed / stencil.nominal > 1.5 * last_error {
                return rung - 1;
            }
            last_error = allowed / stencil.nominal;
            if until_sharp && self.is_sharp(stencil, noise) {
                return rung;
            }
        }
        top
    }

    /// How far the samples of a rung are from a smooth curve, on the scale of their noise.
    fn wobble(&mut self, rung: i32, start: i32) -> f64 {
        let stencil = self.stencil(length(rung));
        let below = self.stencil(length((rung - 1).max(start)));
        let wobble =
            (stencil.slope_change.abs() / 4.0).max((stencil.slope - below.slope).abs() / 2.0);
        if stencil.slope.is_finite() { wobble * stencil.step } else { f64::NAN }
    }

    fn is_sharp(&self, stencil: Stencil, noise: f64) -> bool {
        let error = MARGIN * noise.max(self.least_noise(stencil)) / stencil.step;
        error < self.ladder.relative() * stencil.slope.abs()
    }

    fn least_noise(&self, stencil: Stencil) -> f64 {
        self.ladder.epsilon * self.output.size.max(finite_size(stencil.range))
    }

    /// What is lost beside terms of about one, as in `(1.0 + x).ln()`, whatever is left of them.
    fn floor(&self) -> f64 {
        (64.0 * self.ladder.epsilon).min(self.ladder.epsilon.sqrt())
    }

    fn judged(&self, reached: Reached) -> Estimate {
        let Stencil { slope, range, .. } = reached.stencil;
        let noise = reached.error() + if range == 0.0 { self.floor() } else { 0.0 };
        let absolute = self.ladder.options.absolute.unwrap_or(noise);
        let tolerance = absolute + self.ladder.relative() * slope.abs();
        Estimate { slope, tolerance, finding: Finding::Smooth }
    }

    fn stencil(&mut self, step: f64) -> Stencil {
        self.ladder.stencil(self.row, step)
    }
}
