//! The piece that one kink is on, and what it does in each sweep.

use super::kink::{Kink, KinkInput, Shape};
use crate::data::zeros::times;
use alloc::vec;
use alloc::vec::Vec;

/// What a sweep does at the kinks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    /// Either way, it only takes the slopes of their pieces.
    #[default]
    Follow,
    /// Forwards, its tangents choose among the pieces that are still open.
    Lead,
    /// Backwards, for the seeds. It adds the probes.
    Seed,
}

/// The *gap* of a kink with two pieces is a linear form that is positive on the first. That of a root
/// is its argument. A *fork* has two pieces, and no tangent has chosen between them. A root is *flat*
/// if its argument has no tangent, as a sum of squares has none at zero.
pub(crate) struct Piece {
    pub(super) call: usize,
    pub(super) kink: Kink,
    /// By the arguments. It is empty while the rule's own slopes hold.
    slopes: Vec<f64>,
    /// No tangent can change it any more.
    is_settled: bool,
    /// The sign of the gap that it was led by.
    side: f64,
    /// It is led against the tangents if this is -1. It is NaN if that is in doubt.
    pub(crate) turn: f64,
    /// It is a length whose arguments have moved in more than one line, so it has no two sides.
    pub(super) is_round: bool,
    /// The tangents of its gap, or of a length, in the last two forward sweeps.
    pub(crate) trace: [f64; 2],
    /// What a corner's second derivative gives its arguments, beyond the rule's terms.
    terms: [f64; 2],
    /// For a fork, the sign of its gap's curvature. It is NaN if that may be the wrong side.
    pub(crate) leaning: f64,
    /// A seed that `Task::Seed` gives to the gap.
    pub(crate) probe: f64,
    /// The tangent of a flat root.
    pub(crate) rate: f64,
    /// The seed of its shape in the first reverse sweep.
    pub(crate) seed: f64,
    /// The same in the last.
    pub(crate) seed_tangent: f64,
}

impl Piece {
    pub(super) fn new(call: usize, kink: Kink) -> Self {
        Piece {
            call,
            kink,
            slopes: Vec::new(),
            is_settled: false,
            side: 0.0,
            turn: 1.0,
            is_round: false,
            trace: [0.0; 2],
            terms: [0.0; 2],
            leaning: 0.0,
            probe: 0.0,
            rate: 0.0,
            seed: 0.0,
            seed_tangent: 0.0,
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.is_settled
    }

    pub(crate) fn is_flat_root(&self) -> bool {
        self.is_open() && self.kink.shape == Shape::Root
    }

    pub(crate) fn is_fork(&self) -> bool {
        let has_choice = !matches!(self.kink.shape, Shape::Root | Shape::Jump);
        self.is_open() && has_choice && !self.gap().is_empty()
    }

    pub(crate) fn is_jump(&self) -> bool {
        self.kink.shape == Shape::Jump
    }

    /// Whether it is a jump, and this sign of its gap is not the one that gave its value.
    pub(crate) fn is_crossed_by(&self, gap: f64) -> bool {
        self.is_jump() && self.kink.factor * gap < 0.0
    }

    pub(crate) fn is_crossed(&self) -> bool {
        self.is_crossed_by(self.side)
    }

    /// For a jump, 1 if it was led to the side that gave its value, and -1 if to the other.
    pub(super) fn agreement(&self) -> Option<f64> {
        (self.is_jump() && self.is_settled).then_some(self.kink.factor * self.side)
    }

    /// The weights of the arguments in the gap, if it has one.
    fn gap(&self) -> &'static [f64] {
        match (self.kink.shape, self.kink.count()) {
            (Shape::Largest, 2) => &[1.0, -1.0],
            (Shape::Corner { .. }, _) => &[1.0, 0.0],
            (Shape::Length | Shape::Root | Shape::Jump, 1) => &[1.0],
            _ => &[],
        }
    }

    /// Goes back to the rule's own slopes.
    pub(crate) fn reopen(&mut self) {
        (self.slopes, self.is_settled, self.side) = (Vec::new(), false, 0.0);
    }

    /// Makes NaN of all that depends on its piece.
    pub(crate) fn give_up(&mut self) {
        (self.slopes, self.is_settled) = (vec![f64::NAN; self.kink.count()], true);
    }

    /// Settles a fork that has a leaning.
    pub(crate) fn lean(&mut self) {
        if self.leaning.is_nan() && self.is_open() {
            self.give_up();
        } else if self.leaning != 0.0 {
            self.lead(&Vec::from_iter(self.gap().iter().map(|weight| weight * self.leaning)));
        }
    }

    /// Has a fork or a flat root pass a seed to all its arguments, as it may once it is settled.
    pub(crate) fn pass_seeds(&mut self, weight: f64) {
        if self.is_flat_root() {
            self.probe = weight;
        } else if self.is_fork() {
            self.slopes = [weight, 0.5 * weight][..self.kink.count()].to_vec();
        }
    }

    /// Chooses by the tangents of the arguments.
    fn lead(&mut self, rates: &[f64]) {
        if self.is_settled {
            return;
        }
        let gap = dot(self.gap(), rates);
        self.side = if gap.abs() > 0.0 { gap.signum() } else { 0.0 };
        match self.kink.shape {
            Shape::Largest | Shape::LeastSize => self.narrow(rates),
            Shape::Length => {
                let length = rates.iter().fold(0.0, |length, &rate| libm::hypot(length, rate));
                if length > 0.0 && length.is_finite() {
                    self.slopes = rates.iter().map(|rate| rate / length).collect();
                    self.is_settled = true;
                }
            }
            Shape::Corner { below, above, .. } if self.side != 0.0 => {
                self.slopes = vec![if self.side > 0.0 { above } else { below }, 0.0];
                self.is_settled = true;
            }
            Shape::Corner { .. } => {}
            Shape::Root | Shape::Jump => self.is_settled = gap != 0.0,
        }
    }

    /// Shares the slope among those of the arguments still tied that win by these rates.
    fn narrow(&mut self, rates: &[f64]) {
        let is_tied = |at: &usize| self.slopes.get(*at).is_none_or(|&share| share > 0.0);
        let score = |at: usize| match self.kink.shape {
            // An input and its negation are neighbours, and its size is the larger of them.
            Shape::LeastSize if rates[at] < 0.0 && is_tied(&(at ^ 1)) => f64::NEG_INFINITY,
            Shape::LeastSize => -rates[at],
            _ => rates[at],
        };
        let tied = || (0..rates.len()).filter(is_tied);
        let best = tied().map(score).fold(f64::NAN, f64::max);
        let winners = Vec::from_iter(tied().filter(|&at| score(at) == best));
        if !winners.is_empty() && winners.len() < tied().count().max(2) {
            (self.slopes, self.is_settled) = (vec![0.0; rates.len()], winners.len() == 1);
            winners.iter().for_each(|&at| self.slopes[at] = 1.0 / winners.len() as f64);
        }
    }

    /// The tangent of the output, of which `own` is the rule's.
    pub(super) fn push(&mut self, task: Task, tangent: impl Fn(KinkInput) -> f64, own: f64) -> f64 {
        let (rates, factor) = (self.kink.rates(tangent), self.kink.factor);
        if task == Task::Lead && self.is_open() {
            let turned = |&rate: &f64| if self.turn < 0.0 { -rate } else { rate };
            self.lead(&Vec::from_iter(rates.iter().map(turned)));
        }
        let along = dot(&rates, &self.slopes);
        let traced = match self.gap() {
            [] if self.kink.shape == Shape::Length => {
                self.is_round |= along * along < (1.0 - 1e-9) * dot(&rates, &rates);
                along
            }
            gap => dot(gap, &rates),
        };
        self.trace = [self.trace[1], traced];
        if let Shape::Corner { product, .. } = self.kink.shape {
            let weight = if self.side > 0.0 { times(self.seed, product) } else { 0.0 };
            self.terms = [times(weight, rates[1]), times(weight, rates[0])];
        }
        match self.kink.shape {
            Shape::Root if self.is_open() => factor * self.rate,
            Shape::Jump => own,
            _ if self.slopes.is_empty() => own,
            Shape::Length => own + factor * along,
            _ => factor * along,
        }
    }

    /// Returns what is left of the seed for the rule.
    pub(super) fn pull(
        &mut self,
        task: Task,
        seed: f64,
        mut add: impl FnMut(KinkInput, f64),
    ) -> f64 {
        let scaled = self.kink.factor * seed;
        if task == Task::Seed {
            self.seed = scaled;
            if self.probe != 0.0 && self.is_open() {
                self.kink.spread(self.probe, self.gap(), &mut add);
            }
        } else {
            self.seed_tangent = scaled;
            if self.terms != [0.0; 2] {
                self.kink.spread(1.0, &self.terms, &mut add);
            }
        }
        if self.slopes.is_empty() {
            return if self.is_flat_root() { 0.0 } else { seed };
        }
        self.kink.spread(scaled, &self.slopes, add);
        if self.kink.shape == Shape::Length { seed } else { 0.0 }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| times(a, b)).sum()
}
