//! Where the slope of each read goes, and which reads share a transposed row.

use super::Plan;
use crate::lanes::program::*;
use crate::lanes::shape::Shape;
use crate::types::Sequence;
use syn::Member;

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

impl Plan {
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

    pub(super) fn find_targets(&mut self) -> Result<(), &'static str> {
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

    /// Neighbouring lanes that read neighbouring floats need no such copy.
    pub(super) fn find_row(&mut self, id: Id) -> Option<RowRead> {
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
}
