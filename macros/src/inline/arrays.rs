//! ndarray's functions that take a closure, as traversals.

use super::Inliner;
use super::order::Role;
use super::traversals::{Ending, Items, Order, Producer, Traversal};
use crate::analysis::Form;
use crate::names::code;
use crate::syntax::shapes::{anchor, ends_with, is_place, last_name, unparenthesised};
use crate::vocabulary::arrays::{self, Alias, Sort};
use crate::vocabulary::methods::{Iterate, Method, is_among};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::ptr::from_ref;
use syn::{Expr, ExprCall, ExprMethodCall};

impl Inliner<'_> {
    pub(super) fn array_method(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        if arrays::is_zip(&call.receiver) {
            return self.zip_of_arrays(call);
        }
        arrays::method(call)
            .filter(|_| matches!(self.facts.method(call), Method::Pure | Method::Mutator))?;
        let (all, span, rt) =
            (&call.receiver, call.method.span(), crate::names::runtime(call.method.span()));
        let arguments = Vec::from_iter(&call.args);
        let [array, axis, result, at, left, right] =
            ["array", "axis", "result", "at", "left", "right"].map(|name| self.fresh(name, span));
        let collected = || Ending::Collected(code!(span => #rt::ndarray::Array));
        let (to_map, to_fold) = (code!(span => walk_to_map), code!(span => walk_to_fold));
        // A view may be a `&mut` that is not itself `mut`.
        let lent = match self.facts.form(all) {
            Form::Reference { .. } => code!(span => &mut *#all),
            _ => code!(span => &mut #all),
        };
        let form = self
            .facts
            .variable(all)
            .map_or(self.facts.form(all), |id| &self.facts.variables[id].form);
        let shared = match form {
            Form::Reference { mutable: true } => code!(span => &*#all),
            _ => code!(span => &#all),
        };
        let (items, order, ending) = match (call.method.to_string().as_str(), &arguments[..]) {
            ("mapv" | "mapv_into_any", [_]) => (Items::Cloned, to_map, collected()),
            ("map", [_]) => (Items::Shared, to_map, collected()),
            ("map_mut", [_]) => (Items::Mutable, to_map, collected()),
            ("mapv_inplace", [_]) => (Items::Mutable, to_fold, Ending::Updated),
            ("map_inplace", [_]) => (Items::Mutable, to_fold, Ending::Dropped),
            ("for_each", [_]) => (Items::Shared, to_fold, Ending::Dropped),
            ("fold", [first, _]) => (Items::Shared, to_fold, Ending::Folded(first)),
            ("mapv_into", [function]) => {
                return Some(
                    code!(span => match (#all) { mut #array => { #array.mapv_inplace(#function); #array } }),
                );
            }
            ("zip_mut_with", [other, function]) => {
                return Some(
                    code!(span => #rt::ndarray::Zip::from(#lent).and_broadcast(&*#other).for_each(#function)),
                );
            }
            ("map_axis", [axis, function]) => {
                return Some(
                    code!(span => #rt::ndarray::Zip::from(#all.lanes(#axis)).map_collect(#function)),
                );
            }
            ("map_axis_mut", [axis, function]) => {
                return Some(
                    code!(span => #rt::ndarray::Zip::from(#all.lanes_mut(#axis)).map_collect(#function)),
                );
            }
            ("fold_axis", [along, first, function]) => {
                let next =
                    self.apply(function, &[code!(span => &*#left), right.to_token_stream()])?;
                return Some(code!(span => match (#shared, #along) { (#array, #axis) => {
                    let #at = #rt::ndarray::RemoveAxis::remove_axis(&#array.raw_dim(), #rt::stop_gradient(#axis));
                    let mut #result = #rt::ndarray::Array::from_elem(#at, #first);
                    for #at in #array.axis_iter(#axis) {
                        #rt::ndarray::Zip::from(&mut #result).and(#at).for_each(|#left, #right| *#left = #next);
                    }
                    #result
                } }));
            }
            ("accumulate_axis_inplace", [along, function]) => {
                let each =
                    self.apply(function, &[left.to_token_stream(), right.to_token_stream()])?;
                return Some(code!(span => match (#lent, #along) { (#array, #axis) => {
                    for #at in 1..#array.len_of(#axis) {
                        let (#left, mut #right) = #array.slice_axis_mut(#axis, (#at - 1..=#at).into()).split_at(#axis, 1);
                        #rt::ndarray::Zip::from(&#left).and(&mut #right).for_each(|#left, #right| #each);
                    }
                } }));
            }
            _ => return None,
        };
        let code = if items == Items::Mutable { lent } else { shared };
        let producers = vec![Producer { code, items, is_broadcast: false }];
        self.traverse(Traversal {
            producers,
            order: Order::Own(order),
            ending,
            function: arguments.last()?,
            span,
        })
    }

    fn zip_of_arrays(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (span, arguments) = (call.method.span(), Vec::from_iter(&call.args));
        let (mut given, mut link) = (Vec::new(), unparenthesised(&call.receiver));
        while let Expr::MethodCall(and) = link {
            given.push((and.args.first()?, and.method == "and_broadcast"));
            link = unparenthesised(&and.receiver);
        }
        let Expr::Call(start) = link else { return None };
        given.push((start.args.first()?, false));
        given.reverse();
        let unknown = given.iter().filter_map(|(it, _)| self.taken_for_slice(it));
        self.hoists = unknown.map(|array| (from_ref(array), Role::Array)).collect();
        if !self.hoists.is_empty() {
            return None;
        }
        let mut producers =
            Vec::from_iter(given.iter().map(|&(it, is_broadcast)| self.producer(it, is_broadcast)));
        let ending = match (call.method.to_string().as_str(), &arguments[..]) {
            ("for_each", [_]) => Ending::Dropped,
            ("fold", [first, _]) => Ending::Folded(first),
            ("map_collect", [_]) => Ending::Collected(code!(span, rt => #rt::ndarray::Array)),
            ("map_assign_into", [target, _]) => {
                producers.push(self.producer(target, false));
                Ending::Assigned
            }
            _ => return None,
        };
        let indexed = matches!(&*start.func, Expr::Path(it) if ends_with(&it.path, "indexed"));
        self.traverse(Traversal {
            producers,
            order: Order::Zip { indexed },
            ending,
            function: arguments.last()?,
            span,
        })
    }

    /// The array whose windows `producer` gives, if nothing else shows that it is one.
    fn taken_for_slice<'e>(&self, producer: &'e Expr) -> Option<&'e Expr> {
        let Expr::MethodCall(call) = unparenthesised(producer) else { return None };
        let is_mistaken = self.facts.method(call) == Method::Iterate(Iterate::Windows);
        (is_mistaken && is_place(&call.receiver)).then_some(&call.receiver)
    }

    fn producer(&self, expr: &Expr, is_broadcast: bool) -> Producer {
        // Only an array's parts can go into a `Zip`, whatever is known of their receiver.
        let is_parts = match unparenthesised(expr) {
            Expr::MethodCall(call) => {
                arrays::method(call).is_some_and(|it| it.gives == Some(Sort::Parts))
            }
            Expr::Call(call) => {
                matches!(&*call.func, Expr::Path(it) if last_name(&it.path).is_some_and(|name| is_among(name, "indices indices_of")))
            }
            _ => self.facts.sort(expr) == Some(Sort::Parts),
        };
        let items = match self.facts.form(expr).is_mutable() {
            _ if is_parts => Items::Parts,
            true => Items::Mutable,
            false => Items::Shared,
        };
        Producer { code: expr.to_token_stream(), items, is_broadcast }
    }

    pub(super) fn array_constructor(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let (name, span) = (last_name(&callee.path)?.to_string(), anchor(&call.func));
        match (name.as_str(), &Vec::from_iter(&call.args)[..]) {
            ("from_shape_fn" | "from_shape_simple_fn", &[shape, function]) => {
                let mut owner = callee.clone();
                owner.path.segments.pop();
                owner.path.segments.pop_punct();
                let owner = if let Some(syn::QSelf { ty, .. }) = &owner.qself {
                    quote!(<#ty>)
                } else {
                    quote!(#owner)
                };
                let order = Order::Shape { shape, indexed: name == "from_shape_fn" };
                self.traverse(Traversal {
                    producers: Vec::new(),
                    order,
                    ending: Ending::Collected(owner),
                    function,
                    span,
                })
            }
            ("from", [list]) if Alias::owning(&callee.path) == Some(Alias::ViewMut) => {
                Some(match self.facts.sort(list) {
                    Some(_) => code!(span => (#list).view_mut()),
                    None => code!(span, rt => #rt::ndarray::aview_mut1(#list)),
                })
            }
            _ => None,
        }
    }
}
