//! Cuts the items of a loop into blocks, and its sequences and their adjoints with them.

use crate::data::Tangent;
use crate::data::slot::{Opaque, Slot};
use crate::linear::adjoint::sink::Sink;

/// So that a thread which is late or slow leaves some of its share to the others.
const BLOCKS_PER_THREAD: usize = 4;
/// In items. A shorter loop does not run in vector lanes.
pub(super) const LONG_BLOCK: usize = 64;

/// How a loop goes through a sequence: the items that it skips, and the elements in each item.
pub type Pace = (usize, usize);

#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub items: usize,
    /// At least one, as rayon has even for no items.
    pub count: usize,
}

impl Blocks {
    pub fn new(items: usize, threads: usize) -> Self {
        let most = if threads > 1 { threads * BLOCKS_PER_THREAD } else { 1 };
        let long = items / LONG_BLOCK;
        let count = if long >= threads { long - long % threads } else { items };
        Blocks { items, count: count.clamp(1, most) }
    }

    /// The first item of this block, or the end of the last.
    pub fn start(self, block: usize) -> usize {
        self.items / self.count * block + block.min(self.items % self.count)
    }

    /// The part of `whole` for each block.
    pub fn cut<P: Portion>(self, mut whole: P, (skipped, size): Pace) -> impl Iterator<Item = P> {
        let length = whole.length();
        let place = |block| (skipped + self.start(block)).saturating_mul(size).min(length);
        let mut parts = Vec::from_iter((0..=self.count).rev().map(|it| whole.tail(place(it))));
        parts.reverse();
        parts.into_iter().take(self.count)
    }
}

/// A sequence that can be shared out.
pub trait Portion: Send {
    fn length(&self) -> usize;
    /// Takes away the elements from `start` on.
    fn tail(&mut self, start: usize) -> Self;
}

macro_rules! portions {
    ($([$Bound:ident] $P:ty, |$this:ident, $start:ident| $tail:expr;)*) => {$(
        impl<T: $Bound> Portion for $P {
            fn length(&self) -> usize {
                self.len()
            }
            fn tail(&mut self, $start: usize) -> Self {
                let $this = self;
                $tail
            }
        }
    )*};
}

portions! {
    [Sync] &[T], |all, start| all.split_off(start..).unwrap_or_default();
    [Send] &mut [T], |all, start| all.split_off_mut(start..).unwrap_or_default();
    [Send] Vec<T>, |all, start| all.split_off(start);
}

/// That of a constant has no elements.
impl<P: Portion> Portion for Option<P> {
    fn length(&self) -> usize {
        self.as_ref().map_or(0, P::length)
    }
    fn tail(&mut self, start: usize) -> Self {
        self.as_mut().map(|all| all.tail(start))
    }
}

/// The adjoint of a [`Portion`].
pub trait Portions: Slot {
    type Item: Send + 'static;
    fn items(sink: Sink<'_, Self>, length: usize) -> Option<&mut [Self::Item]>;
    /// Gives `sweep` the sink for one block, which has these `items`.
    fn lend<R>(items: Option<&mut [Self::Item]>, sweep: impl FnOnce(Sink<Self>) -> R) -> R;
}

impl<A: Tangent> Portions for [A] {
    type Item = A;
    fn items(sink: Sink<'_, Self>, length: usize) -> Option<&mut [A]> {
        sink.open(length)
    }
    fn lend<R>(items: Option<&mut [A]>, sweep: impl FnOnce(Sink<Self>) -> R) -> R {
        sweep(items.map_or(Sink::None, Sink::Exact))
    }
}

impl<A: Tangent> Portions for Vec<A> {
    type Item = A;
    fn items(sink: Sink<'_, Self>, length: usize) -> Option<&mut [A]> {
        sink.open(()).map(|all| <[A]>::fit(all, length))
    }
    fn lend<R>(items: Option<&mut [A]>, sweep: impl FnOnce(Sink<Self>) -> R) -> R {
        let Some(items) = items else { return sweep(Sink::None) };
        let mut own = items.take();
        let result = sweep(Sink::Lazy(&mut own));
        items.absorb(own);
        result
    }
}

impl Portions for Opaque {
    type Item = ();
    fn items(_: Sink<'_, Self>, _: usize) -> Option<&mut [()]> {
        None
    }
    fn lend<R>(_: Option<&mut [()]>, sweep: impl FnOnce(Sink<Self>) -> R) -> R {
        sweep(Sink::None)
    }
}
