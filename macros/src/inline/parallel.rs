//! Turns a sum over one of rayon's chains into a call of the runtime's `parallel_sum`.
//!
//! Its closure sums the items from `start` to `end` by an ordinary chain, which is then inlined.

use crate::activity::{Facts, Node};
use crate::errors::Errors;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Block, Expr, ExprMethodCall};
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::options::Modes;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::parse_quote;

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn rewrite(
    function: &Function,
    body: &mut Block,
    facts: &Facts,
    names_used: &mut usize,
) -> bool {
    let mut finder = Finder { facts, modes: function.modes, names_used, changes: 0 };
    finder.visit_block_mut(body);
    finder.changes > 0
}

struct Finder<'a> {
    facts: &'a Facts,
    modes: Modes,
    names_used: &'a mut usize,
    changes: usize,
}

/// What to point at, and the rest of the message.
type Refusal = (Span, String);

impl Finder<'_> {
    fn sum(&mut self, expr: &Expr, call: &ExprMethodCall) -> Result<TokenStream, Refusal> {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let (span, facts) = (method.span(), self.facts);
        let refuse = |message: &str| Err((span, message.into()));
        if call.name != Name::sum || !args.is_empty() {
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
        let mut block = Portion { start, end, lets, facts, last_node, names_used: self.names_used };
        let Part { items, count, .. } = block.part(receiver)?;
        let Portion { start, end, lets, .. } = block;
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
struct Portion<'a> {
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

impl Portion<'_> {
    fn named(&mut self, name: &str, value: TokenStream, span: Span) -> Ident {
        let name = fresh(self.names_used, name, span);
        self.lets.extend(code!(span => let #name = #value;));
        name
    }

    fn slice(&mut self, data: &Expr) -> Ident {
        let span = anchor(data);
        let data = match data {
            Expr::Reference(borrow) if borrow.mutability.is_none() => &borrow.expr,
            data => data,
        };
        self.named("slice", code!(span => &(#data)[..]), span)
    }

    /// What `par_iter`, `into_par_iter` or `zip` makes of a range or a sequence.
    fn whole(&mut self, data: &Expr) -> Part {
        let (span, start, end) = (anchor(data), self.start.clone(), self.end.clone());
        if let Expr::Range(range) = data {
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
        let call = match chain {
            Expr::MethodCall(call) if self.facts.types.seems_parallel(chain) => call,
            _ if self.facts.types.seems_parallel(chain) => {
                return Err((
                    anchor(chain),
                    "a parallel chain in a variable; write it where it is summed".into(),
                ));
            }
            _ => return Ok(self.whole(chain)),
        };
        let ExprMethodCall { receiver, method, args, .. } = call;
        let (span, start, end) = (method.span(), self.start.clone(), self.end.clone());
        let is_borrowed_or_range = matches!(&**receiver, Expr::Range(_) | Expr::Reference(_));
        match (call.name, args.first()) {
            (Name::par_iter, None) => Ok(self.whole(receiver)),
            (Name::into_par_iter, None) if is_borrowed_or_range => Ok(self.whole(receiver)),
            (Name::into_par_iter, None) => Err((
                span,
                "`into_par_iter` here; write the range in place, or use `par_iter`".into(),
            )),
            (
                name @ (Name::par_chunks | Name::par_chunks_exact | Name::par_windows),
                Some(size),
            ) => {
                let (slice, size) = (self.slice(receiver), self.named("size", quote!(#size), span));
                let cut = Ident::new(name.text().trim_start_matches("par_"), span);
                let length = code!(span => #slice.len());
                let (range, count) = match name {
                    Name::par_chunks => (
                        code!(span => #start * #size..#length.min(#end.saturating_mul(#size))),
                        code!(span => #length.div_ceil(#size)),
                    ),
                    Name::par_chunks_exact => (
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
            (Name::enumerate, None) => {
                let Part { items, count } = self.part(receiver)?;
                let [at, item] = ["at", "item"].map(|name| fresh(self.names_used, name, span));
                let shifted = code!(span => |(#at, #item)| (#start + #at, #item));
                Ok(Part { items: code!(span => #items.enumerate().map(#shifted)), count })
            }
            (Name::zip, Some(other)) => {
                let (Part { items, count }, other) = (self.part(receiver)?, self.part(other)?);
                let Part { items: others, count: other_count } = other;
                let count = code!(span => ::core::cmp::min(#count, #other_count));
                Ok(Part { items: code!(span => #items.zip(#others)), count })
            }
            (Name::with_min_len | Name::with_max_len, Some(length)) => {
                let part = self.part(receiver)?;
                self.named("length", quote!(#length), span);
                Ok(part)
            }
            (Name::copied | Name::cloned, None) => {
                let Part { items, count } = self.part(receiver)?;
                Ok(Part { items: code!(span => #items.#method()), count })
            }
            (
                name @ (Name::map | Name::filter | Name::filter_map | Name::flat_map_iter),
                Some(function),
            ) => {
                let (Part { items, count }, function) =
                    (self.part(receiver)?, self.repeatable(function)?);
                let method = Ident::new(name.text().trim_end_matches("_iter"), span);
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
        match function {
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
                Ok(Expr::Closure(closure))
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
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let chain = match &*expr {
            Expr::MethodCall(call)
                if [&*call.receiver, &*expr]
                    .into_iter()
                    .any(|it| self.facts.types.seems_parallel(it)) =>
            {
                call
            }
            _ => return visit::visit_expr_mut(self, expr),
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
}
