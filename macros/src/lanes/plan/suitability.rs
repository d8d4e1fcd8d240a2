//! Whether a turn can run in lanes.

use super::Plan;
use crate::lanes::activity::expect_typed_floats;
use crate::lanes::program::*;
use crate::lanes::spread::Spread;

/// Each has a reverse sweep of its own.
const MOST_SUMS: usize = 4;

impl Plan {
    pub(super) fn check(&self) -> Result<(), &'static str> {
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
        if program.regions.iter().any(|it| it.until.is_some()) {
            return Err(
                "the turns of an inner loop have to be counted by a `for`, with no jump out of it",
            );
        }
        expect_typed_floats(program)?;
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
    pub(super) fn check_map(&self) -> Result<(), &'static str> {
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
}
