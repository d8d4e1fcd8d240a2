//! Finds the stores that read a tangent for the last time. They move it, as the value may have been
//! moved, so that a container which is handed on from turn to turn is not copied in each.

use super::Usage;
use crate::ir::*;
use std::collections::HashSet;

/// Each is a segment, an operation in it, and the root of a place that it reads.
pub struct Moves(HashSet<(SegmentId, usize, AdjointId)>);

#[derive(Clone, Copy)]
struct Mention {
    segment: SegmentId,
    overwrites: bool,
}

impl Moves {
    pub fn of(tables: &Tables, usage: &Usage) -> Self {
        let mut moves = HashSet::new();
        let mut next: Vec<Option<Mention>> = vec![None; tables.adjoints.len()];
        for (number, Segment { ops, frame, .. }) in tables.segments.iter().enumerate().rev() {
            let segment = SegmentId(number);
            for (at, op) in ops.iter().enumerate().rev() {
                let owns = |place: &Place| Vec::from_iter(place.views().map(|view| view.own));
                let roots = op
                    .places()
                    .into_iter()
                    .flat_map(|it| it.own_root().into_iter().chain(owns(it)));
                let roots = Vec::from_iter(roots);
                let whole = match op {
                    Op::Store { to, .. } if to.steps.is_empty() => to.own_root(),
                    _ => None,
                };
                let mentions = |root| roots.iter().filter(|&&other| other == root).count();
                // As in `node = &node.next`, where a copy would be one of the rest of the list.
                let renewed = whole.filter(|&root| mentions(root) == 2 && !usage.lasts(root));
                moves.extend(renewed.map(|root| (segment, at, root)));
                for &root in &roots {
                    let is_dead = match next[root.0] {
                        None => {
                            tables[root].frame == *frame
                                && matches!(tables[root].origin, AdjointOrigin::Zero(_))
                        }
                        Some(Mention { segment: later, overwrites }) => {
                            let Segment { frame: same, certain, .. } = tables[later];
                            overwrites && (later == segment || certain && same == *frame)
                        }
                    };
                    let is_alone = mentions(root) == 1;
                    let overwrites = is_alone && whole == Some(root);
                    // A pointer may read it at any time.
                    if is_dead && is_alone && !usage.lasts(root) {
                        moves.insert((segment, at, root));
                    }
                    next[root.0] = Some(Mention { segment, overwrites });
                }
            }
        }
        Moves(moves)
    }

    pub fn ends(&self, segment: SegmentId, at: usize, place: &Place) -> bool {
        let is_own = place.views().next().is_none();
        is_own && place.own_root().is_some_and(|root| self.0.contains(&(segment, at, root)))
    }
}
