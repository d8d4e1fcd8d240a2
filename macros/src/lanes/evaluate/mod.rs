//! Runs one turn or a function at compile time, with names for its numbers, and so writes its [`Program`].
//!
//! Calls, closures, iterators, references, structs and short arrays leave no trace. Whatever it does
//! not understand in full stops it, with the reason.

mod calls;
mod captures;
mod control;
mod expressions;
mod function;
mod items;
mod layouts;
mod loops;
mod nested;
mod numbers;
mod patterns;
mod places;
mod sequences;
mod totals;
mod value;
mod vectors;

use super::program::{Id, Program};
use super::shape::{Integer, Shape};
use crate::activity::{Facts, Node};
use crate::hir::shapes::anchor;
use crate::hir::{self, Binding, Block, Expr, ExprPath};
use crate::syntax::Function;
use crate::syntax::scope::Scope;
use crate::syntax::types::generic_names;
use crate::types::Float;
use loops::Loops;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use value::Value;

/// In expressions that it evaluates. rustc would take long over more, in each copy.
const MOST_STEPS: usize = 4000;
/// A function has a use for more, since the steps of its short loops count too.
const MOST_OF_FUNCTION: usize = 12_000;
const DEEPEST: usize = 48;

/// Why something does not run in lanes.
pub struct Obstacle {
    pub span: Span,
    pub reason: String,
}

impl Obstacle {
    /// Stable Rust has no other warning that a macro can raise.
    pub fn warning(self, of: &str) -> TokenStream {
        let note = format!("this keeps {of} from running in lanes: {}", self.reason);
        let name = syn::Ident::new("explain", self.span);
        quote_spanned!(self.span=> #[warn(deprecated)] const _: () = {
            #[deprecated(note = #note)] struct #name;
            let _ = #name;
        };)
    }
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

impl<'a> Surroundings<'a> {
    /// Those of a kernel that stands within the `body`, or else beside the function.
    pub fn new(function: &Function, facts: &'a Facts, body: Option<&Block>) -> Self {
        let generics = function.generics_in_scope();
        let this = syn::Ident::from(<syn::Token![Self]>::default());
        Surroundings {
            facts,
            scope: Scope::around(function).inside(body.into_iter().flat_map(Block::items)),
            generics: generic_names(&generics).into_iter().cloned().chain([this]).collect(),
            hidden: HashSet::new(),
            lazy: HashMap::new(),
            closure: None,
            repeats: None,
        }
    }

    /// Fails unless the kernel can spell its types.
    pub fn expect_named(&self, function: &Function, program: &Program) -> Result<(), &'static str> {
        let inputs = program.inputs.iter().map(|it| &it.shape);
        let mut all =
            inputs.chain(program.lookups.iter().map(|it| &it.receiver)).chain(&program.structs);
        match all.all(|it| it.is_named_in(&function.scope) && it.is_named_in(&self.scope)) {
            true => Ok(()),
            false => Err("it uses a struct that is declared or hidden inside the function"),
        }
    }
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
    loops: Loops,
    /// The written type of what the expression in hand gives.
    expected: Option<Shape>,
    steps: usize,
    depth: usize,
    span: Span,
}

/// `expr` is a `for` or a `for_each`, or a `sum`, a `fold` or a `collect` of floats.
pub fn turn(around: &Surroundings, expr: &Expr, float: Float) -> Result<Evaluated, Obstacle> {
    let (program, nodes) = (Program::new(float, true), around.facts.nodes(expr));
    let mut evaluator = Evaluator { nodes, ..Evaluator::new(around, program, anchor(expr)) };
    evaluator.outermost(expr)?;
    Ok(Evaluated { program: evaluator.program, totals: evaluator.totals })
}

pub fn function(
    around: &Surroundings,
    function: &Function,
    body: &hir::Body,
    float: Float,
) -> Result<Program, Obstacle> {
    let mut evaluator = Evaluator::new(around, Program::new(float, false), function.ident.span());
    evaluator.function(function, body)?;
    Ok(evaluator.program)
}

impl<'a> Evaluator<'a> {
    fn new(around: &'a Surroundings, program: Program, span: Span) -> Self {
        Evaluator {
            around,
            nodes: Range::default(),
            program,
            frame: Frame { variables: HashMap::new(), scope: around.scope.clone(), generics: None },
            inputs: HashMap::new(),
            captured: HashMap::new(),
            totals: Vec::new(),
            stored: None,
            terms: 0,
            loops: Loops::default(),
            expected: None,
            steps: 0,
            depth: 0,
            span,
        }
    }

    fn stop<T>(&self, reason: impl Into<String>) -> Outcome<T> {
        Err(Obstacle { span: self.span, reason: reason.into() })
    }

    fn unsupported<T>(&self) -> Outcome<T> {
        self.stop("lanes do not support this")
    }

    fn index_value(id: Id) -> Value {
        Value::Int(id, Integer::SIZE)
    }
}
