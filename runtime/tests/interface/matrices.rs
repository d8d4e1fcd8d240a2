//! The same for the rules on lists of entries.

use crate::{assert_near, call, hessian, inputs, rows, sink};
use pullback::__private::nalgebra::{DMatrix, Matrix2x3, Matrix3x2, Vector2, Vector3};
use pullback::__private::{
    Call, Direction, Operator, PathFingerprint, Pullback, Sink, Tape, ZeroTest, fresh, methods::*,
    op,
};

#[test]
fn a_cross_product_has_its_own_second_order() {
    let tape = Tape::default();
    let [a, b, mut da, mut db, seed, of_seed] =
        std::array::from_fn(|at| Vector3::from_fn(|i, _| ((3 * at + i) as f64).sin()));
    let expected = [
        b.cross(&seed),
        seed.cross(&a),
        db.cross(&seed) + b.cross(&of_seed),
        seed.cross(&da) + of_seed.cross(&a),
    ];
    let (_, back) = a.differentiable_cross(&b, call(&tape));
    let mut found = [Vector3::repeat(1.0); 4];
    let [by_a, by_b, dual_a, dual_b] = found.each_mut().map(sink);
    let (tangents, sinks) = ((sink(&mut da), sink(&mut db)), (dual_a, dual_b));
    let direction = Direction { blank: fresh(), tangents, seed: of_seed, sinks };
    assert!(!back.is_linear());
    back.pull_dual(seed, (by_a, by_b), [direction], &[]);
    for (found, expected) in found.iter().zip(expected) {
        assert_near(found.as_slice(), expected.add_scalar(1.0).as_slice());
    }
    assert!(a.differentiable_cross(&b, Call::new(&tape, 0b01)).1.is_linear());
}

#[test]
fn a_norm_has_it_through_the_same_pullback() {
    let tape = Tape::default();
    let (_, back) = Vector2::new(3.0, 4.0).differentiable_norm(call(&tape));
    let [mut tangent, mut adjoint, mut dual] = [Vector2::x(), Vector2::zeros(), Vector2::zeros()];
    let (tangents, sinks) = ((sink(&mut tangent),), (sink(&mut dual),));
    back.pull_dual(
        1.0,
        (sink(&mut adjoint),),
        [Direction { blank: 0.0, tangents, seed: 0.0, sinks }],
        &[],
    );
    assert_near(adjoint.as_slice(), &[0.6, 0.8]);
    assert_near(dual.as_slice(), &[16.0 / 125.0, -12.0 / 125.0]);
}

/// Compares the pattern that `twin` gives where all its slopes are zero with the differences of
/// `plain` elsewhere. Those are exact for a product of small whole numbers.
macro_rules! expect_pattern {
    ($Left:ty, $Right:ty, $inputs:literal, |$a:ident, $b:ident, $call:ident| $plain:expr, $twin:expr, |$blank:ident| $seed:expr, |$pushed:pat_param| $labels:expr) => {{
        let split = |all: &[f64]| {
            let (left, right) = all.split_at(<$Left>::zeros().len());
            (<$Left>::from_column_slice(left), <$Right>::from_column_slice(right))
        };
        let moved = |along: &[usize]| {
            let mut all = [1.0; $inputs];
            along.iter().for_each(|&at| all[at] += 1.0);
            let ($a, $b) = split(&all);
            $plain
        };
        let (tape, (mut graph, labels)) = (Tape::default(), inputs::<$inputs>());
        let (($a, $b), (mut left, mut right)) = (split(&[0.0; $inputs]), split(&labels));
        let ($call, $blank) = (call(&tape), fresh());
        let $pushed =
            $twin.1.push_pattern($seed, (sink(&mut left), sink(&mut right)), &mut graph).unwrap();
        for (at, (row, &label)) in rows(&graph, &$labels).into_iter().zip(&$labels).enumerate() {
            let value = |along: &[usize]| moved(along)[at];
            assert_eq!(row, Vec::from_iter((0..$inputs).filter(|&i| value(&[i]) != value(&[]))));
            let pairs = (0..$inputs).flat_map(|i| (0..$inputs).map(move |j| (i, j)));
            let curved =
                pairs.filter(|&(i, j)| value(&[i, j]) + value(&[]) != value(&[i]) + value(&[j]));
            assert_eq!(hessian(&graph, label), Vec::from_iter(curved));
        }
    }};
}

#[test]
fn the_pattern_of_a_product_has_the_entries_that_happen_to_be_zero() {
    expect_pattern!(
        Vector3<f64>,
        Vector3<f64>,
        6,
        |a, b, call| a.cross(&b),
        a.differentiable_cross(&b, call),
        |blank| blank,
        |labels| labels
    );
    expect_pattern!(
        Vector3<f64>,
        Vector3<f64>,
        6,
        |a, b, call| [a.dot(&b)],
        a.differentiable_dot(&b, call),
        |blank| blank,
        |label| [label]
    );
    expect_pattern!(
        Matrix3x2<f64>,
        Vector3<f64>,
        9,
        |a, b, call| a.tr_mul(&b),
        a.differentiable_tr_mul(&b, call),
        |blank| blank,
        |labels| labels
    );
    expect_pattern!(
        Matrix2x3<f64>,
        Matrix3x2<f64>,
        12,
        |a, b, call| a * b,
        Operator::<op::Mul, _, _>::differentiable_operator(a, b, |a, b| a * b, call),
        |blank| (blank, None, None, ZeroTest::Branch),
        |(labels, ..)| labels
    );
}

#[test]
fn a_scaling_keeps_the_entries_apart() {
    let (tape, (mut graph, [x, y, mut factor])) = (Tape::default(), inputs());
    let (_, back, ..) = Operator::<op::Mul, _, _>::differentiable_operator(
        Vector2::<f64>::zeros(),
        0.0_f64,
        |a, b| a * b,
        call(&tape),
    );
    let (blank, mut vector) = ((fresh(), None, None, ZeroTest::Branch), Vector2::new(x, y));
    let (labels, ..) =
        back.push_pattern(blank, (sink(&mut vector), sink(&mut factor)), &mut graph).unwrap();
    assert_eq!(rows(&graph, &labels), [[0, 2], [1, 2]]);
}

#[test]
fn any_other_rule_is_a_dense_block_of_its_sizes() {
    let (tape, (mut graph, [_, x, y])) = (Tape::default(), inputs());
    let (_, back) = Vector2::<f64>::x().differentiable_normalize(call(&tape));
    let labels = back.push_pattern(fresh(), (sink(&mut Vector2::new(x, y)),), &mut graph).unwrap();
    assert_eq!(rows(&graph, &labels), [[1, 2], [1, 2]]);
    assert_eq!(hessian(&graph, labels.x).len(), 4);

    let path = |rows, columns, entry: f64| {
        let (_, back) = DMatrix::repeat(rows, columns, entry).differentiable_norm(call(&tape));
        let mut path = PathFingerprint::default();
        path.note_call::<_, (Sink<_>,)>(back);
        path
    };
    assert!(
        path(2, 3, 1.0).matches(&path(2, 3, 0.0)) && !path(2, 3, 1.0).matches(&path(3, 2, 1.0))
    );
}
