//! Finds the adjoints whose life is so short that a reverse sweep need not add to them or clear them.

use super::Usage;
use crate::ir::*;
use std::collections::HashSet;

pub struct Locals {
    /// Those of floats that one operation on floats makes, and a later one of its segment uses.
    operands: HashSet<AdjointId>,
    /// The stores that give a variable its first value, by their segments and their places there.
    first_stores: HashSet<(SegmentId, usize)>,
    /// The results of operators.
    operated: HashSet<AdjointId>,
}

impl Locals {
    pub fn of(tables: &Tables, usage: &Usage) -> Self {
        let operated =
            tables.calls().filter(|call| call.operator().is_some()).filter_map(|call| call.result);
        Locals {
            operands: operands(tables, usage),
            first_stores: first_stores(tables, usage),
            operated: operated.filter(|&root| !usage.lasts(root)).collect(),
        }
    }

    pub fn is_operand(&self, adjoint: AdjointId) -> bool {
        self.operands.contains(&adjoint)
    }

    /// If so, nothing reads the adjoint of its target once it has been reversed.
    pub fn is_first_store(&self, segment: SegmentId, at: usize) -> bool {
        self.first_stores.contains(&(segment, at))
    }

    /// The adjoint that `place` is, if that is the whole result of an operator. Another operator
    /// takes it as it is, so rustc need not be asked how to pass it.
    pub fn operator_result(&self, place: &Place) -> Option<AdjointId> {
        place.whole().filter(|root| self.operated.contains(root))
    }
}

fn first_stores(tables: &Tables, usage: &Usage) -> HashSet<(SegmentId, usize)> {
    let (mut mentioned, mut found) = (HashSet::new(), HashSet::new());
    for (segment, Segment { ops, frame, .. }) in (0..).map(SegmentId).zip(&tables.segments) {
        for (at, op) in ops.iter().enumerate() {
            let places = op.places();
            if let (Op::Store { .. }, [to, rest @ ..]) = (op, &places[..])
                && let Some(root) = tables.float_variable(to)
                && !(mentioned.contains(&root) || usage.lasts(root))
                && tables[root].frame == *frame
                && matches!(tables[root].origin, AdjointOrigin::Zero(_))
                && rest.iter().all(|from| !tables.roots(from).contains(&root))
            {
                found.insert((segment, at));
            }
            mentioned.extend(places.into_iter().filter_map(Place::own_root));
        }
    }
    found
}

fn operands(tables: &Tables, usage: &Usage) -> HashSet<AdjointId> {
    let (mut mentions, mut found) = (vec![0; tables.adjoints.len()], HashSet::new());
    for Segment { ops, .. } in &tables.segments {
        let mut results = HashSet::new();
        for op in ops {
            let (is_on_floats, read) = match op {
                Op::Call(call) => (call.float.is_some(), usize::from(call.result.is_none())),
                op => (tables.stored_float(op).is_some(), 1),
            };
            for (at, place) in op.places().into_iter().enumerate() {
                let Root::Adjoint(root) = place.root else { continue };
                mentions[root.0] += 1;
                found.extend(
                    (is_on_floats && at >= read && results.contains(&root)).then_some(root),
                );
            }
            results
                .extend(op.call().filter(|call| call.float.is_some()).and_then(|call| call.result));
        }
    }
    found.retain(|&root| mentions[root.0] == 1 && !usage.lasts(root));
    found
}
