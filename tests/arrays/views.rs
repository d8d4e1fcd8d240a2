//! Elements, views and parts, read and written.

use crate::support::{match_differences, weights};
use ndarray::prelude::*;
use ndarray::{MeshIndex, Order, Slice, linalg, meshgrid, stack};
use num_complex::Complex64 as C;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn indices(x: &[f64]) -> f64 {
    let a = Array2::from_shape_vec((4, 6).f(), x.to_vec()).unwrap();
    let mut b = a.t().to_owned();
    let d = a.clone().into_dyn();
    b[(1, 2)] *= a[[3, 5]];
    b[Ix2(0, 1)] = d[[2, 2]] * d[IxDyn(&[1, 3])];
    let at = [2, 1];
    b[at] += d[&[0usize, 4][..]];
    *b.get_mut((3, 3)).unwrap() *= *a.first().unwrap() + a.last().unwrap();
    b.swap([0, 0], [5, 3]);
    b.swap([1, 1], [1, 1]);
    if let Some(v) = b.last_mut() {
        *v = v.sin();
    }
    (b * weights(Ix2(6, 4))).mapv(f64::sin).sum()
}

#[differentiable(order = 2)]
fn iterators(x: &[f64]) -> f64 {
    let a = ArrayView2::from_shape((4, 6), x).unwrap();
    let c = a.column(2);
    let mut s = 0.0;
    for v in c.iter() {
        s += v * v;
    }
    for (v, w) in a.t().iter().zip(x) {
        s += v * w;
    }
    for ((i, j), v) in a.slice(s![1.., ..;2]).indexed_iter() {
        s += v.sin() * (i + 2 * j) as f64;
    }
    for i in 0..c.len() {
        s += c[i] * x[i];
    }
    let mut b = a.to_owned();
    for v in b.column_mut(1) {
        *v *= s;
    }
    for ((i, _), v) in b.indexed_iter_mut() {
        *v += i as f64 * *v;
    }
    for v in &b {
        s += v.cos();
    }
    for v in b.iter_mut() {
        *v = *v * *v;
    }
    s + b.into_iter().enumerate().map(|(i, v)| v * i as f64).sum::<f64>()
        + c.iter().rev().zip(x).map(|(a, b)| a * b).sum::<f64>()
}

#[differentiable(order = 2)]
fn parts(x: &[f64]) -> f64 {
    let a = Array3::from_shape_vec((2, 3, 4), x.to_vec()).unwrap();
    let mut s = 0.0;
    for (k, w) in a.windows((1, 2, 3)).into_iter().enumerate() {
        s += (w.sum() * k as f64).sin();
    }
    for (k, w) in a.axis_chunks_iter(Axis(2), 3).enumerate() {
        s += w.mapv(f64::exp).sum() * (k + 1) as f64;
    }
    for (k, w) in a.lanes(Axis(1)).into_iter().enumerate() {
        s += w[1] * w[2] * k as f64;
    }
    for w in a.axis_windows(Axis(1), 2) {
        s = s.sin() + w.product();
    }
    for w in a.windows_with_stride((1, 2, 2), (1, 1, 2)) {
        s = s.sin() + w[[0, 1, 0]];
    }
    for (k, m) in a.axis_iter(Axis(2)).rev().enumerate().skip(1) {
        s += m.dot(&m.t())[[0, 1]] * k as f64;
    }
    let mut it = a.outer_iter();
    let first = it.next().unwrap();
    for m in it {
        s += (&m * &first).sum();
    }
    let cols: Vec<_> = first.columns().into_iter().collect();
    s + cols[1].dot(&cols[3])
        + a.rows().into_iter().map(|r| r[0] * r[3]).fold(0.0, |a, b| 0.5 * a + b)
}

#[differentiable(order = 2)]
fn reshapes(x: &[f64]) -> f64 {
    let a = Array::from_shape_vec((2, 3, 4), x.to_vec()).unwrap();
    let w = weights(Ix2(4, 6));
    let p = a.view().permuted_axes([2, 0, 1]);
    let mut s = (&p.to_shape((4, 6)).unwrap().to_owned() * &w).sum();
    s += (a.to_shape(((4, 6), Order::ColumnMajor)).unwrap().mapv(f64::sin) * &w).sum();
    s += (a.clone().reversed_axes().into_shape_with_order(((4, 6), Order::F)).unwrap().exp() * &w)
        .sum();
    let mut b = a.clone();
    b.view_mut().into_shape_with_order((4, 6)).unwrap().row_mut(1).fill(s);
    b.permute_axes([1, 2, 0]);
    b.slice_collapse(s![1.., ..;2, ..]);
    b.invert_axis(Axis(1));
    let (raw, _) = a.t().to_owned().into_raw_vec_and_offset();
    let mut c = a.clone();
    c.as_slice_mut().unwrap()[5] *= raw[7];
    let d = c
        .into_dyn()
        .into_dimensionality::<Ix3>()
        .unwrap()
        .index_axis_move(Axis(0), 0)
        .insert_axis(Axis(1))
        .remove_axis(Axis(1));
    s + (b.flatten().dot(&weights(Ix1(8))))
        + d.into_flat().to_vec()[5].powi(2)
        + a.t().as_standard_layout().iter().step_by(5).sum::<f64>()
}

#[differentiable(order = 2)]
fn pick<'a>(a: ArrayView1<'a, f64>, b: ArrayView1<'a, f64>) -> ArrayView1<'a, f64> {
    if a[0] > b[0] { a } else { b }
}

#[differentiable(order = 2)]
fn halves(v: ArrayView1<f64>) -> f64 {
    if v.len() == 1 {
        v[0]
    } else {
        let (l, r) = v.split_at(Axis(0), v.len() / 2);
        (halves(l) * halves(r)).sin() + halves(l)
    }
}

#[differentiable(order = 2)]
fn chosen_views(x: &[f64]) -> f64 {
    let mut a = Array::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let v = if x[0] > 0.0 { a.row(0) } else { a.row(1) };
    let mut s = v.dot(&pick(a.row(2), a.row(3)));
    let mut rest = a.view();
    while rest.nrows() > 1 {
        s += rest.row(0).dot(&rest.row(1));
        rest = rest.slice_move(s![1.., ..]);
    }
    let mut m = if x[1] > 0.0 { a.column_mut(0) } else { a.column_mut(5) };
    m *= s;
    for i in 1..4 {
        let prev = a.row(i - 1).to_owned();
        a.row_mut(i).scaled_add(x[i], &prev);
        if i == 2 {
            break;
        }
    }
    let (mut l, mut r) = a.view_mut().split_at(Axis(1), 3);
    l += &r;
    r *= &l;
    let best = a.outer_iter().max_by(|p, q| p.sum().total_cmp(&q.sum())).unwrap();
    halves(a.column(1))
        + best.dot(&best).sin()
        + a.windows((2, 2)).into_iter().map(|w| w.product().sin()).sum::<f64>()
}

#[differentiable(order = 2)]
fn constructors(x: &[f64]) -> f64 {
    let l = Array::linspace(x[0], x[1], 5);
    let e = Array2::from_diag_elem(2, x[2]);
    let m: Array2<f64> = vec![[x[3], x[4]], [x[5], x[6]]].into();
    let t = array![[[x[7], 1.0], [2.0, x[8]]], [[x[9], x[10]], [0.0, x[11]]]];
    let k = linalg::kron(&m, &e);
    let mut c = m.clone();
    linalg::general_mat_mul(x[12], &m, &t.index_axis(Axis(0), 1), x[13], &mut c);
    let mut y = arr1(&x[14..16]);
    linalg::general_mat_vec_mul(1.5, &c, &aview1(&x[16..18]), 0.5, &mut y);
    let st = stack![Axis(1), y, m.row(0)];
    let mut buf = x[18..].to_vec();
    {
        let mut v = ArrayViewMut2::from_shape((2, 3), &mut buf).unwrap();
        v.column_mut(1).assign(&y);
        v *= x[0];
    }
    ArrayViewMut1::from(&mut buf[..]).mapv_inplace(|v| v * v);
    let f = Array3::from_shape_fn((2, 2, 3).f(), |(i, j, k)| buf[i + j + k] * k as f64);
    let z = Array2::<f64>::zeros((y.len(), m.ncols())) + arr0(x[1]);
    let c2 = x.iter().map(|v| v * v).collect::<Array1<f64>>();
    l.exp().sum()
        + k.dot(&k).sum()
        + st.sin().sum()
        + f.sin().sum()
        + z.exp().sum()
        + c2[3]
        + ArrayD::from_elem(IxDyn(&[2, 1, 2, 1, 2, 1, 2]), x[3]).sum_axis(Axis(6)).sin().sum()
}

#[differentiable(order = 2)]
fn complex_elements(x: &[f64]) -> f64 {
    let z = Array2::from_shape_fn((2, 3), |(i, j)| C::new(x[3 * i + j], x[6 + 3 * i + j]));
    let w = Array1::from_shape_fn(3, |i| C::new(x[12 + i], x[15 + i]));
    let mut p = &z * &w + C::new(x[18], 1.0);
    p /= &(&w + C::new(3.0, 0.0));
    let q = -p.dot(&z.t()) * x[19];
    q.sum_axis(Axis(0)).mapv(|v| v.norm_sqr()).sum() + z.dot(&w).product().re + p.mean().unwrap().im
}

#[differentiable(order = 2)]
fn items_of_temporary_views(x: &[f64]) -> f64 {
    let a = Array2::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let (pivot, _) = a.column(1).iter().enumerate().max_by(|p, q| p.1.total_cmp(q.1)).unwrap();
    let least = *a.row(pivot).iter().min_by(|p, q| p.total_cmp(q)).unwrap();
    least * a.t().iter().last().unwrap() + a.dot(&a.t()).diag().iter().product::<f64>()
}

#[differentiable(order = 2)]
fn copies_of_sliced_arrays(x: &[f64]) -> f64 {
    let mut a = Array2::from_shape_vec((4, 6).f(), x.to_vec()).unwrap();
    let strided = a.clone().slice_move(s![.., ..;2]);
    let reshaped = strided.to_owned().into_shape_with_order((2, 6)).unwrap();
    a.invert_axis(Axis(1));
    a.slice_collapse(s![.., 1..4]);
    let (raw, _) = a.to_owned().into_raw_vec_and_offset();
    let mut copy = Array2::from_elem((1, 1), x[0]);
    copy.clone_from(&reshaped);
    (copy.sin() * weights(Ix2(2, 6))).sum() + raw[1] * raw[raw.len() - 2]
}

#[differentiable(order = 2)]
fn each_axis(x: &[f64]) -> f64 {
    let mut a = Array2::from_shape_vec((4, 6).f(), x.to_vec()).unwrap();
    let (b, mut calls) = (a.mapv(f64::sin), 0);
    // The strides are the array's, whatever those of its adjoint are.
    let corner = b.slice_each_axis(|it| {
        calls += 1;
        Slice::new(calls, None, if it.stride == 1 { -1 } else { 2 })
    });
    let mut target = a.slice_each_axis_mut(|it| Slice::from(..corner.len_of(it.axis)));
    target *= &corner;
    (a * weights(Ix2(4, 6))).sum() * calls as f64
}

#[differentiable(order = 2)]
fn row_of(a: &Array2<f64>, at: usize) -> &[f64] {
    a.row(at).to_slice().unwrap()
}

#[differentiable(order = 2)]
fn slices_of_views(x: &[f64]) -> f64 {
    let a = Array2::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let strided = a.column(1).to_slice().map_or(x[0], |it| it[1]);
    row_of(&a, 2)[3] * a.t().to_slice_memory_order().unwrap()[7] * strided
}

#[differentiable(order = 2)]
fn grids(x: &[f64]) -> f64 {
    let (u, v, w) = (arr1(&x[..2]), arr1(&x[2..5]), arr1(&x[5..9]));
    let (uu, vv) = meshgrid((&u, &v), MeshIndex::XY);
    let back = w.slice(s![..;-1]);
    let fixed = weights(Ix1(1));
    let (a, _, c) = ndarray::meshgrid((&v, &fixed, &back), MeshIndex::IJ);
    (uu.mapv(f64::sin) * vv * weights(Ix2(3, 2))).sum() + (&a * &c * weights(Ix3(3, 1, 4))).sum()
}

/// A part's adjoint is cut by arithmetic on strides, which may be negative, or cover no element.
#[differentiable(order = 2)]
fn parts_of_odd_layouts(x: &[f64]) -> f64 {
    let a = Array::from_shape_vec((4, 6), x.to_vec()).unwrap();
    let mut total = 0.0;
    for w in a.slice(s![..;-1, ..;-2]).windows((2, 2)) {
        total = 0.9 * total + w[[0, 1]] * w[[1, 0]] + w.row(1).dot(&w.column(0));
    }
    for chunk in a.slice(s![.., ..;-1]).axis_chunks_iter(Axis(1), 4) {
        total = 0.9 * total + (&chunk * &weights(chunk.raw_dim())).sum().powi(2);
    }
    for column in a.t().slice(s![1..;-2, ..]).columns() {
        total = 0.9 * total + column[0] * column.sum();
    }
    for row in a.slice(s![.., 2..2]).rows() {
        total += row.sum();
    }
    for lane in a.slice(s![1, 2]).rows() {
        total *= lane[0];
    }
    for w in a.t().windows((6, 2)) {
        total += w[[5, 1]] * w[[2, 0]];
    }
    total
}

match_differences!(
    parts_of_odd_layouts,
    each_axis,
    slices_of_views,
    grids,
    items_of_temporary_views,
    copies_of_sliced_arrays,
    indices,
    iterators,
    parts,
    reshapes,
    chosen_views,
    constructors,
    complex_elements
);
