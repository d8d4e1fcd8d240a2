//! Rewrites that come before the rest of this pass:
//!
//! - `array!`, `matrix!`, `azip!` and their kin are written out.
//! - An iterator over an array's parts starts with `into_iter`, which is how a chain is known.
//! - The call in `&mut Vec::new()` goes in a block, which keeps it constant.
//! - `v.dot(v)` on a `&mut` becomes `v.dot(&*v)`, which is evidently no write.

use crate::analysis::{Facts, VariableId};
use crate::names::code;
use crate::syntax::Function;
use crate::syntax::macros::{MacroCall, MacroCalls, MacroKind};
use crate::syntax::shapes::anchor;
use crate::vocabulary::arrays::Sort;
use crate::vocabulary::methods::is_of_iterators;
use crate::vocabulary::{array_macros, matrices};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Item, Local, Macro, Pat, Token, parse_quote};

/// Returns whether anything changed.
pub(super) fn normalise(function: &mut Function, facts: &Facts) -> bool {
    let mut normaliser = Normaliser { facts, macro_calls: &mut function.macro_calls, changes: 0 };
    normaliser.visit_block_mut(&mut function.body);
    normaliser.changes > 0
}

struct Normaliser<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    changes: usize,
}

impl Normaliser<'_> {
    fn start_iterating(&self, parts: &mut Expr) -> Option<()> {
        (self.facts.sort(parts) == Some(Sort::Parts) && self.facts.contains_active(parts))
            .then_some(())?;
        *parts = syn::parse2(code!(anchor(parts) => #parts.into_iter())).ok()?;
        Some(())
    }

    fn step(&self, expr: &mut Expr) -> Option<()> {
        let needs_lowering = self.facts.needs_lowering(expr);
        match expr {
            Expr::Macro(call) if needs_lowering => {
                let Some(MacroCall { kind, arguments }) = self.macro_calls.get(&call.mac) else {
                    *expr = array_macros::as_call(&call.mac)?;
                    return Some(());
                };
                let code = match *kind {
                    MacroKind::Array => array_macros::literal(&call.mac, arguments),
                    MacroKind::Matrix(width) => matrices::literal(&call.mac, arguments, width)?,
                    _ => return None,
                };
                *expr = syn::parse2(code).ok()?;
                Some(())
            }
            Expr::MethodCall(call)
                if is_of_iterators(&call.method, call.args.len()) || call.method == "len" =>
            {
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
            facts.sort(receiver) == Some(Sort::Array) && facts.variables[id].form.is_mutable()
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
    fn visit_item_mut(&mut self, _: &mut Item) {}

    // A `mut` one is advanced by hand.
    fn visit_local_mut(&mut self, local: &mut Local) {
        let is_mutable = matches!(&local.pat, Pat::Ident(binding) if binding.mutability.is_some());
        match local
            .init
            .as_mut()
            .filter(|_| is_mutable)
            .and_then(|init| self.start_iterating(&mut init.expr))
        {
            Some(()) => self.changes += 1,
            None => visit_mut::visit_local_mut(self, local),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.step(expr) {
            Some(()) => self.changes += 1,
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.changes;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        self.macro_calls.put_back(call, parsed, self.changes > before);
    }
}

struct Sharer<'a> {
    facts: &'a Facts,
    array: VariableId,
    has_changed: bool,
}

impl Sharer<'_> {
    fn share(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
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
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        self.share(&mut call.args);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
        self.visit_expr_mut(&mut call.receiver);
        self.share(&mut call.args);
    }
}
