//! Loops. Each turn is a frame of its own.

use super::branches::Condition;
use super::jumps::{Scope, Target};
use super::{Lowering, Value};
use crate::hir::effects::has_macros;
use crate::hir::shapes::anchor;
use crate::hir::{Block, Expr, ExprMethodCall, ExprRange};
use crate::ir::*;
use crate::library::Name;
use crate::names::{self, code};
use quote::quote;

/// The most turns of a loop that the optimiser is sure to unroll.
const SHORT: usize = 5;
/// That of a const parameter in one of the runtime's definitions.
const LARGEST_DIMENSION: usize = 4;

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, expr: &Expr) -> Value {
        let target = self.target(expr);
        let frame = self.tables.add(Frame { first: self.current, repeats: None });
        let nodes = self.facts.nodes(expr);
        let items = match expr {
            Expr::ForLoop(repeat) => Some(self.chain(&repeat.expr, Key::turn(frame), nodes.end)),
            _ => None,
        };

        let entry = vec![self.cut(true)];
        let (segment, record) = (self.current, self.slot());
        self.push(Op::Loop(frame));
        let around = self.frame();
        let beside = self.repeats(around).map(|outer| outer.segment);
        let outer = beside.map(|segment| (around, self.slot_in(segment, SlotKind::Saved)));
        self.start_segment(frame, Some(segment), true);
        let repeats = Repeats {
            segment,
            record,
            outer,
            hoisted: Vec::new(),
            starting: Vec::new(),
            holds: Vec::new(),
            windows: Vec::new(),
            inner_windows: Vec::new(),
            afterwards: Vec::new(),
            runs_out: items.is_some() && !self.facts.has_exit(expr),
            fixed_count: None,
            is_short: short_range(expr).is_some(),
            few_turns: self.few_turns(expr).filter(|_| !self.facts.has_exit(expr)),
            has_macros: has_macros(expr),
        };
        self.tables[frame] = Frame { first: self.current, repeats: Some(repeats) };
        let count = self.fixed_count(expr, frame);
        self.repeats(frame).into_iter().for_each(|it| it.fixed_count.clone_from(&count));
        let scope =
            Scope { node: nodes.start, label: frame.label(), frame, target: target.clone() };
        self.scopes.push(scope.clone());
        self.loops.push((frame, nodes));

        let (header, body) = match (expr, items) {
            (Expr::ForLoop(repeat), Some((items, item))) => {
                let (bound, body) =
                    (self.bind_item(&repeat.pat, item, &repeat.pat), self.turn(&repeat.body));

                (Header::For((*repeat.pat).clone(), items), Code::block(bound, body))
            }
            (Expr::While(repeat), _) if !self.facts.needs_lowering(&repeat.cond) => {
                (Header::While(Code::from(&*repeat.cond)), self.turn(&repeat.body))
            }
            (Expr::While(repeat), _) => {
                let head = self.current;
                let Condition { first, code, if_true, if_false } = self.condition(&repeat.cond);
                let body = self.turn(&repeat.body);
                self.branch_from(head, false);
                let (unwind, unreachable, label) = (self.unwind(&scope), self.seal(), &scope.label);
                let end = Code::Block {
                    label: None,
                    statements: statements![if_false, unwind, quote!(break #label;), unreachable],
                    value: None,
                };
                (
                    Header::Loop,
                    Code::block(first, Code::If(Box::new([code, Code::block(if_true, body), end]))),
                )
            }
            (Expr::Loop(repeat), _) => (Header::Loop, self.turn(&repeat.body)),
            _ => (Header::Loop, Code::default()),
        };

        self.loops.pop();
        self.scopes.pop();
        self.branch_from(segment, !self.facts.escapes(expr));
        let code = Code::Loop(Box::new(Loop { frame, header, entry, body }));
        self.collect(target, code, anchor(expr))
    }

    fn few_turns(&self, expr: &Expr) -> Option<FewTurns> {
        if let Some(most) = short_range(expr).and_then(length) {
            return Some(FewTurns { most, count: quote!(#most) });
        }
        let Expr::ForLoop(repeat) = expr else { return None };
        let Expr::Range(ExprRange { start: Some(start), end: Some(end), limits, .. }) =
            &*repeat.expr
        else {
            return None;
        };
        let name = end.item()?.path.get_ident().filter(|_| self.function.is_definition)?;
        let is_parameter = self.function.generics.const_params().any(|it| it.ident == *name);
        (is_parameter
            && Key::literal(start).is_zero()
            && matches!(limits, syn::RangeLimits::HalfOpen(_)))
        .then(|| FewTurns { most: LARGEST_DIMENSION, count: quote!(#name) })
    }

    /// With its count in sight, the optimiser unrolls a short reverse loop as it does the forward
    /// one.
    fn fixed_count(&mut self, expr: &Expr, frame: FrameId) -> Option<Key> {
        let (Expr::ForLoop(repeat), segment) = (expr, self.repeats(frame)?.segment) else {
            return None;
        };
        let Expr::Range(range @ ExprRange { start: Some(start), end: Some(end), .. }) =
            counter(&repeat.expr)
        else {
            return None;
        };
        // The macro's own slots are an array, whose type has their number.
        if let Expr::MethodCall(ExprMethodCall { receiver, name: Name::len, .. }) = &**end
            && self.facts.variable(receiver).is_some_and(|id| {
                names::number_of(&self.facts.variables[id].ident, "slots").is_some()
            })
            && !self.facts.has_exit(expr)
        {
            let slot = self.slot_in(segment, SlotKind::Saved);
            let value = code!(anchor(expr), rt => #rt::Count::of(&#receiver));
            let save = Stmt::Save(slot, value);
            self.repeats(frame)?.hoisted.push(save);
            return Some(Key::of(slot).method("get", &[]));
        }
        let fixed = self
            .literal_operand(start)
            .and(self.literal_operand(end))
            .filter(|_| !self.facts.has_exit(expr));
        fixed.map(|_| {
            Key::constant(
                counter(&repeat.expr),
                code!(anchor(expr), rt => #rt::expected_turns(&(#range))),
            )
        })
    }

    fn turn(&mut self, body: &Block) -> Code {
        let value = self.block(body);
        self.deliver(&Target::Nowhere, value, body.brace_token.span.open())
    }
}

fn short_range(expr: &Expr) -> Option<&ExprRange> {
    let Expr::ForLoop(repeat) = expr else { return None };
    let Expr::Range(range @ ExprRange { end: Some(end), .. }) = &*repeat.expr else { return None };
    (Key::literal(end).as_number()? <= SHORT).then_some(range)
}

fn length(range: &ExprRange) -> Option<usize> {
    let [start, end] = [&range.start, &range.end].map(|it| Key::literal(it.as_ref()?).as_number());
    (end? + usize::from(matches!(range.limits, syn::RangeLimits::Closed(_)))).checked_sub(start?)
}

/// The macro zips its own slots only with an array of their length.
fn counter(items: &Expr) -> &Expr {
    match items {
        Expr::MethodCall(call)
            if call.name == Name::zip
                && matches!(call.args.first(), Some(Expr::Path(it)) if it.path.get_ident().and_then(|name| names::number_of(name, "mapped")).is_some()) =>
        {
            &call.receiver
        }
        items => items,
    }
}
