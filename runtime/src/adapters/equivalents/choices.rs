//! Arguments without a derivative that choose what a definition does, such as a column's number.

use super::packed::Packed;
use crate::data::slot::Slot;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{delegate, supports};
use core::marker::PhantomData;

/// A definition takes it as floats.
pub trait Choice {
    type Floats: Packed;
    fn floats(&self) -> Self::Floats;
}

impl Choice for usize {
    type Floats = f64;
    #[inline(always)]
    fn floats(&self) -> f64 {
        *self as f64
    }
}

/// For a call whose argument at `AT` is such a one.
#[derive(Clone, Copy)]
pub struct Choosing<P, Floats, const AT: usize>(P, PhantomData<Floats>);

impl<P, Floats, const AT: usize> Choosing<P, Floats, AT> {
    #[inline(always)]
    pub fn new(back: P) -> Self {
        Choosing(back, PhantomData)
    }
}

supports!([P, Floats, const AT: usize] Choosing<P, Floats, AT>);

delegate!(['a, G, A: Slot, P, Floats: Packed] Choosing<P, Floats, 1>: G, (Sink<'a, A>, Sink<'a, ()>)
    => P: G, (Sink<'a, A>, Sink<'a, Floats>);
    |this, seed, (a, _)| this.0, seed, (a, Sink::None); |tangent| tangent);

macro_rules! firsts {
    ($(($($sink:ident $A:ident)+))*) => {$(
        delegate!(['a, G, $($A: Slot,)+ P, Floats: Packed] Choosing<P, Floats, 0>: G, (Sink<'a, ()>, $(Sink<'a, $A>),+)
            => P: G, (Sink<'a, Floats>, $(Sink<'a, $A>),+);
            |this, seed, (_, $($sink),+)| this.0, seed, (Sink::None, $($sink),+); |tangent| tangent);
    )*};
}
firsts!((a A) (a A b B) (a A b B c C));
