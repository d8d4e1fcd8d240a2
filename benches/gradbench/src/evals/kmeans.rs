//! The cost of a k-means clustering, and Newton's direction for its centroids.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    points: Vec<Vec<f64>>,
    centroids: Vec<Vec<f64>>,
}

#[differentiable(order = 2)]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

#[differentiable(order = 2, wrt(centroids))]
fn cost(points: &[Vec<f64>], centroids: &[Vec<f64>]) -> f64 {
    let mut total = 0.0;
    for point in points {
        let distances = centroids.iter().map(|centroid| squared_distance(point, centroid));
        total += distances.fold(f64::INFINITY, f64::min);
    }
    total
}

fn direction(Input { points, centroids }: &Input) -> Vec<Vec<f64>> {
    // The Hessian is diagonal, so its product with ones is that diagonal.
    let ones: Vec<_> = centroids.iter().map(|centroid| vec![1.0; centroid.len()]).collect();
    let diagonal = cost::hvp(points, centroids, &ones);
    let mut direction = cost::grad(points, centroids);
    for (slope, curvature) in direction.iter_mut().flatten().zip(diagonal.iter().flatten()) {
        *slope /= curvature;
    }
    direction
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "cost" => time(input, |Input { points, centroids }| cost(points, centroids)),
        "dir" => time(input, direction),
        _ => super::unknown(function),
    }
}
