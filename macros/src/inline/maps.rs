//! The entries of maps and the loops over them, as calls that have twins.

use super::Inliner;
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{anchor, closure_within, is_place};
use crate::hir::{Expr, ExprMethodCall, Pat};
use crate::library::Name;
use crate::names::code;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// `expr`, if it calls the method `name` with one argument.
fn call_of(expr: &Expr, name: Name) -> Option<&ExprMethodCall> {
    let Expr::MethodCall(call) = expr else { return None };
    (call.name == name && call.args.len() == 1).then_some(call)
}

impl Inliner<'_> {
    /// Takes one step on a use of a map that holds active data.
    pub(super) fn map_use(&mut self, expr: &mut Expr) -> Option<()> {
        if self.pairs_in_field(expr).is_some() {
            return Some(());
        }
        let (target, code) = match expr {
            Expr::ForLoop(repeat) => {
                let code = self.map_loop(&repeat.expr)?;
                (&mut *repeat.expr, code)
            }
            _ => {
                let Expr::MethodCall(call) = &*expr else { return None };
                self.facts.contains_active(expr).then_some(())?;
                let code = self.map_entry(call).or_else(|| self.map_items(call))?;
                (expr, code)
            }
        };
        *target = syn::parse2(code).ok()?;
        Some(())
    }

    /// A field whose items are bound as pairs may be a map, or else a sequence, which can be listed too.
    fn pairs_in_field(&self, expr: &mut Expr) -> Option<()> {
        let (items, pattern) = match expr {
            Expr::ForLoop(repeat) => (&mut *repeat.expr, Some(&*repeat.pat)),
            Expr::MethodCall(call) => {
                let closure = call.args.last().and_then(closure_within);
                (&mut *call.receiver, closure.and_then(|closure| closure.inputs.last()))
            }
            _ => return None,
        };
        let is_pair = matches!(pattern, Some(Pat::Tuple(pair)) if pair.elems.len() == 2);
        let field = match &*items {
            Expr::Reference(borrow) if borrow.mutability.is_none() => &borrow.expr,
            Expr::MethodCall(call) if call.name == Name::iter => &call.receiver,
            Expr::MethodCall(_) => return self.pairs_in_field(items),
            _ => return None,
        };
        (is_pair && matches!(**field, Expr::Field(_)) && self.facts.is_active(field))
            .then_some(())?;
        *items = syn::parse2(code!(anchor(items) => #field.listed_entries().into_iter())).ok()?;
        Some(())
    }

    fn map_loop(&self, items: &Expr) -> Option<TokenStream> {
        (self.facts.types.seems_map(items) && self.facts.contains_active(items)).then(|| {
            let span = anchor(items);
            match items {
                Expr::Reference(borrow) => {
                    let map = &borrow.expr;
                    match borrow.mutability {
                        Some(_) => code!(span => #map.iter_mut()),
                        None => code!(span => #map.iter()),
                    }
                }
                map if self.facts.form(map).is_mutable() => code!(span => #map.iter_mut()),
                map if self.facts.form(map).is_reference() => code!(span => #map.iter()),
                map => code!(span => #map.into_iter()),
            }
        })
    }

    fn map_items(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (map, span) = (&call.receiver, call.method.span());
        (call.args.is_empty() && self.facts.types.seems_map(map)).then_some(())?;
        let name = call.name;
        match name {
            Name::iter => Some(code!(span => #map.listed_entries().into_iter())),
            Name::into_iter if !self.facts.form(map).is_reference() => {
                Some(code!(span => #map.into_listed_entries().into_iter()))
            }
            Name::values_mut | Name::iter_mut if is_place(map) => {
                let key = self.fresh("key", span);
                let value = code!(span => #map.get_mut(#key).unwrap());
                let item = if name == Name::iter_mut { quote!((#key, #value)) } else { value };
                let keys = code!(span, rt => #rt::stop_gradient(#map.listed_keys()));
                Some(code!(span => #keys.iter().map(|#key| #item)))
            }
            _ => None,
        }
    }

    /// `map.entry(key)`, then perhaps `and_modify`, and then `call`.
    fn map_entry(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let modify = call_of(&call.receiver, Name::and_modify);
        let entry = call_of(modify.map_or(&call.receiver, |it| &it.receiver), Name::entry)?;
        let (map, given, span) = (&entry.receiver, &entry.args[0], call.method.span());
        let is_direct = modify.is_none() && call.name != Name::or_insert_with;
        let [name, value] = ["key", "value"].map(|name| self.fresh(name, span));
        let key = if is_direct { given.to_token_stream() } else { name.to_token_stream() };
        let lent = match (call.name, &Vec::from_iter(&call.args)[..]) {
            (Name::or_insert, [value]) => code!(span => #map.entry_or_mut(#key, #value)),
            (Name::or_default, []) => code!(span => #map.entry_or_default_mut(#key)),
            (Name::or_insert_with, [make]) => {
                let made = self.apply(make, &[])?;
                code!(span, rt =>
                    if !#map.contains_key(&#key) {
                        let #value = #made;
                        #map.entry_or_mut(#rt::stop_gradient(::core::clone::Clone::clone(&#key)), #value);
                    }
                    #map.get_mut(&#key).unwrap()
                )
            }
            _ => return None,
        };
        if is_direct {
            return Some(lent);
        }
        let change = match modify {
            Some(modify) => {
                let change = self.apply(&modify.args[0], &[value.to_token_stream()])?;
                code!(span, rt => if let #rt::Some(#value) = #map.get_mut(&#key) { #change; })
            }
            None => TokenStream::new(),
        };
        (is_place(map) && !may_have_effect(map))
            .then(|| quote!((match (#given) { #key => { #change #lent } })))
    }
}
