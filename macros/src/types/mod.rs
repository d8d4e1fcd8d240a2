//! Infers the types that the source shows, by unification.
//!
//! What it finds holds if the library's names mean what they usually do. Code that relies on a type
//! pins it, so that rustc checks it. Whatever the source does not show is [`Ty::Unknown`].

mod expressions;
mod goals;
mod library;
mod patterns;
mod terms;
#[cfg(test)]
mod tests;
mod ty;
mod written;

pub use library::is_found_first;
pub use ty::{Float, Sequence, Ty};

use crate::syntax::Function;
use crate::syntax::macros::{MacroCall, MacroCalls, unraw};
use crate::syntax::scope::Scope;
use goals::Goal;
use std::collections::HashMap;
use std::ptr::from_ref;
use syn::{Block, Expr, FnArg, Lifetime, PatIdent};
use terms::{Head, Term, Terms};

#[derive(Default)]
pub struct Types {
    terms: Terms,
    expressions: HashMap<*const Expr, Term>,
    bindings: HashMap<*const PatIdent, Term>,
    parameters: Vec<Term>,
    output: Option<Term>,
    /// Calls that were parsed for this pass, and whose addresses must not be used again.
    parsed: Vec<MacroCall>,
}

impl Types {
    /// Those of the function's body as the passes have left it.
    pub fn of_body(function: &Function) -> Self {
        let mut inference = Inference::new(function);
        for (at, parameter) in function.parameters.iter().enumerate() {
            inference.declare(unraw(&parameter.ident), inference.types.parameters[at]);
        }
        inference.finish(&function.body)
    }

    /// Those of `body`, which is a copy of the one that the user wrote.
    pub fn of_written(function: &Function, body: &Block) -> Self {
        let mut inference = Inference::new(function);
        for (at, input) in function.written.0.inputs.iter().enumerate() {
            let term = inference.types.parameters[at];
            match input {
                FnArg::Receiver(_) => inference.declare("self".into(), term),
                FnArg::Typed(typed) => inference.bind(&typed.pat, term),
            }
        }
        inference.finish(body)
    }

    pub fn of(&self, expr: &Expr) -> Ty {
        self.resolved(self.expressions.get(&from_ref(expr)))
    }

    /// Whether it is a slice, an array or a `Vec`, or points at one.
    pub fn is_sequence(&self, expr: &Expr) -> bool {
        let term = self.expressions.get(&from_ref(expr));
        let shape = term.and_then(|&term| self.terms.shape(self.terms.peeled(term).0));
        matches!(shape, Some((Head::Sequence(_), _)))
    }

    pub fn of_binding(&self, binding: &PatIdent) -> Ty {
        self.resolved(self.bindings.get(&from_ref(binding)))
    }

    pub fn of_parameter(&self, position: usize) -> Ty {
        self.resolved(self.parameters.get(position))
    }

    pub fn of_output(&self) -> Ty {
        self.resolved(self.output.as_ref())
    }

    fn resolved(&self, term: Option<&Term>) -> Ty {
        term.map_or(Ty::Unknown, |&term| self.terms.resolved(term))
    }
}

/// Something that a jump can leave.
struct Target {
    label: Option<Lifetime>,
    is_loop: bool,
    value: Term,
}

struct Inference<'f> {
    types: Types,
    macro_calls: &'f MacroCalls,
    scope: Scope,
    /// What each name has meant, the innermost last.
    names: HashMap<String, Vec<Term>>,
    declared: Vec<String>,
    targets: Vec<Target>,
    /// The value of a `return`.
    output: Term,
    /// Those that wait for a type.
    goals: Vec<Goal>,
}

impl<'f> Inference<'f> {
    fn new(function: &'f Function) -> Self {
        let mut types = Types::default();
        let mut inference = Inference {
            output: types.terms.fresh(),
            types,
            macro_calls: &function.macro_calls,
            scope: Scope::around(function),
            names: HashMap::new(),
            declared: Vec::new(),
            targets: Vec::new(),
            goals: Vec::new(),
        };
        inference.output = inference.written(&function.output);
        inference.types.output = Some(inference.output);
        let parameters = function.parameters.iter().map(|it| inference.of_parameter(it)).collect();
        inference.types.parameters = parameters;
        inference
    }

    fn finish(mut self, body: &Block) -> Types {
        let value = self.block(body);
        self.coerce(value, self.output);
        self.solve();
        // The user's own type error, or a name that does not mean what it usually does.
        let is_void = self.types.terms.has_conflict() || cfg!(pullback_unknown_types);
        if is_void { Types::default() } else { self.types }
    }

    fn fresh(&mut self) -> Term {
        self.types.terms.fresh()
    }

    fn unify(&mut self, a: Term, b: Term) {
        self.types.terms.unify(a, b);
    }

    fn declare(&mut self, name: String, term: Term) {
        self.names.entry(name.clone()).or_default().push(term);
        self.declared.push(name);
    }

    fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.declared.len();
        let result = walk(self);
        for name in self.declared.split_off(outer) {
            self.names.get_mut(&name).and_then(Vec::pop);
        }
        result
    }
}
