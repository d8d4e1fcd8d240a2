//! Loops that nearly run in lanes.

use super::{compared, each_set, noise};
use crate::panic_message;
use pullback::__private::lanes::{Obstacle, on_trial};
use pullback::prelude::*;

#[differentiable]
fn ragged(x: &[f64]) -> f64 {
    x.chunks(6).map(|row| row.iter().map(|v| v.exp()).sum::<f64>().ln()).sum()
}

#[differentiable]
fn carried(x: &[f64]) -> f64 {
    let (mut memory, mut total) = (vec![0.0; 2], 0.0);
    for v in x {
        memory[0] = v.sin() + memory[1];
        memory[1] = memory[0] * v;
        total += memory[0].exp();
    }
    total
}

#[differentiable]
fn few_of_many(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() / 20 {
        total += x[i].exp();
    }
    total
}

#[test]
fn a_kernel_gives_up_where_turns_differ_or_depend_on_one_another() {
    compared!(ragged, 6 * 40);
    compared!(ragged, 6 * 40 + 1, Ragged);
    compared!(ragged, 6 * 3, FewTurns);
    compared!(carried, 50, Carried);
    compared!(few_of_many, 800, FewReads);
}

#[differentiable]
fn read_afterwards(x: &[f64]) -> f64 {
    let (mut last, mut total) = (vec![0.0; 1], 0.0);
    for v in x {
        last[0] = v.sin();
        total += last[0].exp();
    }
    total * last[0]
}

#[differentiable]
fn running(x: &[f64]) -> f64 {
    let (mut total, mut y) = (0.0, x.to_vec());
    for v in x {
        total += (v - total).sin();
    }
    for i in 1..y.len() {
        y[i] = (y[i - 1] + x[i]).sin().exp().ln();
    }
    total + y[y.len() - 1]
}

#[test]
fn a_loop_whose_turns_are_seen_to_depend_on_one_another_has_no_kernel() {
    let x = noise(50);
    assert_eq!(on_trial(0, || read_afterwards::check(&x).assert_passed()).1, None);
    assert_eq!(on_trial(0, || running::check(&x).assert_passed()).1, None);
}

#[differentiable]
fn squared_roots(x: &[f64]) -> f64 {
    x.iter().map(|v| v.sqrt() * v).sum()
}

#[differentiable]
fn largest(x: &[f64]) -> f64 {
    x.iter().fold(f64::NEG_INFINITY, |most, &v| most.max(v))
}

#[test]
fn the_zero_rule_and_ties_are_left_to_the_ordinary_sweep() {
    let mut x = vec![4.0; 40];
    x[7] = 0.0;
    for gradient in each_set(Err(Obstacle::NotFinite), || squared_roots::grad(&x)) {
        assert_eq!(gradient[6..9], [3.0, 0.0, 3.0]);
    }
    (x[3], x[38]) = (5.0, 5.0);
    for gradient in each_set(Err(Obstacle::Tied), || largest::grad(&x)) {
        assert_eq!([gradient[3], gradient[4], gradient[38]], [0.5, 0.0, 0.5]);
    }
}

#[differentiable]
fn shifted(x: &[f64], ahead: usize, behind: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        total += x[i + ahead - behind].exp() * x[i];
    }
    total
}

#[test]
fn a_kernel_leaves_a_panic_to_the_loop() {
    let x = noise(40);
    for (ahead, behind) in [(1, 0), (0, 1)] {
        assert_eq!(
            panic_message(|| shifted::grad(&x, ahead, behind)),
            panic_message(|| shifted(&x, ahead, behind))
        );
    }
}

mod namesakes {
    use pullback::prelude::*;

    trait Doubled {
        fn ln(&self) -> f64;
    }

    impl Doubled for f64 {
        fn ln(&self) -> f64 {
            2.0 * self
        }
    }

    #[differentiable(wrt(x))]
    pub fn weighted(x: f64, data: &[f64]) -> f64 {
        let mut total = 0.0;
        for v in data {
            total += f64::exp(x * v.ln());
        }
        total
    }

    const SCALE: Scale = Scale;

    struct Scale;

    impl std::ops::Mul<Scale> for f64 {
        type Output = f64;
        fn mul(self, _: Scale) -> f64 {
            3.0 * self
        }
    }

    #[differentiable]
    pub fn scaled(x: f64, count: usize) -> f64 {
        let mut total = 0.0;
        for i in 0..count {
            let factor: f64 = i as f64 * SCALE;
            total += (x * factor).exp();
        }
        total
    }
}

#[test]
fn a_kernel_checks_what_it_has_assumed_of_names() {
    assert_eq!(
        each_set(Err(Obstacle::Type), || namesakes::weighted::grad(0.0, &[0.5; 40])),
        [40.0; 2]
    );
    assert_eq!(
        each_set(Err(Obstacle::Type), || namesakes::scaled::grad(0.0, 40)),
        [3.0 * 780.0; 2]
    );
}
