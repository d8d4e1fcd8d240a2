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
        total += x[2 * i].exp();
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
fn a_loop_that_is_seen_not_to_qualify_has_no_kernel() {
    let x = noise(50);
    assert_eq!(on_trial(0, || read_afterwards::check(&x).assert_passed()).1, None);
    assert_eq!(on_trial(0, || read_by_outer_loop::check(&x).assert_passed()).1, None);
    assert_eq!(on_trial(0, || of_odd_types::check(&x).assert_passed()).1, None);
    assert_eq!(on_trial(0, || running::check(&x).assert_passed()).1, None);
}

#[differentiable]
fn squared_roots(x: &[f64]) -> f64 {
    x.iter().map(|v| v.sqrt() * v * (0.0 * v).exp()).sum()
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

#[differentiable]
fn borrowed_beyond(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        let next = &x[i + 1];
        total += x[i].sin() + if i + 1 < x.len() { *next } else { 0.0 };
    }
    total
}

#[differentiable]
fn asserted(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for v in x {
        assert!(*v < 0.5, "too large");
        debug_assert_eq!(x.len() % 2, 0);
        total += if *v > 0.0 { (3.0 * v).sin().clamp(0.0, *v) } else { v.exp() };
    }
    total
}

#[test]
fn only_the_lanes_that_run_a_check_can_fail_it() {
    assert_eq!(
        panic_message(|| borrowed_beyond::grad(&noise(40))),
        panic_message(|| borrowed_beyond(&noise(40)))
    );
    assert_eq!(panic_message(|| asserted::grad(&[0.6; 40])), "too large");
    compared!(asserted, 40);
}

#[differentiable]
fn read_by_outer_loop(x: &[f64]) -> f64 {
    let (mut last, mut total) = (vec![0.0; 1], 0.0);
    for _ in 0..2 {
        total += last[0];
        for v in x {
            last[0] = v.sin();
            total += last[0].exp();
        }
    }
    total
}

#[differentiable]
fn of_odd_types(x: &[f64]) -> f64 {
    struct Local(f64);
    let mut ones = vec![1.0; 2 * x.len()];
    let rows: Vec<&mut [f64]> = ones.chunks_mut(2).collect();
    let locals: Vec<Local> = (0..x.len()).map(|i| Local(i as f64)).collect();
    let (limit, mut total) = (x.len().checked_sub(3), 0.0);
    for i in 0..x.len() {
        total += (rows[i][0] * x[i]).sin();
    }
    for i in 0..x.len() {
        total += (locals[i].0 * x[i]).sin();
    }
    #[allow(clippy::partialeq_to_none)]
    for v in x {
        total += if limit != None { v.sin() } else { 0.0 };
    }
    total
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

const WEIGHTS: [f64; 3] = [1.0, 2.0, 4.0];

#[differentiable]
fn doubled(v: f64) -> f64 {
    2.0 * v
}

#[differentiable]
fn with_table(x: &[f64]) -> f64 {
    let same = |v: f64| v;
    let mut total: f64 = doubled(x[0]);
    for (i, v) in x.iter().enumerate() {
        let k = i + 1;
        total += (v + same(WEIGHTS[k % 3])).sin();
    }
    doubled(total)
}

#[test]
fn an_index_into_a_constant_stays_in_its_scope() {
    compared!(with_table, 40);
}
