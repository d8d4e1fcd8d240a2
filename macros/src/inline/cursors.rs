//! An iterator in a `mut` variable, as `iter::from_fn` of a closure that resumes the chain.
//!
//! The state is then in variables of its own, and the closure can be written wherever it is used.

use super::Inliner;
use super::consumers::BORROWERS;
use super::loops::State;
use super::substitution::Replacer;
use super::uses::{Use, Uses};
use crate::analysis::{Facts, VariableId};
use crate::names::code;
use crate::syntax::shapes::{anchor, is_place, unparenthesised};
use crate::vocabulary::methods::{CONSUMERS, is_adaptor, is_among};
use proc_macro2::Ident;
use quote::quote;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Stmt, parse_quote};

/// The variables that serve the methods which take no item.
pub(super) struct Lookahead {
    /// The next item, if `full`.
    slot: Ident,
    full: Ident,
    remainder: Ident,
    /// The variables that may own items.
    owners: Vec<Ident>,
}

impl Inliner<'_> {
    /// The statements that replace the `let` of `variable`.
    pub(super) fn cursor(
        &mut self,
        variable: VariableId,
        value: &Expr,
        uses: &Uses,
    ) -> Option<(Vec<Stmt>, Lookahead)> {
        self.resumes = true;
        let chain = self.chain(value, uses.evidence);
        self.resumes = false;
        let chain = &chain?;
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
        let State { mut declarations, mut owners, .. } = state;
        // Variables are dropped from the last, and the sides of a chain from the first.
        declarations.extend(owners.iter().rev().skip(1).map(|it| quote!(let mut #it = #it;)));
        let mut next = quote!((#found: { #resume #option::None }));
        if uses.all.contains(&Use::Peek) {
            declarations.extend(quote!(let mut #slot = #option::None; let mut #full = false;));
            owners.extend((!owners.is_empty()).then(|| slot.clone()));
            next = code!(span => if #full { #full = false; #slot.take() } else { #next });
        }
        if uses.all.contains(&Use::Remainder) {
            declarations.extend(code!(span => let #remainder = #value.remainder();));
        }
        let confirmations = self.confirmations.take().into_values();
        let code = code!(span =>
            #(#confirmations)* #declarations let mut #name = ::core::iter::from_fn(|| { #next });
        );
        Some((Block::parse_within.parse2(code).ok()?, Lookahead { slot, full, remainder, owners }))
    }

    /// Drops the state of `variable`, and the `guards` of its closures, after what consumes it.
    pub(super) fn drop_when_consumed(
        &mut self,
        variable: VariableId,
        Lookahead { owners, .. }: &Lookahead,
        guards: &[VariableId],
        scope: &mut [Stmt],
    ) {
        struct Dropper<'a>(&'a Facts, VariableId, Ident, Vec<&'a Ident>);

        impl Dropper<'_> {
            fn is_in(&self, chain: &Expr) -> bool {
                match unparenthesised(chain) {
                    Expr::MethodCall(call) if call.method == "by_ref" => false,
                    Expr::MethodCall(call) if is_adaptor(&call.method, call.args.len()) => {
                        self.is_in(&call.receiver) || call.args.iter().any(|it| self.is_in(it))
                    }
                    start => self.0.variable(start) == Some(self.1),
                }
            }
        }

        impl VisitMut for Dropper<'_> {
            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                let consumes = match &*expr {
                    Expr::ForLoop(repeat) => self.is_in(&repeat.expr),
                    Expr::MethodCall(call) if call.method == "extend" => {
                        call.args.iter().any(|it| self.is_in(it))
                    }
                    Expr::MethodCall(call) if is_among(&call.method, CONSUMERS) => {
                        self.is_in(&call.receiver)
                            && !(is_place(&call.receiver) && is_among(&call.method, BORROWERS))
                    }
                    _ => false,
                };
                let Dropper(_, _, result, owners) = self;
                match consumes {
                    true => {
                        *expr = parse_quote!({ let #result = #expr; #(::core::mem::drop(#owners);)* #result })
                    }
                    false => visit_mut::visit_expr_mut(self, expr),
                }
            }
        }
        let facts = self.facts;
        let guards = guards.iter().map(|&id| &facts.variables[id].ident);
        let owners = Vec::from_iter(owners.iter().chain(guards));
        if !owners.is_empty() {
            let result = self.fresh("consumed", facts.variables[variable].ident.span());
            let mut dropper = Dropper(facts, variable, result, owners);
            scope.iter_mut().for_each(|statement| dropper.visit_stmt_mut(statement));
        }
    }

    /// Writes out the calls of `peek`, `next_if` and `remainder` in `scope`.
    pub(super) fn look_ahead(
        &mut self,
        variable: VariableId,
        Lookahead { slot, full, remainder, .. }: &Lookahead,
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
