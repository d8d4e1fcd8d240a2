//! Prints a kernel, and the code that calls it.
//!
//! The kernel has a module of its own, where none of the user's names or traits is in scope.

mod forward;
pub mod frame;
mod reverse;
pub mod scalars;
mod site;
mod updates;

pub use site::{Site, of_turns, site};

use super::plan::{Plan, Step, Target};
use super::program::*;
use super::spread::Spread;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident};

/// Like `quote!`, with names that resolve as the macro's own.
macro_rules! kernel {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}
pub(super) use kernel;

pub fn named(prefix: &str, number: usize) -> Ident {
    format_ident!("{prefix}{number}", span = Span::mixed_site())
}

impl ToTokens for Id {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        named("v", self.0).to_tokens(tokens);
    }
}

impl ToTokens for Variable {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        named("variable", self.0).to_tokens(tokens);
    }
}

impl ToTokens for Buffer {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        named("buffer", self.0).to_tokens(tokens);
    }
}

/// `place` and then `steps`, each index of which is the next of `indices`.
fn walked(mut place: TokenStream, steps: &[Step], indices: &[TokenStream]) -> TokenStream {
    let mut indices = indices.iter();
    for step in steps {
        place = match step {
            Step::Index if let Some(index) = indices.next() => kernel!(#place[#index]),
            Step::Index => break,
            Step::Fixed(at) => kernel!(#place[#at]),
            Step::Field(member) => kernel!(#place.#member),
            Step::Pointee => kernel!((*#place)),
        };
    }
    place
}

impl Target {
    /// Its place in the kernel, as far as `indices` lead.
    fn walked(&self, indices: &[TokenStream]) -> TokenStream {
        let input = named("input", self.input);
        walked(kernel!((*#input)), &self.steps, indices)
    }

    /// `None` if it has several rows.
    fn length(&self) -> Option<TokenStream> {
        let outer = self.walked(&[]);
        match self.dimensions() {
            0 => Some(kernel!(1)),
            1 => Some(kernel!(#outer.len())),
            _ => self.is_flat.then(|| kernel!(#outer.as_flattened().len())),
        }
    }

    fn dimensions(&self) -> usize {
        self.steps.iter().filter(|it| **it == Step::Index).count()
    }
}

struct Printer<'a> {
    plan: &'a Plan,
    program: &'a Program,
    is_relaxed: bool,
}

impl Printer<'_> {
    /// The lanes that run `region`.
    fn mask(&self, region: RegionId) -> TokenStream {
        self.plan
            .arm(region)
            .map_or(kernel!(wide.all()), |arm| named("mask", arm.0).into_token_stream())
    }

    /// A float in each lane.
    fn lanes(&self, id: Id) -> TokenStream {
        if self.plan.is_uniform(id) { kernel!(wide.splat(#id)) } else { kernel!(#id) }
    }

    /// A `bool` in each lane.
    fn bits(&self, id: Id) -> TokenStream {
        if self.plan.is_uniform(id) { kernel!(wide.mask(#id)) } else { kernel!(#id) }
    }

    /// Its value in the lane `lane`.
    fn scalar(&self, id: Id) -> TokenStream {
        match self.program[id].kind {
            _ if self.plan.is_uniform(id) => kernel!(#id),
            Kind::Place => self.on_scalars(id),
            Kind::Bool => kernel!((#id >> lane & 1 == 1)),
            _ => kernel!(#id.at(lane)),
        }
    }

    /// Whether it is an integer that some lanes at a time set to one value, as the index of a minimum
    /// is. Only floats can be chosen by a mask in one instruction.
    fn is_kept_in_floats(&self, variable: Variable) -> bool {
        let sets_varying = |(_, statement)| matches!(statement, Statement::Set(it, value) if it == variable && !self.plan.is_uniform(value));
        self.program.variables[variable.0].0 == Kind::Int
            && self.plan.spreads.variables[variable.0] != Spread::Uniform
            && !self.program.statements().any(sets_varying)
    }

    /// Runs `body` as the region's control says, with its turns in `order`.
    fn controlled(&self, region: RegionId, order: TokenStream, body: TokenStream) -> TokenStream {
        let (counter, mask) = (named("counter", region.0), named("mask", region.0));
        let Region { parent, control, .. } = &self.program.regions[region.0];
        match *control {
            Control::Repeats(count) => {
                kernel!(for #counter in (0..#count) #order { #body })
            }
            Control::OnlyIf(condition) if self.plan.is_uniform(condition) => {
                kernel!(if #condition { #body })
            }
            Control::OnlyIf(condition) => {
                let outer = self.mask(parent.unwrap_or(PRELUDE));
                kernel!(let #mask: Mask = #outer & #condition; if #mask != 0 { #body })
            }
            Control::Once => body,
        }
    }

    fn saved_in(&self, region: RegionId) -> Vec<Id> {
        self.plan.saved.iter().copied().filter(|&id| self.program[id].region == region).collect()
    }

    fn stacks(&self) -> Vec<Ident> {
        let regions = (0..self.program.regions.len()).map(RegionId);
        regions.filter(|&it| !self.saved_in(it).is_empty()).map(|it| named("stack", it.0)).collect()
    }

    /// The body of the kernel's function, whose parameters are `simd` and each input.
    fn body(&self) -> TokenStream {
        let (plan, program, turn) = (self.plan, self.program, TURN);
        let Control::Repeats(count) = program.regions[turn.0].control else {
            return TokenStream::new();
        };
        let each = |prefix, count| Vec::from_iter((0..count).map(|at| named(prefix, at)));
        let (buffers, rows) = (each("buffer", program.buffers.len()), each("row", plan.rows.len()));
        let scratch = buffers.iter().zip(&program.buffers).filter(|it| *it.1).map(|it| it.0);
        let (terms, bases) = (
            each("terms", program.sums.len()),
            each(
                "base",
                if program.is_map() { plan.active_reads().count() } else { plan.targets.len() },
            ),
        );
        let variables = program.variables.iter().enumerate().map(|(at, &(kind, _))| {
            let start = match (kind, plan.spreads.variables[at]) {
                (Kind::Float, Spread::Uniform) => kernel!(0.0 as F),
                (Kind::Float, _) => kernel!(wide.zero()),
                (Kind::Bool, Spread::Uniform) => kernel!(false),
                (Kind::Bool, _) => kernel!(wide.mask(false)),
                (_, Spread::Uniform) => kernel!(0_i64),
                _ if self.is_kept_in_floats(Variable(at)) => kernel!(wide.zero()),
                _ => kernel!(wide.integers(0, |_| Ok(0))?),
            };
            let variable = Variable(at);
            kernel!(let mut #variable = #start;)
        });
        let statements = program.regions[PRELUDE.0].statements.iter();
        let prelude =
            statements.filter(|it| !matches!(it, Statement::Run(region) if *region == turn));
        let prelude = prelude.map(|&it| self.statement(PRELUDE, it));
        let (stacks, starts, forward, reverse) =
            (self.stacks(), &program.sums, self.forward(turn), self.reverse_block());
        let (swept, layout, reads) = (plan.active_sums(), self.layout(count), self.reads_in(turn));
        let (numbers, targets) = (Vec::from_iter(0..terms.len()), 0..bases.len());
        let (registers, counter) =
            (Literal::usize_unsuffixed(plan.registers), named("counter", turn.0));
        let room = self.room(TURN, &kernel!(1));
        let (mut next, mut end) = (kernel!(blocks.next()), TokenStream::new());
        let mut sums = kernel!(#(gradients[#numbers].finish(#terms.total()?)?),*);
        let totals = match program.goal {
            Some(Goal::Extremum(op)) => {
                let sign = if op == Binary::Max { kernel!(1.0) } else { kernel!(-1.0) };
                (next, end) = (
                    kernel!(#next.or_else(|| terms0.replay())),
                    kernel!(if !terms0.is_found() {
                        continue;
                    }),
                );
                kernel!(let mut terms0 = Extremum::new(#(#starts)*, #sign);)
            }
            Some(Goal::Map(_)) => {
                sums = kernel!(terms0.into_sum(gradients[0].finish(0.0)?));
                kernel!(let mut terms0 = Items::new(#count)?;)
            }
            _ => {
                end = kernel!(#(#terms.end_block(&block);)*);
                kernel!(#(let mut #terms = Terms::new(#starts, wide.zero());)*)
            }
        };
        let (gain, floats) = (
            plan.gain,
            plan.targets.iter().filter(|_| !program.is_map()).filter_map(Target::length),
        );
        let gradients = numbers.iter().map(|_| kernel!(Gradient::new(narrow.zero())));
        kernel! {
            let wide = Width::<F, S, #registers>::new(simd);
            let narrow = wide.narrow();
            #(#variables)*
            #(let mut #buffers = Buffer::new(wide.zero());)*
            #(#prelude)*
            let mut blocks = wide.blocks(#count, #gain, 0 #(+ #floats)*)?;
            #(let mut #rows = Buffer::new(wide.zero());)*
            #(let mut #stacks = Stack::default();)*
            #totals
            #(let mut #bases = 0;)*
            let mut gradients = [#(#gradients),*];
            while let Some(block) = #next {
                let (#counter, mut reads) = (block.turns, #reads);
                #(#rows.clear();)*
                #(#stacks.clear();)*
                #(#scratch.forget_writes();)*
                #room
                #forward
                #end
                for sum in [#(#swept),*] {
                    let gradient = &mut gradients[sum];
                    if block.is_first() {
                        gradient.start(#count, reads);
                        #layout
                        #(#bases = gradient.row(#targets, 0);)*
                    }
                    #(#stacks.rewind();)*
                    #reverse
                    gradient.end_block(&block);
                }
            }
            Ok([#sums])
        }
    }

    fn layout(&self, count: Id) -> TokenStream {
        if let Some(Goal::Map(destination)) = self.program.goal {
            let index = |(_, place)| {
                self.plan.position(place).2.map_or(kernel!(0), ToTokens::into_token_stream)
            };
            let stored = if let Destination::Stored(_, at) = destination { Some(at) } else { None }
                .into_iter();
            let read = self.plan.active_reads().map(index);
            return kernel! {
                #(gradient.add_input(::core::iter::once(#count as usize))?; gradient.add_position(Stride::from(#read));)*
                #(gradient.add_position(#stored);)*
                gradient.open(0, false);
            };
        }
        let rows = |target: &Target| match target.length() {
            Some(length) => kernel!(::core::iter::once(#length)),
            None => {
                let [outer, row] = [&[][..], &[kernel!(row)]].map(|it| target.walked(it));
                kernel!((0..#outer.len()).map(|row| #row.len()))
            }
        };
        let (rows, shared, has_mixed) = (
            self.plan.targets.iter().map(rows),
            self.plan.shared_targets,
            self.plan.has_mixed_targets,
        );
        kernel!(#(gradient.add_input(#rows)?;)* gradient.open(#shared, #has_mixed);)
    }

    /// Makes room for the records of so many runs of `region`, outside its loops.
    fn room(&self, region: RegionId, runs: &TokenStream) -> TokenStream {
        let recorded = self.program.arms_of(region).into_iter();
        let stacks = recorded.filter(|&it| !self.saved_in(it).is_empty());
        let stacks = stacks.map(|it| named("stack", it.0));
        kernel!(#(#stacks.reserve(#runs)?;)*)
    }

    /// The floats that one run of `region` reads, outside its loops.
    fn reads_in(&self, region: RegionId) -> usize {
        let arms = self.program.arms_of(region).into_iter();
        let statements = arms.flat_map(|it| &self.program.regions[it.0].statements);
        let is_read = |id: Id| matches!(self.program[id].op, Op::Read(..));
        statements.filter(|it| matches!(it, Statement::Define(id) if is_read(*id))).count()
    }
}
