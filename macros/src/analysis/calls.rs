//! Data flow through calls of functions, and the arguments of any call.

use super::Walker;
use super::expressions::lenders_of;
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::{Edge, Node};
use super::obligations::When;
use super::receivers::classify;
use super::variables::{Origin, VariableId};
use crate::syntax::shapes::{self, ends_with, unparenthesised};
use crate::vocabulary::methods::{self, Method};
use crate::vocabulary::{arrays, matrices};
use syn::{Expr, ExprCall, Ident};

impl Walker<'_> {
    pub(super) fn variables_named(&self, names: &[String]) -> Vec<VariableId> {
        let direct = names.iter().filter_map(|name| self.resolve(name));
        let hidden = names.iter().filter_map(|name| self.local_macros.get(name)).flatten().copied();
        direct.chain(hidden).collect()
    }

    /// What `unwrap` or `?` makes of `value`. A call that lends may do so inside an `Option`.
    pub(super) fn payload(&self, value: &Flow) -> Flow {
        if self.tables.lending.contains(&value.node) { value.clone() } else { value.payload() }
    }

    /// The result of a call that returns a `&mut` into one of `operands`.
    fn lent(&mut self, node: Node, operands: &[Flow]) -> Flow {
        self.tables.lending.insert(node);
        Form::Reference { mutable: true }.moved_to(node, &lenders_of(operands))
    }

    /// Walks the arguments of a call whose own value is used by `access`.
    pub(super) fn arguments<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e Expr>,
        node: Node,
        access: Access,
    ) -> Vec<Flow> {
        let walk = |argument: &Expr| {
            if shapes::closure_within(argument).is_some_and(shapes::is_twin_closure) {
                self.outputs.push(node);
            }
            let named =
                if let Expr::Reference(borrow) = argument { &borrow.expr } else { argument };
            let made = self.local(named).filter(|&id| self.variables[id].made_by.is_some());
            self.obligations.passed_on.extend(made.map(|id| (node, id)));
            let Some(id) = self.local(argument).filter(|&id| self.variables[id].may_be_lent) else {
                return self.gather([argument], node, Access::Pass).remove(0);
            };
            let flow = self.projection(
                argument,
                node,
                if access == Access::Discard { Access::Write } else { Access::Pass },
            );
            self.variables[id].writes.push(self.graph.add());
            self.obligations.may_be_lent.push((node, flow.node));
            flow
        };
        arguments.into_iter().map(walk).collect()
    }

    pub(super) fn call(&mut self, call: &ExprCall, node: Node, access: Access) -> Flow {
        let path = match unparenthesised(&call.func) {
            Expr::Path(path) if self.local(&call.func).is_none() => Some(&path.path),
            _ => None,
        };
        let is =
            |name: &str| call.args.len() == 1 && path.is_some_and(|path| ends_with(path, name));
        // Only `drop(variable);` is taken for the standard function.
        let drops = is("drop") && access == Access::Discard && self.local(&call.args[0]).is_some();
        if is("stop_gradient") || drops {
            let value = self.expr(&call.args[0], Access::Pass);
            if value.form.is_mutable() && !drops {
                self.feed(&value, node);
            }
            return Flow::value(node);
        }
        if arrays::takes_shape_alone(call) || matrices::takes_sizes_alone(call) {
            call.args.iter().for_each(|size| self.position(size, node));
            return Flow::value(node);
        }
        if is("Err") {
            self.error_payload(&call.args[0], node);
            return Flow::value(node);
        }
        if is("Some") {
            let payload = self.gather(&call.args, node, Access::Pass).remove(0);
            return Flow {
                node,
                lenders: payload.lenders.clone(),
                form: Form::Maybe(Box::new(payload)),
            };
        }
        if path.is_some_and(shapes::is_constructor) {
            return self.compound(&call.args, node);
        }
        let callee = path.is_none().then_some(&*call.func);
        let is_stateful =
            self.note_called(&call.func, node).is_some_and(|id| self.variables[id].declared_mut);
        let mut operands: Vec<Flow> = Vec::new();
        if let Some(callee) = callee {
            operands.push(self.projection(
                callee,
                node,
                if is_stateful { Access::Write } else { Access::Pass },
            ));
            self.feed(&operands[0], node);
            // A call may only borrow a place, which a guard would move.
            if shapes::is_place(callee) && matches!(operands[0].form, Form::Value) {
                operands[0].form = Form::Never;
            }
        }
        operands.extend(self.arguments(&call.args, node, access));
        match path.and_then(shapes::last_name) {
            Some(name) if methods::classify(name, 0) == Method::Reinterpret => {
                self.reinterpret(name, node)
            }
            // The runtime's own functions store nothing, and lend nothing.
            _ if path
                .is_some_and(|path| path.segments.iter().any(|it| it.ident == "__private")) => {}
            _ => self.unknown_call(node, &operands),
        }
        let is_named =
            path.and_then(shapes::last_name).is_some_and(|name| name.to_string().ends_with("_mut"));
        operands.retain(|operand| operand.form.is_mutable());
        let is_users = path.is_some_and(|path| !shapes::is_standard(path));
        let lends = (is_users && (is_named || access == Access::Write)
            || arrays::makes_mutable_view(call))
            && !operands.is_empty();
        if lends { self.lent(node, &operands) } else { Flow::value(node) }
    }

    pub(super) fn unknown_call(&mut self, node: Node, operands: &[Flow]) {
        self.obligations.unknown_calls.push(node);
        let is_borrow = |form: &Form| form.is_mutable() && !matches!(form, Form::Closure { .. });
        let lends = operands.iter().any(|operand| is_borrow(&operand.form));
        self.obligations.given_a_borrow.extend(lends.then_some(node));
        // The call comes after its arguments, which may still read what it is about to change.
        let end = self.graph.add();
        for operand in operands
            .iter()
            .filter(|operand| operand.form.is_mutable() || matches!(operand.form, Form::Never))
        {
            operand.lenders.iter().for_each(|&id| self.variables[id].touches.push(end));
        }
        let values = operands.iter().filter(|operand| matches!(operand.form, Form::Value));
        self.obligations.arguments.extend(values.map(|value| (node, value.node)));
        self.obligations.handled.extend(lenders_of(operands));
    }

    pub(super) fn reinterpret(&mut self, name: &Ident, node: Node) {
        let message = format!(
            "through `{name}`, which hides a number from its derivative; \
             compute with the float itself, or use `stop_gradient` if it is a constant here"
        );
        self.refuse(node, When::Matters, name.span(), message);
    }

    /// An error that is evidently a number carries its derivative. Any other may report varied
    /// values freely, provided that its type has no derivative to lose.
    pub(super) fn error_payload(&mut self, payload: &Expr, node: Node) {
        let is_report = match unparenthesised(payload) {
            Expr::Call(_) | Expr::Struct(_) => true,
            Expr::MethodCall(call) => call.method == "into" || classify(call) != Method::Pure,
            path => self.local(path).is_some_and(|id| self.variables[id].origin == Origin::Error),
        };
        let value = self.expr(payload, Access::Pass);
        self.graph.connect(value.node, node, if is_report { Edge::Error } else { Edge::Flow });
        if is_report {
            self.obligations.errors.push((value.node, Guard::ConstantError));
        }
    }
}
