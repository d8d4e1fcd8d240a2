//! The derivative of one operation on known floats.

use crate::ir::{CallOp, Key, KeyKind, Op, Place, Source, Stored, Tables, Term};
use crate::library::operators::Arithmetic;
use crate::types::Float;
use proc_macro2::Span;

/// What an operator has kept of each operand.
pub type Kept = [Option<Key>; 2];

/// The derivative of a result by one argument.
#[derive(Clone)]
pub enum Slope {
    One,
    MinusOne,
    Factor(Key),
    Negated(Key),
    Reciprocal(Key),
}

/// The tangent of `to` becomes the sum of the terms.
pub struct Linear<'a> {
    pub to: Place,
    pub terms: Vec<(Slope, &'a Place)>,
    /// The first term is of `to` itself, as in `+=`.
    pub updates: bool,
    pub float: Float,
    pub span: Span,
}

/// The adjoint of `from` is read, and then added to that of each term.
pub struct Transposed<'a> {
    pub from: Place,
    /// What that adjoint is multiplied by, once it has been read. `None` clears it.
    pub remains: Option<Slope>,
    pub terms: Vec<(Slope, &'a Place)>,
    pub float: Float,
    pub span: Span,
}

/// `None` if `op` is not on known floats. An operator that has just run has `kept` its operands in
/// variables.
pub fn linearise<'a>(tables: &Tables, op: &'a Op, kept: Option<&Kept>) -> Option<Linear<'a>> {
    match op {
        Op::Store { to, from: Stored::Copy(from), span } => {
            let from = if let Source::Place(from) = from { Some((Slope::One, from)) } else { None };
            let (float, terms) = (tables.stored_float(op)?, Vec::from_iter(from));
            Some(Linear { to: to.clone(), terms, updates: false, float, span: *span })
        }
        Op::Call(call) => {
            let (float, kept) = (call.float?, kept.or(call.operands()));
            let varied = call
                .arguments
                .iter()
                .enumerate()
                .filter_map(|(side, it)| Some((side, it.place.as_ref()?)));
            let terms = varied
                .map(|(side, place)| Some((slope(call, side, kept)?, place)))
                .collect::<Option<_>>()?;
            let to = call.result.map(Place::from).or_else(|| call.arguments[0].place.clone())?;
            Some(Linear { to, terms, updates: call.result.is_none(), float, span: call.span })
        }
        _ => None,
    }
}

fn slope(call: &CallOp, side: usize, kept: Option<&Kept>) -> Option<Slope> {
    let (Some(operator), Some([left, right])) = (call.operator(), kept) else {
        return Some(Slope::Factor(Key::new(Term::Partial(side), &[&Key::of(call.pullback)])));
    };
    Some(match (operator.rule, side) {
        (Arithmetic::Mul, 0) => Slope::Factor(right.clone()?),
        (Arithmetic::Mul, _) => Slope::Factor(left.clone()?),
        (Arithmetic::Div, 0) => Slope::Reciprocal(right.clone()?),
        // `left` is the quotient. The square of the divisor would leave the range of floats.
        (Arithmetic::Div, _) => Slope::Negated(
            left.as_ref()?.combined(Arithmetic::Div, right.as_ref()?).of_kind(KeyKind::Float),
        ),
        (Arithmetic::Sub, 1) | (Arithmetic::Neg, _) => Slope::MinusOne,
        _ => Slope::One,
    })
}

impl<'a> Linear<'a> {
    pub fn transposed(self) -> Transposed<'a> {
        let Linear { to, mut terms, updates, float, span } = self;
        let remains = updates.then(|| terms.remove(0).0);
        Transposed { from: to, remains, terms, float, span }
    }
}
