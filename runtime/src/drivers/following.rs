//! The product with the Hessian, where the function has met a kink.
//!
//! A function that is twice differentiable has the same curvature on all the pieces that meet at a
//! point. So any will do, if the kinks agree on one. A rule's own slope there belongs to none.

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
        self.pieces.forget_direction();
        self.start(&direction);
        let mut roots_are_coupled = false;
        if self.pieces.all().iter().any(Piece::is_open) {
            roots_are_coupled = self.pieces.survey_once(|| {
                let roots_are_coupled = self.survey();
                self.pieces.forget_direction();
                self.start(&direction);
                roots_are_coupled
            });
            self.settle();
        }
        if self.pieces.crosses_a_jump() {
            self.push(self.oblique(), Task::Follow);
            self.push(self.direction(|at| arbitrary(!at) - 1.0), Task::Follow);
            self.pieces.turn_to_jumps();
            self.choose(&direction);
        }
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

    /// Chooses a piece for each kink that `direction` leaves.
    fn start(&self, direction: &X) {
        self.pieces.all().iter_mut().for_each(Piece::reopen);
        self.push(direction.clone(), Task::Lead);
    }

    /// Chooses one for those that it has run along.
    fn settle(&self) {
        self.push(self.oblique(), Task::Lead);
        self.pieces.all().iter_mut().for_each(Piece::lean);
    }

    fn choose(&self, direction: &X) {
        self.start(direction);
        self.settle();
    }

    /// Looks into the kinks that no direction leaves at first order, and tells whether the roots
    /// among them are coupled.
    fn survey(&self) -> bool {
        let oblique = self.oblique();
        self.start(&oblique);
        // Each fork, as in `(x * x).max(0.0)`, leans the way that its gap curves.
        self.each_curved(&self.forks_with_seeds(), &oblique, &|at, curve| {
            let fork = &mut self.pieces.all()[at];
            fork.leaning = if curve.is_nan() { 0.0 } else { curve.signum() };
            fork.lean();
        });
        let roots = self.pieces.numbers(Piece::is_flat_root);
        let are_coupled = !roots.is_empty() && {
            roots.iter().for_each(|&at| self.pieces.all()[at].rate = 1.0);
            self.choose(self.zero);
            self.seed_roots(self.zero);
            self.are_coupled(&roots, &oblique)
        };
        oblique.discard_floats();
        are_coupled
    }

    /// The side of any other fork makes no difference.
    fn forks_with_seeds(&self) -> Vec<usize> {
        let forks = self.pieces.numbers(Piece::is_fork);
        if forks.len() < 2 {
            return forks;
        }
        self.pieces.all().iter_mut().zip(0..).for_each(|(it, at)| it.pass_seeds(arbitrary(at)));
        self.note_seeds(self.seed.clone());
        self.pieces.all().iter_mut().for_each(|piece| piece.probe = 0.0);
        self.start(&self.oblique());
        self.pieces.numbers(|piece| piece.is_fork() && piece.seed != 0.0)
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

    /// Seeds the argument `q` of each flat root `r`. The gradient has the term `seed(r) ∇q / 2r`, whose
    /// ratio of two zeros is that of their tangents. Each round settles the roots inside one more root.
    fn seed_roots(&self, direction: &X) {
        let roots = self.pieces.numbers(Piece::is_flat_root);
        for _ in &roots {
            self.sweeps(self.seed.clone(), direction.clone()).discard_floats();
            let (mut all, mut has_changed) = (self.pieces.all(), false);
            for &at in &roots {
                let root = &mut all[at];
                let probe =
                    if root.rate == 0.0 { 0.0 } else { 0.5 * root.seed_tangent / root.rate };
                has_changed |= mem::replace(&mut root.probe, probe).to_bits() != probe.to_bits();
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Usually a function depends on each flat root through its square, and any tangents give the same
    /// seeds. They do not if it multiplies a root by another length, unless the two are equal.
    fn are_coupled(&self, roots: &[usize], oblique: &X) -> bool {
        roots.iter().for_each(|&at| self.pieces.all()[at].rate = arbitrary(!at));
        self.sweeps(self.seed.clone(), oblique.clone()).discard_floats();
        let tolerance = self.pieces.tolerance();
        let compared = Vec::from_iter(roots.iter().map(|&at| {
            let root = &self.pieces.all()[at];
            let (found, expected) = (root.seed_tangent, 2.0 * root.probe * root.rate);
            (at, found - expected, tolerance * (found.abs() + expected.abs()))
        }));
        compared.iter().any(|(_, error, allowed)| error.abs() > *allowed) && {
            let error = self.curve(compared.iter().map(|it| (it.0, it.1)), oblique);
            error.abs() > self.curve(compared.iter().map(|it| (it.0, it.2)), oblique).abs()
        }
    }

    /// Gives each flat root its true tangent along `direction`.
    fn measure_roots(&self, direction: &X) {
        let roots = self.pieces.numbers(Piece::is_flat_root);
        self.each_curved(&roots, direction, &|at, curve| {
            // Rounding may leave it just below zero.
            self.pieces.all()[at].rate = libm::sqrt(0.5 * curve.abs());
            self.choose(direction);
        });
        self.seed_roots(direction);
    }
}
