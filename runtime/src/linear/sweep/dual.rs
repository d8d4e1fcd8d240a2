//! Second order as forward over reverse: a reverse sweep on adjoints and their tangents.

use super::{Borrowed, Pullback};

/// What [`Pullback::pull_dual`] takes for each direction.
pub struct Direction<Seed, Sinks> {
    /// As `push` takes it.
    pub blank: Seed,
    /// The arguments' tangents before the call. That of a `&mut` may be overwritten. A linear call
    /// does not read them.
    pub tangents: Sinks,
    /// The tangent of the seed.
    pub seed: Seed,
    /// The tangents of the arguments' adjoints.
    pub sinks: Sinks,
}

/// `pull_dual` for any call: the three sweeps of a `Curvature`, over that call alone.
pub(super) fn by_three_sweeps<P: Pullback<Seed, Sinks>, Seed, Sinks, const N: usize>(
    pullback: P,
    (seed, sinks): (Seed, Sinks),
    directions: [Direction<Seed, Sinks>; N],
    second_partials: &[f64],
) {
    // One of first order would leave out its terms without a word.
    const { assert!(P::ORDER >= 2, "cannot differentiate this call twice; give it `order = 2`") };
    let curvature = &*Borrowed::copied(second_partials);
    pullback.pull_curved(seed, sinks, curvature);
    for Direction { blank, tangents, seed, sinks } in directions {
        curvature.along(|| pullback.push(blank, tangents, Some(curvature)));
        pullback.pull_curved(seed, sinks, curvature);
    }
}
