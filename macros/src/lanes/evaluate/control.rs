//! Blocks and branches.
//!
//! A jump has to be the last thing that its function or its turn does. So what
//! follows a branch that has one moves into that branch's arms.

use super::loops::{is_loop, returns};
use super::value::Value;
use super::{Evaluator, Outcome};
use crate::hir::shapes::anchor;
use crate::hir::{Arm, Binding, Block, Expr, ExprIf, ExprMatch, Local, Pat, PatIdent, Stmt};
use crate::lanes::program::{Control, Id, Kind, Op, RegionId};
use crate::lanes::shape::Shape;
use crate::library::Name;
use quote::ToTokens;

/// What is left to run.
#[derive(Clone, Copy)]
enum Next<'e> {
    Statement(&'e Stmt),
    Tail(&'e Expr),
    /// The variable that a function ends with.
    Result(&'e Expr),
}

impl Next<'_> {
    fn lengthens(self, vector: Binding) -> bool {
        let expr = match self {
            Next::Tail(expr) | Next::Statement(Stmt::Expr(expr, _)) => expr,
            Next::Statement(Stmt::Local(Local { init: Some(init), .. })) => &init.expr,
            _ => return false,
        };
        expr.any(|it| {
            matches!(it, Expr::MethodCall(call) if call.receiver.variable() == Some(vector)
                && matches!(call.name, Name::push | Name::extend | Name::extend_from_slice))
        })
    }
}

fn jumps(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(|it| {
        found |= matches!(it, Expr::Return(_) | Expr::Continue(_) | Expr::Break(_));
        found |= is_loop(it) && returns(it);
        !found && !matches!(it, Expr::Closure(_)) && !is_loop(it)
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

    /// The body of a function, which alone may have items. A variable that it ends with is not copied.
    pub(super) fn outermost_block(&mut self, block: &Block) -> Outcome {
        let is_plain = |item: &syn::Item| match item {
            syn::Item::Use(it) => !it.to_token_stream().to_string().contains('*'),
            _ => matches!(item, syn::Item::Fn(_) | syn::Item::Const(_) | syn::Item::Type(_)),
        };
        self.frame.scope = self.frame.scope.inside(block.items());
        let statements =
            block.stmts.iter().filter(|it| !matches!(it, Stmt::Item(it) if is_plain(it)));
        let mut all = Vec::from_iter(statements.map(Next::Statement));
        if let Some(last) = all.last_mut()
            && let Next::Statement(Stmt::Expr(variable @ Expr::Path(_), None)) = *last
        {
            *last = Next::Result(variable);
        }
        self.sequentially(&all, true)
    }

    fn sequentially(&mut self, all: &[Next], is_last: bool) -> Outcome {
        let mut value = Value::unit();
        for (at, next) in all.iter().enumerate() {
            let (expr, is_tail) = match *next {
                Next::Tail(expr) => (expr, true),
                Next::Result(variable) => {
                    let place = self.place(variable)?;
                    return if let Value::Buffer(_) = place {
                        Ok(place)
                    } else {
                        self.load(&place)
                    };
                }
                Next::Statement(Stmt::Expr(expr, end)) => (expr, end.is_none()),
                Next::Statement(Stmt::Local(local)) => {
                    self.declare(local, &all[at + 1..])?;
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
        let innermost = self.loops.innermost.as_ref().map(|it| it.0);
        match expr {
            Expr::Return(jump) if innermost.is_some() => {
                self.return_from_loop(jump.expr.as_deref())
            }
            Expr::Return(jump) => jump.expr.as_ref().map_or(Ok(Value::unit()), |it| self.body(it)),
            Expr::Continue(jump) if jump.target == innermost => Ok(Value::unit()),
            Expr::Break(jump) if jump.target == innermost && jump.expr.is_none() => {
                self.leave_loop()
            }
            _ if is_loop(expr) => self.returning_loop(expr, |this| this.sequentially(rest, true)),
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

    /// One on a number or a plain enum.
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
            let value = this.completed(value, this.expected.clone().as_ref())?;
            this.put(result, &value, outside)
        })
    }

    /// Stores `value` in a place that the first to come makes in `region`.
    pub(super) fn put(
        &mut self,
        place: &mut Option<Value>,
        value: &Value,
        region: RegionId,
    ) -> Outcome<()> {
        match place {
            Some(place) => self.store(place, value),
            None => self.own(value, region).map(|own| *place = Some(own)),
        }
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

    fn declare(&mut self, local: &Local, rest: &[Next]) -> Outcome<()> {
        self.span = local.let_token.span;
        match &local.init {
            Some(init) if init.diverge.is_none() => {
                let written = match &local.pat {
                    Pat::Type(typed) => Some(Shape::of(&typed.ty, &self.frame.scope)),
                    _ => None,
                };
                let value = self.value_as(&init.expr, written)?;
                self.span = anchor(&init.expr);
                self.bind(&local.pat, value)?;
                match local.pat.untyped() {
                    Pat::Ident(PatIdent { binding: Some(it), mutability: Some(_), .. }) => {
                        self.let_grow(*it, || rest.iter().any(|next| next.lengthens(*it)))
                    }
                    _ => Ok(()),
                }
            }
            _ => self.stop("a `let` needs a value, and no `else`"),
        }
    }
}
