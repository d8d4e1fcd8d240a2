//! `if`, `match`, and the operators that may skip their right side.

use super::{Lowering, Value};
use crate::hir::shapes::{self, anchor};
use crate::hir::{self, Expr, ExprIf, ExprMatch, Pat};
use crate::ir::*;
use proc_macro2::Span;
use quote::quote;
use std::ops::Range;
use syn::BinOp;

/// A lowered condition. The current segment is then the one that runs if it holds.
#[derive(Default)]
pub(super) struct Condition {
    /// Statements for before it.
    pub first: Vec<Stmt>,
    pub code: Code,
    pub if_true: Vec<Stmt>,
    pub if_false: Vec<Stmt>,
}

impl Lowering<'_> {
    pub(super) fn short_circuit(&mut self, left: &Expr, op: &BinOp, right: &Expr) -> Value {
        let (left, head, seal) = (self.expr(left).code, self.current, self.cut(false));
        let right_side = self.sealed(right);
        self.branch_from(head, !self.facts.escapes(right));
        Value::constant(left.after(vec![seal]).infix(op, right_side))
    }

    /// `expr`, which ends the current segment.
    pub(super) fn sealed(&mut self, expr: &Expr) -> Code {
        let code = self.expr(expr).code;
        code.after(vec![self.seal()])
    }

    pub(super) fn condition(&mut self, condition: &Expr) -> Condition {
        self.condition_after(Vec::new(), condition)
    }

    /// One that follows these `links`, if there are any, needs nothing before it or if it fails.
    fn condition_after(&mut self, mut links: Vec<Code>, condition: &Expr) -> Condition {
        let mut lowered = Condition::default();
        for link in chain(condition) {
            let earlier = std::mem::take(&mut lowered.if_true);
            let Expr::Let(test) = link else {
                let code = self.expr(link).code.after(vec![self.cut(false)]);
                links.push(code.parenthesised().preceded(earlier));
                continue;
            };
            let start = (self.current, self.tables[self.current].ops.len());
            let (first, Value { mut code, source }) = self.scrutinee(&test.expr, [&*test.pat]);
            let has_ops = start != (self.current, self.tables[self.current].ops.len());
            if links.is_empty() {
                (lowered.first, lowered.if_false) = (first, vec![self.seal()]);
            } else {
                links.push(Code::block(statements![earlier, first], quote!(true).into()));
                // Nothing after a failed test knows how far the chain got, so it is sealed here.
                if !shapes::is_place(&test.expr) {
                    code = code.after(vec![self.seal()]);
                } else if has_ops {
                    self.errors.refuse(
                        &test.expr,
                        "this part of a `let` chain; bind it to a variable in an `if` of its own",
                    );
                }
            }
            let (let_token, pattern) = (test.let_token, &test.pat);
            links.push(code.parenthesised().prefixed(quote!(#let_token #pattern =)));
            lowered.if_true =
                statements![self.cut(false), self.bind(pattern, source), self.cut(true)];
        }
        let code = links.into_iter().reduce(|all, link| all.infix(quote!(&&), link));
        Condition { code: code.unwrap_or_default(), ..lowered }
    }

    pub(super) fn branch(&mut self, expr: &Expr, branch: &ExprIf) -> Value {
        let (target, head, span) = (self.target(expr), self.current, anchor(expr));
        let Condition { first, code, if_true, if_false } = self.condition(&branch.cond);
        let (start, then) = (self.current, self.block(&branch.then_branch));
        let then = Code::block(if_true, self.deliver(&target, then, span));
        let arm = start.0..self.tables.segments.len();
        let otherwise = branch.else_branch.as_ref().map(|otherwise| {
            self.branch_from(head, false);
            let value = self.expr(otherwise);
            self.deliver(&target, value, span)
        });
        self.note_arms([arm]);
        self.branch_from(head, !self.facts.escapes(expr));
        let code =
            Code::If(Box::new([code, then, Code::block(if_false, otherwise.unwrap_or_default())]));
        self.collect(target, code.preceded(first), span)
    }

    pub(super) fn choice(&mut self, expr: &Expr, choice: &ExprMatch) -> Value {
        let (target, span) = (self.target(expr), anchor(expr));
        let (first, Value { code, source }) =
            self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
        let (head, mut arms, mut bodies) = (self.current, Vec::new(), Vec::new());
        for arm in &choice.arms {
            // Alternatives find their variables in different places, so each gets the arm again.
            let patterns: Vec<&Pat> = match &arm.pat {
                Pat::Or(alternatives) if self.binds_active(&arm.pat) => {
                    alternatives.iter().collect()
                }
                pattern => vec![pattern],
            };
            for pattern in patterns {
                let (guard, entry) = self.guard(arm, pattern, &source, head);
                let start = self.current;
                let (bound, value) = (self.bind(pattern, source.clone()), self.expr(&arm.body));
                let body = self.deliver(&target, value, anchor(&arm.body));
                bodies.push(start.0..self.tables.segments.len());
                let body = Code::block(statements![entry, bound], body);
                arms.push(Arm { pattern: quote!(#pattern), guard, body });
            }
        }
        self.note_arms(bodies);
        self.branch_from(head, !self.facts.escapes(expr));
        let code = Code::Match(Box::new(code), arms, Span::call_site());
        self.collect(target, code.preceded(first), span)
    }

    /// At the end of a branch whose arms have these segments.
    fn note_arms(&mut self, arms: impl IntoIterator<Item = Range<usize>>) {
        let end = self.tables.segments.len();
        for arm in arms.into_iter().filter(|arm| arm.end < end) {
            let later = arm.end..end;
            self.tables.segments[arm].iter_mut().for_each(|it| it.rivals.push(later.clone()));
        }
    }

    /// The guard, and what the arm starts with. The current segment is then the arm's.
    fn guard(
        &mut self,
        arm: &hir::Arm,
        pattern: &Pat,
        source: &Source,
        head: SegmentId,
    ) -> (Option<Code>, Vec<Stmt>) {
        let code = match arm.guard.as_deref() {
            Some(guard) if self.facts.needs_lowering(guard) => {
                self.branch_from(head, false);
                let start = statements![Stmt::Seal(head), self.bind_views(pattern, source.clone())];
                if chain(guard).iter().any(|link| matches!(link, Expr::Let(_))) {
                    let start = Code::block(start, quote!(true).into());
                    let Condition { code, if_true, .. } = self.condition_after(vec![start], guard);
                    return (Some(code), if_true);
                }
                Some(Code::block(start, self.sealed(guard)))
            }
            guard => guard.map(Code::from),
        };
        self.branch_from(head, false);
        (code, vec![Stmt::Seal(head)])
    }
}

/// The links of a `let` chain, or else the condition alone.
fn chain(condition: &Expr) -> Vec<&Expr> {
    let (mut links, mut rest) = (Vec::new(), condition);
    while let Expr::Binary(binary) = rest
        && matches!(binary.op, BinOp::And(_))
    {
        links.push(&*binary.right);
        rest = &binary.left;
    }
    links.push(rest);
    links.reverse();
    if links.iter().any(|link| matches!(link, Expr::Let(_))) { links } else { vec![condition] }
}
