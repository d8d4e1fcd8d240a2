//! How a primitive has second order follow its kinks.

use super::flat::{Buffer, Flat};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::linear::sweep::{Curvature, Kink, KinkInput, SecondOrder};
use crate::linear::twins::call::Call;

/// They are looked for only in second order.
#[inline]
pub fn kept<'t>(call: Call<'t>, find: impl FnOnce() -> Vec<Kink>) -> &'t [Kink] {
    if call.curves() { call.tape.own(find()) } else { &[] }
}

/// Those of a function of each element. `kink` is given an element and its position.
pub fn of_each<'t, F: Real>(
    call: Call<'t>,
    x: &impl Tensor<Elem = F>,
    kink: impl Fn(f64, usize) -> Option<Kink>,
) -> &'t [Kink] {
    let kink = |(at, x): (usize, &F)| Some(kink(x.widened(), at)?.of(at));
    kept(call, || Flat::of(x).iter().enumerate().filter_map(kink).collect())
}

/// The floats of a result or its seed, unless they are a lazy zero, and their number.
type Floats<'a, F> = (&'a mut Option<Buffer<F>>, usize);

fn filled<F: Real>((floats, length): Floats<'_, F>) -> &mut [F] {
    floats.take_if(|it| it.is_empty());
    floats.get_or_insert_with(|| Buffer::zeros(length))
}

#[inline]
pub fn push<F: Real>(
    second_order: SecondOrder,
    kinks: &[Kink],
    results: Floats<F>,
    tangents: &[&[F]],
) {
    if let Some(pieces) = second_order.filter(|_| !kinks.is_empty()).and_then(Curvature::pieces) {
        pieces.push(|| kinks.to_vec(), tangents, filled(results));
    }
}

#[inline]
pub fn pull<F: Real>(
    second_order: SecondOrder,
    kinks: &[Kink],
    seeds: Floats<F>,
    gain: impl FnOnce(Vec<(KinkInput, F)>),
) {
    let Some(curvature) = second_order.filter(|_| !kinks.is_empty()) else { return };
    curvature.meet_kink(|| true);
    if let Some(pieces) = curvature.pieces() {
        let mut terms = Vec::new();
        pieces.pull(filled(seeds), |input, term| terms.push((input, term)));
        gain(terms);
    }
}
