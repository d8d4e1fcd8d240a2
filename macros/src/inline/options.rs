//! The methods of `Option` and `Result` that take a closure, as `match`es.

use super::Inliner;
use super::chain::Chain;
use super::closures::closure_of;
use crate::names::code;
use crate::syntax::shapes::{ends_with, unparenthesised};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall};

impl Inliner<'_> {
    /// The receiver's type is told by the method, its closure or what made the receiver. The
    /// patterns then make rustc check that.
    pub(super) fn combinator(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (receiver, span) = (&call.receiver, call.method.span());
        if Chain::parse(receiver).is_some() {
            return None;
        }
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let [value, error, default] =
            ["value", "error", "default"].map(|name| self.fresh(name, span).into_token_stream());
        let (some, none) = (
            code!(span => ::core::option::Option::Some),
            code!(span => ::core::option::Option::None),
        );
        let (ok, err) =
            (code!(span => ::core::result::Result::Ok), code!(span => ::core::result::Result::Err));
        let takes_error =
            |function: &Expr| closure_of(function).map(|closure| closure.inputs.len() == 1);
        let (given, failure) = (std::slice::from_ref(&value), std::slice::from_ref(&error));

        let name = call.method.to_string();
        let (is_result, present, absent) = match (name.as_str(), &arguments[..]) {
            ("then", [function]) if closure_of(function).is_some() => {
                let value = self.apply(function, &[])?;
                return Some(code!(span => if (#receiver) { #some(#value) } else { #none }));
            }
            ("ok_or_else", [function]) => {
                let error = self.apply(function, &[])?;
                (false, quote!(#ok(#value)), quote!(#err(#error)))
            }
            ("map_err", [function]) => {
                let error = self.apply(function, failure)?;
                (true, quote!(#ok(#value)), quote!(#err(#error)))
            }
            ("unwrap_or_else" | "or_else", [otherwise]) | ("map_or_else", [otherwise, _]) => {
                let is_result = takes_error(otherwise).or(is_option(receiver).then_some(false))?;
                let present = match (name.as_str(), is_result) {
                    ("or_else", true) => quote!(#ok(#value)),
                    ("or_else", false) => quote!(#some(#value)),
                    ("map_or_else", _) => self.apply(arguments[1], given)?,
                    _ => value.clone(),
                };
                (is_result, present, self.apply(otherwise, if is_result { failure } else { &[] })?)
            }
            _ if !is_option(receiver) => return None,
            ("map", [function]) => {
                let mapped = self.apply(function, given)?;
                (false, quote!(#some(#mapped)), none.clone())
            }
            ("and_then", [function]) => (false, self.apply(function, given)?, none.clone()),
            ("filter", [function]) => {
                let test = self.apply(function, &[quote!(&#value)])?;
                (false, quote!(if #test { #some(#value) } else { #none }), none.clone())
            }
            ("map_or", [otherwise, function]) => {
                let mapped = self.apply(function, given)?;
                return Some(code!(span =>
                    match (#receiver, #otherwise) {
                        (#some(#value), _) => #mapped, (#none, #default) => #default
                    }
                ));
            }
            _ => return None,
        };
        let (found, missing) = if is_result {
            (quote!(#ok(#value)), quote!(#err(#error)))
        } else {
            (quote!(#some(#value)), none)
        };
        Some(code!(span => match (#receiver) { #found => #present, #missing => #absent }))
    }
}

/// Whether `expr` is made by something that gives an `Option`.
fn is_option(expr: &Expr) -> bool {
    const MAKERS: &str = "first last get pop next find find_map reduce max_by min_by then \
        then_some ok first_mut last_mut get_mut split_first split_last position checked_sub";
    match unparenthesised(expr) {
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(path) if ends_with(&path.path, "Some"))
        }
        Expr::MethodCall(call) => {
            let among = |names: &str| names.split(' ').any(|name| call.method == name);
            among(MAKERS)
                || call.method == "take" && call.args.is_empty()
                || among("map and_then filter or or_else copied cloned as_ref")
                    && is_option(&call.receiver)
        }
        _ => false,
    }
}
