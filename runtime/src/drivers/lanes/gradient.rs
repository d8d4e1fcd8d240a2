//! Adds up the terms of a sum, and their slopes.

use super::integers::{At, Stride};
use super::sums::{Pooled, Sum};
use super::width::{Block, lanes_of};
use super::{Obstacle, Vectors, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};

/// The gradient may have this many floats for each that the loop reads.
const FLOATS_PER_READ: usize = 8;
/// Sums in `f32` move to `f64` this often, before their terms could be lost.
const BLOCKS_IN_SINGLE: usize = 64;

/// The terms of a block, which wait until they can be added in the order of their turns.
pub struct Terms<F: Real, S: Vectors<F>, const R: usize> {
    total: F,
    waiting: Pooled<Lanes<F, S, R>>,
    /// What `relaxed` has added lane by lane.
    totals: Lanes<F, S, R>,
}

impl<F: Real, S: Vectors<F>, const R: usize> Terms<F, S, R> {
    #[inline(always)]
    pub fn new(total: F, zero: Lanes<F, S, R>) -> Self {
        Terms { total, waiting: Pooled::default(), totals: zero }
    }

    #[inline(always)]
    pub fn add_in_order(&mut self, term: Lanes<F, S, R>) {
        self.waiting.append(term);
    }

    #[inline(always)]
    pub fn add_relaxed(&mut self, term: Lanes<F, S, R>, block: &Block) {
        self.totals = (self.totals + term).select(block.fresh(), self.totals);
    }

    #[inline]
    pub fn end_block(&mut self, block: &Block) {
        let lanes = block.repeated..Lanes::<F, S, R>::COUNT;
        match &self.waiting[..] {
            [] => {}
            [term] if block.repeated == 0 => {
                (0..lanes.end).for_each(|lane| self.total += term.lane(lane))
            }
            terms => {
                lanes.for_each(|lane| terms.iter().for_each(|term| self.total += term.lane(lane)))
            }
        }
        self.waiting.empty();
    }

    #[inline(always)]
    pub fn total(&self) -> F {
        self.total + self.totals.total()
    }
}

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

    #[inline(never)]
    pub fn open(&mut self) {
        self.sum.slopes.reach(self.sum.rows[self.sum.rows.len() - 1], 0.0);
    }

    /// Where the slopes of a row start.
    #[inline(always)]
    pub fn row(&self, input: usize, row: i64) -> usize {
        self.sum.rows[self.sum.inputs[input] + row as usize]
    }

    /// For a float that all lanes have read.
    #[inline(always)]
    pub fn add_shared(&mut self, at: usize, terms: Lanes<F, S, 1>) {
        match self.shared.get_mut(at) {
            Some(sum) => *sum = *sum + terms,
            None => self.share(at, terms),
        }
    }

    #[cold]
    #[inline(never)]
    fn share(&mut self, at: usize, terms: Lanes<F, S, 1>) {
        self.shared.reach(self.sum.slopes.len().min(2 * at + 2), self.zero);
        self.shared[at] = terms;
    }

    #[inline(never)]
    pub fn scatter<const R: usize>(&mut self, mask: Mask, terms: Lanes<F, S, R>, at: impl Fn(&Self, usize) -> usize) {
        for lane in lanes_of(mask) {
            let at = at(self, lane);
            self.sum.slopes[at] += terms.lane(lane).widened();
        }
    }

    #[inline(never)]
    pub fn add_strided<const R: usize>(&mut self, mask: Mask, terms: Lanes<F, S, R>, row: usize, at: Stride) {
        match at.span(Lanes::<F, S, R>::COUNT).filter(|_| mask == Lanes::<F, S, R>::ALL) {
            Some((span, step)) => {
                let slopes = &mut self.sum.slopes[row..][span];
                terms.floats().iter().enumerate().for_each(|(lane, term)| slopes[lane * step] += term.widened());
            }
            None => self.scatter(mask, terms, |_, lane| row + at.at(lane) as usize),
        }
    }

    /// As [`Self::add_strided`], for a step of one.
    #[inline(always)]
    pub fn add_adjacent<const R: usize>(&mut self, mask: Mask, terms: Lanes<F, S, R>, row: usize, at: Stride) {
        let slopes = self.sum.slopes.get_mut(row.wrapping_add(at.first as usize)..);
        match slopes.and_then(|it| it.get_mut(..Lanes::<F, S, R>::COUNT)) {
            Some(slopes) => terms.add_to(mask, slopes),
            None => self.add_strided(mask, terms, row, at),
        }
    }

    #[inline(never)]
    fn settle(&mut self) {
        self.zero.run(#[inline(always)] || {
            for (slope, terms) in self.sum.slopes.iter_mut().zip(self.shared.iter_mut()) {
                *slope += core::mem::replace(terms, self.zero).total().widened();
            }
        });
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
        let is_finite = self.zero.run(#[inline(always)] || self.sum.slopes.iter().fold(true, |all, slope| all & slope.is_finite()));
        require(is_finite, Obstacle::NotFinite)?;
        Ok(Sum { value, ..core::mem::take(&mut self.sum) })
    }
}
