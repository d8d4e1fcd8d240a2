//! A function of scalars without loops allocates nothing, and nor does a repeated gradient.

use crate::counting::allocations_in;
use pullback::prelude::*;

/// Counts on a new thread, so that no earlier call has left memory to reuse.
fn allocations<T: 'static>(run: fn() -> T) -> usize {
    std::thread::spawn(move || allocations_in(run)).join().unwrap()
}

#[differentiable]
fn polar(x: f64, y: f64) -> (f64, f64) {
    (x.hypot(y), y.atan2(x))
}

#[differentiable]
fn scalars(x: f64, y: f64) -> f64 {
    let (mut radius, angle) = polar(x, y);
    if radius > 1.0 {
        radius = radius.ln() * x;
    }
    radius * angle.sin()
}

#[differentiable]
fn branching(x: f64, y: f64) -> f64 {
    if x > y { scalars(x, y) } else { polar(y, x).1 }
}

#[test]
fn the_counter_sees_an_allocation() {
    assert_eq!(allocations(|| Box::new(1.0)), 1);
}

#[test]
fn even_the_first_call_allocates_nothing() {
    assert_eq!(allocations(|| scalars::grad(2.0, 3.0)), 0);
    assert_eq!(allocations(|| polar::vjp(2.0, 3.0, (1.0, 2.0))), 0);
    assert_eq!(allocations(|| scalars::grad_into(2.0, 3.0, (Some(&mut 0.0), None))), 0);
}

#[test]
fn the_functions_for_optimisers_allocate_nothing() {
    #[derive(Differentiable)]
    struct Layer(Vec<f64>, Option<Box<f32>>);

    let mut layer = Layer(vec![1.0, 2.0], Some(Box::new(3.0)));
    let along = LayerTangent(vec![1.0, 1.0], Some(1.0));
    let mut floats = [0.0; 3];
    let count = allocations_in(|| {
        pullback::flatten(&along, &mut floats);
        pullback::unflatten(&mut layer, &floats);
        pullback::step(&mut layer, 0.5, &(2.0 * along));
    });
    assert_eq!(count, 0);
}

#[test]
fn nor_does_a_call_in_a_branch() {
    assert_eq!(allocations(|| branching::grad(3.0, 2.0)), 0);
}

#[differentiable]
fn smoothed(start: &[f64]) -> f64 {
    let (mut u, mut next) = (start.to_vec(), vec![0.0; start.len()]);
    for _ in 0..3 {
        for i in 1..u.len() {
            next[i] = (u[i] * u[i - 1]).sin();
        }
        std::mem::swap(&mut u, &mut next);
    }
    let array = ndarray::Array1::from(u);
    (&array * 2.0 * (&array + 1.0)).sum()
}

#[test]
fn a_repeated_gradient_allocates_no_more_than_the_function_until_memory_is_released() {
    let (start, mut sink) = (vec![0.5; 1000], vec![0.0; 1000]);
    let mut count = |is_gradient: bool| {
        allocations_in(|| {
            if is_gradient {
                smoothed::grad_into(&start, Some(&mut sink))
            } else {
                smoothed(&start)
            }
        })
    };
    let [own, first, _, _, repeated] = [false, true, true, true, true].map(&mut count);
    assert!(repeated <= own && own < first, "{own}, {first}, {repeated}");
    pullback::release_memory();
    assert_eq!(count(true), first);
}
