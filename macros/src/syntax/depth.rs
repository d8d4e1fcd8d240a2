//! Refuses code whose syntax tree might be too deep to parse, copy or print on rustc's stack.

use super::fragments::is_one_of;
use crate::errors::Errors;
use crate::library::spelling::is_capitalised;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The deepest nesting of expressions that the recursive passes take.
pub const MAX_DEPTH: usize = 256;
/// A closure counts as a pair of them.
const MOST_BRACKETS: usize = 128;
/// syn takes about 50 KiB of stack for each level of a type.
const MAX_TYPE_DEPTH: usize = 32;
/// Until an expression is parsed, any of its operators may be one more level.
const MOST_OPERATORS: usize = 1024;

pub fn too_deep() -> String {
    format!("code nested more than {MAX_DEPTH} levels deep; name a part of it with `let`")
}

/// Bounds on the depth of the syntax tree at a token.
#[derive(Clone, Copy, Default)]
struct Depth {
    brackets: usize,
    operators: usize,
    /// Those of them that end with the current term of a sum.
    in_term: usize,
    /// Angle brackets that are still open.
    generics: usize,
    /// `&` and `*` in a row.
    pointers: usize,
    /// Between the bars of a closure, where a comma ends nothing.
    in_parameters: bool,
}

pub fn is_shallow(code: &TokenStream, errors: &mut Errors) -> bool {
    let Err((token, message)) = measure(code.clone(), Depth::default()) else { return true };
    let span = if let TokenTree::Group(group) = &token { group.span_open() } else { token.span() };
    errors.refuse_at(span, &message);
    false
}

fn measure(code: TokenStream, outer: Depth) -> Result<(), (TokenTree, String)> {
    let (mut depth, mut previous) = (outer, None);
    for token in code {
        depth.advance(&token, previous.as_ref(), outer);
        if let Some(message) = depth.excess() {
            return Err((token, message));
        }
        if let TokenTree::Group(group) = &token {
            let inner =
                Depth { brackets: depth.brackets + 1, in_parameters: false, in_term: 0, ..depth };
            measure(group.stream(), inner)?;
        }
        previous = Some(token);
    }
    Ok(())
}

impl Depth {
    fn advance(&mut self, token: &TokenTree, previous: Option<&TokenTree>, outer: Depth) {
        let word = if let TokenTree::Ident(word) = token { Some(word.to_string()) } else { None };
        let is_word = |words: &[&str]| word.as_deref().is_some_and(|word| words.contains(&word));
        let follows_block =
            matches!(previous, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
        let goes_on = is_word(&["else", "as"]) || is_one_of(token, ".?+-*/%&|^<>=");
        if is_one_of(token, ";") || follows_block && !goes_on {
            *self = outer;
        } else if is_one_of(token, ",") && !self.in_parameters {
            (self.brackets, self.operators, self.in_term) = (outer.brackets, outer.operators, 0);
        } else if is_one_of(token, "|") {
            self.in_parameters = !self.in_parameters && previous.is_none_or(precedes_operand);
            self.brackets += usize::from(self.in_parameters);
        } else if is_one_of(token, "<") && previous.is_none_or(may_take_arguments) {
            self.generics += 1;
        } else if is_one_of(token, ">") && !previous.is_some_and(|it| is_one_of(it, "-")) {
            self.generics = self.generics.saturating_sub(1);
        }
        let is_operator = match token {
            TokenTree::Punct(_) => !is_one_of(token, ",;:#'"),
            // A call or an index of what came before.
            TokenTree::Group(_) => matches!(previous, Some(TokenTree::Group(_))),
            _ => is_word(&["else", "as", "return", "break"]),
        };
        if is_operator {
            let follows_operand = previous.is_some_and(|it| !matches!(it, TokenTree::Punct(_)));
            if is_one_of(token, "+-") && follows_operand {
                self.operators -= std::mem::take(&mut self.in_term);
            } else if is_one_of(token, "-*/%.?")
                || matches!(token, TokenTree::Group(_))
                || is_word(&["as"])
            {
                self.in_term += 1;
            } else {
                self.in_term = 0;
            }
            self.operators += 1;
        }
        if is_one_of(token, "&*") {
            self.pointers += 1;
        } else if !is_word(&["mut", "const"]) {
            self.pointers = 0;
        }
    }

    fn excess(self) -> Option<String> {
        if self.brackets > MOST_BRACKETS {
            Some(format!(
                "brackets or closures nested more than {MOST_BRACKETS} levels deep; move a part to a function"
            ))
        } else if self.generics.max(self.pointers) > MAX_TYPE_DEPTH {
            Some(format!(
                "a type nested more than {MAX_TYPE_DEPTH} levels deep; give a part of it an alias"
            ))
        } else if self.operators > MOST_OPERATORS {
            Some(format!(
                "an expression with more than {MOST_OPERATORS} operators; name a part of it with `let`"
            ))
        } else {
            None
        }
    }
}

/// Whether a `|` after it opens a closure.
fn precedes_operand(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(mark) => mark.spacing() == Spacing::Alone && mark.as_char() != '?',
        TokenTree::Ident(word) => word == "move" || word == "return",
        _ => false,
    }
}

/// Whether a `<` after it is more likely to open generic arguments than to compare.
fn may_take_arguments(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if is_capitalised(name)) || is_one_of(token, ":")
}
