//! Data flow through calls of functions and methods.

use super::Walker;
use super::conclude::{ReadOnly, When};
use super::expressions::{is_global, lenders_of};
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::{Edge, Node};
use super::variables::{Hazard, Origin, VariableId};
use crate::syntax::methods::{self, Iterate, Method, View};
use crate::syntax::shapes::{self, anchor, ends_with, unparenthesised};
use crate::syntax::{arrays, matrices};
use proc_macro2::Span;
use std::ptr::from_ref;
use syn::{Expr, ExprCall, ExprMethodCall, Ident};

impl Walker<'_> {
    pub(super) fn note_hazards(&mut self, node: Node, operands: &[Flow], span: Span) {
        for &id in operands.iter().flat_map(|operand| &operand.lenders) {
            self.obligations.hazards.push((node, id, Hazard::Hidden(span)));
        }
    }

    pub(super) fn variables_named(&self, names: &[String]) -> Vec<VariableId> {
        let direct = names.iter().filter_map(|name| self.resolve(name));
        let hidden = names.iter().filter_map(|name| self.local_macros.get(name)).flatten().copied();
        direct.chain(hidden).collect()
    }

    /// The variable that `place` lies in, if it can be written through that.
    fn writable_root(&self, place: &Expr) -> Option<VariableId> {
        self.local(shapes::root(place)).filter(|&id| {
            let variable = &self.variables[id];
            variable.declared_mut || variable.may_be_lent || variable.form.is_mutable()
        })
    }

    /// Whether `place` lies in a writable variable, or in what a method lent. If `place` is to be
    /// written, any method of the user's on the way may have lent it.
    fn is_writable(&self, place: &Expr, will_be_written: bool) -> bool {
        match shapes::root(place) {
            Expr::MethodCall(call) if call.method.to_string().ends_with("_mut") => true,
            Expr::MethodCall(call) => match classify(call) {
                Method::Unwrap => {
                    self.is_writable(&call.receiver, will_be_written)
                        && !shapes::is_place(&call.receiver)
                }
                Method::Unknown => will_be_written && self.is_writable(&call.receiver, true),
                _ => false,
            },
            Expr::Try(attempt) => self.is_writable(&attempt.expr, will_be_written),
            _ => self.writable_root(place).is_some(),
        }
    }

    /// A method whose result is dropped is there to change something, whatever its name.
    fn changes_receiver(&self, call: &ExprMethodCall) -> bool {
        let mut expr = shapes::root(&call.receiver);
        while let Expr::MethodCall(call) = expr {
            expr = shapes::root(&call.receiver);
        }
        let named_as_static =
            |path: &syn::ExprPath| shapes::last_name(&path.path).is_some_and(is_global);
        self.is_writable(&call.receiver, true)
            || self.local(expr).is_none()
                && matches!(expr, Expr::Path(path) if named_as_static(path))
    }

    fn may_be_function(&self, expr: &Expr) -> bool {
        match self.local(expr) {
            Some(id) => {
                self.variables[id].is_twin_closure
                    || matches!(self.variables[id].form, Form::Closure { .. })
            }
            None => {
                shapes::closure_within(expr).is_some()
                    || matches!(expr, Expr::Path(_) | Expr::Reference(_))
            }
        }
    }

    /// A place that is not known for an iterator. Where a chain shows it to be one, inlining says so.
    fn is_no_iterator(&self, expr: &Expr) -> bool {
        shapes::is_place(expr)
            && !self.local(expr).is_some_and(|id| matches!(self.variables[id].form, Form::Items(_)))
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

    /// The result of a method that returns a borrow of its receiver, or a tuple of views.
    fn lent_by(
        &mut self,
        call: &ExprMethodCall,
        node: Node,
        receiver: &Flow,
        mutable: bool,
    ) -> Flow {
        self.tables.lending.insert(node);
        let part =
            Form::Reference { mutable }.moved_to(node, &self.lenders(&call.receiver, receiver));
        match super::arrays::pieces(call) {
            Some(count) => part.with(Form::Tuple(vec![part.clone(); count])),
            None => part,
        }
    }

    /// Walks the arguments of a call whose own value is used by `access`.
    fn arguments<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e Expr>,
        node: Node,
        access: Access,
    ) -> Vec<Flow> {
        let walk = |argument: &Expr| {
            if shapes::closure_within(argument).is_some_and(shapes::is_twin_closure) {
                self.outputs.push(node);
            }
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

    pub(super) fn call(
        &mut self,
        expr: &Expr,
        call: &ExprCall,
        node: Node,
        access: Access,
    ) -> Flow {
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
            _ => self.unknown_call(node, &operands, anchor(expr)),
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

    pub(super) fn unknown_call(&mut self, node: Node, operands: &[Flow], span: Span) {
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
        self.note_hazards(node, operands, span);
    }

    fn reinterpret(&mut self, name: &Ident, node: Node) {
        let message = format!(
            "through `{name}`, which hides a number from its derivative; \
             compute with the float itself, or use `stop_gradient` if it is a constant here"
        );
        self.refuse(node, When::Matters, name.span(), message);
    }

    /// An error that is evidently a number carries its derivative. Any other may report varied
    /// values freely, provided that its type has no derivative to lose.
    fn error_payload(&mut self, payload: &Expr, node: Node) {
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

    pub(super) fn method_call(
        &mut self,
        call: &ExprMethodCall,
        node: Node,
        access: Access,
    ) -> Flow {
        let (named, used) = (classify(call), access);
        let may_be_users = self.depth(&call.receiver) == 0
            && !call.args.iter().any(|it| matches!(unparenthesised(it), Expr::Range(_)));
        let on_array = self.class_on_array(call);
        let method =
            match named {
                _ if let Some(method) = on_array => method,
                // A slice's `as_slice` gives no `Option`.
                Method::View { view: View::Whole, mutable }
                    if call.method == "as_slice_mut" || self.unwrapped == from_ref(call) =>
                {
                    if mutable {
                        Method::Lend
                    } else {
                        Method::Pure
                    }
                }
                Method::View { view: View::Get | View::First | View::Last, mutable: true }
                    if may_be_users =>
                {
                    Method::Lend
                }
                Method::View { view: View::Get | View::First | View::Last, .. } if may_be_users => {
                    Method::Pure
                }
                Method::View { view: View::Whole, mutable }
                    if may_be_users && self.local(&call.receiver).is_some() =>
                {
                    if mutable {
                        Method::Lend
                    } else {
                        Method::Pure
                    }
                }
                Method::Measure
                    if call.method == "position"
                        && !call.args.iter().all(|it| self.may_be_function(it)) =>
                {
                    Method::Unknown
                }
                Method::Iterate(
                    Iterate::Take | Iterate::Skip | Iterate::Zip | Iterate::Reverse,
                ) if self.is_no_iterator(&call.receiver) => Method::Unknown,
                Method::Unknown if call.method.to_string().ends_with("_mut") => Method::Lend,
                Method::Unknown
                    if access == Access::Write && self.is_writable(&call.receiver, true) =>
                {
                    Method::Lend
                }
                method => method,
            };
        self.tables.methods.insert(call, method);
        if let (Method::Unwrap, Expr::MethodCall(inner)) = (method, unparenthesised(&call.receiver))
        {
            self.unwrapped = inner;
        }
        self.tables
            .views
            .extend(matches!(method, Method::View { .. } | Method::Iterate(_)).then_some(node));
        if matches!(unparenthesised(&call.receiver), Expr::Range(_))
            && call.method != "contains"
            && method != Method::Pure
        {
            self.note_integers(&call.receiver);
        }
        let writable = self.writable_root(&call.receiver);
        let access = match method {
            Method::View { mutable: true, .. } | Method::Mutator | Method::Lend => Access::Write,
            Method::Iterate(iterate) if iterate.is_mutable() => Access::Write,
            _ if on_array.is_some() => Access::Read,
            Method::Reinterpret if call.method == "as_mut_ptr" => Access::Write,
            Method::Iterate(
                Iterate::Borrow { .. }
                | Iterate::Indexed { .. }
                | Iterate::Chunks { .. }
                | Iterate::Windows,
            ) => Access::Read,
            Method::Iterate(_) => Access::Pass,
            Method::Measure if call.method == "len" => Access::Read,
            Method::Pure if call.method == "into" || call.method == "try_into" => Access::Pass,
            _ if access == Access::Discard
                && method != Method::Unwrap
                && self.changes_receiver(call) =>
            {
                Access::Write
            }
            Method::Unwrap | Method::Unknown | Method::View { .. } if access == Access::Write => {
                Access::Write
            }
            Method::Interior => Access::Write,
            Method::Unknown if self.is_writable(&call.receiver, false) => Access::Write,
            _ => Access::Touch,
        };
        // The inputs of a measure or of text meet at a node that leads nowhere.
        let cut = matches!(method, Method::Measure | Method::Size | Method::Print)
            && access != Access::Write;
        let inputs = if cut { self.graph.add() } else { node };
        let receiver = self.projection(&call.receiver, inputs, access);
        self.feed(&receiver, inputs);
        let guessed = matches!(access, Access::Read | Access::Touch)
            && !methods::consumes(&call.method)
            && on_array.is_none();
        if let Some(id) = writable.filter(|_| guessed) {
            self.obligations.read_only.push(ReadOnly {
                receiver: receiver.node,
                inputs,
                call: node,
                variable: id,
            });
        }

        match method {
            Method::View { view, mutable } => {
                call.args.iter().for_each(|argument| self.position(argument, node));
                let part = Form::Reference { mutable }
                    .moved_to(node, &self.lenders(&call.receiver, &receiver));
                return view_of(view, part);
            }
            Method::Iterate(iterate) => return self.iterate(iterate, call, node, &receiver),
            Method::Show => {
                call.args.iter().for_each(|argument| self.position(argument, node));
                return self.lent_by(call, node, &receiver, false);
            }
            Method::Unwrap => {
                call.args.iter().for_each(|argument| self.position(argument, node));
                return self.payload(&receiver).form.moved_to(node, &receiver.lenders);
            }
            Method::Mutator if methods::takes_criterion(&call.method) => {
                for criterion in &call.args {
                    let criterion = self.expr(criterion, Access::Pass);
                    self.graph.flow(node, criterion.node);
                }
            }
            Method::Pure if call.method == "ok_or" && call.args.len() == 1 => {
                self.error_payload(&call.args[0], node)
            }
            _ => {
                let mut operands = self.arguments(&call.args, inputs, used);
                if !shapes::is_place(&call.receiver)
                    && matches!(receiver.form, Form::Value)
                    && method == Method::Unknown
                {
                    self.obligations.arguments.push((node, receiver.node));
                }
                // A predicate may be handed what a mutable receiver has borrowed.
                for closure in operands.iter().filter(|it| {
                    receiver.form.is_mutable() && matches!(it.form, Form::Closure { .. })
                }) {
                    self.graph.flow(inputs, closure.node);
                }
                // The receiver is a place, which a guard must not move.
                operands.push(receiver.with(Form::Never));
                match method {
                    Method::Measure if call.method != "binary_search_by" => {
                        self.obligations.measures.push((inputs, node));
                        let could_be_float = call.args.is_empty()
                            && !call.method.to_string().starts_with("is_")
                            && !matches!(receiver.form, Form::Items(_));
                        if may_be_users
                            && could_be_float
                            && (call.method != "count" || shapes::is_place(&call.receiver))
                        {
                            self.obligations.lengths.push((inputs, node));
                        }
                    }
                    Method::Size => self.obligations.measures.push((inputs, node)),
                    Method::Lend => {
                        self.unknown_call(node, &operands, call.method.span());
                        return self.lent_by(call, node, &receiver, true);
                    }
                    Method::Print => self.obligations.texts.push((inputs, node)),
                    Method::Reinterpret => self.reinterpret(&call.method, node),
                    Method::Measure | Method::Pure => {}
                    Method::Parse => {
                        let message = "through text, which may hold a varied number; use the \
                            number itself, or `stop_gradient`";
                        self.refuse(node, When::Parsed, call.method.span(), message);
                    }
                    Method::Interior => {
                        self.unknown_call(node, &operands, call.method.span());
                        let handles = receiver
                            .lenders
                            .iter()
                            .map(|&id| (node, id, Hazard::Shared(call.method.span())));
                        self.obligations.hazards.extend(handles);
                        // What a lock gives can be written through.
                        if call.args.is_empty() {
                            return Form::Borrowing.moved_to(node, &receiver.lenders);
                        }
                    }
                    _ => self.unknown_call(node, &operands, call.method.span()),
                }
            }
        }
        Flow::value(node)
    }

    fn iterate(
        &mut self,
        iterate: Iterate,
        call: &ExprMethodCall,
        node: Node,
        receiver: &Flow,
    ) -> Flow {
        let mut whole = Form::Value.moved_to(node, &receiver.lenders);
        let item = match iterate {
            Iterate::Borrow { mutable } | Iterate::Chunks { mutable, .. } => {
                Form::Reference { mutable }.moved_to(node, &self.lenders(&call.receiver, receiver))
            }
            Iterate::Indexed { mutable } => {
                let element = Form::Reference { mutable }
                    .moved_to(node, &self.lenders(&call.receiver, receiver));
                element.with(Form::Tuple(vec![Flow::value(self.graph.add()), element.clone()]))
            }
            Iterate::Windows => Form::Reference { mutable: false }
                .moved_to(node, &self.lenders(&call.receiver, receiver)),
            Iterate::Enumerate => {
                whole.with(Form::Tuple(vec![Flow::value(self.graph.add()), receiver.item()]))
            }
            Iterate::Zip => {
                let other = self.gather(&call.args, node, Access::Pass).remove(0);
                whole.lenders.extend(&other.lenders);
                return whole.with(Form::Items(Box::new(
                    whole.with(Form::Tuple(vec![receiver.item(), other.item()])),
                )));
            }
            Iterate::Copied if !matches!(receiver.form, Form::Items(_)) => {
                return Flow::value(node);
            }
            Iterate::Copied => receiver.item().with(Form::Value),
            _ => receiver.item(),
        };
        call.args.iter().for_each(|argument| self.position(argument, node));
        whole.with(Form::Items(Box::new(item)))
    }
}

fn classify(call: &ExprMethodCall) -> Method {
    methods::classify(&call.method, call.args.len())
}

fn view_of(view: View, part: Flow) -> Flow {
    let pair = part.with(Form::Tuple(vec![part.clone(), part.clone()]));
    match view {
        View::Whole => part,
        View::SplitAt => pair,
        View::SplitFirst | View::SplitLast => part.with(Form::Maybe(Box::new(pair))),
        View::Payload | View::Get | View::First | View::Last => {
            part.with(Form::Maybe(Box::new(part.clone())))
        }
    }
}
