//! The value of a sum, of a maximum or a minimum, or of a map.

use super::sums::{Pooled, Sum};
use super::width::{Block, lanes_of};
use super::{Obstacle, Vectors, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};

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
    pub fn total(&self) -> Result<F, Obstacle> {
        Ok(self.total + self.totals.total())
    }
}

/// The largest term so far, or the smallest. Only the block that has it is reversed, once all have run.
pub struct Extremum<F> {
    /// One for a maximum, and minus one for a minimum.
    sign: F,
    best: F,
    /// `None` while the start is the best, or two share that place.
    block: Option<Block>,
    is_found: bool,
}

impl<F: Real> Extremum<F> {
    #[inline(always)]
    pub fn new(start: F, sign: F) -> Self {
        Extremum { sign, best: start * sign, block: None, is_found: false }
    }

    #[inline(always)]
    pub fn offer<S: Vectors<F>, const R: usize>(
        &mut self,
        terms: Lanes<F, S, R>,
        mask: Mask,
        block: &Block,
    ) -> Result<(), Obstacle> {
        let terms = terms * terms.like(self.sign);
        match mask & block.fresh() & !terms.less(terms.like(self.best)) {
            0 => Ok(()),
            _ if self.is_found => Ok(()),
            rivals => self.compare(terms, rivals, block),
        }
    }

    #[cold]
    #[inline(never)]
    fn compare<S: Vectors<F>, const R: usize>(
        &mut self,
        terms: Lanes<F, S, R>,
        rivals: Mask,
        block: &Block,
    ) -> Result<(), Obstacle> {
        for term in lanes_of(rivals).map(|lane| terms.lane(lane)) {
            require(!term.is_nan() && !self.best.is_nan(), Obstacle::Tied)?;
            if term >= self.best {
                (self.block, self.best) = ((term > self.best).then_some(*block), term);
            }
        }
        Ok(())
    }

    /// The block to run again, as the first and only one that is reversed.
    #[inline(always)]
    pub fn replay(&mut self) -> Option<Block> {
        let block = self.block.take().map(|block| Block { number: 0, ..block });
        self.is_found |= block.is_some();
        block
    }

    #[inline(always)]
    pub fn is_found(&self) -> bool {
        self.is_found
    }

    #[inline(always)]
    pub fn lane_of<S: Vectors<F>, const R: usize>(&self, terms: Lanes<F, S, R>) -> Mask {
        terms.equal(terms.like(self.best * self.sign))
    }

    #[inline(always)]
    pub fn total(&self) -> Result<F, Obstacle> {
        require(self.is_found, Obstacle::Tied).map(|()| self.best * self.sign)
    }
}

/// The items of a map.
pub struct Items<F>(Vec<F>);

impl<F: Real> Items<F> {
    #[inline(always)]
    pub fn new(turns: i64) -> Result<Self, Obstacle> {
        // Room is made before the loop, which may be about to panic.
        require(turns <= 1 << 26, Obstacle::Size)
            .map(|()| Items(Vec::with_capacity(turns as usize)))
    }

    #[inline(always)]
    pub fn push<S: Vectors<F>, const R: usize>(&mut self, items: Lanes<F, S, R>, block: &Block) {
        match block.repeated {
            0 => self.0.extend_from_slice(items.floats()),
            repeated => self.0.extend_from_slice(&items.floats()[repeated..]),
        }
    }

    #[inline(always)]
    pub fn into_sum(self, sum: Sum<F>) -> Sum<F> {
        sum.items.set(self.0);
        sum
    }
}
