//! Takes a chain out of the block that it ends, as inlining `flat_map` or a closure leaves it.
//!
//! The variables that the chain names get a scope that covers its use. The others, and the
//! temporaries in the chain, are dropped before it runs, as they were.

use super::Inliner;
use super::renaming::FreeNames;
use crate::activity::{Variable, VariableId};
use crate::hir::shapes::{anchor, closure_within, root};
use crate::hir::visit::{Visit, VisitMut};
use crate::hir::{Block, Expr, ExprBlock, Local, LocalInit, Pat, Stmt};
use crate::library::paths::unraw;
use crate::names;
use quote::quote;
use std::collections::HashSet;
use syn::parse_quote;

/// The statements of nested blocks, and the expression that ends the innermost.
fn opened(expr: &Expr) -> Option<(Vec<&Stmt>, &Expr)> {
    let Expr::Block(block) = expr else { return None };
    let [statements @ .., Stmt::Expr(last, None)] = &block.block.stmts[..] else { return None };
    let is_scoped = |statement: &Stmt| matches!(statement, Stmt::Item(_) | Stmt::Macro(_));
    if block.label.is_some() || !block.head.attrs.is_empty() || statements.iter().any(is_scoped) {
        return None;
    }
    let (inner, last) = opened(last).unwrap_or((Vec::new(), last));
    Some((statements.iter().chain(inner).collect(), last))
}

/// What is evaluated first in a `for` loop or a chain of method calls.
fn start(expr: &Expr) -> &Expr {
    match expr {
        Expr::MethodCall(call) => start(&call.receiver),
        _ => expr,
    }
}

fn start_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::MethodCall(call) => start_mut(&mut call.receiver),
        expr => expr,
    }
}

impl Inliner<'_> {
    /// `{ a; chain }.sum()` as `{ a; chain.sum() }`, and likewise for the head of a `for`.
    pub(super) fn unnest(&mut self, expr: &mut Expr) -> Option<()> {
        let block = match &*expr {
            Expr::ForLoop(repeat) => start(&repeat.expr),
            Expr::MethodCall(_) => start(expr),
            _ => return None,
        };
        let (_, last) = opened(block)?;
        if !self.facts.contains_active(block) || !self.is_written_out(last) {
            return None;
        }
        let around = self.names_from(expr, |names| names.visit_expr(expr));
        let block = match expr {
            Expr::ForLoop(repeat) => start_mut(&mut repeat.expr),
            _ => start_mut(expr),
        };
        if self.settle(block).is_some() {
            return Some(());
        }
        let statements = self.open(block, &around)?;
        *expr = parse_quote!(({ #(#statements)* #expr }));
        Some(())
    }

    /// `let it = { a; chain };` as `a; let it = chain;`, and likewise for a closure.
    pub(super) fn splice(&mut self, block: &mut Block, at: usize) -> Option<()> {
        let [Stmt::Local(local), later @ ..] = &mut block.stmts[at..] else { return None };
        let value = &mut *local.init.as_mut().filter(|_| local.attrs.is_empty())?.expr;
        let (_, last) = opened(value)?;
        let is_lazy = closure_within(last).is_some() || self.is_written_out(last);
        if !is_lazy || !self.facts.contains_active(value) {
            return None;
        }
        let around = self.names_from(value, |names| later.iter().for_each(|s| names.visit_stmt(s)));
        if self.settle(value).is_some() {
            return Some(());
        }
        let statements = self.open(value, &around)?;
        block.stmts.splice(at..at, statements);
        Some(())
    }

    /// `let (a, b) = (chain, other);` as a `let` for each.
    pub(super) fn separate(&mut self, block: &mut Block, at: usize) -> Option<()> {
        let Stmt::Local(local) = &block.stmts[at] else { return None };
        let init = local.init.as_ref().filter(|init| init.diverge.is_none())?;
        let (Pat::Tuple(patterns), Expr::Tuple(values)) = (&local.pat, &*init.expr) else {
            return None;
        };
        let (patterns, values) = (Vec::from_iter(&patterns.elems), Vec::from_iter(&values.elems));
        let is_lazy = |value: &&Expr| {
            closure_within(value).is_some()
                || self.facts.contains_active(value) && self.is_chain(value)
        };
        let is_plain = local.attrs.is_empty() && !patterns.iter().copied().any(Pat::is_rest);
        if !is_plain || patterns.len() != values.len() || !values.iter().any(is_lazy) {
            return None;
        }
        let names = Vec::from_iter(values.iter().map(|value| self.fresh("part", anchor(value))));
        let lets: Block = parse_quote!({ #(let #names = #values;)* #(let #patterns = #names;)* });
        block.stmts.splice(at..=at, lets.stmts);
        Some(())
    }

    /// The names that the code which `walk` visits takes from before `expr`.
    fn names_from<'s>(
        &'s self,
        expr: &Expr,
        walk: impl FnOnce(&mut FreeNames<'s>),
    ) -> HashSet<String> {
        self.free_names(self.facts.nodes(expr).start, walk).all
    }

    /// The variables of `statement` that may hold a guard. What is moved from an item may be one.
    fn guards_of(&self, statement: &Stmt) -> Vec<VariableId> {
        let Stmt::Local(local) = statement else { return Vec::new() };
        let is_moved = |value: &Expr| {
            self.facts.variable(value).is_some() && !self.facts.form(value).is_view()
        };
        let named = local.pat.bindings().into_iter().filter_map(|it| self.facts.binding(it));
        let holds = |init: &LocalInit| self.may_make_guard(&init.expr) || is_moved(&init.expr);
        named.filter(|_| local.init.as_ref().is_none_or(holds)).collect()
    }

    /// Takes one step towards a block whose chain needs nothing that is to be dropped before it runs.
    fn settle(&mut self, block: &mut Expr) -> Option<()> {
        let (statements, last) = opened(block)?;
        let guards = Vec::from_iter(statements.iter().flat_map(|it| self.guards_of(it)));
        let hoists = self.hoists_to_outlive(last, &guards);
        let is_lazy = |statement: &&Stmt| matches!(statement, Stmt::Local(Local { init: Some(it), .. }) if self.may_be_lazy(&it.expr));
        let has_lazy = !guards.is_empty() && statements.iter().any(is_lazy);
        let mut block = block;
        loop {
            block = match block {
                Expr::Block(ExprBlock { block: inner, .. }) => {
                    if has_lazy && self.substitute(inner) {
                        return Some(());
                    }
                    let Some(Stmt::Expr(last, None)) = inner.stmts.last_mut() else { return None };
                    last
                }
                last => {
                    let lets = self.hoist(last, &hoists).into_statements();
                    return (!lets.is_empty()).then(|| *last = parse_quote!({ #(#lets)* #last }));
                }
            };
        }
    }

    /// The first of `statements` that declares a guard which `last` does not name, and the variables
    /// from there on that it does name.
    fn brief_part(&self, statements: &[&Stmt], last: &Expr) -> Option<(usize, Vec<VariableId>)> {
        let named = self.free_names(self.facts.nodes(last).start, |names| names.visit_expr(last));
        let mentioned = Vec::from_iter(self.facts.captures(last));
        let is_kept = |id: &VariableId| {
            mentioned.contains(id)
                || named.unresolved.contains(&unraw(&self.facts.variables[*id].ident))
        };
        let first = statements.iter().position(|it| !self.guards_of(it).iter().all(is_kept))?;
        let mut kept = Vec::new();
        for statement in &statements[first..] {
            let Stmt::Local(Local { pat, init, .. }) = statement else { continue };
            let own = pat.bindings().into_iter().filter_map(|it| self.facts.binding(it));
            let before = kept.len();
            kept.extend(own.filter(is_kept));
            // Only an argument of an inlined closure can borrow a temporary and outlive its block.
            let is_extended = |init: &LocalInit| matches!(&*init.expr, Expr::Reference(it) if !matches!(root(&it.expr), Expr::Path(_)));
            let is_argument =
                pat.bindings().iter().any(|it| names::number_of(&it.ident, "argument").is_some());
            if (is_argument || kept.len() > before) && init.as_ref().is_some_and(is_extended) {
                return None;
            }
        }
        Some((first, kept))
    }

    /// Leaves the last expression in place of `block`, and returns the statements. They declare
    /// none of the names in `around`.
    fn open(&mut self, block: &mut Expr, around: &HashSet<String>) -> Option<Vec<Stmt>> {
        let declared = opened(block)?.0.into_iter().flat_map(|statement| match statement {
            Stmt::Local(local) => local.pat.bindings(),
            _ => Vec::new(),
        });
        let clashes: Vec<VariableId> = declared
            .filter(|binding| around.contains(&unraw(&binding.ident)))
            .filter_map(|binding| self.facts.binding(binding))
            .collect();
        let hidden = self.free_names(self.facts.function, |names| names.visit_expr(block));
        let hidden = hidden.unresolved;
        let names = self.new_names(&clashes, &hidden)?;
        let (statements, last) = opened(block)?;
        let brief = self.brief_part(&statements, last).map(|(first, kept)| {
            let name = |id: &VariableId| {
                let Variable { ident, declared_mut, .. } = &self.facts.variables[*id];
                let name = names.get(id).unwrap_or(ident).clone();
                (declared_mut.then(|| quote!(mut)), name)
            };
            (first, kept.iter().map(name).unzip::<_, _, Vec<_>, Vec<_>>())
        });
        self.renamer(names).visit_expr_mut(block);
        let (statements, last) = opened(block)?;
        let mut statements: Vec<Stmt> = statements.into_iter().cloned().collect();
        if let Some((first, (mutable, kept))) = brief {
            let brief = statements.split_off(first);
            statements.push(match &kept[..] {
                [] => parse_quote!({ #(#brief)* };),
                [one] => parse_quote!(let #(#mutable)* #one = { #(#brief)* #one };),
                _ => parse_quote!(let (#(#mutable #kept),*) = { #(#brief)* (#(#kept),*) };),
            });
        }
        *block = parse_quote!((#last));
        Some(statements)
    }
}
