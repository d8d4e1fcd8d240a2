//! The loop itself, and what its turns give: terms of sums, or the items of a map.

use super::value::{Outer, Source, Value};
use super::{Evaluator, Outcome, Total};
use crate::hir::Expr;
use crate::hir::shapes::anchor;
use crate::lanes::program::{
    Binary, Control, Destination, Goal, Id, Kind, Op, Reading, RegionId, Statement, TURN,
};
use crate::lanes::shape::Shape;
use crate::library::Name;
use crate::types::{Float, Sequence, Ty};

/// No kernel has fewer lanes on every processor.
const FEWEST_TURNS: i64 = 32;

type Turn<'t, E> = &'t dyn Fn(&mut E, Value) -> Outcome<()>;

impl Evaluator<'_> {
    pub(super) fn outermost(&mut self, expr: &Expr) -> Outcome<()> {
        self.capture_changed(expr)?;
        let (items, turn): (_, Turn<Self>) = match expr {
            Expr::ForLoop(repeat) => (&repeat.expr, &|this, item| this.turn_of(repeat, item, None)),
            Expr::MethodCall(call) if let [function] = &call.args[..] => {
                let function = self.value(function)?;
                (&call.receiver, &move |this, item| this.call(&function, vec![item]).map(drop))
            }
            Expr::MethodCall(call) if let [start, step] = &call.args[..] => {
                let (start, step) = (self.value(start)?, self.value(step)?);
                let start = self.float(&start)?;
                self.program.sums.push(start);
                (&call.receiver, &move |this, item| {
                    let total = this.call(&step, vec![this.total(0), item])?;
                    this.add_terms(0, &total)
                })
            }
            Expr::MethodCall(call) => {
                let start = self.program.literal("-0.0");
                self.program.sums.push(start);
                self.aim(if call.name == Name::sum {
                    Goal::Sum
                } else {
                    Goal::Map(Destination::Collected)
                })?;
                (&call.receiver, &|this, item| this.give(&item))
            }
            _ => return self.unsupported(),
        };
        let items = self.value(items)?;
        let items = self.items(items)?;
        self.span = anchor(expr);
        if self.program.constant(items.count).is_some_and(|count| count < FEWEST_TURNS) {
            return self.stop("it has too few turns");
        }
        if self.program.regions.len() > 1 {
            return self.stop("a branch or a loop computes its items; give that a `let` before it");
        }
        self.program.open(Control::Repeats(items.count));
        let at = self.program.define(Op::Counter(TURN), Kind::Int);
        self.item(&items, at, &mut |this, item| turn(this, item))?;
        if let Some(item) = self.stored.take() {
            self.give(&item)?;
        }
        self.program.close();
        Ok(())
    }

    /// A float that the loop changes has to be a sum, and an integer a count. A sequence that nothing
    /// reads afterwards is scratch space.
    fn capture_changed(&mut self, expr: &Expr) -> Outcome<()> {
        let (facts, mut changed) = (self.around.facts, Vec::new());
        expr.walk(|it| {
            if let (Expr::Path(path), Some(id)) = (it, facts.variable(it)) {
                let variable = &facts.variables[id];
                let is_changed =
                    variable.node < self.nodes.start && variable.is_written(&self.nodes);
                changed.extend(is_changed.then_some((it, path, variable)));
            }
            true
        });
        for (mention, path, variable) in changed {
            let Some(binding) = path.variable.filter(|it| !self.captured.contains_key(it)) else {
                continue;
            };
            self.span = anchor(mention);
            let outer = self.outer_variable(mention, path);
            let is_local = self.around.repeats.is_none_or(|start| start < variable.node);
            let is_dead =
                variable.last_use <= self.nodes.end && !self.around.hidden.contains(&binding);
            let is_count =
                matches!(variable.ty, Ty::Usize | Ty::Int) && self.program.float == Float::F64;
            let is_sum = variable.ty.float() == Some(self.program.float);
            let value = match &outer.shape {
                _ if (is_sum || is_count) && crate::lanes::loops::is_statement(expr) => {
                    let start = if is_count {
                        self.program.literal("0.0")
                    } else {
                        self.float(&Value::Outer(outer))?
                    };
                    self.program.sums.push(start);
                    self.totals.push(Total { variable: path.clone(), is_count });
                    if is_count {
                        Value::Count(self.totals.len() - 1)
                    } else {
                        Value::Sum(self.totals.len() - 1)
                    }
                }
                Shape::Sequence(Sequence::Vec | Sequence::Array, ..) if is_local && is_dead => {
                    self.scratch(outer)?
                }
                _ => continue,
            };
            self.captured.insert(binding, value);
        }
        Ok(())
    }

    pub(super) fn aim(&mut self, goal: Goal) -> Outcome<()> {
        match self.program.goal.replace(goal) {
            Some(other) if other != goal => {
                self.stop("a loop can have sums, or one maximum or minimum, or one list of results")
            }
            _ => Ok(()),
        }
    }

    fn give(&mut self, term: &Value) -> Outcome<()> {
        let term = self.float(term)?;
        self.program.run(Statement::Term(0, term));
        self.terms += 1;
        Ok(())
    }

    pub(super) fn count(&mut self, sum: usize, increase: &Value) -> Outcome<()> {
        let (increase, _) = self.int(increase)?;
        let Some(increase @ 0..=255) = self.program.constant(increase) else {
            return self.stop("an integer from outside the loop may only count");
        };
        self.aim(Goal::Sum)?;
        let term = self.program.literal(&format!("{increase}.0"));
        self.program.run(Statement::Term(sum, term));
        self.terms += 1;
        Ok(())
    }

    /// Makes the loop a map.
    fn aim_at(&mut self, destination: Destination) -> Outcome<()> {
        if self.program.goal.is_none() && self.program.sums.is_empty() {
            let start = self.program.literal("0.0");
            self.program.sums.push(start);
        } else if self.stored.is_none() {
            return self
                .stop("a loop can have sums, or one maximum or minimum, or one list of results");
        }
        self.aim(Goal::Map(destination))
    }

    pub(super) fn push_outside(&mut self, vector: &Outer, item: &Value) -> Outcome<()> {
        let place = self.place_of(vector);
        match (&self.program[place].op, &vector.shape) {
            (&Op::Input(input), Shape::Sequence(Sequence::Vec, float, _)) if matches!(**float, Shape::Float(it) if it == self.program.float) =>
            {
                self.aim_at(Destination::Pushed(input))?;
                self.give(item)
            }
            _ => self.unsupported(),
        }
    }

    /// The input and the index, if `outer` is a float of an input that a map could store.
    fn slot(&self, outer: &Outer) -> Option<(usize, Id)> {
        match (&outer.source, &outer.shape) {
            (Source::Place(place), Shape::Float(float)) if *float == self.program.float => {
                self.program.element_of_input(*place)
            }
            _ => None,
        }
    }

    /// The variable that stands for `outer`, once the turn has stored to that.
    pub(super) fn stand_in(&self, outer: &Outer) -> Option<Value> {
        let (input, at) = self.slot(outer)?;
        self.stored
            .clone()
            .filter(|_| self.program.goal == Some(Goal::Map(Destination::Stored(input, at))))
    }

    pub(super) fn store_outside(&mut self, outer: &Outer, value: &Value) -> Outcome<()> {
        let program = &self.program;
        let repeats =
            |region: RegionId| matches!(program.regions[region.0].control, Control::Repeats(_));
        let is_once = program.around(program.current).find(|&it| repeats(it)) == Some(TURN);
        let slot = self.slot(outer).filter(|&(_, at)| program[at].region == TURN);
        let Some((input, at)) = slot.filter(|_| is_once || self.stored.is_some()) else {
            return self.stop("it changes what is neither a sum, nor scratch space, nor the turn's own element of a list");
        };
        self.aim_at(Destination::Stored(input, at))?;
        if self.stored.is_none() {
            let (inner, value) = (self.program.current, Value::Float(self.float(value)?));
            // A turn that does not take the branch leaves what was there.
            let (before, mut list) =
                (self.program.leave_for(TURN), self.program.define(Op::Input(input), Kind::Place));
            if let Shape::Sequence(Sequence::Vec, ..) = self.program.inputs[input].shape {
                list = self.program.define(Op::Elements(list), Kind::Place);
            }
            let length = self.program.define(Op::Length(list), Kind::Int);
            let zero = self.program.int(0);
            self.program.check(Binary::AtMost, zero, at);
            self.program.check(Binary::Less, at, length);
            let place = self.program.define(Op::Element(list, at), Kind::Place);
            let old = if inner == TURN {
                value
            } else {
                Value::Float(self.program.define(Op::Read(place, Reading::Exact), Kind::Float))
            };
            self.stored = Some(self.own(&old, TURN)?);
            self.program.leave_for(before);
        }
        self.stored.clone().map_or(Ok(()), |variable| self.store(&variable, value))
    }

    /// A sum as it is now. It can only be added to and stored back.
    pub(super) fn total(&self, sum: usize) -> Value {
        Value::Total { sum, earlier: (self.terms, self.program.current), terms: Vec::new() }
    }

    pub(super) fn add_terms(&mut self, to: usize, total: &Value) -> Outcome<()> {
        match total {
            Value::Total { sum, earlier, terms }
                if *sum == to && *earlier == (self.terms, self.program.current) =>
            {
                terms.iter().for_each(|&term| self.program.run(Statement::Term(to, term)));
                self.terms += 1;
                Ok(())
            }
            _ => self.stop("a turn may only add to a variable from outside the loop"),
        }
    }
}
