//! Square roots whose argument is zero and has no tangent, as a sum of squares.

use super::{Following, arbitrary};
use crate::linear::sweep::{Floats, Piece};
use alloc::vec::Vec;
use core::mem;

impl<G: Floats, X: Floats> Following<'_, G, X> {
    /// Seeds them as if each had the tangent 1, and tells whether they are coupled, so that this is wrong.
    pub(super) fn survey_roots(&self, oblique: &X) -> bool {
        let roots = self.pieces.numbers(Piece::is_flat_root);
        if roots.is_empty() {
            return false;
        }
        self.set_rates(&roots, |_| 1.0);
        self.choose(self.zero);
        self.seed_roots(self.zero);
        self.are_coupled(&roots, oblique)
    }

    /// Gives each flat root its true tangent along `direction`. Beyond a jump, it has no known sign.
    pub(super) fn measure_roots(&self, direction: &X) {
        let roots = self.pieces.numbers(Piece::is_flat_root);
        self.each_curved(&roots, direction, &|at, curve| {
            let curve = if self.pieces.has(Piece::is_crossed) { f64::NAN } else { curve };
            self.set_rate(at, curve, direction);
        });
        self.seed_roots(direction);
    }

    pub(super) fn set_rates(&self, roots: &[usize], rate: impl Fn(usize) -> f64) {
        roots.iter().for_each(|&at| self.pieces.all()[at].rate = rate(at));
    }

    /// Gives a root its true tangent, from the `curve` of its argument, which later kinks then follow.
    pub(super) fn set_rate(&self, root: usize, curve: f64, direction: &X) {
        // Rounding may leave it just below zero.
        self.pieces.all()[root].rate = libm::sqrt(0.5 * curve.abs());
        self.choose(direction);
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
        self.set_rates(roots, |at| arbitrary(!at));
        self.sweeps(self.seed.clone(), oblique.clone()).discard_floats();
        let tolerance = self.pieces.tolerance();
        if self.has_rival_roots(roots, tolerance) {
            return true;
        }
        let compared = Vec::from_iter(roots.iter().map(|&at| {
            let root = &mut self.pieces.all()[at];
            let (found, expected) = (root.seed_tangent, 2.0 * root.probe * root.rate);
            if found.is_nan() {
                root.probe = found;
            }
            (at, found - expected, tolerance * (found.abs() + expected.abs()))
        }));
        compared.iter().any(|(_, error, allowed)| error.abs() > *allowed) && {
            let error = self.curve(compared.iter().map(|it| (it.0, it.1)), oblique);
            error.abs() > self.curve(compared.iter().map(|it| (it.0, it.2)), oblique).abs()
        }
    }

    /// Whether a kink compares a root with anything but a constant, as `r.max(x)` does. The last two
    /// forward sweeps gave the roots tangents of 1 and then their own, and only the second moved the
    /// arguments. So the gap of a kink on one root has grown by that root's tangent.
    fn has_rival_roots(&self, roots: &[usize], tolerance: f64) -> bool {
        let all = self.pieces.all();
        let mut rates = Vec::from_iter(roots.iter().map(|&at| all[at].rate));
        rates.sort_by(f64::total_cmp);
        all.iter().any(|piece| {
            let [before, after] = piece.trace;
            let next = rates.get(rates.partition_point(|&rate| rate < after / before - tolerance));
            let is_on_one = next.is_some_and(|&rate| rate <= after / before + tolerance);
            (before != 0.0 || piece.is_open()) && after != 0.0 && !is_on_one
        })
    }
}
