//! Tuples, arrays, slices and `Vec`, as inputs, outputs and locals.

use pullback::prelude::*;

#[test]
fn a_tuple_has_a_unit_for_each_integer() {
    #[differentiable]
    fn f(t: (f64, usize, (f32, f64))) -> f64 {
        t.0 * t.1 as f64 + t.2.1 * t.0
    }
    assert_eq!(f::grad((2.0, 3, (1.0, 5.0))), (8.0, (), (0.0, 2.0)));
}

#[test]
fn arrays_go_in_and_out() {
    #[differentiable]
    fn apply(m: &[[f64; 2]; 2], v: [f64; 2]) -> [f64; 2] {
        [m[0][0] * v[0] + m[0][1] * v[1], m[1][0] * v[0] + m[1][1] * v[1]]
    }
    let (_, gradient) = apply::vjp(&[[1.0, 2.0], [3.0, 4.0]], [5.0, 6.0], [1.0, 10.0]);
    assert_eq!(gradient, ([[5.0, 6.0], [50.0, 60.0]], [31.0, 42.0]));
}

#[test]
fn a_gradient_has_the_shape_of_its_argument_even_where_unused() {
    #[differentiable]
    fn f(rows: Vec<Vec<f64>>, _unused: &[f32]) -> f64 {
        rows[2][0] * rows[0][0]
    }
    let (rows, unused) = f::grad(vec![vec![2.0], vec![], vec![3.0, 4.0], vec![5.0]], &[1.0; 2]);
    assert_eq!(rows, [vec![3.0], vec![], vec![2.0, 0.0], vec![0.0]]);
    assert_eq!(unused, [0.0; 2]);
}

#[test]
fn containers_nest() {
    type Layer = (Vec<[f64; 2]>, Option<f64>);
    #[differentiable]
    fn f(layers: &[Layer]) -> f64 {
        let mut sum = 0.0;
        for (weights, bias) in layers {
            sum += weights[0][1] * bias.unwrap_or(10.0);
        }
        sum
    }
    let gradient = f::grad(&[(vec![[1.0, 2.0]], Some(3.0)), (vec![[4.0, 5.0]], None)]);
    assert_eq!(gradient, [(vec![[0.0, 3.0]], Some(2.0)), (vec![[0.0, 10.0]], None)]);
}

#[test]
fn a_vec_of_slices() {
    #[differentiable]
    fn f(rows: Vec<&[f64]>) -> f64 {
        rows[0][1] * rows[1][0]
    }
    assert_eq!(f::grad(vec![&[1.0, 2.0], &[3.0]]), [vec![0.0, 3.0], vec![2.0]]);
}

#[test]
fn a_repeated_value_collects_from_every_copy() {
    #[differentiable]
    fn f(x: f64, n: usize) -> ([f64; 3], Vec<Vec<f64>>) {
        ([x; 3], vec![vec![x, 10.0 * x]; n])
    }
    assert_eq!(f::grad(1.0, 2), 25.0);
    assert_eq!(f::grad(1.0, 0), 3.0);
}

#[test]
fn a_clone_is_independent() {
    #[differentiable]
    fn f(x: Vec<f64>) -> f64 {
        let mut copy = x.clone();
        copy[0] *= 5.0;
        copy[0] * x[0]
    }
    assert_eq!(f::grad(vec![2.0]), [20.0]);
}

#[test]
fn conversions_between_containers() {
    #[differentiable]
    fn f(x: &[f64]) -> f64 {
        let array: [f64; 2] = x[1..].try_into().unwrap();
        let boxed = Vec::from(array).into_boxed_slice();
        let owned = x.to_owned();
        boxed.into_vec()[1] * *Box::new(owned[0])
    }
    assert_eq!(f::grad(&[2.0, 3.0, 5.0]), [5.0, 0.0, 2.0]);
}

#[test]
fn a_varied_index_passes_no_derivative() {
    #[differentiable]
    fn interpolate(table: &[f64], at: f64) -> f64 {
        let cell = at as usize;
        table[cell] + at.fract() * (table[cell + 1] - table[cell])
    }
    assert_eq!(interpolate::grad(&[0.0, 1.0, 5.0], 1.25), (vec![0.0, 0.75, 0.25], 4.0));
}
