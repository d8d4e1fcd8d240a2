//! Finds how each value of a turn differs between lanes.

use super::activity::Each;
use super::program::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Uniform,
    /// An integer that changes by the same step from each lane to the next.
    Strided,
    Varying,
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
