//! Marks the closures that cannot be inlined, since another function calls them. Lowering turns
//! each into a *twin closure*, which has a pullback of its own.

use crate::analysis::Facts;
use crate::names;
use crate::syntax::Function;
use crate::syntax::macros::MacroCalls;
use crate::syntax::roles::{Callable, Role};
use crate::syntax::shapes::{self, is_twin_closure, unparenthesised};
use crate::vocabulary::methods::{self, Method};
use crate::vocabulary::operators;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, Item, Pat, ReturnType, Stmt, parse_quote};

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn mark_twin_closures(function: &mut Function, facts: &Facts) -> bool {
    let Function { body, macro_calls, result, .. } = function;
    let returned = if let Role::Callable(callable) = result { Some(&*callable) } else { None };
    let mut marker = Marker { facts, macro_calls, returned, changes: 0 };
    marker.visit_block_mut(body);
    marker.tail(body);
    marker.changes > 0
}

struct Marker<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    /// What the function returns, while that is what `return` leaves.
    returned: Option<&'a Callable>,
    changes: usize,
}

impl Marker<'_> {
    fn takes_twins(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Call(call) => matches!(unparenthesised(&call.func), Expr::Path(path)
                if !shapes::is_constructor(&path.path) && !shapes::is_standard(&path.path)),
            Expr::MethodCall(call) => {
                let class = methods::classify(&call.method, call.args.len());
                matches!(class, Method::Unknown | Method::Inspect | Method::Interior)
                    && !self.facts.is_iterator(&call.receiver)
            }
            _ => false,
        }
    }

    fn mark(&mut self, closure: &mut ExprClosure) {
        if is_twin_closure(closure) {
            return;
        }
        let mut bindings: Vec<Stmt> = Vec::new();
        for (position, input) in closure.inputs.iter_mut().enumerate() {
            let pattern = if let Pat::Type(typed) = input { &mut *typed.pat } else { input };
            if !matches!(pattern, Pat::Ident(it) if it.mutability.is_none() && it.by_ref.is_none())
            {
                let name = names::numbered("given", position, pattern.span());
                bindings.push(parse_quote!(let #pattern = #name;));
                *pattern = parse_quote!(#name);
            }
        }
        let body = &closure.body;
        *closure.body = parse_quote!({ #(#bindings)* (#body) });
        closure.attrs.push(shapes::twin_mark());
        self.changes += 1;
    }

    fn tail(&mut self, block: &mut Block) {
        if let Some(Stmt::Expr(last, None)) = block.stmts.last_mut() {
            self.result(last);
        }
    }

    /// A returned closure has no expected type in the twin, so it gets those of the signature.
    fn result(&mut self, expr: &mut Expr) {
        let Some(Callable { inputs, output, .. }) = self.returned else { return };
        match expr {
            Expr::Paren(inner) => self.result(&mut inner.expr),
            Expr::Block(block) => self.tail(&mut block.block),
            Expr::Closure(closure) if !is_twin_closure(closure) => {
                for (input, ty) in closure.inputs.iter_mut().zip(inputs) {
                    if !matches!(input, Pat::Type(_)) {
                        *input = Pat::Type(parse_quote!(#input: #ty));
                    }
                }
                self.mark(closure);
                closure.capture.get_or_insert_default();
                closure.output = ReturnType::Type(Default::default(), Box::new(output.clone()));
            }
            _ => {}
        }
    }
}

fn closure_in(expr: &mut Expr) -> Option<&mut ExprClosure> {
    match expr {
        Expr::Closure(closure) => Some(closure),
        Expr::Paren(inner) => closure_in(&mut inner.expr),
        Expr::Reference(borrow) => closure_in(&mut borrow.expr),
        _ => None,
    }
}

impl VisitMut for Marker<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_closure_mut(&mut self, closure: &mut ExprClosure) {
        let returned = self.returned.take();
        visit_mut::visit_expr_closure_mut(self, closure);
        self.returned = returned;
    }

    // The inner ones first, since marking a closure moves its body, which then has no facts.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (takes_twins, is_active) = (self.takes_twins(expr), self.facts.is_active(expr));
        visit_mut::visit_expr_mut(self, expr);
        let maps = matches!(expr, Expr::MethodCall(call) if call.method == "map");
        let arguments = match expr {
            Expr::Call(call) if takes_twins => &mut call.args,
            Expr::MethodCall(call) if takes_twins => &mut call.args,
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => return self.result(value),
            _ => return,
        };
        for argument in arguments {
            if is_active && let Some(closure) = operators::as_closure(argument) {
                *argument = closure;
            }
            if maps
                && is_active
                && matches!(argument, Expr::Path(it) if shapes::is_constructor(&it.path))
            {
                let item = names::local("item", argument.span());
                *argument = parse_quote!(|#item| #argument(#item));
            }
            let is_needed = is_active || self.facts.contains_active(argument);
            closure_in(argument).filter(|_| is_needed).into_iter().for_each(|it| self.mark(it));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.changes;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        self.macro_calls.put_back(call, parsed, self.changes > before);
    }
}
