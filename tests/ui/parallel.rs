use ndarray::Array2;
use pullback::prelude::*;
use rayon::prelude::*;
use std::sync::Mutex;

#[differentiable]
fn regroups(x: &[f64]) -> f64 {
    x.par_iter().chunks(2).map(|pair| pair[0] * pair[1]).sum()
}

#[differentiable]
fn tries(x: &[f64]) -> Option<f64> {
    x.par_iter().map(|x| Some(*x)).try_reduce(|| 0.0, |a, b| Some(a + b))
}

fn total(items: impl ParallelIterator<Item = f64>) -> f64 {
    items.sum()
}

#[differentiable]
fn passes_on(x: &[f64]) -> f64 {
    total(x.par_iter().map(|x| x * x))
}

#[differentiable]
fn locks(x: &[f64]) -> f64 {
    let totals = [Mutex::new(0.0), Mutex::new(0.0)];
    totals.par_iter().zip(x).for_each(|(total, x)| *total.lock().unwrap() += x);
    *totals[0].lock().unwrap()
}

#[derive(Differentiable)]
struct Field {
    values: Array2<f64>,
}

#[differentiable]
fn hides_array(field: &Field) -> f64 {
    field.values.par_iter().map(|x| x * x).sum()
}

fn main() {}
