//! Reads, writes and makes places.

use super::value::{Aggregate, Outer, Source, Value};
use super::{Evaluator, Outcome};
use crate::lanes::program::{Binary, Id, Kind, Op, Reading, RegionId, Statement};
use crate::lanes::shape::Shape;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::Member;

impl Evaluator<'_> {
    pub(super) fn each_part(
        &mut self,
        parts: &[Value],
        mut each: impl FnMut(&mut Self, &Value) -> Outcome,
    ) -> Outcome<Rc<[Value]>> {
        parts.iter().map(|part| each(self, part)).collect()
    }

    /// The value that `place` has now.
    pub(super) fn load(&mut self, place: &Value) -> Outcome {
        Ok(match place {
            Value::Variable(variable, like) => {
                let id =
                    self.program.define(Op::Get(*variable), self.program.variables[variable.0].0);
                match **like {
                    Value::Int(_, ty) => Value::Int(id, ty),
                    Value::Bool(_) => Value::Bool(id),
                    _ => Value::Float(id),
                }
            }
            &Value::Element(buffer, at) => {
                Value::Float(self.program.define(Op::Load(buffer, at), Kind::Float))
            }
            Value::Parts(kind, parts) => {
                Value::Parts(kind.clone(), self.each_part(parts, Self::load)?)
            }
            Value::Buffer(stored) => self.copy_of(place, stored.kind)?,
            Value::Collected(vector) => Value::Collected(Rc::new(self.load(vector)?)),
            &Value::Choice(ref places, at) => {
                let mut chosen = None;
                for (number, place) in places.iter().enumerate() {
                    let is_it = self.is_number(at, number);
                    self.arm(is_it, &mut chosen, |this| this.load(place))?;
                }
                return chosen.map_or(self.unsupported(), |it| self.load(&it));
            }
            &Value::Sum(sum) => self.total(sum),
            Value::Count(_) => return self.stop("an integer from outside the loop may only count"),
            Value::Outer(outer) if let Some(variable) = self.stand_in(outer) => {
                self.load(&variable)?
            }
            Value::Outer(outer) => {
                let kind = match outer.shape {
                    Shape::Float(float) if float == self.program.float => Kind::Float,
                    Shape::Int(_) => Kind::Int,
                    Shape::Bool => Kind::Bool,
                    // This copy is read only later, when the turn may have stored to it.
                    Shape::Sequence(..) | Shape::Tuple(_) | Shape::Struct(_)
                        if let Source::Named { is_written: true, .. } = outer.source =>
                    {
                        return self.stop("it copies what the loop changes");
                    }
                    _ => return Ok(place.clone()),
                };
                let id = self.read(outer, Reading::Exact, kind);
                match outer.shape {
                    Shape::Int(ty) => Value::Int(id, ty),
                    Shape::Bool => Value::Bool(id),
                    _ => Value::Float(id),
                }
            }
            _ => place.clone(),
        })
    }

    pub(super) fn read(&mut self, outer: &Outer, reading: Reading, kind: Kind) -> Id {
        let place = self.place_of(outer);
        self.program.define(Op::Read(place, reading), kind)
    }

    fn is_number(&mut self, id: Id, number: usize) -> Id {
        let number = self.program.int(number as i64);
        self.program.binary(Binary::Equal, id, number)
    }

    pub(super) fn store(&mut self, place: &Value, value: &Value) -> Outcome<()> {
        match place {
            Value::Variable(variable, like) => {
                let id = match **like {
                    Value::Int(_, ty) => {
                        let (id, own) = self.int(value)?;
                        self.expect_type(id, own, ty)?;
                        self.program.fit(id, ty, [ty != own; 2]);
                        id
                    }
                    Value::Bool(_) => self.bool(value)?,
                    _ => self.float(value)?,
                };
                self.program.run(Statement::Set(*variable, id));
            }
            &Value::Element(buffer, at) => {
                let value = self.float(value)?;
                self.program.run(Statement::Store { buffer, at, value, adds: false });
            }
            Value::Parts(_, places) => {
                for (place, part) in places.iter().zip(&*self.parts(value, places.len())?) {
                    let part =
                        if let Value::Outer(_) = part { self.load(part)? } else { part.clone() };
                    self.store(place, &part)?;
                }
            }
            Value::Buffer(..) => self.copy_into(place, value)?,
            Value::Collected(vector) => self.store(vector, value)?,
            &Value::Choice(ref places, at) => {
                for (number, place) in places.iter().enumerate() {
                    let is_it = self.is_number(at, number);
                    self.only_if(is_it, |this| this.store(place, value))?;
                }
            }
            &Value::Sum(sum) => self.add_terms(sum, value)?,
            Value::Outer(outer) => self.store_outside(outer, value)?,
            _ => {
                return self.stop("a turn can change only its own numbers, and a buffer of floats");
            }
        }
        Ok(())
    }

    /// The places of the parts of a tuple, a struct or an array that has `count`.
    pub(super) fn parts(&mut self, whole: &Value, count: usize) -> Outcome<Rc<[Value]>> {
        let members: Vec<Member> = match (whole, whole.as_struct()) {
            (Value::Parts(_, parts), _) if parts.len() == count => return Ok(parts.clone()),
            _ if whole.is_sequence() => {
                let (length, expected) = (self.length(whole)?, self.program.int(count as i64));
                self.program.check(Binary::Equal, length, expected);
                let element = |at| {
                    let at = self.program.int(at as i64);
                    self.element(whole, at)
                };
                return (0..count).map(element).collect();
            }
            (_, Some(it)) => it.declared().into_iter().flat_map(syn::Fields::members).collect(),
            _ => (0..count).map(Member::from).collect(),
        };
        members.iter().map(|member| self.field(whole, member)).collect()
    }

    /// The same value, in parts if it lies outside and has any.
    pub(super) fn unpacked(&mut self, value: &Value) -> Outcome {
        let (kind, count) = match value {
            Value::Outer(Outer { shape: Shape::Tuple(parts), .. }) => {
                (Aggregate::Tuple, parts.len())
            }
            Value::Outer(Outer { shape: Shape::Struct(it), .. }) => {
                (Aggregate::Struct(it.clone()), 0)
            }
            Value::Outer(Outer { shape: Shape::Sequence(kind, ..), .. }) => {
                return self.copy_of(value, *kind);
            }
            _ if value.is_unseen() => return self.float(value).map(Value::Float),
            _ => return Ok(value.clone()),
        };
        let parts = self.parts(value, count)?;
        Ok(Value::Parts(kind, self.each_part(&parts, Self::load)?))
    }

    /// A new place that holds `value`, and is declared in `region`.
    pub(super) fn own(&mut self, value: &Value, region: RegionId) -> Outcome {
        let value = self.unpacked(value)?;
        let (Value::Float(id) | Value::Int(id, _) | Value::Bool(id)) = value else {
            return match &value {
                Value::Parts(kind, parts) => Ok(Value::Parts(
                    kind.clone(),
                    self.each_part(parts, |this, it| this.own(it, region))?,
                )),
                Value::Buffer(..) | Value::Ref(_) | Value::Closure(_)
                    if region == self.program.current =>
                {
                    Ok(value)
                }
                Value::Buffer(stored) => self.copy_for(stored, region),
                Value::Items(_) => self.stop("an iterator is kept in a variable that changes"),
                _ => self
                    .stop("only numbers, and structs and lists of them, can be chosen by a branch"),
            };
        };
        let variable = self.program.variable(self.program[id].kind, region);
        self.program.run(Statement::Set(variable, id));
        Ok(Value::Variable(variable, Rc::new(value)))
    }

    pub(super) fn pointee(&mut self, reference: &Value) -> Outcome {
        match reference {
            Value::Ref(place) => Ok((**place).clone()),
            Value::Outer(outer @ Outer { shape: Shape::Ref(shape), .. }) => {
                Ok(self.project(outer, (**shape).clone(), |place| quote!((*#place)), Op::Pointee))
            }
            _ => self.stop("the attribute cannot see what this points at"),
        }
    }

    /// What lies behind all its references.
    pub(super) fn peeled(&mut self, value: &Value) -> Outcome {
        if !value.is_reference() {
            return Ok(value.clone());
        }
        let pointee = self.pointee(value)?;
        self.peeled(&pointee)
    }

    fn project(
        &mut self,
        outer: &Outer,
        shape: Shape,
        spelled: impl Fn(&dyn ToTokens) -> proc_macro2::TokenStream,
        op: impl FnOnce(Id) -> Op,
    ) -> Value {
        let mut source = outer.source.clone();
        match &mut source {
            Source::Named { place, key, .. } => {
                (*place, *key) = (spelled(place), spelled(key).to_string())
            }
            Source::Place(id) => *id = self.program.define(op(*id), Kind::Place),
        }
        Value::Outer(Outer { source, shape })
    }

    pub(super) fn field(&mut self, owner: &Value, member: &Member) -> Outcome {
        let found = match (&self.peeled(owner)?, member) {
            (Value::Parts(Aggregate::Struct(it), parts), _) => {
                let at = it.declared().and_then(|it| it.members().position(|it| it == *member));
                at.map(|at| parts[at].clone())
            }
            (Value::Parts(Aggregate::Tuple, parts), Member::Unnamed(at)) => {
                parts.get(at.index as usize).cloned()
            }
            (Value::Choice(places, at), _) => {
                Some(Value::Choice(self.each_part(places, |this, it| this.field(it, member))?, *at))
            }
            // The kernel could not name the field of a type parameter.
            (Value::Outer(Outer { source: Source::Place(_), shape: Shape::Unseen }), _) => None,
            (Value::Outer(outer), _) => outer.shape.field(member).map(|shape| {
                self.project(
                    outer,
                    shape,
                    |place| quote!(#place.#member),
                    |id| Op::Field(id, member.clone()),
                )
            }),
            _ => None,
        };
        found.map_or(self.stop("the attribute cannot see the type that has this field"), Ok)
    }

    /// The same value with no derivative.
    pub(super) fn detached(&mut self, value: &Value) -> Outcome {
        Ok(match value {
            &Value::Float(id) => Value::Float(self.program.define(Op::Detached(id), Kind::Float)),
            Value::Int(..) | Value::Bool(_) | Value::Item(..) => value.clone(),
            Value::Parts(kind, parts) => {
                Value::Parts(kind.clone(), self.each_part(parts, Self::detached)?)
            }
            Value::Ref(place) => self.detached(place)?.borrowed(),
            &Value::Slice { ref whole, start, length } => {
                Value::Slice { whole: Rc::new(self.detached(whole)?), start, length }
            }
            Value::Outer(outer) => {
                let mut outer = outer.clone();
                match &mut outer.source {
                    // It would be a second input, beside the one that is stored to.
                    Source::Named { is_written: true, .. } => return self.unsupported(),
                    Source::Named { is_varied, .. } => *is_varied = false,
                    Source::Place(id) => *id = self.program.define(Op::Detached(*id), Kind::Place),
                }
                Value::Outer(outer)
            }
            _ => return self.unsupported(),
        })
    }
}
