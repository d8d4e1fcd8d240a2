//! Loops over neighbours, whose plain form is vectorised.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use pullback::prelude::*;

pub const KERNELS: &[Kernel] = &[
    ("heat equation, 1-D", |times| {
        let u = uniform(1, 1_000 * times, 1.0);
        measure!(heat(&u, 20))
    }),
    ("Burgers' equation", |times| {
        let u = uniform(1, 1_000 * times, 1.0);
        measure!(burgers(&u, 20))
    }),
    ("total variation, 2-D", |times| {
        let image = uniform(1, 10_000 * times, 1.0);
        measure!(total_variation(&image, 100))
    }),
    ("Rosenbrock, by index", |times| {
        let x = uniform(1, 2_000 * times, 1.0);
        measure!(rosenbrock(&x))
    }),
    ("Rosenbrock, by windows", |times| {
        let x = uniform(1, 2_000 * times, 1.0);
        measure!(rosenbrock_by_windows(&x))
    }),
];

#[differentiable]
fn heat(start: &[f64], steps: usize) -> f64 {
    let (mut u, mut next) = (start.to_vec(), vec![0.0; start.len()]);
    for _ in 0..steps {
        for i in 1..u.len() - 1 {
            next[i] = u[i] + 0.1 * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().map(|v| v * v).sum()
}

#[differentiable]
fn burgers(start: &[f64], steps: usize) -> f64 {
    let (mut u, mut next) = (start.to_vec(), vec![0.0; start.len()]);
    for _ in 0..steps {
        for i in 1..u.len() - 1 {
            let transport = u[i] * (u[i + 1] - u[i - 1]);
            next[i] = u[i] - 0.05 * transport + 0.1 * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().map(|v| v * v).sum()
}

#[differentiable]
fn total_variation(image: &[f64], width: usize) -> f64 {
    let mut total = 0.0;
    for row in 0..image.len() / width - 1 {
        for column in 0..width - 1 {
            let at = row * width + column;
            let (dx, dy) = (image[at + 1] - image[at], image[at + width] - image[at]);
            total += (dx * dx + dy * dy + 1e-2).sqrt();
        }
    }
    total
}

#[differentiable]
fn rosenbrock(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() - 1 {
        total += 100.0 * (x[i + 1] - x[i] * x[i]).powi(2) + (1.0 - x[i]).powi(2);
    }
    total
}

#[differentiable]
fn rosenbrock_by_windows(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}
