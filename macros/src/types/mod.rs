//! Infers the types that the source shows, by unification.
//!
//! What it finds holds if the library's names mean what they usually do. Code that relies on a type
//! pins it, so that rustc checks it. Whatever the source does not show is [`Ty::Unknown`], and
//! may still have a *hint*, which is never pinned.

mod calls;
mod expressions;
mod goals;
mod hints;
mod patterns;
mod terms;
#[cfg(test)]
mod tests;
mod ty;
mod written;

pub use calls::is_found_first;
pub use terms::Usage;
pub use ty::{Float, Sequence, Ty};
pub use written::library_name;

use crate::hir::shapes::{block_tails, tails};
use crate::hir::{self, Block, ById, Expr, Id, PatIdent};
use crate::library::arrays::Sort;
use crate::library::{Name, Wrapper};
use crate::syntax::Function;
use crate::syntax::roles::Role;
use crate::syntax::scope::Scope;
use goals::Goal;
use syn::Type;
use terms::{Head, Term, Terms};

#[derive(Default)]
pub struct Types {
    proved: Terms,
    /// Those, and then the hints.
    terms: Terms,
    /// The type that is written where its value goes.
    expected: ById<Type>,
    expressions: ById<Term>,
    bindings: Vec<Term>,
    parameters: Vec<Term>,
    output: Option<Term>,
}

impl Types {
    pub fn of_body(function: &Function, body: &hir::Body) -> Self {
        let mut inference = Inference::new(function, body.bindings);
        if let Role::Items(_) = function.result {
            let usages = [Usage::Iterated, Usage::Stepped]
                .map(|usage| hints::Clue::Used(inference.output, usage));
            inference.clues.extend(usages);
        }
        for (at, pattern) in body.parameters.iter().enumerate() {
            inference.bind(pattern, inference.types.parameters[at]);
        }
        inference.finish(&body.block)
    }

    pub fn of(&self, expr: &Expr) -> Ty {
        self.resolved(self.expressions.get(expr.id()))
    }

    /// Its type as Rust, with `_` for each part that is not known.
    pub fn spelled(&self, expr: &Expr) -> Type {
        let term = self.expressions.get(expr.id()).filter(|_| !self.proved.is_empty());
        term.map_or_else(|| syn::parse_quote!(_), |&term| self.proved.spelled(term, terms::DEEPEST))
    }

    /// Whether it is a slice, an array or a `Vec`, or points at one.
    pub fn is_sequence(&self, expr: &Expr) -> bool {
        let term = self.expressions.get(expr.id());
        let shape = term.and_then(|&term| Types::head(&self.proved, term));
        matches!(shape, Some(Head::Sequence(_)))
    }

    pub fn of_binding(&self, binding: &PatIdent) -> Ty {
        self.resolved(binding.binding.and_then(|it| self.bindings.get(it.0)))
    }

    pub fn of_parameter(&self, position: usize) -> Ty {
        self.resolved(self.parameters.get(position))
    }

    pub fn of_output(&self) -> Ty {
        self.resolved(self.output.as_ref())
    }

    fn resolved(&self, term: Option<&Term>) -> Ty {
        term.filter(|_| !self.proved.is_empty())
            .map_or(Ty::Unknown, |&term| self.proved.resolved(term))
    }

    fn head(terms: &Terms, term: Term) -> Option<Head> {
        (!terms.is_empty()).then(|| terms.shape(terms.peeled(term).0))?.map(|(head, _)| head)
    }

    fn hinted(&self, expr: &Expr) -> Option<Head> {
        Types::head(&self.terms, *self.expressions.get(expr.id())?)
    }

    /// What it seems to be.
    pub fn hint(&self, expr: &Expr) -> Ty {
        self.expressions.get(expr.id()).map_or(Ty::Unknown, |&term| self.terms.resolved(term))
    }

    pub fn is_used(&self, expr: Id, usage: Usage) -> bool {
        self.expressions.get(expr).is_some_and(|&term| self.terms.is(term, usage))
    }

    /// Whether the variable seems to hold no float.
    pub fn seems_discrete(&self, variable: &PatIdent) -> bool {
        let Some(&term) = variable.binding.and_then(|it| self.bindings.get(it.0)) else {
            return false;
        };
        let ty = self.terms.resolved(term);
        ty.is_discrete() || self.terms.is(term, Usage::Position) && ty == Ty::Unknown
    }

    /// Whether it seems to be an integer, if only by what is done with it.
    pub fn seems_counted(&self, expr: Id) -> bool {
        let Some(&term) = self.expressions.get(expr) else { return false };
        match Types::head(&self.terms, term) {
            None => self.terms.is(term, Usage::Counted) || self.terms.is(term, Usage::Position),
            head => head == Some(Head::Int),
        }
    }

    /// Whether it seems to be one of ndarray's arrays or the parts of one, or to point at that.
    pub fn sort(&self, expr: &Expr) -> Option<Sort> {
        if let Some(Head::Array(sort)) = self.hinted(expr) { Some(sort) } else { None }
    }

    pub fn seems_map(&self, expr: &Expr) -> bool {
        self.hinted(expr) == Some(Head::Map)
    }

    pub fn seems_parallel(&self, expr: &Expr) -> bool {
        self.hinted(expr) == Some(Head::Parallel)
    }

    /// Whether it seems to be one of the standard library's iterators, other than a range.
    pub fn seems_iterator(&self, expr: &Expr) -> bool {
        self.hinted(expr) == Some(Head::Iterator)
    }

    /// Whether nothing suggests a type for it.
    pub fn is_unknown(&self, expr: &Expr) -> bool {
        self.hinted(expr).is_none()
    }

    /// The wrapper that it seems to be, and not to point at.
    pub fn wrapper(&self, expr: &Expr) -> Option<Wrapper> {
        match self.terms.shape(*self.expressions.get(expr.id())?)?.0 {
            Head::Option => Some(Wrapper::Option),
            Head::Wrapper(wrapper) => Some(wrapper),
            _ => None,
        }
    }

    pub fn expected(&self, expr: &Expr) -> Option<&Type> {
        self.expected.get(expr.id())
    }
}

struct Inference {
    types: Types,
    scope: Scope,
    /// The value of each loop and labelled block.
    targets: ById<Term>,
    /// The value of a `return`.
    output: Term,
    /// Those that wait for a type.
    goals: Vec<Goal>,
    clues: Vec<hints::Clue>,
    /// What is written of that value, unless a closure's `return` gives it.
    written_output: Option<Type>,
}

impl Inference {
    fn new(function: &Function, bindings: usize) -> Self {
        let mut types = Types::default();
        types.bindings = (0..bindings).map(|_| types.terms.fresh()).collect();
        let mut inference = Inference {
            output: types.terms.fresh(),
            types,
            scope: Scope::around(function),
            targets: ById::default(),
            goals: Vec::new(),
            clues: Vec::new(),
            written_output: Some(function.output.clone())
                .filter(|it| !crate::syntax::types::has_impl_trait(it)),
        };
        inference.output = inference.written(&function.output);
        inference.types.output = Some(inference.output);
        let parameters = function.parameters.iter().map(|it| inference.of_parameter(it)).collect();
        inference.types.parameters = parameters;
        inference
    }

    fn finish(mut self, body: &Block) -> Types {
        self.written_output.clone().into_iter().for_each(|ty| self.expect(block_tails(body), &ty));
        let value = self.block(body);
        self.coerce(value, self.output);
        self.solve();
        // The user's own type error, or a name that does not mean what it usually does.
        let is_void = self.types.terms.has_conflict() || cfg!(pullback_unknown_types);
        if !is_void {
            self.types.proved = self.types.terms.clone();
        }
        self.follow_clues();
        self.types
    }

    /// Notes the type that is written where the values of `ends` go.
    fn expect(&mut self, ends: Vec<&Expr>, ty: &Type) {
        for end in ends {
            self.types.expected.insert(end.id(), ty.clone());
            if let Expr::Call(call) = end
                && let (Name::Some | Name::Ok, [payload]) = (call.name(), &call.args[..])
                && let Some((wrapper, Some(ty))) = Wrapper::of_type(ty)
                && call.name().gives() == Some(wrapper)
            {
                self.expect(tails(payload), ty);
            }
        }
    }

    fn fresh(&mut self) -> Term {
        self.types.terms.fresh()
    }

    fn unify(&mut self, a: Term, b: Term) {
        self.types.terms.unify(a, b);
    }
}
