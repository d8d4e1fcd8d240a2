//! The two sweeps of a body, as a function's twin and a closure's both have them.

use super::backward;
use super::primal::Primal;
use super::usage::Usage;
use crate::ir::{Body, FUNCTION, Witness, WitnessId};
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub struct Sweeps {
    /// Items, and the declarations of what is recorded.
    pub items: TokenStream,
    pub declarations: TokenStream,
    /// An expression.
    pub forward: TokenStream,
    /// Statements, which expect the seed and the adjoints of the parameters to be declared.
    pub backward: TokenStream,
}

impl Sweeps {
    pub fn of(body: &Body) -> Self {
        let (tables, here) = (&body.tables, Span::call_site());
        let usage = Usage::of(tables);
        let forward = Primal { tables, usage: &usage };
        let witness = |(id, witness): (WitnessId, &Witness)| match witness {
            Witness::OfAdjoint => code!(here, rt => let #id = #rt::kind();),
            Witness::OfValue => code!(here, rt => let #id = #rt::watch();),
        };
        let witnesses = (0..).map(WitnessId).zip(&tables.witnesses).map(witness);
        let declarations = forward.declarations(FUNCTION);
        Sweeps {
            items: forward.fill(&body.items),
            declarations: quote!(#(#witnesses)* #declarations),
            forward: forward.fill(&body.code),
            backward: backward::sweep(body, &usage),
        }
    }
}
