//! Makes the tree from syn's.

use super::*;
use crate::library::{Name, paths};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};

#[allow(clippy::boxed_local, reason = "unboxing here keeps the caller's frame small")]
fn boxed(expr: Box<syn::Expr>) -> Box<Expr> {
    Box::new((*expr).into())
}

fn each<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Each line has a kind, the fields that are the same in both trees, and those that are converted.
macro_rules! convert {
    ($expr:ident, $it:ident; $($Kind:ident($Node:ident) [$($same:ident)*] { $($field:ident: $value:expr),* })*) => {
        {
            // A function for each kind keeps the frames of this recursion small.
            let convert: fn(syn::Expr) -> Expr = match &$expr {
                $(syn::Expr::$Kind(_) => |expr| {
                    let syn::Expr::$Kind($it) = expr else { return other_expr(expr) };
                    Expr::$Kind($Node {
                        $($field: $value,)*
                        $($same: $it.$same,)*
                        head: Head { attrs: $it.attrs, ..Head::default() },
                    })
                },)*
                _ => other_expr,
            };
            convert($expr)
        }
    };
}

impl From<syn::Expr> for Expr {
    fn from(expr: syn::Expr) -> Self {
        convert! {
            expr, it;
            Array(ExprArray) [bracket_token] { elems: each(it.elems) }
            Assign(ExprAssign) [eq_token] { left: boxed(it.left), right: boxed(it.right) }
            Binary(ExprBinary) [op] { left: boxed(it.left), right: boxed(it.right) }
            Block(ExprBlock) [label] { block: it.block.into() }
            Break(ExprBreak) [break_token label] { expr: it.expr.map(boxed), target: None }
            Call(ExprCall) [paren_token] { func: boxed(it.func), args: each(it.args) }
            Cast(ExprCast) [as_token ty] { expr: boxed(it.expr) }
            Closure(ExprClosure) [lifetimes asyncness capture or1_token or2_token output] {
                inputs: each(it.inputs), body: boxed(it.body)
            }
            Continue(ExprContinue) [continue_token label] { target: None }
            Field(ExprField) [member] { base: boxed(it.base) }
            ForLoop(ExprForLoop) [label for_token] {
                pat: Box::new((*it.pat).into()), expr: boxed(it.expr), body: it.body.into()
            }
            If(ExprIf) [if_token] {
                cond: boxed(it.cond), then_branch: it.then_branch.into(),
                else_branch: it.else_branch.map(|(_, otherwise)| boxed(otherwise))
            }
            Index(ExprIndex) [bracket_token] { expr: boxed(it.expr), index: boxed(it.index) }
            Let(ExprLet) [let_token] { pat: Box::new((*it.pat).into()), expr: boxed(it.expr) }
            Lit(ExprLit) [lit] {}
            Loop(ExprLoop) [label loop_token] { body: it.body.into() }
            Macro(ExprMacro) [] { mac: it.mac.into() }
            Match(ExprMatch) [match_token brace_token] { expr: boxed(it.expr), arms: each(it.arms) }
            MethodCall(ExprMethodCall) [method turbofish paren_token] {
                name: Name::of(&it.method), receiver: boxed(it.receiver), args: each(it.args)
            }
            Path(ExprPath) [qself path] { name: paths::name(&it.path), variable: None }
            Range(ExprRange) [limits] { start: it.start.map(boxed), end: it.end.map(boxed) }
            RawAddr(ExprRawAddr) [and_token mutability] { expr: boxed(it.expr) }
            Reference(ExprReference) [and_token mutability] { expr: boxed(it.expr) }
            Repeat(ExprRepeat) [bracket_token len] { expr: boxed(it.expr) }
            Return(ExprReturn) [return_token] { expr: it.expr.map(boxed), target: None }
            Struct(ExprStruct) [qself path brace_token dot2_token] {
                fields: each(it.fields), rest: it.rest.map(boxed)
            }
            Try(ExprTry) [question_token] { expr: boxed(it.expr), target: None }
            Tuple(ExprTuple) [paren_token] { elems: each(it.elems) }
            Unary(ExprUnary) [op] { expr: boxed(it.expr) }
            Unsafe(ExprUnsafe) [unsafe_token] { block: it.block.into() }
            While(ExprWhile) [label while_token] { cond: boxed(it.cond), body: it.body.into() }
        }
    }
}

fn other_expr(expr: syn::Expr) -> Expr {
    let (mut attrs, span, inner) = match expr {
        syn::Expr::Paren(it) => (it.attrs, Some(it.paren_token.span.join()), it.expr),
        // rustc ignores the invisible parentheses of a `macro_rules!` fragment in our output.
        syn::Expr::Group(it) => {
            let is_atom = matches!(*it.expr, syn::Expr::Path(_) | syn::Expr::Lit(_));
            (it.attrs, (!is_atom).then_some(it.group_token.span), it.expr)
        }
        syn::Expr::Const(_) | syn::Expr::Infer(_) => {
            return Expr::Constant(ExprConstant {
                head: Head::default(),
                tokens: expr.into_token_stream(),
            });
        }
        _ => return Expr::verbatim(expr.into_token_stream()),
    };
    let mut inner = Expr::from(*inner);
    let head = inner.head_mut();
    head.attrs.append(&mut attrs);
    head.parentheses = span.or(head.parentheses);
    inner
}

impl From<syn::Arm> for Arm {
    fn from(syn::Arm { attrs, pat, guard, body, .. }: syn::Arm) -> Self {
        Arm { attrs, pat: pat.into(), guard: guard.map(|(_, test)| boxed(test)), body: boxed(body) }
    }
}

impl From<syn::FieldValue> for FieldValue {
    fn from(syn::FieldValue { attrs, member, colon_token, expr }: syn::FieldValue) -> Self {
        FieldValue { attrs, member, is_shorthand: colon_token.is_none(), expr: expr.into() }
    }
}

impl From<syn::Macro> for Macro {
    fn from(written: syn::Macro) -> Self {
        let (name, parsed) = (paths::name(&written.path), macros::parse(&written));
        Macro { written, name, parsed, mentions: Vec::new() }
    }
}

impl From<syn::Block> for Block {
    fn from(block: syn::Block) -> Self {
        Block { brace_token: block.brace_token, stmts: each(block.stmts) }
    }
}

impl From<syn::Stmt> for Stmt {
    fn from(statement: syn::Stmt) -> Self {
        let (attrs, mac, semi_token) = match statement {
            syn::Stmt::Local(syn::Local { attrs, let_token, pat, init, semi_token }) => {
                let init = init.map(|it| LocalInit {
                    expr: boxed(it.expr),
                    diverge: it.diverge.map(|(_, otherwise)| boxed(otherwise)),
                });
                return Stmt::Local(Local { attrs, let_token, pat: pat.into(), init, semi_token });
            }
            syn::Stmt::Expr(expr, end) => return Stmt::Expr(expr.into(), end),
            syn::Stmt::Item(syn::Item::Macro(it)) if it.ident.is_none() => {
                (it.attrs, Macro::from(it.mac), it.semi_token)
            }
            syn::Stmt::Item(item) => return Stmt::Item(Box::new(item)),
            syn::Stmt::Macro(it) => (it.attrs, it.mac.into(), it.semi_token),
        };
        if mac.parsed.is_none() && expansions::written_out(&mac).is_none() {
            return Stmt::Macro(StmtMacro { attrs, mac, semi_token, shadows: Vec::new() });
        }
        Stmt::Expr(
            Expr::Macro(ExprMacro { head: Head { attrs, ..Head::default() }, mac }),
            semi_token,
        )
    }
}

impl From<syn::Pat> for Pat {
    fn from(pattern: syn::Pat) -> Self {
        let boxed = |inner: Box<syn::Pat>| Box::new(Pat::from(*inner));
        match pattern {
            syn::Pat::Ident(syn::PatIdent { by_ref, mutability, ident, subpat, .. })
                if Name::of(&ident) != Name::None =>
            {
                let subpat = subpat.map(|(_, inner)| boxed(inner));
                Pat::Ident(PatIdent { by_ref, mutability, ident, subpat, binding: None })
            }
            syn::Pat::Paren(inner) if !matches!(*inner.pat, syn::Pat::Range(_)) => {
                (*inner.pat).into()
            }
            syn::Pat::Or(it) => Pat::Or(each(it.cases)),
            syn::Pat::Reference(syn::PatReference { and_token, mutability, pat, .. }) => {
                Pat::Reference(PatReference { and_token, mutability, pat: boxed(pat) })
            }
            syn::Pat::Slice(it) => {
                Pat::Slice(PatSlice { bracket_token: it.bracket_token, elems: each(it.elems) })
            }
            syn::Pat::Struct(syn::PatStruct {
                qself: None,
                path,
                brace_token,
                fields,
                rest,
                ..
            }) => {
                let field = |syn::FieldPat { attrs, member, colon_token, pat }| FieldPat {
                    attrs,
                    member,
                    is_shorthand: colon_token.is_none(),
                    pat: boxed(pat),
                };
                let (fields, rest) =
                    (fields.into_iter().map(field).collect(), rest.map(|it| it.dot2_token));
                Pat::Struct(PatStruct { path, brace_token, fields, rest })
            }
            syn::Pat::Tuple(it) => {
                Pat::Tuple(PatTuple { paren_token: it.paren_token, elems: each(it.elems) })
            }
            syn::Pat::TupleStruct(syn::PatTupleStruct {
                qself: None,
                path,
                paren_token,
                elems,
                ..
            }) => Pat::TupleStruct(PatTupleStruct {
                name: paths::name(&path),
                path,
                paren_token,
                elems: each(elems),
            }),
            syn::Pat::Type(syn::PatType { pat, colon_token, ty, .. }) => {
                Pat::Type(PatType { pat: boxed(pat), colon_token, ty })
            }
            syn::Pat::Rest(it) => Pat::Rest(it.dot2_token),
            syn::Pat::Wild(it) => Pat::Wild(it.underscore_token),
            syn::Pat::Macro(it) => Pat::Macro(it.mac),
            other => Pat::Constant(Box::new(other)),
        }
    }
}

macro_rules! parse_by {
    ($($Node:ident: $parser:expr;)*) => {$(
        impl Parse for $Node {
            fn parse(input: ParseStream) -> syn::Result<Self> {
                $parser(input).map(Self::from)
            }
        }
    )*};
}

parse_by! {
    Expr: syn::Expr::parse;
    Block: syn::Block::parse;
    Stmt: syn::Stmt::parse;
    Pat: syn::Pat::parse_multi_with_leading_vert;
}

impl Parse for ExprPath {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let syn::ExprPath { qself, path, .. } = input.parse()?;
        Ok(ExprPath {
            head: Head::default(),
            qself,
            name: paths::name(&path),
            path,
            variable: None,
        })
    }
}
