//! The pullbacks of array rules. Each is a closure on the tape: beside the work on an array, a
//! dynamic call costs nothing.

use crate::adjoint::slot::{NoDerivative, Sink, Slot};
use crate::data::TangentOf;
use crate::sweep::{Bend, Pullback};
use crate::tape::Tape;
use ndarray::{Array, ArrayRef};

/// The adjoint of an array of `A`, as a seed and as a slot.
pub type Seed<A, D> = Array<TangentOf<A>, D>;
pub type Of<A, D> = ArrayRef<TangentOf<A>, D>;

/// The slot of an axis, a shape or an index.
pub type Fixed = NoDerivative;

macro_rules! arities {
    ($($Back:ident $record:ident: $($A:ident)+;)*) => {$(
        pub type $Back<'t, G, $($A),+> = &'t dyn Fn(G, ($(Sink<'_, $A>,)+));

        #[inline]
        pub fn $record<'t, G, $($A: Slot + ?Sized),+>(
            tape: &'t Tape,
            back: impl Fn(G, ($(Sink<'_, $A>,)+)) + Copy + 't,
        ) -> $Back<'t, G, $($A),+> {
            tape.keep(back)
        }
    )*};
}

arities! {
    Back2 record2: A B;
    Back3 record3: A B C;
    Back5 record5: A B C D E;
}

/// For a call in which only the first argument has a derivative, however many follow it.
pub struct First<'t, G, A: Slot + ?Sized>(&'t dyn Fn(G, Sink<'_, A>));

impl<G, A: Slot + ?Sized> Clone for First<'_, G, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, A: Slot + ?Sized> Copy for First<'_, G, A> {}

impl<'t, G, A: Slot + ?Sized> First<'t, G, A> {
    /// `back` is not called for a constant.
    #[inline]
    pub fn new(tape: &'t Tape, back: impl Fn(G, Sink<'_, A>) + Copy + 't) -> Self {
        First(tape.keep(back))
    }

    #[inline]
    pub fn nothing() -> Self {
        First(&|_, _| {})
    }

    #[inline]
    pub fn call(self, seed: G, sink: Sink<'_, A>) {
        if !matches!(sink, Sink::None) {
            self.0(seed, sink);
        }
    }
}

macro_rules! followed {
    ($([$($Fixed:ident)*])*) => {$(
        impl<'a, G, A: Slot + ?Sized> Pullback<G, (Sink<'a, A>, $(Sink<'a, $Fixed>,)*)>
            for First<'_, G, A>
        {
            const ORDER: u8 = 0;

            #[inline]
            fn pull(self, seed: G, sinks: (Sink<'a, A>, $(Sink<'a, $Fixed>,)*)) {
                self.call(seed, sinks.0);
            }

            fn push(self, _: G, _: (Sink<'a, A>, $(Sink<'a, $Fixed>,)*), _: Bend) -> G {
                unreachable!("a caller checks the order")
            }
        }
    )*};
}

followed!([] [Fixed] [Fixed Fixed] [Fixed Fixed Fixed]);
