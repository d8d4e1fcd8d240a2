//! Macro calls in a body. The standard ones are parsed; the rest are bags of names.

use super::shapes::{ends_with, last_name};
use crate::vocabulary::matrices;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Macro, Pat, Token, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    /// `vec![a, b]`
    List,
    /// `vec![a; n]`
    Repeat,
    /// Prints, asserts or compares, and gives no float.
    Report,
    Panic,
    /// Gives text.
    Format,
    /// Appends text to its first argument.
    Write,
    /// `dbg!` of one value, which it returns.
    Debug,
    /// ndarray's `array![..]`
    Array,
    /// ndarray's `s![..]`. Each bit says whether a `;` follows that argument.
    Slices(u64),
    /// nalgebra's `matrix![..]` and its kin, with so many entries between one `;` and the next.
    Matrix(usize),
}

pub struct MacroCall {
    pub kind: MacroKind,
    pub arguments: Vec<Expr>,
}

impl MacroKind {
    pub fn joined(self, arguments: &[impl ToTokens]) -> TokenStream {
        if let MacroKind::Matrix(width) = self {
            let rows = arguments.chunks(width).map(|row| quote!(#(#row),*));
            return quote!(#(#rows);*);
        }
        let MacroKind::Slices(steps) = self else { return quote!(#(#arguments),*) };
        let separators =
            (0..arguments.len()).map(|at| if steps >> at & 1 == 1 { quote!(;) } else { quote!(,) });
        quote!(#(#arguments #separators)*)
    }
}

impl MacroCall {
    pub fn tokens(&self) -> TokenStream {
        let arguments = &self.arguments;
        match self.kind {
            MacroKind::Repeat => quote!(#(#arguments);*),
            _ => self.kind.joined(arguments),
        }
    }
}

/// The parsed calls, by the address of their node.
#[derive(Default)]
pub struct MacroCalls(HashMap<*const Macro, MacroCall>);

impl MacroCalls {
    pub fn get(&self, call: &Macro) -> Option<&MacroCall> {
        self.0.get(&std::ptr::from_ref(call))
    }

    pub fn remove(&mut self, call: &Macro) -> Option<MacroCall> {
        self.0.remove(&std::ptr::from_ref(call))
    }

    /// Returns a call that was removed in order to rewrite its arguments.
    pub fn put_back(&mut self, call: &mut Macro, parsed: MacroCall, has_changed: bool) {
        if has_changed {
            call.tokens = parsed.tokens();
        }
        self.insert(call, parsed);
    }

    pub fn insert(&mut self, call: &Macro, parsed: MacroCall) {
        self.0.insert(call, parsed);
    }
}

pub fn parse(call: &Macro) -> Option<MacroCall> {
    let name = last_name(&call.path)?.to_string();
    let kind = match name.strip_prefix("debug_").unwrap_or(&name) {
        "vec" => MacroKind::List,
        "print" | "println" | "eprint" | "eprintln" | "assert" | "trace" | "debug" | "info"
        | "warn" | "error" | "abs_diff_eq" | "abs_diff_ne" | "relative_eq" | "relative_ne"
        | "ulps_eq" | "ulps_ne" => MacroKind::Report,
        name if name.starts_with("assert_") => MacroKind::Report,
        _ if last_name(&call.path).is_some_and(is_custom_assertion) => MacroKind::Report,
        "panic" | "unreachable" | "todo" | "unimplemented" => MacroKind::Panic,
        "format" | "format_args" => MacroKind::Format,
        "write" | "writeln" => MacroKind::Write,
        "dbg" => MacroKind::Debug,
        "array" => MacroKind::Array,
        "s" => return call.parse_body_with(slices).ok(),
        name if matrices::LITERALS.contains(&name) => {
            return call.parse_body_with(matrices::rows).ok();
        }
        _ => return None,
    };
    let repeat =
        |input: ParseStream| Punctuated::<Expr, Token![;]>::parse_separated_nonempty(input);
    let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
    let (kind, arguments) = match (kind, list) {
        (MacroKind::List, Err(_)) => {
            let pair = repeat.parse2(call.tokens.clone()).ok().filter(|pair| pair.len() == 2)?;
            (MacroKind::Repeat, pair.into_iter().collect())
        }
        (MacroKind::Debug, Ok(list)) if list.len() != 1 => return None,
        (_, list) => (kind, list.ok()?.into_iter().collect()),
    };
    Some(MacroCall { kind, arguments })
}

/// What a macro that is not parsed stands for.
pub fn written_out(call: &Macro) -> Option<Expr> {
    as_match(call).or_else(|| crate::vocabulary::array_macros::as_call(call))
}

/// `matches!(value, pattern if guard)` as the `match` that it stands for.
pub(super) fn as_match(call: &Macro) -> Option<Expr> {
    let parts = |input: ParseStream| {
        let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input
            .parse::<Option<Token![if]>>()?
            .map(|_| input.parse::<Expr>())
            .transpose()?
            .into_iter();
        input.parse::<Option<Token![,]>>()?;
        Ok(parse_quote!((match (#value) { #pattern #(if #guard)* => true, _ => false })))
    };
    ends_with(&call.path, "matches").then(|| call.parse_body_with(parts).ok())?
}

/// As `shape_assert` or `shape_assert_eq`, where the first word is a crate's own.
pub fn is_custom_assertion(name: &Ident) -> bool {
    let name = name.to_string();
    !name.starts_with("debug_assert") && name.split('_').skip(1).any(|word| word == "assert")
}

fn slices(input: ParseStream) -> syn::Result<MacroCall> {
    let (mut arguments, mut steps) = (Vec::new(), 0);
    while !input.is_empty() && arguments.len() < u64::BITS as usize {
        arguments.push(input.parse()?);
        if input.parse::<Option<Token![;]>>()?.is_some() {
            steps |= 1 << (arguments.len() - 1);
        } else if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(MacroCall { kind: MacroKind::Slices(steps), arguments })
}

/// The expression of a macro's argument, which may be written `name = expression`.
pub fn value_of(argument: &Expr) -> &Expr {
    match argument {
        Expr::Assign(named) => &named.right,
        value => value,
    }
}

/// Every name in `tokens` that could be a variable, those in format strings included.
pub fn mentioned_names(tokens: TokenStream, names: &mut Vec<String>) {
    let mut after_dot = false;
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => mentioned_names(group.stream(), names),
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
}

pub fn unraw(name: &Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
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
