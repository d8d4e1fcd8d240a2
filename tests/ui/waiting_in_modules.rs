//! In a module, a refusal comes where a derivative has to pass through the function.

use pullback::prelude::*;

#[differentiable]
mod model {
    use std::sync::Mutex;

    pub fn rounded(x: f64) -> f64 {
        f64::from_bits(x.to_bits() & !0xff)
    }

    pub struct Printer;

    impl Printer {
        pub fn reparsed(&self, x: f64) -> f64 {
            format!("{x:.2}").parse().unwrap()
        }
    }

    pub extern "C" fn record(log: &Mutex<f64>, x: f64) {
        *log.lock().unwrap() = x;
    }

    pub fn through_a_function(x: f64) -> f64 {
        2.0 * rounded(x)
    }

    pub fn through_a_method(x: f64) -> f64 {
        Printer.reparsed(x)
    }

    pub fn through_a_lock(x: f64) -> f64 {
        let log = Mutex::new(0.0);
        record(&log, x);
        x * *log.lock().unwrap()
    }

    #[differentiable]
    pub fn asked_for(x: f64) -> f64 {
        f64::from_bits(x.to_bits())
    }
}

fn main() {
    model::rounded::grad(1.0);
}
