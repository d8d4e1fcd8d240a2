//! Second order of the loops that are taken as one call, at lengths where their runs are shared.

use pullback::prelude::*;

#[differentiable(order = 2)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(order = 2)]
fn add_scaled(sum: &mut [f64], scale: f64, v: &[f64]) {
    for at in 0..v.len() {
        sum[at] += scale * v[at];
    }
}

/// The buffers change between the loops that read them, in whole and in part.
#[differentiable(order = 2)]
fn iterated(x: &[f64]) -> f64 {
    let (n, fixed) = (x.len(), vec![0.1; x.len()]);
    let (mut v, mut w, mut total) = (x.to_vec(), vec![0.0; n], 0.0);
    for round in 0..n {
        add_scaled(&mut w[round..], 0.1 * x[round], &v[..n - round]);
        for at in 1..n {
            w[at] += v[at] * v[at - 1];
        }
        for _ in 0..round {
            total += x[0] * v[1];
        }
        total += dot(&v[round / 2..], &w) + dot(&v, &v) + dot(&fixed, &w);
        v[round] = w[round].sin();
        if round % 7 == 6 {
            std::mem::swap(&mut v, &mut w);
            v.iter_mut().for_each(|it| *it = 0.1 * it.cos());
        }
    }
    total
}

#[test]
fn the_hessian_matches_differences_of_the_gradient() {
    const STEP: f64 = 1e-6;
    for n in [2, 13, 40] {
        let x = Vec::from_iter((0..n).map(|at| 0.1 * (1.0 + at as f64).sin()));
        let hessian = iterated::hessian(&x);
        for (column, found) in hessian.rows().into_iter().enumerate() {
            let [above, below] = [STEP, -STEP].map(|step| {
                let mut moved = x.clone();
                moved[column] += step;
                iterated::grad(&moved)
            });
            let scale = above.iter().fold(1.0, |most, it| it.abs().max(most));
            for (row, &found) in found.iter().enumerate() {
                let expected = (above[row] - below[row]) / (2.0 * STEP);
                approx::assert_relative_eq!(
                    found,
                    expected,
                    epsilon = 1e-7 * scale,
                    max_relative = 1e-6
                );
            }
        }
    }
}

#[differentiable(order = 2)]
fn chosen(x: &[f32], is_varied: bool) -> f32 {
    let (ones, mut sum) = ([1.0; 16], 0.0);
    let other: &[f32] = if is_varied { x } else { &ones };
    for at in 0..16 {
        sum += x[at] * other[at];
    }
    for v in x {
        sum += v * v;
    }
    sum
}

#[test]
fn a_factor_may_be_chosen_at_run_time() {
    assert_eq!(chosen::hvp(&[3.0; 16], true, &[1.0; 16]), [4.0; 16]);
    assert_eq!(chosen::hvp(&[3.0; 16], false, &[1.0; 16]), [2.0; 16]);
}
