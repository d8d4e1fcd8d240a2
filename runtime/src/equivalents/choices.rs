//! Arguments without a derivative that choose what a definition does, such as a column's number.

use super::packed::Packed;
use crate::adjoint::slot::{Sink, Slot};
use crate::sweep::{delegate, supports};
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

/// For a call with such an argument, which is its first of four or its second of two.
#[derive(Clone, Copy)]
pub struct Choosing<P, Floats>(P, PhantomData<Floats>);

impl<P, Floats> Choosing<P, Floats> {
    #[inline(always)]
    pub fn new(back: P) -> Self {
        Choosing(back, PhantomData)
    }
}

supports!([P, Floats] Choosing<P, Floats>);

delegate!(['a, G, A: Slot, P, Floats: Packed] Choosing<P, Floats>: G, (Sink<'a, A>, Sink<'a, ()>)
    => P: G, (Sink<'a, A>, Sink<'a, Floats>);
    |this, seed, (a, _)| this.0, seed, (a, Sink::None); |tangent| tangent);

delegate!(['a, G, A: Slot, P, Floats: Packed] Choosing<P, Floats>: G, (Sink<'a, ()>, Sink<'a, A>, Sink<'a, A>, Sink<'a, A>)
    => P: G, (Sink<'a, Floats>, Sink<'a, A>, Sink<'a, A>, Sink<'a, A>);
    |this, seed, (_, a, b, c)| this.0, seed, (Sink::None, a, b, c); |tangent| tangent);
