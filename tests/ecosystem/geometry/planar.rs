//! Rotations of the plane.

use super::support::*;
use nalgebra::*;
use pullback::prelude::*;

type V2 = Vector2<f64>;

macro_rules! rotations {
    ($function:ident, $R:ident) => {
        #[differentiable(order = 2)]
        fn $function(
            p: $R<f64>,
            q: &$R<f64>,
            (u, v): (V2, V2),
            t: f64,
        ) -> ([$R<f64>; 9], [f64; 2], [V2; 4], [Point2<f64>; 3], [Matrix3<f64>; 2], Matrix2<f64>) {
            let (mut changed, point) = (p, Point2::from(u));
            changed.inverse_mut();
            changed *= q;
            let rotations = [
                $R::new(t),
                $R::rotation_between(&u, &v),
                p.rotation_to(q),
                p.inverse(),
                p.powf(t),
                p.slerp(q, t),
                p * q,
                q / p,
                changed,
            ];
            let axis = (p * Unit::new_normalize(v)).into_inner();
            (
                rotations,
                [p.angle(), p.angle_to(q)],
                [p.transform_vector(&u), p.inverse_transform_vector(&u), q * u, axis],
                [p.transform_point(&point), p.inverse_transform_point(&point), q * point],
                [p.to_homogeneous(), p.into()],
                p.into(),
            )
        }
    };
}

rotations!(complex_numbers, UnitComplex);
rotations!(matrices, Rotation2);

#[differentiable(order = 2)]
fn conversions(
    z: UnitComplex<f64>,
    r: Rotation2<f64>,
    m: Matrix2<f64>,
) -> ([UnitComplex<f64>; 6], [Rotation2<f64>; 4], [Matrix2<f64>; 3], [f64; 4]) {
    let numbers = [
        UnitComplex::from_angle(m.m11),
        UnitComplex::from_cos_sin_unchecked(m.m11, m.m12),
        UnitComplex::from_complex(Complex::new(m.m21, m.m22)),
        UnitComplex::from_rotation_matrix(&r),
        r.into(),
        z.conjugate(),
    ];
    (
        numbers,
        [z.to_rotation_matrix(), z.into(), Rotation2::from_matrix_unchecked(m), r.transpose()],
        [*r.matrix(), r.into_inner(), r * m * r],
        [z.cos_angle(), z.sin_angle(), z.complex().re, z.im],
    )
}

#[test]
fn each_method_in_the_plane() {
    for (a, b) in [(0.4, -1.1), (2.9, -2.6), (0.0, 0.0)] {
        for vectors in [(U.xy(), V.xy()), (V.xy(), W.xy()), (W.xy(), -U.xy())] {
            assert_checks!(complex_numbers(
                UnitComplex::new(a),
                &UnitComplex::new(b),
                vectors,
                0.35
            ));
            assert_checks!(matrices(Rotation2::new(a), &Rotation2::new(b), vectors, 0.35));
        }
        let m = Matrix2::from_columns(&[U.xy(), V.xy()]);
        assert_checks!(conversions(UnitComplex::new(a), Rotation2::new(b), m));
    }
}
