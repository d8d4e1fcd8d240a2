//! Chooses how each operation on floats keeps the zero rule. Only speed depends on the choice.

use super::dense::{Access, Dense};
use crate::ir::*;
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

/// As the runtime has them.
#[derive(Clone, Copy, Debug)]
pub enum ZeroTest {
    Branch,
    Mask,
    Seed,
    Constant,
}

impl ToTokens for ZeroTest {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = Ident::new(&format!("{self:?}"), Span::mixed_site());
        tokens.extend(code!(Span::call_site(), rt => #rt::ZeroTest::#name));
    }
}

/// `dense` is the loop in whose passes the call is, if any.
pub fn backwards(tables: &Tables, call: &CallOp, dense: Option<&Dense>) -> ZeroTest {
    match dense {
        _ if has_constant_slope(call) => ZeroTest::Constant,
        None => ZeroTest::Branch,
        Some(dense) if repays_hoisting(tables, call, dense) && is_summed(tables, call) => {
            ZeroTest::Seed
        }
        Some(_) => ZeroTest::Mask,
    }
}

/// A branch that stays keeps unrolled turns from being joined in vectors. The optimiser leaves it in
/// a loop of a fixed length, and in a large body that goes in lanes.
fn repays_hoisting(tables: &Tables, call: &CallOp, dense: &Dense) -> bool {
    let in_lanes =
        dense.ports.iter().any(|port| port.access == Access::Read && port.moving.is_none());
    let scales = |op: &&Op| matches!(op, Op::Call(call) if !is_linear(call));
    let is_large = || ops_beside(tables, call).filter(scales).count() > 1;
    !(is_unrolled(tables, call) || in_lanes && is_large())
}

pub fn forwards(tables: &Tables, call: &CallOp, is_dense: bool) -> ZeroTest {
    match is_dense || is_unrolled(tables, call) {
        _ if has_constant_slope(call) => ZeroTest::Constant,
        // A sum of tangents goes turn by turn anyway.
        true if !is_summed(tables, call) => ZeroTest::Mask,
        _ => ZeroTest::Branch,
    }
}

fn is_unrolled(tables: &Tables, call: &CallOp) -> bool {
    let repeats = &tables[tables[call.pullback].frame].repeats;
    repeats.as_ref().is_some_and(|it| it.fixed_count.is_some())
}

/// Those of the same turn.
fn ops_beside<'a>(tables: &'a Tables, call: &CallOp) -> impl Iterator<Item = &'a Op> {
    tables.ops_of(tables[call.pullback].frame)
}

/// Whether it is an operator whose slopes are constants.
fn is_linear(call: &CallOp) -> bool {
    matches!(call.operands(), Some([None, None])) || has_constant_slope(call)
}

/// Whether it is an operator that needs only an operand which is written out again.
fn has_constant_slope(call: &CallOp) -> bool {
    matches!(call.operands(), Some([Some(key), None] | [None, Some(key)])
        if key.slots().is_empty() && !key.counts_any())
}

/// Whether the result is added to the same place in each turn, whose adjoint then fixes its seed.
fn is_summed(tables: &Tables, call: &CallOp) -> bool {
    let Some(mut value) = call.result else { return false };
    let frame = tables[call.pullback].frame;
    for op in ops_beside(tables, call) {
        let is_value = |place: &Place| matches!(place.root, Root::Adjoint(root) if root == value);
        let next = match op {
            Op::Store { to, from: Stored::Copy(Source::Place(from)), .. } if is_value(from) => {
                tables.roots(to).pop()
            }
            Op::Call(user) if op.places().into_iter().any(is_value) => {
                if user.kind == CallKind::Sum {
                    let is_steady = |key| tables.is_steady(key, frame);
                    let sum = user.arguments.first().and_then(|it| it.place.as_ref());
                    return sum.is_some_and(|sum| sum.keys().all(is_steady));
                }
                user.result.filter(|_| is_linear(user))
            }
            _ => continue,
        };
        let Some(next) = next else { break };
        value = next;
    }
    false
}
