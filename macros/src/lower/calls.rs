//! Calls of functions and methods: which get a twin, and which run as they are.

use super::twins::Site;
use super::{Lowering, Value};
use crate::activity::Form;
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, ExprCall, ExprMethodCall, ExprPath};
use crate::ir::*;
use crate::library::paths::{self, goes_through, owner_name};
use crate::library::{Fact, Iterate, Method, Name, arrays, spelling};
use crate::names::code;
use quote::{ToTokens, quote};
use syn::{Ident, parse_quote};

const VARIED_ITERATOR: &str = "this iterator over varied data; consume it where it is made, with \
    the adaptors that have a rule, or write a `for` loop";

impl Lowering<'_> {
    pub(super) fn call(&mut self, expr: &Expr, call: &ExprCall) -> Value {
        let path = match &*call.func {
            Expr::Path(path) if self.facts.variable(&call.func).is_none() => Some(path),
            _ => None,
        };
        if let Some(path) = path.filter(|path| paths::is_constructor(&path.path)) {
            return self.construct(call, &path.path);
        }
        let operands: Vec<&Expr> =
            path.is_none().then_some(&*call.func).into_iter().chain(&call.args).collect();
        let name = path.and_then(|path| paths::last_name(&path.path));
        let refused = name.is_some_and(|name| Name::of(name).class(0) == Method::Reinterpret);
        let calls_twin_closure = self.names_twin_closure(&call.func);
        if !self.facts.is_active(expr) || refused || self.takes_refused_closure(&operands) {
            let callee = if path.is_some() || calls_twin_closure {
                Code::from(&*call.func)
            } else {
                self.expr(&call.func).code.parenthesised()
            };
            let codes = call.args.iter().map(|operand| self.expr(operand).code).collect();
            return Value::constant(match calls_twin_closure {
                true => self.value_alone(callee, codes, anchor(expr)),
                false => callee.applied(codes),
            });
        }
        let callee = match (path, name) {
            (Some(path), _) if paths::may_be_constructor(&path.path) => {
                let name = paths::constructor_name(anchor(expr));
                Of::Associated(parse_quote!(#path::#name))
            }
            (Some(path), Some(name))
                if let Some(float) = self.float_owner(name, &operands)
                    && path.qself.is_none()
                    && paths::owner(&path.path)
                        .is_some_and(|owner| float.name() == Name::of(owner)) =>
            {
                Of::FloatMethod(float, name.clone())
            }
            (Some(path), _) if !path.is_associated() => Of::Function(path.path.clone()),
            (Some(path), Some(name)) if has_twin(path, name, operands.len()) => {
                Of::Associated(rule_path(path, name))
            }
            _ if calls_twin_closure => Of::Closure,
            _ => Of::Plain(path.cloned(), None),
        };
        let is_users = path.is_some_and(|path| !paths::is_standard(&path.path));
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
        let is_conditional = !segment.certain || segment.frame != FUNCTION;
        self.may_recurse |= may_be_users && is_conditional && !self.function.is_definition;
    }

    pub(super) fn method_call(&mut self, expr: &Expr, call: &ExprMethodCall) -> Value {
        let ExprMethodCall { receiver, method: name, turbofish, args, .. } = call;
        let operands: Vec<&Expr> = [&**receiver].into_iter().chain(args).collect();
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
        let is_plain = self.facts.types.seems_iterator(expr) && self.starts_without_floats(expr)
            || self.facts.types.seems_iterator(receiver) && self.starts_without_floats(receiver);
        let refused_within =
            self.facts.types.seems_iterator(receiver) && self.facts.contains_active(receiver);
        match method {
            _ if is_plain && active => {
                let callee = Of::Plain(None, Some(quote!(#name #turbofish)));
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
            Method::Mutator if call.name == Name::put_result && args.len() == 2 => {
                return self.put_result(call);
            }
            Method::Mutator if let Some(frame) = self.collecting_loop(expr, call) => {
                return self.collect_item(call, frame);
            }
            Method::View { view, .. } => return self.view(view, call),
            Method::Unwrap => {
                let Value { code, source } = self.expr(receiver);
                let messages = args.iter().map(|message| self.expr(message).code).collect();
                return Value {
                    code: code.method(call, messages),
                    source: source.payload(name.span()),
                };
            }
            _ => return self.method_twin(expr, call, method, &operands),
        }
        let code = self.expr(receiver).code;
        let arguments = args.iter().map(|argument| self.expr(argument).code).collect();
        if active && refused_within && self.errors.is_empty() {
            self.errors.refuse(name, VARIED_ITERATOR);
        }
        Value::constant(code.method(call, arguments))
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
            matches!(method, Method::Pure | Method::Mutator | Method::Measure | Method::Show)
                || method == Method::Lend && call.name.is(Fact::TakesCriterion);
        let is_dynamic = self
            .facts
            .variable(receiver)
            .is_some_and(|id| self.facts.variables[id].holds_trait_object);
        let has_floats = |it: &&Expr| self.facts.is_active(it) && self.facts.is_differentiable(it);
        if is_dynamic && method == Method::Unknown && operands[1..].iter().any(has_floats) {
            self.errors.refuse(
                name,
                "a call through `dyn`; use an enum of the types, or a generic parameter",
            );
            return Value::constant(code!(name.span(), rt => #rt::any_value()));
        }
        self.note_call(!is_standard || *name == self.function.ident);
        let float = self.float_owner(name, operands).filter(|_| turbofish.is_none());
        // No gate takes a turbofish.
        let only_draws = call.name.is(Fact::Draws)
            && turbofish.is_some()
            && self.facts.is_written(receiver)
            && !operands[1..].iter().any(|it| self.facts.is_active(it));
        let callee = if let Some(float) = float {
            Of::FloatMethod(float, name.clone())
        } else if self.facts.types.seems_iterator(receiver)
            || call.name.is(Fact::Discrete)
            || spelling::is_of_integers(name)
            || only_draws
        {
            Of::Plain(None, Some(quote!(#name #turbofish)))
        } else {
            Of::Method {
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
        let is_twin = |it: &Expr| {
            self.names_twin_closure(it) || matches!(it, Expr::Closure(it) if it.is_twin())
        };
        !expr.any(is_twin) && !self.facts.escapes(expr)
    }

    fn starts_without_floats(&self, chain: &Expr) -> bool {
        match chain {
            Expr::MethodCall(call) => self.starts_without_floats(&call.receiver),
            start => matches!(start, Expr::Field(_)) && self.facts.is_active(start),
        }
    }

    /// Whether this is where a chain of iterator methods first meets varied data that matters.
    fn reads_active_items(&self, expr: &Expr, operands: &[&Expr]) -> bool {
        let starts = |operand: &&Expr| {
            !(matches!(operand, Expr::MethodCall(_)) && self.facts.types.seems_iterator(operand))
        };
        self.facts.types.seems_iterator(expr)
            && operands.iter().copied().filter(starts).any(|operand| self.facts.is_active(operand))
    }

    /// Such a closure is refused where it is written, which says more than the call could.
    fn takes_refused_closure(&self, operands: &[&Expr]) -> bool {
        operands.iter().any(|operand| {
            let is_twin = matches!(operand, Expr::Closure(it) if it.is_twin());
            matches!(self.facts.form(operand), Form::Closure { .. })
                && self.facts.is_active(operand)
                && !is_twin
        })
    }
}

fn has_twin(path: &ExprPath, name: &Ident, arguments: usize) -> bool {
    let owner = owner_name(&path.path);
    match path.name.class(arguments.saturating_sub(1)) {
        _ if !paths::is_standard(&path.path) || arrays::is_constructor(&path.path) => true,
        // As in what `vector!` and its kin become.
        _ if goes_through(&path.path, Name::nalgebra) => true,
        Method::Pure | Method::Mutator => owner != Name::String,
        Method::Unknown if owner.is_float() => !spelling::decodes(name),
        _ => owner.is(Fact::Pointer) && path.name == Name::new,
    }
}

/// The twins of `num_traits::Float` are in a trait of the runtime.
pub(super) fn rule_path(path: &ExprPath, name: &Ident) -> ExprPath {
    // On a float itself, this also keeps a user's trait method of that name out of the way.
    let is_float = |owner: &&Ident| {
        Name::of(owner) == Name::Float
            || Name::of(owner).is_float() && Name::of(name).is_float_method()
    };
    match paths::owner(&path.path).filter(is_float).filter(|_| path.qself.is_none()) {
        Some(owner) if Name::of(owner) != Name::Float => {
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
