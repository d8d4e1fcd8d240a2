//! Functions of arrays and vectors that take a closure, as loops.

use super::Inliner;
use super::closures::closure_of;
use crate::names::code;
use crate::syntax::effects::may_have_effect;
use crate::syntax::shapes::{anchor, is_place};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprMethodCall, PathArguments};

impl Inliner<'_> {
    /// `array::from_fn`. The slots pass on a length that rustc may infer only later.
    pub(super) fn array_from_fn(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let [function] = Vec::from_iter(&call.args)[..] else { return None };
        let mut names = callee.path.segments.iter().rev();
        let last = names.next().filter(|last| last.ident == "from_fn")?;
        let is_standard = match names.next() {
            Some(module) => module.ident == "array",
            None => closure_of(function).is_some() && self.facts.variable(&call.func).is_none(),
        };
        let span = anchor(&call.func);
        let [slots, at, item] = ["slots", "at", "item"].map(|name| self.fresh(name, span));
        let value = self.apply(function, &[at.to_token_stream()]).filter(|_| is_standard)?;
        self.confirm(&call.func, "array", quote!((), 0, fn(usize)));
        let generics = match &last.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().take(2).collect(),
            _ => Vec::new(),
        };
        Some(code!(span, rt =>
            let mut #slots = #rt::vacant::<#(#generics),*>();
            for #at in 0..#slots.len() {
                let #item = #value;
                #slots[#at] = #rt::Some(#item);
            }
            #slots.into_occupied()
        ))
    }

    /// `dedup_by` and `retain_mut`, whose closures may write to the elements.
    pub(super) fn sieve(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (all, span) = (&call.receiver, call.method.span());
        let function = call.args.first().filter(|_| is_place(all) && !may_have_effect(all))?;
        let [old, item, kept] = ["items", "item", "count"].map(|name| self.fresh(name, span));
        let keeps = if call.method == "dedup_by" {
            let last = code!(span => &mut #all[#kept - 1]);
            let same = self.apply(function, &[quote!(&mut #item), last])?;
            code!(span => #kept == 0 || !#same)
        } else if call.method == "retain_mut" {
            self.apply(function, &[quote!(&mut #item)])?
        } else {
            return None;
        };
        Some(code!(span =>
            let #old = #all.split_off(0);
            for mut #item in #old {
                let #kept = #all.len();
                if #keeps { #all.insert(#kept, #item); }
            }
        ))
    }
}
