//! A product that is split over rayon's pool leaves its caller's thread to its caller.

use ndarray::Array2;
use pullback::prelude::*;
use rayon::ThreadPoolBuilder;
use std::cell::Cell;
use std::sync::mpsc;

#[differentiable]
fn total(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    a.dot(b).sum()
}

fn multiply() {
    let ones = Array2::ones((165, 165));
    assert_eq!(total::grad(&ones, &ones).0, &ones * 165.0);
}

#[test]
fn no_other_task_runs_inside_a_product() {
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.scope(|scope| {
        // This thread has one of these to run as soon as it waits for the other.
        scope.spawn_broadcast(|_, _| assert!(!IS_INSIDE.get()));
        IS_INSIDE.set(true);
        multiply();
        IS_INSIDE.set(false);
    });
}

#[test]
fn a_product_does_not_wait_for_a_busy_pool() {
    let (pool, (done, wait)) =
        (ThreadPoolBuilder::new().num_threads(2).build().unwrap(), mpsc::channel());
    pool.install(|| {
        let work = move || {
            multiply();
            done.send(()).unwrap();
        };
        rayon::join(work, move || wait.recv().unwrap());
    });
}
