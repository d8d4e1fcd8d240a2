//! Levenberg-Marquardt, on the normal equations.

use ndarray::{Array1, Array2, Axis};
use pullback::tensor;

/// No step that is damped this much has helped, so the fit is at a minimum.
const MOST_DAMPING: f64 = 1e12;

pub struct Fit {
    pub parameters: Array1<f64>,
    pub standard_errors: Array1<f64>,
    pub sum_of_squares: f64,
    pub steps: usize,
}

pub fn levenberg_marquardt(
    mut parameters: Array1<f64>,
    residuals: impl Fn(&Array1<f64>) -> Array1<f64>,
    jacobian: impl Fn(&Array1<f64>) -> Array2<f64>,
) -> Fit {
    let (mut misfit, mut slopes) = (residuals(&parameters), jacobian(&parameters));
    let (mut damping, mut steps) = (1.0, 0);
    while damping < MOST_DAMPING {
        let mut normal = slopes.t().dot(&slopes);
        normal.diag_mut().mapv_inplace(|entry| entry * (1.0 + damping));
        let step = tensor::solve(normal, slopes.t().dot(&misfit).insert_axis(Axis(1)));
        let trial = &parameters - &step.column(0);
        let tried = residuals(&trial);
        if tried.dot(&tried) < misfit.dot(&misfit) {
            (slopes, parameters, misfit) = (jacobian(&trial), trial, tried);
            (damping, steps) = (damping / 3.0, steps + 1);
        } else {
            damping *= 2.0;
        }
    }
    let (sum_of_squares, count) = (misfit.dot(&misfit), parameters.len());
    let variance = sum_of_squares / (misfit.len() - count) as f64;
    let covariance = tensor::solve(slopes.t().dot(&slopes), Array2::eye(count) * variance);
    Fit { parameters, standard_errors: covariance.diag().sqrt(), sum_of_squares, steps }
}
