//! Prints the tree as Rust. The tokens at either end of each expression keep their spans.

use super::*;
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, TokenStreamExt, quote};
use syn::{AttrStyle, BinOp, Member};

pub fn grouped(delimiter: Delimiter, span: Span, inside: TokenStream) -> Group {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group
}

/// How tightly it binds.
fn precedence(expr: &Expr) -> u8 {
    match expr {
        _ if expr.is_parenthesised() => ATOM,
        Expr::Closure(_) | Expr::Break(_) | Expr::Return(_) | Expr::Continue(_) => 0,
        Expr::Assign(_) => ASSIGNMENT,
        Expr::Range(_) => 2,
        Expr::Binary(binary) => level_of(binary),
        Expr::Let(_) => 5,
        Expr::Cast(_) => 13,
        Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) => PREFIX,
        _ => ATOM,
    }
}

fn level_of(binary: &ExprBinary) -> u8 {
    use BinOp::*;
    match binary.op {
        Or(_) => 3,
        And(_) => 4,
        Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => COMPARISON,
        BitOr(_) => 7,
        BitXor(_) => 8,
        BitAnd(_) => 9,
        Shl(_) | Shr(_) => 10,
        Add(_) | Sub(_) => 11,
        Mul(_) | Div(_) | Rem(_) => 12,
        _ => ASSIGNMENT,
    }
}

const ASSIGNMENT: u8 = 1;
const COMPARISON: u8 = 6;
const PREFIX: u8 = 14;
const ATOM: u8 = 15;

/// An expression in a place that demands this precedence.
struct Operand<'e>(&'e Expr, u8);

impl ToTokens for Operand<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let &Operand(expr, least) = self;
        if precedence(expr) < least {
            tokens.extend(quote!((#expr)))
        } else {
            expr.to_tokens(tokens)
        }
    }
}

/// The same on the left, where a block could end the statement.
fn leading(expr: &Expr, least: u8) -> Operand<'_> {
    let is_block = matches!(
        expr,
        Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) | Expr::Unsafe(_)
    );
    Operand(expr, if is_block && !expr.is_parenthesised() { u8::MAX } else { least })
}

/// The same on the right, where one that starts with a keyword needs no parentheses.
fn trailing(expr: &Expr, least: u8) -> Operand<'_> {
    Operand(expr, if precedence(expr) == 0 { 0 } else { least })
}

fn list(
    delimiter: Delimiter,
    span: proc_macro2::extra::DelimSpan,
    items: &[impl ToTokens],
) -> Group {
    grouped(delimiter, span.join(), quote!(#(#items),*))
}

fn tuple(span: proc_macro2::extra::DelimSpan, items: &[impl ToTokens], is_lone: bool) -> Group {
    let comma = is_lone.then(|| quote!(,));
    grouped(Delimiter::Parenthesis, span.join(), quote!(#(#items),* #comma))
}

impl ToTokens for Expr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Head { parentheses, attrs, .. } = self.head();
        // An inner attribute of a block means the same before it.
        let outer = |it: &syn::Attribute| syn::Attribute { style: AttrStyle::Outer, ..it.clone() };
        let is_closure = matches!(self, Expr::Closure(_));
        tokens.append_all(attrs.iter().filter(|_| !is_closure).map(outer));
        match parentheses {
            Some(span) => tokens.append(grouped(Delimiter::Parenthesis, *span, bare(self))),
            // This keeps the frames of a long sum small.
            None if let Expr::Binary(binary) = self => binary.to_tokens(tokens),
            None => tokens.extend(bare(self)),
        }
    }
}

/// Without its parentheses.
pub fn bare(expr: &Expr) -> TokenStream {
    match expr {
        Expr::Array(it) => {
            list(Delimiter::Bracket, it.bracket_token.span, &it.elems).into_token_stream()
        }
        Expr::Assign(it) => joined(&[&leading(&it.left, 2), &it.eq_token, &it.right]),
        Expr::Binary(it) => it.to_token_stream(),
        Expr::Block(it) => joined(&[&it.label, &it.block]),
        Expr::Break(it) => joined(&[&it.break_token, &it.label, &it.expr]),
        Expr::Call(it) => joined(&[
            &leading(&it.func, ATOM),
            &list(Delimiter::Parenthesis, it.paren_token.span, &it.args),
        ]),
        Expr::Cast(it) => joined(&[&leading(&it.expr, 13), &it.as_token, &it.ty]),
        Expr::Closure(it) => it.to_token_stream(),
        Expr::Continue(it) => joined(&[&it.continue_token, &it.label]),
        Expr::Field(it) => joined(&[&leading(&it.base, ATOM), &quote!(.), &it.member]),
        Expr::ForLoop(it) => {
            joined(&[&it.label, &it.for_token, &it.pat, &quote!(in), &it.expr, &it.body])
        }
        Expr::If(it) => {
            let otherwise = it.else_branch.as_deref().map(|otherwise| match otherwise {
                Expr::If(_) | Expr::Block(ExprBlock { label: None, .. })
                    if !otherwise.is_parenthesised() =>
                {
                    quote!(else #otherwise)
                }
                _ => quote!(else { #otherwise }),
            });
            joined(&[&it.if_token, &it.cond, &it.then_branch, &otherwise])
        }
        Expr::Index(it) => joined(&[
            &leading(&it.expr, ATOM),
            &list(Delimiter::Bracket, it.bracket_token.span, &[&it.index]),
        ]),
        Expr::Let(it) => joined(&[&it.let_token, &it.pat, &quote!(=), &Operand(&it.expr, 6)]),
        Expr::Lit(it) => it.lit.to_token_stream(),
        Expr::Loop(it) => joined(&[&it.label, &it.loop_token, &it.body]),
        Expr::Macro(it) => it.mac.to_token_stream(),
        Expr::Match(it) => joined(&[
            &it.match_token,
            &it.expr,
            &list(Delimiter::Brace, it.brace_token.span, &it.arms),
        ]),
        Expr::MethodCall(it) => it.to_token_stream(),
        Expr::Path(it) => it.to_token_stream(),
        Expr::Range(it) => it.to_token_stream(),
        Expr::RawAddr(it) => {
            joined(&[&it.and_token, &quote!(raw), &it.mutability, &Operand(&it.expr, PREFIX)])
        }
        Expr::Reference(it) => {
            joined(&[&it.and_token, &it.mutability, &trailing(&it.expr, PREFIX)])
        }
        Expr::Repeat(it) => grouped(
            Delimiter::Bracket,
            it.bracket_token.span.join(),
            joined(&[&it.expr, &quote!(;), &it.len]),
        )
        .into_token_stream(),
        Expr::Return(it) => joined(&[&it.return_token, &it.expr]),
        Expr::Struct(ExprStruct { qself, path, brace_token, fields, dot2_token, rest, .. }) => {
            let inside = quote!(#(#fields,)* #dot2_token #rest);
            joined(&[
                &qualified(qself, path),
                &grouped(Delimiter::Brace, brace_token.span.join(), inside),
            ])
        }
        Expr::Try(it) => joined(&[&leading(&it.expr, ATOM), &it.question_token]),
        Expr::Tuple(it) => {
            tuple(it.paren_token.span, &it.elems, it.elems.len() == 1).into_token_stream()
        }
        Expr::Unary(it) => joined(&[&it.op, &trailing(&it.expr, PREFIX)]),
        Expr::Unsafe(it) => joined(&[&it.unsafe_token, &it.block]),
        Expr::While(it) => joined(&[&it.label, &it.while_token, &it.cond, &it.body]),
        Expr::Constant(ExprConstant { tokens, .. })
        | Expr::Verbatim(ExprVerbatim { tokens, .. }) => tokens.clone(),
    }
}

fn joined(parts: &[&dyn ToTokens]) -> TokenStream {
    let mut tokens = TokenStream::new();
    parts.iter().for_each(|part| part.to_tokens(&mut tokens));
    tokens
}

fn qualified(qself: &Option<syn::QSelf>, path: &syn::Path) -> TokenStream {
    match qself {
        None => path.to_token_stream(),
        _ => syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() }
            .into_token_stream(),
    }
}

/// A field is in shorthand for as long as its value has its name.
fn field(
    attrs: &[syn::Attribute],
    member: &Member,
    shorthand: Option<&syn::Ident>,
    value: &dyn ToTokens,
) -> TokenStream {
    let name = (!matches!(member, Member::Named(name) if Some(name) == shorthand))
        .then(|| quote!(#member:));
    quote!(#(#attrs)* #name #value)
}

impl ToTokens for ExprBinary {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (left, right) = match level_of(self) {
            ASSIGNMENT => (ASSIGNMENT + 1, 0),
            COMPARISON => (COMPARISON + 1, COMPARISON + 1),
            own => (own, own + 1),
        };
        leading(&self.left, left).to_tokens(tokens);
        self.op.to_tokens(tokens);
        trailing(&self.right, right).to_tokens(tokens);
    }
}

macro_rules! print {
    ($($Node:ident: |$it:pat_param| $tokens:expr;)*) => {$(
        impl ToTokens for $Node {
            fn to_tokens(&self, tokens: &mut TokenStream) {
                let $it = self;
                tokens.extend($tokens);
            }
        }
    )*};
}

print! {
    ExprPath: |it| qualified(&it.qself, &it.path);
    ExprRange: |it| {
        joined(&[&it.start.as_deref().map(|it| leading(it, 3)), &it.limits, &it.end.as_deref().map(|it| trailing(it, 3))])
    };
    ExprMethodCall: |it| {
        let arguments = list(Delimiter::Parenthesis, it.paren_token.span, &it.args);
        joined(&[&leading(&it.receiver, ATOM), &quote!(.), &it.method, &it.turbofish, &arguments])
    };
    ExprClosure: |ExprClosure { head, lifetimes, asyncness, capture, or1_token, inputs, or2_token, output, body }| {
        let is_block = matches!(**body, Expr::Block(ExprBlock { label: None, .. })) && !body.is_parenthesised();
        let body = if is_block || matches!(output, syn::ReturnType::Default) { quote!(#body) } else { quote!({ #body }) };
        let attrs = &head.attrs;
        quote!(#(#attrs)* #lifetimes #asyncness #capture #or1_token #(#inputs),* #or2_token #output #body)
    };
    Arm: |Arm { attrs, pat, guard, body }| {
        let guard = guard.iter();
        quote!(#(#attrs)* #pat #(if #guard)* => #body)
    };
    FieldValue: |it| {
        let name = if let Expr::Path(value) = &it.expr { value.path.get_ident() } else { None };
        field(&it.attrs, &it.member, name.filter(|_| it.is_shorthand), &it.expr)
    };
    FieldPat: |it| {
        let name = if let Pat::Ident(binding) = &*it.pat { Some(&binding.ident) } else { None };
        field(&it.attrs, &it.member, name.filter(|_| it.is_shorthand), &it.pat)
    };
    Macro: |it| it.written.to_token_stream();
    Block: |Block { brace_token, stmts }| {
        grouped(Delimiter::Brace, brace_token.span.join(), quote!(#(#stmts)*)).into_token_stream()
    };
    Local: |Local { attrs, let_token, pat, init, semi_token }| {
        let init = init.as_ref().map(|LocalInit { expr, diverge }| match diverge.as_deref() {
            None => quote!(= #expr),
            Some(otherwise @ Expr::Block(_)) if !otherwise.is_parenthesised() => quote!(= (#expr) else #otherwise),
            Some(otherwise) => quote!(= (#expr) else { #otherwise }),
        });
        quote!(#(#attrs)* #let_token #pat #init #semi_token)
    };
    Stmt: |it| match it {
        Stmt::Local(local) => local.to_token_stream(),
        Stmt::Item(item) => item.to_token_stream(),
        Stmt::Expr(expr, end) => quote!(#expr #end),
        Stmt::Macro(StmtMacro { attrs, mac, semi_token, .. }) => quote!(#(#attrs)* #mac #semi_token),
    };
    Pat: |it| match it {
        Pat::Ident(PatIdent { by_ref, mutability, ident, subpat, .. }) => {
            let inner = subpat.iter();
            quote!(#by_ref #mutability #ident #(@ #inner)*)
        }
        Pat::Or(cases) => quote!((#(#cases)|*)),
        Pat::Reference(PatReference { and_token, mutability, pat }) => match **pat {
            Pat::Ident(PatIdent { mutability: Some(_), .. }) => quote!(#and_token #mutability (#pat)),
            _ => quote!(#and_token #mutability #pat),
        },
        Pat::Slice(it) => list(Delimiter::Bracket, it.bracket_token.span, &it.elems).into_token_stream(),
        Pat::Struct(PatStruct { path, brace_token, fields, rest }) => {
            joined(&[path, &grouped(Delimiter::Brace, brace_token.span.join(), quote!(#(#fields,)* #rest))])
        }
        Pat::Tuple(it) => {
            tuple(it.paren_token.span, &it.elems, matches!(&it.elems[..], [only] if !only.is_rest())).into_token_stream()
        }
        Pat::TupleStruct(it) => joined(&[&it.path, &list(Delimiter::Parenthesis, it.paren_token.span, &it.elems)]),
        Pat::Type(it) => joined(&[&it.pat, &it.colon_token, &it.ty]),
        Pat::Rest(token) => token.to_token_stream(),
        Pat::Wild(token) => token.to_token_stream(),
        Pat::Macro(call) => call.to_token_stream(),
        Pat::Constant(constant) => constant.to_token_stream(),
    };
}
