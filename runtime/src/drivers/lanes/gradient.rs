//! Adds up the slopes of a sum.

use super::integers::{At, Stride};
use super::sums::{Pooled, Sum};
use super::width::{Block, lanes_of};
use super::{Obstacle, Vectors, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};

/// The gradient may have this many floats for each that the loop reads.
const FLOATS_PER_READ: usize = 8;
/// Of an input that is also read lane by lane, as when parameters precede the data in one slice, so
/// many floats have a register each.
const SHARED_OF_MIXED: usize = 512;
/// Sums in `f32` move to `f64` this often, before their terms could be lost.
const BLOCKS_IN_SINGLE: usize = 64;

/// The slopes of one sum so far.
pub struct Gradient<F: Real, S: Vectors<F>> {
    sum: Sum<F>,
    zero: Lanes<F, S, 1>,
    /// For the first slopes, terms that have yet to be added up across their lanes.
    shared: Pooled<Lanes<F, S, 1>>,
    room: usize,
}

impl<F: Real, S: Vectors<F>> Gradient<F, S> {
    #[inline(always)]
    pub fn new(zero: Lanes<F, S, 1>) -> Self {
        Gradient { sum: Sum::default(), zero, shared: Pooled::default(), room: 0 }
    }

    /// Starts to lay it out, for a loop whose turns each read about `reads` floats.
    #[inline(never)]
    pub fn start(&mut self, turns: i64, reads: usize) {
        self.room = (turns as usize).saturating_mul(reads).saturating_mul(FLOATS_PER_READ);
        self.sum.rows.append(0);
        self.sum.inputs.append(0);
    }

    #[inline(never)]
    pub fn add_input(&mut self, rows: impl Iterator<Item = usize>) -> Result<(), Obstacle> {
        let Sum { rows: starts, inputs, .. } = &mut self.sum;
        for length in rows {
            self.room = self.room.checked_sub(length.max(1)).ok_or(Obstacle::FewReads)?;
            starts.append(starts[starts.len() - 1] + length);
        }
        inputs.append(starts.len() - 1);
        Ok(())
    }

    /// For a map, in the first block.
    #[inline]
    pub fn add_position(&mut self, at: Stride) {
        self.sum.positions.append([at.first, at.step]);
    }

    /// All lanes read the first `shared` inputs together. If there are `mixed` ones, they come next.
    #[inline(never)]
    pub fn open(&mut self, shared: usize, has_mixed: bool) {
        let length = self.sum.rows[self.sum.rows.len() - 1];
        self.sum.slopes.reach(length, 0.0);
        let shared = self.row(shared, 0) + usize::from(has_mixed) * SHARED_OF_MIXED;
        self.shared.reach(shared.min(length), self.zero);
    }

    /// Where the slopes of a row start, if there is such a row.
    #[inline(always)]
    pub fn row(&self, input: usize, row: i64) -> usize {
        let row = self.sum.inputs[input].wrapping_add(row as usize);
        self.sum.rows.get(row).copied().unwrap_or_default()
    }

    /// For a float that all lanes have read.
    #[inline(always)]
    pub fn add_shared(&mut self, at: usize, terms: Lanes<F, S, 1>) {
        match self.shared.get_mut(at) {
            Some(sum) => *sum = *sum + terms,
            None => self.sum.slopes[at] += terms.total().widened(),
        }
    }

    /// Moves the adjoints of a transposed row to the slopes from each lane's `start` on.
    #[inline(never)]
    pub fn add_transposed<const R: usize>(
        &mut self,
        adjoints: &mut [Lanes<F, S, R>],
        start: impl Fn(&Self, usize) -> usize,
    ) {
        for lane in (0..Lanes::<F, S, R>::COUNT).filter(|_| !adjoints.is_empty()) {
            let start = start(self, lane);
            let slopes = self.sum.slopes[start..][..adjoints.len()].iter_mut();
            slopes
                .zip(&*adjoints)
                .for_each(|(slope, adjoint)| *slope += adjoint.lane(lane).widened());
        }
        self.zero.run(
            #[inline(always)]
            || adjoints.iter_mut().for_each(|it| *it = it.like(F::zero())),
        );
    }

    #[inline(never)]
    pub fn scatter<const R: usize>(
        &mut self,
        mask: Mask,
        terms: Lanes<F, S, R>,
        at: impl Fn(&Self, usize) -> usize,
    ) {
        for lane in lanes_of(mask) {
            let at = at(self, lane);
            self.sum.slopes[at] += terms.lane(lane).widened();
        }
    }

    #[inline(never)]
    pub fn add_strided<const R: usize>(
        &mut self,
        mask: Mask,
        terms: Lanes<F, S, R>,
        row: usize,
        at: Stride,
    ) {
        match at.span(Lanes::<F, S, R>::COUNT).filter(|_| mask == Lanes::<F, S, R>::ALL) {
            Some((span, step)) => {
                let slopes = &mut self.sum.slopes[row..][span];
                terms
                    .floats()
                    .iter()
                    .enumerate()
                    .for_each(|(lane, term)| slopes[lane * step] += term.widened());
            }
            None => self.scatter(mask, terms, |_, lane| row + at.at(lane) as usize),
        }
    }

    /// As [`Self::add_strided`], for a step of one.
    #[inline(always)]
    pub fn add_adjacent<const R: usize>(
        &mut self,
        mask: Mask,
        terms: Lanes<F, S, R>,
        row: usize,
        at: Stride,
    ) {
        let slopes = self.sum.slopes.get_mut(row.wrapping_add(at.first as usize)..);
        match slopes.and_then(|it| it.get_mut(..Lanes::<F, S, R>::COUNT)) {
            Some(slopes) => terms.add_to(mask, slopes),
            None => self.add_strided(mask, terms, row, at),
        }
    }

    #[inline(never)]
    fn settle(&mut self) {
        self.zero.run(
            #[inline(always)]
            || {
                for (slope, terms) in self.sum.slopes.iter_mut().zip(self.shared.iter_mut()) {
                    *slope += core::mem::replace(terms, self.zero).total().widened();
                }
            },
        );
    }

    #[inline(always)]
    pub fn end_block(&mut self, block: &Block) {
        if size_of::<F>() < size_of::<f64>() && (block.number + 1).is_multiple_of(BLOCKS_IN_SINGLE)
        {
            self.settle();
        }
    }

    /// A kernel tests no product for the zero rule, and its seed is one. Neither matters while the
    /// slopes are finite.
    #[inline(never)]
    pub fn finish(&mut self, value: F) -> Result<Sum<F>, Obstacle> {
        self.settle();
        let is_finite = self.zero.run(
            #[inline(always)]
            || self.sum.slopes.iter().fold(true, |all, slope| all & slope.is_finite()),
        );
        require(is_finite, Obstacle::NotFinite)?;
        Ok(Sum { value, ..core::mem::take(&mut self.sum) })
    }
}
