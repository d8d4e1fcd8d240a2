//! Values whose type is known to be one float. Each is pinned, so that rustc checks that.

use super::bindings::Binding;
use super::keys::Purpose;
use super::{Lowering, Value};
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, Pat, PatIdent};
use crate::ir::*;
use crate::library::Name;
use crate::library::operators::Arithmetic::{self, Add, Div, Mul, Neg, Sub};
use crate::library::operators::{Operator, operator};
use crate::names::code;
use crate::types::{Float, Ty};
use syn::{Ident, Lit, UnOp};

impl Lowering<'_> {
    /// The float that each of `operands` is, or is a shared reference to.
    fn common_float(&self, operands: &[&Expr]) -> Option<Float> {
        let mut floats = operands.iter().map(|operand| self.facts.types.of(operand).operand());
        let first = floats.next()??;
        floats.all(|other| other == Some(first)).then_some(first)
    }

    /// The operator as plain arithmetic, if its operands allow that.
    pub(super) fn float_operator(&self, rule: Arithmetic, operands: &[&Expr]) -> Option<Float> {
        matches!(rule, Add | Sub | Mul | Div | Neg).then_some(())?;
        self.common_float(operands)
    }

    /// The float whose method `name` is called on these operands, the receiver first.
    pub(super) fn float_owner(&self, name: &Ident, operands: &[&Expr]) -> Option<Float> {
        Name::of(name).is_float_method().then_some(())?;
        self.common_float(if Name::of(name) == Name::powi { operands.get(..1)? } else { operands })
    }

    /// `value` is that of `operand`, and becomes an expression of the type `float`.
    pub(super) fn pinned(&self, operand: &Expr, value: Value, float: Float) -> Value {
        let span = anchor(operand);
        let code = match self.facts.types.of(operand) {
            Ty::Ref { .. } => {
                Code::runtime(code!(span => Referent::<#float>::referent), vec![value.code], span)
            }
            _ if self.is_pinned(operand) || self.is_declared(operand, &value) => return value,
            _ => value.code.exactly(float, span),
        };
        Value { code, source: value.source }
    }

    /// Whether `value`, which is that of `expr`, has a temporary adjoint of a float's type.
    fn is_declared(&self, expr: &Expr, value: &Value) -> bool {
        let Source::Place(place) = &value.source else { return false };
        !shapes::is_place(expr)
            && self.tables.float_variable(place).is_some_and(|it| self.tables[it].temporary)
    }

    /// Whether rustc already has to agree that `expr` is the float which it was inferred to be.
    fn is_pinned(&self, expr: &Expr) -> bool {
        let is_plain = |rule, operands: &[&Expr]| match self.facts.is_active(expr) {
            true => self.float_operator(rule, operands).is_some(),
            false => operands.iter().all(|operand| self.is_pinned(operand)),
        };
        match expr {
            Expr::Lit(_) | Expr::Cast(_) => true,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => is_plain(Neg, &[&unary.expr]),
            Expr::Binary(binary) if let Operator::Arithmetic(rule) = operator(&binary.op) => {
                is_plain(rule, &[&binary.left, &binary.right])
            }
            _ => self.facts.variable(expr).is_some_and(|id| {
                let is_declared = |place| self.tables.float_variable(place).is_some();
                self.facts.types.of(expr).float().is_some()
                    && (self.facts.parameters.contains(&id)
                        || matches!(self.bindings.get(&id), Some(Binding::Fixed(Source::Place(own)))
                            if is_declared(own) && !self.facts.variables[id].view))
            }),
        }
    }

    /// Whether `let pattern = init` gives a float variable a value that is pinned already.
    pub(super) fn is_pinned_by(&self, pattern: &Pat, init: &Expr, value: &Value) -> bool {
        let name = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        let Pat::Ident(binding @ PatIdent { by_ref: None, subpat: None, .. }) = name else {
            return false;
        };
        let Some(variable) = self.facts.binding(binding).map(|id| &self.facts.variables[id]) else {
            return false;
        };
        variable.ty.float().is_some()
            && !(variable.view || variable.doubtful)
            && variable.ty == self.facts.types.of(init)
            && (self.is_declared(init, value)
                || matches!(init, Expr::Path(_)) && self.is_pinned(init))
    }

    /// `1.0 - t`, or `-t`, from a `t` that other operations may want too.
    pub(super) fn recomputed_float(&mut self, expr: &Expr, notes: &mut Vec<Stmt>) -> Option<Key> {
        let (rule, operands) = match expr {
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => (Neg, vec![&*it.expr]),
            Expr::Binary(it)
                if let Operator::Arithmetic(rule @ (Add | Sub | Mul)) = operator(&it.op) =>
            {
                (rule, vec![&*it.left, &*it.right])
            }
            _ => return None,
        };
        let mut variables = operands.iter().filter(|it| !is_ordinary(it));
        let (Some(&name), None) = (variables.next(), variables.next()) else { return None };
        let variable = &self.facts.variables[self.facts.variable(name)?];
        let float = variable.ty.float().filter(|_| !variable.declared_mut && !variable.deferred)?;
        let saved = self.recall(name, Purpose::Operand).or_else(|| {
            let slot = self.remember(name, Purpose::Operand, SlotKind::Saved)?;
            notes.push(Stmt::Save(slot, self.kept(name, Purpose::Operand)));
            Some(Key::of(slot))
        })?;
        // The type of a slot may not be inferred yet, which an operator would need.
        let saved = Key::new(Term::Exactly(float), &[&saved]);
        let keys = operands
            .iter()
            .map(|it| if is_ordinary(it) { Key::literal(it) } else { saved.clone() });
        let keys = Vec::from_iter(keys);
        Some(Key::new(Term::Arithmetic(rule), &Vec::from_iter(&keys)).of_kind(KeyKind::Float))
    }

    /// False for arithmetic on variables and their parts.
    pub(super) fn may_have_temporaries(&self, expr: &Expr) -> bool {
        let is_number =
            |it: &Expr| matches!(self.facts.types.of(it), Ty::Float(_) | Ty::Usize | Ty::Int);
        expr.any(|part| match part {
            Expr::Lit(_) | Expr::Path(_) | Expr::Cast(_) => false,
            Expr::Unary(_) | Expr::Binary(_) => !is_number(part),
            Expr::MethodCall(call) => !is_number(&call.receiver) || !is_number(part),
            Expr::Index(_) | Expr::Field(_) => self.facts.variable(shapes::root(part)).is_none(),
            _ => true,
        })
    }

    /// Whether the adjoint of `place` surely has room for a float. A skipped field has none.
    pub(super) fn has_room(&self, place: &Value) -> bool {
        matches!(&place.source, Source::Place(place) if self.tables.is_numeric(place))
    }
}

/// Whether `expr` is a float literal that is neither zero nor infinite, at any width.
pub(super) fn is_ordinary(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_ordinary(&unary.expr),
        Expr::Lit(literal) if let Lit::Float(number) = &literal.lit => {
            number.base10_parse::<f32>().is_ok_and(f32::is_normal)
        }
        _ => false,
    }
}
