//! Limits on a function's size, past which the macro or rustc would take minutes.
//!
//! Those on its nesting are in `syntax::depth`, and those on its operations in `ir::limits`.

#[cfg(test)]
mod tests;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

/// Each round inlines one level of closures and chains, or one of the `let`s that are in use together.
pub const MOST_ROUNDS: usize = 64;
/// Also after inlining: a closure that calls another several times multiplies them.
const MOST_TOKENS: usize = 1 << 16;

pub const TOO_MUCH_INLINED: &str = "a function with this many nested closures or chains; make some \
    of them `#[differentiable]` functions";

pub fn is_too_long(code: &impl ToTokens) -> bool {
    fn count(code: TokenStream) -> usize {
        let inside = |token| if let TokenTree::Group(it) = token { count(it.stream()) } else { 0 };
        code.into_iter().map(|token| 1 + inside(token)).sum()
    }
    count(code.to_token_stream()) > MOST_TOKENS
}

pub fn too_long() -> String {
    format!("a function of more than {MOST_TOKENS} tokens; split it, or move its tables out")
}
