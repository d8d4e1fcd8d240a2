//! The arguments of `#[differentiable(..)]`.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{Attribute, Ident};

#[derive(Default)]
pub struct Options {
    pub wrt: Option<Vec<Ident>>,
    pub name: Option<Ident>,
    pub skip: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let mut options = Options::default();
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("wrt") {
                let names = options.wrt.get_or_insert_default();
                option.parse_nested_meta(|name| {
                    names.push(name.path.require_ident()?.clone());
                    Ok(())
                })
            } else if option.path.is_ident("name") {
                options.name = Some(option.value()?.parse()?);
                Ok(())
            } else if option.path.is_ident("skip") {
                options.skip = true;
                Ok(())
            } else {
                Err(option.error("`differentiable` takes `wrt(a, b)`, `name = Other` and `skip`"))
            }
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}

/// Removes `#[differentiable(skip)]` from a parameter's attributes, and says if it was there.
pub fn take_skip(attributes: &mut Vec<Attribute>) -> syn::Result<bool> {
    let ours: Vec<Attribute> = attributes
        .extract_if(.., |attribute| attribute.path().is_ident("differentiable"))
        .collect();
    for attribute in &ours {
        if !attribute.parse_args::<Ident>().is_ok_and(|word| word == "skip") {
            let message = "on a parameter, write `#[differentiable(skip)]` to make it a constant";
            return Err(syn::Error::new_spanned(attribute, message));
        }
    }
    Ok(!ours.is_empty())
}
