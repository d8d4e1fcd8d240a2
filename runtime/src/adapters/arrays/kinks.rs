//! The kink of a standard deviation, where all its values are equal, and the jumps of `signum`.

use super::Rank;
use super::adjoint::{from_list, give, padded};
use super::backs::First;
use crate::data::{Real, Tangent};
use crate::linear::sweep::{Floats, Kink, Way};
use crate::tape::Tape;
use ndarray::{Array, ArrayRef};

/// The position of each element in row-major order.
pub(super) fn positions<F, D: Rank>(array: &ArrayRef<F, D>) -> Array<usize, D> {
    Array::from_shape_vec(array.raw_dim(), (0..array.len()).collect()).expect("it has this shape")
}

/// `lane` has each element with its position.
pub(super) fn of_deviation<'a, F: Real>(
    lane: impl ExactSizeIterator<Item = (&'a F, usize)> + Clone,
    ddof: F,
) -> Option<Kink> {
    let (count, (first, _)) = (lane.len() as f64, lane.clone().next()?);
    (count > 1.0 && lane.clone().all(|(x, _)| x == first)).then(|| {
        let mean = vec![count.sqrt().recip(); lane.len()];
        Kink::norm(lane.map(|(_, at)| at))
            .across(mean)
            .times((count - ddof.widened()).sqrt().recip())
    })
}

/// Adds `kinks`, which are lengths or jumps, to a function of `length` elements. `zero` has the shape of
/// its value.
pub(super) fn with_kinks<'t, F: Real, D: Rank, G: Tangent>(
    back: First<'t, G, ArrayRef<F, D>>,
    kinks: Vec<Kink>,
    (length, zero): (usize, G),
    tape: &'t Tape,
) -> First<'t, G, ArrayRef<F, D>> {
    let (kinks, zero) = tape.own((kinks, zero));
    let listed = move |lazy: G| {
        let mut list = Vec::new();
        zero.clone().plus(lazy).visit(&mut |float| list.push(F::from_widened(float)));
        list
    };
    First::new(tape, move |way: Way<G>, mut sink| {
        let (Way::Pull(_, second_order) | Way::Push(second_order)) = way;
        second_order.inspect(|curvature| curvature.meet_kink(|| true));
        let Some(pieces) = second_order.and_then(|it| it.pieces()) else {
            return back.sweep(way, sink);
        };
        if let Way::Pull(seed, _) = &way {
            let mut sums = vec![F::lazy_zero(); length];
            pieces.pull(&mut listed(seed.clone()), |input, term| sums[input.at] += term);
            give(sink.reborrow(), from_list(sums));
            return back.sweep(way, sink);
        }
        let tangent = padded::<F, D>(sink.reborrow().copied(), length);
        let mut results = listed(back.sweep(way, sink).unwrap_or_else(G::blank));
        pieces.push(|| kinks.clone(), &[&tangent], &mut results);
        let (mut pushed, mut results) = (zero.clone(), results.into_iter());
        pushed.set(&mut || results.next().map_or(0.0, F::widened));
        Some(pushed)
    })
}
