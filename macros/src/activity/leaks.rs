//! Calls that run as they were written although they are given a varied value.
//!
//! Such a call may keep the value in any operand that can hold shared state, or in a static. Its
//! derivative is lost if it is read from there again, here or by the caller.
//!
//! A type that could hide a lock looks like any struct of parameters. So it is refused only where
//! a plain call also reads from it, which for another function's call is a [`Handover`].

use super::Walker;
use super::flow::{Access, Form};
use super::graph::{Edge, Graph, Node, NodeSet};
use super::obligations::Solution;
use super::variables::{Origin, VariableId, Variables};
use crate::hir::effects::may_have_effect;
use crate::hir::macros::value_of;
use crate::hir::shapes::{self, anchor, unborrowed};
use crate::hir::{Expr, ExprCall, ExprPath};
use crate::library::arrays::Sort;
use crate::library::operators::{Operator, operator};
use crate::library::paths::{self, last_name};
use crate::library::{Fact, MacroKind, Method, Name};
use crate::types::Ty;
use proc_macro2::Span;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use syn::{Member, parse_quote};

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
    calls: Vec<Call>,
    /// What takes no argument, and so can only have its value from a static.
    recalls: Vec<Recall>,
    /// Elements of sequences, which are taken to be numbers and no handles.
    pub elements: Vec<Node>,
    /// Raw pointers, whose targets are read without a call.
    pub pointers: Vec<Node>,
    parts: HashMap<Node, Part>,
    /// Calls that can keep nothing, but may read what another function has left.
    getters: Vec<Call>,
}

struct Call {
    node: Node,
    /// Whatever starts here or later may run after it.
    later: Node,
    /// Each with the place that it is or borrows.
    operands: Vec<(Node, Option<Expr>)>,
    stores: Vec<Store>,
    /// It is there for its effect.
    acts: bool,
    is_users: bool,
    is_operator: bool,
    is_method: bool,
}

impl Call {
    fn is_varied_beside(&self, operand: Option<Node>, solution: &Solution) -> bool {
        self.operands.iter().any(|&(at, _)| Some(at) != operand && solution.varied.has(at))
    }
}

struct Recall {
    node: Node,
    span: Span,
    function: Option<ExprPath>,
    in_closure: bool,
}

impl Walker {
    /// `expr`, which is at `node`, has just been walked.
    pub(super) fn note_call(&mut self, expr: &Expr, node: Node, access: Access) -> Option<()> {
        let (mut acts, mut is_users, mut is_operator) = (access == Access::Discard, false, false);
        let operands: Vec<&Expr> = match expr {
            Expr::Call(call) => {
                let path = call.func.item();
                let builds = path.is_some_and(|it| paths::is_constructor(&it.path));
                (!matches!(call.name(), Name::stop_gradient | Name::drop)).then_some(())?;
                is_users = !builds && !path.is_some_and(|it| paths::is_standard(&it.path));
                if is_users && call.args.is_empty() {
                    self.note_recall(call, node);
                }
                path.is_none().then_some(&*call.func).into_iter().chain(&call.args).collect()
            }
            Expr::MethodCall(call) if self.types.sort(&call.receiver) != Some(Sort::Array) => {
                match self.tables.methods.get(expr.id())? {
                    Method::Unknown | Method::Lend => {
                        let is_getter = call.args.is_empty() && call.name.is(Fact::Ruled);
                        is_users = !is_getter && !call.is_of_iterators();
                    }
                    Method::Interior => acts = true,
                    Method::Measure | Method::Pure | Method::Mutator | Method::Inspect
                        if !call.args.is_empty() => {}
                    Method::View { .. } | Method::Pure | Method::Mutator | Method::Inspect => {
                        self.note_getter(&call.receiver, node);
                        return self.note_reader(&call.receiver, node);
                    }
                    // It can only read, but may read back.
                    _ => return self.note_reader(&call.receiver, node),
                }
                [&*call.receiver].into_iter().chain(&call.args).collect()
            }
            Expr::Path(_) | Expr::Field(_) => return self.note_part(expr, node),
            // It may store what it holds when it is dropped.
            Expr::Struct(literal) => literal.fields.iter().map(|field| &field.expr).collect(),
            Expr::Assign(assign) => return self.note_store(&assign.left, node),
            Expr::Binary(binary) if let Operator::Assigning(_) = operator(&binary.op) => {
                return self.note_store(&binary.left, node);
            }
            // An operator of the user's is a call too.
            Expr::Binary(binary) => {
                let sides = [&*binary.left, &*binary.right];
                sides.iter().any(|side| self.may_overload(side)).then_some(())?;
                is_operator = true;
                sides.into()
            }
            Expr::Macro(call) => {
                let parsed = call.mac.parsed.as_ref()?;
                (parsed.kind == MacroKind::Report && !call.mac.name.is(Fact::StandardReport))
                    .then_some(())?;
                parsed.arguments.iter().map(value_of).collect()
            }
            _ => return None,
        };
        let mut call = Call {
            node,
            later: self.outermost_loop().unwrap_or(self.graph.now()),
            operands: Vec::new(),
            stores: Vec::new(),
            acts,
            is_users,
            is_operator,
            is_method: matches!(expr, Expr::MethodCall(_)),
        };
        for operand in operands {
            let at = self.tables.expressions.get(operand.id())?.nodes.start;
            call.operands.push((at, self.repeatable(operand)));
            if !is_operator {
                self.find_stores(operand, Some(at), &mut call.stores);
                self.note_reader(operand, node);
            } else if self.may_overload(operand) {
                self.find_stores(operand, None, &mut call.stores);
            }
        }
        self.obligations.calls.calls.push(call);
        Some(())
    }

    /// A method with the name of a library's may be the user's, if the receiver's type is not known.
    fn note_getter(&mut self, receiver: &Expr, node: Node) -> Option<()> {
        (*self.types.of(receiver).peeled() == Ty::Unknown && shapes::is_place(receiver))
            .then_some(())?;
        let at = self.tables.expressions.get(receiver.id())?.nodes.start;
        let (operands, mut stores) = (vec![(at, self.repeatable(receiver))], Vec::new());
        self.find_stores(receiver, Some(at), &mut stores);
        let getter = Call {
            node,
            later: node,
            operands,
            stores,
            acts: false,
            is_users: false,
            is_operator: false,
            is_method: true,
        };
        self.obligations.calls.getters.push(getter);
        Some(())
    }

    fn note_part(&mut self, place: &Expr, node: Node) -> Option<()> {
        let part = match place {
            Expr::Field(field) => {
                let base = self.tables.expressions.get(field.base.id())?.nodes.start;
                let mut part = self.obligations.calls.parts.get(&base)?.clone();
                part.fields.push(field.member.clone());
                part
            }
            _ => Part { parameter: self.local(place)?, fields: Vec::new() },
        };
        let variable = &self.variables[part.parameter];
        (variable.origin == Origin::Parameter && !variable.is_numeric).then_some(())?;
        self.obligations.calls.parts.insert(node, part);
        Some(())
    }

    /// Whether an operand is a variable that nothing shows to be a number.
    fn may_overload(&self, operand: &Expr) -> bool {
        let named = unborrowed(operand);
        self.local(named).map(|id| &self.variables[id]).is_some_and(|variable| {
            let is_computed =
                variable.computed_by.iter().any(|it| self.obligations.numbers.contains(it));
            !(variable.is_numeric || variable.holds_floats || variable.discrete || is_computed)
        })
    }

    /// A store may go through a guard or a pointer.
    fn note_store(&mut self, place: &Expr, node: Node) -> Option<()> {
        shapes::projected(place)?;
        let mut stores = Vec::new();
        self.find_stores(shapes::root(place), None, &mut stores);
        self.note_opaque(node, stores);
        Some(())
    }

    /// A macro may do anything with the variables that it names.
    pub(super) fn note_mentions(&mut self, node: Node, variables: &[VariableId], span: Span) {
        let store = |&variable: &VariableId| {
            let name = &self.variables[variable].ident;
            Store {
                place: parse_quote!(#name),
                span,
                variable,
                is_strict: false,
                field: None,
                operand: None,
            }
        };
        self.note_opaque(node, variables.iter().map(store).collect());
    }

    fn note_opaque(&mut self, node: Node, stores: Vec<Store>) {
        self.obligations.handled.extend(stores.iter().map(|store| store.variable));
        let call = Call {
            node,
            later: node,
            operands: Vec::new(),
            stores,
            acts: false,
            is_users: false,
            is_operator: false,
            is_method: false,
        };
        self.obligations.calls.calls.push(call);
    }

    fn note_recall(&mut self, call: &ExprCall, node: Node) -> Option<()> {
        let path = call.func.item()?;
        let name = last_name(&path.path)?;
        let is_associated = path.is_associated();
        let is_generic = paths::owner(&path.path).is_some_and(|it| self.generics.contains(it));
        (!is_associated || !is_generic && !Name::of(name).is(Fact::Maker)).then_some(())?;
        let (function, in_closure) = ((!is_associated).then(|| path.clone()), self.in_closure());
        self.obligations.calls.recalls.push(Recall {
            node,
            span: name.span(),
            function,
            in_closure,
        });
        Some(())
    }

    /// In an `unsafe` block, a name in capitals may be a `static mut`.
    pub(super) fn note_static(&mut self, node: Node, span: Span) {
        let in_closure = self.in_closure();
        self.obligations.calls.recalls.push(Recall { node, span, function: None, in_closure });
    }

    fn note_reader(&mut self, operand: &Expr, call: Node) -> Option<()> {
        let at = self.tables.expressions.get(operand.id())?.nodes.start;
        self.obligations.readers.push((call, at));
        Some(())
    }

    /// The place that `operand` is or borrows, if it can be written again for the sake of its type.
    fn repeatable(&self, operand: &Expr) -> Option<Expr> {
        let place = match operand {
            Expr::Reference(borrow) => return self.repeatable(&borrow.expr),
            place => place,
        };
        self.variable_at(shapes::root(place)).filter(|_| !may_have_effect(place))?;
        let is_reference = self.tables.expressions.get(place.id())?.flow.form.is_reference();
        let is_mutable = self.tables.expressions.get(place.id())?.flow.form.is_mutable();
        // A view of an array counts as a reference too, and has no `*`.
        Some(match is_reference && is_mutable && self.types.sort(place).is_none() {
            true => parse_quote!(*#place),
            false => place.clone(),
        })
    }

    fn find_stores(&self, operand: &Expr, whole: Option<Node>, stores: &mut Vec<Store>) {
        let mut each = |parts: &mut dyn Iterator<Item = &Expr>, whole| {
            parts.for_each(|part| self.find_stores(part, whole, stores));
        };
        match operand {
            Expr::Reference(borrow) => each(&mut [&*borrow.expr].into_iter(), whole),
            Expr::Tuple(tuple) => each(&mut tuple.elems.iter(), whole),
            Expr::Array(array) => each(&mut array.elems.iter(), whole),
            Expr::Cast(cast) => each(&mut [&*cast.expr].into_iter(), whole),
            Expr::Try(attempt) => each(&mut [&*attempt.expr].into_iter(), whole),
            Expr::Struct(literal) => each(&mut literal.fields.iter().map(|it| &it.expr), whole),
            Expr::Call(call) => {
                let keeps = |path: &ExprPath| {
                    paths::is_constructor(&path.path) || paths::name(&path.path) == Name::clone
                };
                let keeps = call.func.item().is_some_and(keeps);
                each(&mut call.args.iter(), whole.filter(|_| keeps));
            }
            // A cell's `get` gives a copy, whose own type says whether it can keep anything.
            Expr::MethodCall(call)
                if call.name == Name::get
                    && call.args.is_empty()
                    && self.repeatable(&call.receiver).is_some() =>
            {
                let first = stores.len();
                self.find_stores(&call.receiver, None, stores);
                stores[first..].iter_mut().for_each(|store| store.place = operand.clone());
            }
            Expr::MethodCall(call) => {
                let keeps = call.name.is(Fact::KeepsHandle);
                each(&mut [&*call.receiver].into_iter(), whole.filter(|_| keeps));
            }
            place => match (self.variable_at(shapes::root(place)), self.repeatable(place)) {
                (Some(variable), Some(repeated)) => {
                    let (span, is_strict) = (anchor(place), false);
                    // A closure captures only the fields that it names.
                    let is_free =
                        !self.in_closure() || self.variables[variable].is_shared_reference();
                    let field = first_field(place).filter(|_| is_free).cloned();
                    stores.push(Store {
                        place: repeated,
                        span,
                        variable,
                        is_strict,
                        field,
                        operand: whole,
                    });
                }
                _ => each(&mut shapes::projected(place).into_iter(), None),
            },
        }
    }
}

fn first_field(place: &Expr) -> Option<&Member> {
    let steps = std::iter::successors(Some(place), |it| shapes::projected(it));
    steps.filter_map(|it| if let Expr::Field(it) = it { Some(&it.member) } else { None }).last()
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
