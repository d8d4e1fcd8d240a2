//! Where the items of a parallel chain come from.

use super::links::Chain;
use super::{Plan, Refusal, Way, unfit};
use crate::activity::{Facts, Form};
use crate::hir::effects::may_have_effect;
use crate::hir::shapes::{anchor, is_place, is_same, plain_root, unborrowed};
use crate::hir::visit::{self, Visit};
use crate::hir::{Block, Expr, ExprMethodCall, ExprRange, arrays};
use crate::library::arrays::{Sort, Use};
use crate::library::{Fact, Name};
use crate::names::{self, code};
use crate::types::{Sequence, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::RangeLimits;

/// A sequence that is cut with the blocks.
pub(super) struct Part {
    pub whole: Ident,
    /// A block's own part, and its type.
    pub own: Ident,
    pub ty: TokenStream,
    /// The items that the chain skips, and the elements in each.
    pub pace: TokenStream,
}

/// A mutable view cannot be stored, so blocks work on copies of an array's parts. These statements
/// make the list `copies` from the iterator `parts`, and write it back to the same parts `again`.
pub fn copied_parts(
    copies: &Ident,
    [parts, again]: [TokenStream; 2],
    span: Span,
) -> [TokenStream; 2] {
    let [part, copy] = ["part", "copy"].map(|name| names::local(name, span));
    [
        code!(span, rt => let mut #copies = #rt::alloc::vec::Vec::new(); for #part in #parts { #copies.push(#part.to_owned()); }),
        code!(span => for (mut #part, #copy) in #again.zip(#copies.iter()) { #part.assign(#copy); }),
    ]
}

impl Plan<'_> {
    /// Those of a block, in a source of which so many items are `skipped`.
    pub(super) fn bounds(&self, skipped: &TokenStream, span: Span) -> [TokenStream; 2] {
        [&self.start, &self.end].map(|bound| shifted(bound, skipped, span))
    }

    pub(super) fn source(
        &mut self,
        chain: &Expr,
        call: &ExprMethodCall,
        skipped: &TokenStream,
    ) -> Result<Chain, Refusal> {
        let ExprMethodCall { receiver, method, args, name, .. } = call;
        let (span, is_mutable) = (method.span(), name.text().ends_with("_mut"));
        let plain = Ident::new(name.text().trim_start_matches("par_"), names::at(span));
        let is_constant = !self.facts.contains_active(chain);
        match (name, &args[..]) {
            (Name::into_par_iter, []) => self.converted(receiver, skipped),
            (Name::par_iter | Name::par_iter_mut, [])
                if self.way != Way::Whole && !self.is_slice(receiver) =>
            {
                self.listed(chain, code!(span => #receiver.#plain()), is_mutable, skipped)
            }
            (Name::par_bridge, []) if self.way == Way::Whole => Ok(whole(quote!(#receiver))),
            _ if self.way == Way::Whole => Ok(whole(code!(span => #receiver.#plain(#(#args),*)))),
            (Name::par_iter | Name::par_iter_mut, []) => {
                self.elements(receiver, is_mutable, None, skipped)
            }
            (Name::par_windows, [size]) => {
                let slice = self.slice(receiver, false);
                let (size, [start, end]) =
                    (self.number("size", quote!(#size), span), self.bounds(skipped, span));
                let length = code!(span => #slice.len());
                let range = code!(span => #start..#length.min(#end.saturating_add(#size - 1)));
                let own = self.captured(&slice, range);
                Ok(Chain {
                    items: code!(span => #own.windows(#size)),
                    count: code!(span => (#length + 1).saturating_sub(#size)),
                })
            }
            (_, [size]) if name.text().starts_with("par_chunks") => {
                self.elements(receiver, is_mutable, Some((plain, size)), skipped)
            }
            _ if is_constant && !is_mutable => Ok(self.stocked(chain, skipped)),
            _ => unfit(),
        }
    }

    /// What `into_par_iter` or `zip` makes of `data`.
    pub(super) fn converted(
        &mut self,
        data: &Expr,
        skipped: &TokenStream,
    ) -> Result<Chain, Refusal> {
        let (span, facts) = (anchor(data), self.facts);
        let (is_mutable, all) = (facts.form(data).is_mutable(), code!(span => (#data).into_iter()));
        match data {
            _ if facts.types.seems_parallel(data) => self.chain(data, skipped),
            Expr::Tuple(tuple) => self.tupled(&tuple.elems, skipped, span),
            _ if self.way == Way::Whole => {
                let is_plain = matches!(data, Expr::Range(_)) || facts.form(data).is_reference();
                Ok(if is_plain || facts.contains_active(data) {
                    whole(all)
                } else {
                    self.stocked(data, skipped)
                })
            }
            Expr::Range(range @ ExprRange { start: Some(first), end: Some(last), .. }) => {
                Ok(self.range([first, last], &range.limits, skipped, span))
            }
            _ if matches!(facts.types.hint(data), Ty::Iterator(_)) => {
                let range = self.named("range", code!(span, rt => #rt::stop_gradient(#data)), span);
                let [start, end] = self.bounds(skipped, span);
                Ok(Chain {
                    items: code!(span, rt => #rt::part_of_range(&#range, #start, #end).into_iter()),
                    count: code!(span => ::core::iter::Iterator::size_hint(&#range).0),
                })
            }
            _ if lends_parts(data) => {
                let (copies, copy) = (self.fresh("copies", span), self.fresh("copy", span));
                let [before, after] = copied_parts(&copies, [all.clone(), all], span);
                self.before.extend(before);
                self.after.extend(after);
                let slice = self.named("slice", code!(span => &mut #copies[..]), span);
                let count = self.number("count", code!(span => #slice.len()), span);
                let own = self.cut(slice, quote!(&mut [_]), quote!((#skipped, 1)))?;
                Ok(Chain {
                    items: code!(span => #own.iter_mut().map(|#copy| #copy.view_mut())),
                    count: quote!(#count),
                })
            }
            _ if facts.form(data).is_reference() && self.is_slice(data) => {
                self.elements(data, is_mutable, None, skipped)
            }
            _ if matches!(facts.types.hint(data), Ty::Sequence(Sequence::Vec, _))
                && facts.contains_active(data) =>
            {
                self.owned(quote!(#data), skipped, span)
            }
            _ => self.listed(data, all, is_mutable, skipped),
        }
    }

    /// Unless something shows otherwise, it is taken for a slice, an array or a `Vec`.
    fn is_slice(&self, data: &Expr) -> bool {
        let (types, data) = (&self.facts.types, unborrowed(data));
        let is_shown = types.sort(data).is_some()
            || types.seems_map(data)
            || self.arrays.iter().any(|it| is_same(it, data));
        types.hint(data).element().is_some() || !is_shown
    }

    fn tupled(
        &mut self,
        sides: &[Expr],
        skipped: &TokenStream,
        span: Span,
    ) -> Result<Chain, Refusal> {
        let names = Vec::from_iter(sides.iter().map(|_| self.fresh("item", span)));
        let sides: Vec<_> =
            sides.iter().map(|side| self.converted(side, skipped)).collect::<Result<_, _>>()?;
        let pattern = names
            .iter()
            .map(ToTokens::to_token_stream)
            .reduce(|left, right| quote!((#left, #right)));
        let Some(Chain { items, count }) =
            sides.into_iter().reduce(|left, right| left.zip(right, span))
        else {
            return unfit();
        };
        Ok(Chain { items: code!(span => #items.map(|#pattern| (#(#names,)*))), count })
    }

    /// A block's part is written as a range too, so that its loop has a counter.
    fn range(
        &mut self,
        ends: [&Expr; 2],
        limits: &RangeLimits,
        skipped: &TokenStream,
        span: Span,
    ) -> Chain {
        let [first, last] =
            ends.map(|it| self.named("bound", code!(span, rt => #rt::stop_gradient(#it)), span));
        let ([start, end], rt) = (self.bounds(skipped, span), names::runtime(span));
        let [low, high] = ["low", "high"].map(|name| self.fresh(name, span));
        let (steps, cut) = match limits {
            RangeLimits::HalfOpen(_) => (end, None),
            // It cannot be empty by itself.
            RangeLimits::Closed(_) => {
                (code!(span => #end.saturating_sub(1)), Some(code!(span => .take(#end - #start))))
            }
        };
        self.within.extend(code!(span =>
            let #low = #rt::step_towards(#first, #last, #start);
            let #high = #rt::step_towards(#first, #last, #steps);
        ));
        Chain {
            items: code!(span => (#low #limits #high) #cut),
            count: code!(span => ::core::iter::Iterator::size_hint(&(#first #limits #last)).0),
        }
    }

    fn slice(&mut self, data: &Expr, is_mutable: bool) -> Ident {
        let (span, mutability) = (anchor(data), is_mutable.then(|| quote!(mut)));
        let data = unborrowed(data);
        if self.facts.types.hint(data).element().is_none() && plain_root(data).is_some() {
            let probe = code!(span, rt => #rt::probe(#rt::stop_gradient(&#data)));
            self.before.extend(code!(span, rt => #rt::expect_slices(#probe.slices());));
        }
        self.named("slice", code!(span => &#mutability (#data)[..]), span)
    }

    /// Those of a slice, one by one or in the `chunks` of this method and size.
    fn elements(
        &mut self,
        data: &Expr,
        is_mutable: bool,
        chunks: Option<(Ident, &Expr)>,
        skipped: &TokenStream,
    ) -> Result<Chain, Refusal> {
        let (span, slice) = (anchor(data), self.slice(data, is_mutable));
        let length = self.number("length", code!(span => #slice.len()), span);
        let [start, end] = self.bounds(skipped, span);
        let (size, link, count, range) = match chunks {
            None => {
                let link =
                    if is_mutable { code!(span => iter_mut()) } else { code!(span => iter()) };
                (quote!(1), link, quote!(#length), quote!(#start..#end))
            }
            Some((method, size)) => {
                let size = self.number("size", quote!(#size), span);
                let count = match method.to_string().contains("exact") {
                    true => code!(span => (#length / #size)),
                    false => code!(span => #length.div_ceil(#size)),
                };
                let [start, end] =
                    [start, end].map(|at| code!(span => #length.min(#at.saturating_mul(#size))));
                (quote!(#size), quote!(#method(#size)), count, quote!(#start..#end))
            }
        };
        let has_room = Fact::ParallelLoop(self.parts.len() + 1).owner().is_some();
        let own =
            if is_mutable || self.way == Way::Cut && has_room && self.facts.contains_active(data) {
                let mutability = is_mutable.then(|| quote!(mut));
                self.cut(slice, quote!(&#mutability [_]), quote!((#skipped, #size)))?
            } else {
                self.captured(&slice, range)
            };
        Ok(Chain { items: code!(span => #own.#link), count })
    }

    /// For the parallel `data`, whose `items` have no places in a slice.
    fn listed(
        &mut self,
        data: &Expr,
        items: TokenStream,
        is_mutable: bool,
        skipped: &TokenStream,
    ) -> Result<Chain, Refusal> {
        let span = anchor(data);
        if is_mutable || matches!(self.facts.form(data), Form::Borrowing) {
            unfit()
        } else if self.facts.contains_active(data) {
            self.owned(
                code!(span, rt => #items.collect::<#rt::alloc::vec::Vec<_>>()),
                skipped,
                span,
            )
        } else {
            Ok(self.stocked(data, skipped))
        }
    }

    fn owned(
        &mut self,
        list: TokenStream,
        skipped: &TokenStream,
        span: Span,
    ) -> Result<Chain, Refusal> {
        let list = self.named("list", list, span);
        let count = self.number("count", code!(span => #list.len()), span);
        let own =
            self.cut(list, code!(span, rt => #rt::alloc::vec::Vec<_>), quote!((#skipped, 1)))?;
        Ok(Chain { items: code!(span => #own.into_iter()), count: quote!(#count) })
    }

    /// For a constant chain, whose items rayon itself makes.
    pub(super) fn stocked(&mut self, chain: &Expr, skipped: &TokenStream) -> Chain {
        let span = anchor(chain);
        let items = code!(span, rt => #rt::parallel_items(#chain));
        if self.way == Way::Whole {
            return whole(code!(span => #items.into_iter()));
        }
        let [count, stock] = ["count", "stock"].map(|name| self.fresh(name, span));
        self.before
            .extend(code!(span, rt => let (#count, #stock): (usize, _) = #rt::stock(#items);));
        let [start, end] = self.bounds(skipped, span);
        Chain {
            items: code!(span, rt => #rt::part_of_stock(&#stock, #start, #end).into_iter()),
            count: quote!(#count),
        }
    }

    /// The name of a block's part of `slice`, which it takes by itself.
    fn captured(&mut self, slice: &Ident, range: TokenStream) -> Ident {
        let own = self.fresh("part", slice.span());
        self.within.extend(code!(slice.span() => let #own = &#slice[#range];));
        own
    }

    /// The name of a block's part of `whole`, which it is given.
    fn cut(&mut self, whole: Ident, ty: TokenStream, pace: TokenStream) -> Result<Ident, Refusal> {
        if self.way != Way::Cut {
            return unfit();
        }
        let own = self.fresh("part", whole.span());
        self.parts.push(Part { whole, own: own.clone(), ty, pace });
        Ok(own)
    }
}

/// The places that are used as ndarray's arrays are. The hint for a field is only of one mention.
pub(super) fn arrays_in(body: &Block, facts: &Facts) -> Vec<Expr> {
    struct Arrays<'f>(&'f Facts, Vec<Expr>);
    impl Visit<'_> for Arrays<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let place = match expr {
                Expr::Call(call) if arrays::is_zip(expr) => call.args.first(),
                Expr::MethodCall(call) if arrays::is_zip(expr) => call.args.first(),
                _ => Some(expr).filter(|it| self.0.types.sort(it) == Some(Sort::Array)),
            };
            self.1.extend(place.map(unborrowed).filter(|it| plain_root(it).is_some()).cloned());
            visit::visit_expr(self, expr);
        }
    }
    let mut arrays = Arrays(facts, Vec::new());
    arrays.visit_block(body);
    arrays.1
}

fn whole(items: TokenStream) -> Chain {
    Chain { items, count: TokenStream::new() }
}

fn shifted(bound: &Ident, skipped: &TokenStream, span: Span) -> TokenStream {
    if skipped.to_string() == "0" { quote!(#bound) } else { code!(span => (#skipped + #bound)) }
}

/// Whether `expr` gives mutable parts of an array, and would give the same again.
pub fn lends_parts(expr: &Expr) -> bool {
    let Expr::MethodCall(call) = expr else { return false };
    let is_plain = |it: &Expr| match it {
        Expr::Call(axis) if axis.name() == Name::Axis => !axis.args.iter().any(may_have_effect),
        it => !may_have_effect(it),
    };
    arrays::method(call).is_some_and(|it| it.uses == Use::Lends && it.gives == Some(Sort::Parts))
        && is_place(&call.receiver)
        && call.args.iter().chain([&*call.receiver]).all(is_plain)
}
