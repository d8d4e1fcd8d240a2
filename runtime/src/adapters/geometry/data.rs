//! Transformations as differentiable data.

use super::sealed::Scalar;
use super::{IsometryTangent, RotationTangent, SimilarityTangent};
use crate::adapters::equivalents::{Embedded, Operand, Packed, Unchecked};
use crate::adapters::standard::indexing::{DifferentiableIndex, Flat};
use crate::data::part::{Field, Part, named};
use crate::data::{Real, TangentOf};
use core::ops::{Index, IndexMut};
use nalgebra::{
    ArrayStorage, Complex, Const, Dim, Isometry, Point, Quaternion, Rotation, Rotation2, Rotation3,
    SMatrix, SVector, Similarity, Translation, Unit, UnitComplex, UnitQuaternion, Vector4,
    VectorView,
};

impl<F: Real, const R: usize, const C: usize> Embedded for SMatrix<F, R, C>
where
    Self: Packed,
{
    #[inline(always)]
    fn embedded(&self) -> Self {
        *self
    }
}

impl<F: Real, const D: usize> Embedded for Point<F, D> {
    #[inline(always)]
    fn embedded(&self) -> SVector<F, D> {
        self.coords
    }
}

impl<M: Packed> Copy for RotationTangent<M> {}
impl<R: Packed, T: Packed> Copy for IsometryTangent<R, T> {}
impl<I: Packed, F: Packed> Copy for SimilarityTangent<I, F> {}

packed! {
    [F: Real, const D: usize] SVector<F, D> as [F; D], |v| v.data.0[0], |all| SVector::from_data(ArrayStorage([all]));
    [F: Real] SMatrix<F, 2, 2> as [[F; 2]; 2], |m| m.data.0, |all| SMatrix::from_data(ArrayStorage(all));
    [F: Real] SMatrix<F, 3, 3> as [[F; 3]; 3], |m| m.data.0, |all| SMatrix::from_data(ArrayStorage(all));
    [F: Real] SMatrix<F, 4, 4> as [[F; 4]; 4], |m| m.data.0, |all| SMatrix::from_data(ArrayStorage(all));
    [M: Packed] RotationTangent<M> as M, |it| it.matrix, |matrix| RotationTangent { matrix };
    [R: Packed, T: Packed] IsometryTangent<R, T> as (R, T), |it| (it.rotation, it.translation),
        |(rotation, translation)| IsometryTangent { rotation, translation };
    [I: Packed, F: Packed] SimilarityTangent<I, F> as (I, F), |it| (it.isometry, it.scaling),
        |(isometry, scaling)| SimilarityTangent { isometry, scaling };
}

embedded! {
    [F: Scalar] Quaternion<F> as Vector4<F> => Self, |q| q.coords, |coords| Quaternion { coords };
    [F: Scalar, const D: usize] Translation<F, D> as SVector<F, D> => Self, |it| it.vector, |vector| Translation { vector };
    [F: Scalar, const D: usize] Unit<SVector<F, D>> as SVector<F, D>, |it| it.into_inner(), |v| Unit::new_unchecked(v),
        then Unit::renormalize;
    [F: Scalar] UnitQuaternion<F> as Quaternion<F>, |it| it.into_inner(), |q| Unit::new_unchecked(q), then Unit::renormalize;
    [F: Scalar] UnitComplex<F> as Complex<F>, |it| it.into_inner(), |z| Unit::new_unchecked(z), then Unit::renormalize;
    [F: Scalar] Rotation2<F> as RotationTangent<SMatrix<F, 2, 2>>, |it| RotationTangent { matrix: it.into_inner() },
        |it| Rotation::from_matrix_unchecked(it.matrix), then nearest_in_plane;
    [F: Scalar] Rotation3<F> as RotationTangent<SMatrix<F, 3, 3>>, |it| RotationTangent { matrix: it.into_inner() },
        |it| Rotation::from_matrix_unchecked(it.matrix), then nearest_in_space;
}

/// nalgebra's own `renormalize` stops well short of a float's precision.
fn nearest_in_plane<F: Scalar>(rotation: &mut Rotation2<F>) {
    let m = rotation.matrix();
    *rotation = UnitComplex::new_normalize(Complex::new(m.m11 + m.m22, m.m21 - m.m12)).into();
}

fn nearest_in_space<F: Scalar>(rotation: &mut Rotation3<F>) {
    // A NaN would keep the decomposition from converging.
    let found = rotation.matrix().try_svd(true, true, F::default_epsilon(), 100);
    let Some(nalgebra::SVD { u: Some(mut u), v_t: Some(v_t), .. }) = found else { return };
    if (u * v_t).determinant() < F::lazy_zero() {
        u.column_mut(2).neg_mut();
    }
    *rotation = Rotation::from_matrix_unchecked(u * v_t);
}

macro_rules! motions {
    ($($R:ty, $D:literal, $nearest:expr;)*) => {$(
        embedded! {
            [F: Scalar] Isometry<F, $R, $D> as IsometryTangent<TangentOf<$R>, Translation<F, $D>>,
                |it| IsometryTangent { rotation: it.rotation.embedded(), translation: it.translation },
                |it| Isometry { rotation: <$R>::unchecked(it.rotation), translation: it.translation },
                then (|it: &mut Self| $nearest(&mut it.rotation));
            [F: Scalar] Similarity<F, $R, $D> as SimilarityTangent<TangentOf<Isometry<F, $R, $D>>, F>,
                |it| SimilarityTangent { isometry: it.isometry.embedded(), scaling: it.scaling() },
                |it| Similarity::from_isometry(Unchecked::unchecked(it.isometry), it.scaling),
                then (|it: &mut Self| $nearest(&mut it.isometry.rotation));
        }
    )*};
}

motions! {
    UnitComplex<F>, 2, Unit::renormalize;
    UnitQuaternion<F>, 3, Unit::renormalize;
    Rotation2<F>, 2, nearest_in_plane;
    Rotation3<F>, 3, nearest_in_space;
}

operands! {
    [F: Real, const R: usize] SVector<F, R>;
    [F: Real] SMatrix<F, 2, 2>;
    [F: Real] SMatrix<F, 3, 3>;
    [F: Real, const D: usize] Point<F, D>;
    [F: Scalar, const D: usize] Unit<SVector<F, D>>;
}

/// A view of a fixed length has the operators of a vector.
macro_rules! views {
    ($($View:ty),*) => {$(
        impl<F: Real, const D: usize, RStride: Dim, CStride: Dim> Operand for $View {
            type Value = SVector<F, D>;

            #[inline(always)]
            fn operand(&self) -> SVector<F, D> {
                self.clone_owned()
            }
        }
    )*};
}
views!(
    VectorView<'_, F, Const<D>, RStride, CStride>,
    &VectorView<'_, F, Const<D>, RStride, CStride>
);

fields! {
    [F, const D: usize] Translation<F, D>: |it| vector: SVector<F, D> = it.vector, x: F = it.vector.data.0[0][0],
        y: F = it.vector.data.0[0][1], z: F = it.vector.data.0[0][2];
    [F] Quaternion<F>: |q| coords: Vector4<F> = q.coords, i: F = q.coords.data.0[0][0], j: F = q.coords.data.0[0][1],
        k: F = q.coords.data.0[0][2], w: F = q.coords.data.0[0][3];
}

impl<F: Scalar> Part<usize> for Quaternion<F> {
    type Part = F;

    #[inline(always)]
    fn part(&mut self, at: usize) -> &mut F {
        &mut self[at]
    }
}

impl<M: Packed + Part<usize>> Part<usize> for RotationTangent<M> {
    type Part = M::Part;

    #[inline(always)]
    fn part(&mut self, at: usize) -> &mut M::Part {
        self.matrix.part(at)
    }
}

impl<F: Scalar> Index<DifferentiableIndex<'_, '_, usize, ()>> for Quaternion<F> {
    type Output = F;

    #[inline(always)]
    #[track_caller]
    fn index(&self, at: DifferentiableIndex<usize, ()>) -> &F {
        &self[at.index]
    }
}

impl<F: Scalar> IndexMut<DifferentiableIndex<'_, '_, usize, ()>> for Quaternion<F> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, at: DifferentiableIndex<usize, ()>) -> &mut F {
        &mut self[at.index]
    }
}

impl<F: Scalar, const D: usize> Index<DifferentiableIndex<'_, '_, (usize, usize), Flat>>
    for Rotation<F, D>
{
    type Output = F;

    #[inline(always)]
    #[track_caller]
    fn index(&self, at: DifferentiableIndex<(usize, usize), Flat>) -> &F {
        &self.matrix()[at]
    }
}
