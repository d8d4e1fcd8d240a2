//! Indices and operands that a sweep can have again.

use super::{FrameId, PointerId, SlotId, Tables};
use crate::hir::Expr;
use crate::hir::shapes::is_same;
use crate::library::operators::Arithmetic;
use crate::names::{self, code};
use crate::types::Float;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;

/// An expression that means the same in the run of the function and in its sweeps.
#[derive(Clone, PartialEq)]
pub struct Key {
    term: Term,
    operands: Rc<[Key]>,
    pub kind: KeyKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum KeyKind {
    Unknown,
    Usize,
    Float,
    /// A float literal that is neither zero nor infinite, and so needs no zero rule.
    Ordinary,
}

#[derive(Clone, PartialEq)]
pub enum Term {
    Number(usize),
    Constant(Constant),
    Slot(SlotId),
    Turn(FrameId),
    /// Where the pointer points, once the function has run.
    State(PointerId),
    /// A variable that is in scope where the key is used.
    Local(Ident),
    Arithmetic(Arithmetic),
    /// A method of its first operand.
    Method(Ident),
    /// The element of a window for this turn. Its operands are the window and that element's index.
    Element(FrameId),
    /// The derivative by the argument of this number, of the method whose slot is its operand.
    Partial(usize),
    /// Its operand, with that type.
    Exactly(Float),
    /// The smaller of two `usize`s.
    Least,
    /// A method of a `usize` that takes another, found as the user's call was.
    OfUsize(Ident),
    /// Its first operand, unless that was not saved.
    OrEarlier,
    /// Its operand, which no longer shows that it follows a turn.
    Opaque,
}

/// Literals and constants, and the code that gives what is kept of their value.
#[derive(Clone)]
pub struct Constant(pub Rc<Expr>, pub TokenStream);

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        is_same(&self.0, &other.0)
    }
}

impl Tables {
    /// Whether `key` is the same in every turn of `frame`.
    pub fn is_steady(&self, key: &Key, frame: FrameId) -> bool {
        !key.counts(frame) && key.slots().into_iter().all(|slot| self[slot].frame != frame)
    }

    /// Whether `key` is a steady offset plus the number of the turn.
    pub fn follows_turn(&self, key: &Key, frame: FrameId) -> bool {
        key.unit() == Some(frame) && key.slots().into_iter().all(|slot| self[slot].frame != frame)
    }
}

impl Key {
    pub fn new(term: Term, operands: &[&Key]) -> Self {
        Key { term, operands: operands.iter().copied().cloned().collect(), kind: KeyKind::Unknown }
    }

    pub fn of(slot: SlotId) -> Self {
        Key::new(Term::Slot(slot), &[])
    }

    pub fn turn(frame: FrameId) -> Self {
        Key::new(Term::Turn(frame), &[]).of_kind(KeyKind::Usize)
    }

    pub fn number(value: usize) -> Self {
        Key::new(Term::Number(value), &[]).of_kind(KeyKind::Usize)
    }

    pub fn constant(expr: &Expr, code: TokenStream) -> Self {
        Key::new(Term::Constant(Constant(Rc::new(expr.clone()), code)), &[])
    }

    pub fn literal(literal: &Expr) -> Self {
        match literal {
            Expr::Lit(it)
                if let syn::Lit::Int(number) = &it.lit
                    && ["", "usize"].contains(&number.suffix())
                    && let Ok(value) = number.base10_parse() =>
            {
                Key::number(value)
            }
            _ => Key::constant(literal, literal.to_token_stream()),
        }
    }

    pub fn method(&self, name: &str, arguments: &[&Key]) -> Self {
        Key::new(Term::Method(Ident::new(name, Span::mixed_site())), &[&[self], arguments].concat())
    }

    pub fn of_kind(self, kind: KeyKind) -> Self {
        Key { kind, ..self }
    }

    /// The key as an index of a slice, whose arithmetic can only be on `usize`s.
    pub fn in_slice(&self) -> Self {
        fn of_usize(key: &Key) -> Key {
            let is_sum = matches!(key.term, Term::Arithmetic(_) | Term::OfUsize(_));
            let operands = if is_sum {
                key.operands.iter().map(of_usize).collect()
            } else {
                key.operands.clone()
            };
            Key { term: key.term.clone(), operands, kind: KeyKind::Usize }
        }
        if matches!(self.term, Term::Arithmetic(_) | Term::OfUsize(_)) {
            of_usize(self)
        } else {
            self.clone()
        }
    }

    /// The key in the first turn of `frame`.
    pub fn at_start(&self, frame: FrameId) -> Self {
        let operands = Vec::from_iter(self.operands.iter().map(|operand| operand.at_start(frame)));
        match (&self.term, &operands[..]) {
            (term, _) if *term == Term::Turn(frame) => Key::number(0),
            (Term::Arithmetic(Arithmetic::Add), [a, b]) if self.kind == KeyKind::Usize => a.plus(b),
            _ => Key { operands: operands.into(), ..self.clone() },
        }
    }

    pub fn as_number(&self) -> Option<usize> {
        if let Term::Number(value) = self.term { Some(value) } else { None }
    }

    pub fn is_zero(&self) -> bool {
        self.as_number() == Some(0)
    }

    pub fn is_ordinary(&self) -> bool {
        self.kind == KeyKind::Ordinary
    }

    fn terms<'k>(&'k self, each: &mut impl FnMut(&'k Term)) {
        each(&self.term);
        self.operands.iter().for_each(|operand| operand.terms(each));
    }

    fn has(&self, test: impl Fn(&Term) -> bool) -> bool {
        let mut found = false;
        self.terms(&mut |term| found |= test(term));
        found
    }

    /// The number of its terms.
    pub fn size(&self) -> usize {
        1 + self.operands.iter().map(Key::size).sum::<usize>()
    }

    pub fn slots(&self) -> Vec<SlotId> {
        let mut slots = Vec::new();
        self.terms(&mut |term| {
            slots.extend(if let Term::Slot(slot) = term { Some(slot) } else { None })
        });
        slots
    }

    pub fn counts(&self, frame: FrameId) -> bool {
        self.has(|term| *term == Term::Turn(frame))
    }

    pub fn counts_any(&self) -> bool {
        self.has(|term| matches!(term, Term::Turn(_)))
    }

    /// The innermost loop that it depends on, if it grows by one with each turn of that.
    fn unit(&self) -> Option<FrameId> {
        let beside = |key: &Key, other: &Key| {
            key.unit()
                .filter(|unit| !other.has(|term| matches!(term, Term::Turn(it) if it.0 >= unit.0)))
        };
        match (&self.term, &self.operands[..]) {
            (&Term::Turn(frame), _) => Some(frame),
            (Term::Arithmetic(Arithmetic::Add), [a, b]) => beside(a, b).or_else(|| beside(b, a)),
            (Term::Arithmetic(Arithmetic::Sub), [a, b]) => beside(a, b),
            _ => None,
        }
    }

    pub fn plus(&self, other: &Key) -> Self {
        match (self.is_zero(), other.is_zero()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => self.combined(Arithmetic::Add, other),
        }
    }

    pub fn minus(&self, other: &Key) -> Self {
        self.combined(Arithmetic::Sub, other)
    }

    pub fn times(&self, other: &Key) -> Self {
        self.combined(Arithmetic::Mul, other)
    }

    pub fn combined(&self, operator: Arithmetic, other: &Key) -> Self {
        self.joined(Term::Arithmetic(operator), other)
    }

    pub fn of_usize(&self, method: &str, other: &Key) -> Self {
        self.joined(Term::OfUsize(Ident::new(method, Span::mixed_site())), other)
    }

    fn joined(&self, term: Term, other: &Key) -> Self {
        let is_usize = self.kind == KeyKind::Usize && other.kind == KeyKind::Usize;
        Key::new(term, &[self, other]).of_kind(if is_usize {
            KeyKind::Usize
        } else {
            KeyKind::Unknown
        })
    }
}

impl ToTokens for Key {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let here = Span::call_site();
        tokens.extend(match (&self.term, &self.operands[..]) {
            (Term::Number(value), _) => quote!(#value),
            (Term::Constant(Constant(_, code)), _) => code.clone(),
            (Term::Slot(slot), _) => quote!(#slot),
            (Term::Turn(frame), _) => frame.turn().into_token_stream(),
            (Term::State(pointer), _) => quote!((#pointer,)),
            (Term::Local(name), _) => quote!(#name),
            // The index of a user's type need not be a `usize`.
            (Term::Arithmetic(operator), [a, b]) if self.kind == KeyKind::Unknown => match operator
            {
                Arithmetic::Add => code!(here, rt => #rt::plus(#a, #b)),
                Arithmetic::Sub => code!(here, rt => #rt::minus(#a, #b)),
                _ => code!(here, rt => #rt::times(#a, #b)),
            },
            (Term::Arithmetic(operator), operands) => {
                let (symbol, (last, first)) = (operator.symbol(), operands.split_last().unzip());
                let first = first.unwrap_or_default();
                quote!((#(#first)* #symbol #last))
            }
            (Term::Method(name), [receiver, arguments @ ..]) => {
                quote!(#receiver.#name(#(#arguments),*))
            }
            (Term::Element(frame), [window, ..]) => {
                let turn = frame.turn();
                quote!(#window[#turn])
            }
            (Term::Partial(side), [partials]) => {
                code!(here, rt => #rt::Slopes::slope(&#partials, #side))
            }
            (Term::Exactly(float), [value]) => quote!((#value as #float)),
            (Term::Least, [a, b]) => quote!(::core::cmp::min::<usize>(#a, #b)),
            (Term::OfUsize(name), [a, b]) if self.kind == KeyKind::Unknown => {
                let [left, right] = ["left", "right"].map(|it| names::local(it, here));
                code!(here, rt => #rt::Combine::combine(#a, #b, |#left, #right| #left.#name(#right)))
            }
            (Term::OfUsize(name), [a, b]) => code!(here, rt => #rt::exactly::<usize>(#a).#name(#b)),
            (Term::OrEarlier, [a, b]) => code!(here, rt => #rt::OrEarlier::or_earlier(#a, #b)),
            (_, operands) => quote!(#(#operands)*),
        });
    }
}
