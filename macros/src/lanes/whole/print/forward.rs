//! The run of a function with its tangents.

use super::{Printer, zero};
use crate::lanes::print::{kernel, named, scalars};
use crate::lanes::program::*;
use proc_macro2::TokenStream;
use quote::ToTokens;

/// `sum` and a multiple of `term`.
pub(super) fn added(
    sum: TokenStream,
    term: impl ToTokens,
    slope: Option<impl ToTokens>,
    is_negated: bool,
) -> TokenStream {
    match (slope, is_negated) {
        (None, false) => kernel!(#sum.plus(#term)),
        (None, true) => kernel!(#sum.minus(#term)),
        (Some(slope), false) => kernel!(#term.scaled_plus(#slope, #sum)),
        (Some(slope), true) => kernel!(#term.scaled_plus(-#slope, #sum)),
    }
}

impl Printer<'_> {
    pub(super) fn forward(&self, region: RegionId) -> TokenStream {
        let statements = self.program.regions[region.0].statements.iter();
        let statements = statements.map(|&it| self.statement(region, it));
        let (saved, stack) = (self.saved_in(region), named("stack", region.0));
        let record = (!saved.is_empty())
            .then(|| kernel!(if const { !A::IS_NOTHING } { #stack.push((#(#saved,)*)); }));
        kernel!(#(#statements)* #record)
    }

    fn statement(&self, region: RegionId, statement: Statement) -> TokenStream {
        match statement {
            Statement::Define(id) => self.definition(id),
            Statement::Set(variable, value) => kernel!(#variable = #value;),
            Statement::Reserve(buffer, length) => {
                let zero = zero(self.kind_of(buffer));
                kernel!(#buffer.lengthen(#length, #zero)?;)
            }
            Statement::Store { buffer, at, value, adds } => self
                .slot(region, buffer, buffer, at)
                .update(|old| match (adds, self.kind_of(buffer)) {
                    (false, _) => kernel!(#value),
                    (_, Kind::Float) => kernel!(#old + #value),
                    _ => kernel!(#old.plus(#value)),
                }),
            Statement::Term(0, value) => kernel!(let value = f64::from(#value);),
            Statement::Term(_, tangent) => kernel!(output(row, value, #tangent); row += 1;),
            Statement::Run(region) => match self.sites.iter().find(|it| it.region == region) {
                Some(site) => self.run_in_lanes(site, self.controlled(region)),
                None => self.controlled(region),
            },
        }
    }

    fn controlled(&self, region: RegionId) -> TokenStream {
        let (Region { control, until, .. }, body) =
            (&self.program.regions[region.0], || self.forward(region));
        let (counter, turns) = (named("counter", region.0), named("turns", region.0));
        match (*control, until) {
            (Control::Repeats(count), None) => {
                let room = self.room(region, &kernel!(#count));
                TokenStream::from_iter([room, self.counted(region, count, false, body)])
            }
            (Control::Repeats(count), Some((flag, _))) => {
                let (room, body) = (self.room(region, &kernel!(1)), body());
                kernel! {
                    let mut #turns = 0;
                    while !#flag && #turns < #count { let #counter = #turns; #turns += 1; #room #body }
                }
            }
            (Control::OnlyIf(condition), _) => {
                let body = body();
                kernel!(if #condition { #body })
            }
            (Control::Once, _) => body(),
        }
    }

    /// Makes room for the records of so many runs of `region`, outside its loops.
    fn room(&self, region: RegionId, runs: &TokenStream) -> TokenStream {
        let recorded = self.program.arms_of(region).into_iter();
        let stacks = recorded.filter(|&it| !self.saved_in(it).is_empty());
        let stacks = Vec::from_iter(stacks.map(|it| named("stack", it.0)));
        kernel!(#(if const { !A::IS_NOTHING } { #stacks.reserve(#runs)?; })*)
    }

    pub(super) fn definition(&self, id: Id) -> TokenStream {
        let value = match &self.program[id].op {
            Op::Check(_) if self.ranges.is_tested_outside(id) => return TokenStream::new(),
            Op::Check(holds) => return kernel!(require(#holds, Obstacle::Range)?;),
            Op::Binary(op, a, b) if self.ranges.follows_counter(id) => match op {
                Binary::Add => kernel!(#a.wrapping_add(#b)),
                Binary::Sub => kernel!(#a.wrapping_sub(#b)),
                _ => kernel!(#a.wrapping_mul(#b)),
            },
            Op::Element(..) if let Some(element) = self.element(id) => element,
            &Op::Load(buffer, at) => self.slot(self.program[id].region, buffer, buffer, at).read(),
            Op::Direction(_) => return kernel!(let #id = direction(column); column += 1;),
            Op::Combination(shares) => shares.iter().fold(kernel!(no_tangent), |sum, it| {
                added(sum, it.tangent, it.slope, it.is_negated)
            }),
            _ => scalars::operation(self.program, id, ToTokens::into_token_stream),
        };
        kernel!(let #id = #value;)
    }
}
