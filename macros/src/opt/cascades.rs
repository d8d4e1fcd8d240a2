//! Finds the adjoints that a loop may add to in each of its turns, and only adds to. In a narrow
//! type, the runtime's `Cascade` sums those in blocks.

use crate::ir::*;

pub fn of(tables: &Tables, frame: FrameId) -> Vec<AdjointId> {
    if tables[frame].repeats.as_ref().is_some_and(|it| it.is_short) {
        return Vec::new();
    }
    let (mut frames, mut read, mut written) = (vec![frame], Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(&inner) = frames.get(next) {
        next += 1;
        for op in tables.ops_of(inner) {
            if let Op::Loop(nested) = op {
                frames.push(*nested);
            }
            written.extend(op.written().into_iter().flat_map(|place| tables.roots(place)));
            // An element that follows the turn gets a term in only one of them.
            let moves = |place: &Place| place.steps.iter().any(|it| tables.moves(it, frame));
            let steady = op.places().into_iter().filter(|place| !moves(place));
            read.extend(steady.flat_map(|place| tables.roots(place)));
        }
    }
    read.sort_by_key(|root| root.0);
    read.dedup();
    read.retain(|root| !tables[*root].ty.is_all_f64());
    read.retain(|root| !written.contains(root) && !frames.contains(&tables[*root].frame));

    read
}
