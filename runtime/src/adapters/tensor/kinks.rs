//! How a primitive has second order follow its kinks.

use super::flat::{Buffer, Flat};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::kernels::vectorised;
use crate::linear::sweep::{Curvature, Kink, KinkInput, SecondOrder};
use crate::linear::twins::call::Call;

/// They are looked for only in second order.
#[inline]
pub fn kept<'t>(call: Call<'t>, find: impl FnOnce() -> Vec<Kink>) -> &'t [Kink] {
    if call.curves() { call.tape.own(find()) } else { &[] }
}

/// Those of a function of each element, at these `places`. `kink` is given one and its position.
#[inline]
pub fn of_each<'t, F: Real, const N: usize>(
    call: Call<'t>,
    x: &impl Tensor<Elem = F>,
    places: [f64; N],
    kink: impl Fn(f64, usize) -> Kink,
) -> &'t [Kink] {
    let places = places.map(F::from_widened);
    let is_kink = |x: F| places.iter().fold(false, |found, &place| found | (x == place));
    kept(call, || {
        let x = Flat::of(x);
        // With no early exit, this is vectorised.
        let has_any = vectorised(
            #[inline(always)]
            || x.iter().fold(false, |found, &x| found | is_kink(x)),
        );
        if !has_any {
            return Vec::new();
        }
        let found = (0..x.len()).filter(|&at| is_kink(x[at]));
        found.map(|at| kink(x[at].widened(), at).of(at)).collect()
    })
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
