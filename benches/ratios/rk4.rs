//! A classical Runge-Kutta solve of the Lorenz system: small arrays and many short helper calls.

use crate::modes::{apart_and_seen, in_each_mode};
use crate::support::least_times;
use crate::timing::{Times, compare};
use pullback::prelude::*;
use std::hint::black_box;

const ARGUMENTS: (Vector, Vector) = ([10.0, 28.0, 8.0 / 3.0], [1.0, 2.0, 20.0]);

pub fn measure(steps: usize) -> Times {
    let inputs = || black_box((ARGUMENTS.0, ARGUMENTS.1, steps));
    compare(
        || {
            let (p, start, steps) = inputs();
            final_distance(&p, start, steps)
        },
        || {
            let (p, start, steps) = inputs();
            final_distance::value_and_grad(&p, start, steps)
        },
        || {
            let (p, start, steps) = inputs();
            by_hand(&p, start, steps)
        },
        |(p, start)| vec![p.to_vec(), start.to_vec()],
    )
}

pub fn in_each_mode(steps: usize) -> [[f64; 4]; 2] {
    let ((p, start), along) = (ARGUMENTS, [0.3, -0.2, 0.5]);
    [
        in_each_mode!(final_distance(&p, start, steps), (&along, along)),
        in_each_mode!(seen::final_distance(&p, start, steps), (&along, along)),
    ]
}

/// The times of `grad` and of `hessian`, apart and seen.
pub fn hessians(steps: usize) -> [f64; 3] {
    let (p, start) = ARGUMENTS;
    least_times(
        4,
        [
            &|| _ = black_box(final_distance::grad(black_box(&p), start, steps)),
            &|| _ = black_box(final_distance::hessian(black_box(&p), start, steps)),
            &|| _ = black_box(seen::final_distance::hessian(black_box(&p), start, steps)),
        ],
    )
}

apart_and_seen! {
    type Vector = [f64; 3];

    /// Short enough that chaos does not amplify the rounding differences between the two gradients.
    const END_TIME: f64 = 2.0;

    /// The squared distance from the origin at `END_TIME`.
    #[differentiable(order = 2)]
    pub fn final_distance(p: &Vector, start: Vector, steps: usize) -> f64 {
        let h = END_TIME / steps as f64;
        let mut y = start;
        for _ in 0..steps {
            let k1 = lorenz(p, y);
            let k2 = lorenz(p, advance(y, 0.5 * h, k1));
            let k3 = lorenz(p, advance(y, 0.5 * h, k2));
            let k4 = lorenz(p, advance(y, h, k3));
            for i in 0..3 {
                y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
            }
        }
        y[0] * y[0] + y[1] * y[1] + y[2] * y[2]
    }

    #[differentiable(order = 2)]
    fn lorenz(p: &Vector, y: Vector) -> Vector {
        [p[0] * (y[1] - y[0]), y[0] * (p[1] - y[2]) - y[1], y[0] * y[1] - p[2] * y[2]]
    }

    /// `y + h k`.
    #[differentiable(order = 2)]
    fn advance(y: Vector, h: f64, k: Vector) -> Vector {
        let mut out = y;
        for i in 0..3 {
            out[i] += h * k[i];
        }
        out
    }
}

/// Keeps the four states at which each step evaluates the right-hand side, and recomputes nothing.
fn by_hand(p: &Vector, start: Vector, steps: usize) -> (f64, (Vector, Vector)) {
    let h = END_TIME / steps as f64;
    let mut stages = Vec::with_capacity(steps);
    let mut y = start;
    for _ in 0..steps {
        let k1 = lorenz(p, y);
        let y2 = advance(y, 0.5 * h, k1);
        let k2 = lorenz(p, y2);
        let y3 = advance(y, 0.5 * h, k2);
        let k3 = lorenz(p, y3);
        let y4 = advance(y, h, k3);
        let k4 = lorenz(p, y4);
        stages.push([y, y2, y3, y4]);
        for i in 0..3 {
            y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }

    let mut d_p = [0.0; 3];
    let mut d_y = y.map(|y| 2.0 * y);
    for &[y1, y2, y3, y4] in stages.iter().rev() {
        let (sixth, third) = (d_y.map(|d| h / 6.0 * d), d_y.map(|d| h / 3.0 * d));
        let d4 = lorenz_adjoint(p, y4, sixth, &mut d_p);
        let d3 = lorenz_adjoint(p, y3, advance(third, h, d4), &mut d_p);
        let d2 = lorenz_adjoint(p, y2, advance(third, 0.5 * h, d3), &mut d_p);
        let d1 = lorenz_adjoint(p, y1, advance(sixth, 0.5 * h, d2), &mut d_p);
        for i in 0..3 {
            d_y[i] = d_y[i] + d4[i] + d3[i] + d2[i] + d1[i];
        }
    }
    (y[0] * y[0] + y[1] * y[1] + y[2] * y[2], (d_p, d_y))
}

/// Adds to the adjoint of `p` and returns that of `y`.
fn lorenz_adjoint(p: &Vector, y: Vector, d_k: Vector, d_p: &mut Vector) -> Vector {
    d_p[0] += d_k[0] * (y[1] - y[0]);
    d_p[1] += d_k[1] * y[0];
    d_p[2] -= d_k[2] * y[2];
    [
        d_k[1] * (p[1] - y[2]) + d_k[2] * y[1] - d_k[0] * p[0],
        d_k[0] * p[0] - d_k[1] + d_k[2] * y[0],
        -d_k[1] * y[0] - d_k[2] * p[2],
    ]
}
