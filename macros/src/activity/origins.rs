//! Finds the values whose type has a derivative because a twin made them, or a part of them.
//!
//! Any other active value may turn out to be an integer, or of a type with no derivative, and so a
//! call on it needs a gate.

use super::Walker;
use super::graph::{Edge, Node};
use super::variables::{Variable, VariableId};
use crate::hir::shapes::{is_place, projected};
use crate::hir::{Expr, Pat};
use crate::library::Name;
use crate::library::paths::is_constructor;
use crate::syntax::types;
use syn::Type;

impl Variable {
    pub(super) fn declared_as(&mut self, ty: &Type) {
        self.is_numeric = types::is_discrete(ty) || types::is_numbers(types::data_type(ty));
        self.is_typed = !types::has_placeholder(ty);
        self.holds_trait_object |= types::has_trait_object(ty);
        // A map of floats is a constant if its keys are of a type that tangents cannot have.
        self.holds_floats |=
            !types::is_map_type(ty) && types::heads(ty).iter().any(|it| Name::of(it).is_float());
    }
}

impl Walker {
    /// The variable of a pattern that is one name.
    pub(super) fn sole_variable(&self, pattern: &Pat) -> Option<VariableId> {
        if let Pat::Ident(name) = pattern.untyped() {
            self.tables.variable(name.binding)
        } else {
            None
        }
    }

    /// `expr`, which is at `node`, has just been walked.
    pub(super) fn note_origin(&mut self, expr: &Expr, node: Node) {
        let parts: Vec<&Expr> = match expr {
            _ if self.types.hint(expr).has_floats() => return self.obligations.floats.push(node),
            Expr::Field(_) => Vec::new(),
            Expr::Path(_) => {
                let variable = self.local(expr).map(|id| self.variables[id].node);
                return variable
                    .into_iter()
                    .for_each(|from| self.graph.connect(from, node, Edge::Type));
            }
            Expr::Reference(borrow) => vec![&borrow.expr],
            Expr::Struct(literal) => literal.fields.iter().map(|field| &field.expr).collect(),
            Expr::Call(call) if call.func.item().is_some_and(|it| is_constructor(&it.path)) => {
                call.args.iter().collect()
            }
            Expr::Binary(binary) => vec![&binary.left, &binary.right],
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).map(|bound| &**bound).collect()
            }
            _ if let Some(base) = projected(expr) => vec![base],
            _ => return self.obligations.made.push(node),
        };
        for part in parts {
            let Some(about) = self.tables.expressions.get(part.id()) else { continue };
            self.graph.connect(about.nodes.start, node, Edge::Type);
        }
    }

    /// `value`, which has been walked, becomes the whole of the variable.
    pub(super) fn note_value(&mut self, id: VariableId, value: &Expr) {
        let Some(about) = self.tables.expressions.get(value.id()) else { return };
        let (from, to) = (about.flow.node, self.variables[id].node);
        // `Rng::new(self.seed)` shows nothing.
        let is_from_fields = matches!(value, Expr::Call(call) if call.args.iter().all(|it| matches!(it, Expr::Field(_) | Expr::Lit(_))));
        if value.variable().is_some() {
            self.graph.connect(from, to, Edge::Type);
        } else if !is_place(value) && !matches!(value, Expr::Reference(_)) && !is_from_fields {
            self.variables[id].computed_by.push(from);
        }
    }
}
