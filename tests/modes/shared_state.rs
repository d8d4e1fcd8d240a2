//! What changes behind a `&`, and a pullback that is called while it sweeps.

use crate::panic_message;
use ndarray::{Array1, Array2, ArrayView1, array, aview1};
use pullback::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;

/// Long enough that a copy of it is worth avoiding.
const WIDTH: usize = 80;

#[derive(Differentiable)]
struct Sensor {
    gain: f64,
    #[differentiable(skip)]
    reading: Mutex<[f64; WIDTH]>,
}

impl Sensor {
    fn new() -> Self {
        Sensor { gain: 1.0, reading: Mutex::new([0.0; WIDTH]) }
    }

    fn read(&self, level: u32) {
        self.reading.lock().unwrap().fill(level.into());
    }
}

#[differentiable(order = 2, wrt(x))]
fn weighted_squares(x: &Array1<f64>, weights: &[f64; WIDTH]) -> f64 {
    let mut total = 0.0;
    for i in 0..WIDTH {
        total += x[i] * x[i] * weights[i];
    }
    total + x.dot(&aview1(weights))
}

/// Each reads the levels 1, 2 and 3 from the first sensor.
macro_rules! readers {
    ($($name:ident: $sensors:ty;)*) => {$(
        #[differentiable(order = 2, wrt(x))]
        fn $name(x: &Array1<f64>, sensors: $sensors) -> f64 {
            let mut total = 0.0;
            for level in 1..4 {
                sensors[0].read(level);
                let reading = sensors[0].reading.lock().unwrap();
                total += weighted_squares(x, &reading);
            }
            total
        }
    )*};
}

readers! {
    in_slice: &[Sensor];
    in_array: &Array1<Sensor>;
    in_view: ArrayView1<Sensor>;
}

#[test]
fn data_under_a_lock_is_saved_as_it_was_read() {
    let (x, sensors) = (Array1::ones(WIDTH), array![Sensor::new(), Sensor::new()]);
    assert_eq!(in_slice::grad(&x, &[Sensor::new()]), 18.0 * &x);
    assert_eq!(in_array::grad(&x, &sensors), 18.0 * &x);
    assert_eq!(in_view::grad(&x, sensors.view()), 18.0 * &x);
    assert_eq!(in_view::hvp(&x, sensors.view(), &x), 12.0 * &x);
    assert_eq!(in_array::jacobian(&x, &sensors).sum(), 18.0 * x.sum());
}

#[differentiable(wrt(x))]
fn in_cells(x: &Array1<f64>, cells: ArrayView1<RefCell<[f64; WIDTH]>>) -> f64 {
    let total = weighted_squares(x, &cells[0].borrow());
    cells[0].replace([0.0; WIDTH]);
    total
}

#[test]
fn a_view_may_be_of_cells() {
    let x = Array1::ones(WIDTH);
    assert_eq!(in_cells::grad(&x, aview1(&[RefCell::new([2.0; WIDTH])])), 6.0 * &x);
}

thread_local! {
    static DURING_SWEEP: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) };
}

#[differentiable(rule = |v: ArrayView1<f64>| (v[0], |seed: f64| {
    DURING_SWEEP.take().into_iter().for_each(|run| run());
    array![seed, 0.0]
}))]
fn first(v: ArrayView1<f64>) -> f64 {
    v[0]
}

#[differentiable]
fn corner(a: &Array2<f64>) -> f64 {
    first(a.column(1))
}

#[test]
fn a_sweep_may_start_another_but_not_itself() {
    let (a, gradient) = (Array2::ones((2, 2)), array![[0.0, 1.0], [0.0, 0.0]]);
    let back = Rc::new(corner::pullback(&a).1);
    for (inner, is_itself) in [(back.clone(), true), (Rc::new(corner::pullback(&a).1), false)] {
        DURING_SWEEP.set(Some(Box::new(move || assert_eq!(inner(2.0).sum(), 2.0))));
        if is_itself {
            assert!(panic_message(|| back(1.0)).contains("from inside its own sweep"));
        }
        assert_eq!(back(1.0), gradient);
    }
}
