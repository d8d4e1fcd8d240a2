use super::{assert_close, compared, each_set, noise};
use pullback::prelude::*;

#[differentiable(forward)]
fn decayed(rate: f64, times: &[f64]) -> Vec<f64> {
    times.iter().map(|t| (-rate * t).exp() / (2.0 + t.sin())).collect()
}

#[test]
fn a_collected_map_has_its_closed_form_in_both_modes() {
    let (times, seeds) = (noise(45), noise(46)[..45].to_vec());
    let values = decayed(0.3, &times);
    let by_rate = Vec::from_iter(times.iter().zip(&values).map(|(t, y)| -t * y));
    let by_time = Vec::from_iter(
        times.iter().zip(&values).map(|(t, y)| -y * (0.3 + t.cos() / (2.0 + t.sin()))),
    );
    for (found, (rate, time)) in each_set(Ok(()), || decayed::vjp(0.3, &times, seeds.clone())) {
        assert_eq!(found, values);
        assert_close(&[rate], &[by_rate.iter().zip(&seeds).map(|(a, b)| a * b).sum()], 1e-13);
        assert_close(&time, &Vec::from_iter(by_time.iter().zip(&seeds).map(|(a, b)| a * b)), 1e-14);
    }
    for (_, tangent) in each_set(Ok(()), || decayed::jvp(0.3, &times, (2.0, &seeds))) {
        let expected = Vec::from_iter((0..45).map(|i| 2.0 * by_rate[i] + by_time[i] * seeds[i]));
        assert_close(&tangent, &expected, 1e-14);
    }
}

#[differentiable]
fn reaction(x: &[f64]) -> f64 {
    let (mut u, mut next) = (x.to_vec(), x.to_vec());
    for _ in 0..3 {
        for i in 1..u.len() - 1 {
            if u[i] > -0.3 {
                next[i] = (u[i - 1] * x[0]).exp() * u[i + 1].sin();
                next[i] += next[i].cos() * (1.0 + u[i] * u[i]).ln();
            }
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().zip(&next).map(|(a, b)| a * b).sum()
}

#[differentiable]
fn in_place(x: &[f64]) -> f64 {
    let mut y = x.to_vec();
    for (y, other) in y[3..].iter_mut().zip(x.iter().rev().step_by(2)) {
        *y *= (*y + other).exp() / (2.0 + other.sin());
    }
    y.iter().zip(x).map(|(a, b)| a * b).sum()
}

#[differentiable]
fn pushed(x: &[f64]) -> f64 {
    let mut y = vec![x[1]];
    for pair in x.chunks_exact(2) {
        y.push(pair[0].exp() * pair[1].cos());
    }
    y.iter().zip(x).map(|(a, b)| a * b).sum()
}

#[test]
fn a_loop_stores_or_pushes_its_items() {
    compared!(reaction, 51);
    compared!(in_place, 99);
    compared!(pushed, 91);
}
