//! Blocks, branches and inner loops.
//!
//! A `return` or a `continue` has to be the last thing that its function or its turn does. So what
//! follows a branch that has one moves into that branch's arms.

use super::value::Value;
use super::{Evaluator, Outcome};
use crate::hir::shapes::anchor;
use crate::hir::{Arm, Block, Expr, ExprForLoop, ExprIf, ExprMatch, Local, Stmt};
use crate::lanes::program::{Control, Id, Kind, Op};

/// A loop with a constant count is unrolled up to this.
const SHORT: i64 = 4;

/// What is left to run.
#[derive(Clone, Copy)]
enum Next<'e> {
    Statement(&'e Stmt),
    Tail(&'e Expr),
}

fn jumps(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(|it| {
        found |= matches!(it, Expr::Return(_) | Expr::Continue(_));
        !found && !matches!(it, Expr::Closure(_) | Expr::ForLoop(_))
    });
    found
}

fn followed_by<'e>(block: &'e Block, rest: &[Next<'e>]) -> Vec<Next<'e>> {
    block.stmts.iter().map(Next::Statement).chain(rest.iter().copied()).collect()
}

impl Evaluator<'_> {
    /// The value of a closure's body.
    pub(super) fn body(&mut self, expr: &Expr) -> Outcome {
        self.sequentially(&[Next::Tail(expr)], true)
    }

    /// `is_last` if nothing follows it in its function or its turn.
    pub(super) fn block(&mut self, block: &Block, is_last: bool) -> Outcome {
        self.sequentially(&followed_by(block, &[]), is_last)
    }

    fn sequentially(&mut self, all: &[Next], is_last: bool) -> Outcome {
        let mut value = Value::unit();
        for (at, next) in all.iter().enumerate() {
            let (expr, is_tail) = match *next {
                Next::Tail(expr) => (expr, true),
                Next::Statement(Stmt::Expr(expr, end)) => (expr, end.is_none()),
                Next::Statement(Stmt::Local(local)) => {
                    self.declare(local)?;
                    value = Value::unit();
                    continue;
                }
                Next::Statement(_) => return self.stop("it has an item or a macro inside"),
            };
            if is_last && jumps(expr) {
                return self.deeper(expr, |this| this.jumping(expr, &all[at + 1..]));
            }
            value = self.value(expr)?;
            value = if is_tail { value } else { Value::unit() };
        }
        Ok(value)
    }

    fn jumping(&mut self, expr: &Expr, rest: &[Next]) -> Outcome {
        match expr {
            Expr::Return(jump) if self.innermost_loop.is_none() => match &jump.expr {
                Some(value) => self.body(value),
                None => Ok(Value::unit()),
            },
            Expr::Continue(jump) if jump.target == self.innermost_loop => Ok(Value::unit()),
            Expr::Block(inner) if inner.label.is_none() => {
                self.sequentially(&followed_by(&inner.block, rest), true)
            }
            Expr::If(branch) => self.branch(branch, rest, true),
            _ => self.stop("lanes do not support this jump"),
        }
    }

    pub(super) fn conditional(&mut self, branch: &ExprIf) -> Outcome {
        self.branch(branch, &[], false)
    }

    fn branch(&mut self, branch: &ExprIf, rest: &[Next], is_last: bool) -> Outcome {
        let condition = self.value(&branch.cond)?;
        let condition = self.bool(&condition)?;
        let otherwise =
            branch.else_branch.as_deref().map(Next::Tail).into_iter().chain(rest.iter().copied());
        let arms = [followed_by(&branch.then_branch, rest), otherwise.collect()];
        self.either(condition, |this, holds| this.sequentially(&arms[usize::from(!holds)], is_last))
    }

    /// One on a number, whose patterns are literals.
    pub(super) fn matched(&mut self, choice: &ExprMatch) -> Outcome {
        let value = self.value(&choice.expr)?;
        self.first_matching(&value, &choice.arms)
    }

    fn first_matching(&mut self, value: &Value, arms: &[Arm]) -> Outcome {
        let [arm, later @ ..] = arms else { return self.unsupported() };
        let fits = self.test(&arm.pat, value)?;
        if later.is_empty() {
            return self.value(&arm.body);
        }
        let is_taken = self.either(fits, |this, fits| match &arm.guard {
            Some(guard) if fits => this.value(guard).and_then(|it| this.bool(&it)).map(Value::Bool),
            _ => Ok(Value::Bool(this.program.define(Op::Bool(fits), Kind::Bool))),
        })?;
        let is_taken = self.bool(&is_taken)?;
        self.either(is_taken, |this, is_taken| {
            this.deeper(&arm.body, |this| {
                if is_taken { this.value(&arm.body) } else { this.first_matching(value, later) }
            })
        })
    }

    pub(super) fn either(
        &mut self,
        condition: Id,
        mut arm: impl FnMut(&mut Self, bool) -> Outcome,
    ) -> Outcome {
        if let Op::Bool(holds) = self.program[condition].op {
            return arm(self, holds);
        }
        let (opposite, mut result) = (self.program.negate(condition), None);
        self.arm(condition, &mut result, |this| arm(this, true))?;
        self.arm(opposite, &mut result, |this| arm(this, false))?;
        result.map_or(self.unsupported(), |place| self.load(&place))
    }

    /// Stores the value of `arm` in a place that the first arm makes.
    pub(super) fn arm(
        &mut self,
        condition: Id,
        result: &mut Option<Value>,
        arm: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<()> {
        let outside = self.program.current;
        self.only_if(condition, |this| {
            let value = arm(this)?;
            match result {
                Some(place) => this.store(place, &value),
                None => this.own(&value, outside).map(|place| *result = Some(place)),
            }
        })
    }

    pub(super) fn only_if(
        &mut self,
        condition: Id,
        arm: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        self.program.open(Control::OnlyIf(condition));
        arm(self)?;
        self.program.close();
        Ok(())
    }

    pub(super) fn repeat(
        &mut self,
        count: Id,
        unrolls: bool,
        turn: &mut dyn FnMut(&mut Self, Id) -> Outcome<()>,
    ) -> Outcome<()> {
        if let Some(count) = self.program.constant(count).filter(|&it| unrolls || it <= SHORT) {
            return (0..count).try_for_each(|at| {
                let at = self.program.int(at);
                turn(self, at)
            });
        }
        let count = self.program.agreed(count);
        self.program.open(Control::Repeats(count));
        let at = self.program.define(Op::Counter(self.program.current), Kind::Int);
        turn(self, at)?;
        self.program.close();
        Ok(())
    }

    pub(super) fn inner_loop(&mut self, repeat: &ExprForLoop) -> Outcome {
        let items = self.value(&repeat.expr)?;
        let items = self.items(items)?;
        self.for_each(&items, &mut |this, item| this.turn_of(repeat, item))?;
        Ok(Value::unit())
    }

    pub(super) fn turn_of(&mut self, repeat: &ExprForLoop, item: Value) -> Outcome<()> {
        let outer = self.innermost_loop.replace(repeat.head.id);
        self.bind(&repeat.pat, item)?;
        self.block(&repeat.body, true)?;
        self.innermost_loop = outer;
        Ok(())
    }

    fn declare(&mut self, local: &Local) -> Outcome<()> {
        self.span = local.let_token.span;
        match &local.init {
            Some(init) if init.diverge.is_none() => {
                let value = self.value(&init.expr)?;
                self.span = anchor(&init.expr);
                self.bind(&local.pat, value)
            }
            _ => self.stop("a `let` needs a value, and no `else`"),
        }
    }
}
