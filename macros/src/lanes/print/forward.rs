//! The run of a block of turns.

use super::scalars::{self, checked, symbol};
use super::{Printer, kernel, named};
use crate::lanes::plan::RowRead;
use crate::lanes::program::*;
use crate::lanes::spread::Spread;
use crate::library::Name;
use proc_macro2::{Span, TokenStream};

impl Printer<'_> {
    pub(super) fn forward(&self, region: RegionId) -> TokenStream {
        let statements =
            self.program.regions[region.0].statements.iter().map(|&it| self.statement(region, it));
        let (saved, stack) = (self.saved_in(region), named("stack", region.0));
        let record = (!saved.is_empty()).then(|| kernel!(#stack.push((#(#saved,)*));));
        kernel!(#(#statements)* #record)
    }

    pub(super) fn statement(&self, region: RegionId, statement: Statement) -> TokenStream {
        let (mask, is_masked) = (self.mask(region), self.plan.arm(region).is_some());
        let over = |new: TokenStream, old: TokenStream| {
            if is_masked { kernel!(#new.select(#mask, #old)) } else { new }
        };
        match statement {
            Statement::Define(id) => self.definition(id),
            Statement::Set(variable, value)
                if self.plan.spreads.variables[variable.0] == Spread::Uniform =>
            {
                kernel!(#variable = #value;)
            }
            Statement::Set(variable, value) => {
                let (bits, scalar) = (self.bits(value), self.scalar(value));
                let value = match self.program[value].kind {
                    Kind::Float => over(self.lanes(value), kernel!(#variable)),
                    Kind::Bool => kernel!(#bits & #mask | #variable & !#mask),
                    _ if self.is_kept_in_floats(variable) => kernel!({
                        require(#value as F as i64 == #value, Obstacle::Size)?;
                        wide.splat(#value as F).select(#mask, #variable)
                    }),
                    _ => {
                        kernel!(wide.integers(wide.all(), move |lane| Ok(if #mask >> lane & 1 == 1 { #scalar } else { #variable.at(lane) }))?)
                    }
                };
                kernel!(#variable = #value;)
            }
            Statement::Reserve(buffer, length) => kernel!(#buffer.reserve(#length)?;),
            Statement::Store { buffer, at, value, adds } => {
                let value = self.lanes(value);
                let value =
                    over(if adds { kernel!((*place + #value)) } else { value }, kernel!(*place));
                let note = self.program.buffers[buffer.0].then(|| match adds {
                    true => kernel!(#buffer.expect_written(#at, #mask)?;),
                    false => kernel!(#buffer.note_write(#at, #mask)?;),
                });
                kernel!(#note let place = #buffer.value(#at)?; *place = #value;)
            }
            Statement::Term(_, term) if self.program.goal != Some(Goal::Sum) => {
                let term = self.lanes(term);
                if self.program.is_map() {
                    kernel!(terms0.push(#term, &block);)
                } else {
                    kernel!(terms0.offer(#term, #mask, &block)?;)
                }
            }
            Statement::Term(sum, term) => {
                let (terms, term) =
                    (named("terms", sum), over(self.lanes(term), kernel!(wide.zero())));
                if self.is_relaxed {
                    kernel!(#terms.add_relaxed(#term, &block);)
                } else {
                    kernel!(#terms.add_in_order(#term);)
                }
            }
            Statement::Run(inner) => {
                let run = self.controlled(inner, TokenStream::new(), self.forward(inner));
                let Control::Repeats(count) = self.program.regions[inner.0].control else {
                    return run;
                };
                let (reads, room) = (self.reads_in(inner), self.room(inner, &kernel!(#count)));
                let rows = self.plan.ids().filter(|&id| self.program[id].region == inner);
                let rows = rows.filter_map(|id| {
                    Some(self.transposition(self.plan.row_read(id)?, inner, count))
                });
                kernel!(reads = reads.wrapping_add((#count as usize).wrapping_mul(#reads)); #room #(#rows)* #run)
            }
        }
    }

    /// Copies as much of a row as the loop `region` will read.
    fn transposition(&self, read: &RowRead, region: RegionId, count: Id) -> TokenStream {
        let term = |id: Id| {
            if self.program[id].op == Op::Counter(region) { kernel!(turn) } else { kernel!(#id) }
        };
        let terms = read.offset.iter().map(|&id| match self.program[id].op {
            Op::Binary(_, a, b) if self.program[id].region == region => {
                let (a, b) = (term(a), term(b));
                kernel!(#a.wrapping_mul(#b))
            }
            _ => term(id),
        });
        let (row, sequence) =
            (named("row", read.row), self.scalar(self.plan.rows[read.row].sequence));
        let start = self.row_start(read.row);
        kernel!(if #count > 0 {
            let offset = |turn: i64| 0_i64 #(.wrapping_add(#terms))*;
            #row.transpose(offset(0).max(offset(#count - 1)), move |lane| #sequence.get(#start..).in_range())?;
        })
    }

    /// Where a row starts in its sequence, for the lane `lane`.
    pub(super) fn row_start(&self, row: usize) -> TokenStream {
        let terms = self.plan.rows[row].start.iter().map(|&it| self.scalar(it));
        kernel!(0_i64 #(.wrapping_add(#terms))* as usize)
    }

    pub(super) fn offset(read: &RowRead) -> TokenStream {
        let terms = &read.offset;
        kernel!(0_i64 #(.wrapping_add(#terms))*)
    }

    pub(super) fn definition(&self, id: Id) -> TokenStream {
        let Definition { op, kind, region } = &self.program[id];
        let (mask, scalar) = (self.mask(*region), self.on_scalars(id));
        let value = match (op, kind) {
            (&Op::Check(holds), _) => {
                let holds = if self.plan.is_uniform(holds) {
                    kernel!(#holds)
                } else {
                    kernel!(#holds & #mask == #mask)
                };
                return kernel!(require(#holds, Obstacle::Range)?;);
            }
            (&Op::Agreed(value), _) if !self.plan.is_uniform(value) => {
                kernel!(wide.agreed(#mask, #value)?)
            }
            (&Op::Load(buffer, at), _) => {
                let check = self.program.buffers[buffer.0]
                    .then(|| kernel!(#buffer.expect_written(#at, #mask)?;));
                kernel!({ #check *#buffer.value(#at)? })
            }
            (&Op::Get(variable), _) if self.is_kept_in_floats(variable) => {
                kernel!(wide.integers(wide.all(), move |lane| Ok(#variable.at(lane) as i64))?)
            }
            (Op::Get(_) | Op::Counter(_), _) => scalar,
            _ if self.plan.is_uniform(id) => scalar,
            (Op::Element(..), _) if !self.plan.is_read_where_made(id) => {
                return kernel!(wide.integers(#mask, move |lane| { #scalar; Ok(0) })?;);
            }
            (_, Kind::Place) => return TokenStream::new(),
            (&Op::Binary(op, a, b), _) if self.plan.spreads[id] == Spread::Strided => {
                let method = checked(op);
                kernel!(Stride::from(#a).#method(Stride::from(#b)).in_range()?)
            }
            (_, Kind::Int) => kernel!(wide.integers(#mask, move |lane| Ok(#scalar))?),
            (_, Kind::Bool) => self.on_masks(op, &mask, &scalar),
            (Op::Read(..), _) if let Some(read) = self.plan.row_read(id) => {
                let (row, offset) = (named("row", read.row), Self::offset(read));
                kernel!(*#row.value(#offset)?)
            }
            (Op::Read(..), _) => self.gathered(id, &mask),
            _ => self
                .on_lanes(op, *region)
                .unwrap_or_else(|| kernel!(wide.floats(#[inline(always)] move |lane| #scalar))),
        };
        kernel!(let #id = #value;)
    }

    fn gathered(&self, read: Id, mask: &TokenStream) -> TokenStream {
        if let Op::Read(place, Reading::Exact) = self.program[read].op
            && let Op::Element(sequence, at) = self.program[place].op
            && self.plan.is_uniform(sequence)
            && self.plan.spreads[at] == Spread::Strided
        {
            let how =
                if self.plan.is_adjacent(place) { kernel!(adjacent) } else { kernel!(strided) };
            return kernel!(wide.#how(#mask, #sequence, #at)?);
        }
        let scalar = self.on_scalars(read);
        kernel!(wide.gather(#mask, #[inline(always)] move |lane| Ok(#scalar))?)
    }

    fn on_masks(&self, op: &Op, mask: &TokenStream, scalar: &TokenStream) -> TokenStream {
        match *op {
            Op::Negate(a) => kernel!(wide.all() ^ #a),
            Op::Binary(op @ (Binary::And | Binary::Or), a, b) => {
                let (a, b) = (self.bits(a), self.bits(b));
                if op == Binary::And { kernel!(#a & #b) } else { kernel!(#a | #b) }
            }
            Op::Binary(op, a, b) if self.program[a].kind == Kind::Float => {
                let (a, b) = (self.lanes(a), self.lanes(b));
                match op {
                    Binary::Less => kernel!(#a.less(#b)),
                    Binary::AtMost => kernel!(#a.at_most(#b)),
                    _ => kernel!(#a.equal(#b)),
                }
            }
            Op::Binary(Binary::Less | Binary::AtMost, a, b)
                if self.plan.spreads[a].max(self.plan.spreads[b]) == Spread::Strided =>
            {
                kernel!(wide.test_in_order(move |lane| #scalar))
            }
            Op::Read(..) => kernel!({
                let read = wide.integers(#mask, move |lane| Ok(i64::from(#scalar)))?;
                wide.test(move |lane| read.at(lane) != 0)
            }),
            _ => kernel!(wide.test(move |lane| #scalar)),
        }
    }

    /// `None` if it is done lane by lane, which the optimiser may still do at once.
    fn on_lanes(&self, op: &Op, region: RegionId) -> Option<TokenStream> {
        Some(match op {
            Op::Detached(a) | Op::Typed(a) | Op::Cast(a) => kernel!(#a),
            Op::Negate(a) => kernel!(-#a),
            Op::Binary(op, a, b) => {
                let (a, op, b) = (self.lanes(*a), symbol(*op), self.lanes(*b));
                kernel!(#a #op #b)
            }
            Op::Slope(name, at, all) => {
                let (&result, operands) = all.split_last()?;
                self.slope(result, *name, operands, *at)
            }
            Op::Method(name, operands) => {
                let (method, is_relaxed) = (name.ident(Span::mixed_site()), self.is_relaxed);
                // A lane that has not taken the branch may hold what would take a slow path.
                let mask = self
                    .plan
                    .arm(region)
                    .map(|_| self.mask(region))
                    .map(|it| kernel!(.select(#it, wide.splat(1.0))));
                let (first, rest) =
                    (self.lanes(operands[0]), operands[1..].iter().map(|&it| self.lanes(it)));
                // The compiler makes other operations of some powers with a constant.
                let is_folded = !is_relaxed && operands.iter().any(|&it| self.is_constant(it));
                match name {
                    Name::sqrt | Name::abs => kernel!(#first.#method()),
                    Name::recip => kernel!(wide.splat(1.0) / #first),
                    Name::powf if is_folded => return None,
                    Name::exp
                    | Name::exp_m1
                    | Name::ln
                    | Name::ln_1p
                    | Name::tanh
                    | Name::sin
                    | Name::cos
                    | Name::powf => {
                        kernel!(#first #mask.#method::<#is_relaxed>(#(#rest),*))
                    }
                    Name::powi => return None,
                    _ if operands.len() == 1 => kernel!(#first.map(F::#method)),
                    _ if operands.len() == 2 => kernel!(#first.zip(#(#rest)*, F::#method)),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn is_constant(&self, id: Id) -> bool {
        match self.program[id].op {
            Op::Input(at) => self.program.inputs[at].is_item,
            Op::Get(_) | Op::Load(..) | Op::Counter(_) => false,
            ref op => {
                self.plan.is_uniform(id)
                    && op
                        .operands()
                        .into_iter()
                        .all(|it| self.program[it].region <= TURN && self.is_constant(it))
            }
        }
    }

    /// The operation on the values of the lane `lane`.
    pub(super) fn on_scalars(&self, id: Id) -> TokenStream {
        scalars::operation(self.program, id, |it| self.scalar(it))
    }
}
