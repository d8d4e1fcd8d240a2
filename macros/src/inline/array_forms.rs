//! Rewrites that come before the rest of this pass:
//!
//! - `array!`, `matrix!`, `azip!` and their kin are written out.
//! - An iterator over an array's parts starts with `into_iter`, which is how a chain is known.
//! - The call in `&mut Vec::new()` goes in a block, which keeps it constant.
//! - `v.dot(v)` on a `&mut` becomes `v.dot(&*v)`, which is evidently no write.

use crate::activity::{Facts, VariableId};
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Block, Expr, ExprMethodCall, Pat, Stmt, expansions};
use crate::library::Name;
use crate::library::arrays::Sort;
use crate::names::code;
use syn::parse_quote;

/// Returns whether anything changed.
pub(super) fn normalise(body: &mut Block, facts: &Facts) -> bool {
    let mut normaliser = Normaliser { facts, changes: 0 };
    normaliser.visit_block_mut(body);
    normaliser.changes > 0
}

struct Normaliser<'a> {
    facts: &'a Facts,
    changes: usize,
}

impl Normaliser<'_> {
    fn start_iterating(&self, parts: &mut Expr) -> Option<()> {
        (self.facts.types.sort(parts) == Some(Sort::Parts) && self.facts.contains_active(parts))
            .then_some(())?;
        *parts = syn::parse2(code!(anchor(parts) => #parts.into_iter())).ok()?;
        Some(())
    }

    fn step(&self, expr: &mut Expr) -> Option<()> {
        let needs_lowering = self.facts.needs_lowering(expr);
        match expr {
            Expr::Macro(call) if needs_lowering => {
                *expr = expansions::constructor(&call.mac)
                    .or_else(|| expansions::written_out(&call.mac))?;
                Some(())
            }
            Expr::MethodCall(call) if call.is_of_iterators() || call.name == Name::len => {
                self.start_iterating(&mut call.receiver)
            }
            Expr::MethodCall(call) if needs_lowering => self.share_receiver(call),
            Expr::Reference(borrow)
                if borrow.mutability.is_some() && self.is_scratch(&borrow.expr) =>
            {
                let call = &borrow.expr;
                *borrow.expr = parse_quote!({ #call });
                Some(())
            }
            _ => None,
        }
    }

    /// While an array is a receiver, no call among the arguments can borrow it mutably.
    fn share_receiver(&self, call: &mut ExprMethodCall) -> Option<()> {
        let (facts, receiver) = (self.facts, &*call.receiver);
        let array = facts.variable(receiver).filter(|&id| {
            facts.types.sort(receiver) == Some(Sort::Array) && facts.variables[id].form.is_mutable()
        })?;
        let mut sharer = Sharer { facts, array, has_changed: false };
        sharer.share(&mut call.args);
        sharer.has_changed.then_some(())
    }

    /// A call on constants, whose result is varied only by what is then written to it.
    fn is_scratch(&self, expr: &Expr) -> bool {
        let Expr::Call(call) = expr else { return false };
        self.facts.is_active(expr)
            && !call.args.iter().chain([&*call.func]).any(|it| self.facts.contains_active(it))
    }
}

impl VisitMut for Normaliser<'_> {
    // A `mut` one is advanced by hand.
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let Stmt::Local(local) = statement else { return visit::visit_stmt_mut(self, statement) };
        let is_mutable = matches!(&local.pat, Pat::Ident(binding) if binding.mutability.is_some());
        match local
            .init
            .as_mut()
            .filter(|_| is_mutable)
            .and_then(|init| self.start_iterating(&mut init.expr))
        {
            Some(()) => self.changes += 1,
            None => visit::visit_stmt_mut(self, statement),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.step(expr) {
            Some(()) => self.changes += 1,
            None => visit::visit_expr_mut(self, expr),
        }
    }
}

struct Sharer<'a> {
    facts: &'a Facts,
    array: VariableId,
    has_changed: bool,
}

impl Sharer<'_> {
    fn share(&mut self, arguments: &mut [Expr]) {
        for argument in arguments {
            if self.facts.variable(argument) == Some(self.array) {
                *argument = parse_quote!(&*#argument);
                self.has_changed = true;
            } else {
                self.visit_expr_mut(argument);
            }
        }
    }
}

impl VisitMut for Sharer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) => self.share(&mut call.args),
            Expr::MethodCall(call) => {
                self.visit_expr_mut(&mut call.receiver);
                self.share(&mut call.args);
            }
            Expr::Macro(_) => {}
            _ => visit::visit_expr_mut(self, expr),
        }
    }
}
