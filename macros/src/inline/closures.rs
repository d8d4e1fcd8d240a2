//! A closure's call as a block.

use super::Inliner;
use crate::syntax::shapes::{anchor, unparenthesised};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall, ExprClosure, Item, Lifetime, ReturnType, parse_quote};

/// The closure that `expr` is or borrows.
pub(super) fn closure_of(expr: &Expr) -> Option<&ExprClosure> {
    match unparenthesised(expr) {
        Expr::Closure(closure) => Some(closure),
        Expr::Reference(borrow) => closure_of(&borrow.expr),
        _ => None,
    }
}

impl Inliner<'_> {
    /// Whether the closure's body means the same when it is written out where it is called.
    pub(super) fn is_transparent(&self, expr: &Expr, closure: &ExprClosure) -> bool {
        // `move` copies what it captures, which then no longer changes with the original.
        let changes = |id| self.facts.variables[id].declared_mut;
        closure.asyncness.is_none()
            && (closure.capture.is_none() || !self.facts.captures(expr).any(changes))
    }

    /// The code of `function(arguments)`, for a closure or a path. Arguments must not depend on the
    /// names in its parameters, or else be evaluated together.
    pub(super) fn apply(
        &mut self,
        function: &Expr,
        arguments: &[TokenStream],
    ) -> Option<TokenStream> {
        let Some(closure) = closure_of(function) else {
            return matches!(unparenthesised(function), Expr::Path(_))
                .then(|| quote!(#function(#(#arguments),*)));
        };
        if closure.inputs.len() != arguments.len() || !self.is_transparent(function, closure) {
            return None;
        }
        let span = closure.or1_token.span;
        let mut returns = Returns { label: self.fresh_label(span), found: false, has_try: false };
        let mut body = (*closure.body).clone();
        returns.visit_expr_mut(&mut body);
        if returns.has_try {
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

/// Turns the closure's own `return`s into `break`s.
struct Returns {
    label: Lifetime,
    found: bool,
    /// A `?`, or a `return` inside a macro, would leave the function instead.
    has_try: bool,
}

impl VisitMut for Returns {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_closure_mut(&mut self, _: &mut ExprClosure) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.has_try |= super::loops::has_token(call.tokens.clone(), &["?", "return"]);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        self.has_try |= matches!(expr, Expr::Try(_));
        if let Expr::Return(jump) = expr {
            let (label, value) = (&self.label, jump.expr.iter());
            *expr = parse_quote!(break #label #((#value))*);
            self.found = true;
        }
    }
}
