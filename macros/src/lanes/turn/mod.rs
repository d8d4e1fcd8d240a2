//! Runs one turn at compile time, with names for its numbers, and so writes its [`Program`].
//!
//! Calls, closures, iterators, references, structs and short arrays leave no trace. Whatever it does
//! not understand in full stops it, with the reason.

mod calls;
mod captures;
mod control;
mod expressions;
mod items;
mod numbers;
mod patterns;
mod places;
mod sequences;
mod totals;
mod value;

use super::program::{Binary, Id, Program};
use super::shape::Integer;
use crate::activity::{Facts, Node};
use crate::hir::shapes::anchor;
use crate::hir::{self, Binding, Expr, ExprPath};
use crate::syntax::scope::Scope;
use crate::types::Float;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use value::Value;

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
    /// The closures and iterators that `let`s before the loop have made.
    pub lazy: HashMap<Binding, Expr>,
    /// Where the outermost closure around the loop starts.
    pub closure: Option<Node>,
    /// Where the innermost loop or closure around it does.
    pub repeats: Option<Node>,
}

/// A sum's program, and the variable that holds each total of a `for`.
pub struct Evaluated {
    pub program: Program,
    pub totals: Vec<Total>,
}

pub struct Total {
    pub variable: ExprPath,
    pub is_count: bool,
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
    totals: Vec<Total>,
    /// The variable for the element that the turn stores.
    stored: Option<Value>,
    /// How many terms the sums have been given.
    terms: usize,
    /// What a `continue` in tail position may name.
    innermost_loop: Option<hir::Id>,
    steps: usize,
    depth: usize,
    span: Span,
}

/// `expr` is a `for` or a `for_each`, or a `sum`, a `fold` or a `collect` of floats.
pub fn evaluate(around: &Surroundings, expr: &Expr, float: Float) -> Result<Evaluated, Obstacle> {
    let mut evaluator = Evaluator {
        around,
        nodes: around.facts.nodes(expr),
        program: Program::new(float),
        frame: Frame { variables: HashMap::new(), scope: around.scope.clone(), generics: None },
        inputs: HashMap::new(),
        captured: HashMap::new(),
        totals: Vec::new(),
        stored: None,
        terms: 0,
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

    fn size(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.program.binary(op, a, b)
    }

    fn index_value(id: Id) -> Value {
        Value::Int(id, Integer::SIZE)
    }
}
