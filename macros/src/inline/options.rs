//! The methods of `Option` and `Result` that take a closure, as `match`es.

use super::Inliner;
use super::order::{Hoists, PieceKind};
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{closure_within, is_place};
use crate::hir::{Expr, ExprMethodCall};
use crate::library::{Name, Wrapper};
use crate::names::code;
use crate::types::Ty;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Inliner<'_> {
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
        let kind = PieceKind::Deferred { mutable: true };
        self.hoists = Hoists::from_iter(doubtful.map(|it| (it.id(), kind)));
        self.hoists.is_empty().then_some(code)
    }

    fn as_match(&mut self, call: &ExprMethodCall, gives_wrapper: bool) -> Option<TokenStream> {
        let (receiver, span) = (&call.receiver, call.method.span());
        if self.is_chain(receiver) {
            return None;
        }
        let arguments = Vec::from_iter(&call.args);
        let [value, error, default] =
            ["value", "error", "default"].map(|name| self.fresh(name, span).into_token_stream());
        let (some, none) = (
            code!(span => ::core::option::Option::Some),
            code!(span => ::core::option::Option::None),
        );
        let (ok, err) =
            (code!(span => ::core::result::Result::Ok), code!(span => ::core::result::Result::Err));
        let takes_error =
            |function: &Expr| closure_within(function).map(|closure| closure.inputs.len() == 1);
        let (given, failure) = (std::slice::from_ref(&value), std::slice::from_ref(&error));

        let taken = Vec::from_iter(arguments.iter().flat_map(|it| self.owned_guards(it)));
        let taken = self.take_guards(&taken);
        let arm = |value: TokenStream| {
            if taken.is_empty() { value } else { quote!({ #(#taken)* #value }) }
        };

        let name = call.name;
        let only_of_option =
            matches!(call.name, Name::filter | Name::zip | Name::flatten) && gives_wrapper;
        let evident =
            self.facts.types.wrapper(receiver).or(only_of_option.then_some(Wrapper::Option));
        let (is_result, present, absent) = match (name, &arguments[..]) {
            (Name::then, [function]) if closure_within(function).is_some() => {
                let value = self.apply(function, &[])?;
                let (present, absent) = (arm(quote!(#some(#value))), arm(none));
                return Some(match self.has_temporary(receiver) {
                    true => {
                        code!(span => match (#receiver) { true => #present, false => #absent })
                    }
                    false => code!(span => if (#receiver) { #present } else { #absent }),
                });
            }
            (Name::ok_or_else, [function]) => {
                let error = self.apply(function, &[])?;
                (false, quote!(#ok(#value)), quote!(#err(#error)))
            }
            (Name::map_err, [function]) => {
                let error = self.apply(function, failure)?;
                (true, quote!(#ok(#value)), quote!(#err(#error)))
            }
            (Name::unwrap_or_else | Name::or_else, [otherwise])
            | (Name::map_or_else, [otherwise, _]) => {
                let is_result = takes_error(otherwise).unwrap_or(evident == Some(Wrapper::Result));
                let present = match (name, is_result) {
                    (Name::or_else, true) => quote!(#ok(#value)),
                    (Name::or_else, false) => quote!(#some(#value)),
                    (Name::map_or_else, _) => self.apply(arguments[1], given)?,
                    _ => value.clone(),
                };
                (is_result, present, self.apply(otherwise, if is_result { failure } else { &[] })?)
            }
            (Name::get_or_insert | Name::get_or_insert_with, [given])
                if is_place(receiver) && !may_have_effect(receiver) =>
            {
                self.require_no_temporaries(&[given])?;
                let (first, new) = match name == Name::get_or_insert {
                    true => (quote!(let #value = #given;), value),
                    false => (TokenStream::new(), self.apply(given, &[])?),
                };
                return Some(code!(span =>
                    #first #(#taken)*
                    if #receiver.is_none() { #receiver.replace(#new); }
                    #receiver.as_mut().unwrap()
                ));
            }
            (Name::zip, [other]) if evident.is_some() || self.is_option(other) => {
                return Some(code!(span =>
                    match (#receiver, #other) {
                        (#some(#value), #some(#default)) => #some((#value, #default)), _ => #none
                    }
                ));
            }
            (Name::map | Name::and_then, [function]) if evident == Some(Wrapper::Result) => {
                let next = self.apply(function, given)?;
                (
                    true,
                    if name == Name::map { quote!(#ok(#next)) } else { next },
                    quote!(#err(#error)),
                )
            }
            (Name::is_some_and | Name::is_none_or | Name::is_ok_and, [function])
                if self.facts.contains_active(function) =>
            {
                let otherwise = if name == Name::is_none_or { quote!(true) } else { quote!(false) };
                (name == Name::is_ok_and, self.apply(function, given)?, otherwise)
            }
            (Name::map_or, [otherwise, function]) if evident.is_some() => {
                let (mapped, found) = (self.apply(function, given)?, evident?.success(span));
                let (mapped, absent) = (arm(mapped), arm(default.clone()));
                return Some(code!(span =>
                    match (#receiver, #otherwise) {
                        (#found(#value), #default) => #mapped, (_, #default) => #absent
                    }
                ));
            }
            _ if evident != Some(Wrapper::Option) => return None,
            (Name::map, [function]) => {
                let mapped = self.apply(function, given)?;
                (false, quote!(#some(#mapped)), none.clone())
            }
            (Name::and_then, [function]) => (false, self.apply(function, given)?, none.clone()),
            (Name::flatten, []) => (false, value.clone(), none.clone()),
            (Name::filter, [function]) => {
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
        // The method copies what a reference points at, where a pattern would borrow from it.
        let receiver = match self.facts.types.of(receiver) {
            Ty::Ref { .. } => quote!(*(#receiver)),
            Ty::Unknown if !self.facts.contains_active(receiver) => {
                code!(span => (#receiver).map(|#value| #value))
            }
            _ => quote!(#receiver),
        };
        Some(code!(span => match (#receiver) { #found => #present, #missing => #absent }))
    }
}
