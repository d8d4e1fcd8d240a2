//! A `for` loop over a chain with closures.

use super::Inliner;
use super::chain::{Chain, Head};
use super::pacing::Pull;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Expr, ExprForLoop, ExprLoop, ExprWhile, Macro};
use crate::names::code;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Lifetime, parse_quote};

impl Inliner<'_> {
    /// Whether the loop may write varied data through its items, or through what it borrows from
    /// them. A chain would hide their owner.
    pub(super) fn stores_unseen(&self, repeat: &ExprForLoop) -> bool {
        let mut variables = self.facts.variables.iter();
        variables.any(|it| it.is_stored_through && self.rewriting.contains(&it.node))
            && (self.lends_mutably(&repeat.expr) || self.calls_with_effect(&repeat.expr))
    }

    /// A `for` over a chain that its head cannot follow by itself.
    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Option<TokenStream> {
        let chain = self.iterated(&repeat.expr)?;
        let (pattern, label, span) = (&repeat.pat, &repeat.label, anchor(&repeat.expr));
        if let Chain::Head(Head { code: head, rewritten, .. }) = &chain
            && !self.has_hidden_chain(&repeat.expr)
        {
            let body = &repeat.body;
            return rewritten.then(|| code!(span => #label for #pattern in #head #body));
        }
        self.require_order(&repeat.expr, &[])?;
        self.pace(&repeat.expr, Pull::Stepped)?;
        let (all, turn) = (self.fresh_label(span), self.fresh_label(span));
        let mut jumps = Jumps {
            own: label.as_ref().map(|label| label.name.clone()),
            all: &all,
            turn: &turn,
            depth: 0,
            hidden: false,
        };
        let mut body = repeat.body.clone();
        jumps.visit_block_mut(&mut body);
        let run = self.drive(&chain, span, &|this, item| {
            let bound = this.bind_whole(pattern, &item);
            Some(quote!(#turn: { #bound #body };))
        })?;
        let release = self.release();
        (!jumps.hidden).then(|| quote!(#all: { #run }; #release))
    }
}

pub(super) fn has_token(tokens: TokenStream, texts: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_token(group.stream(), texts),
        token => texts.contains(&token.to_string().as_str()),
    })
}

/// Points a loop's own `break`s and `continue`s at the blocks that replace it.
struct Jumps<'a> {
    own: Option<Lifetime>,
    all: &'a Lifetime,
    turn: &'a Lifetime,
    depth: usize,
    /// A macro holds a jump that cannot be redirected.
    hidden: bool,
}

impl VisitMut for Jumps<'_> {
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.hidden |= has_token(call.written.tokens.clone(), &["break", "continue"]);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_own = |label: &Option<Lifetime>| {
            label.as_ref().map_or(self.depth == 0, |label| Some(label) == self.own.as_ref())
        };
        let target = match expr {
            Expr::Break(jump) if is_own(&jump.label) => self.all,
            Expr::Continue(jump) if is_own(&jump.label) => self.turn,
            _ => {
                let (Expr::Loop(ExprLoop { label, .. })
                | Expr::While(ExprWhile { label, .. })
                | Expr::ForLoop(ExprForLoop { label, .. })) = expr
                else {
                    return visit::visit_expr_mut(self, expr);
                };
                let own = self.own.clone();
                self.own.take_if(|own| label.as_ref().is_some_and(|label| label.name == *own));
                self.depth += 1;
                visit::visit_expr_mut(self, expr);
                (self.own, self.depth) = (own, self.depth - 1);
                return;
            }
        };
        *expr = parse_quote!(break #target);
    }
}
