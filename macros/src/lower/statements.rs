//! Blocks, `let` and assignment.

use super::bindings::Binding;
use super::{Lowering, Value};
use crate::hir::shapes::anchor;
use crate::hir::{self, Block, Expr, ExprAssign, Local, Pat};
use crate::ir::*;
use crate::library::{Name, paths};
use crate::names::code;
use quote::{ToTokens, quote};
use syn::Item;

impl Lowering<'_> {
    /// The function's block, with its items apart. Macros stay, since their place gives them
    /// meaning.
    pub(super) fn outermost_block(&mut self, block: &Block) -> (Vec<Stmt>, Value) {
        let is_item = |statement: &&hir::Stmt| matches!(statement, hir::Stmt::Item(_));
        let statements = &block.stmts;
        let has_macros = statements.iter().any(|statement| {
            matches!(statement, hir::Stmt::Macro(_))
                || matches!(statement, hir::Stmt::Item(it) if matches!(**it, Item::Macro(_)))
        });
        if has_macros {
            return (Vec::new(), self.block(block));
        }
        let (items, rest): (Vec<&hir::Stmt>, Vec<&hir::Stmt>) =
            statements.iter().partition(is_item);
        (self.statements(&items).0, self.braced(&rest))
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        let may_declare = |it: &hir::Stmt| matches!(it, hir::Stmt::Item(_) | hir::Stmt::Macro(_));
        let items = usize::from(block.stmts.iter().any(may_declare));
        self.hidden_items += items;
        let value = self.braced(&block.stmts.iter().collect::<Vec<_>>());
        self.hidden_items -= items;
        value
    }

    fn braced(&mut self, statements: &[&hir::Stmt]) -> Value {
        let (statements, Value { code, source }) = self.statements(statements);
        Value { code: Code::block(statements, code), source }
    }

    fn statements(&mut self, statements: &[&hir::Stmt]) -> (Vec<Stmt>, Value) {
        let (mut block, mut last) = (Vec::new(), Value::constant(Code::default()));
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                hir::Stmt::Local(local) => block.extend(self.declaration(local)),
                // A user's macro may expand to statements, and so must not become a block's value.
                hir::Stmt::Expr(expr @ Expr::Macro(call), end @ Some(_))
                    if self.facts.needs_lowering(expr) && self.facts.guards(expr).is_empty() =>
                {
                    let code = self.macro_call(expr, &call.mac, *end).code;
                    let check = self.facts.leak(expr).map(|leak| self.leak(expr, leak));
                    block.extend(statements![Stmt::Expr(code), check]);
                }
                hir::Stmt::Expr(expr, semicolon) if self.facts.needs_lowering(expr) => {
                    let value = self.expr(expr);
                    match semicolon.is_none() && position + 1 == statements.len() {
                        true => last = value,
                        false => block.push(Stmt::Expr(value.code)),
                    }
                }
                hir::Stmt::Item(item) if let Item::Static(item) = &**item => {
                    let name = &item.ident;
                    if matches!(item.mutability, syn::StaticMutability::Mut(_)) {
                        self.errors.refuse(
                            name,
                            "a function that declares a `static mut`; move it out of the function",
                        );
                        block.push(Stmt::Leaf(quote!(#item)));
                    } else {
                        block.extend(statements![
                            code!(name.span(), rt => #item #rt::stateless(&#name);)
                        ]);
                    }
                }
                // Without a struct of its own, it would be given that of a function which it hides.
                hir::Stmt::Item(item)
                    if let Item::Fn(item) = &**item
                        && !item
                            .attrs
                            .iter()
                            .any(|it| paths::name(it.path()) == Name::differentiable) =>
                {
                    let (name, arguments) = (&item.sig.ident, item.sig.inputs.len());
                    let conditions = item.attrs.iter().filter(|it| paths::is_cfg(it));
                    block.extend(statements![code!(name.span(), rt =>
                        #item #(#conditions)* type #name = #rt::functions::Unannotated<#arguments>;
)]);
                }
                statement => block.push(Stmt::Leaf(quote!(#statement))),
            }
        }
        (block, last)
    }

    fn declaration(&mut self, local: &Local) -> Vec<Stmt> {
        let (pat, pattern) = (&local.pat, local.pat.to_token_stream());
        let Some(init) = &local.init else {
            for id in self.variables_of(pat) {
                self.declare(id);
            }
            return vec![Stmt::Leaf(quote!(#local))];
        };
        if let Some(whole) = super::reads::sliced(&init.expr) {
            self.note_range(pat, whole);
        }
        if self.is_settled(&init.expr) {
            self.settled.extend(self.variables_of(pat));
        }
        let recipe = self.recipe(pat, &init.expr);
        let (first, value) = self.scrutinee(&init.expr, [pat]);
        let is_pinned = self.is_pinned_by(pat, &init.expr, &value);
        let Value { code: value, source } = value;
        let Some(otherwise) = &init.diverge else {
            let bound =
                self.adopt(pat, &init.expr, &source).unwrap_or_else(|| self.bind(pat, source));
            let bound = if is_pinned { Vec::new() } else { bound };
            return statements![
                recipe,
                first,
                Stmt::Let { pattern, value, otherwise: None },
                bound
            ];
        };
        let (head, seal) = (self.current, self.seal());
        self.branch_from(head, false);
        let diverge = Code::block(vec![seal.clone()], self.sealed(otherwise));
        self.branch_from(head, !self.facts.escapes(otherwise));
        let bound = self.bind(pat, source);
        statements![
            first,
            Stmt::Let { pattern, value: value.parenthesised(), otherwise: Some(diverge) },
            seal,
            bound
        ]
    }

    pub(super) fn assignment(&mut self, expr: &Expr, assign: &ExprAssign) -> Value {
        let ExprAssign { left, eq_token, right, .. } = assign;
        let variable = self.facts.variable(left);
        let deferred = variable.filter(|&id| self.facts.variables[id].deferred);
        let mut then = statements![deferred.map(|id| self.checks_of(id))];
        let assignment = match variable.map(|id| (id, self.bindings.get(&id).cloned())) {
            Some((id, Some(Binding::Pointer(pointer)))) => {
                let Value { code, source } = self.expr(right);
                then.extend(self.point_variable(pointer, id, source));
                Code::from(&**left).infix(eq_token, code)
            }
            binding => {
                let (mark, value) = (self.mark(), self.owned(right));
                let value = self.snapshot(right, value, &self.facts.nodes(left));
                let place = match binding {
                    Some((_, Some(Binding::Fixed(source)))) => {
                        Value { code: Code::from(&**left), source }
                    }
                    _ => self.expr(left),
                };
                if let Source::Place(to) = place.source {
                    let span = anchor(expr);
                    let from = match value.source {
                        Source::Place(from) if self.check_fields(mark, &to, &[&from], span) => {
                            Stored::Checked(from)
                        }
                        source => Stored::Copy(source),
                    };
                    self.push(Op::Store { to, from, span });
                }
                place.code.infix(eq_token, value.code)
            }
        };
        Value::constant(assignment.after(then))
    }

    pub(super) fn variables_of(&self, pattern: &Pat) -> Vec<crate::activity::VariableId> {
        pattern.bindings().into_iter().filter_map(|binding| self.facts.binding(binding)).collect()
    }
}
