//! Finds the closures that a loop makes in each turn, of a variable that it does not change.
//!
//! A closure's tangent has a copy of that variable's. A forward sweep makes the copy once, and hands
//! it from each turn's closure to the next.

use super::Usage;
use crate::ir::*;
use std::collections::HashSet;

pub struct SteadyCapture {
    pub closure: AdjointId,
    /// The step from the closure's tangent to the copy, and the variable's number.
    pub step: Step,
    pub at: usize,
    /// The frame in each turn of which the copy is made anew.
    pub frame: FrameId,
}

pub fn steady_captures(tables: &Tables, usage: &Usage) -> Vec<SteadyCapture> {
    let mut written = HashSet::new();
    for Segment { ops, frame, .. } in &tables.segments {
        for root in ops.iter().flat_map(Op::written).flat_map(|place| tables.roots(place)) {
            written.extend(tables.frames_around(*frame).map(|frame| (root, frame)));
        }
    }
    let is_steady = |place: &Place, frame: FrameId| {
        let stays =
            |root: AdjointId| tables[root].frame != frame && !written.contains(&(root, frame));
        frame != FUNCTION
            && place.own_root().is_some_and(stays)
            && place.hooks().next().is_none()
            && place.keys().all(|key| tables.is_steady(key, frame))
    };
    let mut found = Vec::new();
    for op in tables.ops() {
        let Op::Store { to, from: Stored::Parts(parts), .. } = op else { continue };
        let Some(closure) = to.whole().filter(|&it| !usage.lasts(it)) else { continue };
        for (step, source) in parts {
            if let (&Part::Captured { at, is_lent: true, .. }, Source::Place(place)) =
                (&step.part, source)
                && let Some(frame) =
                    tables.frames_around(tables[closure].frame).find(|&it| !is_steady(place, it))
                && frame != tables[closure].frame
            {
                found.push(SteadyCapture { closure, step: step.clone(), at, frame });
            }
        }
    }
    found
}
