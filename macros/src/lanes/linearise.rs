//! Gives each active float of a program a tangent. To reverse the result is second order.

use super::activity::{Each, activity, between, varied};
use super::program::*;
use crate::library::Name;
use crate::types::Float;
use std::collections::HashMap;
use std::mem;

/// The tangent of each that has one.
#[derive(Default)]
pub struct Tangents {
    pub values: HashMap<Id, Id>,
    pub variables: HashMap<Variable, Variable>,
    pub buffers: HashMap<Buffer, Buffer>,
}

/// An operand, the slope by it unless that is one, and whether the term is subtracted.
type Term = (Id, Option<Id>, bool);

struct Lineariser<'a> {
    program: &'a mut Program,
    active: Each<bool>,
    varied: Each<bool>,
    tangents: Tangents,
    /// That of a tangent.
    kind: Kind,
    /// The number of the first sum of tangents.
    sums: usize,
    is_curved: bool,
    region: RegionId,
}

/// Each term is followed by its tangent, for a sum of its own.
///
/// The tangents of a turn are floats like any other, and each of its varied inputs has to be followed
/// by one that holds its tangent.
pub fn linearise(program: &mut Program, is_curved: bool) -> Tangents {
    let (active, varied, sums) = (activity(program), varied(program), program.sums.len().max(1));
    let kind = if program.is_turn { Kind::Float } else { Kind::Tangent };
    let mut this = Lineariser { varied, sums, is_curved, ..Lineariser::new(program, active, kind) };
    this.region(PRELUDE, 0);
    this.tangents
}

/// The tangents of `outputs`, as floats, for those of the `seeds`. All are in the open region, from
/// its statement `start` on.
pub fn tangents_along(
    program: &mut Program,
    start: usize,
    seeds: HashMap<Id, Id>,
    outputs: &[Id],
) -> Vec<Id> {
    let active = between(program, |id| seeds.contains_key(&id), outputs);
    let mut this = Lineariser::new(program, active, Kind::Float);
    this.tangents.values = seeds;
    this.region(this.region, start);
    outputs.iter().map(|&it| this.tangent_or_zero(it)).collect()
}

impl<'a> Lineariser<'a> {
    fn new(program: &'a mut Program, active: Each<bool>, kind: Kind) -> Self {
        let mut tangents = Tangents::default();
        for at in (0..program.variables.len()).filter(|&at| active.variables[at]) {
            let tangent = program.variable(kind, program.variables[at].1);
            tangents.variables.insert(Variable(at), tangent);
        }
        for at in (0..program.buffers.len()).filter(|&at| active.buffers[at]) {
            tangents.buffers.insert(Buffer(at), Buffer(program.buffers.len()));
            program.buffers.push(program.buffers[at]);
        }
        let (region, varied) = (program.current, active.clone());
        Lineariser { program, active, varied, tangents, kind, sums: 1, is_curved: true, region }
    }

    fn region(&mut self, region: RegionId, start: usize) {
        let outer = mem::replace(&mut self.region, region);
        for statement in self.program.regions[region.0].statements.split_off(start) {
            self.statement(statement);
        }
        self.region = outer;
    }

    fn run(&mut self, statement: Statement) {
        self.program.regions[self.region.0].statements.push(statement);
    }

    fn define(&mut self, op: Op, kind: Kind) -> Id {
        self.program.place(op, kind, self.region)
    }

    fn float(&mut self, op: Op) -> Id {
        self.define(op, Kind::Float)
    }

    fn tangent(&mut self, op: Op) -> Id {
        self.define(op, self.kind)
    }

    fn tangent_or_zero(&mut self, value: Id) -> Id {
        self.tangents.values.get(&value).copied().unwrap_or_else(|| self.combination(Vec::new()))
    }

    fn statement(&mut self, statement: Statement) {
        let own = match statement {
            Statement::Term(sum, term) if self.program.is_turn => {
                Statement::Term(sum, self.float(Op::Detached(term)))
            }
            _ => statement,
        };
        self.run(own);
        let buffer_of = |this: &Self, buffer| this.tangents.buffers.get(&buffer).copied();
        let linear = match statement {
            Statement::Define(id) => {
                let tangent = self.of_definition(id);
                return self.tangents.values.extend(tangent.map(|it| (id, it)));
            }
            Statement::Run(inner) => return self.region(inner, 0),
            Statement::Term(sum, term) => {
                Statement::Term(self.sums + sum, self.tangent_or_zero(term))
            }
            Statement::Set(variable, value)
                if let Some(&variable) = self.tangents.variables.get(&variable) =>
            {
                Statement::Set(variable, self.tangent_or_zero(value))
            }
            Statement::Reserve(buffer, length) if let Some(buffer) = buffer_of(self, buffer) => {
                Statement::Reserve(buffer, length)
            }
            Statement::Store { buffer, at, value, adds }
                if let Some(buffer) = buffer_of(self, buffer) =>
            {
                Statement::Store { buffer, at, value: self.tangent_or_zero(value), adds }
            }
            _ => return,
        };
        self.run(linear);
    }

    fn of_definition(&mut self, id: Id) -> Option<Id> {
        let (op, of) =
            (self.program[id].op.clone(), |this: &Self, id| this.tangents.values.get(&id).copied());
        let whole = |operand, is_negated| (operand, None, is_negated);
        let terms = match op {
            _ if let Some(seed) = of(self, id) => return Some(seed),
            Op::Lifted(_) => return Some(self.tangent(Op::Direction(id))),
            Op::Input(at) if self.varied[id] => {
                return Some(self.define(Op::Input(at + 1), Kind::Place));
            }
            Op::Element(sequence, at) => {
                return of(self, sequence).map(|it| self.define(Op::Element(it, at), Kind::Place));
            }
            _ if !self.active[id] => return None,
            Op::Read(place, _) => {
                let is_double = self.program.float == Float::F64;
                let reading = if is_double { Reading::Exact } else { Reading::Cast };
                return of(self, place).map(|it| self.tangent(Op::Read(it, reading)));
            }
            Op::Get(variable) => {
                return Some(self.tangent(Op::Get(*self.tangents.variables.get(&variable)?)));
            }
            Op::Load(buffer, at) => {
                return Some(self.tangent(Op::Load(*self.tangents.buffers.get(&buffer)?, at)));
            }
            Op::Typed(a) | Op::Cast(a) | Op::Revalued(a, _) => vec![whole(a, false)],
            Op::Negate(a) => vec![whole(a, true)],
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                vec![whole(a, false), whole(b, op == Binary::Sub)]
            }
            Op::Binary(Binary::Mul, a, b) if a == b => {
                vec![(a, Some(self.float(Op::Binary(Binary::Add, a, a))), false)]
            }
            Op::Binary(Binary::Mul, a, b) => vec![(a, Some(b), false), (b, Some(a), false)],
            Op::Binary(_, a, b) => self.of_quotient(id, a, b),
            Op::Method(name, operands) => {
                let all = [&operands[..], &[id]].concat();
                self.by_partials(&operands, |at| Op::Slope(name, at, all.clone()))
            }
            Op::Slope(_, _, all) => self.by_partials(&all[..all.len() - 1], |by| Op::Curve(id, by)),
            _ => return None,
        };
        let share = |(operand, slope, is_negated)| {
            Some(Share { tangent: of(self, operand)?, slope, is_negated })
        };
        let shares = terms.into_iter().filter_map(share).collect();
        Some(self.combination(shares))
    }

    fn by_partials(&mut self, operands: &[Id], partial: impl Fn(usize) -> Op) -> Vec<Term> {
        let mut terms = Vec::new();
        for (at, &operand) in operands.iter().enumerate() {
            if self.tangents.values.contains_key(&operand) {
                terms.push((operand, Some(self.float(partial(at))), false));
            }
        }
        terms
    }

    fn of_quotient(&mut self, quotient: Id, a: Id, b: Id) -> Vec<Term> {
        let one = self.float(Op::Float("1.0".into()));
        let inverse = self.float(Op::Binary(Binary::Div, one, b));
        if !self.active[b] {
            return vec![(a, Some(inverse), false)];
        }
        if self.is_curved {
            // Second order divides by it three times, and would not notice an underflow.
            let size = self.float(Op::Method(Name::abs, vec![b]));
            let most = self.float(Op::Float(self.program.moderate().into()));
            let holds = self.define(Op::Binary(Binary::Less, size, most), Kind::Bool);
            self.define(Op::Check(holds), Kind::Unit);
        }
        let by_divisor = self.float(Op::Binary(Binary::Mul, quotient, inverse));
        vec![(a, Some(inverse), false), (b, Some(by_divisor), true)]
    }

    fn combination(&mut self, shares: Vec<Share>) -> Id {
        if let [Share { tangent, slope: None, is_negated: false }] = shares[..] {
            return tangent;
        } else if self.kind == Kind::Tangent {
            return self.tangent(Op::Combination(shares));
        }
        let mut sum = None;
        for Share { tangent, slope, is_negated } in shares {
            let term = slope.map_or(tangent, |it| self.float(Op::Binary(Binary::Mul, tangent, it)));
            sum = Some(match (sum, is_negated) {
                (None, false) => term,
                (None, true) => self.float(Op::Negate(term)),
                (Some(sum), false) => self.float(Op::Binary(Binary::Add, sum, term)),
                (Some(sum), true) => self.float(Op::Binary(Binary::Sub, sum, term)),
            });
        }
        sum.unwrap_or_else(|| self.float(Op::Float("0.0".into())))
    }
}
