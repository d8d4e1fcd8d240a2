//! Chains that leave the function, as an argument or as its result. They are collected first.

use super::Inliner;
use crate::activity::Form;
use crate::hir::Expr;
use crate::hir::shapes::{anchor, tails};
use crate::library::paths::is_constructor;
use crate::library::{Method, Name};
use crate::names::code;
use proc_macro2::TokenStream;

/// Where a value goes, so that a chain has to be collected.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Argument,
    /// The result of a function that returns an iterator.
    Result,
}

impl Inliner<'_> {
    pub(super) fn note_exits(&mut self, ends: Vec<&Expr>, exit: Exit) {
        ends.into_iter().for_each(|end| self.exits.insert(end.id(), exit));
    }

    /// Notes the arguments of `expr`, if it calls something that may take an iterator.
    pub(super) fn note_arguments(&mut self, expr: &Expr) {
        let arguments = match expr {
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if is_constructor(&path.path) => return,
                _ if self.source_name(call).is_some() => return,
                _ => &call.args,
            },
            Expr::MethodCall(call)
                if call.name == Name::extend
                    || call.class() == Method::Unknown && !call.is_adaptor() =>
            {
                &call.args
            }
            _ => return,
        };
        arguments.iter().for_each(|argument| self.note_exits(tails(argument), Exit::Argument));
    }

    /// A chain that leaves the function, as an iterator over its collected items.
    pub(super) fn materialised(&mut self, expr: &Expr) -> Option<TokenStream> {
        let is_chain = match (self.exits.get(expr.id())?, expr) {
            (Exit::Argument, Expr::Range(_)) => false,
            (Exit::Argument, _) if self.facts.contains_active(expr) => {
                matches!(expr, Expr::MethodCall(_)) && self.is_iterator_variable(expr)
                    || self.is_written_out(expr)
            }
            (_, Expr::MethodCall(call)) if call.name == Name::into_materialised => false,
            (Exit::Result, _) => !matches!(self.facts.form(expr), Form::Never),
            _ => false,
        };
        is_chain.then_some(())?;
        let chain = match self.is_written_out(expr) {
            true => self.chain(expr).filter(|_| !self.has_evident_effect(expr))?,
            false => self.over(expr),
        };
        self.require_order(expr, &[])?;
        let span = anchor(expr);
        let items = self.buffer(&chain, span)?;
        Some(code!(span => #items.into_materialised()))
    }
}
