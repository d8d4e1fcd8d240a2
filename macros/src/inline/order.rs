//! Whether a chain means the same as loops.
//!
//! A chain evaluates all its arguments first, from left to right. The loops evaluate each where
//! they need it, and the second side of a `chain` only after the first has run out.

use super::Inliner;
use super::chain::Chain;
use super::closures::closure_of;
use crate::syntax::methods::{self, Method};
use crate::syntax::shapes::{self, Operator, is_constructor, unparenthesised};
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure};

/// An argument that is evaluated when the chain is made.
struct Piece<'e> {
    expr: &'e Expr,
    /// The loops may reach it after some turns, or never.
    late: bool,
}

impl Inliner<'_> {
    /// `others` are the arguments of what consumes the chain.
    pub(super) fn keeps_order(&self, chain: &Expr, others: &[&Expr]) -> bool {
        let mut pieces = Vec::new();
        collect_pieces(chain, false, &mut pieces);
        others.iter().for_each(|other| collect_pieces(other, false, &mut pieces));
        let undisturbed = |piece: &Piece| {
            let own = self.facts.nodes(piece.expr);
            let mut elsewhere: Vec<_> = pieces
                .iter()
                .map(|other| self.facts.nodes(other.expr))
                .filter(|nodes| *nodes != own)
                .collect();
            if piece.late {
                elsewhere = vec![self.rewriting.start..own.start, own.end..self.rewriting.end];
            }
            let is_written =
                |id| elsewhere.iter().any(|nodes| self.facts.variables[id].is_written(nodes));
            !self.facts.captures(piece.expr).any(is_written)
        };
        let effects: Vec<&Piece> =
            pieces.iter().filter(|piece| may_have_effect(piece.expr)).collect();
        matches!(effects[..], [] | [Piece { late: false, .. }]) && pieces.iter().all(undisturbed)
    }
}

fn collect_pieces<'e>(expr: &'e Expr, late: bool, pieces: &mut Vec<Piece<'e>>) {
    let is_chain = |expr: &Expr| Chain::parse(expr).is_some();
    match unparenthesised(expr) {
        Expr::MethodCall(call) if is_chain(expr) && is_chain(&call.receiver) => {
            // Reversed, it is the first side that comes late.
            let late = late || call.method == "chain";
            [&*call.receiver]
                .into_iter()
                .chain(&call.args)
                .for_each(|part| collect_pieces(part, late, pieces));
        }
        Expr::Call(call) if is_chain(expr) => {
            call.args.iter().for_each(|part| collect_pieces(part, late, pieces))
        }
        _ => pieces.extend(closure_of(expr).is_none().then_some(Piece { expr, late })),
    }
}

/// Making a closure has no effect, whatever calling it has.
pub fn may_have_effect(expr: &Expr) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &ExprClosure) {}

        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Call(call) => {
                    Chain::parse(expr).is_none()
                        && !matches!(&*call.func, Expr::Path(path) if is_constructor(&path.path))
                }
                Expr::MethodCall(call) => {
                    let class = methods::classify(&call.method, call.args.len());
                    let unknown = class == Method::Unknown && Chain::parse(expr).is_none();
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

/// Whether calling `function`, a closure or a path, may have an effect.
pub(super) fn call_may_have_effect(function: &Expr) -> bool {
    match (closure_of(function), function) {
        (Some(closure), _) => may_have_effect(&closure.body),
        (_, Expr::Path(path)) => !path
            .path
            .segments
            .first()
            .is_some_and(|first| first.ident == "f64" || first.ident == "f32"),
        _ => true,
    }
}
