//! Limits on a function's size, past which the macro or rustc would take minutes.
//!
//! Those on its nesting are in `syntax::depth`.

#[cfg(test)]
mod tests;

use crate::ir::{Body, Frame, Hole, Op, Source, Stored, Tables};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

/// Each round inlines one level of closures and chains, or one of the `let`s that are in use together.
pub const MOST_ROUNDS: usize = 64;
/// Also after inlining: a closure that calls another several times multiplies them.
const MOST_TOKENS: usize = 1 << 16;

/// Deeper code would overflow rustc's stack.
const MOST_BRANCHES_IN_A_ROW: usize = 384;
/// rustc's time to infer the types of one function grows with their square.
const MOST_OPERATIONS: usize = 4096;
/// What a loop, a twin closure or a site of a pointer counts as.
const LARGE_OPERATION: usize = 16;
/// The type of a loop's record holds those of the loops inside.
const MOST_NESTED_LOOPS: usize = 32;

pub const TOO_MUCH_INLINED: &str = "a function with this many nested closures or chains; make some \
    of them `#[differentiable]` functions";

pub fn is_too_long(code: &impl ToTokens) -> bool {
    fn count(code: TokenStream) -> usize {
        let inside = |token| if let TokenTree::Group(it) = token { count(it.stream()) } else { 0 };
        code.into_iter().map(|token| 1 + inside(token)).sum()
    }
    count(code.to_token_stream()) > MOST_TOKENS
}

pub fn too_long() -> String {
    format!("a function of more than {MOST_TOKENS} tokens; split it, or move its tables out")
}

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
    let own = body.tables.segments.iter().flat_map(|segment| &segment.ops).map(|op| match op {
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
    let in_closures = body.tables.holes.iter().map(|hole| match hole {
        Hole::Closure(closure) => LARGE_OPERATION + operations(&closure.body),
        _ => 0,
    });
    let sites = body.tables.pointers.iter().map(|pointer| LARGE_OPERATION * pointer.sites.len());
    own.chain(in_closures).chain(sites).sum()
}

fn loop_depth(tables: &Tables) -> usize {
    let depth = |frame| {
        let outer = |frame: &&Frame| Some(&tables[tables[frame.repeats.as_ref()?.segment].frame]);
        std::iter::successors(Some(frame), outer).count() - 1
    };
    tables.frames.iter().map(depth).max().unwrap_or(0)
}
