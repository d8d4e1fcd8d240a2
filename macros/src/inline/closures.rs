//! A closure's call as a block.

use super::Inliner;
use crate::activity::{Node, VariableId};
use crate::hir::shapes::{anchor, closure_within, tails};
use crate::hir::visit::{self, Visit, VisitMut};
use crate::hir::{
    Expr, ExprCall, ExprPath, ExprReference, Local, LocalInit, Macro, Pat, PatType, Stmt,
};
use crate::library::paths::{last_name, owner};
use crate::library::{Fact, Name, Wrapper};
use crate::names::{self, code};
use crate::types::{Float, Ty};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::ops::Range;
use syn::{Lifetime, ReturnType, Token, parse_quote};

pub(super) fn stop_moving(expr: &mut Expr) {
    match expr {
        Expr::Closure(closure) => closure.capture = None,
        Expr::Reference(ExprReference { expr, .. }) => stop_moving(expr),
        _ => {}
    }
}

/// Whether `function` can be given `&item`, for a tuple of names, without moving them into one.
pub(super) fn borrows_apart(function: &Expr, item: &TokenStream) -> bool {
    let input = closure_within(function).and_then(|closure| closure.inputs.first());
    input.and_then(|input| lend_apart(input, &syn::parse2(item.clone()).ok()?)).is_some()
}

/// `let pattern = &item;` for each name in `item`. A tuple cannot hold a `&mut` to varied data.
fn lend_apart(pattern: &Pat, item: &Expr) -> Option<TokenStream> {
    fn bind(pattern: &Pat, item: &Expr, borrow: Option<Token![&]>) -> Option<TokenStream> {
        match (pattern, item) {
            (Pat::Wild(_), Expr::Tuple(_)) => Some(TokenStream::new()),
            (Pat::Reference(inner), Expr::Tuple(_)) => bind(&inner.pat, item, None),
            (Pat::Tuple(patterns), Expr::Tuple(items))
                if patterns.elems.len() == items.elems.len()
                    && !patterns.elems.iter().any(Pat::is_rest) =>
            {
                let parts = patterns.elems.iter().zip(&items.elems);
                parts.map(|(pattern, item)| bind(pattern, item, borrow)).collect()
            }
            (_, Expr::Tuple(_)) => None,
            _ => Some(quote!(let #pattern = #borrow #item;)),
        }
    }
    matches!(item, Expr::Tuple(_)).then(|| bind(pattern, item, Some(Default::default())))?
}

impl Inliner<'_> {
    /// Whether the body of the closure `expr` means the same when it is written out in `life`.
    pub(super) fn is_transparent(&self, expr: &Expr, life: &Range<Node>) -> bool {
        self.copied_captures(expr, life).is_empty()
    }

    /// Notes a variable that holds a closure with a state of its own.
    pub(super) fn note_stateful(&mut self, local: &Local) {
        if let (Pat::Ident(binding), Some(LocalInit { expr: value, .. })) =
            (&local.pat, &local.init)
            && (self.is_stateful(value) || !self.is_transparent(value, &self.facts.nodes(value)))
        {
            self.stateful.extend(self.facts.binding(binding));
        }
    }

    fn is_stateful(&self, function: &Expr) -> bool {
        self.facts.variable(function).is_some_and(|id| self.stateful.contains(&id))
    }

    /// `move` copies what it captures, which then no longer changes with the original.
    fn copied_captures(&self, expr: &Expr, life: &Range<Node>) -> Vec<VariableId> {
        let moves = closure_within(expr).is_some_and(|closure| closure.capture.is_some());
        let mut copied = Vec::new();
        for id in self.facts.captures(expr).filter(|_| moves) {
            let variable = &self.facts.variables[id];
            if variable.declared_mut && variable.is_written(life) && !copied.contains(&id) {
                copied.push(id);
            }
        }
        copied
    }

    /// Gives the copies that a `move` closure makes `let`s of their own, which it then borrows.
    pub(super) fn copy_captures(&mut self, expr: &mut Expr) -> Vec<Stmt> {
        let copied = self.copied_captures(expr, &(self.facts.nodes(expr).start..self.end()));
        let hidden =
            self.free_names(self.facts.function, |names| names.visit_expr(expr)).unresolved;
        let Some(names) = self.new_names(&copied, &hidden) else {
            return Vec::new();
        };
        let declare = |id: &VariableId| {
            let (original, copy) = (&self.facts.variables[*id].ident, &names[id]);
            parse_quote!(let mut #copy = #original;)
        };
        let statements = copied.iter().map(declare).collect();
        self.renamer(names).visit_expr_mut(expr);
        stop_moving(expr);
        statements
    }

    /// All calls of a closure share the type of each parameter. A copy that is given only a literal would
    /// default it, so each copy is tied to a witness. Returns the `let`s of those.
    pub(super) fn tie_parameters(&mut self, expr: &mut Expr) -> Vec<Stmt> {
        let Expr::Closure(closure) = expr else { return Vec::new() };
        let (mut witnesses, mut ties) = (Vec::new(), TokenStream::new());
        for input in &closure.inputs {
            if let Pat::Ident(parameter) = input
                && let Ty::Int | Ty::Usize | Ty::Float(Some(Float::F32)) =
                    self.facts.types.of_binding(parameter)
            {
                let (name, span) = (&parameter.ident, parameter.ident.span());
                let (witness, rt) = (self.fresh("parameter", span), names::runtime(span));
                witnesses.push(parse_quote!(let #witness = #rt::kind();));
                ties.extend(code!(span => #rt::is_of_kind(#witness, #rt::stop_gradient(#name));));
            }
        }
        if !ties.is_empty() {
            let body = &closure.body;
            *closure.body = parse_quote!({ #ties #body });
        }
        witnesses
    }

    /// The code of `function(arguments)`, for a closure or a path. Arguments must not depend on the
    /// names in its parameters, or else be evaluated together.
    pub(super) fn apply(
        &mut self,
        function: &Expr,
        arguments: &[TokenStream],
    ) -> Option<TokenStream> {
        let Some(closure) = closure_within(function) else {
            return match function {
                Expr::Reference(borrow) if let Expr::Path(path) = &*borrow.expr => {
                    Some(quote!(#path(#(#arguments),*)))
                }
                Expr::Reference(borrow) => self.apply(&borrow.expr, arguments),
                // The call would change the variable, and not the copy that is passed.
                _ if self.is_stateful(function) => None,
                Expr::Path(path) => {
                    float_test(path, arguments).or_else(|| Some(quote!(#path(#(#arguments),*))))
                }
                field @ Expr::Field(_) => Some(quote!((#field)(#(#arguments),*))),
                _ => None,
            };
        };
        if closure.inputs.len() != arguments.len()
            || closure.asyncness.is_some()
            || !self.is_transparent(function, &self.rewriting)
        {
            return None;
        }
        self.note_captures(function, closure);
        let span = closure.or1_token.span;
        let mut returns = Returns {
            label: self.fresh_label(span),
            wrapper: self.returned_by(closure).unwrap_or(Wrapper::Option),
            found: false,
            hidden: false,
        };
        let mut body = (*closure.body).clone();
        returns.visit_expr_mut(&mut body);
        if returns.hidden {
            return None;
        }
        let label = &returns.label;
        let mut body =
            if returns.found { quote!(#label: { #body }) } else { body.into_token_stream() };
        if let ReturnType::Type(_, ty) = &closure.output {
            let result = self.fresh("result", span);
            body = quote!({ let #result: #ty = #body; #result });
        }
        let lets =
            closure.inputs.iter().zip(arguments).map(|(input, argument)| {
                match syn::parse2(argument.clone()) {
                    Ok(Expr::Reference(ExprReference { expr: item, mutability: None, .. }))
                        if let Some(lets) = lend_apart(input, &item) =>
                    {
                        lets
                    }
                    _ => self.bind_whole(input, argument),
                }
            });
        Some(code!(span => ({ #(#lets)* #body })))
    }

    /// `(|a, b| ..)(x, y)`, as substitution leaves it.
    pub(super) fn immediate_call(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let closure = closure_within(&call.func)?;
        // A chain is followed only out of blocks.
        let is_lazy = |end: &&Expr| closure_within(end).is_some() || self.is_chain(end);
        if !tails(&closure.body).iter().any(is_lazy) {
            self.require_no_temporaries(&Vec::from_iter(&call.args))?;
        }
        let names: Vec<TokenStream> = call
            .args
            .iter()
            .map(|argument| self.fresh("argument", anchor(argument)).into_token_stream())
            .collect();
        let body = self.apply(&call.func, &names)?;
        // A written type is what makes an argument coerce, or a `&mut` be lent and not moved.
        let types = closure.inputs.iter().map(|input| match input {
            Pat::Type(PatType { ty, .. }) => quote!(: #ty),
            _ => TokenStream::new(),
        });
        let arguments = call.args.iter();
        Some(quote!(#(let #names #types = #arguments;)* #body))
    }
}

/// Turns the closure's own `return`s and `?`s into `break`s.
struct Returns {
    label: Lifetime,
    /// What a `?` is taken to work on. The patterns make rustc check it.
    wrapper: Wrapper,
    found: bool,
    /// A `?` or a `return` inside a macro would leave the function instead.
    hidden: bool,
}

impl VisitMut for Returns {
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.hidden |= super::for_loops::has_token(call.written.tokens.clone(), &["?", "return"]);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_)) {
            return;
        }
        visit::visit_expr_mut(self, expr);
        if let Expr::Try(attempt) = expr {
            let code =
                self.wrapper.attempt(&attempt.expr, &self.label, true, attempt.question_token.span);
            *expr = parse_quote!(#code);
            self.found = true;
        } else if let Expr::Return(jump) = expr {
            let (label, value) = (&self.label, jump.expr.iter());
            *expr = parse_quote!(break #label #((#value))*);
            self.found = true;
        }
    }
}

/// `f64::is_finite` and its kin as methods, whose results the analysis knows to be constants.
fn float_test(path: &ExprPath, arguments: &[TokenStream]) -> Option<TokenStream> {
    let ([argument], owner, name) = (arguments, owner(&path.path)?, last_name(&path.path)?) else {
        return None;
    };
    (path.path.segments.len() == 2 && Name::of(owner).is_float() && path.name.is(Fact::FloatTest))
        .then(|| quote!(((#argument) as #owner).#name()))
}
