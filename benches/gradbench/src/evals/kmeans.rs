//! The cost of a k-means clustering, and Newton's direction for its centroids.

use crate::Result;
use crate::timing::{Timed, time};
use model::cost;
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    points: Vec<Vec<f64>>,
    centroids: Vec<Vec<f64>>,
}

/// One attribute sees the helpers too, so that the loop over the points runs in lanes.
#[differentiable(order = 2)]
mod model {
    fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
    }

    fn nearest(point: &[f64], centroids: &[Vec<f64>]) -> usize {
        let (mut nearest, mut least) = (0, f64::INFINITY);
        for (j, centroid) in centroids.iter().enumerate() {
            let distance = squared_distance(point, centroid);
            if distance < least {
                (nearest, least) = (j, distance);
            }
        }
        nearest
    }

    /// Each point is assigned first, so that only its own distance is differentiated.
    #[differentiable(wrt(centroids))]
    pub fn cost(points: &[Vec<f64>], centroids: &[Vec<f64>]) -> f64 {
        points
            .iter()
            .map(|point| squared_distance(point, &centroids[nearest(point, centroids)]))
            .sum()
    }
}

fn direction(Input { points, centroids }: &Input) -> Vec<Vec<f64>> {
    // The Hessian is diagonal, so its product with ones is that diagonal.
    let ones: Vec<_> = centroids.iter().map(|centroid| vec![1.0; centroid.len()]).collect();
    let (mut direction, diagonal) =
        (cost::grad(points, centroids), cost::hvp(points, centroids, &ones));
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
