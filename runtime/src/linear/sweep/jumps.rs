//! Keeps each kink on the side of a jump that lies in the same place.
//!
//! `x.signum() * x.abs()` is `x`, but only if both are on one side of 0. The value has fixed that of
//! `signum`, so `abs` may have to take the piece that the direction leads away from.

use super::kink::Shape;
use super::piece::Piece;
use alloc::vec::Vec;

/// Two linear forms are zero in the same place if two arbitrary directions give them one angle.
fn angle(piece: &Piece) -> f64 {
    libm::atan(piece.trace[1] / piece.trace[0])
}

/// The `turn` of each kink. The last two forward sweeps were along arbitrary directions.
pub(super) fn turns(all: &[Piece], tolerance: f64) -> Vec<f64> {
    let listed = |piece| Some((angle(piece), Piece::agreement(piece)?, piece));
    let mut jumps = Vec::from_iter(all.iter().filter_map(listed).filter(|it| !it.0.is_nan()));
    jumps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let turn = |kink: &Piece| {
        if kink.is_round || matches!(kink.kink.shape, Shape::Jump | Shape::Root) {
            return 1.0;
        }
        let angle = angle(kink);
        let [start, end] =
            [-1.0, 1.0].map(|side| jumps.partition_point(|jump| jump.0 < angle + side * tolerance));
        // Jumps in one place may disagree, as those of `x - y` and `y - x` do, which are both +0. A kink
        // then goes with that of its own call, and `abs` with those of its own argument. The weight of
        // that in `abs` is the sign of its zero, as a jump's factor is.
        let remoteness = |jump: &Piece| {
            let is_same = kink.trace == jump.trace.map(|rate| rate * jump.kink.factor);
            (jump.call != kink.call, !(is_same && kink.kink.shape == Shape::Length))
        };
        let parallel = &jumps[start..end];
        let least = parallel.iter().map(|jump| remoteness(jump.2)).min();
        let nearest = parallel.iter().filter(|jump| Some(remoteness(jump.2)) == least);
        nearest.map(|jump| jump.1).reduce(|a, b| if a == b { a } else { f64::NAN }).unwrap_or(1.0)
    };
    all.iter().map(turn).collect()
}
