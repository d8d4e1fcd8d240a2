//! Chooses how each kind of expression is lowered.

use super::{Lowering, Value};
use crate::activity::Guard;
use crate::hir::shapes::anchor;
use crate::hir::{
    Expr, ExprBinary, ExprBreak, ExprCast, ExprField, ExprReference, ExprReturn, ExprUnary,
};
use crate::ir::*;
use crate::library::operators::{Arithmetic, Operator, operator};
use crate::names::code;
use crate::syntax::types;
use crate::types::Ty;
use quote::{ToTokens, quote};
use syn::{Member, Type, UnOp};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        if !self.facts.needs_lowering(expr) {
            return Value::constant(expr);
        }
        let mut value = self.dispatch(expr);
        if expr.is_parenthesised() {
            value.code = value.code.parenthesised();
        }
        let span = anchor(expr);
        if let Some(leak) = self.facts.leak(expr) {
            let check = self.leak(expr, leak);
            value.code = value.code.after(statements![check]);
        }
        for &kind in self.facts.guards(expr) {
            let scalar = match (kind, self.facts.types.of(expr)) {
                (Guard::ReadOnly | Guard::ConstantResidual, _) => None,
                (_, Ty::Usize) => Some(code!(span => usize)),
                (_, Ty::Bool) => Some(code!(span => bool)),
                (Guard::NoBorrow | Guard::NoHiddenBorrow, Ty::Float(Some(float))) => {
                    Some(quote!(#float))
                }
                _ => None,
            };
            if let Some(scalar) = scalar {
                value.code = value.code.exactly(scalar, span);
                continue;
            }
            let (bind, check) = match kind {
                Guard::Discrete => (quote!(bind), "discrete"),
                Guard::Measured => (quote!(bind_floats), "measured"),
                Guard::NotFromText => (quote!(bind), "not_from_text"),
                Guard::ConstantError => (quote!(bind), "constant_error"),
                Guard::NoBorrow => (quote!(bind_pointee), "no_borrow"),
                Guard::NoHiddenBorrow => {
                    let check =
                        |probe: &_| code!(span, rt => #rt::no_hidden_write(&#probe.shared_kind()););
                    value.code = self.observe(value.code, span, check);
                    continue;
                }
                Guard::ConstantResidual => continue,
                Guard::ReadOnly => {
                    let place = Code::runtime(
                        code!(span => read_only),
                        vec![value.code.prefixed(code!(span => &))],
                        span,
                    );
                    value.code = place.prefixed(code!(span => **)).parenthesised();
                    continue;
                }
            };
            value.code =
                self.observe(value.code, span, |probe| guard(quote!(#probe.#bind), check, span));
        }
        value
    }

    fn dispatch(&mut self, expr: &Expr) -> Value {
        let active = self.facts.is_active(expr);
        match expr {
            Expr::Path(path) => {
                let variable = self.facts.variable(expr);
                let source = variable
                    .filter(|_| active)
                    .map(|id| self.source_of_variable(id))
                    .unwrap_or_default();
                let plain =
                    variable.filter(|_| !active).and_then(|id| self.as_plain_closure(path, id));
                Value { code: plain.unwrap_or_else(|| path.to_token_stream().into()), source }
            }
            Expr::Field(ExprField { base, member, .. }) => {
                let value = self.expr(base);
                let (code, source) = match (&value.source, member) {
                    (Source::Tuple(parts), Member::Unnamed(at)) => {
                        (value.code, parts.get(at.index as usize).cloned().unwrap_or_default())
                    }
                    _ => {
                        let Value { code, source } = self.placed(base, value);
                        (code, source.step(Part::field(None, member)))
                    }
                };
                Value { code: code.suffixed(quote!(.#member)), source }
            }
            Expr::Index(index) => self.index(index),
            Expr::Reference(ExprReference { and_token, mutability, expr: place, .. }) => {
                let Value { mut code, source } = self.place(place);
                // The type that a borrow will coerce to is only a hint for a call inside it, but the
                // function that puts a check around that call would demand it.
                let is_checked =
                    self.facts.leak(place).is_some() || !self.facts.guards(place).is_empty();
                if is_checked && matches!(**place, Expr::Call(_) | Expr::MethodCall(_)) {
                    code = Code::Tuple(vec![code]).suffixed(quote!(.0));
                }
                let lends = mutability.is_some() && !source.is_constant();
                let check = if lends { self.not_an_iterator(place) } else { quote!() };
                Value {
                    code: code
                        .prefixed(quote!(#and_token #mutability))
                        .preceded(statements![check]),
                    source,
                }
            }
            Expr::Unary(ExprUnary { op, expr: operand, .. }) => match op {
                UnOp::Neg(_) if active => {
                    self.operator(expr, Symbol::Unary(*op), Arithmetic::Neg, &[operand])
                }
                UnOp::Not(_) if active => {
                    self.operator(expr, Symbol::Unary(*op), Arithmetic::Not, &[operand])
                }
                _ => {
                    let Value { code, source } = self.place(operand);
                    Value {
                        code: code.prefixed(op),
                        source: if active { source } else { Source::Constant },
                    }
                }
            },
            Expr::Binary(ExprBinary { left, op, right, .. }) => match operator(op) {
                Operator::Arithmetic(rule) if active => {
                    self.operator(expr, Symbol::Binary(*op), rule, &[left, right])
                }
                Operator::Assigning(rule) if active => {
                    self.operator(expr, Symbol::Assigning(*op), rule, &[left, right])
                }
                Operator::ShortCircuit => self.short_circuit(left, op, right),
                Operator::Assigning(_) => {
                    let (right, left) = (self.expr(right).code, self.expr(left).code);
                    Value::constant(left.infix(op, right))
                }
                _ => {
                    let (left, right) = (self.expr(left).code, self.expr(right).code);
                    Value::constant(left.infix(op, right))
                }
            },
            Expr::Assign(assign) => self.assignment(expr, assign),
            Expr::Cast(ExprCast { expr: operand, as_token, ty, .. }) => {
                let Value { code, source } = self.place(operand);
                let code = code.suffixed(quote!(#as_token #ty));
                match (types::bare(ty), source) {
                    (Type::Reference(_), source) => Value { code, source },
                    (Type::Ptr(_), _) => Value::constant(code),
                    (_, Source::Place(place)) if active => self.temporary(
                        code,
                        Stored::Cast(place),
                        self.facts.types.of(expr),
                        anchor(expr),
                    ),
                    _ => Value::constant(code),
                }
            }
            Expr::Tuple(_)
            | Expr::Array(_)
            | Expr::Repeat(_)
            | Expr::Struct(_)
            | Expr::Range(_) => self.literal(expr),
            Expr::Call(call) => self.call(expr, call),
            Expr::MethodCall(call) => self.method_call(expr, call),
            Expr::Macro(call) => self.macro_call(expr, &call.mac, None),
            Expr::Block(block) => match block.label {
                Some(_) => self.labelled_block(expr, &block.block),
                None if super::generators::ends_in_generator(&block.block) => {
                    self.generators.push(self.facts.nodes(expr).start);
                    let value = self.block(&block.block);
                    self.generators.pop();
                    value
                }
                None => self.block(&block.block),
            },
            Expr::Unsafe(block) => {
                // A static may be mutable in here, so it is saved and not named again.
                self.hidden_items += 1;
                let Value { code, source } = self.block(&block.block);
                self.hidden_items -= 1;
                let keyword = block.unsafe_token;
                Value { code: code.prefixed(keyword), source }
            }
            Expr::If(branch) => self.branch(expr, branch),
            Expr::Match(choice) => self.choice(expr, choice),
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.repeat(expr),
            Expr::Break(ExprBreak { expr: value, .. })
            | Expr::Return(ExprReturn { expr: value, .. }) => self.leave(expr, value.as_deref()),
            Expr::Continue(_) => self.next_turn(expr),
            Expr::Try(attempt) => self.attempt(expr, &attempt.expr),
            Expr::Closure(closure) => self.closure(expr, closure),
            // The analysis has refused whatever else is active.
            _ => Value::constant(expr),
        }
    }
}
