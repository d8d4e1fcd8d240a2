//! Closures run in ndarray's own order, and a user's namesakes are left alone.

use crate::support::{Random, match_differences};
use ndarray::Zip;
use ndarray::prelude::*;
use pullback::prelude::*;

fn noted(log: &mut Vec<f64>, value: f64) {
    log.push(value);
}

#[differentiable(wrt(a, b))]
fn visits(a: &ArrayD<f64>, b: &ArrayD<f64>, log: &mut Vec<f64>) -> f64 {
    let mut seen = |value: f64| {
        noted(log, stop_gradient(value));
        value * value
    };
    let mut mapped = a.mapv(&mut seen);
    mapped.slice_axis_mut(Axis(0), (..).into()).mapv_inplace(&mut seen);
    let folded = b.fold(0.0, |sum, &v| sum + seen(v));
    let zipped = Zip::from(a).and(b).map_collect(|a, b| seen(a + b));
    let indexed = Zip::indexed(&b.flatten()).fold(0.0, |sum, at, b| sum + seen(b + at as f64));
    let made = Array::from_shape_fn(a.raw_dim().f(), |at| seen(a[&at]));
    let all =
        [mapped, zipped, made].map(|it| it.as_slice_memory_order().unwrap().to_vec()).concat();
    folded + indexed + all.iter().map(|&v| seen(v)).sum::<f64>()
}

#[test]
fn closures_see_the_elements_in_the_same_order_in_any_layout() {
    let mut random = Random(11);
    for _ in 0..200 {
        let shape = Vec::from_iter((0..1 + random.below(3)).map(|_| 1 + random.below(3)));
        let (a, b, [mut plain, mut twin]) =
            (random.array(&shape), random.array(&shape), [vec![], vec![]]);
        assert_eq!(visits::value_and_grad(&a, &b, &mut twin).0, visits(&a, &b, &mut plain));
        assert_eq!(twin, plain);
    }
}

#[derive(Differentiable)]
struct Table {
    cells: Vec<f64>,
    shape: f64,
}

#[differentiable(order = 2)]
impl Table {
    fn rows(&self) -> usize {
        self.cells.len() / 2
    }

    fn row(&self, at: usize) -> Vec<f64> {
        vec![self.cells[2 * at + 1], -self.cells[2 * at]]
    }

    fn t(&self) -> f64 {
        self.cells[0] * self.cells[3]
    }

    fn shape(&self) -> f64 {
        self.shape.exp()
    }

    fn view(&self) -> &[f64] {
        &self.cells[1..]
    }
}

#[differentiable(order = 2)]
fn stack(a: f64, b: f64) -> f64 {
    a * b.sin()
}

#[differentiable(order = 2)]
fn namesakes(x: &[f64]) -> f64 {
    let table = Table { cells: x[1..].to_vec(), shape: x[0] };
    stack(table.row(table.rows() - 1)[1], table.t()) * table.shape() + table.view()[0]
}

match_differences!(namesakes);
