//! Arrays in fields, and views as parameters and results.

#![allow(mismatched_lifetime_syntaxes)] // A view's lifetime may be hidden.

use crate::support::match_differences;
use ndarray::prelude::*;
use ndarray::{DataMut, NdFloat};
use pullback::prelude::*;

#[derive(Differentiable, Clone)]
struct Model {
    w: Array2<f64>,
    b: Array1<f64>,
    labels: Array1<usize>,
    layers: Vec<Array1<f64>>,
}

#[differentiable(order = 2)]
impl Model {
    fn loss(&self, v: &Array1<f64>) -> f64 {
        let mut s = v.dot(&self.w.t()).dot(&self.b);
        for r in self.w.rows() {
            s += r.dot(v).sin();
        }
        for (r, &l) in self.w.outer_iter().zip(&self.labels) {
            s += r[l] * self.w.row(1)[l];
        }
        for e in self.b.iter() {
            s += e * e;
        }
        s + self.w.fold(0.0, |a, &e| a * 0.5 + e)
            + self.b.map(|e| e * s).sum()
            + self.w.as_slice().unwrap()[3]
            + self.labels.sum() as f64
            + self.w.shape()[0] as f64 * self.w.diag().sum()
            + self.w.mapv(f64::sin).mean().unwrap()
    }

    fn update(&mut self) {
        self.w.row_mut(0).assign(&self.layers[0]);
        for l in &mut self.layers {
            *l *= &self.w.row(1);
            l.mapv_inplace(f64::tanh);
        }
        for mut c in self.w.columns_mut() {
            c += &self.b;
        }
        self.b *= 2.0;
        self.w[[0, 0]] = self.layers[1].sum();
    }
}

#[differentiable(order = 2)]
fn fields(x: &[f64]) -> f64 {
    let mut m = Model {
        w: Array::from_shape_vec((2, 3), x[..6].to_vec()).unwrap(),
        b: arr1(&x[6..8]),
        labels: array![2, 0],
        layers: vec![arr1(&x[8..11]), arr1(&x[11..14])],
    };
    let v = Array1::from(x[14..17].to_vec());
    let k = m.clone();
    m.update();
    m.loss(&v) + k.loss(&m.layers[0])
}

#[differentiable(order = 2)]
fn scale(mut v: ArrayViewMut1<f64>, k: f64) {
    v *= k;
    v[0] = v[1] * v[0];
}

#[differentiable(order = 2)]
fn normalise(v: &mut ArrayViewMut2<f64>) {
    let t = v.sum();
    *v /= t * t + 1.0;
    scale(v.row_mut(0), t);
}

#[differentiable(order = 2)]
fn squash(v: &mut ArrayRef2<f64>) {
    v.mapv_inplace(|e| e.sin());
    *v += 1.0;
    normalise(&mut v.view_mut());
}

#[differentiable(order = 2)]
fn by_first_row<S: DataMut<Elem = f64>>(v: &mut ArrayBase<S, Ix2>) {
    let r = v.row(0).to_owned();
    *v *= &r;
    v[[1, 1]] *= v[[0, 1]];
}

#[differentiable(order = 2)]
fn top_mut(a: &mut Array2<f64>) -> ArrayViewMut2<f64> {
    a.slice_mut(s![..2, ..])
}

#[differentiable(order = 2)]
fn bottom(a: &Array2<f64>) -> ArrayView1<f64> {
    a.row(3)
}

#[differentiable(order = 2)]
fn energy<A: NdFloat, S: ndarray::Data<Elem = A>, D: Dimension>(v: &ArrayBase<S, D>) -> A {
    (v * v).sum() + v.iter().fold(A::zero(), |s, &e| s + e.sin())
}

#[differentiable(order = 2)]
fn mutable_parameters(x: &[f64]) -> f64 {
    let mut m = Array::from_shape_vec((4, 6), x.to_vec()).unwrap();
    scale(m.column_mut(2), x[0]);
    normalise(&mut m.slice_mut(s![1..3, ..;-2]));
    squash(&mut m);
    by_first_row(&mut m);
    by_first_row(&mut m.slice_mut(s![2.., 1..4]));
    let mut t = top_mut(&mut m);
    t *= x[3];
    squash(&mut top_mut(&mut m));
    energy(&m) + energy(&bottom(&m)) + energy(&m.view_mut())
}

match_differences!(fields, mutable_parameters);
