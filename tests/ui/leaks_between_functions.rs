//! A varied value that a plain call in one function may keep, and another function reads back.

use pullback::prelude::*;
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Ledger(Arc<Mutex<f64>>);

impl Ledger {
    fn book(&self, amount: f64) -> bool {
        *self.0.lock().unwrap() += amount;
        true
    }

    fn balance(&self) -> f64 {
        *self.0.lock().unwrap()
    }
}

#[differentiable(forward, wrt(x))]
fn post(x: f64, ledger: Option<&Ledger>) -> f64 {
    if ledger.unwrap().book(x) { x } else { 0.0 }
}

#[differentiable(wrt(x))]
fn pass_on(x: f64, ledger: &Ledger) -> f64 {
    post(x, Some(ledger))
}

#[differentiable]
fn in_the_caller(x: f64) -> f64 {
    let ledger = Ledger::default();
    pass_on(x, &ledger) + ledger.balance()
}

#[differentiable(wrt(x))]
fn in_another_callee(x: f64, ledgers: &[Ledger]) -> f64 {
    let first = &ledgers[0];
    x * first.balance()
}

#[derive(Differentiable)]
struct Account {
    rate: f64,
    #[differentiable(skip)]
    ledger: Ledger,
}

#[differentiable]
fn in_a_skipped_field(account: &Account) -> f64 {
    pass_on(account.rate, &account.ledger) + account.ledger.balance()
}

struct Gauge<'a>(&'a Mutex<f64>);

fn shows(gauge: &Gauge, level: f64) -> bool {
    *gauge.0.lock().unwrap() = level;
    true
}

struct Panel<'a> {
    gauge: Gauge<'a>,
}

#[differentiable(wrt(x))]
fn display(x: f64, panel: &Panel) -> f64 {
    if shows(&panel.gauge, x) { x } else { 0.0 }
}

#[differentiable(wrt(x))]
fn from_a_field(x: f64, panel: &Panel) -> f64 {
    display(x, panel) + *panel.gauge.0.lock().unwrap()
}

#[differentiable]
fn from_the_lock(x: f64) -> f64 {
    let level = Mutex::new(0.0);
    display(x, &Panel { gauge: Gauge(&level) }) + *level.lock().unwrap()
}

static PEAK: Mutex<f64> = Mutex::new(0.0);

fn set_peak(value: f64) {
    *PEAK.lock().unwrap() = value;
}

fn peak() -> f64 {
    *PEAK.lock().unwrap()
}

#[differentiable]
fn noted(x: f64) -> f64 {
    set_peak(x);
    x
}

#[differentiable]
fn from_a_getter(x: f64) -> f64 {
    noted(x) * peak()
}

#[differentiable]
fn from_the_static(x: f64) -> f64 {
    noted(x);
    x * *PEAK.lock().unwrap()
}

fn main() {}
