//! Several parameters together.

use super::listing::Listing;
use super::{Arguments, Layout, Names, Parameters};
use crate::linear::sweep::{Floats, Swept, Way};

/// The gradients of several parameters. A bare tuple has [`Floats`] only if each is a tangent.
#[derive(Clone, Copy)]
pub struct Gradients<Tuple>(pub Tuple);

/// The pullback of a function with too many parameters for one tuple here. `sweep` is given their
/// sinks in nested tuples.
#[inline(always)]
pub fn regrouped<P: Parameters, G, F>(sweep: F) -> Swept<F>
where
    F: Fn(Way<G>, P::Sinks<'_>) -> Option<G>,
{
    Swept(sweep)
}

macro_rules! tuple {
    ($($P:ident $A:ident $at:tt)*) => {
        #[allow(unused, clippy::unused_unit)]
        const _: () = {
            impl<$($P: Layout),*> Layout for ($($P,)*) {
                type Gradient = Gradients<($($P::Gradient,)*)>;
                type Buffers<'a> = ($($P::Buffers<'a>,)*);
            }

            impl<$($P: Parameters),*> Parameters for ($($P,)*) {
                const COUNT: usize = 0 $(+ $P::COUNT)*;
                const DIFFERENTIABLE: usize = 0 $(+ $P::DIFFERENTIABLE)*;
                type Scratch = ($($P::Scratch,)*);
                type Sinks<'a> = ($($P::Sinks<'a>,)*);

                #[inline(always)]
                fn buffers(Gradients(parts): &mut Self::Gradient) -> Self::Buffers<'_> {
                    ($($P::buffers(&mut parts.$at),)*)
                }
                #[inline(always)]
                fn unwanted(buffers: &Self::Buffers<'_>, mut position: usize) -> u64 {
                    let mut bits = 0;
                    $(bits |= $P::unwanted(&buffers.$at, position); position += $P::COUNT;)*
                    bits
                }
                #[inline(always)]
                fn scratch() -> Self::Scratch {
                    ($($P::scratch(),)*)
                }
                #[inline(always)]
                fn sinks<'a>(
                    buffers: &'a mut Self::Buffers<'_>,
                    scratch: &'a mut Self::Scratch,
                ) -> Self::Sinks<'a> {
                    ($($P::sinks(&mut buffers.$at, &mut scratch.$at),)*)
                }
                #[inline(always)]
                fn flush(buffers: Self::Buffers<'_>, scratch: Self::Scratch) {
                    $($P::flush(buffers.$at, scratch.$at);)*
                }
                #[inline(always)]
                fn lazy_sinks(Gradients(parts): &mut Self::Gradient) -> Self::Sinks<'_> {
                    ($($P::lazy_sinks(&mut parts.$at),)*)
                }
                fn count_floats(Gradients(parts): &Self::Gradient, note: &mut impl FnMut(usize)) {
                    $($P::count_floats(&parts.$at, note);)*
                }
                fn list_parts(Gradients(parts): &Self::Gradient, listing: &mut Listing) {
                    $($P::list_parts(&parts.$at, listing);)*
                }
            }

            impl<$($P: Parameters, $A: Arguments<$P>),*> Arguments<($($P,)*)> for ($($A,)*) {
                #[inline(always)]
                fn zeros(self) -> Gradients<($($P::Gradient,)*)> {
                    Gradients(($(self.$at.zeros(),)*))
                }
                #[inline(always)]
                fn expect_shapes(
                    self,
                    buffers: &($($P::Buffers<'_>,)*),
                    names: Names,
                    mut first: usize,
                ) {
                    $(
                        self.$at.expect_shapes(&buffers.$at, names, first);
                        first += $P::DIFFERENTIABLE;
                    )*
                }
                fn list_parts(self, listing: &mut Listing) {
                    $(self.$at.list_parts(listing);)*
                }
            }

            impl<$($P: Floats),*> Floats for Gradients<($($P,)*)> {
                #[inline]
                fn blank() -> Self {
                    Gradients(($($P::blank(),)*))
                }
                #[inline]
                fn plus(self, Gradients(lazy): Self) -> Self {
                    let Gradients(parts) = self;
                    Gradients(($(parts.$at.plus(lazy.$at),)*))
                }
                #[inline]
                fn visit(&self, visitor: &mut impl FnMut(f64)) {
                    $(self.0.$at.visit(visitor);)*
                }
                #[inline]
                fn set(&mut self, next: &mut impl FnMut() -> f64) {
                    $(self.0.$at.set(next);)*
                }
                #[inline]
                fn discard_floats(self) {
                    $(self.0.$at.discard_floats();)*
                }
            }
        };
    };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {
        tuple!($($done)*);
    };
    ([$($done:tt)*] $P:ident $A:ident $at:tt, $($rest:tt)*) => {
        tuple!($($done)*);
        tuples!([$($done)* $P $A $at] $($rest)*);
    };
}

// The macro's `LONGEST_TUPLE` has to match.
tuples!(
    [] P0 A0 0, P1 A1 1, P2 A2 2, P3 A3 3, P4 A4 4, P5 A5 5, P6 A6 6, P7 A7 7, P8 A8 8, P9 A9 9,
    P10 A10 10, P11 A11 11,
);
