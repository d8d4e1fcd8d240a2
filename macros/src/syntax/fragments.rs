//! Writes out the invisible brackets around a fragment of a `macro_rules!`.
//!
//! rustc ignores those in what a procedural macro returns, so `$sum * 2.0` would change its meaning.

use super::owner::{regrouped, with_turbofish};
use crate::names;
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::{Expr, Type};

/// The same code, with parentheses wherever a fragment needs them.
pub fn spelled_out(code: TokenStream) -> TokenStream {
    // A group that is made anew loses the spans of its two brackets.
    if has_fragment(code.clone()) { spell(code, false) } else { code }
}

fn has_fragment(code: TokenStream) -> bool {
    code.into_iter().any(|token| {
        matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::None || has_fragment(it.stream()))
    })
}

/// A macro that is given a fragment may want it as one token, so there it keeps its brackets.
fn spell(code: TokenStream, in_macro: bool) -> TokenStream {
    let tokens = Vec::from_iter(code);
    let spell_token = |at: usize| {
        let TokenTree::Group(group) = &tokens[at] else { return tokens[at].clone().into() };
        let site = Site { before: &tokens[..at], after: &tokens[at + 1..] };
        let contents = spell(group.stream(), in_macro || site.is_macro_input());
        if group.delimiter() != Delimiter::None {
            return regrouped(group, contents).into();
        }
        if let Some(delimiter) = site.brackets_for(&contents) {
            let mut visible = Group::new(delimiter, contents);
            visible.set_span(names::at(group.span()));
            return TokenTree::from(visible).into();
        }
        if in_macro { regrouped(group, contents).into() } else { site.completed(contents) }
    };
    (0..tokens.len()).map::<TokenStream, _>(spell_token).collect()
}

/// What lies around a group.
struct Site<'a> {
    before: &'a [TokenTree],
    after: &'a [TokenTree],
}

impl Site<'_> {
    fn is_macro_input(&self) -> bool {
        match self.before {
            [.., TokenTree::Ident(_), mark] if is_one_of(mark, "!") => true,
            [.., TokenTree::Ident(rules), _, TokenTree::Ident(_)] => rules == "macro_rules",
            _ => false,
        }
    }

    fn brackets_for(&self, contents: &TokenStream) -> Option<Delimiter> {
        let needs_them = match syn::parse2(contents.clone()) {
            _ if self.is_alone() || self.is_statement(contents) => false,
            Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => self.has_postfix(),
            Ok(Expr::Field(_)) => self.next_group() == Some(Delimiter::Parenthesis),
            Ok(Expr::Binary(_)) if self.is_generic_argument() => return Some(Delimiter::Brace),
            Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => true,
            Ok(Expr::Closure(_) | Expr::Struct(_) | Expr::Return(_) | Expr::Break(_)) => true,
            Ok(_) => false,
            // Bounds and alternatives, in a type or a pattern.
            Err(_) => match contents.clone().into_iter().next() {
                Some(TokenTree::Ident(word)) if word == "dyn" || word == "impl" => {
                    contents.clone().into_iter().any(|token| is_one_of(&token, "+"))
                }
                _ => contents.clone().into_iter().any(|token| is_one_of(&token, "|")),
            },
        };
        needs_them.then_some(Delimiter::Parenthesis)
    }

    /// What a fragment without brackets needs, to be read as it was.
    fn completed(&self, contents: TokenStream) -> TokenStream {
        let next = self.after.first();
        if self.is_statement(&contents) && !next.is_some_and(|next| is_one_of(next, ";")) {
            return quote!(#contents;);
        }
        match syn::parse2(contents.clone()) {
            // It may start a call or a struct's literal.
            Ok(Type::Path(path)) if self.next_group().is_some() => with_turbofish(&path),
            _ => contents,
        }
    }

    fn is_alone(&self) -> bool {
        let starts = match self.before {
            [.., TokenTree::Punct(first), last] if first.spacing() == Spacing::Joint => {
                is_one_of(last, ",;")
            }
            [.., last] => is_one_of(last, ",;:="),
            [] => true,
        };
        starts && self.after.first().is_none_or(|next| is_one_of(next, ",;"))
    }

    /// A `stmt` fragment leaves its semicolon out.
    fn is_statement(&self, contents: &TokenStream) -> bool {
        let follows_statement = self.before.last().is_none_or(|last| match last {
            TokenTree::Group(group) => {
                matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
            }
            last => is_one_of(last, ";"),
        });
        let precedes_statement = match self.after.first() {
            Some(TokenTree::Ident(word)) => word != "as" && word != "if" && word != "else",
            _ => self.next_group() == Some(Delimiter::None),
        };
        let first = contents.clone().into_iter().next();
        matches!(first, Some(TokenTree::Ident(word)) if word == "let")
            || follows_statement
                && precedes_statement
                && matches!(
                    syn::parse2(contents.clone()),
                    Ok(Expr::Assign(_) | Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_))
                )
    }

    fn has_postfix(&self) -> bool {
        match self.after {
            [first, second, ..] if is_one_of(first, ".") => !is_one_of(second, "."),
            [first, ..] if is_one_of(first, "?") => true,
            _ => matches!(self.next_group(), Some(Delimiter::Parenthesis | Delimiter::Bracket)),
        }
    }

    fn is_generic_argument(&self) -> bool {
        self.before.last().is_some_and(|last| is_one_of(last, "<,"))
            && self.after.first().is_some_and(|next| is_one_of(next, ">,"))
    }

    fn next_group(&self) -> Option<Delimiter> {
        match self.after.first()? {
            TokenTree::Group(group) => Some(group.delimiter()),
            _ => None,
        }
    }
}

pub(super) fn is_one_of(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}
