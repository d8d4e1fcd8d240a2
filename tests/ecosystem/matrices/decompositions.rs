//! Singular values, eigenvalues, QR, powers and the remaining solves.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;
use std::panic::catch_unwind;

type M = DMatrix<f64>;

fn diagonal(entries: &[f64]) -> M {
    M::from_diagonal(&DVector::from_row_slice(entries))
}

/// A matrix with these singular values, and vectors that lie along no axis.
fn with_values(rows: usize, columns: usize, values: &[f64]) -> M {
    let basis = |length, seed| matrix(length, values.len(), seed).qr().q();
    basis(rows, 1) * diagonal(values) * basis(columns, 2).transpose()
}

fn with_eigenvalues(values: &[f64]) -> M {
    let basis = matrix(values.len(), values.len(), 1).qr().q();
    &basis * diagonal(values) * basis.transpose()
}

fn assert_near(found: M, expected: M) {
    assert!((&found - &expected).norm() < 1e-11, "{found} is not {expected}");
}

fn has_nan(m: &M) -> bool {
    m.iter().any(|entry| entry.is_nan())
}

#[differentiable(order = 2)]
fn singular(m: &M) -> ([M; 4], [DVector<f64>; 2]) {
    let mut svd = m.clone().svd(true, true);
    let (u, v_t) = (svd.u.clone().unwrap(), svd.v_t.clone().unwrap());
    let SVD { u: alone, singular_values, .. } = m.clone().svd(true, false);
    svd.singular_values[1] = 0.0;
    ([u, v_t, alone.unwrap(), svd.recompose().unwrap()], [singular_values, m.singular_values()])
}

#[differentiable(order = 2)]
fn least_squares(m: &M, b: &DVector<f64>, cut: f64) -> (DVector<f64>, [M; 2]) {
    let svd = m.clone().svd(true, true);
    let x = svd.solve(b, cut.min(stop_gradient(svd.singular_values[0]))).unwrap();
    (x, [svd.pseudo_inverse(cut).unwrap(), m.clone().pseudo_inverse(cut).unwrap()])
}

#[differentiable(order = 2)]
fn orthogonal(m: &M) -> [M; 5] {
    let qr = m.clone().qr();
    let (q, r) = QR::new(m.clone()).unpack();
    [qr.q(), qr.r(), qr.unpack_r(), q, r]
}

#[test]
fn factors_of_each_shape() {
    for (rows, columns) in [(3, 3), (4, 2), (2, 3)] {
        let m = matrix(rows, columns, 0);
        assert_checks!(singular(&m));
        assert_checks!(least_squares(&m, &vector(rows, 1), 1e-9));
        assert_checks!(orthogonal(&m));
    }
}

// For this size nalgebra's own result is accurate near repeated values, as differences need.
#[differentiable(order = 2)]
fn small_least_squares(m: Matrix3<f64>, b: Vector3<f64>) -> Vector3<f64> {
    m.svd(true, true).solve(&b, 0.5).unwrap() + m.pseudo_inverse(0.5).unwrap().column(1)
}

#[test]
fn solutions_are_smooth_at_repeated_and_dropped_singular_values() {
    for values in [[2.0, 2.0, 2.0], [2.0, 2.0, 0.1], [2.0, 0.0, 0.0], [3.0, 2.0, 0.1]] {
        let m = Matrix3::from_column_slice(with_values(3, 3, &values).as_slice());
        assert_checks!(small_least_squares(m, fixed(1)));
    }
    for (rows, columns) in [(4, 2), (2, 4)] {
        let (b, along) = (vector(rows, 1), matrix(rows, columns, 3));
        assert_checks!(least_squares(&with_values(rows, columns, &[2.0, 0.1]), &b, 0.5));
        for values in [[2.0, 2.0], [2.0, 0.0]] {
            let m = with_values(rows, columns, &values);
            let ((_, [x, _]), (_, found)) = least_squares::jvp(&m, &b, 0.5, (&along, &b, 0.0));
            let (left, right) =
                (M::identity(rows, rows) - &m * &x, M::identity(columns, columns) - &x * &m);
            let outside = &x * (&along * &x).tr_mul(&left) + right * (&x * &along).tr_mul(&x);
            found.into_iter().for_each(|it| assert_near(it, &outside - &x * &along * &x));
        }
    }
}

#[differentiable]
fn squares(m: &M) -> f64 {
    m.singular_values().norm_squared() + m.clone().svd(false, false).singular_values.norm_squared()
}

#[test]
fn inaccurate_vectors_do_not_reach_the_gradient_of_the_values() {
    for seed in 0..100 {
        for values in [[2.0, 2.0, 0.1], [2.0, 1e-13, 0.0], [2.0, 1.0, 1e-10]] {
            let m = matrix(4, 4, seed).qr().q() * with_values(4, 3, &values);
            assert_near(squares::grad(&m), &m * 4.0);
        }
    }
}

#[differentiable(order = 2)]
fn damped(m: &M, b: &DVector<f64>) -> f64 {
    let mut svd = m.clone().svd(true, true);
    svd.singular_values *= 2.0;
    svd.solve(b, 0.0).unwrap()[0]
}

#[test]
fn a_solution_follows_changed_fields_or_panics() {
    let (m, b) = (with_values(2, 2, &[1.0, 1.0]), vector(2, 1));
    assert_checks!(damped(&matrix(2, 2, 0), &b));
    assert!(catch_unwind(|| damped::grad(&m, &b)).is_err());
    assert!(catch_unwind(|| damped::jvp(&m, &b, (&m, &b))).is_err());
}

#[differentiable(order = 2)]
fn eigen(m: &M) -> ([M; 2], [DVector<f64>; 2]) {
    let mut eigen = SymmetricEigen::new(m.clone());
    eigen.eigenvalues[0] *= 3.0;
    let SymmetricEigen { eigenvalues, eigenvectors } = m.clone().symmetric_eigen();
    ([eigenvectors, eigen.recompose()], [eigenvalues, m.symmetric_eigenvalues()])
}

#[test]
fn eigenvalues_read_the_lower_triangle() {
    assert_checks!(eigen(&matrix(3, 3, 0)));
}

#[differentiable(order = 2)]
fn strain(m: &M) -> f64 {
    m.symmetric_eigenvalues().add_scalar(-1.0).norm_squared()
        + m.singular_values().add_scalar(-1.0).norm_squared()
}

#[test]
fn a_symmetric_function_of_repeated_values_has_its_gradient() {
    for values in [[1.0, 1.0, 1.0], [2.0, 2.0, 5.0], [1.0, 1.0, 2.0]] {
        let (m, along) = (with_eigenvalues(&values), matrix(3, 3, 4));
        let twice = (&m - M::identity(3, 3)) * 2.0;
        let expected = &twice + twice.lower_triangle() * 2.0 - M::from_diagonal(&twice.diagonal());
        assert!((strain::jvp(&m, &along).1 - expected.dot(&along)).abs() < 1e-11);
        assert_near(strain::grad(&m), expected);
        assert!(has_nan(&strain::hvp(&m, &along)));
    }
}

#[differentiable(order = 2)]
fn strain_of_field(m: &M) -> f64 {
    m.clone().symmetric_eigen().eigenvalues.add_scalar(-1.0).norm_squared()
}

#[test]
fn no_entry_of_a_hessian_at_repeated_values_is_a_quiet_zero() {
    let found = strain_of_field::hvp(&M::identity(3, 3), &matrix(3, 3, 4));
    assert!(found.iter().all(|entry| entry.is_nan()), "{found}");
}

#[differentiable(order = 2)]
fn logarithm(m: &M) -> f64 {
    let eigen = m.clone().symmetric_eigen();
    let logarithms = M::from_diagonal(&eigen.eigenvalues.map(|value| value.ln()));
    (&eigen.eigenvectors * logarithms * eigen.eigenvectors.transpose())[(1, 0)]
}

#[differentiable(order = 2)]
fn principal(m: &M) -> f64 {
    let eigen = m.clone().symmetric_eigen();
    let at = eigen.eigenvalues.imax();
    eigen.eigenvectors[(0, at)] * eigen.eigenvectors[(1, at)] * eigen.eigenvalues[at]
}

#[differentiable(order = 2)]
fn principal_pair(m: Matrix3<f64>) -> f64 {
    let svd = m.svd(true, true);
    svd.u.unwrap()[(0, 0)] * svd.v_t.unwrap()[(0, 1)] * svd.singular_values[0]
}

#[test]
fn the_vectors_of_repeated_values_have_no_derivative() {
    let (m, along) = (with_eigenvalues(&[1.0, 1.0, 5.0]), matrix(3, 3, 4));
    assert!(has_nan(&logarithm::grad(&m)) && logarithm::jvp(&m, &along).1.is_nan());
    // Each term of the product rule has a factor of zero here, though the derivative is not zero.
    for m in [M::identity(3, 3), diagonal(&[1.0, 1.0, 2.0])] {
        assert!(has_nan(&logarithm::grad(&m)), "{m}");
        assert!(catch_unwind(|| logarithm::jvp(&m, &along)).is_err(), "{m}");
    }
    assert_checks!(principal(&with_eigenvalues(&[0.0, 0.0, 5.0])));
    for values in [[5.0, 2.0, 2.0], [5.0, 0.0, 0.0]] {
        assert_checks!(principal_pair(Matrix3::from_column_slice(
            with_values(3, 3, &values).as_slice()
        )));
    }
}

#[test]
fn a_solution_with_the_identity() {
    let (m, b, along) = (M::identity(3, 3), vector(3, 1), matrix(3, 3, 4));
    let (x, [inverse, _]) = least_squares::jvp(&m, &b, 0.0, (&along, &b, 0.0)).1;
    assert!((x - (&b - &along * &b)).norm() < 1e-14);
    assert_near(inverse, -along);
}

#[test]
fn dependent_columns_have_no_orthogonal_factor() {
    let m = M::from_fn(3, 2, |i, j| (i as f64 + 0.3).sin() * [1.0, 0.7][j]);
    assert!(catch_unwind(|| orthogonal::grad(&M::zeros(3, 2))).is_err());
    let q = &orthogonal::jvp(&m, &matrix(3, 2, 1)).1[0];
    assert!(
        q.column(0).iter().all(|it| it.is_finite()) && q.column(1).iter().all(|it| it.is_nan())
    );
}

#[differentiable(order = 2)]
fn powers(m: &M, exponent: u32) -> [M; 2] {
    [m.exp(), m.pow(exponent)]
}

#[test]
fn powers_and_the_exponential() {
    for (scale, exponent) in [(0.0, 2), (0.01, 0), (0.4, 1), (-3.0, 5), (1.0, 6)] {
        assert_checks!(powers(&(matrix(3, 3, 0) * scale), exponent));
    }
    // The derivative is a block of a larger exponential.
    let (m, along) = (matrix(3, 3, 0) * -2.0, matrix(3, 3, 1));
    let both = M::identity(2, 2).kronecker(&m) + dmatrix![0.0, 1.0; 0.0, 0.0].kronecker(&along);
    assert_near(powers::jvp(&m, 1, &along).1[0].clone(), both.exp().view((0, 3), (3, 3)).into());
}

#[differentiable(order = 2)]
fn solutions(m: &M, b: &M) -> Option<([M; 7], f64)> {
    let (lu, qr, mut inverse) = (m.clone().full_piv_lu(), m.clone().qr(), m.clone());
    if !inverse.try_inverse_mut() {
        return None;
    }
    let (lower, upper) = (m.tr_solve_lower_triangular(b)?, m.tr_solve_upper_triangular(b)?);
    let all =
        [lu.solve(b)?, lu.try_inverse()?, qr.solve(b)?, qr.try_inverse()?, inverse, lower, upper];
    Some((all, lu.determinant()))
}

#[test]
fn the_remaining_solves() {
    let mut m = matrix(3, 3, 0);
    m.swap_rows(0, 1);
    m[(1, 2)] = 7.0;
    assert_checks!(solutions(&m.add_scalar(1.5), &matrix(3, 2, 1)));
}

#[differentiable(order = 2)]
fn nearest_rotation(m: Matrix3<f32>) -> Matrix3<f32> {
    let svd = m.svd(true, true);
    svd.u.unwrap() * svd.v_t.unwrap()
}

#[test]
fn a_static_size_in_single_precision() {
    assert_checks!(nearest_rotation(fixed::<3, 3>(0).cast()));
    assert!(nearest_rotation::grad(Matrix3::identity()).sum().is_nan());
}
