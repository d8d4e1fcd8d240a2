//! Decides how a program runs in lanes.

mod costs;
mod reads;
mod records;
mod suitability;

pub use reads::{RowRead, Step, Target};

use super::activity::{Each, activity};
use super::program::*;
use super::spread::{self, Spread};
use reads::Row;
use std::collections::BTreeSet;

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
    /// What a turn saves, in tenths of a nanosecond.
    pub gain: i64,
    pub registers: usize,
}

impl Plan {
    pub fn new(program: Program, is_repeated: bool) -> Result<Plan, &'static str> {
        let (spreads, active) = (spread::spreads(&program), activity(&program));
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
            gain: 0,
            registers: 1,
        };
        plan.check()?;
        plan.check_map()?;
        plan.find_targets()?;
        plan.row_reads = plan.ids().map(|id| plan.find_row(id)).collect();
        plan.find_needs();
        (plan.gain, plan.registers) = (plan.gain(is_repeated)?, plan.choose_registers());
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

    /// Whether the adjoint of what is spread so is one register, whose lanes are added up later.
    pub fn is_narrow(&self, spread: Spread) -> bool {
        spread == Spread::Uniform && !self.program.is_map()
    }

    fn is_in_inner_loop(&self, region: RegionId) -> bool {
        let mut inner = self.program.around(region).take_while(|&it| it != TURN);
        inner.any(|it| matches!(self.program.regions[it.0].control, Control::Repeats(_)))
    }
}
