//! A counted loop, with its tests before it. An innermost one also cuts out each run of floats that it
//! passes over, which the optimiser can then index without a check.

use super::Printer;
use crate::lanes::print::{kernel, named, scalars};
use crate::lanes::program::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use std::collections::BTreeSet;

/// A sequence and the index into it. A buffer is read through cells, since its windows may overlap.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    sequence: String,
    at: Id,
    is_buffer: bool,
}

impl Window {
    fn names(&self) -> [Ident; 2] {
        let span = proc_macro2::Span::mixed_site();
        let own = format_ident!("{}_at{}", self.sequence, self.at.0, span = span);
        [Ident::new(&self.sequence, span), own]
    }
}

pub(super) enum Slot {
    Place(TokenStream),
    /// A reference to one.
    Cell(TokenStream),
}

impl Slot {
    pub fn read(self) -> TokenStream {
        match self {
            Slot::Place(place) => place,
            Slot::Cell(cell) => kernel!(#cell.get()),
        }
    }

    /// `new` makes the expression that is stored, from one for what is there.
    pub fn update(self, new: impl FnOnce(&TokenStream) -> TokenStream) -> TokenStream {
        match self {
            Slot::Place(place) => {
                let new = new(&place);
                kernel!(#place = #new;)
            }
            Slot::Cell(cell) => {
                let new = new(&kernel!(place.get()));
                kernel!(let place = #cell; place.set(#new);)
            }
        }
    }
}

impl Printer<'_> {
    /// `None` unless a statement of `region` can read `sequence` at `at` through a window.
    fn window(
        &self,
        region: RegionId,
        sequence: &impl ToTokens,
        at: Id,
        buffer: Option<Buffer>,
    ) -> Option<TokenStream> {
        (self.program[at].region == region && self.ranges.has_unit_step(at)).then_some(())?;
        let is_in_the_way = |&(_, statement): &(RegionId, Statement)| match statement {
            Statement::Run(inner) => {
                matches!(self.program.regions[inner.0].control, Control::Repeats(_))
            }
            Statement::Reserve(it, _) => Some(it) == buffer,
            _ => false,
        };
        (!self.program.in_order(region).iter().any(is_in_the_way)).then_some(())?;
        let sequence = sequence.to_token_stream().to_string();
        let window = Window { sequence, at, is_buffer: buffer.is_some() };
        let ([_, name], counter) = (window.names(), named("counter", region.0));
        self.windows.borrow_mut().insert(window);
        Some(kernel!((&#name[#counter as usize])))
    }

    /// The float at an index of `buffer`, or of its adjoint, as `name` says.
    pub(super) fn slot(
        &self,
        region: RegionId,
        buffer: Buffer,
        name: impl ToTokens,
        at: Id,
    ) -> Slot {
        if let Some(at) = self.arrays.index(self.program, region, buffer, at) {
            return Slot::Place(kernel!(#name[#at]));
        }
        let window = self.window(region, &name, at, Some(buffer));
        Slot::Cell(window.unwrap_or_else(|| kernel!(#name.slot(#at)?)))
    }

    /// A reference to an element of an input.
    pub(super) fn element(&self, id: Id) -> Option<TokenStream> {
        let Definition { op: Op::Element(sequence, at), region, .. } = self.program[id] else {
            return None;
        };
        (self.program[sequence].region != region).then_some(())?;
        self.window(region, &sequence, at, None)
    }

    /// What `body` prints, for each turn of `region`.
    pub(super) fn counted(
        &self,
        region: RegionId,
        count: Id,
        is_reversed: bool,
        body: impl FnOnce() -> TokenStream,
    ) -> TokenStream {
        let (body, counter) = (body(), named("counter", region.0));
        let windows = self.windows.take();
        let is_wanted = |id: &Id| !is_reversed || self.records.again.contains(id);
        let tested = self.program.regions[region.0].definitions().filter(is_wanted);
        let tests = tested.filter(|&id| self.ranges.is_tested_outside(id)).map(|id| {
            match self.program[id].op {
                Op::Check(holds) => kernel!(require(#holds, Obstacle::Range)?;),
                _ => {
                    let value = scalars::operation(self.program, id, ToTokens::into_token_stream);
                    kernel!(let #id = #value;)
                }
            }
        });
        let tests = TokenStream::from_iter(tests);
        let buffers = windows.iter().filter(|it| it.is_buffer).map(|it| it.names()[0].clone());
        let buffers = BTreeSet::from_iter(buffers).into_iter();
        let cuts = windows.iter().map(|window| {
            let ([sequence, name], at) = (window.names(), window.at);
            kernel!(let #name = window(#sequence, #at, #count)?;)
        });
        let (last, order) = match is_reversed {
            true => (None, kernel!(.rev())),
            false => (Some(kernel!({ let #counter = #count - 1; #tests })), kernel!()),
        };
        kernel!(if #count > 0 {
            #last
            let #counter = 0_i64;
            #tests
            #(let mut #buffers = #buffers.cells();)*
            #(#cuts)*
            for #counter in (0..#count as usize) #order { let #counter = #counter as i64; #body }
        })
    }
}
