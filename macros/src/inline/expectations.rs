//! What the place of an expression says about it.

use super::Inliner;
use super::recognition::Evidence;
use super::wrappers::Wrapper;
use crate::analysis::Form;
use crate::names::code;
use crate::syntax::shapes::{anchor, ends_with, is_constructor, unparenthesised};
use crate::vocabulary::methods::{self, Method, is_adaptor, is_among};
use proc_macro2::TokenStream;
use syn::{Block, Expr, Pat, Stmt, Type};

#[derive(Clone)]
pub(super) enum Expected {
    Type(Box<Type>),
    /// An argument. If it is a chain, it has to be collected.
    Argument,
    /// The result of a function that returns an iterator.
    Items,
    /// An `Option` or a `Result`.
    Wrapper,
    /// An array of this length.
    Array(usize),
}

/// The expressions that can give `expr` its value.
pub(super) fn tails(expr: &Expr) -> Vec<&Expr> {
    match unparenthesised(expr) {
        Expr::Block(block) => block_tails(&block.block),
        Expr::If(branch) => {
            let otherwise = branch.else_branch.iter().flat_map(|(_, otherwise)| tails(otherwise));
            block_tails(&branch.then_branch).into_iter().chain(otherwise).collect()
        }
        Expr::Match(choice) => choice.arms.iter().flat_map(|arm| tails(&arm.body)).collect(),
        expr => vec![expr],
    }
}

pub(super) fn block_tails(block: &Block) -> Vec<&Expr> {
    match &block.stmts[..] {
        // What consumes an iterator in a variable, before the drops of that.
        [Stmt::Local(syn::Local { pat: syn::Pat::Ident(name), init: Some(init), .. }), ..]
            if crate::names::number_of(&name.ident, "consumed").is_some() =>
        {
            tails(&init.expr)
        }
        [.., Stmt::Expr(last, None)] => tails(last),
        _ => Vec::new(),
    }
}

impl Inliner<'_> {
    pub(super) fn expect(&mut self, ends: Vec<&Expr>, expected: &Expected) {
        for end in ends {
            self.expected.insert(end, expected.clone());
            if let (Expr::Call(call), Expected::Type(ty)) = (end, expected)
                && let Some((wrapper, Some(payload))) = Wrapper::of_type(ty)
                && Wrapper::made_by(end) == Some(wrapper)
                && let Some(argument) = call.args.first()
                && !matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Err"))
            {
                self.expect(tails(argument), &Expected::Type(Box::new(payload.clone())));
            }
        }
    }

    pub(super) fn expected_type(&self, expr: &Expr) -> Option<Type> {
        match self.expected.get(&std::ptr::from_ref(expr))? {
            Expected::Type(ty) => Some((**ty).clone()),
            _ => None,
        }
    }

    /// Whether the place of `expr` shows that it is an `Option` or a `Result`.
    pub(super) fn expects_wrapper(&self, expr: &Expr) -> bool {
        match self.expected.get(&std::ptr::from_ref(expr)) {
            Some(Expected::Type(ty)) => Wrapper::of_type(ty).is_some(),
            expected => matches!(expected, Some(Expected::Wrapper)),
        }
    }

    /// Notes the operand of `expr`, if that takes an `Option` or a `Result` apart.
    pub(super) fn expect_wrapper(&mut self, expr: &Expr) {
        const OPENERS: &str = "unwrap expect unwrap_or unwrap_or_else unwrap_or_default map_or \
            map_or_else and_then or or_else xor ok_or ok_or_else";
        let is_some = |pattern: &Pat| matches!(pattern, Pat::TupleStruct(variant) if ends_with(&variant.path, "Some"));
        let operand = match expr {
            Expr::Try(attempt) => &attempt.expr,
            Expr::Let(test) if is_some(&test.pat) => &test.expr,
            Expr::Match(choice) if choice.arms.iter().any(|arm| is_some(&arm.pat)) => &choice.expr,
            Expr::MethodCall(call)
                if is_among(&call.method, OPENERS)
                    || is_among(&call.method, "map copied cloned")
                        && self.expects_wrapper(expr) =>
            {
                &call.receiver
            }
            _ => return,
        };
        self.expect(tails(operand), &Expected::Wrapper);
    }

    /// Notes the arguments of `expr`, if it calls something that may take an iterator.
    pub(super) fn expect_arguments(&mut self, expr: &Expr) {
        let arguments = match expr {
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if is_constructor(&path.path) => return,
                _ if self.source_name(call, Evidence::None).is_some() => return,
                _ => &call.args,
            },
            Expr::MethodCall(call)
                if call.method == "extend"
                    || methods::classify(&call.method, call.args.len()) == Method::Unknown
                        && !is_adaptor(&call.method, call.args.len()) =>
            {
                &call.args
            }
            _ => return,
        };
        arguments.iter().for_each(|argument| self.expect(tails(argument), &Expected::Argument));
    }

    /// A chain that leaves the function, as an iterator over its collected items.
    pub(super) fn materialised(&mut self, expr: &Expr) -> Option<TokenStream> {
        let evidence = match (self.expected.get(&std::ptr::from_ref(expr))?, expr) {
            (Expected::Argument, Expr::Range(_)) => return None,
            (Expected::Argument, _) if self.facts.contains_active(expr) => {
                let is_copy =
                    matches!(expr, Expr::MethodCall(_)) && self.is_iterator_variable(expr);
                (is_copy || self.is_written_out(expr, Evidence::None)).then_some(Evidence::None)?
            }
            (_, Expr::MethodCall(call)) if call.method == "into_materialised" => return None,
            (Expected::Items, _) if !matches!(self.facts.form(expr), Form::Never) => {
                Evidence::Iterator
            }
            _ => return None,
        };
        let chain = match self.is_written_out(expr, evidence) {
            true => self.chain(expr, evidence).filter(|_| !self.has_evident_effect(expr))?,
            false => self.over(expr),
        };
        self.require_order(expr, evidence, &[])?;
        let span = anchor(expr);
        let items = self.buffer(&chain, span)?;
        Some(code!(span => #items.into_materialised()))
    }
}
