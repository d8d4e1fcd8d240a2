//! What the sweeps use. Only that is recorded.

use crate::ir::*;

pub struct Usage {
    /// If not, tangents are pushed as the function runs, and slots are only local variables.
    records: bool,
    slots: Vec<bool>,
    /// The segment has work of its own, or slots that its successors use.
    segments: Vec<bool>,
    /// Its frame's turn may end while a pointer still points at it.
    lasting: Vec<bool>,
    /// The frame has something to reverse.
    frames: Vec<bool>,
    /// For each loop, the inner loops that keep the records of all their runs on one stack.
    inner_stacks: Vec<Vec<(FrameId, SlotId)>>,
    /// The loop's turns record nothing.
    blank: Vec<bool>,
}

impl Usage {
    pub fn of(tables: &Tables, records: bool) -> Self {
        let mut usage = Usage {
            records,
            slots: vec![false; tables.slots.len()],
            segments: vec![false; tables.segments.len()],
            lasting: vec![false; tables.adjoints.len()],
            frames: vec![false; tables.frames.len()],
            inner_stacks: vec![Vec::new(); tables.frames.len()],
            blank: Vec::new(),
        };
        for site in tables.pointers.iter().flat_map(|pointer| &pointer.sites).flatten() {
            usage.place(tables, site);
            if let Root::Adjoint(root) = site.root {
                usage.lasting[root.0] = true;
            }
        }
        for call in tables.calls() {
            call.twin()
                .and_then(|twin| twin.lens)
                .into_iter()
                .chain(call.view)
                .for_each(|slot| usage.slot(tables, slot));
        }
        let copied = tables
            .choices
            .iter()
            .filter_map(|it| if let Chosen::Same(state) = &it.target { Some(state) } else { None });
        copied
            .chain(tables.pointers.iter().flat_map(|it| &it.windows))
            .for_each(|state| usage.key(tables, state));
        // A loop's segments come after the one that holds it, and use only earlier slots.
        for (at, segment) in tables.segments.iter().enumerate().rev() {
            for op in &segment.ops {
                let live = !matches!(op, Op::Loop(frame) if !usage.frames[frame.0]);
                if live {
                    usage.op(tables, op);
                    usage.segments[at] = true;
                    usage.frames[segment.frame.0] = true;
                }
            }
            usage.segments[at] |= segment.slots.iter().any(|&slot| usage.uses(slot));
        }
        let is_blank = |frame| usage.records_only(tables, FrameId(frame), |_| false);
        usage.blank = (0..tables.frames.len()).map(is_blank).collect();
        usage
    }

    pub fn uses(&self, slot: SlotId) -> bool {
        self.slots[slot.0]
    }

    pub fn reverses(&self, frame: FrameId) -> bool {
        self.frames[frame.0]
    }

    /// If so, its slot has only the number of its turns.
    pub fn is_blank(&self, frame: FrameId) -> bool {
        self.blank[frame.0]
    }

    pub fn inner_stacks(&self, frame: FrameId) -> &[(FrameId, SlotId)] {
        &self.inner_stacks[frame.0]
    }

    /// The slot that holds the records of every run of this loop, if they are kept together. Then
    /// its own slot has only a count.
    pub fn shared_stack(&self, repeats: &Repeats) -> Option<SlotId> {
        repeats.outer.map(|(_, slot)| slot).filter(|&slot| self.uses(slot))
    }

    /// The length of the array that has this loop's records, if that lies in the record around it.
    pub fn array_length<'t>(&self, tables: &'t Tables, frame: FrameId) -> Option<&'t FewTurns> {
        let repeats = tables[frame].repeats.as_ref()?;
        let is_alone = self.shared_stack(repeats).is_none();
        repeats.few_turns.as_ref().filter(|_| is_alone && is_small_nest(tables, frame, FEW_TURNS))
    }

    pub fn used(&self, slots: &[SlotId]) -> Vec<SlotId> {
        slots.iter().copied().filter(|&slot| self.uses(slot)).collect()
    }

    pub fn lasts(&self, adjoint: AdjointId) -> bool {
        self.lasting[adjoint.0]
    }

    /// Whether the forward sweep has to record that the segment ran, with the rest of its train.
    pub fn is_flagged(&self, tables: &Tables, segment: SegmentId) -> bool {
        let Segment { certain, ref train, .. } = tables[segment];
        self.records && !certain && train.iter().any(|part| self.segments[part.0])
    }

    /// The slots of a segment's train that go on the tape.
    pub fn recorded(&self, tables: &Tables, segment: SegmentId) -> Vec<SlotId> {
        let stored = |&slot: &SlotId| {
            self.uses(slot) && !matches!(tables[slot].kind, SlotKind::Reloaded { .. })
        };
        tables[segment]
            .train
            .iter()
            .flat_map(|&part| &tables[part].slots)
            .copied()
            .filter(stored)
            .collect()
    }

    fn slot(&mut self, tables: &Tables, slot: SlotId) {
        if !std::mem::replace(&mut self.slots[slot.0], true)
            && let SlotKind::Reloaded { hold, at } = &tables[slot].kind
        {
            self.slot(tables, *hold);
            self.key(tables, at);
        }
    }

    fn key(&mut self, tables: &Tables, key: &Key) {
        key.slots().into_iter().for_each(|slot| self.slot(tables, slot));
    }

    fn place(&mut self, tables: &Tables, place: &Place) {
        place.keys().for_each(|key| self.key(tables, key));
        place.hooks().for_each(|hook| self.slot(tables, hook.slot));
    }

    /// What only a forward sweep needs to know of a source.
    fn presence(&mut self, tables: &Tables, source: &Source) {
        match source {
            Source::Constant | Source::Place(_) => {}
            Source::Tuple(parts) => parts.iter().for_each(|part| self.presence(tables, part)),
            Source::Maybe(payload, key) => {
                key.iter().for_each(|key| self.key(tables, key));
                self.presence(tables, payload);
            }
        }
    }

    fn records_only(&self, tables: &Tables, frame: FrameId, test: fn(&SlotKind) -> bool) -> bool {
        tables.segments_of(frame).into_iter().all(|segment| {
            !self.is_flagged(tables, segment)
                && self.recorded(tables, segment).into_iter().all(|it| test(&tables[it].kind))
        })
    }

    /// Records of operators alone are likely to have no size, and then to be far smaller than a
    /// reference to them, so an inner loop's are kept together. Such a loop, and one that records
    /// nothing, leaves only its count, unless a constant or a window tells that.
    fn repeat(&mut self, tables: &Tables, frame: FrameId) {
        let Some(repeats) = &tables[frame].repeats else { return };
        repeats.fixed_count.iter().for_each(|count| self.key(tables, count));
        let mut is_counted = self.records_only(tables, frame, |_| false);
        let is_weightless = |kind: &SlotKind| matches!(kind, SlotKind::Operator | SlotKind::Hook);
        if let Some((outer, slot)) = repeats.outer
            && !is_counted
            && self.records_only(tables, frame, is_weightless)
        {
            self.slot(tables, slot);
            self.inner_stacks[outer.0].push((frame, slot));
            is_counted = true;
        }
        if !is_counted || repeats.fixed_count.is_none() && self.used(&repeats.windows).is_empty() {
            self.slot(tables, repeats.record);
        }
    }

    fn op(&mut self, tables: &Tables, op: &Op) {
        op.places().into_iter().for_each(|place| self.place(tables, place));
        let records = self.records;
        match op {
            Op::Store { from: Stored::Copy(source), .. } => self.presence(tables, source),
            Op::Store { from: Stored::Repeat(source, count), .. } => {
                self.presence(tables, source);
                count.iter().for_each(|count| self.key(tables, count));
            }
            Op::Store { from: Stored::Parts(parts), .. } => {
                parts.iter().for_each(|(_, part)| self.presence(tables, part));
            }
            Op::Call(call) => {
                if call.float_operator().is_none() {
                    self.slot(tables, call.pullback);
                }
                let operands = call.operands().into_iter().flatten().flatten().filter(|_| records);
                operands.for_each(|key| self.key(tables, key));
            }
            Op::Loop(frame) if records => self.repeat(tables, *frame),
            _ => {}
        }
    }
}

/// Whether a loop and those in it have at `most` so many turns, and no call whose pullback could be
/// too large to copy.
fn is_small_nest(tables: &Tables, frame: FrameId, most: usize) -> bool {
    let turns = tables[frame].few_turns().map(|it| it.most);
    let Some(turns) = turns.filter(|turns| (1..=most).contains(turns)) else { return false };
    tables.ops_of(frame).all(|op| match op {
        Op::Call(call) => call.kind != CallKind::Other,
        Op::Loop(inner) => is_small_nest(tables, *inner, most / turns.max(2)),
        _ => true,
    })
}
