use pullback::prelude::*;
use std::cell::Cell;

#[differentiable]
fn cell(x: f64) -> f64 {
    let cell = Cell::new(0.0);
    cell.set(x);
    cell.get()
}

#[differentiable]
fn alias(x: f64) -> f64 {
    let cell = Cell::new(0.0);
    let alias = &cell;
    alias.set(x);
    cell.get()
}

#[differentiable]
fn behind_a_mutable_borrow(x: f64) -> f64 {
    let mut cell = Cell::new(0.0);
    let alias = &mut cell;
    Cell::set(&*alias, x);
    alias.get()
}

fn stash(cell: &Cell<f64>, x: f64) {
    cell.set(x);
}

#[differentiable]
fn by_a_plain_function(x: f64, cell: &Cell<f64>) -> f64 {
    stash(cell, x);
    x
}

fn main() {}
