//! Iterators that cross the function's boundary: generators, and the parameters that are stepped.

use super::Lowering;
use crate::activity::{Facts, Node, Origin, VariableId};
use crate::hir::visit::{self, Visit};
use crate::hir::{self, Block, Expr, Generator, GoesTo};
use crate::ir::*;
use crate::library::Name;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::ops::Range;

pub(super) const CHANGES_VARIABLES: &str = "this iterator, which changes varied data that it does not \
    own; pass it straight to a function, make its closures `move`, or `collect` it";

pub(super) fn ends_in_generator(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(hir::Stmt::Expr(last, None)) if last.generator().is_some())
}

impl Lowering<'_> {
    /// The iterator around a twin `closure`, whose adjoint is `own`.
    pub(super) fn generator(
        &mut self,
        Generator { goes, is_two_ended, is_counted, is_indexed, is_trusted, is_listed }: Generator,
        closure: Code,
        own: AdjointId,
        write_backs: Vec<(VariableId, Op)>,
        span: Span,
    ) -> Code {
        let wrapper = match (goes, &mut self.pending) {
            (GoesTo::Argument, _) if write_backs.is_empty() => code!(span => into_argument),
            (GoesTo::Argument, Some(pending)) => {
                pending.write_backs.extend(write_backs);
                pending.lent.push(own);
                code!(span => into_lent_argument)
            }
            _ => {
                if !write_backs.is_empty() {
                    self.errors.refuse_at(span, CHANGES_VARIABLES);
                }
                if goes == GoesTo::Box {
                    code!(span => into_boxed)
                } else {
                    code!(span => into_value)
                }
            }
        };
        let rt = names::runtime(span);
        let traits = [
            (is_two_ended, quote!(TWO_ENDED)),
            (is_counted, quote!(COUNTED)),
            (is_indexed, quote!(INDEXED)),
            (is_trusted, quote!(TRUSTED)),
            (is_listed, quote!(LISTED)),
        ];
        let traits = traits.into_iter().filter_map(|(holds, name)| holds.then_some(name));
        let (function, length) = (
            code!(span => generator::<{ 0 #(| #rt::#traits)* }, _, _, _>),
            names::local("length", span),
        );
        Code::runtime(function, vec![quote!(#length).into(), closure], span)
            .suffixed(quote!(.#wrapper()))
    }

    /// Whether what the closure at `nodes` writes to this variable can be read afterwards.
    pub(super) fn is_seen_later(&self, id: VariableId, nodes: &Range<Node>) -> bool {
        let variable = &self.facts.variables[id];
        let is_outside = self.scopes.first().is_some_and(|body| variable.node < body.node);
        is_outside
            || variable.origin == Origin::Parameter
            || variable.form.is_mutable()
            || variable.last_use >= nodes.end
            || self.loops.last().is_some_and(|(_, turns)| variable.node < turns.start)
    }

    /// The adjoint of a stepped parameter that is moved does not end where its caller would look.
    pub(super) fn check_of_move(&self, id: VariableId, body: &Block) -> Option<TokenStream> {
        struct Moves<'f>(&'f Facts, VariableId, bool);

        impl Visit<'_> for Moves<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                use Name::{clone, len, next, next_back, size_hint};
                match expr {
                    Expr::MethodCall(call)
                        if matches!(call.name, next | next_back | clone | len | size_hint)
                            && self.0.variable(&call.receiver).is_some() => {}
                    Expr::Reference(it)
                        if it.mutability.is_none() && self.0.variable(&it.expr).is_some() => {}
                    Expr::Closure(closure) if closure.capture.is_some() => {
                        self.2 |= self.0.captures(expr).any(|id| id == self.1);
                    }
                    Expr::Path(_) => self.2 |= self.0.variable(expr) == Some(self.1),
                    _ => visit::visit_expr(self, expr),
                }
            }
        }
        let variable = Some(&self.facts.variables[id]).filter(|it| it.is_stepped)?;
        let (mut moves, name) = (Moves(self.facts, id, false), &variable.ident);
        moves.visit_block(body);
        moves.2.then(|| code!(name.span(), rt => #rt::may_be_moved(&#name);))
    }
}
