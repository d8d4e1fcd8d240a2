//! Solves the graph.

use super::Walker;
use super::facts::Facts;
use super::graph::{Edge, Node};
use super::obligations::{Refusal, Solution, When};
use super::variables::{Origin, Variable, VariableId};
use crate::errors::Errors;
use proc_macro2::Span;
use std::collections::HashSet;

impl Walker {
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
            mut obligations,
            output,
            inputs,
            mut outputs,
            types,
            definitions,
            ..
        } = self;
        let is_discrete =
            |variable: &&Variable| variable.discrete && variable.origin != Origin::Parameter;
        let discrete: HashSet<Node> =
            variables.0.iter().filter(is_discrete).map(|variable| variable.node).collect();
        let named: HashSet<Node> = variables.0.iter().map(|variable| variable.node).collect();
        let integers =
            graph.set_of(obligations.integers.iter().copied().chain(discrete.iter().copied()));
        let replaced = definitions.connect(&mut graph, &variables);
        let varied = graph.reached_in_order(inputs, &replaced, |to, edge| {
            edge != Edge::Rounding && !discrete.contains(&to)
        });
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

        for variable in &mut variables.0 {
            variable.useful = useful.has(variable.node);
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
        // Nothing confirms that a method only reads a constant, whatever its name.
        for read in obligations.read_only.iter().filter(|it| !it.is_sequence) {
            let variable = &mut variables[read.variable];
            if !varied.has(read.inputs) {
                let at = variable.touches.partition_point(|&at| at < read.receiver);
                variable.touches.insert(at, read.receiver);
            }
        }
        variables.choose_views();
        let typed = variables.iter().filter(|it| it.holds_floats).map(|it| it.node);
        let made = obligations.made.iter().copied().filter(|&it| active.has(it));
        let differentiable =
            graph.typed_like(typed.chain(made).chain(obligations.floats.iter().copied()));

        // A handle can alias whatever it was made from, and the caller sees every parameter.
        let seen = useful.members().chain(parameters.iter().map(|&id| variables[id].node));
        let shares = graph.downstream(seen.collect::<Vec<_>>(), |_, edge| edge == Edge::Flow);

        let numbers = std::mem::take(&mut obligations.numbers);
        let solution =
            Solution { varied, useful, active, matters, printed, shares, named, integers, numbers };
        obligations.refuse(&solution, errors);
        let guards = obligations.guards(&graph, &solution, &variables, &tables);
        let (leaks, handover) =
            obligations.calls.leaks(&obligations.readers, &graph, &solution, &variables);
        for store in leaks.values().flat_map(|leak| &leak.stores) {
            variables[store.variable].is_stored_through = true;
        }
        let Solution { varied, active, .. } = solution;

        let mut marked: Vec<Node> = active.members().chain(guards.keys().copied()).collect();
        marked.extend(leaks.keys());
        marked.extend(variables.iter().filter(|it| it.doubtful).map(|variable| variable.node));
        marked.extend(
            tables
                .mentions
                .iter()
                .filter(|&&(_, id)| variables[id].is_twin_closure)
                .map(|&(at, _)| at),
        );
        marked.sort_unstable();
        Facts {
            variables,
            parameters,
            function: output,
            handover,
            types,
            tables,
            varied,
            active,
            differentiable,
            guards,
            leaks,
            marked,
        }
    }
}
