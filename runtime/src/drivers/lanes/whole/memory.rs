//! A kernel's buffers. One whose length is a small constant is an array.

use crate::drivers::lanes::buffers::expect_room;
use crate::drivers::lanes::sums::Pooled;
use crate::drivers::lanes::{InRange, Obstacle};
use crate::linear::sweep::Floats;
use core::cell::Cell;

pub trait Memory<T>: AsRef<[T]> + AsMut<[T]> {
    /// Makes it at least so long.
    fn lengthen(&mut self, length: i64, zero: T) -> Result<(), Obstacle>;

    #[inline(always)]
    fn cells(&mut self) -> &[Cell<T>] {
        Cell::from_mut(self.as_mut()).as_slice_of_cells()
    }

    #[inline(always)]
    fn slot(&mut self, at: i64) -> Result<&Cell<T>, Obstacle> {
        self.cells().get(at as usize).in_range()
    }
}

/// A buffer while a loop has windows on it.
pub trait Cells<T> {
    fn slot(&mut self, at: i64) -> Result<&Cell<T>, Obstacle>;
}

impl<T> Cells<T> for &[Cell<T>] {
    #[inline(always)]
    fn slot(&mut self, at: i64) -> Result<&Cell<T>, Obstacle> {
        self.get(at as usize).in_range()
    }
}

#[inline(always)]
pub fn window<T>(all: &[T], first: i64, count: i64) -> Result<&[T], Obstacle> {
    all.get(first as usize..).and_then(|it| it.get(..count as usize)).in_range()
}

impl<T, const N: usize> Memory<T> for [T; N] {
    #[inline(always)]
    fn lengthen(&mut self, _: i64, _: T) -> Result<(), Obstacle> {
        Ok(())
    }
}

impl<T: Copy> Memory<T> for Pooled<T> {
    #[inline(always)]
    fn lengthen(&mut self, length: i64, zero: T) -> Result<(), Obstacle> {
        expect_room::<T>(length as u64)?;
        if self.len() < length as usize {
            // So that a `push` seldom makes a call.
            self.reach((length as usize).max(self.len() + self.len() / 4), zero);
        }
        Ok(())
    }
}

impl<T> Pooled<T> {
    /// An empty one.
    #[inline(always)]
    pub fn like(_item: T) -> Self {
        Pooled::default()
    }
}

/// A [`Stack`](crate::drivers::lanes::Stack) of up to `N` records, which can stay in registers.
pub struct ShortStack<T, const N: usize>([Option<T>; N], usize);

impl<T: Copy, const N: usize> ShortStack<T, N> {
    #[inline(always)]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        ShortStack([None; N], 0)
    }

    #[inline(always)]
    pub fn reserve(&self, _: i64) -> Result<(), Obstacle> {
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        self.0[self.1] = Some(record);
        self.1 += 1;
    }

    #[inline(always)]
    pub fn rewind(&self) {}

    #[inline(always)]
    pub fn pop(&mut self) -> T {
        self.1 -= 1;
        self.0[self.1].expect("it has been pushed")
    }
}

/// For the floats of a tangent, in the order of `flatten`.
pub trait Room: AsRef<[f64]> + AsMut<[f64]> + Sized {
    const LENGTH: Option<usize>;

    /// An array keeps its own length.
    fn of_zeros(count: usize) -> Self;

    #[inline(always)]
    fn of(tangent: &impl Floats) -> Self {
        let mut room = Self::of_zeros(tangent.count());
        let mut slots = room.as_mut().iter_mut();
        tangent.visit(&mut |float| slots.next().into_iter().for_each(|it| *it = float));
        room
    }

    #[inline(always)]
    fn copy_to(&self, tangent: &mut impl Floats) {
        let mut floats = self.as_ref().iter();
        tangent.set(&mut || floats.next().map_or(0.0, |it| it + 0.0));
    }

    /// A float that the tangent lacks gives NaN, and so ends the kernel.
    #[inline(always)]
    fn float(&self, at: usize) -> f64 {
        self.as_ref().get(at).copied().unwrap_or(f64::NAN)
    }

    #[inline(always)]
    fn put(&mut self, at: usize, float: f64) {
        self.as_mut().get_mut(at).into_iter().for_each(|it| *it = float);
    }

    /// As `put`, for the float after the last.
    #[inline(always)]
    fn append_at(&mut self, at: usize, float: f64) {
        self.put(at, float);
    }
}

impl<const N: usize> Room for [f64; N] {
    const LENGTH: Option<usize> = Some(N);

    #[inline(always)]
    fn of_zeros(_: usize) -> Self {
        [0.0; N]
    }
}

impl Room for Pooled<f64> {
    const LENGTH: Option<usize> = None;

    #[inline(always)]
    fn of_zeros(count: usize) -> Self {
        let mut room = Pooled::default();
        room.reach(count, 0.0);
        room
    }

    #[inline(always)]
    fn append_at(&mut self, _: usize, float: f64) {
        self.append(float);
    }
}
