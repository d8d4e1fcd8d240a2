//! What the reverse sweep keeps, and what it computes again.

use super::Plan;
use crate::lanes::program::*;
use crate::lanes::spread::Spread;
use crate::library::Name;

impl Plan {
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

    pub(super) fn find_needs(&mut self) {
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
                    Op::Slope(_, _, ref operands) => open.extend(operands.iter().chain([&id])),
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
}
