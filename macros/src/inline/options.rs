//! The methods of `Option` and `Result` that take a closure, as `match`es.

use super::Inliner;
use super::closures::closure_of;
use super::order::{Hoists, Role};
use super::wrappers::{KEEP_WRAPPER, Wrapper, is_option, is_option_type};
use crate::names::code;
use crate::syntax::effects::may_have_effect;
use crate::syntax::shapes::{is_place, unparenthesised};
use crate::vocabulary::methods::is_among;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::ptr::from_ref;
use syn::{Expr, ExprMethodCall, Local, Pat};

impl Inliner<'_> {
    pub(super) fn note_option(&mut self, local: &Local) {
        let (pattern, holds) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, is_option_type(&typed.ty)),
            pattern => (pattern, local.init.as_ref().is_some_and(|init| is_option(&init.expr))),
        };
        if let Pat::Ident(binding) = pattern {
            self.options.extend(self.facts.binding(binding).filter(|_| holds));
        }
    }

    fn comes_from_option(&self, expr: &Expr) -> bool {
        match unparenthesised(expr) {
            Expr::MethodCall(call) => {
                is_among(&call.method, KEEP_WRAPPER) && self.comes_from_option(&call.receiver)
            }
            _ => self.facts.variable(expr).is_some_and(|id| self.options.contains(&id)),
        }
    }

    /// The receiver's type is told by the method, its closure or what made the receiver. The
    /// patterns then make rustc check that.
    pub(super) fn combinator(
        &mut self,
        call: &ExprMethodCall,
        gives_wrapper: bool,
    ) -> Option<TokenStream> {
        let code = self.as_match(call, gives_wrapper)?;
        // The guard may be taken before the call only if nothing else in that call names it.
        let operands = || call.args.iter().chain([&*call.receiver]);
        let mentions =
            |id| operands().flat_map(|it| self.facts.captures(it)).filter(|&it| it == id).count();
        let doubtful = call.args.iter().flat_map(|it| self.doubtful_calls(it));
        let doubtful = doubtful.filter(|it| self.facts.captures(it).all(|id| mentions(id) == 1));
        // The block that it needs would drop temporaries.
        let doubtful = doubtful.filter(|_| !operands().any(|it| self.has_temporary(it)));
        let role = Role::Deferred { mutable: true };
        self.hoists = Hoists::from_iter(doubtful.map(|it| (from_ref(it), role)));
        self.hoists.is_empty().then_some(code)
    }

    fn as_match(&mut self, call: &ExprMethodCall, gives_wrapper: bool) -> Option<TokenStream> {
        let (receiver, span) = (&call.receiver, call.method.span());
        if self.is_chain(receiver) {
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

        let taken = Vec::from_iter(arguments.iter().flat_map(|it| self.owned_guards(it)));
        let taken = self.take_guards(&taken);
        let arm = |value: TokenStream| {
            if taken.is_empty() { value } else { quote!({ #(#taken)* #value }) }
        };

        let name = call.method.to_string();
        let only_of_option = is_among(&call.method, "filter zip flatten")
            && (gives_wrapper || self.comes_from_option(receiver));
        let evident = Wrapper::made_by(receiver).or(only_of_option.then_some(Wrapper::Option));
        let (is_result, present, absent) = match (name.as_str(), &arguments[..]) {
            ("then", [function]) if closure_of(function).is_some() => {
                let value = self.apply(function, &[])?;
                let (present, absent) = (arm(quote!(#some(#value))), arm(none));
                return Some(match self.has_temporary(receiver) {
                    true => {
                        code!(span => match (#receiver) { true => #present, false => #absent })
                    }
                    false => code!(span => if (#receiver) { #present } else { #absent }),
                });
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
                let is_result = takes_error(otherwise).unwrap_or(evident == Some(Wrapper::Result));
                let present = match (name.as_str(), is_result) {
                    ("or_else", true) => quote!(#ok(#value)),
                    ("or_else", false) => quote!(#some(#value)),
                    ("map_or_else", _) => self.apply(arguments[1], given)?,
                    _ => value.clone(),
                };
                (is_result, present, self.apply(otherwise, if is_result { failure } else { &[] })?)
            }
            ("get_or_insert" | "get_or_insert_with", [given])
                if is_place(receiver) && !may_have_effect(receiver) =>
            {
                self.require_no_temporaries(&[given])?;
                let (first, new) = match name == "get_or_insert" {
                    true => (quote!(let #value = #given;), value),
                    false => (TokenStream::new(), self.apply(given, &[])?),
                };
                return Some(code!(span =>
                    #first #(#taken)*
                    if #receiver.is_none() { #receiver.replace(#new); }
                    #receiver.as_mut().unwrap()
                ));
            }
            ("zip", [other]) if evident.is_some() || is_option(other) => {
                return Some(code!(span =>
                    match (#receiver, #other) {
                        (#some(#value), #some(#default)) => #some((#value, #default)), _ => #none
                    }
                ));
            }
            ("map" | "and_then", [function]) if evident == Some(Wrapper::Result) => {
                let next = self.apply(function, given)?;
                (true, if name == "map" { quote!(#ok(#next)) } else { next }, quote!(#err(#error)))
            }
            ("is_some_and" | "is_none_or" | "is_ok_and", [function])
                if self.facts.contains_active(function) =>
            {
                let otherwise = if name == "is_none_or" { quote!(true) } else { quote!(false) };
                (name == "is_ok_and", self.apply(function, given)?, otherwise)
            }
            ("map_or", [otherwise, function]) if evident.is_some() => {
                let (mapped, found) = (self.apply(function, given)?, evident?.success(span));
                let (mapped, absent) = (arm(mapped), arm(default.clone()));
                return Some(code!(span =>
                    match (#receiver, #otherwise) {
                        (#found(#value), #default) => #mapped, (_, #default) => #absent
                    }
                ));
            }
            _ if evident != Some(Wrapper::Option) => return None,
            ("map", [function]) => {
                let mapped = self.apply(function, given)?;
                (false, quote!(#some(#mapped)), none.clone())
            }
            ("and_then", [function]) => (false, self.apply(function, given)?, none.clone()),
            ("flatten", []) => (false, value.clone(), none.clone()),
            ("filter", [function]) => {
                let test = self.apply(function, &[quote!(&#value)])?;
                (false, code!(span => if #test { #some(#value) } else { #none }), none.clone())
            }
            _ => return None,
        };
        let (found, missing) = if is_result {
            (quote!(#ok(#value)), quote!(#err(#error)))
        } else {
            (quote!(#some(#value)), none)
        };
        let (present, absent) = (arm(present), arm(absent));
        Some(code!(span => match (#receiver) { #found => #present, #missing => #absent }))
    }
}
