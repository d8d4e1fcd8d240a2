//! New names for variables, so that code can move past their declarations.

use super::Inliner;
use crate::activity::{Facts, Node, VariableId};
use crate::hir::visit::{self, Visit, VisitMut};
use crate::hir::{
    self, Expr, ExprMethodCall, ExprPath, ExprStruct, Macro, Pat, PatTupleStruct, Stmt,
};
use crate::library::paths::unraw;
use crate::library::spelling::is_capitalised;
use crate::syntax::tokens::mentioned_names;
use proc_macro2::Ident;
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::Item;

pub(super) type Names = HashMap<VariableId, Ident>;

/// The names that some code takes from outside.
pub(super) struct FreeNames<'a> {
    facts: &'a Facts,
    /// A variable that is declared from here on is the code's own.
    start: Node,
    pub all: HashSet<String>,
    /// Those that are not known to mean a variable, as in a format string.
    pub unresolved: HashSet<String>,
}

/// The first name of each path.
struct Heads(Vec<Ident>);

impl syn::visit::Visit<'_> for Heads {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.extend(path.segments.first().map(|first| first.ident.clone()));
        syn::visit::visit_path(self, path);
    }
}

impl FreeNames<'_> {
    fn note_paths<'p>(&mut self, walk: impl FnOnce(&mut dyn syn::visit::Visit<'p>)) {
        let mut heads = Heads(Vec::new());
        walk(&mut heads);
        heads.0.iter().for_each(|head| self.note_tokens(head));
    }

    fn note_tokens(&mut self, code: &impl ToTokens) {
        let names = mentioned_names(code.to_token_stream());
        self.all.extend(names.iter().cloned());
        self.unresolved.extend(names);
    }
}

impl<'a> Visit<'a> for FreeNames<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match (expr, self.facts.variable(expr).map(|id| &self.facts.variables[id])) {
            (Expr::Path(_), Some(variable)) if variable.node >= self.start => {}
            (Expr::Path(_), Some(variable)) => drop(self.all.insert(unraw(&variable.ident))),
            (Expr::Path(ExprPath { path, .. }) | Expr::Struct(ExprStruct { path, .. }), _) => {
                self.note_paths(|it| it.visit_path(path));
                visit::visit_expr(self, expr)
            }
            (Expr::Cast(cast), _) => {
                self.note_paths(|it| it.visit_type(&cast.ty));
                self.visit_expr(&cast.expr)
            }
            (Expr::Repeat(repeat), _) => {
                self.note_tokens(&repeat.len);
                self.visit_expr(&repeat.expr)
            }
            (Expr::MethodCall(ExprMethodCall { turbofish: Some(list), .. }), _) => {
                self.note_paths(|it| it.visit_angle_bracketed_generic_arguments(list));
                visit::visit_expr(self, expr)
            }
            (Expr::Closure(closure), _) => {
                self.note_paths(|it| it.visit_return_type(&closure.output));
                visit::visit_expr(self, expr)
            }
            (Expr::Constant(_) | Expr::Verbatim(_), _) => self.note_tokens(expr),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        match pattern {
            Pat::Ident(binding) if is_capitalised(&binding.ident) => {
                self.note_tokens(&binding.ident)
            }
            Pat::Struct(hir::PatStruct { path, .. })
            | Pat::TupleStruct(PatTupleStruct { path, .. }) => {
                self.note_paths(|it| it.visit_path(path))
            }
            Pat::Type(typed) => self.note_paths(|it| it.visit_type(&typed.ty)),
            Pat::Constant(_) | Pat::Macro(_) => self.note_tokens(pattern),
            _ => {}
        }
        visit::visit_pat(self, pattern);
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Item(item) if matches!(**item, Item::Macro(_)) => self.note_tokens(item),
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let Some(parsed) = call.parsed.as_ref() else { return self.note_tokens(call) };
        for argument in &parsed.arguments {
            match argument {
                Expr::Lit(text) => self.note_tokens(&text.lit),
                argument => self.visit_expr(argument),
            }
        }
    }
}

impl Inliner<'_> {
    pub(super) fn free_names<'s>(
        &'s self,
        start: Node,
        walk: impl FnOnce(&mut FreeNames<'s>),
    ) -> FreeNames<'s> {
        let (all, unresolved) = Default::default();
        let mut names = FreeNames { facts: self.facts, start, all, unresolved };
        walk(&mut names);
        names
    }

    /// `None` if one of the variables may be named out of sight, where the names in `hidden` are.
    pub(super) fn new_names(
        &mut self,
        variables: &[VariableId],
        hidden: &HashSet<String>,
    ) -> Option<Names> {
        let rename = |&id: &VariableId| {
            let old = &self.facts.variables[id].ident;
            // A capital may be a constant in a pattern.
            if is_capitalised(old) || hidden.contains(&unraw(old)) {
                return None;
            }
            let mut new = self.fresh("renamed", old.span());
            new.set_span(old.span());
            Some((id, new))
        };
        variables.iter().map(rename).collect()
    }

    pub(super) fn renamer(&mut self, names: Names) -> Renamer<'_> {
        Renamer { facts: self.facts, names }
    }
}

pub(super) struct Renamer<'a> {
    facts: &'a Facts,
    names: Names,
}

impl Renamer<'_> {
    /// Each mention keeps its span, and so its hygiene.
    fn rename(&mut self, variable: Option<VariableId>, ident: &mut Ident) {
        if let Some(name) = variable.and_then(|id| self.names.get(&id)) {
            *ident = Ident::new(&name.to_string(), ident.span());
        }
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match (self.facts.variable(expr), expr) {
            (variable, Expr::Path(path)) => self.rename(variable, &mut path.path.segments[0].ident),
            (_, expr) => visit::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Ident(binding) = pattern {
            self.rename(self.facts.binding(binding), &mut binding.ident);
        }
        visit::visit_pat_mut(self, pattern);
    }
}
