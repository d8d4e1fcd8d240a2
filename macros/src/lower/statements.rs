//! Blocks, `let` and assignment.

use super::bindings::Binding;
use super::{Lowering, Value};
use crate::ir::{Op, Source, Stored};
use crate::names::code;
use crate::syntax::shapes::{self, anchor, ends_with};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Block, Expr, ExprAssign, Item, Local, Stmt};

impl Lowering<'_> {
    /// The function's block, with its items apart. Macros stay, since their place gives them
    /// meaning.
    pub(super) fn outermost_block(&mut self) -> (TokenStream, Value) {
        let is_item = |statement: &&Stmt| matches!(statement, Stmt::Item(_));
        let statements = &self.function.body.stmts;
        let has_macros = statements
            .iter()
            .any(|statement| matches!(statement, Stmt::Item(Item::Macro(_)) | Stmt::Macro(_)));
        if has_macros {
            return (TokenStream::new(), self.block(&self.function.body));
        }
        let (items, rest): (Vec<&Stmt>, Vec<&Stmt>) = statements.iter().partition(is_item);
        (self.statements(&items).code, self.braced(&rest))
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        let may_declare = |it: &Stmt| matches!(it, Stmt::Item(_) | Stmt::Macro(_));
        let items = usize::from(block.stmts.iter().any(may_declare));
        self.hidden_items += items;
        let value = self.braced(&block.stmts.iter().collect::<Vec<_>>());
        self.hidden_items -= items;
        value
    }

    fn braced(&mut self, statements: &[&Stmt]) -> Value {
        let Value { code, source } = self.statements(statements);
        Value { code: quote!({ #code }), source }
    }

    fn statements(&mut self, statements: &[&Stmt]) -> Value {
        let mut block = Value::constant(TokenStream::new());
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Stmt::Local(local) => block.code.extend(self.declaration(local)),
                // A user's macro may expand to statements, and so must not become a block's value.
                Stmt::Expr(expr @ Expr::Macro(call), end @ Some(_))
                    if self.facts.needs_lowering(expr) && self.facts.guards(expr).is_empty() =>
                {
                    let code = self.macro_call(expr, &call.mac, *end).code;
                    let check = self.facts.leak(expr).map(|leak| self.leak(expr, leak));
                    block.code.extend(quote!(#code; #check));
                }
                Stmt::Expr(expr, semicolon) if self.facts.needs_lowering(expr) => {
                    let is_value = semicolon.is_none() && position + 1 == statements.len();
                    let value = if is_value {
                        self.expr(expr)
                    } else {
                        Value::constant(self.expr(expr).code)
                    };
                    block.code.extend([value.code, if is_value { quote!() } else { quote!(;) }]);
                    block.source = value.source;
                }
                Stmt::Item(Item::Static(item)) => {
                    let name = &item.ident;
                    if matches!(item.mutability, syn::StaticMutability::Mut(_)) {
                        self.errors.refuse(
                            name,
                            "a function that declares a `static mut`; move it out of the function",
                        );
                        item.to_tokens(&mut block.code);
                    } else {
                        block.code.extend(code!(name.span(), rt => #item #rt::stateless(&#name);));
                    }
                }
                // Without a struct of its own, it would be given that of a function which it hides.
                Stmt::Item(Item::Fn(item))
                    if !item.attrs.iter().any(|it| ends_with(it.path(), "differentiable")) =>
                {
                    let (name, arguments) = (&item.sig.ident, item.sig.inputs.len());
                    let conditions = item.attrs.iter().filter(|it| shapes::is_cfg(it));
                    block.code.extend(code!(name.span(), rt =>
                        #item #(#conditions)* type #name = #rt::functions::Unannotated<#arguments>;
                    ));
                }
                statement => statement.to_tokens(&mut block.code),
            }
        }
        block
    }

    fn declaration(&mut self, local: &Local) -> TokenStream {
        let Local { let_token, pat, .. } = local;
        let Some(init) = &local.init else {
            for id in self.variables_of(pat) {
                self.declare(id);
            }
            return local.to_token_stream();
        };
        if let Some(whole) = super::reads::sliced(&init.expr) {
            self.note_range(pat, whole);
        }
        let recipe = self.recipe(pat, &init.expr);
        let (first, Value { code: value, source }) = self.scrutinee(&init.expr, [pat]);
        let Some((else_token, otherwise)) = &init.diverge else {
            let bound = self.bind(pat, source);
            return quote!(#recipe #first #let_token #pat = #value; #bound);
        };
        let (head, seal) = (self.current, self.seal());
        self.branch_from(head, false);
        let (diverge, diverged) = (self.expr(otherwise).code, self.seal());
        let diverge = self.after(diverge, diverged);
        self.branch_from(head, !self.facts.escapes(otherwise));
        let bound = self.bind(pat, source);
        quote!(#first #let_token #pat = (#value) #else_token { #seal #diverge }; #seal #bound)
    }

    pub(super) fn assignment(&mut self, expr: &Expr, assign: &ExprAssign) -> Value {
        let ExprAssign { left, eq_token, right, .. } = assign;
        let variable = self.facts.variable(left);
        let deferred = variable.filter(|&id| self.facts.variables[id].deferred);
        let mut then = deferred.map(|id| self.checks_of(id)).unwrap_or_default();
        let assignment = match variable.map(|id| (id, self.bindings.get(&id).cloned())) {
            Some((id, Some(Binding::Pointer(pointer)))) => {
                let Value { code, source } = self.expr(right);
                then.extend(self.point_variable(pointer, id, source));
                quote!(#left #eq_token #code)
            }
            binding => {
                let (mark, value) = (self.mark(), self.owned(right));
                let value = self.snapshot(right, value, &self.facts.nodes(left));
                let place = match binding {
                    Some((_, Some(Binding::Fixed(source)))) => {
                        Value { code: left.to_token_stream(), source }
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
                let (place, value) = (place.code, value.code);
                quote!(#place #eq_token #value)
            }
        };
        Value::constant(self.after(assignment, then))
    }

    pub(super) fn variables_of(&self, pattern: &syn::Pat) -> Vec<crate::analysis::VariableId> {
        shapes::bindings(pattern)
            .into_iter()
            .filter_map(|binding| self.facts.binding(binding))
            .collect()
    }
}
