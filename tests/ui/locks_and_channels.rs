use pullback::prelude::*;
use std::sync::{Mutex, mpsc};

#[differentiable]
fn local_guard(x: f64) -> f64 {
    let shared = Mutex::new(0.0);
    {
        let mut guard = shared.lock().unwrap();
        *guard = x;
    }
    let y = *shared.lock().unwrap();
    y * x
}

#[differentiable]
fn parameter(shared: &Mutex<f64>, x: f64) {
    *shared.lock().unwrap() = x * x;
}

static SHARED: Mutex<f64> = Mutex::new(0.0);

#[differentiable]
fn guard_of_a_static(x: f64) -> f64 {
    let mut guard = SHARED.lock().unwrap();
    *guard = x;
    drop(guard);
    let y = *SHARED.lock().unwrap();
    y * x
}

#[differentiable]
fn channel(x: f64) -> f64 {
    let (sender, receiver) = mpsc::channel::<f64>();
    sender.send(x).unwrap();
    receiver.recv().unwrap() * x
}

fn main() {}
