//! The variables from outside the loop.

use super::value::{Outer, Source, Value};
use super::{Evaluator, Frame, Outcome};
use crate::activity::{Node, Origin, Variable};
use crate::hir::shapes::plain_root;
use crate::hir::{Expr, ExprPath};
use crate::lanes::program::{Id, Input, Kind, Op};
use crate::lanes::shape::Shape;
use crate::library::Name;
use crate::types::Ty;
use quote::ToTokens;

impl Evaluator<'_> {
    pub(super) fn capture(&mut self, mention: &Expr, path: &ExprPath) -> Outcome {
        if !self.program.is_turn {
            return self.unsupported();
        }
        let Some(init) = path.variable.and_then(|it| self.around.lazy.get(&it)) else {
            return Ok(Value::Outer(self.outer_variable(mention, path)));
        };
        // A closure or an iterator is made again, so what it names has to be as it was.
        let facts = self.around.facts;
        let made = facts.nodes(init);
        let only_borrows = matches!(init, Expr::Closure(it) if it.capture.is_none());
        let may_move = init.any(|it| matches!(it, Expr::Closure(it) if it.capture.is_some()));
        for variable in facts
            .captures(init)
            .map(|id| &facts.variables[id])
            .filter(|it| it.origin != Origin::Global)
        {
            let hides = |it: &Variable| {
                it.ident == variable.ident && (made.start..self.nodes.start).contains(&it.node)
            };
            let is_copy = matches!(
                variable.ty,
                Ty::Float(_) | Ty::Usize | Ty::Int | Ty::Bool | Ty::Ref { mutable: false, .. }
            );
            let is_moved = may_move || init.any(|it| is_moved(it, &variable.ident));
            let is_kept = only_borrows || variable.last_use <= made.end;
            let is_changed =
                !only_borrows && variable.is_written(&(made.start..variable.last_use.next()));
            if is_changed || facts.variables.iter().any(hides) || !is_copy && (is_moved || !is_kept)
            {
                return self.stop(format!(
                    "`{}` may have changed or moved since this was made",
                    variable.ident
                ));
            }
        }
        let frame = Frame {
            variables: Default::default(),
            scope: self.around.scope.clone(),
            generics: None,
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let value = self.value(init)?;
        self.frame = outer;
        Ok(value)
    }

    pub(super) fn outer_variable(&self, mention: &Expr, path: &ExprPath) -> Outer {
        let facts = self.around.facts;
        let variable = facts.variable(mention).map(|id| &facts.variables[id]);
        // What a closure is given is not yet known.
        let is_in_closure = |start: Node| variable.is_some_and(|it| start < it.node);
        let is_varied = variable.is_some_and(|it| it.active)
            || facts.is_varied(mention)
            || self.around.closure.is_some_and(is_in_closure);
        let is_written = variable.is_some_and(|it| it.is_written(&self.nodes));
        let shape = Shape::of(&facts.types.spelled(mention), &self.around.scope);
        let place = path.path.to_token_stream();
        let key = format!("{place} {}", path.variable.map_or(0, |it| it.0));
        Outer { source: Source::Named { place, key, is_varied, is_item: false, is_written }, shape }
    }

    /// The place in the program of something outside the loop.
    pub(super) fn place_of(&mut self, outer: &Outer) -> Id {
        let (place, key, is_varied, is_item) = match &outer.source {
            Source::Place(id) => return *id,
            Source::Named { place, key, is_varied, is_item, .. } => {
                (place, key, *is_varied, *is_item)
            }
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
}

/// Whether `expr` uses the variable `name` in a way that could take it.
fn is_moved(expr: &Expr, name: &syn::Ident) -> bool {
    let is_it = |it: &Expr| matches!(it, Expr::Path(path) if path.path.is_ident(name));
    let names_it = |it: &Expr| plain_root(it).is_some_and(is_it);
    match expr {
        Expr::MethodCall(call) => {
            names_it(&call.receiver) && (call.consumes() || call.name == Name::into_iter)
                || call.args.iter().any(is_it)
        }
        Expr::Call(call) => call.args.iter().any(is_it),
        Expr::ForLoop(repeat) => names_it(&repeat.expr),
        _ => false,
    }
}
