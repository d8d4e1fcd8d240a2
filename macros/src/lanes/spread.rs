//! Finds how each value of a turn differs between lanes, and which have derivatives.

use super::program::*;
use crate::library::Name;
use crate::types::Float;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Uniform,
    /// An integer that changes by the same step from each lane to the next.
    Strided,
    Varying,
}

/// One fact about each value, variable and buffer.
#[derive(Clone, PartialEq)]
pub struct Each<T> {
    pub values: Vec<T>,
    pub variables: Vec<T>,
    pub buffers: Vec<T>,
}

impl<T: Copy + PartialEq> Each<T> {
    /// Repeats `pass` until it changes nothing.
    fn settled(program: &Program, start: T, mut pass: impl FnMut(&mut Self)) -> Self {
        let mut facts = Each {
            values: vec![start; program.definitions.len()],
            variables: vec![start; program.variables.len()],
            buffers: vec![start; program.buffers.len()],
        };
        loop {
            let before = facts.clone();
            pass(&mut facts);
            if facts == before {
                return facts;
            }
        }
    }
}

impl<T> std::ops::Index<Id> for Each<T> {
    type Output = T;
    fn index(&self, id: Id) -> &T {
        &self.values[id.0]
    }
}

impl Each<Spread> {
    /// The innermost branch around `region` that only some lanes may take.
    pub fn arm(&self, program: &Program, region: RegionId) -> Option<RegionId> {
        program.around(region).find(
            |it| matches!(program.regions[it.0].control, Control::OnlyIf(it) if self[it] != Spread::Uniform),
        )
    }
}

pub fn spreads(program: &Program) -> Each<Spread> {
    use Spread::*;
    Each::settled(program, Uniform, |spreads| {
        for (at, Definition { op, kind, .. }) in program.definitions.iter().enumerate() {
            let widest = op.operands().into_iter().map(|it| spreads[it]).max().unwrap_or(Uniform);
            spreads.values[at] = match *op {
                Op::Counter(TURN) => Strided,
                Op::Agreed(_) | Op::Check(_) => Uniform,
                Op::Load(..) => Varying,
                Op::Get(variable) => spreads.variables[variable.0],
                Op::Binary(Binary::Mul, a, b) if spreads[a].min(spreads[b]) > Uniform => Varying,
                Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) if *kind == Kind::Int => {
                    widest
                }
                _ if widest == Uniform => Uniform,
                _ => Varying,
            };
        }
        for (region, statement) in program.statements() {
            if let Statement::Set(Variable(at), value) = statement
                && (spreads[value] > Uniform
                    || spreads.arm(program, region)
                        != spreads.arm(program, program.variables[at].1))
            {
                spreads.variables[at] = Varying;
            }
        }
    })
}

/// The step of an integer from lane to lane, if that is a constant.
pub fn step(program: &Program, spreads: &Each<Spread>, id: Id) -> Option<i64> {
    let mut steps = vec![None; id.0 + 1];
    for (at, definition) in program.definitions[..=id.0].iter().enumerate() {
        let of = |id: Id| -> Option<i64> { steps[id.0] };
        steps[at] = match (spreads.values[at], &definition.op) {
            (Spread::Uniform, _) => Some(0),
            (Spread::Varying, _) => None,
            (_, &Op::Binary(op, a, b)) => match op {
                Binary::Add => of(a).zip(of(b)).and_then(|(a, b)| a.checked_add(b)),
                Binary::Sub => of(a).zip(of(b)).and_then(|(a, b)| a.checked_sub(b)),
                _ => of(a)
                    .zip(program.constant(b))
                    .or(of(b).zip(program.constant(a)))
                    .and_then(|(a, b)| a.checked_mul(b)),
            },
            _ => Some(1),
        };
    }
    steps[id.0]
}

/// Whether a derivative can pass through the operation from its float operands.
fn has_slopes(op: &Op) -> bool {
    use Name::*;
    !matches!(
        op,
        Op::Detached(_)
            | Op::Method(floor | ceil | round | round_ties_even | trunc | signum | div_euclid, _)
    )
}

/// The floats and places that `is_source` picks, and those that are computed from them through
/// operations that `pass` them on.
fn downstream(
    program: &Program,
    is_source: impl Fn(&Op) -> bool,
    passes: fn(&Op) -> bool,
) -> Each<bool> {
    Each::settled(program, false, |reached| {
        for (at, Definition { op, kind, .. }) in program.definitions.iter().enumerate() {
            let is_reached = match *op {
                Op::Get(variable) => reached.variables[variable.0],
                Op::Load(buffer, _) => reached.buffers[buffer.0],
                _ => is_source(op) || passes(op) && op.operands().into_iter().any(|it| reached[it]),
            };
            reached.values[at] = is_reached && matches!(kind, Kind::Float | Kind::Place);
        }
        for (_, statement) in program.statements() {
            match statement {
                Statement::Set(variable, value) => reached.variables[variable.0] |= reached[value],
                Statement::Store { buffer, value, .. } => {
                    reached.buffers[buffer.0] |= reached[value]
                }
                _ => {}
            }
        }
    })
}

/// The floats that depend on a varied input, and reach a term.
pub fn activity(program: &Program) -> Each<bool> {
    let varied = downstream(
        program,
        |op| matches!(op, Op::Input(at) if program.inputs[*at].is_varied),
        has_slopes,
    );
    Each::settled(program, false, |active| {
        for (_, statement) in program.statements() {
            let (value, is_useful) = match statement {
                Statement::Term(_, value) => (value, true),
                Statement::Set(variable, value) => (value, active.variables[variable.0]),
                Statement::Store { buffer, value, .. } => (value, active.buffers[buffer.0]),
                _ => continue,
            };
            active.values[value.0] |= is_useful && varied[value];
        }
        for (at, definition) in program.definitions.iter().enumerate().rev() {
            match definition.op {
                _ if !active.values[at] => {}
                Op::Get(variable) => active.variables[variable.0] = true,
                Op::Load(buffer, _) => active.buffers[buffer.0] = true,
                ref op => op.operands().into_iter().for_each(|it| {
                    active.values[it.0] |= varied[it] && program[it].kind == Kind::Float
                }),
            }
        }
    })
}

/// Whether something depends on floats that are made of literals alone, and so could have the other
/// precision.
pub fn has_untyped_floats(program: &Program) -> bool {
    let typed = downstream(
        program,
        |op| matches!(op, Op::Input(_) | Op::Typed(_) | Op::Cast(_) | Op::ToFloat(_)),
        |_| true,
    );
    program.definitions.iter().any(|Definition { op, kind, .. }| {
        let floats =
            Vec::from_iter(op.operands().into_iter().filter(|&it| program[it].kind == Kind::Float));
        let is_converted =
            *kind != Kind::Float && program.float == Float::F32 || matches!(op, Op::Cast(_));
        is_converted && !floats.is_empty() && !floats.iter().any(|&it| typed[it])
    })
}
