//! Decides whether a program suits lanes, and what its reverse sweep keeps and computes again.

use super::program::*;
use super::shape::Shape;
use super::spread::{self, Each, Spread};
use crate::library::Name;
use crate::types::{Float, Sequence};
use std::collections::BTreeSet;
use syn::Member;

/// Each has a reverse sweep of its own.
const MOST_SUMS: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Step {
    Index,
    /// Into a short array, as if that were a struct.
    Fixed(usize),
    Field(Member),
    Pointee,
}

/// Floats of an input that have slopes: one, a row of them or a list of rows.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub input: usize,
    pub steps: Vec<Step>,
    /// Its rows are slices of floats.
    pub is_sliced: bool,
}

/// A read of element `start + offset` of a sequence, where only the offset changes within a turn.
pub struct RowRead {
    pub row: usize,
    pub offset: Vec<Id>,
}

#[derive(PartialEq)]
pub struct Row {
    pub sequence: Id,
    pub start: Vec<Id>,
}

pub struct Plan {
    pub program: Program,
    pub spreads: Each<Spread>,
    pub active: Each<bool>,
    pub targets: Vec<Target>,
    /// How many come first, of which all lanes always read the same float.
    pub shared_targets: usize,
    /// Whether any follow of which they sometimes do.
    pub has_mixed_targets: bool,
    pub rows: Vec<Row>,
    row_reads: Vec<Option<RowRead>>,
    /// What the reverse sweep reads, and of that what a record holds.
    pub needed: BTreeSet<Id>,
    pub saved: BTreeSet<Id>,
    pub registers: usize,
}

impl Plan {
    pub fn new(program: Program) -> Result<Plan, &'static str> {
        let (spreads, active) = (spread::spreads(&program), spread::activity(&program));
        let (targets, rows, row_reads, needed, saved) = Default::default();
        let mut plan = Plan {
            program,
            spreads,
            active,
            targets,
            shared_targets: 0,
            has_mixed_targets: false,
            rows,
            row_reads,
            needed,
            saved,
            registers: 1,
        };
        plan.check()?;
        plan.check_map()?;
        plan.find_targets()?;
        plan.row_reads = plan.ids().map(|id| plan.find_row(id)).collect();
        plan.find_needs();
        plan.registers = plan.choose_registers()?;
        Ok(plan)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.program.definitions.len()).map(Id)
    }

    pub fn is_uniform(&self, id: Id) -> bool {
        self.spreads[id] == Spread::Uniform
    }

    pub fn arm(&self, region: RegionId) -> Option<RegionId> {
        self.spreads.arm(&self.program, region)
    }

    pub fn step(&self, id: Id) -> Option<i64> {
        spread::step(&self.program, &self.spreads, id)
    }

    pub fn active_sums(&self) -> Vec<usize> {
        let sums = self.program.statements().filter_map(|(_, it)| match it {
            Statement::Term(sum, term) if self.active[term] => Some(sum),
            _ => None,
        });
        Vec::from_iter(BTreeSet::from_iter(sums))
    }

    fn check(&self) -> Result<(), &'static str> {
        let program = &self.program;
        for (region, statement) in program.statements() {
            let at = match statement {
                Statement::Define(id) if region == PRELUDE && self.active[id] => {
                    return Err("its items are computed from varied data; collect them first");
                }
                Statement::Define(id) => match program[id].op {
                    Op::Agreed(count)
                        if !self.is_uniform(count)
                            && self.step(count).is_some_and(|it| it != 0) =>
                    {
                        return Err(
                            "the count of an inner loop or the length of a slice changes from turn to turn",
                        );
                    }
                    Op::Load(_, at) => at,
                    _ => continue,
                },
                Statement::Store { at, .. } => at,
                _ => continue,
            };
            if !self.is_uniform(at) {
                return Err("an index into a buffer changes from turn to turn");
            }
        }
        if program.float == Float::F32 && spread::has_untyped_floats(program) {
            return Err("it compares or casts floats that are made of literals; write their type");
        }
        match self.active_sums().len() {
            _ if program.goal != Some(Goal::Sum) && program.sums.len() > 1 => {
                Err("it has a total beside its maximum or its results")
            }
            0 => Err("it adds nothing that is varied to a sum"),
            1..=MOST_SUMS => Ok(()),
            _ => Err("it has more than four sums"),
        }
    }

    /// A map keeps a slope for each read in each turn, and has to know later where each has read.
    fn check_map(&self) -> Result<(), &'static str> {
        let (program, Some(Goal::Map(destination))) = (&self.program, self.program.goal) else {
            return Ok(());
        };
        let terms = program.statements().filter(|it| matches!(it.1, Statement::Term(..)));
        if !terms.map(|it| it.0).eq([TURN]) {
            return Err("not every turn gives one item");
        }
        for (read, place) in self.active_reads() {
            let (target, indices) = self.target_of(place);
            let is_plain = target.steps.is_empty() || target.is_sliced && target.steps.len() == 1;
            if !is_plain
                || !indices.iter().all(|&it| self.is_regular(it))
                || self.is_in_inner_loop(program[read].region)
            {
                return Err(
                    "a map reads varied data in an inner loop, in a list of rows or structs, or by a list of indices",
                );
            }
        }
        let is_carried = |id: Id| match (destination, &program[id].op) {
            (Destination::Stored(input, at), &Op::Read(place, _)) => {
                self.target_of(place).0.input == input
                    && program.element_of_input(place) != Some((input, at))
            }
            (Destination::Pushed(input), &(Op::Read(place, _) | Op::Length(place))) => {
                self.target_of(place).0.input == input
            }
            _ => false,
        };
        match destination {
            Destination::Stored(_, at) if self.step(at) != Some(1) || !self.is_regular(at) => {
                Err("its turns do not store neighbouring elements")
            }
            _ if self.ids().any(is_carried) => Err("a turn reads what another may store"),
            _ => Ok(()),
        }
    }

    /// Whether an index has one step from the first turn of the loop to the last.
    fn is_regular(&self, id: Id) -> bool {
        match self.program[id].op {
            _ if self.program[id].region == PRELUDE => true,
            Op::Binary(_, a, b) => {
                self.spreads[id] == Spread::Strided && self.is_regular(a) && self.is_regular(b)
            }
            ref op => *op == Op::Counter(TURN),
        }
    }

    /// Whether the adjoint of what is spread so is one register, whose lanes are added up later.
    pub fn is_narrow(&self, spread: Spread) -> bool {
        spread == Spread::Uniform && !self.program.is_map()
    }

    /// What a place is a float of, and the indices on the way.
    pub fn target_of(&self, place: Id) -> (Target, Vec<Id>) {
        let (mut ops, mut inner) = (Vec::new(), place);
        let input = loop {
            match &self.program[inner].op {
                Op::Input(input) => break *input,
                op => {
                    ops.push(op);
                    inner = op.operands()[0];
                }
            }
        };
        let (mut shape, mut steps, mut indices) =
            (self.program.inputs[input].shape.clone(), Vec::new(), Vec::new());
        for op in ops.into_iter().rev() {
            let (step, inside) = match (op, &shape) {
                (&Op::Element(_, at), Shape::Sequence(kind, item, _)) => {
                    let fixed = self
                        .program
                        .constant(at)
                        .filter(|_| *kind == Sequence::Array && !indices.is_empty());
                    indices.extend(fixed.is_none().then_some(at));
                    (fixed.map_or(Step::Index, |at| Step::Fixed(at as usize)), (**item).clone())
                }
                (Op::Field(_, member), _) => {
                    (Step::Field(member.clone()), shape.field(member).unwrap_or(Shape::Unseen))
                }
                (Op::Pointee(_), Shape::Ref(pointee)) => (Step::Pointee, (**pointee).clone()),
                _ => continue,
            };
            steps.push(step);
            shape = inside;
        }
        let is_sliced = steps.last() == Some(&Step::Index) && matches!(shape, Shape::Float(_));
        (Target { input, steps, is_sliced }, indices)
    }

    /// The number of the target at `place`, the row that it is in, and its index there.
    pub fn position(&self, place: Id) -> (usize, Option<Id>, Option<Id>) {
        let (target, mut indices) = self.target_of(place);
        let (at, row) = (indices.pop(), indices.pop());
        (self.targets.iter().position(|it| *it == target).unwrap_or_default(), row, at)
    }

    /// Each read of a float that has a slope, and its place.
    pub fn active_reads(&self) -> impl Iterator<Item = (Id, Id)> {
        self.ids().filter(|&id| self.active[id]).filter_map(|id| match self.program[id].op {
            Op::Read(place, _) => Some((id, place)),
            _ => None,
        })
    }

    fn find_targets(&mut self) -> Result<(), &'static str> {
        // With whether all lanes read one float of it anywhere, and whether they read several.
        let mut found: Vec<(Target, [bool; 2])> = Vec::new();
        for (_, place) in self.active_reads() {
            let (target, indices) = self.target_of(place);
            let mut past_fixed = target.steps.iter().skip_while(|it| !matches!(it, Step::Fixed(_)));
            if indices.len() > 2 || past_fixed.any(|it| *it == Step::Index) {
                return Err("varied data lies more than two indices deep");
            }
            let at = found.iter().position(|(it, _)| *it == target).unwrap_or(found.len());
            found.extend((at == found.len()).then_some((target, [false; 2])));
            found[at].1[usize::from(!self.is_uniform(place))] = true;
        }
        found.sort_by_key(|&(_, [is_shared, is_streamed])| (is_streamed, !is_shared));
        self.shared_targets = found.iter().filter(|it| !it.1[1]).count();
        self.has_mixed_targets = found.iter().any(|it| it.1 == [true; 2]);
        self.targets = found.into_iter().map(|(it, _)| it).collect();
        Ok(())
    }

    pub fn row_read(&self, id: Id) -> Option<&RowRead> {
        self.row_reads[id.0].as_ref()
    }

    fn is_in_inner_loop(&self, region: RegionId) -> bool {
        let mut inner = self.program.around(region).take_while(|&it| it != TURN);
        inner.any(|it| matches!(self.program.regions[it.0].control, Control::Repeats(_)))
    }

    /// Neighbouring lanes that read neighbouring floats need no such copy.
    fn find_row(&mut self, id: Id) -> Option<RowRead> {
        let Definition {
            op: Op::Read(place, Reading::Exact | Reading::Cast),
            kind: Kind::Float,
            region,
        } = self.program[id]
        else {
            return None;
        };
        let Op::Element(sequence, at) = self.program[place].op else { return None };
        let is_fixed = |id: Id| [PRELUDE, TURN].contains(&self.program[id].region);
        let is_repeated =
            region != TURN && matches!(self.program.regions[region.0].control, Control::Repeats(_));
        (!self.is_uniform(id) && !self.is_adjacent(place) && is_fixed(sequence) && is_repeated)
            .then_some(())?;
        // So the first turn or the last has the largest offset.
        let is_steady = |id: Id| self.program[id].region != region;
        let is_counter = |id: Id| self.program[id].op == Op::Counter(region);
        let is_linear = |id: Id| match self.program[id].op {
            Op::Binary(Binary::Mul, a, b)
                if is_counter(a) && is_steady(b) || is_steady(a) && is_counter(b) =>
            {
                true
            }
            _ => is_steady(id) || is_counter(id),
        };
        let (mut open, mut start, mut offset) = (vec![at], Vec::new(), Vec::new());
        while let Some(term) = open.pop() {
            match self.program[term].op {
                _ if is_fixed(term) => start.push(term),
                _ if self.is_uniform(term) && is_linear(term) => offset.push(term),
                Op::Binary(Binary::Add, a, b) => open.extend([a, b]),
                _ => return None,
            }
        }
        let row = Row { sequence, start };
        let number = self.rows.iter().position(|it| *it == row).unwrap_or(self.rows.len());
        self.rows.extend((number == self.rows.len()).then_some(row));
        Some(RowRead { row: number, offset })
    }

    /// Whether the slopes of a method use its operands, and whether they use its result.
    pub fn slopes_use(&self, id: Id, method: Name) -> [bool; 2] {
        use Name::*;
        match method {
            _ if self.is_uniform(id) => [true, true],
            exp | exp2 | sqrt | cbrt | recip | tan => [false, true],
            tanh | ln | ln_1p | log2 | log10 | sin | cos | sinh | cosh | abs | atan | atan2
            | clamp | mul_add => [true, false],
            _ => [true, true],
        }
    }

    fn find_needs(&mut self) {
        let mut open = Vec::new();
        for (_, statement) in self.program.statements() {
            match statement {
                Statement::Run(inner) => match self.program.regions[inner.0].control {
                    Control::Repeats(id) | Control::OnlyIf(id) if self.is_swept(inner) => {
                        open.push(id)
                    }
                    _ => {}
                },
                Statement::Store { buffer, at, .. } if self.active.buffers[buffer.0] => {
                    open.push(at)
                }
                Statement::Term(_, term)
                    if matches!(self.program.goal, Some(Goal::Extremum(_))) =>
                {
                    open.push(term)
                }
                Statement::Define(id) if self.active[id] => match self.program[id].op {
                    Op::Binary(Binary::Mul, a, b) => open.extend(
                        [(a, b), (b, a)].into_iter().filter(|it| self.active[it.0]).map(|it| it.1),
                    ),
                    Op::Binary(Binary::Div, _, b) => {
                        open.extend([b].into_iter().chain(self.active[b].then_some(id)))
                    }
                    Op::Method(name, ref operands) => {
                        let [uses_operands, uses_result] = self.slopes_use(id, name);
                        open.extend(
                            operands
                                .iter()
                                .filter(|_| uses_operands)
                                .chain(uses_result.then_some(&id)),
                        );
                    }
                    Op::Load(_, at) => open.push(at),
                    Op::Read(..) if let Some(read) = self.row_read(id) => open.extend(&read.offset),
                    Op::Read(place, _) => open.extend(self.target_of(place).1),
                    _ => {}
                },
                _ => {}
            }
        }
        let mut is_cheap = vec![false; self.program.definitions.len()];
        for id in self.ids() {
            is_cheap[id.0] = self.is_at_hand(id) || self.is_computed_again(id, &is_cheap);
        }
        while let Some(id) = open.pop() {
            if self.is_at_hand(id) || !self.needed.insert(id) {
                continue;
            }
            match self.row_read(id) {
                Some(read) => open.extend(&read.offset),
                None if is_cheap[id.0] => open.extend(self.program[id].op.operands()),
                None => drop(self.saved.insert(id)),
            }
        }
    }

    /// It is still in scope when the reverse sweep runs.
    fn is_at_hand(&self, id: Id) -> bool {
        [PRELUDE, TURN].contains(&self.program[id].region)
    }

    fn is_computed_again(&self, id: Id, is_cheap: &[bool]) -> bool {
        let Definition { op, kind, .. } = &self.program[id];
        let is_read = |it: &Id| is_cheap[it.0] && !matches!(self.program[*it].op, Op::Binary(..));
        match (op, kind) {
            (Op::Get(_) | Op::Load(..), _) => false,
            (Op::Agreed(inner), _) => self.is_uniform(*inner),
            (_, Kind::Place) => true,
            (Op::Read(place, _), _) => {
                self.is_uniform(id) || self.row_read(id).is_some() || self.is_adjacent(*place)
            }
            (_, Kind::Int) => self.spreads[id] < Spread::Varying && !matches!(op, Op::ToInt(..)),
            (
                Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..)
                | Op::Negate(_)
                | Op::Typed(_)
                | Op::Detached(_),
                Kind::Float,
            ) => op.operands().iter().all(|it| is_read(it) || self.is_at_hand(*it)),
            _ => false,
        }
    }

    /// Whether neighbouring lanes have neighbouring elements at `place`.
    pub fn is_adjacent(&self, place: Id) -> bool {
        matches!(self.program[place].op, Op::Element(sequence, at) if self.is_uniform(sequence) && self.step(at) == Some(1))
    }

    /// Whether something beside `place` goes through it, and so checks its index.
    pub fn is_read_where_made(&self, place: Id) -> bool {
        let statements = &self.program.regions[self.program[place].region.0].statements;
        let reads = |id: Id| {
            self.program[id].op.operands().first() == Some(&place)
                && (self.program[id].kind != Kind::Place || self.is_read_where_made(id))
        };
        statements.iter().any(|it| matches!(*it, Statement::Define(id) if reads(id)))
    }

    /// Whether the reverse sweep has anything to do in `region`.
    pub fn is_swept(&self, region: RegionId) -> bool {
        self.program.regions[region.0].statements.iter().any(|statement| match *statement {
            Statement::Define(id) | Statement::Term(_, id) => self.active[id],
            Statement::Set(variable, _) => self.active.variables[variable.0],
            Statement::Store { buffer, .. } => self.active.buffers[buffer.0],
            Statement::Run(inner) => self.is_swept(inner),
            Statement::Reserve(..) => false,
        })
    }

    /// Several registers hide the latency of a short turn. A long one would only spill them.
    fn choose_registers(&self) -> Result<usize, &'static str> {
        let (mut length, mut gain) = (
            0,
            match self.program.goal {
                // The ordinary loop waits for each comparison, and records it.
                Some(Goal::Extremum(_)) => LEAST_GAIN,
                // Each read has a pass of its own in both sweeps.
                Some(Goal::Map(_)) => -2 * self.active_reads().count() as i32,
                _ => 0,
            },
        );
        for id in self.ids().filter(|&id| !self.is_uniform(id)) {
            let Definition { op, kind, region } = &self.program[id];
            if self.is_in_inner_loop(*region) && *kind == Kind::Float {
                return Ok(4);
            }
            length += i32::from(*kind == Kind::Float);
            gain += match (op, kind) {
                (Op::Read(place, _), _) if !self.is_adjacent(*place) => {
                    -1 - i32::from(self.active[id])
                }
                (Op::Method(Name::abs | Name::max | Name::min, _), _) => 2,
                (Op::Method(..), Kind::Float) => 6,
                (Op::Binary(Binary::Div, ..), Kind::Float) => 3,
                (Op::Binary(..), Kind::Float) => 1,
                _ => 0,
            };
        }
        match length {
            _ if gain < LEAST_GAIN => {
                Err("its turn does too little arithmetic for each float that it reads")
            }
            ..=24 => Ok(4),
            ..=400 => Ok(2),
            _ => Ok(1),
        }
    }
}

/// In operations that a vector does at once. Below it, the ordinary sweep is as fast.
const LEAST_GAIN: i32 = 4;
