//! Values that are built from parts, and the standard macros.

use super::{Lowering, Value};
use crate::hir::macros::value_of;
use crate::hir::shapes::anchor;
use crate::hir::{Expr, ExprAssign, ExprCall, ExprRange, ExprStruct, Macro};
use crate::ir::*;
use crate::library::paths::{self, last_name};
use crate::library::{MacroKind, Name, spelling};
use crate::names::{self, code};
use crate::types::Ty;
use proc_macro2::Span;
use quote::quote;
use syn::token::Semi;
use syn::{Ident, Index, Member, Path};

fn split(values: Vec<Value>) -> (Vec<Code>, Vec<Source>) {
    values.into_iter().map(|value| (value.code, value.source)).unzip()
}

impl Lowering<'_> {
    /// A value whose parts lie at `steps` in its adjoint.
    fn assemble(
        &mut self,
        code: Code,
        steps: impl Iterator<Item = Step>,
        parts: Vec<Source>,
        span: Span,
    ) -> Value {
        if parts.iter().all(Source::is_constant) {
            return Value::constant(code);
        }
        self.temporary(code, Stored::Parts(steps.zip(parts).collect()), Ty::Unknown, span)
    }

    fn list(&mut self, items: &[&Expr], span: Span, code: impl FnOnce(Vec<Code>) -> Code) -> Value {
        let (codes, parts) = split(self.operands(items, Self::owned));
        self.assemble(
            code(codes),
            (0..).map(|at| Part::Element(Key::number(at)).at(span)),
            parts,
            span,
        )
    }

    fn repeated(&mut self, code: Code, source: Source, count: Option<Key>, span: Span) -> Value {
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
                Value { code: Code::Tuple(codes), source: Source::Tuple(parts) }
            }
            Expr::Array(array) => {
                self.list(&array.elems.iter().collect::<Vec<_>>(), span, Code::Array)
            }
            Expr::Repeat(repeat) => {
                let (Value { code, source }, length) = (self.owned(&repeat.expr), &repeat.len);
                self.repeated(Code::Repeat(Box::new(code), quote!(#length)), source, None, span)
            }
            Expr::Struct(ExprStruct { path, fields, rest, .. }) => {
                let values: Vec<&Expr> =
                    fields.iter().map(|field| &field.expr).chain(rest.as_deref()).collect();
                let (mut codes, parts) = split(self.operands(&values, Self::owned));
                let rest = codes.split_off(fields.len()).pop().map(Box::new);
                let members: Vec<&Member> = fields.iter().map(|field| &field.member).collect();
                let code = Code::Struct {
                    path: quote!(#path),
                    fields: members.iter().copied().cloned().zip(codes).collect(),
                    rest,
                }
                .parenthesised();
                let steps = members.iter().map(|member| Part::field(Some(path), member));
                let steps = steps.chain([Part::Rest.at(span)]);
                self.assemble(code, steps, parts, span)
            }
            Expr::Range(ExprRange { start, limits, end, .. }) => {
                let bounds: Vec<&Expr> = start.iter().chain(end).map(|bound| &**bound).collect();
                let (mut codes, parts) = split(self.operands(&bounds, Self::owned));
                let end = codes.split_off(usize::from(start.is_some())).pop().unwrap_or_default();
                let ends = ["start", "end"].into_iter().skip(usize::from(start.is_none()));
                let steps = ends.map(|name| Part::field(None, &Ident::new(name, span).into()));
                self.assemble(
                    codes.pop().unwrap_or_default().infix(limits, end).parenthesised(),
                    steps,
                    parts,
                    span,
                )
            }
            _ => Value::constant(expr),
        }
    }

    pub(super) fn construct(&mut self, call: &ExprCall, path: &Path) -> Value {
        let (constructor, span) = (&call.func, anchor(&call.func));
        let arguments: Vec<&Expr> = call.args.iter().collect();
        if paths::name(path) == Name::Some && arguments.len() == 1 {
            let Value { code, source } = self.expr(arguments[0]);
            return Value {
                code: Code::from(&**constructor).applied(vec![code]),
                source: Source::Maybe(Box::new(source), None),
            };
        }
        let (mut codes, parts) = split(self.operands(&arguments, Self::owned));
        let mut steps: Vec<Step> = (0..parts.len())
            .map(|at| Part::field(Some(path), &Member::Unnamed(Index { index: at as u32, span })))
            .collect();
        if let ([payload], [part]) = (&mut codes[..], &parts[..]) {
            if paths::name(path) == Name::Ok {
                steps = vec![Part::Payload.at(span)];
            } else if paths::name(path) == Name::Err && !part.is_constant() {
                let witness = self.tables.add(Witness);
                *payload = self.observe(
                    std::mem::take(payload),
                    span,
                    |probe| code!(span => #probe.bind(#witness);),
                );
                steps = vec![Part::Error(witness).at(span)];
            }
        }
        let mut code = Code::from(&**constructor).applied(codes);
        if matches!(&**constructor, Expr::Path(it) if it.is_free_constructor())
            && !parts.iter().all(Source::is_constant)
        {
            // The arguments stay out of any arm or block, which would drop their temporaries.
            let function = names::local("function", span);
            let blanks = vec![code!(span, rt => #rt::any_value()); parts.len()];
            let call = code!(span => |#function| #function(#(#blanks),*));
            code = Code::runtime(
                code!(span => built_by),
                vec![Code::from(&**constructor), code, call.into()],
                span,
            );
        }
        self.assemble(code, steps.into_iter(), parts, span)
    }

    pub(super) fn macro_call(&mut self, expr: &Expr, call: &Macro, end: Option<Semi>) -> Value {
        let Some(parsed) = call.parsed.as_ref() else {
            return Value::constant(expr);
        };
        let (path, span) = (&call.written.path, call.written.bang_token.span);
        let arguments: Vec<&Expr> = parsed.arguments.iter().collect();
        let again = |arguments| Code::Macro { path: path.clone(), kind: parsed.kind, arguments };
        match (parsed.kind, &arguments[..]) {
            (MacroKind::List, items) => self.list(items, span, again),
            (MacroKind::Repeat, [_, _]) => {
                let (codes, mut parts) = split(self.operands(&arguments, Self::owned));
                let (all, mut code) = (names::local("all", span), again(codes));
                if !parts[0].is_constant() {
                    code = code.named(
                        &all,
                        statements![code!(span, rt => #rt::probe(&#all).expect_repeated(&#all);)],
                    );
                }
                let count = self.for_forward_sweeps(&mut code, span, |all| quote!(#all.len()));
                self.repeated(code, parts.remove(0), count, span)
            }
            (MacroKind::Debug, [shown]) => {
                let Value { code, source } = self.expr(shown);
                Value { code: again(vec![code]), source }
            }
            _ if !arguments
                .iter()
                .any(|argument| self.facts.needs_lowering(value_of(argument))) =>
            {
                Value::constant(expr)
            }
            _ => {
                // The macro decides whether an argument is evaluated, so each is a branch.
                let (head, mut seal) = (self.current, vec![self.seal()]);
                let mut codes: Vec<Code> =
                    arguments.iter().map(|argument| self.optional(argument, head)).collect();
                self.branch_from(head, !self.facts.escapes(expr));
                // A crate's own assertion may drop its arguments, whose records still need types.
                if last_name(path).is_some_and(spelling::is_custom_assertion) {
                    let lowered = codes.iter().zip(&arguments);
                    let lowered = lowered.filter(|(_, it)| self.facts.needs_lowering(it));
                    let looks = lowered.map(|(code, _)| Stmt::Let {
                        pattern: quote!(_),
                        value: code.clone().parenthesised().prefixed(quote!(&)),
                        otherwise: None,
                    });
                    let unreached = Code::block(
                        statements![quote!(loop {}), Vec::from_iter(looks)],
                        Code::default(),
                    );
                    seal.push(Stmt::Expr(unreached.prefixed(code!(span => if false))));
                }
                if let [condition] = arguments[..]
                    && matches!(call.name, Name::assert | Name::debug_assert)
                {
                    codes.push(
                        quote!("assertion failed: {}", ::core::stringify!(#condition)).into(),
                    );
                }

                Value::constant(again(codes).suffixed(quote!(#end)).preceded(seal))
            }
        }
    }

    fn optional(&mut self, argument: &Expr, head: SegmentId) -> Code {
        let value = value_of(argument);
        if !self.facts.needs_lowering(value) {
            return argument.into();
        }
        self.branch_from(head, false);
        let code = self.sealed(value);
        match argument {
            Expr::Assign(ExprAssign { left, .. }) => code.prefixed(quote!(#left =)),
            _ => code,
        }
    }
}
