//! Writes a closure, a function's path or an iterator that was bound by `let` where it is used.

use super::Inliner;
use super::chain::Chain;
use super::closures::stop_moving;
use super::order::{Hoists, PieceKind};
use super::uses::{Use, Uses};
use crate::activity::{Facts, Node, Variable, VariableId};
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::closure_within;
use crate::hir::visit::{Replacer, Visit, VisitMut};
use crate::hir::{Block, Expr, Local, Pat, PatIdent, Stmt};
use crate::library::Name;
use crate::library::paths::{last_name, unraw};
use crate::library::spelling::is_capitalised;
use proc_macro2::{Group, TokenStream, TokenTree};
use std::cell::OnceCell;
use syn::{Type, parse_quote};

/// The next thing to do about a `let`.
enum Step {
    Substitute,
    Hoist(Hoists),
    /// The variable is an iterator that is advanced by hand, and these replace its `let`.
    Resume(Vec<Stmt>, super::cursors::Lookahead),
}

/// Where the part of a block starts that has changed in this round, or may in the next.
#[derive(Clone, Copy)]
struct Stale {
    statement: usize,
    node: Node,
}

impl Inliner<'_> {
    /// Works on the last `let` of the block that needs it. Later ones may use earlier ones, so it
    /// goes on only to those whose variables are out of use by then.
    pub(super) fn substitute(&mut self, block: &mut Block) -> bool {
        for statement in &block.stmts {
            if let Stmt::Local(local) = statement {
                self.note_guards(local);
            }
        }
        let mut stale = None;
        // A name in a format string or a `macro_rules!` does not count for `last_use`.
        let hidden = OnceCell::new();
        for at in (0..block.stmts.len()).rev() {
            let Stmt::Local(Local { pat, init: Some(init), .. }) = &block.stmts[at] else {
                continue;
            };
            let here = Some(Stale { statement: at, node: self.facts.nodes(&init.expr).start });
            let variable = binding_of(pat, &init.expr).and_then(|it| self.facts.binding(it));
            let is_over = |id, node| {
                let Variable { ident, last_use, .. } = &self.facts.variables[id];
                let find = || self.free_names(node, |names| names.visit_block(block)).unresolved;
                *last_use < node && !hidden.get_or_init(find).contains(&unraw(ident))
            };
            let is_settled = |Stale { node, .. }| variable.is_some_and(|id| is_over(id, node));
            let must_wait = match stale {
                None => self.splice(block, at).or_else(|| self.separate(block, at)).is_some(),
                Some(stale) => !is_settled(stale) || matches!(&*init.expr, Expr::Block(_)),
            };
            if must_wait || self.substitute_at(block, at, stale).is_some() {
                stale = here;
            }
        }
        stale.is_some()
    }

    /// Spares other variables the search for their uses.
    pub(super) fn may_be_lazy(&self, value: &Expr) -> bool {
        closure_within(value).is_some()
            || matches!(value, Expr::Path(_)) && self.facts.variable(value).is_none()
            || self.is_iterator_variable(value)
            || self.is_written_out(value)
    }

    fn substitute_at(&mut self, block: &mut Block, at: usize, stale: Option<Stale>) -> Option<()> {
        let end = stale.map_or(block.stmts.len(), |stale| stale.statement);
        let [Stmt::Local(local), scope @ ..] = &mut block.stmts[at..end] else { return None };
        let value = &mut *local.init.as_mut().filter(|_| local.attrs.is_empty())?.expr;
        let variable = self.facts.binding(binding_of(&local.pat, value)?)?;
        if !self.may_be_lazy(value) {
            return None;
        }
        let uses = Uses::find(self.facts, variable, scope);
        if uses.all.is_empty()
            || uses.obscured
            || !uses.active && !self.facts.contains_active(value)
        {
            return None;
        }
        self.confirmations.take();
        // A later write has to reach the variable itself, which may be of an outer block.
        let later = self.facts.nodes(value).end..self.end();
        let mut taken = self.owned_guards(value);
        taken.retain(|&id| !self.facts.variables[id].is_written(&later));
        let statements = match self.next_step(variable, value, &uses)? {
            Step::Hoist(hoists) => {
                let lets = self.hoist(value, &hoists).into_statements();
                let changed = !lets.is_empty();
                block.stmts.splice(at..at, lets);
                return changed.then_some(());
            }
            Step::Resume(statements, lookahead) => {
                self.refusals.clear();
                self.check_resumption(variable, value, scope);
                self.refuse_noted();
                self.drop_when_consumed(variable, &lookahead, &taken, scope);
                self.look_ahead(variable, &lookahead, scope);
                statements
            }
            Step::Substitute => {
                if self.unshadow(variable, value, &uses, scope, stale).is_none() {
                    // What is stale may be the only obstacle, and then earlier `let`s have to wait.
                    return stale.map(drop);
                }
                let witnesses =
                    if uses.all.len() > 1 { self.tie_parameters(value) } else { Vec::new() };
                let (copy, value) = (self.copy_of(value), value.clone());
                let facts = self.facts;
                let replace = &|expr: &Expr| replacement(facts, variable, expr, &value, &copy);
                let mut replacer = Replacer(replace);
                scope.iter_mut().for_each(|statement| replacer.visit_stmt_mut(statement));
                witnesses
            }
        };
        block.stmts.splice(at..=at, self.take_guards(&taken).into_iter().chain(statements));
        Some(())
    }

    fn next_step(&mut self, variable: VariableId, value: &Expr, uses: &Uses) -> Option<Step> {
        let (nodes, declared) = (self.facts.nodes(value), &self.facts.variables[variable]);
        let writes = self.changes_in(value, &nodes);
        let is_called = uses.are(|used| matches!(used, Use::Call | Use::Lent | Use::Argument));
        // A `move` closure would write to copies of its own.
        if writes && uses.in_move_closure {
            return None;
        }
        if closure_within(value).is_some() {
            let (doubtful, kind) =
                (self.doubtful_calls(value), PieceKind::Deferred { mutable: false });
            let hoists = Hoists::from_iter(doubtful.into_iter().map(|it| (it.id(), kind)));
            if !hoists.is_empty() && !declared.declared_mut && uses.are(|used| used == Use::Call) {
                return Some(Step::Hoist(hoists));
            }
            if self.is_transparent(value, &(nodes.start..self.end())) {
                return is_called.then_some(Step::Substitute);
            }
            let later = nodes.end..self.end();
            if uses.are(|used| used == Use::Argument) && !self.changes_in(value, &later) {
                return Some(Step::Substitute);
            }
            // Each copy of the closure would have a state of its own.
            let is_single = !writes || uses.are(|used| matches!(used, Use::Call | Use::Lent));
            return (is_called && is_single)
                .then(|| Step::Hoist(vec![(value.id(), PieceKind::Closure)]));
        }
        if let Expr::Path(path) = value
            && self.facts.variable(value).is_none()
        {
            let is_function = !is_capitalised(last_name(&path.path)?);
            return (is_function && is_called).then_some(Step::Substitute);
        }

        if !self.is_written_out(value) && !self.is_iterator_variable(value) {
            return None;
        }
        let chain = self.chain(value)?;
        let is_copied = uses.all.contains(&Use::Copy);
        let end = if uses.in_closure { self.end() } else { declared.last_use.next() };
        let life = nodes.end..end;
        let hoists = self.hoists_to_defer(value, &life);
        if writes && is_copied || declared.declared_mut && uses.all.contains(&Use::Other) {
            None
        } else if !hoists.is_empty() {
            Some(Step::Hoist(hoists))
        } else if matches!(chain, Chain::FromFn(_)) && !uses.all.contains(&Use::Peek) {
            // All its state is in what it captures, so each use goes on from the last.
            Some(Step::Substitute)
        } else if may_have_effect(value) || self.changes_in(value, &life) {
            None
        } else if declared.declared_mut {
            self.rewriting = nodes.start..end;
            let (statements, lookahead) =
                self.cursor(variable, value, uses).filter(|_| !is_copied)?;
            Some(Step::Resume(statements, lookahead))
        } else {
            Some(Step::Substitute)
        }
    }

    /// Renames the variables in `scope` that would hide a name from `value`.
    fn unshadow(
        &mut self,
        variable: VariableId,
        value: &Expr,
        uses: &Uses,
        scope: &mut [Stmt],
        stale: Option<Stale>,
    ) -> Option<()> {
        let free = self.free_names(self.facts.nodes(value).start, |names| names.visit_expr(value));
        if uses.items_hide(&free) {
            return None;
        }
        let declared = &self.facts.variables[variable];
        let life = declared.node.next()..declared.last_use.next();
        let hides = |&id: &VariableId| free.all.contains(&unraw(&self.facts.variables[id].ident));
        let clashes: Vec<VariableId> = uses
            .declared
            .iter()
            .copied()
            .filter(|&id| life.contains(&self.facts.variables[id].node))
            .filter(hides)
            .collect();
        if !clashes.is_empty() && stale.is_some() {
            return None;
        }
        let hidden = self.free_names(self.facts.function, |names| {
            scope.iter().for_each(|statement| names.visit_stmt(statement));
        });
        let hidden = hidden.unresolved;
        let names = self.new_names(&clashes, &hidden)?;
        let mut renamer = self.renamer(names);
        scope.iter_mut().for_each(|statement| renamer.visit_stmt_mut(statement));
        Some(())
    }

    /// A clone of a chain that has not started is that chain again, over clones of what it owns.
    fn copy_of(&self, chain: &Expr) -> Expr {
        match chain {
            Expr::Path(_) if self.is_iterator_variable(chain) => parse_quote!(#chain.clone()),
            Expr::MethodCall(call) if call.name != Name::clone && self.is_chain(chain) => {
                let (mut copy, receiver) = (call.clone(), &call.receiver);
                let is_owned = call.name == Name::into_iter
                    && !self.is_chain(receiver)
                    && !self.facts.form(receiver).is_reference();
                copy.args.iter_mut().for_each(stop_moving);
                *copy.receiver =
                    if is_owned { parse_quote!(#receiver.clone()) } else { self.copy_of(receiver) };
                Expr::MethodCall(copy)
            }
            _ => chain.clone(),
        }
    }
}

/// A function pointer's type is the only one that a `let` may lose.
fn binding_of<'p>(pattern: &'p Pat, value: &Expr) -> Option<&'p PatIdent> {
    match (pattern, value) {
        (Pat::Ident(binding), _) => Some(binding),
        (Pat::Type(typed), Expr::Path(_)) if matches!(*typed.ty, Type::BareFn(_)) => {
            binding_of(&typed.pat, value)
        }
        _ => None,
    }
}

fn replacement(
    facts: &Facts,
    variable: VariableId,
    expr: &Expr,
    value: &Expr,
    copy: &Expr,
) -> Option<Expr> {
    let is_it = |expr: &Expr| facts.variable(expr) == Some(variable);
    // A closure that is only lent leaves what it captures where it is.
    let lent = || {
        let mut value = value.clone();
        stop_moving(&mut value);
        value
    };
    match expr {
        Expr::MethodCall(call) if call.name == Name::clone && is_it(&call.receiver) => {
            Some(parse_quote!((#copy)))
        }
        Expr::Reference(borrow) if is_it(&borrow.expr) => {
            let (mutability, value) = (borrow.mutability, lent());
            let is_callable = closure_within(&value).is_some() || matches!(value, Expr::Path(_));
            Some(if is_callable || mutability.is_none() {
                parse_quote!(&#mutability (#value))
            } else {
                parse_quote!((#value))
            })
        }
        Expr::Path(_) if is_it(expr) && matches!(value, Expr::Path(_)) => Some(value.clone()),
        Expr::Path(_) if is_it(expr) => Some(parse_quote!((#value))),
        _ => None,
    }
}

/// `code` with `value` for the generated name `name`.
pub(super) fn replaced(code: TokenStream, name: &TokenStream, value: &TokenStream) -> TokenStream {
    let text = name.to_string();
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(ident) if ident == text => value.clone(),
        TokenTree::Group(group) => {
            let mut inner = Group::new(group.delimiter(), replaced(group.stream(), name, value));
            inner.set_span(group.span());
            TokenTree::from(inner).into()
        }
        token => token.into(),
    };
    code.into_iter().map(replace).collect()
}
