//! Finds the loops in which a place stays the same, and keeps its value.

use crate::ir::*;
use std::collections::HashSet;

/// Each root, with each frame in which it is written.
pub struct Steady(HashSet<(AdjointId, FrameId)>);

impl Steady {
    pub fn of(tables: &Tables) -> Self {
        let mut written = HashSet::new();
        for Segment { ops, frame, .. } in &tables.segments {
            for root in ops.iter().flat_map(Op::written).flat_map(|place| tables.roots(place)) {
                written.extend(tables.frames_around(*frame).map(|frame| (root, frame)));
            }
        }
        Steady(written)
    }

    /// The outermost such loop from `inner` outwards.
    pub fn outermost(&self, tables: &Tables, place: &Place, inner: FrameId) -> Option<FrameId> {
        let root = place.own_root().filter(|_| place.hooks().next().is_none())?;
        let is_steady = |&frame: &FrameId| {
            frame != FUNCTION
                && tables[root].frame != frame
                && !self.0.contains(&(root, frame))
                && place.keys().all(|key| tables.is_steady(key, frame))
        };
        tables.frames_around(inner).take_while(is_steady).last()
    }
}
