//! The methods that see a slice as arrays, or that lend several of its parts.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn det(a: &[f64; 2], b: &[f64; 2]) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

#[differentiable(order = 2)]
fn turn(pair: &mut [f64; 2], by: f64) {
    *pair = [pair[1] * by, pair[0].sin()];
}

#[differentiable(order = 2)]
fn grouped(x: &[f64]) -> f64 {
    let (pairs, rest) = x[1..].as_chunks();
    let (first, fours) = x.as_rchunks::<4>();
    let mut total = det(&pairs[1], &pairs[0]) * rest[0] + first[1] * fours[0][2];
    for &[a, b] in pairs {
        total += a * b * b;
    }
    let mut v = x.to_vec();
    v.as_chunks_mut().0.iter_mut().for_each(|pair| turn(pair, total));
    let (odd, fives) = v.as_rchunks_mut::<5>();
    fives[0][3] *= odd[0];
    v.iter().zip(x).map(|(v, x)| v * x).sum()
}

#[differentiable(order = 2)]
fn windows(x: &[f64]) -> f64 {
    let mut total: f64 = x.array_windows().map(|[a, b, c]| a * b.sin() * c).sum();
    for (at, window) in x.array_windows::<2>().rev().enumerate().skip(1) {
        total += det(window, &[x[at], 0.5]) * window[1];
    }
    for (&[a, b], [low, high]) in x.array_windows().zip([0.5, 2.0, 3.0].array_windows()) {
        total *= a * low + b * high;
    }
    total
}

#[differentiable(order = 2)]
fn ends(x: &[f64]) -> f64 {
    let mut total = det(x.first_chunk().unwrap(), x.last_chunk().unwrap());
    let mut rest = &x[1..];
    while let Some(([a, b], later)) = rest.split_first_chunk() {
        (total, rest) = (total * a + b, later);
    }
    let Some((before, &[a, .., b])) = x.split_last_chunk::<3>() else { return 0.0 };
    let mut v = x.to_vec();
    turn(v.first_chunk_mut().unwrap(), a);
    *v.last_chunk_mut().unwrap() = [b * total, before[2]];
    if let Some((head, tail)) = v.split_first_chunk_mut() {
        turn(head, tail[2]);
    }
    let (body, [last]) = v.split_last_chunk_mut().unwrap();
    *last *= body[0];
    let (some, none) = (v.last_chunk::<2>().copied(), v.last_chunk::<7>().copied());
    some.map_or(0.0, |it| it[0] * it[1]) + none.map_or(v[1], |it| it[0])
}

#[derive(Differentiable)]
struct Path {
    points: Vec<[f64; 2]>,
}

#[differentiable(order = 2)]
fn flattened(x: &[f64]) -> f64 {
    let mut path = Path { points: x.as_chunks().0.to_vec() };
    let flat = path.points.as_flattened_mut();
    flat[3] *= flat[0];
    flat.rotate_left(1);
    let square = [[x[0], x[1]], [x[2], x[3] * x[4]]];
    let total = ends(path.points.as_flattened()) * square.as_flattened()[3];
    path.points.into_flattened().iter().fold(total, |total, v| total.sin() + v * v)
}

#[differentiable(order = 2)]
fn mix(left: &mut [f64], right: &mut [f64]) {
    (left[1], right[0]) = (left[0] * right[1], left[1] - right[0]);
}

#[differentiable(order = 2)]
fn pull(v: &mut [f64], edge: [usize; 2]) -> Result<(), std::slice::GetDisjointMutError> {
    let [a, b] = v.get_disjoint_mut(edge)?;
    *a += a.sin() * *b;
    std::mem::swap(a, b);
    Ok(())
}

#[differentiable(order = 2)]
fn disjoint(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    for edge in [[4, 1], [2, 2], [0, 4], [9, 1]] {
        if pull(&mut v, edge).is_err() {
            v[5] *= 1.5;
        }
    }
    for at in 2..4 {
        match v.get_disjoint_mut([at + 1..at + 3, 0..2 * at - 1]) {
            Ok([left, right]) => mix(left, right),
            Err(why) if at == 2 => panic!("{why}"),
            Err(_) => {}
        }
    }
    for each in v.get_disjoint_mut([5, 0, 3]).unwrap() {
        *each *= x[1];
    }
    v.iter().zip(x).map(|(v, x)| v * x).sum()
}

#[differentiable(order = 2)]
fn selected(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    let all = &mut v[..];
    let median = *all.select_nth_unstable_by(all.len() / 2, f64::total_cmp).1;
    let (low, nth, high) = v[1..].select_nth_unstable_by(2, |a, b| b.abs().total_cmp(&a.abs()));
    *nth *= low[0] * high[1];
    high[0] += median;
    v.select_nth_unstable_by_key(1, |it| (it.cos() * 4.0) as i32);
    v.iter().zip(x).map(|(v, x)| v * x * median).sum()
}

match_differences!(in_each_mode: grouped, windows, ends, flattened, disjoint, selected);

#[differentiable(order = 2)]
fn lowest<T: num_traits::Float>(x: &[T], count: usize) -> T {
    let mut v = x.as_chunks::<1>().0.as_flattened().to_vec();
    let (low, ..) = v.select_nth_unstable_by(count, |a, b| a.partial_cmp(b).unwrap());
    low.array_windows().fold(T::zero(), |total, &[a, b]| total + a * b)
}

#[test]
fn a_long_selection_leaves_the_order_of_the_standard_one() {
    let x = Vec::from_iter((0..200).map(|at| f32::from(at * 37 % 23_u16)));
    let (value, gradient) = lowest::value_and_grad(&x, 90);
    assert_eq!(value, lowest(&x, 90));
    // It is homogeneous of degree 2, and these sums are exact.
    assert_eq!(gradient.iter().zip(&x).map(|(slope, x)| slope * x).sum::<f32>(), 2.0 * value);
    assert_eq!(lowest::jvp(&x, 90, &x).1, 2.0 * value);
    assert_eq!(lowest::hvp(&x, 90, &x), gradient);
}
