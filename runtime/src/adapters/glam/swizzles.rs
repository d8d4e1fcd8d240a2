//! The methods such as `zyx`, which copy some of a vector's entries. They are too many for a table.

#![allow(clippy::empty_loop)] // A companion is never called.

use crate::data::Tangent;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed};
use crate::linear::twins::call::{Call, Takes};
use core::ops::IndexMut;
use glam::{Vec2Swizzles, Vec3Swizzles, Vec4Swizzles};

pub trait Vector: Tangent + Copy + IndexMut<usize, Output = Self::Entry> {
    type Entry: crate::data::Real;
    const LENGTH: usize;
}

/// `code` has two bits for each entry of the result, which say where it is from.
fn source(code: u8, at: usize) -> usize {
    usize::from(code >> (2 * at) & 3)
}

pullback! {
    Picked<V, Output>(code: u8) where [V: Vector, Output: Vector<Entry = V::Entry>] |seed: Output, all: V| {
        if let Some(all) = all.sized() {
            (0..Output::LENGTH).for_each(|at| all[source(code, at)] += seed[at]);
        }
    } forwards {
        let (all, mut picked) = (all.copied(), seed);
        (0..Output::LENGTH).for_each(|at| picked[at] = all[source(code, at)]);
        picked
    } moves(path) {
        path.note(&[code.into()]);
    }
}

type Taking<'t> = Call<'t, Takes>;
type Given<'t, 's, V> = (Taking<'t>, (Sink<'s, V>,));

#[inline(always)]
fn pushed<V: Vector, Output: Vector<Entry = V::Entry>>(
    value: Output,
    code: u8,
    (_, sinks): Given<V>,
) -> (Output, Pushed<Output>) {
    (value, Pushed(Picked::new(code).push(Output::lazy_zero(), sinks, None)))
}

macro_rules! swizzles {
    ($($Rules:ident: $Library:ident<$A:ident, $B:ident>, $letters:ident, $length:literal, $($V:ident $F:ty),+;)*) => {$(
        pub trait $Rules: Vector + $Library<$A: Vector<Entry = Self::Entry>, $B: Vector<Entry = Self::Entry>> {
            pullback_macros::swizzles!($letters);
        }

        $(
            impl $Rules for glam::$V {}

            impl Vector for glam::$V {
                type Entry = $F;
                const LENGTH: usize = $length;
            }
        )+
    )*};
}

swizzles! {
    Swizzles2: Vec2Swizzles<Vec3, Vec4>, xy, 2, Vec2 f32, DVec2 f64;
    Swizzles3: Vec3Swizzles<Vec2, Vec4>, xyz, 3, Vec3 f32, Vec3A f32, DVec3 f64;
    Swizzles4: Vec4Swizzles<Vec2, Vec3>, xyzw, 4, Vec4 f32, DVec4 f64;
}
