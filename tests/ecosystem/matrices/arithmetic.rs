//! Operators, products, norms and sums.

use super::support::{assert_checks, fixed, matrix, vector};
use nalgebra::*;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn operators(a: Vector3<f64>, b: &Vector3<f64>, m: &Matrix2x3<f64>, s: f64) -> [Vector2<f64>; 3] {
    let mut sum = -a + b - 2.0 * b + s * a - -b * s;
    sum -= b / s;
    sum *= s;
    sum += sum / 3.0;
    sum /= a.x;
    let mut square = m * m.transpose();
    square *= square;
    [m * sum, square * (m * a), (a.transpose() * m.transpose()).transpose()]
}

#[test]
fn static_operators() {
    assert_checks!(operators(fixed(0), &fixed(1), &fixed(2), 0.7));
}

#[differentiable(order = 2)]
fn dynamic(
    a: &DMatrix<f64>,
    b: &DMatrix<f64>,
    v: DVector<f64>,
    s: f64,
) -> (DMatrix<f64>, DVector<f64>) {
    let mut gram = a.tr_mul(a) * s - b * a;
    gram += &v * v.transpose();
    gram /= s;
    let image = &gram * &v;
    (-gram, image + v)
}

#[test]
fn dynamic_operators() {
    assert_checks!(dynamic(&matrix(2, 3, 0), &matrix(3, 2, 1), vector(3, 2), 1.3));
    assert_checks!(dynamic(&matrix(1, 1, 0), &matrix(1, 1, 1), vector(1, 2), 1.3));
    assert_checks!(dynamic(&matrix(0, 2, 0), &matrix(2, 0, 1), vector(2, 2), 1.3));
}

#[differentiable(order = 2)]
fn products(a: &DMatrix<f64>, b: &DMatrix<f64>, c: &DMatrix<f64>) -> (DMatrix<f64>, DMatrix<f64>) {
    (a * b, a.tr_mul(c))
}

#[test]
fn large_products_match_their_closed_forms() {
    let (a, b, c) = (matrix(33, 35, 0), matrix(35, 34, 1), matrix(33, 36, 2));
    let (g, h) = (matrix(33, 34, 3), matrix(35, 36, 4));
    let is_near = |found: DMatrix<f64>, expected: DMatrix<f64>| (found - expected).amax() < 1e-11;
    let (_, (by_a, by_b, by_c)) = products::vjp(&a, &b, &c, (g.clone(), h.clone()));
    assert!(is_near(by_a, &g * b.transpose() + &c * h.transpose()));
    assert!(is_near(by_b, a.transpose() * &g) && is_near(by_c, &a * &h));
    let (da, db, dc) = (matrix(33, 35, 5), matrix(35, 34, 6), matrix(33, 36, 7));
    let (_, (first, second)) = products::jvp(&a, &b, &c, (&da, &db, &dc));
    assert!(is_near(first, &da * &b + &a * db));
    assert!(is_near(second, da.transpose() * c + a.transpose() * dc));
}

#[differentiable(order = 2)]
fn geometry(a: Vector3<f64>, b: Vector3<f64>, p: Vector2<f64>) -> ([Vector3<f64>; 10], [f64; 6]) {
    let vectors = [
        a.cross(&b),
        a.cross_matrix() * b,
        a.normalize(),
        b.try_normalize(1e-9).unwrap(),
        a.component_mul(&b).add_scalar(p.x),
        a.component_div(&b),
        a.scale(p.x).unscale(p.y),
        p.to_homogeneous().abs(),
        a.lerp(&b, p.x),
        (b.xy() * p.y).to_homogeneous() + a.to_homogeneous().xyz(),
    ];
    let lengths = a.norm() * b.magnitude() + a.norm_squared() * b.magnitude_squared();
    let form = (a.transpose() * b).to_scalar();
    (vectors, [a.dot(&b), a.dot(&a), p.perp(&(p * p.x).add_scalar(1.0)), lengths, form, a.mean()])
}

#[test]
fn vector_methods() {
    assert_checks!(geometry(fixed(0), fixed(1), fixed(2)));
}

#[differentiable(order = 2)]
fn summaries(m: &DMatrix<f64>) -> ([f64; 4], [DVector<f64>; 5], DMatrix<f64>) {
    let square = m * m.transpose().normalize();
    let lines = [
        m.column_sum(),
        m.column_mean(),
        m.row_sum().transpose(),
        m.row_mean().transpose(),
        square.diagonal(),
    ];
    let parts = m.lower_triangle() * 2.0 + m.upper_triangle().component_mul(m);
    ([m.sum(), m.mean(), m.norm(), square.trace()], lines, parts)
}

#[test]
fn sums_and_triangles() {
    assert_checks!(summaries(&matrix(2, 3, 0)));
}

#[differentiable(order = 2)]
fn mapped(m: Matrix2x3<f64>, v: &DVector<f64>, s: f64) -> (Matrix2x3<f64>, DVector<f64>, f64) {
    let mut carried = s;
    let running = m.map(|entry| {
        carried = 0.5 * carried + entry;
        carried.sin()
    });
    let total = m.map(f64::tanh).sum() + fixed::<2, 2>(0).map(|entry| (entry * s).cos()).sum();
    (running.zip_map(&m, |a, b| a * b * s), v.map(|entry| entry * v[0]), total)
}

#[test]
fn closures_run_column_by_column() {
    assert_checks!(mapped(fixed(0), &vector(3, 1), 0.4));
}

#[differentiable(order = 2)]
fn points(p: Point3<f64>, q: &Point3<f64>, m: &Matrix4<f64>) -> (Point3<f64>, Vector4<f64>) {
    let mut moved = p + (q - p) * q.z;
    moved -= q.coords;
    moved.y *= p[0];
    let turned = m.fixed_view::<3, 3>(0, 0) * Point3::from_slice(&[moved.x, moved.y, 1.0]);
    (Point3::from(turned.coords + moved.coords) / p.x, m * q.to_homogeneous())
}

#[test]
fn points_have_vectors_for_tangents() {
    let [p, q] = [0, 1].map(|seed| Point3::from(fixed::<3, 1>(seed)));
    assert_checks!(points(p, &q, &fixed(2)));
}

#[differentiable(order = 2)]
fn guarded(v: Vector2<f32>, w: Vector2<f32>) -> f32 {
    let unused = v.normalize();
    2.0 * v.norm() + w.component_div(&Vector2::new(2.0, v.x))[0] + 0.0_f32.max(unused.x - 2.0)
}

#[test]
fn the_norm_is_flat_at_the_origin_and_unused_entries_poison_nothing() {
    let (origin, ones) = (Vector2::zeros(), Vector2::repeat(1.0));
    assert_eq!(guarded::grad(origin, ones), (origin, Vector2::new(0.5, 0.0)));
    assert_eq!(guarded::jvp(origin, ones, (origin, ones)).1, 0.5);
    assert_eq!(guarded::hvp(origin, ones, (origin, ones)), (origin, origin));
}

#[differentiable(order = 2)]
fn shared_scalars(mut v: Vector2<f64>, [p, q, r]: [f64; 3]) -> [f64; 3] {
    let (right, left) = ((v * p).sum() + v.x * p, (q * v).sum() + v.y * q);
    v /= r;
    [right, left, v.x / r]
}

#[test]
fn an_operator_on_floats_reuses_the_operand_that_one_on_a_matrix_saved() {
    assert_checks!(shared_scalars(fixed(0), [0.7, -1.3, 1.9]));
}
