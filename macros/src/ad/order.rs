//! The order in which a sweep takes the operations of one frame.

use crate::ir::{FrameId, SegmentId, Tables};

pub enum Pass {
    /// An operation, by its segment and its place there.
    Op(SegmentId, usize),
    /// Segments that ran all or none, and what they hold.
    Run(Vec<SegmentId>, Vec<Pass>),
}

/// As the function ran them. Only the segments that `may_be_skipped` start a run of their own.
pub fn passes(tables: &Tables, frame: FrameId, may_be_skipped: &dyn Fn(SegmentId) -> bool) -> Pass {
    run(tables, tables[frame].first, may_be_skipped)
}

fn run(tables: &Tables, first: SegmentId, may_be_skipped: &dyn Fn(SegmentId) -> bool) -> Pass {
    // It is walked in a loop, so that its length costs no stack.
    let next = |&segment: &SegmentId| {
        tables[segment].children.last().copied().filter(|&it| !may_be_skipped(it))
    };
    let (segments, mut inside) =
        (Vec::from_iter(std::iter::successors(Some(first), next)), Vec::new());
    for (position, &segment) in segments.iter().enumerate() {
        let children = &tables[segment].children;
        let aside = children.len() - usize::from(position + 1 < segments.len());
        inside.extend((0..tables[segment].ops.len()).map(|at| Pass::Op(segment, at)));
        inside.extend(children[..aside].iter().map(|&child| run(tables, child, may_be_skipped)));
    }
    Pass::Run(segments, inside)
}

pub fn transpose(pass: &mut Pass) {
    if let Pass::Run(_, inside) = pass {
        inside.reverse();
        inside.iter_mut().for_each(transpose);
    }
}
