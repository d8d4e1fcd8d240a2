//! The loss of an LSTM with diagonal weights that predicts the bits of a text's next character.

use crate::Result;
use crate::timing::{Timed, time};
use pullback::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    /// Two rows a layer: the weights of its four gates, and their biases.
    main_params: Vec<Vec<f64>>,
    /// The input's weights, the output's weights and the output's biases.
    extra_params: Vec<Vec<f64>>,
    /// Two rows a layer: its hidden state and its cells.
    state: Vec<Vec<f64>>,
    sequence: Vec<Vec<f64>>,
}

#[differentiable]
fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Replaces `signal`, the layer's input, by its output.
#[differentiable]
fn layer(weight: &[f64], bias: &[f64], hidden: &mut [f64], cell: &mut [f64], signal: &mut [f64]) {
    let n = signal.len();
    for i in 0..n {
        let affine = |gate: usize, x: f64| x * weight[gate * n + i] + bias[gate * n + i];
        let forget = sigmoid(affine(0, signal[i]));
        let admit = sigmoid(affine(1, hidden[i]));
        let emit = sigmoid(affine(2, signal[i]));
        let change = affine(3, hidden[i]).tanh();
        cell[i] = cell[i] * forget + admit * change;
        hidden[i] = emit * cell[i].tanh();
        signal[i] = hidden[i];
    }
}

#[differentiable(wrt(main, extra))]
fn loss(main: &[Vec<f64>], extra: &[Vec<f64>], state: &[Vec<f64>], sequence: &[Vec<f64>]) -> f64 {
    let (in_weight, out_weight, out_bias) = (&extra[0], &extra[1], &extra[2]);
    let n = in_weight.len();
    let mut state = state.concat();
    let mut signal = vec![0.0; n];
    let mut total = 0.0;
    for pair in sequence.windows(2) {
        let (current, next) = (&pair[0], &pair[1]);
        for i in 0..n {
            signal[i] = current[i] * in_weight[i];
        }
        for (params, state) in main.chunks_exact(2).zip(state.chunks_exact_mut(2 * n)) {
            let (hidden, cell) = state.split_at_mut(n);
            layer(&params[0], &params[1], hidden, cell, &mut signal);
        }
        for i in 0..n {
            signal[i] = signal[i] * out_weight[i] + out_bias[i];
        }
        // The 2 is part of the suite's definition.
        let normaliser = (signal.iter().map(|e| e.exp()).sum::<f64>() + 2.0).ln();
        total += next.iter().zip(&signal).map(|(bit, e)| bit * (e - normaliser)).sum::<f64>();
    }
    -total / (n * (sequence.len() - 1)) as f64
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "objective" => time(input, |Input { main_params, extra_params, state, sequence }| {
            loss(main_params, extra_params, state, sequence)
        }),
        "jacobian" => time(input, |Input { main_params, extra_params, state, sequence }| {
            let (main, extra) = loss::grad(main_params, extra_params, state, sequence);
            [main.concat(), extra.concat()].concat()
        }),
        _ => super::unknown(function),
    }
}
