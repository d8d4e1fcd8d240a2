//! `jvp` saves nothing.

use pullback::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    /// The bytes that this thread holds, the most that it has held, and all that it has asked for.
    static BYTES: Cell<[isize; 3]> = const { Cell::new([0; 3]) };
}

fn count(change: isize) {
    let [held, most, all] = BYTES.get();
    BYTES.set([held + change, most.max(held + change), all + change.max(0)]);
}

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn bytes<T>(run: impl FnOnce() -> T) -> [isize; 3] {
    BYTES.set([0; 3]);
    run();
    BYTES.get()
}

#[differentiable(forward)]
fn integrate(slope: impl Fn(f64) -> f64, state: &mut [f64], steps: usize) {
    for _ in 0..steps {
        state.sort_by(f64::total_cmp);
        for y in state.iter_mut() {
            *y += 1e-5 * slope(*y);
        }
    }
}

#[differentiable(forward)]
fn simulation(rate: f64, steps: usize) -> f64 {
    let mut state = [1.0, 2.0];
    integrate(|y| -rate * y.sin(), &mut state, steps);
    state[0] * state[1]
}

#[test]
fn memory_does_not_grow_with_the_steps() {
    let [_, most, _] = bytes(|| simulation::jvp(0.5, 50_000, 1.0));
    assert!(most < 1 << 17, "{most} bytes");
    approx::assert_relative_eq!(
        simulation::jvp(0.5, 5_000, 1.0).1,
        simulation::grad(0.5, 5_000),
        max_relative = 1e-10
    );
}

#[differentiable(forward)]
fn powers(x: f64, count: i32) -> Vec<f64> {
    (0..count).fold(Vec::new(), |mut all, exponent| {
        all.push(x.powi(exponent));
        all
    })
}

#[test]
fn a_vector_that_is_handed_from_turn_to_turn_is_not_copied() {
    let [.., all] = bytes(|| powers::jvp(0.5, 10_000, 1.0));
    assert!(all < 100 * 10_000, "{all} bytes");
    assert_eq!(powers::jvp(0.5, 4, 1.0).1, [0.0, 1.0, 1.0, 0.75]);
}

#[differentiable(forward)]
fn mean_over(f: impl Fn(f64) -> f64, count: usize) -> f64 {
    let mut total = 0.0;
    for at in 0..count {
        total += f(at as f64 / count as f64);
    }
    total / count as f64
}

#[differentiable(forward)]
fn mean_square(f: &dyn Fn(f64) -> f64, count: usize) -> f64 {
    mean_over(|t| f(t) * f(t), count)
}

#[differentiable(forward)]
fn line(slope: f64) -> impl Fn(f64) -> f64 {
    move |t| slope * t
}

#[differentiable(forward)]
fn power_of_line(slope: f64, count: usize) -> f64 {
    mean_square(&line(slope), count)
}

#[test]
fn a_closure_that_calls_another_saves_nothing() {
    let [_, most, _] = bytes(|| power_of_line::jvp(2.0, 50_000, 1.0));
    assert!(most < 100_000, "{most} bytes");
    // The squares of 0, 1/4, 2/4 and 3/4 add up to 7/8.
    assert_eq!(power_of_line::jvp(2.0, 4, 1.0), (0.875, 0.875));
}

#[differentiable(forward)]
fn gentle_line(mut slope: f64) -> impl Fn(f64) -> f64 {
    loop {
        slope = slope.sqrt();
        if slope < 3.0 {
            return line(slope);
        }
    }
}

#[differentiable(forward)]
fn on_gentle_line(slope: f64) -> f64 {
    let line = gentle_line(slope);
    line(32.0)
}

#[test]
fn a_closure_outlives_the_turn_that_made_it() {
    assert_eq!(on_gentle_line::jvp(16.0, 1.0), (64.0, 1.0));
}

#[differentiable(forward)]
fn squares_of(rows: &[[f64; 2]], pick: impl Fn(&[f64; 2]) -> &f64) -> f64 {
    let mut total = 0.0;
    for row in rows {
        total += pick(row) * pick(row);
    }
    total
}

#[differentiable(forward)]
fn second_column(a: f64) -> f64 {
    squares_of(&[[1.0, a], [a, 2.0 * a]], |row| &row[1])
}

#[test]
fn a_closure_lends_a_part_of_its_argument() {
    assert_eq!(second_column::jvp(3.0, 1.0), (45.0, 30.0));
    assert_eq!(second_column::grad(3.0), 30.0);
}

#[differentiable]
fn counted_orbit(rate: f64, turns: usize) -> f64 {
    let mut x: f64 = 0.5;
    for _ in 0..turns {
        x = rate * x.cos();
    }
    x
}

#[differentiable]
fn open_orbit(rate: f64, turns: usize) -> f64 {
    let (mut x, mut turn) = (0.5_f64, 0);
    while turn < turns {
        x = rate * x.cos();
        turn += 1;
    }
    x
}

#[test]
fn a_while_loop_keeps_about_as_much_as_a_for_loop() {
    let most = |gradient: fn(f64, usize) -> f64| {
        pullback::release_memory();
        bytes(|| gradient(0.5, 300_000))[0]
    };
    let (counted, open) = (most(counted_orbit::grad), most(open_orbit::grad));
    assert!(open < 2 * counted, "{open} bytes, and {counted}");
    // At the fixed point, dx = cos(x) d(rate) - rate sin(x) dx.
    let (x, slope) = open_orbit::value_and_grad(0.5, 300_000);
    approx::assert_relative_eq!(slope, x.cos() / (1.0 + 0.5 * x.sin()), max_relative = 1e-12);
}
