//! What ends a chain: `sum`, `fold`, `collect` and their kin.

use super::Inliner;
use super::chain::Chain;
use super::substitution::replaced;
use crate::names::{self, code};
use crate::syntax::methods::{self, Method};
use crate::syntax::shapes::{is_constructor, plain_root, unparenthesised};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Expr, ExprClosure, ExprMethodCall};

impl Inliner<'_> {
    pub(super) fn consumer(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let mut chain = match (name.as_str(), &arguments[..]) {
            ("extend", [items]) => Chain::parse(items)?,
            _ => Chain::parse(&call.receiver)?,
        };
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
        let (start, each, end): (TokenStream, TokenStream, TokenStream) = match (
            name.as_str(),
            &arguments[..],
        ) {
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
            ("collect", []) => (
                quote!(let mut #result = #vector;),
                code!(span => #result.push(#item);),
                quote!(let #other #(: #ty)* = #result; #other),
            ),
            ("extend", [_]) => {
                let target = &call.receiver;
                plain_root(target)?;
                (TokenStream::new(), code!(span => #target.extend([#item]);), TokenStream::new())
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
                    code!(span => if #result.is_none() { #result = #some(#item); } else if let #some(#other) = #result { #result = #some(#next); }),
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
        if !self.keeps_order(&Expr::MethodCall(call.clone())) {
            return None;
        }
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

    /// The loops evaluate a chain's arguments in another order than the chain did, which shows only
    /// if more than one of them can have an effect.
    pub(super) fn keeps_order(&self, chain: &Expr) -> bool {
        let mut pieces = Vec::new();
        let mut rest = unparenthesised(chain);
        while let Expr::MethodCall(call) = rest
            && Chain::parse(&call.receiver).is_some()
        {
            pieces.extend(&call.args);
            rest = unparenthesised(&call.receiver);
        }
        pieces.push(rest);
        pieces.into_iter().filter(|piece| may_have_effect(piece)).count() <= 1
    }
}

/// Making a closure has no effect, whatever calling it has.
pub(super) fn may_have_effect(expr: &Expr) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &ExprClosure) {}

        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Call(call) => {
                    Chain::parse(expr).is_none()
                        && !matches!(&*call.func, Expr::Path(path) if is_constructor(&path.path))
                }
                Expr::MethodCall(call) => {
                    let class = methods::classify(&call.method, call.args.len());
                    matches!(class, Method::Unknown | Method::Mutator | Method::Interior)
                        && Chain::parse(expr).is_none()
                }
                Expr::Macro(call) => !call.mac.path.is_ident("vec"),
                Expr::Block(_) | Expr::Try(_) | Expr::Return(_) | Expr::Assign(_) => true,
                _ => false,
            };
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}
