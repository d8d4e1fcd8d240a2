//! Takes a chain out of the block that it ends, as inlining `flat_map` or a closure leaves it.
//!
//! The chain may borrow the block's variables, so their scope grows to cover its use.

use super::Inliner;
use super::closures::closure_of;
use super::recognition::Evidence;
use super::renaming::FreeNames;
use crate::analysis::VariableId;
use crate::syntax::macros::unraw;
use crate::syntax::shapes::{anchor, bindings, is_rest, unparenthesised};
use std::collections::HashSet;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Pat, Stmt, parse_quote};

/// The statements of nested blocks, and the expression that ends the innermost.
fn opened(expr: &Expr) -> Option<(Vec<&Stmt>, &Expr)> {
    let Expr::Block(block) = unparenthesised(expr) else { return None };
    let [statements @ .., Stmt::Expr(last, None)] = &block.block.stmts[..] else { return None };
    let is_scoped = |statement: &Stmt| matches!(statement, Stmt::Item(_) | Stmt::Macro(_));
    if block.label.is_some() || !block.attrs.is_empty() || statements.iter().any(is_scoped) {
        return None;
    }
    let (inner, last) = opened(last).unwrap_or((Vec::new(), last));
    Some((statements.iter().chain(inner).collect(), last))
}

/// What is evaluated first in a `for` loop or a chain of method calls, and the evidence about it.
fn start(expr: &Expr, evidence: Evidence) -> (&Expr, Evidence) {
    match unparenthesised(expr) {
        Expr::MethodCall(call) => start(&call.receiver, evidence.of_receiver(call)),
        _ => (expr, evidence),
    }
}

fn start_mut(expr: &mut Expr) -> &mut Expr {
    if !matches!(unparenthesised(expr), Expr::MethodCall(_)) {
        return expr;
    }
    match expr {
        Expr::MethodCall(call) => start_mut(&mut call.receiver),
        Expr::Paren(inner) => start_mut(&mut inner.expr),
        expr => expr,
    }
}

impl Inliner<'_> {
    /// `{ a; chain }.sum()` as `{ a; chain.sum() }`, and likewise for the head of a `for`.
    pub(super) fn unnest(&mut self, expr: &mut Expr) -> Option<()> {
        let (block, evidence) = match &*expr {
            Expr::ForLoop(repeat) => start(&repeat.expr, Evidence::Sequence),
            Expr::MethodCall(_) => start(expr, Evidence::None),
            _ => return None,
        };
        let (_, last) = opened(block)?;
        if !self.facts.contains_active(block) || !self.is_written_out(last, evidence) {
            return None;
        }
        let around = self.names_from(expr, |names| names.visit_expr(expr));
        let block = match expr {
            Expr::ForLoop(repeat) => start_mut(&mut repeat.expr),
            _ => start_mut(expr),
        };
        let statements = self.open(block, &around)?;
        *expr = parse_quote!(({ #(#statements)* #expr }));
        Some(())
    }

    /// `let it = { a; chain };` as `a; let it = chain;`, and likewise for a closure.
    pub(super) fn splice(&mut self, block: &mut Block, at: usize) -> Option<()> {
        let [Stmt::Local(local), later @ ..] = &mut block.stmts[at..] else { return None };
        let value = &mut *local.init.as_mut().filter(|_| local.attrs.is_empty())?.expr;
        let (_, last) = opened(value)?;
        let is_lazy = closure_of(last).is_some() || self.is_written_out(last, Evidence::None);
        if !is_lazy || !self.facts.contains_active(value) {
            return None;
        }
        let around = self.names_from(value, |names| later.iter().for_each(|s| names.visit_stmt(s)));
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
            closure_of(value).is_some() || self.facts.contains_active(value) && self.is_chain(value)
        };
        let is_plain = local.attrs.is_empty() && !patterns.iter().copied().any(is_rest);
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

    /// Leaves the last expression in place of `block`, and returns the statements. They declare
    /// none of the names in `around`.
    fn open(&mut self, block: &mut Expr, around: &HashSet<String>) -> Option<Vec<Stmt>> {
        let declared = opened(block)?.0.into_iter().flat_map(|statement| match statement {
            Stmt::Local(local) => bindings(&local.pat),
            _ => Vec::new(),
        });
        let clashes: Vec<VariableId> = declared
            .filter(|binding| around.contains(&unraw(&binding.ident)))
            .filter_map(|binding| self.facts.binding(binding))
            .collect();
        let hidden = self.free_names(self.facts.function, |names| names.visit_expr(block));
        let hidden = hidden.unresolved;
        let names = self.new_names(&clashes, &hidden)?;
        self.renamer(names).visit_expr_mut(block);
        let (statements, last) = opened(block)?;
        let statements = statements.into_iter().cloned().collect();
        *block = parse_quote!((#last));
        Some(statements)
    }
}
