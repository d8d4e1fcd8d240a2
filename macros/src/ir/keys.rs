//! Indices and operands that the reverse sweep can have again.

use super::{FrameId, SlotId, Tables};
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// An expression that means the same in both sweeps.
#[derive(Clone)]
pub struct Key {
    pub code: TokenStream,
    pub slots: Vec<SlotId>,
    /// The loops whose turn it depends on.
    turns: Vec<FrameId>,
    /// The innermost of those, if it grows by one with each of its turns.
    unit: Option<FrameId>,
}

impl Tables {
    /// Whether `key` is the same in every turn of `frame`.
    pub fn is_steady(&self, key: &Key, frame: FrameId) -> bool {
        !key.counts(frame) && key.slots.iter().all(|&slot| self[slot].frame != frame)
    }

    /// Whether `key` is a steady offset plus the number of the turn.
    pub fn follows_turn(&self, key: &Key, frame: FrameId) -> bool {
        key.unit == Some(frame) && key.slots.iter().all(|&slot| self[slot].frame != frame)
    }
}

impl Key {
    pub fn fixed(code: TokenStream) -> Self {
        Key::over(&[], code)
    }

    pub fn of(slot: SlotId) -> Self {
        Key { slots: vec![slot], ..Key::fixed(quote!(#slot)) }
    }

    pub fn turn(frame: FrameId) -> Self {
        Key {
            turns: vec![frame],
            unit: Some(frame),
            ..Key::fixed(frame.turn().into_token_stream())
        }
    }

    pub fn counts(&self, frame: FrameId) -> bool {
        self.turns.contains(&frame)
    }

    pub fn counts_any(&self) -> bool {
        !self.turns.is_empty()
    }

    pub fn plus(&self, other: &Key) -> Self {
        let unit = self.unit_beside(other).or(other.unit_beside(self));
        Key { unit, ..self.combined("plus", other) }
    }

    pub fn minus(&self, other: &Key) -> Self {
        Key { unit: self.unit_beside(other), ..self.combined("minus", other) }
    }

    pub fn times(&self, other: &Key) -> Self {
        self.combined("times", other)
    }

    /// By a function of the runtime, since the index of a user's type need not be a `usize`.
    fn combined(&self, function: &str, other: &Key) -> Self {
        let function = Ident::new(function, Span::call_site());
        Key::over(&[self, other], code!(Span::call_site(), rt => #rt::#function(#self, #other)))
    }

    fn unit_beside(&self, other: &Key) -> Option<FrameId> {
        self.unit.filter(|unit| other.turns.iter().all(|frame| frame.0 < unit.0))
    }

    /// `code` is an expression over `parts`.
    pub fn over(parts: &[&Key], code: TokenStream) -> Self {
        let slots = parts.iter().flat_map(|part| &part.slots).copied().collect();
        let turns = parts.iter().flat_map(|part| &part.turns).copied().collect();
        Key { code, slots, turns, unit: None }
    }
}

impl ToTokens for Key {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.code.to_tokens(tokens);
    }
}
