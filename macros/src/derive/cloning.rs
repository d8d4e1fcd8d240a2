//! Marks a type whose `Clone` was written by hand, and so may be more than a copy.

use super::model::Model;
use super::spelling::is_discrete;
use crate::names::{self, code};
use crate::proofs::inherent::instances;
use proc_macro2::TokenStream;
use syn::DeriveInput;

/// What the source shows of a type's `Clone`, if it has one.
#[derive(Clone, Copy, PartialEq)]
pub enum Cloning {
    Derived,
    Written,
    Unseen,
}

pub fn of(input: &DeriveInput) -> Cloning {
    let Some(attributes) = written_attributes(input) else { return Cloning::Unseen };
    let mut words = attributes.split(|it: char| !it.is_alphanumeric() && it != '_');
    match words.any(|word| word == "Clone") {
        // Under a `cfg_attr` it may be written as well.
        true if attributes.contains("cfg_attr")
            && !attributes.lines().any(|it| it.contains("Clone") && !it.contains("cfg_attr")) =>
        {
            Cloning::Unseen
        }
        true => Cloning::Derived,
        // A `$` may stand for more attributes.
        false if attributes.contains('$') => Cloning::Unseen,
        false => Cloning::Written,
    }
}

pub fn mark(input: &DeriveInput) -> TokenStream {
    let (name, (generics, arguments, predicates)) = (&input.ident, input.generics.split_for_impl());
    code!(name.span(), rt => impl #generics #rt::WrittenClone for #name #arguments #predicates {})
}

/// The body of `refuse_written_clone`, whose parameter is `lazy`.
pub fn refusal(model: &Model, is_written: bool, lazy: &syn::Ident) -> TokenStream {
    let (name, own) = (&model.scope.name, model.scope.own_type());
    let rt = names::runtime(name.span());
    if !is_written || model.fields().all(|field| is_discrete(&field.ty)) {
        // The representation of a wrapper is not what it holds.
        let fields = model.fields().filter(|_| !model.is_wrapper).map(|field| {
            let (ty, answer) = (&field.ty, field.answer());
            code!(field.span() => <<#ty as #rt::Member<#answer>>::Seen as #rt::Differentiable>::refuse_written_clone::<#lazy>();)
        });
        return fields.collect();
    }
    let message = format!(
        "cannot differentiate a clone of `{name}` as a copy: its `Clone` is not derived. Derive it, \
         or put `#[differentiable]` on its `impl` and call `.clone()` on each `{name}` itself, not \
         on what holds it or in generic code"
    );
    // A type that is `Copy` has promised that its `clone` is one, even if only for some parameters.
    let instances = instances(&own, &model.scope.generics).into_iter().flatten();
    code!(name.span() => const {
        use #rt::MaybeCopy as _;
        ::core::assert!(#rt::Probe::<Self>::IS_COPY #(|| #rt::Probe::<#instances>::IS_COPY)*, #message);
    })
}

/// A derive is not shown the list that it is in, so this is read from the source: all lines from the
/// end of the item before, but for comments. Without them, a clone is still checked when it runs.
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
    let lines = before.iter().rev().take_while(is_attribute).chain(rest);
    Some(
        Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//")).copied())
            .join("\n"),
    )
}
