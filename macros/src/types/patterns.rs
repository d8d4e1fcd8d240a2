//! Gives each variable of a pattern the type of its part of the value.

use super::Inference;
use super::goals::Goal;
use super::terms::{Head, Term};
use super::ty::Sequence;
use crate::hir::Pat;
use crate::library::Name;
use syn::Member;

/// A pattern, as far as it tells types.
#[derive(Clone)]
pub enum Pattern {
    Variable { term: Term, by_ref: Option<bool>, is_mut: bool },
    Deref(Box<Pattern>),
    Parts(Vec<(Part, Pattern)>),
    Other,
}

#[derive(Clone)]
pub enum Part {
    Field(Member),
    Payload,
    Element,
}

impl Inference {
    pub(super) fn bind(&mut self, pattern: &Pat, mut value: Term) {
        if let Pat::Type(typed) = pattern {
            let (given, inner) = (value, &*typed.pat);
            value = self.written(&typed.ty);
            self.coerce(given, value);
            return self.bind(inner, value);
        }
        if matches!(pattern, Pat::TupleStruct(variant) if variant.name == Name::Some) {
            self.clues.push(super::hints::Clue::Used(value, super::Usage::Opened));
        }
        let pattern = self.pattern(pattern);
        self.require(Goal::Bind { pattern, value, borrowed: None });
    }

    fn pattern(&self, pattern: &Pat) -> Pattern {
        let parts = |items: &mut dyn Iterator<Item = (Part, &Pat)>| {
            Pattern::Parts(items.map(|(part, item)| (part, self.pattern(item))).collect())
        };
        match pattern {
            Pat::Ident(binding) => match binding.binding.map(|it| self.types.bindings[it.0]) {
                Some(term) if !pattern.is_rest() => {
                    let is_mut = binding.mutability.is_some();
                    Pattern::Variable { term, by_ref: binding.by_ref.map(|_| is_mut), is_mut }
                }
                _ => Pattern::Other,
            },
            Pat::Reference(inner) => Pattern::Deref(Box::new(self.pattern(&inner.pat))),
            Pat::Tuple(tuple) => {
                let front = tuple.elems.iter().take_while(|item| !item.is_rest());
                parts(&mut front.enumerate().map(|(at, item)| (Part::Field(at.into()), item)))
            }
            Pat::Struct(record) => parts(
                &mut record.fields.iter().map(|it| (Part::Field(it.member.clone()), &*it.pat)),
            ),
            Pat::Slice(slice) => parts(&mut slice.elems.iter().map(|item| (Part::Element, item))),
            Pat::TupleStruct(variant) if variant.name == Name::Some => {
                parts(&mut variant.elems.iter().map(|item| (Part::Payload, item)))
            }
            _ => Pattern::Other,
        }
    }

    /// `None` if it has to wait.
    pub(super) fn destructure(
        &mut self,
        pattern: &Pattern,
        value: Term,
        borrowed: Option<bool>,
    ) -> Option<()> {
        match *pattern {
            Pattern::Variable { term, by_ref, is_mut } => {
                // In edition 2021, `mut` copies out of the reference.
                let bound = match by_ref.or(borrowed.filter(|_| !is_mut)) {
                    Some(mutable) => self.types.terms.reference(mutable, value),
                    None => value,
                };
                self.unify(term, bound);
            }
            Pattern::Deref(ref inner) => {
                if let (Head::Ref { .. }, target) = self.types.terms.shape(value)? {
                    let pattern = (**inner).clone();
                    self.require(Goal::Bind { pattern, value: target[0], borrowed: None });
                }
            }
            Pattern::Parts(ref parts) => {
                let (head, arguments) = self.behind(value)?;
                let references = self.types.terms.peeled(value).1.into_iter().chain(borrowed);
                let borrowed = references.reduce(|outer, inner| outer && inner);
                for (part, pattern) in parts.iter().cloned() {
                    let value = match (part, &head) {
                        (Part::Field(member), _) => self.field(value, &member).flatten(),
                        (Part::Element, Head::Sequence(Sequence::Slice | Sequence::Array))
                        | (Part::Payload, Head::Option) => Some(arguments[0]),
                        _ => None,
                    };
                    if let Some(value) = value {
                        self.require(Goal::Bind { pattern, value, borrowed });
                    }
                }
            }
            Pattern::Other => {}
        }
        Some(())
    }
}
