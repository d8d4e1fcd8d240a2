//! Functions of arrays and vectors that take a closure, as loops.

use super::Inliner;
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{anchor, closure_within, is_place, mentions, plain_root};
use crate::hir::{Expr, ExprCall, ExprMethodCall};
use crate::library::{Fact, Method, Name};
use crate::names::code;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{PathArguments, Type};

impl Inliner<'_> {
    /// `array::from_fn`. The slots pass on a length that rustc may infer only later.
    pub(super) fn array_from_fn(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let [function] = Vec::from_iter(&call.args)[..] else { return None };
        let mut names = callee.path.segments.iter().rev();
        let last = names.next().filter(|last| Name::of(&last.ident) == Name::from_fn)?;
        let is_standard = match names.next() {
            Some(module) => Name::of(&module.ident) == Name::array,
            None => closure_within(function).is_some() && self.facts.variable(&call.func).is_none(),
        };
        let span = anchor(&call.func);
        let [slots, at, item] = ["slots", "at", "item"].map(|name| self.fresh(name, span));
        let value = self.apply(function, &[at.to_token_stream()]).filter(|_| is_standard)?;
        let release = self.release();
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
            #release
            #slots.into_occupied()
        ))
    }

    /// `map`, where its receiver or the place of its result shows that it is an array's.
    pub(super) fn array_map(&mut self, expr: &Expr, call: &ExprMethodCall) -> Option<TokenStream> {
        let (all, span) = (&call.receiver, call.method.span());
        let function =
            call.args.first().filter(|_| call.name == Name::map && call.args.len() == 1)?;
        let length = match (&**all, self.facts.types.expected(expr)) {
            (Expr::Array(items), _) => items.elems.len().to_token_stream(),
            (_, Some(Type::Array(array))) if matches!(*array.elem, Type::Infer(_)) => {
                array.len.to_token_stream()
            }
            _ => return None,
        };
        closure_within(function)?;
        let [items, slots, at, item] =
            ["mapped", "slots", "at", "item"].map(|name| self.fresh(name, span));
        let (value, release) = (self.apply(function, &[item.to_token_stream()])?, self.release());
        Some(code!(span, rt => match (#all.into_mapped_array()) { #items => {
            let mut #slots = #rt::vacant::<_, #length>();
            for (#at, #item) in (0..#slots.len()).zip(#items) {
                let #item = #value;
                #slots[#at] = #rt::Some(#item);
            }
            #release
            #slots.into_occupied()
        } }))
    }

    /// The methods of a vector that call a closure to make elements or to merge them.
    pub(super) fn in_place(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (all, span) = (&call.receiver, call.method.span());
        if !is_place(all) || may_have_effect(all) {
            return None;
        }
        let [old, item, last, count] =
            ["items", "item", "last", "count"].map(|name| self.fresh(name, span));
        let (this, previous) = (quote!(&mut #item), quote!(&mut *#last));
        let differs = |same: TokenStream| code!(span => #count == 0 || { let #last = &mut #all[#count - 1]; !(#same) });
        let keeps = match (call.name, &Vec::from_iter(&call.args)[..]) {
            (Name::fill_with, [make]) => {
                let (value, release) = (self.apply(make, &[])?, self.release());
                return Some(
                    code!(span => for #item in #all.iter_mut() { *#item = #value; } #release),
                );
            }
            (Name::resize_with, [length, make]) => {
                self.require_no_temporaries(&[length])?;
                let (value, release) = (self.apply(make, &[])?, self.release());
                return Some(code!(span =>
                    let #count: usize = #length;
                    #all.truncate(#count);
                    while #all.len() < #count { let #item = #value; #all.insert(#all.len(), #item); }
                    #release
                ));
            }
            (Name::retain_mut, [test]) => self.apply(test, &[this])?,
            (Name::dedup, []) => differs(quote!(#item == *#last)),
            (Name::dedup_by, [same]) => differs(self.apply(same, &[this, previous])?),
            (Name::dedup_by_key, [key]) => {
                let (this, previous) = (self.apply(key, &[this])?, self.apply(key, &[previous])?);
                differs(quote!(#this == #previous))
            }
            _ => return None,
        };
        let release = self.release();
        Some(code!(span =>
            let #old = #all.split_off(0);
            for mut #item in #old {
                let #count = #all.len();
                if #keeps { #all.insert(#count, #item); }
            }
            #release
        ))
    }

    /// `select_nth_unstable_by` as a statement, which is all that its twin is, and then its result.
    pub(super) fn partitioned(
        &mut self,
        expr: &Expr,
        call: &ExprMethodCall,
    ) -> Option<TokenStream> {
        let (all, method, span) = (&call.receiver, &call.method, call.method.span());
        let [index, criterion] = &call.args[..] else { return None };
        let is_standard =
            call.name.is(Fact::Partitions) && self.facts.method(call) == Method::Mutator;
        (is_standard && !self.facts.is_discarded(expr)).then_some(())?;
        let [items, at, before, rest, nth, after] =
            ["items", "at", "before", "rest", "nth", "after"].map(|name| self.fresh(name, span));
        let parts = code!(span =>
            let (#before, #rest) = #items.split_at_mut(#at);
            let (#nth, #after) = #rest.split_first_mut().unwrap();
            (#before, #nth, #after)
        );
        // A written borrow cannot wait for an index such as `v.len() / 2`, as a receiver's does.
        let Some(root) = plain_root(all).filter(|root| mentions(index, root)) else {
            return Some(code!(span => match (&mut #all[..], #index) { (#items, #at) => {
                #items.#method(#at, #criterion);
                #parts
            } }));
        };
        let variable = &self.facts.variables[self.facts.variable(root)?];
        (!variable.is_rebound_in(&self.facts.nodes(index))).then(|| {
            code!(span => match (#index) { #at => {
                #all.#method(#at, #criterion);
                let #items = &mut #all[..];
                #parts
            } })
        })
    }

    /// `all.chunks_exact(size).remainder()`, as a range of `all`.
    pub(super) fn remainder(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let Expr::MethodCall(chunks) = &*call.receiver else { return None };
        let (all, size, span) = (&chunks.receiver, chunks.args.first()?, call.method.span());
        let items = self.fresh("items", span);
        (call.name == Name::remainder && chunks.name == Name::chunks_exact).then(|| {
            code!(span => let #items = &#all[..]; &#items[#items.len() - #items.len() % (#size)..])
        })
    }
}
