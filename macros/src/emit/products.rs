//! Second order for a [`Dense`] loop that only does `sum += left * right`. Its sweeps are then those
//! of first order, and its terms are made for all turns at once.

use super::context::Context;
use super::dense::{Dense, Port};
use super::places;
use super::usage::segments_of;
use crate::ir::*;
use crate::names::{self, code};
use crate::vocabulary::operators::Arithmetic;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::HashMap;

pub struct SumOfProducts<'a> {
    tables: &'a Tables,
    frame: FrameId,
    sum: &'a Port,
    factors: [&'a Port; 2],
}

/// What a variable of the turn holds.
#[derive(Clone, Copy)]
enum Held {
    Port(usize),
    Product([usize; 2]),
}

impl<'a> SumOfProducts<'a> {
    pub fn of(context: &Context<'a>, dense: &'a Dense, frame: FrameId) -> Option<Self> {
        let (tables, mut locals, mut found) = (context.tables, HashMap::new(), None);
        let local = |place: &Place| match place.root {
            Root::Adjoint(root) if place.steps.is_empty() && tables[root].frame == frame => {
                Some(root)
            }
            _ => None,
        };
        for op in segments_of(tables, frame).into_iter().flat_map(|segment| &tables[segment].ops) {
            let held = |place: &Place| {
                dense.port(place).map(Held::Port).or_else(|| locals.get(&local(place)?).copied())
            };
            let (to, value) = match op {
                Op::Store { to, from: Stored::Copy(Source::Place(from)), .. } => {
                    (local(to)?, held(from)?)
                }
                Op::Call(call) => {
                    let Hole::Operator(OperatorHole { rule, .. }) =
                        context.callers.get(&call.pullback)?
                    else {
                        return None;
                    };
                    let [left, right] =
                        [0, 1].map(|side| held(call.arguments[side].place.as_ref()?));
                    match (rule, call.result, left?, right?) {
                        (Arithmetic::Mul, Some(result), Held::Port(a), Held::Port(b)) => {
                            (result, Held::Product([a, b]))
                        }
                        (Arithmetic::Add, None, Held::Port(sum), Held::Product(factors))
                            if found.is_none() =>
                        {
                            // A copy of the sum is not the sum.
                            dense.port(call.arguments[0].place.as_ref()?)?;
                            found = Some((sum, factors));
                            continue;
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            };
            locals.insert(to, value);
        }
        // A strided array may have slices in one sweep and none in the next, and a hook may be the user's.
        let is_plain = |port: &Port| {
            matches!(port.base.root, Root::Adjoint(_))
                && port
                    .base
                    .steps
                    .iter()
                    .filter_map(|step| step.hook)
                    .all(|hook| hook.frame != frame)
                && port.moving.as_ref().is_none_or(|step| !step.may_be_strided)
        };
        let (sum, factors) = found
            .filter(|(sum, factors)| !factors.contains(sum) && dense.ports.iter().all(is_plain))?;
        Some(SumOfProducts {
            tables,
            frame,
            sum: &dense.ports[sum],
            factors: factors.map(|at| &dense.ports[at]),
        })
    }

    /// Each of these expects the local `count`.
    fn visit(&self, port: &Port, finish: places::Use) -> TokenStream {
        let (here, turn) = (Span::call_site(), self.frame.turn());
        let Some(Step { key, span, .. }) = &port.moving else {
            return places::visit(self.tables, &port.base, here, finish);
        };
        let count = names::local("count", here);
        let all = code!(*span, rt => { let #turn = 0; #rt::Start::run(#key, #count) });
        places::visit(self.tables, &port.base, *span, &|base| {
            finish(places::descend(base, &all, None::<SlotId>, *span))
        })
    }

    /// It has to hold for the loop to be treated so, and is the same in every sweep.
    pub fn condition(&self) -> TokenStream {
        let count = names::local("count", Span::call_site());
        let test =
            |port| self.visit(port, &|run| code!(Span::call_site(), rt => #rt::is_floats(#run)));
        let tests = self.factors.into_iter().chain([self.sum]).map(test);
        quote!(#count > 0 #(&& (#tests))*)
    }

    fn note(&self, port: &Port) -> TokenStream {
        let here = Span::call_site();
        let [runs, run, count] = ["runs", "run", "count"].map(|name| names::local(name, here));
        let copy = self.visit(port, &|place| quote!(#runs.note(#place)));
        if port.moving.is_none() {
            return quote!(#copy;);
        }
        let mut whole = port.base.clone();
        while whole.steps.pop_if(|step| step.narrows).is_some() {}
        let addresses = self.visit(port, &|place| code!(here, rt => #rt::addresses(#place)));
        let within = places::visit(
            self.tables,
            &whole,
            here,
            &|whole| quote!(#runs.note_within(#whole, #run, #count)),
        );
        quote!(let #run = #addresses; if !(#within) { #copy; })
    }

    /// Statements for before the loop, in a forward sweep.
    pub fn before_push(&self) -> TokenStream {
        let [runs, bend] = ["runs", "bend"].map(|name| names::local(name, Span::call_site()));
        let notes = self.factors.map(|factor| self.note(factor));
        code!(Span::call_site(), rt => if let #rt::Some(#bend) = #bend { let mut #runs = #bend.runs(); #(#notes)* })
    }

    /// And in a reverse one.
    pub fn before_pull(&self) -> TokenStream {
        let here = Span::call_site();
        let [runs, curvature, count, terms] =
            ["runs", "curvature", "count", "terms"].map(|name| names::local(name, here));
        let add = |side: usize| {
            self.visit(
                self.factors[side],
                &|run| code!(here, rt => #rt::add_terms(#run, #terms[#side])),
            )
        };
        let (note, adds) = (self.note(self.sum), [0, 1].map(add));
        quote!({
            let mut #runs = #curvature.runs();
            if #runs.has_seeds() { let #terms = #runs.terms(#count); #(#adds;)* } else { #note }
        })
    }
}
