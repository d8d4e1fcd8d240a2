//! Writes to a field that may be skipped, of a value that may come from skipped fields alone.
//!
//! `self.mean = 0.9 * self.mean` has an adjoint on its right, and none on its left. Nothing is lost
//! there, so it is the places that the value was computed from which are checked.

use super::Lowering;
use crate::ir::*;
use proc_macro2::Span;
use syn::Member;

/// A point in the current segment.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    segment: SegmentId,
    ops: usize,
    adjoints: usize,
}

impl Lowering<'_> {
    pub(super) fn mark(&self) -> Mark {
        let (segment, adjoints) = (self.current, self.tables.adjoints.len());
        Mark { segment, ops: self.tables[segment].ops.len(), adjoints }
    }

    /// If `values` were computed since `mark` from fields alone, has rustc check that `to` can keep
    /// the derivative of each. Returns whether it does.
    pub(super) fn check_fields(
        &mut self,
        mark: Mark,
        to: &Place,
        values: &[&Place],
        span: Span,
    ) -> bool {
        let Some(mut fields) = self.read_since(mark) else { return false };
        fields.extend(values.iter().copied().cloned());
        fields
            .retain(|place| !matches!(place.root, Root::Adjoint(root) if root.0 >= mark.adjoints));
        let is_checked = [to].into_iter().chain(&fields).all(|place| {
            place.steps.iter().any(|step| matches!(step.part, Part::Field(Member::Named(_), _)))
        });
        if is_checked && !fields.is_empty() {
            self.push(Op::Keeps { to: to.clone(), fields, span });
        }
        is_checked
    }

    /// As [`Self::check_fields`], for a call that writes its first argument.
    pub(super) fn check_written(&mut self, mark: Mark, arguments: &mut [Argument], span: Span) {
        if let [Argument { place: Some(to), is_checked, .. }, others @ ..] = arguments {
            let values = Vec::from_iter(others.iter().filter_map(|other| other.place.as_ref()));
            *is_checked = self.check_fields(mark, to, &values, span);
        }
    }

    /// What may have written to `place`, with the mode of each that is a method's receiver.
    pub(super) fn writes_since(&self, mark: Mark, place: &Place) -> Vec<(Option<WitnessId>, Span)> {
        let (mut found, overlaps) = (Vec::new(), |other| self.tables.may_overlap(place, other));
        let segments = &self.tables.segments[mark.segment.0..];
        for op in segments.iter().flat_map(|it| &it.ops).skip(mark.ops) {
            match op {
                Op::Store { to, span, .. } if overlaps(to) => found.push((None, *span)),
                Op::Call(call) => {
                    let written = call.arguments.iter().filter(|it| it.written);
                    let written = written.filter(|it| it.place.as_ref().is_some_and(overlaps));
                    found.extend(written.map(|it| (it.mode, call.span)));
                }
                _ => {}
            }
        }
        found
    }

    /// `None` unless there were only calls, in one segment.
    fn read_since(&self, mark: Mark) -> Option<Vec<Place>> {
        let ops = self.tables[self.current]
            .ops
            .get(mark.ops..)
            .filter(|_| mark.segment == self.current)?;
        let calls =
            ops.iter().map(|op| if let Op::Call(call) = op { Some(&call.arguments) } else { None });
        let arguments = calls.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        Some(arguments.filter_map(|argument| argument.place.clone()).collect())
    }
}
