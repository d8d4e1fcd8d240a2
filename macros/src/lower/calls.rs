//! Calls of functions and methods: which get a twin, and which run as they are.

use super::twins::Site;
use super::{Lowering, Value};
use crate::analysis::Form;
use crate::ir::*;
use crate::names::code;
use crate::syntax::shapes::{self, anchor, is_twin_closure, unparenthesised};
use crate::vocabulary::arrays;
use crate::vocabulary::methods::{self, Iterate, Method};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Ident, parse_quote};

const VARIED_ITERATOR: &str = "this iterator over varied data; consume it where it is made, with \
    the adaptors that have a rule, or write a `for` loop";

impl Lowering<'_> {
    pub(super) fn call(&mut self, expr: &Expr, call: &ExprCall) -> Value {
        let path = match unparenthesised(&call.func) {
            Expr::Path(path) if self.facts.variable(&call.func).is_none() => Some(path),
            _ => None,
        };
        if let Some(path) = path.filter(|path| shapes::is_constructor(&path.path)) {
            return self.construct(call, &path.path);
        }
        let operands: Vec<&Expr> =
            path.is_none().then_some(&*call.func).into_iter().chain(&call.args).collect();
        let name = path.and_then(|path| shapes::last_name(&path.path));
        let refused = name.is_some_and(|name| methods::classify(name, 0) == Method::Reinterpret);
        let calls_twin_closure = self.names_twin_closure(&call.func);
        if !self.facts.is_active(expr) || refused || self.takes_refused_closure(&operands) {
            let callee = if path.is_some() || calls_twin_closure {
                call.func.to_token_stream()
            } else {
                self.expr(&call.func).code
            };
            let codes: Vec<TokenStream> =
                call.args.iter().map(|operand| self.expr(operand).code).collect();
            return Value::constant(match path {
                Some(_) => quote!(#callee(#(#codes),*)),
                None if calls_twin_closure => {
                    self.value_alone(callee, quote!((#(#codes,)*)), anchor(expr))
                }
                None => quote!((#callee)(#(#codes),*)),
            });
        }
        let callee = match (path, name) {
            (Some(path), _) if shapes::may_be_constructor(&path.path) => {
                let name = shapes::constructor_name(anchor(expr));
                Callee::Associated(parse_quote!(#path::#name))
            }
            (Some(path), Some(name))
                if let Some(float) = self.float_owner(name, &operands)
                    && path.qself.is_none()
                    && shapes::owner(&path.path).is_some_and(|owner| float.is_named(owner)) =>
            {
                Callee::FloatMethod(float, name.clone())
            }
            (Some(path), _) if !shapes::is_associated(path) => Callee::Function(path.path.clone()),
            (Some(path), Some(name)) if has_twin(path, name, operands.len()) => {
                Callee::Associated(rule_path(path, name))
            }
            _ if calls_twin_closure => Callee::Closure,
            _ => Callee::Plain(path.cloned(), None),
        };
        let is_users = path.is_some_and(|path| !shapes::is_standard(&path.path));
        self.note_call(is_users);
        self.twin(Site {
            expr,
            callee,
            operands: &operands,
            name,
            takes_twins: is_users || calls_twin_closure,
        })
    }

    /// Any recursion that ends has a call that may not run.
    pub(super) fn note_call(&mut self, may_be_users: bool) {
        let segment = &self.tables[self.current];
        self.may_recurse |= may_be_users && (!segment.certain || segment.frame != FUNCTION);
    }

    pub(super) fn method_call(&mut self, expr: &Expr, call: &ExprMethodCall) -> Value {
        let ExprMethodCall { receiver, method: name, turbofish, args, .. } = call;
        let operands: Vec<&Expr> = [&**receiver].into_iter().chain(args).collect();
        let plain = |codes: &[TokenStream]| {
            let (receiver, arguments) = (&codes[0], &codes[1..]);
            quote!(#receiver.#name #turbofish(#(#arguments),*))
        };
        let active = self.facts.is_active(expr) && !self.takes_refused_closure(&operands);
        let method = match self.facts.method(call) {
            Method::Iterate(Iterate::Copied)
                if !matches!(self.facts.form(expr), Form::Items(_)) =>
            {
                Method::Pure
            }
            method => method,
        };
        // A varied iterator is refused where it starts, which says more than its consumer could.
        // One over what may be integers runs as it is, which compiles only if they are.
        let is_plain = self.facts.is_iterator(expr) && self.starts_without_floats(expr)
            || self.facts.is_iterator(receiver) && self.starts_without_floats(receiver);
        let refused_within =
            self.facts.is_iterator(receiver) && self.facts.contains_active(receiver);
        match method {
            _ if is_plain && active => {
                let callee = Callee::Plain(None, Some(quote!(#name #turbofish)));
                return self.twin(Site {
                    expr,
                    callee,
                    operands: &operands,
                    name: None,
                    takes_twins: false,
                });
            }
            Method::Iterate(_) if self.reads_active_items(expr, &operands) => {
                self.errors.refuse(name, VARIED_ITERATOR);
            }
            // The analysis has refused the last two, if they matter.
            Method::Iterate(_) | Method::Reinterpret | Method::Parse => {}
            _ if !active || refused_within => {}
            Method::Mutator if name == "put_result" && args.len() == 2 => {
                return self.put_result(call);
            }
            Method::Mutator if let Some(frame) = self.collecting_loop(call) => {
                return self.collect_item(call, frame);
            }
            Method::View { view, .. } => return self.view(view, call),
            Method::Unwrap => {
                let Value { code, source } = self.expr(receiver);
                let mut codes = vec![code];
                codes.extend(args.iter().map(|message| self.expr(message).code));
                return Value { code: plain(&codes), source: source.payload(name.span()) };
            }
            _ => return self.method_twin(expr, call, method, &operands),
        }
        let codes: Vec<TokenStream> =
            operands.iter().map(|operand| self.expr(operand).code).collect();
        if active && refused_within && self.errors.is_empty() {
            self.errors.refuse(name, VARIED_ITERATOR);
        }
        Value::constant(plain(&codes))
    }

    fn method_twin(
        &mut self,
        expr: &Expr,
        call: &ExprMethodCall,
        method: Method,
        operands: &[&Expr],
    ) -> Value {
        let ExprMethodCall { receiver, method: name, turbofish, .. } = call;
        let is_standard =
            matches!(method, Method::Pure | Method::Mutator | Method::Measure | Method::Show);
        let is_dynamic = self
            .facts
            .variable(receiver)
            .is_some_and(|id| self.facts.variables[id].holds_trait_object);
        let has_floats =
            |it: &&Expr| self.facts.is_active(it) && !self.facts.may_hold_no_floats(it);
        if is_dynamic && method == Method::Unknown && operands[1..].iter().any(has_floats) {
            self.errors.refuse(
                name,
                "a call through `dyn`; use an enum of the types, or a generic parameter",
            );
            return Value::constant(code!(name.span(), rt => #rt::any_value()));
        }
        self.note_call(!is_standard || *name == self.function.ident);
        let float = self.float_owner(name, operands).filter(|_| turbofish.is_none());
        let callee = if let Some(float) = float {
            Callee::FloatMethod(float, name.clone())
        } else if self.facts.is_iterator(receiver) || methods::is_for_discrete_data(name) {
            Callee::Plain(None, Some(quote!(#name #turbofish)))
        } else {
            Callee::Method {
                name: name.clone(),
                generics: turbofish.to_token_stream(),
                mode: self.tables.add(Witness),
                only_reads: shapes::is_place(receiver) && !self.facts.is_written(receiver),
            }
        };
        self.twin(Site { expr, callee, operands, name: Some(name), takes_twins: !is_standard })
    }

    /// Whether `expr`, as it was written, has its type in the twin too.
    pub(super) fn can_repeat(&self, expr: &Expr) -> bool {
        struct Finder<'a>(&'a Lowering<'a>, bool);
        impl Visit<'_> for Finder<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                self.1 |= self.0.names_twin_closure(expr)
                    || matches!(expr, Expr::Closure(it) if is_twin_closure(it));
                visit::visit_expr(self, expr);
            }
        }
        let mut finder = Finder(self, false);
        finder.visit_expr(expr);
        !finder.1 && !self.facts.escapes(expr)
    }

    fn starts_without_floats(&self, chain: &Expr) -> bool {
        match unparenthesised(chain) {
            Expr::MethodCall(call) => self.starts_without_floats(&call.receiver),
            start => matches!(start, Expr::Field(_)) && self.facts.is_active(start),
        }
    }

    /// Whether this is where a chain of iterator methods first meets varied data that matters.
    fn reads_active_items(&self, expr: &Expr, operands: &[&Expr]) -> bool {
        let starts = |operand: &&Expr| {
            !(matches!(unparenthesised(operand), Expr::MethodCall(_))
                && self.facts.is_iterator(operand))
        };
        self.facts.is_iterator(expr)
            && operands.iter().copied().filter(starts).any(|operand| self.facts.is_active(operand))
    }

    /// Such a closure is refused where it is written, which says more than the call could.
    fn takes_refused_closure(&self, operands: &[&Expr]) -> bool {
        operands.iter().any(|operand| {
            let is_twin =
                matches!(unparenthesised(operand), Expr::Closure(it) if is_twin_closure(it));
            matches!(self.facts.form(operand), Form::Closure { .. })
                && self.facts.is_active(operand)
                && !is_twin
        })
    }
}

fn has_twin(path: &ExprPath, name: &Ident, arguments: usize) -> bool {
    let is_one_of = |owners: &[&str]| {
        shapes::owner(&path.path).is_some_and(|owner| owners.iter().any(|it| owner == it))
    };
    match methods::classify(name, arguments.saturating_sub(1)) {
        _ if !shapes::is_standard(&path.path) || arrays::is_constructor(&path.path) => true,
        // As in what `vector!` and its kin become.
        _ if path.path.segments.iter().any(|it| it.ident == "nalgebra") => true,
        Method::Pure | Method::Mutator => !is_one_of(&["String"]),
        Method::Unknown if is_one_of(&["f64", "f32"]) => !name.to_string().starts_with("from_"),
        _ => is_one_of(&["Box", "Rc", "Arc"]) && name == "new",
    }
}

/// The twins of `num_traits::Float` are in a trait of the runtime.
pub(super) fn rule_path(path: &ExprPath, name: &Ident) -> ExprPath {
    // On a float itself, this also keeps a user's trait method of that name out of the way.
    let is_float = |owner: &&Ident| {
        *owner == "Float" || (*owner == "f64" || *owner == "f32") && methods::is_float_method(name)
    };
    match shapes::owner(&path.path).filter(is_float).filter(|_| path.qself.is_none()) {
        Some(owner) if owner != "Float" => {
            let rules = code!(owner.span(), rt => #rt::FloatRules);
            parse_quote!(<#owner as #rules>::#name)
        }
        Some(owner) => {
            let rules = code!(owner.span(), rt => #rt::FloatRules);
            parse_quote!(#rules::#name)
        }
        None => path.clone(),
    }
}
