//! Each rule in every mode, over random shapes and layouts of arguments, seeds and tangents.

use crate::support::{Random, assert_slope};
use ndarray::linalg::Dot;
use ndarray::prelude::*;
use ndarray::{Order, Slice, Zip, concatenate, linalg, stack};
use pullback::prelude::*;

type Any = ArrayD<f64>;

/// Of two arguments, a seed, and a direction for each argument.
type Vjp = fn(&Any, &Any, Any) -> (Any, (Any, Any));
type Hvp = fn(&Any, &Any, &Any, &Any, &Any) -> (Any, Any);

/// The shapes of two arguments.
type Shapes = fn(&mut Random) -> [Vec<usize>; 2];

fn lengths(random: &mut Random, rank: usize, least: usize) -> Vec<usize> {
    (0..rank).map(|_| least + random.below(4 - least)).collect()
}

/// Of any rank, and perhaps empty.
fn any(random: &mut Random) -> [Vec<usize>; 2] {
    let rank = random.below(4);
    let shape = lengths(random, rank, 0);
    [shape.clone(), shape]
}

/// With at least two axes, each at least 2 long.
fn full(random: &mut Random) -> [Vec<usize>; 2] {
    let rank = 2 + random.below(2);
    let shape = lengths(random, rank, 2);
    [shape.clone(), shape]
}

fn shrunk(random: &mut Random, shape: &[usize]) -> Vec<usize> {
    let kept = &shape[random.below(shape.len() + 1) * random.below(2)..];
    kept.iter().map(|&length| if random.below(3) == 0 { 1 } else { length }).collect()
}

fn one_way(random: &mut Random) -> [Vec<usize>; 2] {
    let [shape, _] = any(random);
    [shape.clone(), shrunk(random, &shape)]
}

fn both_ways(random: &mut Random) -> [Vec<usize>; 2] {
    let [shape, _] = any(random);
    [shrunk(random, &shape), shrunk(random, &shape)]
}

fn matrices(random: &mut Random) -> [Vec<usize>; 2] {
    let sizes = lengths(random, 3, 0);
    [sizes[..2].to_vec(), sizes[1..].to_vec()]
}

/// Either may be a vector.
fn factors(random: &mut Random) -> [Vec<usize>; 2] {
    let [left, right] = matrices(random);
    [left[random.below(2)..].to_vec(), right[..1 + random.below(2)].to_vec()]
}

fn assert_rule(
    shapes: Shapes,
    f: fn(&Any, &Any) -> Any,
    vjp: Vjp,
    jvp: fn(&Any, &Any, &Any, &Any) -> (Any, Any),
    hvp: Hvp,
) {
    let (mut random, mut directions) = (Random(7), Random(11));
    for _ in 0..24 {
        let inputs = shapes(&mut random).map(|shape| random.array(&shape));
        let expected = f(&inputs[0], &inputs[1]);
        let seed = random.array(expected.shape());
        let (value, (first, second)) = vjp(&inputs[0], &inputs[1], seed.clone());
        assert_eq!(value.shape(), expected.shape());
        assert_eq!(value.is_standard_layout(), expected.is_standard_layout());
        assert!(Zip::from(&value).and(&expected).all(|a, b| approx::relative_eq!(
            a,
            b,
            epsilon = 1e-12
        )));

        let ([a, b], [da, db]) =
            (&inputs, &inputs.each_ref().map(|it| directions.array(it.shape())));
        let tangent = jvp(a, b, da, db).1;
        assert_eq!(tangent.shape(), expected.shape());
        let pulled = (&first * da).sum() + (&second * db).sum();
        approx::assert_relative_eq!(
            (tangent * &seed).sum(),
            pulled,
            epsilon = 1e-10,
            max_relative = 1e-10
        );

        let products = <[Any; 2]>::from(hvp(a, b, &seed, da, db));
        for (side, product) in products.iter().enumerate() {
            assert_eq!(product.shape(), inputs[side].shape());
            for (index, &found) in product.indexed_iter() {
                let along = |step: f64| {
                    // In place, since a rule may depend on the layout.
                    let [mut a, mut b] = inputs.clone();
                    a.scaled_add(step, da);
                    b.scaled_add(step, db);
                    <[Any; 2]>::from(vjp(&a, &b, seed.clone()).1)[side][&index]
                };
                assert_slope(found, along, || {
                    format!("the slope by {index:?} of argument {side} in {inputs:?}")
                });
            }
        }

        for (side, gradient) in [first, second].iter().enumerate() {
            assert_eq!(gradient.shape(), inputs[side].shape());
            for (index, &found) in gradient.indexed_iter() {
                let along = |step| {
                    let mut moved = inputs.clone();
                    moved[side][&index] += step;
                    (f(&moved[0], &moved[1]) * &seed).sum()
                };
                assert_slope(found, along, || {
                    format!("{index:?} of argument {side} in {inputs:?}")
                });
            }
        }
    }
}

macro_rules! rules {
    ($($name:ident, $shapes:ident: |$a:ident, $b:pat_param| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(order = 2)]
            fn program($a: &Any, $b: &Any) -> Any {
                $body
            }
            #[differentiable(order = 2, wrt(a, b))]
            fn weighted(a: &Any, b: &Any, seed: &Any) -> f64 {
                (program(a, b) * seed).sum()
            }
            assert_rule(
                $shapes,
                program,
                program::vjp,
                |a, b, da, db| program::jvp(a, b, (da, db)),
                |a, b, seed, da, db| weighted::hvp(a, b, seed, (da, db)),
            );
        }
    )*};
}

#[differentiable(order = 2)]
fn matrix(array: &Any) -> ArrayView2<'_, f64> {
    array.view().into_dimensionality().unwrap()
}

rules! {
    add, both_ways: |a, b| a + b;
    subtract, both_ways: |a, b| a.clone() - b;
    multiply, both_ways: |a, b| a * b;
    multiply_owned, both_ways: |a, b| a.view().to_owned() * b.view().to_owned();
    divide, both_ways: |a, b| a / b.clone();
    remainder, both_ways: |a, b| (a * 7.0) % b;
    with_numbers, any: |a, b| -(b.sum() / (a + 1.0)) * b.sum() - 2.0 * -a;
    assigning, one_way: |a, b| {
        let mut c = a.clone();
        c *= b;
        c += b;
        c /= &(b + 1.0);
        c -= b;
        c *= b.sum();
        c
    };
    writing, one_way: |a, b| {
        let (mut c, mut d) = (a.clone(), a.clone());
        c.assign(b);
        d.fill(b.sum());
        d.scaled_add(a.sum(), b);
        c * d
    };
    broadcast, one_way: |a, b| &b.broadcast(a.raw_dim()).unwrap() * a;
    dot, factors: |a, b| a.dot(b);
    dot_of_transposes, matrices: |a, b| matrix(b).t().dot(&matrix(a).t()).into_dyn();
    kron, matrices: |a, b| match a.is_empty() || b.is_empty() {
        true => a.clone(),
        false => linalg::kron(&matrix(a), &matrix(b)).into_dyn(),
    };
    general_product, matrices: |a, b| {
        let mut c = matrix(a).dot(&matrix(b));
        linalg::general_mat_mul(a.sum(), &matrix(a), &matrix(b), b.sum(), &mut c);
        c.into_dyn()
    };
    exponentials, any: |a, b| a.exp() + a.exp2() * a.exp_m1() + b.ln() * b.ln_1p() + a.log2() * b.log10();
    trigonometry, any: |a, b| a.sin() * b.cos() + a.tan() * b.asin() + a.acos() * b.atan() + a.to_degrees().to_radians();
    hyperbolics, any: |a, b| a.sinh() * b.cosh() + a.tanh() * b.asinh() + (a + 1.0).acosh() * b.atanh();
    powers, any: |a, b| a.sqrt() * b.cbrt() + a.recip() * b.pow2() + a.powi(-3) + a.powf(b.sum()) + a.log(b.sum() + 2.0);
    pieces, any: |a, b| (a - b).abs() + a.hypot(b.sum()) + a.abs_sub(0.5) + a.clamp(0.1 + b.sum() / 99.0, 0.6) + (a * 9.0).fract();
    steps, any: |a, b| (a * 9.0).floor() * b + a.ceil() + a.round() + a.trunc() + a.signum();
    totals, full: |a, b| arr0(a.product() * b.mean().unwrap() + a.var(1.0) * b.std(0.0)).into_dyn();
    sums_along, full: |a, b| a.sum_axis(Axis(1)) * b.mean_axis(Axis(1)).unwrap() + a.product_axis(Axis(1));
    moments_along, full: |a, b| a.var_axis(Axis(0), 1.0) * b.std_axis(Axis(0), 0.0);
    running, full: |a, b| (a.cumprod(Axis(1)) * b).diff(1, Axis(0));
    triangles, full: |a, b| a.triu(0) + b.tril(-1);
    select, full: |a, b| a.select(Axis(1), &[1, 0, 1]) * b.select(Axis(1), &[0, 0, 1]);
    slices, full: |a, b| &a.slice_axis(Axis(0), Slice::new(1, None, -1)) * &b.index_axis(Axis(0), 1);
    diagonal, full: |a, b| Array::from_diag(&(&a.diag() * &b.t().diag())).into_dyn();
    reshapes, any: |a, b| (&a.flatten() * &b.to_shape((b.len(), Order::F)).unwrap()).into_dyn();
    axes, full: |a, b| {
        let mut c = a.to_owned().reversed_axes().insert_axis(Axis(1));
        c.swap_axes(0, 2);
        c.invert_axis(Axis(0));
        c.collapse_axis(Axis(2), 1);
        c.remove_axis(Axis(1)) * b.sum()
    };
    joins, full: |a, b| concatenate![Axis(1), stack![Axis(0), *a, *b], stack![Axis(0), *b, *b]];
    append, full: |a, b| {
        let mut c = a.to_owned();
        c.append(Axis(1), b.view()).unwrap();
        c.push(Axis(1), b.index_axis(Axis(1), 0)).unwrap();
        c
    };
    mapv, any: |a, b| a.mapv(|v| v * v) * b.map(|v| v.sin());
    zip, one_way: |a, b| Zip::from(a).and_broadcast(b).map_collect(|a, b| a * b.exp());
    in_place, one_way: |a, b| {
        let mut c = a.clone().mapv_into(f64::sin);
        c.zip_mut_with(b, |c, b| *c *= b);
        c.map_inplace(|v| *v *= *v);
        c
    };
    along, full: |a, b| a.map_axis(Axis(0), |lane| lane[0] * lane[1]).as_standard_layout().into_owned()
        * b.fold_axis(Axis(0), 1.0, |so_far, v| so_far * v + 1.0);
    elements, any: |a, b| Array::from_iter(a.iter().zip(b).map(|(a, b)| a * b)).into_dyn();
}
