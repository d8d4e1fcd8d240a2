//! A gradient that is cut short by a panic, or that shares its time with others, harms none of them.

use ndarray::Array1;
use pullback::{checkpoint_loop, prelude::*, tensor};
use std::cell::{Cell, RefCell};
use std::sync::Barrier;

thread_local! {
    /// It runs whenever a sweep passes [`watched`].
    static WATCHER: RefCell<Option<Box<dyn FnMut()>>> = const { RefCell::new(None) };
}

fn notify() {
    // The watcher's own gradients are not watched.
    if let Some(mut watcher) = WATCHER.take() {
        watcher();
        WATCHER.set(Some(watcher));
    }
}

fn told(value: f64) -> f64 {
    notify();
    value
}

#[differentiable(order = 2, rule = |x| (told(x), told, told, |_, _| told(0.0)))]
fn watched(x: f64) -> f64 {
    told(x)
}

/// The sum of the cubes, with records on the tape and pooled arrays on both sides of the watcher.
#[differentiable(order = 2)]
fn cubes(x: &Array1<f64>) -> f64 {
    let squares = x * x;
    let mut parts = Vec::new();
    for i in 0..3 {
        parts.push(watched(squares[i] * x[i]));
    }
    let all = tensor::relu(&squares) * x;
    all.sum() - all[0] - all[1] - all[2] + parts.iter().sum::<f64>()
}

#[differentiable(checkpoint)]
fn cubes_again(x: &Array1<f64>) -> f64 {
    cubes(x)
}

#[differentiable]
fn add_cubes(sum: &mut f64, x: &Array1<f64>, _: usize) {
    *sum += 0.25 * cubes_again(x);
}

#[differentiable]
fn cubes_in_steps(x: &Array1<f64>) -> f64 {
    let mut sum = 0.0;
    checkpoint_loop(add_cubes, &mut sum, x, 4);
    sum
}

/// Whole numbers, so that each derivative is exact.
fn point(offset: usize) -> Array1<f64> {
    Array1::from_shape_fn(1200, |i| ((i + offset) % 7 + 1) as f64)
}

/// Each asserts one entry point against its closed form.
const MODES: [fn(&Array1<f64>); 6] = [
    |x| assert_eq!(cubes::grad(x), 3.0 * x * x),
    |x| assert_eq!(cubes::pullback(x).1(2.0), 6.0 * x * x),
    |x| assert_eq!(cubes::jvp(x, x).1, 3.0 * (x * x * x).sum()),
    |x| assert_eq!(cubes::hvp(x, x), 6.0 * x * x),
    |x| assert_eq!(cubes_again::grad(x), 3.0 * x * x),
    |x| assert_eq!(cubes_in_steps::grad(x), 3.0 * x * x),
];

fn assert_each_mode(x: &Array1<f64>) {
    MODES.iter().for_each(|mode| mode(x));
}

/// How often `run` reaches the watcher, in all its sweeps.
fn stops_in(run: impl FnOnce()) -> usize {
    thread_local!(static STOPS: Cell<usize> = const { Cell::new(0) });
    WATCHER.set(Some(Box::new(|| STOPS.set(STOPS.get() + 1))));
    run();
    WATCHER.take();
    STOPS.take()
}

fn at_stop(mut stop: usize, action: impl Fn() + 'static) {
    WATCHER.set(Some(Box::new(move || {
        if stop == 0 {
            action();
        }
        stop = stop.wrapping_sub(1);
    })));
}

/// A thread audits only its first calls of a checkpoint, so a new one always has the same stops.
fn afresh<R: Send>(run: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

/// The middle one of the three stops in each sweep of each mode.
fn each_stop(visit: impl Fn(fn(&Array1<f64>), usize) + Sync) {
    for mode in MODES {
        let stops = afresh(|| stops_in(|| mode(&point(0))));
        assert!(stops >= 6, "{stops} stops are not those of two sweeps");
        (1..stops).step_by(3).for_each(|stop| afresh(|| visit(mode, stop)));
    }
}

#[test]
fn a_panic_in_any_sweep_leaves_the_next_call_right() {
    each_stop(|mode, stop| {
        at_stop(stop, || panic!("interrupted"));
        assert_eq!(crate::panic_message(|| mode(&point(0))), "interrupted");
        assert_each_mode(&point(stop));
    });
}

#[test]
fn a_pullback_that_panicked_can_be_called_again() {
    let x = &point(0);
    for in_steps in [false, true] {
        let pullback = || -> Box<dyn Fn(f64) -> _> {
            match in_steps {
                true => Box::new(cubes_in_steps::pullback(x).1),
                false => Box::new(cubes::pullback(x).1),
            }
        };
        let stops = afresh(|| {
            let back = pullback();
            stops_in(|| drop(back(1.0)))
        });
        for stop in 0..stops {
            afresh(|| {
                let back = pullback();
                at_stop(stop, || panic!("interrupted"));
                assert_eq!(crate::panic_message(|| back(5.0)), "interrupted");
                assert_eq!(back(1.0), 3.0 * x * x);
            });
        }
    }
}

#[test]
fn gradients_run_inside_any_sweep_of_another() {
    each_stop(|mode, stop| {
        at_stop(stop, move || {
            assert_each_mode(&point(stop));
            pullback::release_memory();
        });
        mode(&point(0));
        WATCHER.take();
    });
}

#[test]
fn a_panic_that_is_caught_inside_a_sweep_leaves_that_right() {
    each_stop(|mode, stop| {
        at_stop(stop, move || {
            // Inside an audit there is none, which leaves the inner call only its own two sweeps.
            at_stop(stop % 6, || panic!("interrupted"));
            assert_eq!(crate::panic_message(|| mode(&point(1))), "interrupted");
        });
        mode(&point(0));
        WATCHER.take();
    });
}

#[test]
fn gradients_run_on_many_threads_at_once() {
    const THREADS: usize = 8;
    static IN_STEP: Barrier = Barrier::new(THREADS);
    let run = |offset| {
        // The threads take each step of each sweep together.
        WATCHER.set(Some(Box::new(|| _ = IN_STEP.wait())));
        let x = point(offset);
        let (gradient, product) = (cubes_in_steps::grad(&x), cubes::hvp(&x, &x));
        assert_eq!((gradient, product), (3.0 * &x * &x, 6.0 * &x * &x));
    };
    std::thread::scope(|scope| {
        (0..THREADS).for_each(|offset| _ = scope.spawn(move || run(offset)))
    });
}

#[test]
fn a_gradient_runs_while_its_thread_ends() {
    struct Last(std::sync::mpsc::Sender<Array1<f64>>);

    impl Drop for Last {
        fn drop(&mut self) {
            self.0.send(unwatched::grad(&point(0))).unwrap();
        }
    }

    #[differentiable]
    fn unwatched(x: &Array1<f64>) -> f64 {
        (x * x).iter().zip(x).map(|(square, x)| square * x).sum()
    }

    thread_local!(static LAST: Cell<Option<Last>> = const { Cell::new(None) });
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(|| {
        // It is older than the thread's pools, and so outlasts them.
        LAST.set(Some(Last(sender)));
        assert_each_mode(&point(0));
    });
    assert_eq!(receiver.recv().unwrap(), 3.0 * point(0) * point(0));
}
