//! The closures of a parallel chain, in a form that each block can evaluate.

use super::{Plan, Refusal, Way, refusal, unfit};
use crate::activity::Form;
use crate::hir::shapes::{anchor, bases, root};
use crate::hir::visit::{Replacer, VisitMut};
use crate::hir::{Expr, ExprClosure, Stmt};
use crate::names::code;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::parse_quote;

impl Plan<'_> {
    pub(super) fn repeatable(&mut self, function: &Expr) -> Result<Expr, Refusal> {
        match function {
            Expr::Closure(closure) => Ok(Expr::Closure(self.borrowing(function, closure.clone()))),
            Expr::Reference(borrow) => self.repeatable(&borrow.expr),
            Expr::Path(_) => Ok(function.clone()),
            _ if self.way == Way::Whole => {
                let name = self.named("function", quote!(#function), anchor(function));
                Ok(parse_quote!(#name))
            }
            _ => unfit(),
        }
    }

    /// Rayon's closures are `Fn`, so a borrow of what they capture serves as well, unless a later
    /// operand of the chain changes what `move` has copied.
    fn borrowing(&mut self, function: &Expr, mut closure: ExprClosure) -> ExprClosure {
        if self.way == Way::Whole {
            return closure;
        }
        let (facts, moves) = (self.facts, closure.capture.take().is_some());
        let (later, mut copied) = (facts.nodes(function).end..self.last_node, Vec::new());
        for id in facts.captures(function).filter(|_| moves) {
            let variable = &facts.variables[id];
            if variable.declared_mut && variable.is_written(&later) && !copied.contains(&id) {
                copied.push(id);
            }
        }
        // A twin closure borrows the whole of a variable, of which the loop may write another field.
        let (first, mut fields) = (facts.nodes(function).start, HashMap::new());
        let mut borrowed = |place: &Expr| {
            let is_path = bases(place).all(|it| matches!(it, Expr::Field(_) | Expr::Path(_)));
            let id = facts.variable(root(place)).filter(|id| !copied.contains(id))?;
            let (variable, span) = (&facts.variables[id], anchor(place));
            let may_be_lent = match variable.form {
                Form::Value => true,
                Form::Reference { mutable } => mutable,
                _ => false,
            };
            let is_outer = variable.active && variable.node < first;
            (is_path && matches!(place, Expr::Field(_)) && is_outer && may_be_lent).then_some(())?;
            let name = fields
                .entry(place.to_token_stream().to_string())
                .or_insert_with(|| self.named("field", code!(span => &#place), span));
            syn::parse2(code!(span => (*#name))).ok()
        };
        Replacer(&mut borrowed).visit_expr_mut(&mut closure.body);
        for id in copied {
            let (name, body) = (&facts.variables[id].ident, &closure.body);
            let copy = self.named("copy", quote!(#name), name.span());
            closure.body = parse_quote!({ let #name = #copy; #body });
        }
        closure
    }

    /// What a block starts from: a clone if it `is_value`, and else what this function makes.
    pub(super) fn start_of(
        &mut self,
        first: &Expr,
        is_value: bool,
    ) -> Result<TokenStream, Refusal> {
        let span = anchor(first);
        if is_value && self.way == Way::Whole {
            Ok(self.named("first", quote!(#first), span).into_token_stream())
        } else if is_value {
            let first = self.named("first", quote!(#first), span);
            Ok(code!(span => #first.clone()))
        } else {
            Ok(match self.repeatable(first)? {
                path @ Expr::Path(_) => code!(span => #path()),
                closure => code!(span => (#closure)()),
            })
        }
    }

    /// The `function` of `map_init` and its kin, as one of the item alone.
    pub(super) fn with_state(
        &mut self,
        first: &Expr,
        is_value: bool,
        function: &Expr,
    ) -> Result<Expr, Refusal> {
        let (span, first) = (anchor(function), self.start_of(first, is_value)?);
        let [state, item] = ["state", "item"].map(|name| self.fresh(name, span));
        self.within.extend(code!(span => let mut #state = #first;));
        match self.repeatable(function)? {
            Expr::Closure(mut closure) if closure.inputs.len() == 2 => {
                let (pattern, body) = (closure.inputs.remove(0), &closure.body);
                closure.body = parse_quote!({ let #pattern = &mut #state; #body });
                closure.capture = None;
                Ok(Expr::Closure(closure))
            }
            function => syn::parse2(code!(span => |#item| #function(&mut #state, #item)))
                .or_else(|_| unfit()),
        }
    }

    /// That of `flat_map`, whose own chains run within the block.
    pub(super) fn flattened(&mut self, function: &Expr) -> Result<Expr, Refusal> {
        let Expr::Closure(closure) = function else { return self.repeatable(function) };
        let mut closure = closure.clone();
        let mut last = &mut *closure.body;
        while let Expr::Block(block) = last {
            let span = block.block.brace_token.span.open();
            let Some(Stmt::Expr(tail, None)) = block.block.stmts.last_mut() else {
                return refusal(span, "this closure of `flat_map`; end it with its items");
            };
            last = tail;
        }
        if self.facts.types.seems_parallel(last) {
            let items = Plan::new(Way::Whole, last, self.facts, self.arrays, self.names_used)
                .deferred(last)?;
            *last = syn::parse2(items).or_else(|_| unfit())?;
        }
        Ok(Expr::Closure(self.borrowing(function, closure)))
    }
}
