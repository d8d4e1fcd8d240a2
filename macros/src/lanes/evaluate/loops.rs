//! Loops within a turn or a function.
//!
//! A `break` sets a flag, which ends its loop once the turn is over. So does a `return`, and what follows
//! that loop is a branch on a flag of its own.

use super::items::Items;
use super::value::Value;
use super::{Evaluator, Outcome};
use crate::hir::{self, Block, Expr, ExprForLoop};
use crate::lanes::program::{Control, Id, Kind, Op, RegionId};
use crate::lanes::shape::Shape;

/// A loop with a constant count is unrolled up to this.
const SHORT: i64 = 4;

/// The loops of one call that are running.
#[derive(Default)]
pub(super) struct Loops {
    /// What a jump may name, and the flag that ends it.
    pub innermost: Option<(hir::Id, Option<Value>)>,
    exit: Option<Exit>,
}

/// Where a `return` inside a loop leaves its value.
struct Exit {
    has_returned: Value,
    result: Option<Value>,
    shape: Option<Shape>,
    region: RegionId,
}

pub(super) fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))
}

/// Whether it has such a jump, outside its closures.
pub(super) fn has_jump(expr: &Expr, is_it: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    expr.walk(|it| {
        found |= is_it(it);
        !found && !matches!(it, Expr::Closure(_))
    });
    found
}

pub(super) fn returns(expr: &Expr) -> bool {
    has_jump(expr, |it| matches!(it, Expr::Return(_)))
}

fn is_broken(repeat: &Expr) -> bool {
    has_jump(repeat, |it| matches!(it, Expr::Break(it) if it.target == Some(repeat.id())))
}

impl Evaluator<'_> {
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
        self.repeat_until(count, None, turn)
    }

    fn repeat_until(
        &mut self,
        count: Id,
        flag: Option<&Value>,
        turn: &mut dyn FnMut(&mut Self, Id) -> Outcome<()>,
    ) -> Outcome<()> {
        let count = self.program.agreed(count);
        self.program.open(Control::Repeats(count));
        let region = self.program.current;
        let at = self.program.define(Op::Counter(region), Kind::Int);
        turn(self, at)?;
        self.program.close();
        if let Some(&Value::Variable(flag, _)) = flag {
            let turns = self.program.place(Op::Turns(region), Kind::Int, self.program.current);
            self.program.regions[region.0].until = Some((flag, turns));
        }
        Ok(())
    }

    fn flag(&mut self) -> Outcome {
        let unset = Value::Bool(self.program.define(Op::Bool(false), Kind::Bool));
        self.own(&unset, self.program.current)
    }

    fn raise(&mut self, flag: &Value) -> Outcome {
        let set = Value::Bool(self.program.define(Op::Bool(true), Kind::Bool));
        self.store(flag, &set).map(|()| Value::unit())
    }

    /// Ends the innermost loop.
    pub(super) fn leave_loop(&mut self) -> Outcome {
        match self.loops.innermost.clone() {
            Some((_, Some(flag))) => self.raise(&flag),
            _ => self.stop("lanes do not support this jump"),
        }
    }

    pub(super) fn inner_loop(&mut self, expr: &Expr) -> Outcome {
        let items = match expr {
            Expr::ForLoop(repeat) => {
                let items = self.value_as(&repeat.expr, None)?;
                self.items(items)?
            }
            _ => Items::counting(self.program.int(0), self.program.int(i64::MAX)),
        };
        let is_counted = matches!(expr, Expr::ForLoop(_)) && !is_broken(expr) && !returns(expr);
        let flag = if is_counted { None } else { Some(self.flag()?) };
        let mut turn = |this: &mut Self, item| match expr {
            Expr::ForLoop(repeat) => this.turn_of(repeat, item, flag.clone()),
            Expr::Loop(repeat) => this.turn(expr.id(), flag.clone(), None, &repeat.body),
            Expr::While(repeat) => {
                this.turn(expr.id(), flag.clone(), Some(&repeat.cond), &repeat.body)
            }
            _ => this.unsupported(),
        };
        if is_counted {
            self.for_each(&items, &mut turn)?;
        } else {
            self.repeat_until(items.count, flag.as_ref(), &mut |this, at| {
                this.item(&items, at, &mut turn)
            })?;
        }
        Ok(Value::unit())
    }

    pub(super) fn turn_of(
        &mut self,
        repeat: &ExprForLoop,
        item: Value,
        flag: Option<Value>,
    ) -> Outcome<()> {
        self.bind(&repeat.pat, item)?;
        self.turn(repeat.head.id, flag, None, &repeat.body)
    }

    fn turn(
        &mut self,
        id: hir::Id,
        flag: Option<Value>,
        condition: Option<&Expr>,
        body: &Block,
    ) -> Outcome<()> {
        let outer = (self.loops.innermost.replace((id, flag)), self.expected.take());
        let holds = match condition {
            Some(condition) => self.value(condition).and_then(|it| self.bool(&it))?,
            None => self.program.define(Op::Bool(true), Kind::Bool),
        };
        self.either(holds, |this, holds| match holds {
            true => this.block(body, true).map(|_| Value::unit()),
            false => this.leave_loop(),
        })?;
        (self.loops.innermost, self.expected) = outer;
        Ok(())
    }

    /// A loop with a `return` in it, and the `rest` of its function or its turn.
    pub(super) fn returning_loop(
        &mut self,
        expr: &Expr,
        rest: impl Fn(&mut Self) -> Outcome,
    ) -> Outcome {
        let is_outermost = self.loops.innermost.is_none();
        if is_outermost {
            let (has_returned, shape, region) =
                (self.flag()?, self.expected.clone(), self.program.current);
            self.loops.exit = Some(Exit { has_returned, result: None, shape, region });
        }
        self.inner_loop(expr)?;
        let Some(Exit { has_returned, result, .. }) = &self.loops.exit else {
            return self.stop("lanes do not support this jump");
        };
        let (has_returned, result) = (has_returned.clone(), result.clone());
        let has_returned = match expr {
            Expr::Loop(_) if !is_broken(expr) => self.program.define(Op::Bool(true), Kind::Bool),
            _ => self.bool(&has_returned)?,
        };
        self.either(has_returned, |this, has_returned| match (has_returned, &result) {
            (false, _) => rest(this),
            (true, Some(result)) if is_outermost => this.load(result),
            (true, _) => this.leave_loop(),
        })
    }

    pub(super) fn return_from_loop(&mut self, value: Option<&Expr>) -> Outcome {
        let Some(mut exit) = self.loops.exit.take() else {
            return self.stop("lanes do not support this jump");
        };
        let value = value.map_or(Ok(Value::unit()), |it| self.value_as(it, exit.shape.clone()))?;
        let value = self.completed(value, exit.shape.as_ref())?;
        self.put(&mut exit.result, &value, exit.region)?;
        self.raise(&exit.has_returned)?;
        self.loops.exit = Some(exit);
        self.leave_loop()
    }
}
