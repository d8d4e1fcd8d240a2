//! Whether a chain may make all its items at once, since nothing could tell.

use super::Inliner;
use crate::hir::shapes::{closure_within, tails};
use crate::hir::{Expr, ExprLit};
use crate::library::operators::{Operator, operator};
use crate::library::paths::{is_constructor, owner_name};
use crate::library::{Method, Name};
use crate::types::{Ty, Usage};
use syn::{Lit, UnOp};

/// A range up to such a literal costs no more than a little constant work.
const LONGEST_RANGE: u64 = 64;

impl Inliner<'_> {
    /// It has no effect, cannot panic, and is no longer than the data that it reads.
    pub(super) fn may_collect(&self, chain: &Expr) -> bool {
        self.is_quiet(chain) && self.is_bounded(chain) && !self.has_evident_effect(chain)
    }

    /// Whether making an item, once the chain has been made, can neither panic nor be noticed.
    pub(super) fn is_quiet(&self, chain: &Expr) -> bool {
        let Some(link) = self.last_link(chain) else {
            // Counting up to the end of a type may overflow, but not in the length of any data.
            return matches!(chain, Expr::Range(_)) || self.is_list(chain);
        };
        let function = link.argument.filter(|_| {
            !matches!(link.name, Name::zip | Name::chain | Name::skip | Name::take | Name::step_by)
        });
        let is_quiet = match (link.name, function.map(|it| (it, closure_within(it)))) {
            (Name::by_ref | Name::cycle, _) => false,
            (Name::flatten, _) => self.has_lists(link.inner),
            (Name::flat_map, Some((_, Some(closure)))) => {
                let is_short = |end: &&Expr| self.may_collect(end);
                matches!(tails(&closure.body)[..], [end] if end.id() == closure.body.id() && is_short(&end))
                    && !closure.body.any(|it| self.may_panic_in_chain(it))
            }
            (Name::flat_map, _) => false,
            (_, Some((_, Some(closure)))) => !closure.body.any(|it| !self.is_total(it)),
            (_, Some((function, None))) => function.item().is_some_and(|it| {
                is_constructor(&it.path)
                    || owner_name(&it.path).is_float() && it.name != Name::clamp
            }),
            (_, None) => true,
        };
        is_quiet && link.sides().all(|side| self.is_quiet(side))
    }

    fn has_lists(&self, chain: &Expr) -> bool {
        matches!(self.facts.types.of(chain), Ty::Iterator(item)
            if matches!(item.peeled(), Ty::Sequence(..) | Ty::Option(_)))
    }

    /// As the opposite of [`Self::is_total`], where making a chain is allowed too.
    fn may_panic_in_chain(&self, expr: &Expr) -> bool {
        match expr {
            Expr::MethodCall(call) if call.is_adaptor() => call.name == Name::step_by,
            Expr::MethodCall(call) if matches!(call.name, Name::iter | Name::into_iter) => false,
            Expr::Closure(_) | Expr::Range(_) => false,
            expr => !self.is_total(expr),
        }
    }

    /// Whether its items lie in memory already.
    fn is_list(&self, start: &Expr) -> bool {
        let facts = self.facts;
        match start {
            Expr::Call(call) if let Some(name) = self.source_name(call) => {
                matches!(name, Name::once | Name::empty)
            }
            Expr::MethodCall(call) if matches!(facts.method(call), Method::Iterate(_)) => {
                facts.is_active(&call.receiver)
                    || facts.is_sequence(&call.receiver)
                    || facts.types.sort(&call.receiver).is_some()
            }
            _ if facts.is_sequence(start) || facts.types.sort(start).is_some() => true,
            _ if self.is_written_out(start) => facts.is_active(start) && !self.is_users_view(start),
            _ => {
                facts.is_active(start)
                    && !facts.form(start).is_mutable()
                    && !self.is_opaque(start)
                    && !self.is_stepped_variable(start)
                    && !facts.types.is_used(start.id(), Usage::Stepped)
            }
        }
    }

    fn is_bounded(&self, chain: &Expr) -> bool {
        match (self.last_link(chain), chain) {
            (Some(link), _) if link.name == Name::zip => link.sides().any(|it| self.is_bounded(it)),
            (Some(link), _) => link.sides().all(|side| self.is_bounded(side)),
            (None, Expr::Range(range)) => match range.end.as_deref() {
                Some(Expr::Lit(ExprLit { lit: Lit::Int(end), .. })) => {
                    end.base10_parse().is_ok_and(|end: u64| end <= LONGEST_RANGE)
                }
                Some(Expr::MethodCall(end)) => {
                    end.name == Name::len && self.facts.is_sequence(&end.receiver)
                }
                _ => false,
            },
            _ => true,
        }
    }

    /// Whether this one operation has a value for all operands, and no effect.
    fn is_total(&self, expr: &Expr) -> bool {
        let is_float = |it: &Expr| matches!(self.facts.types.of(it).peeled(), Ty::Float(_));
        match expr {
            Expr::Binary(it) => match operator(&it.op) {
                Operator::Arithmetic(_) => is_float(&it.left) && is_float(&it.right),
                Operator::Assigning(_) => false,
                _ => {
                    is_float(&it.left)
                        || matches!(self.facts.types.of(&it.left), Ty::Bool)
                        || matches!(it.op, syn::BinOp::Eq(_) | syn::BinOp::Ne(_))
                }
            },
            Expr::Unary(it) => !matches!(it.op, UnOp::Neg(_)) || is_float(&it.expr),
            Expr::MethodCall(call) => {
                is_float(&call.receiver) && call.name.is_float_method() && call.name != Name::clamp
            }
            Expr::Call(call) => call.func.item().is_some_and(|it| is_constructor(&it.path)),
            Expr::Array(_)
            | Expr::Block(_)
            | Expr::Cast(_)
            | Expr::Field(_)
            | Expr::If(_)
            | Expr::Let(_)
            | Expr::Lit(_)
            | Expr::Match(_)
            | Expr::Path(_)
            | Expr::Reference(_)
            | Expr::Struct(_)
            | Expr::Tuple(_) => true,
            _ => false,
        }
    }
}
