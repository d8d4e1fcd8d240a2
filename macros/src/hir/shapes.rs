//! Questions about the shape of an expression.

use super::{Block, Expr, ExprClosure, Stmt, print};
use crate::library::paths::last_name;
use crate::library::{Method, Name, paths};
use crate::names;
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Ident, UnOp};

/// What `expr` indexes, dereferences or takes a field of.
pub fn projected(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Index(index) => Some(&index.expr),
        Expr::Field(field) => Some(&field.base),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// `place`, and each that it is projected from.
pub fn bases(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(place), |place| projected(place))
}

/// Where a chain of projections starts.
pub fn root(expr: &Expr) -> &Expr {
    projected(expr).map_or(expr, root)
}

pub fn is_place(expr: &Expr) -> bool {
    projected(expr).is_some() || matches!(expr, Expr::Path(_))
}

/// The variable under fields and dereferences: a place that can be named again at no risk.
pub fn plain_root(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Path(_) => Some(expr),
        Expr::Index(_) => None,
        _ => projected(expr).and_then(plain_root),
    }
}

/// What `expr` borrows, or else itself.
pub fn unborrowed(expr: &Expr) -> &Expr {
    if let Expr::Reference(borrow) = expr { &borrow.expr } else { expr }
}

/// How many fields lie between a place and its variable.
pub fn fields_in(place: &Expr) -> usize {
    bases(place).filter(|place| matches!(place, Expr::Field(_))).count()
}

/// The parts of an index `[i, j]` or `(i, j)`.
pub fn coordinates(index: &Expr) -> Option<&[Expr]> {
    let parts = match index {
        Expr::Array(array) => &array.elems,
        Expr::Tuple(tuple) => &tuple.elems,
        _ => return None,
    };
    (!parts.is_empty()).then_some(parts)
}

/// A token that stands for `expr` in a message. The span of the whole would cost its length.
pub fn anchor(expr: &Expr) -> Span {
    match expr {
        Expr::Binary(expr) => expr.op.span(),
        Expr::Assign(expr) => expr.eq_token.span,
        Expr::MethodCall(expr) => expr.method.span(),
        Expr::Call(expr) => anchor(&expr.func),
        Expr::Index(expr) => expr.bracket_token.span.join(),
        Expr::Field(expr) => expr.member.span(),
        Expr::Cast(expr) => expr.as_token.span,
        Expr::Try(expr) => expr.question_token.span,
        Expr::Block(expr) => expr.block.brace_token.span.open(),
        Expr::If(expr) => expr.if_token.span,
        Expr::Match(expr) => expr.match_token.span,
        Expr::Path(expr) => last_name(&expr.path).map_or_else(|| expr.span(), Ident::span),
        Expr::Lit(expr) => expr.lit.span(),
        Expr::Reference(expr) => expr.and_token.span,
        Expr::Unary(expr) => expr.op.span(),
        Expr::ForLoop(expr) => expr.for_token.span,
        Expr::While(expr) => expr.while_token.span,
        Expr::Loop(expr) => expr.loop_token.span,
        _ => print::bare(expr).span(),
    }
}

/// The expressions that can give `expr` its value.
pub fn tails(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Block(block) => block_tails(&block.block),
        Expr::If(branch) => {
            let otherwise = branch.else_branch.iter().flat_map(|otherwise| tails(otherwise));
            block_tails(&branch.then_branch).into_iter().chain(otherwise).collect()
        }
        Expr::Match(choice) => choice.arms.iter().flat_map(|arm| tails(&arm.body)).collect(),
        _ => vec![expr],
    }
}

pub fn block_tails(block: &Block) -> Vec<&Expr> {
    match &block.stmts[..] {
        // What consumes an iterator in a variable, before the drops of that.
        [Stmt::Local(super::Local { pat: super::Pat::Ident(name), init: Some(init), .. }), ..]
            if names::number_of(&name.ident, "consumed").is_some() =>
        {
            tails(&init.expr)
        }
        [.., Stmt::Expr(last, None)] => tails(last),
        _ => Vec::new(),
    }
}

/// Whether the two are spelled alike, with the same variables. Only places, the arithmetic of
/// indices and constants can be.
pub fn is_same(a: &Expr, b: &Expr) -> bool {
    let both = |a: &Option<Box<Expr>>, b: &Option<Box<Expr>>| match (a, b) {
        (Some(a), Some(b)) => is_same(a, b),
        _ => a.is_none() && b.is_none(),
    };
    let alike = |a: &dyn ToTokens, b: &dyn ToTokens| {
        a.to_token_stream().to_string() == b.to_token_stream().to_string()
    };
    use std::mem::discriminant as kind;
    match (a, b) {
        (Expr::Path(a), Expr::Path(b)) => {
            a.variable == b.variable && (a.variable.is_some() || alike(a, b))
        }
        (Expr::Lit(a), Expr::Lit(b)) => alike(&a.lit, &b.lit),
        (Expr::Field(a), Expr::Field(b)) => a.member == b.member && is_same(&a.base, &b.base),
        (Expr::Index(a), Expr::Index(b)) => {
            is_same(&a.expr, &b.expr) && is_same(&a.index, &b.index)
        }
        (Expr::Unary(a), Expr::Unary(b)) => kind(&a.op) == kind(&b.op) && is_same(&a.expr, &b.expr),
        (Expr::Reference(a), Expr::Reference(b)) => is_same(&a.expr, &b.expr),
        (Expr::Binary(a), Expr::Binary(b)) => {
            kind(&a.op) == kind(&b.op) && is_same(&a.left, &b.left) && is_same(&a.right, &b.right)
        }
        (Expr::Range(a), Expr::Range(b)) => {
            kind(&a.limits) == kind(&b.limits) && both(&a.start, &b.start) && both(&a.end, &b.end)
        }
        _ => false,
    }
}

/// Whether `part` is written somewhere in `whole`.
pub fn mentions(whole: &Expr, part: &Expr) -> bool {
    let is_hidden =
        |names: &[super::Binding]| root(part).variable().is_some_and(|it| names.contains(&it));
    whole.any(|inner| match inner {
        Expr::Macro(call) => is_hidden(&call.mac.mentions),
        _ => is_same(inner, part),
    })
}

/// What `expr` is a clone of, or else itself.
pub fn uncopied(expr: &Expr) -> &Expr {
    match expr {
        Expr::MethodCall(call) if call.name == Name::clone => uncopied(&call.receiver),
        expr => expr,
    }
}

/// Whether it is a generator, or a call of the user's, which may return one.
pub fn may_be_lazy(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => call
            .func
            .item()
            .is_some_and(|it| !paths::is_constructor(&it.path) && !paths::is_standard(&it.path)),
        Expr::MethodCall(call) if call.name == Name::map => may_be_lazy(&call.receiver),
        Expr::MethodCall(call) => call.class() == Method::Unknown && !call.is_of_iterators(),
        expr => expr.generator().is_some(),
    }
}

/// The closure that `expr` is or borrows. A generator is an iterator.
pub fn closure_within(expr: &Expr) -> Option<&ExprClosure> {
    match expr {
        Expr::Closure(closure) if closure.generator().is_none() => Some(closure),
        Expr::Reference(borrow) => closure_within(&borrow.expr),
        _ => None,
    }
}
