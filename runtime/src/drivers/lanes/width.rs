//! Makes the values of a kernel that has so many lanes.

use super::dispatch::is_on_trial;
use super::integers::{At, Integers, Stride};
use super::{InRange, Obstacle, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};
use crate::kernels::simd::Arithmetic;
use crate::tape::aside::aside;
use core::marker::PhantomData;

/// What a kernel costs, and each float of its gradient, in tenths of a nanosecond.
const START_COST: i64 = 4000;
const FLOAT_COST: i64 = 7;

/// An instruction set, whose vectors can be pooled.
pub trait Vectors<F: Real>: Arithmetic<F> + 'static {}

impl<F: Real, S: Arithmetic<F> + 'static> Vectors<F> for S {}

/// `R` registers of `F`.
#[derive(Clone, Copy)]
pub struct Width<F, S, const R: usize>(S, PhantomData<F>);

/// Turns that run at once.
#[derive(Clone, Copy)]
pub struct Block {
    pub turns: Stride,
    /// The last block ends with the loop, so that no lane is spare. It repeats so many turns.
    pub(super) repeated: usize,
    pub(super) number: usize,
}

impl Block {
    #[inline(always)]
    pub fn is_first(&self) -> bool {
        self.number == 0
    }

    /// The lanes that count.
    #[inline(always)]
    pub fn fresh(&self) -> Mask {
        Mask::MAX << self.repeated
    }
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Width<F, S, R> {
    const LANES: usize = Lanes::<F, S, R>::COUNT;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Width(simd, PhantomData)
    }

    /// Each turn saves `gain` tenths of a nanosecond, which have to pay for a gradient of so many `floats`.
    #[inline(always)]
    pub fn blocks(
        self,
        turns: i64,
        gain: i64,
        floats: usize,
    ) -> Result<impl Iterator<Item = Block>, Obstacle> {
        let lanes = Self::LANES as i64;
        require((lanes..1 << 48).contains(&turns), Obstacle::FewTurns)?;
        let cost = START_COST.saturating_add((floats as i64).saturating_mul(FLOAT_COST));
        require(turns.saturating_mul(gain) >= cost || is_on_trial(), Obstacle::FewTurns)?;
        Ok((0..(turns + lanes - 1) / lanes).map(move |number| {
            let first = (number * lanes).min(turns - lanes);
            let repeated = (number * lanes - first) as usize;
            Block { turns: Stride { first, step: 1 }, repeated, number: number as usize }
        }))
    }

    #[inline(always)]
    pub fn all(self) -> Mask {
        Lanes::<F, S, R>::ALL
    }

    #[inline(always)]
    pub fn mask(self, condition: bool) -> Mask {
        if condition { self.all() } else { 0 }
    }

    #[inline(always)]
    pub fn splat(self, value: F) -> Lanes<F, S, R> {
        Lanes::splat(self.0, value)
    }

    /// The optimiser removes a sum with this zero, which it may not with the other.
    #[inline(always)]
    pub fn zero(self) -> Lanes<F, S, R> {
        self.splat(F::neg_zero())
    }

    /// That of the adjoint of a float which all lanes share. Its lanes are added up at the end.
    #[inline(always)]
    pub fn narrow(self) -> Width<F, S, 1> {
        Width::new(self.0)
    }

    #[inline(always)]
    pub fn floats(self, each: impl Fn(usize) -> F) -> Lanes<F, S, R> {
        self.0.run(
            #[inline(always)]
            move || {
                let mut floats = self.zero();
                floats.floats_mut().iter_mut().enumerate().for_each(
                    #[inline(always)]
                    |(lane, it)| *it = each(lane),
                );
                floats
            },
        )
    }

    #[inline(always)]
    pub fn test(self, each: impl Fn(usize) -> bool) -> Mask {
        self.0.run(
            #[inline(always)]
            move || (0..Self::LANES).fold(0, |mask, lane| mask | Mask::from(each(lane)) << lane),
        )
    }

    /// For a test that changes at most once from the first lane to the last.
    #[inline(always)]
    pub fn test_in_order(self, each: impl Fn(usize) -> bool) -> Mask {
        let first = each(0);
        if first == each(Self::LANES - 1) {
            self.mask(first)
        } else {
            aside(move || self.test(each))
        }
    }

    /// `each` of the lanes of `mask`, and zero in the others.
    #[inline(never)]
    pub fn integers(
        self,
        mask: Mask,
        each: impl Fn(usize) -> Result<i64, Obstacle>,
    ) -> Result<Integers<F, S, R>, Obstacle> {
        let mut all = [S::each(0); R];
        for lane in lanes_of(mask) {
            all[lane / S::LANES].as_mut()[lane % S::LANES] = each(lane)?;
        }
        Ok(Integers(all))
    }

    /// `each` of the lanes of `mask`, and one in the others.
    #[inline(never)]
    pub fn gather(
        self,
        mask: Mask,
        each: impl Fn(usize) -> Result<F, Obstacle>,
    ) -> Result<Lanes<F, S, R>, Obstacle> {
        let mut floats = self.splat(F::one());
        for lane in lanes_of(mask) {
            floats.floats_mut()[lane] = each(lane)?;
        }
        Ok(floats)
    }

    #[inline(never)]
    pub fn strided(self, mask: Mask, floats: &[F], at: Stride) -> Result<Lanes<F, S, R>, Obstacle> {
        match at.span(Self::LANES).and_then(|(span, step)| Some((floats.get(span)?, step))) {
            Some((floats, step)) => Ok(self.floats(
                #[inline(always)]
                |lane| floats[lane * step],
            )),
            None => self.gather(mask, |lane| floats.get(at.at(lane) as usize).copied().in_range()),
        }
    }

    /// As [`Self::strided`], for a step of one.
    #[inline(always)]
    pub fn adjacent(
        self,
        mask: Mask,
        floats: &[F],
        at: Stride,
    ) -> Result<Lanes<F, S, R>, Obstacle> {
        let mut lanes = self.zero();
        match floats.get(at.first as usize..).and_then(|it| it.get(..Self::LANES)) {
            Some(floats) => lanes.floats_mut().copy_from_slice(floats),
            None => lanes = self.strided(mask, floats, at)?,
        }
        Ok(lanes)
    }

    /// The integer that all lanes of `mask` have.
    #[inline(never)]
    pub fn agreed(self, mask: Mask, integers: impl At<i64>) -> Result<i64, Obstacle> {
        let first = integers.at(mask.trailing_zeros() as usize);
        require(mask & self.test(|lane| integers.at(lane) != first) == 0, Obstacle::Ragged)?;
        Ok(first)
    }
}

#[inline(always)]
pub(super) fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
