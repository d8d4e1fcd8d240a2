//! What has become of each name in the body as it was written.

use crate::activity::Facts;
use crate::hir::macros::{MacroCall, value_of};
use crate::hir::shapes::{self, unborrowed};
use crate::hir::visit::{self, Visit};
use crate::hir::{Block, Expr, ExprCall, Macro};
use crate::library::paths::{self, last_name};
use crate::library::{Iterate, MacroKind, Method, Name, spelling};
use std::collections::HashMap;
use syn::{Ident, Path};

/// Each rests on more than those before it. Inlining may copy a name, and then the most counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Treatment {
    AsWritten,
    /// It gives the items of a constant to a loop, which may look them up again by their index.
    Traversed,
    /// It is taken to give the items of an iterator in the order of the standard adaptor.
    Adapted,
    /// Its twin is called.
    Twinned,
    /// It is taken to build a value of so many arguments.
    Constructed(usize),
    /// The macro follows what it does.
    Interpreted,
    /// Other code has taken its place.
    Rewritten,
}

/// A name is known by its spelling and its span, both of which outlast inlining.
#[derive(Default)]
pub struct Sites {
    methods: HashMap<String, Treatment>,
    paths: HashMap<String, Treatment>,
}

pub fn key(name: &Ident) -> String {
    format!("{name} {:?}", name.span())
}

impl Sites {
    pub fn of(body: &Block, facts: &Facts) -> Self {
        let mut survey = Survey { facts, sites: Sites::default(), heads_loop: false };
        survey.visit_block(body);
        survey.sites
    }

    /// One that has become a path, as `f64::sqrt`, names its item.
    pub fn method(&self, name: &Ident) -> Treatment {
        let key = key(name);
        let as_path = || self.paths.get(&key).map(|_| Treatment::AsWritten);
        self.methods.get(&key).copied().or_else(as_path).unwrap_or(Treatment::Rewritten)
    }

    pub fn path(&self, path: &Path) -> Treatment {
        let known = last_name(path).and_then(|name| self.paths.get(&key(name)));
        known.copied().unwrap_or(Treatment::Rewritten)
    }

    fn note(&mut self, method: &Ident, treatment: Treatment) {
        raise(&mut self.methods, method, treatment);
    }

    fn note_path(&mut self, path: &Path, treatment: Treatment) {
        last_name(path).into_iter().for_each(|name| raise(&mut self.paths, name, treatment));
    }
}

fn raise(known: &mut HashMap<String, Treatment>, name: &Ident, treatment: Treatment) {
    let known = known.entry(key(name)).or_insert(treatment);
    *known = treatment.max(*known);
}

struct Survey<'a> {
    facts: &'a Facts,
    sites: Sites,
    /// Inside what a loop with a derivative runs over.
    heads_loop: bool,
}

impl Survey<'_> {
    fn item_path<'e>(&self, expr: &'e Expr) -> Option<&'e Path> {
        let Expr::Path(path) = expr else { return None };
        self.facts.variable(expr).is_none().then_some(&path.path)
    }

    fn call(&mut self, expr: &Expr, call: &ExprCall) -> Option<()> {
        let (facts, path) = (self.facts, self.item_path(&call.func)?);
        let is_varied = call.args.iter().any(|argument| facts.is_varied(argument));
        let treatment = if paths::is_constructor(path) && is_varied {
            Treatment::Constructed(call.args.len())
        } else if facts.is_active(expr) {
            Treatment::Twinned
        } else if call.args.len() == 1 && is_varied && paths::name(path) == Name::stop_gradient {
            Treatment::Interpreted
        } else if call.args.len() == 1 && paths::name(path) == Name::drop {
            let id = facts.variable(&call.args[0])?;
            facts.variables[id].form.is_mutable().then_some(Treatment::Interpreted)?
        } else {
            return None;
        };
        self.sites.note_path(path, treatment);
        Some(())
    }

    /// A function that is passed to a twin has its own twin called.
    fn passed<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) {
        for argument in arguments {
            let named = unborrowed(argument);
            let is_function = |path: &&Path| !last_name(path).is_some_and(spelling::is_capitalised);
            if let Some(path) = self.item_path(named).filter(is_function) {
                self.sites.note_path(path, Treatment::Twinned);
            }
        }
    }

    fn method(&self, expr: &Expr, method: Method) -> Treatment {
        use Iterate::*;
        match method {
            Method::Iterate(Enumerate | Zip | Reverse | Skip | StepBy | Take)
                if self.heads_loop =>
            {
                Treatment::Adapted
            }
            Method::View { .. } | Method::Iterate(_) | Method::Unwrap
                if self.facts.is_active(expr) =>
            {
                Treatment::Interpreted
            }
            _ if self.facts.is_active(expr) => Treatment::Twinned,
            Method::Iterate(Borrow { .. } | Chunks { .. } | Windows) if self.heads_loop => {
                Treatment::Traversed
            }
            _ => Treatment::AsWritten,
        }
    }

    /// Whether a derivative would be lost if the macro did more than its name says.
    fn is_trusted(&self, MacroCall { kind, arguments }: &MacroCall) -> bool {
        let mut values = arguments.iter().map(value_of);
        let could_keep = |value: &Expr| {
            let place = unborrowed(value);
            self.facts.variable(shapes::root(place)).is_some_and(|id| {
                let variable = &self.facts.variables[id];
                let is_writable =
                    variable.declared_mut || variable.deferred || variable.form.is_mutable();
                is_writable && variable.useful
            })
        };
        values.clone().any(|value| self.facts.is_varied(value))
            && (*kind != MacroKind::Report || values.any(could_keep))
    }
}

impl Visit<'_> for Survey<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::ForLoop(repeat) => {
                let outer = self.heads_loop;
                self.heads_loop = self.facts.contains_active(expr);
                self.visit_expr(&repeat.expr);
                self.heads_loop = outer;
                return self.visit_block(&repeat.body);
            }
            Expr::Path(path) => self.sites.note_path(&path.path, Treatment::AsWritten),
            Expr::Call(call) => {
                self.call(expr, call);
                self.passed(call.args.iter().filter(|_| self.facts.is_active(expr)));
            }
            Expr::MethodCall(call) => {
                self.sites.note(&call.method, self.method(expr, self.facts.method(call)));
                self.passed(call.args.iter().filter(|_| self.facts.is_active(expr)));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &Macro) {
        let parsed = call.parsed.as_ref();
        let is_trusted = parsed.is_some_and(|parsed| self.is_trusted(parsed));
        let treatment = if is_trusted { Treatment::Interpreted } else { Treatment::AsWritten };
        self.sites.note_path(&call.written.path, treatment);
        parsed.iter().flat_map(|it| &it.arguments).for_each(|argument| self.visit_expr(argument));
    }
}
