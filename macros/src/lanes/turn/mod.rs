//! Runs one turn at compile time, with names for its numbers, and so writes its [`Program`].
//!
//! Calls, closures, iterators, references, structs and short arrays leave no trace. Whatever it does
//! not understand in full stops it, with the reason.

mod calls;
mod control;
mod expressions;
mod items;
mod numbers;
mod patterns;
mod places;
mod sequences;
mod value;

use super::program::{Binary, Control, Id, Input, Kind, Op, Program, Statement};
use super::shape::{Integer, Shape};
use crate::activity::{Facts, Node};
use crate::hir::shapes::anchor;
use crate::hir::{self, Binding, Expr, ExprPath};
use crate::library::Name;
use crate::syntax::scope::Scope;
use crate::types::{Float, Sequence};
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use value::{Outer, Source, Value};

/// In expressions that it evaluates. rustc would take long over more, in each copy.
const MOST_STEPS: usize = 4000;
const DEEPEST: usize = 48;

/// Why a loop does not run in lanes.
pub struct Obstacle {
    pub span: Span,
    pub reason: String,
}

type Outcome<T = Value> = Result<T, Obstacle>;

/// The function around a loop.
pub struct Surroundings<'a> {
    pub facts: &'a Facts,
    pub scope: Scope,
    /// The names that a kernel cannot see, since it is an item of its own.
    pub generics: Vec<syn::Ident>,
    /// The variables that a macro's tokens name.
    pub hidden: HashSet<Binding>,
    /// Where the innermost closure around the loop starts, and the outermost.
    pub closures: Option<(Node, Node)>,
}

/// A sum's program, and the variable that holds each total of a `for`.
pub struct Evaluated {
    pub program: Program,
    pub totals: Vec<ExprPath>,
}

/// The variables of one call.
#[derive(Clone)]
struct Frame {
    variables: HashMap<Binding, Value>,
    scope: Scope,
    /// `None` for the loop's own function.
    generics: Option<Rc<[syn::Ident]>>,
}

struct Evaluator<'a> {
    around: &'a Surroundings<'a>,
    /// Those of the loop.
    nodes: Range<Node>,
    program: Program,
    frame: Frame,
    inputs: HashMap<String, usize>,
    /// What each variable from outside stands for.
    captured: HashMap<Binding, Value>,
    totals: Vec<ExprPath>,
    /// How many terms the sums have been given.
    terms: usize,
    /// The variables and buffers before these numbers must not be written.
    frozen: (usize, usize),
    /// What a `continue` in tail position may name.
    innermost_loop: Option<hir::Id>,
    steps: usize,
    depth: usize,
    span: Span,
}

/// `expr` is a `for`, or a `sum` or a `fold` of floats.
pub fn evaluate(around: &Surroundings, expr: &Expr, float: Float) -> Result<Evaluated, Obstacle> {
    let mut evaluator = Evaluator {
        around,
        nodes: around.facts.nodes(expr),
        program: Program::new(float),
        frame: Frame { variables: HashMap::new(), scope: around.scope.clone(), generics: None },
        inputs: HashMap::new(),
        captured: HashMap::new(),
        totals: Vec::new(),
        terms: 0,
        frozen: (0, 0),
        innermost_loop: None,
        steps: 0,
        depth: 0,
        span: anchor(expr),
    };
    evaluator.outermost(expr)?;
    Ok(Evaluated { program: evaluator.program, totals: evaluator.totals })
}

impl Evaluator<'_> {
    fn stop<T>(&self, reason: impl Into<String>) -> Outcome<T> {
        Err(Obstacle { span: self.span, reason: reason.into() })
    }

    fn unsupported<T>(&self) -> Outcome<T> {
        self.stop("lanes do not support this")
    }

    fn outermost(&mut self, expr: &Expr) -> Outcome<()> {
        self.capture_changed(expr)?;
        let (items, turn): (_, &dyn Fn(&mut Self, Value) -> Outcome<()>) = match expr {
            Expr::ForLoop(repeat) => (&repeat.expr, &|this, item| this.turn_of(repeat, item)),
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
                (&call.receiver, &|this, item| {
                    let term = this.float(&item)?;
                    this.program.run(Statement::Term(0, term));
                    Ok(())
                })
            }
            _ => return self.unsupported(),
        };
        let items = self.value(items)?;
        let items = self.items(items)?;
        self.span = anchor(expr);
        if self.program.constant(items.count).is_some_and(|count| count < 32) {
            return self.stop("it has too few turns");
        }
        if self.program.regions.len() > 1 {
            return self.stop("a branch or a loop computes its items; give that a `let` before it");
        }
        self.program.open(Control::Repeats(items.count));
        let at = self.program.define(Op::Counter(self.program.current), Kind::Int);
        self.item(&items, at, &mut |this, item| turn(this, item))?;
        self.program.close();
        Ok(())
    }

    /// A float that the loop changes has to be a sum, and a sequence has to be scratch space.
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
            let is_local = self.around.closures.is_none_or(|(start, _)| start < variable.node);
            let is_dead =
                variable.last_use <= self.nodes.end && !self.around.hidden.contains(&binding);
            let value = match &outer.shape {
                Shape::Float(float)
                    if *float == self.program.float && matches!(expr, Expr::ForLoop(_)) =>
                {
                    let start = self.float(&Value::Outer(outer))?;
                    self.program.sums.push(start);
                    self.totals.push(path.clone());
                    Value::Sum(self.totals.len() - 1)
                }
                Shape::Sequence(Sequence::Vec | Sequence::Array, ..) if is_local && is_dead => {
                    self.scratch(outer)?
                }
                _ => {
                    let name = &variable.ident;
                    return self.stop(format!(
                        "it changes `{name}`, which is neither a sum nor a buffer that only this loop uses"
                    ));
                }
            };
            self.captured.insert(binding, value);
        }
        Ok(())
    }

    fn outer_variable(&self, mention: &Expr, path: &ExprPath) -> Outer {
        let facts = self.around.facts;
        let variable = facts.variable(mention).map(|id| &facts.variables[id]);
        // What a closure is given is not yet known.
        let is_in_closure = |(_, start): (Node, Node)| variable.is_some_and(|it| start < it.node);
        let is_varied = variable.is_some_and(|it| it.active)
            || facts.is_varied(mention)
            || self.around.closures.is_some_and(is_in_closure);
        let shape = Shape::of(&facts.types.spelled(mention), &self.around.scope);
        let place = path.path.to_token_stream();
        let key = format!("{place} {}", path.variable.map_or(0, |it| it.0));
        Outer { source: Source::Named { place, key, is_varied, is_item: false }, shape }
    }

    /// The place in the program of something outside the loop.
    fn place_of(&mut self, outer: &Outer) -> Id {
        let (place, key, is_varied, is_item) = match &outer.source {
            Source::Place(id) => return *id,
            Source::Named { place, key, is_varied, is_item } => (place, key, *is_varied, *is_item),
        };
        let inputs = &mut self.program.inputs;
        let at = *self.inputs.entry(format!("{key} {is_varied}")).or_insert_with(|| {
            inputs.push(Input {
                place: place.clone(),
                shape: outer.shape.clone(),
                is_varied,
                is_item,
            });
            inputs.len() - 1
        });
        self.program.define(Op::Input(at), Kind::Place)
    }

    /// A sum as it is now. It can only be added to and stored back.
    fn total(&self, sum: usize) -> Value {
        Value::Total { sum, earlier: (self.terms, self.program.current), terms: Vec::new() }
    }

    fn add_terms(&mut self, to: usize, total: &Value) -> Outcome<()> {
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

    fn size(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.program.binary(op, a, b)
    }

    fn index_value(id: Id) -> Value {
        Value::Int(id, Integer::Named(Name::usize))
    }
}
