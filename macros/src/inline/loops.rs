//! A chain as loops. Each item is pushed through the stages before the next is made, as Rust does.
//!
//! With its state declared elsewhere, the same code *resumes* a chain: it goes on from the item at
//! which it was last left. That serves `next`, and the right side of a `zip`.

use super::Inliner;
use super::chain::{Chain, Head, Nesting, Shape, Stage, Supply, paired};
use super::substitution::replaced;
use crate::hir::shapes::anchor;
use crate::limits;
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// Given an item, writes the statements that consume it. They use the item once.
pub(super) type Body<'b> = &'b dyn Fn(&mut Inliner, TokenStream) -> Option<TokenStream>;

/// The variables in which a chain keeps its place.
#[derive(Default)]
pub(super) struct State {
    pub resumes: bool,
    /// The code for an item always leaves, so that a loop around it would take one turn.
    pub leaves: bool,
    /// The items are collected to be read from the back.
    is_reversed: bool,
    pub declarations: TokenStream,
    /// Those that may own items, in the order in which the chain drops them.
    pub owners: Vec<Ident>,
    /// Takes the chain back to its start.
    rewind: TokenStream,
    /// For a generator, what is wanted of the source at the start of its chain.
    ends: Option<Ends>,
    /// The number of items in that source.
    pub count: Option<TokenStream>,
}

#[derive(Clone, Default)]
pub(super) struct Ends {
    /// The flag that asks for the last item.
    pub from_back: Option<Ident>,
    pub is_counted: bool,
}

impl State {
    pub fn resumable() -> Self {
        State { resumes: true, leaves: true, ..State::default() }
    }

    pub fn generating(ends: Ends) -> Self {
        State { ends: Some(ends), ..State::resumable() }
    }

    /// Takes an item from `source` by one of two methods, and notes its `length`.
    fn take(
        &mut self,
        source: &TokenStream,
        [front, back]: [TokenStream; 2],
        length: TokenStream,
    ) -> TokenStream {
        let Ends { from_back, is_counted } = self.ends.clone().unwrap_or_default();
        self.count = is_counted.then(|| quote!(#source.#length));
        match from_back {
            Some(flag) => quote!((if #flag { #source.#back() } else { #source.#front() })),
            None => quote!(#source.#front()),
        }
    }

    /// For one run, after which its owners have the items that are left.
    pub fn lasting() -> Self {
        State { resumes: true, ..State::default() }
    }

    pub fn keep(&mut self, name: &Ident, first: impl ToTokens) {
        self.declarations.extend(quote!(let mut #name = #first;));
        self.rewind.extend(quote!(#name = #first;));
    }

    pub fn count(&mut self, name: &Ident, first: impl ToTokens) {
        self.declarations.extend(quote!(let mut #name: usize = #first;));
        self.rewind.extend(quote!(#name = #first;));
    }
}

impl Inliner<'_> {
    /// Runs the chain once, from its start.
    pub(super) fn drive(&mut self, chain: &Chain, span: Span, body: Body) -> Option<TokenStream> {
        self.drive_in(State::default(), chain, span, body)
    }

    fn drive_in(
        &mut self,
        mut state: State,
        chain: &Chain,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let run = self.run(chain, &mut state, span, body)?;
        let declarations = state.declarations;
        Some(quote!(#declarations #run))
    }

    /// A block that gives all the items, as a `Vec`.
    pub(super) fn buffer(&mut self, chain: &Chain, span: Span) -> Option<TokenStream> {
        self.buffer_in(State::default(), chain, span)
    }

    fn buffer_in(&mut self, state: State, chain: &Chain, span: Span) -> Option<TokenStream> {
        let (items, item) = (self.fresh("items", span), self.fresh("item", span));
        let push =
            |_: &mut Inliner, given| Some(code!(span => let #item = #given; #items.push(#item);));
        let fill = self.drive_in(state, chain, span, &push).filter(|_| !chain.is_endless())?;
        Some(code!(span, rt => ({ let mut #items = #rt::alloc::vec::Vec::new(); #fill #items })))
    }

    /// Collects `chain` as it is made, and resumes it from there.
    pub(super) fn queued(
        &mut self,
        chain: &Chain,
        state: &mut State,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let [item, kept] = ["item", "state"].map(|name| self.fresh(name, span));
        let (items, body) = (self.buffer(chain, span)?, body(self, item.to_token_stream())?);
        // A queue drops the items that are left from the front, as an iterator does.
        state.keep(&kept, code!(span, rt => #rt::alloc::collections::VecDeque::from(#items)));
        state.owners.push(kept.clone());
        let ends = [code!(span => pop_front), code!(span => pop_back)];
        let taken = state.take(&quote!(#kept), ends, code!(span => len()));
        let repeat = if state.leaves { quote!(if) } else { quote!(while) };
        Some(code!(span => #repeat let ::core::option::Option::Some(#item) = #taken { #body }))
    }

    pub(super) fn run(
        &mut self,
        chain: &Chain,
        state: &mut State,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let some = code!(span => ::core::option::Option::Some);
        let [item, kept] = ["item", "state"].map(|name| self.fresh(name, span));
        let each = |this: &mut Inliner| body(this, item.to_token_stream());
        let repeat = if state.leaves { quote!(if) } else { quote!(while) };
        let must_collect = match chain {
            // A generator's adjoint would be as long as all that it captures.
            Chain::Head(head) if state.ends.is_some() => head.supply != Supply::Constant,
            Chain::Head(head) => head.supply == Supply::Owned,
            Chain::Stage(_, stage, _) => matches!(stage, Stage::FlatMap(_) | Stage::Flatten),
            _ => false,
        };
        if state.resumes && must_collect {
            return self.queued(chain, state, span, body);
        }
        let [next, next_back] = [code!(span => next), code!(span => next_back)];
        Some(match chain {
            Chain::Head(Head { code: head, supply: Supply::Constant, .. }) if state.resumes => {
                let body = each(self)?;
                state.keep(&kept, head);
                state.owners.push(kept.clone());
                let taken =
                    state.take(&quote!(#kept), [next, next_back], code!(span => size_hint().0));
                code!(span => #repeat let #some(#item) = #taken { #body })
            }
            Chain::Head(Head { elements: Some((all, borrow)), .. }) if state.resumes => {
                let body = each(self)?;
                state.count(&kept, quote!(0));
                code!(span =>
                    #repeat #kept < #all.len() { let #item = #borrow #all[#kept]; #kept += 1; #body }
                )
            }
            Chain::Head(Head { code: head, shape, .. }) => {
                let pattern = self.pattern(shape, span);
                let body = body(self, pattern.clone())?;
                if !state.resumes {
                    return Some(code!(span => for #pattern in #head { #body }));
                }
                state.count(&kept, quote!(0));
                code!(span => for #pattern in #head.skip(#kept) { #kept += 1; #body })
            }
            Chain::Stepped { iterator, lent, from_back } => {
                let (body, span) = (each(self)?, if *lent { span } else { anchor(iterator) });
                let mut ends = [code!(span => next), code!(span => next_back)];
                if *from_back {
                    ends.reverse();
                }
                let iterator = if *lent {
                    quote!((#iterator))
                } else {
                    state.keep(&kept, code!(span => (#iterator).into_stepper()));
                    state.owners.push(kept.clone());
                    kept.to_token_stream()
                };
                let check = state.is_reversed.then(
                    || code!(span, rt => #rt::same_from_either_end(#rt::stop_gradient(&#iterator));),
                );
                let taken = state.take(&iterator, ends, code!(span => len()));
                code!(span => #check #repeat let #some(#item) = #taken { #body })
            }
            Chain::Empty => TokenStream::new(),
            Chain::Once(value) if state.resumes => {
                let body = each(self)?;
                state.keep(&kept, quote!(#some(#value)));
                code!(span => if let #some(#item) = #kept.take() { #body })
            }
            Chain::Once(value) => {
                let body = each(self)?;
                quote!({ let #item = #value; #body })
            }
            Chain::Repeat(value) => {
                let body = each(self)?;
                state.declarations.extend(quote!(let #kept = #value;));
                code!(span => loop { let #item = (&#kept).clone(); #body })
            }
            // The last item is no clone.
            Chain::RepeatN(value, count) => {
                let (body, left) = (each(self)?, self.fresh("state", span));
                state.keep(&kept, quote!(#some(#value)));
                state.count(&left, count);
                code!(span => #repeat #left > 0 {
                    #left -= 1;
                    let #item = if #left == 0 { #kept.take().unwrap() } else { #kept.as_ref().unwrap().clone() };
                    #body
                })
            }
            Chain::RepeatWith(next) => {
                let (next, body) = (self.apply(next, &[])?, each(self)?);
                quote!(loop { let #item = #next; #body })
            }
            Chain::FromFn(next) => {
                let (next, body) = (self.apply(next, &[])?, each(self)?);
                code!(span => #repeat let #some(#item) = #next { #body })
            }
            Chain::Successors(first, next) => {
                let (next, body) = (self.apply(next, &[quote!(&#item)])?, each(self)?);
                state.keep(&kept, first);
                let take = state.resumes.then(|| code!(span => .take()));
                code!(span => #repeat let #some(#item) = #kept #take { #kept = #next; #body })
            }
            Chain::Then(sides) => {
                let first = self.run(&sides[0], state, span, body)?;
                // The function will be refused, before more `chain`s double this again.
                if limits::is_too_long(&first) {
                    return Some(first);
                }
                let second = self.run(&sides[1], state, span, body)?;
                if !state.resumes {
                    return Some(quote!(#first #second));
                }
                state.keep(&kept, true);
                quote!(if #kept { #first #kept = false; } #second)
            }
            Chain::Zip(sides) => self.lockstep(sides, state, span, body)?,
            Chain::Overrun(parts) => {
                let counted = |rest| quote!(#kept += 1; #rest);
                let pairs =
                    self.run(&parts[0], state, span, &|it, item| body(it, item).map(counted))?;
                let extra = self.drive(&parts[1], span, &|_, _| Some(quote!(#kept += 1;)))?;
                let extra = replaced(extra, &paired(span), &kept.to_token_stream());
                state.count(&kept, quote!(0));
                quote!(#pairs #extra)
            }
            Chain::Trimmed(parts) => {
                let dropped = self.drive(&parts[1], span, &|_, _| Some(TokenStream::new()))?;
                let rest = self.run(&parts[0], state, span, body)?;
                state.keep(&kept, true);
                quote!(if #kept { #kept = false; #dropped } #rest)
            }
            Chain::Cycle(inner)
                if state.leaves
                    && let Chain::Head(head @ Head { supply: Supply::Borrowed, .. }) = &**inner
                    && let Some((all, borrow)) = &head.elements =>
            {
                let body = each(self)?;
                state.count(&kept, quote!(0));
                code!(span =>
                    if #kept < #all.len() {
                        let #item = #borrow #all[#kept];
                        #kept = if #kept + 1 < #all.len() { #kept + 1 } else { 0 };
                        #body
                    }
                )
            }
            Chain::Cycle(inner) => {
                let mut own =
                    State { resumes: state.resumes, leaves: state.leaves, ..State::default() };
                let round = self.run(inner, &mut own, span, &|this, item| {
                    let rest = body(this, item)?;
                    Some(quote!(#kept = true; #rest))
                })?;
                let State { declarations, rewind, .. } = own;
                state.declarations.extend(declarations);
                state.rewind.extend(rewind.clone());
                // Even if the first round is empty, Rust tries a second.
                state.keep(&kept, true);
                let stop = self.fresh_label(span);
                quote!(#stop: loop { #round if !#kept { break #stop; } #kept = false; #rewind })
            }
            Chain::Backwards(inner) => {
                let reversed = State { is_reversed: true, ..State::default() };
                let (items, body) = (self.buffer_in(reversed, inner, span)?, each(self)?);
                state.keep(&kept, items);
                code!(span => #repeat let #some(#item) = #kept.pop() { #body })
            }
            Chain::Nested(outer, nesting) => self.nested(outer, *nesting, state, body)?,
            Chain::Stage(inner, stage, span) => self.stage(inner, stage, state, *span, body)?,
        })
    }

    fn nested(
        &mut self,
        outer: &Chain,
        Nesting { function, from_back, span }: Nesting,
        state: &mut State,
        body: Body,
    ) -> Option<TokenStream> {
        let [item, kept, inner] = ["item", "state", "state"].map(|name| self.fresh(name, span));
        let items = |this: &mut Inliner, given: TokenStream| {
            let items = match function {
                Some(function) => this.apply(function, &[given])?,
                None => given,
            };
            Some(if from_back { code!(span => (#items).into_iter().rev()) } else { items })
        };
        if !state.resumes {
            return self.run(outer, state, span, &|this, given| {
                let (body, items) = (body(this, item.to_token_stream())?, items(this, given)?);
                Some(code!(span => for #item in #items { #body }))
            });
        }
        let ([done, refilled], option) =
            ([(); 2].map(|()| self.fresh_label(span)), code!(span => ::core::option::Option));
        let leaves = std::mem::replace(&mut state.leaves, true);
        let refill = self.run(outer, state, span, &|this, given| {
            let items = super::exits::boxed(items(this, given)?, span);
            Some(code!(span => #kept = #option::Some((#items).into_stepper()); break #refilled;))
        })?;
        state.leaves = leaves;
        state.keep(&kept, code!(span, rt => #rt::no_inner()));
        let (body, repeat) =
            (body(self, item.to_token_stream())?, if leaves { quote!(if) } else { quote!(while) });
        // The refill stands first, since it gives the items their type.
        Some(code!(span => #done: loop {
            if #kept.is_none() { #refilled: { #refill break #done; }; }
            if let #option::Some(#inner) = &mut #kept {
                #repeat let #option::Some(#item) = #inner.next() { #body }
            }
            #kept = #option::None;
        }))
    }

    fn lockstep(
        &mut self,
        [left, right]: &[Chain; 2],
        state: &mut State,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let (stop, paired) = (self.fresh_label(span), self.fresh_label(span));
        let first = self.fresh("item", span).into_token_stream();
        let mut own = State { is_reversed: state.is_reversed, ..State::resumable() };
        let resume = self.run(right, &mut own, span, &|this, second| {
            let rest = body(this, quote!((#first, #second)))?;
            Some(quote!({ #rest } break #paired;))
        })?;
        let each = quote!(#paired: { #resume break #stop; };);
        let run =
            self.run(left, state, span, &|_, item| Some(replaced(each.clone(), &first, &item)))?;
        state.declarations.extend(own.declarations);
        state.rewind.extend(own.rewind);
        state.owners.extend(own.owners);
        Some(quote!(#stop: { #run };))
    }

    fn pattern(&mut self, shape: &Shape, span: Span) -> TokenStream {
        match shape {
            Shape::Single => self.fresh("item", span).into_token_stream(),
            Shape::Pair(pair) => {
                let [left, right] = pair.each_ref().map(|side| self.pattern(side, span));
                quote!((#left, #right))
            }
        }
    }
}
