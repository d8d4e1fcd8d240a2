//! Doubles: a second adjoint or tangent of a place that a loop leaves alone, for the calls in it that
//! cannot be lent the first. It is added to that, or copied from it, once for the loop.

use super::{lending, places};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::Steady;
use proc_macro2::{Ident, TokenStream};

pub struct Double<'t> {
    /// An `Option`.
    pub name: Ident,
    pub source: &'t Place,
    pub steady: FrameId,
    /// Else it is an argument's, which a reverse sweep of first order does without.
    pub is_exchanged: bool,
}

pub fn of_argument<'t>(
    tables: &Tables,
    steady: &Steady,
    call: &'t CallOp,
    at: usize,
) -> Option<Double<'t>> {
    let source = call.arguments[at].place.as_ref().filter(|_| call.is_users)?;
    let steady = steady.outermost(tables, source, tables[call.pullback].frame)?;
    let name = names::local(&format!("double{}_{at}", call.pullback.0), call.span);
    Some(Double { name, source, steady, is_exchanged: false })
}

fn of_exchange(call: &CallOp, number: usize) -> Option<Double<'_>> {
    let Exchange { ref source, steady, .. } = call.exchanges[number];
    let name = names::local(&format!("held{}_{number}", call.pullback.0), call.span);
    Some(Double { name, source, steady: steady?, is_exchanged: true })
}

pub fn all<'t>(tables: &'t Tables, steady: &Steady) -> Vec<Double<'t>> {
    let mut found = Vec::new();
    for call in tables.calls().filter(|call| call.is_users) {
        let later = lending::order(tables, call).into_iter().filter(|&(.., is_taken)| is_taken);
        found.extend(later.filter_map(|(at, ..)| of_argument(tables, steady, call, at)));
        found.extend((0..call.exchanges.len()).filter_map(|number| of_exchange(call, number)));
    }
    found
}

/// Statements for before a call, and the same for after it.
pub fn exchanges(tables: &Tables, call: &CallOp, is_forward: bool) -> TokenStream {
    let exchange = |(number, Exchange { part, source, is_free, .. }): (usize, &Exchange)| {
        let span = call.span;
        let [part, source] = [part, source].map(|it| places::visit(tables, it, span, &|it| it));
        match of_exchange(call, number) {
            None => code!(span, rt => #rt::exchange(#part, #source);),
            Some(Double { name, .. }) => {
                code!(span, rt => #rt::exchange_or_double(#part, #source, #is_free, &mut #name, #is_forward);)
            }
        }
    };
    // A double is copied from its source before another part has taken that.
    let mut all = Vec::from_iter(call.exchanges.iter().enumerate());
    all.sort_by_key(|(_, it)| it.is_free);
    all.into_iter().map(exchange).collect()
}

/// `sweep`, which reverses the loop `frame`, with its doubles.
pub fn around(
    tables: &Tables,
    all: &[Double],
    frame: FrameId,
    is_curved: bool,
    sweep: TokenStream,
) -> TokenStream {
    let own = all.iter().filter(|it| it.steady == frame && (it.is_exchanged || is_curved));
    own.fold(sweep, |sweep, Double { name, source, .. }| {
        let (span, source) = (name.span(), places::visit(tables, source, name.span(), &|it| it));
        code!(span, rt =>
            let mut #name = #rt::None;
            #sweep
            if let #rt::Some(#name) = #name { #rt::carry(#source, #name); }
        )
    })
}
