//! Marks a type whose `Clone` was written by hand, and so may be more than a copy.

use crate::names::code;
use proc_macro2::TokenStream;
use syn::DeriveInput;

pub fn mark(input: &DeriveInput) -> Option<TokenStream> {
    let attributes = written_attributes(input)?;
    // A `$` may stand for more attributes.
    (!attributes.contains("Clone") && !attributes.contains('$')).then_some(())?;
    let (name, (generics, arguments, predicates)) = (&input.ident, input.generics.split_for_impl());
    Some(
        code!(name.span(), rt => impl #generics #rt::WrittenClone for #name #arguments #predicates {}),
    )
}

/// A derive is not shown the list that it is in, so this is read from the source: all lines from the
/// end of the item before. Without them, a clone is still checked when it runs.
fn written_attributes(input: &DeriveInput) -> Option<String> {
    proc_macro::is_available().then_some(())?;
    let (derive, name) = (proc_macro::Span::call_site(), input.ident.span().unwrap());
    let file = derive.local_file().filter(|it| Some(it) == name.local_file().as_ref())?;
    let source = std::fs::read_to_string(file).ok()?;
    let lines = Vec::from_iter(source.lines().take(name.line()));
    let (before, rest) = lines.split_at_checked(derive.line().checked_sub(1)?)?;
    rest.first().filter(|line| line.contains("Differentiable"))?;
    let is_attribute = |line: &&&str| {
        line.trim_start().starts_with("//") || !line.trim_end().ends_with(['{', '}', ';'])
    };
    Some(before.iter().rev().take_while(is_attribute).chain(rest).copied().collect())
}
