//! Finds which values of a program have derivatives.

use super::program::*;
use crate::library::Name;
use crate::types::Float;

/// One fact about each value, variable and buffer.
#[derive(Clone, PartialEq)]
pub struct Each<T> {
    pub values: Vec<T>,
    pub variables: Vec<T>,
    pub buffers: Vec<T>,
}

impl<T: Copy + PartialEq> Each<T> {
    /// Repeats `pass` until it changes nothing.
    pub fn settled(program: &Program, start: T, mut pass: impl FnMut(&mut Self)) -> Self {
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

/// Whether a derivative can pass through the operation from its float operands.
fn has_slopes(op: &Op) -> bool {
    use Name::*;
    !matches!(
        op,
        Op::Detached(_)
            | Op::Lifted(_)
            | Op::Call(..)
            | Op::Direction(_)
            | Op::Method(floor | ceil | round | round_ties_even | trunc | signum | div_euclid, _)
    )
}

/// The floats and places that `is_source` picks, and those that are computed from them through
/// operations that `pass` them on.
fn downstream(
    program: &Program,
    statements: &[(RegionId, Statement)],
    is_source: impl Fn(Id) -> bool,
    passes: fn(&Op) -> bool,
) -> Each<bool> {
    Each::settled(program, false, |reached| {
        for &(_, statement) in statements {
            match statement {
                Statement::Define(id) => {
                    let Definition { op, kind, .. } = &program[id];
                    let is_reached = match *op {
                        Op::Get(variable) => reached.variables[variable.0],
                        Op::Load(buffer, _) => reached.buffers[buffer.0],
                        _ => passes(op) && op.operands().into_iter().any(|it| reached[it]),
                    };
                    reached.values[id.0] =
                        (is_reached || is_source(id)) && (kind.is_real() || *kind == Kind::Place);
                }
                Statement::Set(variable, value) => reached.variables[variable.0] |= reached[value],
                Statement::Store { buffer, value, .. } => {
                    reached.buffers[buffer.0] |= reached[value]
                }
                _ => {}
            }
        }
    })
}

/// What depends on a varied input.
pub fn varied(program: &Program) -> Each<bool> {
    let is_source = |id: Id| match program[id].op {
        Op::Input(at) => program.inputs[at].is_varied,
        ref op => matches!(op, Op::Lifted(_) | Op::Direction(_)),
    };
    downstream(program, &program.in_order(PRELUDE), is_source, has_slopes)
}

/// The floats that depend on a varied input, and reach a term.
pub fn activity(program: &Program) -> Each<bool> {
    useful(program, &program.in_order(PRELUDE), &varied(program), &[])
}

/// The floats of the open region that depend on a source, and reach one of the `outputs`.
pub fn between(program: &Program, is_source: impl Fn(Id) -> bool, outputs: &[Id]) -> Each<bool> {
    let statements = program.in_order(program.current);
    useful(program, &statements, &downstream(program, &statements, is_source, has_slopes), outputs)
}

fn useful(
    program: &Program,
    statements: &[(RegionId, Statement)],
    varied: &Each<bool>,
    outputs: &[Id],
) -> Each<bool> {
    Each::settled(program, false, |active| {
        outputs.iter().for_each(|&it| active.values[it.0] = varied[it]);
        for &(_, statement) in statements.iter().rev() {
            let useful = match statement {
                Statement::Term(_, value) => vec![value],
                Statement::Set(variable, value) if active.variables[variable.0] => vec![value],
                Statement::Store { buffer, value, .. } if active.buffers[buffer.0] => vec![value],
                Statement::Define(id) if active[id] => match program[id].op {
                    Op::Get(variable) => {
                        active.variables[variable.0] = true;
                        continue;
                    }
                    Op::Load(buffer, _) => {
                        active.buffers[buffer.0] = true;
                        continue;
                    }
                    ref op if has_slopes(op) => op.operands(),
                    _ => continue,
                },
                _ => continue,
            };
            for id in useful {
                active.values[id.0] |= varied[id] && program[id].kind.is_real();
            }
        }
    })
}

/// Fails if something depends on floats that are made of literals alone, and so could have the other
/// precision.
pub fn expect_typed_floats(program: &Program) -> Result<(), &'static str> {
    let typed = downstream(
        program,
        &program.in_order(PRELUDE),
        |id| matches!(program[id].op, Op::Input(_) | Op::Typed(_) | Op::Cast(_) | Op::ToFloat(_)),
        |_| true,
    );
    let is_untyped = |Definition { op, kind, .. }: &Definition| {
        let floats =
            Vec::from_iter(op.operands().into_iter().filter(|&it| program[it].kind == Kind::Float));
        let is_converted =
            *kind != Kind::Float && program.float == Float::F32 || matches!(op, Op::Cast(_));
        is_converted && !floats.is_empty() && !floats.iter().any(|&it| typed[it])
    };
    match program.definitions.iter().any(is_untyped) {
        true => Err("it compares or casts floats that are made of literals; write their type"),
        false => Ok(()),
    }
}
