//! Source in, listing out.

use super::dense::Dense;
use super::{Moves, Usage, cascades};
use crate::ir::listing::{place, short};
use crate::ir::{FrameId, SegmentId, Tables};
use crate::testing::lowered;

const LOOP: FrameId = FrameId(1);

/// `d1` is the adjoint of `v`, and `d2` that of `out`.
fn looped(turn: &str) -> Tables {
    let signature = "fn f(v: &[f32], out: &mut [f32], x: f32) -> f32";
    lowered(&format!("{signature} {{ let mut s = x; for i in 0..9 {{ {turn} }} s }}")).tables
}

/// The places that each pass of the reversed loop adds to.
fn passes(turn: &str) -> Option<String> {
    let tables = looped(turn);
    let dense = Dense::of(&tables, &Usage::of(&tables, true), LOOP)?;
    let pass = |ports: &Vec<usize>| {
        Vec::from_iter(ports.iter().map(|&at| place(&dense.ports[at].base))).join(" ")
    };
    Some(Vec::from_iter(dense.passes.iter().map(pass)).join("; "))
}

fn floats_per_turn(turn: &str) -> usize {
    let tables = looped(turn);
    let usage = Usage::of(&tables, true);
    tables.segments_of(LOOP).into_iter().map(|it| usage.recorded(&tables, it).len()).sum()
}

#[test]
fn a_stencil_takes_one_pass_for_each_offset() {
    assert_eq!(passes("out[i] = v[i] + v[i + 1];").unwrap(), "d1; d1");
}

#[test]
fn turns_that_depend_on_one_another_stay_in_order() {
    assert_eq!(passes("out[i + 1] = out[i] * v[i];"), None);
    assert_eq!(passes("s = s * v[i];"), None);
}

#[test]
fn a_turn_records_only_what_cannot_be_read_again() {
    assert_eq!(floats_per_turn("s += v[i] * x;"), 0);
    assert_eq!(floats_per_turn("s *= v[i];"), 1);
    assert_eq!(floats_per_turn("s += (v[i] - x) * (v[i] - x);"), 1);
    assert_eq!(floats_per_turn("s += v[(i + 1).min(8)] + v[i.saturating_sub(1) % 4];"), 0);
}

#[test]
fn a_few_turns_are_recorded_in_an_array() {
    let length = |inner: &str| {
        let tables = looped(inner);
        Usage::of(&tables, true).array_length(&tables, FrameId(2)).map(|it| it.most)
    };
    assert_eq!(length("for j in 1..=3 { for k in 0..4 { s *= v[j + k]; } }"), Some(3));
    assert_eq!(length("for j in 0..5 { for k in 0..4 { s *= v[j + k]; } }"), None);
    assert_eq!(length("for j in 0..3 { s *= v[j]; if s > x { break; } }"), None);
    assert_eq!(length("for j in 0..3 { s = g(s); }"), None);
}

#[test]
fn a_narrow_adjoint_that_each_turn_adds_to_is_summed_in_blocks() {
    let summed = cascades::of(&looped("out[i] = v[i] * x;"), LOOP);
    assert_eq!(Vec::from_iter(summed.into_iter().map(short)), ["d4"]);
}

/// For each call in `body`, whether it may take the tangent of its first argument.
fn moved(body: &str) -> Vec<bool> {
    let body = lowered(&format!("fn f(mut v: State, x: f64) -> State {{ {body} }}"));
    let moves = Moves::of(&body, &Usage::of(&body.tables, true));
    let mut found = Vec::new();
    for (segment, it) in (0..).map(SegmentId).zip(&body.tables.segments) {
        for (at, call) in it.ops.iter().enumerate().filter_map(|(at, op)| Some((at, op.call()?))) {
            found
                .push(moves.ends(segment, at, call.arguments[0].place.as_ref().unwrap()).is_some());
        }
    }
    found
}

#[test]
fn a_tangent_is_moved_where_no_path_reads_it_again() {
    assert_eq!(moved("let y: f64 = g(v); h(v, y)"), [false, true]);
    assert_eq!(moved("h(g(v.a), g(v.b))"), [true, true, true]);
    assert_eq!(moved("if x > 0.0 { g(v) } else { h(v) }"), [true, true]);
    assert_eq!(moved("if x > 0.0 { return g(v); } h(v)"), [true, true]);
    assert_eq!(moved("for _ in 0..9 { v = g(v); } v"), [true]);
    assert_eq!(moved("for _ in 0..9 { let w = g(v); if x > 0.0 { v = w; } } v"), [false]);
}
