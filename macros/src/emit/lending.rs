//! Hands a call's pullback the adjoints of its arguments, although two may lie in one root.

use super::context::Context;
use super::doubles::{self, Double};
use super::passes::visit_through;
use super::places;
use super::ranges::{Range, Ranges};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Dense;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

#[derive(Default)]
pub struct Lending {
    pub before: TokenStream,
    pub sinks: Vec<TokenStream>,
    /// Conditions under which the pullback first runs with these sinks.
    pub extra_runs: Vec<(Ident, Vec<TokenStream>)>,
    /// Statements for after those runs.
    pub lend: TokenStream,
    pub after: TokenStream,
}

/// The varied arguments in the order in which they are lent, each with whether an earlier one has its
/// root. Written ones go first. They cannot overlap one another, so theirs can be moved out.
/// Elements go last, since theirs are the cheapest to stand in for.
pub fn order<'c>(tables: &Tables, call: &'c CallOp) -> Vec<(usize, &'c Place, bool)> {
    let places =
        call.arguments.iter().enumerate().filter_map(|(at, it)| Some((at, it.place.as_ref()?)));
    let (mut places, mut lent) = (Vec::from_iter(places), Vec::new());
    let is_element =
        |place: &Place| matches!(place.steps.last(), Some(Step { part: Part::Element(_), .. }));
    places.sort_by_key(|&(at, place)| (!call.arguments[at].written, is_element(place)));
    let lend = |(at, place)| {
        let roots = tables.roots(place);
        let is_taken = roots.iter().any(|root| lent.contains(root));
        lent.extend(roots.into_iter().filter(|_| !is_taken));
        (at, place, is_taken)
    };
    places.into_iter().map(lend).collect()
}

fn spare(call: &CallOp, at: usize) -> Ident {
    names::local(&format!("spare{}_{at}", call.pullback.0), call.arguments[at].span)
}

/// A sweep of first order runs the pullback twice instead.
fn double<'c>(
    context: &Context,
    call: &'c CallOp,
    at: usize,
    is_curved: bool,
) -> Option<Double<'c>> {
    doubles::of_argument(context.tables, &context.steady, call, at).filter(|_| is_curved)
}

/// The stand-ins that keep their room from one turn of a loop to the next.
pub fn spares(context: &Context, is_curved: bool) -> Vec<Ident> {
    let (tables, mut found) = (context.tables, Vec::new());
    for call in tables.calls().filter(|call| call.is_users) {
        let waiting = order(tables, call)
            .into_iter()
            .filter(|&(at, _, is_taken)| is_taken && !call.arguments[at].written)
            .filter(|&(at, ..)| double(context, call, at, is_curved).is_none());
        found.extend(waiting.map(|(at, ..)| spare(call, at)));
    }
    found
}

impl Lending {
    /// A sweep of second order `is_curved`, and cannot run a pullback twice.
    pub fn of(context: &Context, call: &CallOp, dense: Option<&Dense>, is_curved: bool) -> Self {
        let (tables, none) = (context.tables, code!(call.span, rt => #rt::Sink::None));
        let nothing = vec![none; call.arguments.len()];
        let mut lending = Lending { sinks: nothing.clone(), ..Lending::default() };
        let only_reads = call.result.is_some() && call.arguments.iter().all(|it| !it.written);
        let ranges = Ranges::of(tables, call);
        (lending.before, lending.lend) = (ranges.measure.clone(), ranges.lend.clone());
        for (at, place, is_taken) in order(tables, call) {
            let Argument { written, is_checked, mode, span, .. } = call.arguments[at];
            let (rt, spare) = (names::runtime(span), spare(call, at));
            let visit = |finish: places::Use| visit_through(dense, tables, place, span, finish);
            let sink = |place: TokenStream| match written {
                _ if is_checked => code!(span => #rt::sink(#place)),
                _ if mode.is_some() => code!(span => #rt::receiver_sink(#mode, #place)),
                true => code!(span => #rt::written_sink(#place)),
                false => code!(span => #rt::sink(#place)),
            };
            let range = ranges.range(at);
            if let Some(Range { part, is_apart: None, .. }) = range {
                lending.sinks[at] = sink(quote!(#part));
                continue;
            } else if let Some(result) = context
                .locals
                .operator_result(place)
                .filter(|_| call.operator().is_some() && !written)
            {
                lending.sinks[at] = code!(span => #rt::Sink::Lazy(&mut #result));
                continue;
            } else if !is_taken {
                lending.sinks[at] = visit(&sink);
                continue;
            } else if written {
                let (taken, carry) = (
                    visit(&|place| code!(span => #rt::take(#place))),
                    visit(&|place| code!(span => #rt::carry(#place, #spare))),
                );
                lending.before.extend(quote!(let mut #spare = #taken;));
                lending.sinks[at] = sink(code!(span => #rt::Some(&mut #spare)));
                lending.after.extend(quote!(#carry;));
                continue;
            }
            let (given, is_movable) =
                (names::numbered("stand_in", at, span), is_movable(tables, call, at));
            let is_apart = range.and_then(|it| it.is_apart.as_ref());
            let overlaps = is_apart.map(|is_apart| quote!(!#is_apart));
            let (guard, mut unless) = (Vec::from_iter(&overlaps), None);
            if call.is_users && only_reads && !is_curved && outlasts_turn(tables, call, place) {
                let (name, mut sinks) = (names::numbered("long", at, span), nothing.clone());
                let is_long = visit(&|place| code!(span => #rt::is_long(#place, #is_movable)));
                lending.before.extend(quote!(let #name = #(#guard &&)* #is_long;));
                sinks[at] = visit(&sink);
                unless = Some(code!(span => if #name { #rt::Sink::None } else));
                lending.extra_runs.push((name, sinks));
            }
            let double = double(context, call, at, is_curved);
            let room = match &double {
                Some(Double { name, .. }) => code!(span => #name.get_or_insert_with(#rt::fresh)),
                None => quote!(&mut #spare),
            };
            let stand_in =
                visit(&|place| sink(code!(span => #rt::stand_in(#place, #is_movable, #room))));
            let give_back = visit(&|place| match double {
                Some(_) => code!(span => #rt::give_back_or_keep(#place, #is_movable, #room)),
                None => code!(span => #rt::give_back(#place, #room)),
            });
            let own = (!call.is_users).then(|| code!(span => let mut #spare = #rt::fresh();));
            let shared =
                is_apart.map(|is_apart| code!(span => if #is_apart { #rt::Sink::None } else));
            lending.before.extend(quote!(#own let #given = #shared #unless { #stand_in };));
            lending.sinks[at] = match range {
                Some(Range { part, .. }) => {
                    let own = sink(quote!(#part));
                    quote!(if #is_apart { #own } else { #given })
                }
                None => quote!(#given),
            };
            lending.after.extend(quote!(#(if #guard)* { #give_back; }));
            lending.after.extend((!call.is_users).then(|| code!(span => #rt::discard(#spare);)));
        }
        lending
    }
}

/// Whether the place of an argument can be emptied for the call. Moving what another argument
/// evidently reads too would only make that grow again.
fn is_movable(tables: &Tables, call: &CallOp, at: usize) -> bool {
    let Some(place) = &call.arguments[at].place else { return false };
    let roots = tables.roots(place);
    let mut others = call.arguments.iter().enumerate().filter(|&(other, _)| other != at);
    others.all(|(_, argument)| {
        argument.place.as_ref().is_none_or(|other| {
            let is_shared = tables.roots(other).iter().any(|root| roots.contains(root));
            !is_shared || other.is_apart_from(place) || !argument.written && !place.steps.is_empty()
        })
    })
}

/// If not, making the value has cost as much as its stand-in will.
fn outlasts_turn(tables: &Tables, call: &CallOp, place: &Place) -> bool {
    tables.roots(place).into_iter().any(|root| {
        matches!(tables[root].origin, AdjointOrigin::Sink)
            || tables[root].frame != tables[call.pullback].frame
    })
}
