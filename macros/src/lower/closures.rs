//! Closures that are not inlined: twin closures, and those that no derivative passes through.

use super::bindings::Binding;
use super::jumps::Target;
use super::places::STORED_BORROW;
use super::{Lowering, Value};
use crate::activity::{Facts, Form, VariableId};
use crate::hir::visit::{self, Visit};
use crate::hir::{Block, Expr, ExprClosure, ExprPath, Pat, shapes};
use crate::ir::*;
use crate::library::paths;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::types;
use crate::types::Ty;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use syn::{ReturnType, Type};

/// What the twin closures among a call's arguments leave for that call to place.
#[derive(Default)]
pub(super) struct Pending {
    /// A closure inside a block would be type-checked before the arguments that follow it.
    pub probes: Vec<Stmt>,
    /// What each has changed goes back to the variable that it captured.
    pub write_backs: Vec<(VariableId, Op)>,
    /// The adjoints of the generators among those, which the call itself has to take.
    pub lent: Vec<AdjointId>,
}

/// The first parameter that is a closure which `body` only calls, and on its own tape.
pub(super) fn only_called(facts: &Facts, body: &Block) -> Option<usize> {
    struct Escapes<'f> {
        facts: &'f Facts,
        found: HashSet<VariableId>,
    }
    impl Visit<'_> for Escapes<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Call(call) if self.facts.variable(&call.func).is_some() => {
                    call.args.iter().for_each(|argument| self.visit_expr(argument));
                }
                Expr::Closure(_) => self.found.extend(self.facts.captures(expr)),
                Expr::Path(_) => self.found.extend(self.facts.variable(expr)),
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut escapes = Escapes { facts, found: HashSet::new() };
    escapes.visit_block(body);
    let is_called =
        |id: &VariableId| facts.variables[*id].is_twin_closure && !escapes.found.contains(id);
    facts.parameters.iter().position(is_called)
}

impl Lowering<'_> {
    pub(super) fn closure(&mut self, expr: &Expr, closure: &ExprClosure) -> Value {
        if closure.is_twin() {
            return self.twin_closure(expr, closure);
        }
        if self.facts.contains_active(expr) {
            let message = "this closure on varied data; call it here, or give it directly to an \
                iterator or a `#[differentiable]` function";
            self.errors.refuse_at(closure.or1_token.span, message);
            return Value::constant(expr);
        }
        // Only guards are left to place, and none of this runs as a part of the current segment.
        let (outer, loops, scopes) =
            (self.current, std::mem::take(&mut self.loops), std::mem::take(&mut self.scopes));
        let first = SegmentId(self.tables.segments.len());
        let frame = self.tables.add(Frame { first, repeats: None });
        self.start_segment(frame, None, true);
        let checks =
            closure.inputs.iter().flat_map(|input| self.bind(input, Source::Constant)).collect();
        let body = self.expr(&closure.body).code;
        (self.current, self.loops, self.scopes) = (outer, loops, scopes);
        let ExprClosure { lifetimes, capture, inputs, output, .. } = closure;
        Value::constant(
            Code::block(checks, body).prefixed(quote!(#lifetimes #capture |#(#inputs),*| #output)),
        )
    }

    /// Its body is lowered as a function's, which has what it captures for more parameters.
    fn twin_closure(&mut self, expr: &Expr, closure: &ExprClosure) -> Value {
        let (span, nodes) = (closure.or1_token.span, self.facts.nodes(expr));
        let mut inner = Lowering::new(self.function, self.facts, Ty::Unknown);
        inner.is_guarded = false;
        let own_kind = self.tables.add(Witness);
        let own =
            self.adjoint(AdjointOrigin::Zero(Some(Pin::Witness(own_kind))), true, Ty::Unknown);
        let generator = closure.generator();
        let first_owned = self.generators.last().copied().filter(|_| generator.is_some());
        let is_owned =
            |id: VariableId| first_owned.is_some_and(|it| self.facts.variables[id].node > it);
        let mut state = Vec::new();
        for id in self.facts.captures(expr).filter(|&id| is_owned(id)) {
            if !state.contains(&id) {
                state.push(id);
            }
        }
        let mut probes = code!(span, rt => let _: #rt::Kind<#rt::Captures> = #own_kind;);
        let (mut captured, mut parts, mut write_backs) = (Vec::new(), Vec::new(), Vec::new());
        for id in self.facts.captures(expr) {
            let variable = &self.facts.variables[id];
            if inner.bindings.contains_key(&id)
                || !variable.active
                || !self.bindings.contains_key(&id)
            {
                continue;
            }
            let (source, name) = (self.source_of_variable(id), &variable.ident);
            let (kind, at) = (self.tables.add(Witness), captured.len());
            let is_borrow = variable.form.is_reference() && !variable.is_twin_closure;
            let data = if is_borrow { quote!(&*#name) } else { quote!(&#name) };
            probes.extend(code!(span, rt => #rt::probe(#data).bind(#kind);));

            let is_lent = !variable.is_written(&nodes)
                && !variable.form.is_mutable()
                && !variable.is_twin_closure
                && variable.ty.peeled().float().is_none();
            let key = Part::Captured { at, kind, is_lent }.at(span);
            if variable.is_written(&nodes)
                && (closure.capture.is_none() || variable.form.is_mutable())
                && (generator.is_none() || !state.contains(&id) && self.is_seen_later(id, &nodes))
            {
                match &source {
                    Source::Place(to) if !variable.is_rebound() => {
                        let from = Stored::Copy(Source::Place(own.into()).step(key.clone()));
                        write_backs.push((id, Op::Store { to: to.clone(), from, span }));
                    }
                    _ => self.errors.refuse_at(span, STORED_BORROW),
                }
            }
            let adjoint = match is_lent {
                // Only a reference is opened to its length.
                true if is_borrow || !matches!(variable.ty, Ty::Ref { .. }) => {
                    inner.adjoint(AdjointOrigin::Sink, false, variable.ty.clone())
                }
                true => inner.adjoint(AdjointOrigin::Sink, false, Ty::Unknown),
                false => inner.adjoint(AdjointOrigin::Seed, false, Ty::Unknown),
            };
            inner.bindings.insert(id, Binding::Fixed(Source::Place(adjoint.into())));
            captured.push(Capture { kind, adjoint, reference: is_borrow.then(|| name.clone()) });
            parts.push((key, source));
        }
        let (mut inputs, mut sinks, mut prologue) = (Vec::new(), Vec::new(), TokenStream::new());
        for input in &closure.inputs {
            let (name, ty) = match input {
                Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
                name => (name, quote!(_)),
            };
            let sink = inner.adjoint(AdjointOrigin::Sink, false, Ty::Unknown);
            for id in self.variables_of(name) {
                inner.bindings.insert(id, Binding::Fixed(Source::Place(sink.into())));
                prologue.extend(inner.checks_of(id));
            }
            if let Pat::Type(typed) = input
                && types::seems_discrete(&typed.ty)
            {
                let through = matches!(*typed.ty, Type::Reference(_)).then(|| quote!(*));
                prologue.extend(holds_no_floats(quote!(&#through #name), typed.colon_token.span));
            }
            inputs.push((name.to_token_stream(), ty));
            sinks.push(Some(sink));
        }
        let target = Target::Value(inner.result.into());
        let code = inner.scoped_body(nodes.start, target, statements![prologue], span, |inner| {
            inner.expr(&closure.body)
        });
        let body = inner.finish(Vec::new(), code, sinks, None, &mut self.errors, &mut self.tangled);
        self.needs_twin_closure |= body.needs_twin_closure;
        let output = match &closure.output {
            ReturnType::Type(_, ty) => ty.to_token_stream(),
            ReturnType::Default => quote!(_),
        };
        let is_constant = parts.is_empty();
        let (moves, is_argument) = (closure.capture.is_some(), false);
        let state = generator
            .map(|_| state.iter().map(|&id| self.facts.variables[id].ident.clone()).collect());
        let closure = Closure {
            moves,
            inputs,
            output,
            captured,
            body,
            is_argument,
            is_block: false,
            state,
            span,
        };
        let mut code = Code::Closure(self.tables.add(closure));
        self.push(Op::Store { to: own.into(), from: Stored::Parts(parts), span });
        let probes = statements![code!(span => if false { loop {} #probes })];
        if let Some(generator) = generator {
            code = self.generator(generator, code, own, write_backs, span).preceded(probes);
            return Value { code, source: Source::Place(own.into()) };
        }
        match &mut self.pending {
            Some(pending) => {
                pending.probes.extend(probes);
                pending.write_backs.extend(write_backs);
            }
            None => code = code.preceded(probes),
        }
        Value {
            code,
            source: if is_constant { Source::Constant } else { Source::Place(own.into()) },
        }
    }

    /// Whether `place` lies in a variable that the closure at hand captures, and that is used later or
    /// `is_lent`.
    /// The closure would take it by value if any code moved it, even code that cannot run.
    pub(super) fn outlives_closure(&self, place: &Expr, is_lent: bool) -> bool {
        let variable = self.facts.variable(shapes::root(place)).map(|id| &self.facts.variables[id]);
        variable.zip(self.scopes.first()).is_some_and(|(variable, body)| {
            variable.node < body.node
                && (is_lent || variable.last_use >= self.facts.nodes(place).end)
        })
    }

    /// The variable that `expr` is or borrows, if that holds a twin closure.
    pub(super) fn twin_closure_named(&self, expr: &Expr) -> Option<VariableId> {
        match expr {
            Expr::Reference(borrow) => self.twin_closure_named(&borrow.expr),
            path => {
                self.facts.variable(path).filter(|&id| self.facts.variables[id].is_twin_closure)
            }
        }
    }

    pub(super) fn names_twin_closure(&self, expr: &Expr) -> bool {
        self.twin_closure_named(expr).is_some()
    }

    /// A parameter that is a twin closure, for code that expects it as it was written.
    pub(super) fn as_plain_closure(&self, path: &ExprPath, id: VariableId) -> Option<Code> {
        let at = self.facts.parameters.iter().position(|&parameter| parameter == id)?;
        let callable = self.function.parameters[at].role.callable()?;
        let span = paths::last_name(&path.path)?.span();
        let names: Vec<_> =
            (0..callable.inputs.len()).map(|at| names::numbered("given", at, span)).collect();
        let borrow = matches!(self.facts.variables[id].form, Form::Reference { mutable: false })
            .then(|| quote!(&));
        let call = self.value_alone(
            quote!(#path).into(),
            names.iter().map(|it| quote!(#it).into()).collect(),
            span,
        );
        Some(call.prefixed(code!(span => #borrow |#(#names),*|)).parenthesised())
    }

    /// Calls a twin closure and drops its pullback. No sweep will read its second derivatives.
    pub(super) fn value_alone(&self, closure: Code, arguments: Vec<Code>, span: Span) -> Code {
        let (tape, arguments) = (names::tape(), Code::Tuple(arguments));
        let recorder = code!(span, rt => #rt::recorder(#tape, &mut #rt::Back::default())).into();
        let call =
            |arguments| Code::Apply(Box::new(closure), vec![arguments, recorder], names::at(span));
        match self.function.modes {
            Modes::Second => {
                let paused =
                    arguments.after(statements![code!(span => #tape.pause_second_partials();)]);
                call(paused).after(statements![code!(span => #tape.resume_second_partials();)])
            }
            _ => call(arguments),
        }
    }
}
