//! Brings a pattern's alternatives to the top of a `match` arm, where each can find its variables
//! in a place of its own.

use super::visit::{self, VisitMut};
use super::{Expr, Local, Pat, PatIdent};
use crate::library::spelling::is_capitalised;
use syn::parse_quote;

/// More are left where they are, to be refused if they bind varied data.
const MOST_ALTERNATIVES: usize = 64;

pub fn raise_in_expression(expr: &mut Expr) {
    match expr {
        Expr::Match(choice) => {
            for arm in &mut choice.arms {
                arm.pat = raised(&arm.pat).unwrap_or_else(|| arm.pat.clone());
            }
        }
        Expr::If(branch)
            if let Expr::Let(test) = &*branch.cond
                && let Some(pattern) = raised(&test.pat) =>
        {
            let (value, then) = (&test.expr, &branch.then_branch);
            let otherwise = branch.else_branch.iter();
            *expr = parse_quote!(match #value { #pattern => #then, _ => { #(#otherwise)* } });
        }
        Expr::While(repeat)
            if let Expr::Let(test) = &*repeat.cond
                && let Some(pattern) = raised(&test.pat) =>
        {
            let (value, label, body) = (&test.expr, &repeat.label, &repeat.body);
            *expr = parse_quote!(#label loop { match #value { #pattern => #body, _ => break } });
        }
        _ => {}
    }
}

/// `let A(x) | B(x) = e else { .. };` is `let (x,) = match e { A(x) | B(x) => (x,), _ => { .. } };`.
pub fn raise_in_declaration(local: &mut Local) {
    let (Some(pattern), Some(init)) = (raised(&local.pat), &mut local.init) else { return };
    let Pat::Or(alternatives) = &pattern else { return };
    if matches!(local.pat, Pat::Type(_)) {
        return;
    }
    let bound = variables(&alternatives[0]);
    let names: Vec<_> = bound.iter().map(|binding| &binding.ident).collect();
    let mutable =
        bound.iter().map(|binding| binding.mutability.filter(|_| binding.by_ref.is_none()));
    let (value, otherwise) = (&init.expr, init.diverge.take().into_iter());
    *init.expr = parse_quote!(match (#value) { #pattern => (#(#names,)*), #(_ => #otherwise)* });
    local.pat = parse_quote!((#(#mutable #names,)*));
}

/// `None` unless it has alternatives that bind something.
fn raised(pattern: &Pat) -> Option<Pat> {
    let (mut open, mut cases) = (vec![pattern.clone()], Vec::new());
    while let Some(pattern) = open.pop() {
        let pick = |at: usize| {
            let (mut picker, mut pattern) = (Picker { at, count: 0 }, pattern.clone());
            picker.visit_pat_mut(&mut pattern);
            (pattern, picker.count)
        };
        match pick(0).1 {
            0 => cases.push(pattern),
            count => open.extend((0..count).rev().map(|at| pick(at).0)),
        }
        (open.len() + cases.len() <= MOST_ALTERNATIVES).then_some(())?;
    }
    (cases.len() > 1).then_some(Pat::Or(cases))
}

/// A name alone may also be a variant or a constant.
fn variables(pattern: &Pat) -> Vec<&PatIdent> {
    pattern.bindings().into_iter().filter(|binding| !is_capitalised(&binding.ident)).collect()
}

/// Replaces the first alternatives that bind something by one of them, and counts them.
struct Picker {
    at: usize,
    count: usize,
}

impl VisitMut for Picker {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match &*pattern {
            _ if self.count > 0 => {}
            Pat::Or(alternatives) if !variables(pattern).is_empty() => {
                self.count = alternatives.len();
                *pattern = alternatives[self.at].clone();
            }
            _ => visit::visit_pat_mut(self, pattern),
        }
    }
}
