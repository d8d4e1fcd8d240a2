//! The libraries' macros, as the code that they stand for.

use super::macros::MacroCall;
use super::{Expr, Macro, Pat};
use crate::library::paths::last_name;
use crate::library::{MacroKind, Name};
use crate::names::code;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Ident, Token, parenthesized};

/// What a macro that is not parsed stands for.
pub fn written_out(call: &Macro) -> Option<Expr> {
    let (written, name) = (&call.written, last_name(&call.written.path)?);
    let code = match call.name {
        Name::matches => written.parse_body_with(choice).ok()?,
        Name::azip | Name::par_azip => {
            written.parse_body_with(|input: ParseStream| zip(input, name)).ok()?
        }
        Name::smallvec => {
            let items = &written.tokens;
            code!(name.span(), rt => #rt::collected(#rt::alloc::vec![#items]))
        }
        Name::concatenate | Name::stack => {
            let list =
                written.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
            let [axis, parts @ ..] = &Vec::from_iter(list)[..] else { return None };
            code!(name.span(), rt =>
                #rt::ndarray::#name(#axis, &[#(#rt::ndarray::ArrayView::from(&(#parts))),*]).unwrap()
            )
        }
        _ => return None,
    };
    syn::parse2(code).ok()
}

/// `array![..]`, or one of nalgebra's literals, as a constructor.
pub fn constructor(call: &Macro) -> Option<Expr> {
    let (MacroCall { kind, arguments }, span) =
        (call.parsed.as_ref()?, call.written.bang_token.span);
    let code = match *kind {
        MacroKind::Array => array(arguments, span),
        MacroKind::Matrix(width) => matrix(call.name, arguments, width, span),
        _ => return None,
    };
    syn::parse2(code).ok()
}

/// `value, pattern if guard`
fn choice(input: ParseStream) -> syn::Result<TokenStream> {
    let (value, _, pattern): (Expr, Token![,], Pat) =
        (input.parse()?, input.parse()?, input.parse()?);
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>())
        .transpose()?
        .into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(quote!((match (#value) { #pattern #(if #guard)* => true, _ => false })))
}

/// `(index i, a in x, &b in y) body`
fn zip(input: ParseStream, name: &Ident) -> syn::Result<TokenStream> {
    let (head, mut patterns, mut calls, mut start);
    parenthesized!(head in input);
    (patterns, calls, start) = (Vec::new(), Vec::new(), quote!(from));
    if head.fork().parse::<Ident>().is_ok_and(|word| Name::of(&word) == Name::index)
        && !head.peek2(Token![in])
    {
        head.parse::<Ident>()?;
        patterns.push(syn::Pat::parse_single(&head)?);
        head.parse::<Token![,]>()?;
        start = quote!(indexed);
    }
    while !head.is_empty() {
        patterns.push(syn::Pat::parse_single(&head)?);
        let (_, producer, _): (Token![in], Expr, Option<Token![,]>) =
            (head.parse()?, head.parse()?, head.parse()?);
        calls.push(match calls.is_empty() {
            true => code!(name.span(), rt => #rt::ndarray::Zip::#start(#producer)),
            false => code!(name.span() => .and(#producer)),
        });
    }
    let body: Expr = input.parse()?;
    let each = if Name::of(name) == Name::azip { Name::for_each } else { Name::par_for_each };
    let each = each.ident(crate::names::at(name.span()));
    Ok(code!(name.span() => #(#calls)*.#each(|#(#patterns),*| #body)))
}

/// `array![..]`, whose rank is the depth of its brackets.
fn array(items: &[Expr], span: Span) -> TokenStream {
    let lists = std::iter::successors(items.first(), |item| match item {
        Expr::Array(list) => list.elems.first(),
        _ => None,
    });
    let alias = format_ident!(
        "Array{}",
        1 + lists.filter(|it| matches!(it, Expr::Array(_))).count(),
        span = span
    );
    code!(span, rt => #rt::ndarray::#alias::from(#rt::alloc::vec![#(#items),*]))
}

/// Like nalgebra, it evaluates the entries column by column.
fn matrix(name: Name, entries: &[Expr], width: usize, span: Span) -> TokenStream {
    let columns = if matches!(name, Name::matrix | Name::dmatrix) { width } else { 1 };
    let listed = (0..columns).flat_map(|column| entries.iter().skip(column).step_by(columns));
    let list = code!(span => &[#(#listed),*]);
    let [rows, columns] = [entries.len() / columns, columns].map(Literal::usize_unsuffixed);
    let fixed =
        code!(span, rt => #rt::nalgebra::SMatrix::<_, #rows, #columns>::from_column_slice(#list));
    match name {
        Name::dvector => code!(span, rt => #rt::nalgebra::DVector::from_column_slice(#list)),
        Name::dmatrix => {
            code!(span, rt => #rt::nalgebra::DMatrix::from_column_slice(#rows, #columns, #list))
        }
        Name::point => code!(span, rt => #rt::nalgebra::Point::<_, #rows>::from(#fixed)),
        _ => fixed,
    }
}
