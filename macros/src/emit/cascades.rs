//! Sums in blocks the adjoints that a long loop only adds to.

use super::places;
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};

/// Statements for before the reverse of a loop, which expect the local `count`, and for the end of
/// each turn.
pub fn of(tables: &Tables, frame: FrameId) -> (TokenStream, TokenStream) {
    let (here, turn) = (Span::call_site(), frame.turn());
    let count = names::local("count", here);
    let statements = |root: AdjointId| {
        let name = names::local(&format!("cascade{}_{}", frame.0, root.0), here);
        let place = places::visit(tables, &root.into(), here, &|place| place);
        (
            code!(here, rt => let mut #name = #rt::Cascade::new(#count);),
            code!(here, rt => #rt::Cascade::end_turn(&mut #name, #turn, #place);),
        )
    };
    crate::opt::cascades::of(tables, frame).into_iter().map(statements).unzip()
}
