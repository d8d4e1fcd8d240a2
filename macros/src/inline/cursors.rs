//! An iterator in a `mut` variable, as `iter::from_fn` of a closure that resumes the chain.
//!
//! The state is then in variables of its own, and the closure can be written wherever it is used.

use super::Inliner;
use super::chain::Chain;
use super::loops::State;
use super::substitution::Replacer;
use super::uses::{Use, Uses};
use crate::analysis::VariableId;
use crate::names::code;
use crate::syntax::shapes::anchor;
use proc_macro2::Ident;
use quote::quote;
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Stmt, parse_quote};

/// The variables that serve the methods which take no item.
pub(super) struct Lookahead {
    /// The next item, if `full`.
    slot: Ident,
    full: Ident,
    remainder: Ident,
}

impl Inliner<'_> {
    /// The statements that replace the `let` of `variable`. `chain` is that of `value`.
    pub(super) fn cursor(
        &mut self,
        variable: VariableId,
        value: &Expr,
        chain: &Chain,
        uses: &Uses,
    ) -> Option<(Vec<Stmt>, Lookahead)> {
        if self.lends_mutably(value) || chain.needs_buffer() && self.has_evident_effect(value) {
            return None;
        }
        let (name, span) = (&self.facts.variables[variable].ident, anchor(value));
        let [slot, full, remainder] =
            ["slot", "full", "remainder"].map(|name| self.fresh(name, span));
        let (found, mut state) = (self.fresh_label(span), State::resumable());
        let option = code!(span => ::core::option::Option);
        let resume = self.run(chain, &mut state, span, &|_, item| {
            Some(quote!(break #found (#option::Some(#item));))
        })?;
        let mut declarations = state.declarations;
        let mut next = quote!((#found: { #resume #option::None }));
        if uses.all.contains(&Use::Peek) {
            declarations.extend(quote!(let mut #slot = #option::None; let mut #full = false;));
            next = code!(span => if #full { #full = false; #slot.take() } else { #next });
        }
        if uses.all.contains(&Use::Remainder) {
            declarations.extend(code!(span => let #remainder = #value.remainder();));
        }
        let confirmations = self.confirmations.take().into_values();
        let code = code!(span =>
            #(#confirmations)* #declarations let mut #name = ::core::iter::from_fn(|| { #next });
        );
        Some((Block::parse_within.parse2(code).ok()?, Lookahead { slot, full, remainder }))
    }

    /// Writes out the calls of `peek`, `next_if` and `remainder` in `scope`.
    pub(super) fn look_ahead(
        &mut self,
        variable: VariableId,
        Lookahead { slot, full, remainder }: &Lookahead,
        scope: &mut [Stmt],
    ) {
        let facts = self.facts;
        let replace = &|expr: &Expr| {
            let Expr::MethodCall(call) = expr else { return None };
            let (cursor, span) = (&call.receiver, call.method.span());
            if facts.variable(cursor) != Some(variable) {
                return None;
            }
            let result = match call.args.first() {
                None if call.method == "remainder" => return Some(parse_quote!(#remainder)),
                None if call.method == "peek" => code!(span => #slot.as_ref()),
                Some(test) if call.method == "next_if" => code!(span =>
                    if #slot.as_ref().is_some_and(#test) {
                        #cursor.next()
                    } else {
                        ::core::option::Option::None
                    }
                ),
                _ => return None,
            };
            let fill = code!(span => if !#full { #slot = #cursor.next(); #full = true; });
            Some(parse_quote!(({ #fill #result })))
        };
        let mut replacer = Replacer { macro_calls: self.macro_calls, replace };
        scope.iter_mut().for_each(|statement| replacer.visit_stmt_mut(statement));
    }
}
