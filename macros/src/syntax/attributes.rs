//! The attributes of an item that its derivative shares.

use crate::library::Name;
use crate::library::paths::{is_cfg, sole_name};
use syn::{AttrStyle, Attribute, Ident, Meta, parse_quote};

/// Its conditions, the lints that it allows, and whether rustdoc hides it.
pub fn shared(attributes: &[Attribute]) -> Vec<Attribute> {
    let share = |attribute: &Attribute| match &attribute.meta {
        // A lint that the function raises may not be raised by its derivative.
        Meta::List(lints) if matches!(sole_name(&lints.path), Name::allow | Name::expect) => {
            let lints = &lints.tokens;
            Some(parse_quote!(#[allow(#lints)]))
        }
        _ => (is_cfg(attribute) || is_hidden(attribute))
            .then(|| Attribute { style: AttrStyle::Outer, ..attribute.clone() }),
    };
    attributes.iter().filter_map(share).collect()
}

pub fn inlining(attributes: &[Attribute]) -> Option<Meta> {
    attributes.iter().find(|it| sole_name(it.path()) == Name::inline).map(|it| it.meta.clone())
}

pub fn target_features(attributes: &[Attribute]) -> Vec<Meta> {
    let features = attributes.iter().filter(|it| sole_name(it.path()) == Name::target_feature);
    features.map(|it| it.meta.clone()).collect()
}

fn is_hidden(attribute: &Attribute) -> bool {
    sole_name(attribute.path()) == Name::doc
        && attribute.parse_args::<Ident>().is_ok_and(|it| Name::of(&it) == Name::hidden)
}
