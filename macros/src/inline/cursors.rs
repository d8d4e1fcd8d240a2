//! An iterator in a `mut` variable, as `iter::from_fn` of a closure that resumes the chain.
//!
//! The state is then in variables of its own, and the closure can be written wherever it is used.

use super::Inliner;
use super::loops::State;
use super::uses::{Use, Uses};
use crate::activity::{Facts, VariableId};
use crate::hir::shapes::{anchor, is_place};
use crate::hir::visit::{self, Replacer, VisitMut};
use crate::hir::{Block, Expr, Stmt};
use crate::library::{Fact, Name};
use crate::names::code;
use proc_macro2::Ident;
use quote::quote;
use syn::parse_quote;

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
        let chain = self.chain(value);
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
        Some((
            syn::parse2::<Block>(quote!({ #code })).ok()?.stmts,
            Lookahead { slot, full, remainder, owners },
        ))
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
                match chain {
                    Expr::MethodCall(call) if call.name == Name::by_ref => false,
                    Expr::MethodCall(call) if call.is_adaptor() => {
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
                    Expr::MethodCall(call) if call.name == Name::extend => {
                        call.args.iter().any(|it| self.is_in(it))
                    }
                    Expr::MethodCall(call) if call.name.is(Fact::Consumer) => {
                        self.is_in(&call.receiver)
                            && !(is_place(&call.receiver) && call.name.is(Fact::Stops))
                    }
                    _ => false,
                };
                let Dropper(_, _, result, owners) = self;
                match consumes {
                    true => {
                        *expr = parse_quote!({ let #result = #expr; #(::core::mem::drop(#owners);)* #result })
                    }
                    false => visit::visit_expr_mut(self, expr),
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
                None if call.name == Name::remainder => return Some(parse_quote!(#remainder)),
                None if call.name == Name::peek => code!(span => #slot.as_ref()),
                Some(test) if call.name == Name::next_if => code!(span =>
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
        let mut replacer = Replacer(replace);
        scope.iter_mut().for_each(|statement| replacer.visit_stmt_mut(statement));
    }
}
