//! A backward pass written by hand, on ndarray's own `dot`.

use crate::problem::{Problem, Tool};
use ndarray::{Array1, Array2, Axis};

pub struct ByHand(Problem);

impl Tool for ByHand {
    /// The last layer's gradients come first.
    type Output = (f32, Vec<(Array2<f32>, Array1<f32>)>);

    fn new(problem: Problem) -> Self {
        Self(problem)
    }

    fn value_and_grad(&self) -> Self::Output {
        let Problem { layers, inputs, labels } = &self.0;
        let mut hidden = Vec::with_capacity(layers.len());
        let mut outputs = inputs.dot(&layers[0].0) + &layers[0].1;
        for (weights, biases) in &layers[1..] {
            let active = outputs.mapv_into(|x| x.max(0.0));
            outputs = active.dot(weights) + biases;
            hidden.push(active);
        }

        let (loss, mut adjoint) = cross_entropy(outputs, labels);
        let mut gradients = Vec::with_capacity(layers.len());
        for ((weights, _), active) in layers[1..].iter().zip(hidden).rev() {
            gradients.push((active.t().dot(&adjoint), adjoint.sum_axis(Axis(0))));
            adjoint = adjoint.dot(&weights.t());
            adjoint.zip_mut_with(&active, |d, &y| *d = if y > 0.0 { *d } else { 0.0 });
        }
        gradients.push((inputs.t().dot(&adjoint), adjoint.sum_axis(Axis(0))));
        (loss, gradients)
    }

    fn numbers(&self, (loss, gradients): Self::Output) -> Vec<Vec<f32>> {
        let parts = gradients.iter().rev().flat_map(|(w, b)| [w.flatten().to_vec(), b.to_vec()]);
        [vec![loss]].into_iter().chain(parts).collect()
    }
}

/// The mean loss, and its gradient in the place of the logits.
fn cross_entropy(mut logits: Array2<f32>, labels: &[usize]) -> (f32, Array2<f32>) {
    let share = 1.0 / labels.len() as f32;
    let mut loss = 0.0;
    for (mut row, &label) in logits.rows_mut().into_iter().zip(labels) {
        let peak = row.fold(f32::NEG_INFINITY, |peak, &x| peak.max(x));
        let right = row[label] - peak;
        row.mapv_inplace(|x| (x - peak).exp());
        let total = row.sum();
        loss += share * (total.ln() - right);
        row *= share / total;
        row[label] -= share;
    }
    (loss, logits)
}
