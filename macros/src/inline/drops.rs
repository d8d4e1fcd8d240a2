//! What a call drops, and when: the temporaries in its arguments, the parameters that its closure
//! ignores, and what that closure has moved into itself. Any of them may be a guard.

use super::Inliner;
use super::loops::State;
use super::order::{Hoists, PieceKind};
use crate::activity::{Facts, Form, Variable, VariableId};
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{self, closure_within};
use crate::hir::visit::{self, Visit};
use crate::hir::{
    self, Expr, ExprArray, ExprClosure, ExprMatch, ExprMethodCall, ExprReference, ExprTuple, Local,
    LocalInit, Pat, Stmt, arrays,
};
use crate::library::operators::{Operator, operator};
use crate::library::paths::{last_name, unraw};
use crate::library::spelling::{is_capitalised, is_global};
use crate::library::{Fact, Method, Name};
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse_quote;

impl Inliner<'_> {
    /// Whether the method is none of the standard library's or ndarray's that only compute.
    pub(super) fn is_foreign(&self, call: &ExprMethodCall) -> bool {
        matches!(self.facts.method(call), Method::Unknown | Method::Interior)
            && !call.is_adaptor()
            && !call.name.is(Fact::Consumer)
            && !arrays::method(call).is_some_and(|it| it.is_distinctive)
    }

    /// Whether `value` may be new, and of a type whose drop has an effect.
    pub(super) fn may_make_guard(&self, value: &Expr) -> bool {
        match value {
            Expr::Lit(_) | Expr::Range(_) | Expr::Cast(_) | Expr::Closure(_) => false,
            Expr::Binary(_) | Expr::Unary(_) | Expr::Field(_) | Expr::Index(_) => false,
            Expr::Reference(borrow) => self.may_make_guard(&borrow.expr),
            Expr::Tuple(ExprTuple { elems, .. }) | Expr::Array(ExprArray { elems, .. }) => {
                elems.iter().any(|it| self.may_make_guard(it))
            }
            // A unit struct, and no constant or static.
            Expr::Path(path) => {
                self.facts.variable(value).is_none()
                    && last_name(&path.path)
                        .is_some_and(|name| is_capitalised(name) && !is_global(name))
            }
            Expr::Macro(call) => !matches!(call.mac.name, Name::vec | Name::s),
            Expr::MethodCall(call) => match self.facts.method(call) {
                Method::Unwrap => self.may_make_guard(&call.receiver),
                Method::Mutator => true,
                _ => self.is_foreign(call) || call.name == Name::clone,
            },
            _ => true,
        }
    }

    /// Whether evaluating `expr` may leave a guard that lives to the end of the statement.
    pub(super) fn has_temporary(&self, expr: &Expr) -> bool {
        let (mut found, lent) = (false, |operand: &Expr| self.may_make_guard(operand));
        expr.walk_operands(|expr| {
            found |= match expr {
                Expr::MethodCall(call) => lent(&call.receiver),
                Expr::Reference(ExprReference { expr, .. })
                | Expr::Match(ExprMatch { expr, .. }) => lent(expr),
                Expr::Binary(it) => {
                    !matches!(operator(&it.op), Operator::Arithmetic(_))
                        && (lent(&it.left) || lent(&it.right))
                }
                Expr::Macro(_) => lent(expr),
                _ => shapes::projected(expr).is_some_and(lent),
            };
        });
        found
    }

    /// `None` if `values`, which a call evaluates in this order, have to be hoisted first.
    pub(super) fn require_no_temporaries(&mut self, values: &[&Expr]) -> Option<()> {
        let Some(last) = values.iter().rposition(|value| self.has_temporary(value)) else {
            return Some(());
        };
        let moves = |value: &&&Expr| self.has_temporary(value) || may_have_effect(value);
        self.hoists = Hoists::from_iter(
            values[..=last].iter().filter(moves).map(|&value| (value.id(), PieceKind::Value)),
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
                    && !patterns.elems.iter().any(Pat::is_rest) =>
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
            let named = local.pat.bindings().into_iter();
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
                    while let Expr::Field(field) = base {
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
                let is_drop = matches!(expr, Expr::Call(call) if call.name() == Name::drop);
                let is_spent = |it: &&Expr| is_drop || this.is_last_used_in(it, function);
                found.extend(taken_by(expr).into_iter().filter(|it| is_guard(it)).filter(is_spent));
                visit::visit_expr(self, expr);
            }

            fn visit_stmt(&mut self, statement: &'e Stmt) {
                let Stmt::Local(local) = statement else {
                    return visit::visit_stmt(self, statement);
                };
                let value = local.init.as_ref().map(|init| &*init.expr);
                let is_bound = matches!(&local.pat, Pat::Ident(it) if it.by_ref.is_none());
                self.3.extend(value.filter(|it| is_bound && self.0.is_last_used_in(it, self.1)));
                visit::visit_stmt(self, statement);
            }
        }
        let Some(closure) = closure_within(function) else { return Vec::new() };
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
            let is_seen = self.in_closure || self.hidden.contains(&unraw(ident));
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
        let mut found = Vec::new();
        let Some(closure) = closure_within(function).filter(|it| it.capture.is_none()) else {
            return found;
        };
        closure.body.walk(|expr| {
            if let Expr::MethodCall(call) = expr
                && call.args.is_empty()
                && self.is_foreign(call)
                && !self.facts.is_varied(expr)
                && self.is_last_used_in(&call.receiver, function)
                && let Some(id) = self.facts.variable(&call.receiver)
                && let Variable { declared_mut: false, hides_borrow: false, .. } =
                    self.facts.variables[id]
                && self.facts.captures(function).filter(|&it| it == id).count() == 1
            {
                found.push(expr);
            }
            true
        });
        found
    }

    /// The guards which the closures in `expr` own.
    pub(super) fn owned_guards(&self, expr: &Expr) -> Vec<VariableId> {
        let mut places = Vec::new();
        expr.walk(|expr| {
            if let Expr::Closure(_) = expr {
                places.extend(self.moved_guards(expr));
            }
            !matches!(expr, Expr::Closure(_) | Expr::Block(_))
        });
        let mut whole = Vec::new();
        for id in places.into_iter().filter_map(|place| self.facts.variable(place)) {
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
        && room.name == Name::__pb_room
        && let Expr::Field(whole) = value
    {
        *expr = (*whole.base).clone();
    }
}

/// The operands that `expr` takes by value.
fn taken_by(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Call(call) => call.args.iter().collect(),
        Expr::MethodCall(call) => call.args.iter().collect(),
        Expr::Tuple(ExprTuple { elems, .. }) | Expr::Array(ExprArray { elems, .. }) => {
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
                Pat::Wild(_) | Pat::Rest(_) | Pat::Struct(hir::PatStruct { rest: Some(_), .. }) => {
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
