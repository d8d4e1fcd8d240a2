//! Prints the kernel of a whole function, which is generic over its tangents and adjoints.

mod arrays;
mod forward;
mod reverse;
mod sites;
mod windows;

use super::outline::Site;
use super::ranges::Ranges;
use super::records::Records;
use super::runs;
use crate::lanes::activity::Each;
use crate::lanes::linearise::Tangents;
use crate::lanes::print::{frame, kernel, named};
use crate::lanes::program::*;
use crate::names::{self, code};
use crate::syntax::Function;
use proc_macro2::{Ident, TokenStream};
use std::cell::RefCell;
use std::collections::BTreeSet;

pub use arrays::Arrays;

pub struct Printer<'a> {
    pub program: &'a Program,
    pub tangents: Tangents,
    pub active: Each<bool>,
    pub records: Records,
    pub sites: Vec<Site>,
    pub ranges: Ranges,
    pub arrays: Arrays,
    /// Those that the loop in hand has used.
    pub windows: RefCell<BTreeSet<windows::Window>>,
}

/// The adjoint of a value, a variable or a buffer.
fn adjoint(of: impl quote::ToTokens) -> Ident {
    quote::format_ident!(
        "d_{}",
        of.to_token_stream().to_string(),
        span = proc_macro2::Span::mixed_site()
    )
}

fn zero(kind: Kind) -> TokenStream {
    match kind {
        Kind::Float => kernel!(0.0 as F),
        Kind::Tangent => kernel!(no_tangent),
        Kind::Bool => kernel!(false),
        _ => kernel!(0_i64),
    }
}

fn zero_adjoint(kind: Kind) -> TokenStream {
    if kind == Kind::Tangent { kernel!(no_adjoint) } else { kernel!(no_curvature) }
}

impl Printer<'_> {
    /// The body of the function that is given a `job`, and references to the arguments. `sizes` are
    /// the numbers of floats in the value and in those.
    pub fn body(&self, function: &Function, sizes: [Option<usize>; 2]) -> TokenStream {
        let (program, span) = (self.program, function.ident.span());
        let (generics, types) = frame::signature(program, program.inputs.iter(), true, span);
        let inputs = Vec::from_iter((0..types.len()).map(|at| named("input", at)));
        let [rows, columns] =
            sizes.map(|it| it.map_or(kernel!(Pooled<f64>), |it| kernel!([f64; #it])));
        let (memory, forward, reverse) =
            (self.memory(), self.forward(PRELUDE), self.reverse_sweep());
        let sites = self.sites.iter().map(|it| it.function(function));
        let items = kernel! {
            #[derive(Clone, Copy)]
            pub(super) struct Inputs<T>(pub(super) T);

            impl<#(#generics),*> Kernel for Inputs<(#(&#types,)*)> {
                type Rows = #rows;
                type Columns = #columns;

                #[inline(always)]
                fn run<T: Times<A>, A: Linear>(
                    self,
                    (no_tangent, no_adjoint, no_curvature): (T, A, T::Product),
                    direction: impl Fn(usize) -> T,
                    mut output: impl FnMut(usize, f64, T),
                    seed: impl Fn(usize) -> (A, T::Product),
                    mut gradient: impl FnMut(usize, A, T::Product),
                ) -> Result<[usize; 2], Obstacle> {
                    let ((#(#inputs,)*), mut row, mut column) = (self.0, 0, 0);
                    #memory
                    #forward
                    let sizes = [row, column];
                    if const { !A::IS_NOTHING } { #reverse }
                    Ok(sizes)
                }
            }
            #(#sites)*
        };
        let (module, job, lanes) =
            (frame::module(span), names::local("job", span), frame::runtime(span));
        let (places, inputs) = (program.inputs.iter().map(|it| &it.place), kernel!(Inputs));
        let run = code!(span => #lanes::Job::run(#job, #module::#inputs((#(&#places,)*))));
        frame::around(function, program, items, run, span)
    }

    fn kind_of(&self, buffer: Buffer) -> Kind {
        if self.tangents.buffers.values().any(|it| *it == buffer) {
            Kind::Tangent
        } else {
            Kind::Float
        }
    }

    /// Room for what has an `item` for each float of `buffer`.
    fn room_like(&self, buffer: Buffer, item: &TokenStream) -> TokenStream {
        match self.arrays.length(buffer) {
            Some(length) => kernel!([#item; #length]),
            None => kernel!(Pooled::like(#item)),
        }
    }

    fn saved_in(&self, region: RegionId) -> Vec<Id> {
        self.records.saved.iter().copied().filter(|&id| self.program[id].region == region).collect()
    }

    fn recorded_regions(&self) -> impl Iterator<Item = RegionId> {
        let all = self.records.saved.iter().map(|&it| self.program[it].region);
        BTreeSet::from_iter(all).into_iter()
    }

    fn memory(&self) -> TokenStream {
        let variables = self.program.variables.iter().enumerate().map(|(at, &(kind, _))| {
            let (variable, zero) = (Variable(at), zero(kind));
            kernel!(let mut #variable = #zero;)
        });
        let buffers = (0..self.program.buffers.len()).map(Buffer).map(|buffer| {
            let room = self.room_like(buffer, &zero(self.kind_of(buffer)));
            kernel!(let mut #buffer = #room;)
        });
        let stacks = self.recorded_regions().map(|region| {
            let stack = named("stack", region.0);
            match runs(self.program, region) {
                Some(runs @ ..=16) => kernel!(let mut #stack = ShortStack::<_, #runs>::new();),
                _ => kernel!(let mut #stack = Stack::default();),
            }
        });
        let sites = self.sites.iter().map(|it| named("sums", it.region.0));
        kernel!(#(#variables)* #(#buffers)* #(#stacks)* #(let mut #sites = None;)*)
    }
}
