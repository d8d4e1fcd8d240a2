//! What a call drops, and when: the temporaries in its arguments, the parameters that its closure
//! ignores, and what that closure has moved into itself. Any of them may be a guard.

use super::Inliner;
use super::closures::closure_of;
use super::loops::State;
use super::order::{Hoists, Role};
use crate::analysis::{Facts, Form, Variable, VariableId};
use crate::names::code;
use crate::syntax::macros::unraw;
use crate::syntax::shapes::{self, Operator, is_rest, last_name, unparenthesised};
use crate::vocabulary::arrays;
use crate::vocabulary::methods::CONSUMERS;
use crate::vocabulary::methods::{Method, is_adaptor, is_among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::ptr::from_ref;
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure, ExprMethodCall, Local, LocalInit, Pat, Stmt, parse_quote};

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

    /// Notes the variables of `local` that may hold a guard.
    pub(super) fn note_guards(&mut self, local: &Local) {
        let Some(LocalInit { expr: value, .. }) = &local.init else { return };
        let is_moved = self.facts.variable(value).is_some_and(|id| self.guards.contains(&id));
        if is_moved || self.may_make_guard(value) {
            let named = shapes::bindings(&local.pat).into_iter();
            let named = named.filter_map(|it| self.facts.binding(it));
            self.guards.extend(named.filter(|&id| is_plain_value(self.facts, id)));
        }
    }

    /// The places in guards that the closure `function` takes for its own, or else copies.
    fn moved_guards<'e>(&self, function: &'e Expr) -> Vec<&'e Expr> {
        struct Finder<'a, 'e>(&'a Inliner<'a>, &'e Expr, bool, Vec<&'e Expr>);

        impl<'e> Visit<'e> for Finder<'_, 'e> {
            fn visit_expr(&mut self, expr: &'e Expr) {
                let Finder(this, function, moves, found) = self;
                // A closure moves only the fields that it names.
                let is_guard = |mut base: &Expr| {
                    while let Expr::Field(field) = unparenthesised(base) {
                        base = &field.base;
                    }
                    let start = this.facts.nodes(function).start;
                    this.facts.variable(base).is_some_and(|id| {
                        this.guards.contains(&id) && this.facts.variables[id].node < start
                    })
                };
                if *moves && is_guard(expr) {
                    return found.push(expr);
                }
                let is_drop = matches!(expr, Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if shapes::ends_with(&it.path, "drop")));
                let is_spent = |it: &&Expr| is_drop || this.is_last_used_in(it, function);
                found.extend(taken_by(expr).into_iter().filter(|it| is_guard(it)).filter(is_spent));
                visit::visit_expr(self, expr);
            }

            fn visit_local(&mut self, local: &'e Local) {
                let value = local.init.as_ref().map(|init| &*init.expr);
                let is_bound = matches!(&local.pat, Pat::Ident(it) if it.by_ref.is_none());
                self.3.extend(value.filter(|it| is_bound && self.0.is_last_used_in(it, self.1)));
                visit::visit_local(self, local);
            }
        }
        let Some(closure) = closure_of(function) else { return Vec::new() };
        let mut finder = Finder(self, function, closure.capture.is_some(), Vec::new());
        finder.visit_expr(&closure.body);
        finder.3
    }

    /// Whether `value` is a guard from outside `function` that nothing needs afterwards, so that
    /// moving it does no harm if it is `Copy` after all.
    fn is_last_used_in(&self, value: &Expr, function: &Expr) -> bool {
        let nodes = self.facts.nodes(function);
        self.facts.variable(value).filter(|id| self.guards.contains(id)).is_some_and(|id| {
            let Variable { ident, node, last_use, declared_mut, .. } = &self.facts.variables[id];
            // An outer closure may run again.
            let is_seen = self.result.is_none() || self.hidden.contains(&unraw(ident));
            *node < nodes.start && *last_use < nodes.end && !(*declared_mut && is_seen)
        })
    }

    /// Notes what a `move` closure drops with itself, once the call that it was given to is over.
    pub(super) fn note_captures(&mut self, function: &Expr, closure: &ExprClosure) {
        let Some(capture) = closure.capture else { return };
        let (places, left, right) =
            (self.moved_guards(function), closure.or1_token, closure.or2_token);
        if !places.is_empty() {
            let owner = quote!(#capture #left #right { #(let _ = &#places;)* });
            self.releases.insert(self.facts.nodes(function).start, owner);
        }
    }

    /// The calls such as `guard.finish()` in the closure `function`, if that is the last it sees of
    /// them. Only rustc knows whether they consume their receivers.
    pub(super) fn doubtful_calls<'e>(&self, function: &'e Expr) -> Vec<&'e Expr> {
        struct Finder<'a, 'e>(&'a Inliner<'a>, &'e Expr, Vec<&'e Expr>);

        impl<'e> Visit<'e> for Finder<'_, 'e> {
            fn visit_expr(&mut self, expr: &'e Expr) {
                let Finder(this, function, found) = self;
                if let Expr::MethodCall(call) = expr
                    && call.args.is_empty()
                    && this.is_foreign(call)
                    && !this.facts.is_varied(expr)
                    && this.is_last_used_in(&call.receiver, function)
                    && let Some(id) = this.facts.variable(&call.receiver)
                    && let Variable { declared_mut: false, hides_borrow: false, .. } =
                        this.facts.variables[id]
                    && this.facts.captures(function).filter(|&it| it == id).count() == 1
                {
                    found.push(expr);
                }
                visit::visit_expr(self, expr);
            }
        }
        let mut finder = Finder(self, function, Vec::new());
        let closure = closure_of(function).filter(|closure| closure.capture.is_none());
        closure.into_iter().for_each(|closure| finder.visit_expr(&closure.body));
        finder.2
    }

    /// The guards which the closures in `expr` own.
    pub(super) fn owned_guards(&self, expr: &Expr) -> Vec<VariableId> {
        struct Finder<'e>(Vec<&'e Expr>);

        impl<'e> Visit<'e> for Finder<'e> {
            fn visit_expr(&mut self, expr: &'e Expr) {
                match expr {
                    Expr::Closure(_) => self.0.push(expr),
                    Expr::Block(_) => {}
                    _ => visit::visit_expr(self, expr),
                }
            }
        }
        let mut closures = Finder(Vec::new());
        closures.visit_expr(expr);
        let places = closures.0.into_iter().flat_map(|closure| self.moved_guards(closure));
        let mut whole = Vec::new();
        for id in places.filter_map(|place| self.facts.variable(place)) {
            if !whole.contains(&id) && self.facts.variables[id].ident != "self" {
                whole.push(id);
            }
        }
        whole
    }

    /// Statements that move `guards` into their scope. Unlike a release, they leave a closure free
    /// to give those away.
    pub(super) fn take_guards(&self, guards: &[VariableId]) -> Vec<Stmt> {
        let take = |&id: &VariableId| {
            let Variable { ident, declared_mut, .. } = &self.facts.variables[id];
            let mutability = declared_mut.then(|| quote!(mut));
            parse_quote!(let #mutability #ident = #ident;)
        };
        guards.iter().map(take).collect()
    }

    /// Statements that drop the closures which have been applied.
    pub(super) fn release(&mut self) -> TokenStream {
        std::mem::take(&mut self.releases).into_values().map(|it| quote!(let _ = #it;)).collect()
    }

    /// As [`Self::released`], for a consumer that only borrows the chain `items`. That is a temporary,
    /// so what it still owns goes into one too, beside the result.
    pub(super) fn outlived(
        &mut self,
        code: TokenStream,
        items: &Expr,
        state: State,
        span: Span,
    ) -> TokenStream {
        let later = self.releases.split_off(&self.facts.nodes(items).end);
        let closures = Vec::from_iter(std::mem::replace(&mut self.releases, later).into_values());
        let (State { declarations, owners, .. }, code) = (state, self.released(code, span));
        self.leaves_temporary = !owners.is_empty() || !closures.is_empty();
        if !self.leaves_temporary {
            return quote!(#declarations #code);
        }
        quote!(#declarations (({ #code }), #(#owners,)* #(#closures,)*))
    }

    /// `code`, and then the drops of its closures.
    pub(super) fn released(&mut self, code: TokenStream, span: Span) -> TokenStream {
        let (release, result) = (self.release(), self.fresh("result", span));
        if release.is_empty() { code } else { quote!(let #result = ({ #code }); #release #result) }
    }
}

/// `value`, in a tuple that [`hand_on_temporary`] will replace.
pub(super) fn with_room_for_temporary(value: &Expr) -> Expr {
    let room = code!(Span::call_site(), rt => #rt::__pb_room);
    parse_quote!((#value, #room))
}

/// Lets the temporary of such a value outlast the block that has been put around it.
pub(super) fn hand_on_temporary(expr: &mut Expr) {
    if let Expr::Tuple(tuple) = expr
        && let [value, Expr::Path(room)] = Vec::from_iter(&tuple.elems)[..]
        && shapes::ends_with(&room.path, "__pb_room")
        && let Expr::Field(whole) = unparenthesised(value)
    {
        *expr = (*whole.base).clone();
    }
}

/// The operands that `expr` takes by value.
fn taken_by(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Call(call) => call.args.iter().collect(),
        Expr::MethodCall(call) => call.args.iter().collect(),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().collect()
        }
        Expr::Struct(literal) => literal.fields.iter().map(|field| &field.expr).collect(),
        Expr::Assign(assign) => vec![&assign.right],
        Expr::ForLoop(repeat) => vec![&repeat.expr],
        _ => Vec::new(),
    }
}

/// Whether the variable owns something that has no derivative.
pub(super) fn is_plain_value(facts: &Facts, id: VariableId) -> bool {
    let Variable { active, form, is_twin_closure, .. } = &facts.variables[id];
    !active && !is_twin_closure && matches!(form, Form::Value)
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
