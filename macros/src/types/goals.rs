//! Rules that apply once some type is known. Until then each waits as a goal.

use super::Inference;
use super::calls::MethodCall;
use super::patterns::Pattern;
use super::terms::{DEEPEST, Head, Term};
use super::ty::Sequence;
use crate::library::Name;
use syn::Member;

/// A chain of goals that runs against the source takes a round for each link. The bound keeps the
/// time linear, and costs only knowledge.
const MOST_ROUNDS: usize = 12;

pub enum Goal {
    Coerce {
        from: Term,
        to: Term,
        depth: usize,
    },
    /// Of an arithmetic operator. A comparison has no `result`.
    Binary {
        left: Term,
        right: Term,
        result: Option<Term>,
    },
    /// `-`, `!`, or the left side of a shift.
    Unary {
        operand: Term,
        result: Term,
    },
    Deref {
        operand: Term,
        result: Term,
    },
    Index {
        base: Term,
        index: Term,
        result: Term,
    },
    /// Of an index that is no range, whatever its type.
    Element {
        base: Term,
        result: Term,
    },
    Field {
        base: Term,
        member: Member,
        result: Term,
    },
    Item {
        items: Term,
        item: Term,
    },
    Call {
        callee: Term,
        arguments: Vec<Term>,
        result: Term,
    },
    Method(MethodCall),
    /// `borrowed` says how the references that were looked through lend.
    Bind {
        pattern: Pattern,
        value: Term,
        borrowed: Option<bool>,
    },
}

impl Inference {
    pub(super) fn require(&mut self, goal: Goal) {
        if self.apply(&goal).is_none() {
            self.goals.push(goal);
        }
    }

    /// The result of a goal.
    pub(super) fn derived(&mut self, goal: impl FnOnce(Term) -> Goal) -> Term {
        let result = self.fresh();
        self.require(goal(result));
        result
    }

    pub(super) fn coerce(&mut self, from: Term, to: Term) {
        self.clues.push(super::hints::Clue::Coerced { from, to });
        self.require(Goal::Coerce { from, to, depth: DEEPEST });
    }

    pub(super) fn solve(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let (waiting, mut has_advanced) = (std::mem::take(&mut self.goals), false);
            for goal in waiting {
                match self.apply(&goal) {
                    Some(()) => has_advanced = true,
                    None => self.goals.push(goal),
                }
            }
            if !has_advanced {
                return;
            }
        }
    }

    /// The head and the arguments of what lies behind the references of `term`.
    pub(super) fn behind(&self, term: Term) -> Option<(Head, Vec<Term>)> {
        self.types.terms.shape(self.types.terms.peeled(term).0)
    }

    /// `None` if it has to wait.
    fn apply(&mut self, goal: &Goal) -> Option<()> {
        let terms = &self.types.terms;
        let (result, found) = match *goal {
            Goal::Coerce { from, to, depth } => return self.apply_coercion(from, to, depth),
            Goal::Binary { left, right, result } => {
                let heads = [self.behind(left)?.0, self.behind(right)?.0];
                let (left, right) = (terms.peeled(left).0, terms.peeled(right).0);
                // The orphan rule leaves no one else an `impl` for two numbers.
                if heads[0] == heads[1] && matches!(heads[0], Head::Float | Head::Int) {
                    self.unify(left, right);
                    result.into_iter().for_each(|result| self.unify(result, left));
                }
                return Some(());
            }
            Goal::Unary { operand, result } => {
                let is_primitive =
                    matches!(self.behind(operand)?.0, Head::Float | Head::Int | Head::Bool);
                (result, is_primitive.then(|| terms.peeled(operand).0))
            }
            Goal::Deref { operand, result } => match terms.shape(operand)? {
                (Head::Ref { .. }, target) => (result, Some(target[0])),
                _ => return Some(()),
            },
            Goal::Index { base, index, result } => (result, self.indexed(base, index)?),
            Goal::Element { base, result } => match self.behind(base)? {
                (Head::Sequence(_), element) => (result, Some(element[0])),
                _ => return Some(()),
            },
            Goal::Field { base, ref member, result } => (result, self.field(base, member)?),
            Goal::Item { items, item } => (item, self.item(items)?),
            Goal::Call { callee, ref arguments, result } => match self.behind(callee)? {
                (Head::Function(count), parameters) if count == arguments.len() => {
                    arguments
                        .iter()
                        .zip(&parameters)
                        .for_each(|(&from, &to)| self.coerce(from, to));
                    (result, Some(parameters[count]))
                }
                _ => return Some(()),
            },
            Goal::Method(ref call) => (call.result, self.method(call)?),
            Goal::Bind { ref pattern, value, borrowed } => {
                return self.destructure(pattern, value, borrowed);
            }
        };
        found.into_iter().for_each(|found| self.unify(result, found));
        Some(())
    }

    /// Only a reference can become another type, so neither side says anything of the other's.
    fn apply_coercion(&mut self, from: Term, to: Term, depth: usize) -> Option<()> {
        let terms = &mut self.types.terms;
        let (head, count) = match (terms.shape(from), terms.shape(to)) {
            _ if depth == 0 => return Some(()),
            // The values of branches say what one another seem to be.
            (Some((Head::Ref { .. }, _)), None) if terms.is_forgiving() => {
                terms.unify(from, to);
                return Some(());
            }
            (Some((Head::Ref { .. }, _)), Some((Head::Ref { .. }, _))) => {
                if let ((Head::Sequence(_), this), (Head::Sequence(_), that)) =
                    (self.behind(from)?, self.behind(to)?)
                {
                    self.unify(this[0], that[0]);
                }
                return Some(());
            }

            (None, None)
            | (Some((Head::Ref { .. }, _)), None)
            | (None, Some((Head::Ref { .. }, _))) => {
                return None;
            }
            (Some((Head::Function(_), _)), _) | (_, Some((Head::Function(_), _))) => {
                return Some(());
            }
            (Some((head, arguments)), _) | (_, Some((head, arguments))) => (head, arguments.len()),
        };
        // The parts of a literal coerce one by one.
        let [these, those] = [from, to].map(|side| {
            let parts = Vec::from_iter((0..count).map(|_| terms.fresh()));
            let whole = terms.known(head.clone(), parts.clone());
            terms.unify(side, whole);
            parts
        });
        for (from, to) in these.into_iter().zip(those) {
            match head {
                Head::Float | Head::Int => self.unify(from, to),
                _ => self.require(Goal::Coerce { from, to, depth: depth - 1 }),
            }
        }
        Some(())
    }

    pub(super) fn indexed(&mut self, base: Term, index: Term) -> Option<Option<Term>> {
        let (Head::Sequence(_), element) = self.behind(base)? else { return Some(None) };
        let (head, bounds) = self.types.terms.shape(index)?;
        let position = self.types.terms.number(Head::Int, Some(Name::usize));
        Some(match head {
            Head::Int => {
                self.unify(index, position);
                Some(element[0])
            }
            Head::Range => {
                self.unify(bounds[0], position);
                Some(self.types.terms.known(Head::Sequence(Sequence::Slice), element))
            }
            _ => None,
        })
    }

    pub(super) fn field(&mut self, base: Term, member: &Member) -> Option<Option<Term>> {
        Some(match (self.behind(base)?, member) {
            ((Head::Tuple(_), parts), Member::Unnamed(at)) => parts.get(at.index as usize).copied(),
            ((Head::Struct(name), _), _) => self.of_field(&name, member),
            _ => None,
        })
    }

    fn item(&mut self, items: Term) -> Option<Option<Term>> {
        let ((head, arguments), references) =
            (self.behind(items)?, self.types.terms.peeled(items).1);
        Some(match (head, &references[..]) {
            (Head::Sequence(_) | Head::Option, &[mutable]) => {
                Some(self.types.terms.reference(mutable, arguments[0]))
            }
            (Head::Sequence(_) | Head::Option | Head::Range | Head::Iterator, []) => {
                Some(arguments[0])
            }
            _ => None,
        })
    }
}
