//! Statements that have rustc check a type.

use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};

/// A statement that passes the type which `bind` gives to the runtime's function `check`.
pub fn guard(bind: TokenStream, check: &str, span: Span) -> TokenStream {
    let (kind, check) = (names::local("kind", span), Ident::new(check, names::at(span)));
    code!(span, rt => { let #kind = #rt::kind(); #bind(#kind); #rt::#check(#kind); })
}

/// A statement that compiles if the parameter which `data` borrows is as discrete as its type's name.
pub fn holds_no_floats(data: TokenStream, span: Span) -> TokenStream {
    guard(code!(span, rt => #rt::probe(#data).bind), "named_discrete", span)
}
