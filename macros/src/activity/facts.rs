//! What lowering asks of the analysis.

use super::flow::{Access, Flow, Form};
use super::graph::{Node, NodeSet};
use super::leaks::{Handover, Leak};
use super::variables::{VariableId, Variables, any_within};
use crate::hir::{self, ById, Expr, ExprIndex, ExprMethodCall, Id, Macro, PatIdent, shapes};
use crate::library::Method;
use crate::types::Types;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A guess about an expression that rustc must confirm.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// It holds no float.
    Discrete,
    /// As [`Guard::Discrete`], where a type without a derivative has to show that too.
    Measured,
    /// It holds no float, though it was computed from printed numbers.
    NotFromText,
    /// As an error, it holds no float.
    ConstantError,
    /// As the operand of `?`, its error holds no float.
    ConstantResidual,
    /// As an argument, it is not a `&mut` through which the callee could store a varied value.
    NoBorrow,
    /// As an argument of a call that runs as it is, it holds no `&mut` either.
    NoHiddenBorrow,
    /// As the receiver of a method, it is only read.
    ReadOnly,
}

pub(super) struct Expression {
    pub flow: Flow,
    pub access: Access,
    pub nodes: Range<Node>,
    /// The outermost loop, block or function that a jump inside it leaves.
    pub leaves: Option<Node>,
}

#[derive(Default)]
pub(super) struct Tables {
    pub expressions: ById<Expression>,
    /// That of each binding.
    pub variables: Vec<Option<VariableId>>,
    /// Each mention of a variable, in order.
    pub mentions: Vec<(Node, VariableId)>,
    pub jumps: ById<Node>,
    pub methods: ById<Method>,
    /// The calls that are taken to return a `&mut`.
    pub lending: HashSet<Node>,
    /// The calls that the macro follows by itself.
    pub views: HashSet<Node>,
    /// The indices of what may not be a slice.
    pub hooked: HashSet<Id>,
}

impl Tables {
    pub fn variable(&self, binding: Option<hir::Binding>) -> Option<VariableId> {
        self.variables[binding?.0]
    }
}

pub struct Facts {
    pub variables: Variables,
    pub parameters: Vec<VariableId>,
    /// The target of `return`.
    pub function: Node,
    pub handover: Handover,
    pub types: Types,
    pub(super) tables: Tables,
    pub(super) varied: NodeSet,
    pub(super) active: NodeSet,
    pub(super) differentiable: NodeSet,
    pub(super) guards: HashMap<Node, Vec<Guard>>,
    pub(super) leaks: HashMap<Node, Leak>,
    /// The nodes that cannot be left as they were written, ascending.
    pub(super) marked: Vec<Node>,
}

impl Facts {
    fn about(&self, expr: &Expr) -> Option<&Expression> {
        self.tables.expressions.get(expr.id())
    }

    /// Whether `expr` is varied, and also useful.
    pub fn is_active(&self, expr: &Expr) -> bool {
        self.about(expr).is_some_and(|about| self.active.has(about.nodes.start))
    }

    pub fn is_varied(&self, expr: &Expr) -> bool {
        self.about(expr).is_some_and(|about| self.varied.has(about.nodes.start))
    }

    /// If not, `expr` goes into the twin exactly as it was written.
    pub fn needs_lowering(&self, expr: &Expr) -> bool {
        any_within(&self.marked, &self.nodes(expr)) || self.escapes(expr)
    }

    pub fn contains_active(&self, expr: &Expr) -> bool {
        self.active.any_in(self.nodes(expr))
    }

    /// Whether a jump inside `expr` goes past its end.
    pub fn escapes(&self, expr: &Expr) -> bool {
        self.about(expr)
            .is_some_and(|about| about.leaves.is_some_and(|target| target < about.nodes.start))
    }

    /// Whether a jump inside `expr` can leave it, or end it if it is a loop.
    pub fn has_exit(&self, expr: &Expr) -> bool {
        self.about(expr)
            .is_some_and(|about| about.leaves.is_some_and(|target| target <= about.nodes.start))
    }

    /// Whether its context may write to it, or through it.
    pub fn is_written(&self, expr: &Expr) -> bool {
        self.about(expr)
            .is_some_and(|about| about.access == Access::Write || about.flow.form.is_mutable())
    }

    pub fn method(&self, call: &ExprMethodCall) -> Method {
        let known = self.tables.methods.get(call.head.id).copied();
        known.unwrap_or_else(|| call.class())
    }

    pub fn lends(&self, call: &Expr) -> bool {
        self.tables.lending.contains(&self.nodes(call).start)
    }

    /// Whether it is a call whose value is dropped.
    pub fn is_discarded(&self, expr: &Expr) -> bool {
        self.about(expr).is_some_and(|about| about.access == Access::Discard)
    }

    /// Whether it is evidently a slice, an array or a `Vec`.
    pub fn is_sequence(&self, expr: &Expr) -> bool {
        self.types.is_sequence(expr)
    }

    /// Whether `expr` is a field or a `*` that could call a user's `Deref`. One of an active
    /// variable has to be a part of its adjoint, and so cannot.
    pub fn may_deref(&self, expr: &Expr) -> bool {
        let is_active = |base: &Expr| self.variable(base).is_some() && self.is_active(base);
        match expr {
            Expr::Field(field) => {
                !is_active(&field.base) && !matches!(self.form(&field.base), Form::Tuple(_))
            }
            Expr::Unary(_) => shapes::projected(expr)
                .is_some_and(|base| !is_active(base) && !self.form(base).is_reference()),
            _ => false,
        }
    }

    /// As [`Self::may_deref`], for any step on the way to `place`.
    pub fn may_deref_in(&self, place: &Expr) -> bool {
        std::iter::successors(Some(place), |it| shapes::projected(it)).any(|it| self.may_deref(it))
    }

    pub fn is_hooked(&self, index: &ExprIndex) -> bool {
        self.tables.hooked.contains(&index.head.id)
    }

    /// Whether its type surely has a derivative. An active value may also be an integer, or have none.
    pub fn is_differentiable(&self, expr: &Expr) -> bool {
        self.about(expr).is_some_and(|about| self.differentiable.has(about.nodes.start))
    }

    pub fn form(&self, expr: &Expr) -> &Form {
        self.about(expr).map_or(&Form::Value, |about| &about.flow.form)
    }

    pub fn nodes(&self, expr: &Expr) -> Range<Node> {
        self.about(expr).map_or(self.function..self.function, |about| about.nodes.clone())
    }

    pub fn guards(&self, expr: &Expr) -> &[Guard] {
        self.about(expr)
            .and_then(|about| self.guards.get(&about.nodes.start))
            .map_or(&[], Vec::as_slice)
    }

    pub fn leak(&self, call: &Expr) -> Option<&Leak> {
        self.leaks.get(&self.about(call)?.nodes.start)
    }

    /// Whether what `expr` was read or borrowed from is replaced by something in `range`.
    pub fn is_replaced(&self, expr: &Expr, range: &Range<Node>) -> bool {
        self.about(expr).is_some_and(|about| {
            let outer = |id: &VariableId| self.variables[*id].node < range.start;
            let lenders: Vec<VariableId> =
                about.flow.lenders.iter().copied().filter(outer).collect();
            self.variables.any_replaced(&lenders, range)
        })
    }

    /// The variables from outside that `expr` mentions.
    pub fn captures(&self, expr: &Expr) -> impl Iterator<Item = VariableId> {
        let nodes = self.nodes(expr);
        let mentions = &self.tables.mentions;
        let inside = mentions[mentions.partition_point(|(at, _)| *at < nodes.start)..].iter();
        inside
            .take_while(move |(at, _)| *at < nodes.end)
            .map(|&(_, id)| id)
            .filter(move |&id| self.variables[id].node < nodes.start)
    }

    pub fn variable(&self, expr: &Expr) -> Option<VariableId> {
        self.tables.variable(expr.variable())
    }

    pub fn binding(&self, pattern: &PatIdent) -> Option<VariableId> {
        self.tables.variable(pattern.binding)
    }

    /// The variables that a macro names other than by a parsed argument.
    pub fn mentioned(&self, call: &Macro) -> impl Iterator<Item = VariableId> {
        call.mentions.iter().filter_map(|&it| self.tables.variable(Some(it)))
    }

    /// What a `break`, `continue`, `return` or `?` leaves.
    pub fn jump(&self, expr: &Expr) -> Option<Node> {
        self.tables.jumps.get(expr.id()).copied()
    }
}
