//! Second order as forward over reverse.

use crate::{assert_near, call, sink};
use pullback::__private::{Direction, FloatRules, Pullback, Sink, Tape, methods::*};
use pullback::differentiable;

/// For the seed 2, whose tangents are 0 and 3 along the two axes, compares the adjoints and their
/// tangents with those that the gradient and the Hessian give.
#[track_caller]
fn expect_derivatives(
    back: impl for<'a> Pullback<f64, (Sink<'a, f64>, Sink<'a, f64>)>,
    second_partials: &[f64],
    [by_x, by_y]: [f64; 2],
    [xx, xy, yy]: [f64; 3],
) {
    fn sinks([x, y]: &mut [f64; 2]) -> (Sink<'_, f64>, Sink<'_, f64>) {
        (sink(x), sink(y))
    }
    let [mut adjoints, mut first, mut second] = [[0.0; 2]; 3];
    let (mut x_axis, mut y_axis) = ([1.0, 0.0], [0.0, 1.0]);
    let directions = [(&mut x_axis, 0.0, &mut first), (&mut y_axis, 3.0, &mut second)].map(
        |(axis, seed, sums)| Direction {
            blank: 0.0,
            tangents: sinks(axis),
            seed,
            sinks: sinks(sums),
        },
    );
    back.pull_dual(2.0, sinks(&mut adjoints), directions, second_partials);
    assert_near(&adjoints, &[2.0 * by_x, 2.0 * by_y]);
    assert_near(&first, &[2.0 * xx, 2.0 * xy]);
    assert_near(&second, &[2.0 * xy + 3.0 * by_x, 2.0 * yy + 3.0 * by_y]);
}

#[test]
fn a_line_of_the_table_has_its_own() {
    let tape = Tape::default();
    let noting = tape.start_second_partials();
    let (_, back) = 2.0_f64.differentiable_powf(3.0, call(&tape).curving());
    let ln = 2.0_f64.ln();
    expect_derivatives(
        back,
        &noting.finish(),
        [12.0, 8.0 * ln],
        [12.0, 4.0 + 12.0 * ln, 8.0 * ln * ln],
    );
}

/// The Hessian of `(x * y).sin()`, at (0.5, 3), by one sweep each way over its two calls.
#[test]
fn two_calls_compose() {
    let (tape, mut dx, mut dy) = (Tape::default(), 1.0, 0.0);
    let noting = tape.start_second_partials();
    let (product, inner) = 0.5_f64.differentiable_mul_add(3.0, 0.0, call(&tape).curving());
    let mut dp = inner.push(0.0, (sink(&mut dx), sink(&mut dy), Sink::None), None);
    let between = tape.count_second_partials();
    let (_, outer) = product.differentiable_sin(call(&tape).curving());
    let noted = noting.finish();

    let [mut p, mut dual_p, mut x, mut dual_x, mut y, mut dual_y] = [0.0; 6];
    let (tangents, sinks) = ((sink(&mut dp),), (sink(&mut dual_p),));
    let direction = Direction { blank: 0.0, tangents, seed: 0.0, sinks };
    outer.pull_dual(1.0, (sink(&mut p),), [direction], &noted[between..]);
    let tangents = (sink(&mut dx), sink(&mut dy), Sink::None);
    let sinks = (sink(&mut dual_x), sink(&mut dual_y), Sink::None);
    let direction = Direction { blank: 0.0, tangents, seed: dual_p, sinks };
    inner.pull_dual(p, (sink(&mut x), sink(&mut y), Sink::None), [direction], &noted[..between]);

    let (sin, cos) = 1.5_f64.sin_cos();
    assert_near(&[x, y, dual_x, dual_y], &[3.0 * cos, 0.5 * cos, -9.0 * sin, cos - 1.5 * sin]);
}

#[differentiable(order = 2)]
fn wave(x: f64, y: f64) -> f64 {
    x.sin() * y.exp()
}

#[test]
fn the_default_serves_an_annotated_function() {
    let tape = Tape::default();
    let noting = tape.start_second_partials();
    let (value, back) = wave {}.twin(wave, 0.5, 0.25, call(&tape));
    let slope = 0.5_f64.cos() * 0.25_f64.exp();
    expect_derivatives(back, &noting.finish(), [slope, value], [-value, slope, value]);
}

#[differentiable(order = 2, rule = |x, y| (
    x * y,
    move |seed| (seed * y, seed * x),
    move |(dx, dy)| dx * y + x * dy,
    move |seed, (dx, dy)| (seed * dy, seed * dx),
))]
fn area(x: f64, y: f64) -> f64 {
    x * y
}

#[test]
fn the_default_serves_a_custom_rule() {
    let tape = Tape::default();
    let (_, back) = area {}.twin(area, 5.0, 7.0, call(&tape));
    expect_derivatives(back, &[], [7.0, 5.0], [0.0, 1.0, 0.0]);
}

#[differentiable(order = 2)]
fn cube(x: &mut f64) {
    *x = x.powi(3);
}

#[test]
fn the_default_rewrites_the_sinks_of_a_mutable_argument() {
    let tape = Tape::default();
    let noting = tape.start_second_partials();
    let ((), back) = cube {}.twin(cube, &mut 2.0, call(&tape));
    let (mut adjoint, mut dual, mut tangent) = (5.0, 7.0, 1.0);
    let (tangents, sinks) = ((sink(&mut tangent),), (sink(&mut dual),));
    let direction = Direction { blank: (), tangents, seed: (), sinks };
    back.pull_dual((), (sink(&mut adjoint),), [direction], &noting.finish());
    assert_eq!((adjoint, dual), (12.0 * 5.0, 12.0 * 7.0 + 12.0 * 5.0));
}

#[differentiable(order = 2)]
fn neighbours(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 1..x.len() {
        sum += x[i - 1] * x[i];
    }
    sum
}

#[test]
fn the_default_serves_a_loop_of_products() {
    let tape = Tape::default();
    let (_, back) = neighbours {}.twin(neighbours, &[1.0, 2.0, 3.0], call(&tape));
    let [mut adjoint, mut first, mut second] = [[0.0; 3]; 3];
    let (mut end, mut middle) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let directions = [(&mut end, &mut first), (&mut middle, &mut second)].map(|(axis, sums)| {
        let (tangents, sinks) = ((sink(&mut axis[..]),), (sink(&mut sums[..]),));
        Direction { blank: 0.0, tangents, seed: 0.0, sinks }
    });
    back.pull_dual(1.0, (sink(&mut adjoint[..]),), directions, &[]);
    assert_eq!([adjoint, first, second], [[2.0, 4.0, 2.0], [0.0, 1.0, 0.0], [1.0, 0.0, 1.0]]);
}

#[test]
fn a_linear_rule_needs_no_tangents() {
    let tape = Tape::default();
    let ((), back) = [1.0, 2.0].differentiable_reverse(call(&tape));
    let (mut adjoint, mut dual) = ([1.0, 2.0], [3.0, 4.0]);
    let (tangents, sinks) = ((Sink::None,), (sink(&mut dual[..]),));
    assert!(back.is_linear());
    back.pull_dual(
        (),
        (sink(&mut adjoint[..]),),
        [Direction { blank: (), tangents, seed: (), sinks }],
        &[],
    );
    assert_eq!((adjoint, dual), ([2.0, 1.0], [4.0, 3.0]));

    assert!(0.5_f64.differentiable_max(1.0, call(&tape)).1.is_linear());
    assert!(!0.5_f64.differentiable_sin_cos(call(&tape)).1.is_linear());
    assert!(!0.5_f64.differentiable_powi(2, call(&tape)).1.is_linear());
}
