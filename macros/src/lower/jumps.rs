//! `break`, `continue`, `return` and `?`, and the values that branches and jumps deliver.

use super::{Lowering, Value};
use crate::activity::{Form, Guard, Node};
use crate::hir::shapes::anchor;
use crate::hir::{Block, Expr};
use crate::ir::*;
use crate::names::{self, code};
use crate::types::Ty;
use proc_macro2::Span;
use quote::quote;
use syn::Lifetime;

/// Something that a jump can leave.
#[derive(Clone)]
pub(super) struct Scope {
    pub node: Node,
    pub label: Lifetime,
    /// The frame of the code just inside it.
    pub frame: FrameId,
    pub target: Target,
}

/// Where each way out of an expression puts the derivative of its value.
#[derive(Clone)]
pub(super) enum Target {
    Nowhere,
    Value(Place),
    Pointer(PointerId),
    /// For what an `Option` holds.
    Payload(PointerId),
    Tuple(Vec<Target>),
}

impl Lowering<'_> {
    pub(super) fn target(&mut self, expr: &Expr) -> Target {
        if self.facts.is_active(expr) {
            self.target_of(self.facts.form(expr), self.facts.types.of(expr))
        } else {
            Target::Nowhere
        }
    }

    fn target_of(&mut self, form: &Form, ty: Ty) -> Target {
        match form {
            Form::Never | Form::Borrowing => Target::Nowhere,
            Form::Reference { .. } => Target::Pointer(self.pointer()),
            Form::Tuple(parts) => Target::Tuple(
                parts.iter().map(|part| self.target_of(&part.form, Ty::Unknown)).collect(),
            ),
            _ => Target::Value(self.pinned_adjoint(true, ty).0.into()),
        }
    }

    fn send(&mut self, target: &Target, source: Source, span: Span) -> Vec<Stmt> {
        match (target, source) {
            (Target::Value(to), source) if !source.is_constant() => {
                self.push(Op::Store { to: to.clone(), from: Stored::Copy(source), span });
                Vec::new()
            }
            (Target::Pointer(pointer), source) => self.point(*pointer, source, span),
            (Target::Payload(pointer), source) => self.point(*pointer, source.payload(span), span),
            (Target::Tuple(targets), source) => {
                let part = |(at, target): (usize, &Target)| {
                    let part = match &source {
                        Source::Tuple(parts) => parts.get(at).cloned().unwrap_or_default(),
                        whole => whole.step(Part::field(None, &at.into())),
                    };
                    self.send(target, part, span)
                };
                targets.iter().enumerate().flat_map(part).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The code of a value that goes to `target` and ends the current segment.
    pub(super) fn deliver(&mut self, target: &Target, value: Value, span: Span) -> Code {
        let (sent, seal) = (self.send(target, value.source, span), self.seal());
        value.code.after(statements![sent, seal])
    }

    /// The value of an expression whose ways out all delivered to `target`.
    pub(super) fn collect(&mut self, target: Target, code: Code, span: Span) -> Value {
        let code = match &target {
            Target::Value(Place { root: Root::Adjoint(adjoint), .. }) => {
                match self.tables[*adjoint].origin {
                    AdjointOrigin::Zero(Some(pin)) => self.tied(code, pin, span),
                    _ => code,
                }
            }
            _ => code.parenthesised(),
        };
        Value { code, source: self.source_of(target) }
    }

    fn source_of(&mut self, target: Target) -> Source {
        match target {
            Target::Nowhere => Source::Constant,
            Target::Value(place) => Source::Place(place),
            Target::Pointer(pointer) | Target::Payload(pointer) => self.follow(pointer),
            Target::Tuple(parts) => {
                Source::Tuple(parts.into_iter().map(|part| self.source_of(part)).collect())
            }
        }
    }

    pub(super) fn labelled_block(&mut self, expr: &Expr, block: &Block) -> Value {
        let (target, head) = (self.target(expr), self.current);
        let label = label("block", self.current.0);
        let seal = self.cut(true);
        let node = self.facts.nodes(expr).start;
        self.scopes.push(Scope {
            node,
            label: label.clone(),
            frame: self.frame(),
            target: target.clone(),
        });
        let value = self.block(block);
        let body = self.deliver(&target, value, anchor(expr));
        self.scopes.pop();
        self.branch_from(head, !self.facts.escapes(expr));
        let label = self.left.contains(&node).then_some(label);
        self.collect(
            target,
            Code::Block { label, statements: vec![seal], value: Some(Box::new(body)) },
            anchor(expr),
        )
    }

    /// `None` inside a closure, whose jumps stay as they are.
    fn scope_of(&self, jump: &Expr) -> Option<Scope> {
        let node = self.facts.jump(jump)?;
        self.scopes.iter().rfind(|scope| scope.node == node).cloned()
    }

    /// The statements that record every frame that a jump to `scope` cuts short.
    pub(super) fn unwind(&mut self, scope: &Scope) -> Vec<Stmt> {
        self.left.insert(scope.node);
        let (last, is_body) =
            (self.current, self.scopes.first().is_some_and(|it| it.node == scope.node));
        self.tables[last].returns = is_body;
        let mut statements = vec![self.cut(false)];
        let inner: Vec<FrameId> = self
            .loops
            .iter()
            .rev()
            .map(|&(frame, _)| frame)
            .take_while(|&frame| frame != scope.frame)
            .collect();
        for frame in inner {
            statements.extend([Stmt::EndTurn(frame), Stmt::EndLoop(frame)]);
        }
        if scope.label == scope.frame.label() {
            statements.push(Stmt::EndTurn(scope.frame));
        }
        statements
    }

    /// `break` or `return`.
    pub(super) fn leave(&mut self, jump: &Expr, value: Option<&Expr>) -> Value {
        let Some(scope) = self.scope_of(jump) else {
            let value = value.map(|value| self.expr(value).code);
            return Value::constant(value.unwrap_or_default().prefixed(quote!(return)));
        };
        let label = &scope.label;
        let Some(value) = value else {
            let unwind = self.unwind(&scope);
            return Value::constant(Code::block(unwind, quote!(break #label).into()));
        };
        let span = anchor(value);
        let Value { code, source } = if matches!(scope.target, Target::Value(_)) {
            self.owned(value)
        } else {
            self.expr(value)
        };
        let (sent, unwind) = (self.send(&scope.target, source, span), self.unwind(&scope));
        Value::constant(
            code.after(statements![sent, unwind]).parenthesised().prefixed(quote!(break #label)),
        )
    }

    pub(super) fn next_turn(&mut self, jump: &Expr) -> Value {
        let Some(scope) = self.scope_of(jump) else { return Value::constant(jump) };
        let (unwind, label) = (self.unwind(&scope), &scope.label);
        Value::constant(Code::block(unwind, quote!(continue #label).into()))
    }

    pub(super) fn attempt(&mut self, jump: &Expr, operand: &Expr) -> Value {
        let (Value { code, source }, span) = (self.expr(operand), anchor(jump));
        let Some(scope) = self.scope_of(jump) else {
            return Value::constant(code.suffixed(quote!(?)));
        };
        let (head, seal) = (self.current, self.seal());
        self.branch_from(head, false);
        if let Source::Place(from) = source.wrapper()
            && !self.facts.lends(operand)
        {
            self.push(Op::Rethrow { from, span });
        }
        let value = names::local("value", span);
        let bind = code!(span, rt => #rt::probe(#rt::Residual::error(&#value)).bind);
        let doubtful = self.facts.guards(operand).contains(&Guard::ConstantResidual);
        let check = doubtful.then(|| guard(bind, "constant_error", span));
        let (unwind, unreachable, label) = (self.unwind(&scope), self.seal(), &scope.label);
        self.branch_from(head, false);
        let rt = names::runtime(span);
        let leave = code!(span => break #label (#rt::FromResidual::from_residual(#value)););
        let failure = Code::Block {
            label: None,
            statements: statements![check, seal.clone(), unwind, leave, unreachable],
            value: None,
        };
        let arms = vec![
            Arm {
                pattern: code!(span => #rt::Continue(#value)),
                guard: None,
                body: Code::block(vec![seal], quote!(#value).into()),
            },
            Arm { pattern: code!(span => #rt::Break(#value)), guard: None, body: failure },
        ];
        let tried = Code::runtime(code!(span => Try::branch), vec![code], span);
        let code = Code::Match(Box::new(tried), arms, names::at(span)).parenthesised();
        Value {
            code,
            source: if self.facts.is_active(jump) {
                source.payload(span)
            } else {
                Source::Constant
            },
        }
    }
}
