//! What the reverse sweep of a whole function keeps, and what it computes again.

use crate::lanes::activity::Each;
use crate::lanes::program::*;
use crate::library::Name;
use std::collections::{BTreeSet, HashMap, HashSet};

/// What it costs to keep a float and a tangent, in operations.
const KEEPING: [usize; 2] = [3, 6];

#[derive(Default)]
pub struct Records {
    pub saved: BTreeSet<Id>,
    pub again: BTreeSet<Id>,
    /// The regions in which the sweep has anything to do.
    pub swept: HashSet<RegionId>,
    /// Of a method, by the number of its operand.
    pub slopes: HashMap<(Id, usize), Id>,
}

struct Chooser<'a> {
    program: &'a Program,
    /// The loads whose buffer no longer changes.
    settled: HashSet<Id>,
}

/// One way to have a region's values.
#[derive(Default)]
struct Choice {
    saved: BTreeSet<Id>,
    again: BTreeSet<Id>,
    outside: Vec<Id>,
    cost: usize,
}

impl Records {
    pub fn new(program: &Program, active: &Each<bool>) -> Self {
        let mut records = Records::default();
        for (at, definition) in program.definitions.iter().enumerate() {
            if let Op::Slope(_, by, operands) = &definition.op {
                records.slopes.extend(operands.last().map(|&result| ((result, *by), Id(at))));
            }
        }
        let (chooser, mut wanted) =
            (Chooser::new(program), vec![Vec::new(); program.regions.len()]);
        // An inner region has a higher number.
        for (at, region) in program.regions.iter().enumerate().skip(1).rev() {
            let needs =
                region.statements.iter().filter_map(|&it| records.needs(program, active, it));
            let needs = Vec::from_iter(needs);
            if needs.is_empty() {
                continue;
            }
            records.swept.insert(RegionId(at));
            let own = [needs.concat(), std::mem::take(&mut wanted[at])].concat();
            let choices = [false, true].map(|it| chooser.choice(RegionId(at), own.clone(), it));
            let choice = choices.into_iter().min_by_key(|it| it.cost).unwrap_or_default();
            choice.outside.into_iter().for_each(|id| wanted[program[id].region.0].push(id));
            records.saved.extend(choice.saved);
            records.again.extend(choice.again);
        }
        records
    }

    /// What the transpose of a statement reads, if it has one.
    fn needs(
        &self,
        program: &Program,
        active: &Each<bool>,
        statement: Statement,
    ) -> Option<Vec<Id>> {
        let id = match statement {
            Statement::Define(id) => id,
            Statement::Term(..) => return Some(Vec::new()),
            Statement::Set(variable, _) => return active.variables[variable.0].then(Vec::new),
            Statement::Store { buffer, at, .. } => {
                return active.buffers[buffer.0].then(|| vec![at]);
            }
            Statement::Reserve(..) => return None,
            Statement::Run(inner) => {
                let region = &program.regions[inner.0];
                let (Control::Repeats(id) | Control::OnlyIf(id)) = region.control else {
                    return None;
                };
                return self
                    .swept
                    .contains(&inner)
                    .then(|| vec![region.until.map_or(id, |it| it.1)]);
            }
        };
        let if_active = |it: Id, needed: Id| active[it].then_some(needed);
        Some(match &program[id].op {
            Op::Direction(_) => Vec::new(),
            _ if !active[id] => return None,
            &Op::Load(_, at) => vec![at],
            Op::Combination(shares) => {
                let both = |Share { tangent, slope, .. }: &Share| {
                    slope.map_or([None; 2], |it| [if_active(*tangent, it), if_active(it, *tangent)])
                };
                shares.iter().flat_map(both).flatten().collect()
            }
            &Op::Binary(Binary::Mul, a, b) => {
                if_active(a, b).into_iter().chain(if_active(b, a)).collect()
            }
            &Op::Binary(Binary::Div, _, b) => [b].into_iter().chain(if_active(b, id)).collect(),
            Op::Method(_, operands) => {
                (0..operands.len()).filter_map(|at| self.slopes.get(&(id, at)).copied()).collect()
            }
            Op::Slope(_, _, operands) => [&operands[..], &[id]].concat(),
            _ => Vec::new(),
        })
    }
}

impl<'a> Chooser<'a> {
    fn new(program: &'a Program) -> Self {
        let (mut settled, mut stored) = (HashSet::new(), HashSet::new());
        // From the end, and a whole loop at a time.
        for &outermost in program.regions[PRELUDE.0].statements.iter().rev() {
            let Statement::Run(region) = outermost else {
                if let Statement::Store { buffer, .. } = outermost {
                    stored.insert(buffer);
                }
                continue;
            };
            let statements = program.in_order(region);
            stored.extend(statements.iter().filter_map(|it| match it.1 {
                Statement::Store { buffer, .. } => Some(buffer),
                _ => None,
            }));
            settled.extend(statements.iter().filter_map(|it| match it.1 {
                Statement::Define(id) if let Op::Load(buffer, _) = program[id].op => {
                    (!stored.contains(&buffer)).then_some(id)
                }
                _ => None,
            }));
        }
        Chooser { program, settled }
    }

    fn choice(&self, region: RegionId, mut open: Vec<Id>, repeats_arithmetic: bool) -> Choice {
        let mut choice = Choice::default();
        while let Some(id) = open.pop() {
            let Definition { op, kind, region: home } = &self.program[id];
            if *home != region {
                choice.outside.push(id);
            } else if !self.is_computed_again(id, repeats_arithmetic) {
                let cost = KEEPING[usize::from(*kind == Kind::Tangent)];
                choice.cost += usize::from(choice.saved.insert(id)) * cost;
            } else if choice.again.insert(id) {
                choice.cost += if let Op::Combination(shares) = op { shares.len() } else { 1 };
                open.extend(op.operands());
            }
        }
        choice
    }

    fn is_computed_again(&self, id: Id, repeats_arithmetic: bool) -> bool {
        use Name::*;
        let Definition { op, kind, .. } = &self.program[id];
        let is_of_floats = op.operands().iter().any(|&it| self.program[it].kind.is_real());
        match op {
            Op::Get(_) | Op::Turns(_) | Op::Direction(_) | Op::Curve(..) | Op::Revalued(..) => {
                false
            }
            Op::Load(..) => self.settled.contains(&id),
            _ if !is_of_floats => true,
            _ if !kind.is_real() => false,
            Op::Typed(_) | Op::Cast(_) | Op::Detached(_) | Op::Slope(exp, ..) => true,
            Op::Method(name, _) => repeats_arithmetic && matches!(name, abs | min | max | clamp),
            Op::Slope(name, ..) => {
                repeats_arithmetic
                    && matches!(name, abs | min | max | clamp | sqrt | ln | ln_1p | recip)
            }
            _ => repeats_arithmetic,
        }
    }
}
