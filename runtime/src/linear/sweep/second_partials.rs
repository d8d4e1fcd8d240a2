//! What a function of floats notes on the tape for second order.
//!
//! That is usually one float for each second partial. If one of them is out of range, or there is a
//! kink, it is a mark, then a mantissa and an exponent for each, and then the kink.

use super::Kink;
use crate::data::wide::{Wide, wide};
use crate::tape::Tape;

const OUT_OF_RANGE: f64 = f64::MIN;
const KINKED: f64 = f64::MAX;

#[inline(always)]
fn is_mark(float: f64) -> bool {
    float.to_bits() << 1 == KINKED.to_bits() << 1
}

/// Notes `count` of them. Those that are missing at the end are zero.
#[inline(always)]
pub(crate) fn note_second_partials(tape: &Tape, given: &[Wide], count: usize, kink: Option<Kink>) {
    match kink {
        None if given.iter().all(|it| it.exponent == 0 && !is_mark(it.mantissa)) => {
            let float = |at| given.get(at).map_or(0.0, |it: &Wide| it.mantissa);
            tape.note_second_partials((0..count).map(float));
        }
        kink => note_marked(tape, given, count, kink),
    }
}

#[cold]
fn note_marked(tape: &Tape, given: &[Wide], count: usize, kink: Option<Kink>) {
    let all = (0..count).map(|at| given.get(at).copied().unwrap_or_default());
    tape.note_second_partials([if kink.is_some() { KINKED } else { OUT_OF_RANGE }]);
    tape.note_second_partials(all.flat_map(|it| [it.mantissa, it.exponent.into()]));
    if let Some(kink) = kink.map(|kink| kink.encoded()) {
        tape.note_second_partials([kink.len() as f64].into_iter().chain(kink));
    }
}

/// Whether any of the calls that noted these may be at a kink.
#[inline]
pub(super) fn has_kink(noted: &[f64]) -> bool {
    noted.contains(&KINKED)
}

/// Those of one call.
#[derive(Clone, Copy)]
pub(crate) struct SecondPartials<'c> {
    floats: &'c [f64],
    count: usize,
}

impl<'c> SecondPartials<'c> {
    /// Those at the start of `noted`.
    #[inline(always)]
    pub(crate) fn first_of(noted: &'c [f64], count: usize) -> Self {
        let floats = &noted[..count];
        if !is_mark(floats[0]) {
            return SecondPartials { floats, count };
        }
        core::hint::cold_path();
        let end = 1 + 2 * count;
        let kink = if floats[0] == KINKED { 1 + noted[end] as usize } else { 0 };
        SecondPartials { floats: &noted[..end + kink], count }
    }

    /// Those of each call, where all have the same `count`.
    #[cfg(feature = "ndarray")]
    pub(crate) fn each_of(mut noted: &'c [f64], count: usize) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let first = (!noted.is_empty()).then(|| Self::first_of(noted, count))?;
            noted = &noted[first.length()..];
            Some(first)
        })
    }

    /// How many floats they take up.
    #[inline(always)]
    pub(super) fn length(self) -> usize {
        self.floats.len()
    }

    #[inline(always)]
    pub(crate) fn plain(self) -> Option<&'c [f64]> {
        (self.floats.len() == self.count).then_some(self.floats)
    }

    pub(crate) fn wide(self, at: usize) -> Wide {
        match self.plain() {
            Some(floats) => wide(floats[at]),
            None => {
                Wide { mantissa: self.floats[1 + 2 * at], exponent: self.floats[2 + 2 * at] as i32 }
            }
        }
    }

    pub(crate) fn kinks(self) -> impl Iterator<Item = Kink> {
        let mut floats = self.floats.get(2 + 2 * self.count..).unwrap_or_default();
        core::iter::from_fn(move || Kink::decoded(&mut floats))
    }
}
