//! Turns a sum over one of rayon's chains into a call of the runtime's `parallel_sum`.
//!
//! Its closure sums the items from `start` to `end` by an ordinary chain, which is then inlined.

use crate::analysis::{Facts, Node};
use crate::errors::Errors;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::macros::MacroCalls;
use crate::syntax::options::Modes;
use crate::syntax::shapes::{anchor, unparenthesised};
use crate::vocabulary::methods::{PARALLEL_SOURCES, is_among};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Item, parse_quote};

const CONSUMERS: &str = "sum product collect count reduce reduce_with try_reduce min max min_by max_by \
    min_by_key max_by_key any all find_any find_first find_last position_any position_first unzip \
    partition for_each try_for_each";

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn rewrite(function: &mut Function, facts: &Facts, names_used: &mut usize) -> bool {
    let Function { body, macro_calls, modes, .. } = function;
    let mut finder = Finder { facts, macro_calls, modes: *modes, names_used, changes: 0 };
    finder.visit_block_mut(body);
    finder.changes > 0
}

struct Finder<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    modes: Modes,
    names_used: &'a mut usize,
    changes: usize,
}

/// What to point at, and the rest of the message.
type Refusal = (Span, String);

/// Whether `expr` is one of rayon's sources, or adaptors on one.
fn is_parallel(expr: &Expr) -> bool {
    matches!(unparenthesised(expr), Expr::MethodCall(call)
        if is_among(&call.method, PARALLEL_SOURCES) || !is_among(&call.method, CONSUMERS) && is_parallel(&call.receiver))
}

impl Finder<'_> {
    fn sum(&mut self, expr: &Expr, call: &ExprMethodCall) -> Result<TokenStream, Refusal> {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let (span, facts) = (method.span(), self.facts);
        let refuse = |message: &str| Err((span, message.into()));
        if method != "sum" || !args.is_empty() {
            return refuse(
                "a parallel chain unless `sum` ends it in the same expression; use `iter`",
            );
        }
        if self.modes > Modes::Reverse {
            return refuse(
                "a parallel sum with `forward` or `order = 2`; use `iter`, or remove the option",
            );
        }
        if facts.captures(expr).any(|id| facts.variables[id].is_twin_closure) {
            return refuse(
                "a parallel sum that calls a closure from another function; write the closure here, or use `iter`",
            );
        }
        let [start, end] = ["start", "end"].map(|name| fresh(self.names_used, name, span));
        let (lets, last_node) = (TokenStream::new(), facts.nodes(expr).end);
        let mut block = Block { start, end, lets, facts, last_node, names_used: self.names_used };
        let Part { items, count, .. } = block.part(receiver)?;
        let Block { start, end, lets, .. } = block;
        Ok(code!(span, rt => ({
            #lets
            #rt::parallel_sum(#count, |#start: usize, #end: usize| #items.#method #turbofish())
        })))
    }
}

fn fresh(names_used: &mut usize, name: &str, span: Span) -> Ident {
    *names_used += 1;
    names::numbered(name, *names_used, span)
}

/// The items of a chain that one block covers.
struct Block<'a> {
    start: Ident,
    end: Ident,
    /// They evaluate the chain's operands, once and in order.
    lets: TokenStream,
    facts: &'a Facts,
    /// Where the whole chain ends.
    last_node: Node,
    names_used: &'a mut usize,
}

struct Part {
    items: TokenStream,
    /// Of the whole chain's items, before any filter. Rayon has no `zip` or `enumerate` after one.
    count: TokenStream,
}

impl Block<'_> {
    fn named(&mut self, name: &str, value: TokenStream, span: Span) -> Ident {
        let name = fresh(self.names_used, name, span);
        self.lets.extend(code!(span => let #name = #value;));
        name
    }

    fn slice(&mut self, data: &Expr) -> Ident {
        let span = anchor(data);
        let data = match unparenthesised(data) {
            Expr::Reference(borrow) if borrow.mutability.is_none() => &borrow.expr,
            data => data,
        };
        self.named("slice", code!(span => &(#data)[..]), span)
    }

    /// What `par_iter`, `into_par_iter` or `zip` makes of a range or a sequence.
    fn whole(&mut self, data: &Expr) -> Part {
        let (span, start, end) = (anchor(data), self.start.clone(), self.end.clone());
        if let Expr::Range(range) = unparenthesised(data) {
            let range = self.named("range", quote!(#range), span);
            return Part {
                items: code!(span, rt => #rt::part_of_range(&#range, #start, #end).into_iter()),
                count: code!(span => ::core::iter::Iterator::size_hint(&#range).0),
            };
        }
        let slice = self.slice(data);
        Part {
            items: code!(span => #slice[#start..#end].iter()),
            count: code!(span => #slice.len()),
        }
    }

    fn part(&mut self, chain: &Expr) -> Result<Part, Refusal> {
        let call = match unparenthesised(chain) {
            Expr::MethodCall(call) if is_parallel(chain) => call,
            _ => return Ok(self.whole(chain)),
        };
        let ExprMethodCall { receiver, method, args, .. } = call;
        let (span, start, end) = (method.span(), self.start.clone(), self.end.clone());
        let is_borrowed_or_range =
            matches!(unparenthesised(receiver), Expr::Range(_) | Expr::Reference(_));
        match (method.to_string().as_str(), args.first()) {
            ("par_iter", None) => Ok(self.whole(receiver)),
            ("into_par_iter", None) if is_borrowed_or_range => Ok(self.whole(receiver)),
            ("into_par_iter", None) => Err((
                span,
                "`into_par_iter` here; write the range in place, or use `par_iter`".into(),
            )),
            (name @ ("par_chunks" | "par_chunks_exact" | "par_windows"), Some(size)) => {
                let (slice, size) = (self.slice(receiver), self.named("size", quote!(#size), span));
                let cut = Ident::new(name.trim_start_matches("par_"), span);
                let length = code!(span => #slice.len());
                let (range, count) = match name {
                    "par_chunks" => (
                        code!(span => #start * #size..#length.min(#end.saturating_mul(#size))),
                        code!(span => #length.div_ceil(#size)),
                    ),
                    "par_chunks_exact" => (
                        code!(span => #start * #size..#end * #size),
                        code!(span => #length / #size),
                    ),
                    _ => (
                        code!(span => #start..#end + #size - 1),
                        code!(span => (#length + 1).saturating_sub(#size)),
                    ),
                };
                Ok(Part { items: code!(span => #slice[#range].#cut(#size)), count })
            }
            ("enumerate", None) => {
                let Part { items, count } = self.part(receiver)?;
                let [at, item] = ["at", "item"].map(|name| fresh(self.names_used, name, span));
                let shifted = code!(span => |(#at, #item)| (#start + #at, #item));
                Ok(Part { items: code!(span => #items.enumerate().map(#shifted)), count })
            }
            ("zip", Some(other)) => {
                let (Part { items, count }, other) = (self.part(receiver)?, self.part(other)?);
                let Part { items: others, count: other_count } = other;
                let count = code!(span => ::core::cmp::min(#count, #other_count));
                Ok(Part { items: code!(span => #items.zip(#others)), count })
            }
            ("with_min_len" | "with_max_len", Some(length)) => {
                let part = self.part(receiver)?;
                self.named("length", quote!(#length), span);
                Ok(part)
            }
            ("copied" | "cloned", None) => {
                let Part { items, count } = self.part(receiver)?;
                Ok(Part { items: code!(span => #items.#method()), count })
            }
            (name @ ("map" | "filter" | "filter_map" | "flat_map_iter"), Some(function)) => {
                let (Part { items, count }, function) =
                    (self.part(receiver)?, self.repeatable(function)?);
                let method = Ident::new(name.trim_end_matches("_iter"), span);
                Ok(Part { items: code!(span => #items.#method(#function)), count })
            }
            _ => Err((
                span,
                format!(
                    "`{method}` in a parallel sum; use `par_iter`, `par_chunks`, `par_windows` or \
                 `into_par_iter` on a range, and then `map`, `filter`, `zip` or `enumerate`"
                ),
            )),
        }
    }

    /// An adaptor's argument, in a form that each block can evaluate.
    fn repeatable(&mut self, function: &Expr) -> Result<Expr, Refusal> {
        match unparenthesised(function) {
            // Rayon's closures are `Fn`, so a borrow of what they capture serves as well, unless a later
            // operand of the chain changes what `move` has copied.
            Expr::Closure(closure) => {
                let (facts, mut closure) = (self.facts, closure.clone());
                let (moves, later) =
                    (closure.capture.take().is_some(), facts.nodes(function).end..self.last_node);
                let mut copied = Vec::new();
                for id in facts.captures(function).filter(|_| moves) {
                    let (variable, body) = (&facts.variables[id], &closure.body);
                    if variable.declared_mut && variable.is_written(&later) && !copied.contains(&id)
                    {
                        let name = &variable.ident;
                        let copy = self.named("copy", quote!(#name), name.span());
                        closure.body = parse_quote!({ let #name = #copy; #body });
                        copied.push(id);
                    }
                }
                Ok(closure.into())
            }
            Expr::Reference(borrow) => self.repeatable(&borrow.expr),
            path @ Expr::Path(_) => Ok(path.clone()),
            other => Err((
                anchor(other),
                "this in a parallel sum; write a closure, or a function's path".into(),
            )),
        }
    }
}

impl VisitMut for Finder<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let chain = match &*expr {
            Expr::MethodCall(call) if is_parallel(&call.receiver) || is_parallel(expr) => call,
            _ => return visit_mut::visit_expr_mut(self, expr),
        };
        if !self.facts.contains_active(expr) {
            return;
        }
        // In the chain's place, a refusal keeps rustc from asking for its type.
        let code = self.sum(expr, chain).unwrap_or_else(|(span, message)| {
            let mut refusal = Errors::default();
            refusal.refuse_at(span, &message);
            refusal.into_tokens()
        });
        if let Ok(rewritten) = syn::parse2(code) {
            *expr = rewritten;
            self.changes += 1;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.changes;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        self.macro_calls.put_back(call, parsed, self.changes > before);
    }
}
