//! Results whose every element is a copy of one of the argument's, and the adjoint of that.

use super::flat::{Buffer, part, part_mut, size};
use crate::data::Real;
use crate::data::cascade::add_pairwise;
use crate::dense::sums::add_to;
use core::iter::repeat_n;

/// A source that stands for the filler.
pub const OUTSIDE: usize = usize::MAX;

/// Axes that stay as they are at either end are not spelled out: the same `sources` serve each
/// *batch*, and each is the start of a contiguous *block*.
pub struct IndexMap {
    pub shape: Vec<usize>,
    sources: Vec<usize>,
    batches: usize,
    batch: usize,
    block: usize,
}

impl IndexMap {
    /// `picks` lists the source of each position along an axis, or is `None` if that stays.
    pub fn new(from: &[usize], picks: &[Option<Vec<usize>>]) -> Self {
        let start = picks.iter().position(Option::is_some).unwrap_or(0);
        let end = picks.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let mut sources = vec![0_usize];
        for axis in start..end {
            let step = size(&from[axis + 1..]);
            let all = picks[axis].clone().unwrap_or_else(|| (0..from[axis]).collect());
            let offset = |at: usize| if at == OUTSIDE { at } else { at * step };
            let inner = |outer: usize| all.iter().map(move |&at| outer.saturating_add(offset(at)));
            sources = sources.into_iter().flat_map(inner).collect();
        }
        IndexMap {
            shape: from
                .iter()
                .zip(picks)
                .map(|(&all, it)| it.as_ref().map_or(all, Vec::len))
                .collect(),
            sources,
            batches: size(&from[..start]),
            batch: size(&from[start..]),
            block: size(&from[end..]),
        }
    }

    pub fn along(from: &[usize], axis: usize, pick: Vec<usize>) -> Self {
        let mut picks = vec![None; from.len()];
        picks[axis] = Some(pick);
        Self::new(from, &picks)
    }

    pub fn gather<F: Real>(&self, x: &[F], filler: F) -> Buffer<F> {
        let mut y = Buffer::with_capacity(size(&self.shape));
        for x in (0..self.batches).map(|at| &x[at * self.batch..]) {
            if self.block == 1 {
                y.extend(self.sources.iter().map(|&at| x.get(at).copied().unwrap_or(filler)));
                continue;
            }
            for &at in &self.sources {
                match at {
                    OUTSIDE => y.extend(repeat_n(filler, self.block)),
                    _ => y.extend_from_slice(&x[at..][..self.block]),
                }
            }
        }
        y
    }

    /// Adds each element of `y` to its source.
    pub fn scatter<F: Real>(&self, y: &[F], x: &mut [F]) {
        let count = self.sources.len();
        for batch in 0..self.batches {
            add_pairwise(part_mut(x, batch, self.batch), count, self.block, |at, x| {
                if self.sources[at] != OUTSIDE {
                    let term = part(y, batch * count + at, self.block);
                    add_to(&mut x[self.sources[at]..][..self.block], term);
                }
            });
        }
    }

    /// As [`Self::scatter`], to zeros.
    pub fn scattered<F: Real>(&self, y: &[F]) -> Buffer<F> {
        let mut x = Buffer::zeros(self.source_length());
        self.scatter(y, &mut x);
        x
    }

    pub fn source_length(&self) -> usize {
        self.batches * self.batch
    }

    /// The sum of the elements of `y` that are the filler.
    pub fn total_outside<F: Real>(&self, y: &[F]) -> F {
        let blocks = y.chunks_exact(self.block.max(1)).zip(self.sources.iter().cycle());
        let outside = blocks.filter(|&(_, &at)| at == OUTSIDE).flat_map(|(block, _)| block);
        F::from_widened(outside.map(|it| it.widened()).sum())
    }
}
