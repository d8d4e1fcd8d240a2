//! The buffers that are arrays. A constant indexes one directly, which spares rustc a borrow and a `?`.

use crate::lanes::program::*;
use crate::lanes::whole::ranges::Ranges;
use std::collections::HashSet;

/// A buffer up to this constant length is an array.
const LONGEST: usize = 64;

pub struct Arrays {
    /// That of each buffer, if it is an array.
    lengths: Vec<Option<usize>>,
    /// Each loop, with the buffers that it may see as cells.
    windowed: HashSet<(RegionId, Buffer)>,
}

impl Arrays {
    pub fn new(program: &Program, ranges: &Ranges) -> Self {
        let (mut lengths, mut windowed) = (vec![Some(0); program.buffers.len()], HashSet::new());
        for (region, statement) in program.statements() {
            let (buffer, at) = match statement {
                Statement::Reserve(buffer, length) => {
                    let length = program.constant(length).and_then(|it| usize::try_from(it).ok());
                    let both = lengths[buffer.0].zip(length.filter(|&it| it <= LONGEST));
                    lengths[buffer.0] = both.map(|(a, b)| a.max(b));
                    continue;
                }
                Statement::Store { buffer, at, .. } => (buffer, at),
                Statement::Define(id) if let Op::Load(buffer, at) = program[id].op => (buffer, at),
                _ => continue,
            };
            windowed.extend(ranges.has_unit_step(at).then_some((region, buffer)));
        }
        Arrays { lengths, windowed }
    }

    pub fn length(&self, buffer: Buffer) -> Option<usize> {
        self.lengths[buffer.0]
    }

    /// `None` unless a statement of `region` can index the array itself.
    pub fn index(
        &self,
        program: &Program,
        region: RegionId,
        buffer: Buffer,
        at: Id,
    ) -> Option<usize> {
        let at = usize::try_from(program.constant(at)?).ok()?;
        let is_windowed = program.around(region).any(|it| self.windowed.contains(&(it, buffer)));
        (at < self.length(buffer)? && !is_windowed).then_some(at)
    }
}
