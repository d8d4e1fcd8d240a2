//! ndarray's macros, as the calls that they stand for.

use crate::names::code;
use crate::syntax::shapes::last_name;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Macro, Pat, Token, parenthesized};

/// `azip!`, `concatenate!` and `stack!`.
pub fn as_call(call: &Macro) -> Option<Expr> {
    let name = last_name(&call.path)?;
    let code = match name.to_string().as_str() {
        "azip" => call.parse_body_with(|input: ParseStream| zip(input, name)).ok()?,
        "concatenate" | "stack" => {
            let list =
                call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
            let [axis, parts @ ..] = &Vec::from_iter(list)[..] else { return None };
            code!(name.span(), rt =>
                #rt::ndarray::#name(#axis, &[#(#rt::ndarray::ArrayView::from(&(#parts))),*]).unwrap()
            )
        }
        _ => return None,
    };
    syn::parse2(code).ok()
}

/// `(index i, a in x, &b in y) body`
fn zip(input: ParseStream, name: &Ident) -> syn::Result<TokenStream> {
    let (head, mut patterns, mut calls, mut start);
    parenthesized!(head in input);
    (patterns, calls, start) = (Vec::new(), Vec::new(), quote!(from));
    if head.fork().parse::<Ident>().is_ok_and(|word| word == "index") && !head.peek2(Token![in]) {
        head.parse::<Ident>()?;
        patterns.push(Pat::parse_single(&head)?);
        head.parse::<Token![,]>()?;
        start = quote!(indexed);
    }
    while !head.is_empty() {
        patterns.push(Pat::parse_single(&head)?);
        let (_, producer, _): (Token![in], Expr, Option<Token![,]>) =
            (head.parse()?, head.parse()?, head.parse()?);
        calls.push(match calls.is_empty() {
            true => code!(name.span(), rt => #rt::ndarray::Zip::#start(#producer)),
            false => code!(name.span() => .and(#producer)),
        });
    }
    let body: Expr = input.parse()?;
    Ok(code!(name.span() => #(#calls)*.for_each(|#(#patterns),*| #body)))
}

/// `array![..]`, whose rank is the depth of its brackets.
pub fn literal(call: &Macro, items: &[Expr]) -> TokenStream {
    let lists = std::iter::successors(items.first(), |item| match item {
        Expr::Array(list) => list.elems.first(),
        _ => None,
    });
    let span = call.bang_token.span;
    let alias = format_ident!(
        "Array{}",
        1 + lists.filter(|it| matches!(it, Expr::Array(_))).count(),
        span = span
    );
    code!(span, rt => #rt::ndarray::#alias::from(#rt::alloc::vec![#(#items),*]))
}
