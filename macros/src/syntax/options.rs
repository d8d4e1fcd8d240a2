//! The arguments of `#[differentiable(..)]`.

use super::scope::Scope;
use crate::errors::Errors;
use crate::library::{Name, paths};
use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::{Attribute, Expr, Generics, Ident, Meta};

#[derive(Clone, Default)]
pub struct Options {
    pub wrt: Option<Vec<Ident>>,
    pub name: Option<Ident>,
    pub rule: Option<Expr>,
    /// What is differentiated in place of the body.
    pub equivalent: Option<Expr>,
    pub checkpoint: Option<Span>,
    pub skip: bool,
    pub modes: Modes,
    pub trace_nan: bool,
    pub relaxed: bool,
    pub explain: bool,
    /// It comes from a module's attribute alone, so that a refusal can wait until it matters.
    pub may_wait: bool,
    /// It is one of the runtime's own definitions, which are small, right, and never recursive.
    pub is_definition: bool,
    /// What the attribute has seen around the item.
    pub scope: Scope,
}

/// Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modes {
    #[default]
    Reverse,
    Forward,
    Second,
}

const KNOWN: &str = "`differentiable` takes `wrt(a, b)`, `forward`, `order = 2`, `name = Other`, \
    `rule = ..`, `equivalent = ..`, `checkpoint`, `relaxed`, `explain`, `trace_nan` and `skip`";

impl Modes {
    /// As the runtime numbers it.
    pub fn order(self) -> u8 {
        self as u8
    }
}

impl Options {
    pub fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Options::default();
        options.add(tokens, errors);
        options
    }

    /// Removes our attributes from an item inside an annotated one, and returns what they say.
    pub fn take(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Self {
        let mut options = Options { may_wait: true, ..Options::default() };
        for attribute in take_ours(attributes) {
            options.may_wait = false;
            match attribute.meta {
                Meta::Path(_) => {}
                Meta::List(list) => options.add(list.tokens, errors),
                other => errors.add(syn::Error::new_spanned(other, KNOWN)),
            }
        }
        options
    }

    fn add(&mut self, tokens: TokenStream, errors: &mut Errors) {
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("wrt") {
                let names = self.wrt.get_or_insert_default();
                return option.parse_nested_meta(|name| {
                    names.push(name.path.require_ident()?.clone());
                    Ok(())
                });
            } else if option.path.is_ident("name") {
                self.name = Some(option.value()?.parse()?);
            } else if option.path.is_ident("rule") {
                self.rule = Some(option.value()?.parse()?);
            } else if option.path.is_ident("equivalent") {
                self.equivalent = Some(option.value()?.parse()?);
                if let Some(Expr::Closure(closure)) = &self.equivalent {
                    let message = "an equivalent is an expression in the function's own parameters; \
                        leave out the `|..|`";
                    return Err(syn::Error::new_spanned(closure.or1_token, message));
                }
            } else if option.path.is_ident("checkpoint") {
                self.checkpoint = option.path.get_ident().map(Ident::span);
            } else if option.path.is_ident("skip") {
                self.skip = true;
            } else if option.path.is_ident("forward") {
                self.modes = self.modes.max(Modes::Forward);
            } else if option.path.is_ident("trace_nan") {
                self.trace_nan = true;
            } else if option.path.is_ident("relaxed") {
                self.relaxed = true;
            } else if option.path.is_ident("explain") {
                self.explain = true;
            } else if option.path.is_ident("order") {
                let order: syn::LitInt = option.value()?.parse()?;
                match order.base10_digits() {
                    "1" => {}
                    "2" => self.modes = Modes::Second,
                    _ => {
                        return Err(syn::Error::new(
                            order.span(),
                            "the order of differentiation is 1 or 2",
                        ));
                    }
                }
            } else {
                return Err(option.error(KNOWN));
            }
            if self.rule.is_some() && self.equivalent.is_some() {
                return Err(option.error("a function has a `rule` or an `equivalent`; remove one"));
            }
            Ok(())
        });
        if let Err(error) = parser.parse2(tokens) {
            errors.add(error);
            *self = Options::default();
        }
    }

    /// Whether the derivative comes from an option, so that the body may be any Rust.
    pub fn replaces_body(&self) -> bool {
        self.rule.is_some() || self.equivalent.is_some()
    }

    pub fn within(mut self, outer: &Options) -> Self {
        self.scope = outer.scope.clone();
        self.may_wait &= outer.may_wait;
        self.skip |= outer.skip;
        self.trace_nan |= outer.trace_nan;
        self.relaxed |= outer.relaxed;
        self.explain |= outer.explain;
        self.modes = self.modes.max(outer.modes);
        self
    }

    /// For an `impl`, a trait or a module.
    pub fn refuse_those_of_functions(&self, errors: &mut Errors) {
        let names = self.wrt.iter().flatten().chain(&self.name);
        let rule = self.rule.iter().chain(&self.equivalent).map(syn::spanned::Spanned::span);
        if let Some(span) = names.map(Ident::span).chain(rule).chain(self.checkpoint).next() {
            let message = "this option belongs on a function; put a `#[differentiable(..)]` on the one inside";
            errors.add(syn::Error::new(span, message));
        }
    }
}

fn take_ours(attributes: &mut Vec<Attribute>) -> Vec<Attribute> {
    attributes
        .extract_if(.., |attribute| paths::name(attribute.path()) == Name::differentiable)
        .collect()
}

/// Removes `#[differentiable(skip)]` from a parameter's attributes, and says if it was there.
pub fn take_skip(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> bool {
    let ours = take_ours(attributes);
    for attribute in &ours {
        if !attribute.parse_args::<Ident>().is_ok_and(|word| word == "skip") {
            let message = "on a parameter, write `#[differentiable(skip)]` to make it a constant";
            errors.add(syn::Error::new_spanned(attribute, message));
        }
    }
    !ours.is_empty()
}

pub fn take_skipped_generics(generics: &mut Generics, errors: &mut Errors) -> Vec<Ident> {
    let skipped = |generic: &mut syn::TypeParam| {
        take_skip(&mut generic.attrs, errors).then(|| generic.ident.clone())
    };
    generics.type_params_mut().filter_map(skipped).collect()
}
