//! Two ranges of one sequence that are given to one call. Unless they overlap, each is lent its own
//! part of the adjoint.

use super::part::{Part, Span, Trim};
use super::slot::{Opaque, Slot};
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

#[derive(Clone, Copy)]
pub struct Halves(Span, Span);

impl Halves {
    #[inline(always)]
    pub fn of<A: Part<Span, Part: Slot> + ?Sized>(
        whole: Option<&mut A>,
        first: impl Narrowing,
        second: impl Narrowing,
    ) -> Self {
        // A lazy vector may be short, but its first step is never a `Trim`.
        let all = Span(0, whole.and_then(|whole| A::all(whole)).map_or(0, Slot::length));
        Halves(first.within(all), second.within(all))
    }

    #[inline(always)]
    pub fn are_apart(self) -> bool {
        let Halves(first, second) = self;
        first.1 <= second.0 || second.1 <= first.0 || first.0 == first.1 || second.0 == second.1
    }

    /// The second is there only if they are apart.
    #[inline(always)]
    pub fn lend<A: Part<Span, Part = P> + ?Sized, P: Divisible + ?Sized>(
        self,
        whole: Option<&mut A>,
    ) -> [Option<&mut P>; 2] {
        let Some(whole) = whole else { return [None, None] };
        let end = if self.0.1 < self.1.1 { self.1.1 } else { self.0.1 };
        whole.part(Span(0, end)).divided(self)
    }
}

pub trait Divisible {
    fn divided(&mut self, halves: Halves) -> [Option<&mut Self>; 2];
}

impl<A> Divisible for [A] {
    #[inline(always)]
    fn divided(&mut self, Halves(first, second): Halves) -> [Option<&mut [A]>; 2] {
        if first.1 <= second.0 {
            let (front, back) = self.split_at_mut(second.0);
            [Some(&mut front[first.0..first.1]), Some(&mut back[..second.1 - second.0])]
        } else if second.1 <= first.0 {
            let (front, back) = self.split_at_mut(first.0);
            [Some(&mut back[..first.1 - first.0]), Some(&mut front[second.0..second.1])]
        } else if first.0 == first.1 {
            [Some(&mut []), Some(&mut self[second.0..second.1])]
        } else {
            [
                Some(&mut self[first.0..first.1]),
                if second.0 == second.1 { Some(&mut []) } else { None },
            ]
        }
    }
}

macro_rules! without_floats {
    ($($Part:ty = $value:expr),*) => {$(
        impl Divisible for $Part {
            #[inline(always)]
            fn divided(&mut self, _: Halves) -> [Option<&mut Self>; 2] {
                // A value of no size is never allocated.
                [Some(self), Some(Box::leak(Box::new($value)))]
            }
        }
    )*};
}
without_floats!(Opaque = Opaque, () = ());
