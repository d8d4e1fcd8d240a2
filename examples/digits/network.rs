//! Two convolutions, a pool and a dense layer.

use crate::data::{CLASSES, SIDE};
use fastrand::Rng;
use ndarray::{Array, Array1, Array2, Array3, Array4, ShapeBuilder};
use pullback::prelude::*;
use pullback::tensor::{self, Window};

#[derive(Differentiable)]
pub struct Convolution {
    kernels: Array4<f32>,
    /// `[channel, 1, 1]`, so that it broadcasts over the pixels.
    bias: Array3<f32>,
}

#[derive(Differentiable)]
pub struct Network {
    first: Convolution,
    second: Convolution,
    weights: Array2<f32>,
    bias: Array1<f32>,
}

#[differentiable]
impl Convolution {
    #[differentiable(skip)]
    fn new(inputs: usize, outputs: usize, random: &mut Rng) -> Self {
        Convolution {
            kernels: initial((outputs, inputs, 3, 3), inputs * 9, random),
            bias: Array3::zeros((outputs, 1, 1)),
        }
    }

    fn apply(&self, images: &Array4<f32>) -> Array4<f32> {
        tensor::relu(tensor::conv(images, &self.kernels, Window::new().padding(1)) + &self.bias)
    }
}

#[differentiable]
impl Network {
    /// The first convolution has `channels` outputs, and the second twice as many.
    #[differentiable(skip)]
    pub fn new(channels: usize, random: &mut Rng) -> Self {
        let features = 2 * channels * (SIDE / 2).pow(2);
        Network {
            first: Convolution::new(1, channels, random),
            second: Convolution::new(channels, 2 * channels, random),
            weights: initial((features, CLASSES), features, random),
            bias: Array1::zeros(CLASSES),
        }
    }

    pub fn logits(&self, images: &Array4<f32>) -> Array2<f32> {
        let maps = self.second.apply(&self.first.apply(images));
        let pooled = tensor::max_pool(maps, 2, Window::new());
        let shape = (images.dim().0, self.weights.nrows());
        pooled.into_shape_with_order(shape).unwrap().dot(&self.weights) + &self.bias
    }
}

#[differentiable(wrt(network))]
pub fn loss(network: &Network, images: &Array4<f32>, labels: &[usize]) -> f32 {
    tensor::cross_entropy(network.logits(images), labels)
}

/// He's uniform weights, which keep the size of a signal through a ReLU.
fn initial<S: ShapeBuilder>(shape: S, fan_in: usize, random: &mut Rng) -> Array<f32, S::Dim> {
    let limit = (6.0 / fan_in as f32).sqrt();
    Array::from_shape_simple_fn(shape, || limit * (2.0 * random.f32() - 1.0))
}
