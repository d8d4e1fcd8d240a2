//! Determinants, inverses and factorisations.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn determinant(m: &DMatrix<f64>) -> f64 {
    m.determinant()
}

#[test]
fn determinants_of_each_size_and_rank() {
    for side in 0..6 {
        // Its rows are swapped, so that it has to be pivoted.
        let mut m = matrix(side, side, 0);
        (1..side).for_each(|row| m.swap_rows(0, row));
        assert_checks!(determinant(&m));
        for copy in 1..side.min(3) {
            m.set_column(copy, &m.column(0).into_owned());
            assert_unit_differences(&m);
        }
    }
}

/// A determinant is affine in each entry, so a step of one is exact. A small step would see only
/// rounding where a derivative is zero.
fn assert_unit_differences(m: &DMatrix<f64>) {
    let moved = |entries: &[usize]| {
        let mut m = m.clone();
        entries.iter().for_each(|&at| m[at] += 1.0);
        m.determinant()
    };
    let (gradient, hessian) = (determinant::grad(m), determinant::hessian(m));
    for ((i, j), bend) in hessian.indexed_iter() {
        let slope = moved(&[i]) - moved(&[]);
        assert!((gradient[i] - slope).abs() < 1e-11, "entry {i}");
        assert!((bend - (moved(&[i, j]) - moved(&[j]) - slope)).abs() < 1e-11, "entries {i}, {j}");
    }
}

#[test]
fn the_gradient_of_a_singular_matrix_is_its_cofactors() {
    let diagonal = |entries: &[f64]| DMatrix::from_diagonal(&DVector::from_row_slice(entries));
    assert_eq!(
        determinant::grad(&diagonal(&[2.0, 0.0, 4.0, 8.0])),
        diagonal(&[0.0, 64.0, 0.0, 0.0])
    );
}

#[differentiable(order = 2)]
fn general(m: Matrix3<f64>, b: &Matrix3x2<f64>) -> Option<([Matrix3x2<f64>; 5], f64)> {
    let lu = m.lu();
    let solutions = [
        m.try_inverse()? * b,
        lu.solve(b)?,
        lu.try_inverse()? * b,
        m.solve_lower_triangular(b)?,
        m.solve_upper_triangular(b)?,
    ];
    Some((solutions, lu.determinant() * m.determinant()))
}

#[test]
fn inverses_and_solutions() {
    let mut m = fixed::<3, 3>(0);
    m.swap_rows(0, 1);
    m.swap_rows(1, 2);
    assert_checks!(general(m.add_scalar(1.5), &fixed(1)));
    assert_eq!(general::value_and_grad(Matrix3::zeros(), &fixed(1)), (None, Default::default()));
}

#[differentiable(order = 2)]
fn symmetric(
    m: &DMatrix<f64>,
    b: &DVector<f64>,
) -> ([DMatrix<f64>; 3], [DVector<f64>; 2], [f64; 2]) {
    let factors = m.clone().cholesky().unwrap();
    let other = Cholesky::new(m * m.transpose()).expect("it is positive definite");
    let by_lu = LU::new(m.clone()).solve(b).unwrap();
    (
        [factors.l(), factors.inverse(), other.unpack()],
        [factors.solve(b), by_lu],
        [factors.determinant(), factors.ln_determinant()],
    )
}

#[test]
fn cholesky_reads_the_lower_triangle() {
    let (m, b) = (matrix(4, 4, 0), vector(4, 1));
    assert_checks!(symmetric(&m, &b));
}

#[differentiable(order = 2, wrt(b))]
fn mahalanobis(covariance: &Cholesky<f64, U2>, b: Vector2<f64>) -> f64 {
    b.dot(&covariance.solve(&b))
}

#[test]
fn a_constant_factorisation_solves_for_a_varied_vector() {
    let covariance = Matrix2::new(4.0, 0.0, 0.0, 16.0).cholesky().unwrap();
    assert_eq!(mahalanobis::grad(&covariance, Vector2::new(2.0, 4.0)), Vector2::new(1.0, 0.5));
    assert_eq!(
        mahalanobis::hessian(&covariance, fixed(0)),
        ndarray::array![[0.5, 0.0], [0.0, 0.125]]
    );
}
