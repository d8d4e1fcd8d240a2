//! Indices and operands that the reverse sweep can have again.

use super::{FrameId, SlotId, Tables};
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Lit;

/// An expression that means the same in both sweeps.
#[derive(Clone)]
pub struct Key {
    pub code: TokenStream,
    pub slots: Vec<SlotId>,
    /// The loops whose turn it depends on.
    turns: Vec<FrameId>,
    /// The innermost of those, if it grows by one with each of its turns.
    unit: Option<FrameId>,
    pub kind: KeyKind,
    /// That of a literal.
    value: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum KeyKind {
    Unknown,
    Usize,
    /// A float literal that is neither zero nor infinite, and so needs no zero rule.
    Ordinary,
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
            kind: KeyKind::Usize,
            ..Key::fixed(frame.turn().into_token_stream())
        }
    }

    pub fn number(value: usize) -> Self {
        Key { value: Some(value), ..Key::fixed(quote!(#value)).of_kind(KeyKind::Usize) }
    }

    pub fn literal(literal: &Lit) -> Self {
        match literal {
            Lit::Int(it)
                if ["", "usize"].contains(&it.suffix())
                    && let Ok(value) = it.base10_parse() =>
            {
                Key::number(value)
            }
            other => Key::fixed(other.to_token_stream()),
        }
    }

    pub fn of_kind(self, kind: KeyKind) -> Self {
        Key { kind, ..self }
    }

    /// `code` is an expression over this key.
    pub fn mapped(&self, code: TokenStream) -> Self {
        Key::over(&[self], code)
    }

    pub fn is_zero(&self) -> bool {
        self.value == Some(0)
    }

    pub fn is_ordinary(&self) -> bool {
        self.kind == KeyKind::Ordinary
    }

    pub fn counts(&self, frame: FrameId) -> bool {
        self.turns.contains(&frame)
    }

    pub fn counts_any(&self) -> bool {
        !self.turns.is_empty()
    }

    pub fn plus(&self, other: &Key) -> Self {
        match (self.value, other.value) {
            (Some(0), _) => other.clone(),
            (_, Some(0)) => self.clone(),
            _ => {
                let unit = self.unit_beside(other).or(other.unit_beside(self));
                Key { unit, ..self.combined("plus", quote!(+), other) }
            }
        }
    }

    pub fn minus(&self, other: &Key) -> Self {
        Key { unit: self.unit_beside(other), ..self.combined("minus", quote!(-), other) }
    }

    pub fn times(&self, other: &Key) -> Self {
        self.combined("times", quote!(*), other)
    }

    /// The index of a user's type need not be a `usize`, and then it takes the runtime's `function`.
    fn combined(&self, function: &str, operator: TokenStream, other: &Key) -> Self {
        if self.kind == KeyKind::Usize && other.kind == KeyKind::Usize {
            return Key::over(&[self, other], quote!((#self #operator #other)))
                .of_kind(KeyKind::Usize);
        }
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
        Key { code, slots, turns, unit: None, kind: KeyKind::Unknown, value: None }
    }
}

impl ToTokens for Key {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.code.to_tokens(tokens);
    }
}
