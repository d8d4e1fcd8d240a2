//! What a twin returns: the linear map of one call, which can be applied either way.

mod curvature;
mod delegate;
mod dependencies;
mod dual;
mod fingerprint;
mod floats;
mod fused;
mod jumps;
mod kink;
#[allow(unsafe_code)]
mod multiversion;
mod piece;
mod pieces;
mod runs;
mod second_partials;
#[allow(unsafe_code)]
mod stack;
mod trace;
mod written;

pub(crate) use curvature::{Borrowed, release};
pub use curvature::{Curvature, SecondOrder};
pub(crate) use delegate::{delegate, delegate_defaults};
pub use dependencies::{DependencyGraph, Node};
pub use dual::Direction;
pub use fingerprint::PathFingerprint;
pub use floats::{Discarding, Floats};
pub use fused::{Outcome, Pushed, Same};
pub use kink::Kink;
#[cfg(feature = "ndarray")]
pub(crate) use kink::KinkInput;
pub use multiversion::{Multiversioned, multiversioned, multiversioned_on};
pub(crate) use piece::{Piece, Task};
pub(crate) use pieces::Pieces;
pub use runs::{add_terms, addresses, is_floats};
pub(crate) use second_partials::{SecondPartials, note_second_partials};
pub(crate) use trace::is_auditing;
pub use trace::{Traced, auditing, auditing_if};
pub use written::*;

use crate::data::zeros::ZeroTest;

/// The derivative of one call. `Sinks` is a tuple with one `Sink` per argument, receiver included.
///
/// Pullbacks are `Copy`: they may run any number of times, and own nothing but room on the tape.
pub trait Pullback<Seed, Sinks>: Copy {
    /// 0 if it can only pull, 1 if it can also push, and 2 if it can do both with a [`Curvature`].
    const ORDER: u8 = 2;

    fn pull(self, seed: Seed, sinks: Sinks);

    /// As `pull`, for what may be a function of floats.
    #[inline(always)]
    fn pull_tested(self, seed: Seed, sinks: Sinks, _: ZeroTest) {
        self.pull(seed, sinks);
    }

    /// The transpose of `pull`. Each sink holds its argument's tangent, which is rewritten for a
    /// `&mut`. The result is the tangent of the value, in place of the zero in `blank`.
    fn push(self, blank: Seed, sinks: Sinks, second_order: SecondOrder) -> Seed;

    /// A reverse sweep of second order. The default is for a call that is linear, and has no kink.
    #[inline(always)]
    fn pull_curved(self, seed: Seed, sinks: Sinks, _: &Curvature) {
        self.pull(seed, sinks);
    }

    #[inline(always)]
    fn pull_with(self, seed: Seed, sinks: Sinks, second_order: SecondOrder) {
        match second_order {
            None => self.pull(seed, sinks),
            Some(curvature) => self.pull_curved(seed, sinks, curvature),
        }
    }

    /// `push` for several directions, each with a blank and tangents of its own.
    #[inline]
    fn push_many<const LANES: usize>(self, lanes: [(Seed, Sinks); LANES]) -> [Seed; LANES] {
        lanes.map(|(blank, sinks)| self.push(blank, sinks, None))
    }

    /// `pull` for several seeds, each with sinks of its own.
    #[inline]
    fn pull_many<const LANES: usize>(self, lanes: [(Seed, Sinks); LANES]) {
        for (seed, sinks) in lanes {
            self.pull(seed, sinks);
        }
    }

    /// Whether it is known to have no second derivative by its varied arguments. The caller then
    /// need not keep their tangents for `pull_dual`.
    #[inline(always)]
    fn is_linear(self) -> bool {
        false
    }

    /// `pull`, and its derivative along each direction: the reverse half of forward over reverse.
    /// `second_partials` are those that the twin has added to the tape's.
    #[inline]
    fn pull_dual<const LANES: usize>(
        self,
        seed: Seed,
        sinks: Sinks,
        directions: [Direction<Seed, Sinks>; LANES],
        second_partials: &[f64],
    ) {
        if self.is_linear() {
            self.pull(seed, sinks);
            self.pull_many(directions.map(|it| (it.seed, it.sinks)));
        } else {
            dual::by_three_sweeps(self, (seed, sinks), directions, second_partials);
        }
    }

    /// As `push`, on tangents whose floats are the labels of [`Node`]s. It looks at no slope.
    ///
    /// `None` leaves the sinks alone, and has the caller make a [`DependencyGraph::dense_block`].
    /// Only the caller has the shapes for that.
    #[inline]
    fn push_pattern(self, _blank: Seed, _: Sinks, _: &mut DependencyGraph) -> Option<Seed> {
        None
    }

    /// Notes each branch, size and index that `push_pattern` goes by, or returns false if that
    /// gives `None`.
    #[inline(always)]
    #[must_use]
    fn fingerprint(self, _: &mut PathFingerprint) -> bool {
        false
    }
}

/// The pullback of a function that asked for no other mode.
impl<Seed, Sinks, F: Fn(Seed, Sinks) + Copy> Pullback<Seed, Sinks> for F {
    const ORDER: u8 = 0;

    #[inline(always)]
    fn pull(self, seed: Seed, sinks: Sinks) {
        self(seed, sinks);
    }

    fn push(self, _: Seed, _: Sinks, _: SecondOrder) -> Seed {
        unreachable!("a caller checks the order")
    }
}

/// A pullback whose `ORDER` is at least this. Generic code cannot always tell, so [`push`] checks
/// again.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this function in the mode that its caller asks for",
    label = "it lacks that mode",
    note = "give its `#[differentiable]` the caller's option: `forward` or `order = 2`"
)]
pub trait Supports<const ORDER: u8> {}

impl<P> Supports<0> for P {}

/// Implements [`Supports`] for every order, or for those of the pullback inside.
macro_rules! supports {
    ([$($generics:tt)*] $pullback:ty $(, as $inner:ty)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::linear::sweep::Supports<1> for $pullback
        $(where $inner: $crate::linear::sweep::Supports<1>)? {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::linear::sweep::Supports<2> for $pullback
        $(where $inner: $crate::linear::sweep::Supports<2>)? {}
    };
}
pub(crate) use supports;

#[inline(always)]
pub fn sweep<G: Floats, Sinks>(
    pullback: impl Pullback<G, Sinks>,
    way: Way<G>,
    sinks: Sinks,
) -> Option<G> {
    match way {
        Way::Pull(seed, second_order) => pullback.pull_with(seed, sinks, second_order),
        Way::Push(second_order) => return Some(pullback.push(G::blank(), sinks, second_order)),
    }
    None
}

/// How a function of this `ORDER` pushes through one of its calls.
#[inline(always)]
pub fn push<const ORDER: u8, P: Pullback<Seed, Sinks>, Seed, Sinks>(
    pullback: P,
    blank: Seed,
    sinks: Sinks,
    second_order: SecondOrder,
) -> Seed {
    const {
        assert!(
            P::ORDER >= ORDER,
            "cannot differentiate this operator, conversion or sum in the mode that its caller \
             asks for; give the `#[differentiable]` on its `impl` the caller's option, `forward` \
             or `order = 2`"
        );
    }
    pullback.push(blank, sinks, second_order)
}
