//! Isometries and similarities, for each way to hold their rotation.

/// An isometry is a rotation and then a translation. A similarity scales before both.
macro_rules! motions {
    ($(
        $module:ident: $Rotation:ty, $Angle:ty, $N:literal, $M:literal;
        { $($imports:tt)* } { $($more:item)* }
    )*) => {$(
        pub mod $module {
            use super::super::matrices::{homogeneous, scale_columns};
            use super::super::vectors::{add, lerp, negate, scale, subtract, unscale};
            use super::super::{$($imports)*};

            pullback_macros::definitions! {
                type Rotation = $Rotation;
                type Vector = [f64; $N];
                type Isometry = (Rotation, Vector);
                type Similarity = (Isometry, f64);

                #[linear]
                pub fn from_parts(shift: Vector, r: Rotation) -> Isometry { (r, shift) }

                pub fn new(shift: Vector, angle: $Angle) -> Isometry { (from_angle(angle), shift) }

                pub fn turned(angle: $Angle) -> Isometry { (from_angle(angle), [0.0; $N]) }

                pub fn move_vector(a: Isometry, v: Vector) -> Vector { rotate(a.0, v) }

                pub fn move_point(a: Isometry, p: Vector) -> Vector { add(rotate(a.0, p), a.1) }

                pub fn unmove_vector(a: Isometry, v: Vector) -> Vector { unrotate(a.0, v) }

                pub fn unmove_point(a: Isometry, p: Vector) -> Vector { unrotate(a.0, subtract(p, a.1)) }

                pub fn compose(a: Isometry, b: Isometry) -> Isometry { (multiply(a.0, b.0), move_point(a, b.1)) }

                pub fn inverse(a: Isometry) -> Isometry { (invert(a.0), unrotate(a.0, negate(a.1))) }

                pub fn divide(a: Isometry, b: Isometry) -> Isometry { compose(a, inverse(b)) }

                pub fn relative(a: Isometry, b: Isometry) -> Isometry {
                    (multiply(invert(a.0), b.0), unmove_point(a, b.1))
                }

                pub fn after_rotation(a: Isometry, r: Rotation) -> Isometry { (multiply(a.0, r), a.1) }

                pub fn after_shift(a: Isometry, shift: Vector) -> Isometry { (a.0, move_point(a, shift)) }

                pub fn then_rotated(a: Isometry, r: Rotation) -> Isometry { (multiply(r, a.0), rotate(r, a.1)) }

                #[linear]
                pub fn then_shifted(a: Isometry, shift: Vector) -> Isometry { (a.0, add(a.1, shift)) }

                pub fn rotation_after(r: Rotation, a: Isometry) -> Isometry { then_rotated(a, r) }

                #[linear]
                pub fn shift_after(shift: Vector, a: Isometry) -> Isometry { then_shifted(a, shift) }

                pub fn rotation_after_shift(r: Rotation, shift: Vector) -> Isometry { (r, rotate(r, shift)) }

                pub fn interpolate(a: Isometry, b: Isometry, t: f64) -> Isometry {
                    (slerp(a.0, b.0, t), lerp(a.1, b.1, t))
                }

                pub fn to_homogeneous(a: Isometry) -> [[f64; $M]; $M] { homogeneous(to_matrix(a.0), a.1) }

                #[linear]
                pub fn scaled(a: Isometry, scaling: f64) -> Similarity { (a, scaling) }

                #[linear]
                pub fn scaled_parts(shift: Vector, r: Rotation, scaling: f64) -> Similarity { ((r, shift), scaling) }

                pub fn new_scaled(shift: Vector, angle: $Angle, scaling: f64) -> Similarity { (new(shift, angle), scaling) }

                #[linear]
                pub fn scaling(s: Similarity) -> f64 { s.1 }

                #[linear]
                pub fn rescaled(s: Similarity, scaling: f64) -> Similarity { (s.0, scaling) }

                pub fn scale_vector(s: Similarity, v: Vector) -> Vector { move_vector(s.0, scale(v, s.1)) }

                pub fn scale_point(s: Similarity, p: Vector) -> Vector { move_point(s.0, scale(p, s.1)) }

                pub fn unscale_vector(s: Similarity, v: Vector) -> Vector { unscale(unmove_vector(s.0, v), s.1) }

                pub fn unscale_point(s: Similarity, p: Vector) -> Vector { unscale(unmove_point(s.0, p), s.1) }

                pub fn compose_scaled(s: Similarity, t: Similarity) -> Similarity {
                    (compose(s.0, (t.0.0, scale(t.0.1, s.1))), s.1 * t.1)
                }

                pub fn inverse_scaled(s: Similarity) -> Similarity {
                    let (r, shift) = inverse(s.0);
                    ((r, unscale(shift, s.1)), 1.0 / s.1)
                }

                pub fn scaled_to_homogeneous(s: Similarity) -> [[f64; $M]; $M] {
                    homogeneous(scale_columns(to_matrix(s.0.0), [s.1; $N]), s.0.1)
                }

                $($more)*
            }
        }
    )*};
}

motions! {
    quaternion: [f64; 4], [f64; 3], 3, 4;
    {
        quaternions::{conjugate as invert, from_scaled_axis as from_angle, multiply, rotate, slerp},
        rotations::{self, to_matrix, unrotate},
    }
    {
        #[linear]
        pub fn shifted(x: f64, y: f64, z: f64) -> Isometry { ([0.0, 0.0, 0.0, 1.0], [x, y, z]) }

        pub fn face_towards(eye: Vector, target: Vector, up: Vector) -> Isometry {
            (rotations::face_towards(subtract(target, eye), up), eye)
        }

        pub fn look_at_lh(eye: Vector, target: Vector, up: Vector) -> Isometry {
            inverse(face_towards(eye, target, up))
        }

        pub fn look_at_rh(eye: Vector, target: Vector, up: Vector) -> Isometry {
            inverse((rotations::face_towards(subtract(eye, target), up), eye))
        }
    }

    complex: [f64; 2], f64, 2, 3;
    { planar::{conjugate as invert, from_angle, multiply, multiply as rotate, slerp, to_matrix, unrotate} }
    {
        #[linear]
        pub fn shifted(x: f64, y: f64) -> Isometry { ([1.0, 0.0], [x, y]) }
    }

    matrix2: [[f64; 2]; 2], f64, 2, 3;
    {
        matrices::{apply as rotate, product as multiply, same_matrix as to_matrix, transpose as invert},
        planar::{matrix_from_angle as from_angle, matrix_slerp as slerp},
        rotations::matrix_unrotate as unrotate,
    }
    {}

    matrix3: [[f64; 3]; 3], [f64; 3], 3, 4;
    {
        matrices::{apply as rotate, product as multiply, same_matrix as to_matrix, transpose as invert},
        rotations::{matrix_from_scaled_axis as from_angle, matrix_slerp as slerp, matrix_unrotate as unrotate},
    }
    {}
}
