use pullback::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

static mut SHARED: f64 = 0.0;

#[differentiable]
fn through_a_static(x: f64) -> f64 {
    unsafe {
        SHARED = x;
        SHARED
    }
}

#[differentiable]
fn declares_a_static_mut(x: f64) -> f64 {
    static mut SCALE: f64 = 2.0;
    x * unsafe { SCALE }
}

#[differentiable]
fn declares_a_counter(x: f64) -> f64 {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed);
    x
}

#[differentiable]
fn declares_a_thread_local(x: f64) -> f64 {
    thread_local!(static SCALE: f64 = 2.0);
    x
}

fn main() {}
