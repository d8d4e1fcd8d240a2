//! The product with the Hessian, where the function has met a kink.
//!
//! A function that is twice differentiable has the same curvature on all the pieces that meet at a
//! point. So any will do, if the kinks agree on one. A rule's own slope there belongs to none.

use super::products::Linear;
use crate::data::zeros::times;
use crate::linear::sweep::{Curvature, Floats, Pieces, Task, Way};
use alloc::vec::Vec;

/// A probe takes three sweeps, so the forks are halved only so many times.
const MOST_HALVINGS: u32 = 4;
/// Each round of three sweeps finds the bends of the roots that are inside one more root.
const MOST_ROUNDS: usize = 16;

pub(super) struct Following<'h, G, X> {
    pub(super) curvature: &'h Curvature,
    pub(super) pieces: &'h Pieces,
    /// The weights of the outputs.
    pub(super) seed: &'h G,
    /// Zeros in the shapes of the arguments.
    pub(super) zero: &'h X,
    pub(super) sweep: &'h dyn Linear<G, X>,
}

/// Numbers near 1, of which no simple sum is zero.
fn arbitrary(number: usize) -> f64 {
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    0.5 + (mix(mix(mix(number as u64 + 1))) >> 11) as f64 / (1_u64 << 53) as f64
}

impl<G: Floats, X: Floats> Following<'_, G, X> {
    pub(super) fn product(&self, direction: X) -> X {
        self.start(direction.clone(), Task::Lead);
        if !self.pieces.are_settled() {
            self.pieces.survey_once(|| {
                self.survey();
                self.start(direction.clone(), Task::Lead);
            });
            self.settle();
        }
        self.sweeps(self.seed.clone(), direction, [Task::Follow; 2])
    }

    fn push(&self, mut direction: X, task: Task) {
        let push = || (self.sweep)(Way::Push(Some(self.curvature)), &mut direction);
        let sweep = || self.curvature.along(push).into_iter().for_each(G::discard_floats);
        self.pieces.forwards(task, sweep);
        direction.discard_floats();
    }

    fn pull(&self, seed: G, task: Task) -> X {
        let mut sum = X::blank();
        let sweep = || _ = (self.sweep)(Way::Pull(seed, Some(self.curvature)), &mut sum);
        self.pieces.backwards(task, sweep);
        sum
    }

    /// All three, since the seeds depend on the pieces.
    fn sweeps(&self, seed: G, direction: X, [forwards, backwards]: [Task; 2]) -> X {
        self.curvature.forget_seeds();
        self.pull(seed, Task::Seed).discard_floats();
        self.push(direction, forwards);
        self.pull(G::blank(), backwards)
    }

    /// A direction that runs along no kink, except by chance.
    fn oblique(&self) -> X {
        let (mut direction, mut numbers) = (self.zero.clone(), 0..);
        direction.set(&mut || numbers.next().map_or(0.0, arbitrary));
        direction
    }

    fn start(&self, direction: X, task: Task) {
        self.pieces.reopen();
        self.push(direction, task);
    }

    /// Chooses a piece for the kinks that the first direction has run along.
    fn settle(&self) {
        self.push(self.oblique(), Task::Lead);
        self.pieces.lean();
    }

    /// Looks into the kinks that no direction leaves at first order.
    fn survey(&self) {
        self.start(self.oblique(), Task::Lead);
        self.probe(&self.pieces.forks(), MOST_HALVINGS);
        if !self.pieces.bends().is_empty() {
            self.measure_bends();
        }
    }

    /// Each fork, as in `(x * x).max(0.0)`, leans the way that its gap curves.
    fn probe(&self, forks: &[usize], halvings: u32) {
        if forks.is_empty() {
            return;
        }
        self.pieces.set_probes(forks, arbitrary);
        let product = self.sweeps(G::blank(), self.oblique(), [Task::Follow; 2]);
        self.pieces.set_probes(forks, |_| 0.0);
        let (product, mut numbers, mut curve) = (self.zero.clone().plus(product), 0.., 0.0);
        product.visit(&mut |float| curve += times(float, numbers.next().map_or(0.0, arbitrary)));
        product.discard_floats();
        if curve == 0.0 {
            return;
        }
        if forks.len() > 1 && halvings > 0 {
            // The earlier first, since a later one may depend on it.
            let (earlier, later) = forks.split_at(forks.len() / 2);
            self.probe(earlier, halvings - 1);
            self.probe(later, halvings - 1);
        } else if !curve.is_nan() {
            self.pieces.set_leanings(forks, curve.signum());
            self.pieces.lean();
        }
    }

    fn measure_bends(&self) {
        self.start(self.zero.clone(), Task::Nudge);
        self.settle();
        let mut before = Vec::new();
        for _ in 0..MOST_ROUNDS {
            before = self.pieces.bends();
            self.sweeps(self.seed.clone(), self.zero.clone(), [Task::Nudge, Task::Measure])
                .discard_floats();
            if before.len() == 1 || before == self.pieces.bends() {
                return;
            }
        }
        self.pieces.doubt_bends(&before);
    }
}
