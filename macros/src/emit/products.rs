//! Writes the terms of second order of a [`SumOfProducts`].

use super::places;
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Port;
use crate::opt::products::SumOfProducts;
use proc_macro2::{Span, TokenStream};
use quote::quote;

impl SumOfProducts<'_> {
    /// Each of these expects the local `count`.
    fn visit(&self, port: &Port, finish: places::Use) -> TokenStream {
        let (here, turn) = (Span::call_site(), self.frame.turn());
        let Some(key @ Step { span, .. }) = &port.moving else {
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
        while whole.steps.pop_if(|step| step.part.narrows()).is_some() {}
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
        let [runs, second_order] =
            ["runs", "second_order"].map(|name| names::local(name, Span::call_site()));
        let notes = self.factors.map(|factor| self.note(factor));
        code!(Span::call_site(), rt => if let #rt::Some(#second_order) = #second_order { let mut #runs = #second_order.runs(); #(#notes)* })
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
