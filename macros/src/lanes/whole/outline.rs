//! Finds the sums of a whole function whose turns can run in lanes, for a product with the Hessian.

use crate::lanes::activity::{Each, activity};
use crate::lanes::linearise::linearise;
use crate::lanes::plan::Plan;
use crate::lanes::program::*;
use crate::lanes::shape::{Integer, Shape};
use crate::library::Name;
use crate::types::{Float, Sequence};
use proc_macro2::TokenStream;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// What a loop is given, beside the function's own inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Value(Id),
    Variable(Variable),
    /// The variable of a sum, before the loop.
    Start(Variable),
    Floats(Buffer),
    Length(Buffer),
}

/// One for each further input, with whether it is the tangent of that.
type Arguments = Vec<(Argument, bool)>;

/// A loop as a program of its own, which sums the terms and then their tangents.
///
/// The gradient of a sum of tangents by the inputs is the product with the Hessian, and that by their
/// tangents is the sum's own.
pub struct Site {
    pub region: RegionId,
    pub plan: Plan,
    pub arguments: Arguments,
    pub sums: Vec<Variable>,
}

/// Unless `is_curved`, they are only the sums that a twin runs in lanes.
pub fn sites(program: &Program, is_curved: bool) -> Vec<Site> {
    let (active, statements) = (activity(program), program.in_order(PRELUDE));
    let repeats = |it: RegionId| matches!(program.regions[it.0].control, Control::Repeats(_));
    let site = |(at, &(outer, statement)): (usize, &(RegionId, Statement))| match statement {
        Statement::Run(region) if repeats(region) && !program.around(outer).any(repeats) => {
            let inside = program.in_order(region);
            let (mut turn, arguments, sums) =
                outlined(program, &active, region, &inside, &statements[at + 1 + inside.len()..])?;
            if is_curved {
                with_tangents(&mut turn);
            }
            Some(Site { region, plan: Plan::new(turn, false).ok()?, arguments, sums })
        }
        _ => None,
    };
    statements.iter().enumerate().filter_map(site).collect()
}

fn outlined(
    whole: &Program,
    active: &Each<bool>,
    root: RegionId,
    inside: &[(RegionId, Statement)],
    after: &[(RegionId, Statement)],
) -> Option<(Program, Arguments, Vec<Variable>)> {
    let mut turn = Program::new(whole.float, true);
    (turn.inputs, turn.goal) = (whole.inputs.clone(), Some(Goal::Sum));
    let (ids, variables, buffers, regions, heads) = Default::default();
    let (arguments, sums) = (Vec::new(), Vec::new());
    let mut this = Outliner {
        whole,
        active,
        root,
        turn,
        ids,
        variables,
        buffers,
        regions,
        heads,
        arguments,
        sums,
    };
    for variable in set_in(whole, root)
        .into_iter()
        .filter(|it| !this.is_inside(whole.variables[it.0].1))
        .collect::<Vec<_>>()
    {
        (whole.variables[variable.0].0 == Kind::Float).then_some(())?;
        let start = this.number(Argument::Start(variable), Kind::Float, false);
        this.turn.sums.push(start);
        this.sums.push(variable);
    }
    this.sums.iter().any(|it| active.variables[it.0]).then_some(())?;
    for &(_, statement) in inside {
        if let Statement::Store { buffer, .. } | Statement::Reserve(buffer, _) = statement {
            this.own(buffer, matches!(statement, Statement::Store { .. }));
        }
    }
    let loads_own = |it: &(RegionId, Statement)| matches!(it.1, Statement::Define(id) if matches!(whole[id].op, Op::Load(it, _) if this.buffers.contains_key(&it)));
    (!after.iter().any(loads_own)).then_some(())?;
    this.region(root)?;
    Some((this.turn, this.arguments, this.sums))
}

fn with_tangents(turn: &mut Program) {
    linearise(turn, true);
    // It has to come before the loop.
    let zero = turn.place(Op::Float("0.0".into()), Kind::Float, PRELUDE);
    turn.regions[PRELUDE.0].statements.rotate_right(1);
    turn.sums.extend(vec![zero; turn.sums.len()]);
}

fn set_in(program: &Program, region: RegionId) -> BTreeSet<Variable> {
    let set = |(_, it)| if let Statement::Set(variable, _) = it { Some(variable) } else { None };
    program.in_order(region).into_iter().filter_map(set).collect()
}

struct Outliner<'a> {
    whole: &'a Program,
    active: &'a Each<bool>,
    root: RegionId,
    turn: Program,
    ids: HashMap<Id, Id>,
    variables: HashMap<Variable, Variable>,
    buffers: HashMap<Buffer, Buffer>,
    regions: HashMap<RegionId, RegionId>,
    /// The value that has all the terms of a sum so far, and whether its variable holds that. Such a
    /// value is not among `ids`, so any other use of it fails.
    heads: HashMap<Variable, (Id, bool)>,
    arguments: Arguments,
    sums: Vec<Variable>,
}

impl Outliner<'_> {
    fn is_inside(&self, region: RegionId) -> bool {
        self.whole.around(region).any(|it| it == self.root)
    }

    /// One that is stored to before it is made in the loop is scratch space.
    fn own(&mut self, buffer: Buffer, is_scratch: bool) {
        if self.buffers.contains_key(&buffer) {
            return;
        }
        let own = Buffer(self.turn.buffers.len());
        self.turn.buffers.push(is_scratch);
        self.buffers.insert(buffer, own);
        if is_scratch {
            let length = self.number(Argument::Length(buffer), Kind::Int, false);
            self.turn.run(Statement::Reserve(own, length));
        }
    }

    fn input(&mut self, argument: Argument, shape: impl Fn(Float) -> Shape, is_varied: bool) -> Id {
        let found = self.arguments.iter().position(|it| it.0 == argument);
        let at = self.whole.inputs.len() + found.unwrap_or(self.arguments.len());
        let parts = [(self.whole.float, false), (Float::F64, true)];
        for &(float, is_tangent) in &parts[..found.map_or(1 + usize::from(is_varied), |_| 0)] {
            let (place, shape) = (TokenStream::new(), shape(float));
            self.turn.inputs.push(Input { place, shape, is_varied, is_item: false });
            self.arguments.push((argument, is_tangent));
        }
        self.turn.define(Op::Input(at), Kind::Place)
    }

    fn number(&mut self, argument: Argument, kind: Kind, is_varied: bool) -> Id {
        let shape = |float| match kind {
            Kind::Float => Shape::Float(float),
            Kind::Bool => Shape::Bool,
            _ => Shape::Int(Integer::Named(Name::i64)),
        };
        let place = self.input(argument, shape, is_varied);
        self.turn.define(Op::Read(place, Reading::Exact), kind)
    }

    fn operand(&mut self, id: Id) -> Option<Id> {
        let Definition { op, kind, region } = &self.whole[id];
        match op {
            _ if self.is_inside(*region) => self.ids.get(&id).copied(),
            Op::Float(_) | Op::Int(_) | Op::Bool(_) => self.copy(id),
            _ if *kind == Kind::Place => self.copy(id),
            _ => Some(self.number(Argument::Value(id), *kind, self.active[id])),
        }
    }

    fn variable(&mut self, variable: Variable) -> Option<Variable> {
        let (kind, region) = self.whole.variables[variable.0];
        let region = *self.regions.get(&region)?;
        Some(*self.variables.entry(variable).or_insert_with(|| self.turn.variable(kind, region)))
    }

    fn copy(&mut self, id: Id) -> Option<Id> {
        let Definition { op, kind, .. } = &self.whole[id];
        let op = match *op {
            Op::Lifted(_) | Op::Turns(_) | Op::Call(..) | Op::Slope(..) => return None,
            Op::Counter(region) => Op::Counter(*self.regions.get(&region)?),
            Op::Get(variable) if !self.is_inside(self.whole.variables[variable.0].1) => {
                let is_varied = self.active.variables[variable.0];
                return Some(self.number(Argument::Variable(variable), *kind, is_varied));
            }
            Op::Get(variable) => Op::Get(self.variable(variable)?),
            Op::Load(buffer, at) if let Some(&own) = self.buffers.get(&buffer) => {
                Op::Load(own, self.operand(at)?)
            }
            Op::Load(buffer, at) => {
                let shape = |it| Shape::Sequence(Sequence::Slice, Rc::new(Shape::Float(it)), None);
                let floats =
                    self.input(Argument::Floats(buffer), shape, self.active.buffers[buffer.0]);
                let element = Op::Element(floats, self.operand(at)?);
                Op::Read(self.turn.define(element, Kind::Place), Reading::Exact)
            }
            _ => {
                let mut op = op.clone();
                for operand in op.operands_mut() {
                    *operand = self.operand(*operand)?;
                }
                op
            }
        };
        Some(self.turn.define(op, *kind))
    }

    fn region(&mut self, region: RegionId) -> Option<()> {
        let Region { control, until: None, statements, .. } = &self.whole.regions[region.0] else {
            return None;
        };
        let control = match *control {
            Control::Repeats(count) => Control::Repeats(self.operand(count)?),
            Control::OnlyIf(condition) => Control::OnlyIf(self.operand(condition)?),
            Control::Once => return None,
        };
        let (changed, mut kept) = (set_in(self.whole, region), std::mem::take(&mut self.heads));
        for (sum, head @ (_, is_held)) in kept.extract_if(|it, _| changed.contains(it)) {
            is_held.then_some(())?;
            self.heads.extend(matches!(control, Control::OnlyIf(_)).then_some((sum, head)));
        }
        self.turn.open(control);
        self.regions.insert(region, self.turn.current);
        statements.iter().try_for_each(|&it| self.statement(it))?;
        self.turn.close();
        std::mem::replace(&mut self.heads, kept).values().all(|it| it.1).then_some(())
    }

    fn sum_at(&self, id: Id) -> Option<Variable> {
        self.sums.iter().copied().find(|it| self.heads.get(it).is_some_and(|it| it.0 == id))
    }

    fn statement(&mut self, statement: Statement) -> Option<()> {
        let statement = match statement {
            Statement::Define(id) => return self.definition(id),
            Statement::Run(inner) => return self.region(inner),
            Statement::Term(..) => return None,
            Statement::Set(sum, value) if self.sums.contains(&sum) => {
                return (self.heads.insert(sum, (value, true))?.0 == value).then_some(());
            }
            Statement::Set(variable, value) => {
                Statement::Set(self.variable(variable)?, self.operand(value)?)
            }
            Statement::Reserve(buffer, length) => {
                Statement::Reserve(*self.buffers.get(&buffer)?, self.operand(length)?)
            }
            Statement::Store { buffer, at, value, adds } => {
                let (at, value) = (self.operand(at)?, self.operand(value)?);
                Statement::Store { buffer: *self.buffers.get(&buffer)?, at, value, adds }
            }
        };
        self.turn.run(statement);
        Some(())
    }

    fn definition(&mut self, id: Id) -> Option<()> {
        let (sum, term, is_negated) = match self.whole[id].op {
            Op::Get(sum) if self.sums.contains(&sum) => {
                return self.heads.insert(sum, (id, true)).is_none_or(|it| it.1).then_some(());
            }
            Op::Typed(a) if let Some(sum) = self.sum_at(a) => {
                return self.heads.get_mut(&sum).map(|it| it.0 = id);
            }
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b)
                if let Some(sum) = self.sum_at(a) =>
            {
                (sum, b, op == Binary::Sub)
            }
            Op::Binary(Binary::Add, a, b) if let Some(sum) = self.sum_at(b) => (sum, a, false),
            _ => return self.copy(id).map(|copy| _ = self.ids.insert(id, copy)),
        };
        let term = self.operand(term)?;
        let term = if is_negated { self.turn.negate(term) } else { term };
        self.turn.run(Statement::Term(self.sums.iter().position(|it| *it == sum)?, term));
        self.heads.insert(sum, (id, false));
        Some(())
    }
}
