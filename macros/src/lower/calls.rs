//! Calls of functions and methods.

use super::{Lowering, Value};
use crate::analysis::Form;
use crate::ir::*;
use crate::names::code;
use crate::syntax::methods::{self, Iterate, Method};
use crate::syntax::shapes::{self, anchor, unparenthesised};
use crate::syntax::types;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Ident};

/// The runtime has stand-ins for calls of up to this many arguments.
const MOST_ARGUMENTS: usize = 16;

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
        let plain = |codes: &[TokenStream]| match (path, codes) {
            (None, [callee, codes @ ..]) => quote!((#callee)(#(#codes),*)),
            _ => quote!(#path(#(#codes),*)),
        };
        let name = path.and_then(|path| shapes::last_name(&path.path));
        let refused = name.is_some_and(|name| methods::classify(name, 0) == Method::Reinterpret);
        if !self.facts.is_active(expr) || refused || self.takes_active_closure(&operands) {
            let codes: Vec<TokenStream> =
                operands.iter().map(|operand| self.expr(operand).code).collect();
            return Value::constant(plain(&codes));
        }
        let callee = match (path, name) {
            (Some(path), _) if !is_associated(path) => {
                let segment = &self.tables[self.current];
                self.may_recurse |= !segment.certain || segment.frame != FUNCTION;
                Some(Callee::Function(path.path.clone()))
            }
            (Some(path), Some(name)) if has_twin(path, name, operands.len()) => {
                Some(Callee::Associated(path.clone()))
            }
            _ => None,
        };
        self.twin(&operands, false, name, anchor(expr), |codes| {
            callee.unwrap_or_else(|| Callee::Plain(plain(codes)))
        })
    }

    pub(super) fn method_call(&mut self, expr: &Expr, call: &ExprMethodCall) -> Value {
        let ExprMethodCall { receiver, method: name, turbofish, args, .. } = call;
        let operands: Vec<&Expr> = [&**receiver].into_iter().chain(args).collect();
        let plain = |codes: &[TokenStream]| {
            let (receiver, arguments) = (&codes[0], &codes[1..]);
            quote!(#receiver.#name #turbofish(#(#arguments),*))
        };
        let active = self.facts.is_active(expr) && !self.takes_active_closure(&operands);
        let method = match methods::classify(name, args.len()) {
            Method::Iterate(Iterate::Copied)
                if !matches!(self.facts.form(expr), Form::Items(_)) =>
            {
                Method::Pure
            }
            method => method,
        };
        // A varied iterator is refused where it starts, which says more than its consumer could.
        let refused_within = self.is_iterator(receiver) && self.facts.contains_active(receiver);
        let span = name.span();
        match method {
            Method::Iterate(_) if self.reads_active_items(expr, &operands) => {
                self.errors.refuse(name, VARIED_ITERATOR);
            }
            // The analysis has refused the last two, if they matter.
            Method::Iterate(_) | Method::Reinterpret | Method::Parse => {}
            _ if !active || refused_within => {}
            Method::View { view, .. } => return self.view(view, call),
            Method::Unwrap => {
                let Value { code, source } = self.expr(receiver);
                let mut codes = vec![code];
                codes.extend(args.iter().map(|message| self.expr(message).code));
                return Value { code: plain(&codes), source: source.payload(span) };
            }
            Method::Pure | Method::Mutator if !self.is_iterator(receiver) => {
                let twin =
                    Callee::Method { name: name.clone(), generics: turbofish.to_token_stream() };
                let writes = method == Method::Mutator;
                let Value { code, source } =
                    self.twin(&operands, writes, Some(name), span, |_| twin);
                let check = self.namesake_check(call);
                return Value { code: self.before(check, code), source };
            }
            _ => {
                return self.twin(&operands, true, None, span, |codes| Callee::Plain(plain(codes)));
            }
        }
        let codes: Vec<TokenStream> =
            operands.iter().map(|operand| self.expr(operand).code).collect();
        if active && refused_within && self.errors.is_empty() {
            self.errors.refuse(name, VARIED_ITERATOR);
        }
        Value::constant(plain(&codes))
    }

    /// On a reference to a float, a user's trait method is found before the float's own, whose twin
    /// would still be called. A rival of the same name, in dead code, makes that an ambiguity.
    fn namesake_check(&self, call: &ExprMethodCall) -> TokenStream {
        let ExprMethodCall { receiver, method, args, .. } = call;
        let could_be_reference = match unparenthesised(receiver) {
            Expr::MethodCall(inner) => {
                methods::classify(&inner.method, inner.args.len()) == Method::Unwrap
            }
            Expr::Binary(_) | Expr::Cast(_) | Expr::Lit(_) => false,
            Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
            _ => true,
        };
        if !methods::is_float_method(method) || !could_be_reference || self.facts.escapes(receiver)
        {
            return TokenStream::new();
        }
        let arguments = args.iter().map(|_| code!(method.span(), rt => #rt::any_value()));
        code!(method.span(), rt =>
            if false {
                use #rt::BuiltInDerivative as _; #receiver.#method(#(#arguments),*); loop {}
            }
        )
    }

    fn is_iterator(&self, expr: &Expr) -> bool {
        matches!(self.facts.form(expr), Form::Items(_))
    }

    /// Whether this is where a chain of iterator methods first meets varied data that matters.
    fn reads_active_items(&self, expr: &Expr, operands: &[&Expr]) -> bool {
        let starts = |operand: &&Expr| {
            !(matches!(unparenthesised(operand), Expr::MethodCall(_)) && self.is_iterator(operand))
        };
        self.is_iterator(expr)
            && operands.iter().copied().filter(starts).any(|operand| self.facts.is_active(operand))
    }

    /// Such a closure is refused where it is written, which says more than the call could.
    fn takes_active_closure(&self, operands: &[&Expr]) -> bool {
        operands.iter().any(|operand| {
            matches!(self.facts.form(operand), Form::Closure { .. })
                && self.facts.is_active(operand)
        })
    }

    /// Calls a twin. `writes_first` is for a receiver, whose borrow is not written out.
    fn twin(
        &mut self,
        operands: &[&Expr],
        writes_first: bool,
        name: Option<&Ident>,
        span: Span,
        callee: impl FnOnce(&[TokenStream]) -> Callee,
    ) -> Value {
        if operands.len() > MOST_ARGUMENTS {
            let message =
                format!("a call with more than {MOST_ARGUMENTS} arguments; group some in a tuple");
            self.errors.refuse_at(span, &message);
            return Value::constant(code!(span, rt => #rt::any_value()));
        }
        let last_is_shared = operands.last().is_some_and(|last| {
            matches!(self.facts.form(last), Form::Reference { mutable: false })
        });
        let takes_element = last_is_shared && name.is_some_and(methods::takes_element);
        let (receiver, rest) = operands.split_at(usize::from(writes_first));
        let mut values: Vec<Value> = receiver.iter().map(|receiver| self.place(receiver)).collect();
        values.extend(self.operands(rest, Self::place));
        // A slice that becomes an element needs the adjoint of one, which is a `Vec`.
        if let Some(value) = values.pop_if(|value| takes_element && !value.source.is_constant()) {
            values.push(self.temporary(value.code, Stored::Copy(value.source), span));
        }
        let (mut codes, mut arguments, mut wanted) = (Vec::new(), Vec::new(), 0_u64);
        for (position, (operand, Value { code, source })) in operands.iter().zip(values).enumerate()
        {
            let written = writes_first && position == 0 || self.facts.form(operand).is_mutable();
            wanted |= u64::from(!source.is_constant()) << position.min(63);
            arguments.push(Argument { place: source.into_place(), written, span: anchor(operand) });
            codes.push(code);
        }
        let callee = callee(&codes);
        let kind = match &callee {
            Callee::Method { name, .. } if methods::is_float_method(name) => CallKind::Scalar,
            _ => CallKind::Other,
        };
        let (pullback, (result, witness)) = (self.slot(), self.witnessed_adjoint(true));
        self.push(Op::Call(CallOp {
            kind,
            pullback,
            result: Some(result),
            operands: None,
            arguments,
            span,
        }));
        let hole = CallHole { callee, arguments: codes, wanted, pullback, result: witness, span };
        Value { code: self.hole(Hole::Call(hole)), source: Source::Place(result.into()) }
    }

    pub(super) fn closure(&mut self, expr: &Expr, closure: &ExprClosure) -> Value {
        if self.facts.contains_active(expr) {
            let message = "this closure on varied data; call it here or give it to an iterator, \
                without `?` or a `move` of what changes, or else write a `#[differentiable]` \
                function";
            self.errors.refuse_at(closure.or1_token.span, message);
            return Value::constant(expr);
        }
        // Only guards are left to place, and none of this runs as a part of the current segment.
        let (outer, loops, scopes) =
            (self.current, std::mem::take(&mut self.loops), std::mem::take(&mut self.scopes));
        let first = SegmentId(self.tables.segments.len());
        let frame = self.tables.add(Frame { first, repeats: None });
        self.start_segment(frame, None, true);
        let checks: TokenStream =
            closure.inputs.iter().map(|input| self.bind(input, Source::Constant)).collect();
        let body = self.expr(&closure.body).code;
        (self.current, self.loops, self.scopes) = (outer, loops, scopes);
        let ExprClosure { lifetimes, capture, inputs, output, .. } = closure;
        Value::constant(quote!(#lifetimes #capture |#inputs| #output { #checks #body }))
    }
}

/// `Type::name`, as far as the spelling of a path tells. A wrong guess does not compile.
fn is_associated(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    path.qself.is_some()
        || owner.is_some_and(|owner| shapes::is_capitalised(owner) || types::is_primitive(owner))
}

fn has_twin(path: &ExprPath, name: &Ident, arguments: usize) -> bool {
    let is_box = path
        .path
        .segments
        .iter()
        .any(|segment| ["Box", "Rc", "Arc"].iter().any(|it| segment.ident == it));
    let method = methods::classify(name, arguments.saturating_sub(1));
    matches!(method, Method::Pure | Method::Mutator) || is_box && name == "new"
}
