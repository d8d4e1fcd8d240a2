//! Second order for a [`Dense`] loop that only does `sum += left * right`. Its sweeps are then those
//! of first order, and its terms are made for all turns at once.

use super::dense::{Dense, Port};
use crate::ir::*;
use crate::library::operators::Arithmetic;
use std::collections::HashMap;

pub struct SumOfProducts<'a> {
    pub tables: &'a Tables,
    pub frame: FrameId,
    pub sum: &'a Port,
    pub factors: [&'a Port; 2],
}

/// What a variable of the turn holds.
#[derive(Clone, Copy)]
enum Held {
    Port(usize),
    Product([usize; 2]),
}

impl<'a> SumOfProducts<'a> {
    pub fn of(tables: &'a Tables, dense: &'a Dense, frame: FrameId) -> Option<Self> {
        let (mut locals, mut found) = (HashMap::new(), None);
        let local = |place: &Place| match place.root {
            Root::Adjoint(root) if place.steps.is_empty() && tables[root].frame == frame => {
                Some(root)
            }
            _ => None,
        };
        for op in tables.ops_of(frame) {
            let held = |place: &Place| {
                dense.port(place).map(Held::Port).or_else(|| locals.get(&local(place)?).copied())
            };
            let (to, value) = match op {
                Op::Store { to, from: Stored::Copy(Source::Place(from)), .. } => {
                    (local(to)?, held(from)?)
                }
                Op::Call(call) => {
                    let rule = call.operator()?.rule;
                    let [left, right] =
                        [0, 1].map(|side| held(call.arguments[side].place.as_ref()?));
                    match (rule, call.result, left?, right?) {
                        (Arithmetic::Mul, Some(result), Held::Port(a), Held::Port(b)) => {
                            (result, Held::Product([a, b]))
                        }
                        (Arithmetic::Add, None, Held::Port(sum), Held::Product(factors))
                            if found.is_none() =>
                        {
                            // A copy of the sum is not the sum.
                            dense.port(call.arguments[0].place.as_ref()?)?;
                            found = Some((sum, factors));
                            continue;
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            };
            locals.insert(to, value);
        }
        // A strided array may have slices in one sweep and none in the next, and a hook may be the user's.
        let is_plain = |port: &Port| {
            matches!(port.base.root, Root::Adjoint(_))
                && port
                    .base
                    .steps
                    .iter()
                    .filter_map(|step| step.hook)
                    .all(|hook| hook.frame != frame)
                && port.moving.as_ref().is_none_or(|step| !step.may_be_strided)
        };
        let (sum, factors) = found
            .filter(|(sum, factors)| !factors.contains(sum) && dense.ports.iter().all(is_plain))?;
        Some(SumOfProducts {
            tables,
            frame,
            sum: &dense.ports[sum],
            factors: factors.map(|at| &dense.ports[at]),
        })
    }
}
