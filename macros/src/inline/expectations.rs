//! What the place of an expression says about it.

use super::Inliner;
use super::recognition::Evidence;
use super::wrappers::Wrapper;
use crate::names::code;
use crate::syntax::methods::{self, Method, is_adaptor};
use crate::syntax::shapes::{anchor, is_constructor, unparenthesised};
use proc_macro2::TokenStream;
use syn::{Block, Expr, Stmt, Type};

#[derive(Clone)]
pub(super) enum Expected {
    Type(Box<Type>),
    /// An argument. If it is a chain, it has to be collected.
    Argument,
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
    match block.stmts.last() {
        Some(Stmt::Expr(last, None)) => tails(last),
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
        let evidence = match self.expected.get(&std::ptr::from_ref(expr))? {
            Expected::Argument if self.facts.contains_active(expr) => Evidence::None,
            _ => return None,
        };
        if !self.is_written_out(expr, evidence)
            || matches!(expr, Expr::Range(_))
            || self.has_evident_effect(expr)
        {
            return None;
        }
        let (chain, span) = (self.chain(expr, evidence)?, anchor(expr));
        self.require_order(expr, evidence, &[])?;
        let items = self.buffer(&chain, span)?;
        Some(code!(span => #items.into_materialised()))
    }
}
