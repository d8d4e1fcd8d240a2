//! Sizes that are type parameters.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::allocator::Allocator;
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn scaled<D: Dim>(v: &OVector<f64, D>, by: f64) -> OVector<f64, D>
where
    DefaultAllocator: Allocator<D>,
{
    let (rows, columns) = v.shape_generic();
    let mut out = OVector::zeros_generic(rows, columns);
    out += v * by;
    out.axpy(by, v, 2.0);
    out[0] = out.dot(&out);
    out
}

#[differentiable(order = 2)]
fn residual<R: Dim, C: Dim>(a: &OMatrix<f64, R, C>, x: &OVector<f64, C>) -> f64
where
    DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<C>,
{
    (a * scaled(x, a[(0, 1)])).norm()
}

#[test]
fn one_function_serves_static_and_dynamic_sizes() {
    assert_checks!(residual(&fixed::<3, 2>(0), &fixed(1)));
    assert_checks!(residual(&matrix(3, 2, 0), &vector(2, 1)));
}
