//! A varied value that a plain call may keep, where it could be read again.

use pullback::prelude::*;
use std::sync::{Arc, Mutex, RwLock};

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

#[differentiable]
fn in_a_condition(x: f64) -> f64 {
    let ledger = Ledger::default();
    if ledger.book(x) { ledger.balance() } else { x }
}

#[differentiable]
fn through_an_alias(x: f64) -> f64 {
    let ledger = Ledger::default();
    let other = ledger.clone();
    other.book(x);
    x + ledger.balance()
}

#[differentiable(wrt(x))]
fn to_the_caller(x: f64, ledger: Option<&Ledger>) -> f64 {
    if let Some(ledger) = ledger {
        ledger.book(x);
    }
    x
}

#[derive(Differentiable)]
struct Account {
    rate: f64,
    #[differentiable(skip)]
    ledger: Ledger,
}

impl Account {
    fn accrue(&self) {
        self.ledger.book(self.rate);
    }
}

#[derive(Differentiable)]
struct Bank(Vec<Account>);

impl Bank {
    fn close(&self) {
        self.0.iter().for_each(Account::accrue);
    }
}

#[differentiable]
fn in_a_skipped_field(bank: &Bank) -> f64 {
    bank.close();
    bank.0[0].rate
}

trait Sink {
    fn put(&self, value: f64) -> usize;
}

#[differentiable(wrt(x))]
fn generic(x: &[f64], sink: &impl Sink) -> f64 {
    x[sink.put(x[0])]
}

fn writer(level: &RwLock<f64>) -> std::sync::RwLockWriteGuard<'_, f64> {
    level.write().unwrap()
}

#[differentiable(wrt(x))]
fn through_a_guard(x: f64, level: &RwLock<f64>) -> f64 {
    let mut guard = writer(level);
    *guard += x;
    x
}

#[differentiable]
fn through_a_pointer(x: f64) -> f64 {
    let mut scale = 1.0;
    let pointer = &raw mut scale;
    unsafe { pointer.write(x) };
    scale * x
}

static PEAK: Mutex<f64> = Mutex::new(0.0);

fn note(value: f64) {
    *PEAK.lock().unwrap() = value;
}

fn peak() -> f64 {
    *PEAK.lock().unwrap()
}

#[differentiable]
fn in_the_next_turn(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for value in x {
        total += value * peak();
        note(*value);
    }
    total
}

#[differentiable]
fn read_from_the_static(x: f64) -> f64 {
    note(x);
    x * *PEAK.lock().unwrap()
}

static TOTAL: std::sync::LazyLock<Ledger> = std::sync::LazyLock::new(Ledger::default);

#[differentiable]
fn read_from_a_handle(x: f64) -> f64 {
    note(x);
    x * TOTAL.balance()
}

struct Gauge(std::cell::Cell<f64>);

impl PartialEq<f64> for Gauge {
    fn eq(&self, reading: &f64) -> bool {
        self.0.replace(*reading) == *reading
    }
}

#[differentiable]
fn in_a_comparison(x: f64) -> f64 {
    let gauge = Gauge(std::cell::Cell::new(0.0));
    if gauge == x { 0.0 } else { gauge.0.get() }
}

fn main() {}
