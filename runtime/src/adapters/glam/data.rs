//! glam's types as differentiable data, with their fields, indices and sums.

use crate::adapters::definitions::vectors;
use crate::adapters::equivalents::{Equivalent, InPlace, Packed};
use crate::adapters::standard::indexing::DifferentiableIndex;
use crate::adapters::standard::totals::{Partial, Total};
use crate::data::Real;
use crate::data::part::{Field, Part, named};
use crate::linear::adjoint::transfer::{Carry, Cast};
use crate::linear::proofs::missing::Enumerated;
use crate::linear::twins::call::Call;
use crate::linear::twins::casts::Converted;
use crate::linear::twins::functions::Identity;
use crate::linear::twins::gate::Made;
use crate::scalar::operators::{Overloaded, op};
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};
use glam::*;

/// A sum of vectors so far.
pub struct Subtotal<V>(V);

macro_rules! vectors {
    ($($V:ty: $F:ty, $N:literal, $($field:ident)+;)*) => {$(
        embedded!([] $V as [$F; $N] => Self, |v| v.to_array(), |entries| <$V>::from_array(entries););
        fields!([] $V: |v| $($field: $F = v.$field),+;);
    )*};
}

vectors! {
    Vec2: f32, 2, x y; Vec3: f32, 3, x y z; Vec3A: f32, 3, x y z; Vec4: f32, 4, x y z w;
    DVec2: f64, 2, x y; DVec3: f64, 3, x y z; DVec4: f64, 4, x y z w;
    Quat: f32, 4, x y z w; DQuat: f64, 4, x y z w;
}

macro_rules! enumerated {
    ($($T:ty)*) => {$(impl Enumerated for $T {})*};
}

// With SIMD, some of these dereference to a private type, and rustc has its own words for them.
enumerated!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 Quat DQuat Mat2 DMat2 Mat3 Mat3A DMat3 Mat4 DMat4);

macro_rules! lists {
    ($($F:ty: $($V:ty),+;)*) => {$($(
        impl Part<usize> for $V {
            type Part = $F;

            #[inline(always)]
            fn part(&mut self, at: usize) -> &mut $F {
                &mut self[at]
            }
        }

        impl Index<DifferentiableIndex<'_, '_, usize, ()>> for $V {
            type Output = $F;

            #[inline(always)]
            #[track_caller]
            fn index(&self, at: DifferentiableIndex<usize, ()>) -> &$F {
                &self[at.index]
            }
        }

        impl IndexMut<DifferentiableIndex<'_, '_, usize, ()>> for $V {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, at: DifferentiableIndex<usize, ()>) -> &mut $F {
                &mut self[at.index]
            }
        }

        lists!(@sum $V, $V);
        lists!(@sum $V, &$V);
    )+)*};
    (@sum $V:ty, $Item:ty) => {
        #[diagnostic::do_not_recommend]
        impl Total<op::Add, $Item> for $V {
            type Partial = Subtotal<$V>;
        }

        impl Partial<op::Add, $V, $Item> for Subtotal<$V> {
            type Tangent = $V;
            type Saved = ();
            type Step = Overloaded<InPlace<Equivalent<vectors::add, $V, ($V, $V)>>, (), (), false>;
            type End<'t> = Identity<$V>;

            #[inline(always)]
            fn start() -> Self {
                Subtotal(<$V>::ZERO)
            }

            #[inline(always)]
            fn saved(&self) {}

            #[inline(always)]
            fn step(&mut self, item: $Item) -> Self::Step {
                self.0 += item;
                Overloaded(InPlace::new(Equivalent::LINEAR), PhantomData)
            }

            #[inline(always)]
            fn plain_end(self) -> $V {
                self.0
            }

            #[inline(always)]
            fn end(self, _: Call<'_>) -> ($V, Identity<$V>) {
                (self.0, Identity::new())
            }
        }
    };
}

lists! {
    f32: Vec2, Vec3, Vec3A, Vec4;
    f64: DVec2, DVec3, DVec4;
}

macro_rules! matrices {
    ($($M:ty: $V:ty, $N:literal, $($column:ident)+;)*) => {$(
        embedded!([] $M as [$V; $N] => Self, |m| [$(m.$column),+], |[$($column),+]| <$M>::from_cols($($column),+););
        fields!([] $M: |m| $($column: $V = m.$column),+;);
    )*};
}

matrices! {
    Mat2: Vec2, 2, x_axis y_axis;
    DMat2: DVec2, 2, x_axis y_axis;
    Mat3: Vec3, 3, x_axis y_axis z_axis;
    Mat3A: Vec3A, 3, x_axis y_axis z_axis;
    DMat3: DVec3, 3, x_axis y_axis z_axis;
    Mat4: Vec4, 4, x_axis y_axis z_axis w_axis;
    DMat4: DVec4, 4, x_axis y_axis z_axis w_axis;
}

macro_rules! affine_maps {
    ($($A:ident: $matrix:ident $M:ty, $V:ty;)*) => {$(
        embedded!([] $A as ($M, $V) => Self, |a| (a.$matrix, a.translation), |($matrix, translation)| $A { $matrix, translation };);
        fields!([] $A: |a| $matrix: $M = a.$matrix, translation: $V = a.translation;);
    )*};
}

affine_maps! {
    Affine2: matrix2 Mat2, Vec2;
    DAffine2: matrix2 DMat2, DVec2;
    Affine3A: matrix3 Mat3A, Vec3A;
    DAffine3: matrix3 DMat3, DVec3;
}

/// The twin of `from_slice`, which reads as many entries as it needs.
pub trait FromSlice<F: Real>: Packed + Sized {
    fn from_entries(entries: &[F]) -> Self;

    #[inline(always)]
    #[track_caller]
    fn differentiable_from_slice(entries: &[F], _: Call) -> (Self, Converted<[F], Self, usize>) {
        (Self::from_entries(entries), Converted::new(entries.len()))
    }
}

macro_rules! from_slices {
    ($($F:ty: $($V:ty),+;)*) => {$($(
        impl FromSlice<$F> for $V {
            #[inline(always)]
            #[track_caller]
            fn from_entries(entries: &[$F]) -> Self {
                Self::from_slice(entries)
            }
        }

        impl Made<$V> {
            #[inline(always)]
            #[track_caller]
            pub fn differentiable_from_slice(self, entries: &[$F], call: Call) -> ($V, Converted<[$F], $V, usize>) {
                <$V>::differentiable_from_slice(entries, call)
            }
        }

        impl Cast<$V> for [$F] {
            #[inline(always)]
            fn cast(&mut self, seed: $V) {
                self.carry(seed.to_array());
            }

            #[inline(always)]
            fn cast_forwards(&mut self, blank: $V) -> $V {
                <$V>::from_array(self.fetch(blank.to_array()))
            }
        }
    )+)*};
}

from_slices! {
    f32: Vec2, Vec3, Vec3A, Vec4, Quat;
    f64: DVec2, DVec3, DVec4, DQuat;
}
