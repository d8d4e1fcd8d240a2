//! The arguments of the runtime's functions that record them on tapes of their own.

use super::Lowering;
use crate::errors::Errors;
use crate::hir::Expr;
use crate::hir::shapes::anchor;
use crate::ir::*;
use crate::library::Name;
use crate::library::paths::{self, goes_through};
use crate::names::{self, code};
use crate::syntax::options::Modes;
use quote::quote;
use syn::Path;

impl Lowering<'_> {
    /// Rewrites the `codes` of a call's `operands`, if it calls such a function. Another function of
    /// that name does not compile with them.
    pub(super) fn detach(&mut self, callee: &Of, operands: &[&Expr], codes: &mut [Code]) {
        if matches!(callee, Of::Function(path) if is_parallel_sum(path) || is_parallel_loop(path))
            && let Some(&Code::Closure(closure)) = codes.last()
        {
            self.tables[closure].is_block = true;
        }
        match (callee, operands) {
            (Of::Function(path), [step, _, _, _]) if paths::name(path) == Name::checkpoint_loop => {
                codes[0] = self.step_of_loop(path, step);
            }
            (Of::Function(path), [_, _]) if is_parallel_sum(path) => {
                // It makes the twin closure anew for each block.
                let span = anchor(operands[1]);
                let block = names::local("block", span);
                let record = Code::from(code!(span => #block.record));
                codes[1] = record
                    .applied(vec![std::mem::take(&mut codes[1])])
                    .prefixed(code!(span => |#block|));
            }
            (Of::Function(path), [plan, parts @ .., _]) if is_parallel_loop(path) => {
                // Only a probe can tell the adjoint of a part, whose items may have none.
                let opener = |part: &&Expr| {
                    let through = self.facts.form(part).is_reference().then(|| quote!(*));
                    code!(anchor(part), rt => #rt::probe(&#through #part).opener(&#through #part))
                };
                let openers = parts.iter().map(opener);
                let openers = code!(anchor(plan) => (#(#openers,)*)).into();
                codes[0] = Code::Tuple(vec![std::mem::take(&mut codes[0]), openers]);
            }
            _ => {}
        }
    }

    fn step_of_loop(&self, callee: &Path, step: &Expr) -> Code {
        let message = match (step, self.function.modes) {
            (_, Modes::Second) => {
                "a `checkpoint_loop` to second order; write a `for` loop, or remove `order = 2`"
            }
            (Expr::Path(path), _) if self.facts.variable(step).is_none() => {
                return Code::Step(Box::new(path.clone()), anchor(step));
            }
            _ => {
                "this loop, whose step has to be the path of a `#[differentiable]` function or \
                    method; give that what it needs in the parameters"
            }
        };
        // In the argument's place, a refusal keeps rustc from asking for its type.
        let mut refusal = Errors::default();
        refusal.refuse(callee, message);
        refusal.into_tokens().into()
    }
}

fn is_parallel_sum(path: &Path) -> bool {
    paths::name(path) == Name::parallel_sum && goes_through(path, Name::__private)
}

fn is_parallel_loop(path: &Path) -> bool {
    paths::name(path).is_parallel_loop() && goes_through(path, Name::__private)
}
