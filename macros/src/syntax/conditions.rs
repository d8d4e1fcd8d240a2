//! `#[cfg]` inside a function, which an attribute sees but cannot evaluate.
//!
//! The item is written twice, as it is with and without the first condition, and each copy gets the
//! attribute again. rustc drops one before it expands the other, so the work is linear.

use crate::library::paths::is_cfg;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, Meta, PatStruct, Signature};

pub struct Versions {
    condition: TokenStream,
    pub with: Item,
    without: Item,
}

impl Versions {
    /// `None` if no part of a function in `item` has a condition.
    pub fn of(item: &Item) -> Option<Self> {
        item.to_token_stream().to_string().contains("cfg").then_some(())?;
        let (mut remover, mut with, mut without) = (Remover(None), item.clone(), item.clone());
        remover.visit_item_mut(&mut without);
        let attribute = remover.0?;
        Fulfiller(&attribute).visit_item_mut(&mut with);
        Some(Versions { condition: attribute.require_list().ok()?.tokens.clone(), with, without })
    }

    pub fn into_tokens(self, options: &TokenStream) -> TokenStream {
        let Versions { condition, with, without } = self;
        let library = crate::names::library(proc_macro2::Span::call_site());
        let again = quote!(#[#library::differentiable(#options)]);
        quote!(#[cfg(#condition)] #again #with #[cfg(not(#condition))] #again #without)
    }
}

fn is_same(a: &Meta, b: &Meta) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}

/// Removes the code that is under the first condition it meets.
struct Remover(Option<Meta>);

impl Remover {
    /// syn attaches the attributes of an expression to its leftmost part, so they go by tokens.
    fn keeps(&mut self, code: &impl ToTokens) -> bool {
        let leading = |input: ParseStream| {
            Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?))
        };
        let (attributes, _) = leading.parse2(code.to_token_stream()).unwrap_or_default();
        let mut conditions = attributes.into_iter().filter(is_cfg);
        !conditions.any(|it| is_same(self.0.get_or_insert_with(|| it.meta.clone()), &it.meta))
    }

    fn thin<T: ToTokens, P>(&mut self, list: &mut Punctuated<T, P>) {
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter(|pair| self.keeps(pair.value())).collect();
    }
}

impl VisitMut for Remover {
    fn visit_signature_mut(&mut self, signature: &mut Signature) {
        self.thin(&mut signature.inputs);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|statement| self.keeps(statement));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut PatStruct) {
        self.thin(&mut pattern.fields);
        visit_mut::visit_pat_struct_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(array) => self.thin(&mut array.elems),
            Expr::Tuple(tuple) => self.thin(&mut tuple.elems),
            Expr::Call(call) => self.thin(&mut call.args),
            Expr::MethodCall(call) => self.thin(&mut call.args),
            Expr::Closure(closure) => self.thin(&mut closure.inputs),
            Expr::Struct(literal) => self.thin(&mut literal.fields),
            Expr::Match(choice) => choice.arms.retain(|arm| self.keeps(arm)),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

/// Removes an attribute whose condition holds.
struct Fulfiller<'a>(&'a Meta);

impl VisitMut for Fulfiller<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| !is_same(&attribute.meta, self.0));
    }
}
