//! Data flow through calls of functions, and the arguments of any call.

use super::Walker;
use super::expressions::lenders_of;
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::{Edge, Node};
use super::obligations::When;
use super::variables::{Origin, VariableId};
use crate::hir::shapes::{self, unborrowed};
use crate::hir::{self, Expr, ExprCall, ExprClosure, arrays};
use crate::library::paths::{self, goes_through};
use crate::library::{Method, Name, spelling};
use syn::Ident;

impl Walker {
    pub(super) fn variables_named(&self, bindings: &[hir::Binding]) -> Vec<VariableId> {
        bindings.iter().filter_map(|&it| self.tables.variable(Some(it))).collect()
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
            if shapes::closure_within(argument).is_some_and(ExprClosure::is_twin)
                || shapes::tails(argument).iter().any(|it| it.generator().is_some())
            {
                self.outputs.push(node);
            }
            let named = unborrowed(argument);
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
        let path = call.func.item().map(|it| &it.path);
        let is = |name: Name| call.args.len() == 1 && call.name() == name;
        // Only `drop(variable);` is taken for the standard function.
        let drops =
            is(Name::drop) && access == Access::Discard && self.local(&call.args[0]).is_some();
        if is(Name::stop_gradient) || drops {
            let value = self.expr(&call.args[0], Access::Pass);
            if value.form.is_mutable() && !drops {
                self.feed(&value, node);
            }
            return Flow::value(node);
        }
        if arrays::takes_shape_alone(call) {
            call.args.iter().for_each(|size| self.position(size, node));
            return Flow::value(node);
        }
        if is(Name::Err) {
            self.error_payload(&call.args[0], node);
            return Flow::value(node);
        }
        if is(Name::Some) {
            let payload = self.gather(&call.args, node, Access::Pass).remove(0);
            return Flow {
                node,
                lenders: payload.lenders.clone(),
                form: Form::Maybe(Box::new(payload)),
            };
        }
        if path.is_some_and(paths::is_constructor) {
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
        match path.and_then(paths::last_name) {
            Some(name) if call.name().class(0) == Method::Reinterpret => {
                self.reinterpret(name, node)
            }
            // The runtime's own functions store nothing, and lend nothing.
            _ if path.is_some_and(|path| goes_through(path, Name::__private)) => {}
            _ => self.unknown_call(node, &operands),
        }
        let is_named = path.and_then(paths::last_name).is_some_and(spelling::lends);
        operands.retain(|operand| operand.form.is_mutable());
        let is_users = path.is_some_and(|path| !paths::is_standard(path));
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
        let is_report = match payload {
            Expr::Call(_) | Expr::Struct(_) => true,
            Expr::MethodCall(call) => call.name == Name::into || call.class() != Method::Pure,
            path => self.local(path).is_some_and(|id| self.variables[id].origin == Origin::Error),
        };
        let value = self.expr(payload, Access::Pass);
        self.graph.connect(value.node, node, if is_report { Edge::Error } else { Edge::Flow });
        if is_report {
            self.obligations.errors.push((value.node, Guard::ConstantError));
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
