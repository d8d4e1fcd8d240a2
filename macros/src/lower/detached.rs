//! The arguments of the runtime's functions that record them on tapes of their own.

use super::Lowering;
use crate::emit::detached;
use crate::errors::Errors;
use crate::ir::Callee;
use crate::syntax::options::Modes;
use crate::syntax::shapes::{anchor, ends_with, unparenthesised};
use proc_macro2::TokenStream;
use syn::{Expr, Path};

impl Lowering<'_> {
    /// Rewrites the `codes` of a call's `operands`, if it calls such a function. Another function of
    /// that name does not compile with them.
    pub(super) fn detach(&self, callee: &Callee, operands: &[&Expr], codes: &mut [TokenStream]) {
        match (callee, operands) {
            (Callee::Function(path), [step, _, _, _]) if ends_with(path, "checkpoint_loop") => {
                codes[0] = self.step_of_loop(path, step);
            }
            (Callee::Function(path), [_, _]) if is_parallel_sum(path) => {
                codes[1] = detached::block(&codes[1], anchor(operands[1]));
            }
            _ => {}
        }
    }

    fn step_of_loop(&self, callee: &Path, step: &Expr) -> TokenStream {
        let message = match (unparenthesised(step), self.function.modes) {
            (_, Modes::Second) => {
                "a `checkpoint_loop` to second order; write a `for` loop, or remove `order = 2`"
            }
            (Expr::Path(path), modes) if self.facts.variable(step).is_none() => {
                return detached::step(path, modes, anchor(step));
            }
            _ => {
                "this loop, whose step has to be the path of a `#[differentiable]` function or \
                    method; give that what it needs in the parameters"
            }
        };
        // In the argument's place, a refusal keeps rustc from asking for its type.
        let mut refusal = Errors::default();
        refusal.refuse(callee, message);
        refusal.into_tokens()
    }
}

fn is_parallel_sum(path: &Path) -> bool {
    ends_with(path, "parallel_sum") && path.segments.iter().any(|it| it.ident == "__private")
}
