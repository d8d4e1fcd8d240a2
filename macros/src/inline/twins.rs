//! Marks the closures that cannot be inlined, since another function calls them. Lowering turns
//! each into a *twin closure*, which has a pullback of its own.

use crate::activity::Facts;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{self, Block, Expr, ExprClosure, ExprReturn, Pat, Stmt};
use crate::library::{Fact, Method, Name, paths};
use crate::names;
use crate::syntax::Function;
use crate::syntax::roles::Callable;
use syn::spanned::Spanned;
use syn::{ReturnType, parse_quote};

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn mark_twin_closures(function: &Function, body: &mut Block, facts: &Facts) -> bool {
    let returned = function.result.callable();
    let mut marker = Marker { facts, returned, changes: 0 };
    marker.visit_block_mut(body);
    marker.tail(body);
    marker.changes > 0
}

struct Marker<'a> {
    facts: &'a Facts,
    /// What the function returns, while that is what `return` leaves.
    returned: Option<&'a Callable>,
    changes: usize,
}

impl Marker<'_> {
    fn takes_twins(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Call(call) => matches!(&*call.func, Expr::Path(path)
                if !paths::is_constructor(&path.path) && !paths::is_standard(&path.path)),
            Expr::MethodCall(call) => {
                let class = call.class();
                matches!(class, Method::Unknown | Method::Inspect | Method::Interior)
                    && !(call.name.is(Fact::TakesCriterion) && call.name.on_array().is_some())
                    && !self.facts.types.seems_iterator(&call.receiver)
            }
            _ => false,
        }
    }

    fn mark(&mut self, closure: &mut ExprClosure) {
        if closure.is_twin() {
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
        closure.mark_as_twin();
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
            Expr::Block(block) => self.tail(&mut block.block),
            Expr::Closure(closure) if !closure.is_twin() => {
                for (input, ty) in closure.inputs.iter_mut().zip(inputs) {
                    input.ascribe(ty);
                }
                self.mark(closure);
                closure.capture.get_or_insert_default();
                closure.output = ReturnType::Type(Default::default(), Box::new(output.clone()));
            }
            _ => {}
        }
    }
}

/// `Add::add` is `|a, b| a + b`.
fn as_closure(function: &Expr) -> Option<Expr> {
    let [a, b] = ["left", "right"].map(|name| names::local(name, anchor(function)));
    let operation = hir::as_operation(function.item()?, &[&a, &b])?;
    Some(parse_quote!(|#a, #b| #operation))
}

fn closure_in(expr: &mut Expr) -> Option<&mut ExprClosure> {
    match expr {
        Expr::Closure(closure) => Some(closure),
        Expr::Reference(borrow) => closure_in(&mut borrow.expr),
        _ => None,
    }
}

impl VisitMut for Marker<'_> {
    // The inner ones first, since marking a closure writes its body anew, which then has no facts.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if super::parallel::is_chain(expr, self.facts) {
            return;
        }
        let (takes_twins, is_active) = (self.takes_twins(expr), self.facts.is_active(expr));
        let returned = self.returned.take_if(|_| matches!(expr, Expr::Closure(_)));
        visit::visit_expr_mut(self, expr);
        self.returned = returned.or(self.returned);
        let maps = matches!(expr, Expr::MethodCall(call) if call.name == Name::map);
        let arguments = match expr {
            Expr::Call(call) if takes_twins => &mut call.args,
            Expr::MethodCall(call) if takes_twins => &mut call.args,
            Expr::Return(ExprReturn { expr: Some(value), .. }) => return self.result(value),
            _ => return,
        };
        for argument in arguments {
            if is_active && let Some(closure) = as_closure(argument) {
                *argument = closure;
            }
            if maps
                && is_active
                && matches!(argument, Expr::Path(it) if paths::is_constructor(&it.path))
            {
                let item = names::local("item", argument.span());
                *argument = parse_quote!(|#item| #argument(#item));
            }
            let is_needed = is_active || self.facts.contains_active(argument);
            closure_in(argument).filter(|_| is_needed).into_iter().for_each(|it| self.mark(it));
        }
    }
}
