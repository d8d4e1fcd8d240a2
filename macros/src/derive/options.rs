//! What `#[differentiable(..)]` says on a derived type and on its fields.

use crate::errors::Errors;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Ident, Type};

#[derive(Default)]
pub struct TypeOptions {
    pub representation: Option<Type>,
    pub tangent: Option<Ident>,
    pub add_assign: bool,
    pub serde: Option<proc_macro2::Span>,
}

#[derive(Default)]
pub struct FieldOptions {
    pub skip: bool,
    pub boxed: bool,
}

pub fn of_type(attributes: &[Attribute], errors: &mut Errors) -> TypeOptions {
    let mut options = TypeOptions::default();
    each(attributes, errors, |option| {
        if option.path.is_ident("as") {
            options.representation = Some(option.value()?.parse()?);
        } else if option.path.is_ident("tangent") {
            options.tangent = Some(option.value()?.parse()?);
        } else if option.path.is_ident("add_assign") {
            options.add_assign = true;
        } else if option.path.is_ident("serde") {
            options.serde = option.path.get_ident().map(Ident::span);
        } else {
            let expected = "expected `as = Type`, `tangent = Name`, `add_assign` or `serde`";
            return Err(option.error(expected));
        }
        Ok(())
    });
    options
}

pub fn of_field(attributes: &[Attribute], errors: &mut Errors) -> FieldOptions {
    let mut options = FieldOptions::default();
    each(attributes, errors, |option| {
        if option.path.is_ident("skip") {
            options.skip = true;
        } else if option.path.is_ident("boxed") {
            options.boxed = true;
        } else {
            return Err(option.error("expected `skip` or `boxed`"));
        }
        Ok(())
    });
    options
}

pub fn of_variant(attributes: &[Attribute], errors: &mut Errors) {
    each(attributes, errors, |option| {
        Err(option.error("a variant takes no options; put them on its fields"))
    });
}

fn each(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut read: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|it| it.path().is_ident("differentiable")) {
        attribute.parse_nested_meta(&mut read).unwrap_or_else(|error| errors.add(error));
    }
}
