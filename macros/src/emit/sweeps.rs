//! The sweeps of a body, as a function's twin and a closure's both have them.

use super::context::Context;
use super::fused::Fused;
use super::primal::Primal;
use super::records::record_of;
use super::recursion;
use super::replay::{self, Way};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::options::Modes;
use proc_macro2::{Span, TokenStream};
use quote::quote;

#[derive(Default)]
pub struct Sweeps {
    /// Items, and the declarations of what is recorded.
    pub items: TokenStream,
    pub declarations: TokenStream,
    /// An expression, which runs the function.
    pub primal: TokenStream,
    /// A tuple of the variables that hold the record.
    pub record: TokenStream,
    /// Each is statements, which expect the adjoints of the result and the parameters to be
    /// declared. Those of a mode that the function lacks are empty.
    pub pull: TokenStream,
    /// It also expects the local `second_order`.
    pub push: TokenStream,
    /// It also expects the local `curvature`.
    pub curved: TokenStream,
}

impl Sweeps {
    pub fn of(function: &Function, body: &Body) -> Self {
        let context = Context::new(function, body, true);
        let mut sweeps = Sweeps::running(&context, body, None);
        let sweep =
            |least: Modes, way| (function.modes >= least).then(|| replay::sweep(&context, way));
        sweeps.record = record_of(&body.tables, &context.usage, FUNCTION);
        sweeps.pull = replay::sweep(&context, Way::Pull);
        sweeps.push = sweep(Modes::Forward, Way::Push).unwrap_or_default();
        sweeps.curved = sweep(Modes::Second, Way::Curved).unwrap_or_default();
        sweeps
    }

    /// The forward sweep is a part of `primal`, which expects what `push` would.
    pub fn fused(function: &Function, body: &Body) -> Self {
        let context = Context::new(function, body, false);
        let fused = Fused::new(&context, super::views::is_given(function, body, true));
        Sweeps { push: fused.end(FUNCTION), ..Sweeps::running(&context, body, Some(&fused)) }
    }

    /// For a function's own sweeps, whose twin has the check of [`recursion::guarded`].
    pub fn with_room(mut self, function: &Function, body: &Body) -> Self {
        if let Some(size) = recursion::size_of_arrays(function, body) {
            self.declarations.extend(size);
            // Only a sweep over a record has a frame of its own.
            for sweep in [&mut self.pull, &mut self.push, &mut self.curved]
                .into_iter()
                .filter(|_| !self.record.is_empty())
            {
                *sweep = recursion::with_room(std::mem::take(sweep));
            }
        }
        self
    }

    fn running(context: &Context, body: &Body, fused: Option<&Fused>) -> Self {
        let (&Context { function, tables, .. }, here) = (context, Span::call_site());
        let (checks, checked) =
            if fused.is_none() { context.mode_checks() } else { Default::default() };
        let usage = &context.usage;
        let primal = Primal {
            tables,
            usage,
            function,
            fused,
            checked: &checked,
            wanted: Default::default(),
            calls: tables.calls().map(|call| (call.pullback, call)).collect(),
        };
        let witness = |id: WitnessId| code!(here, rt => let #id = #rt::kind(););
        let witnesses = (0..tables.witnesses.len()).map(WitnessId).map(witness);
        let declarations = primal.declarations(FUNCTION);
        let (code, calls) = (primal.code(&body.code), primal.shared_calls());
        Sweeps {
            items: primal.statements(&body.items),
            declarations: quote!(#checks #(#witnesses)* #declarations #calls),
            primal: code,
            ..Sweeps::default()
        }
    }
}

/// The body of a closure for both ways, whose parameter is the local `way`. `push` ends with the
/// tangent of the result.
pub fn either_way(
    modes: Modes,
    seed: AdjointId,
    [pull, push, curved]: [TokenStream; 3],
    span: Span,
) -> TokenStream {
    let [way, second_order, curvature] =
        ["way", "second_order", "curvature"].map(|name| names::local(name, span));
    let rt = names::runtime(span);
    let curved = (modes == Modes::Second).then(
        || code!(span => #rt::Way::Pull(mut #seed, #rt::Some(#curvature)) => { #curved #rt::None }),
    );
    let push = match modes {
        Modes::Reverse => code!(span => ::core::unreachable!("its function has only reverse mode")),
        Modes::Forward => {
            code!(span => { let #second_order: #rt::SecondOrder<'_> = #rt::None; #rt::Some({ #push }) })
        }
        Modes::Second => code!(span => #rt::Some({ #push })),
    };
    code!(span => match #way {
        #curved
        #rt::Way::Pull(mut #seed, _) => { #pull #rt::None }
        #rt::Way::Push(#second_order) => #push,
    })
}
