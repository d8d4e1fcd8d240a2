//! A whole function: the floats of its arguments, and those of its value as terms.

use super::value::{Aggregate, Outer, Source, Value};
use super::vectors::SHORT_FLOATS;
use super::{Evaluator, Outcome};
use crate::hir;
use crate::lanes::program::{Id, Kind, Op, Statement};
use crate::lanes::shape::Shape;
use crate::names;
use crate::syntax::Function;
use crate::types::Sequence;
use quote::quote;

impl Evaluator<'_> {
    pub(super) fn function(&mut self, function: &Function, body: &hir::Body) -> Outcome<()> {
        for (at, (parameter, pattern)) in
            function.parameters.iter().zip(&body.parameters).enumerate()
        {
            let given = names::numbered("given", at, function.ident.span());
            let source = Source::constant(quote!((*#given)), false);
            let shape = Shape::of(&parameter.ty, &self.around.scope);
            let mut value = Value::Outer(Outer { source, shape });
            self.span = parameter.ident.span();
            if parameter.differentiable {
                value = self.lifted(&value)?;
            }
            self.bind(pattern, value)?;
        }
        let shape = Shape::of(&function.output, &self.around.scope);
        self.expected = Some(shape.clone());
        let value = self.outermost_block(&body.block)?;
        self.span = function.ident.span();
        let value = self.shaped(value, &shape)?;
        self.give_all(&value)
    }

    fn lift(&mut self, float: Id) -> Value {
        Value::Float(self.program.place(Op::Lifted(float), Kind::Float, self.program.current))
    }

    /// A copy of an argument, whose floats are varied.
    fn lifted(&mut self, place: &Value) -> Outcome {
        let Value::Outer(Outer { shape, .. }) = place else { return self.unsupported() };
        let (kind, skipped) = match *shape {
            Shape::Ref(_) => {
                let pointee = self.pointee(place)?;
                return self.lifted(&pointee).map(Value::borrowed);
            }
            Shape::Float(_) => return self.float(place).map(|it| self.lift(it)),
            _ if shape.has_no_floats() => return Ok(place.clone()),
            Shape::Tuple(ref parts) => (Aggregate::Tuple, vec![false; parts.len()]),
            Shape::Struct(ref it) if let Some(skipped) = it.skipped() => {
                (Aggregate::Struct(it.clone()), skipped)
            }
            Shape::Sequence(Sequence::Array, _, Some(count)) if count as i64 <= SHORT_FLOATS => {
                (Aggregate::Array, vec![false; count])
            }
            Shape::Sequence(kind, ..) if shape.is_made_of(self.program.float) => {
                return self.lifted_sequence(place, kind);
            }
            _ => return self.stop("the attribute cannot see that this is made of floats"),
        };
        let parts = self.parts(place, skipped.len())?;
        let part = |(part, is_skipped): (&Value, bool)| match is_skipped {
            true => Ok(part.clone()),
            false => self.lifted(part),
        };
        Ok(Value::Parts(kind, parts.iter().zip(skipped).map(part).collect::<Outcome<_>>()?))
    }

    fn lifted_sequence(&mut self, place: &Value, kind: Sequence) -> Outcome {
        let copy = self.copy_of(place, kind)?;
        let Value::Buffer(stored) = &copy else { return self.unsupported() };
        let length = self.length(&copy)?;
        let floats = self.floats_of(stored, length);
        self.repeat(floats, false, &mut |this, at| {
            let element = Value::Element(stored.buffer, at);
            let float = this.float(&element)?;
            let float = this.lift(float);
            this.store(&element, &float)
        })?;
        Ok(copy)
    }

    fn give_all(&mut self, value: &Value) -> Outcome<()> {
        let value = if value.is_sequence() { value.clone() } else { self.load(value)? };
        if value.is_sequence() {
            let items = self.elements(&value, true)?;
            return self.for_each(&items, &mut |this, item| {
                let place = this.pointee(&item)?;
                this.give_all(&place)
            });
        }
        match self.unpacked(&value)? {
            Value::Float(float) => self.program.run(Statement::Term(0, float)),
            Value::Int(..) | Value::Bool(_) => {}
            Value::Parts(kind, parts) => {
                let skipped = match kind {
                    Aggregate::Struct(it) => it.skipped().map_or(self.unsupported(), Ok)?,
                    _ => vec![false; parts.len()],
                };
                for (part, _) in parts.iter().zip(skipped).filter(|(_, is_skipped)| !is_skipped) {
                    self.give_all(part)?;
                }
            }
            _ => return self.stop("the attribute cannot see that its value is made of floats"),
        }
        Ok(())
    }
}
