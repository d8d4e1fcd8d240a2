//! The attribute on a module stands for one on each function, `impl`, trait and module in it.

use crate::errors::Errors;
use crate::library::{Name, paths};
use crate::syntax::options::Options;
use quote::ToTokens;
use syn::{Attribute, Item, ItemMod};

pub fn expand(inherited: &Options, module: &mut ItemMod, errors: &mut Errors) {
    let inherited = &Options { may_wait: true, ..inherited.clone() };
    for item in module.content.iter_mut().flat_map(|(_, items)| items) {
        let attributes = match item {
            Item::Fn(item) => &mut item.attrs,
            Item::Impl(item) => &mut item.attrs,
            Item::Trait(item) => &mut item.attrs,
            Item::Mod(item) if item.content.is_some() => &mut item.attrs,
            _ => continue,
        };
        // Tests keep the attributes that they have, which rustc then expands.
        if attributes.iter().any(is_for_tests) {
            continue;
        }
        let options = Options::take(attributes, errors).within(inherited);
        if let Some(expanded) = super::expand(options, item, errors) {
            *item = Item::Verbatim(expanded);
        }
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    paths::name(attribute.path()) == Name::test
        || attribute.meta.to_token_stream().to_string().replace(' ', "") == "cfg(test)"
}
