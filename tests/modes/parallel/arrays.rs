//! ndarray's parallel methods, each on twelve floats.

use super::chains::score;
use super::linger;
use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, Axis, Zip, s};
use pullback::prelude::*;

match_differences! { zipped, collected, in_place, by_axis, by_rows, folded, elements }

#[differentiable(order = 2)]
fn table(x: &[f64]) -> Array2<f64> {
    Array2::from_shape_fn((4, 3), |(i, j)| x[3 * i + j])
}

#[differentiable(order = 2)]
fn rating(all: &Array2<f64>) -> f64 {
    score(&all.iter().copied().collect::<Vec<f64>>())
}

#[differentiable(order = 2)]
fn zipped(x: &[f64]) -> f64 {
    let (u, mut next) = (table(x), Array2::<f64>::zeros((4, 3)));
    Zip::indexed(&mut next).and(&u).par_for_each(|(i, j), cell, &here| {
        linger();
        *cell = here * u[[(i + 1) % 4, j]];
    });
    Zip::from(next.slice_mut(s![1.., ..]))
        .and(u.slice(s![..3, ..]))
        .par_for_each(|a, b| *a *= b * x[0]);
    par_azip!((a in &mut next, &b in &u) *a += b.exp());
    rating(&next)
}

#[differentiable(order = 2)]
fn collected(x: &[f64]) -> f64 {
    let u = table(x);
    let turned = Zip::indexed(u.t()).par_map_collect(|(i, j), v| v * x[i] + j as f64);
    let mut out = Array2::<f64>::zeros((3, 4));
    Zip::from(&turned).and(u.t()).par_map_assign_into(&mut out, |a, b| a * b);
    let windows = Zip::from(u.windows((2, 2))).par_map_collect(|it| it[[0, 0]] * it[[1, 1]]);
    rating(&out) + rating(&windows)
}

#[differentiable(order = 2)]
fn in_place(x: &[f64]) -> f64 {
    let mut u = table(x);
    u.par_mapv_inplace(f64::exp);
    u.column_mut(1).par_map_inplace(|v| *v *= x[2]);
    u.par_iter_mut().for_each(|v| *v = v.sin());
    rating(&u)
}

#[differentiable(order = 2)]
fn by_axis(x: &[f64]) -> f64 {
    let (u, mut next) = (table(x), table(x));
    next.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(i, mut row)| {
        linger();
        for j in 0..3 {
            row[j] *= u[[(i + 1) % 4, j]];
        }
    });
    next.axis_iter_mut(Axis(1)).into_par_iter().zip(u.axis_iter(Axis(1))).for_each(|(mut a, b)| {
        let factor = b.dot(&b);
        a.mapv_inplace(|v| v * factor);
    });
    let sums: Vec<f64> = next.outer_iter().into_par_iter().map(|row| row.sum()).collect();
    score(&sums)
}

#[differentiable(order = 2)]
fn by_rows(x: &[f64]) -> f64 {
    let (u, mut next, mut norms) = (table(x), table(x), Array1::<f64>::zeros(4));
    Zip::from(&mut norms).and(u.rows()).par_for_each(|norm, row| *norm = row.dot(&row));
    Zip::from(next.rows_mut()).and(&norms).par_for_each(|mut row, norm| {
        linger();
        row[1] *= norm;
    });
    rating(&next)
}

#[differentiable(order = 2)]
fn folded(x: &[f64]) -> f64 {
    let u = table(x);
    Zip::from(&u).and(&u).par_fold(|| 0.0, |sum, a, b| sum + a * b.sin(), |a, b| a + b)
}

#[differentiable(order = 2)]
fn elements(x: &[f64]) -> f64 {
    let (u, mut next) = (table(x), table(x));
    Zip::from(&mut next).and(&u).into_par_iter().for_each(|(a, b)| *a *= b.cos());
    let both: f64 = Zip::from(&next).and(&u).into_par_iter().map(|(a, b)| a * b).sum();
    both * next.par_iter().map(|v| v * v).sum::<f64>()
}
