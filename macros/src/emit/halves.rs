//! Lends a call two ranges of one adjoint at once.

use super::places;
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub struct Halves {
    /// The arguments, in the order in which they are lent.
    pub arguments: [usize; 2],
    /// Finds where they lie, and declares `are_apart`.
    pub measure: TokenStream,
    pub are_apart: Ident,
    /// Declares `parts`, which keep the adjoint borrowed.
    pub lend: TokenStream,
    pub parts: [Ident; 2],
}

/// A place as a sequence, and the steps that narrow that.
fn narrowed(place: &Place) -> Option<(Place, TokenStream)> {
    let mut whole = place.clone();
    let count =
        whole.steps.iter().rev().take_while(|it| it.part.narrows() && it.hook.is_none()).count();
    let steps = whole.steps.split_off(whole.steps.len() - count);
    // A pointer's sites may differ in type, and a user's `Index` may give another place each time.
    whole.own_root().filter(|_| whole.hooks().count() == whole.views().count())?;
    let steps = steps.iter().map(|step| quote!(#step)).reduce(|a, b| quote!((#a, #b)))?;
    Some((whole, steps))
}

impl Halves {
    /// If the only two arguments that share a root are such ranges.
    pub fn of(tables: &Tables, call: &CallOp) -> Option<Self> {
        let order = super::lending::order(tables, call);
        let &(second, place, _) = order.iter().find(|&&(.., is_taken)| is_taken)?;
        let roots = tables.roots(place);
        let shares =
            |it: &&(usize, &Place, bool)| tables.roots(it.1).iter().any(|it| roots.contains(it));
        let [&(first, other, false), _] = Vec::from_iter(order.iter().filter(shares))[..] else {
            return None;
        };
        let ((whole, steps), (same, later)) = (narrowed(other)?, narrowed(place)?);
        (call.kind == CallKind::Other && whole.is_same(&same, FrameId(usize::MAX))).then_some(())?;
        let span = call.arguments[second].span;
        let [halves, are_apart, front, back] = ["halves", "are_apart", "first", "second"]
            .map(|name| names::numbered(name, call.pullback.0, span));
        let whole = places::visit(tables, &whole, span, &|place| place);
        Some(Halves {
            arguments: [first, second],
            measure: code!(span, rt =>
                let #halves = #rt::Halves::of(#whole, #steps, #later);
                let #are_apart = #halves.are_apart();
            ),
            lend: code!(span => let [#front, #back] = #halves.lend(#whole);),
            are_apart,
            parts: [front, back],
        })
    }

    /// The variable for this argument, if it is one of the two.
    pub fn part(&self, argument: usize) -> Option<&Ident> {
        self.arguments.iter().position(|&it| it == argument).map(|at| &self.parts[at])
    }
}
