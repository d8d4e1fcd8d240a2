//! Turns a body into the IR. Code that the analysis did not mark is copied as it was written.

mod bindings;
mod branches;
mod calls;
mod chains;
mod expressions;
mod jumps;
mod keys;
mod literals;
mod loops;
mod operators;
mod places;
mod pointers;
mod reads;
mod statements;

use crate::analysis::{Facts, Node, VariableId};
use crate::errors::Errors;
use crate::ir::{self, *};
use crate::names::{self, code};
use crate::syntax::{Function, Passing};
use bindings::Binding;
use jumps::{Scope, Target};
use keys::Remembered;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::ops::Range;

/// An expression's forward code, and where its derivative comes from.
struct Value {
    code: TokenStream,
    source: Source,
}

impl Value {
    fn constant(code: impl ToTokens) -> Self {
        Value { code: code.into_token_stream(), source: Source::Constant }
    }
}

/// A statement that passes the type which `bind` gives to the runtime's function `check`.
fn guard(bind: TokenStream, check: &str, span: Span) -> TokenStream {
    let (kind, check) = (names::local("kind", span), Ident::new(check, names::at(span)));
    code!(span, rt => { let #kind = #rt::kind(); #bind(#kind); #rt::#check(#kind); })
}

pub fn lower(function: &Function, facts: &mut Facts, errors: &mut Errors) -> Body {
    loop {
        let mut lowering = Lowering::new(function, facts);
        let (items, code, sinks) = lowering.function();
        let tangled = lowering.untangle_pointers();
        if tangled.is_empty() {
            let Lowering { tables, result, may_recurse, errors: found, .. } = lowering;
            errors.append(found);
            return Body { items, code, tables, result, sinks, may_recurse };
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
    /// The windows of each loop, by their sequence and index as written.
    windows: HashMap<(FrameId, String), SlotId>,
    scopes: Vec<Scope>,
    /// The loops around the current segment, outermost first.
    loops: Vec<(FrameId, Range<Node>)>,
    /// How many of the enclosing inner blocks declare items, which the reverse sweep cannot name.
    hidden_items: usize,
}

impl<'f> Lowering<'f> {
    fn new(function: &'f Function, facts: &'f Facts) -> Self {
        let mut tables = Tables::default();
        let result =
            tables.add(Adjoint { frame: FUNCTION, origin: AdjointOrigin::Seed, temporary: true });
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
            windows: HashMap::new(),
            scopes: Vec::new(),
            loops: Vec::new(),
            hidden_items: 0,
        };
        lowering.start_segment(FUNCTION, None, true);
        lowering
    }

    fn function(&mut self) -> (TokenStream, TokenStream, Vec<Option<AdjointId>>) {
        let mut prologue = TokenStream::new();
        let mut sinks = Vec::new();
        for (parameter, &id) in self.function.parameters.iter().zip(&self.facts.parameters) {
            // What is written to a `&mut` is an output, whether or not it came in as a constant.
            let receives = parameter.passing == Passing::Mutable
                && self.facts.variables[id].active
                && !parameter.abstract_type;
            let sink = (parameter.differentiable || receives)
                .then(|| self.adjoint(AdjointOrigin::Sink, false));
            match sink {
                Some(sink) => {
                    drop(self.bindings.insert(id, Binding::Fixed(Source::Place(sink.into()))))
                }
                None => drop(self.declare(id)),
            }
            prologue.extend(self.checks_of(id));
            sinks.push(sink);
        }

        let label = ir::label("function", 0);
        let target = Target::Value(self.result.into());
        self.scopes.push(Scope {
            node: self.facts.function,
            label: label.clone(),
            frame: FUNCTION,
            target,
        });
        let (items, value) = self.outermost_block();
        let span = self.function.ident.span();
        let body = self.deliver(&Target::Value(self.result.into()), value, span);
        (items, quote!(#label: { #prologue #body }), sinks)
    }

    fn hole(&mut self, hole: Hole) -> TokenStream {
        self.tables.add(hole).into_token_stream()
    }

    fn after(&mut self, value: TokenStream, then: TokenStream) -> TokenStream {
        self.hole(Hole::After { value, then })
    }

    fn before(&mut self, first: TokenStream, value: TokenStream) -> TokenStream {
        self.hole(Hole::Before { first, value })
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

    fn adjoint(&mut self, origin: AdjointOrigin, temporary: bool) -> AdjointId {
        self.tables.add(Adjoint { frame: self.frame(), origin, temporary })
    }

    /// An adjoint whose type the forward sweep must bind to the witness.
    fn witnessed_adjoint(&mut self, temporary: bool) -> (AdjointId, WitnessId) {
        let witness = self.tables.add(Witness::OfAdjoint);
        (self.adjoint(AdjointOrigin::Zero(Some(witness)), temporary), witness)
    }

    /// `value`, after which `statement` is given a probe of its type.
    fn observe(
        &mut self,
        value: TokenStream,
        span: Span,
        statement: impl FnOnce(WitnessId) -> TokenStream,
    ) -> TokenStream {
        let probe = self.tables.add(Witness::OfValue);
        self.after(code!(span, rt => #rt::observed(#probe, #value)), statement(probe))
    }

    fn start_segment(&mut self, frame: FrameId, parent: Option<SegmentId>, certain: bool) {
        let (children, ops, slots, closing) = Default::default();
        self.current =
            self.tables.add(Segment { frame, parent, children, certain, ops, slots, closing });
        if let Some(parent) = parent.filter(|&parent| self.tables[parent].frame == frame) {
            self.tables[parent].children.push(self.current);
        }
    }

    /// Goes on in a segment that runs only if `parent` did, and surely then if it `follows`.
    fn branch_from(&mut self, parent: SegmentId, follows: bool) {
        let Segment { frame, certain, .. } = self.tables[parent];
        self.start_segment(frame, Some(parent), certain && follows);
    }

    /// The statement that ends the current segment. It must run on every path out of it.
    fn seal(&mut self) -> TokenStream {
        self.hole(Hole::Seal(self.current))
    }

    /// Ends the current segment, and goes on in the next.
    fn cut(&mut self, follows: bool) -> TokenStream {
        let seal = self.seal();
        self.branch_from(self.current, follows);
        seal
    }
}
