//! The product with the Hessian, where the function has met a kink.
//!
//! A function that is twice differentiable has the same curvature on all the pieces that meet at a
//! point. So any will do, if the kinks agree on one. A rule's own slope there belongs to none.

mod forks;
mod roots;

use super::products::Linear;
use crate::data::zeros::times;
use crate::linear::sweep::{Curvature, Floats, Piece, Pieces, Task, Way};
use alloc::vec::Vec;
use core::mem;

/// A group of gaps that curves is split into so many.
const FAN_OUT: usize = 8;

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
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(GOLDEN);
    0.5 + (mix(mix(mix((number as u64).wrapping_add(GOLDEN)))) >> 11) as f64 / (1_u64 << 53) as f64
}

impl<G: Floats, X: Floats> Following<'_, G, X> {
    pub(super) fn product(&self, direction: X) -> X {
        let start = || {
            self.pieces.all().iter_mut().for_each(|piece| piece.rate = 0.0);
            self.start(&direction);
        };
        start();
        let roots_are_coupled = self.pieces.has(Piece::is_open)
            && self.pieces.survey_once(|| {
                let roots_are_coupled = self.survey();
                start();
                roots_are_coupled
            });
        self.finish(&direction);
        if roots_are_coupled {
            self.measure_roots(&direction);
        }
        self.sweeps(self.seed.clone(), direction)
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

    fn note_seeds(&self, seed: G) {
        self.curvature.forget_seeds();
        self.pull(seed, Task::Seed).discard_floats();
    }

    /// All three, since the seeds depend on the pieces.
    fn sweeps(&self, seed: G, direction: X) -> X {
        self.note_seeds(seed);
        self.push(direction, Task::Follow);
        self.pull(G::blank(), Task::Follow)
    }

    fn direction(&self, float: impl Fn(usize) -> f64) -> X {
        let (mut direction, mut numbers) = (self.zero.clone(), 0..);
        direction.set(&mut || numbers.next().map_or(0.0, &float));
        direction
    }

    /// A direction that runs along no kink, except by chance.
    fn oblique(&self) -> X {
        self.direction(arbitrary)
    }

    fn listed(&self, lazy: X) -> Vec<f64> {
        let (full, mut floats) = (self.zero.clone().plus(lazy), Vec::new());
        full.visit(&mut |float| floats.push(float));
        full.discard_floats();
        floats
    }

    /// Chooses a piece for every kink that can have one.
    fn choose(&self, direction: &X) {
        self.start(direction);
        self.finish(direction);
    }

    fn start(&self, direction: &X) {
        self.pieces.all().iter_mut().for_each(|piece| piece.turn = 1.0);
        self.lead(direction);
    }

    fn finish(&self, direction: &X) {
        self.settle();
        if !self.pieces.has(Piece::is_crossed) {
            return;
        }
        // A kink that turns changes the arguments of later ones, so this may take a round for each.
        let count = self.pieces.all().len();
        for rounds_left in (0..count).rev() {
            self.push(self.oblique(), Task::Follow);
            self.push(self.direction(|at| arbitrary(!at) - 1.0), Task::Follow);
            if !self.pieces.turn_to_jumps(rounds_left == 0) {
                break;
            }
            self.lead(direction);
            self.settle();
        }
        self.pieces.all().iter_mut().filter(|piece| piece.turn.is_nan()).for_each(Piece::give_up);
    }

    /// Chooses for each kink that `direction` leaves.
    fn lead(&self, direction: &X) {
        self.pieces.all().iter_mut().for_each(Piece::reopen);
        self.push(direction.clone(), Task::Lead);
    }

    /// Chooses for those that it has run along.
    fn settle(&self) {
        if self.pieces.has(Piece::is_open) {
            self.push(self.oblique(), Task::Lead);
            self.pieces.all().iter_mut().for_each(Piece::lean);
        }
    }

    /// Looks into the kinks that no direction leaves at first order, and tells whether the roots
    /// among them are coupled.
    fn survey(&self) -> bool {
        let oblique = self.oblique();
        self.choose(&oblique);
        self.find_leanings(&oblique);
        let are_coupled = self.survey_roots(&oblique);
        oblique.discard_floats();
        are_coupled
    }

    /// The second derivative along `direction` of a weighted sum of gaps.
    fn curve(&self, weights: impl Iterator<Item = (usize, f64)>, direction: &X) -> f64 {
        let take = |piece: &mut Piece| mem::take(&mut piece.probe);
        let probes = Vec::from_iter(self.pieces.all().iter_mut().map(take));
        weights.for_each(|(at, weight)| self.pieces.all()[at].probe = weight);
        let product = self.listed(self.sweeps(G::blank(), direction.clone()));
        let mut all = self.pieces.all();
        all.iter_mut().zip(probes).for_each(|(piece, probe)| piece.probe = probe);
        // To the sweeps, a flat root is one more argument.
        let roots = all.iter().filter(|it| it.is_flat_root()).map(|it| (it.seed_tangent, it.rate));
        let arguments = product.into_iter().zip(self.listed(direction.clone()));
        arguments.chain(roots).map(|(a, b)| times(a, b)).sum()
    }

    /// Finds the second derivative of each of these gaps that has one. The earlier come first, since
    /// a later one may depend on them.
    fn each_curved(&self, numbers: &[usize], direction: &X, found: &dyn Fn(usize, f64)) {
        if numbers.is_empty() {
            return;
        }
        let weight = |at| if numbers.len() == 1 { 1.0 } else { arbitrary(at) };
        match (numbers, self.curve(numbers.iter().map(|&at| (at, weight(at))), direction)) {
            (_, 0.0) => {}
            (&[at], curve) => found(at, curve),
            _ => numbers
                .chunks(numbers.len().div_ceil(FAN_OUT))
                .for_each(|part| self.each_curved(part, direction, found)),
        }
    }
}
