//! The methods and operators of vectors.

use crate::adapters::definitions::{entries, planar, vectors};
use crate::adapters::equivalents::{Choice, Embedded};
use crate::data::Real;
use glam::*;

pullback_macros::equivalents! {
    /// Each vector
    pub trait Vectors<F: Real, Array: Embedded> {
        fn splat(entry: F) -> Self { entries::splat }
        fn from_array(entries: Array) -> Self { vectors::same }
        fn to_array(&self) -> Array { vectors::same }
        fn with_x(self, x: F) -> Self { entries::with_x }
        fn with_y(self, y: F) -> Self { entries::with_y }
        fn dot(self, other: Self) -> F { vectors::dot }
        fn length(self) -> F { vectors::length }
        fn length_squared(self) -> F { vectors::length_squared }
        fn length_recip(self) -> F { vectors::length_recip }
        fn distance(self, other: Self) -> F { vectors::distance }
        fn distance_squared(self, other: Self) -> F { vectors::distance_squared }
        fn normalize(self) -> Self { vectors::normalize }
        fn try_normalize(self) -> Option<Self> { vectors::normalize }
        fn normalize_or(self, fallback: Self) -> Self { vectors::normalize_or }
        fn normalize_or_zero(self) -> Self { vectors::normalize_or_zero }
        fn normalize_and_length(self) -> (Self, F) { vectors::normalize_and_length }
        fn clamp_length(self, least: F, most: F) -> Self { vectors::clamp_length }
        fn clamp_length_max(self, most: F) -> Self { vectors::clamp_length_max }
        fn clamp_length_min(self, least: F) -> Self { vectors::clamp_length_min }
        fn lerp(self, other: Self, t: F) -> Self { vectors::lerp }
        fn midpoint(self, other: Self) -> Self { vectors::midpoint }
        fn move_towards(&self, goal: Self, most: F) -> Self { vectors::move_towards }
        fn project_onto(self, other: Self) -> Self { vectors::project_onto }
        fn reject_from(self, other: Self) -> Self { vectors::reject_from }
        fn project_onto_normalized(self, unit: Self) -> Self { vectors::project_onto_unit }
        fn reject_from_normalized(self, unit: Self) -> Self { vectors::reject_from_unit }
        fn reflect(self, normal: Self) -> Self { vectors::reflect }
        fn refract(self, normal: Self, eta: F) -> Self { vectors::refract }
        fn element_sum(self) -> F { entries::sum }
        fn element_product(self) -> F { entries::product }
        fn min_element(self) -> F { entries::least }
        fn max_element(self) -> F { entries::greatest }
        fn min(self, other: Self) -> Self { entries::min }
        fn max(self, other: Self) -> Self { entries::max }
        fn clamp(self, low: Self, high: Self) -> Self { entries::clamp }
        fn abs(self) -> Self { entries::abs }
        fn copysign(self, signs: Self) -> Self { entries::copysign }
        fn recip(self) -> Self { entries::recip }
        fn exp(self) -> Self { entries::exp }
        fn ln(self) -> Self { entries::ln }
        fn powf(self, exponent: F) -> Self { entries::powf }
        fn mul_add(self, factor: Self, term: Self) -> Self { entries::mul_add }
        fn signum(self) -> Self { entries::signum }
        fn floor(self) -> Self { entries::flat }
        fn ceil(self) -> Self { entries::flat }
        fn round(self) -> Self { entries::flat }
        fn trunc(self) -> Self { entries::flat }
        fn fract(self) -> Self { entries::fract }
        fn fract_gl(self) -> Self { entries::fract }
    }
    impl Vectors<f32, [f32; 2]> for Vec2 {}
    impl Vectors<f32, [f32; 3]> for Vec3 {}
    impl Vectors<f32, [f32; 3]> for Vec3A {}
    impl Vectors<f32, [f32; 4]> for Vec4 {}
    impl Vectors<f64, [f64; 2]> for DVec2 {}
    impl Vectors<f64, [f64; 3]> for DVec3 {}
    impl Vectors<f64, [f64; 4]> for DVec4 {}

    // The mask of a `Vec4` has a type that depends on glam's features.
    /// `Vec2`, `Vec3`, `DVec4`
    pub trait Selections<Mask: Choice> {
        fn select(which: Mask, chosen: Self, other: Self) -> Self { entries::select }
    }
    impl Selections<BVec2> for Vec2 {}
    impl Selections<BVec3> for Vec3 {}
    impl Selections<BVec3A> for Vec3A {}
    impl Selections<BVec2> for DVec2 {}
    impl Selections<BVec3> for DVec3 {}
    impl Selections<BVec4> for DVec4 {}

    /// `Vec2`
    pub trait Vectors2<F: Real, Longer: Embedded> {
        fn new(x: F, y: F) -> Self { vectors::pair }
        fn from_angle(angle: F) -> Self { planar::from_angle }
        fn to_angle(self) -> F { planar::angle }
        fn angle_to(self, other: Self) -> F { vectors::signed_angle }
        fn perp(self) -> Self { vectors::perp }
        fn perp_dot(self, other: Self) -> F { vectors::perp_dot }
        fn rotate(self, other: Self) -> Self { planar::multiply }
        fn extend(self, z: F) -> Longer { vectors::extended }
    }
    impl Vectors2<f32, Vec3> for Vec2 {}
    impl Vectors2<f64, DVec3> for DVec2 {}

    /// `Vec3`
    pub trait Vectors3<F: Real, Longer: Embedded> {
        fn new(x: F, y: F, z: F) -> Self { vectors::triple }
        fn cross(self, other: Self) -> Self { vectors::cross }
        fn angle_between(self, other: Self) -> F { vectors::angle }
        fn extend(self, w: F) -> Longer { vectors::extended }
    }
    impl Vectors3<f32, Vec4> for Vec3 {}
    impl Vectors3<f32, Vec4> for Vec3A {}
    impl Vectors3<f64, DVec4> for DVec3 {}

    /// `Vec4`
    pub trait Vectors4<F: Real> {
        fn new(x: F, y: F, z: F, w: F) -> Self { vectors::quadruple }
    }
    impl Vectors4<f32> for Vec4 {}
    impl Vectors4<f64> for DVec4 {}

    /// `Vec3`, `Vec4`
    pub trait LongVectors<F: Real, Shorter: Embedded> {
        fn truncate(self) -> Shorter { vectors::resized }
        fn with_z(self, z: F) -> Self { entries::with_z }
    }
    impl LongVectors<f32, Vec2> for Vec3 {}
    impl LongVectors<f32, Vec2> for Vec3A {}
    impl LongVectors<f32, Vec3> for Vec4 {}
    impl LongVectors<f64, DVec2> for DVec3 {}
    impl LongVectors<f64, DVec3> for DVec4 {}

    /// `Vec2`
    pub trait SingleVectors2 { fn as_dvec2(&self) -> DVec2 { vectors::same } }
    impl SingleVectors2 for Vec2 {}

    /// `Vec2`
    pub trait DoubleVectors2 { fn as_vec2(&self) -> Vec2 { vectors::same } }
    impl DoubleVectors2 for DVec2 {}

    /// `Vec3`
    pub trait SingleVectors3 { fn as_dvec3(&self) -> DVec3 { vectors::same } }
    impl SingleVectors3 for Vec3 {}
    impl SingleVectors3 for Vec3A {}

    /// `Vec3`
    pub trait DoubleVectors3 { fn as_vec3(&self) -> Vec3 { vectors::same } }
    impl DoubleVectors3 for DVec3 {}
}

macro_rules! masks {
    ($($Mask:ty, $N:literal;)*) => {$(
        impl Choice for $Mask {
            type Floats = [f64; $N];

            #[inline(always)]
            fn floats(&self) -> [f64; $N] {
                <[bool; $N]>::from(*self).map(f64::from)
            }
        }
    )*};
}
masks!(BVec2, 2; BVec3, 3; BVec3A, 3; BVec4, 4;);

macro_rules! arithmetic {
    ($($V:ty: $F:ty, $N:literal;)*) => {$(
        operators!([] $V;);
        scalable!([] $V: $F => vectors::negate;);
        converted!([] [$F; $N], $V => vectors::same; $V, [$F; $N] => vectors::same;);
        defined! {
            []
            $V, Add, $V => vectors::add;
            $V, Sub, $V => vectors::subtract;
            $V, Mul, $V => entries::multiply;
            $V, Div, $V => entries::divide;
            $V, Add, $F => entries::add_scalar;
            $V, Sub, $F => entries::subtract_scalar;
            $V, Mul, $F => vectors::scale;
            $V, Div, $F => vectors::unscale;
            $F, Add, $V => entries::scalar_add;
            $F, Sub, $V => entries::scalar_subtract;
            $F, Mul, $V => vectors::scale_by;
            $F, Div, $V => entries::scalar_divide;
        }
    )*};
}

arithmetic! {
    Vec2: f32, 2; Vec3: f32, 3; Vec3A: f32, 3; Vec4: f32, 4;
    DVec2: f64, 2; DVec3: f64, 3; DVec4: f64, 4;
}

converted!([] Vec3, Vec3A => vectors::same; Vec3A, Vec3 => vectors::same;);

macro_rules! tuples {
    ($($V:ty, $Tuple:ty: $from:ident $to:ident;)*) => {
        $(converted!([] $Tuple, $V => vectors::$from; $V, $Tuple => vectors::$to;);)*
    };
}

tuples! {
    Vec2, (f32, f32): from_pair to_pair;
    DVec2, (f64, f64): from_pair to_pair;
    Vec3, (f32, f32, f32): from_triple to_triple;
    DVec3, (f64, f64, f64): from_triple to_triple;
}
