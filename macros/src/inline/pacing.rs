//! Chains that drop items, whose making could be noticed.
//!
//! Whether `zip` makes one more item of its left side, and whether `skip` makes any before it finds
//! that none is left, depends on types and on how the chain is consumed. Such a chain gets a `take`
//! whose count the standard library gives at run time, after which loops mean the same.

use super::Inliner;
use super::chain::{Chain, paired};
use crate::activity::Form;
use crate::hir::shapes::anchor;
use crate::hir::visit::{Replacer, VisitMut};
use crate::hir::{Expr, Id};
use crate::library::arrays::Sort;
use crate::library::{Fact, Method, Name};
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse_quote;

pub(super) const DROPPED: &str = "this chain, in which Rust may or may not call a function for items that are \
    dropped; move the `map` behind this, or `collect` first";

/// How an iterator is asked for its items.
#[derive(Clone, Copy)]
pub(super) enum Pull<'e> {
    Stepped,
    Folded,
    /// Folded after its first item.
    Reduced,
    /// Folded after this many items.
    Skipped(&'e Expr),
    /// Folded if its length is known, and else stepped.
    Collected,
    Unknown,
}

/// A part of the expression at hand with its replacement, and a statement for before the whole.
pub(super) struct Edit(Id, TokenStream, TokenStream);

/// The last link of a chain: its name, what it adapts, and its other arguments.
pub(super) struct Link<'e> {
    pub(super) name: Name,
    pub(super) inner: &'e Expr,
    pub(super) argument: Option<&'e Expr>,
    pub(super) span: Span,
}

impl<'e> Pull<'e> {
    fn steps(self) -> Option<TokenStream> {
        match self {
            Pull::Stepped => Some(quote!(::core::primitive::usize::MAX)),
            Pull::Folded | Pull::Collected => Some(quote!(0)),
            Pull::Reduced => Some(quote!(1)),
            Pull::Skipped(count) => Some(count.to_token_stream()),
            Pull::Unknown => None,
        }
    }

    /// How `link` asks what it adapts.
    fn through(self, link: &Link<'e>) -> Self {
        match (link.name, self) {
            (
                Name::take
                | Name::take_while
                | Name::map_while
                | Name::scan
                | Name::step_by
                | Name::cycle
                | Name::zip,
                _,
            )
            | (_, Pull::Stepped)
            | (
                Name::filter | Name::filter_map | Name::inspect | Name::skip | Name::skip_while,
                Pull::Collected,
            ) => Pull::Stepped,
            (
                Name::map
                | Name::enumerate
                | Name::copied
                | Name::cloned
                | Name::fuse
                | Name::peekable
                | Name::into_iter,
                _,
            )
            | (
                Name::filter | Name::filter_map | Name::inspect | Name::flat_map | Name::flatten,
                Pull::Folded,
            )
            | (Name::chain, Pull::Folded) => self,
            (Name::skip, Pull::Folded) => link.argument.map_or(Pull::Unknown, Pull::Skipped),
            _ => Pull::Unknown,
        }
    }
}

impl Link<'_> {
    pub(super) fn sides(&self) -> impl Iterator<Item = &Expr> {
        let is_binary = self.name == Name::zip || self.name == Name::chain;
        [self.inner].into_iter().chain(self.argument.filter(|_| is_binary))
    }
}

impl Inliner<'_> {
    pub(super) fn last_link<'e>(&self, chain: &'e Expr) -> Option<Link<'e>> {
        match chain {
            Expr::MethodCall(call) if call.is_adaptor() || call.name == Name::into_iter => {
                Some(Link {
                    name: call.name,
                    inner: &call.receiver,
                    argument: call.args.last(),
                    span: call.method.span(),
                })
            }
            Expr::Call(call) => {
                let name = self.source_name(call).filter(|&it| it == Name::zip)?;
                let (inner, span) = (call.args.first()?, anchor(&call.func));
                Some(Link { name, inner, argument: call.args.last(), span })
            }
            _ => None,
        }
    }

    /// Whether `chain` has a link that passes `test`, on any side.
    pub(super) fn has_link(&self, chain: &Expr, test: &dyn Fn(&Link) -> bool) -> bool {
        self.last_link(chain)
            .is_some_and(|link| test(&link) || link.sides().any(|side| self.has_link(side, test)))
    }

    pub(super) fn start<'e>(&self, chain: &'e Expr) -> &'e Expr {
        self.last_link(chain).map_or(chain, |link| self.start(link.inner))
    }

    /// Whether `chain` starts from an iterator that was made elsewhere, and so may do anything.
    fn is_foreign_iterator(&self, chain: &Expr) -> bool {
        let start = self.start(chain);
        !self.is_written_out(start)
            && !self.is_iterator_variable(start)
            && !self.facts.is_sequence(start)
            && !self.facts.form(start).is_reference()
            && self.facts.types.sort(start).is_none()
    }

    /// Whether a loop that had `side` in its head would call something there, before its body.
    pub(super) fn acts_in_head(&self, side: &Expr) -> bool {
        !self.facts.contains_active(side) && (self.may_act(side) || self.is_foreign_iterator(side))
    }

    /// Whether one of the links in `names` drops items whose making could be noticed.
    pub(super) fn drops_noticed(&self, chain: &Expr, names: &[Name]) -> bool {
        self.has_link(chain, &|link| {
            names.contains(&link.name) && link.sides().any(|side| self.may_act(side))
        })
    }

    /// Whether its items evidently lie in slices or ranges, which `zip` always counts. An iterator
    /// that is a parameter is taken to.
    pub(super) fn is_indexed(&self, chain: &Expr) -> bool {
        if let Some(link) = self.last_link(chain) {
            return link.name.is(Fact::KeepsIndex)
                && link.sides().all(|side| self.is_indexed(side));
        }
        match chain {
            Expr::Range(range) => {
                range.end.is_some() && matches!(range.limits, syn::RangeLimits::HalfOpen(_))
            }
            Expr::MethodCall(call) if matches!(self.facts.method(call), Method::Iterate(_)) => {
                self.facts.is_sequence(&call.receiver)
            }
            items if self.is_iterator_variable(items) => true,
            items => self.facts.is_sequence(items) && self.facts.form(items).is_reference(),
        }
    }

    /// Whether it starts from the result of a call or from a parameter, or has such a side.
    fn has_hidden_source(&self, chain: &Expr) -> bool {
        let is_hidden = |side: &Expr| {
            self.is_iterator_variable(side)
                || self.facts.is_active(side) && !self.is_written_out(side)
        };
        self.is_iterator_variable(chain)
            || self.has_link(chain, &|link| match link.name {
                Name::into_iter => self.is_iterator_variable(link.inner),
                _ => is_hidden(link.inner) || link.sides().any(|it| self.is_iterator_variable(it)),
            })
    }

    /// `None` if the expression at hand has to change first, which is then noted.
    pub(super) fn pace(&mut self, chain: &Expr, pull: Pull) -> Option<()> {
        let Some(link) = self.last_link(chain) else { return Some(()) };
        // `collect` may write to the vector that it reads, and then has a loop of its own.
        let is_in_place = matches!(pull, Pull::Collected)
            && self.has_link(chain, &|link| {
                link.name == Name::into_iter
                    && link.inner.id() == self.start(chain).id()
                    && !self.is_written_out(link.inner)
                    && !self.facts.form(link.inner).is_reference()
                    && self.facts.types.sort(link.inner).is_none()
            });
        let own = if is_in_place { Pull::Unknown } else { pull };
        let edit = match (link.name, link.argument) {
            (Name::rev, _) => {
                self.check_reversal(link.inner);
                return Some(());
            }
            _ if is_paced(chain) || is_paced(link.inner) => None,
            (Name::zip, Some(right)) => self
                .paced_steps(&link, right, pull)
                .or_else(|| self.paced_zip(chain, &link, right, own)),
            (Name::take, _) if !matches!(pull, Pull::Stepped | Pull::Reduced) => {
                self.paced_take(&link, pull)
            }
            (Name::skip, _)
                if is_in_place && self.may_act(link.inner) && self.counts(link.inner) =>
            {
                self.refuse(link.span, DROPPED)
            }
            _ => None,
        };
        if edit.is_some() {
            // An outline evaluates the pieces again.
            self.edit = edit.filter(|_| self.hoists.is_empty());
            return None;
        }
        link.sides().try_for_each(|side| self.pace(side, pull.through(&link)))
    }

    pub(super) fn refuse(&mut self, span: Span, message: &'static str) -> Option<Edit> {
        self.refusals.push((span, message));
        None
    }

    pub(super) fn counts(&self, side: &Expr) -> bool {
        let is_array = match self.start(side) {
            Expr::MethodCall(call) if matches!(self.facts.method(call), Method::Iterate(_)) => {
                self.facts.types.sort(&call.receiver).is_some()
            }
            start => self.facts.types.sort(start).is_some(),
        };
        !is_array && self.chain(side).is_none_or(|chain| chain.may_be_counted())
    }

    /// For a `zip` with a side from another function, which tells at run time whether it is counted.
    fn paced_steps(&mut self, link: &Link, right: &Expr, pull: Pull) -> Option<Edit> {
        let Link { inner: left, span, .. } = *link;
        let is_hidden = |side: &Expr| self.is_from_elsewhere(self.start(side));
        let may_be_indexed = |side: &Expr| match is_hidden(side) {
            true => {
                !self.has_link(side, &|it| !it.name.is(Fact::KeepsIndex) || it.name == Name::zip)
            }
            false => self.is_indexed(side),
        };
        let is_needed = (is_hidden(left) || is_hidden(right)) && !self.is_quiet(left);
        if !is_needed
            || matches!(pull, Pull::Unknown)
            || !may_be_indexed(left)
            || !may_be_indexed(right)
        {
            return None;
        }
        let folds = matches!(pull, Pull::Folded | Pull::Collected);
        let starts = [left, right].into_iter().filter(|side| is_hidden(side));
        let lengths =
            Vec::from_iter(starts.map(|side| self.indexed_length(self.start(side), folds)));
        let right = self.outline_if(right, true)?;
        let count = code!(span =>
            if #(#lengths.is_some())&&* { #right.size_hint().0 } else { ::core::primitive::usize::MAX }
        );
        Some(self.limited(left, count))
    }

    fn paced_zip(&mut self, zip: &Expr, link: &Link, right: &Expr, pull: Pull) -> Option<Edit> {
        let Link { inner: left, span, .. } = *link;
        let skips =
            [left, right].iter().any(|side| self.drops_noticed(side, &[Name::skip, Name::zip]));
        let start = self.start(left);
        let is_constant = !self.facts.contains_active(left);
        // An iterator from elsewhere may do anything, or be used again.
        let is_foreign = is_constant
            && self.has_link(zip, &|link| {
                link.name != Name::into_iter && link.inner.id() == start.id()
            })
            && !self.is_written_out(start)
            && !self.facts.is_sequence(start);
        let is_noticed = skips
            || (self.may_act(left) || is_foreign)
                && !self.over(right).is_endless()
                && (!self.is_indexed(zip) || self.acts_in_head(right));
        if !is_noticed || !self.counts(left) || !self.counts(right) {
            return None;
        }
        if self.has_hidden_source(zip) && self.facts.contains_active(zip) {
            return self.calls_with_effect(left).then(|| self.refuse(span, DROPPED))?;
        }
        let is_flat = |link: &Link| link.name == Name::flatten || link.name == Name::flat_map;
        let is_stepped = matches!(pull, Pull::Stepped);
        // These are counted only by a fold, and a constant side is left to the standard library.
        if is_stepped && (self.has_link(zip, &is_flat) || is_constant && !skips) {
            return None;
        }
        let steps = if self.is_indexed(zip) { Pull::Folded } else { pull }.steps();
        if is_constant && !skips {
            let has_outline = match self.start(right) {
                start if self.is_written_out(start) => true,
                start => self.facts.is_sequence(start) || self.facts.form(start).is_reference(),
            };
            if !self.may_act(left) && (steps.is_none() || !has_outline) {
                return None;
            }
            let Some((right, steps)) = self.outline(right).zip(steps) else {
                return self.may_act(left).then(|| self.refuse(span, DROPPED))?;
            };
            let paced = code!(span, rt => #rt::paced(#left, #right, #steps).into_iter());
            return Some(Edit(left.id(), paced, TokenStream::new()));
        }
        // A constant that cannot be copied can be lent, but then only a fold counts it.
        let has_method = |side: &Expr| self.has_link(side, &|link| link.name == Name::into_iter);
        let lendable = [(!has_method(left)).then_some(start), Some(right)];
        let is_opaque = |side: &&Expr| {
            self.last_link(side).is_none()
                && self.is_foreign_iterator(side)
                && !self.facts.contains_active(side)
                && !is_numbered(side, "side")
        };
        if let (Pull::Folded | Pull::Collected, false) = (pull, skips)
            && let Some(side) = lendable.into_iter().flatten().find(is_opaque)
        {
            let name = self.fresh("side", span);
            let first =
                code!(span => let mut #name = ::core::iter::IntoIterator::into_iter(#side););
            return Some(Edit(side.id(), name.into_token_stream(), first));
        }
        let (Some(first), Some(second), Some(steps)) =
            (self.outline(left), self.outline(right), steps)
        else {
            return self.refuse(span, DROPPED);
        };
        Some(self.limited(left, code!(span, rt => #rt::items_zipped(#first, #second, #steps))))
    }

    fn paced_take(&mut self, &Link { inner, span, .. }: &Link, pull: Pull) -> Option<Edit> {
        let ends_counting =
            |link: &Link| !link.name.is(Fact::KeepsIndex) && link.name != Name::fuse;
        if !self.drops_noticed(inner, &[Name::skip])
            || self.has_link(inner, &ends_counting)
            || !self.counts(inner)
            || self.has_hidden_source(inner)
        {
            return None;
        }
        let Some((items, steps)) = self.outline(inner).zip(pull.steps()) else {
            return self.refuse(span, DROPPED);
        };
        Some(self.limited(inner, code!(span, rt => #rt::items_taken(#items, #steps))))
    }

    fn limited(&mut self, items: &Expr, count: TokenStream) -> Edit {
        let span = anchor(items);
        let name = self.fresh("paced", span);
        let into = (!self.is_written_out(items)).then(|| code!(span => .into_iter()));
        Edit(
            items.id(),
            code!(span => (#items) #into.take(#name)),
            quote!(let #name: usize = #count;),
        )
    }

    pub(super) fn apply_edit(&mut self, expr: &mut Expr) -> Option<()> {
        let Edit(part, code, first) = self.edit.take()?;
        let new: Expr = syn::parse2(code).ok()?;
        let replace = &|expr: &Expr| (expr.id() == part).then(|| new.clone());
        Replacer(replace).visit_expr_mut(expr);
        if !first.is_empty() {
            *expr = parse_quote!(({ #first #expr }));
        }
        Some(())
    }

    /// The items of `side` that `adaptors` select, if it can be made a second time.
    fn again<'e>(&self, side: &'e Expr, adaptors: TokenStream) -> Option<Chain<'e>> {
        let borrows = match self.start(side) {
            Expr::Range(_) => true,
            Expr::MethodCall(call) if matches!(self.facts.method(call), Method::Iterate(_)) => true,
            start @ Expr::MethodCall(_) => self.facts.types.sort(start) == Some(Sort::Parts),
            start => {
                matches!(self.facts.form(start), Form::Reference { mutable: false })
                    && self.facts.types.sort(start).is_none()
            }
        };
        let is_single = !self.has_link(side, &|link| link.name == Name::zip);
        (borrows && is_single && self.is_steady(side)).then_some(())?;
        self.chain(side)?.part(adaptors, anchor(side))
    }

    /// The item of `left` that follows those which a `zip` has paired.
    pub(super) fn overrun<'e>(&self, left: &'e Expr, span: Span) -> Option<Chain<'e>> {
        let paired = paired(span);
        self.again(left, code!(span => skip(#paired).take(1)))
    }

    /// From the back, `take` and `zip` first make the items that they drop, and a head does not.
    /// These are those items, if `chain` drops no others.
    pub(super) fn trimmed<'e>(&self, chain: &'e Expr) -> Option<Chain<'e>> {
        let link @ Link { inner, argument, span, .. } = self.last_link(chain)?;
        let kept = match link.name {
            Name::map
            | Name::enumerate
            | Name::copied
            | Name::cloned
            | Name::filter
            | Name::filter_map => {
                return self.trimmed(inner);
            }
            Name::take => code!(span, rt => #rt::items_untrimmed_by_take(#argument)),
            Name::zip => {
                let pairs = self.outline(chain)?;
                code!(span, rt => #rt::items_untrimmed_by_zip(#pairs))
            }
            _ => return None,
        };
        let is_nested =
            |side| self.drops_noticed(side, &[Name::take, Name::step_by, Name::zip, Name::rev]);
        let is_head = self.chain(chain)?.is_mapped_head(true);
        (is_head && self.is_steady(chain) && !link.sides().any(is_nested)).then_some(())?;
        let sides = [inner].into_iter().chain(argument.filter(|_| link.name == Name::zip));
        let noticed = sides.filter(|side| self.may_act(side) && self.facts.contains_active(side));
        let tails = noticed.map(|side| self.again(side, code!(span => skip(#kept).rev())));
        tails.reduce(|first, second| Some(Chain::Then(Box::new([first?, second?]))))?
    }
}

pub(super) fn is_numbered(expr: &Expr, stem: &str) -> bool {
    matches!(expr, Expr::Path(it) if it.path.get_ident().is_some_and(|name| names::number_of(name, stem).is_some()))
}

/// Whether it is what an [`Edit`] leaves.
fn is_paced(chain: &Expr) -> bool {
    let Expr::MethodCall(call) = chain else { return false };
    match (call.args.first(), &*call.receiver) {
        (Some(count), _) => is_numbered(count, "paced"),
        (_, Expr::Call(call)) => {
            matches!(&*call.func, Expr::Path(it) if it.path.leading_colon.is_some() && it.name == Name::paced)
        }
        _ => false,
    }
}
