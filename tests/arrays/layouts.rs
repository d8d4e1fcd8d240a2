//! In any layout, closures run in ndarray's order and results have ndarray's strides.

use crate::support::{Random, assert_slope, weights};
use ndarray::linalg::kron;
use ndarray::prelude::*;
use ndarray::{Order, Slice, Zip, concatenate};
use pullback::prelude::*;
use std::cell::RefCell;

thread_local!(static SEEN: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });

fn note(value: f64) {
    SEEN.with_borrow_mut(|seen| seen.push(value));
}

#[differentiable(forward)]
fn seen(value: f64) -> f64 {
    note(stop_gradient(value));
    value.sin()
}

type Value = ArrayD<f64>;
type Pair = (Value, Value);

/// The value, the strides that say something, and the order of events.
fn observed(value: Value) -> (Vec<isize>, Value, Vec<f64>) {
    (if value.is_empty() { Vec::new() } else { value.strides().to_vec() }, value, SEEN.take())
}

fn compare(
    f: fn(Value, Value) -> Value,
    vjp: fn(Value, Value, Value) -> (Value, Pair),
    jvp: fn(Value, Value, Pair) -> Pair,
) {
    let mut random = Random(5);
    for _ in 0..300 {
        let shape = Vec::from_iter((0..2 + random.below(3)).map(|_| 1 + random.below(3)));
        // Every other pair is column-major, which few random layouts are.
        let is_column_major = random.below(2) == 0;
        let mut array = |shape: &[usize]| match random.array(shape) {
            any if is_column_major => any.t().as_standard_layout().into_owned().reversed_axes(),
            any => any,
        };
        let [a, b, da, db] = [(); 4].map(|()| array(&shape));
        let plain = observed(f(a.clone(), b.clone()));
        let seed = random.array(plain.1.shape());
        let (value, gradient) = vjp(a.clone(), b.clone(), seed.clone());
        let context = || format!("{shape:?} by {:?} and {:?}", a.strides(), b.strides());
        assert_eq!(observed(value), plain, "in reverse mode, for {}", context());
        let (value, tangent) = jvp(a.clone(), b.clone(), (da.clone(), db.clone()));
        assert_eq!(observed(value), plain, "in forward mode, for {}", context());
        let along = |step: f64| {
            let (mut a, mut b) = (a.clone(), b.clone());
            a.scaled_add(step, &da);
            b.scaled_add(step, &db);
            (f(a, b) * &seed).sum()
        };
        assert_slope((gradient.0 * &da).sum() + (gradient.1 * &db).sum(), along, context);
        assert_slope((tangent * &seed).sum(), along, context);
        SEEN.take();
    }
}

/// Defines functions of two arrays of one shape, and compares each with its derivatives.
macro_rules! same_in_any_layout {
    (|$a:ident, $b:ident| $($name:ident $body:block)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(forward)]
            #[allow(unused_mut)]
            fn f(mut $a: ArrayD<f64>, mut $b: ArrayD<f64>) -> ArrayD<f64> $body
            compare(f, f::vjp, f::jvp);
        }
    )*};
}

#[differentiable(forward)]
fn square_memory(array: &mut ArrayViewMutD<f64>) {
    if let Some(all) = array.as_slice_memory_order_mut() {
        all[0] *= all[all.len() - 1];
    }
}

same_in_any_layout! { |a, b|
    maps_keep_every_stride {
        (a.mapv(seen) * b.sin()).cos() * b.mapv_into_any(|v| seen(v))
    }
    conversions_work_in_place_if_they_can {
        let narrow: ArrayD<(f64, f64)> = a.clone().mapv_into_any(|v| (seen(v), v));
        let same: ArrayD<f64> = a.view_mut().mapv_into_any(|v| seen(v));
        b.mapv_into_any(|v| seen(v)) * narrow.mapv(|it| it.0) * same * a
    }
    updates {
        a.zip_mut_with(&b, |a, b| *a = seen(*a * b));
        a.zip_mut_with(&b.index_axis(Axis(0), 0), |a, b| *a += seen(*b));
        a.zip_mut_with(&arr0(b.sum()), |a, b| *a = seen(*a) * b);
        let copy = a.clone();
        a.zip_mut_with(&copy, |a, b| *a += seen(*b));
        a
    }
    folds_and_accumulations_along_axes {
        let mut weight = 0.0;
        for axis in 0..a.ndim() {
            a.accumulate_axis_inplace(Axis(axis), |before, here| {
                weight += 0.01;
                *here += weight * seen(*before);
            });
        }
        a.fold_axis(Axis(1), b.sum(), |sum, v| sum * seen(*v))
    }
    maps_of_lanes {
        let last = Axis(a.ndim() - 1);
        let written = b.map_axis_mut(last, |mut lane| {
            lane[0] = seen(lane.sum());
            lane[0]
        });
        a.map_axis(last, |lane| seen(lane.sum())) * written * b.sum()
    }
    maps_of_empty_lanes {
        let (none, scale) = (a.slice_axis(Axis(0), Slice::from(..0)), b.sum());
        none.map_axis(Axis(0), |lane| lane.sum() + scale)
    }
    zips_of_parts {
        let mut count = 0.0;
        Zip::from(a.rows_mut()).and(b.rows()).for_each(|mut a, b| {
            count += 0.1;
            a[0] *= seen(b.sum() + count);
        });
        let mut size = a.raw_dim();
        size[0] = 1;
        size[1] = 1;
        Zip::from(a.windows(size.clone())).and(b.windows(size)).map_collect(|a, b| seen(a.sum() * b.sum()))
    }
    zips_of_six {
        let plain = weights(a.raw_dim());
        let total = Zip::from(&a).and(&plain).and(&b).and(&plain).and(&a).and(&b)
            .fold(0.0, |sum, a, u, b, v, _, _| sum + seen(a * u + b * v));
        Zip::from(&a).and_broadcast(b.index_axis(Axis(0), 0)).map_collect(|a, b| seen(a * b) * total)
    }
    memory_of_mutable_views {
        if let Some(all) = a.as_slice_memory_order_mut() {
            all[0] *= all[all.len() / 2];
        }
        for mut lane in b.lanes_mut(Axis(0)) {
            if let Some(all) = lane.as_slice_mut() {
                all[0] *= all[all.len() - 1];
            }
        }
        square_memory(&mut a.index_axis_mut(Axis(1), 0));
        let count = b.len();
        if b.t().is_standard_layout() {
            let mut list = b.view_mut().into_shape_with_order((count, Order::ColumnMajor)).unwrap();
            list[count / 2] *= list[0];
        }
        a * b
    }
    axes_permuted_in_place {
        let count = a.ndim();
        a.permute_axes(Vec::from_iter((0..count).map(|axis| (axis + count - 1) % count)));
        a * b.sum()
    }
    triangles {
        let (a, b) = (a.as_standard_layout(), b.as_standard_layout());
        (a.triu(0) * b.tril(1)).reversed_axes()
    }
    broadcast_operands {
        let column = b.slice_axis(Axis(1), Slice::from(..1));
        concatenate![Axis(0), &a * &column, a / 2.0]
    }
    products {
        let (rows, count) = (a.len_of(Axis(0)), a.len());
        let a = a.to_shape((rows, count / rows)).unwrap();
        let b = b.to_shape(((count / rows, rows), Order::ColumnMajor)).unwrap();
        let all = (&a * &b.t()).sum();
        // Whole numbers, which no order of summing rounds.
        let (left, right) = (a.t().mapv(f64::floor) * a.t().floor(), b.t().mapv(f64::floor));
        (left.dot(&right) + all).into_dyn()
    }
    kronecker_products {
        let (a, b) = (a.flatten().insert_axis(Axis(0)), b.rows().into_iter().next().unwrap());
        kron(&a, &b.insert_axis(Axis(1))).into_dyn()
    }
}
