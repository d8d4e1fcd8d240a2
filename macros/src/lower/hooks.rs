//! An element of what may be an array, or a user's type, whose `Index` then leaves a lens.

use super::{Lowering, Value};
use crate::hir::{Expr, ExprIndex, shapes};
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::Span;
use quote::quote;

impl Lowering<'_> {
    pub(super) fn hooked(&mut self, base: Value, element: &ExprIndex, span: Span) -> Value {
        let (index, mut first) = (&*element.index, Vec::new());
        let slot = self.slot_in(self.current, SlotKind::Hook);
        let [given, spare] = ["index", "spare"].map(|name| names::local(name, span));
        let (mut lens, mut pattern) = (quote!(&mut #slot), quote!(#given));
        let (at, step) = match index {
            _ if let Some((shape, key)) = self.in_grid(element, &mut first, span) => {
                (lens, pattern) =
                    (code!(span => #shape.lens(#lens, #spare)), quote!((#given, #spare)));
                let at = Code::from(index).preceded(first);
                (
                    Code::Tuple(vec![
                        at,
                        code!(span => &mut ::core::default::Default::default()).into(),
                    ]),
                    Part::Element(key).at(span),
                )
            }
            Expr::Tuple(_) | Expr::Array(_) | Expr::Reference(_) => {
                let at = self.expr(index).code;
                (at.preceded(first), Part::Opaque.at(span))
            }
            _ => {
                let (at, key) = self.key(index);
                (at, Part::Element(key).at(span))
            }
        };
        let tape = names::tape();
        let key = code!(span, rt => #rt::DifferentiableIndex { keeper: #rt::probe(&#given).keeper(), index: #given, call: #rt::Call::new(#tape, !0), lens: #lens });
        let key = Code::Match(
            Box::new(at),
            vec![Arm { pattern, guard: None, body: key.into() }],
            names::at(span),
        );
        Value {
            code: base.code.indexed(key, names::at(span)),
            source: base.source.step(Step {
                hook: Some(Hook { slot, frame: self.frame(), lends: false }),
                may_be_strided: true,
                ..step
            }),
        }
    }

    /// For `a[[i, j]]` in a loop that leaves the shape of `a` alone: a slot for that shape, and the
    /// element's number, which then need not be recorded.
    fn in_grid(
        &mut self,
        element: &ExprIndex,
        first: &mut Vec<Stmt>,
        span: Span,
    ) -> Option<(SlotId, Key)> {
        let (array, coordinates) = (&element.expr, shapes::coordinates(&element.index)?);
        let id = self.facts.variable(shapes::plain_root(array)?)?;
        let (variable, fields) = (&self.facts.variables[id], shapes::fields_in(array));
        let mut loops = self.loops.iter().filter(|_| !variable.deferred);
        let &(frame, _) = loops.find(|(_, nodes)| !variable.may_be_reshaped(nodes, fields))?;
        let keys = coordinates.iter().map(|it| self.recompute(it, first));
        let (keys, rank) = (keys.collect::<Option<Vec<Key>>>()?, coordinates.len());
        let segment = self.repeats(frame)?.segment;
        let name = Key::number(rank);
        let shape = match self.saved(frame, array, &name) {
            Some(known) => known,
            None => {
                let slot = self.slot_in(segment, SlotKind::Shape);
                let seen = self.unnoticed(array);
                let save = code!(span, rt => #slot = #rt::probe(&#seen).grid::<#rank>(&#seen););
                self.repeats(frame)?.hoisted.push(Stmt::Leaf(save));
                self.note_saved(frame, array, name, slot);
                slot
            }
        };
        let length = |axis: usize| Key::of(shape).method("length", &[&Key::number(axis)]);
        let mut keys = keys.into_iter();
        let start = keys.next()?;
        Some((
            shape,
            keys.zip(1..).fold(start, |before, (at, axis)| before.times(&length(axis)).plus(&at)),
        ))
    }
}
