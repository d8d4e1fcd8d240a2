//! Data flow through blocks, branches, loops, jumps and closures.

use super::Walker;
use super::expressions::{UNKNOWN_BORROW, lenders_of};
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::Node;
use super::obligations::When;
use super::variables::VariableId;
use crate::hir::shapes;
use crate::hir::shapes::anchor;
use crate::hir::{Arm, Block, Expr, Id, Local, Pat, Stmt};

/// Something that a jump can leave.
pub(super) struct Target {
    id: Id,
    node: Node,
    kind: Kind,
    values: Vec<Flow>,
    /// Variables from outside a loop that it uses, and so keeps alive to its end.
    uses: Vec<VariableId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Loop,
    Block,
    Closure,
}

impl Walker {
    pub(super) fn keep_alive(&mut self, id: VariableId, position: Node) {
        self.tables.mentions.push((position, id));
        let variable = &mut self.variables[id];
        variable.last_use = position;
        let repeats =
            |target: &&mut Target| target.kind == Kind::Loop && target.node > variable.node;
        if let Some(outermost) = self.targets.iter_mut().find(repeats) {
            outermost.uses.push(id);
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Flow {
        let last = block.stmts.iter().fold(None, |_, statement| self.statement(statement));
        last.unwrap_or_else(|| Flow::value(self.graph.add()))
    }

    /// Returns the block's value, if this is its last statement.
    fn statement(&mut self, statement: &Stmt) -> Option<Flow> {
        match statement {
            Stmt::Local(local) => self.declaration(local),
            Stmt::Expr(expr, None) => return Some(self.expr(expr, Access::Pass)),
            Stmt::Expr(expr, Some(_)) => {
                let is_call = matches!(expr, Expr::Call(_) | Expr::MethodCall(_));
                let access = if is_call { Access::Discard } else { Access::Pass };
                return Some(self.expr(expr, access))
                    .filter(|flow| matches!(flow.form, Form::Never));
            }
            Stmt::Macro(call) => self.macro_statement(call),
            Stmt::Item(_) => {}
        }
        None
    }

    /// Notes whether a variable's `value` is an iterator from another function, or may be one.
    fn note_laziness(&mut self, pattern: &Pat, value: &Expr) {
        let Some(id) = self.sole_variable(pattern) else { return };
        let source = self.local(shapes::uncopied(value)).map(|id| &self.variables[id]);
        let is_stepped = source.is_some_and(|it| it.is_stepped);
        let may_be_lazy = source.is_some_and(|it| it.may_be_lazy)
            || shapes::tails(value).into_iter().any(shapes::may_be_lazy);
        let variable = &mut self.variables[id];
        (variable.is_stepped, variable.may_be_lazy) = (is_stepped, may_be_lazy);
    }

    fn declaration(&mut self, local: &Local) {
        let Some(init) = &local.init else {
            let nothing = Flow::value(self.graph.add());
            for id in self.pattern(&local.pat, &nothing) {
                self.variables[id].deferred = true;
            }
            return;
        };
        let value = self.scrutinee(&init.expr, [&local.pat]);
        if let Some(otherwise) = &init.diverge {
            self.cut(otherwise);
        }
        let known = self.local(&init.expr).is_some_and(|id| self.variables[id].is_twin_closure);
        self.pattern(&local.pat, &value);
        if let (Pat::Tuple(patterns), Expr::Tuple(values)) = (&local.pat, &*init.expr) {
            for (pattern, value) in patterns.elems.iter().zip(&values.elems) {
                self.note_laziness(pattern, value);
            }
        }
        self.note_laziness(&local.pat, &init.expr);
        if let Some(id) = self.sole_variable(&local.pat) {
            self.note_value(id, &init.expr);
            let variable = &mut self.variables[id];
            variable.is_twin_closure = known;
            variable.made_by =
                matches!(*init.expr, Expr::Call(_) | Expr::MethodCall(_)).then_some(value.node);
            if let Pat::Type(typed) = &local.pat {
                variable.declared_as(&typed.ty);
            }
        }
    }

    fn scrutinee<'p>(&mut self, expr: &Expr, patterns: impl IntoIterator<Item = &'p Pat>) -> Flow {
        let mut bindings = patterns.into_iter().flat_map(Pat::bindings);
        let borrows =
            bindings.any(|binding| binding.by_ref.is_some() && binding.mutability.is_some());
        let flow = self.expr(expr, if borrows { Access::Write } else { Access::Pass });
        let unnamed = flow.lenders.is_empty();
        Flow {
            lenders: if unnamed { self.lenders(expr, &flow) } else { flow.lenders.clone() },
            ..flow
        }
    }

    pub(super) fn within(
        &mut self,
        id: Id,
        node: Node,
        kind: Kind,
        walk: impl FnOnce(&mut Self),
    ) -> Vec<Flow> {
        self.targets.push(Target { id, node, kind, values: Vec::new(), uses: Vec::new() });
        walk(self);
        let Some(target) = self.targets.pop() else { return Vec::new() };
        self.definitions.ends.insert(node, self.graph.now());
        for id in target.uses {
            self.variables[id].last_use = self.graph.now();
        }
        target.values
    }

    /// The value of an expression that gives one of `values`.
    fn join(&mut self, expr: &Expr, node: Node, values: &[Flow]) -> Flow {
        values.iter().for_each(|value| self.feed(value, node));
        let joined = values.iter().try_fold(Form::Never, |form, value| form.joined(&value.form));
        if joined.is_none() && values.iter().any(|value| value.form.is_mutable()) {
            self.refuse(node, When::Active, anchor(expr), UNKNOWN_BORROW);
            return Form::Borrowing.moved_to(node, &lenders_of(values));
        }
        // A loop's variables are gone when it ends, so a shared borrow leaves it as a value.
        let outlives =
            |form: &Form| form.is_mutable() || !matches!(expr, Expr::Loop(_)) || !form.is_view();
        joined.filter(outlives).unwrap_or_default().moved_to(node, &lenders_of(values))
    }

    fn jump(&mut self, expr: &Expr, target: Option<Id>, value: Option<Flow>) {
        let node = match self.targets.iter().rposition(|it| Some(it.id) == target) {
            Some(at) => {
                self.targets[at].values.extend(value);
                self.targets[at].node
            }
            None => {
                value.inspect(|value| self.graph.flow(value.node, self.output));
                self.output
            }
        };
        self.tables.jumps.insert(expr.id(), node);
        self.leaves = self.leaves.into_iter().chain([node]).min();
    }

    /// The outermost loop or closure around here that does not hold the variable.
    pub(super) fn repeated_since(&self, id: VariableId) -> Option<Node> {
        let mut repeating =
            self.targets.iter().filter(|it| it.kind != Kind::Block).map(|it| it.node);
        repeating.find(|&node| node > self.variables[id].node)
    }

    pub(super) fn outermost_loop(&self) -> Option<Node> {
        self.targets.iter().find(|it| it.kind != Kind::Block).map(|it| it.node)
    }

    pub(super) fn in_closure(&self) -> bool {
        self.targets.iter().any(|target| target.kind == Kind::Closure)
    }

    pub(super) fn control(&mut self, expr: &Expr, node: Node) -> Flow {
        let never = Flow::value(node).with(Form::Never);
        match expr {
            Expr::Block(block) if block.label.is_none() => self.plain_block(&block.block, node),
            Expr::Block(block) => {
                let mut last = None;
                let mut values = self.within(expr.id(), node, Kind::Block, |this| {
                    last = Some(this.block(&block.block))
                });
                values.extend(last);
                self.join(expr, node, &values)
            }
            Expr::Unsafe(block) => {
                self.obligations.has_unsafe = true;
                self.unchecked += 1;
                let flow = self.plain_block(&block.block, node);
                self.unchecked -= 1;
                flow
            }
            Expr::If(branch) => {
                self.cut(&branch.cond);
                let then = self.block(&branch.then_branch);
                let Some(otherwise) = &branch.else_branch else { return Flow::value(node) };
                let otherwise = self.expr(otherwise, Access::Pass);
                self.join(expr, node, &[then, otherwise])
            }
            Expr::Let(test) => {
                let value = self.scrutinee(&test.expr, [&*test.pat]);
                self.pattern(&test.pat, &value);
                Flow::value(node)
            }
            Expr::Match(choice) => {
                let value = self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
                let arm = |arm: &Arm| {
                    self.pattern(&arm.pat, &value);
                    arm.guard.iter().for_each(|guard| self.cut(guard));
                    self.expr(&arm.body, Access::Pass)
                };
                let values: Vec<Flow> = choice.arms.iter().map(arm).collect();
                self.join(expr, node, &values)
            }
            Expr::Loop(repeat) => {
                let values =
                    self.within(expr.id(), node, Kind::Loop, |this| drop(this.block(&repeat.body)));
                self.join(expr, node, &values)
            }
            Expr::While(repeat) => {
                self.within(expr.id(), node, Kind::Loop, |this| {
                    this.cut(&repeat.cond);
                    this.block(&repeat.body);
                });
                Flow::value(node)
            }
            Expr::ForLoop(repeat) => {
                let item = match &*repeat.expr {
                    Expr::Range(_) => {
                        self.cut(&repeat.expr);
                        Flow::value(self.graph.add())
                    }
                    _ => self.scrutinee(&repeat.expr, []).item(),
                };
                self.within(expr.id(), node, Kind::Loop, |this| {
                    this.pattern(&repeat.pat, &item);
                    this.block(&repeat.body);
                });
                Flow::value(node)
            }
            Expr::Break(jump) => {
                let value = jump.expr.as_ref().map(|value| self.expr(value, Access::Pass));
                let value = value.unwrap_or_else(|| Flow::value(self.graph.add()));
                self.jump(expr, jump.target, Some(value));
                never
            }
            Expr::Continue(jump) => {
                self.jump(expr, jump.target, None);
                never
            }
            Expr::Return(jump) => {
                let value = jump.expr.as_ref().map(|value| self.expr(value, Access::Pass));
                self.jump(expr, jump.target, value);
                never
            }
            Expr::Try(attempt) => {
                let operand = self.expr(&attempt.expr, Access::Pass);
                self.feed(&operand, node);
                self.obligations.errors.push((operand.node, Guard::ConstantResidual));
                self.jump(expr, attempt.target, None);
                self.payload(&operand).form.moved_to(node, &operand.lenders)
            }
            Expr::Closure(closure) => self.closure(closure, node),
            _ => {
                let names =
                    if let Expr::Verbatim(other) = expr { &other.mentions[..] } else { &[] };
                for id in self.variables_named(names) {
                    self.graph.flow(self.variables[id].node, node);
                }
                let message =
                    "this kind of expression; move it to a function that takes no varied data";
                self.refuse(node, When::Varied, anchor(expr), message);
                Flow::value(node)
            }
        }
    }

    fn plain_block(&mut self, block: &Block, node: Node) -> Flow {
        let value = self.block(block);
        self.feed(&value, node);
        Flow { node, ..value }
    }
}
