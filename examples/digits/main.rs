//! Trains a small convolutional network to read handwritten digits.
//!
//! `cargo run --release --example digits`

mod data;
mod network;

use data::Digits;
use fastrand::Rng;
use indicatif::{ProgressBar, ProgressStyle};
use network::{Network, NetworkTangent, loss};
use pullback::tensor;

const CHANNELS: usize = 16;
const EPOCHS: usize = 20;
const BATCH: usize = 32;
const FIRST_RATE: f64 = 0.03;
const MOMENTUM: f64 = 0.9;

fn main() {
    let mut random = Rng::with_seed(1);
    let (training, held_out) = Digits::load().split(&mut random);
    let mut network = Network::new(CHANNELS, &mut random);
    let (parameters, images) = (pullback::count_floats(&network), training.labels.len());
    println!("training {parameters} parameters on {images} images");

    let style = ProgressStyle::with_template("{bar:40} epoch {pos}/{len}  {msg}");
    let bar = ProgressBar::new(EPOCHS as u64).with_style(style.expect("the template is valid"));
    train(&mut network, &training, EPOCHS, &mut random, |loss| {
        bar.set_message(format!("loss {loss:.4}"));
        bar.inc(1);
    });
    bar.finish();

    println!("{EPOCHS} epochs took {:.1} s", bar.elapsed().as_secs_f64());
    for (name, digits) in [("training", &training), ("held-out", &held_out)] {
        let percent = 100.0 * accuracy(&network, digits);
        println!("accuracy on {} {name} images: {percent:.1}%", digits.labels.len());
    }
}

/// Gradient descent with momentum, at a rate that falls. `progress` gets each epoch's mean loss.
fn train(
    network: &mut Network,
    digits: &Digits,
    epochs: usize,
    random: &mut Rng,
    mut progress: impl FnMut(f32),
) {
    let mut velocity: Option<NetworkTangent> = None;
    for epoch in 0..epochs {
        let rate = FIRST_RATE * (1.0 - epoch as f64 / epochs as f64);
        let mut total = 0.0;
        for Digits { images, labels } in digits.batches(BATCH, random) {
            let (value, mut direction) = loss::value_and_grad(network, &images, &labels);
            if let Some(velocity) = &velocity {
                pullback::step(&mut direction, MOMENTUM, velocity);
            }
            pullback::step(network, -rate, &direction);
            velocity = Some(direction);
            total += value * labels.len() as f32;
        }
        progress(total / digits.labels.len() as f32);
    }
}

fn accuracy(network: &Network, digits: &Digits) -> f64 {
    let guesses = tensor::argmax(network.logits(&digits.images), -1);
    let right = guesses.iter().zip(&digits.labels).filter(|(guess, label)| guess == label);
    right.count() as f64 / digits.labels.len() as f64
}

/// A narrow network and one epoch, since tests are not optimised.
#[test]
fn a_short_training_reads_most_held_out_digits() {
    let mut random = Rng::with_seed(1);
    let (training, held_out) = Digits::load().split(&mut random);
    let mut network = Network::new(3, &mut random);
    train(&mut network, &training, 1, &mut random, |_| {});
    let accuracy = accuracy(&network, &held_out);
    assert!(accuracy > 0.7, "the accuracy is {accuracy}");
}
