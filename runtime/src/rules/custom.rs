//! A derivative that the user wrote.

use crate::data::Tangent;
use crate::entry::expect_shape;

/// The closure that a rule returned, and zeros in the shapes of its seed and of its result.
pub struct Custom<Seed, Gradient, F> {
    adjoint: F,
    seed: Seed,
    gradient: Gradient,
}

impl<Seed: Tangent, Gradient: Tangent, F: Fn(Seed) -> Gradient> Custom<Seed, Gradient, F> {
    #[inline]
    pub fn new(adjoint: F, seed: Seed, gradient: Gradient) -> Self {
        Custom { adjoint, seed, gradient }
    }

    /// The user sees no lazy zeros. `None` for a seed that is all zero, as for a built-in rule.
    #[inline]
    #[track_caller]
    pub fn pull(&self, lazy: Seed, role: &str) -> Option<Gradient> {
        let mut is_zero = true;
        lazy.visit_floats(&mut |entry, _| is_zero &= entry == 0.0);
        (!is_zero).then_some(())?;
        let mut seed = self.seed.clone();
        seed.add_adjoint(lazy);
        let gradient = (self.adjoint)(seed);
        expect_shape(&self.gradient, &gradient, role);
        Some(gradient)
    }
}
