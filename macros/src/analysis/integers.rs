//! Evidence that something holds no float.
//!
//! A counter that is lent to a call along with varied data looks varied itself, and so does an
//! index that comes out of a tuple. Without such evidence, plain code on them would be refused.

use super::Walker;
use super::flow::Access;
use super::graph::Node;
use super::obligations::When;
use crate::syntax::macros::MacroKind;
use crate::syntax::shapes::{self, Operator, unparenthesised};
use crate::syntax::types;
use syn::{Expr, Lit, UnOp};

impl Walker<'_> {
    /// Whether `expr` is evidently an integer or a `bool`, or a list of them.
    pub(super) fn is_integral(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(number) => !number.suffix().starts_with('f'),
                literal => matches!(literal, Lit::Bool(_)),
            },
            Expr::Cast(cast) => types::is_integer(&cast.ty),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => self.is_integral(&unary.expr),
            Expr::Array(array) => array.elems.first().is_some_and(|first| self.is_integral(first)),
            Expr::Repeat(repeat) => self.is_integral(&repeat.expr),
            Expr::Macro(call) => self.macro_calls.get(&call.mac).is_some_and(|list| {
                matches!(list.kind, MacroKind::List | MacroKind::Repeat)
                    && list.arguments.first().is_some_and(|first| self.is_integral(first))
            }),
            _ => false,
        }
    }

    /// `expr` is an index, or a range that is iterated over, so the variables in it are integers.
    pub(super) fn note_integers(&mut self, expr: &Expr) {
        match unparenthesised(expr) {
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).for_each(|bound| self.note_integers(bound))
            }
            Expr::Binary(binary)
                if matches!(shapes::operator(&binary.op), Operator::Arithmetic(_)) =>
            {
                self.note_integers(&binary.left);
                self.note_integers(&binary.right);
            }
            path => {
                if let Some(id) = self.local(path) {
                    self.variables[id].discrete = true;
                }
            }
        }
    }

    /// Walks an index or a count that `user` takes. If `user` is not differentiated after all, it
    /// may be a namesake of the standard one that takes a float.
    pub(super) fn position(&mut self, expr: &Expr, user: Node) {
        let lends = self.lends(expr);
        let flow = self.expr(expr, if lends { Access::Pass } else { Access::Read });
        if lends {
            self.feed(&flow, user);
            let message = "this `&mut`: by the name of the call it was taken for an index or a \
                size; give what is called another name";
            self.refuse(user, When::Active, shapes::anchor(expr), message);
        }
        self.obligations.positions.push((flow.node, user));
    }
}
