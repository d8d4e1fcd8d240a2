//! Arithmetic, casts and the methods of numbers.

use super::value::{Outer, Source, Value};
use super::{Evaluator, Outcome};
use crate::lanes::program::{Binary, Goal, Id, Kind, Lookup, Op, Reading};
use crate::lanes::shape::{Integer, Shape};
use crate::library::{Fact, Name, Receiver};
use crate::types::Float;
use std::rc::Rc;
use syn::Lit;

/// A higher constant power stays a call.
const HIGHEST_EXPANDED: u64 = 32;

impl Evaluator<'_> {
    /// The number that `value` is or points at.
    pub(super) fn operand(&mut self, value: &Value) -> Outcome {
        let place = self.peeled(value)?;
        if place.is_sequence() { Ok(place) } else { self.load(&place) }
    }

    fn guess(&mut self, value: &Value, reading: Reading, kind: Kind) -> Outcome<Id> {
        let outer = match value {
            Value::Item(path, scope) => {
                let place = self.item_place(path, scope)?;
                let source = Source::constant(place, true);
                Outer { source, shape: Shape::Unseen }
            }
            Value::Outer(outer @ Outer { shape: Shape::Unseen, .. }) => outer.clone(),
            Value::Outer(Outer { shape: Shape::Float(_), .. }) => {
                return self.stop("it computes in both `f32` and `f64`");
            }
            Value::Total { .. } => {
                return self.stop("a turn may only add to a variable from outside the loop");
            }
            _ => return self.stop("lanes support only numbers here"),
        };
        Ok(self.read(&outer, reading, kind))
    }

    pub(super) fn float(&mut self, value: &Value) -> Outcome<Id> {
        match &self.operand(value)? {
            Value::Float(id) => Ok(*id),
            Value::Undecided(op, operands) => {
                let (a, b) = (self.float(&operands[0])?, self.float(&operands[1])?);
                self.on_floats(*op, a, b)
            }
            other => self.guess(other, Reading::Guess, Kind::Float),
        }
    }

    pub(super) fn int(&mut self, value: &Value) -> Outcome<(Id, Integer)> {
        match &self.operand(value)? {
            &Value::Int(id, ty) => Ok((id, ty)),
            Value::Undecided(op, operands) => self.on_integers(*op, &operands[0], &operands[1]),
            other => Ok((self.guess(other, Reading::Guess, Kind::Int)?, Integer::Open)),
        }
    }

    pub(super) fn bool(&mut self, value: &Value) -> Outcome<Id> {
        match &self.operand(value)? {
            Value::Bool(id) => Ok(*id),
            other => self.guess(other, Reading::Guess, Kind::Bool),
        }
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Outcome {
        let (digits, suffix) = match literal {
            Lit::Bool(it) => {
                return Ok(Value::Bool(self.program.define(Op::Bool(it.value), Kind::Bool)));
            }
            Lit::Float(it) => (it.base10_digits().to_string(), it.suffix()),
            Lit::Int(it) if Name::spelled(it.suffix()).is_float() => {
                (format!("{}.0", it.base10_digits()), it.suffix())
            }
            Lit::Int(it) if let Ok(value) = it.base10_parse() => {
                let ty = if it.suffix().is_empty() {
                    Integer::Open
                } else {
                    Integer::Named(Name::spelled(it.suffix()))
                };
                return Ok(Value::Int(self.program.int(value), ty));
            }
            _ => return self.unsupported(),
        };
        let id = self.program.literal(&digits);
        match suffix {
            "" => Ok(Value::Float(id)),
            _ if suffix == self.program.float.name().text() => Ok(Value::Float(self.typed(id))),
            _ => self.stop("it computes in both `f32` and `f64`"),
        }
    }

    fn on_floats(&mut self, op: Binary, a: Id, b: Id) -> Outcome<Id> {
        Ok(match op {
            Binary::Min => self.program.define(Op::Method(Name::min, vec![a, b]), Kind::Float),
            Binary::Max => self.program.define(Op::Method(Name::max, vec![a, b]), Kind::Float),
            Binary::Rem | Binary::And | Binary::Or => return self.unsupported(),
            _ => self.program.binary(op, a, b),
        })
    }

    fn on_integers(&mut self, op: Binary, a: &Value, b: &Value) -> Outcome<(Id, Integer)> {
        let ((a, first), (b, second)) = (self.int(a)?, self.int(b)?);
        let (id, ty) = (self.program.binary(op, a, b), first.or(second));
        let is_signed = ty.range().0 < 0;
        self.expect_type(a, first, ty)?;
        self.expect_type(b, second, ty)?;
        match op {
            Binary::Add | Binary::Mul => self.program.fit(id, ty, [is_signed, true]),
            Binary::Sub => self.program.fit(id, ty, [true, is_signed]),
            Binary::Div => self.program.fit(id, ty, [false, is_signed]),
            Binary::And | Binary::Or => return self.unsupported(),
            _ => {}
        }
        Ok((id, ty))
    }

    /// Arithmetic on integers of an open type has been checked as if they had 32 bits or more.
    pub(super) fn expect_type(&self, id: Id, own: Integer, ty: Integer) -> Outcome<()> {
        let is_narrow = ty.range().1 < i32::MAX.into();
        match self.program.constant(id) {
            None if is_narrow && own != ty => {
                self.stop("write the type of this integer of 8 or 16 bits where it is made")
            }
            _ => Ok(()),
        }
    }

    /// An operator on two numbers, or a comparison.
    pub(super) fn arithmetic(&mut self, op: Binary, a: &Value, b: &Value) -> Outcome {
        let (a, b) = (self.operand(a)?, self.operand(b)?);
        let compares = matches!(op, Binary::Less | Binary::AtMost | Binary::Equal);
        let id = match (&a, &b, op) {
            (
                Value::Total { sum, earlier, terms },
                term,
                Binary::Add | Binary::Sub | Binary::Min | Binary::Max,
            )
            | (
                term,
                Value::Total { sum, earlier, terms },
                Binary::Add | Binary::Min | Binary::Max,
            ) => {
                self.aim(if matches!(op, Binary::Add | Binary::Sub) {
                    Goal::Sum
                } else {
                    Goal::Extremum(op)
                })?;
                let term = self.float(term)?;
                let term = if op == Binary::Sub { self.program.negate(term) } else { term };
                return Ok(Value::Total {
                    sum: *sum,
                    earlier: *earlier,
                    terms: [&terms[..], &[term]].concat(),
                });
            }
            (Value::Bool(_), _, Binary::And | Binary::Or) => {
                let (a, b) = (self.bool(&a)?, self.bool(&b)?);
                return Ok(Value::Bool(self.program.binary(op, a, b)));
            }
            (Value::Int(..), ..) | (_, Value::Int(..), _) => match self.on_integers(op, &a, &b)? {
                (id, _) if compares => id,
                (id, ty) => return Ok(Value::Int(id, ty)),
            },
            _ if a.is_unseen() && b.is_unseen() && !compares => {
                return Ok(Value::Undecided(op, Rc::new([a, b])));
            }
            _ => {
                let (a, b) = (self.float(&a)?, self.float(&b)?);
                self.on_floats(op, a, b)?
            }
        };
        Ok(if compares { Value::Bool(id) } else { Value::Float(id) })
    }

    pub(super) fn negated(&mut self, value: &Value) -> Outcome {
        if let Value::Int(id, ty) = self.operand(value)? {
            let (id, ty) = (self.program.negate(id), ty.or(Integer::Signed));
            self.program.fit(id, ty, [false, true]);
            return Ok(Value::Int(id, ty));
        }
        let id = self.float(value)?;
        Ok(Value::Float(self.program.negate(id)))
    }

    pub(super) fn cast(&mut self, value: &Value, to: &Shape) -> Outcome {
        let value = self.operand(value)?;
        match (&value, to) {
            (_, Shape::Float(float)) if *float == self.program.float => {
                Ok(Value::Float(match &value {
                    Value::Float(id) => self.program.define(Op::Cast(*id), Kind::Float),
                    Value::Outer(outer @ Outer { shape: Shape::Float(_), .. }) => {
                        self.read(outer, Reading::Cast, Kind::Float)
                    }
                    Value::Outer(_) | Value::Item(..) => {
                        self.guess(&value, Reading::AnyNumber, Kind::Float)?
                    }
                    _ => {
                        let whole = self.cast(&value, &Shape::Int(Integer::Named(Name::i64)))?;
                        let (id, _) = self.int(&whole)?;
                        self.program.define(Op::ToFloat(id), Kind::Float)
                    }
                }))
            }
            (&(Value::Float(id) | Value::Bool(id)), &Shape::Int(ty @ Integer::Named(name))) => {
                Ok(Value::Int(self.program.define(Op::ToInt(id, name), Kind::Int), ty))
            }
            (_, &Shape::Int(ty)) => {
                let (id, _) = self.int(&value)?;
                self.program.fit(id, ty, [true; 2]);
                Ok(Value::Int(id, ty))
            }
            _ => self.stop("lanes do not support this cast"),
        }
    }

    pub(super) fn number_method(
        &mut self,
        receiver: &Value,
        name: Name,
        arguments: &[Value],
    ) -> Outcome {
        let number = self.operand(receiver)?;
        if let Value::Int(id, ty) = number {
            return match (name, arguments) {
                _ if receiver.is_reference() => self.unsupported(),
                (Name::min | Name::max, [other]) => self.arithmetic(
                    if name == Name::min { Binary::Min } else { Binary::Max },
                    &number,
                    other,
                ),
                (Name::saturating_sub, [other]) if ty == Integer::SIZE => {
                    let least = self.on_integers(Binary::Min, &number, other)?.0;
                    Ok(Value::Int(self.program.binary(Binary::Sub, id, least), ty))
                }
                _ => self.stop(format!("lanes do not support `{}` on an integer", name.text())),
            };
        }
        if let (Name::min | Name::max, [other]) = (name, arguments)
            && (number.is_unseen()
                || !receiver.is_reference()
                    && [&number, other].iter().any(|it| matches!(it, Value::Total { .. })))
        {
            return self.arithmetic(
                if name == Name::min { Binary::Min } else { Binary::Max },
                &number,
                other,
            );
        }
        let is_test = name.is(Fact::FloatTest) && name != Name::classify;
        let signature = name.signature(Receiver::Float).map(|(parameters, _)| parameters.len());
        if signature.or(is_test.then_some(0)) != Some(arguments.len()) {
            return self.stop("the attribute cannot see this method");
        }
        let mut operands = vec![self.float(&number)?];
        for argument in arguments {
            operands.push(if name == Name::powi {
                self.int(argument)?.0
            } else {
                self.float(argument)?
            });
        }
        if name == Name::clamp {
            self.program.check(Binary::AtMost, operands[1], operands[2]);
        }
        // What is out of sight may be a reference too.
        if receiver.is_reference() || number.is_unseen() {
            let receiver = Shape::Ref(Rc::new(Shape::Float(self.program.float)));
            let arguments = operands[1..].iter().map(|&it| self.program[it].kind).collect();
            self.program.lookups.push(Lookup { receiver, method: name, arguments });
        }
        let mut method = |name, kind| self.program.define(Op::Method(name, operands.clone()), kind);
        Ok(match name {
            _ if is_test => Value::Bool(method(name, Kind::Bool)),
            Name::sin_cos => {
                Value::tuple([Name::sin, Name::cos].map(|it| Value::Float(method(it, Kind::Float))))
            }
            Name::powi => Value::Float(self.power(operands[0], operands[1])),
            _ => Value::Float(method(name, Kind::Float)),
        })
    }

    /// A constant power is the products that the compiler makes of it.
    fn power(&mut self, base: Id, exponent: Id) -> Id {
        let Some(whole) =
            self.program.constant(exponent).filter(|it| it.unsigned_abs() <= HIGHEST_EXPANDED)
        else {
            return self.program.define(Op::Method(Name::powi, vec![base, exponent]), Kind::Float);
        };
        let (mut left, mut square, mut power) = (whole.unsigned_abs(), base, None);
        while left > 0 {
            if left & 1 == 1 {
                power = Some(
                    power.map_or(square, |power| self.program.binary(Binary::Mul, power, square)),
                );
            }
            left >>= 1;
            if left > 0 {
                square = self.program.binary(Binary::Mul, square, square);
            }
        }
        let one = self.program.literal("1.0");
        let power = power.unwrap_or(one);
        if whole >= 0 {
            return power;
        }
        // The slope by the power is the square of the result, whose underflow no one would notice.
        let size = self.program.define(Op::Method(Name::abs, vec![power]), Kind::Float);
        let most =
            self.program.literal(if self.program.float == Float::F64 { "1e100" } else { "1e15" });
        self.program.check(Binary::Less, size, most);
        self.program.binary(Binary::Div, one, power)
    }
}
