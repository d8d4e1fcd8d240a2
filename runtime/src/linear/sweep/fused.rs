//! A *forward twin* is given the tangents of its arguments, and so has nothing to record.

use crate::linear::adjoint::lens::Dropped;
use crate::linear::adjoint::views::Viewing;
use crate::linear::twins::functions::Plain;
use crate::linear::twins::waiting::Waiting;

/// What it returns in place of a pullback: the tangent of its value.
pub struct Pushed<G>(pub G);

pub trait Outcome<G> {
    fn tangent(self, blank: G) -> G;
}

impl<G> Outcome<G> for Pushed<G> {
    #[inline(always)]
    fn tangent(self, _: G) -> G {
        self.0
    }
}

impl<G, P: Outcome<G>, V, const AT: usize> Outcome<G> for Viewing<P, V, AT> {
    #[inline(always)]
    fn tangent(self, blank: G) -> G {
        self.0.tangent(blank)
    }
}

impl<G> Outcome<G> for Plain {
    #[inline(always)]
    fn tangent(self, blank: G) -> G {
        blank
    }
}

impl<G, Reason> Outcome<G> for Waiting<Reason> {
    #[inline(always)]
    fn tangent(self, blank: G) -> G {
        blank
    }
}

impl<G, Back> Outcome<G> for Dropped<Back> {
    #[inline(always)]
    fn tangent(self, blank: G) -> G {
        blank
    }
}

/// Lets a type parameter stand for a type whose lifetimes elision must not count.
pub trait Same {
    type As;
    fn same(self) -> Self::As;
}

impl<T> Same for T {
    type As = T;
    #[inline(always)]
    fn same(self) -> T {
        self
    }
}
