//! Types with variables in them, as a union-find forest.

use super::ty::{Float, Sequence, Ty};
use crate::library::arrays::Sort;
use crate::library::{Name, Wrapper};
use std::rc::Rc;
use syn::{Type, parse_quote};

/// Deeper parts are unknown. It also ends the walk of a type that contains itself.
pub const DEEPEST: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub struct Term(usize);

#[derive(Clone, PartialEq)]
pub enum Head {
    /// Its argument is its width, as that of `Int` is.
    Float,
    Int,
    Width(Name),
    Bool,
    Ref {
        mutable: bool,
    },
    Sequence(Sequence),
    /// Of so many parts.
    Tuple(usize),
    Option,
    Range,
    Iterator,
    /// Of so many parameters. Its result follows them.
    Function(usize),
    Struct(Rc<str>),
    // Only hints give the rest.
    /// A `Result` or a `ControlFlow`.
    Wrapper(Wrapper),
    Array(Sort),
    Map,
    /// One of rayon's chains.
    Parallel,
}

/// What is done with a value, which says something of its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    /// It is no `Option`, but may be an array or a type of the user's.
    Iterated,
    /// It is an iterator.
    Stepped,
    /// It is an `Option` or a `Result`.
    Opened,
    /// It is an index, or a bound of a range that is iterated over.
    Position,
    /// It is that, a count, or what is cast.
    Counted,
}

#[derive(Clone)]
enum Node {
    /// The number of terms that lead to it.
    Variable(usize),
    Link(Term),
    Known(Head, Vec<Term>),
}

#[derive(Clone, Default)]
pub struct Terms {
    nodes: Vec<Node>,
    /// A bit for each [`Usage`] of each root. Usages are noted once nothing is unified any more.
    usages: Vec<u8>,
    changes: usize,
    forgives: bool,
    has_conflict: bool,
}

impl Terms {
    pub fn fresh(&mut self) -> Term {
        self.nodes.push(Node::Variable(1));
        Term(self.nodes.len() - 1)
    }

    pub fn known(&mut self, head: Head, arguments: impl Into<Vec<Term>>) -> Term {
        self.nodes.push(Node::Known(head, arguments.into()));
        Term(self.nodes.len() - 1)
    }

    /// A float or an integer, whose width may be open.
    pub fn number(&mut self, head: Head, width: Option<Name>) -> Term {
        let width = match width {
            Some(name) => self.known(Head::Width(name), []),
            None => self.fresh(),
        };
        self.known(head, [width])
    }

    pub fn reference(&mut self, mutable: bool, target: Term) -> Term {
        self.known(Head::Ref { mutable }, [target])
    }

    pub fn tuple(&mut self, parts: impl Into<Vec<Term>>) -> Term {
        // With `DEEPEST`, this bounds the size of a type.
        const WIDEST: usize = 6;
        let parts = parts.into();
        if parts.len() > WIDEST {
            self.fresh()
        } else {
            self.known(Head::Tuple(parts.len()), parts)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn has_conflict(&self) -> bool {
        self.has_conflict
    }

    /// From now on, terms that conflict stay as they are.
    pub fn forgive_conflicts(&mut self) {
        self.forgives = true;
    }

    pub fn is_forgiving(&self) -> bool {
        self.forgives
    }

    /// How many terms have been unified.
    pub fn changes(&self) -> usize {
        self.changes
    }

    pub fn note(&mut self, term: Term, usage: Usage) {
        let root = self.root(term);
        self.usages.resize(self.nodes.len(), 0);
        self.usages[root.0] |= 1 << usage as u8;
    }

    pub fn is(&self, term: Term, usage: Usage) -> bool {
        self.usages.get(self.root(term).0).is_some_and(|bits| bits >> usage as u8 & 1 == 1)
    }

    fn root(&self, mut term: Term) -> Term {
        while let Node::Link(next) = self.nodes[term.0] {
            term = next;
        }
        term
    }

    /// `None` while it is a variable.
    pub fn shape(&self, term: Term) -> Option<(Head, Vec<Term>)> {
        match &self.nodes[self.root(term).0] {
            Node::Known(head, arguments) => Some((head.clone(), arguments.clone())),
            _ => None,
        }
    }

    /// What lies behind its references, and whether each of those is mutable.
    pub fn peeled(&self, mut term: Term) -> (Term, Vec<bool>) {
        let mut references = Vec::new();
        while let Node::Known(Head::Ref { mutable }, target) = &self.nodes[self.root(term).0]
            && references.len() < DEEPEST
        {
            references.push(*mutable);
            term = target[0];
        }
        (term, references)
    }

    pub fn unify(&mut self, a: Term, b: Term) {
        let mut open = vec![(a, b)];
        while let Some((a, b)) = open.pop() {
            let (a, b) = (self.root(a), self.root(b));
            let (from, to) = match (&self.nodes[a.0], &self.nodes[b.0]) {
                _ if a == b => continue,
                (Node::Known(first, _), Node::Known(second, _))
                    if self.forgives && first != second =>
                {
                    continue;
                }
                (Node::Known(first, these), Node::Known(second, those)) => {
                    self.has_conflict |= first != second;
                    open.extend(these.iter().copied().zip(those.iter().copied()));
                    // The older stays the root, which keeps the paths of a long sum short.
                    if a.0 < b.0 { (b, a) } else { (a, b) }
                }
                (&Node::Variable(first), &Node::Variable(second)) => {
                    let (from, to) = if first < second { (a, b) } else { (b, a) };
                    self.nodes[to.0] = Node::Variable(first + second);
                    (from, to)
                }
                (Node::Variable(_), _) => (a, b),
                _ => (b, a),
            };
            self.nodes[from.0] = Node::Link(to);
            self.changes += 1;
        }
    }

    pub fn spelled(&self, term: Term, depth: usize) -> Type {
        let (Node::Known(head, arguments), 1..) = (&self.nodes[self.root(term).0], depth) else {
            return parse_quote!(_);
        };
        let parts = arguments.iter().map(|&it| self.spelled(it, depth - 1));
        match head {
            Head::Float | Head::Int => self.spelled(arguments[0], depth),
            Head::Width(name) => syn::parse_str(name.text()).unwrap_or_else(|_| parse_quote!(_)),
            Head::Struct(name) => syn::parse_str(name).unwrap_or_else(|_| parse_quote!(_)),
            Head::Bool => parse_quote!(bool),
            Head::Ref { mutable: false } => parse_quote!(&#(#parts)*),
            Head::Ref { mutable: true } => parse_quote!(&mut #(#parts)*),
            Head::Sequence(Sequence::Slice) => parse_quote!([#(#parts)*]),
            Head::Sequence(Sequence::Array) => parse_quote!([#(#parts)*; _]),
            Head::Sequence(Sequence::Vec) => parse_quote!(Vec<#(#parts)*>),
            Head::Tuple(_) => parse_quote!((#(#parts,)*)),
            _ => parse_quote!(_),
        }
    }

    pub fn resolved(&self, term: Term) -> Ty {
        self.resolved_to(term, DEEPEST)
    }

    fn resolved_to(&self, term: Term, depth: usize) -> Ty {
        let (Node::Known(head, arguments), 1..) = (&self.nodes[self.root(term).0], depth) else {
            return Ty::Unknown;
        };
        let part = |&term: &Term| self.resolved_to(term, depth - 1);
        let first = || Box::new(arguments.first().map_or(Ty::Unknown, part));
        let width = || match &self.nodes[self.root(arguments[0]).0] {
            Node::Known(Head::Width(name), _) => *name,
            _ => Name::Other,
        };
        match head {
            Head::Float if width() == Name::f32 => Ty::Float(Some(Float::F32)),
            Head::Float => Ty::Float((width() == Name::f64).then_some(Float::F64)),
            Head::Int if width() == Name::usize => Ty::Usize,
            Head::Int => Ty::Int,
            Head::Bool => Ty::Bool,
            &Head::Ref { mutable } => Ty::Ref { mutable, target: first() },
            &Head::Sequence(kind) => Ty::Sequence(kind, first()),
            Head::Tuple(_) => Ty::Tuple(arguments.iter().map(part).collect()),
            Head::Option => Ty::Option(first()),
            Head::Range | Head::Iterator => Ty::Iterator(first()),
            _ => Ty::Unknown,
        }
    }
}
