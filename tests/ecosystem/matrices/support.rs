//! Inputs with no symmetry, so that a transposed or misplaced entry shows.

use nalgebra::{DMatrix, DVector, SMatrix};

fn entry(i: usize, j: usize, seed: usize) -> f64 {
    let mixed = (7 * i * i + 3 * j * j * j + 5 * i * j + 11 * seed + i) as f64;
    0.9 * mixed.sin() + if i == j { 2.5 } else { 0.0 }
}

pub fn fixed<const R: usize, const C: usize>(seed: usize) -> SMatrix<f64, R, C> {
    SMatrix::from_fn(|i, j| entry(i, j, seed))
}

pub fn matrix(rows: usize, columns: usize, seed: usize) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |i, j| entry(i, j, seed))
}

pub fn vector(length: usize, seed: usize) -> DVector<f64> {
    DVector::from_fn(length, |i, j| entry(i, j, seed))
}

/// Compares each mode with central differences, and the twin's value with the function's.
macro_rules! assert_checks {
    ($function:ident($($argument:expr),*)) => {{
        $function::check($($argument),*).assert_passed();
        assert_eq!($function::value_and_grad($($argument),*).0, $function($($argument),*));
    }};
}
pub(crate) use assert_checks;
