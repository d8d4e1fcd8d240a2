//! Writes a closure or an iterator that was bound by `let` where it is used.

use super::Inliner;
use super::chain::Chain;
use super::closures::closure_of;
use super::order::may_have_effect;
use crate::analysis::{Facts, VariableId};
use crate::syntax::macros::{MacroCalls, mentioned_names};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMethodCall, Item, Local, Macro, Pat, Stmt, parse_quote};

impl Inliner<'_> {
    /// Substitutes the last `let` of the block that needs it. Later ones may use earlier ones.
    pub(super) fn substitute(&mut self, block: &mut Block) -> bool {
        let candidate =
            block.stmts.iter().enumerate().rev().find_map(|(at, statement)| match statement {
                Stmt::Local(local) => {
                    Some((at, self.substitutable(local, &block.stmts[at + 1..])?))
                }
                _ => None,
            });
        let Some((at, (variable, value))) = candidate else { return false };
        let mut replacer =
            Replacer { facts: self.facts, macro_calls: self.macro_calls, variable, value };
        block.stmts[at + 1..].iter_mut().for_each(|statement| replacer.visit_stmt_mut(statement));
        block.stmts.remove(at);
        true
    }

    fn substitutable(&self, local: &Local, scope: &[Stmt]) -> Option<(VariableId, Expr)> {
        let (Pat::Ident(binding), Some(init)) = (&local.pat, &local.init) else { return None };
        let (variable, value) = (self.facts.binding(binding)?, &*init.expr);
        let closure = closure_of(value);
        if closure.is_none() && Chain::parse(value).is_none() || !local.attrs.is_empty() {
            return None;
        }
        let mut uses = Uses {
            facts: self.facts,
            macro_calls: self.macro_calls,
            variable,
            all: 0,
            called: 0,
            active: false,
            obscured: false,
        };
        scope.iter().for_each(|statement| uses.visit_stmt(statement));
        let between = self.facts.nodes(value).end..self.facts.variables[variable].last_use.next();
        let mut names = Vec::new();
        mentioned_names(value.to_token_stream(), &mut names);
        let own = |name: &String| {
            let captured =
                self.facts.captures(value).any(|id| self.facts.variables[id].ident == name);
            !captured && self.facts.declares(name, &self.facts.nodes(value))
        };
        let after = self.facts.variables[variable].node.next()..between.end;
        let hidden = uses.obscured
            || names.iter().any(|name| !own(name) && self.facts.declares(name, &after));
        let same = match closure {
            Some(closure) => uses.called == uses.all && self.is_transparent(value, closure),
            // An iterator has taken its arguments already, and a second use would go on from the
            // first.
            None => {
                let changed = self
                    .facts
                    .captures(value)
                    .any(|id| self.facts.variables[id].is_written(&between));
                binding.mutability.is_none()
                    && !changed
                    && !may_have_effect(value)
                    && (uses.all == 1
                        || !self
                            .facts
                            .captures(value)
                            .any(|id| self.facts.variables[id].declared_mut))
            }
        };
        let needed = self.facts.contains_active(value) || uses.active;
        (uses.all > 0 && needed && same && !hidden).then(|| (variable, parse_quote!((#value))))
    }
}

struct Uses<'a> {
    facts: &'a Facts,
    macro_calls: &'a MacroCalls,
    variable: VariableId,
    all: usize,
    /// How many of those call it, or give it to a method.
    called: usize,
    active: bool,
    /// A macro names it out of sight, or an item could hide a name that it uses.
    obscured: bool,
}

impl<'a> Visit<'a> for Uses<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_it = |expr: &Expr| {
            let inner = if let Expr::Reference(borrow) = expr { &borrow.expr } else { expr };
            self.facts.variable(inner) == Some(self.variable)
        };
        let calls = match expr {
            Expr::Call(call) => usize::from(is_it(&call.func)),
            Expr::MethodCall(call) => call.args.iter().filter(|argument| is_it(argument)).count(),
            _ => 0,
        };
        let is_receiver = matches!(expr, Expr::MethodCall(call) if is_it(&call.receiver));
        self.active |= is_receiver && self.facts.contains_active(expr);
        self.called += calls;
        self.active |= calls > 0 && self.facts.is_active(expr);
        self.all += usize::from(matches!(expr, Expr::Path(_)) && is_it(expr));
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let arguments = self.macro_calls.get(call).into_iter().flat_map(|parsed| &parsed.arguments);
        let before = self.all;
        arguments.for_each(|argument| self.visit_expr(argument));
        let mut names = Vec::new();
        mentioned_names(call.tokens.clone(), &mut names);
        let ident = &self.facts.variables[self.variable].ident;
        self.obscured |= names.iter().filter(|name| ident == name).count() > self.all - before;
    }

    fn visit_item(&mut self, _: &'a Item) {
        self.obscured = true;
    }
}

struct Replacer<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    variable: VariableId,
    value: Expr,
}

impl VisitMut for Replacer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_it = |expr: &Expr| {
            matches!(expr, Expr::Path(_)) && self.facts.variable(expr) == Some(self.variable)
        };
        // A clone of an iterator that has not started is that iterator again.
        let clones = |call: &ExprMethodCall| call.method == "clone" && is_it(&call.receiver);
        if is_it(expr) || matches!(expr, Expr::MethodCall(call) if clones(call)) {
            *expr = self.value.clone();
        } else {
            visit_mut::visit_expr_mut(self, expr);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        call.tokens = parsed.tokens();
    }
}

/// `code` with `value` for the generated name `name`.
pub(super) fn replaced(code: TokenStream, name: &TokenStream, value: &TokenStream) -> TokenStream {
    let text = name.to_string();
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(ident) if ident == text => value.clone(),
        TokenTree::Group(group) => {
            let mut inner = Group::new(group.delimiter(), replaced(group.stream(), name, value));
            inner.set_span(group.span());
            TokenTree::from(inner).into()
        }
        token => token.into(),
    };
    code.into_iter().map(replace).collect()
}
