//! A closure's call as a block.

use super::Inliner;
use super::wrappers::Wrapper;
use crate::analysis::{Node, VariableId};
use crate::syntax::shapes::{anchor, unparenthesised};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::ops::Range;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall, ExprClosure, Item, Lifetime, ReturnType, Stmt, parse_quote};

/// The closure that `expr` is or borrows.
pub(super) fn closure_of(expr: &Expr) -> Option<&ExprClosure> {
    match unparenthesised(expr) {
        Expr::Closure(closure) => Some(closure),
        Expr::Reference(borrow) => closure_of(&borrow.expr),
        _ => None,
    }
}

pub(super) fn stop_moving(expr: &mut Expr) {
    match expr {
        Expr::Closure(closure) => closure.capture = None,
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. }) => stop_moving(expr),
        _ => {}
    }
}

impl Inliner<'_> {
    /// Whether the body of the closure `expr` means the same when it is written out in `life`.
    pub(super) fn is_transparent(&self, expr: &Expr, life: &Range<Node>) -> bool {
        self.copied_captures(expr, life).is_empty()
    }

    /// `move` copies what it captures, which then no longer changes with the original.
    fn copied_captures(&self, expr: &Expr, life: &Range<Node>) -> Vec<VariableId> {
        let moves = closure_of(expr).is_some_and(|closure| closure.capture.is_some());
        let mut copied = Vec::new();
        for id in self.facts.captures(expr).filter(|_| moves) {
            let variable = &self.facts.variables[id];
            if variable.declared_mut && variable.is_written(life) && !copied.contains(&id) {
                copied.push(id);
            }
        }
        copied
    }

    /// Gives the copies that a `move` closure makes `let`s of their own, which it then borrows.
    pub(super) fn copy_captures(&mut self, expr: &mut Expr) -> Vec<Stmt> {
        let copied = self.copied_captures(expr, &(self.facts.nodes(expr).start..self.end()));
        let hidden =
            self.free_names(self.facts.function, |names| names.visit_expr(expr)).unresolved;
        let Some(names) = self.new_names(&copied, &hidden) else {
            return Vec::new();
        };
        let declare = |id: &VariableId| {
            let (original, copy) = (&self.facts.variables[*id].ident, &names[id]);
            parse_quote!(let mut #copy = #original;)
        };
        let statements = copied.iter().map(declare).collect();
        self.renamer(names).visit_expr_mut(expr);
        stop_moving(expr);
        statements
    }

    /// The code of `function(arguments)`, for a closure or a path. Arguments must not depend on the
    /// names in its parameters, or else be evaluated together.
    pub(super) fn apply(
        &mut self,
        function: &Expr,
        arguments: &[TokenStream],
    ) -> Option<TokenStream> {
        let Some(closure) = closure_of(function) else {
            return match unparenthesised(function) {
                Expr::Reference(borrow) => self.apply(&borrow.expr, arguments),
                Expr::Path(path) => Some(quote!(#path(#(#arguments),*))),
                field @ Expr::Field(_) => Some(quote!((#field)(#(#arguments),*))),
                _ => None,
            };
        };
        if closure.inputs.len() != arguments.len()
            || closure.asyncness.is_some()
            || !self.is_transparent(function, &self.rewriting)
        {
            return None;
        }
        let span = closure.or1_token.span;
        let mut returns = Returns {
            label: self.fresh_label(span),
            wrapper: Wrapper::returned_by(closure).unwrap_or(Wrapper::Option),
            found: false,
            hidden: false,
        };
        let mut body = (*closure.body).clone();
        returns.visit_expr_mut(&mut body);
        if returns.hidden {
            return None;
        }
        let label = &returns.label;
        let mut body =
            if returns.found { quote!(#label: { #body }) } else { body.into_token_stream() };
        if let ReturnType::Type(_, ty) = &closure.output {
            let result = self.fresh("result", span);
            body = quote!({ let #result: #ty = #body; #result });
        }
        let inputs = closure.inputs.iter();
        Some(quote!(({ #(let #inputs = #arguments;)* #body })))
    }

    /// `(|a, b| ..)(x, y)`, as substitution leaves it.
    pub(super) fn immediate_call(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let closure = closure_of(&call.func)?;
        let names: Vec<TokenStream> = call
            .args
            .iter()
            .map(|argument| self.fresh("argument", anchor(argument)).into_token_stream())
            .collect();
        let body = self.apply(&call.func, &names)?;
        // A written type is what makes an argument coerce, or a `&mut` be lent and not moved.
        let types = closure.inputs.iter().map(|input| match input {
            syn::Pat::Type(syn::PatType { ty, .. }) => quote!(: #ty),
            _ => TokenStream::new(),
        });
        let arguments = call.args.iter();
        Some(quote!(#(let #names #types = #arguments;)* #body))
    }
}

/// Turns the closure's own `return`s and `?`s into `break`s.
struct Returns {
    label: Lifetime,
    /// What a `?` is taken to work on. The patterns make rustc check it.
    wrapper: Wrapper,
    found: bool,
    /// A `?` or a `return` inside a macro would leave the function instead.
    hidden: bool,
}

impl VisitMut for Returns {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_closure_mut(&mut self, _: &mut ExprClosure) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.hidden |= super::loops::has_token(call.tokens.clone(), &["?", "return"]);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Try(attempt) = expr {
            let code =
                self.wrapper.attempt(&attempt.expr, &self.label, true, attempt.question_token.span);
            *expr = parse_quote!(#code);
            self.found = true;
        } else if let Expr::Return(jump) = expr {
            let (label, value) = (&self.label, jump.expr.iter());
            *expr = parse_quote!(break #label #((#value))*);
            self.found = true;
        }
    }
}
