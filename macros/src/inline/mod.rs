//! Turns closures and iterator chains on active data into blocks and loops.
//!
//! The result is ordinary Rust with the same meaning. What cannot be rewritten so is left as it
//! is, for lowering to refuse. Inlining one closure shows what is active inside it, so the pass
//! runs in rounds with the analysis.

mod chain;
mod closures;
mod consumers;
mod loops;
mod options;
mod order;
mod substitution;

pub use order::may_have_effect;

use crate::analysis::{Facts, Node};
use crate::names;
use crate::syntax::Function;
use crate::syntax::macros::MacroCalls;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::ops::Range;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, Item, Lifetime};

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn inline(function: &mut Function, facts: &Facts, names_used: &mut usize) -> bool {
    let Function { body, macro_calls, .. } = function;
    let mut inliner = Inliner {
        facts,
        macro_calls,
        names_used,
        changes: 0,
        rewriting: facts.function..facts.function,
    };
    inliner.visit_block_mut(body);
    inliner.changes > 0
}

struct Inliner<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    names_used: &'a mut usize,
    changes: usize,
    /// The nodes of the expression at hand.
    rewriting: Range<Node>,
}

impl Inliner<'_> {
    fn fresh(&mut self, name: &str, span: Span) -> Ident {
        *self.names_used += 1;
        names::numbered(name, *self.names_used, span)
    }

    fn fresh_label(&mut self, span: Span) -> Lifetime {
        Lifetime { apostrophe: names::at(span), ident: self.fresh("chain", span) }
    }

    /// `mem::swap(&mut a, &mut b)` of two references moves no data, and is two assignments.
    fn exchange(&self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let names: Vec<_> =
            callee.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let reference = |argument: &Expr| {
            let Expr::Reference(borrow) = argument else { return None };
            let variable = &self.facts.variables[self.facts.variable(&borrow.expr)?];
            variable.form.is_reference().then(|| borrow.expr.clone())
        };
        let references: Vec<_> = call.args.iter().map(reference).collect::<Option<_>>()?;
        let [a, b] = &references[..] else { return None };
        // With a type argument, the references may coerce to their targets.
        let is_inferred = callee.path.segments.iter().all(|segment| segment.arguments.is_none());
        (is_inferred && names.ends_with(&["mem".into(), "swap".into()]))
            .then(|| quote!((#a, #b) = (#b, #a);))
    }

    fn rewrite(&mut self, expr: &Expr) -> Option<TokenStream> {
        self.rewriting = self.facts.nodes(expr);
        match expr {
            Expr::ForLoop(repeat) if self.facts.contains_active(&repeat.expr) => {
                self.for_loop(repeat)
            }
            Expr::MethodCall(call) if self.facts.contains_active(expr) => {
                self.consumer(call).or_else(|| self.combinator(call))
            }
            Expr::Call(call) if self.facts.contains_active(expr) => {
                self.immediate_call(call).or_else(|| self.exchange(call))
            }
            _ => None,
        }
    }
}

// New code has no facts, so nothing inside it is touched until the next round.
impl VisitMut for Inliner<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_block_mut(&mut self, block: &mut Block) {
        if self.substitute(block) {
            self.changes += 1;
        } else {
            visit_mut::visit_block_mut(self, block);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.rewrite(expr).and_then(|code| syn::parse2(quote!(({ #code }))).ok()) {
            Some(rewritten) => {
                *expr = rewritten;
                self.changes += 1;
            }
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.changes;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if self.changes > before {
            call.tokens = parsed.tokens();
        }
        self.macro_calls.insert(call, parsed);
    }
}
