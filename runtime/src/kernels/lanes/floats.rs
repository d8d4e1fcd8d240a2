//! The arithmetic of lanes.

use crate::data::Real;
use crate::kernels::simd::Arithmetic;
use core::ops::{Add, Div, Mul, Neg, Sub};

/// Has bit `n` set for lane `n`.
pub type Mask = u64;

/// `R` registers of floats. An operator gives each lane the bits that it gives one float.
///
/// It is fast only when inlined into [`Instructions::run`](crate::kernels::simd::Instructions::run).
#[derive(Clone, Copy)]
pub struct Lanes<F: Real, S: Arithmetic<F>, const R: usize> {
    pub(super) simd: S,
    pub(super) vectors: [S::Vector; R],
}

/// Inside `run`, the optimiser reduces an operation to its few instructions once, before it inlines
/// them. A long kernel would otherwise take it many times as long.
macro_rules! by_register {
    ($this:ident, |$at:ident, $it:ident| $each:expr) => {
        $this.simd.run(
            #[inline(always)]
            move || {
                $this.by_register(
                    #[inline(always)]
                    |$at, $it| $each,
                )
            },
        )
    };
}

impl<F: Real, S: Arithmetic<F>, const R: usize> Lanes<F, S, R> {
    pub const COUNT: usize = R * S::LANES;
    pub const ALL: Mask = Mask::MAX >> (Mask::BITS as usize - Self::COUNT);

    #[inline(always)]
    pub fn splat(simd: S, value: F) -> Self {
        simd.run(
            #[inline(always)]
            move || Lanes { simd, vectors: [simd.splat(value); R] },
        )
    }

    /// `value` in as many lanes.
    #[inline(always)]
    pub fn like(self, value: F) -> Self {
        Self::splat(self.simd, value)
    }

    /// Replaces each register, given its number.
    #[inline(always)]
    pub(super) fn by_register(
        mut self,
        mut each: impl FnMut(usize, S::Vector) -> S::Vector,
    ) -> Self {
        for at in 0..R {
            self.vectors[at] = each(at, self.vectors[at]);
        }
        self
    }

    /// Replaces each lane, given its number.
    #[inline(always)]
    pub fn by_lane(self, mut each: impl FnMut(usize, F) -> F) -> Self {
        self.by_register(
            #[inline(always)]
            |at, vector| {
                let mut floats = self.simd.unpack(vector);
                for lane in 0..S::LANES {
                    floats.as_mut()[lane] = each(at * S::LANES + lane, floats.as_ref()[lane]);
                }
                self.simd.pack(floats.as_ref())
            },
        )
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> F {
        self.floats()[lane]
    }

    #[inline(always)]
    pub fn floats(&self) -> &[F] {
        S::floats(&self.vectors)
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [F] {
        S::floats_mut(&mut self.vectors)
    }

    /// `function` of each lane of the operands, which the optimiser may do at once.
    #[inline(always)]
    pub fn of_each<const N: usize>(operands: [Self; N], function: impl Fn([F; N]) -> F) -> Self {
        operands[0].simd.run(
            #[inline(always)]
            move || {
                let mut result = operands[0];
                for lane in 0..Self::COUNT {
                    let mut floats = [F::zero(); N];
                    (0..N).for_each(
                        #[inline(always)]
                        |at| floats[at] = operands[at].lane(lane),
                    );
                    result.floats_mut()[lane] = function(floats);
                }
                result
            },
        )
    }

    #[inline(always)]
    pub fn map(self, function: impl Fn(F) -> F) -> Self {
        Self::of_each(
            [self],
            #[inline(always)]
            move |[it]| function(it),
        )
    }

    #[inline(always)]
    pub fn zip(self, other: Self, function: impl Fn(F, F) -> F) -> Self {
        Self::of_each(
            [self, other],
            #[inline(always)]
            move |[a, b]| function(a, b),
        )
    }

    /// Does `work` with its instructions. Only what is inlined into that gains.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.simd.run(work)
    }

    /// Adds each lane of `mask` to one of `sums`.
    #[inline(always)]
    pub fn add_to(self, mask: Mask, sums: &mut [f64]) {
        self.run(
            #[inline(always)]
            move || {
                let terms = self.select(mask, self.like(F::zero()));
                sums[..Self::COUNT]
                    .iter_mut()
                    .zip(terms.floats())
                    .for_each(|(sum, term)| *sum += term.widened());
            },
        );
    }

    /// The sum of its registers.
    #[inline(always)]
    pub fn folded(self) -> Lanes<F, S, 1> {
        self.simd.run(
            #[inline(always)]
            move || {
                let mut sum = self.vectors[0];
                for at in 1..R {
                    sum = self.simd.add(sum, self.vectors[at]);
                }
                Lanes { simd: self.simd, vectors: [sum] }
            },
        )
    }

    /// `(self * a).folded() + b`, as [`Self::times_plus`] rounds it.
    #[inline(always)]
    pub fn times_folded_plus(self, a: Self, mut b: Lanes<F, S, 1>) -> Lanes<F, S, 1> {
        self.simd.run(
            #[inline(always)]
            move || {
                for at in 0..R {
                    b.vectors[0] = self.simd.mul_add(self.vectors[at], a.vectors[at], b.vectors[0]);
                }
                b
            },
        )
    }

    #[inline(always)]
    pub fn total(self) -> F {
        self.simd.run(
            #[inline(always)]
            move || self.simd.sum(self.folded().vectors[0]),
        )
    }

    /// Itself in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn select(self, mask: Mask, other: Self) -> Self {
        by_register!(self, |at, it| self.simd.select(
            (mask >> (at * S::LANES)) as u32,
            it,
            other.vectors[at]
        ))
    }

    /// `self * a + b`, rounded once only where the processor has an instruction for that.
    #[inline(always)]
    pub fn times_plus(self, a: Self, b: Self) -> Self {
        by_register!(self, |at, it| self.simd.mul_add(it, a.vectors[at], b.vectors[at]))
    }
}

macro_rules! operations {
    ($([$($Trait:ident)?] $visibility:vis fn $name:ident($($other:ident)?);)*) => {$(
        impl<F: Real, S: Arithmetic<F>, const R: usize> $($Trait for)? Lanes<F, S, R> {
            $(operations!(@output $Trait);)?

            #[inline(always)]
            $visibility fn $name(self $(, $other: Self)?) -> Self {
                by_register!(self, |_at, it| self.simd.$name(it $(, $other.vectors[_at])?))
            }
        }
    )*};
    (@output $Trait:ident) => { type Output = Self; };
}

operations! {
    [Add] fn add(other);
    [Sub] fn sub(other);
    [Mul] fn mul(other);
    [Div] fn div(other);
    [Neg] fn neg();
    [] pub fn sqrt();
    [] pub fn abs();
}

macro_rules! comparisons {
    ($($name:ident),*) => {
        impl<F: Real, S: Arithmetic<F>, const R: usize> Lanes<F, S, R> {$(
            #[inline(always)]
            pub fn $name(self, other: Self) -> Mask {
                self.simd.run(#[inline(always)] move || {
                    let mut mask = 0;
                    for at in 0..R {
                        let part = self.simd.$name(self.vectors[at], other.vectors[at]);
                        mask |= Mask::from(part) << (at * S::LANES);
                    }
                    mask
                })
            }
        )*}
    };
}

comparisons!(less, at_most, equal);
