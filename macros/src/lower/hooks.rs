//! An element of what may be an array, or a user's type, whose `Index` then leaves a lens.

use super::places::{keyless, step};
use super::{Lowering, Value};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::shapes::{self, unparenthesised};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprIndex};

impl Lowering<'_> {
    pub(super) fn hooked(&mut self, base: Value, element: &ExprIndex, span: Span) -> Value {
        let (index, mut first) = (&*element.index, TokenStream::new());
        let slot = self.slot_in(self.current, SlotKind::Hook);
        let [given, spare] = ["index", "spare"].map(|name| names::local(name, span));
        let (mut lens, mut pattern) = (quote!(&mut #slot), quote!(#given));
        let (at, step) = match unparenthesised(index) {
            _ if let Some((shape, key)) = self.in_grid(element, &mut first, span) => {
                (lens, pattern) =
                    (code!(span => #shape.lens(#lens, #spare)), quote!((#given, #spare)));
                let at = self.before(first, quote!(#index));
                (code!(span => #at, &mut ::core::default::Default::default()), step(key, span))
            }
            Expr::Tuple(_) | Expr::Array(_) | Expr::Reference(_) => {
                let at = self.expr(index).code;
                (self.before(first, at), keyless(span))
            }
            _ => {
                let (at, key) = self.key(index);
                (at, step(key, span))
            }
        };
        let (whole, tape) = (base.code, names::tape());
        Value {
            code: code!(span, rt => #whole[match (#at) { #pattern => #rt::DifferentiableIndex {
                keeper: #rt::probe(&#given).keeper(), index: #given, call: #rt::Call::new(#tape, !0), lens: #lens
            } }]),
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
        first: &mut TokenStream,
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
        let name = (frame, format!("shape of {}", quote!(#array #rank)));
        let shape = match self.windows.get(&name) {
            Some(&known) => known,
            None => {
                let slot = self.slot_in(segment, SlotKind::Shape);
                let array = self.unnoticed(array);
                let save = code!(span, rt => #slot = #rt::probe(&#array).grid::<#rank>(&#array););
                self.repeats(frame)?.hoisted.extend(save);
                self.windows.insert(name, slot);
                slot
            }
        };
        let length =
            |axis: usize| Key::over(&[&Key::of(shape)], code!(span => #shape.length(#axis)));
        let mut keys = keys.into_iter();
        let start = keys.next()?;
        Some((
            shape,
            keys.zip(1..).fold(start, |before, (at, axis)| before.times(&length(axis)).plus(&at)),
        ))
    }
}
