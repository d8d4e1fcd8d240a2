//! How a variable that holds a closure or an iterator is used.

use super::renaming::FreeNames;
use crate::activity::{Facts, VariableId};
use crate::hir::visit::{self, Visit};
use crate::hir::{Expr, Local, LocalInit, Macro, Pat, Stmt};
use crate::library::paths::unraw;
use crate::library::{Fact, Name};
use crate::syntax::tokens::mentioned_names;
use syn::{Ident, Item, UseTree};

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
    pub fn find(facts: &Facts, variable: VariableId, scope: &[Stmt]) -> Self {
        let uses = Uses {
            all: Vec::new(),
            active: false,
            obscured: false,
            in_closure: false,
            in_move_closure: false,
            declared: Vec::new(),
            items: Vec::new(),
        };
        let mut finder = Finder { facts, variable, uses, closures: Vec::new() };
        for statement in scope {
            match statement {
                // The other items of this block are in scope at the `let` already.
                Stmt::Item(item) if !matches!(**item, Item::Macro(_)) => {}
                // An iterator that has been advanced may be the block's value.
                Stmt::Expr(last, None)
                    if facts.variables[variable].declared_mut && finder.is_it(last) =>
                {
                    finder.note(Use::Advance, facts.is_active(last));
                }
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
            None => free.unresolved.iter().any(|name| {
                !matches!(
                    Name::spelled(name),
                    Name::f32 | Name::f64 | Name::Some | Name::None | Name::Ok | Name::Err
                )
            }),
        })
    }
}

struct Finder<'a> {
    facts: &'a Facts,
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
        match expr {
            Expr::Reference(borrow) if self.is_it(&borrow.expr) => self.note(Use::Lent, active),
            _ if self.is_it(expr) => self.note(Use::Argument, active),
            _ => self.visit_expr(expr),
        }
    }

    /// `expr` is the receiver of a method or the head of a `for`, and `whole` is all of that chain.
    fn receiver(&mut self, expr: &'a Expr, used: Use, whole: &Expr) {
        let active = self.facts.contains_active(whole);
        match expr {
            Expr::Reference(borrow) if self.is_it(&borrow.expr) => self.note(used, active),
            _ if self.is_it(expr) => {
                self.note(used, active);
            }
            Expr::MethodCall(call) => {
                let used = match call.name {
                    Name::clone => Use::Copy,
                    Name::peek | Name::next_if if self.is_it(&call.receiver) => Use::Peek,
                    Name::remainder if self.is_it(&call.receiver) => Use::Remainder,
                    _ if call.name.is(Fact::LooksAhead) => Use::Other,
                    _ => used,
                };
                self.receiver(&call.receiver, used, whole);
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
            Expr::MethodCall(_) => self.receiver(expr, Use::Advance, expr),
            Expr::ForLoop(repeat) => {
                self.receiver(&repeat.expr, Use::Advance, &repeat.expr);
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

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Local(Local {
                pat: name @ Pat::Ident(_),
                init: Some(LocalInit { expr, diverge: None }),
                ..
            }) => {
                self.argument(expr, self.facts.is_active(expr));
                self.visit_pat(name);
            }
            Stmt::Item(item) => self.item(item),
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_pat(&mut self, pattern: &'a Pat) {
        self.uses
            .declared
            .extend(pattern.bindings().into_iter().filter_map(|it| self.facts.binding(it)));
    }

    fn visit_macro(&mut self, call: &'a Macro) {
        self.uses.obscured |= self.facts.mentioned(call).any(|id| id == self.variable);
        visit::visit_macro(self, call);
    }
}

impl Finder<'_> {
    fn item(&mut self, item: &Item) {
        let name = match item {
            Item::Use(import) => return self.import(&import.tree),
            Item::Impl(_) => return,
            Item::Macro(definition) => {
                let name = unraw(&self.facts.variables[self.variable].ident);
                self.uses.obscured |=
                    mentioned_names(definition.mac.tokens.clone()).contains(&name);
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

    fn import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Name(name) if name.ident != "self" => {
                self.uses.items.push(Some(name.ident.clone()))
            }
            UseTree::Rename(rename) => self.uses.items.push(Some(rename.rename.clone())),
            UseTree::Name(_) | UseTree::Glob(_) => self.uses.items.push(None),
            UseTree::Path(path) => self.import(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree)),
        }
    }
}
