//! Times the gradients of parallel loops, on one thread and on two.

use crate::regression::{FEATURES, ROWS, by_data, by_weights};
use crate::stencil::{SIDE, diffused};
use crate::support::{assert_close, least_times};
use std::hint::black_box;

/// Each keeps the value, or only the sequential loop would be spared computing that.
pub fn report() {
    let numbers = |count| (0..count).map(|at| (at as f64).sin()).collect::<Vec<f64>>();
    let (weights, rows) = (numbers(FEATURES), numbers(FEATURES * ROWS));
    let heads = ["gradient, in ms", "`iter`", "1 thread", "2 threads", "speed-up"];
    println!("{:24}{:>8}{:>10}{:>12}{:>13}", heads[0], heads[1], heads[2], heads[3], heads[4]);
    compare("par_chunks, by weights", &|is_parallel| {
        black_box(by_weights::value_and_grad(&weights, &rows, is_parallel)).1
    });
    compare("par_iter, by data too", &|is_parallel| {
        black_box(by_data::value_and_grad(0.5, &rows[..4 * ROWS], is_parallel)).1.1
    });
    compare("par_chunks_mut, stencil", &|is_parallel| {
        black_box(diffused::value_and_grad(&rows[..SIDE * SIDE], 0.1, is_parallel)).1.0
    });
}

fn compare(name: &str, gradient: &(dyn Fn(bool) -> Vec<f64> + Sync)) {
    let [one, two] =
        [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    assert_close("the gradient", &two.install(|| gradient(true)), &gradient(false));
    let [sequential, on_one, on_two] = least_times(
        8,
        [
            &|| _ = black_box(gradient(false)),
            &|| _ = black_box(one.install(|| gradient(true))),
            &|| _ = black_box(two.install(|| gradient(true))),
        ],
    )
    .map(|seconds| seconds * 1e3);
    println!("{name:24}{sequential:>8.2}{on_one:>10.2}{on_two:>12.2}{:>13.2}", on_one / on_two);
}
