//! Runs a kernel with the best instructions, and says why one has given up.

use crate::kernels::simd::InstructionSet;
use core::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Instructions,
    SecondOrder,
    Type,
    FewTurns,
    FewReads,
    FewDirections,
    Size,
    Range,
    Ragged,
    Carried,
    Tied,
    NotFinite,
}

impl Obstacle {
    fn reason(self) -> &'static str {
        match self {
            Obstacle::Instructions => "the processor lacks AVX2",
            Obstacle::SecondOrder => "the derivative is of second order",
            Obstacle::Type => "something in it is not of the type that it seems to be",
            Obstacle::FewTurns => "it has too few turns to gain by them",
            Obstacle::FewReads => "it reads only a small part of a varied slice",
            Obstacle::FewDirections => "its matrix has too few rows or columns to gain by them",
            Obstacle::Size => "a buffer, a record or a map is too long",
            Obstacle::Range => "an index or an integer is out of range, or an assertion fails",
            Obstacle::Ragged => "a length or the count of an inner loop differs between turns",
            Obstacle::Carried => "a turn reads a part of a buffer that it has not written",
            Obstacle::Tied => "no one turn has the largest or the smallest term",
            Obstacle::NotFinite => "a derivative is not finite, or second order meets a kink",
        }
    }
}

/// `?` on an index or on checked arithmetic.
pub trait InRange<T> {
    fn in_range(self) -> Result<T, Obstacle>;
}

impl<T> InRange<T> for Option<T> {
    #[inline(always)]
    fn in_range(self) -> Result<T, Obstacle> {
        self.ok_or(Obstacle::Range)
    }
}

#[inline(always)]
pub fn require(condition: bool, otherwise: Obstacle) -> Result<(), Obstacle> {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Whether the derivative that is being recorded needs curvature, which no kernel gives.
#[inline(always)]
pub fn is_curved(tape: &crate::tape::Tape) -> bool {
    tape.wants_second_partials()
}

thread_local! {
    /// The instructions that a test has chosen.
    static CHOSEN: Cell<Option<InstructionSet>> = const { Cell::new(None) };
    static LATEST: Cell<Option<Result<(), Obstacle>>> = const { Cell::new(None) };
    static SUMS: Cell<usize> = const { Cell::new(0) };
}

#[inline]
pub fn instructions() -> InstructionSet {
    CHOSEN.get().unwrap_or_else(InstructionSet::best)
}

/// A test runs even those kernels that gain nothing.
#[inline]
pub(super) fn is_on_trial() -> bool {
    CHOSEN.get().is_some()
}

/// For tests: does `work` without the `skipped` best instruction sets, and tells how its last kernel
/// ended.
pub fn on_trial<R>(skipped: usize, work: impl FnOnce() -> R) -> (R, Option<Result<(), Obstacle>>) {
    let outer = CHOSEN.replace(InstructionSet::available().take(skipped + 1).last());
    LATEST.set(None);
    let result = work();
    CHOSEN.set(outer);
    (result, LATEST.get())
}

/// `explained` is the place of a kernel with the option `explain`, and whether it has been reported.
#[inline(always)]
pub fn concluded<T>(
    kernel: impl FnOnce() -> Result<T, Obstacle>,
    explained: Option<(&str, &std::sync::Once)>,
) -> Option<T> {
    let outcome = kernel();
    LATEST.set(Some(outcome.as_ref().map(drop).map_err(|it| *it)));
    if let (Err(obstacle), Some((place, once))) = (&outcome, explained) {
        once.call_once(|| eprintln!("{place}: this did not run in lanes: {}", obstacle.reason()));
    }
    outcome.ok()
}

/// For a sum within a whole function, which goes on turn by turn if that has given up.
#[inline]
pub fn noted<T>(outcome: Result<T, Obstacle>) -> Option<T> {
    SUMS.set(SUMS.get() + usize::from(outcome.is_ok()));
    outcome.ok()
}

/// For tests: how many such sums have run in lanes on this thread.
pub fn sums_in_lanes() -> usize {
    SUMS.get()
}

/// Evaluates `$kernel` in a copy for the processor's instructions, which `$simd` stands for.
///
/// x86-64 has no portable copy, which would lengthen every build for the sake of few processors.
#[doc(hidden)]
#[macro_export]
macro_rules! __pullback_dispatch {
    (|$simd:ident| $kernel:expr) => {{
        use $crate::__private::lanes::{
            InstructionSet as __PbSet, Instructions as __PbInstructions,
        };
        match $crate::__private::lanes::instructions() {
            #[cfg(target_arch = "x86_64")]
            __PbSet::Avx512($simd) => __PbInstructions::run(
                $simd,
                #[inline(always)]
                move || $kernel,
            ),
            #[cfg(target_arch = "x86_64")]
            __PbSet::Avx2($simd) => __PbInstructions::run(
                $simd,
                #[inline(always)]
                move || $kernel,
            ),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            __PbSet::Neon($simd) => $kernel,
            #[cfg(not(any(
                target_arch = "x86_64",
                all(target_arch = "aarch64", target_feature = "neon")
            )))]
            __PbSet::Portable($simd) => $kernel,
            _ => ::core::result::Result::Err($crate::__private::lanes::Obstacle::Instructions),
        }
    }};
}
pub use __pullback_dispatch as dispatch;
pub use std::sync::Once;
