//! An iterator chain as a tree.

use super::order::call_may_have_effect;
use crate::names::code;
use crate::syntax::methods::{self, Iterate, Method};
use crate::syntax::shapes::{last_name, unparenthesised};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprMethodCall};

pub(super) enum Chain<'e> {
    /// What the head of a `for` can follow by itself.
    Head(TokenStream, Shape),
    Once(&'e Expr),
    Repeat(&'e Expr),
    FromFn(&'e Expr),
    Successors(&'e Expr, &'e Expr),
    Then(Box<Chain<'e>>, Box<Chain<'e>>),
    Stage(Box<Chain<'e>>, Stage<'e>, Span),
}

/// How the items of a head are paired, so that each part can have a name of its own.
pub(super) enum Shape {
    Single,
    Pair(Box<[Shape; 2]>),
}

#[derive(Clone)]
pub(super) enum Stage<'e> {
    Map(&'e Expr),
    /// Maps each side of a pair by these functions, in order.
    MapSides([Vec<&'e Expr>; 2]),
    Filter(&'e Expr),
    FilterMap(&'e Expr),
    FlatMap(&'e Expr),
    Flatten,
    Inspect(&'e Expr),
    Cloned,
    Enumerate,
    Skip(&'e Expr),
    StepBy(&'e Expr),
    Take(&'e Expr),
    SkipWhile(&'e Expr),
    TakeWhile(&'e Expr),
    MapWhile(&'e Expr),
    Scan(&'e Expr, &'e Expr),
}

impl<'e> Chain<'e> {
    /// `None` unless `expr` is evidently an iterator, and not an `Option` or an array.
    pub fn parse(expr: &'e Expr) -> Option<Self> {
        match unparenthesised(expr) {
            Expr::Range(range) => Some(Chain::Head(quote!((#range)), Shape::Single)),
            Expr::Call(call) => Self::source(call),
            Expr::MethodCall(call) => Self::link(expr, call),
            _ => None,
        }
    }

    /// For a position that takes any `IntoIterator`.
    pub fn over(expr: &'e Expr) -> Self {
        Self::parse(expr).unwrap_or_else(|| Chain::Head(quote!((#expr).into_iter()), Shape::Single))
    }

    fn source(call: &'e ExprCall) -> Option<Self> {
        let Expr::Path(path) = &*call.func else { return None };
        // `array::from_fn` has the same name as the iterator's.
        let in_iter = path.path.segments.iter().any(|segment| segment.ident == "iter");
        let arguments: Vec<&Expr> = call.args.iter().collect();
        match (last_name(&path.path)?.to_string().as_str(), &arguments[..]) {
            _ if !in_iter => None,
            ("zip", [left, right]) => {
                Self::over(left).zip(Self::over(right), call.paren_token.span.open())
            }
            ("once", [item]) => Some(Chain::Once(item)),
            ("repeat", [item]) => Some(Chain::Repeat(item)),
            ("from_fn", [next]) => Some(Chain::FromFn(next)),
            ("successors", [first, next]) => Some(Chain::Successors(first, next)),
            _ => None,
        }
    }

    fn link(expr: &'e Expr, call: &'e ExprMethodCall) -> Option<Self> {
        let (method, span) = (&call.method, call.method.span());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let class = methods::classify(method, arguments.len());
        let inner = match (class, Self::parse(&call.receiver)) {
            (Method::Iterate(Iterate::Into), Some(inner)) => return Some(inner),
            (
                Method::Iterate(
                    Iterate::Into
                    | Iterate::Borrow { .. }
                    | Iterate::Windows
                    | Iterate::Chunks { .. },
                ),
                _,
            ) => {
                return Some(Chain::Head(expr.to_token_stream(), Shape::Single));
            }
            (_, None) if method == "drain" && arguments.len() == 1 => {
                return Some(Chain::Head(quote!(#expr.into_iter()), Shape::Single));
            }
            (_, inner) => inner?,
        };
        let stage = match (method.to_string().as_str(), &arguments[..], inner) {
            ("zip", [other], inner) => return inner.zip(Self::over(other), span),
            ("chain", [other], inner) => {
                return Some(Chain::Then(Box::new(inner), Box::new(Self::over(other))));
            }
            ("rev", [], inner) => return inner.reversed(span),
            ("enumerate", [], Chain::Head(head, shape)) => {
                return Some(Chain::Head(
                    quote!(#head.#method()),
                    Shape::Pair(Box::new([Shape::Single, shape])),
                ));
            }
            (_, arguments, Chain::Head(head, shape)) if matches!(class, Method::Iterate(_)) => {
                return Some(Chain::Head(quote!(#head.#method(#(#arguments),*)), shape));
            }
            (name, arguments, inner) => (inner, Stage::named(name, arguments)?),
        };
        Some(Chain::Stage(Box::new(stage.0), stage.1, span))
    }

    /// Only stages that treat each item alone can go after the reversal.
    pub fn reversed(self, span: Span) -> Option<Self> {
        use Stage::{Cloned, Filter, FilterMap, Inspect, Map};
        match self {
            Chain::Head(head, shape) => Some(Chain::Head(code!(span => #head.rev()), shape)),
            Chain::Once(item) => Some(Chain::Once(item)),
            Chain::Then(first, second) => {
                Some(Chain::Then(Box::new(second.reversed(span)?), Box::new(first.reversed(span)?)))
            }
            Chain::Stage(
                inner,
                stage @ (Map(_) | Filter(_) | FilterMap(_) | Inspect(_) | Cloned),
                at,
            ) => Some(Chain::Stage(Box::new(inner.reversed(span)?), stage, at)),
            _ => None,
        }
    }

    /// Two heads are zipped first, and then mapped.
    fn zip(self, other: Self, span: Span) -> Option<Self> {
        let ((left, left_shape, left_maps), (right, right_shape, right_maps)) =
            (self.mapped_head()?, other.mapped_head()?);
        let head = Chain::Head(
            code!(span => #left.zip(#right)),
            Shape::Pair(Box::new([left_shape, right_shape])),
        );
        if left_maps.is_empty() && right_maps.is_empty() {
            return Some(head);
        }
        // When the right side ends first, Rust has already mapped one more item of the left.
        if left_maps.iter().any(|function| call_may_have_effect(function)) {
            return None;
        }
        Some(Chain::Stage(Box::new(head), Stage::MapSides([left_maps, right_maps]), span))
    }

    fn mapped_head(self) -> Option<(TokenStream, Shape, Vec<&'e Expr>)> {
        match self {
            Chain::Head(head, shape) => Some((head, shape, Vec::new())),
            Chain::Stage(inner, Stage::Map(function), _) => {
                let (head, shape, mut maps) = inner.mapped_head()?;
                maps.push(function);
                Some((head, shape, maps))
            }
            _ => None,
        }
    }
}

impl<'e> Stage<'e> {
    fn named(name: &str, arguments: &[&'e Expr]) -> Option<Self> {
        Some(match (name, arguments) {
            ("map", [function]) => Stage::Map(function),
            ("filter", [function]) => Stage::Filter(function),
            ("filter_map", [function]) => Stage::FilterMap(function),
            ("flat_map", [function]) => Stage::FlatMap(function),
            ("flatten", []) => Stage::Flatten,
            ("inspect", [function]) => Stage::Inspect(function),
            ("copied" | "cloned", []) => Stage::Cloned,
            ("enumerate", []) => Stage::Enumerate,
            ("skip", [count]) => Stage::Skip(count),
            ("step_by", [step]) => Stage::StepBy(step),
            ("take", [count]) => Stage::Take(count),
            ("skip_while", [function]) => Stage::SkipWhile(function),
            ("take_while", [function]) => Stage::TakeWhile(function),
            ("map_while", [function]) => Stage::MapWhile(function),
            ("scan", [state, function]) => Stage::Scan(state, function),
            _ => return None,
        })
    }
}
