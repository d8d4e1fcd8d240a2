//! `?` and its kin on `Option`, `Result` and `ControlFlow`, written out.

use super::Inliner;
use crate::hir::{Expr, ExprClosure, ExprReturn, ExprTry};
use crate::library::Wrapper;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::Lifetime;

impl Inliner<'_> {
    pub(super) fn is_option(&self, expr: &Expr) -> bool {
        self.facts.types.wrapper(expr) == Some(Wrapper::Option)
    }

    /// What `closure` seems to return, by its body or by the operand of a `?` in that.
    pub(super) fn returned_by(&self, closure: &ExprClosure) -> Option<Wrapper> {
        let (types, mut found) = (&self.facts.types, None);
        closure.body.walk(|expr| {
            if let Expr::Return(ExprReturn { expr: Some(value), .. })
            | Expr::Try(ExprTry { expr: value, .. }) = expr
            {
                found = found.or(types.wrapper(value));
            }
            !matches!(expr, Expr::Closure(_))
        });
        types.wrapper(&closure.body).or(found)
    }
}

impl Wrapper {
    /// The variant that holds the payload.
    pub fn success(self, span: Span) -> TokenStream {
        match self {
            Wrapper::Option => code!(span => ::core::option::Option::Some),
            Wrapper::Result => code!(span => ::core::result::Result::Ok),
            Wrapper::ControlFlow => code!(span => ::core::ops::ControlFlow::Continue),
        }
    }

    /// `value?`, which leaves the block `exit`. If `converts`, an error goes through `From`.
    pub fn attempt(
        self,
        value: impl ToTokens,
        exit: &Lifetime,
        converts: bool,
        span: Span,
    ) -> TokenStream {
        let (payload, error) = (names::local("payload", span), names::local("error", span));
        let failure = match self {
            Wrapper::Option => code!(span => ::core::option::Option::None),
            Wrapper::Result => code!(span => ::core::result::Result::Err(#error)),
            Wrapper::ControlFlow => code!(span => ::core::ops::ControlFlow::Break(#error)),
        };
        let thrown = match self {
            Wrapper::Result if converts => {
                code!(span => ::core::result::Result::Err(::core::convert::From::from(#error)))
            }
            _ => failure.clone(),
        };
        let success = self.success(span);
        code!(span => (match (#value) { #success(#payload) => #payload, #failure => break #exit (#thrown) }))
    }
}
