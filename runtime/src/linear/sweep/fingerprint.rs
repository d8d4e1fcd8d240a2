//! Telling whether a second run has the sparsity pattern of the first.

use super::Pullback;
use alloc::vec::Vec;

/// The branches, sizes and indices of one run. It lists them, since two hashes could collide.
#[derive(Default)]
pub struct PathFingerprint {
    words: Vec<usize>,
    /// Some call has not said what it chose.
    is_incomplete: bool,
}

impl PathFingerprint {
    #[inline]
    pub fn note(&mut self, choices: &[usize]) {
        // The length keeps `[1, 2], [3]` apart from `[1], [2, 3]`.
        self.words.push(choices.len());
        self.words.extend_from_slice(choices);
    }

    /// Returns whether the call has a pattern. If not, this run matches no other.
    #[inline]
    pub fn note_call<Seed, Sinks>(&mut self, pullback: impl Pullback<Seed, Sinks>) -> bool {
        let has_pattern = pullback.fingerprint(self);
        self.is_incomplete |= !has_pattern;
        has_pattern
    }

    /// Whether two runs of one function are sure to have the same pattern.
    pub fn matches(&self, other: &Self) -> bool {
        !self.is_incomplete && !other.is_incomplete && self.words == other.words
    }

    /// For another run, in the same memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.is_incomplete = false;
    }
}
