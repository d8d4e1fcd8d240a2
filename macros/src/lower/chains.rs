//! The head of a `for` loop.
//!
//! The iterator runs as it was written. What the lowering adds is where each item lies, as a
//! function of the number of the turn.

use super::{Lowering, Value};
use crate::activity::{Form, Node};
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, ExprMethodCall, ExprRange, ExprUnary, Pat};
use crate::ir::*;
use crate::library::arrays::Sort;
use crate::library::{Iterate, Method, Name};
use crate::names::{self, code};
use crate::types::Ty;
use proc_macro2::TokenStream;
use quote::quote;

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
    pub(super) fn chain<'e>(&mut self, items: &'e Expr, at: Key, end: Node) -> (Code, Item<'e>) {
        match items {
            // A range that starts below zero counts no indices.
            Expr::Range(ExprRange { start: Some(start), limits, end, .. })
                if !matches!(**start, Expr::Unary(ExprUnary { op: syn::UnOp::Neg(_), .. })) =>
            {
                let (from, first) = self.key(start);
                let to = end.as_ref().map(|end| self.expr(end).code).unwrap_or_default();
                (from.infix(limits, to).parenthesised(), Item::Counter(first.plus(&at)))
            }
            Expr::MethodCall(call)
                if let Method::Iterate(iterate) = call.class()
                    && matches!(self.facts.form(items), Form::Items(_)) =>
            {
                self.link(iterate, call, at, end)
            }
            Expr::MethodCall(call)
                if call.name == Name::clone
                    && matches!(self.facts.form(&call.receiver), Form::Items(_)) =>
            {
                let (code, item) = self.chain(&call.receiver, at, end);
                (code.method(call, Vec::new()), item)
            }
            _ => {
                let value = self.place(items);
                let Value { code, source } =
                    self.snapshot(items, value, &(self.facts.nodes(items).end..end));
                let sequence = match items {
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
    ) -> (Code, Item<'e>) {
        let ExprMethodCall { receiver, method, args, .. } = call;
        let span = method.span();
        // An amount is evaluated after the receiver, but the receiver's positions depend on it.
        let slot = self.slot();
        let amount = match args.first() {
            Some(literal @ Expr::Lit(_)) => Key::literal(literal),
            Some(amount) => Key::of(slot).of_kind(self.key_kind(amount)),
            None => Key::of(slot).of_kind(KeyKind::Usize),
        };
        let (mut argument, mut measure) = (None, Vec::new());
        let (inner, item) = match iterate {
            Iterate::Borrow { .. } | Iterate::Indexed { .. } => {
                let Value { code, source } = self.borrowed(receiver, iterate, end);
                let source = source.step(self.item_step(receiver, &at, span));
                let element = Item::Element { source, sequence: receiver, at };
                let index = Item::Range { source: Source::Constant, sequence: receiver };
                let is_indexed = matches!(iterate, Iterate::Indexed { .. });
                (code, if is_indexed { Item::Pair(Box::new([index, element])) } else { element })
            }
            Iterate::Windows if args.is_empty() => {
                let Value { code, source } = self.borrowed(receiver, iterate, end);
                let mut code = code.method(call, Vec::new());
                let (count, size) = self.count(&mut code, slot, span);
                let window = source.step(Part::Range(at.clone(), at.plus(&size)).at(span));
                let source = window.step(Part::Array(count).at(span));
                return (code, Item::Range { source, sequence: receiver });
            }
            Iterate::Windows => {
                let Value { code, source } = self.borrowed(receiver, iterate, end);
                (
                    code,
                    Item::Range {
                        source: source.step(Part::Range(at.clone(), at.plus(&amount)).at(span)),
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
                    let far = near.plus(
                        &Key::new(Term::Least, &[&amount, &length.minus(&near)])
                            .of_kind(KeyKind::Usize),
                    );
                    let (start, stop) = match from_back {
                        true => (length.minus(&far), length.minus(&near)),
                        false => (near, far),
                    };
                    (
                        code,
                        Item::Range {
                            source: source.step(Part::Range(start, stop).at(span)),
                            sequence: receiver,
                        },
                    )
                }
            },
            Iterate::Lines { by_rows } => {
                let Value { mut code, source } = self.borrowed(receiver, iterate, end);
                if source.is_constant() {
                    return (
                        code.method(call, Vec::new()),
                        Item::Range { source, sequence: receiver },
                    );
                }
                let slots = [(); 2].map(|()| self.slot_in(self.current, SlotKind::Length));
                code = code.suffixed(code!(span => .measured_lines(#by_rows, #(&mut #slots),*)));
                let [stride, count] = slots.map(|slot| Key::of(slot).of_kind(KeyKind::Usize));
                let source = source.step(Part::Line(at.times(&stride), count).at(span));
                (code, Item::Range { source, sequence: receiver })
            }
            Iterate::Into | Iterate::Take | Iterate::Copied => self.chain(receiver, at, end),
            Iterate::Skip => self.chain(receiver, at.plus(&amount), end),
            Iterate::StepBy => self.chain(receiver, at.times(&amount), end),
            Iterate::Reordered => self.chain(receiver, amount.method("position", &[&at]), end),
            Iterate::Reverse => {
                let (code, item) =
                    self.chain(receiver, amount.minus(&Key::number(1)).minus(&at), end);
                let items = names::local("items", span);
                let save = Stmt::Save(slot, code!(span, rt => #rt::expected_turns(&#items)));
                (code.named(&items, vec![save]), item)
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
        (inner.method(call, Vec::from_iter(argument)).call_preceded(measure), item)
    }

    /// The step to item `at` of `sequence`.
    fn item_step(&self, sequence: &Expr, at: &Key, span: proc_macro2::Span) -> Step {
        // The parts of an array are no slice, so their key hides that it follows the turn.
        let is_parts = self.facts.types.sort(sequence) == Some(Sort::Parts);
        let key = if is_parts { Key::new(Term::Opaque, &[at]) } else { at.clone() };
        Step { may_be_strided: !self.facts.is_sequence(sequence), ..Part::Element(key).at(span) }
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
        let Value { code, source } = self.temporary(
            code.prefixed(quote!(&)),
            Stored::Copy(source),
            Ty::Unknown,
            anchor(receiver),
        );
        Value { code: code.prefixed(quote!(*)).parenthesised(), source }
    }

    /// `whole` is the loop's pattern, of which `pattern` is a part.
    pub(super) fn bind_item(&mut self, pattern: &Pat, item: Item, whole: &Pat) -> Vec<Stmt> {
        match (pattern, item) {
            (Pat::Tuple(tuple), Item::Pair(pair))
                if tuple.elems.len() == 2 && !tuple.elems.iter().any(Pat::is_rest) =>
            {
                tuple
                    .elems
                    .iter()
                    .zip(*pair)
                    .flat_map(|(pattern, item)| self.bind_item(pattern, item, whole))
                    .collect()
            }
            (_, Item::Counter(key)) => {
                self.recipes.extend(self.immutable(pattern).map(|id| (id, key)));
                self.bind(pattern, Source::Constant)
            }
            (_, Item::Element { source, sequence, at }) => {
                if self.is_settled(sequence) {
                    self.settled.extend(self.variables_of(pattern));
                }
                let bound = self.bind(pattern, source);
                let name = if let Pat::Reference(inner) = pattern { &inner.pat } else { pattern };
                let root = self
                    .facts
                    .variable(shapes::root(sequence))
                    .map(|id| &self.facts.variables[id].ident);
                let hidden =
                    root.is_none_or(|root| whole.bindings().iter().any(|it| it.ident == *root));
                let note = self
                    .immutable(name)
                    .filter(|_| !hidden)
                    .and_then(|id| self.reload_variable(id, sequence, at));
                statements![bound, note]
            }
            (_, Item::Range { source, sequence }) => {
                self.note_range(pattern, sequence);
                self.bind(pattern, source)
            }
            (_, item) => self.bind(pattern, item.into_source()),
        }
    }
}
