//! Calls that run as they were written although they are given a varied value.
//!
//! Such a call may keep the value in any operand that can hold shared state, or in a static. Its
//! derivative is lost if it is read from there again, here or by the caller.
//!
//! A type that could hide a lock looks like any struct of parameters. So it is refused only where
//! a plain call also reads from it, which for another function's call is a [`Handover`].

use super::flow::Form;
use super::graph::{Edge, Graph, Node, NodeSet};
use super::obligations::Solution;
use super::plain_calls::{Call, Recall};
use super::variables::{Origin, VariableId, Variables};
use crate::hir::shapes::{self};
use crate::hir::{Expr, ExprPath};
use proc_macro2::Span;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use syn::Member;

/// What rustc has to confirm, if the call turns out to be given a float and to have no derivative.
#[derive(Default)]
pub struct Leak {
    /// The varied operands, if each is a place. Their types may hold no float.
    pub carriers: Option<Vec<Expr>>,
    pub stores: Vec<Store>,
    /// What may read it from a static later, with the function that does if it may be annotated.
    pub recalls: Vec<(Span, Option<ExprPath>)>,
    /// The statics that are read after it.
    pub statics: Vec<Store>,
    /// What it reads from, in which another function may have left a varied value.
    pub sources: Vec<Store>,
    /// What it is given, of which a later call reads an alias.
    pub aliased: Vec<Store>,
}

/// What a function's plain calls may store in, for other functions to read.
#[derive(Default)]
pub struct Handover {
    pub parts: Vec<Part>,
    pub statics: bool,
}

/// A parameter, or a field of one.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub parameter: VariableId,
    pub fields: Vec<Member>,
}

/// A place that the call could keep the value in.
#[derive(Clone)]
pub struct Store {
    pub place: Expr,
    pub span: Span,
    pub variable: VariableId,
    /// Its type has to prove that it holds no shared state, and not merely to show none.
    pub is_strict: bool,
    /// The field of the variable that it lies in, if the variable can be named here as well.
    pub field: Option<Member>,
    /// The operand that it is, unless that was only computed from it.
    pub operand: Option<Node>,
}

#[derive(Default)]
pub(super) struct Calls {
    pub calls: Vec<Call>,
    /// What takes no argument, and so can only have its value from a static.
    pub recalls: Vec<Recall>,
    /// Elements of sequences, which are taken to be numbers and no handles.
    pub elements: Vec<Node>,
    /// Raw pointers, whose targets are read without a call.
    pub pointers: Vec<Node>,
    pub parts: HashMap<Node, Part>,
    /// Calls that can keep nothing, but may read what another function has left.
    pub getters: Vec<Call>,
}

impl Calls {
    /// The checks that each call needs. `readers` pairs a call with each of its operands.
    pub fn leaks(
        self,
        readers: &[(Node, Node)],
        graph: &Graph,
        solution: &Solution,
        variables: &Variables,
    ) -> (HashMap<Node, Leak>, Handover) {
        let Solution { varied, useful, active, integers, .. } = solution;
        let exposure = Exposure::of(readers, &self, graph, solution, variables);
        let statics = Vec::from_iter(
            self.calls.iter().filter(|call| useful.has(call.node)).flat_map(|call| {
                let is_static = |it: &&Store| variables[it.variable].origin == Origin::Global;
                let first = call.operands.first().map(|it| it.0);
                let read = move |store: &Store| {
                    (
                        call.node,
                        Store {
                            is_strict: call.is_users && store.operand == first,
                            ..store.clone()
                        },
                    )
                };
                call.stores.iter().filter(is_static).map(read)
            }),
        );
        let (mut leaks, mut handover) = (HashMap::<Node, Leak>::new(), Handover::default());
        for call in &self.calls {
            let carriers = Vec::from_iter(call.operands.iter().filter(|(at, _)| varied.has(*at)));
            if carriers.is_empty() && !varied.has(call.node) {
                continue;
            }
            let is_plain = !active.has(call.node);
            let judge = |store: &Store| {
                let at = variables[store.variable].node;
                (!call.is_operator || !varied.has(at) && exposure.read_back.has(at))
                    .then_some(())?;
                let has_other = call.is_varied_beside(store.operand, solution);
                let is_strict = exposure.judge(store, call.acts, has_other)?;
                Some(Store { is_strict, ..store.clone() })
            };
            let stores = Vec::from_iter(call.stores.iter().filter(|_| is_plain).filter_map(judge));
            let mut leak = Leak { stores, ..Leak::default() };
            if call.is_users {
                let later = statics.iter().filter(|(at, _)| *at >= call.later);
                leak.statics.extend(later.map(|(_, store)| store.clone()));
                let matters = |it: &&Recall| {
                    (it.node >= call.later || it.in_closure)
                        && useful.has(it.node)
                        && !integers.has(it.node)
                };
                let found = self.recalls.iter().filter(matters);
                leak.recalls.extend(found.map(|it| (it.span, it.function.clone())));
                handover.statics |= is_plain && call.acts;
            }
            if is_plain && (call.is_users || call.is_method) {
                self.hand_over(call, &leak, graph, &exposure, &mut handover.parts);
            }
            if !leak.stores.is_empty() || !leak.recalls.is_empty() || !leak.statics.is_empty() {
                let places = carriers.iter().map(|(_, place)| place.clone());
                leak.carriers = places.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
                leaks.insert(call.node, leak);
            }
        }
        self.add_readings(graph, &exposure, &mut leaks);
        (leaks, handover)
    }

    /// Adds the parts of parameters that `call` may store in, where `leak` lets that pass.
    fn hand_over(
        &self,
        call: &Call,
        leak: &Leak,
        graph: &Graph,
        exposure: &Exposure,
        parts: &mut Vec<Part>,
    ) {
        for (position, &(at, ref place)) in call.operands.iter().enumerate() {
            // An argument that was taken out of a parameter is most likely a number.
            let is_inner =
                matches!(place, Some(Expr::Field(it)) if shapes::plain_root(&it.base).is_none());
            let is_direct = |it: &Store| {
                it.operand == Some(at)
                    && exposure.variables[it.variable].origin == Origin::Parameter
            };
            let is_handle =
                call.is_method && position == 0 || !is_inner && call.stores.iter().any(is_direct);
            let is_checked = leak.stores.iter().any(|it| it.operand == Some(at) && it.is_strict);
            if is_handle && !is_checked && call.is_varied_beside(Some(at), exposure.solution) {
                for part in self.parts_in(at, graph, exposure.solution) {
                    parts.extend((!parts.contains(part)).then(|| part.clone()));
                }
            }
        }
    }

    /// Adds a check to each plain call that reads from what another function may have had too.
    fn add_readings(&self, graph: &Graph, exposure: &Exposure, leaks: &mut HashMap<Node, Leak>) {
        let (solution, variables) = (exposure.solution, exposure.variables);
        let mut given = Vec::new();
        for call in self.calls.iter().filter(|it| it.is_users) {
            let handles = call.stores.iter().filter(|it| exposure.is_handle(it));
            let handles = handles.filter(|it| call.is_varied_beside(it.operand, solution));
            given.extend(handles.map(|store| (call, store)));
        }
        let reads = |call: &&Call| {
            // A field of varied data may be a skipped one.
            let is_constant = |(at, place): &(Node, Option<Expr>)| {
                !solution.varied.has(*at) || matches!(place, Some(Expr::Field(_)))
            };
            (call.is_users || call.acts || call.is_method)
                && solution.useful.has(call.node)
                && !solution.integers.has(call.node)
                && call.operands.iter().all(is_constant)
        };
        let mut seen = HashSet::new();
        for call in self.calls.iter().chain(&self.getters).filter(reads) {
            for store in call.stores.iter().filter(|it| exposure.is_handle(it)) {
                let aliases = exposure.aliases(variables[store.variable].node, graph);
                let is_new = seen.insert(store.variable);
                let mut is_shared = self.parts.keys().any(|&at| aliases.has(at));
                for (taker, other) in &given {
                    let variable = &variables[other.variable];
                    let is_alias =
                        other.variable != store.variable && variable.origin == Origin::Local;
                    let is_wrapped = taker
                        .operands
                        .iter()
                        .any(|it| Some(it.0) == other.operand && it.1.is_none());
                    is_shared |= aliases.has(variable.node);
                    if aliases.has(variable.node) && is_new && (is_alias || is_wrapped) {
                        leaks.entry(taker.node).or_default().aliased.push((*other).clone());
                    }
                }
                if is_shared {
                    leaks.entry(call.node).or_default().sources.push(store.clone());
                }
            }
        }
    }

    /// The parts of parameters that the operand at `start` is, or was taken from.
    fn parts_in(&self, start: Node, graph: &Graph, solution: &Solution) -> Vec<&Part> {
        if let Some(part) = self.parts.get(&start) {
            return vec![part];
        }
        // A getter may give a handle. What other calls give is taken to be their own.
        let makes = |call: &&Call| call.is_users && call.operands.len() > 1;
        let made = HashSet::<Node>::from_iter(self.calls.iter().filter(makes).map(|it| it.node));
        let found = RefCell::new(Vec::new());
        graph.upstream([start], |to, edge| {
            let is_alias =
                edge == Edge::Flow && !made.contains(&to) && !solution.numbers.contains(&to);
            let part = self.parts.get(&to).filter(|_| is_alias);
            found.borrow_mut().extend(part);
            is_alias && part.is_none()
        });
        found.into_inner()
    }
}

/// What could see a value that is stored through a variable.
struct Exposure<'a> {
    solution: &'a Solution,
    variables: &'a Variables,
    /// Handles that a call with a useful result is given, and their aliases.
    read_back: NodeSet,
    /// What the caller may hold too.
    escapes: NodeSet,
    /// What was made from a constant that may be a handle, and so may be one too.
    from_handles: NodeSet,
}

impl<'a> Exposure<'a> {
    fn of(
        readers: &[(Node, Node)],
        Calls { elements, pointers, .. }: &Calls,
        graph: &Graph,
        solution: &'a Solution,
        variables: &'a Variables,
    ) -> Self {
        let Solution { varied, useful, named, integers, numbers, .. } = solution;
        let is_number = |at: Node| numbers.contains(&at) || elements.binary_search(&at).is_ok();
        let read = readers.iter().filter(|(call, _)| useful.has(*call)).map(|&(_, it)| it);
        let aliases = |to, edge| edge == Edge::Flow && !is_number(to);
        let read = graph.upstream(read.filter(|&at| !is_number(at)), aliases);
        let read =
            variables.iter().filter(|it| read.has(it.node) && !it.is_numeric && !it.discrete);
        let read = graph.upstream(read.map(|it| it.node), aliases);
        let handles = variables.iter().filter(|it| {
            (useful.has(it.node) || it.origin == Origin::Parameter)
                && !(varied.has(it.node) || it.is_numeric || it.discrete || integers.has(it.node))
        });
        let outer = variables
            .iter()
            .filter(|it| matches!(it.origin, Origin::Parameter | Origin::Global) && !it.is_numeric);
        let outer = outer.map(|it| it.node).chain(pointers.iter().copied());
        let constants = |to, edge| aliases(to, edge) && (!varied.has(to) || named.contains(&to));
        Exposure {
            solution,
            variables,
            read_back: graph.downstream(read.members(), aliases),
            escapes: graph.downstream(outer, aliases),
            from_handles: graph.downstream(handles.map(|it| it.node), constants),
        }
    }

    /// What may be made from the same handle as the one `at`.
    fn aliases(&self, at: Node, graph: &Graph) -> NodeSet {
        let follows = |to, edge| edge == Edge::Flow && !self.solution.numbers.contains(&to);
        graph.downstream(graph.upstream([at], follows).members(), follows)
    }

    /// Whether it is an operand, of a type that is not in sight.
    fn is_handle(&self, store: &Store) -> bool {
        let it = &self.variables[store.variable];
        let is_number = it.is_numeric
            || it.ty.is_numeric()
            || it.discrete
            || self.solution.integers.has(it.node)
            || it.computed_by.iter().any(|at| self.solution.numbers.contains(at));
        let is_code = it.is_twin_closure || matches!(it.form, Form::Closure { .. });
        store.operand.is_some() && it.origin != Origin::Global && !is_number && !is_code
    }

    /// Whether the check of `store` is strict. `None` if nothing could read from it.
    fn judge(&self, store: &Store, acts: bool, has_other: bool) -> Option<bool> {
        let (Solution { varied, active, shares, .. }, variable) =
            (self.solution, &self.variables[store.variable]);
        let is_seen = variable.is_twin_closure || matches!(variable.form, Form::Closure { .. });
        let is_plain = variable.is_numeric || variable.discrete;
        let is_exposed = shares.has(variable.node) || variable.origin == Origin::Global;
        (is_exposed && !is_seen && !is_plain).then_some(())?;
        // A summary of the values that it was given, such as a record for a log.
        let is_summary = variable.origin == Origin::Local
            && varied.has(variable.node)
            && !active.has(variable.node)
            && !variable.form.is_reference()
            && !self.from_handles.has(variable.node);
        // An active value may be returned, with its skipped fields.
        let escapes = self.escapes.has(variable.node) || active.has(variable.node);
        let is_suspect =
            acts && escapes || (acts || has_other) && self.read_back.has(variable.node);
        Some(store.operand.is_some() && is_suspect && !is_summary)
    }
}
