//! Finds where the life of each adjoint ends, so that a reverse sweep need not clear it there.

use super::Usage;
use crate::ir::*;
use std::collections::HashSet;

pub struct Locals {
    /// Those of floats that start at zero in each turn, and that no pointer points at.
    floats: HashSet<AdjointId>,
    mentions: Vec<usize>,
    /// The operations that give their target its first value, by their segments and places there.
    definitions: HashSet<(SegmentId, usize)>,
    /// The results of operators.
    operated: HashSet<AdjointId>,
}

impl Locals {
    pub fn of(tables: &Tables, usage: &Usage, result: AdjointId) -> Self {
        let operated =
            tables.calls().filter(|call| call.operator().is_some()).filter_map(|call| call.result);
        let is_float = |&id: &AdjointId| {
            let Adjoint { origin, ty, .. } = &tables[id];
            matches!(origin, AdjointOrigin::Zero(_)) && ty.float().is_some() && !usage.lasts(id)
        };
        let mut mentions = vec![0; tables.adjoints.len()];
        for op in tables.ops_of(FUNCTION) {
            tables.each_mention(op, &mut |adjoint| mentions[adjoint.0] += 1);
        }
        Locals {
            floats: (0..tables.adjoints.len()).map(AdjointId).filter(is_float).collect(),
            mentions,
            definitions: definitions(tables, usage, result),
            operated: operated.filter(|&root| !usage.lasts(root)).collect(),
        }
    }

    /// If so, a reverse sweep declares it only where it has to.
    pub fn is_float(&self, adjoint: AdjointId) -> bool {
        self.floats.contains(&adjoint)
    }

    pub fn mentions(&self, adjoint: AdjointId) -> usize {
        self.mentions[adjoint.0]
    }

    /// Whether nothing reads the adjoint of an operation's target once that has been reversed.
    pub fn ends_life(&self, segment: SegmentId, at: usize) -> bool {
        self.definitions.contains(&(segment, at))
    }

    /// The adjoint that `place` is, if that is the whole result of an operator. Another operator
    /// takes it as it is, so rustc need not be asked how to pass it.
    pub fn operator_result(&self, place: &Place) -> Option<AdjointId> {
        place.whole().filter(|root| self.operated.contains(root))
    }
}

fn definitions(tables: &Tables, usage: &Usage, result: AdjointId) -> HashSet<(SegmentId, usize)> {
    let (mut mentioned, mut found) = (HashSet::new(), HashSet::new());
    for (segment, Segment { ops, frame, certain, .. }) in (0..).map(SegmentId).zip(&tables.segments)
    {
        for (at, op) in ops.iter().enumerate().filter(|(_, op)| !matches!(op, Op::Loop(_))) {
            let defines = match op {
                // Only one store to the result runs, but rustc knows that only of one that always does.
                Op::Store { to, .. } if to.whole() == Some(result) => {
                    tables[result].ty.float().is_some() || *certain && !mentioned.contains(&result)
                }
                Op::Store { to, from, .. } => to.whole().is_some_and(|root| {
                    !(mentioned.contains(&root) || usage.lasts(root))
                        && tables[root].frame == *frame
                        && matches!(tables[root].origin, AdjointOrigin::Zero(_))
                        && from.places().iter().all(|from| !tables.roots(from).contains(&root))
                }),
                op => op.call().and_then(|call| call.result).is_some_and(|it| !usage.lasts(it)),
            };
            found.extend(defines.then_some((segment, at)));
            tables.each_mention(op, &mut |adjoint| _ = mentioned.insert(adjoint));
            mentioned.extend(matches!(op, Op::Rethrow { .. }).then_some(result));
        }
    }
    found
}
