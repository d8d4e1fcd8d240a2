//! The arguments of the libraries' macros. Any other macro is a bag of names.

use super::Expr;
use crate::library::paths::last_name;
use crate::library::{Fact, MacroKind, Name, spelling};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Token;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

#[derive(Clone)]
pub struct MacroCall {
    pub kind: MacroKind,
    pub arguments: Vec<Expr>,
}

impl MacroCall {
    pub fn tokens(&self) -> TokenStream {
        joined(self.kind, &self.arguments)
    }
}

pub fn joined(kind: MacroKind, arguments: &[impl ToTokens]) -> TokenStream {
    match kind {
        MacroKind::Repeat => quote!(#(#arguments);*),
        MacroKind::Matrix(width) => {
            let rows = arguments.chunks(width).map(|row| quote!(#(#row),*));
            quote!(#(#rows);*)
        }
        MacroKind::Slices(steps) => {
            let separator = |at: usize| if steps >> at & 1 == 1 { quote!(;) } else { quote!(,) };
            let separators = (0..arguments.len()).map(separator);
            quote!(#(#arguments #separators)*)
        }
        _ => quote!(#(#arguments),*),
    }
}

pub fn parse(call: &syn::Macro) -> Option<MacroCall> {
    let name = last_name(&call.path)?;
    let known =
        Name::of(name).find(|fact| if let Fact::Macro(kind) = fact { Some(kind) } else { None });
    let kind = match known.or(spelling::is_assertion(name).then_some(MacroKind::Report))? {
        MacroKind::Slices(_) => return call.parse_body_with(slices).ok(),
        MacroKind::Matrix(_) => return call.parse_body_with(rows).ok(),
        kind => kind,
    };
    let (kind, arguments) =
        match (kind, call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)) {
            (MacroKind::List, Err(_)) => {
                let pair =
                    call.parse_body_with(Punctuated::<Expr, Token![;]>::parse_separated_nonempty);
                (MacroKind::Repeat, pair.ok().filter(|pair| pair.len() == 2)?.into_iter().collect())
            }
            (MacroKind::Debug, Ok(list)) if list.len() != 1 => return None,
            (_, list) => (kind, list.ok()?.into_iter().collect()),
        };
    Some(MacroCall { kind, arguments })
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

pub fn value_in(argument: &mut Expr) -> &mut Expr {
    match argument {
        Expr::Assign(named) => &mut named.right,
        value => value,
    }
}

/// The entries of `matrix![a, b; c, d]`, as they are written.
fn rows(input: ParseStream) -> syn::Result<MacroCall> {
    let row = |input: ParseStream| {
        let mut entries = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            entries.push(input.parse::<Expr>()?);
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(entries)
    };
    let rows = Punctuated::<Vec<Expr>, Token![;]>::parse_terminated_with(input, row)?;
    let width =
        rows.first().map(Vec::len).filter(|&it| it > 0 && rows.iter().all(|row| row.len() == it));
    let width = width.ok_or_else(|| input.error("expected rows of one length"))?;
    Ok(MacroCall {
        kind: MacroKind::Matrix(width),
        arguments: rows.into_iter().flatten().collect(),
    })
}
