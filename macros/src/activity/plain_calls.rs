//! Notes each call that may run as it was written, and where it could keep a value.

use super::Walker;
use super::flow::Access;
use super::graph::Node;
use super::leaks::{Part, Store};
use super::obligations::Solution;
use super::variables::{Origin, VariableId};
use crate::hir::effects::may_have_effect;
use crate::hir::macros::value_of;
use crate::hir::shapes::{self, anchor, unborrowed};
use crate::hir::{Expr, ExprCall, ExprPath};
use crate::library::arrays::Sort;
use crate::library::operators::{Operator, operator};
use crate::library::paths::{self, last_name};
use crate::library::{Fact, MacroKind, Method, Name};
use crate::names;
use crate::types::Ty;
use proc_macro2::Span;
use syn::{Ident, Member, parse_quote};

pub(super) struct Call {
    pub node: Node,
    /// Whatever starts here or later may run after it.
    pub later: Node,
    /// Each with the place that it is or borrows.
    pub operands: Vec<(Node, Option<Expr>)>,
    pub stores: Vec<Store>,
    /// It is there for its effect.
    pub acts: bool,
    pub is_users: bool,
    pub is_operator: bool,
    pub is_method: bool,
}

impl Call {
    pub(super) fn is_varied_beside(&self, operand: Option<Node>, solution: &Solution) -> bool {
        self.operands.iter().any(|&(at, _)| Some(at) != operand && solution.varied.has(at))
    }
}

pub(super) struct Recall {
    pub node: Node,
    pub span: Span,
    pub function: Option<ExprPath>,
    pub in_closure: bool,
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
                // What stands in for a loop does only what the loop does, which is noted too.
                let is_kernel = |it: &Ident| names::number_of(it, "kernel").is_some();
                let is_rule =
                    |it: &ExprPath| it.name.is(Fact::OfLanes) && paths::is_in_library(&it.path);
                (!path.is_some_and(|it| is_rule(it) || it.path.get_ident().is_some_and(is_kernel)))
                    .then_some(())?;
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
        // A view of an array or a matrix counts as a reference too, and has no `*`.
        Some(match is_reference && is_mutable && self.types.sort(place).is_none() {
            true => parse_quote!(*(#place).borrowed_or_viewing()),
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
                    // A static is checked at other calls too, where an index into it may be out of scope.
                    let is_global = self.variables[variable].origin == Origin::Global;
                    let has_locals = place.any(|it| it.variable().is_some());
                    let repeated = if is_global && has_locals {
                        shapes::root(place).clone()
                    } else {
                        repeated
                    };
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
