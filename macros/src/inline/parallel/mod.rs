//! Turns one of rayon's chains into a call of the runtime, whose closure runs one *block* of the
//! items by an ordinary chain. That is then inlined as any other is.
//!
//! A chain that cannot be cut into blocks becomes the ordinary chain over all its items, which is
//! one of the ways in which rayon may run it.

mod endings;
mod forms;
mod functions;
mod links;
mod sources;

pub(super) use sources::{copied_parts, lends_parts};

use crate::activity::{Facts, Node};
use crate::errors::Errors;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Block, Expr, ExprMethodCall, Stmt};
use crate::library::Fact;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::options::Modes;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn rewrite(
    function: &Function,
    body: &mut Block,
    facts: &Facts,
    names_used: &mut usize,
) -> bool {
    if forms::normalise(body, facts) {
        return true;
    }
    let arrays = &sources::arrays_in(body, facts);
    let mut finder = Finder { facts, arrays, modes: function.modes, names_used, changes: 0 };
    finder.visit_block_mut(body);
    finder.changes > 0
}

/// Whether `expr` is a link of a parallel chain with a derivative, or ends one.
pub(super) fn is_chain(expr: &Expr, facts: &Facts) -> bool {
    matches!(expr, Expr::MethodCall(call)
        if [&*call.receiver, expr].into_iter().any(|it| facts.types.seems_parallel(it)))
        && facts.contains_active(expr)
}

/// How the blocks come by their items. The first that fits a chain is taken.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// They capture all that they read. It is for a sum, whose blocks are reversed at once.
    Captured,
    /// Each is given its part of the varied sequences.
    Cut,
    /// There are no blocks.
    Whole,
}

/// Why a way does not fit: what to point at, and the rest of the message.
type Refusal = (Span, String);

fn refusal<T>(span: Span, message: impl Into<String>) -> Result<T, Refusal> {
    Err((span, message.into()))
}

/// For a way that is not the last.
fn unfit<T>() -> Result<T, Refusal> {
    refusal(Span::call_site(), "this parallel chain; use `iter`")
}

/// The code for one chain.
struct Plan<'a> {
    facts: &'a Facts,
    arrays: &'a [Expr],
    names_used: &'a mut usize,
    way: Way,
    /// Where the whole chain ends.
    last_node: Node,
    /// The first item of a block, and its end.
    start: Ident,
    end: Ident,
    /// They evaluate the chain's operands, once and in order.
    before: TokenStream,
    /// They start each block.
    within: TokenStream,
    after: TokenStream,
    parts: Vec<sources::Part>,
    /// A closure makes the items, so that collecting them in blocks saves time.
    is_mapped: bool,
}

impl<'a> Plan<'a> {
    fn new(
        way: Way,
        chain: &Expr,
        facts: &'a Facts,
        arrays: &'a [Expr],
        names_used: &'a mut usize,
    ) -> Self {
        *names_used += 1;
        let [start, end] =
            ["start", "end"].map(|it| names::numbered(it, *names_used, anchor(chain)));
        let ([before, within, after], last_node) = (Default::default(), facts.nodes(chain).end);
        let (parts, is_mapped) = (Vec::new(), false);
        Plan {
            facts,
            arrays,
            names_used,
            way,
            last_node,
            start,
            end,
            before,
            within,
            after,
            parts,
            is_mapped,
        }
    }

    fn fresh(&mut self, name: &str, span: Span) -> Ident {
        *self.names_used += 1;
        names::numbered(name, *self.names_used, span)
    }

    fn named(&mut self, name: &str, value: TokenStream, span: Span) -> Ident {
        let name = self.fresh(name, span);
        self.before.extend(code!(span => let #name = #value;));
        name
    }

    fn number(&mut self, name: &str, value: TokenStream, span: Span) -> Ident {
        let name = self.fresh(name, span);
        self.before.extend(code!(span => let #name: usize = #value;));
        name
    }

    fn consumed(mut self, expr: &Expr, call: &ExprMethodCall) -> Result<TokenStream, Refusal> {
        let span = call.method.span();
        let chain = self.chain(&call.receiver, &quote!(0))?;
        let blocks = self.fresh("blocks", span);
        let endings::Ending { each, whole } = self.ending(expr, call, chain.items, &blocks)?;
        let Plan { way, start, end, before, within, after, parts, .. } = self;
        if way == Way::Whole {
            return Ok(code!(span => ({ #before #within let #blocks = #each; #after #whole })));
        }
        let inputs = parts.iter().map(|sources::Part { own, ty, .. }| quote!(#own: #ty));
        let closure = code!(span => |#start: usize, #end: usize, #(#inputs),*| { #within #each });
        let Ok(Expr::Closure(mut closure)) = syn::parse2(closure) else { return unfit() };
        closure.mark_as_twin();
        let (count, closure) = (chain.count, Expr::Closure(closure));
        let run = match Fact::ParallelLoop(parts.len()).owner() {
            _ if way == Way::Captured => code!(span, rt => #rt::parallel_sum(#count, #closure)),
            Some(function) => {
                let function = function.ident(names::at(span));
                let (paces, wholes) =
                    (parts.iter().map(|it| &it.pace), parts.iter().map(|it| &it.whole));
                code!(span, rt => #rt::#function((#count, [#(#paces),*]), #(#wholes,)* #closure))
            }
            None => return unfit(),
        };
        Ok(code!(span => ({ #before let #blocks = #run; #after #whole })))
    }

    /// For a chain that a later statement ends.
    fn deferred(mut self, chain: &Expr) -> Result<TokenStream, Refusal> {
        let items = self.chain(chain, &quote!(0))?.items;
        let Plan { before, within, .. } = self;
        match within.is_empty() {
            true if before.is_empty() => Ok(items),
            true => Ok(quote!({ #before #items })),
            false => refusal(
                anchor(chain),
                "this parallel chain in a variable; end it in the same expression",
            ),
        }
    }
}

struct Finder<'a> {
    facts: &'a Facts,
    arrays: &'a [Expr],
    modes: Modes,
    names_used: &'a mut usize,
    changes: usize,
}

impl Finder<'_> {
    fn consumed(&mut self, expr: &Expr) -> Result<TokenStream, Refusal> {
        let facts = self.facts;
        let (Expr::MethodCall(call), false) = (expr, facts.types.seems_parallel(expr)) else {
            let message = "a parallel chain that is passed on; end it here, or `collect` it";
            return refusal(anchor(expr), message);
        };
        let calls_twin = facts.captures(expr).any(|id| facts.variables[id].is_twin_closure);
        let mut attempt =
            |way| Plan::new(way, expr, facts, self.arrays, self.names_used).consumed(expr, call);
        let at_once = self.modes == Modes::Reverse && !calls_twin;
        let first = if at_once { attempt(Way::Captured) } else { unfit() };
        first.or_else(|_| attempt(Way::Cut)).or_else(|_| attempt(Way::Whole))
    }

    fn replace(&mut self, expr: &mut Expr, code: Result<TokenStream, Refusal>) {
        // In the chain's place, a refusal keeps rustc from asking for its type.
        let code = code.unwrap_or_else(|(span, message)| {
            let mut refusal = Errors::default();
            refusal.refuse_at(span, &message);
            refusal.into_tokens()
        });
        if let Ok(rewritten) = syn::parse2(code) {
            *expr = rewritten;
            self.changes += 1;
        }
    }
}

impl VisitMut for Finder<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Local(local) = statement
            && let Some(init) = &mut local.init
            && is_chain(&init.expr, self.facts)
            && self.facts.types.seems_parallel(&init.expr)
        {
            let code = Plan::new(Way::Whole, &init.expr, self.facts, self.arrays, self.names_used)
                .deferred(&init.expr);
            return self.replace(&mut init.expr, code);
        }
        visit::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // What is active in a closure shows only once that has been inlined or marked.
        if matches!(expr, Expr::Closure(closure) if !closure.is_twin()) {
            return;
        }
        if !is_chain(expr, self.facts) {
            return visit::visit_expr_mut(self, expr);
        }
        let code = self.consumed(expr);
        self.replace(expr, code);
    }
}
