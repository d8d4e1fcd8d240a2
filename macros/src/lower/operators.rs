//! Arithmetic. The macro knows which operands each operator's pullback needs, but no formula.

use super::keys::Purpose;
use super::{Lowering, Value};
use crate::activity::Form;
use crate::hir::Expr;
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{anchor, is_same, projected};
use crate::ir::*;
use crate::library::operators::Arithmetic::{self, Add, Div, Mul, Rem, Sub};
use crate::library::operators::{Operator, operator};
use crate::names::code;
use crate::syntax::owner::OwnerKind;
use crate::types::Ty;

const MOST_SEARCHED: usize = 16;

impl Lowering<'_> {
    /// `operands` are in the order of the source: one for a unary operator, else two.
    pub(super) fn operator(
        &mut self,
        expr: &Expr,
        symbol: Symbol,
        rule: Arithmetic,
        operands: &[&Expr],
    ) -> Value {
        let span = anchor(expr);
        let mark = self.mark();
        let assigning = matches!(symbol, Symbol::Assigning(_));
        let values = if assigning {
            // On primitives the right side comes first.
            let right = self.place(operands[1]);
            let right = self.in_primitive_order(operands[0], operands[1], right);
            let right = self.snapshot(operands[1], right, &self.facts.nodes(operands[0]));
            vec![self.place(operands[0]), right]
        } else {
            self.operands(operands, Self::place)
        };
        let float =
            self.float_operator(rule, operands).filter(|_| !assigning || self.has_room(&values[0]));
        let owner = self.function.owner.as_ref().filter(|_| float.is_none());
        self.note_call(owner.is_some_and(|it| matches!(it.kind, OwnerKind::Standard)));
        let pin = |(side, value): (usize, Value)| match float {
            // The type of its adjoint pins a place that is assigned to.
            Some(op) if !assigning || side == 1 => self.pinned(operands[side], value, op),
            _ => value,
        };
        let values = Vec::from_iter(values.into_iter().enumerate().map(pin));
        let varied =
            |side: usize| values.get(side).is_some_and(|value| !value.source.is_constant());
        let needed = match rule {
            Mul => [varied(1), varied(0)],
            Div => [varied(1), true],
            Rem => [varied(1), false],
            _ => [false; 2],
        };

        let (mut kept, mut keys, mut notes) = ([None; 2], [None, None], Vec::new());
        for side in (0..2).filter(|&side| needed[side]) {
            if side == 1 && rule == Mul && !assigning && needed[0] && self.is_square(operands) {
                keys[1] = keys[0].clone();
                continue;
            }
            // Of a dividend the rule keeps the quotient, and an assigned place is about to change.
            let as_written = side == 1 || rule == Mul && !assigning;
            let operand = Some(operands[side]).filter(|_| as_written);
            keys[side] = operand
                .and_then(|operand| self.available(operand, side, &mut notes))
                .or_else(|| {
                    let remembered = operand.and_then(|operand| {
                        self.remember(operand, Purpose::Operand, SlotKind::Saved)
                    });
                    kept[side] = Some(remembered.unwrap_or_else(|| self.slot()));
                    kept[side].map(Key::of)
                });
        }

        let kind =
            if assigning && matches!(rule, Add | Sub) { CallKind::Sum } else { CallKind::Scalar };
        let pullback = self.slot_in(self.current, SlotKind::Operator);
        let result = (!assigning).then(|| {
            let ty = float.map_or(Ty::Unknown, |op| Ty::Float(Some(op)));
            self.adjoint(AdjointOrigin::Zero(None), true, ty)
        });
        let (codes, sources): (Vec<_>, Vec<_>) =
            values.into_iter().map(|value| (value.code, value.source)).unzip();
        let mut places = sources.into_iter().map(Source::into_place);
        let argument = |side| Argument {
            place: places.next().flatten(),
            written: assigning && side == 0,
            is_checked: false,
            mode: None,
            span,
        };
        let mut arguments: Vec<Argument> = (0..2).map(argument).collect();
        if assigning && float.is_none() {
            self.check_written(mark, &mut arguments, span);
        }
        let wanted = self.wanted(&arguments, true);
        let is_settled = float.is_none()
            && matches!(rule, Add | Sub | Mul | Div | Rem)
            && operands.iter().any(|operand| self.is_settled(operand));
        // A `&mut` would have needed a `*`.
        let is_on_view = matches!(self.facts.form(operands[0]), Form::Reference { mutable: true })
            && self.facts.types.sort(operands[0]).is_none();
        let has_temporaries = operands.iter().any(|operand| self.may_have_temporaries(operand));
        let callee = Callee::Operator(Box::new(Operation {
            symbol,
            rule,
            operands: keys,
            kept,
            notes,
            has_temporaries,
            is_settled,
            is_on_view,
        }));
        self.push(Op::Call(Box::new(CallOp {
            callee,
            kind,
            float,
            pullback,
            result,
            arguments,
            wanted,
            is_users: false,
            lender: None,
            view: None,
            is_only_viewed: false,
            loans: Vec::new(),
            exchanges: Vec::new(),
            span,
        })));
        let code = Code::Call(pullback, codes);
        Value {
            code,
            source: result.map_or(Source::Constant, |result| Source::Place(result.into())),
        }
    }

    /// Whether the type of `expr` comes from the signature, and so cannot be that of a bare literal.
    pub(super) fn is_settled(&self, expr: &Expr) -> bool {
        // The left of a long sum is deep, and its right is near.
        let mut left = vec![expr];
        for _ in 0..MOST_SEARCHED {
            let Some(expr) = left.pop() else { break };
            match expr {
                Expr::Path(_)
                    if self.facts.variable(expr).is_some_and(|id| self.settled.contains(&id)) =>
                {
                    return true;
                }
                Expr::Binary(it)
                    if matches!(
                        operator(&it.op),
                        Operator::Arithmetic(Add | Sub | Mul | Div | Rem)
                    ) =>
                {
                    left.extend([&*it.left, &*it.right])
                }
                Expr::MethodCall(it) if it.name.is_float_method() => left.push(&it.receiver),
                Expr::Unary(it) => left.push(&it.expr),
                Expr::Reference(it) => left.push(&it.expr),
                Expr::Field(_) | Expr::Index(_) => left.extend(projected(expr)),
                _ => {}
            }
        }
        false
    }

    /// Whether both operands are the same arithmetic on known floats, and so have the same value.
    fn is_square(&self, operands: &[&Expr]) -> bool {
        fn is_plain(lowering: &Lowering, expr: &Expr) -> bool {
            let types = &lowering.facts.types;
            let is_number = types.of(expr).float().is_some() || types.of(expr) == Ty::Usize;
            match expr {
                Expr::Lit(_) => true,
                Expr::Path(_) => is_number && lowering.facts.variable(expr).is_some(),
                Expr::Binary(it) => is_plain(lowering, &it.left) && is_plain(lowering, &it.right),
                Expr::Index(it) => {
                    is_number
                        && lowering.facts.variable(&it.expr).is_some()
                        && lowering.purity(expr).is_none()
                        && is_plain(lowering, &it.index)
                }
                _ => false,
            }
        }
        let is_arithmetic = matches!(operands[0], Expr::Binary(_)) && !may_have_effect(operands[0]);
        is_arithmetic && is_same(operands[0], operands[1]) && is_plain(self, operands[0])
    }

    /// With a reference on its right, `+=` is a call, which evaluates its left side first. Where that
    /// would show, rustc is asked to confirm that there is none.
    fn in_primitive_order(&self, place: &Expr, operand: &Expr, value: Value) -> Value {
        let disturbs = |writer: &Expr, reader: &Expr| {
            let nodes = self.facts.nodes(writer);
            self.facts.captures(reader).any(|id| self.facts.variables[id].is_written(&nodes))
        };
        let shows = |index: &Expr| {
            may_have_effect(index) && may_have_effect(operand)
                || disturbs(index, operand)
                || disturbs(operand, index)
        };
        let mut places = std::iter::successors(Some(place), |place| projected(place));
        if !places.any(|place| matches!(place, Expr::Index(at) if shows(&at.index))) {
            return value;
        }
        let span = anchor(operand);
        Value { code: Code::runtime(code!(span => unborrowed), vec![value.code], span), ..value }
    }

    /// A way to have `operand` in the reverse sweep without saving it each time.
    fn available(&mut self, operand: &Expr, side: usize, notes: &mut Vec<Stmt>) -> Option<Key> {
        if let Some(key) = self.literal_operand(operand) {
            return Some(key);
        }
        let read = quote::ToTokens::into_token_stream(kept_name(side));
        if let Some(earlier) = self.recall(operand, Purpose::Operand) {
            let (key, note) = self.reread(operand, earlier, &read);
            notes.extend(note);
            return Some(key);
        }
        if let Some(key) = self.recomputed_float(operand, notes) {
            return Some(key);
        }
        let Expr::Index(index) = operand else { return None };
        if let Some((key, note)) = self.steady_element(operand, read.clone()) {
            notes.extend(note);
            return Some(key);
        }
        // Only a loop's counter shows that the index of a constant is a number at all.
        let at = self
            .recompute(&index.index, notes)
            .filter(|at| at.counts_any() || self.facts.is_active(operand))?;
        let (key, note) =
            self.reload(operand, &index.expr, self.key_into(&index.expr, at), read)?;
        notes.extend(note);
        Some(key)
    }
}
