//! Solves the graph, and decides the checks that depended on the solution.

use super::Walker;
use super::facts::{Facts, Guard};
use super::graph::{Edge, Node};
use super::variables::{Hazard, Origin, Variable, VariableId};
use crate::errors::Errors;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

/// What the walk could not judge yet.
#[derive(Default)]
pub(super) struct Obligations {
    pub refusals: Vec<Refusal>,
    /// The inputs of a method that is taken to give no float, and its result.
    pub measures: Vec<(Node, Node)>,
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
    /// A call or a store, and a variable that it could write through.
    pub hazards: Vec<(Node, VariableId, Hazard)>,
    /// Expressions that are evidently integers.
    pub integers: HashSet<Node>,
    /// An index or a count, and what takes it.
    pub positions: Vec<(Node, Node)>,
    /// Of the measures, those that may be a user's method that gives a float.
    pub lengths: Vec<(Node, Node)>,
    /// What is cast, or computed with an integer.
    pub counts: Vec<Node>,
    /// Expressions whose operands have their type, if that is an integer.
    pub same_type: HashSet<Node>,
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
    /// Varied, and reaching an output even by way of integers.
    Matters,
    /// Useful, and varied or printed from something varied.
    Parsed,
}

impl Walker<'_> {
    pub(super) fn refuse(
        &mut self,
        node: Node,
        when: When,
        span: Span,
        message: impl Into<String>,
    ) {
        self.obligations.refusals.push(Refusal { node, when, span, message: message.into() });
    }

    pub(super) fn conclude(self, parameters: Vec<VariableId>, errors: &mut Errors) -> Facts {
        let Walker {
            mut graph,
            mut variables,
            tables,
            obligations,
            output,
            inputs,
            mut outputs,
            ..
        } = self;
        let is_discrete =
            |variable: &&Variable| variable.discrete && variable.origin != Origin::Parameter;
        let discrete: HashSet<Node> =
            variables.0.iter().filter(is_discrete).map(|variable| variable.node).collect();
        let named: HashSet<Node> = variables.0.iter().map(|variable| variable.node).collect();
        let lengths: HashSet<Node> =
            obligations.lengths.iter().map(|&(_, length)| length).collect();
        let evidently = obligations
            .positions
            .iter()
            .map(|&(position, _)| position)
            .chain(obligations.counts)
            .chain(discrete.iter().copied());
        let integers = graph.upstream(evidently, |to, edge| {
            edge == Edge::Flow
                && (obligations.same_type.contains(&to)
                    || named.contains(&to)
                    || lengths.contains(&to))
        });
        for &(measured, length) in
            obligations.lengths.iter().filter(|(_, length)| !integers.has(*length))
        {
            graph.flow(measured, length);
        }
        let varied =
            graph.downstream(inputs, |to, edge| edge != Edge::Rounding && !discrete.contains(&to));
        let mut useful = graph.upstream(outputs.to_vec(), |_, edge| edge == Edge::Flow);
        // Only a twin can take a twin closure, whether or not its result is of any use.
        let takes_twin_closure = |&&(call, id): &&(Node, VariableId)| {
            let is_active = |maker| varied.has(maker) && useful.has(maker);
            let variable = &variables[id];
            !useful.has(call) && variable.is_twin_closure && variable.made_by.is_some_and(is_active)
        };
        let takers =
            Vec::from_iter(obligations.passed_on.iter().filter(takes_twin_closure).map(|it| it.0));
        if !takers.is_empty() {
            outputs.extend(takers);
            useful = graph.upstream(outputs.to_vec(), |_, edge| edge == Edge::Flow);
        }
        let matters =
            graph.upstream(outputs.into_iter().chain([output]), |_, edge| edge != Edge::Error);
        let active = varied.and(&useful);
        let texts = obligations.texts.iter().filter(|(inputs, _)| varied.has(*inputs));
        let printed = graph.downstream(texts.map(|&(_, text)| text), |to, edge| {
            edge == Edge::Flow && !active.has(to)
        });

        for Refusal { node, when, span, message } in obligations.refusals {
            let refused = match when {
                When::Always => true,
                When::Varied => varied.has(node),
                When::Active => active.has(node),
                When::Matters => varied.has(node) && matters.has(node),
                When::Parsed => useful.has(node) && (varied.has(node) || printed.has(node)),
            };
            if refused {
                errors.refuse_at(span, &message);
            }
        }

        for variable in &mut variables.0 {
            variable.active = active.has(variable.node);
            variable.holds_floats |= variable.computed_by.iter().any(|&value| varied.has(value));
            variable.is_twin_closure &= variable.made_by.is_none_or(|maker| active.has(maker));
            if obligations.has_unsafe && (variable.declared_mut || variable.form.is_mutable()) {
                variable.loans.push(output..graph.now());
            }
            variable.doubtful = discrete.contains(&variable.node)
                && graph.is_fed(variable.node, &varied)
                && (variable.origin != Origin::PartOfError || useful.has(variable.node));
        }
        variables.choose_views();

        // A handle can alias whatever it was made from, and the caller sees every parameter.
        let seen = useful.members().chain(parameters.iter().map(|&id| variables[id].node));
        let shares = graph.downstream(seen.collect::<Vec<_>>(), |_, edge| edge == Edge::Flow);

        let mut guards: HashMap<Node, Vec<Guard>> = HashMap::new();
        let mut guard = |node: Node, guard: Guard, needed: bool| {
            if needed {
                guards.entry(node).or_default().push(guard);
            }
        };
        for (inputs, result) in obligations.measures {
            guard(
                result,
                Guard::Discrete,
                varied.has(inputs) && useful.has(result) && !active.has(result),
            );
        }
        let unknown = graph.downstream(obligations.unknown_calls.clone(), |to, _| {
            !obligations.numbers.contains(&to)
        });
        let lent = graph.downstream(obligations.given_a_borrow, |to, _| {
            !obligations.numbers.contains(&to) && !named.contains(&to)
        });
        for (call, argument) in obligations.arguments {
            let is_doubtful = varied.has(call) && unknown.has(argument);
            guard(
                argument,
                Guard::NoBorrow,
                is_doubtful && (active.has(call) || shares.has(argument)),
            );
            let may_hide = !active.has(call) && shares.has(argument) && lent.has(argument);
            guard(argument, Guard::NoHiddenBorrow, is_doubtful && may_hide);
        }
        for (call, argument) in obligations.may_be_lent {
            guard(argument, Guard::NoBorrow, !active.has(call));
        }
        for call in obligations.unknown_calls {
            guard(call, Guard::NotFromText, printed.has(call) && useful.has(call));
        }
        for (position, user) in obligations.positions {
            guard(
                position,
                Guard::Discrete,
                varied.has(position) && useful.has(user) && !active.has(user),
            );
        }
        for (error, kind) in obligations.errors {
            guard(error, kind, varied.has(error) && !useful.has(error));
        }
        for ReadOnly { receiver, inputs, call, variable } in obligations.read_only {
            // A twin tells by itself whether it writes.
            let has_twin = active.has(call) && !tables.views.contains(&call);
            guard(
                receiver,
                Guard::ReadOnly,
                varied.has(inputs) && useful.has(variables[variable].node) && !has_twin,
            );
        }

        for (node, id, hazard) in obligations.hazards {
            let variable = &mut variables[id];
            let checkable = !variable.abstract_type
                && !matches!(variable.origin, Origin::Global | Origin::Temporary);
            if checkable && varied.has(node) && !active.has(node) && shares.has(variable.node) {
                variable.hazard = variable
                    .hazard
                    .filter(|_| matches!(hazard, Hazard::Hidden(_)))
                    .or(Some(hazard));
            }
        }

        let hazardous =
            variables.0.iter().filter(|variable| variable.hazard.is_some() || variable.doubtful);
        let mut marked: Vec<Node> = active.members().chain(guards.keys().copied()).collect();
        marked.extend(hazardous.map(|variable| variable.node));
        marked.extend(
            tables
                .mentions
                .iter()
                .filter(|&&(_, id)| variables[id].is_twin_closure)
                .map(|&(at, _)| at),
        );
        marked.sort_unstable();
        Facts { variables, parameters, function: output, tables, active, guards, marked }
    }
}
