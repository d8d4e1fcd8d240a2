//! Lends a call several ranges of one adjoint at once.

use super::places;
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

#[derive(Default)]
pub struct Ranges {
    /// Finds where they lie.
    pub measure: TokenStream,
    /// Declares the parts, which keep their adjoints borrowed.
    pub lend: TokenStream,
    pub parts: Vec<Range>,
}

pub struct Range {
    argument: usize,
    pub part: Ident,
    /// Whether that part may be used. `None` if it overlaps no earlier one.
    pub is_apart: Option<TokenStream>,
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

impl Ranges {
    /// For each argument that is lent a root and is a range, with the later ranges of its sequence.
    pub fn of(tables: &Tables, call: &CallOp) -> Self {
        let (order, mut ranges) = (super::lending::order(tables, call), Ranges::default());
        let lent =
            order.iter().filter(|&&(.., is_taken)| !is_taken && call.kind == CallKind::Other);
        for &(first, place, _) in lent {
            let Some((whole, _)) = narrowed(place) else { continue };
            let of_whole = |&(at, place, _): &(usize, &Place, bool)| {
                let (same, steps) = narrowed(place)?;
                whole.is_same(&same, FrameId(usize::MAX)).then_some((at, steps))
            };
            let (arguments, steps): (Vec<_>, Vec<_>) = order.iter().filter_map(of_whole).unzip();
            if arguments.len() < 2 {
                continue;
            }
            let span = call.arguments[first].span;
            let name = |name: &str, at: usize| {
                names::local(&format!("{name}{}_{at}", call.pullback.0), span)
            };
            let (found, all) = (name("ranges", first), names::local("all", span));
            let whole = places::visit(tables, &whole, span, &|place| place);
            ranges.measure.extend(code!(span, rt =>
                let #all = #rt::span_of(#whole);
                let #found = #rt::Ranges::new([#(#rt::Narrowing::within(#steps, #all)),*]);
            ));
            let parts = arguments.iter().map(|&at| name("part", at));
            ranges.lend.extend(code!(span => let [#(#parts),*] = #found.lend(#whole);));
            for (number, argument) in arguments.into_iter().enumerate() {
                let may_overlap = number > 0 && !call.arguments[argument].written;
                let is_apart = may_overlap.then(|| code!(span => #found.are_apart[#number]));
                ranges.parts.push(Range { argument, part: name("part", argument), is_apart });
            }
        }
        ranges
    }

    pub fn range(&self, argument: usize) -> Option<&Range> {
        self.parts.iter().find(|it| it.argument == argument)
    }
}
