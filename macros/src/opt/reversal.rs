//! Schedules the reverse of one frame as a person would write it.
//!
//! The transpose alone gives each float an adjoint, which starts at zero and is added to term by
//! term. Here terms wait until their sum is read, so that most adjoints are one `let` or no variable
//! at all, and the terms of one element are added to it together.

use super::Locals;
use super::dense::Dense;
use super::zero_tests::{self, ZeroTest};
use crate::ad::{Pass, Slope, Transposed, linearise};
use crate::ir::*;
use crate::types::Float;
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

/// A longer sum would be a deep expression.
const MOST_TERMS: usize = 8;
/// So many of the latest additions are searched for one to the same place.
const MOST_OPEN: usize = 16;

/// A variable that keeps its value for as long as a term names it.
#[derive(Clone, Copy, PartialEq)]
pub enum Seed {
    Adjoint(AdjointId),
    Numbered(usize),
}

#[derive(Clone)]
pub struct Product {
    pub seed: Seed,
    pub is_negated: bool,
    /// A factor or a reciprocal.
    pub slope: Option<(Slope, ZeroTest)>,
    pub span: Span,
}

pub enum Statement<'a> {
    /// The values that the segment reads again from sequences.
    Reload(SegmentId),
    Read(Seed, Place, Float, Span),
    Let(Seed, Float, Vec<Product>),
    /// An adjoint that has to be a mutable variable from here on.
    Declare(AdjointId, Float, Vec<Product>),
    Add(&'a Place, Vec<Product>, Span),
    Set(Place, Vec<Product>, Span),
    /// An operation that is not arithmetic on known floats.
    Op(SegmentId, usize),
    /// What the segment holds, if it ran.
    If(SegmentId, Vec<Statement<'a>>),
}

pub struct Reversal<'a> {
    pub tables: &'a Tables,
    pub locals: &'a Locals,
    pub frame: FrameId,
    /// The loop, if its body reaches the places outside it through ports.
    pub dense: Option<&'a Dense>,
    pub may_be_skipped: &'a dyn Fn(SegmentId) -> bool,
    /// Whether an operation on known floats may be written as arithmetic.
    pub is_plain: &'a dyn Fn(&Op) -> bool,
}

impl<'a> Reversal<'a> {
    /// `order` has been transposed.
    pub fn of(&self, order: &Pass) -> Vec<Statement<'a>> {
        let mut schedule = Schedule {
            reversal: self,
            statements: Vec::new(),
            waiting: HashMap::new(),
            declared: HashSet::new(),
            open: Vec::new(),
            seeds: 0,
        };
        schedule.pass(order);
        schedule.statements.into_iter().flatten().collect()
    }
}

struct Schedule<'r, 'a> {
    reversal: &'r Reversal<'a>,
    /// An addition that has moved on leaves `None`.
    statements: Vec<Option<Statement<'a>>>,
    waiting: HashMap<AdjointId, Vec<Product>>,
    declared: HashSet<AdjointId>,
    /// The additions since which nothing has read their places.
    open: Vec<usize>,
    seeds: usize,
}

impl<'a> Schedule<'_, 'a> {
    fn pass(&mut self, pass: &Pass) {
        let Reversal { tables, locals, may_be_skipped, is_plain, .. } = *self.reversal;
        match pass {
            &Pass::Op(segment, at) => {
                let op = &tables[segment].ops[at];
                match linearise(tables, op, None).filter(|_| is_plain(op)) {
                    Some(linear) => {
                        self.arithmetic(op, linear.transposed(), locals.ends_life(segment, at))
                    }
                    None => {
                        tables.each_mention(op, &mut |adjoint| self.declare(adjoint));
                        self.open.clear();
                        self.push(Statement::Op(segment, at));
                    }
                }
            }
            Pass::Run(segments, inside) if may_be_skipped(segments[0]) => {
                for adjoint in self.shared_with_the_rest(pass) {
                    self.declare(adjoint);
                }
                self.open.clear();
                let outer = std::mem::take(&mut self.statements);
                self.run(segments, inside);
                self.open.clear();
                let inner = std::mem::replace(&mut self.statements, outer);
                self.push(Statement::If(segments[0], inner.into_iter().flatten().collect()));
            }
            Pass::Run(segments, inside) => self.run(segments, inside),
        }
    }

    fn run(&mut self, segments: &[SegmentId], inside: &[Pass]) {
        segments.iter().for_each(|&segment| self.push(Statement::Reload(segment)));
        inside.iter().for_each(|pass| self.pass(pass));
    }

    fn push(&mut self, statement: Statement<'a>) {
        self.statements.push(Some(statement));
    }

    /// The adjoints that are mentioned both in `pass` and outside it.
    fn shared_with_the_rest(&self, pass: &Pass) -> Vec<AdjointId> {
        let Reversal { tables, locals, .. } = *self.reversal;
        let (mut mentions, mut left) = (Vec::new(), vec![pass]);
        while let Some(pass) = left.pop() {
            match pass {
                &Pass::Op(segment, at) => {
                    tables.each_mention(&tables[segment].ops[at], &mut |it| mentions.push(it))
                }
                Pass::Run(_, inside) => left.extend(inside),
            }
        }
        mentions.sort_by_key(|adjoint| adjoint.0);
        let each = mentions.chunk_by(|a, b| a == b);
        each.filter(|same| same.len() < locals.mentions(same[0])).map(|same| same[0]).collect()
    }

    /// The width of an adjoint that is no variable yet.
    fn undeclared(&self, adjoint: AdjointId) -> Option<Float> {
        let Reversal { tables, locals, frame, .. } = *self.reversal;
        let is_own = locals.is_float(adjoint) && tables[adjoint].frame == frame;
        tables[adjoint].ty.float().filter(|_| is_own && !self.declared.contains(&adjoint))
    }

    fn declare(&mut self, adjoint: AdjointId) {
        if let Some(float) = self.undeclared(adjoint) {
            let terms = self.waiting.remove(&adjoint).unwrap_or_default();
            self.declared.insert(adjoint);
            self.push(Statement::Declare(adjoint, float, terms));
        }
    }

    fn new_seed(&mut self) -> Seed {
        self.seeds += 1;
        Seed::Numbered(self.seeds - 1)
    }

    /// The sum as one term with no slope.
    fn named(
        &mut self,
        name: Option<Seed>,
        float: Float,
        sum: Vec<Product>,
        span: Span,
    ) -> Product {
        if let [only @ Product { slope: None, .. }] = &sum[..] {
            return only.clone();
        }
        let seed = name.unwrap_or_else(|| self.new_seed());
        self.push(Statement::Let(seed, float, sum));
        Product { seed, is_negated: false, slope: None, span }
    }

    /// Nothing else reads the adjoint of its target if it `ends_life`.
    fn arithmetic(&mut self, op: &Op, transposed: Transposed<'a>, ends_life: bool) {
        let Reversal { tables, dense, .. } = *self.reversal;
        let Transposed { from, remains, terms, float, span } = transposed;
        let test =
            op.call().map_or(ZeroTest::Branch, |call| zero_tests::backwards(tables, call, dense));
        let scaled = |seed: &Product, slope: Slope| {
            let (is_negated, slope) = match slope {
                Slope::One => (false, None),
                Slope::MinusOne => (true, None),
                Slope::Negated(key) => (true, Some((Slope::Factor(key), test))),
                slope => (false, Some((slope, test))),
            };
            Product { seed: seed.seed, is_negated: seed.is_negated != is_negated, slope, span }
        };
        let local = from.whole().filter(|&it| self.undeclared(it).is_some());
        let seed = match local {
            Some(local) => {
                let sum = self.waiting.remove(&local).unwrap_or_default();
                let seed = self.named(ends_life.then_some(Seed::Adjoint(local)), float, sum, span);
                self.waiting.extend(remains.map(|slope| (local, vec![scaled(&seed, slope)])));
                seed
            }
            None => {
                self.close(&from);
                let last = tables.float_variable(&from).filter(|_| ends_life).map(Seed::Adjoint);
                let name = last.unwrap_or_else(|| self.new_seed());
                let seed = Product { seed: name, is_negated: false, slope: None, span };
                if last.is_none() {
                    self.push(Statement::Read(name, from.clone(), float, span));
                }
                if !ends_life && !matches!(remains, Some(Slope::One)) {
                    let rest = Vec::from_iter(remains.map(|slope| scaled(&seed, slope)));
                    self.push(Statement::Set(from, rest, span));
                }
                seed
            }
        };
        // The two terms of a square are one product.
        let square = match &terms[..] {
            [(slope @ Slope::Factor(a), _), (Slope::Factor(b), _)] if a == b => {
                Some(self.named(None, float, vec![scaled(&seed, slope.clone())], span))
            }
            _ => None,
        };
        for (slope, place) in terms {
            self.add(place, square.clone().unwrap_or_else(|| scaled(&seed, slope)), float);
        }
    }

    /// Keeps the additions to what may overlap `place` where they are.
    fn close(&mut self, place: &Place) {
        let tables = self.reversal.tables;
        let roots = tables.roots(place);
        self.open.retain(|&at| {
            matches!(&self.statements[at], Some(Statement::Add(other, ..))
                if !tables.roots(other).iter().any(|root| roots.contains(root)))
        });
    }

    fn add(&mut self, place: &'a Place, term: Product, float: Float) {
        let span = term.span;
        if let Some(local) = place.whole().filter(|&it| self.undeclared(it).is_some()) {
            let mut sum = self.waiting.remove(&local).unwrap_or_default();
            if sum.len() == MOST_TERMS {
                sum = vec![self.named(None, float, sum, span)];
            }
            sum.push(term);
            self.waiting.insert(local, sum);
            return;
        }
        let is_same = |&at: &usize| {
            matches!(&self.statements[at], Some(Statement::Add(other, sum, _))
                if sum.len() < MOST_TERMS && other.is_same(place, self.reversal.frame))
        };
        // A user's `Index` may give another place each time.
        let earlier = self.open.iter().position(is_same).filter(|_| place.hooks().next().is_none());
        let mut sum = match earlier.and_then(|at| self.statements[self.open.remove(at)].take()) {
            Some(Statement::Add(_, sum, _)) => sum,
            _ => Vec::new(),
        };
        sum.push(term);
        if self.open.len() == MOST_OPEN {
            self.open.remove(0);
        }
        self.open.push(self.statements.len());
        self.push(Statement::Add(place, sum, span));
    }
}
