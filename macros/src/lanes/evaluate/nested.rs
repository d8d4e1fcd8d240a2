//! Calls of `grad`, `value_and_grad` and `jvp` of a function in sight, on a few floats.
//!
//! The entry point itself gives the floats, which so have the bits that the caller's function sees.
//! Their derivatives come from the callee's body, with a tangent for each direction.

use super::value::{Aggregate, Value};
use super::{Evaluator, Outcome};
use crate::errors::Errors;
use crate::hir::{ExprPath, Pat};
use crate::lanes::linearise::tangents_along;
use crate::lanes::program::{Binary, Id, Kind, Op, Reading};
use crate::lanes::shape::{Integer, Shape};
use crate::library::{Fact, Name, paths};
use crate::syntax::options::{Options, take_skip};
use crate::syntax::scope::{Declaration, Definition, Key, Scope};
use crate::syntax::types;
use crate::types::Sequence;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::FnArg;

/// A gradient takes a pass over the callee for each.
const MOST_FLOATS: usize = 16;

/// The type of each parameter, and whether it has a part in the gradient.
fn parameters(definition: &Definition, home: &Scope) -> Option<Vec<(Shape, bool)>> {
    let mut errors = Errors::default();
    let options = Options::take(&mut definition.attributes.clone(), &mut errors);
    options.name.is_none().then_some(())?;
    let parameter = |input: &FnArg| {
        let FnArg::Typed(typed) = input else { return None };
        let (shape, pattern) = (Shape::of(&typed.ty, home), Pat::from((*typed.pat).clone()));
        let is_named = |wrt: &Vec<_>| pattern.bindings().iter().any(|it| wrt.contains(&it.ident));
        let is_varied = options.wrt.as_ref().is_none_or(is_named)
            && !take_skip(&mut typed.attrs.clone(), &mut errors)
            && !(types::name(&typed.ty).is(Fact::Integer) || types::name(&typed.ty) == Name::bool);
        Some((shape, is_varied))
    };
    definition.signature.inputs.iter().map(parameter).collect()
}

impl Evaluator<'_> {
    /// `None` unless `path` is such an entry point.
    pub(super) fn nested(
        &mut self,
        path: &ExprPath,
        scope: &Scope,
        arguments: &[Value],
    ) -> Option<Outcome> {
        let owner = paths::owner(&path.path).filter(|_| path.path.segments.len() == 2)?;
        let key = Key::Value(owner.to_token_stream().to_string());
        let is_entry = path.name.is(Fact::Nests)
            && !self.program.is_turn
            && scope.find(&Key::Type(owner.to_token_stream().to_string())).is_none()
            && scope.agrees_with(&self.around.scope, &key);
        let (Declaration::Function(definition), home) = scope.find(&key).filter(|_| is_entry)?
        else {
            return None;
        };
        Some(self.entry_point(path, definition, home, arguments))
    }

    fn entry_point(
        &mut self,
        path: &ExprPath,
        definition: &Definition,
        home: &Scope,
        arguments: &[Value],
    ) -> Outcome {
        let parameters = parameters(definition, home).map_or(self.unsupported(), Ok)?;
        let varied = Vec::from_iter(parameters.iter().filter(|it| it.1).map(|it| it.0.clone()));
        let (mut given, mut spelled, mut operands) = (Vec::new(), Vec::new(), Vec::new());
        let (mut marks, one) = (Vec::new(), self.program.literal("1.0"));
        let start = self.program.regions[self.program.current.0].statements.len();
        for (argument, (shape, is_varied)) in arguments.iter().zip(&parameters) {
            let (argument, code) = self.spelled(argument, shape, &mut operands)?;
            given.push(self.each_float(&argument, *is_varied, &mut |this, float| {
                marks.push(this.program.place(Op::Typed(float), Kind::Float, this.program.current));
                marks[marks.len() - 1]
            })?);
            spelled.push(code);
        }
        let mut direction = Vec::new();
        if let Some(tangents) = arguments.get(parameters.len()) {
            let shape = if let [shape] = &varied[..] {
                shape.clone()
            } else {
                Shape::Tuple(varied[..].into())
            };
            spelled.push(self.spelled(tangents, &shape, &mut direction)?.1);
        }
        let of_gradient =
            given.iter().zip(&parameters).filter(|it| it.1.1).map(|it| self.peeled(it.0));
        let of_gradient = of_gradient.collect::<Outcome<Vec<_>>>()?;
        let value = self.inline(definition, home, given)?;
        let mut outputs = Vec::new();
        let value = self.each_float(&value, true, &mut |_, float| {
            outputs.push(float);
            float
        })?;
        if marks.len() > MOST_FLOATS {
            return self.stop("a nested derivative has too many floats");
        }

        let mut floats = if path.name == Name::grad { Vec::new() } else { outputs.clone() };
        let derivative = if path.name == Name::jvp {
            let seeds = HashMap::from_iter(marks.into_iter().zip(direction.iter().copied()));
            floats.extend(tangents_along(&mut self.program, start, seeds, &outputs));
            value.clone()
        } else {
            for mark in marks {
                let seeds = HashMap::from([(mark, one)]);
                let slopes = tangents_along(&mut self.program, start, seeds, &outputs).into_iter();
                let sum = slopes.reduce(|a, b| self.program.binary(Binary::Add, a, b));
                floats.push(sum.map_or(self.unsupported(), Ok)?);
            }
            if let [part] = &of_gradient[..] { part.clone() } else { Value::tuple(of_gradient) }
        };
        let result =
            if path.name == Name::grad { derivative } else { Value::tuple([value, derivative]) };

        let (path, count) = (&path.path, floats.len());
        let call = quote_spanned!(Span::mixed_site()=> &floats_of::<F, #count>(super::#path(#(#spelled),*)));
        self.program.calls.push(call);
        let call = Op::Call(self.program.calls.len() - 1, [operands, direction].concat());
        // It could panic or never end, so it stays in a loop that may have no turns.
        let call = self.program.place(call, Kind::Place, self.program.current);
        let mut floats = floats.into_iter().zip(0..);
        self.each_float(&result, true, &mut |this, float| {
            let (derived, at) = floats.next().unwrap_or((float, 0));
            let at = this.program.int(at);
            let element = this.program.define(Op::Element(call, at), Kind::Place);
            let real = this.program.define(Op::Read(element, Reading::Exact), Kind::Float);
            this.program.define(Op::Revalued(derived, real), Kind::Float)
        })
    }

    /// The parts of a few floats, which `each` has replaced if it is `wanted`.
    fn each_float(
        &mut self,
        value: &Value,
        is_wanted: bool,
        each: &mut dyn FnMut(&mut Self, Id) -> Id,
    ) -> Outcome {
        Ok(match value {
            _ if !is_wanted => value.clone(),
            &Value::Float(float) => Value::Float(each(self, float)),
            Value::Ref(place) => self.each_float(place, true, each)?.borrowed(),
            Value::Parts(kind @ (Aggregate::Array | Aggregate::Tuple), parts) => Value::Parts(
                kind.clone(),
                self.each_part(parts, |this, it| this.each_float(it, true, each))?,
            ),
            Value::Buffer(stored) if stored.kind == Sequence::Array => {
                let length = self.length(value)?;
                let count = self.program.constant(length).filter(|&it| it <= MOST_FLOATS as i64);
                let parts = self.parts(value, count.map_or(self.unsupported(), Ok)? as usize)?;
                self.each_float(&Value::Parts(Aggregate::Array, parts), true, each)?
            }
            Value::Element(..) => {
                self.load(value).and_then(|it| self.each_float(&it, true, each))?
            }
            _ => {
                return self
                    .stop("a nested derivative has to be of floats, or arrays and tuples of them");
            }
        })
    }

    /// `value` in parts, and an expression for it. Its numbers are added to `ids`.
    fn spelled(
        &mut self,
        value: &Value,
        shape: &Shape,
        ids: &mut Vec<Id>,
    ) -> Outcome<(Value, TokenStream)> {
        let (kind, shapes) = match *shape {
            Shape::Ref(ref pointee) => {
                let place = self.peeled(value)?;
                let (value, code) = self.spelled(&place, pointee, ids)?;
                return Ok((value.borrowed(), quote!(&#code)));
            }
            Shape::Float(_) | Shape::Int(_) | Shape::Bool => {
                let number = self.shaped(value.clone(), shape)?;
                let (id, cast) = match number {
                    Value::Int(id, Integer::Named(name)) => {
                        (id, Some(name.ident(Span::mixed_site())))
                    }
                    Value::Float(id) | Value::Bool(id) => (id, None),
                    _ => return self.unsupported(),
                };
                ids.push(id);
                let cast = cast.into_iter();
                return Ok((number, quote!(#id #(as #cast)*)));
            }
            Shape::Tuple(ref shapes) => (Aggregate::Tuple, shapes.to_vec()),
            Shape::Sequence(Sequence::Array, ref item, Some(count @ ..=MOST_FLOATS)) => {
                (Aggregate::Array, vec![(**item).clone(); count])
            }
            _ => {
                return self.stop(
                    "a nested derivative has to be of numbers, or arrays and tuples of them",
                );
            }
        };
        let parts = self.parts(value, shapes.len())?;
        let parts = parts.iter().zip(&shapes).map(|(part, shape)| self.spelled(part, shape, ids));
        let (parts, codes): (Vec<_>, Vec<_>) = parts.collect::<Outcome<_>>()?;
        let code =
            if let Aggregate::Tuple = kind { quote!((#(#codes,)*)) } else { quote!([#(#codes),*]) };
        Ok((Value::Parts(kind, parts.into()), code))
    }
}
