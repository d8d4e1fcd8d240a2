//! Tells an iterator chain from the methods of the same names on `Option`, arrays and users' types.

use super::Inliner;
use super::chain::{Chain, Head, Nesting, Shape, Stage, Supply};
use crate::activity::Form;
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{self, anchor, closure_within, is_place, plain_root, tails, uncopied};
use crate::hir::{Expr, ExprCall, ExprMethodCall};
use crate::library::arrays::Sort;
use crate::library::paths::goes_through;
use crate::library::{Fact, Iterate, Method, Name};
use crate::names::{self, code};
use crate::types::Usage;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// Whether `expr` is named as an iterator over one side of a map.
fn is_map_view(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call)
        if call.args.is_empty() && matches!(call.name, Name::keys | Name::values | Name::into_values))
}

impl Inliner<'_> {
    /// `None` unless `expr` is evidently an iterator.
    pub(super) fn chain<'e>(&self, expr: &'e Expr) -> Option<Chain<'e>> {
        match expr {
            expr if let Some(place) = self.lent_iterator(expr) => return self.lent(place),
            expr if self.is_stepped_variable(expr) => {
                let is_parameter = |id| self.facts.parameters.contains(&id);
                let lent =
                    !self.takes_parameters && self.facts.variable(expr).is_some_and(is_parameter);
                return Some(Chain::Stepped { iterator: expr, lent, from_back: false });
            }
            expr if !self.is_stepped(expr) && self.is_option(expr) => return None,
            Expr::Range(range) => {
                let head = Head::new(quote!((#range)), Supply::Constant);
                return Some(Chain::Head(Head { endless: range.end.is_none(), ..head }));
            }
            Expr::Call(call) if self.source_name(call).is_some() => {
                return self.source(call);
            }
            Expr::MethodCall(call) if call.name == Name::by_ref && is_place(&call.receiver) => {
                return self.lent(&call.receiver);
            }
            Expr::MethodCall(call) if call.is_adaptor() => {
                return self.link(expr, call);
            }
            Expr::MethodCall(call) if let Some(head) = self.head(expr, call) => {
                return Some(head);
            }
            _ => {}
        }
        let is_known = self.is_iterator_variable(expr);
        (self.is_stepped(expr) || is_known).then(|| {
            let is_inlined = match expr {
                Expr::Call(call) => closure_within(&call.func).is_some(),
                expr => matches!(expr, Expr::Block(_)) && !self.is_opaque(expr),
            };
            if !is_known && !is_inlined && self.facts.is_active(expr) {
                return Chain::Stepped { iterator: expr, lent: false, from_back: false };
            }
            // Only an iterator has `fuse`, so that rustc confirms the guess.
            let code = match is_known {
                true => code!(anchor(expr) => (#expr).into_iter()),
                false => code!(anchor(expr) => (#expr).fuse()),
            };
            Chain::Head(Head::new(code, self.supply(expr, false)))
        })
    }

    /// The iterator in `place`, which goes on afterwards from where it is left.
    pub(super) fn lent<'e>(&self, place: &'e Expr) -> Option<Chain<'e>> {
        plain_root(place).map(|_| Chain::Stepped { iterator: place, lent: true, from_back: false })
    }

    /// The variable that `expr` lends, if that is an iterator from another function.
    pub(super) fn lent_iterator<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let is_lent = |it: &Expr| {
            self.facts.variable(it).is_some_and(|id| self.lent_parameters.contains(&id))
        };
        match expr {
            Expr::Reference(borrow) if borrow.mutability.is_some() => match &*borrow.expr {
                Expr::Unary(inner) if is_lent(&inner.expr) => Some(&*inner.expr),
                place @ Expr::Path(_) => {
                    let is_steps = self.is_stepped_variable(place)
                        || self.is_opaque(place) && self.is_stepped(place);
                    is_steps.then_some(place)
                }
                _ => None,
            },
            expr => is_lent(expr).then_some(expr),
        }
    }

    /// Whether `chain` starts from a stepped parameter, whose adjoint has to follow every item.
    pub(super) fn advances_parameter(&self, chain: &Expr) -> bool {
        let is_stepped =
            |id| self.facts.parameters.contains(&id) && self.facts.variables[id].is_stepped;
        self.facts.variable(self.start(chain)).is_some_and(is_stepped)
    }

    /// Whether it is a stepped parameter, or a copy of one.
    pub(super) fn is_stepped_variable(&self, expr: &Expr) -> bool {
        self.facts.variable(uncopied(expr)).is_some_and(|id| self.facts.variables[id].is_stepped)
    }

    /// Whether it may be a collection, or an iterator that has made none of its items yet.
    pub(super) fn is_opaque(&self, expr: &Expr) -> bool {
        let facts = self.facts;
        let may_be_lazy = match facts.variable(uncopied(expr)) {
            Some(id) => facts.variables[id].may_be_lazy,
            None => tails(expr).into_iter().any(shapes::may_be_lazy),
        };
        may_be_lazy
            && facts.is_active(expr)
            && (facts.types.is_unknown(expr) || self.is_users_view(expr))
            && matches!(facts.form(expr), Form::Value)
    }

    /// Whether it is `take` or the like on what a call returns, which shows that to be an iterator.
    fn adapts_result(&self, call: &ExprMethodCall) -> bool {
        let receiver = &*call.receiver;
        let is_hoisted = |id| names::is_own(&self.facts.variables[id].ident);
        matches!(call.name, Name::take | Name::skip | Name::rev)
            && self.facts.variable(receiver).is_none_or(is_hoisted)
            && self.is_opaque(receiver)
    }

    /// Whether it is named as a map's `values`, and may be a method of the user's.
    pub(super) fn is_users_view(&self, expr: &Expr) -> bool {
        is_map_view(expr)
            && self.facts.is_active(expr)
            && matches!(expr, Expr::MethodCall(it) if !self.facts.types.seems_map(&it.receiver))
    }

    /// As [`Self::chain`], for a position that takes any `IntoIterator`.
    pub(super) fn iterated<'e>(&self, expr: &'e Expr) -> Option<Chain<'e>> {
        let stepped = || Chain::Stepped { iterator: expr, lent: false, from_back: false };
        self.chain(expr).or_else(|| self.is_opaque(expr).then(stepped))
    }

    /// Whether what is done with it shows it to be an iterator.
    fn is_stepped(&self, expr: &Expr) -> bool {
        self.facts.types.is_used(expr.id(), Usage::Stepped)
    }

    pub(super) fn is_chain(&self, expr: &Expr) -> bool {
        self.chain(expr).is_some()
    }

    /// Whether `expr` is a chain whose last link is in sight, and not just some iterator.
    pub(super) fn is_written_out(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Call(call) => self.source_name(call).is_some(),
            Expr::MethodCall(call) if call.is_adaptor() => {
                let receiver = &call.receiver;
                self.is_stepped(receiver)
                    || self.adapts_result(call)
                    || self.is_iterator_variable(receiver)
                    || !self.is_option(receiver) && self.is_written_out(receiver)
            }
            Expr::MethodCall(call) => self.head(expr, call).is_some(),
            expr => matches!(expr, Expr::Range(_)),
        }
    }

    pub(super) fn is_iterator_variable(&self, expr: &Expr) -> bool {
        match expr {
            Expr::MethodCall(call) if call.name == Name::clone => {
                self.is_iterator_variable(&call.receiver)
            }
            _ => self
                .facts
                .variable(expr)
                .is_some_and(|id| matches!(self.facts.variables[id].form, Form::Items(_))),
        }
    }

    /// For a position that takes any `IntoIterator`.
    pub(super) fn over<'e>(&self, expr: &'e Expr) -> Chain<'e> {
        self.iterated(expr).unwrap_or_else(|| {
            let supply = self.supply(expr, self.is_borrow(expr));
            let mut head = Head::new(quote!((#expr).into_iter()), supply);
            if matches!(self.facts.form(expr), Form::Reference { mutable: false })
                && self.facts.types.sort(expr).is_none()
            {
                head.elements = Some((quote!((#expr)), quote!(&)));
            }
            self.apart(expr, head)
        })
    }

    /// Where a chain is resumed, an owned head is collected at once. So nothing that drops items
    /// may become a part of it.
    fn apart<'e>(&self, items: &Expr, head: Head) -> Chain<'e> {
        let is_guard = self.facts.variable(items).is_some_and(|id| self.guards.contains(&id));
        match self.resumes && (head.supply == Supply::Owned || is_guard) {
            true => Chain::Then(Box::new([Chain::Head(head), Chain::Empty])),
            false => Chain::Head(head),
        }
    }

    /// Whether it is a reference, which can be iterated over again.
    fn is_borrow(&self, expr: &Expr) -> bool {
        self.facts.form(expr).is_reference() && self.facts.types.sort(expr) != Some(Sort::Parts)
    }

    fn supply(&self, expr: &Expr, borrows: bool) -> Supply {
        match (self.facts.contains_active(expr), borrows && !may_have_effect(expr)) {
            (false, _) => Supply::Constant,
            (true, true) => Supply::Borrowed,
            (true, false) => Supply::Owned,
        }
    }

    fn head<'e>(&self, expr: &'e Expr, call: &'e ExprMethodCall) -> Option<Chain<'e>> {
        let receiver = &call.receiver;
        let class = self.facts.method(call);
        let (code, borrows) = match class {
            Method::Iterate(Iterate::Into)
                if (!is_map_view(receiver) || self.is_users_view(receiver))
                    && let Some(inner) = self.iterated(receiver) =>
            {
                return Some(inner);
            }
            Method::Iterate(Iterate::Into) => (expr.to_token_stream(), self.is_borrow(receiver)),
            Method::Iterate(_) => (expr.to_token_stream(), true),
            _ if self.is_users_view(expr) => {
                return Some(Chain::Stepped { iterator: expr, lent: false, from_back: false });
            }
            _ if is_map_view(expr) => {
                let head =
                    Head::new(code!(anchor(expr) => #expr.into_iter()), self.supply(expr, false));
                return Some(Chain::Head(Head { rewritten: true, ..head }));
            }
            _ if call.name == Name::into_stepper => {
                return self.chain(receiver).filter(|it| !matches!(it, Chain::Stepped { .. }));
            }
            _ if call.name == Name::drain && call.args.len() == 1 => {
                (quote!(#expr.into_iter()), false)
            }
            _ => return None,
        };
        let mut head = Head::new(code, self.supply(expr, borrows));
        if let Method::Iterate(Iterate::Borrow { mutable }) = class {
            let borrow = if mutable { quote!(&mut) } else { quote!(&) };
            // An array's elements may need more than one index.
            let is_indexed = self.facts.types.sort(receiver).is_none();
            head.elements = is_indexed.then(|| (receiver.to_token_stream(), borrow));
        }
        if let Method::Iterate(Iterate::Indexed { .. }) = class {
            head.shape = Shape::Pair(Box::new([Shape::Single, Shape::Single]));
        }
        Some(if borrows { Chain::Head(head) } else { self.apart(receiver, head) })
    }

    /// The function of `std::iter` that `call` is taken to call.
    pub(super) fn source_name(&self, call: &ExprCall) -> Option<Name> {
        let Expr::Path(path) = &*call.func else { return None };
        let name = Some(path.name).filter(|name| name.is(Fact::Source(call.args.len())))?;
        let closure = call.args.last().and_then(closure_within);
        // `array::from_fn` has the same name, and a closure that takes an index.
        let is_array = name == Name::from_fn && closure.is_none_or(|next| !next.inputs.is_empty());
        let is_imported = path.path.segments.len() == 1
            && self.facts.variable(&call.func).is_none()
            && !is_array
            && (closure.is_some() || self.facts.types.is_used(call.head.id, Usage::Iterated));
        let in_iter = goes_through(&path.path, Name::iter);
        (in_iter || is_imported).then_some(name)
    }

    fn source<'e>(&self, call: &'e ExprCall) -> Option<Chain<'e>> {
        let (name, span) = (self.source_name(call)?, anchor(&call.func));
        let arguments = Vec::from_iter(&call.args);
        let (chain, generics) = match (name, &arguments[..]) {
            (Name::zip, [left, right]) => {
                let mut chain = self.zip((left, self.over(left)), right, span)?;
                if let Chain::Head(head) = &mut chain {
                    head.rewritten = true;
                }
                (chain, quote!([(); 0], [(); 0]))
            }
            (Name::empty, []) => (Chain::Empty, quote!(())),
            (Name::once, [item]) => (Chain::Once(item), quote!(())),
            (Name::repeat, [item]) => (Chain::Repeat(item), quote!(())),
            (Name::repeat_n, [item, count]) => (Chain::RepeatN(item, count), quote!(())),
            (Name::repeat_with, [next]) => (Chain::RepeatWith(next), quote!((), fn())),
            (Name::from_fn, [next]) => {
                (Chain::FromFn(next), quote!((), fn() -> ::core::option::Option<()>))
            }
            (Name::successors, [first, next]) => {
                (Chain::Successors(first, next), quote!((), fn(&()) -> ::core::option::Option<()>))
            }
            _ => return None,
        };
        self.confirm(&call.func, "iter", generics);
        Some(chain)
    }

    /// Has rustc check that the path `function` means its namesake in a standard `module`. This
    /// also keeps a `use` of it in use.
    pub(super) fn confirm(&self, function: &Expr, module: &str, generics: impl ToTokens) {
        let Expr::Path(path) = function else { return };
        let (mut path, span) = (path.path.clone(), anchor(function));
        let Some(last) = path.segments.last_mut() else { return };
        last.arguments = syn::PathArguments::None;
        let (module, name) = (syn::Ident::new(module, span), last.ident.clone());
        let check = code!(span, rt => #rt::known(::core::#module::#name::<#generics>, #path););
        self.confirmations.borrow_mut().insert(check.to_string(), check);
    }

    fn link<'e>(&self, expr: &'e Expr, call: &'e ExprMethodCall) -> Option<Chain<'e>> {
        let (receiver, method, span) = (&*call.receiver, &call.method, call.method.span());
        let arguments = Vec::from_iter(&call.args);
        let inner =
            if self.adapts_result(call) { self.iterated(receiver) } else { self.chain(receiver) }?;
        let name = call.name;
        Some(match (name, &arguments[..], inner) {
            (Name::zip, [other], inner) => return self.zip((receiver, inner), other, span),
            (Name::chain, [other], inner) => Chain::Then(Box::new([inner, self.over(other)])),
            (Name::rev, [], inner) => return self.reversed(receiver, inner, span),
            // Each round has its own copy of the closures.
            (Name::cycle, [], _) if self.has_evident_effect(receiver) => return None,
            (Name::cycle, [], inner) => Chain::Cycle(Box::new(inner)),
            (Name::by_ref, [], inner) => return matches!(inner, Chain::FromFn(_)).then_some(inner),
            (Name::peekable, [], inner) => inner,
            (Name::enumerate, [], Chain::Head(head)) => Chain::Head(head.enumerated(span)),
            (
                Name::skip | Name::step_by | Name::take | Name::copied | Name::cloned | Name::fuse,
                _,
                Chain::Head(head),
            ) => {
                let elements = head.elements.clone().filter(|_| name == Name::copied);
                let mut head = head.then(quote!(#method(#(#arguments),*)));
                head.elements = elements.map(|(sequence, _)| (sequence, TokenStream::new()));
                head.endless &= name != Name::take;
                if name == Name::cloned && head.supply == Supply::Borrowed {
                    head.supply = Supply::Owned;
                }
                Chain::Head(head)
            }
            (Name::flat_map | Name::flatten, arguments, inner)
                if self.facts.contains_active(expr) && !self.may_collect(expr) =>
            {
                let function = arguments.first().copied();
                Chain::Nested(Box::new(inner), Nesting { function, from_back: false, span })
            }
            (Name::fuse, [], inner) => Chain::Then(Box::new([inner, Chain::Empty])),
            (name, arguments, inner) => {
                Chain::Stage(Box::new(inner), Stage::named(name, arguments)?, span)
            }
        })
    }

    /// `chain` is that of `expr`.
    pub(super) fn reversed<'e>(
        &self,
        expr: &'e Expr,
        chain: Chain<'e>,
        span: Span,
    ) -> Option<Chain<'e>> {
        if let Some(dropped) = self.trimmed(expr) {
            return Some(Chain::Trimmed(Box::new([chain.reversed(span), dropped])));
        }
        (chain.reverses_exactly() || !self.has_evident_effect(expr)).then(|| chain.reversed(span))
    }

    fn zip<'e>(
        &self,
        (left, first): (&'e Expr, Chain<'e>),
        right: &'e Expr,
        span: Span,
    ) -> Option<Chain<'e>> {
        let second = self.over(right);
        let counted = first.may_be_counted() && second.may_be_counted();
        let (first, second) = (self.kept(left, first), self.kept(right, second));
        let first_acts = !matches!(first, Chain::Head(_)) && self.may_act(left);
        let second_acts = !matches!(second, Chain::Head(_)) && self.may_act(right);
        if second_acts && second.needs_buffer() && self.has_evident_effect(right) {
            return None;
        }
        // If the right side ends first, Rust makes one more item of the left, unless it has
        // counted both. Where types decide that, `pacing` ends the left side in time.
        let stops_in_time = second.is_endless() || self.is_indexed(left) && self.is_indexed(right);
        // Where a chain is resumed, a head that pairs varied items is collected at once.
        let is_deferred = |side: &Expr| !self.facts.contains_active(side) && !self.is_quiet(side);
        if self.resumes && (is_deferred(left) || is_deferred(right)) {
            return Some(Chain::Zip(Box::new([first, second])));
        }
        // A head would make its item before the left side has mapped its own.
        if first_acts && self.acts_in_head(right) || !counted && !matches!(first, Chain::Head(_)) {
            return Some(Chain::Zip(Box::new([first, second])));
        }
        if !first_acts || stops_in_time {
            return Some(first.zip(second, !first_acts && !second_acts, span));
        }
        Some(match self.overrun(left, span).filter(|_| second.is_mapped_head(!second_acts)) {
            Some(extra) => Chain::Overrun(Box::new([first.zip(second, !second_acts, span), extra])),
            None => Chain::Zip(Box::new([first, second])),
        })
    }

    /// A chain without a derivative stays as it was written.
    fn kept<'e>(&self, expr: &Expr, chain: Chain<'e>) -> Chain<'e> {
        if matches!(chain, Chain::Head(_)) || self.facts.contains_active(expr) {
            return chain;
        }
        let head = Head::new(quote!((#expr)), Supply::Constant);
        Chain::Head(Head { endless: chain.is_endless(), ..head })
    }
}
