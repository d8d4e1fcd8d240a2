//! What a call drops, and when: the temporaries in its arguments, the parameters that its closure
//! ignores, and what that closure has moved into itself. Any of them may be a guard.

use super::Inliner;
use super::order::{Hoists, Role};
use crate::analysis::{Form, Variable, VariableId};
use crate::syntax::shapes::{self, Operator, is_rest, last_name, unparenthesised};
use crate::vocabulary::arrays;
use crate::vocabulary::methods::CONSUMERS;
use crate::vocabulary::methods::{Method, is_adaptor, is_among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::ptr::from_ref;
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure, ExprMethodCall, Local, Pat};

impl Inliner<'_> {
    /// Whether the method is none of the standard library's or ndarray's that only compute.
    pub(super) fn is_foreign(&self, call: &ExprMethodCall) -> bool {
        matches!(self.facts.method(call), Method::Unknown | Method::Interior)
            && !is_adaptor(&call.method, call.args.len())
            && !is_among(&call.method, CONSUMERS)
            && !arrays::method(call).is_some_and(|it| it.is_distinctive)
    }

    /// Whether `value` may be new, and of a type whose drop has an effect.
    pub(super) fn may_make_guard(&self, value: &Expr) -> bool {
        match unparenthesised(value) {
            Expr::Lit(_) | Expr::Range(_) | Expr::Cast(_) | Expr::Closure(_) => false,
            Expr::Binary(_) | Expr::Unary(_) | Expr::Field(_) | Expr::Index(_) => false,
            Expr::Reference(borrow) => self.may_make_guard(&borrow.expr),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().any(|it| self.may_make_guard(it))
            }
            // A unit struct, and no constant or static.
            Expr::Path(path) => {
                self.facts.variable(value).is_none()
                    && last_name(&path.path).is_some_and(|name| {
                        shapes::is_capitalised(name)
                            && name.to_string().contains(char::is_lowercase)
                    })
            }
            Expr::Macro(call) => !last_name(&call.mac.path).is_some_and(|it| is_among(it, "vec s")),
            Expr::MethodCall(call) => match self.facts.method(call) {
                Method::Unwrap => self.may_make_guard(&call.receiver),
                Method::Mutator => true,
                _ => self.is_foreign(call) || call.method == "clone",
            },
            _ => true,
        }
    }

    /// Whether evaluating `expr` may leave a guard that lives to the end of the statement.
    pub(super) fn has_temporary(&self, expr: &Expr) -> bool {
        struct Finder<'a>(&'a Inliner<'a>, bool);

        impl Visit<'_> for Finder<'_> {
            fn visit_block(&mut self, _: &syn::Block) {}

            fn visit_expr_closure(&mut self, _: &ExprClosure) {}

            fn visit_expr(&mut self, expr: &Expr) {
                let lent = |operand: &Expr| self.0.may_make_guard(operand);
                self.1 |= match expr {
                    Expr::MethodCall(call) => lent(&call.receiver),
                    Expr::Reference(syn::ExprReference { expr, .. })
                    | Expr::Match(syn::ExprMatch { expr, .. }) => lent(expr),
                    Expr::Binary(it) => {
                        !matches!(shapes::operator(&it.op), Operator::Arithmetic(_))
                            && (lent(&it.left) || lent(&it.right))
                    }
                    Expr::Macro(_) => lent(expr),
                    Expr::Paren(_) | Expr::Group(_) => false,
                    _ => shapes::projected(expr).is_some_and(lent),
                };
                visit::visit_expr(self, expr);
            }
        }
        let mut finder = Finder(self, false);
        finder.visit_expr(expr);
        finder.1
    }

    /// `None` if `values`, which a call evaluates in this order, have to be hoisted first.
    pub(super) fn require_no_temporaries(&mut self, values: &[&Expr]) -> Option<()> {
        let Some(last) = values.iter().rposition(|value| self.has_temporary(value)) else {
            return Some(());
        };
        let moves = |value: &&&Expr| {
            self.has_temporary(value) || crate::syntax::effects::may_have_effect(value)
        };
        self.hoists = Hoists::from_iter(
            values[..=last].iter().filter(moves).map(|&value| (from_ref(value), Role::Value)),
        );
        None
    }

    /// `let pattern = value;` for a parameter, which also owns what its pattern does not name.
    pub(super) fn bind_whole(&mut self, pattern: &Pat, value: &TokenStream) -> TokenStream {
        let plain = quote!(let #pattern = #value;);
        let (true, Ok(parsed)) = (leaves_some(pattern), syn::parse2::<Expr>(value.clone())) else {
            return plain;
        };
        match (pattern, &parsed) {
            (Pat::Tuple(patterns), Expr::Tuple(values))
                if patterns.elems.len() == values.elems.len()
                    && !patterns.elems.iter().any(is_rest) =>
            {
                let parts = patterns.elems.iter().zip(&values.elems);
                parts.map(|(it, value)| self.bind_whole(it, &value.to_token_stream())).collect()
            }
            (_, Expr::Reference(_)) => plain,
            _ => {
                let whole = self.fresh("whole", shapes::anchor(&parsed));
                quote!(let #whole = #value; let #pattern = #whole;)
            }
        }
    }

    /// Notes the variables of `local` that may hold a guard, and have no derivative.
    pub(super) fn note_guards(&mut self, local: &Local) {
        if local.init.as_ref().is_some_and(|init| self.may_make_guard(&init.expr)) {
            let named = shapes::bindings(&local.pat).into_iter();
            self.guards.extend(named.filter_map(|it| self.facts.binding(it)).filter(|&id| {
                let Variable { active, form, is_twin_closure, .. } = &self.facts.variables[id];
                !active && !is_twin_closure && matches!(form, Form::Value)
            }));
        }
    }

    /// Notes what a `move` closure drops with itself, once the call that it was given to is over.
    pub(super) fn note_captures(&mut self, function: &Expr, closure: &ExprClosure) {
        struct Finder<'a>(&'a Inliner<'a>, Vec<VariableId>, Vec<Expr>);

        impl Visit<'_> for Finder<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                // A closure moves only the fields that it names.
                let mut base = unparenthesised(expr);
                while let Expr::Field(field) = base {
                    base = unparenthesised(&field.base);
                }
                match self.0.facts.variable(base) {
                    Some(id) if self.1.contains(&id) => self.2.push(expr.clone()),
                    _ => visit::visit_expr(self, expr),
                }
            }
        }
        let Some(capture) = closure.capture else { return };
        let moved = self.facts.captures(function).filter(|id| self.guards.contains(id)).collect();
        let mut finder = Finder(self, moved, Vec::new());
        finder.visit_expr(&closure.body);
        let (places, (left, right)) = (finder.2, (closure.or1_token, closure.or2_token));
        if !places.is_empty() {
            let release = quote!(let _ = #capture #left #right { #(let _ = &#places;)* };);
            self.releases.insert(self.facts.nodes(function).start, release);
        }
    }

    /// Statements that drop the closures which have been applied.
    pub(super) fn release(&mut self) -> TokenStream {
        std::mem::take(&mut self.releases).into_values().collect()
    }

    /// `code`, and then the drops of its closures.
    pub(super) fn released(&mut self, code: TokenStream, span: Span) -> TokenStream {
        let (release, result) = (self.release(), self.fresh("result", span));
        if release.is_empty() { code } else { quote!(let #result = ({ #code }); #release #result) }
    }
}

/// Whether matching a value with `pattern` may leave a part of it where it is.
fn leaves_some(pattern: &Pat) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat(&mut self, pattern: &Pat) {
            match pattern {
                Pat::Reference(_) => {}
                Pat::Wild(_) | Pat::Rest(_) | Pat::Struct(syn::PatStruct { rest: Some(_), .. }) => {
                    self.0 = true;
                }
                _ => visit::visit_pat(self, pattern),
            }
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}
