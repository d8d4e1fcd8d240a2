//! Finds the operations that read a tangent for the last time. They move it, as the value may have
//! been moved, so that a container which is handed on from turn to turn is not copied in each.

use super::Usage;
use crate::ir::*;

/// So many later mentions of a root are searched. With more, a long function would be quadratic.
const MOST_MENTIONS: usize = 32;

/// An operation, by its segment and its place there.
type Position = (SegmentId, usize);

pub struct Moves<'b> {
    body: &'b Body,
    /// For each adjoint, in the order in which they run. `None` if a pointer may read it at any time.
    mentions: Vec<Option<Vec<Mention<'b>>>>,
}

/// What has to hold at run time, for a tangent to be moved.
#[derive(Default)]
pub struct Spent {
    /// It is that of this parameter, which the caller may still need.
    pub parameter: Option<AdjointId>,
    /// None of these may have been found, since what they show is read later.
    pub views: Vec<SlotId>,
}

struct Mention<'b> {
    position: Position,
    place: &'b Place,
    is_target: bool,
}

impl<'b> Moves<'b> {
    pub fn of(body: &'b Body, usage: &Usage) -> Self {
        let ids = (0..body.tables.adjoints.len()).map(AdjointId);
        let mut mentions = Vec::from_iter(ids.map(|id| (!usage.lasts(id)).then(Vec::new)));
        for (segment, Segment { ops, .. }) in (0..).map(SegmentId).zip(&body.tables.segments) {
            for (at, op) in ops.iter().enumerate() {
                // A store writes its target, which comes first, when it has read all the rest.
                let mut places = op.places();
                places.extend(op.call().iter().flat_map(|it| &it.exchanges).map(|it| &it.source));
                for (number, place) in places.into_iter().enumerate().rev() {
                    let is_target = number == 0 && matches!(op, Op::Store { .. });
                    for root in place.own_root().into_iter().chain(place.views().map(|it| it.own)) {
                        if let Some(all) = &mut mentions[root.0] {
                            all.push(Mention { position: (segment, at), place, is_target });
                        }
                    }
                }
            }
        }
        Moves { body, mentions }
    }

    /// Whether nothing reads `place` after that operation has. It has to be the operation's own, and
    /// no copy.
    pub fn ends(&self, segment: SegmentId, at: usize, place: &Place) -> Option<Spent> {
        let root = place.own_root()?;
        let parameter = self.body.by_value.contains(&root).then_some(root);
        let mut spent = Spent { parameter, views: Vec::new() };
        let mut roots = place.views().map(|view| view.own).chain([root]);
        roots
            .all(|root| self.is_dead(root, place, (segment, at), &mut spent.views))
            .then_some(spent)
    }

    fn is_dead(
        &self,
        root: AdjointId,
        place: &Place,
        now: Position,
        views: &mut Vec<SlotId>,
    ) -> bool {
        let (tables, Some(mentions)) = (&self.body.tables, &self.mentions[root.0]) else {
            return false;
        };
        let (segment, at) = now;
        let first =
            mentions.partition_point(|it| (it.position.0.0, it.position.1) < (segment.0, at));
        let view_of = |op: &Op| op.call().and_then(|call| call.view);
        let (earlier, own) = (&tables[segment].ops[..at], view_of(&tables[segment].ops[at]));
        let is_earlier = |&slot: &SlotId| {
            earlier.iter().rev().take(MOST_MENTIONS).any(|op| view_of(op) == Some(slot))
        };
        let later = &mentions[first..];
        for &Mention { position, place: other, is_target } in later.iter().take(MOST_MENTIONS) {
            let is_in_root = other.own_root() == Some(root);
            let is_beside = is_in_root && place.own_root() == Some(root);
            let hooks = || other.hooks().map(|hook| hook.slot);
            // Only what is taken by value is moved from, and a call gives no view into that.
            if position == now && !is_target && std::ptr::eq(other, place)
                || is_beside && other.is_apart_from(place)
                || !tables.may_follow(segment, position.0)
                || hooks().any(|slot| Some(slot) == own)
            {
                continue;
            }
            if is_target
                && (is_in_root && other.steps.is_empty() || is_beside && other.contains(place))
            {
                if tables.surely_follows(segment, position.0) {
                    return true;
                }
            } else if let Some(view) = hooks().find(is_earlier).filter(|_| is_in_root) {
                views.push(view);
            } else {
                return false;
            }
        }
        let is_local = self.body.by_value.contains(&root)
            || matches!(tables[root].origin, AdjointOrigin::Zero(_));
        let is_last_turn = tables[root].frame == tables[segment].frame || tables[segment].returns;
        later.len() <= MOST_MENTIONS && is_local && is_last_turn
    }
}
