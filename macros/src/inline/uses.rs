//! How a variable that holds a closure or an iterator is used.

use super::recognition::Evidence;
use super::renaming::FreeNames;
use crate::analysis::{Facts, VariableId};
use crate::syntax::macros::{MacroCalls, mentioned_names};
use crate::syntax::shapes::unparenthesised;
use crate::vocabulary::methods::is_among;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Item, Local, Macro, Pat, PatIdent, Stmt, UseTree};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Call,
    /// By value, as an argument or under another name.
    Argument,
    /// As that, but by reference.
    Lent,
    /// In the head of a `for`, or by a method that takes items from the front.
    Advance,
    Peek,
    Remainder,
    Copy,
    Other,
}

pub(super) struct Uses {
    pub all: Vec<Use>,
    pub evidence: Evidence,
    pub active: bool,
    /// A macro names it out of sight.
    pub obscured: bool,
    pub in_closure: bool,
    pub in_move_closure: bool,
    /// The variables that are declared in its scope.
    pub declared: Vec<VariableId>,
    /// The names that items of inner blocks define. `None` stands for those of a glob.
    items: Vec<Option<Ident>>,
}

impl Uses {
    pub fn find(
        facts: &Facts,
        macro_calls: &MacroCalls,
        variable: VariableId,
        scope: &[Stmt],
    ) -> Self {
        let uses = Uses {
            all: Vec::new(),
            evidence: Evidence::None,
            active: false,
            obscured: false,
            in_closure: false,
            in_move_closure: false,
            declared: Vec::new(),
            items: Vec::new(),
        };
        let mut finder = Finder { facts, macro_calls, variable, uses, closures: Vec::new() };
        for statement in scope {
            match statement {
                // The other items of this block are in scope at the `let` already.
                Stmt::Item(item) if !matches!(item, Item::Macro(_)) => {}
                statement => finder.visit_stmt(statement),
            }
        }
        finder.uses
    }

    pub fn are(&self, test: impl Fn(Use) -> bool) -> bool {
        self.all.iter().copied().all(test)
    }

    /// A glob is taken to hide no variable, and nothing of the prelude.
    pub fn items_hide(&self, free: &FreeNames) -> bool {
        self.items.iter().any(|item| match item {
            Some(name) => free.all.contains(&name.to_string()),
            None => free
                .unresolved
                .iter()
                .any(|name| !["f32", "f64", "Some", "None", "Ok", "Err"].contains(&name.as_str())),
        })
    }
}

struct Finder<'a> {
    facts: &'a Facts,
    macro_calls: &'a MacroCalls,
    variable: VariableId,
    uses: Uses,
    /// For each closure around the code at hand, whether it is a `move` one.
    closures: Vec<bool>,
}

impl<'a> Finder<'a> {
    fn is_it(&self, expr: &Expr) -> bool {
        self.facts.variable(expr) == Some(self.variable)
    }

    fn note(&mut self, used: Use, active: bool) {
        self.uses.all.push(used);
        self.uses.active |= active;
        self.uses.in_closure |= !self.closures.is_empty();
        self.uses.in_move_closure |= self.closures.contains(&true);
    }

    fn argument(&mut self, expr: &'a Expr, active: bool) {
        match unparenthesised(expr) {
            Expr::Reference(borrow) if self.is_it(&borrow.expr) => self.note(Use::Lent, active),
            _ if self.is_it(expr) => self.note(Use::Argument, active),
            _ => self.visit_expr(expr),
        }
    }

    /// `expr` is the receiver of a method or the head of a `for`, and `whole` is all of that chain.
    fn receiver(&mut self, expr: &'a Expr, used: Use, evidence: Evidence, whole: &Expr) {
        const FROM_THE_BACK: &str = "rev next_back nth_back rfold rfind rposition len size_hint \
            cycle as_slice remainder peek_mut next_if_eq";
        let active = self.facts.contains_active(whole);
        match unparenthesised(expr) {
            Expr::Reference(borrow) if self.is_it(&borrow.expr) => self.note(used, active),
            _ if self.is_it(expr) => {
                self.uses.evidence = self.uses.evidence.max(evidence);
                self.note(used, active);
            }
            Expr::MethodCall(call) => {
                let used = match call.method.to_string().as_str() {
                    "clone" => Use::Copy,
                    "peek" | "next_if" if self.is_it(&call.receiver) => Use::Peek,
                    "remainder" if self.is_it(&call.receiver) => Use::Remainder,
                    _ if is_among(&call.method, FROM_THE_BACK) => Use::Other,
                    _ => used,
                };
                self.receiver(&call.receiver, used, evidence.of_receiver(call), whole);
                call.args.iter().for_each(|argument| self.argument(argument, active));
            }
            _ => self.visit_expr(expr),
        }
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Path(_) if self.is_it(expr) => self.note(Use::Other, false),
            Expr::Call(call) => {
                let active = self.facts.is_active(expr);
                match self.is_it(&call.func) {
                    true => self.note(Use::Call, active),
                    false => self.visit_expr(&call.func),
                }
                call.args.iter().for_each(|argument| self.argument(argument, active));
            }
            Expr::MethodCall(_) => self.receiver(expr, Use::Advance, Evidence::None, expr),
            Expr::ForLoop(repeat) => {
                self.receiver(&repeat.expr, Use::Advance, Evidence::Sequence, &repeat.expr);
                self.visit_pat(&repeat.pat);
                self.visit_block(&repeat.body);
            }
            Expr::Closure(closure) => {
                self.closures.push(closure.capture.is_some());
                visit::visit_expr(self, expr);
                self.closures.pop();
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_local(&mut self, local: &'a Local) {
        match (&local.pat, &local.init) {
            (Pat::Ident(binding), Some(init)) if init.diverge.is_none() => {
                self.argument(&init.expr, self.facts.is_active(&init.expr));
                self.visit_pat_ident(binding);
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_pat_ident(&mut self, binding: &'a PatIdent) {
        self.uses.declared.extend(self.facts.binding(binding));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        let mut names = Vec::new();
        match self.macro_calls.get(call) {
            None => mentioned_names(call.tokens.clone(), &mut names),
            Some(parsed) => parsed.arguments.iter().for_each(|argument| match argument {
                Expr::Lit(text) => mentioned_names(text.to_token_stream(), &mut names),
                argument => self.visit_expr(argument),
            }),
        }
        let ident = &self.facts.variables[self.variable].ident;
        self.uses.obscured |= names.iter().any(|name| ident == name);
    }

    fn visit_item(&mut self, item: &'a Item) {
        let name = match item {
            Item::Use(import) => return self.visit_use_tree(&import.tree),
            Item::Impl(_) => return,
            Item::Macro(definition) => {
                self.visit_macro(&definition.mac);
                definition.ident.as_ref()
            }
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Type(syn::ItemType { ident, .. }) => Some(ident),
            Item::Fn(function) => Some(&function.sig.ident),
            _ => None,
        };
        self.uses.items.push(name.cloned());
    }

    fn visit_use_tree(&mut self, tree: &'a UseTree) {
        match tree {
            UseTree::Name(name) if name.ident != "self" => {
                self.uses.items.push(Some(name.ident.clone()));
            }
            UseTree::Rename(rename) => self.uses.items.push(Some(rename.rename.clone())),
            UseTree::Name(_) | UseTree::Glob(_) => self.uses.items.push(None),
            _ => visit::visit_use_tree(self, tree),
        }
    }
}
