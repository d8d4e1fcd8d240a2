//! Whether evaluating an expression can be noticed.

use super::visit::{self, Visit};
use super::{Block, Expr, Stmt};
use crate::library::operators::{Operator, operator};
use crate::library::paths::{goes_through, is_constructor, sole_name};
use crate::library::{Method, Name};

/// Making a closure has no effect, whatever calling it has.
pub fn may_have_effect(expr: &Expr) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Closure(_) => return,
                Expr::Call(call) => !call.func.item().is_some_and(|it| {
                    is_constructor(&it.path) || goes_through(&it.path, Name::iter)
                }),
                Expr::MethodCall(call) => match call.class() {
                    Method::Unknown => !call.is_adaptor(),
                    class => matches!(class, Method::Mutator | Method::Interior),
                },
                Expr::Binary(binary) => matches!(operator(&binary.op), Operator::Assigning(_)),
                Expr::Macro(call) => sole_name(&call.mac.written.path) != Name::vec,
                Expr::Try(_)
                | Expr::Return(_)
                | Expr::Break(_)
                | Expr::Continue(_)
                | Expr::Assign(_) => true,
                _ => false,
            };
            visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, statement: &Stmt) {
            self.0 |= matches!(statement, Stmt::Macro(_));
            visit::visit_stmt(self, statement);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}

/// Looks for an expression, or for a macro in a statement's place, outside closures.
struct Search {
    is_wanted: fn(&Expr) -> bool,
    wants_macros: bool,
    is_found: bool,
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        self.is_found |= (self.is_wanted)(expr);
        if !matches!(expr, Expr::Closure(_)) {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.is_found |= self.wants_macros && matches!(statement, Stmt::Macro(_));
        visit::visit_stmt(self, statement);
    }
}

pub fn has_return(body: &Block) -> bool {
    let is_wanted = |it: &Expr| matches!(it, Expr::Return(_));
    let mut search = Search { is_wanted, wants_macros: false, is_found: false };
    search.visit_block(body);
    search.is_found
}

/// A macro may hide a jump.
pub fn has_macros(expr: &Expr) -> bool {
    let is_wanted = |it: &Expr| matches!(it, Expr::Macro(_) | Expr::Verbatim(_));
    let mut search = Search { is_wanted, wants_macros: true, is_found: false };
    search.visit_expr(expr);
    search.is_found
}
