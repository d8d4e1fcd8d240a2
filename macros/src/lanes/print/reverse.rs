//! The reverse sweep of a block of turns.
//!
//! The adjoint of a float that all lanes share is one register wide. Within a branch, the lanes that
//! have not taken it hold nonsense, which is masked out wherever an adjoint leaves the branch.

use super::{Printer, kernel, named, scalars};
use crate::lanes::program::*;
use crate::lanes::spread::Spread;
use crate::library::Name;
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::BTreeSet;

fn adjoint(id: Id) -> Ident {
    named("d", id.0)
}

/// A seed, and what it is multiplied by.
type Term = (TokenStream, Option<TokenStream>);

impl Printer<'_> {
    fn is_narrow(&self, id: Id) -> bool {
        self.plan.is_narrow(self.plan.spreads[id])
    }

    fn width(&self, spread: Spread) -> TokenStream {
        if self.plan.is_narrow(spread) { kernel!(narrow) } else { kernel!(wide) }
    }

    pub(super) fn reverse_block(&self) -> TokenStream {
        let variables =
            self.plan.active.variables.iter().enumerate().filter(|it| *it.1).map(|(at, _)| {
                let (adjoint, width) =
                    (named("d_variable", at), self.width(self.plan.spreads.variables[at]));
                kernel!(let mut #adjoint = #width.zero();)
            });
        let (sweep, rows) =
            (self.reverse(TURN), (0..self.plan.rows.len()).filter_map(|it| self.scatter_row(it)));
        kernel!(#(#variables)* #sweep #(#rows)*)
    }

    fn reverse(&self, region: RegionId) -> TokenStream {
        let (plan, statements) = (self.plan, &self.program.regions[region.0].statements);
        let (saved, stack) = (self.saved_in(region), named("stack", region.0));
        let record = (!saved.is_empty()).then(|| kernel!(let (#(#saved,)*) = #stack.pop();));
        let defined = self.program.regions[region.0].definitions();
        let again =
            defined.clone().filter(|id| plan.needed.contains(id) && !plan.saved.contains(id));
        let again = again.map(|id| self.definition(id));
        let adjoints = defined.filter(|&id| plan.active[id]).map(|id| {
            let (adjoint, width) = (adjoint(id), self.width(plan.spreads[id]));
            kernel!(let mut #adjoint = #width.zero();)
        });
        let starts = self.row_starts(region);
        let sweep = statements.iter().rev().map(|&it| self.transposed(region, it));
        kernel!(#record #(#again)* #starts #(#adjoints)* #(#sweep)*)
    }

    /// Looks up where the slopes of a row start, as soon as its number is known.
    fn row_starts(&self, region: RegionId) -> TokenStream {
        let positions = self.plan.active_reads().filter(|it| self.plan.row_read(it.0).is_none());
        let rows = positions
            .map(|(_, place)| self.plan.position(place))
            .filter_map(|(target, row, _)| Some((target, row?)));
        let is_here =
            |row: Id| self.plan.is_uniform(row) && self.program[row].region.max(TURN) == region;
        let start = |(target, row): (usize, Id)| {
            let name = named(&format!("start{target}_"), row.0);
            kernel!(let #name = gradient.row(#target, #row);)
        };
        BTreeSet::from_iter(rows.filter(|it| is_here(it.1) && !self.plan.targets[it.0].is_flat))
            .into_iter()
            .map(start)
            .collect()
    }

    /// Adds a term of a `Lanes` that was made in `region` to the adjoint of `to`.
    fn add_wide(&self, to: Id, region: RegionId, (seed, slope): Term) -> TokenStream {
        let (adjoint, is_narrow, arm) = (adjoint(to), self.is_narrow(to), self.plan.arm(region));
        let is_masked =
            arm.is_some() && (is_narrow || arm != self.plan.arm(self.program[to].region));
        let term = match slope {
            _ if !self.plan.active[to] => return TokenStream::new(),
            Some(slope) if !is_masked && is_narrow => {
                return kernel!(#adjoint = #seed.times_folded_plus(#slope, #adjoint););
            }
            Some(slope) if !is_masked => {
                return kernel!(#adjoint = #seed.times_plus(#slope, #adjoint););
            }
            Some(slope) => kernel!((#seed * #slope)),
            None => seed,
        };
        let term = if is_masked { self.masked(term, region) } else { term };
        if is_narrow {
            kernel!(#adjoint = #adjoint + #term.folded();)
        } else {
            kernel!(#adjoint = #adjoint + #term;)
        }
    }

    fn masked(&self, term: TokenStream, region: RegionId) -> TokenStream {
        let mask = self.mask(region);
        if self.plan.arm(region).is_some() {
            kernel!(#term.select(#mask, wide.zero()))
        } else {
            term
        }
    }

    fn add_narrow(&self, to: Id, (seed, slope): Term) -> TokenStream {
        let adjoint = adjoint(to);
        match slope {
            _ if !self.plan.active[to] => TokenStream::new(),
            Some(slope) => kernel!(#adjoint = #seed.times_plus(#slope, #adjoint);),
            None => kernel!(#adjoint = #adjoint + #seed;),
        }
    }

    /// Moves the adjoint at `place` to that of `value`, in the lanes that run `region`.
    fn overwritten(&self, place: TokenStream, value: Id, region: RegionId) -> TokenStream {
        let (moved, mask) =
            (self.add_wide(value, region, (kernel!(#place), None)), self.mask(region));
        match self.plan.arm(region) {
            Some(_) => kernel!(#moved #place = wide.zero().select(#mask, #place);),
            None => kernel!(#moved #place = wide.zero();),
        }
    }

    fn transposed(&self, region: RegionId, statement: Statement) -> TokenStream {
        let plan = self.plan;
        match statement {
            Statement::Define(id) if plan.active[id] => self.pulled(id),
            Statement::Set(Variable(at), value) if plan.active.variables[at] => {
                let place = named("d_variable", at);
                if !plan.is_narrow(plan.spreads.variables[at]) {
                    return self.overwritten(kernel!(#place), value, region);
                }
                let moved = self.add_narrow(value, (kernel!(#place), None));
                kernel!(#moved #place = narrow.zero();)
            }
            Statement::Store { buffer, at, value, adds } if plan.active.buffers[buffer.0] => {
                let moved = match adds {
                    true => self.add_wide(value, region, (kernel!((*place)), None)),
                    false => self.overwritten(kernel!((*place)), value, region),
                };
                kernel!(let place = #buffer.adjoint(#at)?; #moved)
            }
            Statement::Term(sum, term) => {
                let lanes = match (self.program.goal, self.lanes(term)) {
                    (Some(Goal::Extremum(_)), term) => kernel!(terms0.lane_of(#term)),
                    _ => kernel!(if sum == #sum { block.fresh() } else { 0 }),
                };
                let seed = kernel!(wide.splat(1.0).select(#lanes, wide.zero()));
                self.add_wide(term, region, (seed, None))
            }
            Statement::Run(inner) if plan.is_swept(inner) => {
                self.controlled(inner, kernel!(.rev()), self.reverse(inner))
            }
            _ => TokenStream::new(),
        }
    }

    /// Passes the adjoint of `id` on to what it was made of.
    fn pulled(&self, id: Id) -> TokenStream {
        let (Definition { op, region, .. }, is_narrow) = (&self.program[id], self.is_narrow(id));
        let seed = adjoint(id);
        let factor = |id: Id| if is_narrow { kernel!(narrow.splat(#id)) } else { self.lanes(id) };
        let leaving = if is_narrow { kernel!(#seed) } else { self.masked(kernel!(#seed), *region) };
        let (mut first, whole) = (TokenStream::new(), || (kernel!(#seed), None));
        let terms: Vec<(Id, Term)> = match *op {
            Op::Get(Variable(at)) => {
                let place = named("d_variable", at);
                return kernel!(#place = #place + #leaving;);
            }
            Op::Load(buffer, at) => {
                return kernel!(let place = #buffer.adjoint(#at)?; *place = *place + #leaving;);
            }
            Op::Read(..) if self.program.is_map() => {
                let base =
                    named("base", self.plan.active_reads().take_while(|it| it.0 != id).count());
                let (mask, turns) = (self.mask(*region), named("counter", TURN.0));
                return kernel!(gradient.add_adjacent(#mask, #seed, #base, #turns););
            }
            Op::Read(..) if let Some(read) = self.plan.row_read(id) => {
                let (row, offset) = (named("row", read.row), Self::offset(read));
                return kernel!(let place = #row.adjoint(#offset)?; *place = *place + #leaving;);
            }
            Op::Read(place, _) => return self.scatter(place, &seed, *region),
            Op::Typed(a) | Op::Cast(a) => vec![(a, whole())],
            Op::Negate(a) => vec![(a, (kernel!((-#seed)), None))],
            Op::Binary(Binary::Add, a, b) => vec![(a, whole()), (b, whole())],
            Op::Binary(Binary::Sub, a, b) => vec![(a, whole()), (b, (kernel!((-#seed)), None))],
            Op::Binary(Binary::Mul, a, b) if a == b => {
                vec![(a, (kernel!((#seed + #seed)), Some(factor(a))))]
            }
            Op::Binary(Binary::Mul, a, b) => {
                vec![(a, (kernel!(#seed), Some(factor(b)))), (b, (kernel!(#seed), Some(factor(a))))]
            }
            Op::Binary(_, a, b) => {
                let divisor = factor(b);
                first = kernel!(let share = #seed / #divisor;);
                vec![(a, (kernel!(share), None)), (b, (kernel!((-share)), Some(factor(id))))]
            }
            Op::Method(name, ref operands) => {
                let slope = |at| (kernel!(#seed), Some(self.slope(id, name, operands, at)));
                operands.iter().enumerate().map(|(at, &operand)| (operand, slope(at))).collect()
            }
            Op::Slope(_, _, ref all) => {
                let curves = scalars::curves(self.program, id, |it| self.scalar(it));
                let curve = |by: usize| match self.plan.is_uniform(id) {
                    true => kernel!(narrow.splat(#curves[#by])),
                    false => kernel!(wide.floats(#[inline(always)] move |lane| #curves[#by])),
                };
                (0..all.len() - 1).map(|by| (all[by], (kernel!(#seed), Some(curve(by))))).collect()
            }
            _ => Vec::new(),
        };
        let add = |(to, term)| {
            if is_narrow { self.add_narrow(to, term) } else { self.add_wide(to, *region, term) }
        };
        first.extend(terms.into_iter().map(add));
        first
    }

    /// What was not kept is NaN, so that a slope which did use it could only stop the kernel.
    pub(super) fn slope(&self, id: Id, name: Name, operands: &[Id], at: usize) -> TokenStream {
        let [uses_operands, uses_result] = self.plan.slopes_use(id, name);
        let (method, is_uniform) = (name.ident(Span::mixed_site()), self.plan.is_uniform(id));
        let arguments = operands.iter().map(|&it| (it, uses_operands)).chain([(id, uses_result)]);
        if !is_uniform && name != Name::powi {
            let arguments =
                arguments.map(
                    |(id, is_used)| {
                        if is_used { self.lanes(id) } else { kernel!(wide.splat(F::NAN)) }
                    },
                );
            return kernel!(SlopesBy::<#at>::#method(#(#arguments),*));
        }
        let arguments = arguments.map(|(id, is_used)| {
            match (is_used, self.program[id].kind, self.scalar(id)) {
                (false, ..) => kernel!(F::NAN),
                (_, Kind::Int, scalar) => kernel!(#scalar as i32),
                (.., scalar) => scalar,
            }
        });
        let slope = kernel!(<F as SlopesAt>::#method(#(#arguments),*)[#at]);
        if is_uniform {
            let width = self.width(Spread::Uniform);
            kernel!(#width.splat(#slope))
        } else {
            kernel!(wide.floats(#[inline(always)] move |lane| #slope))
        }
    }

    /// The length of each row, if those are arrays.
    fn flat_width(&self, target: usize) -> Option<TokenStream> {
        let (target, rows) = (&self.plan.targets[target], self.plan.targets[target].walked(&[]));
        target.is_flat.then(|| kernel!(width_of(&#rows[..])))
    }

    /// Where the slopes of a row start, for the lane `lane`.
    fn start(&self, target: usize, row: Option<Id>, is_looked_up: bool) -> TokenStream {
        let name = match row {
            None => named("base", target),
            Some(row) if let Some(width) = self.flat_width(target) => {
                let (base, row) = (named("base", target), self.scalar(row));
                return kernel!(#base + #row as usize * #width);
            }
            Some(row) if is_looked_up && self.plan.is_uniform(row) => {
                named(&format!("start{target}_"), row.0)
            }
            Some(row) => {
                let row = self.scalar(row);
                return kernel!(gradient.row(#target, #row));
            }
        };
        kernel!(#name)
    }

    fn scatter(&self, place: Id, seed: &Ident, region: RegionId) -> TokenStream {
        let ((target, row, at), mask) = (self.plan.position(place), self.mask(region));
        let (start, index) = (
            self.start(target, row, true),
            at.map(|at| self.scalar(at)).map(|at| kernel!(+ #at as usize)),
        );
        let spread = |id: Option<Id>| id.map(|it| self.plan.spreads[it]);
        match at {
            Some(at)
                if let Some(width) = self.flat_width(target)
                    && [spread(row), spread(Some(at))]
                        == [Some(Spread::Strided), Some(Spread::Uniform)] =>
            {
                let base = named("base", target);
                kernel!(gradient.add_strided(#mask, #seed, #base + #at as usize, #row.checked_mul(Stride::from(#width as i64)).in_range()?);)
            }
            _ if self.plan.is_uniform(place) => kernel!(gradient.add_shared(#start #index, #seed);),
            Some(at)
                if self.plan.spreads[at] == Spread::Strided
                    && row.is_none_or(|it| self.plan.is_uniform(it)) =>
            {
                let add = if self.plan.step(at) == Some(1) {
                    kernel!(add_adjacent)
                } else {
                    kernel!(add_strided)
                };
                kernel!(gradient.#add(#mask, #seed, #start, #at);)
            }
            _ => {
                kernel!(gradient.scatter(#mask, #seed, #[inline(always)] move |gradient, lane| #start #index);)
            }
        }
    }

    fn scatter_row(&self, number: usize) -> Option<TokenStream> {
        let is_of_row =
            |(id, _): &(Id, Id)| self.plan.row_read(*id).is_some_and(|it| it.row == number);
        let (target, row, _) = self.plan.position(self.plan.active_reads().find(is_of_row)?.1);
        let (name, start) = (named("row", number), self.start(target, row, false));
        let offset = self.row_start(number);
        Some(
            kernel!(gradient.add_transposed(#name.adjoints(), move |gradient, lane| #start + #offset);),
        )
    }
}
