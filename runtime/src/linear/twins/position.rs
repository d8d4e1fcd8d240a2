//! Indices, as the reverse sweep needs them.

use crate::data::part::Span;
use crate::data::slot::Opaque;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut, Range, RangeInclusive, RangeTo};

/// What can go between the brackets of `a[..]`, as a `Copy` key into the adjoint.
pub trait Position {
    type Key: Copy + 'static;
    fn key(&self) -> Self::Key;
}

macro_rules! positions {
    ($($position:ty => $key:ty, |$this:pat_param| $body:expr;)*) => {$(
        impl Position for $position {
            type Key = $key;
            #[inline(always)]
            fn key(&self) -> $key {
                let $this = self;
                $body
            }
        }
    )*};
}

positions! {
    usize => usize, |at| *at;
    Range<usize> => Span, |range| Span(range.start, range.end);
    RangeTo<usize> => Span, |range| Span(0, range.end);
    RangeInclusive<usize> => Span, |range| Span(*range.start(), range.end().wrapping_add(1));
}

impl<P: Position + ?Sized> Position for &P {
    type Key = P::Key;
    #[inline(always)]
    fn key(&self) -> P::Key {
        P::key(self)
    }
}

/// Arithmetic on keys. The index of a user's type may be signed, and its key is then not used. So
/// that may be opaque, or wrap around.
pub trait Combine<Right> {
    type Key;
    fn combine(self, right: Right, operator: fn(usize, usize) -> usize) -> Self::Key;
}

impl Combine<usize> for usize {
    type Key = usize;
    #[inline(always)]
    fn combine(self, right: usize, operator: fn(usize, usize) -> usize) -> usize {
        operator(self, right)
    }
}

macro_rules! opaque {
    ($($Left:ty, $Right:ty;)*) => {$(
        impl Combine<$Right> for $Left {
            type Key = Opaque;
            #[inline(always)]
            fn combine(self, _: $Right, _: fn(usize, usize) -> usize) -> Opaque {
                Opaque
            }
        }
    )*};
}
opaque!(usize, Opaque; Opaque, usize; Opaque, Opaque;);

macro_rules! arithmetic {
    ($($name:ident = $method:ident),*) => {$(
        #[inline(always)]
        pub fn $name<Left: Combine<Right>, Right>(left: Left, right: Right) -> Left::Key {
            left.combine(right, usize::$method)
        }
    )*};
}
arithmetic!(plus = wrapping_add, minus = wrapping_sub, times = wrapping_mul);

/// The key of a loop's first turn, which gives that of all its turns.
pub trait Start {
    type Run;
    fn run(self, count: usize) -> Self::Run;
}

impl Start for usize {
    type Run = Span;
    #[inline(always)]
    fn run(self, count: usize) -> Span {
        Span(self, self.wrapping_add(count))
    }
}

impl Start for Opaque {
    type Run = Opaque;
    #[inline(always)]
    fn run(self, _: usize) -> Opaque {
        Opaque
    }
}

/// Only a user's `Index` takes such a key, and under that no loop is reversed over slices.
impl From<Opaque> for Span {
    fn from(_: Opaque) -> Span {
        Span(0, 0)
    }
}

/// In place of the shape of what is no array, and finds its elements by a hook.
#[derive(Clone, Copy)]
pub struct NoGrid;

impl NoGrid {
    #[inline(always)]
    pub fn length(self, _axis: usize) -> usize {
        0
    }

    #[inline(always)]
    pub fn lens<'a, L>(self, hook: &'a mut L, _spare: &mut ()) -> &'a mut L {
        hook
    }
}

/// An index that selects a whole sequence and reports its length. Unlike a call to `len`, it
/// leaves a place a place, to be borrowed as the program goes on to borrow it.
pub struct Measure<'a>(pub &'a mut usize);

macro_rules! measured {
    ($($sequence:ty),*) => {$(
        impl<T> Index<Measure<'_>> for $sequence {
            type Output = [T];
            #[inline(always)]
            fn index(&self, Measure(length): Measure) -> &[T] {
                *length = self.len();
                self
            }
        }

        impl<T> IndexMut<Measure<'_>> for $sequence {
            #[inline(always)]
            fn index_mut(&mut self, Measure(length): Measure) -> &mut [T] {
                *length = self.len();
                self
            }
        }
    )*};
}
measured!([T], Vec<T>);

/// The least number of turns of a `for` loop that has no early exit.
#[inline(always)]
pub fn expected_turns(items: &impl Iterator) -> usize {
    items.size_hint().0
}

/// The indices of `get_disjoint_mut`.
#[derive(Clone, Copy)]
pub struct Picks<Key, const N: usize>([Key; N]);

impl<Key: Copy, const N: usize> Picks<Key, N> {
    #[inline(always)]
    pub fn of(indices: &[impl Position<Key = Key>; N]) -> Self {
        Picks(indices.each_ref().map(Position::key))
    }

    #[inline(always)]
    pub fn pick(self, at: usize) -> Key {
        self.0[at]
    }
}

impl<const N: usize> Picks<Span, N> {
    #[inline(always)]
    pub fn start(self, at: usize) -> usize {
        self.0[at].0
    }

    #[inline(always)]
    pub fn end(self, at: usize) -> usize {
        self.0[at].1
    }
}

/// Where a slice variable that is narrowed again and again lies within the slice it started as.
#[derive(Clone, Copy)]
pub struct Window {
    origin: usize,
    pub span: Span,
}

impl Window {
    #[inline]
    pub fn over<T>(slice: &[T]) -> Self {
        Window { origin: slice.as_ptr().addr(), span: Span(0, slice.len()) }
    }

    #[inline]
    pub fn narrowed<T>(self, slice: &[T]) -> Self {
        let start = (slice.as_ptr().addr() - self.origin) / size_of::<T>().max(1);
        Window { span: Span(start, start + slice.len()), ..self }
    }
}
