//! How a library's value becomes the floats that a definition takes.

use crate::data::{Data, Real, Tangent};
use num_complex::Complex;

/// A value that has the same floats as its tangent, in the same places.
pub trait Embedded: Data<Tangent: Packed> + Sized {
    fn embedded(&self) -> Self::Tangent;
}

/// The way back, to a value that may lie off its manifold.
pub trait Unchecked: Embedded {
    fn unchecked(floats: Self::Tangent) -> Self;
}

/// A tangent of a fixed size, as arrays and tuples of `f64`.
pub trait Packed: Tangent + Copy {
    type Floats: Tangent + Copy;
    fn packed(self) -> Self::Floats;
    fn unpacked(floats: Self::Floats) -> Self;
}

impl<F: Real> Embedded for F {
    #[inline(always)]
    fn embedded(&self) -> F {
        *self
    }
}

impl<F: Real> Packed for F {
    type Floats = f64;
    #[inline(always)]
    fn packed(self) -> f64 {
        self.widened()
    }
    #[inline(always)]
    fn unpacked(float: f64) -> F {
        F::from_widened(float)
    }
}

impl<T: Embedded, const N: usize> Embedded for [T; N] {
    #[inline(always)]
    fn embedded(&self) -> [T::Tangent; N] {
        core::array::from_fn(|at| self[at].embedded())
    }
}

/// `map` is not always inlined, and its copies then stay.
#[cfg_attr(not(debug_assertions), inline(always))]
fn each<A: Copy, B: Tangent + Copy, const N: usize>(all: [A; N], map: impl Fn(A) -> B) -> [B; N] {
    let (mut mapped, mut at) = ([B::lazy_zero(); N], 0);
    while at < N {
        mapped[at] = map(all[at]);
        at += 1;
    }
    mapped
}

impl<T: Packed, const N: usize> Packed for [T; N] {
    type Floats = [T::Floats; N];
    #[inline(always)]
    fn packed(self) -> Self::Floats {
        each(self, T::packed)
    }
    #[inline(always)]
    fn unpacked(floats: Self::Floats) -> Self {
        each(floats, T::unpacked)
    }
}

macro_rules! tuples {
    ($(($($T:ident $at:tt)+))*) => {$(
        impl<$($T: Embedded),+> Embedded for ($($T,)+) {
            #[inline(always)]
            fn embedded(&self) -> Self::Tangent {
                ($(self.$at.embedded(),)+)
            }
        }

        impl<$($T: Packed),+> Packed for ($($T,)+) {
            type Floats = ($($T::Floats,)+);
            #[inline(always)]
            fn packed(self) -> Self::Floats {
                ($(self.$at.packed(),)+)
            }
            #[inline(always)]
            fn unpacked(floats: Self::Floats) -> Self {
                ($($T::unpacked(floats.$at),)+)
            }
        }
    )*};
}
tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));

/// Implements [`Packed`] for a tangent, by way of another that is.
macro_rules! packed {
    ($([$($generics:tt)*] $Tangent:ty as $Inner:ty, |$this:pat_param| $inner:expr, |$given:pat_param| $tangent:expr;)*) => {$(
        impl<$($generics)*> $crate::adapters::equivalents::Packed for $Tangent {
            type Floats = <$Inner as $crate::adapters::equivalents::Packed>::Floats;
            #[inline(always)]
            fn packed(self) -> Self::Floats {
                let $this = self;
                <$Inner as $crate::adapters::equivalents::Packed>::packed($inner)
            }
            #[inline(always)]
            fn unpacked(floats: Self::Floats) -> Self {
                let $given = <$Inner as $crate::adapters::equivalents::Packed>::unpacked(floats);
                $tangent
            }
        }
    )*};
}

packed!([F: Real] Complex<F> as [F; 2], |z| [z.re, z.im], |[re, im]| Complex::new(re, im););

impl<F: Real> Embedded for Complex<F> {
    #[inline(always)]
    fn embedded(&self) -> Self {
        *self
    }
}

/// Makes a library's type differentiable. Its floats are those of `Inner`, which is its tangent unless
/// `=> Self` follows. After a step, the function after `then` takes it back to its manifold.
macro_rules! embedded {
    ($(
        [$($generics:tt)*] $Value:ty as $Inner:ty $(=> $Own:ty)?,
        |$this:pat_param| $inner:expr, |$given:pat_param| $value:expr $(, then $retract:expr)?;
    )*) => {$(
        const _: () = {
            use $crate::data::{Differentiable, Perturb, Shape, not_a_number};
            use $crate::adapters::equivalents::{Embedded, Packed};

            embedded!(@tangent [$($generics)*] $Value as $Inner $(=> $Own)?, |$this| $inner, |$given| $value);

            impl<$($generics)*> Differentiable for $Value {
                type Tangent = embedded!(@first $($Own,)? $Inner,);
                not_a_number!();
                const HAS_STANDARD_CLONE: bool = true;
                #[inline]
                fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                    Packed::unpacked(self.embedded().packed().filled_tangent(entry))
                }
                #[inline]
                fn fits_tangent(&self, _: &Self::Tangent) -> bool {
                    true
                }
                fn shape_of_floats(&self) -> Shape {
                    let $this = *self;
                    <$Inner>::shape_of_floats(&$inner)
                }
                fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                    let $this = *self;
                    <$Inner>::visit_floats(&$inner, visitor);
                }
            }

            impl<$($generics)*> Perturb for $Value {
                fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                    let $this = *self;
                    let mut floats: $Inner = $inner;
                    floats.perturb_floats(change);
                    let $given = floats;
                    *self = $value;
                }
                #[inline]
                fn step_floats(&mut self, scale: f64, along: &Self::Tangent) {
                    let $this = *self;
                    let mut floats: $Inner = $inner;
                    floats.step_floats(scale, &Packed::unpacked(along.packed()));
                    let $given = floats;
                    *self = $value;
                    $($retract(self);)?
                }
            }

            impl<$($generics)*> $crate::linear::twins::gate::Made<$Value> {
                pub fn ruled(self) -> Self {
                    self
                }
            }

            impl<$($generics)*> $crate::linear::twins::gate::Made<Option<$Value>> {
                pub fn ruled(self) -> $crate::linear::twins::gate::Made<$Value> {
                    Default::default()
                }
            }

            impl<$($generics)*> $crate::linear::twins::gate::AnyFloat for $Value {}
        };
    )*};
    (@first $First:ty, $($Rest:ty,)?) => { $First };
    (@tangent [$($generics:tt)*] $Value:ty as $Inner:ty, |$this:pat_param| $inner:expr, |$given:pat_param| $value:expr) => {
        impl<$($generics)*> Embedded for $Value {
            #[inline(always)]
            fn embedded(&self) -> $Inner {
                let $this = *self;
                $inner
            }
        }

        impl<$($generics)*> $crate::adapters::equivalents::Unchecked for $Value {
            #[inline]
            fn unchecked($given: $Inner) -> Self {
                $value
            }
        }
    };
    (@tangent [$($generics:tt)*] $Value:ty as $Inner:ty => $Own:ty, |$this:pat_param| $inner:expr, |$given:pat_param| $value:expr) => {
        embedded!(@tangent [$($generics)*] $Value as Self, |this| this, |this| this);
        packed!([$($generics)*] $Value as $Inner, |$this| $inner, |$given| $value;);

        impl<$($generics)*> $crate::data::Tangent for $Value {
            #[inline(always)]
            fn lazy_zero() -> Self {
                let $given = <$Inner as $crate::data::Tangent>::lazy_zero();
                $value
            }
            #[inline(always)]
            fn add_adjoint(&mut self, term: Self) {
                let [mut sum, term]: [$Inner; 2] = [{ let $this = *self; $inner }, { let $this = term; $inner }];
                sum.add_adjoint(term);
                let $given = sum;
                *self = $value;
            }
        }
    };
}

/// Lets a sweep reach these fields of a tangent. rustc has checked that the value has them.
macro_rules! fields {
    ($($generics:tt $Tangent:ty: |$this:ident| $($name:ident: $Field:ty = $place:expr),+;)*) => {
        $($(fields!(@one $generics $Tangent, $this, $name, $Field, $place);)+)*
    };
    (@one [$($generics:tt)*] $Tangent:ty, $this:ident, $name:ident, $Field:ty, $place:expr) => {
        impl<const V: u64, $($generics)*> Part<Field<{ named(stringify!($name)) }, V>> for $Tangent {
            type Part = $Field;

            #[inline(always)]
            fn part(&mut self, _: Field<{ named(stringify!($name)) }, V>) -> &mut $Field {
                let $this = self;
                &mut $place
            }
        }
    };
}
