//! Runs many turns of a sum at once, in vector registers, and reverses them at once too.
//!
//! `turn` makes a typed program of one turn, `plan` decides how that runs in lanes, and `print`
//! writes it as a *kernel*. The loop stays, for whenever the kernel gives up.

mod plan;
mod print;
mod program;
mod shape;
mod spread;
mod turn;

use crate::activity::Facts;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, Visit, VisitMut};
use crate::hir::{Binding, Block, Expr, Macro, Stmt};
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::scope::Scope;
use crate::syntax::types::generic_names;
use plan::Plan;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use std::collections::HashSet;
use turn::{Evaluated, Obstacle, Surroundings};

#[derive(Default)]
pub struct Kernels {
    /// Items for the outermost block of each twin.
    pub items: Vec<TokenStream>,
    /// Whether a loop was rewritten, so that `facts` no longer holds.
    pub has_changed: bool,
}

pub fn rewrite(function: &Function, body: &mut Block, facts: &Facts) -> Kernels {
    let mut survey = Survey::default();
    visit::visit_block(&mut survey, body);
    let items =
        body.stmts.iter().filter_map(|it| if let Stmt::Item(it) = it { Some(&**it) } else { None });
    let obstacle = match () {
        () if !survey.has_loops || function.is_definition => return Kernels::default(),
        () if function.traces_nan => Some("`trace_nan` follows one operation at a time"),
        () if survey.items > items.clone().count() => {
            Some("an inner block of the function has an item or a macro that may declare one")
        }
        () => None,
    };
    let generics = function.generics_in_scope();
    let generics = generic_names(&generics)
        .into_iter()
        .cloned()
        .chain([syn::Ident::from(<syn::Token![Self]>::default())]);
    let scope = Scope::around(function).inside(items);
    let around = Surroundings {
        facts,
        scope,
        generics: generics.collect(),
        hidden: survey.hidden,
        closures: None,
    };
    let mut finder = Finder { function, around, obstacle, kernels: Kernels::default() };
    finder.visit_block_mut(body);
    finder.kernels
}

#[derive(Default)]
struct Survey {
    has_loops: bool,
    items: usize,
    hidden: HashSet<Binding>,
}

fn may_sum(expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => {
            matches!((call.name, call.args.len()), (Name::sum, 0) | (Name::fold, 2))
        }
        _ => matches!(expr, Expr::ForLoop(_)),
    }
}

impl Visit<'_> for Survey {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.items += usize::from(matches!(statement, Stmt::Item(_) | Stmt::Macro(_)));
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.has_loops |= may_sum(expr);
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
    kernels: Kernels,
}

impl Finder<'_> {
    fn in_lanes(&mut self, expr: &Expr) -> Result<Expr, Obstacle> {
        let (span, facts) = (anchor(expr), self.around.facts);
        let obstacle = |reason: &str| Obstacle { span, reason: reason.into() };
        self.obstacle.map_or(Ok(()), |it| Err(obstacle(it)))?;
        let nodes = facts.nodes(expr);
        let changed =
            facts.captures(expr).map(|id| &facts.variables[id]).filter(|it| it.is_written(&nodes));
        let float = match expr {
            Expr::ForLoop(_) => changed.filter_map(|it| it.ty.float()).next(),
            _ => facts.types.of(expr).float(),
        };
        let float =
            float.ok_or_else(|| obstacle("it is not seen to add to an `f32` or an `f64`"))?;
        let Evaluated { program, totals } = turn::evaluate(&self.around, expr, float)?;
        let plan = Plan::new(program).map_err(obstacle)?;

        let own = names::local("total", span);
        let totals = match expr {
            Expr::ForLoop(_) => totals.iter().map(ToTokens::to_token_stream).collect(),
            _ => vec![own.to_token_stream()],
        };
        let print::Site { item, call, pattern, updates } =
            print::site(self.function, &plan, &totals, self.kernels.items.len(), span);
        let found = match expr {
            Expr::MethodCall(sum) => {
                let start = sum.args.first().map_or(code!(span => 0.0), ToTokens::to_token_stream);
                code!(span => { let mut #own: #float = #start; #updates #own })
            }
            _ => code!(span => { #updates }),
        };
        let choice =
            code!(span, rt => match #call { #rt::Some(#pattern) => #found, #rt::None => #expr });
        let choice = if let Expr::ForLoop(_) = expr { choice } else { code!(span => (#choice)) };
        let choice = syn::parse2(choice).map_err(|_| obstacle("lanes do not support this"))?;
        self.kernels.items.push(item);
        self.kernels.has_changed = true;
        Ok(choice)
    }

    /// Stable Rust has no other warning that a macro can raise.
    fn explain(&mut self, expr: &Expr, Obstacle { span, reason }: Obstacle) {
        let what = if let Expr::ForLoop(_) = expr { "loop" } else { "sum" };
        let note = format!("this keeps a {what} from running in lanes: {reason}");
        let name = syn::Ident::new("explain", span);
        self.kernels.items.push(quote_spanned!(span=> #[warn(deprecated)] const _: () = {
            #[deprecated(note = #note)] struct #name;
            let _ = #name;
        };));
    }
}

impl VisitMut for Finder<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (facts, outer) = (self.around.facts, self.around.closures);
        if !facts.contains_active(expr) {
            return;
        }
        if may_sum(expr) {
            match self.in_lanes(expr) {
                Ok(choice) => return *expr = choice,
                Err(obstacle) if self.function.explains => self.explain(expr, obstacle),
                Err(_) => {}
            }
        }
        if let Expr::Closure(_) = expr {
            let start = facts.nodes(expr).start;
            self.around.closures = Some((start, outer.map_or(start, |it| it.1)));
        }
        visit::visit_expr_mut(self, expr);
        self.around.closures = outer;
    }

    // A macro may print its arguments as they were written.
    fn visit_macro_mut(&mut self, _: &mut Macro) {}
}
