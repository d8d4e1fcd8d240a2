//! candle's own layers and loss.

use crate::problem::{Problem, Tool};
use candle_core::{Device::Cpu, Module, Result, Tensor, Var, backprop::GradStore};
use candle_nn::{Linear, loss::cross_entropy};

pub struct Candle {
    layers: Vec<Linear>,
    inputs: Tensor,
    labels: Tensor,
}

impl Candle {
    fn load(Problem { layers, inputs, labels }: Problem) -> Result<Self> {
        let variable = |values: Vec<f32>, shape: &[usize]| {
            Var::from_vec(values, shape, &Cpu).map(Var::into_inner)
        };
        let layers = layers.iter().map(|(weights, biases)| {
            // `Linear` has a row for each output.
            let weights = variable(weights.t().flatten().to_vec(), weights.t().shape())?;
            Ok(Linear::new(weights, Some(variable(biases.to_vec(), biases.shape())?)))
        });
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
            inputs: Tensor::from_vec(inputs.flatten().to_vec(), inputs.dim(), &Cpu)?,
            labels: Tensor::from_iter(labels.iter().map(|&label| label as u32), &Cpu)?,
        })
    }

    fn differentiate(&self) -> Result<(f32, GradStore)> {
        let mut outputs = self.layers[0].forward(&self.inputs)?;
        for layer in &self.layers[1..] {
            outputs = layer.forward(&outputs.relu()?)?;
        }
        let loss = cross_entropy(&outputs, &self.labels)?;
        Ok((loss.to_scalar()?, loss.backward()?))
    }

    fn unload(&self, loss: f32, gradients: GradStore) -> Result<Vec<Vec<f32>>> {
        let of = |variable| gradients.get(variable).expect("each variable has a gradient");
        let mut numbers = vec![vec![loss]];
        for layer in &self.layers {
            numbers.push(of(layer.weight()).t()?.flatten_all()?.to_vec1()?);
            numbers.push(of(layer.bias().expect("each layer has biases")).to_vec1()?);
        }
        Ok(numbers)
    }
}

impl Tool for Candle {
    type Output = (f32, GradStore);

    fn new(problem: Problem) -> Self {
        Self::load(problem).unwrap()
    }

    fn value_and_grad(&self) -> Self::Output {
        self.differentiate().unwrap()
    }

    fn numbers(&self, (loss, gradients): Self::Output) -> Vec<Vec<f32>> {
        self.unload(loss, gradients).unwrap()
    }
}
