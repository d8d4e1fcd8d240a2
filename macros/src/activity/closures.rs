//! Data flow through closures that are not inlined.

use super::Walker;
use super::control::Kind;
use super::flow::{Access, Flow, Form};
use super::graph::Node;
use super::variables::{Origin, VariableId};
use crate::hir::{Expr, ExprClosure, Pat};
use crate::syntax::{Passing, types};

impl Walker {
    /// What a closure returns is in it, and so is what it writes through its parameters. If it can
    /// write anything else, what a call gives it reaches those parameters too.
    pub(super) fn closure(&mut self, closure: &ExprClosure, node: Node) -> Flow {
        let (handled, is_twin) = (self.obligations.handled.len(), closure.is_twin());
        let mut result = None;
        let returned = self.within(closure.head.id, node, Kind::Closure, |this| {
            for input in &closure.inputs {
                if is_twin {
                    this.twin_parameter(input);
                    continue;
                }
                this.pattern(input, &Flow::value(node).with(Form::Borrowing));
            }
            result = Some(this.expr(&closure.body, Access::Pass));
        });
        returned.iter().chain(&result).for_each(|value| self.feed(value, node));
        if is_twin {
            self.inputs.push(node);
            self.outputs.push(node);
        }
        if closure.generator().is_some() {
            return Flow::value(node);
        }
        let lends =
            self.obligations.handled[handled..].iter().any(|&id| self.variables[id].node < node);
        let writes = lends || self.variables.any_written_from_outside(node);
        Flow::value(node).with(Form::Closure { writes })
    }

    /// Whoever calls a twin closure may pass it varied data, and a `&mut` to receive some.
    fn twin_parameter(&mut self, input: &Pat) {
        let ty = if let Pat::Type(typed) = input { Some(&*typed.ty) } else { None };
        let argument = Flow::value(self.graph.add());
        for id in self.pattern(input, &argument) {
            let variable = &mut self.variables[id];
            variable.origin = Origin::Parameter;
            variable.may_be_lent = ty.is_none();
            if let Some(ty) = ty {
                variable.declared_as(ty);
                variable.form = Form::of(Passing::of(ty));
            }
            self.inputs
                .extend(ty.is_none_or(|ty| !types::is_discrete(ty)).then_some(variable.node));
            self.outputs
                .extend((ty.is_none() || variable.form.is_mutable()).then_some(variable.node));
        }
    }

    /// A variable is called. If another function made it, that function has to be differentiated
    /// whenever the call is.
    pub(super) fn note_called(&mut self, callee: &Expr, call: Node) -> Option<VariableId> {
        let id = self.local(callee)?;
        let variable = &mut self.variables[id];
        if let Some(maker) = variable.made_by {
            variable.is_twin_closure = true;
            self.graph.flow(call, variable.node);
            self.graph.flow(variable.node, maker);
        }
        Some(id)
    }
}
