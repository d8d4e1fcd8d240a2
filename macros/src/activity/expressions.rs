//! Data flow through operators, places and literals.

use super::Walker;
use super::facts::Expression;
use super::flow::{Access, Flow, Form};
use super::graph::{Edge, Node};
use super::obligations::When;
use super::variables::{Origin, VariableId};
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, ExprIndex, ExprPath, arrays};
use crate::library::operators::{Operator, operator};
use crate::library::paths;
use crate::library::spelling::is_global;
use crate::syntax::types;
use quote::ToTokens;
use syn::{Ident, Member, Type, UnOp};

impl Walker {
    pub(super) fn expr(&mut self, expr: &Expr, access: Access) -> Flow {
        let node = self.graph.add();
        let outer = self.leaves.take();
        let flow = self.dispatch(expr, node, access);
        self.note_call(expr, node, access);
        self.note_origin(expr, node);
        if self.types.seems_counted(expr.id()) {
            self.obligations.integers.push(node);
            self.obligations.integers.extend(self.local(expr).map(|id| self.variables[id].node));
        }
        let leaves = self.leaves;
        self.leaves = outer.into_iter().chain(leaves.filter(|target| *target < node)).min();
        let nodes = node..self.graph.now();
        let about = Expression { flow: flow.clone(), access, nodes, leaves };
        self.tables.expressions.insert(expr.id(), about);
        flow
    }

    /// Walks an expression whose value passes no derivative on, such as an index or a condition.
    pub(super) fn cut(&mut self, expr: &Expr) {
        self.expr(expr, Access::Pass);
    }

    /// Walks expressions that all go into `node`.
    pub(super) fn gather<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        node: Node,
        access: Access,
    ) -> Vec<Flow> {
        let walk = |part| {
            let flow = self.expr(part, access);
            self.feed(&flow, node);
            flow
        };
        parts.into_iter().map(walk).collect()
    }

    /// A value that is built from `parts`, and keeps their borrows without showing where.
    pub(super) fn compound<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        node: Node,
    ) -> Flow {
        let parts = self.gather(parts, node, Access::Pass);
        Flow { node, lenders: lenders_of(&parts), form: Form::Tuple(parts).blurred() }
    }

    /// A `Zip` holds its producers, and so whatever they borrow.
    fn zip(&mut self, expr: &Expr, node: Node) -> Flow {
        let producers: Vec<&Expr> = match expr {
            Expr::MethodCall(call) => [&*call.receiver].into_iter().chain(&call.args).collect(),
            Expr::Call(call) => call.args.iter().collect(),
            _ => Vec::new(),
        };
        let flow = self.compound(producers, node);
        self.unknown_call(node, std::slice::from_ref(&flow));
        flow
    }

    fn dispatch(&mut self, expr: &Expr, node: Node, access: Access) -> Flow {
        match expr {
            Expr::Path(path) => self.path(expr, path, node, access),
            Expr::Field(field) => {
                let base = self.projection(&field.base, node, access.of_base());
                match (&base.form, &field.member) {
                    (Form::Tuple(parts), Member::Unnamed(at))
                        if (at.index as usize) < parts.len() =>
                    {
                        let form = &parts[at.index as usize].form;
                        if form.is_mutable() {
                            self.graph.flow(node, base.node);
                        }
                        form.moved_to(node, &base.lenders)
                    }
                    _ => Form::Value.moved_to(node, &base.lenders),
                }
            }
            Expr::Index(index) => {
                self.obligations.calls.elements.push(node);
                let flow = self.element(&index.expr, node, access);
                self.note_element_change(index, node);
                self.position(&index.index, node);
                // A lens takes the place of the key wherever a user's `Index` has been at work.
                let reads_base =
                    access == Access::Write && shapes::mentions(&index.index, &index.expr);
                let is_plain = &*index.index;
                if !self.types.is_sequence(&index.expr)
                    && !matches!(is_plain, Expr::Range(_))
                    && !reads_base
                {
                    self.tables.hooked.insert(expr.id());
                }

                flow
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.element(&unary.expr, node, access)
            }
            Expr::Unary(unary) => {
                self.projection(&unary.expr, node, Access::Read);
                Flow::value(node)
            }
            Expr::Reference(borrow) => {
                let mutable = borrow.mutability.is_some();
                // A call that is borrowed gives a temporary, and so says nothing of what it returns.
                let is_call = matches!(&*borrow.expr, Expr::Call(_) | Expr::MethodCall(_));
                let access = match mutable {
                    true if is_call => Access::Pass,
                    true => Access::Write,
                    false => Access::Read,
                };
                let place = self.projection(&borrow.expr, node, access);
                if mutable && is_call {
                    self.graph.flow(node, place.node);
                }
                Form::Reference { mutable }.moved_to(node, &self.lenders(&borrow.expr, &place))
            }
            Expr::RawAddr(address) => {
                self.obligations.calls.pointers.push(node);
                let mutable = matches!(address.mutability, syn::PointerMutability::Mut(_));
                self.projection(
                    &address.expr,
                    node,
                    if mutable { Access::Write } else { Access::Read },
                );
                self.refuse(node, When::Matters, anchor(expr), POINTER);
                Flow::value(node)
            }
            Expr::Binary(binary) => {
                match operator(&binary.op) {
                    Operator::Arithmetic(_) => {
                        self.projection(&binary.left, node, Access::Read);
                        self.projection(&binary.right, node, Access::Read);
                        self.obligations.numbers.insert(node);
                    }
                    Operator::Assigning(_) => self.store(expr, &binary.left, &binary.right, node),
                    Operator::Comparison | Operator::ShortCircuit => {
                        self.expr(&binary.left, Access::Read);
                        self.expr(&binary.right, Access::Read);
                    }
                }
                self.unit_unless(node, !matches!(operator(&binary.op), Operator::Assigning(_)))
            }
            Expr::Assign(assign) => {
                match self.rebound_variable(&assign.left) {
                    Some(id) => self.rebind(id, &assign.right, node),
                    None => self.store(expr, &assign.left, &assign.right, node),
                }
                self.unit_unless(node, false)
            }
            Expr::Cast(cast) => {
                let source = self.expr(&cast.expr, Access::Pass);
                if types::is_integer(&cast.ty) {
                    self.graph.connect(source.node, node, Edge::Rounding);
                    return Flow::value(node);
                }
                self.feed(&source, node);

                match types::bare(&cast.ty) {
                    Type::Reference(_) => return source.form.moved_to(node, &source.lenders),
                    Type::Ptr(_) => {
                        self.obligations.calls.pointers.push(node);
                        self.refuse(node, When::Matters, anchor(expr), POINTER);
                    }
                    _ => {}
                }
                Flow::value(node)
            }
            Expr::Tuple(tuple) => {
                let parts = self.gather(&tuple.elems, node, Access::Pass);
                Flow { node, lenders: lenders_of(&parts), form: Form::Tuple(parts) }
            }
            Expr::Array(array) => self.compound(&array.elems, node),
            Expr::Repeat(repeat) => self.compound([&*repeat.expr], node),
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| &field.expr);
                self.compound(fields.chain(literal.rest.as_deref()), node)
            }
            Expr::Range(range) => {
                let bounds = range.start.iter().chain(&range.end).map(|bound| &**bound);
                let lenders = lenders_of(&self.gather(bounds, node, Access::Read));
                Flow { lenders, ..Flow::value(node) }
            }
            Expr::Call(_) | Expr::MethodCall(_) if arrays::is_zip(expr) => self.zip(expr, node),
            Expr::Call(call) => self.call(call, node, access),
            Expr::MethodCall(call) => self.method_call(call, node, access),
            Expr::Macro(call) => self.macro_call(&call.mac, node),
            Expr::Lit(_) | Expr::Constant(_) => Flow::value(node),
            _ => self.control(expr, node),
        }
    }

    /// An assignment's node stands for the value that it stores, and not for its own `()`.
    fn unit_unless(&mut self, node: Node, has_value: bool) -> Flow {
        Flow::value(if has_value { node } else { self.graph.add() })
    }

    /// Walks the base of a place. What is written to the place is written to the base.
    pub(super) fn projection(&mut self, base: &Expr, node: Node, access: Access) -> Flow {
        let flow = self.expr(base, access);
        self.graph.flow(flow.node, node);
        if access == Access::Write {
            self.graph.flow(node, flow.node);
        }
        flow
    }

    fn element(&mut self, base: &Expr, node: Node, access: Access) -> Flow {
        let flow = self.projection(base, node, access.of_base());
        Form::Value.moved_to(node, &self.lenders(base, &flow))
    }

    /// The base of `index`, which is at `node`, has just been walked.
    fn note_element_change(&mut self, index: &ExprIndex, node: Node) -> Option<()> {
        shapes::coordinates(&index.index)?;
        let id = self.local(shapes::plain_root(&index.expr)?)?;
        let variable = &mut self.variables[id];
        let latest =
            variable.writes.last().max(variable.touches.last()).filter(|&&at| at >= node)?;
        variable.element_changes.push((*latest, shapes::fields_in(&index.expr)));
        Some(())
    }

    /// What a borrow of `place` borrows from. A value without a name lends as a temporary.
    pub(super) fn lenders(&mut self, place: &Expr, flow: &Flow) -> Vec<VariableId> {
        if flow.form.is_reference() || shapes::is_place(place) && !flow.lenders.is_empty() {
            return flow.lenders.clone();
        }
        vec![self.anonymous(&Ident::new("temporary", anchor(place)), Origin::Temporary)]
    }

    pub(super) fn local(&self, expr: &Expr) -> Option<VariableId> {
        self.tables.variable(expr.variable())
    }

    /// The variable or the static that `expr` names, once it has been walked.
    pub(super) fn variable_at(&self, expr: &Expr) -> Option<VariableId> {
        let is_path = matches!(expr, Expr::Path(_));
        let global = || self.globals.get(&is_path.then(|| expr.to_token_stream().to_string())?);
        self.local(expr).or_else(|| global().copied())
    }

    fn path(&mut self, expr: &Expr, path: &ExprPath, node: Node, access: Access) -> Flow {
        if let Some(id) = self.local(expr) {
            return self.mention(id, node, access);
        }
        let Some(name) = paths::last_name(&path.path) else { return Flow::value(node) };
        if !is_global(name) {
            if access == Access::Write {
                let message = format!(
                    "through `{name}`, whose declaration is not visible here; declare it with `let`"
                );
                self.refuse(node, When::Varied, name.span(), message);
            }
            return Flow::value(node);
        }
        if self.unchecked > 0 {
            self.note_static(node, name.span());
        }
        let key = path.to_token_stream().to_string();
        let id =
            self.globals.get(&key).copied().unwrap_or_else(|| self.anonymous(name, Origin::Global));
        self.globals.insert(key, id);
        if access == Access::Write {
            let message = format!(
                "through the static `{name}`; keep the value in a local variable or a `&mut` \
                    parameter"
            );
            self.refuse(node, When::Active, name.span(), message);
        }
        self.mention(id, node, access);
        Flow::value(node)
    }

    fn store(&mut self, expr: &Expr, place: &Expr, value: &Expr, node: Node) {
        let stored = value;
        let value = self.expr(value, Access::Pass);
        let target = self.expr(place, Access::Write);
        self.local(place).into_iter().for_each(|id| self.note_value(id, stored));
        self.feed(&value, node);
        self.graph.flow(node, target.node);
        self.graph.flow(target.node, node);
        if self.unchecked > 0 && self.local(place).is_none() {
            self.refuse(node, When::Lost, anchor(expr), UNCHECKED_STORE);
        }
        if self.local(place).is_none()
            && let Some(id) = self.local(shapes::root(place))
        {
            let variable = &mut self.variables[id];
            variable.hides_borrow |=
                variable.made_by.is_some() && !variable.declared_mut && !variable.form.is_mutable();
        }
    }

    /// The variable of `r = ..`, if that points a reference elsewhere or may do so.
    fn rebound_variable(&self, place: &Expr) -> Option<VariableId> {
        self.local(place).filter(|&id| {
            let variable = &self.variables[id];
            variable.form.is_reference() || variable.deferred && variable.writes.is_empty()
        })
    }

    fn rebind(&mut self, id: VariableId, value_expr: &Expr, node: Node) {
        let value = self.expr(value_expr, Access::Pass);
        let position = self.graph.add();
        self.keep_alive(id, position);
        self.feed(&value, node);
        let variable = &mut self.variables[id];
        self.graph.flow(node, variable.node);
        self.graph.flow(variable.node, node);
        if !variable.form.is_reference() && value.form.is_reference() {
            variable.form = value.form.clone();
        }
        variable.lenders.extend(&value.lenders);
        if value.form.is_reference() {
            variable.rebindings.push(position);
        } else {
            variable.writes.push(position);
        }
        if variable.form.is_mutable() && !value.form.is_mutable() {
            self.refuse(node, When::Active, anchor(value_expr), UNKNOWN_BORROW);
        }
    }
}

pub(super) fn lenders_of(flows: &[Flow]) -> Vec<VariableId> {
    flows.iter().flat_map(|flow| &flow.lenders).copied().collect()
}

const UNCHECKED_STORE: &str = "this store in an `unsafe` block, which may go through a raw pointer or \
    to a static; use a reference, or store `stop_gradient` of the value";

const POINTER: &str =
    "through a raw pointer; use a reference, or `stop_gradient` if the value is a constant here";

pub(super) const UNKNOWN_BORROW: &str = "through this `&mut`, since it is not clear what it \
    points at; borrow a variable, an element or a range directly in each case";
