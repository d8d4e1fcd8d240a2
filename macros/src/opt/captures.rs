//! Finds the closures that a loop makes in each turn, of a variable that it does not change.
//!
//! A closure's tangent has a copy of that variable's. A forward sweep makes the copy once, and hands
//! it from each turn's closure to the next.

use super::{Steady, Usage};
use crate::ir::*;

pub struct SteadyCapture {
    pub closure: AdjointId,
    /// The step from the closure's tangent to the copy, and the variable's number.
    pub step: Step,
    pub at: usize,
    /// The frame in each turn of which the copy is made anew.
    pub frame: FrameId,
}

pub fn steady_captures(tables: &Tables, usage: &Usage, steady: &Steady) -> Vec<SteadyCapture> {
    let mut found = Vec::new();
    for op in tables.ops() {
        let Op::Store { to, from: Stored::Parts(parts), .. } = op else { continue };
        let Some(closure) = to.whole().filter(|&it| !usage.lasts(it)) else { continue };
        for (step, source) in parts {
            if let (&Part::Captured { at, is_lent: true, .. }, Source::Place(place)) =
                (&step.part, source)
                && let Some(outermost) = steady.outermost(tables, place, tables[closure].frame)
                && let Some(frame) = tables.frames_around(outermost).nth(1)
            {
                found.push(SteadyCapture { closure, step: step.clone(), at, frame });
            }
        }
    }
    found
}
