//! Differentiating changes neither the side effects, nor the panics, nor the value's bits.

use crate::support::{POINTS, panic_message};
use pullback::prelude::*;
use std::cell::RefCell;
use std::fmt::Write;

thread_local!(static EVENTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

fn note(event: usize) -> usize {
    EVENTS.with_borrow_mut(|events| events.push(event));
    event
}

fn events_of<T>(run: impl FnOnce() -> T) -> Vec<usize> {
    run();
    EVENTS.take()
}

struct NoteOnDrop(usize);

impl Drop for NoteOnDrop {
    fn drop(&mut self) {
        note(self.0);
    }
}

#[differentiable]
fn noisy_helper(x: f64) -> f64 {
    let _guard = NoteOnDrop(11);
    x * note(10) as f64
}

#[differentiable]
fn noisy(x: &[f64]) -> f64 {
    let _guard = NoteOnDrop(99);
    let mut v = x.to_vec();
    v[note(1)] = x[note(0)] * x[note(2)];
    v[note(4)] *= v[note(3)];
    for i in note(0)..note(2) {
        if note(20 + i) > 20 && v[note(5)] > 0.0 {
            v[i] *= noisy_helper(v[4]);
        }
    }
    assert!(v[note(1)].is_finite(), "{}", note(50));
    v[1]
}

#[test]
fn side_effects_happen_once_and_in_order() {
    let x = &POINTS[0];
    let expected = [0, 2, 1, 3, 4, 0, 2, 20, 21, 5, 10, 11, 1, 99];
    assert_eq!(events_of(|| noisy(x)), expected);
    assert_eq!(events_of(|| noisy::grad(x)), expected);
    assert_eq!(events_of(|| noisy::grad_into(x, None)), expected);
}

#[test]
fn a_let_keeps_its_temporaries_and_its_coercions() {
    fn made() -> Vec<f64> {
        vec![2.0]
    }

    #[differentiable]
    fn f(x: f64) -> f64 {
        let kept = Some(&made());
        let list: Box<[f64]> = if x > 0.0 { Box::new([3.0]) } else { Box::new([1.0, 1.0]) };
        x * kept.map_or(0.0, |it| it[0]) * list[0]
    }
    assert_eq!(f::grad(1.0), 6.0);
}

#[test]
fn a_pullback_repeats_no_side_effect() {
    let (_, back) = noisy_helper::pullback(1.0);
    assert_eq!(EVENTS.take(), [10, 11]);
    assert_eq!(events_of(|| assert_eq!(back(1.0), 10.0)), []);
}

#[test]
fn printing_runs_once_and_passes_no_derivative() {
    #[differentiable]
    fn f(x: f64, log: &mut String) -> f64 {
        let y = x * x;
        println!("{y} from {}", x.sqrt());
        write!(log, "{x} {y};").unwrap();
        assert_ne!(y, 1.0);
        y
    }
    let mut log = String::new();
    assert_eq!(f::grad(3.0, &mut log), 6.0);
    assert_eq!(log, "3 9;");
}

#[test]
fn a_panic_is_the_same_panic() {
    #[differentiable]
    fn f(x: &[f64], at: usize) -> f64 {
        let mut y = 1.0;
        for v in x {
            y *= v;
            assert!(y > 0.0, "the product fell to {y}");
        }
        y * x[at]
    }
    assert_eq!(panic_message(|| f::grad(&[2.0, -1.0], 0)), "the product fell to -2");
    assert_eq!(panic_message(|| f::grad(&[2.0], 3)), panic_message(|| f(&[2.0], 3)));
    // The tape is reused, so what the panics left on it must not show.
    assert_eq!(f::grad(&[2.0, 3.0], 0), [12.0, 4.0]);
}

#[test]
fn the_value_has_the_bits_of_the_function() {
    #[differentiable]
    fn f(x: &[f64]) -> f64 {
        let mut sum: f64 = 1e-3;
        for i in 0..200 {
            let v = x[i % x.len()];
            sum += v / 3.0 * (i as f64 + 0.1) + (sum * 1e-3).tanh() - v.abs().powf(0.3);
            sum = v.mul_add(0.7, sum) + (v as f32 / 7.0) as f64;
        }
        sum
    }
    for x in &POINTS {
        assert_eq!(f::value_and_grad(x).0.to_bits(), f(x).to_bits());
    }
}
