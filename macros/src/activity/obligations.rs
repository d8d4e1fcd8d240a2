//! The checks that have to wait until the graph is solved.

use super::facts::{Guard, Tables};
use super::graph::{Graph, Node, NodeSet};
use super::leaks::Calls;
use super::variables::{VariableId, Variables};
use crate::errors::Errors;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

/// What the walk could not judge yet.
#[derive(Default)]
pub(super) struct Obligations {
    pub refusals: Vec<Refusal>,
    /// The inputs of a method that is taken to give no float, and its result.
    pub measures: Vec<(Node, Node, Guard)>,
    /// The inputs of something that makes text, and that text.
    pub texts: Vec<(Node, Node)>,
    /// Calls that could parse text.
    pub unknown_calls: Vec<Node>,
    /// Those of them that take a `&mut`, which their result may hold.
    pub given_a_borrow: Vec<Node>,
    /// A call, and an argument that is not evidently a `&mut`.
    pub arguments: Vec<(Node, Node)>,
    /// Results of arithmetic, which are no references.
    pub numbers: HashSet<Node>,
    /// A raw pointer may then write a variable without naming it.
    pub has_unsafe: bool,
    /// Errors, and operands of `?`, which leave the function without being called useful.
    pub errors: Vec<(Node, Guard)>,
    /// Receivers in a writable variable that a method is taken to only read.
    pub read_only: Vec<ReadOnly>,
    /// Each variable that a call, a macro or a store could write through.
    pub handled: Vec<VariableId>,
    pub calls: Calls,
    /// A call, and one of its operands.
    pub readers: Vec<(Node, Node)>,
    /// Expressions that seem to be integers, if only by what is done with them.
    pub integers: Vec<Node>,
    /// Those that seem to hold floats, and those that a twin would make.
    pub floats: Vec<Node>,
    pub made: Vec<Node>,
    /// An index or a count, and what takes it.
    pub positions: Vec<(Node, Node)>,
    /// A call, and an argument that is a closure's parameter of unknown type.
    pub may_be_lent: Vec<(Node, Node)>,
    /// A call, and a variable that it is given, which another call made and so may be a twin closure.
    pub passed_on: Vec<(Node, VariableId)>,
}

pub(super) struct ReadOnly {
    pub receiver: Node,
    /// Where the receiver and the arguments meet.
    pub inputs: Node,
    pub call: Node,
    pub variable: VariableId,
    pub is_sequence: bool,
}

pub(super) struct Refusal {
    pub node: Node,
    pub when: When,
    pub span: Span,
    pub message: String,
}

pub(super) enum When {
    Always,
    Varied,
    Active,
    /// Varied, and of no use as far as can be seen.
    Lost,
    /// Varied, and reaching an output even by way of integers.
    Matters,
    /// Useful, and varied or printed from something varied.
    Parsed,
}

pub(super) struct Solution {
    pub varied: NodeSet,
    pub useful: NodeSet,
    pub active: NodeSet,
    /// What reaches an output, even by way of integers.
    pub matters: NodeSet,
    /// What comes from text that was made of something varied.
    pub printed: NodeSet,
    /// What may alias something that is useful, or that the caller sees.
    pub shares: NodeSet,
    /// The nodes of variables.
    pub named: HashSet<Node>,
    /// What is evidently an integer by its use.
    pub integers: NodeSet,
    /// Results of arithmetic.
    pub numbers: HashSet<Node>,
}

impl Obligations {
    pub fn refuse(&self, solution: &Solution, errors: &mut Errors) {
        let Solution { varied, useful, active, matters, printed, .. } = solution;
        for &Refusal { node, ref when, span, ref message } in &self.refusals {
            let refused = match when {
                When::Always => true,
                When::Varied => varied.has(node),
                When::Lost => varied.has(node) && !active.has(node),
                When::Active => active.has(node),
                When::Matters => varied.has(node) && matters.has(node),
                When::Parsed => useful.has(node) && (varied.has(node) || printed.has(node)),
            };
            if refused {
                errors.refuse_at(span, message);
            }
        }
    }

    /// What rustc has to confirm of the type at each node.
    pub fn guards(
        &self,
        graph: &Graph,
        solution: &Solution,
        variables: &Variables,
        tables: &Tables,
    ) -> HashMap<Node, Vec<Guard>> {
        let Solution { varied, useful, active, printed, shares, named, numbers, .. } = solution;
        let mut guards: HashMap<Node, Vec<Guard>> = HashMap::new();
        let mut guard = |node: Node, guard: Guard, needed: bool| {
            if needed {
                guards.entry(node).or_default().push(guard);
            }
        };
        for &(inputs, result, kind) in &self.measures {
            guard(result, kind, varied.has(inputs) && useful.has(result) && !active.has(result));
        }
        let unknown = graph.downstream(self.unknown_calls.clone(), |to, _| !numbers.contains(&to));
        let lent = graph.downstream(self.given_a_borrow.clone(), |to, _| {
            !numbers.contains(&to) && !named.contains(&to)
        });
        for &(call, argument) in &self.arguments {
            let is_doubtful = varied.has(call) && unknown.has(argument);
            guard(
                argument,
                Guard::NoBorrow,
                is_doubtful && (active.has(call) || shares.has(argument)),
            );
            let may_hide = !active.has(call) && shares.has(argument) && lent.has(argument);
            guard(argument, Guard::NoHiddenBorrow, is_doubtful && may_hide);
        }
        for &(call, argument) in &self.may_be_lent {
            guard(argument, Guard::NoBorrow, !active.has(call));
        }
        for &call in &self.unknown_calls {
            guard(call, Guard::NotFromText, printed.has(call) && useful.has(call));
        }
        for &(position, user) in &self.positions {
            guard(
                position,
                Guard::Discrete,
                varied.has(position) && useful.has(user) && !active.has(user),
            );
        }
        for &(error, kind) in &self.errors {
            guard(error, kind, varied.has(error) && !useful.has(error));
        }
        for &ReadOnly { receiver, inputs, call, variable, .. } in &self.read_only {
            // A twin tells by itself whether it writes.
            let has_twin = active.has(call) && !tables.views.contains(&call);
            guard(
                receiver,
                Guard::ReadOnly,
                varied.has(inputs) && useful.has(variables[variable].node) && !has_twin,
            );
        }

        guards
    }
}
