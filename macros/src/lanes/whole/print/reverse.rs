//! The reverse sweep of a function with its tangents.

use super::forward::added;
use super::{Printer, adjoint, zero_adjoint};
use crate::lanes::print::{kernel, named, scalars};
use crate::lanes::program::*;
use proc_macro2::TokenStream;
use quote::ToTokens;

impl Printer<'_> {
    pub(super) fn reverse_sweep(&self) -> TokenStream {
        let variables = self.program.variables.iter().enumerate();
        let variables = variables.filter(|it| self.active.variables[it.0]).map(|(at, it)| {
            let (adjoint, zero) = (adjoint(Variable(at)), zero_adjoint(it.0));
            kernel!(let mut #adjoint = #zero;)
        });
        let buffers = (0..self.program.buffers.len()).filter(|&it| self.active.buffers[it]);
        let buffers = buffers.map(Buffer).map(|buffer| {
            let (adjoint, zero) = (adjoint(buffer), zero_adjoint(self.kind_of(buffer)));
            let room = self.room_like(buffer, &zero);
            kernel!(let mut #adjoint = #room; #adjoint.lengthen(#buffer.len() as i64, #zero)?;)
        });
        let (stacks, sweep) =
            (self.recorded_regions().map(|it| named("stack", it.0)), self.reverse(PRELUDE));
        kernel!(#(#variables)* #(#buffers)* #(#stacks.rewind();)* #sweep)
    }

    fn reverse(&self, region: RegionId) -> TokenStream {
        let (saved, stack) = (self.saved_in(region), named("stack", region.0));
        let record = (!saved.is_empty()).then(|| kernel!(let (#(#saved,)*) = #stack.pop();));
        let statements = &self.program.regions[region.0].statements;
        let defined = self.program.regions[region.0].definitions();
        let again = defined.clone().filter(|it| self.records.again.contains(it));
        let again = again.map(|id| self.definition(id));
        let adjoints = defined.filter(|&id| self.active[id]).map(|id| {
            let (adjoint, zero) = (adjoint(id), zero_adjoint(self.program[id].kind));
            kernel!(let mut #adjoint = #zero;)
        });
        let sweep = statements.iter().rev().map(|&it| self.transposed(region, it));
        kernel!(#record #(#again)* #(#adjoints)* #(#sweep)*)
    }

    /// Adds a multiple of `seed` to the adjoint of `to`.
    fn add(
        &self,
        to: Id,
        seed: &impl ToTokens,
        slope: Option<TokenStream>,
        is_negated: bool,
    ) -> TokenStream {
        let to = self.active[to].then(|| adjoint(to));
        to.map_or_else(TokenStream::new, |to| {
            let sum = added(kernel!(#to), seed, slope, is_negated);
            kernel!(#to = #sum;)
        })
    }

    fn transposed(&self, region: RegionId, statement: Statement) -> TokenStream {
        match statement {
            Statement::Define(id) if let Op::Direction(value) = self.program[id].op => {
                let [adjoint, curvature] = [id, value].map(|it| match self.active[it] {
                    true => adjoint(it).into_token_stream(),
                    false => zero_adjoint(self.program[it].kind),
                });
                kernel!(column -= 1; gradient(column, #adjoint, #curvature);)
            }
            Statement::Define(id) if self.active[id] => self.pulled(id),
            Statement::Set(variable, value) if self.active.variables[variable.0] => {
                let (place, zero) = (adjoint(variable), zero_adjoint(self.program[value].kind));
                let moved = self.add(value, &place, None, false);
                kernel!(#moved #place = #zero;)
            }
            Statement::Store { buffer, at, value, adds } if self.active.buffers[buffer.0] => {
                let slot = self.slot(region, buffer, adjoint(buffer), at);
                if adds {
                    return self.add(value, &slot.read(), None, false);
                }
                slot.update(|old| {
                    let (moved, zero) =
                        (self.add(value, old, None, false), zero_adjoint(self.kind_of(buffer)));
                    kernel!({ #moved #zero })
                })
            }
            // The term of the tangent has come just before.
            Statement::Term(0, value) => self.add(value, &kernel!(seeds.1), None, false),
            Statement::Term(_, tangent) => {
                let seeded = self.add(tangent, &kernel!(seeds.0), None, false);
                kernel!(row -= 1; let seeds = seed(row); #seeded)
            }
            Statement::Run(inner) if self.records.swept.contains(&inner) => {
                let Region { control, until, .. } = self.program.regions[inner.0];
                let sweep = match (control, until) {
                    (Control::Repeats(count), None) => {
                        self.counted(inner, count, true, || self.reverse(inner))
                    }
                    (_, Some((_, turns))) => {
                        let (counter, body) = (named("counter", inner.0), self.reverse(inner));
                        kernel!(for #counter in (0..#turns).rev() { #body })
                    }
                    (Control::OnlyIf(condition), _) => {
                        let body = self.reverse(inner);
                        kernel!(if #condition { #body })
                    }
                    (Control::Once, _) => self.reverse(inner),
                };
                match self.sites.iter().find(|it| it.region == inner) {
                    Some(site) => self.reverse_in_lanes(site, sweep),
                    None => sweep,
                }
            }
            _ => TokenStream::new(),
        }
    }

    /// Passes the adjoint of `id` on to what it was made of.
    fn pulled(&self, id: Id) -> TokenStream {
        let seed = adjoint(id);
        let whole = |to, is_negated| self.add(to, &seed, None, is_negated);
        let scaled = |to, slope| self.add(to, &seed, Some(slope), false);
        match self.program[id].op {
            Op::Get(variable) => {
                let place = adjoint(variable);
                kernel!(#place = #place.plus(#seed);)
            }
            Op::Load(buffer, at) => {
                let slot = self.slot(self.program[id].region, buffer, adjoint(buffer), at);
                slot.update(|old| kernel!(#old.plus(#seed)))
            }
            Op::Combination(ref shares) => shares.iter().map(|it| self.shared(id, it)).collect(),
            Op::Typed(a) | Op::Cast(a) => whole(a, false),
            Op::Negate(a) => whole(a, true),
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                TokenStream::from_iter([whole(a, false), whole(b, op == Binary::Sub)])
            }
            Op::Binary(Binary::Mul, a, b) => {
                TokenStream::from_iter([scaled(a, kernel!(#b)), scaled(b, kernel!(#a))])
            }
            Op::Binary(_, a, b) => TokenStream::from_iter([
                scaled(a, kernel!(#b.recip())),
                scaled(b, kernel!(-#id * #b.recip())),
            ]),
            Op::Method(_, ref operands) => {
                let term = |(at, &operand)| {
                    self.records.slopes.get(&(id, at)).map(|slope| scaled(operand, kernel!(#slope)))
                };
                operands.iter().enumerate().filter_map(term).collect()
            }
            Op::Slope(_, _, ref operands) => {
                let curves = scalars::curves(self.program, id, ToTokens::into_token_stream);
                let arguments = operands[..operands.len() - 1].iter().enumerate();
                let terms = arguments.map(|(at, &operand)| scaled(operand, kernel!(curves[#at])));
                kernel!(let curves = #curves; #(#terms)*)
            }
            _ => TokenStream::new(),
        }
    }

    fn shared(&self, sum: Id, &Share { tangent, slope, is_negated }: &Share) -> TokenStream {
        let seed = adjoint(sum);
        let linear = self.add(tangent, &seed, slope.map(ToTokens::into_token_stream), is_negated);
        let Some(curvature) = slope.filter(|&it| self.active[it]).map(adjoint) else {
            return linear;
        };
        let seed = if is_negated { kernel!(no_adjoint.minus(#seed)) } else { kernel!(#seed) };
        kernel!(#linear #curvature = #tangent.curved_plus(#seed, #curvature);)
    }
}
