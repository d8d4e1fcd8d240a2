//! Limits on a body's operations, past which rustc would take minutes.

use super::{Body, FrameId, Op, Source, Stored, Tables};

/// Deeper code would overflow rustc's stack.
const MOST_BRANCHES_IN_A_ROW: usize = 384;
/// rustc's time to infer the types of one function grows with their square.
const MOST_OPERATIONS: usize = 4096;
/// What a loop, a twin closure or a site of a pointer counts as.
const LARGE_OPERATION: usize = 16;
/// The type of a loop's record holds those of the loops inside.
const MOST_NESTED_LOOPS: usize = 32;

/// What to say of a body that passes a limit.
pub fn excess(body: &Body) -> Option<String> {
    let what = if body.tables.conditional_depth() > MOST_BRANCHES_IN_A_ROW {
        format!("{MOST_BRANCHES_IN_A_ROW} branches that depend on one another")
    } else if loop_depth(&body.tables) > MOST_NESTED_LOOPS {
        format!("{MOST_NESTED_LOOPS} loops inside one another")
    } else if operations(body) > MOST_OPERATIONS {
        format!("{MOST_OPERATIONS} operations on varied data")
    } else {
        return None;
    };
    Some(format!("a function with more than {what}; split it"))
}

fn operations(body: &Body) -> usize {
    let own = body.tables.ops().map(|op| match op {
        Op::Loop(_) => LARGE_OPERATION,
        // That of a parameter is not the user's.
        Op::Store { to, from: Stored::Copy(Source::Place(from)), .. }
            if body.tables.float_variable(to).is_some()
                && from.whole().is_some_and(|it| body.sinks.contains(&Some(it))) =>
        {
            0
        }
        // Each element of a literal counts.
        Op::Store { from, .. } => from.places().len().max(1),
        _ => 1,
    });
    let in_closures = body.tables.closures.iter().map(|it| LARGE_OPERATION + operations(&it.body));
    let sites = body.tables.pointers.iter().map(|pointer| LARGE_OPERATION * pointer.sites.len());
    own.chain(in_closures).chain(sites).sum()
}

fn loop_depth(tables: &Tables) -> usize {
    (0..tables.frames.len())
        .map(|frame| tables.frames_around(FrameId(frame)).count() - 1)
        .max()
        .unwrap_or(0)
}
