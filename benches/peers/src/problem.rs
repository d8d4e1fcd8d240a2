//! What every tool computes: a relu network's softmax cross-entropy, and its parameters' gradients.

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Problem {
    /// Each layer's weights, with a row for each input, and its biases.
    pub layers: Vec<(Array2<f32>, Array1<f32>)>,
    pub inputs: Array2<f32>,
    pub labels: Vec<usize>,
}

impl Problem {
    /// The same arguments give the same problem.
    pub fn random(batch: usize, widths: &[usize]) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut within = |limit: f32| limit * (2.0 * random.f32() - 1.0);
        let layer = |pair: &[usize]| {
            // He's scale, which keeps activations near 1.
            let limit = (6.0 / pair[0] as f32).sqrt();
            let weights = Array2::from_shape_simple_fn((pair[0], pair[1]), || within(limit));
            (weights, Array1::from_shape_simple_fn(pair[1], || within(0.1)))
        };
        let layers = widths.windows(2).map(layer).collect();
        let inputs = Array2::from_shape_simple_fn((batch, widths[0]), || within(1.0));
        let labels = (0..batch).map(|_| random.usize(..widths[widths.len() - 1])).collect();
        Self { layers, inputs, labels }
    }
}

pub trait Tool {
    type Output;

    fn new(problem: Problem) -> Self;

    /// The part that is timed, along with dropping its result.
    fn value_and_grad(&self) -> Self::Output;

    /// The loss, and then each layer's gradients for its weights, row by row, and its biases.
    fn numbers(&self, output: Self::Output) -> Vec<Vec<f32>>;
}
