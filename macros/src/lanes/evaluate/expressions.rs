//! Expressions.

use super::items::Items;
use super::loops::returns;
use super::value::{Aggregate, Value};
use super::{DEEPEST, Evaluator, MOST_OF_FUNCTION, MOST_STEPS, Outcome};
use crate::hir::shapes::{anchor, is_place, plain_root};
use crate::hir::{self, Expr, ExprBinary, ExprStruct, Macro};
use crate::lanes::program::{Binary, Kind, Op, Statement};
use crate::lanes::shape::{Shape, Struct};
use crate::library::operators::{Arithmetic, Operator, operator};
use crate::library::{MacroKind, Name, paths};
use crate::types::Sequence;
use std::rc::Rc;
use syn::{BinOp, Member, UnOp};

fn binary(op: Arithmetic) -> Option<Binary> {
    Some(match op {
        Arithmetic::Add => Binary::Add,
        Arithmetic::Sub => Binary::Sub,
        Arithmetic::Mul => Binary::Mul,
        Arithmetic::Div => Binary::Div,
        Arithmetic::Rem => Binary::Rem,
        Arithmetic::BitAnd => Binary::And,
        Arithmetic::BitOr => Binary::Or,
        _ => return None,
    })
}

impl Evaluator<'_> {
    pub(super) fn deeper(
        &mut self,
        expr: &Expr,
        inner: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let outer = std::mem::replace(&mut self.span, anchor(expr));
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let most = if self.program.is_turn { MOST_STEPS } else { MOST_OF_FUNCTION };
        if self.steps + self.program.definitions.len() > most || self.depth > DEEPEST {
            return self.stop("it is too long, or recurses");
        }
        let value = inner(self)?;
        (self.span, self.depth) = (outer, self.depth - 1);
        Ok(value)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Outcome {
        let place = self.place(expr)?;
        if is_place(expr) { self.taken(&place) } else { Ok(place) }
    }

    pub(super) fn value_as(&mut self, expr: &Expr, written: Option<Shape>) -> Outcome {
        let outer = std::mem::replace(&mut self.expected, written);
        let value = self.value(expr);
        self.expected = outer;
        value
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        exprs.iter().map(|it| self.value(it)).collect()
    }

    /// The place that `expr` is, or else its value.
    pub(super) fn place(&mut self, expr: &Expr) -> Outcome {
        let outer = match expr {
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) => self.expected.clone(),
            _ => self.expected.take(),
        };
        let place = self.deeper(expr, |this| this.evaluated(expr));
        self.expected = outer;
        place
    }

    fn evaluated(&mut self, expr: &Expr) -> Outcome {
        match expr {
            Expr::Path(path) => self.path(expr, path),
            Expr::Lit(it) => self.literal(&it.lit),
            Expr::Field(it) => {
                let owner = self.place(&it.base)?;
                self.field(&owner, &it.member)
            }
            Expr::Index(it) => self.indexed(it),
            Expr::Unary(it) => self.unary(it),
            Expr::Reference(it) => {
                let place = self.place(&it.expr)?;
                let is_temporary = it.mutability.is_some() && !is_place(&it.expr);
                Ok(if is_temporary { self.own(&place, self.program.current)? } else { place }
                    .borrowed())
            }
            Expr::Binary(it) => self.operation(it),
            Expr::Assign(it) => {
                let (mut value, place) = (self.value(&it.right)?, self.place(&it.left)?);
                if let (Value::Generated(function, _), Some(_)) = (&value, plain_root(&it.left)) {
                    let shape = self.shape_like(&place);
                    value = self.shaped(Value::Generated(function.clone(), self.steps), &shape)?;
                }
                self.store(&place, &value).map(|()| Value::unit())
            }
            Expr::Cast(it) => {
                let value = self.value(&it.expr)?;
                self.cast(&value, &Shape::of(&it.ty, &self.frame.scope))
            }
            Expr::Tuple(it) => self.values(&it.elems).map(Value::tuple),
            Expr::Array(it) => {
                self.values(&it.elems).and_then(|it| self.listed(it, Sequence::Array))
            }
            Expr::Repeat(it) => self.repeated(&it.expr, &(*it.len).clone().into(), Sequence::Array),
            Expr::Struct(it) => self.struct_literal(it),
            Expr::Range(it) => self.range(it),
            Expr::Block(it) if it.label.is_none() => self.block(&it.block, false),
            Expr::If(it) => self.conditional(it),
            Expr::Match(it) => self.matched(it),
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) if !returns(expr) => {
                self.inner_loop(expr)
            }
            Expr::Closure(it) => self.closure(it),
            Expr::Call(it) => {
                let (function, arguments) = (self.place(&it.func)?, self.values(&it.args)?);
                self.call(&function, arguments)
            }
            Expr::MethodCall(it) => self.method(it),
            Expr::Macro(it) => self.macro_call(&it.mac),
            Expr::ForLoop(_)
            | Expr::While(_)
            | Expr::Loop(_)
            | Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Return(_)
            | Expr::Try(_) => self.stop("lanes do not support this jump"),
            _ => self.unsupported(),
        }
    }

    fn indexed(&mut self, index: &hir::ExprIndex) -> Outcome {
        let sequence = self.place(&index.expr)?;
        let sequence = self.sequence(&sequence)?;
        if let Expr::Range(range) = &*index.index {
            let [start, end] = self
                .bounds(range)?
                .map(|it| if let Some(Value::Int(id, _)) = it { Some(id) } else { None });
            return self.between(&sequence, start, end);
        }
        let at = self.value(&index.index)?;
        let (at, _) = self.int(&at)?;
        self.index(&sequence, at)
    }

    fn unary(&mut self, unary: &hir::ExprUnary) -> Outcome {
        let value = self.value(&unary.expr)?;
        match unary.op {
            UnOp::Deref(_) => self.pointee(&value),
            UnOp::Neg(_) if self.peeled(&value)?.as_struct().is_some() => {
                self.overloaded(Operator::Arithmetic(Arithmetic::Neg), vec![value])
            }
            UnOp::Neg(_) => self.negated(&value),
            _ => self.bool(&value).map(|id| Value::Bool(self.program.negate(id))),
        }
    }

    fn operation(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Outcome {
        let kind = operator(op);
        if let Operator::Assigning(arithmetic) = kind {
            return self.update(left, arithmetic, right).map(|()| Value::unit());
        }
        let a = self.value(left)?;
        if kind == Operator::ShortCircuit {
            let (a, goes_on_if) = (self.bool(&a)?, matches!(op, BinOp::And(_)));
            return self.either(a, |this, holds| match holds == goes_on_if {
                true => this.value(right).and_then(|b| this.bool(&b)).map(Value::Bool),
                false => Ok(Value::Bool(this.program.define(Op::Bool(holds), Kind::Bool))),
            });
        }
        let b = self.value(right)?;
        if self.peeled(&a)?.as_struct().is_some() || self.peeled(&b)?.as_struct().is_some() {
            return self.overloaded(kind, vec![a, b]);
        }
        match (kind, op) {
            (Operator::Arithmetic(it), _) if let Some(op) = binary(it) => {
                self.arithmetic(op, &a, &b)
            }
            (_, BinOp::Lt(_)) => self.arithmetic(Binary::Less, &a, &b),
            (_, BinOp::Le(_)) => self.arithmetic(Binary::AtMost, &a, &b),
            (_, BinOp::Gt(_)) => self.arithmetic(Binary::Less, &b, &a),
            (_, BinOp::Ge(_)) => self.arithmetic(Binary::AtMost, &b, &a),
            (_, BinOp::Eq(_)) => self.arithmetic(Binary::Equal, &a, &b),
            (_, BinOp::Ne(_)) => {
                let are_equal = self.arithmetic(Binary::Equal, &a, &b)?;
                self.bool(&are_equal).map(|id| Value::Bool(self.program.negate(id)))
            }
            _ => self.unsupported(),
        }
    }

    /// Rust evaluates the place first unless both sides are numbers, so that must have no effect.
    fn update(&mut self, left: &Expr, arithmetic: Arithmetic, right: &Expr) -> Outcome<()> {
        let before = self.program.writes;
        let place = self.place(left)?;
        let between = self.program.writes;
        let value = self.value(right)?;
        let is_variable = plain_root(left).is_some();
        let place = match (before == between, between == self.program.writes || is_variable) {
            (true, true) => place,
            // Only the right side writes, and a reference that it evaluates later is the same one.
            (true, false) if place.as_struct().is_none() && !value.is_reference() => {
                self.place(left)?
            }
            _ => return self.stop("lanes cannot tell the order of this statement's effects"),
        };
        if place.as_struct().is_some() {
            return self
                .overloaded(Operator::Assigning(arithmetic), vec![place.borrowed(), value])
                .map(drop);
        }
        let Some(op) = binary(arithmetic) else { return self.unsupported() };
        if let (&Value::Count(sum), Binary::Add) = (&place, op) {
            return self.count(sum, &value);
        }
        if let (&Value::Element(buffer, at), Binary::Add | Binary::Sub) = (&place, op) {
            let value = self.float(&value)?;
            let value = if op == Binary::Sub { self.program.negate(value) } else { value };
            self.program.run(Statement::Store { buffer, at, value, adds: true });
            return Ok(());
        }
        let value = self.arithmetic(op, &place, &value)?;
        self.store(&place, &value)
    }

    fn repeated(&mut self, item: &Expr, count: &Expr, kind: Sequence) -> Outcome {
        let (item, count) = (self.value(item)?, self.value(count)?);
        let (count, _) = self.int(&count)?;
        let layout = if let Value::Buffer(_) | Value::Parts(..) = item {
            self.layout_of(&item)
        } else {
            None
        };
        self.collected_as(&Items::repeating(item, count), kind, layout)
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Outcome {
        let ty = syn::TypePath { qself: literal.qself.clone(), path: literal.path.clone() }.into();
        let (Shape::Struct(made), None) = (Shape::of(&ty, &self.frame.scope), &literal.dot2_token)
        else {
            return self.stop("the attribute cannot see this struct, or it is not written in full");
        };
        let fields = literal.fields.iter().map(|it| Ok((it.member.clone(), self.value(&it.expr)?)));
        let fields = fields.collect::<Outcome<_>>()?;
        self.construct(made, fields)
    }

    pub(super) fn construct(&mut self, made: Struct, given: Vec<(Member, Value)>) -> Outcome {
        let attributes = made.declared().into_iter().flatten().flat_map(|field| &field.attrs);
        let skips = attributes.into_iter().any(|it| paths::name(it.path()) == Name::differentiable);
        let Some(fields) = made.fields().filter(|_| !skips) else { return self.unsupported() };
        let mut part =
            |(member, shape): &(Member, Shape)| match given.iter().find(|(it, _)| it == member) {
                Some((_, value)) => self.shaped(value.clone(), shape),
                None => self.unsupported(),
            };
        let parts = fields.iter().map(&mut part).collect::<Outcome<Rc<[_]>>>()?;
        if !self
            .program
            .structs
            .iter()
            .any(|it| matches!(it, Shape::Struct(it) if it.name == made.name))
        {
            self.program.structs.push(Shape::Struct(made.clone()));
        }
        Ok(Value::Parts(Aggregate::Struct(made), parts))
    }

    fn macro_call(&mut self, call: &Macro) -> Outcome {
        let Some(parsed) = &call.parsed else {
            return self.stop("lanes do not support this macro");
        };
        let holds = match (call.name, parsed.kind, &parsed.arguments[..]) {
            (Name::vec, MacroKind::Repeat, [item, count]) => {
                self.program.macros.push(call.written.path.clone());
                return self.repeated(item, count, Sequence::Vec);
            }
            (Name::vec, MacroKind::List, items) => {
                self.program.macros.push(call.written.path.clone());
                if items.is_empty() {
                    return self.empty_vector();
                }
                return self.values(items).and_then(|it| self.listed(it, Sequence::Vec));
            }
            (Name::assert, _, [condition, ..]) => self.value(condition)?,
            (Name::assert_eq, _, [a, b, ..]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.arithmetic(Binary::Equal, &a, &b)?
            }
            // No kernel is built with debug assertions.
            (Name::debug_assert | Name::debug_assert_eq | Name::debug_assert_ne, ..) => {
                Value::Bool(self.program.define(Op::Bool(true), Kind::Bool))
            }
            _ => return self.stop("lanes do not support this macro"),
        };
        self.program.macros.push(call.written.path.clone());
        let holds = self.bool(&holds)?;
        self.program.require(holds);
        Ok(Value::unit())
    }
}
