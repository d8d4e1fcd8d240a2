//! Finds the loops whose turns can run in lanes, and puts a call of each one's kernel before it.

use super::Kernels;
use super::evaluate::{self, Evaluated, Obstacle, Surroundings};
use super::plan::Plan;
use super::print::{self, Site};
use crate::activity::{Facts, Node, Variable};
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, Visit, VisitMut};
use crate::hir::{Binding, Block, Expr, ExprMethodCall, Local, Macro, Pat, Stmt};
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::types::{Float, Sequence, Ty};
use quote::ToTokens;
use std::collections::HashSet;

/// Returns whether it has changed `body`, so that `facts` no longer holds.
pub fn rewrite(
    function: &Function,
    body: &mut Block,
    facts: &Facts,
    kernels: &mut Kernels,
) -> bool {
    let mut survey = Survey::default();
    visit::visit_block(&mut survey, body);
    let obstacle = match () {
        () if !survey.has_loops || function.is_definition => return false,
        () if function.traces_nan => Some("`trace_nan` follows one operation at a time"),
        () if survey.items > body.items().count() => {
            Some("an inner block of the function has an item or a macro that may declare one")
        }
        () => None,
    };
    let around =
        Surroundings { hidden: survey.hidden, ..Surroundings::new(function, facts, Some(body)) };
    let mut finder = Finder {
        function,
        around,
        obstacle,
        only_adding_to: None,
        is_in_loop: false,
        kernels,
        has_changed: false,
    };
    finder.visit_block_mut(body);
    finder.has_changed
}

#[derive(Default)]
struct Survey {
    has_loops: bool,
    items: usize,
    hidden: HashSet<Binding>,
}

fn is_loop(expr: &Expr) -> bool {
    let Expr::MethodCall(call) = expr else { return is_statement(expr) };
    is_statement(expr)
        || matches!((call.name, call.args.len()), (Name::sum | Name::collect, 0) | (Name::fold, 2))
}

/// Whether it is a loop that has no value.
pub(super) fn is_statement(expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => call.name == Name::for_each && call.args.len() == 1,
        _ => matches!(expr, Expr::ForLoop(_)),
    }
}

impl Visit<'_> for Survey {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.items += usize::from(matches!(statement, Stmt::Item(_) | Stmt::Macro(_)));
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.has_loops |= is_loop(expr);
        if let Expr::Verbatim(it) = expr {
            self.hidden.extend(&it.mentions);
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.hidden.extend(&call.mentions);
        visit::visit_macro(self, call);
    }
}

struct Finder<'a> {
    function: &'a Function,
    around: Surroundings<'a>,
    /// What keeps all its loops from lanes.
    obstacle: Option<&'static str>,
    /// Inside a loop that has a kernel, where that starts.
    only_adding_to: Option<Node>,
    is_in_loop: bool,
    kernels: &'a mut Kernels,
    has_changed: bool,
}

impl Finder<'_> {
    /// The variables from outside that `expr` changes.
    fn changed(&self, expr: &Expr) -> impl Iterator<Item = &Variable> {
        let (facts, nodes) = (self.around.facts, self.around.facts.nodes(expr));
        facts.captures(expr).map(|id| &facts.variables[id]).filter(move |it| it.is_written(&nodes))
    }

    fn precision(&self, expr: &Expr) -> Option<Float> {
        match (expr, self.around.facts.types.of(expr)) {
            // The types of what it reads and writes will confirm that.
            _ if is_statement(expr) => {
                let floats =
                    self.changed(expr).filter_map(|it| it.ty.element().unwrap_or(&it.ty).float());
                floats.chain([Float::F64]).next()
            }
            (Expr::MethodCall(call), Ty::Sequence(Sequence::Vec, item))
                if call.name == Name::collect =>
            {
                item.float()
            }
            (_, ty) => ty.float(),
        }
    }

    fn site(&mut self, expr: &Expr) -> Result<Site, Obstacle> {
        let span = anchor(expr);
        let obstacle = |reason: &str| Obstacle { span, reason: reason.into() };
        self.obstacle.map_or(Ok(()), |it| Err(obstacle(it)))?;
        let float = self
            .precision(expr)
            .ok_or_else(|| obstacle("it is not seen to give a float or a `Vec` of floats"))?;
        let Evaluated { program, totals } = evaluate::turn(&self.around, expr, float)?;
        self.around.expect_named(self.function, &program).map_err(obstacle)?;
        let plan = Plan::new(program, self.is_in_loop).map_err(obstacle)?;

        let own = names::local("total", span);
        let totals = match is_statement(expr) {
            true => totals.iter().map(|it| (it.variable.to_token_stream(), it.is_count)).collect(),
            false => vec![(own.to_token_stream(), false)],
        };
        let mut site = print::site(self.function, &plan, &totals, self.kernels.items.len(), span);
        if let Expr::MethodCall(sum @ ExprMethodCall { name: Name::sum | Name::fold, .. }) = expr {
            let (start, updates) = (
                sum.args.first().map_or(code!(span => 0.0), ToTokens::to_token_stream),
                site.updates,
            );
            site.updates = code!(span => let mut #own: #float = #start; #updates #own);
        }
        Ok(site)
    }

    fn put(&mut self, Site { item, call, pattern, updates }: Site, expr: &mut Expr) {
        self.kernels.items.push(item);
        // If this loop is short, one inside it that adds to the same sums may be long.
        let start = Some(self.around.facts.nodes(expr).start);
        if let Expr::ForLoop(repeat) = expr {
            let outer = (self.only_adding_to, self.around.repeats);
            (self.only_adding_to, self.around.repeats) = (start, start);
            let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
            self.visit_block_mut(&mut repeat.body);
            self.is_in_loop = was_in_loop;
            (self.only_adding_to, self.around.repeats) = outer;
        }
        let span = anchor(expr);
        let choice = code!(span, rt => match #call { #rt::Some(#pattern) => { #updates } #rt::None => #expr });
        let choice = if let Expr::ForLoop(_) = expr { choice } else { code!(span => (#choice)) };
        if let Ok(choice) = syn::parse2(choice) {
            (*expr, self.has_changed) = (choice, true);
        }
    }
}

impl VisitMut for Finder<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (facts, outer) = (self.around.facts, (self.around.closure, self.around.repeats));
        if !facts.contains_active(expr) {
            return;
        }
        let adds_to = |start| {
            is_statement(expr)
                && self.changed(expr).any(|it| it.node < start && it.ty.float().is_some())
        };
        if is_loop(expr) && self.only_adding_to.is_none_or(adds_to) {
            match self.site(expr) {
                Ok(site) => return self.put(site, expr),
                Err(obstacle) if self.function.explains && self.only_adding_to.is_none() => {
                    self.kernels.items.push(obstacle.warning("a loop"))
                }
                Err(_) => {}
            }
        }
        let start = Some(facts.nodes(expr).start);
        match expr {
            Expr::Closure(_) => {
                (self.around.closure, self.around.repeats) = (outer.0.or(start), start)
            }
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => self.around.repeats = start,
            _ => {}
        }
        let was_in_loop = self.is_in_loop;
        self.is_in_loop |= matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        visit::visit_expr_mut(self, expr);
        self.is_in_loop = was_in_loop;
        (self.around.closure, self.around.repeats) = outer;
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Local(Local { pat: Pat::Ident(name), init: Some(init), .. }) = &*statement
            && let (Some(binding), None, None) = (name.binding, name.mutability, name.by_ref)
            && (matches!(*init.expr, Expr::Closure(_))
                || matches!(self.around.facts.types.of(&init.expr), Ty::Iterator(_)))
        {
            self.around.lazy.insert(binding, (*init.expr).clone());
        }
        visit::visit_stmt_mut(self, statement);
    }

    // A macro may print its arguments as they were written.
    fn visit_macro_mut(&mut self, _: &mut Macro) {}
}
