//! `Zip`, `mapv` and their kin, with closures of every sort.

use crate::support::{match_differences, weights};
use ndarray::prelude::*;
use ndarray::{FoldWhile, Zip};
use pullback::prelude::*;

#[differentiable(order = 2)]
fn zips(x: &[f64]) -> f64 {
    let a = Array::from_shape_vec((4, 3).f(), x[..12].to_vec()).unwrap();
    let b = Array::from_shape_vec((4, 3).f(), x[12..].to_vec()).unwrap();
    let mut c = Array2::<f64>::zeros((4, 3));
    let mut k = 0.0;
    azip!((c in &mut c, &a in &a, &b in &b) *c = a * b);
    azip!((index (i, j), c in &mut c, &a in &a) { *c += a * (i * 3 + j) as f64; });
    let d = Zip::from(&a).and(&b).map_collect(|a, b| {
        k = 0.5 * k + a * b;
        k
    });
    let e = Zip::indexed(&a).map_collect(|(i, j), a| a * (i + 2 * j) as f64);
    let mut t = Array1::zeros(4);
    Zip::from(&mut t).and(d.rows()).and(&x[..4]).for_each(|t, r, w| *t = r.sum() * w);
    c.zip_mut_with(&b.row(0), |c, &b| *c *= b);
    Zip::from(&e).and(&d).map_assign_into(c.view_mut(), |a, b| a.sin() * b);
    c.accumulate_axis_inplace(Axis(0), |&p, c| *c += p * *c);
    let m = a.t().mapv(|v| {
        k += v;
        k * v
    });
    let f = a.slice(s![..;2, ..]).fold(0.0, |s, v| 0.5 * s + v);
    (c * weights(Ix2(4, 3))).sum() + t.dot(&t) + m[[1, 2]] + f + k + d.t().as_slice().unwrap()[4]
}

#[differentiable(order = 2)]
fn masks_and_lists(x: &[f64]) -> f64 {
    let a = Array::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let mask = a.mapv(|v| v > 0.0);
    let n = mask.iter().filter(|&&m| m).count();
    let r = Zip::from(&a).and(&mask).map_collect(|&v, &m| if m { v.sqrt() } else { v * v });
    let (rows, cols) = a.dim();
    let mx = a.map_axis(Axis(1), |r| r.fold(f64::MIN, |a, &b| a.max(b))).insert_axis(Axis(1));
    let e = (&a - &mx).exp();
    let p = &e / &e.sum_axis(Axis(1)).insert_axis(Axis(1));
    let mut acc = Array1::<f64>::zeros(cols);
    for row in p.rows() {
        acc = acc + &row * row[0];
    }
    let sum = a.outer_iter().fold(Array1::zeros(a.shape()[1]), |s: Array1<f64>, r| s * 0.5 + r);
    let vs: Vec<Array1<f64>> = (0..rows).map(|i| &a.row(i) * x[i]).collect();
    let mut tot = Array1::zeros(cols);
    for v in &vs {
        tot += v;
    }
    let mut outs = vec![Array1::<f64>::zeros(cols); rows];
    for i in 0..rows {
        outs[i] = &vs[i] * &tot;
    }
    assert!(a.iter().all(|v| v.is_finite()));
    let finite = a.mapv(f64::is_finite);
    let r = Zip::from(&r).and(&finite).map_collect(|&v, &keeps| if keeps { v } else { 0.0 });
    assert_eq!(a.shape(), &[4, 6]);
    r.sum() / n as f64
        + acc.dot(&sum)
        + outs[2].sum()
        + (a.mapv(|v| (v > 0.1) as u8 as f64) * &a).sum()
        + a.mapv(|v| v as f32).mapv(f64::from).sum() * 0.0
}

#[differentiable(order = 2)]
fn apply(a: &Array1<f64>, f: impl Fn(f64) -> f64) -> Array1<f64> {
    a.mapv(&f) + a.mapv(|v| f(2.0 * v))
}

#[differentiable(order = 2)]
fn midpoint(y: &Array1<f64>, f: impl Fn(&Array1<f64>) -> Array1<f64>) -> Array1<f64> {
    let k = f(y);
    y + &(f(&(y + &(&k * 0.5))) * 0.1)
}

#[differentiable(order = 2)]
fn over_rows(a: &Array2<f64>, f: impl Fn(ArrayView1<f64>) -> f64) -> f64 {
    a.rows().into_iter().map(|r| f(r)).sum()
}

#[differentiable(order = 2)]
fn make(x: &[f64]) -> Array1<f64> {
    arr1(x)
}

#[differentiable(order = 2)]
fn passed_closures(x: &[f64]) -> f64 {
    let a = arr1(&x[..3]);
    let m = ArrayView2::from_shape((3, 3), &x[3..12]).unwrap();
    let k = x[12];
    let act = |v: f64| (k * v).tanh();
    let h = make(&x[13..18]);
    let mut t = 0.0;
    h.for_each(|v| t += v * k);
    let ws: f64 = a.windows(2).into_iter().map(|w| w[0] * w[1]).sum();
    apply(&a, |v| v.sin() * k).sum()
        + midpoint(&a, |y| m.dot(y).mapv(act)).sum()
        + over_rows(&m.to_owned(), |r| r.dot(&a).sin())
        + t
        + ws
        + make(x).mapv(act).sum()
        + h.iter()
            .zip(a.iter().map(|v| v * 2.0).filter(|v| *v > -5.0))
            .map(|(a, b)| a * b)
            .sum::<f64>()
}

#[derive(Differentiable)]
struct Fields {
    grid: Array2<f64>,
    line: Array1<f64>,
}

#[differentiable(order = 2)]
fn windows_of_fields(x: &[f64]) -> f64 {
    let grid = Array2::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let all = Fields { line: grid.column(1).to_owned(), grid };
    let mut next = Array2::zeros((2, 4));
    Zip::from(&mut next).and(all.grid.windows((3, 3))).for_each(|n, w| *n = w[[0, 1]] * w[[2, 2]]);
    let mut total: f64 = all.grid.windows([2, 2]).into_iter().map(|w| w[[0, 1]] * w.sum()).sum();
    for w in next.windows((1, 2)) {
        total += w[(0, 0)] * w[(0, 1)].sin();
    }
    Zip::from(all.line.windows(2)).fold(total, |total, w| total * w[0] + w[1])
}

#[differentiable(order = 2)]
fn squares_into(scratch: &mut Array1<f64>, x: &[f64]) -> f64 {
    scratch.zip_mut_with(&aview1(x), |square, v| *square += v * v);
    scratch.dot(scratch) + scratch.mapv(|v| v * aview1(x).dot(scratch)).sum()
}

#[differentiable(order = 2)]
fn temporary_scratch(x: &[f64]) -> f64 {
    squares_into(&mut Array1::zeros(24), x) + squares_into(&mut weights(Ix1(3)), &x[..3])
}

#[differentiable(order = 2)]
fn below(total: f64, limit: f64) -> FoldWhile<f64> {
    if total < limit { FoldWhile::Continue(total) } else { FoldWhile::Done(total.sqrt()) }
}

#[differentiable(order = 2)]
fn early_ends(x: &[f64]) -> f64 {
    use FoldWhile::{Continue, Done};
    let mut a = Array::from_shape_vec((4, 3).f(), x[..12].to_vec()).unwrap();
    let b = Array::from_shape_vec((4, 3).f(), x[12..].to_vec()).unwrap();
    let stopped = Zip::from(&mut a).and(&b).fold_while(0.0, |total, a, b| {
        *a *= b + total;
        below(total + b * b, 2.0)
    });
    assert!(stopped.is_done());
    let by_rows = Zip::indexed(a.rows()).fold_while(vec![x[0]], |mut all, at, row| {
        if at == 3 {
            return Done(all);
        }
        all.push(all[at] * row.sum());
        Continue(all)
    });
    let whole = match Zip::from(&a).fold_while(1.0, |total, a| below(total + a * a, 1e9)) {
        Continue(total) => total,
        Done(_) => 0.0,
    };
    stopped.into_inner() * by_rows.into_inner()[3] + whole
}

match_differences!(
    early_ends,
    windows_of_fields,
    temporary_scratch,
    zips,
    masks_and_lists,
    passed_closures
);
