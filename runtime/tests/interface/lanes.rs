//! Several tangents or seeds at once.

use crate::{assert_near, call, sink};
use pullback::__private::{FloatRules, Multiversioned, Pullback, Sink, Tape, methods::*};
use std::array::from_fn;

#[test]
fn a_line_of_the_table_carries_eight_lanes_both_ways() {
    let tape = Tape::default();
    let (_, back) = 3.0_f64.differentiable_hypot(4.0, call(&tape));
    let given: [(f64, f64); 8] = from_fn(|lane| (lane as f64, 2.0 - lane as f64));

    let mut tangents = given;
    let pushed =
        Multiversioned(back).push_many(tangents.each_mut().map(|(x, y)| (0.0, (sink(x), sink(y)))));
    assert_near(&pushed, &given.map(|(x, y)| 0.6 * x + 0.8 * y));

    let mut adjoints = [(1.0, -1.0); 8];
    back.pull_many::<8>({
        let mut seeds = given.iter();
        adjoints.each_mut().map(|(x, y)| (seeds.next().unwrap().0, (sink(x), sink(y))))
    });
    assert_near(&adjoints.map(|it| it.0), &given.map(|(seed, _)| 1.0 + 0.6 * seed));
    assert_near(&adjoints.map(|it| it.1), &given.map(|(seed, _)| 0.8 * seed - 1.0));
}

#[test]
fn each_lane_keeps_the_zero_rule() {
    let tape = Tape::default();
    let given = [0.0, 1.0, f64::INFINITY];

    let (_, steep) = 0.0_f64.differentiable_sqrt(call(&tape));
    let pushed = steep.push_many(given.clone().each_mut().map(|x| (0.0, (sink(x),))));
    assert_eq!(pushed, [0.0, f64::INFINITY, f64::INFINITY]);

    let (_, level) = 0.0_f64.differentiable_powi(2, call(&tape));
    let (mut adjoints, mut seeds) = ([0.0; 3], given.into_iter());
    level.pull_many(adjoints.each_mut().map(|x| (seeds.next().unwrap(), (sink(x), Sink::None))));
    assert_eq!(adjoints, [0.0; 3]);
}

#[test]
fn the_default_loops_over_the_lanes() {
    let tape = Tape::default();
    let ((), back) = [1.0, 2.0, 3.0].differentiable_rotate_left(1, call(&tape));
    let given = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];

    let mut lanes = given;
    back.push_many(lanes.each_mut().map(|all| ((), (sink(&mut all[..]), Sink::None))));
    assert_eq!(lanes, [[2.0, 3.0, 1.0], [5.0, 6.0, 4.0]]);
    back.pull_many(lanes.each_mut().map(|all| ((), (sink(&mut all[..]), Sink::None))));
    assert_eq!(lanes, given);
}
