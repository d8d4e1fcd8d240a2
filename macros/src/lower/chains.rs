//! The head of a `for` loop.
//!
//! The iterator runs as it was written. What the lowering adds is where each item lies, as a
//! function of the number of the turn.

use super::places::{between, number, step};
use super::{Lowering, Value};
use crate::analysis::{Form, Node};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::shapes::{self, anchor, unparenthesised};
use crate::types::Ty;
use crate::vocabulary::arrays::Sort;
use crate::vocabulary::methods::{self, Iterate, Method};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprMethodCall, ExprRange, Pat};

pub(super) enum Item<'e> {
    Counter(Key),
    /// Element `at` of a sequence.
    Element {
        source: Source,
        sequence: &'e Expr,
        at: Key,
    },
    Pair(Box<[Item<'e>; 2]>),
    /// A window or a chunk of a sequence.
    Range {
        source: Source,
        sequence: &'e Expr,
    },
}

impl Item<'_> {
    fn into_source(self) -> Source {
        match self {
            Item::Counter(_) => Source::Constant,
            Item::Element { source, .. } | Item::Range { source, .. } => source,
            Item::Pair(pair) => Source::Tuple(pair.map(Item::into_source).into()),
        }
    }
}

impl Lowering<'_> {
    /// Returns the code of `items`, and its item number `at`. The loop lasts until `end`.
    pub(super) fn chain<'e>(
        &mut self,
        items: &'e Expr,
        at: Key,
        end: Node,
    ) -> (TokenStream, Item<'e>) {
        match unparenthesised(items) {
            // A range that starts below zero counts no indices.
            Expr::Range(ExprRange { start: Some(start), limits, end, .. })
                if !matches!(
                    **start,
                    Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), .. })
                ) =>
            {
                let (from, first) = self.key(start);
                let to = end.as_ref().map(|end| self.expr(end).code);
                (quote!((#from #limits #to)), Item::Counter(first.plus(&at)))
            }
            Expr::MethodCall(call)
                if let Method::Iterate(iterate) =
                    methods::classify(&call.method, call.args.len())
                    && matches!(self.facts.form(unparenthesised(items)), Form::Items(_)) =>
            {
                self.link(iterate, call, at, end)
            }
            Expr::MethodCall(call)
                if call.method == "clone"
                    && matches!(self.facts.form(&call.receiver), Form::Items(_)) =>
            {
                let ((code, item), method) = (self.chain(&call.receiver, at, end), &call.method);
                (quote!(#code.#method()), item)
            }
            _ => {
                let value = self.place(items);
                let Value { code, source } =
                    self.snapshot(items, value, &(self.facts.nodes(items).end..end));
                let sequence = match unparenthesised(items) {
                    Expr::Reference(borrow) => &borrow.expr,
                    sequence => sequence,
                };
                (
                    code,
                    Item::Element {
                        source: source.step(self.item_step(items, &at, anchor(items))),
                        sequence,
                        at,
                    },
                )
            }
        }
    }

    fn link<'e>(
        &mut self,
        iterate: Iterate,
        call: &'e ExprMethodCall,
        at: Key,
        end: Node,
    ) -> (TokenStream, Item<'e>) {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let span = method.span();
        // An amount is evaluated after the receiver, but the receiver's positions depend on it.
        let slot = self.slot();
        let amount = match args.first() {
            Some(Expr::Lit(literal)) => Key::literal(&literal.lit),
            Some(amount) => Key::of(slot).of_kind(self.key_kind(amount)),
            None => Key::of(slot).of_kind(KeyKind::Usize),
        };
        let (mut argument, mut measure) = (None, TokenStream::new());
        let (inner, item) = match iterate {
            Iterate::Borrow { .. } | Iterate::Indexed { .. } => {
                let Value { code, source } = self.borrowed(receiver, iterate, end);
                let source = source.step(self.item_step(receiver, &at, span));
                let element = Item::Element { source, sequence: receiver, at };
                let index = Item::Range { source: Source::Constant, sequence: receiver };
                let is_indexed = matches!(iterate, Iterate::Indexed { .. });
                (code, if is_indexed { Item::Pair(Box::new([index, element])) } else { element })
            }
            Iterate::Windows => {
                let Value { code, source } = self.borrowed(receiver, iterate, end);
                (
                    code,
                    Item::Range {
                        source: source.step(between(&at, &at.plus(&amount), span)),
                        sequence: receiver,
                    },
                )
            }
            Iterate::Chunks { from_back, .. } => match self.borrowed(receiver, iterate, end) {
                value if value.source.is_constant() => {
                    (value.code, Item::Range { source: Source::Constant, sequence: receiver })
                }
                value => {
                    let (code, source, length);
                    (measure, Value { code, source }, length) =
                        self.whole_receiver(receiver, value, span);
                    let near = at.times(&amount);
                    let far = Key::over(
                        &[&near, &length],
                        quote!((#near + ::core::cmp::min(#amount, #length - #near))),
                    );
                    let (start, stop) = match from_back {
                        true => (length.minus(&far), length.minus(&near)),
                        false => (near, far),
                    };
                    (
                        code,
                        Item::Range {
                            source: source.step(between(&start, &stop, span)),
                            sequence: receiver,
                        },
                    )
                }
            },
            Iterate::Into | Iterate::Take | Iterate::Copied => self.chain(receiver, at, end),
            Iterate::Skip => self.chain(receiver, at.plus(&amount), end),
            Iterate::StepBy => self.chain(receiver, at.times(&amount), end),
            Iterate::Reordered => {
                self.chain(receiver, Key::over(&[&amount, &at], quote!(#amount.position(#at))), end)
            }
            Iterate::Reverse => {
                let (code, item) = self.chain(receiver, amount.minus(&number(1)).minus(&at), end);
                let items = names::local("items", span);
                let save = self.hole(Hole::Save {
                    slot,
                    value: code!(span, rt => #rt::expected_turns(&#items)),
                });
                (quote!((match (#code) { #items => { #save #items } })), item)
            }
            Iterate::Enumerate => {
                let (code, item) = self.chain(receiver, at.clone(), end);
                (code, Item::Pair(Box::new([Item::Counter(at), item])))
            }
            Iterate::Zip => {
                let ((code, left), (other, right)) =
                    (self.chain(receiver, at.clone(), end), self.chain(&args[0], at, end));
                argument = Some(other);
                (code, Item::Pair(Box::new([left, right])))
            }
        };
        let argument = argument.or_else(|| args.first().map(|amount| self.save_key(amount, slot)));
        (self.before_call(measure, quote!(#inner.#method #turbofish(#argument))), item)
    }

    /// The step to item `at` of `sequence`.
    fn item_step(&self, sequence: &Expr, at: &Key, span: proc_macro2::Span) -> Step {
        // The parts of an array are no slice, so their key hides that it follows the turn.
        let is_parts = self.facts.sort(sequence) == Some(Sort::Parts);
        let key = if is_parts { Key::over(&[at], at.code.clone()) } else { at.clone() };
        Step { may_be_strided: !self.facts.is_sequence(sequence), ..step(key, span) }
    }

    /// An iterator's adjoint goes by the number of the item, so whatever advanced it through a
    /// `&mut` would leave the rest misnumbered.
    pub(super) fn not_an_iterator(&self, place: &Expr) -> TokenStream {
        if !matches!(shapes::root(place), Expr::Path(_)) || self.facts.escapes(place) {
            return TokenStream::new();
        }
        code!(anchor(place), rt => if false { #rt::stays_in_place(#rt::probe(&#place).traversal()); loop {} })
    }

    /// The receiver of a method that borrows it for the length of the loop.
    fn borrowed(&mut self, receiver: &Expr, iterate: Iterate, end: Node) -> Value {
        let Value { code, source } = self.place(receiver);
        if iterate.is_mutable()
            || source.is_constant()
            || !self.facts.is_replaced(receiver, &(self.facts.nodes(receiver).end..end))
        {
            return Value { code, source };
        }
        let Value { code, source } =
            self.temporary(quote!(&#code), Stored::Copy(source), Ty::Unknown, anchor(receiver));
        Value { code: quote!((*#code)), source }
    }

    /// `whole` is the loop's pattern, of which `pattern` is a part.
    pub(super) fn bind_item(&mut self, pattern: &Pat, item: Item, whole: &Pat) -> TokenStream {
        match (pattern, item) {
            (Pat::Tuple(tuple), Item::Pair(pair))
                if tuple.elems.len() == 2 && !tuple.elems.iter().any(shapes::is_rest) =>
            {
                tuple
                    .elems
                    .iter()
                    .zip(*pair)
                    .map(|(pattern, item)| self.bind_item(pattern, item, whole))
                    .collect()
            }
            (_, Item::Counter(key)) => {
                self.recipes.extend(self.immutable(pattern).map(|id| (id, key)));
                self.bind(pattern, Source::Constant)
            }
            (_, Item::Element { source, sequence, at }) => {
                let bound = self.bind(pattern, source);
                let name = if let Pat::Reference(inner) = pattern { &inner.pat } else { pattern };
                let root = self
                    .facts
                    .variable(shapes::root(sequence))
                    .map(|id| &self.facts.variables[id].ident);
                let hidden = root.is_none_or(|root| shapes::bound_names(whole).contains(root));
                let note = self
                    .immutable(name)
                    .filter(|_| !hidden)
                    .and_then(|id| self.reload_variable(id, sequence, at));
                quote!(#bound #note)
            }
            (_, Item::Range { source, sequence }) => {
                self.note_range(pattern, sequence);
                self.bind(pattern, source)
            }
            (_, item) => self.bind(pattern, item.into_source()),
        }
    }
}
