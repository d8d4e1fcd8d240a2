//! What the forward sweep copies, and what the reverse sweep touches.

use ndarray::prelude::*;
use pullback::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static BYTES: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.set(BYTES.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const LENGTH: usize = 50_000;

/// In arrays of `LENGTH`, on a new thread, whose pool and tape are empty.
fn allocated(run: impl FnOnce() + Send) -> usize {
    let count = || {
        run();
        BYTES.get() / (LENGTH * size_of::<f64>())
    };
    std::thread::scope(|scope| scope.spawn(count).join().unwrap())
}

#[derive(Differentiable)]
struct Layers(Vec<Array1<f64>>);

#[differentiable]
fn inner(layers: &Layers, v: ArrayView1<f64>) -> f64 {
    layers.0[0].dot(&v)
}

#[test]
fn the_arguments_of_an_entry_point_are_not_copied() {
    let (layers, v) = (Layers(vec![Array1::ones(LENGTH)]), Array1::ones(LENGTH));
    let (mut by_layers, mut by_v) = inner::grad(&layers, v.view());
    let sinks = (Some(&mut by_layers), Some(&mut *by_v));
    assert_eq!(allocated(|| assert_eq!(inner::grad_into(&layers, v.view(), sinks), 5e4)), 0);
    assert_eq!((by_layers.0[0][7], by_v[7]), (2.0, 2.0));
}

#[differentiable]
fn scaled(a: &Array1<f64>, by: f64) -> Array1<f64> {
    a * by
}

/// The slope by the factor would need a copy of the sum.
#[differentiable]
fn scaled_sum(a: &Array1<f64>, by: f64) -> f64 {
    scaled(&(a + 1.0), by).sum()
}

#[test]
fn nothing_is_saved_for_a_constant() {
    let (a, mut by_a, mut by_factor) = (Array1::ones(LENGTH), Array1::zeros(LENGTH), 0.0);
    let alone =
        allocated(|| assert_eq!(scaled_sum::grad_into(&a, 3.0, (Some(&mut by_a), None)), 3e5));
    let sinks = (Some(&mut by_a), Some(&mut by_factor));
    let both = allocated(|| assert_eq!(scaled_sum::grad_into(&a, 3.0, sinks), 3e5));
    // The function's two arrays, and one adjoint that serves both.
    assert_eq!(alone, 3);
    assert!(both > alone);
    assert_eq!((by_a[7], by_factor), (6.0, 1e5));
}

#[differentiable]
fn looked_up(table: &Array2<f64>, rows: &[usize]) -> f64 {
    table.select(Axis(0), rows).pow2().sum() + table.t()[[0, 4]] + table.view().row(5)[1]
}

#[test]
fn a_gather_touches_only_its_rows() {
    let (table, mut sums) = (Array2::ones((LENGTH, 2)), Array2::from_elem((LENGTH, 2), -0.0));
    assert_eq!(
        allocated(|| assert_eq!(looked_up::grad_into(&table, &[3, 9, 3], Some(&mut sums)), 8.0)),
        0
    );
    assert_eq!(sums.slice(s![3..6, ..]), array![[4.0, 4.0], [1.0, 0.0], [0.0, 1.0]]);
    assert_eq!(sums.iter().filter(|sum| sum.is_sign_positive()).count(), 6);
}
