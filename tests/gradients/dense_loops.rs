//! Loops that are reversed in passes over slices, and the copies that their operands come from.
//!
//! All data are small integers, so results are exact in either precision and in any order.

/// Every remainder of a few turns at a time, and one long run.
const LENGTHS: [usize; 11] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 101];

macro_rules! dense_loops {
    ($module:ident, $float:ident) => {
        mod $module {
            use super::LENGTHS;
            use pullback::prelude::*;

            fn data(n: usize, salt: usize) -> Vec<$float> {
                table(n, |i| ((i * i + 5 * i + 7 * salt) % 13) as $float - 6.0)
            }

            fn table<T>(n: usize, entry: impl Fn(usize) -> T) -> Vec<T> {
                (0..n).map(entry).collect()
            }

            fn sum(n: usize, term: impl Fn(usize) -> $float) -> $float {
                (0..n).map(term).sum()
            }

            #[differentiable]
            fn axpy(a: $float, x: &[$float], mut y: Vec<$float>) -> Vec<$float> {
                for i in 0..x.len() {
                    y[i] += a * x[i];
                }
                y
            }

            #[differentiable]
            fn dot(x: &[$float], y: &[$float]) -> $float {
                let mut total = 0.0;
                for (a, b) in x.iter().zip(y) {
                    total += a * b;
                }
                total
            }

            #[test]
            fn scaled_sum() {
                for n in LENGTHS {
                    let (x, y, seed) = (data(n, 0), data(n, 1), data(n, 2));
                    let (value, gradient) = axpy::vjp(3.0, &x, y.clone(), seed.clone());
                    assert_eq!(value, table(n, |i| y[i] + 3.0 * x[i]));
                    let (da, dx) = (sum(n, |i| seed[i] * x[i]), table(n, |i| 3.0 * seed[i]));
                    assert_eq!(gradient, (da, dx, seed));
                }
            }

            #[test]
            fn only_the_sinks_given_are_added_to() {
                for n in LENGTHS {
                    let (x, y) = (data(n, 0), data(n, 1));
                    let (mut da, mut dx, mut dy) = (10.0, data(n, 2), data(n, 3));
                    axpy::grad_into(3.0, &x, y.clone(), (Some(&mut da), None, None));
                    axpy::grad_into(3.0, &x, y.clone(), (None, Some(&mut dx), None));
                    dot::grad_into(&x, &y, (None, Some(&mut dy)));
                    assert_eq!(da, 10.0 + sum(n, |i| x[i]));
                    assert_eq!(dx, table(n, |i| data(n, 2)[i] + 3.0));
                    assert_eq!(dy, table(n, |i| data(n, 3)[i] + x[i]));
                    assert_eq!(dot::grad_into(&x, &y, (None, None)), sum(n, |i| x[i] * y[i]));
                }
            }

            #[test]
            fn dot_of_varied_constant_and_repeated_arguments() {
                #[differentiable(wrt(x))]
                fn mixed(x: &[$float], c: &[$float]) -> $float {
                    dot(x, c) + 2.0 * dot(c, x) + dot(x, x) + dot(c, &axpy(2.0, c, x.to_vec()))
                }
                for n in LENGTHS {
                    let (x, c) = (data(n, 0), data(n, 1));
                    assert_eq!(mixed::grad(&x, &c), table(n, |i| 4.0 * c[i] + 2.0 * x[i]));
                    assert_eq!(dot::grad(&x, &c[..n / 2]).1, x[..n / 2]);
                    assert_eq!(dot::grad(&x, &c), (c, x));
                }
            }

            #[test]
            fn stencil_reads_one_slice_at_three_offsets() {
                #[differentiable]
                fn stencil(k: $float, u: &[$float]) -> Vec<$float> {
                    let mut out = vec![0.0; u.len()];
                    for i in 1..u.len().saturating_sub(1) {
                        out[i] = u[i - 1] * u[i + 1] - k * u[i];
                    }
                    out
                }
                for n in LENGTHS {
                    let (u, seed) = (data(n, 0), data(n, 1));
                    let (mut dk, mut du) = (0.0, vec![0.0; n]);
                    for i in 1..n.saturating_sub(1) {
                        dk -= seed[i] * u[i];
                        du[i - 1] += seed[i] * u[i + 1];
                        du[i] -= seed[i] * 3.0;
                        du[i + 1] += seed[i] * u[i - 1];
                    }
                    assert_eq!(stencil::vjp(3.0, &u, seed).1, (dk, du));
                }
            }

            #[test]
            fn matrix_products_flat_and_nested() {
                #[differentiable]
                fn flat(a: &[$float], b: &[$float], inner: usize, n: usize) -> Vec<$float> {
                    let mut c = vec![0.0; 3 * n];
                    for i in 0..3 {
                        for k in 0..inner {
                            for j in 0..n {
                                c[i * n + j] += a[i * inner + k] * b[k * n + j];
                            }
                        }
                    }
                    c
                }
                #[differentiable]
                fn nested(a: &[Vec<$float>], b: &[Vec<$float>], n: usize) -> Vec<Vec<$float>> {
                    let mut c = vec![vec![0.0; n]; a.len()];
                    for i in 0..a.len() {
                        for j in 0..n {
                            for k in 0..b.len() {
                                c[i][j] += a[i][k] * b[k][j];
                            }
                        }
                    }
                    c
                }
                for (inner, n) in LENGTHS.into_iter().flat_map(|n| [(n, 2), (2, n), (n, n)]) {
                    let (a, b) = (table(3, |i| data(inner, i)), table(inner, |k| data(n, k + 3)));
                    let seed = table(3, |i| data(n, i + 5));
                    let da = table(3, |i| table(inner, |k| sum(n, |j| seed[i][j] * b[k][j])));
                    let db = table(inner, |k| table(n, |j| sum(3, |i| seed[i][j] * a[i][k])));
                    let (_, found) = flat::vjp(&a.concat(), &b.concat(), inner, n, seed.concat());
                    assert_eq!(found, (da.concat(), db.concat()));
                    assert_eq!(nested::vjp(&a, &b, n, seed).1, (da, db));
                }
            }

            #[test]
            fn updates_in_place() {
                #[differentiable]
                fn update(mut v: Vec<$float>, w: &[$float]) -> Vec<$float> {
                    for i in 0..v.len() {
                        v[i] = v[i] * w[i] + w[i] * w[i];
                    }
                    for item in v.iter_mut() {
                        *item *= *item;
                    }
                    v
                }
                for n in LENGTHS {
                    let (v, w, seed) = (data(n, 0), data(n, 1), data(n, 2));
                    let outer = table(n, |i| 2.0 * seed[i] * (v[i] + w[i]) * w[i]);
                    let dv = table(n, |i| outer[i] * w[i]);
                    let dw = table(n, |i| outer[i] * (v[i] + 2.0 * w[i]));
                    assert_eq!(update::vjp(v, &w, seed).1, (dv, dw));
                }
            }

            #[test]
            fn turns_that_depend_on_each_other_keep_their_order() {
                #[differentiable]
                fn running_sum(mut v: Vec<$float>) -> Vec<$float> {
                    for i in 1..v.len() {
                        v[i] += v[i - 1];
                    }
                    v
                }
                for n in LENGTHS {
                    let seed = data(n, 1);
                    let expected = table(n, |i| sum(n - i, |j| seed[i + j]));
                    assert_eq!(running_sum::vjp(data(n, 0), seed).1, expected);
                }
            }

            #[test]
            fn an_array_changed_between_calls_is_copied_again() {
                #[differentiable]
                fn f(x: &[$float], mut w: Vec<$float>, at: usize) -> $float {
                    let before = dot(x, &w) + dot(x, &w);
                    w[at] += 1.0;
                    before + 4.0 * dot(x, &w)
                }
                for (n, at) in [24, 101].into_iter().flat_map(|n| (0..n).map(move |at| (n, at))) {
                    let (x, w) = (data(n, 0), data(n, 1));
                    let mut dx = table(n, |i| 6.0 * w[i]);
                    dx[at] += 4.0;
                    assert_eq!(f::grad(&x, w, at), (dx, table(n, |i| 6.0 * x[i])));
                }
            }

            #[test]
            fn a_pullback_outlives_changes_to_its_arguments() {
                for n in LENGTHS {
                    let (mut x, mut y) = (data(n, 0), data(n, 1));
                    let (_, first) = dot::pullback(&x, &y);
                    x.copy_from_slice(&data(n, 2));
                    let (_, second) = dot::pullback(&x, &y);
                    y.fill(<$float>::NAN);
                    drop((x, y));
                    assert_eq!(first(1.0), (data(n, 1), data(n, 0)));
                    assert_eq!(second(1.0), (data(n, 1), data(n, 2)));
                }
            }
        }
    };
}

dense_loops!(double, f64);
dense_loops!(single, f32);
