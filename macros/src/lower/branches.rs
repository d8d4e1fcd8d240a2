//! `if`, `match`, and the operators that may skip their right side.

use super::{Lowering, Value};
use crate::ir::{Hole, SegmentId, Source};
use crate::syntax::shapes::{self, anchor};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Arm, BinOp, Expr, ExprIf, ExprMatch, Pat};

/// A lowered condition. The current segment is then the one that runs if it holds.
pub(super) struct Condition {
    /// Statements for before it.
    pub first: TokenStream,
    pub code: TokenStream,
    pub if_true: TokenStream,
    pub if_false: TokenStream,
}

impl Lowering<'_> {
    pub(super) fn short_circuit(&mut self, left: &Expr, op: &BinOp, right: &Expr) -> Value {
        let (left, head, seal) = (self.expr(left).code, self.current, self.cut(false));
        let left = self.after(left, seal);
        let (code, seal) = (self.expr(right).code, self.seal());
        let code = self.after(code, seal);
        self.branch_from(head, !self.facts.escapes(right));
        Value::constant(quote!(#left #op #code))
    }

    pub(super) fn condition(&mut self, condition: &Expr) -> Condition {
        let (first, code, if_true, if_false) = Default::default();
        let mut lowered = Condition { first, code, if_true, if_false };
        for (position, link) in chain(condition).into_iter().enumerate() {
            let Expr::Let(test) = link else {
                let earlier = std::mem::take(&mut lowered.if_true);
                let (code, seal) = (self.expr(link).code, self.cut(false));
                let code = self.after(code, seal);
                lowered.code.extend([
                    (position > 0).then(|| quote!(&&)).to_token_stream(),
                    self.before(earlier, quote!((#code))),
                ]);
                continue;
            };
            let start = (self.current, self.tables[self.current].ops.len());
            let (first, Value { mut code, source }) = self.scrutinee(&test.expr, [&*test.pat]);
            let has_ops = start != (self.current, self.tables[self.current].ops.len());
            if position == 0 {
                (lowered.first, lowered.if_false) = (first, self.seal());
            } else {
                let earlier = std::mem::take(&mut lowered.if_true);
                lowered.code.extend(quote!(&& { #earlier #first true } &&));
                // Nothing after a failed test knows how far the chain got, so it is sealed here.
                if !shapes::is_place(&test.expr) {
                    let seal = self.seal();
                    code = self.after(code, seal);
                } else if has_ops {
                    self.errors.refuse(
                        &test.expr,
                        "this part of a `let` chain; bind it to a variable in an `if` of its own",
                    );
                }
            }
            let (let_token, pattern) = (test.let_token, &test.pat);
            lowered.code.extend(quote!(#let_token #pattern = (#code)));
            lowered.if_true = self.cut(false);
            lowered.if_true.extend([self.bind(pattern, source), self.cut(true)]);
        }
        lowered
    }

    pub(super) fn branch(&mut self, expr: &Expr, branch: &ExprIf) -> Value {
        let (target, head, span) = (self.target(expr), self.current, anchor(expr));
        let Condition { first, code: condition, if_true, if_false } = self.condition(&branch.cond);
        let then = self.block(&branch.then_branch);
        let then = self.deliver(&target, then, span);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| {
            self.branch_from(head, false);
            let value = self.expr(otherwise);
            self.deliver(&target, value, span)
        });
        self.branch_from(head, !self.facts.escapes(expr));
        let code = self
            .before(first, quote!(if #condition { #if_true #then } else { #if_false #otherwise }));
        self.collect(target, code, span)
    }

    pub(super) fn choice(&mut self, expr: &Expr, choice: &ExprMatch) -> Value {
        let (target, span) = (self.target(expr), anchor(expr));
        let (first, Value { code, source }) =
            self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
        let head = self.current;
        let mut arms = TokenStream::new();
        for arm in &choice.arms {
            // Alternatives find their variables in different places, so each gets the arm again.
            let patterns: Vec<&Pat> = match &arm.pat {
                Pat::Or(alternatives) if self.binds_active(&arm.pat) => {
                    alternatives.cases.iter().collect()
                }
                pattern => vec![pattern],
            };
            for pattern in patterns {
                let guard = self.guard(arm, pattern, &source, head);
                self.branch_from(head, false);
                let (seal, bound) =
                    (self.hole(Hole::Seal(head)), self.bind(pattern, source.clone()));
                let value = self.expr(&arm.body);
                let body = self.deliver(&target, value, anchor(&arm.body));
                arms.extend(quote!(#pattern #guard => { #seal #bound #body }));
            }
        }
        self.branch_from(head, !self.facts.escapes(expr));
        let code = self.before(first, quote!(match (#code) { #arms }));
        self.collect(target, code, span)
    }

    fn guard(
        &mut self,
        arm: &Arm,
        pattern: &Pat,
        source: &Source,
        head: SegmentId,
    ) -> Option<TokenStream> {
        let (if_token, guard) = arm.guard.as_ref()?;
        if !self.facts.needs_lowering(guard) {
            return Some(quote!(#if_token #guard));
        }
        if chain(guard).iter().any(|link| matches!(link, Expr::Let(_))) {
            self.errors.refuse(guard, "`if let` in a guard; test it inside the arm instead");
            return Some(quote!(#if_token #guard));
        }
        self.branch_from(head, false);
        let (entry, bound) =
            (self.hole(Hole::Seal(head)), self.bind_views(pattern, source.clone()));
        let (code, seal) = (self.expr(guard).code, self.seal());
        let code = self.after(code, seal);
        Some(quote!(#if_token { #entry #bound #code }))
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
