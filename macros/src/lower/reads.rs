//! Operands that a loop reads from a sequence which it does not change.

use super::Lowering;
use super::keys::Role;
use crate::analysis::VariableId;
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::shapes::{self, Operator, anchor, unparenthesised};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

impl Lowering<'_> {
    /// The innermost loop, if this point is reached in each of its turns and all of them run.
    fn thorough_loop(&self) -> Option<FrameId> {
        let repeats = self.tables[self.frame()].repeats.as_ref()?;
        (repeats.runs_out && self.tables[self.current].certain).then(|| self.frame())
    }

    /// Whether `expr` is a place, or an index, that is the same in every turn of the innermost loop.
    fn is_steady(&self, expr: &Expr) -> bool {
        match unparenthesised(expr) {
            Expr::Lit(_) => true,
            Expr::Binary(binary) => {
                matches!(shapes::operator(&binary.op), Operator::Arithmetic(_))
                    && self.is_steady(&binary.left)
                    && self.is_steady(&binary.right)
            }
            Expr::Index(index) => self.is_steady(&index.expr) && self.is_steady(&index.index),
            path @ Expr::Path(_) => self.is_global(path) || self.stable_loop(path).is_some(),
            expr => shapes::projected(expr).is_some_and(|base| self.is_steady(base)),
        }
    }

    /// A slot that is filled after the loop, when it is known that the loop could read the value.
    fn save_afterwards(&mut self, frame: FrameId, value: TokenStream) -> Option<SlotId> {
        let (segment, count) = (self.repeats(frame)?.segment, frame.count());
        let slot = self.slot_in(segment, SlotKind::Saved);
        let value = quote!(if #count > 0 { #value } else { ::core::default::Default::default() });
        let save = self.hole(Hole::Save { slot, value });
        self.repeats(frame)?.afterwards.extend(save);
        Some(slot)
    }

    /// An element such as `x[i]` in a loop over `j`, saved once for the loop.
    pub(super) fn steady_element(&mut self, element: &Expr) -> Option<Key> {
        let frame = self.thorough_loop().filter(|_| self.is_steady(element))?;
        self.save_afterwards(frame, Role::Operand.of(element)).map(Key::of)
    }

    /// Element `at` of `sequence`, which has `value`. The statement goes where it is read.
    pub(super) fn reload(
        &mut self,
        sequence: &Expr,
        at: Key,
        value: TokenStream,
    ) -> Option<(Key, TokenStream)> {
        if let Some(key) = self.window(sequence, &at) {
            return Some((key, TokenStream::new()));
        }
        let frame = self.stable_loop(sequence)?;
        let segment = self.repeats(frame)?.segment;
        let hold = self.slot_in(segment, SlotKind::Saved);
        self.repeats(frame)?.holds.push(hold);
        let slot = self.slot_in(self.current, SlotKind::Reloaded { hold, at });
        Some((
            Key::of(slot),
            self.hole(Hole::Note { slot, sequence: sequence.to_token_stream(), value }),
        ))
    }

    /// Where each turn reads the next element, they are saved in one piece, and the loop is untouched.
    fn window(&mut self, sequence: &Expr, at: &Key) -> Option<Key> {
        let frame = self
            .thorough_loop()
            .filter(|&frame| self.tables.follows_turn(at, frame) && self.is_steady(sequence))?;
        let (turn, count, span) = (frame.turn(), frame.count(), anchor(sequence));
        let name = format!("{} at {}", sequence.to_token_stream(), at.code);
        if let Some(&slot) = self.windows.get(&(frame, name.clone())) {
            return Some(Key::over(&[&Key::of(slot), at], quote!(#slot[#turn])));
        }
        let source = names::numbered("source", self.tables.slots.len(), span);
        let outer = self
            .facts
            .variable(sequence)
            .and_then(|id| self.widest_source(id))
            .filter(|&(_, outer)| outer != frame);
        let (index, tape) = (names::local("index", span), names::tape());
        let from = if outer.is_some() { quote!(#source) } else { quote!(()) };
        let value = code!(span, rt => #rt::probe(&#sequence).window(
            &#sequence,
            { let #turn = 0; #rt::Span(#at, #at + #count) },
            |#index| #rt::probe(&#sequence[#index]).saved(&#sequence[#index]),
            &mut #from,
            #tape,
        ));
        let slot = self.save_afterwards(frame, value)?;
        self.repeats(frame)?.windows.push(slot);
        self.windows.insert((frame, name), slot);
        if let Some((id, outer)) = outer {
            let whole = &self.facts.variables[id].ident;
            let statement =
                code!(span, rt => let mut #source = #rt::probe(&#whole).windows(&#whole););
            let declaration = self.hole(Hole::For { slot, statement });
            self.repeats(outer)?.hoisted.extend(declaration);
        }
        Some(Key::over(&[&Key::of(slot), at], quote!(#slot[#turn])))
    }

    /// Among a slice and those that it was cut from, the one that stays the same in the most loops.
    fn widest_source(&self, slice: VariableId) -> Option<(VariableId, FrameId)> {
        let lineage = std::iter::successors(Some(slice), |&id| self.facts.variables[id].cut_from);
        lineage
            .filter_map(|id| Some((id, self.stable_loop_of(id)?)))
            .min_by_key(|(_, frame)| frame.0)
    }

    /// Lets a variable that is element `at` of `sequence` be reloaded as an operand.
    pub(super) fn reload_variable(
        &mut self,
        id: VariableId,
        sequence: &Expr,
        at: Key,
    ) -> Option<TokenStream> {
        let name = &self.facts.variables[id].ident;
        let (key, note) =
            self.reload(sequence, at, code!(name.span(), rt => #rt::probe(&#name).saved(&#name)))?;
        self.remember_as(id, key);
        Some(note)
    }
}
