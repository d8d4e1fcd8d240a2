//! What only forward mode and second order can get wrong: constants, zeros, failures, conjugates
//! and tangents that are too long.

use crate::support::{match_differences, weights};
use ndarray::prelude::*;
use ndarray::{Order, Slice, arr3, aview2, concatenate, linalg};
use num_complex::Complex64 as C;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn constant_operands(x: &[f64]) -> f64 {
    let a = Array::from_shape_vec((2, 3), x[..6].to_vec()).unwrap();
    let (w, square) = (weights(Ix2(2, 3)), weights(Ix2(2, 2)));
    let mut b = &w / (&a + 3.0) + &a / (&w + 2.0) + square.dot(&a);
    b *= &w;
    b.scaled_add(x[6], &w);
    b.scaled_add(0.5, &a);
    let mut c = a.clone();
    linalg::general_mat_mul(x[7], &square, &a, 0.0, &mut c);
    linalg::general_mat_mul(0.5, &square, &c, x[8], &mut b);
    // Its seed is zero.
    let unused = (a.cumprod(Axis(0)) * &a).dot(&b.t()).std_axis(Axis(0), 0.0);
    let picked = if x[0] > 5.0 { unused.product() } else { 0.0 };
    b.dot(&w.t()).sin().sum() + linalg::kron(&square, &b).sin().sum() + picked
}

#[differentiable(order = 2)]
fn complex_products(x: &[f64]) -> f64 {
    let a = Array2::from_shape_fn((2, 2), |(i, j)| C::new(x[2 * i + j], x[4 + 2 * i + j]));
    let b = Array2::from_shape_fn((2, 2), |(i, j)| C::new(x[8 + 2 * i + j], x[12 + 2 * i + j]));
    let (alpha, beta) = (C::new(x[16], x[17]), C::new(x[18], x[19]));
    let mut c = b.cumprod(Axis(0)) / (&a + C::new(3.0, 0.0));
    c.scaled_add(alpha, &a.product_axis(Axis(1)));
    linalg::general_mat_mul(alpha, &a, &b, beta, &mut c);
    (linalg::kron(&c, &a) / (x[20] + 3.0)).mapv(|z| (z.re - 2.0 * z.im).sin()).sum()
}

#[differentiable(order = 2)]
fn failures(x: &[f64]) -> f64 {
    let mut a = Array::from_shape_vec((4, 6).f(), x.to_vec()).unwrap();
    let mut s = a.get((9, usize::MAX)).copied().unwrap_or(x[0]);
    s *= a.slice(s![..0, ..]).mean().unwrap_or(x[1]);
    if let Ok(wrong) = a.to_shape(((5, 5), Order::F)) {
        s += wrong.sum();
    }
    if let Some(wrong) = a.broadcast((3, 3)) {
        s += wrong.sum();
    }
    if let Ok(wrong) = concatenate(Axis(0), &[a.view(), a.t()]) {
        s += wrong.sum();
    }
    if let Ok(wrong) = ArrayView2::from_shape((9, 9), x) {
        s += wrong.sum();
    }
    let _ = a.push_row(aview1(&x[..2]));
    (s * a.sum()).sin()
}

#[differentiable(order = 2)]
fn lengths(x: &[f64]) -> f64 {
    // Each of these leaves out the end of what it is made of.
    let a = ArrayView2::from_shape((3, 4), x).unwrap();
    let windows: Vec<_> = a.axis_windows_with_stride(Axis(1), 3, 1).into_iter().collect();
    let blocks: Vec<_> = a.exact_chunks((2, 3)).into_iter().collect();
    let mut chunks = a.axis_chunks_iter(Axis(1), 3);
    let head = chunks.next().unwrap().sum();
    let mut s = head * chunks.next().unwrap().sum() + windows[1].product() * blocks[0].sum();
    let mut grown = Array2::zeros((0, 3));
    for window in &windows {
        grown.push_row(window.row(1)).unwrap();
    }
    grown.push_column(aview1(&x[12..14])).unwrap();
    s += Array::range(x[14], x[14] + 3.5, 1.0 + 0.01 * x[15]).sin().sum();
    s + (grown * weights(Ix2(2, 4))).sin().sum()
}

#[differentiable(order = 2)]
fn moves(x: &[f64]) -> f64 {
    let mut a = arr3(&[[[x[0], x[1]], [x[2], x[3]]], [[x[4], x[5]], [x[6], x[7]]]]).into_dyn();
    a.reverse_axes();
    a.index_axis_inplace(Axis(1), 1);
    a.insert_axis_inplace(Axis(0));
    a.slice_axis_inplace(Axis(1), Slice::new(0, None, -1));
    let mut b = a.squeeze().into_dimensionality::<Ix2>().unwrap();
    let rows = [[x[8], x[9]], [x[10], x[11]]];
    let mut c = Array2::zeros((2, 2));
    aview2(&rows).t().assign_to(&mut c);
    for mut row in b.rows_mut() {
        row *= &c.diag();
    }
    let (mut top, bottom) = c.multi_slice_mut((s![0, ..], s![1, ..]));
    top *= &bottom;
    let flat = b.flatten_with_order(Order::F).into_owned().into_shape_clone((2, 2)).unwrap();
    let raw = c.t().as_slice_memory_order().unwrap()[1];
    (flat * weights(Ix2(2, 2)) + c).sin().sum() * arr0(raw).into_scalar()
}

#[differentiable(order = 2)]
fn loans(x: &[f64]) -> f64 {
    let mut a = Array1::from_vec(x.to_vec()).into_shape_with_order((4, 6)).unwrap();
    for mut chunk in a.axis_chunks_iter_mut(Axis(1), 4) {
        chunk[[1, 1]] *= x[0];
    }
    for mut block in a.exact_chunks_mut((3, 2)) {
        block[[2, 0]] *= x[1];
    }
    for mut column in a.axis_iter_mut(Axis(1)) {
        column[0] *= column[3];
    }
    for mut row in a.outer_iter_mut() {
        row[5] *= row[2];
    }
    for mut lane in a.lanes_mut(Axis(0)) {
        lane[2] *= lane[1];
    }
    a.diag_mut().mapv_inplace(f64::exp);
    a.index_axis_mut(Axis(1), 4).fill(x[2]);
    a.slice_axis_mut(Axis(0), Slice::from(3..)).mapv_inplace(f64::cos);
    *a.first_mut().unwrap() *= x[3];
    a.as_slice_memory_order_mut().unwrap()[7] *= x[4];
    let diagonal = a.to_shared().slice_axis_move(Axis(1), Slice::from(1..)).into_diag();
    diagonal.sin().sum() + (a.into_shared() * weights(Ix2(4, 6))).sin().sum()
}

/// An operator on floats reuses the operand that one on an array has saved.
#[differentiable(order = 2)]
fn shared_scalars(x: &[f64]) -> f64 {
    let (mut a, p, q, r) = (Array::from_vec(x[..3].to_vec()), x[3], x[4], x[5] + 2.0);
    let mut sum = (&a * p).sum() + x[6] * p + (q * &a).sum() + x[7] * q;
    a /= r;
    sum += x[8] / r;
    for i in 9..12 {
        sum += (&a * x[i]).sum() * x[i];
    }
    sum
}

match_differences!(
    shared_scalars,
    constant_operands,
    complex_products,
    failures,
    lengths,
    moves,
    loans
);

#[differentiable(order = 2)]
fn one_root(all: &Array1<f64>) -> f64 {
    (all.sqrt() * all.recip() + all.ln())[1]
}

#[differentiable(forward)]
fn singular(all: &Array1<f64>) -> Array1<f64> {
    all.sqrt() + 1.0 / all + all.slice(s![..1]).std(0.0) * all
}

#[test]
fn a_zero_meets_an_infinite_slope_as_zero() {
    let (point, direction) = (array![0.0, 1.0], array![0.0, 1.0]);
    assert_eq!(singular::jvp(&point, &direction).1, array![0.0, -0.5]);
    assert_eq!(one_root::hvp(&point, &direction), array![0.0, -0.25]);
}
