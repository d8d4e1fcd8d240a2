//! Variables, and which of them are views: names for a place in another variable's adjoint.

use super::flow::Form;
use super::graph::Node;
use crate::types::Ty;
use std::collections::HashSet;
use std::ops::{Index, IndexMut, Range};
use syn::Ident;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Origin {
    #[default]
    Local,
    Parameter,
    /// Bound by an `Err(..)` pattern.
    Error,
    /// Bound further inside one.
    PartOfError,
    /// A value that is borrowed without having a name.
    Temporary,
    /// A static or a constant.
    Global,
}

pub struct Variable {
    pub ident: Ident,
    pub node: Node,
    pub origin: Origin,
    pub ty: Ty,
    pub form: Form,
    pub declared_mut: bool,
    /// Declared without a value.
    pub deferred: bool,
    /// How long each `&mut` into it is in use.
    pub(super) loans: Vec<Range<Node>>,
    pub(super) lenders: Vec<VariableId>,
    pub(super) writes: Vec<Node>,
    pub(super) touches: Vec<Node>,
    /// Those of both that reach only an element `[[i, j]]`, each with the fields on the way to it.
    pub(super) element_changes: Vec<(Node, usize)>,
    /// Where a reference is pointed somewhere else.
    pub(super) rebindings: Vec<Node>,
    /// A use in a loop lasts until that loop ends.
    pub last_use: Node,
    pub view: bool,
    pub useful: bool,
    pub active: bool,
    /// A varied value of no evident use is stored through it, where it could be seen.
    pub is_stored_through: bool,
    /// Its written type is made of numbers alone.
    pub(super) is_numeric: bool,
    /// Its declaration or a use shows that it holds no float, so it is never varied.
    pub(super) discrete: bool,
    /// It is taken to hold no float although varied data reaches it, which rustc must confirm.
    pub doubtful: bool,

    pub is_typed: bool,
    /// Its written type, or that of what it was taken from, has a `dyn` in it.
    pub holds_trait_object: bool,
    /// Its written type or its value shows that it can hold a derivative.
    pub(super) holds_floats: bool,
    /// The values that it is given, other than copies of places.
    pub(super) computed_by: Vec<Node>,
    /// The call that gave it its value.
    pub(super) made_by: Option<Node>,
    /// A closure's parameter without a written type, which may be a `&mut`.
    pub(super) may_be_lent: bool,
    pub is_twin_closure: bool,
    /// A parameter that is an iterator with a twin of `next`, or a copy of one.
    pub is_stepped: bool,
    /// Its value may be an iterator that a function returned, or that a box holds.
    pub may_be_lazy: bool,
    /// A call made it, and it is written through without being `mut`.
    pub hides_borrow: bool,
}

impl Variable {
    pub fn new(ident: Ident, node: Node, origin: Origin) -> Self {
        Variable {
            ident,
            node,
            origin,
            ty: Ty::Unknown,
            form: Form::Value,
            declared_mut: false,
            deferred: false,
            loans: Vec::new(),
            lenders: Vec::new(),
            writes: Vec::new(),
            touches: Vec::new(),
            element_changes: Vec::new(),
            rebindings: Vec::new(),
            last_use: node,
            view: false,
            useful: false,
            active: false,
            is_stored_through: false,
            is_numeric: false,
            discrete: false,
            doubtful: false,

            is_typed: false,
            holds_trait_object: false,
            holds_floats: false,
            computed_by: Vec::new(),
            made_by: None,
            may_be_lent: false,
            is_twin_closure: false,
            is_stepped: false,
            may_be_lazy: false,
            hides_borrow: false,
        }
    }

    pub fn is_rebound(&self) -> bool {
        !self.rebindings.is_empty()
    }

    pub fn is_rebound_in(&self, range: &Range<Node>) -> bool {
        any_within(&self.rebindings, range)
    }

    pub fn is_shared_reference(&self) -> bool {
        matches!(self.form, Form::Reference { mutable: false })
    }

    /// Whether it, or what it points at, can differ between two points of `range`. The borrow
    /// checker makes this a question about its own mentions: no alias can write while it is read.
    pub fn may_change(&self, range: &Range<Node>) -> bool {
        self.is_new_or_lent(range)
            || self.is_written(range)
            || any_within(&self.touches, range) && !self.is_shared_reference()
    }

    fn is_new_or_lent(&self, range: &Range<Node>) -> bool {
        let lent = self.loans.iter().any(|loan| loan.start < range.start && range.start < loan.end);
        range.contains(&self.node) || lent
    }

    /// As [`Self::may_change`], for the shape of an array that lies so many `fields` deep in it.
    pub fn may_be_reshaped(&self, range: &Range<Node>, fields: usize) -> bool {
        let within = |all: &[Node]| {
            all.partition_point(|at| *at < range.end) - all.partition_point(|at| *at < range.start)
        };
        let harmless = self
            .element_changes
            .iter()
            .filter(|(at, depth)| range.contains(at) && *depth >= fields);
        self.may_change(range)
            && (self.is_new_or_lent(range)
                || within(&self.writes) + within(&self.touches) + within(&self.rebindings)
                    > harmless.count())
    }

    /// As [`Self::may_change`], for a variable that is itself a number or a reference to one.
    pub fn may_change_as_number(&self, range: &Range<Node>) -> bool {
        if self.declared_mut || self.deferred {
            self.may_change(range)
        } else {
            range.contains(&self.node)
        }
    }

    pub fn is_written(&self, range: &Range<Node>) -> bool {
        any_within(&self.writes, range) || any_within(&self.rebindings, range)
    }

    /// Whether its adjoint passes to another value in `range`.
    fn is_replaced(&self, range: &Range<Node>) -> bool {
        let rebound = any_within(&self.rebindings, range) || range.contains(&self.node);
        any_within(&self.writes, range) || !self.view && rebound
    }
}

/// `positions` is ascending.
pub(super) fn any_within(positions: &[Node], range: &Range<Node>) -> bool {
    let first = positions.partition_point(|position| *position < range.start);
    positions.get(first).is_some_and(|position| *position < range.end)
}

#[derive(Default)]
pub struct Variables(pub(super) Vec<Variable>);

impl Index<VariableId> for Variables {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.0[id.0]
    }
}

impl IndexMut<VariableId> for Variables {
    fn index_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.0[id.0]
    }
}

impl Variables {
    pub fn iter(&self) -> impl Iterator<Item = &Variable> {
        self.0.iter()
    }

    pub(super) fn add(&mut self, variable: Variable) -> VariableId {
        self.0.push(variable);
        VariableId(self.0.len() - 1)
    }

    /// Whether a variable that was declared before `start` has been written since.
    pub(super) fn any_written_from_outside(&self, start: Node) -> bool {
        let changed = |variable: &Variable| {
            variable.writes.iter().chain(&variable.rebindings).any(|at| *at > start)
        };
        self.0.iter().any(|variable| variable.node < start && changed(variable))
    }

    /// Whether any of `lenders`, or what they borrow from, is replaced in `range`.
    pub fn any_replaced(&self, lenders: &[VariableId], range: &Range<Node>) -> bool {
        let (mut open, mut seen) = (lenders.to_vec(), HashSet::new());
        while let Some(id) = open.pop() {
            if seen.insert(id) {
                if self[id].is_replaced(range) {
                    return true;
                }
                open.extend(self[id].lenders.iter().filter(|_| self[id].view));
            }
        }
        false
    }

    pub(super) fn choose_views(&mut self) {
        for variable in &mut self.0 {
            let fixed = variable.form.is_reference() || !variable.declared_mut;
            variable.view =
                variable.origin != Origin::Parameter && variable.form.is_view() && fixed;
        }
        // Later variables first, so that a loan reaches what its lender borrowed from.
        for id in (0..self.0.len()).rev().map(VariableId) {
            let Variable { form, node, last_use, lenders, loans, .. } = &self[id];
            if form.is_mutable() {
                let end = loans.iter().map(|loan| loan.end).fold(*last_use, Node::max);
                let loan = *node..end;
                for lender in lenders.clone().into_iter().filter(|&lender| lender != id) {
                    self[lender].loans.push(loan.clone());
                }
            }
        }
        self.settle_views();
    }

    /// A shared reference can outlive the place that it was read from, as after
    /// `let a = &rows[0][1]; rows[0] = other;`. If its lender changes while it is in use, it gets
    /// an adjoint of its own, which is right for any shared reference but costs its length.
    pub fn settle_views(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for id in (0..self.0.len()).map(VariableId) {
                let variable = &self[id];
                if variable.view && !variable.form.is_mutable() {
                    let life = variable.node.next()..variable.last_use.next();
                    if self.any_replaced(&[id], &life) {
                        self[id].view = false;
                        changed = true;
                    }
                }
            }
        }
    }
}
