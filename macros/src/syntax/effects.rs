//! Whether evaluating an expression can be noticed.

use super::shapes::{self, Operator, is_constructor};
use crate::vocabulary::methods::{self, Method, is_adaptor};
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure};

/// Making a closure has no effect, whatever calling it has.
pub fn may_have_effect(expr: &Expr) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &ExprClosure) {}

        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Call(call) => {
                    let is_inert = |path: &syn::Path| {
                        is_constructor(path)
                            || path.segments.iter().any(|part| part.ident == "iter")
                    };
                    !matches!(&*call.func, Expr::Path(path) if is_inert(&path.path))
                }
                Expr::MethodCall(call) => {
                    let class = methods::classify(&call.method, call.args.len());
                    let unknown =
                        class == Method::Unknown && !is_adaptor(&call.method, call.args.len());
                    unknown || matches!(class, Method::Mutator | Method::Interior)
                }
                Expr::Binary(binary) => {
                    matches!(shapes::operator(&binary.op), Operator::Assigning(_))
                }
                Expr::Macro(call) => !call.mac.path.is_ident("vec"),
                Expr::Try(_)
                | Expr::Return(_)
                | Expr::Break(_)
                | Expr::Continue(_)
                | Expr::Assign(_) => true,
                _ => false,
            };
            visit::visit_expr(self, expr);
        }

        fn visit_stmt_macro(&mut self, _: &syn::StmtMacro) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}
