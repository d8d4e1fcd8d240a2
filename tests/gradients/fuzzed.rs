//! Programs on which the fuzzer found a fault, shrunk.

use crate::support::match_differences;
use pullback::prelude::*;

/// The chain is guarded, and its type borrows from what the loop then writes.
#[differentiable]
fn unused_chain_in_a_loop(x: &[f64]) -> Vec<f64> {
    let mut v = x.to_vec();
    for i in 0..3 {
        let _unused = x.iter().map(|e| v[i] * e).sum::<f64>();
        v.swap(i, i + 2);
    }
    v
}

match_differences!(unused_chain_in_a_loop);
