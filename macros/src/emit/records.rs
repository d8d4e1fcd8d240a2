//! What a turn leaves on the tape, as a tuple and as the pattern for that.

use crate::ir::*;
use crate::opt::Usage;
use proc_macro2::TokenStream;
use quote::quote;

/// The names in the record of one turn: the slots of what always runs, and a flag for the rest.
pub fn record_of(tables: &Tables, usage: &Usage, frame: FrameId) -> TokenStream {
    record(tables, usage, frame, quote!(), |slot| quote!(#slot))
}

/// The pattern for that record.
pub fn record_pattern(tables: &Tables, usage: &Usage, frame: FrameId) -> TokenStream {
    record(tables, usage, frame, quote!(ref), |slot| binding(tables, slot))
}

fn record(
    tables: &Tables,
    usage: &Usage,
    frame: FrameId,
    of_flag: TokenStream,
    of_slot: impl Fn(SlotId) -> TokenStream,
) -> TokenStream {
    let part = |segment: SegmentId| match usage.is_flagged(tables, segment) {
        true => vec![quote!(#of_flag #segment)],
        false => usage.recorded(tables, segment).into_iter().map(&of_slot).collect(),
    };
    let parts = tables.segments_of(frame).into_iter().flat_map(part);
    quote!((#(#parts,)*))
}

/// A pullback stays on the tape until it runs. Copied at the start of its turn, it would be spilled.
pub fn is_borrowed(tables: &Tables, slot: SlotId) -> bool {
    tables[slot].frame != FUNCTION
        && matches!(tables[slot].kind, SlotKind::Operator | SlotKind::Pullback)
}

pub fn binding(tables: &Tables, slot: SlotId) -> TokenStream {
    if is_borrowed(tables, slot) { quote!(ref #slot) } else { quote!(#slot) }
}

/// What a sweep has of one run of a loop.
pub struct Turns {
    pub frame: FrameId,
    /// Their slot and the pattern for one, unless they are blank.
    pub records: Option<(SlotId, TokenStream)>,
    pub windows: Vec<SlotId>,
}

impl Turns {
    /// The statement that takes the turn's record apart.
    pub fn record(&self) -> Option<TokenStream> {
        let ((slot, pattern), turn) = (self.records.as_ref()?, self.frame.turn());
        Some(quote!(let #pattern = #slot[#turn];))
    }
}
