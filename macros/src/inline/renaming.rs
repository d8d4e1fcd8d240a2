//! New names for variables, so that code can move past their declarations.

use super::Inliner;
use crate::analysis::{Facts, Node, VariableId};
use crate::syntax::macros::{MacroCalls, mentioned_names, unraw};
use crate::syntax::shapes::is_capitalised;
use proc_macro2::Ident;
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FieldPat, FieldValue, Item, Macro, PatIdent};

pub(super) type Names = HashMap<VariableId, Ident>;

/// The names that some code takes from outside.
pub(super) struct FreeNames<'a> {
    facts: &'a Facts,
    macro_calls: &'a MacroCalls,
    /// A variable that is declared from here on is the code's own.
    start: Node,
    pub all: HashSet<String>,
    /// Those that are not known to mean a variable, as in a format string.
    pub unresolved: HashSet<String>,
}

impl FreeNames<'_> {
    fn note_tokens(&mut self, code: &impl ToTokens) {
        let mut names = Vec::new();
        mentioned_names(code.to_token_stream(), &mut names);
        self.all.extend(names.iter().cloned());
        self.unresolved.extend(names);
    }
}

impl<'a> Visit<'a> for FreeNames<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match (expr, self.facts.variable(expr).map(|id| &self.facts.variables[id])) {
            (Expr::Path(_), Some(variable)) if variable.node >= self.start => {}
            (Expr::Path(_), Some(variable)) => drop(self.all.insert(unraw(&variable.ident))),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_path(&mut self, path: &'a syn::Path) {
        path.segments.iter().take(1).for_each(|first| self.note_tokens(&first.ident));
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, binding: &'a PatIdent) {
        if is_capitalised(&binding.ident) {
            self.note_tokens(&binding.ident);
        }
        visit::visit_pat_ident(self, binding);
    }

    fn visit_item(&mut self, item: &'a Item) {
        if let Item::Macro(definition) = item {
            self.note_tokens(definition);
        }
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let Some(parsed) = self.macro_calls.get(call) else { return self.note_tokens(call) };
        for argument in &parsed.arguments {
            match argument {
                Expr::Lit(text) => self.note_tokens(text),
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
        let mut names =
            FreeNames { facts: self.facts, macro_calls: self.macro_calls, start, all, unresolved };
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
        Renamer { facts: self.facts, macro_calls: self.macro_calls, names, renamed: 0 }
    }
}

/// It moves no syntax, so that the facts still apply afterwards.
pub(super) struct Renamer<'a> {
    facts: &'a Facts,
    macro_calls: &'a mut MacroCalls,
    names: Names,
    renamed: usize,
}

impl Renamer<'_> {
    /// Each mention keeps its span, and so its hygiene.
    fn rename(&mut self, variable: Option<VariableId>, ident: &mut Ident) {
        if let Some(name) = variable.and_then(|id| self.names.get(&id)) {
            *ident = Ident::new(&name.to_string(), ident.span());
            self.renamed += 1;
        }
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match (self.facts.variable(expr), expr) {
            (variable, Expr::Path(path)) => self.rename(variable, &mut path.path.segments[0].ident),
            (_, expr) => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.rename(self.facts.binding(binding), &mut binding.ident);
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_field_value_mut(&mut self, field: &mut FieldValue) {
        let before = self.renamed;
        self.visit_expr_mut(&mut field.expr);
        if self.renamed > before {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut FieldPat) {
        let before = self.renamed;
        self.visit_pat_mut(&mut field.pat);
        if self.renamed > before {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Some(mut parsed) = self.macro_calls.remove(call) else { return };
        let before = self.renamed;
        parsed.arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if self.renamed > before {
            call.tokens = parsed.tokens();
        }
        self.macro_calls.insert(call, parsed);
    }
}
