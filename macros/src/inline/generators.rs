//! A chain as a *generator*: a twin closure that resumes it, at the end of a block with its state.

use super::Inliner;
use super::chain::{Chain, Head, Stage, Supply};
use super::loops::{Ends, State};
use super::order::PieceKind;
use crate::activity::{Node, VariableId};
use crate::hir::shapes::{anchor, closure_within, projected};
use crate::hir::{Expr, Generator, GoesTo};
use crate::library::{Fact, Method, Name, paths};
use crate::names::{self, code};
use crate::syntax::roles;
use proc_macro2::TokenStream;
use quote::quote;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    Argument,
    Result,
    Boxed { is_result: bool },
}

impl Inliner<'_> {
    /// The variables from `start` on were made for this chain. Notes what to hoist if it fails.
    pub(super) fn generator(
        &mut self,
        expr: &Expr,
        to: Destination,
        start: Node,
    ) -> Option<TokenStream> {
        let span = anchor(expr);
        self.hoists = self.hoists_to_generate(expr);
        if !self.hoists.is_empty() {
            return None;
        }
        (self.resumes, self.takes_parameters) = (true, true);
        let chain = match self.is_written_out(expr) {
            true => self.chain(expr),
            false => Some(self.over(expr)),
        };
        (self.resumes, self.takes_parameters) = (false, false);
        let is_listed = self.may_collect(expr);
        let chain = match chain? {
            chain if chain.is_mapped_head(false) => chain.with_whole_head(span),
            chain => chain,
        };
        let ends = self.ends(expr, &chain, to, is_listed);
        let (found, from_back) = (self.fresh_label(span), self.fresh("from_back", span));
        let mut state = State::generating(Ends {
            from_back: ends.is_two_ended.then(|| from_back.clone()),
            is_counted: ends.is_counted,
        });
        let option = code!(span => ::core::option::Option);
        let body = |_: &mut Inliner, item| Some(quote!(break #found (#option::Some(#item));));
        let resume = match is_listed {
            true => self.queued(&chain, &mut state, span, &body)?,
            false => self.run(&chain, &mut state, span, &body)?,
        };
        let is_result = matches!(to, Destination::Result | Destination::Boxed { is_result: true });
        let owned = if is_result { Vec::new() } else { self.owned_by(expr, start) };
        let owned = owned.into_iter().map(|id| {
            let variable = &self.facts.variables[id];
            let (name, mutability) = (&variable.ident, variable.declared_mut.then(|| quote!(mut)));
            quote!(let #mutability #name = #name;)
        });
        let State { declarations, count, .. } = state;
        let (length, count) = (names::local("length", span), count.unwrap_or(quote!(0)));
        let (mark, moves) = (ends.attribute(), is_result.then(|| quote!(move)));
        Some(code!(span =>
            #declarations
            #(#owned)*
            let #length: ::core::primitive::usize = #count;
            #mark #moves |#from_back: ::core::primitive::bool| { #found: { #resume #option::None } }
        ))
    }

    /// What the generator can do beside making the next item.
    fn ends(&self, expr: &Expr, chain: &Chain, to: Destination, is_listed: bool) -> Generator {
        let goes = match to {
            Destination::Argument => GoesTo::Argument,
            Destination::Result => GoesTo::Result,
            Destination::Boxed { .. } => GoesTo::Box,
        };
        let is_declared = |name: Name| {
            let bounds = roles::traits(roles::returned_bounds(self.output).into_iter().flatten());
            to == Destination::Result && bounds.into_iter().any(|it| paths::name(it) == name)
        };
        let (mut source, mut keeps_all) = (chain, true);
        loop {
            use Stage::{Filter, FilterMap, Inspect, Map};
            source = match source {
                Chain::Stage(
                    inner,
                    stage @ (Map(_) | Inspect(_) | Filter(_) | FilterMap(_)),
                    _,
                ) => {
                    keeps_all &= stage.keeps_all();
                    inner
                }
                Chain::Then(sides) if matches!(sides[1], Chain::Empty) => &sides[0],
                _ => break,
            };
        }
        let (is_two_ended, is_counted) = match source {
            _ if goes == GoesTo::Box => (false, false),
            _ if is_listed => (true, true),
            Chain::Head(Head { supply: Supply::Borrowed | Supply::Owned, .. }) => (true, keeps_all),
            Chain::Head(_) if self.is_plain_source(expr) => (true, keeps_all),
            Chain::Head(_) | Chain::Stepped { .. } => {
                (is_declared(Name::DoubleEndedIterator), is_declared(Name::ExactSizeIterator))
            }
            _ => (false, false),
        };
        let is_indexed = is_counted && self.is_indexed(expr);
        let keeps_length =
            |it: Name| it.is(Fact::KeepsIndex) || matches!(it, Name::take | Name::rev);
        let is_trusted = !self.has_link(expr, &|link| !keeps_length(link.name))
            && matches!(self.start(expr), start if matches!(start, Expr::Range(_)) || self.is_indexed(start));
        Generator { goes, is_two_ended, is_counted, is_indexed, is_trusted, is_listed }
    }

    /// Whether `chain` goes straight over a range with an end, or over a sequence.
    fn is_plain_source(&self, chain: &Expr) -> bool {
        use Name::{cloned, copied, filter, filter_map, inspect, into_iter, map, rev};
        let is_direct = |name| {
            matches!(name, map | filter | filter_map | inspect | rev | copied | cloned | into_iter)
        };
        !self.has_link(chain, &|link| !is_direct(link.name))
            && match self.start(chain) {
                Expr::Range(range) => range.end.is_some(),
                Expr::MethodCall(call) if matches!(self.facts.method(call), Method::Iterate(_)) => {
                    self.facts.is_sequence(&call.receiver)
                }
                items => self.facts.is_sequence(items),
            }
    }

    /// The variables that the chain's functions own, which the generator then has to.
    fn owned_by(&self, chain: &Expr, start: Node) -> Vec<VariableId> {
        let (facts, mut owned) = (self.facts, Vec::new());
        let end = facts.nodes(chain).start;
        for (function, kind) in self.functions_of(chain) {
            let moves = matches!(function, Expr::Closure(it) if it.capture.is_some());
            let mut bases = Vec::new();
            function.walk(|expr| {
                if matches!(expr, Expr::Field(_)) {
                    bases.extend(projected(expr).map(Expr::id));
                }
                let Some(id) = facts.variable(expr).filter(|&id| facts.variables[id].node < end)
                else {
                    return true;
                };
                let variable = &facts.variables[id];
                // A closure may take just one field of a variable, but a shared reference is copied.
                let is_whole = !bases.contains(&expr.id()) || variable.form.is_reference();
                let is_taken = moves && is_whole
                    || kind == PieceKind::Function && expr.id() == function.id()
                    || variable.node >= start && closure_within(function).is_some();
                if is_taken
                    && !variable.form.is_mutable()
                    && variable.ident != "self"
                    && !owned.contains(&id)
                {
                    owned.push(id);
                }
                true
            });
        }
        owned
    }
}
