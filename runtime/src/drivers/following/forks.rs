//! Ties that no direction breaks at first order.

use super::{Following, arbitrary};
use crate::linear::sweep::{Floats, Piece};
use alloc::vec::Vec;

impl<G: Floats, X: Floats> Following<'_, G, X> {
    /// Each fork, as in `(x * x).max(0.0)`, leans the way that its gap curves.
    pub(super) fn find_leanings(&self, oblique: &X) {
        let mut gaps = self.forks_with_seeds(oblique);
        if self.curve_with_roots(&gaps, oblique) {
            gaps.extend(self.pieces.numbers(Piece::is_flat_root));
            gaps.sort_unstable();
        }
        self.each_curved(&gaps, oblique, &|at, curve| {
            if self.pieces.all()[at].is_flat_root() {
                return self.set_rate(at, curve, oblique);
            }
            let fork = &mut self.pieces.all()[at];
            fork.leaning = if curve.is_nan() { 0.0 } else { curve.signum() };
            fork.lean();
        });
        if !self.pieces.has(|piece| piece.leaning != 0.0) {
            return;
        }
        // Nothing tells which forks lie in the same place as a jump that has no slope either.
        let jumps = self.pieces.numbers(|piece| piece.is_jump() && piece.is_open());
        self.each_curved(&jumps, oblique, &|at, curve| {
            let mut all = self.pieces.all();
            if all[at].is_crossed_by(curve) {
                all.iter_mut().filter(|it| it.leaning != 0.0).for_each(|it| it.leaning = f64::NAN);
            }
        });
    }

    /// The side of any other fork makes no difference.
    fn forks_with_seeds(&self, oblique: &X) -> Vec<usize> {
        let forks = self.pieces.numbers(Piece::is_fork);
        if forks.len() < 2 {
            return forks;
        }
        self.pieces.all().iter_mut().zip(0..).for_each(|(it, at)| it.pass_seeds(arbitrary(at)));
        self.note_seeds(self.seed.clone());
        self.pieces.all().iter_mut().for_each(|piece| piece.probe = 0.0);
        self.choose(oblique);
        self.pieces.numbers(|piece| piece.is_fork() && piece.seed != 0.0)
    }

    /// Whether the gap of any of these forks curves along a flat root, as in `(r * r).max(0.0)`.
    fn curve_with_roots(&self, forks: &[usize], oblique: &X) -> bool {
        let roots = self.pieces.numbers(Piece::is_flat_root);
        if roots.is_empty() || forks.is_empty() {
            return false;
        }
        let curve_at = |rate: fn(usize) -> f64| {
            self.set_rates(&roots, rate);
            self.choose(oblique);
            self.curve(forks.iter().map(|&at| (at, arbitrary(at))), oblique)
        };
        curve_at(|at| arbitrary(!at)) != curve_at(|_| 0.0)
    }
}
