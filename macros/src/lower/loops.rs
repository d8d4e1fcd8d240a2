//! Loops. Each turn is a frame of its own.

use super::branches::Condition;
use super::jumps::{Scope, Target};
use super::{Lowering, Value};
use crate::ir::*;
use crate::names::code;
use crate::syntax::shapes::anchor;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Block, Expr, ExprRange};

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, expr: &Expr) -> Value {
        let target = self.target(expr);
        let frame = self.tables.add(Frame { first: self.current, repeats: None });
        let nodes = self.facts.nodes(expr);
        let items = match expr {
            Expr::ForLoop(repeat) => Some(self.chain(&repeat.expr, Key::turn(frame), nodes.end)),
            _ => None,
        };

        let entry = self.cut(true);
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
            hoisted: TokenStream::new(),
            starting: TokenStream::new(),
            holds: Vec::new(),
            windows: Vec::new(),
            afterwards: TokenStream::new(),
            runs_out: items.is_some() && !self.facts.has_exit(expr),
            fixed_count: self.fixed_count(expr),
        };
        self.tables[frame] = Frame { first: self.current, repeats: Some(repeats) };
        let scope =
            Scope { node: nodes.start, label: frame.label(), frame, target: target.clone() };
        self.scopes.push(scope.clone());
        self.loops.push((frame, nodes));

        let (header, body) = match (expr, items) {
            (Expr::ForLoop(repeat), Some((items, item))) => {
                let (bound, body) =
                    (self.bind_item(&repeat.pat, item, &repeat.pat), self.turn(&repeat.body));

                (Header::For { pattern: repeat.pat.to_token_stream(), items }, quote!(#bound #body))
            }
            (Expr::While(repeat), _) if !self.facts.needs_lowering(&repeat.cond) => {
                (Header::While(repeat.cond.to_token_stream()), self.turn(&repeat.body))
            }
            (Expr::While(repeat), _) => {
                let head = self.current;
                let Condition { first, code, if_true, if_false } = self.condition(&repeat.cond);
                let body = self.turn(&repeat.body);
                self.branch_from(head, false);
                let (unwind, unreachable, label) = (self.unwind(&scope), self.seal(), &scope.label);
                (
                    Header::Loop,
                    quote!(
                        #first if #code { #if_true #body } else {
                            #if_false #unwind break #label; #unreachable
                        }
                    ),
                )
            }
            (Expr::Loop(repeat), _) => (Header::Loop, self.turn(&repeat.body)),
            _ => (Header::Loop, TokenStream::new()),
        };

        self.loops.pop();
        self.scopes.pop();
        self.branch_from(segment, !self.facts.escapes(expr));
        let code = self.hole(Hole::Loop(LoopHole { frame, header, entry, body }));
        self.collect(target, code, anchor(expr))
    }

    /// With its count in sight, the optimiser unrolls a short reverse loop as it does the forward
    /// one.
    fn fixed_count(&self, expr: &Expr) -> Option<TokenStream> {
        let Expr::ForLoop(repeat) = expr else { return None };
        let Expr::Range(range @ ExprRange { start: Some(start), end: Some(end), .. }) =
            &*repeat.expr
        else {
            return None;
        };
        let fixed = self
            .literal_operand(start)
            .and(self.literal_operand(end))
            .filter(|_| !self.facts.has_exit(expr));
        fixed.map(|_| code!(anchor(expr), rt => #rt::expected_turns(&(#range))))
    }

    fn turn(&mut self, body: &Block) -> TokenStream {
        let value = self.block(body);
        self.deliver(&Target::Nowhere, value, body.brace_token.span.open())
    }
}
