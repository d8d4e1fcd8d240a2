//! Projections of a varied point by a constant camera.

use super::sealed::Scalar;
use crate::adapters::definitions::cameras;
use crate::adapters::equivalents::Choice;
use nalgebra::{Orthographic3, Perspective3, Point3, Vector3};

pullback_macros::equivalents! {
    /// A constant `Perspective3`
    #[constant]
    pub trait Perspectives<F: Scalar> {
        fn project_point(&self, point: &Point3<F>) -> Point3<F> { cameras::project }
        fn unproject_point(&self, point: &Point3<F>) -> Point3<F> { cameras::unproject }
    }
    impl<F: Scalar> Perspectives<F> for Perspective3<F> {}

    /// A constant `Orthographic3`
    #[constant]
    pub trait Orthographics<F: Scalar> {
        fn project_point(&self, point: &Point3<F>) -> Point3<F> { cameras::stretch }
        fn project_vector(&self, vector: &Vector3<F>) -> Vector3<F> { cameras::stretch }
        fn unproject_point(&self, point: &Point3<F>) -> Point3<F> { cameras::shrink }
    }
    impl<F: Scalar> Orthographics<F> for Orthographic3<F> {}
}

macro_rules! cameras {
    ($($Camera:ident)*) => {$(
        impl<F: Scalar> Choice for $Camera<F> {
            type Floats = [f64; 4];

            #[inline]
            fn floats(&self) -> [f64; 4] {
                let m = self.as_matrix();
                [m.m11, m.m22, m.m33, m.m34].map(F::widened)
            }
        }
    )*};
}
cameras!(Perspective3 Orthographic3);
