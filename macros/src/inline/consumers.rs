//! What ends a chain: `sum`, `fold`, `collect` and their kin.

use super::Inliner;
use super::chain::Chain;
use super::substitution::replaced;
use crate::names::{self, code};
use crate::syntax::shapes::plain_root;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall, GenericArgument, Type};

impl Inliner<'_> {
    pub(super) fn consumer(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let (items, others) = match (name.as_str(), &arguments[..]) {
            ("extend", [items]) => (*items, &[][..]),
            (_, others) => (&*call.receiver, others),
        };
        let mut chain = Chain::parse(items).filter(|_| self.keeps_order(items, others))?;
        if name == "rfold" {
            chain = chain.reversed(span)?;
        }
        let [result, other, item] =
            ["result", "other", "item"].map(|name| self.fresh(name, span).into_token_stream());
        let (rt, done) = (names::runtime(span), self.fresh_label(span));
        let (some, none) = (quote!(#rt::Some), quote!(#rt::None));
        let vector = code!(span => ::std::vec::Vec::new());
        let ty = call.turbofish.as_ref().and_then(|generics| generics.args.first()).into_iter();

        // The value before the loop, what each `item` does to it, and the value after.
        let (start, each, end): (TokenStream, TokenStream, TokenStream) =
            match (name.as_str(), &arguments[..]) {
                ("sum", []) => (
                    code!(span => let mut #result #(: #ty)* = #rt::empty_sum();),
                    code!(span => #result += #item;),
                    result,
                ),
                ("product", []) => (
                    code!(span => let mut #result #(: #ty)* = #rt::empty_product();),
                    code!(span => #result *= #item;),
                    result,
                ),
                ("for_each", [function]) => (
                    TokenStream::new(),
                    self.apply(function, std::slice::from_ref(&item))?,
                    TokenStream::new(),
                ),
                ("fold" | "rfold", [first, function]) => {
                    let next = self.apply(function, &[result.clone(), item.clone()])?;
                    (quote!(let mut #result = #first;), quote!(#result = #next;), result)
                }
                ("collect", []) if ty.clone().all(could_be_vec) => (
                    quote!(let mut #result = #vector;),
                    code!(span => #result.push(#item);),
                    quote!(let #other #(: #ty)* = #result; #other),
                ),
                ("extend", [_]) => {
                    let target = &call.receiver;
                    plain_root(target)?;
                    (
                        TokenStream::new(),
                        code!(span => #target.extend([#item]);),
                        TokenStream::new(),
                    )
                }
                ("unzip", []) => (
                    quote!(let (mut #result, mut #other) = (#vector, #vector);),
                    code!(span => #result.push(#item.0); #other.push(#item.1);),
                    quote!((#result, #other)),
                ),
                ("last", []) => {
                    (quote!(let mut #result = #none;), quote!(#result = #some(#item);), result)
                }
                ("reduce" | "max_by" | "min_by", [function]) => {
                    let both = if name == "reduce" {
                        [other.clone(), item.clone()]
                    } else {
                        [quote!(&#other), quote!(&#item)]
                    };
                    let value = self.apply(function, &both)?;
                    // Of equal items, `max_by` gives the last and `min_by` the first.
                    let next = match name.as_str() {
                        "reduce" => value,
                        "max_by" => code!(span => if #value.is_gt() { #other } else { #item }),
                        _ => code!(span => if #value.is_gt() { #item } else { #other }),
                    };
                    (
                        quote!(let mut #result = #none;),
                        code!(span =>
                            if #result.is_none() {
                                #result = #some(#item);
                            } else if let #some(#other) = #result { #result = #some(#next); }
                        ),
                        result,
                    )
                }
                ("next", []) => (TokenStream::new(), quote!(break #done (#some(#item));), none),
                ("find", [function]) => {
                    let test = self.apply(function, &[quote!(&#item)])?;
                    (TokenStream::new(), quote!(if #test { break #done (#some(#item)); }), none)
                }
                ("find_map", [function]) => {
                    let value = self.apply(function, std::slice::from_ref(&item))?;
                    (
                        TokenStream::new(),
                        quote!(if let #some(#other) = #value { break #done (#some(#other)); }),
                        none,
                    )
                }
                _ => return None,
            };
        // Where it is used once, a pair of names goes in as it is, and so stays two variables.
        let inline = matches!(name.as_str(), "for_each" | "fold" | "rfold" | "find_map");
        let run = self.drive(&chain, span, &|_, given| {
            Some(match inline {
                true => replaced(quote!(#each;), &item, &given),
                false => quote!(let #item = #given; #each;),
            })
        })?;
        Some(quote!(#done: { #start #run #end }))
    }
}

/// `collect` into anything else is left to be refused, where a mismatch of types would say less.
fn could_be_vec(target: &GenericArgument) -> bool {
    let GenericArgument::Type(Type::Path(path)) = target else { return true };
    path.path.segments.last().is_some_and(|last| last.ident == "Vec" || last.arguments.is_none())
}
