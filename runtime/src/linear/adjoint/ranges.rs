//! Ranges of one sequence that are given to one call. Each is lent its own part of the adjoint,
//! unless it overlaps an earlier one.

use crate::data::part::{Part, Span, Trim};
use crate::data::slot::{Opaque, Slot};
use alloc::boxed::Box;

/// Steps from a slice to a shorter one, the first on the left.
pub trait Narrowing {
    fn within(self, outer: Span) -> Span;
}

impl Narrowing for Span {
    #[inline(always)]
    fn within(self, Span(start, _): Span) -> Span {
        Span(start + self.0, start + self.1)
    }
}

impl Narrowing for Trim {
    #[inline(always)]
    fn within(self, Span(start, end): Span) -> Span {
        Span(start + self.0, end.wrapping_sub(self.1))
    }
}

impl<A: Narrowing, B: Narrowing> Narrowing for (A, B) {
    #[inline(always)]
    fn within(self, outer: Span) -> Span {
        self.1.within(self.0.within(outer))
    }
}

/// What the first step narrows. A lazy vector may be short, but its first step is never a `Trim`.
#[inline(always)]
pub fn span_of<A: Part<Span, Part: Slot> + ?Sized>(whole: Option<&mut A>) -> Span {
    Span(
        0,
        if let Some(whole) = whole
            && let Some(all) = A::all(whole)
        {
            all.length()
        } else {
            0
        },
    )
}

/// Only those that `are_apart` have elements in their spans.
#[derive(Clone, Copy)]
pub struct Ranges<const N: usize> {
    spans: [Span; N],
    end: usize,
    pub are_apart: [bool; N],
}

// Without optimisation, an iterator would cost more than most calls do.
impl<const N: usize> Ranges<N> {
    #[inline(always)]
    pub fn new(mut spans: [Span; N]) -> Self {
        let (mut are_apart, mut end, mut at) = ([true; N], 0, 0);
        while at < N {
            let (own, mut earlier) = (spans[at], 0);
            while earlier < at {
                are_apart[at] &= (own.1 <= spans[earlier].0) | (spans[earlier].1 <= own.0);
                earlier += 1;
            }
            if !are_apart[at] | (own.0 >= own.1) {
                are_apart[at] |= own.0 >= own.1;
                spans[at] = Span(0, 0);
            } else if own.1 > end {
                end = own.1;
            }
            at += 1;
        }
        Ranges { spans, end, are_apart }
    }

    #[inline(always)]
    pub fn lend<A: Part<Span, Part = P> + ?Sized, P: Divisible + ?Sized>(
        self,
        whole: Option<&mut A>,
    ) -> [Option<&mut P>; N] {
        match whole {
            Some(whole) => whole.part(Span(0, self.end)).divided(self),
            None => [const { None }; N],
        }
    }
}

pub trait Divisible {
    fn divided<const N: usize>(&mut self, ranges: Ranges<N>) -> [Option<&mut Self>; N];
}

impl<A> Divisible for [A] {
    #[inline(always)]
    fn divided<const N: usize>(&mut self, ranges: Ranges<N>) -> [Option<&mut [A]>; N] {
        let (all, mut parts, mut at) = (self[..ranges.end].as_mut_ptr(), [const { None }; N], 0);
        while at < N {
            let Span(start, end) = ranges.spans[at];
            #[allow(unsafe_code)]
            // SAFETY: `Ranges::new` has left no span that is backwards, that overlaps another, or
            // that goes past `end`. `get_disjoint_mut` would test all that again.
            let part = unsafe { core::slice::from_raw_parts_mut(all.add(start), end - start) };
            parts[at] = Some(part);
            at += 1;
        }
        parts
    }
}

macro_rules! without_floats {
    ($($Part:ty = $value:expr),*) => {$(
        impl Divisible for $Part {
            #[inline(always)]
            fn divided<const N: usize>(&mut self, _: Ranges<N>) -> [Option<&mut Self>; N] {
                // A value of no size is never allocated.
                core::array::from_fn(|_| Some(Box::leak(Box::new($value))))
            }
        }
    )*};
}
without_floats!(Opaque = Opaque, () = ());
