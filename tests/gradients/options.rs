//! `Option`, `Result` and `?`.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn root(x: f64) -> Option<f64> {
    if x > 0.0 { Some(x.sqrt()) } else { None }
}

#[differentiable(order = 2)]
fn logarithm(x: f64) -> Result<f64, String> {
    if x <= 0.0 {
        return Err(format!("{x} is not positive"));
    }
    Ok(x.ln())
}

#[differentiable(order = 2)]
fn root_times(a: f64, b: f64) -> Option<f64> {
    Some(root(a)? * b)
}

#[differentiable(order = 2)]
fn logarithm_times(a: f64, b: f64) -> Result<f64, String> {
    Ok(logarithm(a)? * b)
}

#[test]
fn question_mark_on_an_option() {
    assert_eq!(root_times::vjp(4.0, 3.0, Some(2.0)), (Some(6.0), (1.5, 4.0)));
    assert_eq!(root_times::value_and_grad(-4.0, 3.0), (None, (0.0, 0.0)));
}

#[test]
fn question_mark_on_a_result() {
    assert_eq!(logarithm_times::vjp(1.0, 3.0, Ok(2.0)), (Ok(0.0), (6.0, 0.0)));
    let failure = Err("-1 is not positive".to_owned());
    assert_eq!(logarithm_times::value_and_grad(-1.0, 3.0), (failure, (0.0, 0.0)));
}

#[differentiable(order = 2)]
fn below_one(x: f64) -> Result<f64, f64> {
    if x < 1.0 { Ok(x * x) } else { Err(x.sin()) }
}

#[differentiable(order = 2)]
fn both_below_one(a: f64, b: f64) -> Result<f64, f64> {
    Ok(below_one(a)? * below_one(b)?)
}

#[differentiable(order = 2)]
fn number_in_an_error(x: &[f64]) -> f64 {
    match both_below_one(x[0], x[2]) {
        Ok(value) => value,
        Err(excess) => excess * x[1],
    }
}

#[differentiable(order = 2)]
fn unwrap(x: &[f64]) -> f64 {
    root(x[0].abs()).unwrap() * logarithm(x[1].abs()).expect("it is positive")
}

#[differentiable(order = 2)]
fn unwrap_or(x: &[f64]) -> f64 {
    root(x[0]).unwrap_or(x[2]) * logarithm(x[1]).unwrap_or(x[3])
}

#[differentiable(order = 2)]
fn unwrap_or_default(x: &[f64]) -> f64 {
    root(x[0]).unwrap_or_default() + logarithm(x[1]).unwrap_or_default()
}

#[differentiable(order = 2)]
fn or(x: &[f64]) -> f64 {
    root(x[0]).or(root(x[1])).unwrap()
}

#[differentiable(order = 2)]
fn ok(x: &[f64]) -> f64 {
    logarithm(x[0]).ok().unwrap_or(x[1])
}

#[differentiable(order = 2)]
fn ok_or(x: &[f64]) -> f64 {
    match root(x[0]).ok_or("negative") {
        Ok(value) => value,
        Err(_) => x[1] * x[2],
    }
}

#[differentiable(order = 2)]
fn take(x: &[f64]) -> Vec<f64> {
    let mut slot = root(x[0]);
    let taken = slot.take();
    vec![taken.unwrap_or(x[1]), slot.unwrap_or(x[2])]
}

#[differentiable(order = 2)]
fn replace(x: &[f64]) -> Vec<f64> {
    let mut slot = root(x[0]);
    let old = slot.replace(x[1]);
    vec![old.unwrap_or(x[2]), slot.unwrap()]
}

#[differentiable(order = 2)]
fn written_in_place(x: &[f64]) -> f64 {
    let mut slot = root(x[0]);
    if let Some(value) = slot.as_mut() {
        *value *= x[1];
    }
    slot.as_ref().copied().unwrap_or(x[2])
}

#[differentiable(order = 2)]
fn then_some(x: &[f64]) -> f64 {
    let positive = (x[1] > 0.0).then_some(x[1]);
    positive.unwrap_or(0.5) * x[0]
}

enum Fault {
    Short { need: usize },
}

#[differentiable(order = 2)]
fn checked_root(x: f64) -> Result<f64, Fault> {
    if x < 0.0 {
        return Err(Fault::Short { need: 2 });
    }
    Ok(x.sqrt())
}

#[differentiable(order = 2)]
fn integer_in_an_error(x: &[f64]) -> f64 {
    match checked_root(x[1]) {
        Ok(value) => value,
        Err(Fault::Short { need }) => need as f64 * x[0],
    }
}

#[differentiable(order = 2)]
fn halved(outcome: &Result<f64, f64>) -> Result<f64, &f64> {
    Ok(outcome.as_ref()? / 2.0)
}

#[differentiable(order = 2)]
fn borrowed_error(x: &[f64]) -> f64 {
    let outcome = if x[0] > 0.0 { Err(x[1] * x[2]) } else { Ok(x[3]) };
    let (Ok(seen) | Err(seen)) = outcome.as_ref();
    seen * halved(&outcome).unwrap_or_else(|error| error.sin())
}

match_differences!(in_each_mode:
    number_in_an_error,
    borrowed_error,
    unwrap,
    unwrap_or,
    unwrap_or_default,
    or,
    ok,
    ok_or,
    take,
    replace,
    written_in_place,
    then_some,
    integer_in_an_error
);
