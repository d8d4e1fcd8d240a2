//! Whether a chain means the same as loops, and how to make it so.
//!
//! A chain evaluates all its arguments first, from left to right. The loops evaluate each where
//! they need it, and the second side of a `chain` only after the first has run out. Where that
//! could be noticed, the arguments are *hoisted* into `let`s.

use super::Inliner;
use crate::activity::{Form, Node, VariableId};
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{self, closure_within, is_place};
use crate::hir::visit::{self, Visit};
use crate::hir::{Expr, ExprPath, Id, Macro};
use crate::library::arrays::Sort;
use crate::library::paths::{self, owner_name, sole_name};
use crate::library::{Iterate, Method, Name};
use crate::names::{self};
use std::ops::Range;

/// An argument that is evaluated when the chain is made.
pub(super) struct Piece<'e> {
    expr: &'e Expr,
    kind: PieceKind,
    /// The loops may reach it after some turns, many times, or never.
    late: bool,
    /// It is a constant whose `iter` may be found through a user's `Deref`.
    is_listed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PieceKind {
    Value,
    /// A value that is iterated over.
    Items,
    Borrowed {
        mutable: bool,
    },
    /// A place whose `iter` is called at once, if that gives a slice's items.
    Listed,
    /// A place that is borrowed, and shown to be an array.
    Array,
    Drain,
    Closure,
    /// A call in a closure, which becomes a closure of its own and captures what it needs.
    Deferred {
        mutable: bool,
    },
    /// Something else that is called.
    Function,
}

/// Pieces, in the order of evaluation.
pub(super) type Hoists = Vec<(Id, PieceKind)>;

impl Inliner<'_> {
    /// `others` are the arguments of what consumes the chain. Notes what to hoist if the
    /// expression at hand is not rewritten after all.
    pub(super) fn require_order(&mut self, chain: &Expr, others: &[&Expr]) -> Option<()> {
        let mut pieces = self.finest_pieces(chain);
        pieces.extend(others.iter().map(|other| Piece::new(other, PieceKind::Value, false)));
        // Dropping items takes an outline, which evaluates the pieces again.
        let may_move = pieces.iter().any(|piece| piece.late)
            || self.drops_noticed(chain, &[Name::zip, Name::skip, Name::take]);
        let is_disturbed = |piece: &Piece| {
            let own = self.facts.nodes(piece.expr);
            let mut elsewhere: Vec<_> = pieces
                .iter()
                .filter(|other| other.kind != PieceKind::Closure)
                .map(|other| self.facts.nodes(other.expr))
                .filter(|nodes| *nodes != own)
                .collect();
            if piece.late {
                elsewhere = vec![self.rewriting.start..own.start, own.end..self.rewriting.end];
            }
            piece.borrows_temporary() && (piece.late || !self.is_plain_reference(piece.expr))
                || self.has_temporary(piece.expr)
                || self.is_disturbed(piece, &self.rewriting, &elsewhere)
                || piece.late && piece.kind == PieceKind::Items && self.is_users_guard(piece.expr)
                || may_move && self.may_deref(piece)
        };
        let effects: Vec<&Piece> =
            pieces.iter().filter(|piece| may_have_effect(piece.expr)).collect();
        let keeps = matches!(effects[..], [] | [Piece { late: false, .. }])
            && !pieces.iter().any(is_disturbed);
        self.hoists = self.hoists_among(&pieces, is_disturbed);
        keeps.then_some(())
    }

    /// Whether evaluating `piece` could call a user's `Deref`.
    fn may_deref(&self, piece: &Piece) -> bool {
        match (piece.kind, piece.expr) {
            (PieceKind::Function, _) => false,
            _ if piece.is_listed => true,
            (_, Expr::Reference(borrow)) => self.facts.may_deref_in(&borrow.expr),
            (_, place) => self.facts.may_deref_in(place),
        }
    }

    fn may_be_wrapper(&self, place: &Expr) -> bool {
        let facts = self.facts;
        let is_hoisted = facts
            .variable(place)
            .is_some_and(|id| names::number_of(&facts.variables[id].ident, "piece").is_some());
        // What a closure is given may turn out to be varied.
        !self.in_closure
            && matches!(shapes::root(place), Expr::Path(_))
            && !(is_hoisted || facts.is_varied(place) || facts.is_sequence(place))
            && facts.types.sort(place).is_none()
    }

    /// A chain drops what is moved into it, though the loops may never reach that.
    fn is_users_guard(&self, expr: &Expr) -> bool {
        let is_users = |id: &VariableId| !names::is_own(&self.facts.variables[*id].ident);
        self.facts.variable(expr).filter(is_users).is_some_and(|id| self.guards.contains(&id))
    }

    /// What to hoist so that `chain` is made while the variables in `brief` are alive.
    pub(super) fn hoists_to_outlive(&self, chain: &Expr, brief: &[VariableId]) -> Hoists {
        self.hoists_among(&self.pieces(chain), |piece| {
            piece.kind != PieceKind::Closure
                && self.facts.variable(piece.expr).is_none()
                && self.facts.captures(piece.expr).any(|id| brief.contains(&id))
        })
    }

    fn is_plain_reference(&self, expr: &Expr) -> bool {
        self.facts.form(expr).is_reference() && !self.is_temporary_view(expr)
    }

    /// Its items borrow from the view itself, and not from the array behind it.
    fn is_temporary_view(&self, expr: &Expr) -> bool {
        matches!(self.facts.form(expr), Form::Reference { mutable: false })
            && self.facts.types.sort(expr) == Some(Sort::Array)
            && matches!(expr, Expr::MethodCall(_))
    }

    /// What to hoist so that `chain` can be made anywhere in `life`, any number of times.
    pub(super) fn hoists_to_defer(&self, chain: &Expr, life: &Range<Node>) -> Hoists {
        self.hoists_for(&self.pieces(chain), self.facts.nodes(chain).start..life.end)
    }

    /// What to hoist so that a generator can evaluate the pieces of `chain` in any order, or later.
    pub(super) fn hoists_to_generate(&self, chain: &Expr) -> Hoists {
        let (pieces, nodes) = (self.pieces(chain), self.facts.nodes(chain));
        let is_alone = |piece: &Piece| {
            !piece.late
                && !self.has_temporary(piece.expr)
                && !piece.borrows_temporary()
                && !self.hides_chain(piece)
                && pieces.iter().filter(|it| may_have_effect(it.expr)).count() == 1
        };
        let mut hoists = self.hoists_among(&pieces, |piece| {
            let own = self.facts.nodes(piece.expr);
            // The borrow checker keeps a lent iterator from changing.
            self.lent_iterator(piece.expr).is_none()
                && self.is_disturbed(
                    piece,
                    &(nodes.start..self.end()),
                    &[nodes.start..own.start, own.end..nodes.end],
                )
        });
        if let [(only, _)] = hoists[..]
            && pieces
                .iter()
                .any(|it| it.expr.id() == only && may_have_effect(it.expr) && is_alone(it))
        {
            hoists.clear();
        }
        hoists
    }

    /// The closures and functions that `chain` calls.
    pub(super) fn functions_of<'e>(&self, chain: &'e Expr) -> Vec<(&'e Expr, PieceKind)> {
        let calls = |it: &Piece| matches!(it.kind, PieceKind::Closure | PieceKind::Function);
        self.pieces(chain).into_iter().filter(calls).map(|it| (it.expr, it.kind)).collect()
    }

    /// Whether `chain` is the same if it is made again later.
    pub(super) fn is_steady(&self, chain: &Expr) -> bool {
        let pieces = self.finest_pieces(chain);
        self.hoists_for(&pieces, self.facts.nodes(chain).start..self.end()).is_empty()
    }

    fn hoists_for(&self, pieces: &[Piece], all: Range<Node>) -> Hoists {
        self.hoists_among(pieces, |piece| {
            let own = self.facts.nodes(piece.expr);
            self.is_disturbed(piece, &all, &[all.start..own.start, own.end..all.end])
                || self.may_deref(piece)
        })
    }

    /// Whether `piece` has to be hoisted to be used in `life`, given the writes `elsewhere`.
    fn is_disturbed(&self, piece: &Piece, life: &Range<Node>, elsewhere: &[Range<Node>]) -> bool {
        let is_shared = matches!(self.facts.form(piece.expr), Form::Reference { mutable: false });
        match piece.kind {
            PieceKind::Closure => !self.is_transparent(piece.expr, life),
            // The borrow checker keeps it from changing.
            PieceKind::Borrowed { .. }
                if self.facts.variable(piece.expr).is_some() && !is_shared =>
            {
                false
            }
            _ => {
                elsewhere.iter().any(|nodes| self.changes_in(piece.expr, nodes))
                    || self.hides_chain(piece)
            }
        }
    }

    fn hoists_among(&self, pieces: &[Piece], is_disturbed: impl Fn(&Piece) -> bool) -> Hoists {
        let needs = |piece: &&Piece| may_have_effect(piece.expr) || is_disturbed(piece);
        let hoist = |piece: &Piece| match (piece.kind, self.facts.form(piece.expr)) {
            _ if piece.is_listed => PieceKind::Listed,
            (PieceKind::Borrowed { .. }, _) if self.is_temporary_view(piece.expr) => piece.kind,
            (PieceKind::Borrowed { .. }, Form::Reference { mutable: false }) => PieceKind::Value,
            (PieceKind::Borrowed { .. }, Form::Reference { .. }) if !is_place(piece.expr) => {
                PieceKind::Value
            }
            (kind, _) => kind,
        };
        pieces.iter().filter(needs).map(|piece| (piece.expr.id(), hoist(piece))).collect()
    }

    /// Whether a variable that `expr` mentions is written in `range`.
    pub(super) fn changes_in(&self, expr: &Expr, range: &Range<Node>) -> bool {
        self.facts.captures(expr).any(|id| self.facts.variables[id].is_written(range))
    }

    /// Whether a side of `chain` is a block or a closure's call, which may end in another chain.
    pub(super) fn has_hidden_chain(&self, chain: &Expr) -> bool {
        self.pieces(chain).iter().any(|piece| self.hides_chain(piece))
    }

    pub(super) fn hides_chain(&self, piece: &Piece) -> bool {
        let hides = match piece.expr {
            Expr::Call(call) => closure_within(&call.func).is_some(),
            expr => matches!(expr, Expr::Block(_)),
        };
        hides && piece.kind == PieceKind::Items && self.facts.contains_active(piece.expr)
    }

    fn pieces<'e>(&self, chain: &'e Expr) -> Vec<Piece<'e>> {
        let mut pieces = Vec::new();
        self.collect_pieces(Piece::new(chain, PieceKind::Items, false), &mut pieces);
        pieces
    }

    /// With the calls that give an array's parts taken apart, as `iter` is.
    fn finest_pieces<'e>(&self, chain: &'e Expr) -> Vec<Piece<'e>> {
        let mut all = Vec::new();
        for piece in self.pieces(chain) {
            match piece.expr {
                parts @ Expr::MethodCall(call)
                    if self.facts.types.sort(parts) == Some(Sort::Parts) =>
                {
                    let mutable = self.facts.form(parts).is_mutable();
                    all.push(Piece::new(
                        &call.receiver,
                        PieceKind::Borrowed { mutable },
                        piece.late,
                    ));
                    all.extend(
                        call.args.iter().map(|it| Piece::new(it, PieceKind::Value, piece.late)),
                    );
                }
                _ => all.push(piece),
            }
        }
        all
    }

    fn collect_pieces<'e>(&self, whole: Piece<'e>, all: &mut Vec<Piece<'e>>) {
        let Piece { expr, late, .. } = whole;
        let value = |expr| Piece::new(expr, PieceKind::Value, late);
        let side = |expr, late, all: &mut Vec<Piece<'e>>| {
            self.collect_pieces(Piece::new(expr, PieceKind::Items, late), all);
        };
        match expr {
            _ if self.lent_iterator(expr).is_some() && !matches!(expr, Expr::MethodCall(_)) => {}
            _ if !self.is_written_out(expr) => all.push(whole),
            Expr::Range(range) => {
                all.extend(range.start.iter().chain(&range.end).map(|bound| value(bound)));
            }
            Expr::Call(call) if self.source_name(call) == Some(Name::zip) => {
                self.collect_sides(&call.args[0], &call.args[1], whole, all);
            }
            Expr::Call(call) => {
                let calls =
                    matches!(call.name(), Name::from_fn | Name::repeat_with | Name::successors);
                all.extend(Piece::arguments(&call.args, calls, late));
            }
            Expr::MethodCall(call) if call.name == Name::by_ref && is_place(&call.receiver) => {
                all.push(Piece::new(&call.receiver, PieceKind::Borrowed { mutable: true }, late));
            }
            Expr::MethodCall(call) if call.name == Name::into_stepper => {
                side(&call.receiver, late, all);
            }
            Expr::MethodCall(call) if call.name == Name::zip => {
                self.collect_sides(&call.receiver, &call.args[0], whole, all);
            }
            Expr::MethodCall(call) if call.is_adaptor() => {
                // Reversed, it is the first side that comes late. `take(0)` reaches nothing.
                let late = late || matches!(call.name, Name::chain | Name::cycle | Name::take);
                side(&call.receiver, late, all);
                match call.name == Name::chain {
                    true => side(&call.args[0], late, all),
                    false => {
                        let calls = !matches!(call.name, Name::skip | Name::take | Name::step_by);
                        all.extend(Piece::arguments(&call.args, calls, whole.late));
                    }
                }
            }
            Expr::MethodCall(call) => match call.class() {
                Method::Iterate(Iterate::Into) => side(&call.receiver, late, all),
                Method::Iterate(iterate) => {
                    let mutable = iterate.is_mutable();
                    let is_listed = call.name == Name::iter && self.may_be_wrapper(&call.receiver);
                    let piece = Piece::new(&call.receiver, PieceKind::Borrowed { mutable }, late);
                    all.push(Piece { is_listed, ..piece });
                    all.extend(call.args.iter().map(value));
                }
                _ => all.push(Piece::new(expr, PieceKind::Drain, late)),
            },
            _ => all.push(whole),
        }
    }

    /// The right side of a `zip` is made anew for each item, unless both sides become one head.
    fn collect_sides<'e>(
        &self,
        left: &'e Expr,
        right: &'e Expr,
        zip: Piece<'e>,
        all: &mut Vec<Piece<'e>>,
    ) {
        let is_head = || self.chain(zip.expr).is_some_and(|chain| chain.is_one_loop());
        self.collect_pieces(Piece::new(left, PieceKind::Items, zip.late), all);
        let right = Piece::new(right, PieceKind::Items, zip.late || !is_head());
        self.collect_pieces(right, all);
    }

    pub(super) fn lends_mutably(&self, chain: &Expr) -> bool {
        let lends = |piece: &Piece| piece.kind == PieceKind::Borrowed { mutable: true };
        self.pieces(chain).iter().any(lends)
    }

    /// Whether running the chain `expr` evidently does more than make items. What a function
    /// does with a shared reference is out of sight.
    pub(super) fn has_evident_effect(&self, expr: &Expr) -> bool {
        self.has_effect_in(expr, |kind| {
            matches!(
                kind,
                PieceKind::Closure | PieceKind::Function | PieceKind::Borrowed { mutable: true }
            )
        })
    }

    /// As [`Self::has_evident_effect`], for an item that is made and then dropped.
    pub(super) fn calls_with_effect(&self, expr: &Expr) -> bool {
        self.has_effect_in(expr, |kind| matches!(kind, PieceKind::Closure | PieceKind::Function))
    }

    /// Whether making an item of `chain` could be noticed, since it calls something out of sight.
    pub(super) fn may_act(&self, chain: &Expr) -> bool {
        let acts = |expr: &Expr| match expr {
            Expr::Call(call) => !is_inert(&call.func) && closure_within(&call.func).is_none(),
            Expr::MethodCall(call) => self.is_foreign(call),
            _ => false,
        };
        let calls = |piece: &Piece| match piece.kind {
            PieceKind::Function if !is_inert(piece.expr) => true,
            PieceKind::Function | PieceKind::Closure => piece.expr.any(acts),
            _ => false,
        };
        let mut pieces = Vec::new();
        self.collect_pieces(Piece::new(chain, PieceKind::Items, true), &mut pieces);
        pieces.iter().any(calls) || self.calls_with_effect(chain)
    }

    fn has_effect_in(&self, expr: &Expr, counts: fn(&PieceKind) -> bool) -> bool {
        struct Finder<'a>(&'a Inliner<'a>, bool);

        impl Visit<'_> for Finder<'_> {
            fn visit_macro(&mut self, call: &Macro) {
                self.1 |= sole_name(&call.written.path) != Name::vec;
            }

            fn visit_expr(&mut self, expr: &Expr) {
                let facts = self.0.facts;
                let is_mutable = |id| facts.variables[id].declared_mut;
                self.1 |= match expr {
                    Expr::Call(call) => facts.variable(&call.func).is_some_and(is_mutable),
                    Expr::MethodCall(call) => {
                        matches!(call.name, Name::borrow_mut | Name::replace_with | Name::update)
                            && facts.variable(shapes::root(&call.receiver)).is_some()
                            || call.class() == Method::Interior
                    }
                    _ => false,
                };
                visit::visit_expr(self, expr);
            }
        }
        // What is evaluated as the chain is made happens in any case.
        // Taking all as late spares asking for the chain of each `zip`, which asks this in turn.
        let mut pieces = Vec::new();
        self.collect_pieces(Piece::new(expr, PieceKind::Items, true), &mut pieces);
        pieces.retain(|piece| counts(&piece.kind));
        pieces.iter().any(|piece| {
            let mut finder = Finder(self, false);
            finder.visit_expr(piece.expr);
            let is_mutable = |id| self.facts.variables[id].declared_mut;
            let is_stateful = piece.kind == PieceKind::Function
                && self.facts.variable(piece.expr).is_some_and(is_mutable);
            finder.1 || is_stateful || self.changes_in(piece.expr, &self.facts.nodes(piece.expr))
        })
    }
}

/// A constructor, or a function of a number or of `Vec`.
fn is_inert(function: &Expr) -> bool {
    let Expr::Path(ExprPath { path, .. }) = function else { return false };
    paths::is_constructor(path) || owner_name(path).is_primitive() || owner_name(path) == Name::Vec
}

impl<'e> Piece<'e> {
    pub(super) fn new(expr: &'e Expr, kind: PieceKind, late: bool) -> Self {
        Piece {
            expr,
            kind: if closure_within(expr).is_some() { PieceKind::Closure } else { kind },
            late,
            is_listed: false,
        }
    }

    /// It has to outlive the loop, and making it again would cost its length.
    pub(super) fn borrows_temporary(&self) -> bool {
        let sequence = match (self.kind, self.expr) {
            (PieceKind::Borrowed { .. }, sequence) => sequence,
            (PieceKind::Items, Expr::Reference(borrow)) => &borrow.expr,
            _ => return false,
        };
        !matches!(shapes::root(sequence), Expr::Path(_))
    }

    /// If `calls`, the last argument is a function.
    fn arguments(all: &'e [Expr], calls: bool, late: bool) -> impl Iterator<Item = Self> {
        all.iter().enumerate().map(move |(at, expr)| {
            let kind =
                if calls && at + 1 == all.len() { PieceKind::Function } else { PieceKind::Value };
            Piece::new(expr, kind, late)
        })
    }
}
