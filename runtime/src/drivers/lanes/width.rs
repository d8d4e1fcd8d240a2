//! Makes the values of a kernel that has so many lanes.

use super::integers::{At, Integers, Stride};
use super::{InRange, Obstacle, require};
use crate::data::Real;
use crate::kernels::lanes::{Lanes, Mask};
use crate::kernels::simd::Arithmetic;
use core::marker::PhantomData;

/// An instruction set, whose vectors can be pooled.
pub trait Vectors<F: Real>: Arithmetic<F> + 'static {}

impl<F: Real, S: Arithmetic<F> + 'static> Vectors<F> for S {}

/// `R` registers of `F`.
#[derive(Clone, Copy)]
pub struct Width<F, S, const R: usize>(S, PhantomData<F>);

/// Turns that run at once.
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

    #[inline(always)]
    pub fn blocks(self, turns: i64) -> Result<impl Iterator<Item = Block>, Obstacle> {
        let lanes = Self::LANES as i64;
        require((lanes..1 << 48).contains(&turns), Obstacle::FewTurns)?;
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
        self.zero().by_lane(
            #[inline(always)]
            |lane, _| each(lane),
        )
    }

    #[inline(always)]
    pub fn test(self, each: impl Fn(usize) -> bool) -> Mask {
        (0..Self::LANES).fold(0, |mask, lane| mask | Mask::from(each(lane)) << lane)
    }

    /// For a test that changes at most once from the first lane to the last.
    #[inline(always)]
    pub fn test_in_order(self, each: impl Fn(usize) -> bool) -> Mask {
        if each(0) == each(Self::LANES - 1) { self.mask(each(0)) } else { self.test(each) }
    }

    /// `each` of the lanes of `mask`, and `filler` in the others.
    #[inline(always)]
    fn gathered<T: Copy>(
        self,
        mask: Mask,
        filler: T,
        each: impl Fn(usize) -> Result<T, Obstacle>,
    ) -> Result<[S::Each<T>; R], Obstacle> {
        let mut all = [S::each(filler); R];
        for lane in (0..Self::LANES).filter(|lane| mask >> lane & 1 == 1 || mask == self.all()) {
            all[lane / S::LANES].as_mut()[lane % S::LANES] = each(lane)?;
        }
        Ok(all)
    }

    #[inline(always)]
    pub fn integers(
        self,
        mask: Mask,
        each: impl Fn(usize) -> Result<i64, Obstacle>,
    ) -> Result<Integers<F, S, R>, Obstacle> {
        self.gathered(mask, 0, each).map(Integers)
    }

    #[inline(always)]
    pub fn gather(
        self,
        mask: Mask,
        each: impl Fn(usize) -> Result<F, Obstacle>,
    ) -> Result<Lanes<F, S, R>, Obstacle> {
        let floats = self.gathered(mask, F::one(), each)?;
        Ok(self.zero().loaded(
            #[inline(always)]
            |register| floats[register].as_ref(),
        ))
    }

    #[inline(always)]
    pub fn strided(self, mask: Mask, floats: &[F], at: Stride) -> Result<Lanes<F, S, R>, Obstacle> {
        if let Some((span, step)) = at.span(Self::LANES)
            && let Some(floats) = floats.get(span)
        {
            return Ok(match step {
                1 => self.zero().loaded(
                    #[inline(always)]
                    |register| &floats[register * S::LANES..],
                ),
                _ => self.floats(
                    #[inline(always)]
                    |lane| floats[lane * step],
                ),
            });
        }
        self.gather(mask, |lane| floats.get(at.at(lane) as usize).copied().in_range())
    }

    /// The integer that all lanes of `mask` have.
    #[inline(always)]
    pub fn agreed(self, mask: Mask, integers: impl At<i64>) -> Result<i64, Obstacle> {
        let first = integers.at(mask.trailing_zeros() as usize);
        require(mask & self.test(|lane| integers.at(lane) != first) == 0, Obstacle::Ragged)?;
        Ok(first)
    }
}
