//! Loops whose turns are independent, and walk slices one element at a time.
//!
//! Their reverse may run in any order, and once for each adjoint that it adds to. Each such pass is
//! a plain loop over slices that were cut before it, which the optimiser vectorises.

use super::Usage;
use crate::ir::*;

/// A pass repeats the loop's body, so more would cost compile time and gain little.
const MOST_PASSES: usize = 6;

/// A place outside the loop, as the body sees it.
pub struct Port {
    /// Without the step that follows the turn, if there is one.
    pub base: Place,
    pub moving: Option<Step>,
    pub access: Access,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The loop reads it, so its adjoint is only added to.
    Read,
    /// The loop adds to it, so its adjoint is only read.
    Summed,
    Written,
}

pub struct Dense {
    pub ports: Vec<Port>,
    /// Which ports each pass adds to. Adjoints that are rewritten change in the last pass alone.
    pub passes: Vec<Vec<usize>>,
    /// The slots that have to be built-in ones, for all this to hold.
    pub assumed: Vec<SlotId>,
    frame: FrameId,
}

impl Dense {
    pub fn of(tables: &Tables, usage: &Usage, frame: FrameId) -> Option<Self> {
        let mut dense = Dense { ports: Vec::new(), passes: Vec::new(), assumed: Vec::new(), frame };
        for id in tables.segments_of(frame) {
            let reloads = |&slot: &SlotId| {
                usage.uses(slot) && matches!(tables[slot].kind, SlotKind::Reloaded { .. })
            };
            if usage.is_flagged(tables, id) || tables[id].slots.iter().any(reloads) {
                return None;
            }
            for op in &tables[id].ops {
                if let Some(CallOp { kind: CallKind::Sum, float: None, pullback, .. }) = op.call() {
                    dense.assumed.push(*pullback);
                }
                for (place, access) in accesses(op)? {
                    let hooks = place.hooks().filter(|hook| hook.frame == frame);
                    dense.assumed.extend(hooks.map(|hook| hook.slot));
                    dense.add(tables, usage, place, access)?;
                }
            }
        }
        dense.is_independent(tables).then_some(())?;
        dense.plan(tables);
        // So few turns are unrolled, and each pass would repeat their products.
        let is_few = tables[frame].few_turns().is_some();
        let worthwhile = !is_few && dense.ports.iter().any(|port| port.moving.is_some());
        (worthwhile && dense.passes.len() <= MOST_PASSES).then_some(dense)
    }

    /// The number of the port that stands for `place`.
    pub fn port(&self, place: &Place) -> Option<usize> {
        self.ports.iter().position(|port| port.place.is_same(place, self.frame))
    }

    fn add(&mut self, tables: &Tables, usage: &Usage, place: &Place, access: Access) -> Option<()> {
        if let Root::Adjoint(root) = place.root
            && tables[root].frame == self.frame
        {
            // A pass may number the turns from another start.
            let counts = place.keys().any(|key| key.counts(self.frame));
            return (!usage.lasts(root) && !counts).then_some(());
        }
        if let Some(known) = self.port(place) {
            let port = &mut self.ports[known];
            port.access = if port.access == access { access } else { Access::Written };
            return Some(());
        }
        let mut base = place.clone();
        let moving = base.steps.pop_if(|step| tables.moves(step, self.frame));
        base.keys().all(|key| tables.is_steady(key, self.frame)).then_some(())?;
        self.ports.push(Port { base, moving, access, place: place.clone() });
        Some(())
    }

    /// No turn sees what another wrote: a written root is reached by one moving or summed path.
    fn is_independent(&self, tables: &Tables) -> bool {
        self.ports.iter().enumerate().filter(|(_, port)| port.access != Access::Read).all(
            |(at, port)| {
                let alone = (0..self.ports.len())
                    .all(|other| other == at || !self.overlap(tables, at, other));
                alone && (port.moving.is_some() || port.access == Access::Summed)
            },
        )
    }

    fn overlap(&self, tables: &Tables, a: usize, b: usize) -> bool {
        let others = tables.roots(&self.ports[b].base);
        tables.roots(&self.ports[a].base).iter().any(|root| others.contains(root))
    }

    /// Two slices of one root cannot be lent together.
    fn plan(&mut self, tables: &Tables) {
        let read = (0..self.ports.len()).filter(|&at| self.ports[at].access == Access::Read);
        let (slices, sums): (Vec<usize>, Vec<usize>) =
            read.partition(|&at| self.ports[at].moving.is_some());
        let mut passes: Vec<Vec<usize>> = vec![Vec::new()];
        for at in slices {
            match passes
                .iter_mut()
                .find(|pass| pass.iter().all(|&other| !self.overlap(tables, at, other)))
            {
                Some(pass) => pass.push(at),
                None => passes.push(vec![at]),
            }
        }
        passes[0].extend(sums);
        self.passes = passes;
    }
}

/// The places of an operation on scalars. `None` for any other operation.
fn accesses(op: &Op) -> Option<Vec<(&Place, Access)>> {
    match op {
        Op::Store { to, from: Stored::Copy(Source::Constant), .. } => {
            Some(vec![(to, Access::Written)])
        }
        Op::Store {
            to,
            from: Stored::Copy(Source::Place(from)) | Stored::Cast(from) | Stored::Checked(from),
            ..
        } => Some(vec![(to, Access::Written), (from, Access::Read)]),
        Op::Keeps { .. } => Some(Vec::new()),
        Op::Call(call) if call.kind != CallKind::Other => {
            let written = if call.kind == CallKind::Sum { Access::Summed } else { Access::Written };
            let places = call
                .arguments
                .iter()
                .filter_map(|argument| Some((argument.place.as_ref()?, argument.written)));
            Some(
                places
                    .map(|(place, is_written)| {
                        (place, if is_written { written } else { Access::Read })
                    })
                    .collect(),
            )
        }
        _ => None,
    }
}
