//! Values that are built from parts, and the standard macros.

use super::places::{field_of, number, step};
use super::{Lowering, Value};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::macros::{self, MacroKind, value_of};
use crate::syntax::shapes::{anchor, ends_with, is_free_constructor, last_name};
use crate::types::Ty;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::token::Semi;
use syn::{Expr, ExprCall, ExprRange, ExprStruct, Ident, Index, Macro, Member, Path};

fn split(values: Vec<Value>) -> (Vec<TokenStream>, Vec<Source>) {
    values.into_iter().map(|value| (value.code, value.source)).unzip()
}

impl Lowering<'_> {
    /// A value whose parts lie at `steps` in its adjoint.
    fn assemble(
        &mut self,
        code: TokenStream,
        steps: impl Iterator<Item = Step>,
        parts: Vec<Source>,
        span: Span,
    ) -> Value {
        if parts.iter().all(Source::is_constant) {
            return Value::constant(code);
        }
        self.temporary(code, Stored::Parts(steps.zip(parts).collect()), Ty::Unknown, span)
    }

    fn list(
        &mut self,
        items: &[&Expr],
        span: Span,
        code: impl FnOnce(&[TokenStream]) -> TokenStream,
    ) -> Value {
        let (codes, parts) = split(self.operands(items, Self::owned));
        self.assemble(code(&codes), (0..).map(|at| step(number(at), span)), parts, span)
    }

    fn repeated(
        &mut self,
        code: TokenStream,
        source: Source,
        count: Option<Key>,
        span: Span,
    ) -> Value {
        if source.is_constant() {
            Value::constant(code)
        } else {
            self.temporary(code, Stored::Repeat(source, count), Ty::Unknown, span)
        }
    }

    pub(super) fn literal(&mut self, expr: &Expr) -> Value {
        let span = anchor(expr);
        match expr {
            Expr::Tuple(tuple) => {
                let (codes, parts) =
                    split(self.operands(&tuple.elems.iter().collect::<Vec<_>>(), Self::expr));
                Value { code: quote!((#(#codes,)*)), source: Source::Tuple(parts) }
            }
            Expr::Array(array) => self.list(
                &array.elems.iter().collect::<Vec<_>>(),
                span,
                |items| quote!([#(#items),*]),
            ),
            Expr::Repeat(repeat) => {
                let (Value { code, source }, length) = (self.owned(&repeat.expr), &repeat.len);
                self.repeated(quote!([#code; #length]), source, None, span)
            }
            Expr::Struct(ExprStruct { path, fields, dot2_token, rest, .. }) => {
                let values: Vec<&Expr> =
                    fields.iter().map(|field| &field.expr).chain(rest.as_deref()).collect();
                let (mut codes, parts) = split(self.operands(&values, Self::owned));
                let rest = codes.split_off(fields.len());
                let members: Vec<&Member> = fields.iter().map(|field| &field.member).collect();
                let code = quote!((#path { #(#members: #codes,)* #dot2_token #(#rest)* }));
                let steps = members.iter().map(|member| field_of(Some(path), member));
                let steps = steps.chain([step(Key::fixed(code!(span, rt => #rt::Rest)), span)]);
                self.assemble(code, steps, parts, span)
            }
            Expr::Range(ExprRange { start, limits, end, .. }) => {
                let bounds: Vec<&Expr> = start.iter().chain(end).map(|bound| &**bound).collect();
                let (mut codes, parts) = split(self.operands(&bounds, Self::owned));
                let end = codes.split_off(usize::from(start.is_some()));
                let ends = ["start", "end"].into_iter().skip(usize::from(start.is_none()));
                let steps = ends.map(|name| field_of(None, &Ident::new(name, span).into()));
                self.assemble(quote!((#(#codes)* #limits #(#end)*)), steps, parts, span)
            }
            _ => Value::constant(expr),
        }
    }

    pub(super) fn construct(&mut self, call: &ExprCall, path: &Path) -> Value {
        let (constructor, span) = (&call.func, anchor(&call.func));
        let arguments: Vec<&Expr> = call.args.iter().collect();
        if ends_with(path, "Some") && arguments.len() == 1 {
            let Value { code, source } = self.expr(arguments[0]);
            return Value {
                code: quote!(#constructor(#code)),
                source: Source::Maybe(Box::new(source), None),
            };
        }
        let (mut codes, parts) = split(self.operands(&arguments, Self::owned));
        let mut steps: Vec<Step> = (0..parts.len())
            .map(|at| field_of(Some(path), &Member::Unnamed(Index { index: at as u32, span })))
            .collect();
        if let ([payload], [part]) = (&mut codes[..], &parts[..]) {
            if ends_with(path, "Ok") {
                steps = vec![step(Key::fixed(code!(span, rt => #rt::Payload)), span)];
            } else if ends_with(path, "Err") && !part.is_constant() {
                let witness = self.tables.add(Witness);
                *payload = self.observe(
                    payload.clone(),
                    span,
                    |probe| code!(span => #probe.bind(#witness);),
                );
                steps = vec![step(Key::fixed(code!(span, rt => #rt::Error(#witness))), span)];
            }
        }
        let mut code = quote!(#constructor(#(#codes),*));
        if matches!(&**constructor, Expr::Path(it) if is_free_constructor(it))
            && !parts.iter().all(Source::is_constant)
        {
            // The arguments stay out of any arm or block, which would drop their temporaries.
            let function = names::local("function", span);
            let blanks = vec![code!(span, rt => #rt::any_value()); codes.len()];
            let call = code!(span => |#function| #function(#(#blanks),*));
            code = code!(span, rt => #rt::built_by(#constructor, #code, #call));
        }
        self.assemble(code, steps.into_iter(), parts, span)
    }

    pub(super) fn macro_call(&mut self, expr: &Expr, call: &Macro, end: Option<Semi>) -> Value {
        let Some(parsed) = self.function.macro_calls.get(call) else {
            return Value::constant(expr);
        };
        let (path, span) = (&call.path, call.bang_token.span);
        let arguments: Vec<&Expr> = parsed.arguments.iter().collect();
        match (parsed.kind, &arguments[..]) {
            (MacroKind::List, items) => self.list(items, span, |items| quote!(#path![#(#items),*])),
            (MacroKind::Repeat, [_, _]) => {
                let (codes, mut parts) = split(self.operands(&arguments, Self::owned));
                let (all, mut code) = (names::local("all", span), quote!(#path![#(#codes);*]));
                if !parts[0].is_constant() {
                    code = code!(span, rt => (match #code { #all => { #rt::probe(&#all).expect_repeated(&#all); #all } }));
                }
                let count = self.for_forward_sweeps(&mut code, span, |all| quote!(#all.len()));
                self.repeated(code, parts.remove(0), count, span)
            }
            (MacroKind::Debug, [shown]) => {
                let Value { code, source } = self.expr(shown);
                Value { code: quote!(#path!(#code)), source }
            }
            _ if !arguments
                .iter()
                .any(|argument| self.facts.needs_lowering(value_of(argument))) =>
            {
                Value::constant(expr)
            }
            _ => {
                // The macro decides whether an argument is evaluated, so each is a branch.
                let (head, mut seal) = (self.current, self.seal());
                let mut codes: Vec<TokenStream> =
                    arguments.iter().map(|argument| self.optional(argument, head)).collect();
                self.branch_from(head, !self.facts.escapes(expr));
                // A crate's own assertion may drop its arguments, whose records still need types.
                if last_name(path).is_some_and(macros::is_custom_assertion) {
                    let lowered = codes.iter().zip(&arguments);
                    let lowered = lowered.filter(|(_, it)| self.facts.needs_lowering(it));
                    let lowered = lowered.map(|(code, _)| code);
                    seal.extend(code!(span => if false { loop {} #(let _ = &(#lowered);)* }));
                }
                if let [condition] = arguments[..]
                    && last_name(path)
                        .is_some_and(|name| name == "assert" || name == "debug_assert")
                {
                    codes.push(quote!("assertion failed: {}", ::core::stringify!(#condition)));
                }

                let arguments = parsed.kind.joined(&codes);
                Value::constant(self.before(seal, quote!(#path!(#arguments) #end)))
            }
        }
    }

    fn optional(&mut self, argument: &Expr, head: SegmentId) -> TokenStream {
        let value = value_of(argument);
        if !self.facts.needs_lowering(value) {
            return argument.to_token_stream();
        }
        self.branch_from(head, false);
        let (code, seal) = (self.expr(value).code, self.seal());
        let code = self.after(code, seal);
        match argument {
            Expr::Assign(syn::ExprAssign { left, .. }) => quote!(#left = #code),
            _ => code,
        }
    }
}
