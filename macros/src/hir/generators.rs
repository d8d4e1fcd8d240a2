//! The mark of a closure that stands for an iterator, and makes one item at each call.

use super::{Expr, ExprClosure};
use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Ident, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum GoesTo {
    Argument,
    Result,
    Box,
}

#[derive(Clone, Copy)]
pub struct Generator {
    pub goes: GoesTo,
    /// Its closure's parameter chooses the end.
    pub is_two_ended: bool,
    /// The local `length` has the number of its items.
    pub is_counted: bool,
    /// A standard `zip` would stop by that number.
    pub is_indexed: bool,
    /// It would in a fold, which trusts more lengths.
    pub is_trusted: bool,
    /// It has made them all already.
    pub is_listed: bool,
}

impl Generator {
    /// An attribute outlasts being printed and parsed.
    pub fn attribute(self) -> TokenStream {
        let words = [
            (self.goes == GoesTo::Argument, quote!(argument)),
            (self.goes == GoesTo::Result, quote!(result)),
            (self.is_two_ended, quote!(two_ended)),
            (self.is_counted, quote!(counted)),
            (self.is_indexed, quote!(indexed)),
            (self.is_trusted, quote!(trusted)),
            (self.is_listed, quote!(listed)),
        ];
        let words = words.into_iter().filter_map(|(holds, word)| holds.then_some(word));
        quote!(#[__pb_twin] #[__pb_generator(#(#words),*)])
    }
}

impl ExprClosure {
    pub fn generator(&self) -> Option<Generator> {
        let mark = self.head.attrs.iter().find(|it| it.path().is_ident("__pb_generator"))?;
        let words = mark.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated).ok()?;
        let has = |word: &str| words.iter().any(|it| it == word);
        let goes = match (has("argument"), has("result")) {
            (true, _) => GoesTo::Argument,
            (_, true) => GoesTo::Result,
            _ => GoesTo::Box,
        };
        let (is_two_ended, is_counted) = (has("two_ended"), has("counted"));
        Some(Generator {
            goes,
            is_two_ended,
            is_counted,
            is_indexed: has("indexed"),
            is_trusted: has("trusted"),
            is_listed: has("listed"),
        })
    }
}

impl Expr {
    pub fn generator(&self) -> Option<Generator> {
        if let Expr::Closure(closure) = self { closure.generator() } else { None }
    }
}
