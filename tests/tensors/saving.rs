//! Nothing is saved or computed for the gradient of a constant.

use ndarray::Array3;
use pullback::differentiable;
use pullback::tensor::{self, Window};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const LENGTH: usize = 10_000;

thread_local!(static LARGE: Cell<usize> = const { Cell::new(0) });

/// Counts the requests that could hold `LENGTH` floats.
struct Counting;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGE.set(LARGE.get() + usize::from(layout.size() >= size_of::<[f64; LENGTH]>()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// On a new thread, whose pool and tape are empty.
fn large_buffers(run: impl FnOnce() + Send) -> usize {
    let count = || {
        run();
        LARGE.get()
    };
    std::thread::scope(|scope| scope.spawn(count).join().unwrap())
}

/// Only the gradient by `w` needs `shifted`.
#[differentiable]
fn products(x: &Array3<f64>, w: &Array3<f64>) -> f64 {
    let shifted = x + 1.0;
    tensor::conv(&shifted, w, Window::new()).sum() + tensor::matmul(w, &shifted).sum()
}

#[differentiable]
fn corner(x: &Array3<f64>, by: f64) -> f64 {
    tensor::relu(x)[[0, 0, 0]] * by
}

fn signals() -> Array3<f64> {
    Array3::ones((LENGTH / 100, 1, 100))
}

#[test]
fn a_product_saves_only_the_other_factor() {
    let (x, w) = (signals(), Array3::ones((1, 1, 1)));
    let (mut dx, mut dw) = products::grad(&x, &w);
    let alone = large_buffers(|| _ = products::grad_into(&x, &w, (Some(&mut dx), None)));
    let both = large_buffers(|| _ = products::grad_into(&x, &w, (Some(&mut dx), Some(&mut dw))));
    assert!(alone < both, "{alone} buffers with a constant, and {both} without");
}

#[test]
fn an_operation_on_constants_saves_nothing() {
    let x = signals();
    let with_gradient = large_buffers(|| _ = corner::grad_into(&x, 2.0, (None, Some(&mut 0.0))));
    assert_eq!(with_gradient, large_buffers(|| _ = corner(&x, 2.0)));
}
