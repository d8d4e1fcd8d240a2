//! Numbers the expressions, and finds the variable of each name and the target of each jump.

use super::visit::{self, VisitMut};
use super::*;
use crate::library::paths::unraw;
use crate::syntax::tokens::mentioned_names;
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Label, Lifetime};

pub fn resolve(body: &mut Body) {
    let mut resolver = Resolver::default();
    body.parameters.iter_mut().for_each(|parameter| resolver.declare(parameter));
    resolver.visit_block_mut(&mut body.block);
    body.bindings = resolver.bindings;
}

#[derive(Default)]
struct Resolver {
    expressions: usize,
    bindings: usize,
    /// What each name has meant, the innermost last.
    names: HashMap<String, Vec<Binding>>,
    declared: Vec<String>,
    /// Where in those the pattern at hand starts.
    pattern: usize,
    /// The variables that each `macro_rules!` of the body mentions.
    macros: HashMap<String, Vec<Binding>>,
    targets: Vec<(Id, Target)>,
}

/// Something that a jump can leave.
enum Target {
    Loop(Option<Lifetime>),
    Block(Lifetime),
    Closure,
}

impl Resolver {
    fn add(&mut self, name: String) -> Binding {
        let binding = Binding(self.bindings);
        self.bindings += 1;
        self.names.entry(name.clone()).or_default().push(binding);
        self.declared.push(name);
        binding
    }

    fn declare(&mut self, pattern: &mut Pat) {
        self.pattern = self.declared.len();
        self.visit_pat_mut(pattern);
    }

    fn find(&self, name: &str) -> Option<Binding> {
        self.names.get(name)?.last().copied()
    }

    /// The variables that `tokens` name, directly or through a macro of the body.
    fn mentions(&self, tokens: TokenStream) -> Vec<Binding> {
        let names = mentioned_names(tokens);
        let hidden = names.iter().filter_map(|name| self.macros.get(name)).flatten().copied();
        names.iter().filter_map(|name| self.find(name)).chain(hidden).collect()
    }

    fn scoped(&mut self, target: Option<(Id, Target)>, walk: impl FnOnce(&mut Self)) {
        let (declared, targets) = (self.declared.len(), self.targets.len());
        self.targets.extend(target);
        walk(self);
        self.targets.truncate(targets);
        for name in self.declared.split_off(declared) {
            self.names.get_mut(&name).and_then(Vec::pop);
        }
    }

    fn target(&self, is_it: impl Fn(&Target) -> bool) -> Option<Id> {
        self.targets.iter().rfind(|(_, target)| is_it(target)).map(|&(id, _)| id)
    }

    fn labelled(&self, label: &Option<Lifetime>) -> Option<Id> {
        self.target(|target| match target {
            Target::Loop(own) => label.is_none() || own == label,
            Target::Block(own) => label.as_ref() == Some(own),
            Target::Closure => false,
        })
    }
}

impl VisitMut for Resolver {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Ident(PatIdent { ident, binding, .. }) = pattern {
            // The alternatives of `A(x) | B(x)` bind one variable.
            let name = unraw(ident);
            let known = self.find(&name).filter(|_| self.declared[self.pattern..].contains(&name));
            *binding = Some(known.unwrap_or_else(|| self.add(name)));
        }
        visit::visit_pat_mut(self, pattern);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(None, |this| visit::visit_block_mut(this, block));
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Local(Local { pat, init, .. }) => {
                if let Some(LocalInit { expr, diverge }) = init {
                    [expr].into_iter().chain(diverge).for_each(|it| self.visit_expr_mut(it));
                }
                self.declare(pat);
            }
            Stmt::Macro(StmtMacro { mac, shadows, .. }) => {
                self.visit_macro_mut(mac);
                let shadow = |name: String| Some((self.find(&name)?, self.add(name)));
                *shadows = mentioned_names(mac.written.tokens.clone())
                    .into_iter()
                    .filter_map(shadow)
                    .collect();
            }
            Stmt::Item(item) => {
                if let syn::Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) = &**item {
                    self.macros.insert(name.to_string(), self.mentions(mac.tokens.clone()));
                }
            }
            Stmt::Expr(expr, _) => self.visit_expr_mut(expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let own = call.written.path.get_ident().and_then(|name| self.macros.get(&name.to_string()));
        call.parsed.take_if(|_| own.is_some());
        call.mentions = own.cloned().unwrap_or_default();
        let Some(parsed) = &mut call.parsed else {
            return drop(call.mentions.splice(..0, self.mentions(call.written.tokens.clone())));
        };
        for argument in &mut parsed.arguments {
            if let Expr::Lit(text) = argument {
                call.mentions.extend(self.mentions(text.lit.to_token_stream()));
            }
            self.visit_expr_mut(macros::value_in(argument));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let id = Id(Some(self.expressions));
        expr.head_mut().id = id;
        self.expressions += 1;
        let repeats =
            |label: &Option<Label>| Some((id, Target::Loop(label.clone().map(|it| it.name))));
        match expr {
            Expr::Path(path) => {
                let name = path.path.get_ident().filter(|_| path.qself.is_none());
                path.variable = name.and_then(|name| self.find(&unraw(name)));
            }
            Expr::Verbatim(other) => other.mentions = self.mentions(other.tokens.clone()),
            Expr::Block(ExprBlock { label: Some(label), block, .. }) => {
                self.scoped(Some((id, Target::Block(label.name.clone()))), |this| {
                    this.visit_block_mut(block)
                });
            }
            Expr::Closure(closure) => self.scoped(Some((id, Target::Closure)), |this| {
                closure.inputs.iter_mut().for_each(|input| this.declare(input));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::If(branch) => {
                self.scoped(None, |this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|otherwise| self.visit_expr_mut(otherwise));
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.declare(&mut test.pat);
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                for Arm { pat, guard, body, .. } in &mut choice.arms {
                    self.scoped(None, |this| {
                        this.declare(pat);
                        guard.iter_mut().chain([body]).for_each(|it| this.visit_expr_mut(it));
                    });
                }
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                self.scoped(repeats(&repeat.label), |this| {
                    this.declare(&mut repeat.pat);
                    this.visit_block_mut(&mut repeat.body);
                });
            }
            Expr::Loop(ExprLoop { label, .. }) | Expr::While(ExprWhile { label, .. }) => {
                self.scoped(repeats(label), |this| visit::visit_expr_mut(this, expr));
            }
            Expr::Break(ExprBreak { label, target, .. })
            | Expr::Continue(ExprContinue { label, target, .. }) => {
                *target = self.labelled(label);
                visit::visit_expr_mut(self, expr);
            }
            Expr::Return(ExprReturn { target, .. }) | Expr::Try(ExprTry { target, .. }) => {
                *target = self.target(|it| matches!(it, Target::Closure));
                visit::visit_expr_mut(self, expr);
            }
            _ => visit::visit_expr_mut(self, expr),
        }
    }
}
