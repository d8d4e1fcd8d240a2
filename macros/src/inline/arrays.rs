//! ndarray's functions that take a closure, as traversals.

use super::order::PieceKind;
use super::traversals::{Ending, Items, Order, Producer, Traversal};
use super::{Inliner, parallel};
use crate::activity::Form;
use crate::hir::shapes::{anchor, is_place};
use crate::hir::{Expr, ExprCall, ExprMethodCall, arrays};
use crate::library::arrays::{Alias, Sort};
use crate::library::{Iterate, Method, Name};
use crate::names::code;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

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
        let [array, axis, result, at, left, right, walk, list, earlier] =
            ["array", "axis", "result", "at", "left", "right", "walk", "list", "at"]
                .map(|name| self.fresh(name, span));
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
        let producer = |code, items| Producer { code, items, is_broadcast: false };
        let (name, is_parallel) = plain_name(call);
        let traversal = |producers, order, ending| {
            let function = arguments.last()?;
            Some(Traversal { producers, order, ending, function, is_parallel, span })
        };
        let (items, order, ending) = match (name, &arguments[..]) {
            (Name::mapv, [_]) => (Items::Cloned, to_map, collected()),
            (Name::map, [_]) => (Items::Shared, to_map, collected()),
            (Name::map_mut, [_]) => (Items::Mutable, to_map, collected()),
            (Name::mapv_inplace, [_]) => (Items::Mutable, to_fold, Ending::Updated),
            (Name::map_inplace, [_]) => (Items::Mutable, to_fold, Ending::Dropped),
            (Name::for_each, [_]) => (Items::Shared, to_fold, Ending::Dropped),
            (Name::fold, [first, _]) => (Items::Shared, to_fold, Ending::Folded(first)),
            (Name::mapv_into, [function]) => {
                return Some(
                    code!(span => match (#all) { mut #array => { #array.mapv_inplace(#function); #array } }),
                );
            }
            // A view is written to.
            (Name::mapv_into_any, [function]) if form.is_mutable() => {
                return Some(code!(span => #all.mapv_into(#function).into_owned()));
            }
            (Name::mapv_into_any, [_]) => {
                let producers = vec![producer(all.to_token_stream(), Items::Cloned)];
                return self.traverse(traversal(producers, Order::Own(to_map), Ending::Converted)?);
            }
            (Name::zip_mut_with, [other, _]) => {
                let other = producer(code!(span => &*#other), Items::Shared);
                let producers = vec![producer(lent, Items::Mutable), other];
                let order = Order::Own(code!(span => walk_to_update));
                return self.traverse(traversal(producers, order, Ending::Dropped)?);
            }
            (name @ (Name::map_axis | Name::map_axis_mut), [along, _]) => {
                let (whole, lanes) = match name {
                    Name::map_axis => (shared, code!(span => #array.lanes(#axis))),
                    _ => (lent, code!(span => #array.lanes_mut(#axis))),
                };
                let (lanes, order) = (producer(lanes, Items::Parts), Order::Known(quote!(#walk)));
                let run = self.traverse(traversal(vec![lanes], order, collected())?)?;
                return Some(code!(span => match (#whole, #along) { (#array, #axis) => {
                    let #walk = #array.walk_to_map_axis(#axis);
                    #run
                } }));
            }
            (Name::fold_axis, [along, first, function]) => {
                let next =
                    self.apply(function, &[code!(span => &*#left), right.to_token_stream()])?;
                let release = self.release();
                return Some(
                    code!(span => match (#shared, #along, #first) { (#array, #axis, #result) => {
                    let #at = #rt::ndarray::RemoveAxis::remove_axis(&#array.raw_dim(), #rt::stop_gradient(#axis));
                    let mut #result = #rt::ndarray::Array::from_elem(#at, #result);
                    for #at in #array.axis_iter(#axis) {
                        #result.zip_mut_with(&#at, |#left, #right| *#left = #next);
                    }
                    #release
                    #result
                } }),
                );
            }
            (Name::accumulate_axis_inplace, [along, function]) => {
                let pair = [code!(span => &#left[#earlier]), code!(span => &mut #right[0])];
                let (each, release) = (self.apply(function, &pair)?, self.release());
                return Some(code!(span => match (#lent, #along) { (#array, #axis) => {
                    let #walk = #array.walk_to_accumulate(#axis);
                    let mut #list = #array.walk_copied(&#walk);
                    let #result = &mut #list[..];
                    for (#earlier, #at) in #walk.neighbours(#rt::stop_gradient(#axis)) {
                        let (#left, #right) = #result.split_at_mut(#at);
                        #each;
                    }
                    #array.walk_stored(#list, &#walk);
                    #release
                } }));
            }
            _ => return None,
        };
        let producers = vec![producer(if items == Items::Mutable { lent } else { shared }, items)];
        self.traverse(traversal(producers, Order::Own(order), ending)?)
    }

    fn zip_of_arrays(&mut self, call: &ExprMethodCall) -> Option<TokenStream> {
        let (span, arguments) = (call.method.span(), Vec::from_iter(&call.args));
        let (mut given, mut link) = (Vec::new(), &*call.receiver);
        while let Expr::MethodCall(and) = link {
            given.push((and.args.first()?, and.name == Name::and_broadcast));
            link = &*and.receiver;
        }
        let Expr::Call(start) = link else { return None };
        given.push((start.args.first()?, false));
        given.reverse();
        let unknown = given.iter().filter_map(|(it, _)| self.taken_for_slice(it));
        self.hoists = unknown.map(|array| (array.id(), PieceKind::Array)).collect();
        if !self.hoists.is_empty() {
            return None;
        }
        let ((name, is_parallel), mut function) = (plain_name(call), *arguments.last()?);
        let producer =
            |&(it, is_broadcast): &(&Expr, bool)| self.producer(it, is_broadcast, is_parallel);
        let mut producers = Vec::from_iter(given.iter().map(producer));
        let ending = match (name, &arguments[..]) {
            (Name::fold, &[identity, each, join]) => {
                function = each;
                Ending::Reduced { identity, join }
            }
            (Name::for_each, [_]) => Ending::Dropped,
            (Name::fold, [first, _]) => Ending::Folded(first),
            (Name::fold_while, [first, _]) => Ending::FoldedWhile(first),
            (Name::map_collect, [_]) => Ending::Collected(code!(span, rt => #rt::ndarray::Array)),
            (Name::map_assign_into, [target, _]) => {
                producers.push(producer(&(target, false)));
                Ending::Assigned
            }
            _ => return None,
        };
        let indexed = start.name() == Name::indexed;
        self.traverse(Traversal {
            producers,
            order: Order::Zip { indexed },
            ending,
            function,
            is_parallel,
            span,
        })
    }

    /// The array whose windows `producer` gives, if nothing else shows that it is one.
    fn taken_for_slice<'e>(&self, producer: &'e Expr) -> Option<&'e Expr> {
        let Expr::MethodCall(call) = producer else { return None };
        let is_mistaken = self.facts.method(call) == Method::Iterate(Iterate::Windows);
        (is_mistaken && is_place(&call.receiver)).then_some(&call.receiver)
    }

    fn producer(&self, expr: &Expr, is_broadcast: bool, is_parallel: bool) -> Producer {
        // Only an array's parts can go into a `Zip`, whatever is known of their receiver.
        let is_parts = match expr {
            Expr::MethodCall(call) => {
                arrays::method(call).is_some_and(|it| it.gives == Some(Sort::Parts))
            }
            Expr::Call(call) => {
                matches!(call.name(), Name::indices | Name::indices_of)
            }
            _ => self.facts.types.sort(expr) == Some(Sort::Parts),
        };
        let items = match self.facts.form(expr).is_mutable() {
            _ if is_parallel && parallel::lends_parts(expr) => Items::CopiedParts,
            true if is_parts => Items::LentParts,
            false if is_parts => Items::Parts,
            true => Items::Mutable,
            false => Items::Shared,
        };
        Producer { code: expr.to_token_stream(), items, is_broadcast }
    }

    pub(super) fn array_constructor(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let (name, span) = (callee.name, anchor(&call.func));
        match (name, &Vec::from_iter(&call.args)[..]) {
            (Name::from_shape_fn | Name::from_shape_simple_fn, &[shape, function]) => {
                let mut owner = callee.clone();
                owner.path.segments.pop();
                owner.path.segments.pop_punct();
                let owner = if let Some(syn::QSelf { ty, .. }) = &owner.qself {
                    quote!(<#ty>)
                } else {
                    quote!(#owner)
                };
                let order = Order::Shape { shape, indexed: name == Name::from_shape_fn };
                self.traverse(Traversal {
                    producers: Vec::new(),
                    order,
                    ending: Ending::Collected(owner),
                    function,
                    is_parallel: false,
                    span,
                })
            }
            (Name::from, [list]) if Alias::owning(&callee.path) == Some(Alias::ViewMut) => {
                Some(match self.facts.types.sort(list) {
                    Some(_) => code!(span => (#list).view_mut()),
                    None => code!(span, rt => #rt::ndarray::aview_mut1(#list)),
                })
            }
            _ => None,
        }
    }
}

/// The name of its sequential form, and whether that is another.
fn plain_name(call: &ExprMethodCall) -> (Name, bool) {
    call.name.sequential().map_or((call.name, false), |name| (name, true))
}
