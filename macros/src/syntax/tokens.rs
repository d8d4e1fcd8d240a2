//! Searches of tokens that are not parsed.

use crate::library::paths::unraw;
use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

/// Every name in `tokens` that could be a variable, those in format strings included.
pub fn mentioned_names(tokens: TokenStream) -> Vec<String> {
    let mut names = Vec::new();
    let mut after_dot = false;
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => names.extend(mentioned_names(group.stream())),
            TokenTree::Ident(name) if !after_dot => names.push(unraw(name)),
            TokenTree::Literal(literal) => {
                if let Lit::Str(text) = Lit::new(literal.clone()) {
                    let is_name = |c: char| c.is_alphanumeric() || c == '_';
                    let text = text.value();
                    let fields = text
                        .split('{')
                        .skip(1)
                        .filter_map(|rest| rest.split(|c| !is_name(c)).next());
                    names.extend(fields.map(str::to_owned));
                }
            }
            _ => {}
        }
        // One dot leads to a field or a method, but two make a range.
        dots =
            if matches!(&token, TokenTree::Punct(p) if p.as_char() == '.') { dots + 1 } else { 0 };
        after_dot = dots == 1;
    }
    names
}

/// Whether one of `names` is written in `tokens`, other than at the start of a path.
pub fn has_name(tokens: TokenStream, names: &[&str]) -> bool {
    let mut tokens = tokens.into_iter().peekable();
    std::iter::from_fn(|| Some((tokens.next()?, tokens.peek().cloned()))).any(|pair| match pair {
        (TokenTree::Group(group), _) => has_name(group.stream(), names),
        (_, Some(TokenTree::Punct(next)))
            if next.as_char() == ':' && next.spacing() == proc_macro2::Spacing::Joint =>
        {
            false
        }
        (token, _) => names.contains(&token.to_string().as_str()),
    })
}
