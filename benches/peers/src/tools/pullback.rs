//! Ordinary ndarray code under `#[differentiable]`.

use crate::problem::{Problem, Tool};
use ndarray::{Array1, Array2};
use pullback::{prelude::*, tensor};

#[derive(Differentiable)]
pub struct Layer {
    weights: Array2<f32>,
    biases: Array1<f32>,
}

#[derive(Differentiable)]
pub struct Network {
    layers: Vec<Layer>,
}

#[differentiable(wrt(network))]
fn loss(network: &Network, inputs: &Array2<f32>, labels: &[usize]) -> f32 {
    let first = &network.layers[0];
    let mut outputs = inputs.dot(&first.weights) + &first.biases;
    for layer in &network.layers[1..] {
        outputs = tensor::relu(outputs).dot(&layer.weights) + &layer.biases;
    }
    tensor::cross_entropy(outputs, labels)
}

pub struct Pullback {
    network: Network,
    inputs: Array2<f32>,
    labels: Vec<usize>,
}

impl Tool for Pullback {
    type Output = (f32, NetworkTangent);

    fn new(Problem { layers, inputs, labels }: Problem) -> Self {
        let layers = layers.into_iter().map(|(weights, biases)| Layer { weights, biases });
        Self { network: Network { layers: layers.collect() }, inputs, labels }
    }

    fn value_and_grad(&self) -> Self::Output {
        loss::value_and_grad(&self.network, &self.inputs, &self.labels)
    }

    fn numbers(&self, (loss, gradient): Self::Output) -> Vec<Vec<f32>> {
        let layers = gradient.layers.iter();
        let parts = layers.flat_map(|it| [it.weights.flatten().to_vec(), it.biases.to_vec()]);
        [vec![loss]].into_iter().chain(parts).collect()
    }
}
