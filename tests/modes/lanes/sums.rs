use super::{ALL_SETS, assert_close, compared, each_set, noise};
use pullback::__private::lanes::{Obstacle, on_trial};
use pullback::prelude::*;

const WIDTH: usize = 5;
const RATE: f64 = 0.7;
const NODES: [f64; 6] = [0.1, 0.2, 0.4, 0.5, 0.7, 0.9];

#[differentiable(order = 2)]
fn exponentials(x: &[f64], rate: f64) -> f64 {
    x.iter().map(|v| (rate * v).exp()).sum()
}

#[test]
fn a_sum_has_its_closed_form_at_every_count() {
    for count in [32, 33, 47, 64, 95, 200] {
        let x = noise(count);
        let by_x = Vec::from_iter(x.iter().map(|v| 1.5 * (1.5 * v).exp()));
        let by_rate: f64 = x.iter().map(|v| v * (1.5 * v).exp()).sum();
        for (value, gradient) in each_set(Ok(()), || exponentials::value_and_grad(&x, 1.5)) {
            assert_eq!(value, exponentials(&x, 1.5));
            assert_close(&gradient.0, &by_x, 1e-14);
            assert_close(&[gradient.1], &[by_rate], 1e-13);
        }
        for (_, tangent) in
            each_set(Ok(()), || exponentials::jvp(&x, 1.5, (&vec![1.0; count], 2.0)))
        {
            assert_close(&[tangent], &[by_x.iter().sum::<f64>() + 2.0 * by_rate], 1e-13);
        }
    }
}

#[test]
fn second_order_has_the_curvature_of_such_a_sum() {
    let x = noise(40);
    let (by_x, _) = exponentials::hvp(&x, 1.5, (&vec![1.0; 40], 0.0));
    assert_close(&by_x, &Vec::from_iter(x.iter().map(|v| 2.25 * (1.5 * v).exp())), 1e-14);
}

#[differentiable]
fn branching(x: &[f64]) -> f64 {
    let (p, data) = x.split_at(3);
    let (mut loss, mut weight, mut count) = (p[0] * p[1], 1.0, 0);
    for (i, pair) in data.chunks_exact(2).enumerate() {
        if pair[1] < -0.4 || i % 7 == 3 {
            continue;
        }
        // The arm that a lane does not take gives it NaN.
        let mut model = if pair[0] > 0.0 { pair[0].ln() * p[0] } else { (-pair[0]).sqrt() + p[1] };
        if i > 0 && data[2 * i - 1] > 0.0 {
            model *= p[2].exp() + data[2 * i - 1];
        }
        model += match i % 3 {
            0 | 2 if p[0] < 9.0 => p[i % 3],
            _ => 0.5,
        };
        loss -= (model - pair[1]).powi(2).min(2.0);
        weight = weight + model.abs() + 0.25;
        count += 1;
    }
    loss / weight / f64::from(count)
}

#[test]
fn lanes_take_different_branches() {
    compared!(branching, 203);
}

#[differentiable]
fn network(x: &[f64]) -> f64 {
    let (weights, data) = x.split_at(WIDTH * WIDTH);
    let scale = weights[0] * RATE;
    let activate = |z: f64| (scale * z).tanh();
    let rows = data.chunks_exact(WIDTH + 1);
    let (mut hidden, mut loss) = (vec![0.0; WIDTH], 0.0);
    for row in rows {
        for (j, unit) in weights.chunks(WIDTH).enumerate() {
            hidden[j] = activate(unit.iter().zip(row).map(|(w, v)| w * v).sum());
        }
        let mut powers = Vec::new();
        for (k, node) in NODES.iter().enumerate().rev() {
            powers.push(node * hidden[k % WIDTH].powi(k as i32));
        }
        loss += (powers.iter().sum::<f64>() - row[WIDTH]).powi(2);
    }
    loss
}

#[test]
fn a_turn_has_inner_loops_scratch_space_and_constants_out_of_sight() {
    compared!(network, 25 + 6 * 45);
}

#[differentiable]
mod geometry {
    use pullback::prelude::*;
    use std::ops::{Mul, Sub};

    #[derive(Clone, Copy, Differentiable)]
    struct Vector {
        x: f64,
        y: f64,
    }

    #[derive(Differentiable)]
    struct Body {
        at: Vector,
        charges: [f64; 2],
        kind: usize,
    }

    impl Sub for Vector {
        type Output = Self;
        fn sub(self, other: Self) -> Self::Output {
            Vector { x: self.x - other.x, y: self.y - other.y }
        }
    }

    impl Mul<Vector> for f64 {
        type Output = Vector;
        fn mul(self, v: Vector) -> Vector {
            Vector { x: self * v.x, y: self * v.y }
        }
    }

    impl Vector {
        fn norm(&self) -> f64 {
            self.x.hypot(self.y)
        }

        fn turn(&mut self, angle: f64) {
            let (sin, cos) = angle.sin_cos();
            *self = Self { x: cos * self.x - sin * self.y, y: sin * self.x + cos * self.y };
        }
    }

    fn softened(distance: f64) -> f64 {
        if distance < 0.3 {
            return 0.15 + distance * distance / 0.6;
        }
        distance
    }

    pub fn energy(x: &[f64]) -> f64 {
        let body = |c: &[f64]| Body {
            at: Vector { x: c[0], y: c[1] },
            charges: [c[2], c[3]],
            kind: usize::from(c[0] > c[1]),
        };
        let bodies: Vec<Body> = x.chunks_exact(4).map(body).collect();
        let source = Vector { x: x[0], y: x[5] };
        let mut total = 0.0;
        for body in &bodies {
            let mut offset = body.at - 0.5 * source;
            offset.turn(body.charges[0]);
            let parts: [f64; 2] = std::array::from_fn(|i| body.charges[i] * offset.x);
            total += parts[body.kind] / softened(offset.norm());
        }
        total
    }

    fn log_sum_exp(terms: &[f64]) -> f64 {
        let top = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        top + terms.iter().map(|it| (it - top).exp()).sum::<f64>().ln()
    }

    pub fn clusters(x: &[f64]) -> f64 {
        let rows: Vec<Vec<f64>> = x.chunks(6).map(|it| it.to_vec()).collect();
        let (centres, points) = rows.split_at(5);
        let near = |point: &Vec<f64>, centre: &Vec<f64>| -> f64 {
            -(0..point.len()).map(|j| (point[j] - centre[j]).powi(2)).sum::<f64>()
        };
        let of_point = |point: &Vec<f64>| {
            log_sum_exp(&centres.iter().map(|it| near(point, it)).collect::<Vec<_>>())
        };
        points.iter().map(of_point).sum()
    }

    pub fn smooth_maximum(x: &[f64]) -> f64 {
        log_sum_exp(x)
    }
}

#[test]
fn a_module_shows_its_structs_operators_and_helpers() {
    compared!(geometry::energy, 4 * 50);
    compared!(geometry::clusters, 6 * 45);
    compared!(geometry::smooth_maximum, 77);
}

#[differentiable]
fn gathered(x: &[f64]) -> f64 {
    let partners: Vec<usize> = (0..x.len()).map(|i| i * i % 11).collect();
    let mut total = 0.0;
    partners
        .iter()
        .zip(x)
        .skip(2)
        .for_each(|(&j, v)| total += (x[j] * v + x[0]).cos() / (2.0 + v.sin()));
    total
}

#[differentiable]
fn image(x: &[f64]) -> f64 {
    let (width, mut total) = (x.len() / 35, 0.0);
    for row in 1..35 {
        for column in 1..width {
            let here = x[row * width + column];
            total += (1.0
                + (here - x[(row - 1) * width + column]).powi(2)
                + here * x[row * width + column - 1])
                .ln();
        }
    }
    total
}

#[test]
fn lanes_add_to_the_same_slopes() {
    compared!(gathered, 70);
    compared!(image, 35 * 6);
}

#[differentiable]
fn least(x: &[f64]) -> f64 {
    let mut least = 3.0 + x[0];
    for pair in x.windows(2) {
        least = least.min(pair[0] * pair[1]);
    }
    least
}

#[test]
fn a_minimum_has_the_slopes_of_one_turn() {
    for count in [33, 64, 101] {
        compared!(least, count);
    }
}

#[differentiable]
fn single(scale: f32, data: &[f32]) -> f32 {
    data.iter().fold(scale, |total, v| total + (0.1 + scale * v * v).ln())
}

#[test]
fn a_long_sum_of_singles_keeps_its_digits() {
    let data = vec![0.5_f32; 20_000];
    for (value, (by_scale, by_data)) in each_set(Ok(()), || single::value_and_grad(2.0, &data)) {
        assert_eq!(value, single(2.0, &data));
        assert_close(&[by_scale.into()], &[1.0 + 20_000.0 * 0.25 / 0.6], 2e-6);
        assert_close(&[by_data[777].into()], &[2.0 / 0.6], 1e-6);
    }
}

#[differentiable(relaxed)]
fn every_function(x: &[f64]) -> f64 {
    let term = |v: f64| {
        let (u, w) = (1.0 + v, 9.0 * v);
        w.tanh()
            + w.sin() * w.cos()
            + u.ln() * v.exp_m1()
            + v.ln_1p()
            + u.powf(w)
            + u.recip()
            + v.atan2(u)
            + w.floor()
            + u.log2()
            + v.clamp(-0.2, 0.3)
            + v.mul_add(u, w)
            + stop_gradient(v) * v
    };
    x.iter().map(|&v| term(v)).sum()
}

#[test]
fn relaxed_functions_and_their_slopes_are_close() {
    let x = noise(90);
    let ((_, ordinary), _) = on_trial(ALL_SETS, || every_function::value_and_grad(&x));
    for (value, gradient) in each_set(Ok(()), || every_function::value_and_grad(&x)) {
        assert_close(&[value], &[every_function(&x)], 1e-14);
        assert_close(&gradient, &ordinary, 1e-14);
    }
}

#[differentiable]
fn quadrature(rate: f64, count: usize) -> f64 {
    (0..count).map(|i| (-rate * i as f64 / count as f64).exp()).sum()
}

#[test]
fn a_sum_records_nothing_that_grows_with_its_turns() {
    // The first call fills the thread's pools.
    let asked = |count| on_trial(0, || crate::memory::bytes(|| quadrature::grad(0.5, count))[2]);
    let (_, (bytes, outcome)) = (asked(100), asked(50_000));
    assert!(bytes == 0 || outcome == Some(Err(Obstacle::Instructions)), "{bytes} bytes");
}

#[differentiable]
fn pairs(x: &[f64]) -> f64 {
    let points: Vec<[f64; 3]> = x.chunks_exact(3).map(|it| [it[0], it[1], it[2]]).collect();
    let mut energy = 0.0;
    for i in 0..points.len() {
        for j in 0..i {
            let squared: f64 = (0..3).map(|k| (points[i][k] - points[j][k]).powi(2)).sum();
            energy += (-squared).exp().ln_1p().sin() * points[j].iter().sum::<f64>().exp().cos();
        }
    }
    energy
}

#[test]
fn an_inner_loop_runs_in_lanes_once_it_is_long_enough() {
    compared!(pairs, 3 * 45);
}
