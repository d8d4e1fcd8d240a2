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
mod consumers;
mod cursors;
mod drops;
mod expectations;
mod for_loops;
mod loops;
mod maps;
mod options;
mod order;
mod pacing;
mod parallel;
mod recognition;
mod renaming;
mod sequences;
mod substitution;
mod traversals;
mod twins;
mod uses;
mod wrappers;

pub use twins::mark_twin_closures;

use crate::analysis::{Facts, Node, VariableId};
use crate::errors::Errors;
use crate::names;
use crate::syntax::Function;
use crate::syntax::macros::MacroCalls;
use crate::syntax::roles::Role;
use crate::syntax::shapes::ends_with;
use crate::syntax::types::{is_map_type, is_primitive};
use expectations::{Expected, block_tails, tails};
use order::{Hoisted, Hoists};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, Item, Lifetime, Local, Pat, Stmt, Type, parse_quote};
use wrappers::is_option_type;

/// Returns whether anything changed, in which case `facts` no longer holds.
pub fn inline(
    function: &mut Function,
    facts: &Facts,
    names_used: &mut usize,
    errors: &mut Errors,
) -> bool {
    if parallel::rewrite(function, facts, names_used) || array_forms::normalise(function, facts) {
        return true;
    }
    let Function { body, macro_calls, output, parameters, result, .. } = function;
    let options = parameters.iter().zip(&facts.parameters);
    let is_number =
        |ty: &Type| matches!(ty, Type::Path(it) if it.path.get_ident().is_some_and(is_primitive));
    let owned = options.clone().filter(|(it, _)| !is_number(&it.ty)).map(|(_, &id)| id);
    let guards = owned.filter(|&id| drops::is_plain_value(facts, id)).collect();
    let mut inliner = Inliner {
        facts,
        macro_calls,
        names_used,
        errors,
        changes: 0,
        rewriting: facts.function..facts.function,
        output,
        result: Some(match result {
            Role::Items(_) => Expected::Items,
            _ => Expected::Type(Box::new(output.clone())),
        }),
        expected: HashMap::new(),
        maps: options.clone().filter(|(it, _)| is_map_type(&it.ty)).map(|(_, &id)| id).collect(),
        options: options.filter(|(it, _)| is_option_type(&it.ty)).map(|(_, &id)| id).collect(),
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
    inliner.expect_result(block_tails(body));
    inliner.visit_block_mut(body);
    inliner.changes > 0
}

struct Inliner<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    names_used: &'a mut usize,
    errors: &'a mut Errors,
    changes: usize,
    /// The nodes of the expression at hand.
    rewriting: Range<Node>,
    output: &'a Type,
    /// What is expected of the value of a `return`. Nothing is, inside a closure.
    result: Option<Expected>,
    expected: HashMap<*const Expr, Expected>,
    /// The variables that evidently hold an `Option`.
    options: HashSet<VariableId>,
    /// Those that evidently hold a map, or point at one.
    maps: HashSet<VariableId>,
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

    fn expect_result(&mut self, ends: Vec<&Expr>) {
        if let Some(result) = self.result.clone() {
            self.expect(ends, &result);
        }
    }

    /// `mem::swap(&mut a, &mut b)` of two references moves no data, and is two assignments.
    fn exchange(&self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let names: Vec<_> =
            callee.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let reference = |argument: &Expr| {
            let Expr::Reference(borrow) = argument else { return None };
            let variable = &self.facts.variables[self.facts.variable(&borrow.expr)?];
            variable.form.is_reference().then(|| borrow.expr.clone())
        };
        let references: Vec<_> = call.args.iter().map(reference).collect::<Option<_>>()?;
        let [a, b] = &references[..] else { return None };
        // With a type argument, the references may coerce to their targets.
        let is_inferred = callee.path.segments.iter().all(|segment| segment.arguments.is_none());
        (is_inferred && names.ends_with(&["mem".into(), "swap".into()]))
            .then(|| quote!((#a, #b) = (#b, #a);))
    }

    fn rewrite(&mut self, expr: &Expr) -> Option<TokenStream> {
        self.rewriting = self.facts.nodes(expr);
        self.hoists.clear();
        self.refusals.clear();
        self.leaves_temporary = false;
        self.releases.clear();
        self.confirmations.take();
        let code = self.materialised(expr).or_else(|| match expr {
            Expr::ForLoop(repeat)
                if self.facts.contains_active(&repeat.expr) || self.stores_unseen(repeat) =>
            {
                self.for_loop(repeat)
            }
            _ if !self.facts.contains_active(expr) => None,
            Expr::MethodCall(call) => self
                .array_method(call)
                .or_else(|| self.array_map(expr, call))
                .or_else(|| self.consumer(expr, call))
                .or_else(|| self.combinator(call, self.expects_wrapper(expr)))
                .or_else(|| self.in_place(call))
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
        if self.map_use(expr).or_else(|| self.unnest(expr)).is_some() {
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
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_block_mut(&mut self, block: &mut Block) {
        if self.substitute(block) {
            self.changes += 1;
        } else {
            visit_mut::visit_block_mut(self, block);
        }
        // A loop needed no semicolon, but the parentheses that replace it do.
        for statement in block.stmts.iter_mut().rev().skip(1) {
            if let Stmt::Expr(Expr::Paren(_), semicolon) = statement {
                semicolon.get_or_insert_default();
            }
        }
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        // A reborrow shows that a user's method returns a `&mut`.
        if let (Pat::Ident(binding), Some(init)) = (&local.pat, &mut local.init)
            && self.facts.binding(binding).is_some_and(|id| self.facts.variables[id].hides_borrow)
            && matches!(&*init.expr, Expr::MethodCall(call) if self.facts.method(call) == crate::vocabulary::methods::Method::Unknown)
        {
            let call = &init.expr;
            *init.expr = parse_quote!(&mut *#call);
            self.changes += 1;
            return;
        }
        self.note_option(local);
        self.note_map(local);
        self.note_stateful(local);
        let expected = match &local.pat {
            Pat::Type(typed) => Some(Expected::Type(typed.ty.clone())),
            Pat::TupleStruct(variant) if ends_with(&variant.path, "Some") => {
                Some(Expected::Wrapper)
            }
            Pat::Slice(all) if !all.elems.iter().any(crate::syntax::shapes::is_rest) => {
                Some(Expected::Array(all.elems.len()))
            }
            _ => None,
        };
        if let (Some(expected), Some(init)) = (expected, &local.init) {
            self.expect(tails(&init.expr), &expected);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.improve(expr).is_some() {
            self.changes += 1;
            return;
        }
        self.expect_arguments(expr);
        self.expect_wrapper(expr);
        if let Expr::Return(syn::ExprReturn { expr: Some(value), .. }) = expr {
            self.expect_result(tails(value));
        }
        let outer = self.result.take_if(|_| matches!(expr, Expr::Closure(_)));
        visit_mut::visit_expr_mut(self, expr);
        drops::hand_on_temporary(expr);
        self.result = outer.or(self.result.take());
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.changes;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        self.macro_calls.put_back(call, parsed, self.changes > before);
    }
}
