//! Refuses the chains that drop items and cannot be paced.

use super::Inliner;
use super::pacing::{DROPPED, Link, Pull};
use crate::activity::VariableId;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, Visit};
use crate::hir::{Expr, Stmt};
use crate::library::Name;
use proc_macro2::Span;

const REVERSED: &str = "this chain from the back, which calls a function for items that are then \
    dropped; move the `map` behind this, or `collect` first";

const RESUMED: &str = "this `zip`, which may or may not take one more item from the iterator in a \
    `mut` variable; put that iterator on the right side";

impl Inliner<'_> {
    /// Refuses what makes items from the back, and drops them, in a way that `trimmed` cannot follow.
    pub(super) fn check_reversal(&mut self, chain: &Expr) {
        if self.trimmed(chain).is_none() {
            self.refuse_drops(chain);
        }
    }

    fn refuse_drops(&mut self, chain: &Expr) {
        let Some(link) = self.last_link(chain) else { return };
        let is_buffered = |link: &Link| matches!(link.name, Name::inspect | Name::peekable);
        let drops = match link.name {
            Name::take | Name::step_by | Name::zip => true,
            Name::enumerate | Name::skip => self.has_link(link.inner, &is_buffered),
            _ => false,
        };
        if drops && link.sides().any(|it| self.may_act(it) && self.facts.contains_active(it)) {
            self.refuse(link.span, REVERSED);
        } else {
            link.sides().for_each(|side| self.refuse_drops(side));
        }
    }

    /// The `let` of `variable` becomes a closure that resumes `chain`, and no `zip` can count that.
    pub(super) fn check_resumption(&mut self, variable: VariableId, chain: &Expr, scope: &[Stmt]) {
        struct Finder<'a> {
            inliner: &'a Inliner<'a>,
            variable: VariableId,
            acts: bool,
            /// The head of the `for` loop that was last entered.
            head: Option<&'a Expr>,
            found: Vec<Span>,
        }

        impl<'a> Visit<'a> for Finder<'a> {
            fn visit_expr(&mut self, expr: &'a Expr) {
                let this = self.inliner;
                if let Expr::ForLoop(repeat) = expr {
                    self.head = Some(&repeat.expr);
                } else if let Some(Link { name, inner, argument: Some(right), span }) =
                    this.last_link(expr)
                    && name == Name::zip
                    && this.counts(expr)
                    && !this.over(right).is_endless()
                {
                    let (start, is_lent) = match this.start(inner) {
                        Expr::Reference(borrow) => (&*borrow.expr, true),
                        start => (start, this.has_link(inner, &|link| link.name == Name::by_ref)),
                    };
                    let is_stepped = self.head.is_some_and(|head| {
                        this.has_link(head, &|link| link.inner.id() == inner.id())
                    });
                    let is_noticed = if is_lent { !is_stepped } else { self.acts };
                    if is_noticed && this.facts.variable(start) == Some(self.variable) {
                        self.found.push(span);
                    }
                }
                visit::visit_expr(self, expr);
            }
        }
        self.hoists.clear();
        if self.pace(chain, Pull::Unknown).is_none() {
            self.edit = None;
            self.refuse(anchor(chain), DROPPED);
        }
        if self.counts(chain) {
            let acts = self.may_act(chain);
            let mut finder =
                Finder { inliner: self, variable, acts, head: None, found: Vec::new() };
            scope.iter().for_each(|statement| finder.visit_stmt(statement));
            let found = finder.found;
            self.refusals.extend(found.into_iter().map(|span| (span, RESUMED)));
        }
    }
}
