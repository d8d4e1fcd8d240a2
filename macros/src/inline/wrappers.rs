//! Tells `Option`, `Result` and `ControlFlow` apart, for the sake of `?` and its kin.

use super::expectations::tails;
use crate::names::{self, code};
use crate::syntax::shapes::{last_name, unparenthesised};
use crate::syntax::types;
use crate::vocabulary::methods::is_among;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure, GenericArgument, Lifetime, PathArguments, ReturnType, Type};

/// Methods that give the kind of wrapper they are called on.
pub(super) const KEEP_WRAPPER: &str = "map and_then filter or or_else xor zip copied cloned as_ref";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrapper {
    Option,
    Result,
    ControlFlow,
}

impl Wrapper {
    /// The wrapper that `ty` is, and the type of its payload if that is written.
    pub fn of_type(ty: &Type) -> Option<(Wrapper, Option<&Type>)> {
        let Type::Path(path) = types::bare(ty) else { return None };
        let last = path.path.segments.last()?;
        let payload = match &last.arguments {
            PathArguments::AngleBracketed(list) => match list.args.first() {
                Some(GenericArgument::Type(payload)) => Some(payload),
                _ => None,
            },
            _ => None,
        };
        match last.ident.to_string().as_str() {
            "Option" => Some((Wrapper::Option, payload)),
            "Result" => Some((Wrapper::Result, payload)),
            "ControlFlow" => Some((Wrapper::ControlFlow, None)),
            _ => None,
        }
    }

    /// What `expr` evidently gives.
    pub fn made_by(expr: &Expr) -> Option<Wrapper> {
        const OPTIONS: &str = "first last get pop next find find_map reduce max_by min_by then \
            then_some ok first_mut last_mut get_mut split_first split_last position checked_sub \
            nth peek next_if next_back rfind max_by_key min_by_key";
        let named = |path: &syn::ExprPath| match last_name(&path.path)?.to_string().as_str() {
            "Some" | "None" => Some(Wrapper::Option),
            "Ok" | "Err" => Some(Wrapper::Result),
            "Continue" | "Break" => Some(Wrapper::ControlFlow),
            _ => None,
        };
        match unparenthesised(expr) {
            Expr::Path(path) => named(path),
            Expr::Call(call) if let Expr::Path(path) = &*call.func => named(path),
            Expr::MethodCall(call) => {
                let among = |names| is_among(&call.method, names);
                if among(OPTIONS) || among("take") && call.args.is_empty() {
                    Some(Wrapper::Option)
                } else if among("ok_or ok_or_else map_err try_into") {
                    Some(Wrapper::Result)
                } else if among(KEEP_WRAPPER) {
                    Self::made_by(&call.receiver)
                } else {
                    None
                }
            }
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) => {
                let ends = tails(expr).into_iter();
                ends.filter(|end| !std::ptr::eq(*end, unparenthesised(expr)))
                    .find_map(Self::made_by)
            }
            _ => None,
        }
    }

    pub fn returned_by(closure: &ExprClosure) -> Option<Wrapper> {
        struct Finder(Option<Wrapper>);

        impl Visit<'_> for Finder {
            fn visit_expr(&mut self, expr: &Expr) {
                if let Expr::Return(syn::ExprReturn { expr: Some(value), .. })
                | Expr::Try(syn::ExprTry { expr: value, .. }) = expr
                {
                    self.0 = self.0.or(Wrapper::made_by(value));
                }
                if !matches!(expr, Expr::Closure(_)) {
                    visit::visit_expr(self, expr);
                }
            }
        }
        let written = match &closure.output {
            ReturnType::Type(_, ty) => Self::of_type(ty).map(|(wrapper, _)| wrapper),
            ReturnType::Default => None,
        };
        let mut finder = Finder(written.or(Self::made_by(&closure.body)));
        finder.visit_expr(&closure.body);
        finder.0
    }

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

pub(super) fn is_option_type(ty: &Type) -> bool {
    matches!(Wrapper::of_type(ty), Some((Wrapper::Option, _)))
}

pub(super) fn is_option(expr: &Expr) -> bool {
    Wrapper::made_by(expr) == Some(Wrapper::Option)
}
