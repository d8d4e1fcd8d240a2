//! Instruction sets: which one the processor has, and the few vector operations that kernels need.

mod bits;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use bits::{Bits, Table};
pub use portable::Portable;
#[cfg(target_arch = "x86_64")]
pub use x86::Avx2;

/// The most lanes that any vector has.
pub const MAX_LANES: usize = 16;

/// A value of this type proves that the processor has an instruction set.
pub trait Instructions: Copy {
    /// Whether `mul_add` on floats is one instruction. Otherwise it is a slow call.
    const FUSED: bool;

    /// Calls `body` from a function that is compiled for these instructions.
    fn run<R>(self, body: impl FnOnce() -> R) -> R;

    /// As [`Instructions::run`], from a function that is never inlined.
    #[inline(never)]
    fn run_apart<R>(self, body: impl FnOnce() -> R) -> R {
        self.run(body)
    }
}

/// Operations on vectors of `F`. They are fast only when inlined into [`Instructions::run`].
pub trait Simd<F: Copy + Default>: Instructions {
    type Vector: Copy;
    /// A power of two, up to [`MAX_LANES`].
    const LANES: usize;
    const REGISTERS: usize;

    fn splat(self, value: F) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a * b + c`.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// `a[0], b[0], a[1], b[1]` and so on, in two vectors.
    fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// # Safety
    /// `LANES` floats must be readable at `from`.
    #[inline(always)]
    unsafe fn load(self, from: *const F) -> Self::Vector {
        // SAFETY: a vector is `LANES` floats, which the caller vouches for.
        unsafe { from.cast::<Self::Vector>().read_unaligned() }
    }

    /// # Safety
    /// `LANES` floats must be writable at `to`.
    #[inline(always)]
    unsafe fn store(self, to: *mut F, vector: Self::Vector) {
        // SAFETY: a vector is `LANES` floats, which the caller vouches for.
        unsafe { to.cast::<Self::Vector>().write_unaligned(vector) }
    }

    /// Loads the first `count` lanes, and zeroes the others.
    ///
    /// # Safety
    /// `count` floats, at most `LANES`, must be readable at `from`.
    #[inline(always)]
    unsafe fn load_first(self, from: *const F, count: usize) -> Self::Vector {
        let mut lanes = [F::default(); MAX_LANES];
        // A fixed number of turns, or this becomes a call of `memcpy`.
        for (i, lane) in lanes[..Self::LANES].iter_mut().enumerate() {
            if i < count {
                // SAFETY: the caller vouches for `count` floats.
                *lane = unsafe { *from.add(i) };
            }
        }
        // SAFETY: no vector is longer than `lanes`.
        unsafe { self.load(lanes.as_ptr()) }
    }

    /// # Safety
    /// `count` floats, fewer than `LANES`, must be writable at `to`.
    #[inline(always)]
    unsafe fn store_first(self, to: *mut F, count: usize, vector: Self::Vector) {
        for (i, &lane) in self.lanes(vector)[..Self::LANES].iter().enumerate() {
            if i < count {
                // SAFETY: the caller vouches for `count` floats.
                unsafe { *to.add(i) = lane };
            }
        }
    }

    /// # Safety
    /// As for [`Simd::load_first`], which is slower on a whole vector.
    #[inline(always)]
    unsafe fn load_some(self, from: *const F, count: usize) -> Self::Vector {
        // SAFETY: either reads `count` floats.
        unsafe { if count == Self::LANES { self.load(from) } else { self.load_first(from, count) } }
    }

    /// # Safety
    /// `count` floats, at most `LANES`, must be writable at `to`.
    #[inline(always)]
    unsafe fn store_some(self, to: *mut F, count: usize, vector: Self::Vector) {
        // SAFETY: either writes `count` floats.
        unsafe {
            if count == Self::LANES {
                self.store(to, vector)
            } else {
                self.store_first(to, count, vector)
            }
        }
    }

    /// The lanes of `vector`, and then zeros.
    #[inline(always)]
    fn lanes(self, vector: Self::Vector) -> [F; MAX_LANES] {
        let mut lanes = [F::default(); MAX_LANES];
        // SAFETY: no vector is longer than `lanes`.
        unsafe { self.store(lanes.as_mut_ptr(), vector) };
        lanes
    }

    #[inline(always)]
    fn sum(self, mut vector: Self::Vector) -> F {
        for _ in 0..Self::LANES.ilog2() {
            let [low, high] = self.interleave(vector, vector);
            vector = self.add(low, high);
        }
        self.lanes(vector)[0]
    }
}

/// The rest of arithmetic. Each lane gets the bits that the operation on one float gives.
///
/// A mask has bit `n` set for lane `n`.
pub trait Arithmetic<F: Copy + Default>: Bits<F> {
    /// An array with a `T` for each lane.
    type Each<T: Copy>: Copy + AsRef<[T]> + AsMut<[T]>;

    fn each<T: Copy>(value: T) -> Self::Each<T>;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    fn neg(self, a: Self::Vector) -> Self::Vector;
    fn abs(self, a: Self::Vector) -> Self::Vector;
    fn less(self, a: Self::Vector, b: Self::Vector) -> u32;
    fn at_most(self, a: Self::Vector, b: Self::Vector) -> u32;
    fn equal(self, a: Self::Vector, b: Self::Vector) -> u32;
    /// `a` in the lanes of `mask`, and `b` in the others. It ignores the bits past the last lane.
    fn select(self, mask: u32, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn unpack(self, vector: Self::Vector) -> Self::Each<F> {
        let mut each = Self::each(F::default());
        // SAFETY: the slice has `LANES` floats.
        unsafe { self.store(each.as_mut()[..Self::LANES].as_mut_ptr(), vector) };
        each
    }

    #[inline(always)]
    fn floats(vectors: &[Self::Vector]) -> &[F] {
        // SAFETY: a vector is `LANES` floats, and is aligned at least as they are.
        unsafe { core::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len() * Self::LANES) }
    }

    #[inline(always)]
    fn floats_mut(vectors: &mut [Self::Vector]) -> &mut [F] {
        // SAFETY: as in `floats`, and any floats make a vector.
        unsafe {
            core::slice::from_raw_parts_mut(
                vectors.as_mut_ptr().cast(),
                vectors.len() * Self::LANES,
            )
        }
    }

    /// The first `LANES` of `floats`.
    #[inline(always)]
    fn pack(self, floats: &[F]) -> Self::Vector {
        // SAFETY: the slice has `LANES` floats.
        unsafe { self.load(floats[..Self::LANES].as_ptr()) }
    }

    /// As many of `floats` as fit, and then zeros.
    #[inline(always)]
    fn pack_some(self, floats: &[F]) -> Self::Vector {
        // SAFETY: the count is within both the slice and a vector.
        unsafe { self.load_some(floats.as_ptr(), floats.len().min(Self::LANES)) }
    }

    /// Writes as many lanes as fit.
    #[inline(always)]
    fn unpack_some(self, vector: Self::Vector, floats: &mut [F]) {
        // SAFETY: the count is within both the slice and a vector.
        unsafe { self.store_some(floats.as_mut_ptr(), floats.len().min(Self::LANES), vector) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon(neon::Neon),
    Portable(Portable),
    /// The shapes of AVX-512 on any processor, so that tests reach them.
    #[cfg(test)]
    Wide(portable::Wide),
}

impl InstructionSet {
    #[inline]
    pub fn best() -> Self {
        static BEST: std::sync::LazyLock<InstructionSet> =
            std::sync::LazyLock::new(|| InstructionSet::available().next().unwrap());
        *BEST
    }

    /// Those that the processor has, the best first.
    pub fn available() -> impl Iterator<Item = Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Some(Self::Neon(neon::Neon)),
            Some(Self::Portable(Portable)),
            #[cfg(test)]
            Some(Self::Wide(portable::Wide)),
        ];
        candidates.into_iter().flatten()
    }
}

/// Evaluates `$body` with `$simd` bound to the [`Instructions`] that `$set` holds.
#[cfg(any(test, feature = "nalgebra", feature = "ndarray"))]
macro_rules! with_instructions {
    ($set:expr, |$simd:ident| $body:expr) => {{
        use $crate::kernels::simd::InstructionSet;
        match $set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2($simd) => $body,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            InstructionSet::Neon($simd) => $body,
            InstructionSet::Portable($simd) => $body,
            #[cfg(test)]
            InstructionSet::Wide($simd) => $body,
        }
    }};
}
#[cfg(any(test, feature = "nalgebra", feature = "ndarray"))]
pub(super) use with_instructions;

/// Implements [`Simd`] from a table of intrinsics.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
macro_rules! intrinsics {
    (
        $instructions:ty, $float:ty, $vector:ty, registers: $registers:literal,
        splat: $splat:ident,
        add: $add:ident,
        mul_add: |$x:ident, $y:ident, $z:ident| $mul_add:expr,
        interleave: |$a:ident, $b:ident| $interleave:expr,
        $(
            load_first: |$from:ident, $loaded:ident| $load:expr,
            store_first: |$to:ident, $stored:ident, $value:ident| $store:expr,
        )?
    ) => {
        impl super::Simd<$float> for $instructions {
            type Vector = $vector;
            const LANES: usize = size_of::<$vector>() / size_of::<$float>();
            const REGISTERS: usize = $registers;

            #[inline(always)]
            fn splat(self, value: $float) -> $vector {
                // SAFETY: `self` proves that the processor has the instruction.
                unsafe { $splat(value) }
            }
            #[inline(always)]
            fn add(self, a: $vector, b: $vector) -> $vector {
                // SAFETY: `self` proves that the processor has the instruction.
                unsafe { $add(a, b) }
            }
            #[inline(always)]
            fn mul_add(self, $x: $vector, $y: $vector, $z: $vector) -> $vector {
                // SAFETY: `self` proves that the processor has the instruction.
                unsafe { $mul_add }
            }
            #[inline(always)]
            fn interleave(self, $a: $vector, $b: $vector) -> [$vector; 2] {
                // SAFETY: `self` proves that the processor has the instructions.
                unsafe { $interleave }
            }
            $(
                #[inline(always)]
                unsafe fn load_first(self, $from: *const $float, $loaded: usize) -> $vector {
                    // SAFETY: `self` proves that the processor has the instructions, and they
                    // keep to the lanes that the caller vouches for.
                    unsafe { $load }
                }
                #[inline(always)]
                unsafe fn store_first(self, $to: *mut $float, $stored: usize, $value: $vector) {
                    // SAFETY: as for the load.
                    unsafe { $store }
                }
            )?
        }
    };
}
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
use intrinsics;

/// Implements [`Arithmetic`] from a table of intrinsics.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
macro_rules! arithmetic {
    (
        $instructions:ty, $float:ty, $vector:ty,
        $($name:ident($($operand:ident),+) -> $result:tt $body:block)*
        ; select($mask:ident, $a:ident, $b:ident) $select:block
    ) => {
        impl super::Arithmetic<$float> for $instructions {
            type Each<T: Copy> = [T; size_of::<$vector>() / size_of::<$float>()];

            #[inline(always)]
            fn each<T: Copy>(value: T) -> Self::Each<T> {
                [value; _]
            }
            $(
                #[inline(always)]
                fn $name(self, $($operand: $vector),+) -> arithmetic!(@type $result $vector) {
                    // SAFETY: `self` proves that the processor has the instructions.
                    unsafe { $body }
                }
            )*
            #[inline(always)]
            fn select(self, $mask: u32, $a: $vector, $b: $vector) -> $vector {
                // SAFETY: `self` proves that the processor has the instructions.
                unsafe { $select }
            }
        }
    };
    (@type vector $vector:ty) => { $vector };
    (@type mask $vector:ty) => { u32 };
}
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
use arithmetic;
