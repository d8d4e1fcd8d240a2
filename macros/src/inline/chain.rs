//! An iterator chain as a tree.

use crate::hir::Expr;
use crate::library::Name;
use crate::names::{self, code};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

pub(super) enum Chain<'e> {
    Head(Head),
    /// An iterator of unknown type, which is asked for each item. It is only borrowed if `lent`.
    Stepped {
        iterator: &'e Expr,
        lent: bool,
        from_back: bool,
    },
    Empty,
    Once(&'e Expr),
    Repeat(&'e Expr),
    RepeatN(&'e Expr, &'e Expr),
    RepeatWith(&'e Expr),
    FromFn(&'e Expr),
    Successors(&'e Expr, &'e Expr),
    Then(Box<[Chain<'e>; 2]>),
    /// The left side runs as a loop, and each of its items resumes the right side.
    Zip(Box<[Chain<'e>; 2]>),
    /// A `zip` of heads, and the one more item that its left side makes if the right ends first.
    /// That is told the number of pairs by [`paired`].
    Overrun(Box<[Chain<'e>; 2]>),
    /// A reversed chain, and what it makes and drops before its first item.
    Trimmed(Box<[Chain<'e>; 2]>),
    Cycle(Box<Chain<'e>>),
    /// Collected first, and then read from the back.
    Backwards(Box<Chain<'e>>),
    /// A `flat_map` or a `flatten` that may not be collected. To be resumed, it keeps its inner
    /// iterator in a box.
    Nested(Box<Chain<'e>>, Nesting<'e>),
    Stage(Box<Chain<'e>>, Stage<'e>, Span),
}

#[derive(Clone, Copy)]
pub(super) struct Nesting<'e> {
    /// `None` for `flatten`.
    pub function: Option<&'e Expr>,
    pub from_back: bool,
    pub span: Span,
}

/// What the head of a `for` can follow by itself.
pub(super) struct Head {
    pub code: TokenStream,
    pub shape: Shape,
    pub supply: Supply,
    /// If its items are the elements of a sequence: that, and the `&` or `&mut` that they have.
    pub elements: Option<(TokenStream, TokenStream)>,
    pub endless: bool,
    /// It differs from what was written in a way that lowering needs.
    pub rewritten: bool,
}

/// How a head can be resumed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Supply {
    /// It has no derivative, so it can be kept as the iterator that it is.
    Constant,
    /// It can be made again, and skips any number of items at once.
    Borrowed,
    Owned,
}

/// How the items of a head are paired, so that each part can have a name of its own.
pub(super) enum Shape {
    Single,
    Pair(Box<[Shape; 2]>),
}

/// Makes one item of each item.
pub(super) enum Mapping<'e> {
    Function(&'e Expr),
    Cloned,
    /// Maps each side of a pair by these, in order.
    Sides([Vec<Mapping<'e>>; 2]),
}

pub(super) enum Stage<'e> {
    Map(Mapping<'e>),
    Filter(&'e Expr),
    FilterMap(&'e Expr),
    FlatMap(&'e Expr),
    Flatten,
    Inspect(&'e Expr),
    Enumerate,
    Skip(&'e Expr),
    StepBy(&'e Expr),
    Take(&'e Expr),
    SkipWhile(&'e Expr),
    TakeWhile(&'e Expr),
    MapWhile(&'e Expr),
    Scan(&'e Expr, &'e Expr),
}

impl Chain<'_> {
    /// Whether it takes its items from one source that owns them, and one at a time.
    pub fn drains_owner(&self) -> bool {
        match self {
            Chain::Head(head) => {
                head.supply == Supply::Owned && matches!(head.shape, Shape::Single)
            }
            Chain::Stepped { lent, .. } => !lent,
            Chain::Stage(inner, stage, _) => {
                !matches!(stage, Stage::FlatMap(_) | Stage::Flatten) && inner.drains_owner()
            }
            _ => false,
        }
    }
}

impl Head {
    pub fn new(code: TokenStream, supply: Supply) -> Self {
        Head {
            code,
            shape: Shape::Single,
            supply,
            elements: None,
            endless: false,
            rewritten: false,
        }
    }

    /// With `adaptor`, a method call that keeps the shape of the items.
    pub fn then(self, adaptor: TokenStream) -> Self {
        let code = self.code;
        Head { code: quote!(#code.#adaptor), elements: None, ..self }
    }

    pub fn enumerated(self, span: Span) -> Self {
        let head = self.then(code!(span => enumerate()));
        Head { shape: Shape::Pair(Box::new([Shape::Single, head.shape])), ..head }
    }

    fn zip(self, other: Head, span: Span) -> Self {
        let (left, right) = (self.code, other.code);
        let constant = self.supply == Supply::Constant && other.supply == Supply::Constant;
        Head {
            code: code!(span => #left.zip(#right)),
            shape: Shape::Pair(Box::new([self.shape, other.shape])),
            supply: if constant { Supply::Constant } else { Supply::Owned },
            elements: None,
            endless: self.endless && other.endless,
            rewritten: self.rewritten || other.rewritten,
        }
    }
}

impl<'e> Chain<'e> {
    /// Whether nothing in sight ends it.
    pub fn is_endless(&self) -> bool {
        match self {
            Chain::Head(head) => head.endless,
            Chain::Empty | Chain::Once(_) | Chain::Backwards(_) | Chain::Stepped { .. } => false,
            Chain::RepeatN(..) => false,
            Chain::Stage(_, Stage::Take(_) | Stage::TakeWhile(_) | Stage::MapWhile(_), _) => false,
            Chain::Stage(inner, ..) | Chain::Nested(inner, ..) => inner.is_endless(),
            Chain::Then(sides) => sides.iter().any(Chain::is_endless),
            Chain::Zip(sides) => sides.iter().all(Chain::is_endless),
            Chain::Overrun(parts) | Chain::Trimmed(parts) => parts[0].is_endless(),
            _ => true,
        }
    }

    /// Whether it is a head and stages alone.
    pub fn is_one_loop(&self) -> bool {
        match self {
            Chain::Stage(inner, ..) | Chain::Nested(inner, ..) => inner.is_one_loop(),
            chain => matches!(chain, Chain::Head(_)),
        }
    }

    /// Whether the standard library may know its length, and so skip work that is not needed.
    pub fn may_be_counted(&self) -> bool {
        use Stage::{Enumerate, Map, Skip, StepBy, Take};
        match self {
            Chain::FromFn(_) | Chain::Successors(..) | Chain::Cycle(_) => false,
            Chain::Stage(inner, Map(_) | Enumerate | Skip(_) | StepBy(_) | Take(_), _) => {
                inner.may_be_counted()
            }
            Chain::Stage(_, stage, _) => matches!(stage, Stage::FlatMap(_) | Stage::Flatten),
            Chain::Then(sides) | Chain::Zip(sides) => sides.iter().all(Chain::may_be_counted),
            _ => true,
        }
    }

    /// Whether it can be resumed only by collecting some of it first.
    pub fn needs_buffer(&self) -> bool {
        match self {
            Chain::Backwards(_) | Chain::Stage(_, Stage::FlatMap(_) | Stage::Flatten, _) => true,
            Chain::Stage(inner, ..) | Chain::Cycle(inner) | Chain::Nested(inner, ..) => {
                inner.needs_buffer()
            }
            Chain::Then(sides) | Chain::Zip(sides) => sides.iter().any(Chain::needs_buffer),
            Chain::Trimmed(parts) => parts[0].needs_buffer(),
            _ => false,
        }
    }

    /// Whether it can be reversed with each closure still called as Rust would.
    pub fn reverses_exactly(&self) -> bool {
        use Stage::{Filter, FilterMap, Inspect, Map};
        match self {
            Chain::Head(_) | Chain::Empty | Chain::Once(_) | Chain::Repeat(_) => true,
            Chain::RepeatN(..) | Chain::Stepped { .. } => true,
            Chain::Then(sides) => sides.iter().all(Chain::reverses_exactly),
            Chain::Nested(outer, _) => outer.reverses_exactly(),
            Chain::Stage(_, Map(Mapping::Sides(_)), _) => false,
            Chain::Stage(inner, Map(_) | Filter(_) | FilterMap(_) | Inspect(_), _) => {
                inner.reverses_exactly()
            }
            _ => false,
        }
    }

    pub fn reversed(self, span: Span) -> Self {
        use Stage::{Filter, FilterMap, Inspect, Map};
        match self {
            Chain::Empty | Chain::Once(_) | Chain::Repeat(_) | Chain::RepeatN(..) => self,
            Chain::Stepped { iterator, lent, from_back } => {
                Chain::Stepped { iterator, lent, from_back: !from_back }
            }
            Chain::Then(sides) => {
                let [first, second] = sides.map(|side| side.reversed(span));
                Chain::Then(Box::new([second, first]))
            }
            Chain::Stage(inner, stage @ (Map(_) | Filter(_) | FilterMap(_) | Inspect(_)), at) => {
                Chain::Stage(Box::new(inner.reversed(span)), stage, at)
            }
            Chain::Nested(outer, nesting) => {
                let nesting = Nesting { from_back: !nesting.from_back, ..nesting };
                Chain::Nested(Box::new(outer.reversed(span)), nesting)
            }
            chain if chain.is_mapped_head(true) => {
                let (head, mappings) = chain.into_mapped_head();
                Self::mapped(head.then(code!(span => rev())), mappings, span)
            }
            chain => Chain::Backwards(Box::new(chain)),
        }
    }

    /// Two heads are zipped first, and then mapped. `skips` is as for [`Self::is_mapped_head`].
    pub fn zip(self, other: Self, skips: bool, span: Span) -> Self {
        if !self.is_mapped_head(skips) || !other.is_mapped_head(skips) {
            return Chain::Zip(Box::new([self, other]));
        }
        let ((left, first), (right, second)) = (self.into_mapped_head(), other.into_mapped_head());
        Self::mapped(left.zip(right, span), Mapping::sides(first, second), span)
    }

    /// A mapped head, with all that is no mapping in the head itself.
    pub fn with_whole_head(self, span: Span) -> Self {
        let (head, mappings) = self.into_mapped_head();
        Self::mapped(head, mappings, span)
    }

    /// With `adaptors` applied before any item is mapped.
    pub fn part(self, adaptors: TokenStream, span: Span) -> Option<Self> {
        let (head, mappings) = self.is_mapped_head(false).then(|| self.into_mapped_head())?;
        Some(Self::mapped(head.then(adaptors), mappings, span))
    }

    fn mapped(head: Head, mappings: Vec<Mapping<'e>>, span: Span) -> Self {
        let stage = |inner, mapping| Chain::Stage(Box::new(inner), Stage::Map(mapping), span);
        mappings.into_iter().fold(Chain::Head(head), stage)
    }

    /// Whether it is a head and then mappings. If `skips`, an item that is dropped need not be
    /// mapped.
    pub fn is_mapped_head(&self, skips: bool) -> bool {
        use Stage::{Enumerate, Map, Skip, StepBy, Take};
        match self {
            Chain::Head(_) => true,
            Chain::Overrun(_) => skips,
            Chain::Stage(inner, Map(_) | Enumerate | Take(_), _) => inner.is_mapped_head(skips),
            Chain::Stage(inner, Skip(_) | StepBy(_), _) => skips && inner.is_mapped_head(skips),
            _ => false,
        }
    }

    fn into_mapped_head(self) -> (Head, Vec<Mapping<'e>>) {
        let (inner, stage, span) = match self {
            Chain::Head(head) => return (head, Vec::new()),
            Chain::Stage(inner, stage, span) => (inner, stage, span),
            Chain::Overrun(parts) => {
                let [pairs, _] = *parts;
                return pairs.into_mapped_head();
            }
            _ => unreachable!("callers ask `is_mapped_head` first"),
        };
        let (head, mut mappings) = inner.into_mapped_head();
        match stage {
            Stage::Map(mapping) => {
                mappings.push(mapping);
                (head, mappings)
            }
            Stage::Skip(count) => (head.then(code!(span => skip(#count))), mappings),
            Stage::StepBy(step) => (head.then(code!(span => step_by(#step))), mappings),
            Stage::Take(count) => {
                (Head { endless: false, ..head.then(code!(span => take(#count))) }, mappings)
            }
            _ => (head.enumerated(span), Mapping::sides(Vec::new(), mappings)),
        }
    }
}

pub(super) fn paired(span: Span) -> TokenStream {
    names::local("paired", span).into_token_stream()
}

impl Mapping<'_> {
    fn sides(left: Vec<Self>, right: Vec<Self>) -> Vec<Self> {
        let maps = !left.is_empty() || !right.is_empty();
        maps.then_some(Mapping::Sides([left, right])).into_iter().collect()
    }
}

impl<'e> Stage<'e> {
    /// Whether it passes on one item for each, until it stops.
    pub fn keeps_all(&self) -> bool {
        use Stage::{Enumerate, Inspect, Map, MapWhile, Scan, Take, TakeWhile};
        matches!(
            self,
            Map(_) | Inspect(_) | Enumerate | Take(_) | TakeWhile(_) | MapWhile(_) | Scan(..)
        )
    }

    pub fn named(name: Name, arguments: &[&'e Expr]) -> Option<Self> {
        Some(match (name, arguments) {
            (Name::map, [function]) => Stage::Map(Mapping::Function(function)),
            (Name::filter, [function]) => Stage::Filter(function),
            (Name::filter_map, [function]) => Stage::FilterMap(function),
            (Name::flat_map, [function]) => Stage::FlatMap(function),
            (Name::flatten, []) => Stage::Flatten,
            (Name::inspect, [function]) => Stage::Inspect(function),
            (Name::copied | Name::cloned, []) => Stage::Map(Mapping::Cloned),
            (Name::enumerate, []) => Stage::Enumerate,
            (Name::skip, [count]) => Stage::Skip(count),
            (Name::step_by, [step]) => Stage::StepBy(step),
            (Name::take, [count]) => Stage::Take(count),
            (Name::skip_while, [function]) => Stage::SkipWhile(function),
            (Name::take_while, [function]) => Stage::TakeWhile(function),
            (Name::map_while, [function]) => Stage::MapWhile(function),
            (Name::scan, [state, function]) => Stage::Scan(state, function),
            _ => return None,
        })
    }
}
