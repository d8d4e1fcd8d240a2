//! The integers of a loop that follow its counter. What holds of them in the first turn and the last
//! holds in all, so the turns themselves test nothing, and can be vectorised.

use crate::lanes::program::*;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Ranges {
    /// Each such integer, with its step if that is a constant.
    steps: HashMap<Id, Option<i64>>,
    /// The checks on them, and their comparisons.
    checks: HashSet<Id>,
}

impl Ranges {
    pub fn new(program: &Program) -> Self {
        let mut ranges = Ranges::default();
        for (at, region) in program.regions.iter().enumerate() {
            if let (Control::Repeats(_), None) = (region.control, region.until) {
                region.definitions().for_each(|id| ranges.note(program, RegionId(at), id));
            }
        }
        ranges
    }

    fn note(&mut self, program: &Program, region: RegionId, id: Id) {
        let is_steady = |it: Id| program[it].region != region && program[it].kind == Kind::Int;
        let of = |it: Id| if is_steady(it) { Some(Some(0)) } else { self.steps.get(&it).copied() };
        let step = match program[id].op {
            Op::Counter(_) => Some(Some(1)),
            Op::Agreed(a) => of(a),
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                let sum = if op == Binary::Add { i64::checked_add } else { i64::checked_sub };
                of(a).zip(of(b)).map(|(a, b)| sum(a?, b?))
            }
            Op::Binary(Binary::Mul, a, b) if is_steady(a) || is_steady(b) => {
                let (moving, factor) = if is_steady(a) { (b, a) } else { (a, b) };
                of(moving).map(|step| step?.checked_mul(program.constant(factor)?))
            }
            Op::Check(holds)
                if let Op::Binary(Binary::Less | Binary::AtMost, a, b) = program[holds].op
                    && program[holds].region == region
                    && of(a).and(of(b)).is_some() =>
            {
                return self.checks.extend([holds, id]);
            }
            _ => None,
        };
        self.steps.extend(step.map(|step| (id, step)));
    }

    pub fn follows_counter(&self, id: Id) -> bool {
        self.steps.contains_key(&id)
    }

    pub fn is_tested_outside(&self, id: Id) -> bool {
        self.follows_counter(id) || self.checks.contains(&id)
    }

    pub fn has_unit_step(&self, id: Id) -> bool {
        self.steps.get(&id) == Some(&Some(1))
    }
}
