//! Our own tree of a body. Each expression has an [`Id`], each variable a [`Binding`], and each
//! jump its target. It has no nodes for parentheses, and the arguments of known macros are in it.
//!
//! It prints as Rust and parses from Rust, which is how [`crate::inline`] writes new code.

mod alternatives;
pub mod arrays;
mod chains;
mod desugar;
pub mod effects;
pub mod expansions;
mod expr;
mod generators;
pub mod macros;
mod parse;
mod pat;
pub mod print;
mod resolve;
pub mod shapes;
#[cfg(test)]
mod tests;
pub mod visit;

pub use desugar::as_operation;
pub use expr::*;
pub use generators::{Generator, GoesTo};
pub use pat::*;

use crate::errors::Errors;
use crate::syntax::Function;
use syn::FnArg;

/// The number of an expression. [`Body::renew`] gives them out, so one that is new has none.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Id(Option<usize>);

/// The number of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding(pub usize);

/// Something for each expression that has been given it.
pub struct ById<T>(Vec<Option<T>>);

impl<T> Default for ById<T> {
    fn default() -> Self {
        ById(Vec::new())
    }
}

impl<T> ById<T> {
    pub fn get(&self, Id(id): Id) -> Option<&T> {
        self.0.get(id?)?.as_ref()
    }

    pub fn insert(&mut self, Id(id): Id, value: T) {
        if let Some(id) = id {
            self.0.resize_with(self.0.len().max(id + 1), || None);
            self.0[id] = Some(value);
        }
    }
}

pub struct Body {
    pub parameters: Vec<Pat>,
    pub block: Block,
    /// How many variables it has.
    pub bindings: usize,
}

impl Body {
    /// The body that is differentiated. `None` if it is refused.
    pub fn of(function: &Function, errors: &mut Errors) -> Option<Self> {
        let parameters = function.parameters.iter().map(|it| it.ident.clone().into()).collect();
        let mut body = Body { parameters, block: (*function.body).clone().into(), bindings: 0 };
        desugar::qualify_float_methods(function, &mut body.block);
        body.renew(errors).map(|()| body)
    }

    /// The function as the user wrote it, but for the items of its block, which are in scope anyway.
    /// A macro is only once it has been passed.
    pub fn as_written(function: &Function) -> Self {
        let (signature, mut block) = (&function.written.0, function.written.1.clone());
        block.stmts.retain(
            |it| !matches!(it, syn::Stmt::Item(item) if !matches!(item, syn::Item::Macro(_))),
        );
        let parameter = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => syn::Ident::from(receiver.self_token).into(),
            FnArg::Typed(typed) => (*typed.pat).clone().into(),
        };
        let parameters = signature.inputs.iter().map(parameter).collect();
        let mut body = Body { parameters, block: block.into(), bindings: 0 };
        resolve::resolve(&mut body);
        body
    }

    /// Desugars, numbers and resolves it again, once it has been rewritten. `None` if it is refused.
    pub fn renew(&mut self, errors: &mut Errors) -> Option<()> {
        desugar::desugar(&mut self.block, errors)?;
        resolve::resolve(self);
        Some(())
    }
}
