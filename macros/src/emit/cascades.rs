//! Finds the adjoints that a loop may add to in each of its turns, and only adds to. In a narrow
//! type, the runtime's `Cascade` sums those in blocks.

use super::places;
use super::usage::segments_of;
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};

/// Statements for before the reverse of a loop, and for the end of each turn.
pub fn of(tables: &Tables, frame: FrameId) -> (TokenStream, TokenStream) {
    let (mut frames, mut read, mut written) = (vec![frame], Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(&inner) = frames.get(next) {
        next += 1;
        for op in segments_of(tables, inner).into_iter().flat_map(|id| &tables[id].ops) {
            match op {
                Op::Loop(nested) => frames.push(*nested),
                Op::Store { to, .. } => written.extend(tables.roots(to)),
                Op::Call(call) => {
                    let places =
                        call.arguments.iter().filter(|it| it.written).flat_map(|it| &it.place);
                    written.extend(places.flat_map(|place| tables.roots(place)));
                }
                Op::Keeps { .. } | Op::Rethrow { .. } => {}
            }
            // An element that follows the turn gets a term in only one of them.
            let moves =
                |place: &Place| place.steps.iter().any(|it| tables.follows_turn(&it.key, frame));
            let steady = op.places().into_iter().filter(|place| !moves(place));
            read.extend(steady.flat_map(|place| tables.roots(place)));
        }
    }
    read.sort_by_key(|root| root.0);
    read.dedup();
    read.retain(|root| !tables[*root].ty.is_all_f64());
    read.retain(|root| !written.contains(root) && !frames.contains(&tables[*root].frame));

    let (here, turn) = (Span::call_site(), frame.turn());
    let turns = tables[frame].repeats.as_ref().map(|repeats| repeats.record);
    let statements = |root: AdjointId| {
        let name = names::local(&format!("cascade{}_{}", frame.0, root.0), here);
        let place = places::visit(tables, &root.into(), here, &|place| place);
        (
            code!(here, rt => let mut #name = #rt::Cascade::new(#turns.len());),
            code!(here, rt => #rt::Cascade::end_turn(&mut #name, #turn, #place);),
        )
    };
    read.into_iter().map(statements).unzip()
}
