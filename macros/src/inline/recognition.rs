//! Tells an iterator chain from the methods of the same names on `Option`, arrays and users' types.

use super::Inliner;
use super::chain::{Chain, Head, Shape, Stage, Supply};
use super::closures::closure_of;
use super::wrappers::is_option;
use crate::analysis::Form;
use crate::names::code;
use crate::syntax::effects::may_have_effect;
use crate::syntax::shapes::{anchor, is_place, last_name, plain_root, unparenthesised};
use crate::vocabulary::arrays::Sort;
use crate::vocabulary::methods::{self, Iterate, Method, is_adaptor, is_among};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprMethodCall};

/// What the use of a value says about its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// It is no `Option`, but may be an array or a type of the user's.
    Sequence,
    Iterator,
}

impl Evidence {
    /// About the receiver of `call`, given this about its result.
    pub fn of_receiver(self, call: &ExprMethodCall) -> Evidence {
        const ITERATORS: &str = "collect filter_map flat_map enumerate step_by take_while \
            skip_while map_while max_by min_by max_by_key min_by_key try_fold try_for_each rfold \
            find_map rfind nth next_back peekable by_ref";
        const SEQUENCES: &str = "sum product fold for_each reduce next find last rev skip take \
            chain scan cycle partition unzip";
        let name = &call.method;
        let passes = is_adaptor(name, call.args.len());
        // Arrays have some of these, and an `Option` can head a loop.
        let is_common = is_among(name, "map flatten copied cloned");
        let is_typed_total = is_among(name, "sum product") && call.turbofish.is_some();
        if is_among(name, ITERATORS)
            || is_typed_total
            || passes && self == Evidence::Sequence && !is_common
        {
            Evidence::Iterator
        } else if passes && self != Evidence::None {
            self
        } else if is_among(name, SEQUENCES) {
            Evidence::Sequence
        } else {
            Evidence::None
        }
    }
}

/// Whether `expr` is named as an iterator over one side of a map.
fn is_map_view(expr: &Expr) -> bool {
    matches!(unparenthesised(expr), Expr::MethodCall(call)
        if call.args.is_empty() && is_among(&call.method, "keys values into_values"))
}

impl Inliner<'_> {
    /// `None` unless `expr` is evidently an iterator.
    pub(super) fn chain<'e>(&self, expr: &'e Expr, evidence: Evidence) -> Option<Chain<'e>> {
        match unparenthesised(expr) {
            expr if evidence < Evidence::Iterator && is_option(expr) => return None,
            Expr::Range(range) => {
                let head = Head::new(quote!((#range)), Supply::Constant);
                return Some(Chain::Head(Head { endless: range.end.is_none(), ..head }));
            }
            Expr::Call(call) if self.source_name(call, evidence).is_some() => {
                return self.source(call, evidence);
            }
            Expr::MethodCall(call) if call.method == "by_ref" && is_place(&call.receiver) => {
                return self.lent(&call.receiver);
            }
            Expr::MethodCall(call) if is_adaptor(&call.method, call.args.len()) => {
                return self.link(call, evidence);
            }
            Expr::MethodCall(call) if let Some(head) = self.head(expr, call) => {
                return Some(head);
            }
            _ => {}
        }
        let is_known = self.is_iterator_variable(expr);
        (evidence == Evidence::Iterator || is_known).then(|| {
            let is_inlined = match unparenthesised(expr) {
                Expr::Call(call) => closure_of(&call.func).is_some(),
                expr => matches!(expr, Expr::Block(_)),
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

    pub(super) fn is_chain(&self, expr: &Expr) -> bool {
        self.chain(expr, Evidence::None).is_some()
    }

    /// Whether `expr` is a chain whose last link is in sight, and not just some iterator.
    pub(super) fn is_written_out(&self, expr: &Expr, evidence: Evidence) -> bool {
        match unparenthesised(expr) {
            Expr::Call(call) => self.source_name(call, evidence).is_some(),
            Expr::MethodCall(call) if is_adaptor(&call.method, call.args.len()) => {
                let (receiver, evidence) = (&call.receiver, evidence.of_receiver(call));
                evidence == Evidence::Iterator
                    || self.is_iterator_variable(receiver)
                    || !is_option(receiver) && self.is_written_out(receiver, evidence)
            }
            Expr::MethodCall(call) => self.head(expr, call).is_some(),
            expr => matches!(expr, Expr::Range(_)),
        }
    }

    pub(super) fn is_iterator_variable(&self, expr: &Expr) -> bool {
        match unparenthesised(expr) {
            Expr::MethodCall(call) if call.method == "clone" => {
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
        self.chain(expr, Evidence::Sequence).unwrap_or_else(|| {
            let supply = self.supply(expr, self.is_borrow(expr));
            let mut head = Head::new(quote!((#expr).into_iter()), supply);
            if matches!(self.facts.form(expr), Form::Reference { mutable: false })
                && self.facts.sort(expr).is_none()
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
        self.facts.form(expr).is_reference() && self.facts.sort(expr) != Some(Sort::Parts)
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
                if !is_map_view(receiver)
                    && let Some(inner) = self.chain(receiver, Evidence::None) =>
            {
                return Some(inner);
            }
            Method::Iterate(Iterate::Into) => (expr.to_token_stream(), self.is_borrow(receiver)),
            Method::Iterate(_) => (expr.to_token_stream(), true),
            _ if is_map_view(expr) => {
                let head =
                    Head::new(code!(anchor(expr) => #expr.into_iter()), self.supply(expr, false));
                return Some(Chain::Head(Head { rewritten: true, ..head }));
            }
            _ if call.method == "into_stepper" => return self.chain(receiver, Evidence::None),
            _ if call.method == "drain" && call.args.len() == 1 => {
                (quote!(#expr.into_iter()), false)
            }
            _ => return None,
        };
        let mut head = Head::new(code, self.supply(expr, borrows));
        if let Method::Iterate(Iterate::Borrow { mutable }) = class {
            let borrow = if mutable { quote!(&mut) } else { quote!(&) };
            // An array's elements may need more than one index.
            let is_indexed = self.facts.sort(receiver).is_none();
            head.elements = is_indexed.then(|| (receiver.to_token_stream(), borrow));
        }
        if let Method::Iterate(Iterate::Indexed { .. }) = class {
            head.shape = Shape::Pair(Box::new([Shape::Single, Shape::Single]));
        }
        Some(if borrows { Chain::Head(head) } else { self.apart(receiver, head) })
    }

    /// The function of `std::iter` that `call` is taken to call.
    pub(super) fn source_name(&self, call: &ExprCall, evidence: Evidence) -> Option<String> {
        let Expr::Path(path) = &*call.func else { return None };
        let name =
            last_name(&path.path).filter(|name| methods::is_source(name, call.args.len()))?;
        let closure = call.args.last().and_then(closure_of);
        // `array::from_fn` has the same name, and a closure that takes an index.
        let is_array = name == "from_fn" && closure.is_none_or(|next| !next.inputs.is_empty());
        let is_imported = path.path.segments.len() == 1
            && self.facts.variable(&call.func).is_none()
            && !is_array
            && (closure.is_some() || evidence != Evidence::None);
        let in_iter = path.path.segments.iter().any(|segment| segment.ident == "iter");
        (in_iter || is_imported).then(|| name.to_string())
    }

    fn source<'e>(&self, call: &'e ExprCall, evidence: Evidence) -> Option<Chain<'e>> {
        let (name, span) = (self.source_name(call, evidence)?, anchor(&call.func));
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let (chain, generics) = match (name.as_str(), &arguments[..]) {
            ("zip", [left, right]) => {
                let mut chain = self.zip((left, self.over(left)), right, span)?;
                if let Chain::Head(head) = &mut chain {
                    head.rewritten = true;
                }
                (chain, quote!([(); 0], [(); 0]))
            }
            ("empty", []) => (Chain::Empty, quote!(())),
            ("once", [item]) => (Chain::Once(item), quote!(())),
            ("repeat", [item]) => (Chain::Repeat(item), quote!(())),
            ("repeat_n", [item, count]) => (Chain::RepeatN(item, count), quote!(())),
            ("repeat_with", [next]) => (Chain::RepeatWith(next), quote!((), fn())),
            ("from_fn", [next]) => {
                (Chain::FromFn(next), quote!((), fn() -> ::core::option::Option<()>))
            }
            ("successors", [first, next]) => {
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

    fn link<'e>(&self, call: &'e ExprMethodCall, evidence: Evidence) -> Option<Chain<'e>> {
        let (receiver, method, span) = (&*call.receiver, &call.method, call.method.span());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let inner = self.chain(receiver, evidence.of_receiver(call))?;
        let name = method.to_string();
        Some(match (name.as_str(), &arguments[..], inner) {
            ("zip", [other], inner) => return self.zip((receiver, inner), other, span),
            ("chain", [other], inner) => Chain::Then(Box::new([inner, self.over(other)])),
            ("rev", [], inner) => return self.reversed(receiver, inner, span),
            // Each round has its own copy of the closures.
            ("cycle", [], _) if self.has_evident_effect(receiver) => return None,
            ("cycle", [], inner) => Chain::Cycle(Box::new(inner)),
            ("by_ref", [], inner) => return matches!(inner, Chain::FromFn(_)).then_some(inner),
            ("peekable", [], inner) => inner,
            ("enumerate", [], Chain::Head(head)) => Chain::Head(head.enumerated(span)),
            ("skip" | "step_by" | "take" | "copied" | "cloned" | "fuse", _, Chain::Head(head)) => {
                let elements = head.elements.clone().filter(|_| name == "copied");
                let mut head = head.then(quote!(#method(#(#arguments),*)));
                head.elements = elements.map(|(sequence, _)| (sequence, TokenStream::new()));
                head.endless &= name != "take";
                if name == "cloned" && head.supply == Supply::Borrowed {
                    head.supply = Supply::Owned;
                }
                Chain::Head(head)
            }
            ("fuse", [], inner) => Chain::Then(Box::new([inner, Chain::Empty])),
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
