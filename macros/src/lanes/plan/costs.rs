//! What lanes save against the ordinary sweep.
//!
//! The figures are tenths of a nanosecond in a turn, as measured on a Zen 5. Only speed depends on them.

use super::{Plan, Step};
use crate::lanes::program::*;
use crate::library::Name;

/// Less is not worth a kernel's build time.
const LEAST_GAIN: i64 = 15;
/// For a float of the gradient, which is zeroed, tested, copied and added.
const HANDOVER: i64 = 8;
/// What an inner loop is taken to have.
const TURNS: i64 = 8;

impl Plan {
    fn depth(&self, id: Id) -> u32 {
        let inner = self.program.around(self.program[id].region).take_while(|&it| it != TURN);
        inner.filter(|it| matches!(self.program.regions[it.0].control, Control::Repeats(_))).count()
            as u32
    }

    fn varying_floats(&self) -> impl Iterator<Item = Id> {
        self.ids().filter(|&id| !self.is_uniform(id) && self.program[id].kind == Kind::Float)
    }

    fn has_inner_products(&self) -> bool {
        let multiplies = |id: Id| {
            matches!(
                self.program[id].op,
                Op::Binary(Binary::Mul | Binary::Div, ..) | Op::Method(..)
            )
        };
        self.varying_floats().any(|id| multiplies(id) && self.depth(id) > 0)
    }

    fn gain_of(&self, id: Id) -> i64 {
        use Name::*;
        let gain = match self.program[id].op {
            Op::Read(..) if self.active[id] && self.row_read(id).is_some() => -9,
            Op::Read(place, _) if !self.is_adjacent(place) => -4,
            Op::Method(exp | ln | powf | sin | cos | tanh, _) => 35,
            Op::Method(..) | Op::Binary(Binary::Div, ..) => 10,
            Op::Binary(..) => 3,
            _ => 0,
        };
        gain * if self.row_read(id).is_some() { TURNS } else { TURNS.pow(self.depth(id).min(3)) }
    }

    /// `is_repeated` if the loop is in another, where it seldom reads all of a slice.
    pub(super) fn gain(&self, is_repeated: bool) -> Result<i64, &'static str> {
        let gathers = self
            .active_reads()
            .filter(|&(id, place)| !self.is_uniform(id) && !self.is_adjacent(place));
        let streamed = self.targets.len() - self.shared_targets;
        let floats = if is_repeated { 2 * gathers.count().max(streamed) } else { streamed };
        // The slopes of a struct's field are handed over one at a time.
        let fields = self
            .targets
            .iter()
            .filter(|it| !it.is_sliced && it.steps.contains(&Step::Index))
            .count();
        let handover = HANDOVER * (floats + fields) as i64;
        // The ordinary loop has to predict each branch, in both sweeps.
        let arms = (0..self.program.regions.len())
            .filter(|&it| self.arm(RegionId(it)) == Some(RegionId(it)));
        let gain = self.varying_floats().map(|id| self.gain_of(id)).sum::<i64>()
            + 5 * arms.count() as i64
            - 5;
        // Terms from an inner loop wait in memory for their place in the sum.
        let waits = |&(region, statement): &(RegionId, Statement)| {
            matches!(statement, Statement::Term(..)) && self.is_in_inner_loop(region)
        };
        let gain = gain - 5 * TURNS * self.program.statements().filter(waits).count() as i64;
        match self.program.goal {
            // The ordinary loop waits for each comparison, and records it.
            Some(Goal::Extremum(_)) if !is_repeated => Ok(gain.max(0) + LEAST_GAIN),
            // Each read has a pass of its own in both sweeps.
            Some(Goal::Map(_)) => Some(gain - 10 * self.active_reads().count() as i64)
                .filter(|&it| it >= LEAST_GAIN)
                .ok_or(TOO_LITTLE),
            _ if gain - handover >= LEAST_GAIN => Ok(gain),
            _ => Err(TOO_LITTLE),
        }
    }

    /// Several registers hide the latency of a short turn. A long one would only spill them.
    pub(super) fn choose_registers(&self) -> usize {
        match self.varying_floats().count() {
            length if length <= 24 || self.has_inner_products() => 4,
            ..=400 => 2,
            _ => 1,
        }
    }
}

const TOO_LITTLE: &str = "its turn does too little arithmetic for each float that it reads";
