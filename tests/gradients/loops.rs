//! Loops, and the ways out of them.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable]
fn ranges(x: &[f64]) -> f64 {
    let mut y = x[0];
    for i in 1..3 {
        y = y.sin() * x[i];
    }
    for i in (3..=5).rev() {
        y = y.cos() * x[i];
    }
    y
}

#[differentiable]
fn no_turns(x: &[f64]) -> f64 {
    let mut y = x[0];
    for i in 6..x.len() {
        y *= x[i];
    }
    y
}

#[differentiable]
fn triangular(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        for j in 0..i {
            sum += x[i] * x[j].sin();
        }
    }
    sum
}

#[differentiable]
fn while_on_varied_data(x: &[f64]) -> f64 {
    let mut y = x[0].abs();
    while y < 20.0 {
        y *= 1.5 + x[1] * x[1];
    }
    y
}

#[differentiable]
fn while_let(x: &[f64]) -> f64 {
    let (mut stack, mut y) = (x.to_vec(), 1.0);
    while let Some(top) = stack.pop() {
        y = top * (y + 1.0);
    }
    y
}

#[differentiable]
fn break_with_a_value(x: &[f64]) -> f64 {
    let (mut y, mut i) = (x[0], 1);
    loop {
        y *= x[i];
        if y > 0.5 || i == 5 {
            break y * x[0];
        }
        i += 1;
    }
}

#[differentiable]
fn continue_and_break(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for &v in x {
        if v < 0.0 {
            continue;
        }
        y *= v;
        if v > 2.0 {
            break;
        }
        y += v;
    }
    y
}

#[differentiable]
fn labels(x: &[f64]) -> f64 {
    let mut y = 1.0;
    'rows: for a in x {
        for b in x {
            y += (a * b).sin();
            if a * b < -1.5 {
                continue 'rows;
            }
            if a * b > 4.0 {
                break 'rows;
            }
        }
        y *= a;
    }
    y
}

#[differentiable]
fn return_from_a_loop(x: &[f64]) -> f64 {
    let mut y = 1.0;
    for v in x {
        y *= v;
        if *v > 2.0 {
            return y * y;
        }
    }
    y
}

#[differentiable]
fn active_only_on_a_later_turn(x: &[f64]) -> f64 {
    let (mut a, mut b, mut c) = (1.0, 2.0, 3.0);
    for v in x {
        a *= b;
        b = c;
        c = *v;
    }
    a
}

#[test]
fn a_million_turns_fit_a_small_stack() {
    const TURNS: usize = 1_000_000;
    #[differentiable]
    fn step(y: f64, x: f64) -> f64 {
        y * x
    }
    #[differentiable]
    fn powers(x: f64) -> (f64, f64) {
        let (mut a, mut b, mut turn) = (1.0, 1.0, 0);
        for _ in 0..TURNS {
            a = step(a, x);
        }
        while turn < TURNS {
            if turn % 2 == 0 {
                b *= x;
            }
            turn += 1;
        }
        (a, b)
    }
    let thread = std::thread::Builder::new().stack_size(128 * 1024).spawn(|| powers::grad(1.0));
    assert_eq!(thread.unwrap().join().unwrap(), 1.5e6);
}

match_differences!(
    ranges,
    no_turns,
    triangular,
    while_on_varied_data,
    while_let,
    break_with_a_value,
    continue_and_break,
    labels,
    return_from_a_loop,
    active_only_on_a_later_turn
);
