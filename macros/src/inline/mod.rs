//! Turns closures and iterator chains on active data into blocks and loops.
//!
//! The result is ordinary Rust with the same meaning. What cannot be rewritten so is left as it
//! is, for lowering to refuse. Inlining one closure shows what is active inside it, so the pass
//! runs in rounds with the analysis.

mod array_forms;
mod arrays;
mod blocks;
mod chain;
mod closures;
mod collecting;
mod consumers;
mod cursors;
mod drops;
mod exits;
mod for_loops;
mod generators;
mod hoisting;
mod loops;
mod maps;
mod options;
mod order;
mod outlines;
mod pacing;
pub mod parallel;
mod recognition;
mod renaming;
mod sequences;
mod stages;
mod substitution;
#[cfg(test)]
mod tests;
mod traversals;
mod twins;
mod unpaced;
mod uses;
mod wrappers;

pub use twins::mark_twin_closures;

use crate::activity::{Facts, Node, VariableId};
use crate::errors::Errors;
use crate::hir::shapes::{block_tails, tails};
use crate::hir::visit::{self, Visit, VisitMut};
use crate::hir::{Block, ById, Expr, ExprCall, ExprReturn, Pat, Stmt};
use crate::library::paths::owner_name;
use crate::library::{Method, Name};
use crate::names;
use crate::syntax::roles::Role;
use crate::syntax::{Function, types};
use crate::types::Usage;
use exits::Exit;
use hoisting::Hoisted;
use order::Hoists;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use syn::{Lifetime, Type, parse_quote};

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn inline(
    function: &Function,
    body: &mut Block,
    facts: &Facts,
    names_used: &mut usize,
    errors: &mut Errors,
) -> bool {
    if array_forms::normalise(body, facts) {
        return true;
    }
    let Function { output, parameters, result, .. } = function;
    let options = parameters.iter().zip(&facts.parameters);
    let owned = options.filter(|(it, _)| !types::name(&it.ty).is_primitive()).map(|(_, &id)| id);
    let guards = owned.filter(|&id| drops::is_plain_value(facts, id)).collect();
    let lent = parameters.iter().zip(&facts.parameters);
    let lent = lent.filter(|(it, _)| it.is_lent_iterator());
    let mut inliner = Inliner {
        facts,
        names_used,
        errors,
        changes: 0,
        rewriting: facts.function..facts.function,
        output,
        returns_items: matches!(result, Role::Items(_)),
        results: results(body),
        lent_parameters: lent.map(|(_, &id)| id).collect(),
        takes_parameters: false,
        in_closure: false,
        exits: ById::default(),
        stateful: HashSet::new(),
        resumes: false,
        hidden: HashSet::new(),
        guards,
        hoists: Hoists::new(),
        edit: None,
        refusals: Vec::new(),
        leaves_temporary: false,
        releases: BTreeMap::new(),
        confirmations: RefCell::default(),
    };
    if facts.variables.iter().any(|it| it.declared_mut && !it.active) {
        inliner.hidden = inliner.free_names(facts.function, |it| it.visit_block(body)).unresolved;
    }
    inliner.note_result(block_tails(body));
    inliner.visit_block_mut(body);
    inliner.changes > 0
}

fn results(body: &Block) -> usize {
    struct Returns(usize);

    impl Visit<'_> for Returns {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Closure(_) => return,
                Expr::Return(ExprReturn { expr: Some(value), .. }) => self.0 += tails(value).len(),
                _ => {}
            }
            visit::visit_expr(self, expr);
        }
    }
    let ends = block_tails(body).into_iter().filter(|end| !matches!(end, Expr::Return(_)));
    let mut returns = Returns(ends.count());
    returns.visit_block(body);
    returns.0
}

struct Inliner<'a> {
    facts: &'a Facts,
    names_used: &'a mut usize,
    errors: &'a mut Errors,
    changes: usize,
    /// The nodes of the expression at hand.
    rewriting: Range<Node>,
    output: &'a Type,
    returns_items: bool,
    /// In how many places the function gives its result.
    results: usize,
    /// The stepped parameters that are written as `&mut`.
    lent_parameters: Vec<VariableId>,
    /// The chain at hand outlives its place, and so owns the other stepped parameters in it.
    takes_parameters: bool,
    in_closure: bool,
    exits: ById<Exit>,
    stateful: HashSet<VariableId>,
    /// The chain at hand is in a `mut` variable.
    resumes: bool,
    /// The names in format strings and macros, which do not count for a variable's last use.
    hidden: HashSet<String>,
    /// Those whose drop may have an effect.
    guards: HashSet<VariableId>,
    /// What to hoist from the expression at hand, if it cannot be rewritten as it is.
    hoists: Hoists,
    /// What else has to change in it first.
    edit: Option<pacing::Edit>,
    /// Why its rewritten form is not the same program. That form still spares the user more errors.
    refusals: Vec<(Span, &'static str)>,
    /// It gives a tuple of its value and of what has to last to the end of the statement.
    leaves_temporary: bool,
    /// What owns the captures of each of its closures, by their positions.
    releases: BTreeMap<Node, TokenStream>,
    /// Statements that have rustc check what the names in that expression were taken for.
    confirmations: RefCell<BTreeMap<String, TokenStream>>,
}

impl Inliner<'_> {
    fn fresh(&mut self, name: &str, span: Span) -> Ident {
        *self.names_used += 1;
        names::numbered(name, *self.names_used, span)
    }

    fn fresh_label(&mut self, span: Span) -> Lifetime {
        Lifetime { apostrophe: names::at(span), ident: self.fresh("chain", span) }
    }

    /// A position after every use of a variable.
    fn end(&self) -> Node {
        let last = self.facts.variables.iter().map(|variable| variable.last_use).max();
        last.unwrap_or(self.facts.function).next()
    }

    fn note_result(&mut self, ends: Vec<&Expr>) {
        if self.returns_items && !self.in_closure {
            self.note_exits(ends, Exit::Result);
        }
    }

    /// `mem::swap(&mut a, &mut b)` of two references moves no data, and is two assignments.
    fn exchange(&self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let reference = |argument: &Expr| {
            let Expr::Reference(borrow) = argument else { return None };
            let variable = &self.facts.variables[self.facts.variable(&borrow.expr)?];
            variable.form.is_reference().then(|| borrow.expr.clone())
        };
        let references: Vec<_> = call.args.iter().map(reference).collect::<Option<_>>()?;
        let [a, b] = &references[..] else { return None };
        // With a type argument, the references may coerce to their targets.
        let is_inferred = callee.path.segments.iter().all(|segment| segment.arguments.is_none());
        (is_inferred && owner_name(&callee.path) == Name::mem && callee.name == Name::swap)
            .then(|| quote!((#a, #b) = (#b, #a);))
    }

    fn rewrite(&mut self, expr: &Expr) -> Option<TokenStream> {
        self.rewriting = self.facts.nodes(expr);
        self.hoists.clear();
        self.refusals.clear();
        self.leaves_temporary = false;
        self.releases.clear();
        self.confirmations.take();
        let code = self.exit(expr).or_else(|| match expr {
            _ if !self.hoists.is_empty() => None,
            Expr::ForLoop(repeat)
                if self.facts.contains_active(&repeat.expr)
                    || self.stores_unseen(repeat)
                    || self.advances_parameter(&repeat.expr) =>
            {
                self.for_loop(repeat)
            }
            Expr::MethodCall(call)
                if !self.facts.contains_active(expr) && self.advances_parameter(&call.receiver) =>
            {
                self.consumer(expr, call)
            }
            _ if !self.facts.contains_active(expr) => None,
            Expr::MethodCall(call) => self
                .array_method(call)
                .or_else(|| self.array_map(expr, call))
                .or_else(|| self.consumer(expr, call))
                .or_else(|| {
                    self.combinator(call, self.facts.types.is_used(expr.id(), Usage::Opened))
                })
                .or_else(|| self.in_place(call))
                .or_else(|| self.partitioned(expr, call))
                .or_else(|| self.remainder(call)),
            Expr::Call(call) => self
                .immediate_call(call)
                .or_else(|| self.exchange(call))
                .or_else(|| self.collection(call))
                .or_else(|| self.array_from_fn(call))
                .or_else(|| self.array_constructor(call)),
            _ => None,
        })?;
        self.refuse_noted();
        let confirmations = self.confirmations.take().into_values();
        // A block would drop the temporaries in the head of a `match`.
        let is_match = code.clone().into_iter().next().is_some_and(|it| it.to_string() == "match");
        Some(match is_match && confirmations.len() == 0 {
            true => quote!((#code)),
            false if self.leaves_temporary => quote!((({ #(#confirmations)* #code }).0)),
            false => quote!(({ #(#confirmations)* #code })),
        })
    }

    fn refuse_noted(&mut self) {
        self.refusals.drain(..).for_each(|(span, message)| self.errors.refuse_at(span, message));
    }

    /// Takes one step on `expr` itself.
    fn improve(&mut self, expr: &mut Expr) -> Option<()> {
        let moved = self.map_use(expr).or_else(|| self.unnest(expr));
        let moved = moved.or_else(|| self.sink_box(expr)).or_else(|| self.unbox_cast(expr));
        if moved.or_else(|| self.unwrap_copy(expr)).is_some() {
            return Some(());
        }
        if let Some(rewritten) = self.rewrite(expr).and_then(|code| syn::parse2(code).ok()) {
            *expr = rewritten;
            return Some(());
        }
        if self.apply_edit(expr).is_some() {
            return Some(());
        }
        let hoists = Some(std::mem::take(&mut self.hoists)).filter(|hoists| !hoists.is_empty())?;
        let Hoisted { together, lets } = self.hoist(expr, &hoists);
        (together.is_some() || !lets.is_empty()).then_some(())?;
        if self.leaves_temporary {
            *expr = drops::with_room_for_temporary(expr);
        }
        if !lets.is_empty() {
            *expr = parse_quote!(({ #(#lets)* #expr }));
        }
        // The temporaries then last as long as they did, so that the result may borrow from them.
        if let Some((pattern, values)) = together {
            let is_loop = matches!(expr, Expr::ForLoop(_));
            *expr = parse_quote!((match (#values) { #pattern => #expr }));
            // A loop drops those of its head itself.
            if is_loop {
                *expr = parse_quote!(({ #expr; }));
            }
        }
        if self.leaves_temporary {
            *expr = parse_quote!((#expr.0));
        }
        Some(())
    }
}

// New code has no facts, so nothing inside it is touched until the next round.
impl VisitMut for Inliner<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if self.substitute(block) {
            self.changes += 1;
        } else {
            visit::visit_block_mut(self, block);
        }
        // A loop needed no semicolon, but the parentheses that replace it do.
        for statement in block.stmts.iter_mut().rev().skip(1) {
            if let Stmt::Expr(expr, semicolon) = statement
                && expr.is_parenthesised()
            {
                semicolon.get_or_insert_default();
            }
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let Stmt::Local(local) = statement else { return visit::visit_stmt_mut(self, statement) };
        if self.unbox_let(local).is_some() {
            self.changes += 1;
            return;
        }
        // A reborrow shows that a user's method returns a `&mut`.
        if let (Pat::Ident(binding), Some(init)) = (&local.pat, &mut local.init)
            && self.facts.binding(binding).is_some_and(|id| self.facts.variables[id].hides_borrow)
            && matches!(&*init.expr, Expr::MethodCall(call) if self.facts.method(call) == Method::Unknown)
        {
            let call = &init.expr;
            *init.expr = parse_quote!(&mut *#call);
            self.changes += 1;
            return;
        }

        self.note_stateful(local);
        visit::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if parallel::is_chain(expr, self.facts) {
            return;
        }
        if self.improve(expr).is_some() {
            self.changes += 1;
            return;
        }
        self.note_arguments(expr);
        if let Expr::Return(ExprReturn { expr: Some(value), .. }) = expr {
            self.note_result(tails(value));
        }
        let outer = self.in_closure;
        self.in_closure |= matches!(expr, Expr::Closure(_));
        visit::visit_expr_mut(self, expr);
        drops::hand_on_temporary(expr);
        self.in_closure = outer;
    }
}
