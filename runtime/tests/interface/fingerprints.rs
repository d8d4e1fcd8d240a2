//! A fingerprint changes when a branch, a size or an index does, and not with the floats.

use crate::call;
use pullback::__private::{FloatRules, PathFingerprint, Pullback, Sink, Tape, methods::*};

fn of<Seed, Sinks>(back: impl Pullback<Seed, Sinks>) -> PathFingerprint {
    let mut path = PathFingerprint::default();
    assert!(path.note_call(back));
    path
}

/// Two fingerprints match exactly if they are in the same group.
#[track_caller]
fn expect_groups<T: Copy>(groups: &[&[T]], run: impl Fn(T, &Tape) -> PathFingerprint) {
    let numbered =
        || (0..).zip(groups).flat_map(|(at, group)| group.iter().map(move |&it| (at, it)));
    let tape = Tape::default();
    for ((i, a), (j, b)) in numbered().flat_map(|a| numbered().map(move |b| (a, b))) {
        assert_eq!(run(a, &tape).matches(&run(b, &tape)), i == j, "groups {i} and {j}");
    }
}

#[test]
fn max_notes_its_branch() {
    expect_groups(&[&[2.0, 9.0], &[1.0], &[0.0, -3.0, f64::NAN]], |x: f64, tape| {
        of(x.differentiable_max(1.0, call(tape)).1)
    });
}

#[test]
fn a_line_of_the_table_has_no_branch() {
    expect_groups(&[&[-1.0, 0.0, 1.0]], |x: f64, tape| of(x.differentiable_abs(call(tape)).1));
}

#[test]
fn a_sort_notes_its_permutation() {
    let groups: [&[&[f64]]; 3] =
        [&[&[3.0, 1.0, 2.0], &[9.0, -5.0, 0.0]], &[&[3.0, 2.0, 1.0]], &[&[3.0, 1.0], &[1.0, 0.0]]];
    expect_groups(&groups, |floats, tape| {
        of(floats.to_vec().differentiable_sort_by(f64::total_cmp, call(tape)).1)
    });
}

#[test]
fn a_lookup_notes_its_index() {
    expect_groups(&[&[0], &[1], &[2, 3]], |at: usize, tape| {
        of([1.0, 2.0_f64].differentiable_get(at, call(tape)).1)
    });
}

#[cfg(feature = "ndarray")]
#[test]
fn a_gather_notes_its_shape_axis_and_indices() {
    use pullback::__private::ndarray::{Array2, Axis};
    type Case = (f64, usize, usize, &'static [usize]);
    let groups: [&[Case]; 5] = [
        &[(1.0, 2, 0, &[1, 0]), (0.0, 2, 0, &[1, 0])],
        &[(1.0, 3, 0, &[1, 0])],
        &[(1.0, 2, 1, &[1, 0])],
        &[(1.0, 2, 0, &[0, 1])],
        &[(1.0, 2, 0, &[1])],
    ];
    expect_groups(&groups, |(float, columns, axis, indices), tape| {
        let all = Array2::from_elem((2, columns), float);
        of::<_, (Sink<_>,)>(all.differentiable_select(Axis(axis), indices, call(tape)).1)
    });
}

#[test]
fn the_default_matches_nothing() {
    let (tape, mut path) = (Tape::default(), PathFingerprint::default());
    assert!(!path.note_call(1.0_f64.differentiable_sin_cos(call(&tape)).1));
    assert!(path.note_call(1.0_f64.differentiable_sin(call(&tape)).1));
    assert!(!path.matches(&path));
    path.clear();
    assert!(path.matches(&PathFingerprint::default()));
}

#[test]
fn notes_do_not_run_together() {
    expect_groups(&[&[1], &[2]], |at: usize, _| {
        let (mut path, (first, second)) = (PathFingerprint::default(), [1, 2, 3].split_at(at));
        path.note(first);
        path.note(second);
        path
    });
}
