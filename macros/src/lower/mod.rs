//! Turns a body into the IR. Code that the analysis did not mark is copied as it was written.

mod bindings;
mod branches;
mod calls;
mod chains;
mod closures;
mod collecting;
mod detached;
mod expressions;
mod floats;
mod generators;
mod hooks;
mod jumps;
mod keys;
mod leaks;
mod literals;
mod loops;
mod operators;
mod places;
mod pointers;
mod reads;

mod skipped;
mod statements;
#[cfg(test)]
mod tests;
mod twins;
mod views;

use crate::activity::{Facts, Node, VariableId};
use crate::errors::Errors;
use crate::hir::effects::has_return;
use crate::hir::{self, Block};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::roles::Role;
use crate::syntax::{Function, Passing};
use crate::types::Ty;
use bindings::Binding;
use jumps::{Scope, Target};
use keys::Remembered;
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// An expression's forward code, and where its derivative comes from.
struct Value {
    code: Code,
    source: Source,
}

impl Value {
    fn constant(code: impl Into<Code>) -> Self {
        Value { code: code.into(), source: Source::Constant }
    }
}

pub fn lower(
    function: &Function,
    tree: &hir::Body,
    facts: &mut Facts,
    errors: &mut Errors,
) -> Body {
    loop {
        let (mut found, mut tangled) = (Errors::default(), Vec::new());
        let body = Lowering::new(function, facts, facts.types.of_output()).function(
            &tree.block,
            &mut found,
            &mut tangled,
        );
        if tangled.is_empty() {
            errors.append(found);
            return body;
        }
        tangled.into_iter().for_each(|id| facts.variables[id].view = false);
        facts.variables.settle_views();
    }
}

struct Lowering<'f> {
    function: &'f Function,
    facts: &'f Facts,
    errors: Errors,
    tables: Tables,
    current: SegmentId,
    result: AdjointId,
    may_recurse: bool,
    bindings: HashMap<VariableId, Binding>,
    /// Integers that the reverse sweep can compute again.
    recipes: HashMap<VariableId, Key>,
    /// Slots that already hold a value, each with the segment and the position that made it.
    remembered: HashMap<Remembered, (Key, SegmentId, Node)>,

    /// For a slice, the variable that it is a range of.
    parents: HashMap<VariableId, VariableId>,
    /// The lenses of calls that may give a mutable view of a matrix.
    blocks: Vec<SlotId>,
    /// The windows and shapes that are saved for each loop, by the variable that they are of.
    windows: HashMap<(FrameId, Option<VariableId>), Vec<reads::Saved>>,
    /// The position of each parameter that is only read, by its adjoint.
    read_parameters: HashMap<AdjointId, usize>,
    scopes: Vec<Scope>,
    /// The scopes that a jump leaves.
    left: HashSet<Node>,
    /// The variables that [`Self::is_settled`] holds of.
    settled: HashSet<VariableId>,
    /// The loops around the current segment, outermost first.
    loops: Vec<(FrameId, Range<Node>)>,
    /// How many of the enclosing inner blocks declare items, which the reverse sweep cannot name.
    hidden_items: usize,
    /// Set while the arguments of a twin are lowered.
    pending: Option<closures::Pending>,
    /// The variables that hold the receivers of the methods whose arguments are being lowered.
    receivers: Vec<Option<VariableId>>,
    needs_twin_closure: bool,
    /// Where each enclosing block starts that has the state of a generator.
    generators: Vec<Node>,
    /// The local [`names::compiles`] is at hand. A closure would have to capture it.
    is_guarded: bool,
    /// Views that have to be lowered again, as values.
    tangled: Vec<VariableId>,
}

impl<'f> Lowering<'f> {
    fn new(function: &'f Function, facts: &'f Facts, ty: Ty) -> Self {
        let mut tables = Tables::default();
        let result = tables.add(Adjoint {
            frame: FUNCTION,
            origin: AdjointOrigin::Seed,
            temporary: true,
            ty,
        });
        tables.add(Frame { first: SegmentId(0), repeats: None });
        let mut lowering = Lowering {
            function,
            facts,
            errors: Errors::default(),
            tables,
            current: SegmentId(0),
            result,
            may_recurse: false,
            bindings: HashMap::new(),
            recipes: HashMap::new(),
            remembered: HashMap::new(),

            parents: HashMap::new(),
            blocks: Vec::new(),
            windows: HashMap::new(),
            read_parameters: HashMap::new(),
            scopes: Vec::new(),
            left: HashSet::new(),
            settled: facts.parameters.iter().copied().collect(),
            loops: Vec::new(),
            hidden_items: 0,
            pending: None,
            receivers: Vec::new(),
            needs_twin_closure: false,
            generators: Vec::new(),
            is_guarded: function.is_copied(),
            tangled: Vec::new(),
        };
        lowering.start_segment(FUNCTION, None, true);
        lowering
    }

    fn function(
        mut self,
        block: &Block,
        errors: &mut Errors,
        tangled: &mut Vec<VariableId>,
    ) -> Body {
        let mut prologue = statements![self.handover(&self.facts.handover.parts)];
        let (mut sinks, mut by_value) = (Vec::new(), Vec::new());
        for (parameter, &id) in self.function.parameters.iter().zip(&self.facts.parameters) {
            // What is written to a `&mut` is an output, whether or not it came in as a constant.
            let receives = parameter.passing == Passing::Mutable
                && self.facts.variables[id].active
                && !parameter.abstract_type;
            let ty = self.facts.variables[id].ty.clone();
            let sink = (parameter.varied || receives)
                .then(|| self.adjoint(AdjointOrigin::Sink, false, ty));
            let is_float = self.facts.variables[id].ty.float().is_some();
            let mut own = sink;
            match sink {
                // A float is summed in a variable, and not through the caller's reference.
                Some(sink) if is_float => {
                    own = None;
                    if let Some(Binding::Fixed(Source::Place(to))) = self.declare(id) {
                        own = self
                            .tables
                            .float_variable(&to)
                            .filter(|_| !self.facts.variables[id].declared_mut);
                        let from = Stored::Copy(Source::Place(sink.into()));
                        self.push(Op::Store { to, from, span: parameter.ident.span() });
                    }
                }
                Some(sink) => {
                    drop(self.bindings.insert(id, Binding::Fixed(Source::Place(sink.into()))))
                }
                None => drop(self.declare(id)),
            }
            let is_read =
                parameter.passing != Passing::Mutable && matches!(parameter.role, Role::Data);
            self.read_parameters.extend(own.filter(|_| is_read).map(|sink| (sink, sinks.len())));
            by_value.extend(
                sink.filter(|_| is_read && !is_float && parameter.passing == Passing::Value),
            );
            prologue.extend(statements![(!is_float).then(|| self.checks_of(id))]);
            prologue.extend(statements![self.check_of_move(id, block)]);
            sinks.push(sink);
        }

        let (target, lens) = match self.function.result {
            Role::Lent { optional, .. } => {
                let pointer = self.pointer();
                let lens = Place {
                    root: Root::Pointer(pointer, Key::new(Term::State(pointer), &[])),
                    steps: Vec::new(),
                };
                (
                    if optional { Target::Payload(pointer) } else { Target::Pointer(pointer) },
                    Some(lens),
                )
            }
            _ => (Target::Value(self.result.into()), None),
        };
        let (mut items, span) = (Vec::new(), self.function.ident.span());
        let of_rule = self.function.rule.is_some().then(|| self.stores_of_rule());
        // The ways out of a getter choose one reference, for which a caller can then be given a view.
        let is_getter = matches!(self.function.result, Role::Data)
            && matches!(&self.tables[self.result].ty, Ty::Ref { mutable: false, target } if target.float().is_none())
            && has_return(block);
        let (head, mut inner) = (self.current, target.clone());
        if is_getter {
            inner = Target::Pointer(self.pointer());
            prologue.push(self.cut(true));
        }
        let mut code =
            self.scoped_body(self.facts.function, inner.clone(), prologue, span, |this| {
                let value;
                (items, value) = this.outermost_block(block);
                value
            });
        if is_getter {
            self.branch_from(head, true);
            let chosen = self.collect(inner, code, span);
            code = self.deliver(&target, chosen, span);
        }
        items.extend(statements![of_rule]);
        let only_called = closures::only_called(self.facts, block);
        Body { only_called, by_value, ..self.finish(items, code, sinks, lens, errors, tangled) }
    }

    /// The body of a function or a closure, which `return` leaves.
    fn scoped_body(
        &mut self,
        node: Node,
        target: Target,
        prologue: Vec<Stmt>,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Value,
    ) -> Code {
        let label = crate::ir::label("function", 0);
        self.scopes.push(Scope {
            node,
            label: label.clone(),
            frame: FUNCTION,
            target: target.clone(),
        });
        let value = lower(self);
        let body = self.deliver(&target, value, span);
        let label = self.left.contains(&node).then_some(label);
        Code::Block { label, statements: prologue, value: Some(Box::new(body)) }
    }

    fn finish(
        mut self,
        items: Vec<Stmt>,
        code: Code,
        sinks: Vec<Option<AdjointId>>,
        lens: Option<Place>,
        errors: &mut Errors,
        tangled: &mut Vec<VariableId>,
    ) -> Body {
        tangled.extend(self.untangle_pointers());
        tangled.append(&mut self.tangled);
        if let Some(place) = lens.as_ref().filter(|_| tangled.is_empty()) {
            let lender = self.function.lender().and_then(|at| sinks[at]);
            if self.tables.roots(place).into_iter().any(|root| Some(root) != lender) {
                let message = "a returned `&mut` that may point into a parameter other than the first `&mut`; return an index instead";
                self.errors.refuse(&self.function.output, message);
                self.tables.pointers.iter_mut().for_each(|pointer| pointer.sites.fill(None));
            }
        }
        let Lowering { tables, result, may_recurse, needs_twin_closure, errors: found, .. } = self;
        errors.append(found);
        Body {
            kernel: None,
            items,
            code,
            tables,
            result,
            sinks,
            may_recurse,
            lens,
            returned: None,
            needs_twin_closure,
            only_called: None,
            by_value: Vec::new(),
            held: HashMap::new(),
        }
    }

    fn push(&mut self, op: Op) {
        self.tables[self.current].ops.push(op);
    }

    fn frame(&self) -> FrameId {
        self.tables[self.current].frame
    }

    fn slot_in(&mut self, segment: SegmentId, slot: SlotKind) -> SlotId {
        let id = self.tables.add(Slot { frame: self.tables[segment].frame, kind: slot });
        self.tables[segment].slots.push(id);
        id
    }

    fn slot(&mut self) -> SlotId {
        self.slot_in(self.current, SlotKind::Saved)
    }

    fn adjoint(&mut self, origin: AdjointOrigin, temporary: bool, ty: Ty) -> AdjointId {
        self.tables.add(Adjoint { frame: self.frame(), origin, temporary, ty })
    }

    /// An adjoint whose type the forward sweep must tie to that of its value, which is a `ty`.
    fn pinned_adjoint(&mut self, temporary: bool, ty: Ty) -> (AdjointId, Pin) {
        let pin = ty.float().map_or_else(|| Pin::Witness(self.tables.add(Witness)), Pin::Float);
        (self.adjoint(AdjointOrigin::Zero(Some(pin)), temporary, ty), pin)
    }

    /// `value`, with its type tied by `pin`.
    fn tied(&self, value: Code, pin: Pin, span: Span) -> Code {
        match pin {
            Pin::Witness(witness) => {
                self.observe(value, span, |probe| code!(span => #probe.bind(#witness);))
            }
            Pin::Float(float) => value.exactly(float, span),
        }
    }

    /// `value`, after which `statement` is given a probe of its type.
    fn observe(
        &self,
        value: Code,
        span: Span,
        statement: impl FnOnce(&Ident) -> TokenStream,
    ) -> Code {
        let probe = names::local("probe", span);
        let statement = statement(&probe);
        Code::runtime(
            code!(span => observed),
            vec![value, code!(span => |mut #probe| { #statement }).into()],
            span,
        )
    }

    /// It `follows` if it runs whenever its parent has, or is the first of its frame.
    fn start_segment(&mut self, frame: FrameId, parent: Option<SegmentId>, follows: bool) {
        let (children, train, ops, slots, closing, rivals) = Default::default();
        let beside = parent.filter(|&parent| self.tables[parent].frame == frame);
        let certain = follows && beside.is_none_or(|parent| self.tables[parent].certain);
        let own = SegmentId(self.tables.segments.len());
        let head = beside.filter(|_| follows).map_or(own, |parent| self.tables[parent].head);
        self.current = self.tables.add(Segment {
            frame,
            parent,
            children,
            certain,
            head,
            train,
            ops,
            slots,
            closing,
            returns: false,
            rivals,
        });
        self.tables[head].train.push(own);
        if let Some(parent) = beside {
            self.tables[parent].children.push(own);
        }
    }

    /// Goes on in a segment that runs only if `parent` did, and surely then if it `follows`.
    fn branch_from(&mut self, parent: SegmentId, follows: bool) {
        self.start_segment(self.tables[parent].frame, Some(parent), follows);
    }

    /// The statement that ends the current segment. It must run on every path out of it.
    fn seal(&self) -> Stmt {
        Stmt::Seal(self.current)
    }

    /// Ends the current segment, and goes on in the next.
    fn cut(&mut self, follows: bool) -> Stmt {
        let seal = self.seal();
        self.branch_from(self.current, follows);
        seal
    }
}
