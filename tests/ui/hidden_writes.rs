use pullback::prelude::*;

#[derive(Differentiable)]
struct History {
    total: f64,
}

#[differentiable]
impl History {
    fn log(&mut self, value: f64) -> usize {
        self.total += value;
        1
    }

    fn contains(&mut self, value: f64) -> bool {
        self.total *= value;
        true
    }
}

#[differentiable]
fn named_like_a_float_method(x: f64) -> f64 {
    let mut history = History { total: 0.0 };
    let entries = history.log(x);
    assert!(entries > 0);
    history.total
}

#[differentiable]
fn named_like_a_test(x: f64) -> f64 {
    let mut history = History { total: 2.0 };
    if history.contains(x) { history.total } else { 0.0 }
}

#[differentiable]
fn copies_of_a_changing_closure(mut f: impl FnMut(f64) -> f64 + Copy, t: f64) -> f64 {
    let mut g = f;
    f(t) + g(t)
}

#[differentiable]
fn larger_mut<'a>(a: &'a mut f64, b: &'a mut f64) -> &'a mut f64 {
    if *a > *b { a } else { b }
}

fn main() {}
