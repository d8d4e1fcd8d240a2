//! Times a network's value and gradients in pullback and its peers, once they are known to agree.
//!
//! `PYTHON` names an interpreter that has JAX, and is `python3` by default.

mod problem;
mod tools;
mod worker;

use problem::Problem;
use std::env;
use std::process::Command;
use tools::{by_hand::ByHand, candle::Candle, pullback::Pullback};
use worker::{Worker, serve};

const ROUNDS: usize = 101;
/// A tool's turn lasts about this long, so that refilling the caches counts for little.
const TURN_SECONDS: f64 = 0.02;
/// Relative to a gradient's largest entry. The tools add the same terms in different orders.
const TOLERANCE: f32 = 1e-4;

fn main() {
    match env::args().nth(1).as_deref() {
        Some("pullback") => serve::<Pullback>(),
        Some("by-hand") => serve::<ByHand>(),
        Some("candle") => serve::<Candle>(),
        Some(other) => panic!("`{other}` is not a tool: run this without arguments"),
        None => {
            // The workers inherit this, so no tool gains from threads.
            let core = core_affinity::get_core_ids().and_then(|mut cores| cores.pop());
            if !core.is_some_and(core_affinity::set_for_current) {
                eprintln!("Cannot keep to one core: JAX may use several.");
            }
            compare(128, &[784, 512, 512, 10]);
            compare(8, &[16, 32, 10]);
        }
    }
}

fn workers() -> [Worker; 5] {
    let rust = |name, tool| {
        let mut command = Command::new(env::current_exe().unwrap());
        Worker::start(name, command.arg(tool).env("RAYON_NUM_THREADS", "1"))
    };
    let jax = |name, mode| {
        let mut command = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()));
        Worker::start(name, command.args(["-c", include_str!("tools/jax_worker.py"), mode]))
    };
    [
        rust("pullback", "pullback"),
        jax("`jax.jit`", "calls"),
        jax("`jax.jit`, looping inside one call", "loop"),
        rust("candle", "candle"),
        rust("ndarray, backward pass by hand", "by-hand"),
    ]
}

fn compare(batch: usize, widths: &[usize]) {
    let problem = Problem::random(batch, widths);
    let mut workers = workers();
    let results = workers.each_mut().map(|worker| worker.solve(&problem));
    let differences = results.each_ref().map(|result| difference(result, &results[0]));
    for (worker, difference) in workers.iter().zip(differences) {
        assert!(difference <= TOLERANCE, "{} differs from pullback by {difference}", worker.name);
    }

    // Taking turns exposes every tool to the same load.
    let calls = workers.each_mut().map(calls_in_a_turn);
    let mut times = calls.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (i, worker) in workers.iter_mut().enumerate() {
            times[i].push(worker.time(calls[i]));
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));

    println!("\nWidths {widths:?}, batch {batch}\n");
    println!("| tool | least, µs | / pullback | median, µs | / pullback | results differ by |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (i, worker) in workers.iter().enumerate() {
        let [least, median] = [0, ROUNDS / 2].map(|rank| {
            format!("{:.1} | {:.2}", 1e6 * times[i][rank], times[i][rank] / times[0][rank])
        });
        println!("| {} | {least} | {median} | {:.0e} |", worker.name, differences[i]);
    }
}

/// Warms the worker up too.
fn calls_in_a_turn(worker: &mut Worker) -> u32 {
    (0..5).fold(1, |calls, _| (TURN_SECONDS / worker.time(calls)).ceil() as u32)
}

/// The greatest difference, with each part on its own scale. JSON has no NaN to hide one.
fn difference(found: &[Vec<f32>], expected: &[Vec<f32>]) -> f32 {
    assert!(found.iter().map(Vec::len).eq(expected.iter().map(Vec::len)), "shapes differ");
    let parts = found.iter().zip(expected).map(|(found, expected)| {
        let scale = expected.iter().fold(0.0, |most, x| x.abs().max(most));
        assert!(scale > 0.0, "a gradient of zeros checks nothing");
        found.iter().zip(expected).fold(0.0, |most, (x, y)| (x - y).abs().max(most)) / scale
    });
    parts.fold(0.0, f32::max)
}
